"""How to get a report's figures again from its source file."""

import platform
import tempfile
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from engine import VERSION
from engine.core.audit import Action, ChangeKind, standing
from engine.core.monitor import Monitor
from engine.core.report import Block, Paragraph, Tone, facts
from engine.core.table import Table
from engine.files.origins import checksum
from engine.files.table_export import write_table
from engine.report.commands import command, evaluation_words, fit_words, option, request_words, source_words
from engine.report.subject import Subject

TABLE, FOLDER = "table.csv", "check"
_MOST_TOLERANCES = 30
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "cvxopt", "pyswarms", "pyarrow")


def instructions(subject: Subject, monitor: Monitor) -> list[Block]:
    result, missing, evaluations = subject.result, subject.basis.missing, subject.project.evaluations
    blocks, table = _to_the_table(subject, monitor)
    text = f"This trains the same model. The folder “{FOLDER}” gets its verdicts, importance and weights."
    if subject.evaluation is not None:
        text += " The held-out figures that it prints are from within training, and are not this report's."
    blocks += _step(text, ["fit", *table, *fit_words(result, missing), *option("out", FOLDER)])
    if result.choice is not None:
        blocks += _step(
            "This repeats Automatic's search too.", ["fit", *table, *request_words(result.request, missing)]
        )
    if evaluations:
        text = "This repeats the evaluation of this model and of the ordinary SVM."
        if subject.basis.table.suspects:
            text += " A file does not say which rows were suspects, so for the very same figures act on them in the window, and evaluate there."
        blocks += _step(text, ["evaluate", *table, *evaluation_words(evaluations[0], result, missing)])
    if subject.predictions is not None:
        rule = subject.project.samples_missing
        words = [
            "predict",
            f"{FOLDER}/model.json",
            "NEW_FILE",
            *(option("missing", rule.value) if rule else ()),
        ]
        blocks += _step(
            "This classifies the new samples, whose values are in the project and not in this report.", words
        )
    return [*blocks, Paragraph("Each command is one line.", Tone.QUIET), facts(_versions(subject))]


def _step(text: str, words: list[str]) -> list[Block]:
    return [Paragraph(text), Paragraph(command(words), Tone.CODE)]


def _to_the_table(subject: Subject, monitor: Monitor) -> tuple[list[Block], list[str]]:
    """How to get the table that was trained on, and the arguments that then name it."""
    project, origin = subject.project, subject.project.origin
    is_traced = subject.basis.table is project.table and all(
        each.action is not Action.UNRECORDED for each in project.log
    )
    if origin is None or not origin.name or not origin.sha256 or not is_traced:
        text = "This record does not lead from a file to the table that was trained on. Get that table from the analyst, as Export → Data table writes it"
        blocks: list[Block] = [Paragraph(f"{text}, under the name {TABLE}. Its SHA-256 must be:")]
    elif (tolerances := _tolerance_words(subject)) is not None:
        text = f"Check the SHA-256 of “{origin.name}”, and run these commands in its folder."
        return [Paragraph(text)], [*source_words(origin), *tolerances]
    else:
        blocks = _step(f"Check the SHA-256 of “{origin.name}”, and open it:", source_words(origin))
        text = f"Make the edits that are in force, in their order. Then Export → Data table as {TABLE}, whose SHA-256 must be:"
        blocks.append(Paragraph(text))
    return [*blocks, Paragraph(_table_checksum(subject.basis.table, monitor), Tone.CODE)], [TABLE]


def _tolerance_words(subject: Subject) -> list[str] | None:
    """The edits in force as options, or None if options cannot make them."""
    log = subject.project.log
    changes = [change for place in standing(log) for change in log[place].changes]
    sizes = {change.column: change.after for change in changes}
    features = {column.name for column in subject.basis.table.features}
    if any(change.kind is not ChangeKind.TOLERANCE for change in changes):
        return None
    if len(sizes) > _MOST_TOLERANCES or not sizes.keys() <= features:
        return None
    return [word for name, size in sizes.items() if size for word in option("tolerance", f"{name}={size}")]


def _table_checksum(table: Table, monitor: Monitor) -> str:
    with tempfile.TemporaryDirectory() as folder:
        write_table(Path(folder, TABLE), table, monitor)
        return checksum(Path(folder, TABLE), monitor)


def _versions(subject: Subject) -> list[tuple[str, str]]:
    libraries = []
    for name in _LIBRARIES:
        # An installer leaves some packages' records out. There, Penumbra's version fixes theirs.
        with suppress(metadata.PackageNotFoundError):
            libraries.append(f"{name} {metadata.version(name)}")
    return [
        ("Random seed", str(subject.result.settings["seed"])),
        (
            "Written by",
            f"Penumbra {VERSION}, Python {platform.python_version()}, {platform.system()} {platform.machine()}",
        ),
        ("Libraries", ", ".join(libraries)),
    ]
