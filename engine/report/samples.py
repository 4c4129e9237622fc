"""The samples, with one line for each specimen."""

from dataclasses import replace

import numpy as np

from engine.analysis.sheets.rows import flagged_sheet, suspect_sheet
from engine.analysis.sheets.summaries import headline
from engine.analysis.sheets.verdicts import (
    LEAN,
    NEW_LEAN,
    NO,
    OUTSIDE,
    YES,
    identity_columns,
    named,
    verdict_columns,
)
from engine.core.columns import Column, Sheet, cell_text
from engine.core.prediction import UNDECIDED
from engine.core.report import Block, Paragraph, Tone, listings
from engine.core.results import Result
from engine.report.subject import Subject

MOST_SAMPLES = 2000
_MOST_DOUBTFUL = 30
_WEIGHED = "share of cost × chance"
_ALL_VERDICTS = "Export → Verdicts has them all."
_ALL_PREDICTIONS = "Export → Predictions has them all."


def new_samples(subject: Subject) -> list[Block]:
    sheet, classes = subject.predictions, subject.result.fitted.classes
    if sheet is None:
        return []
    renamed = [replace(each, name=LEAN) if each.name == NEW_LEAN else each for each in sheet.columns]
    sheet = _readable(Sheet("Verdicts", tuple(renamed)), classes)
    wanted = (
        "readings",
        LEAN,
        "verdict",
        _measure(subject.result),
        "reason",
        "flagged",
        OUTSIDE,
        "given class",
    )
    advised = replace(sheet.take(sheet["advice"] != ""), title="What would help")
    return [
        *listings(_only(sheet, *wanted), MOST_SAMPLES, _ALL_PREDICTIONS, columns=len(wanted) + 2),
        *listings(_only(advised, "advice"), _MOST_DOUBTFUL, _ALL_PREDICTIONS),
    ]


def doubtful(subject: Subject) -> list[Block]:
    result = subject.result
    sheet = _training_sheet(result)
    wrong = (sheet["class"] != "") & (sheet["decided"] == YES) & (sheet[LEAN] != sheet["class"])
    parts = {"Decided and wrong": wrong, "Without a verdict": sheet["decided"] == NO}
    blocks: list[Block] = [
        Paragraph(
            f"{headline(result)} These are the final model's verdicts, and it was trained on these samples."
        )
    ]
    for title, lines in parts.items():
        part = _only(
            replace(sheet.take(lines), title=title), "class", LEAN, _measure(result), _WEIGHED, "reason"
        )
        blocks += listings(part, _MOST_DOUBTFUL, _ALL_VERDICTS)
    if (suspects := suspect_sheet(result)) is not None:
        blocks += listings(suspects, _MOST_DOUBTFUL, "The window lists them all.")
    if result.decision.screening is not None and len(result.pairs) == 1:
        blocks += listings(flagged_sheet(result, 0), _MOST_DOUBTFUL, "Export → Flagged samples has them all.")
    return blocks


def everyone(subject: Subject) -> list[Block]:
    result = subject.result
    sheet = _only(
        _training_sheet(result), "readings", "class", LEAN, "verdict", _measure(result), _WEIGHED, "reason"
    )
    notes = ["A row is its place in the table as trained."]
    if "readings" in sheet:
        notes.append("A specimen has one line, under the row of its first reading.")
    if result.held_out is not None:
        notes.append(
            "The lean is the final model's, and the chance is from a model that did not see the sample."
        )
    table = listings(replace(sheet, title=""), MOST_SAMPLES, _ALL_VERDICTS)
    return [Paragraph(" ".join(notes), Tone.QUIET), *table]


def _measure(result: Result) -> str:
    """The column that verdicts rest on."""
    return "belief" if result.fitted.calibration is None else "chance"


def _training_sheet(result: Result) -> Sheet:
    samples, prediction, of_row = result.samples.dataset, result.sample_prediction, result.samples.of_row
    assert prediction is not None
    columns = [
        *identity_columns(samples),
        Column("class", named(samples.classes, samples.labels)),
        *verdict_columns(samples.classes, prediction, result.decision),
    ]
    if result.fitted.costs is not None:
        columns.append(Column(_WEIGHED, prediction.sureness))
    if of_row is not None:
        columns.append(Column("readings", np.bincount(of_row)))
    return _readable(Sheet("Verdicts", tuple(columns)), samples.classes)


def _readable(sheet: Sheet, classes: tuple[str, ...]) -> Sheet:
    """With a word for no verdict that no class has."""
    word = UNDECIDED
    while word in classes:
        word = f"({word})"
    verdicts = Column("verdict", np.where(sheet["decided"] == YES, sheet["verdict"], word))
    return replace(
        sheet, columns=tuple(verdicts if each.name == "verdict" else each for each in sheet.columns)
    )


def _only(sheet: Sheet, *names: str) -> Sheet:
    """The row, the ID, and those of these columns that it has and that are not empty."""
    by_name = {column.name: column for column in sheet.columns}
    columns = [by_name[name] for name in ("row", "ID", *names) if name in by_name]
    return replace(sheet, columns=tuple(each for each in columns if any(map(cell_text, each.values))))
