"""A sheet of verdicts on screen: counted, filtered, with its warnings first, and a sample explained in words."""

from collections import Counter
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from engine.analysis.sheets.verdicts import ESTIMATE_OF, LEAN, OUTSIDE, YES
from engine.core.arrays import Floats, Ints, Texts
from engine.core.columns import Column, Sheet, cell_text
from engine.core.dataset import counted
from engine.core.prediction import Reason
from gui.state.document import Document
from gui.widgets.controls import column, label, row, tick_box
from gui.widgets.sheet_view import SheetView

_MOST_NAMED = 4
_NOT_REPEATED = {"decided", "reason", "weighs most", "shrink by", "measure to"}


class _SampleView(SheetView):
    """A specimen's line stands for all its readings in the document's selection."""

    def __init__(self, name: str, document: Document) -> None:
        super().__init__(name, document)
        self.row_keys = self.line_keys = np.arange(0)
        self.picked.disconnect()
        self.picked.connect(self._select_readings)

    def _select_readings(self, keys: Ints) -> None:
        self._document.select(np.union1d(keys, self.row_keys[np.isin(self.line_keys, keys)]))

    def follow(self, keys: Ints, reveal: bool = True) -> None:
        super().follow(np.union1d(keys, self.line_keys[np.isin(self.row_keys, keys)]), reveal)


class VerdictTable(QWidget):
    """`lean` is the name of the sheet's column of leans. `buttons` go beside the filter."""

    selected = Signal()

    def __init__(self, document: Document, name: str, *buttons: QWidget, lean: str = LEAN) -> None:
        super().__init__()
        self._lean, self._sheet, self._lines = lean, Sheet("", ()), np.arange(0)
        self._summary, self._detail = label(wrap=True), label(wrap=True)
        self._detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._detail.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self._only = tick_box("Only the undecided", "Hide the samples that have a verdict.", self._fill)
        self._view = _SampleView(name, document)
        self._view.selectionModel().selectionChanged.connect(self._announce)
        self.setLayout(
            column(self._summary, row(self._only, None, *buttons), self._view, self._detail, grow=self._view)
        )
        document.changed.connect(self._follow_selection)

    @property
    def sheet(self) -> Sheet:
        """The lines that are shown, in their order, with the columns that files have."""
        return self._sheet.take(self._lines[self._view.rows.order])

    @property
    def line(self) -> int | None:
        """That of the selected sample, in the whole sheet."""
        rows, line = self._view.rows, self._view.current_line()
        if line is None and rows.keys is not None and rows.marked.any():
            line = int(rows.marked.argmax())
        return None if line is None else int(self._lines[line])

    def show_sheet(self, sheet: Sheet, has_costs: bool, select: int | None = None) -> None:
        """`select` is a line of the whole sheet."""
        self._sheet = sheet
        note = " Verdicts weigh each chance by its cost." if has_costs else ""
        self._summary.setText(_summary(sheet, self._lean) + note)
        self._fill()
        if select is not None and len(places := np.flatnonzero(self._lines[self._view.rows.order] == select)):
            self._view.selectRow(int(places[0]))

    def link_readings(self, row_keys: Ints, line_keys: Ints) -> None:
        """For each reading: its own key, and that of its specimen's line."""
        self._view.row_keys, self._view.line_keys = row_keys, line_keys

    def add_detail(self, text: str) -> None:
        if (line := self.line) is not None:
            self._detail.setText(f"{_explanation(self._sheet, self._lean, line)} {text}")

    def _fill(self) -> None:
        sheet = self._sheet
        self._lines = (
            np.flatnonzero(sheet["decided"] != YES) if self._only.isChecked() else np.arange(len(sheet))
        )
        self._view.show_sheet(_for_screen(sheet, self._lean).take(self._lines))
        self._announce()

    def _follow_selection(self, changed: frozenset[str]) -> None:
        if "selection" in changed and self._sheet.keys is not None:
            self._announce()

    def _announce(self) -> None:
        line = self.line
        hint = "Select a sample to see why it got its verdict."
        self._detail.setText(hint if line is None else _explanation(self._sheet, self._lean, line))
        self.selected.emit()


def _has_screening(sheet: Sheet) -> bool:
    return "flagged" in sheet and sheet["flagged"].dtype == bool


def _summary(sheet: Sheet, lean: str) -> str:
    decided = sheet["decided"] == YES
    classes = Counter(sheet[lean][decided])
    parts = [f"{count:,} “{name}”" for name, count in classes.most_common(_MOST_NAMED)]
    if len(classes) > _MOST_NAMED:
        parts = [f"{decided.sum():,} decided"]
    if not decided.all():
        reasons = Counter(reason or "left out" for reason in sheet["reason"][~decided])
        why = ", ".join(f"{count:,} {reason}" for reason, count in reasons.most_common())
        parts.append(f"{(~decided).sum():,} undecided ({why if len(reasons) > 1 else next(iter(reasons))})")
    noun = "specimen" if "readings" in sheet else "sample"
    text = f"{counted(len(sheet), noun)}: {', '.join(parts)}."
    if _has_screening(sheet):
        text += f" Flagged by screening: {sheet['flagged'].sum():,}."
    if OUTSIDE in sheet and (outside := np.count_nonzero(sheet[OUTSIDE] != "")):
        text += f" Outside the training range: {outside:,}."
    return text


def _for_screen(sheet: Sheet, lean: str) -> Sheet:
    """What must not be missed comes first, and what only repeats another column is left to the files."""
    columns = {each.name: each for each in sheet.columns if each.name not in _NOT_REPEATED}
    first = [columns.pop("ID" if "ID" in columns else "row")]
    leans, chance = replace(columns.pop(lean), name=LEAN), columns.pop("chance")
    if "class" in columns:
        first.append(columns.pop("class"))
    warnings = Column("warning", _warnings(sheet), "Why it is undecided, and what else to check.")
    first += [columns.pop("verdict"), warnings, leans]
    if not np.isnan(chance.values).all():
        # A chance supposes that the sample is of one of the classes.
        shown = np.where(sheet["reason"] == Reason.UNLIKE.text, np.nan, _percent(chance.values))
        first.append(replace(chance, name="chance %", values=shown))
    if not _has_screening(sheet):
        columns.pop("flagged", None)
    last = [columns.pop(name) for name in ("given class", "readings", "advice") if name in columns]
    unusual = (warnings.values != sheet["reason"]) | (sheet["reason"] == Reason.UNLIKE.text)
    alerts = {"verdict": sheet["decided"] != YES, warnings.name: unusual}
    return Sheet(sheet.title, (*first, *last, *columns.values()), sheet.keys, alerts)


def _percent(chances: Floats) -> Floats:
    """Rounded down, so that no undecided sample seems to have reached the confidence."""
    return np.floor(1000 * chances + 1e-9) / 10


def _warnings(sheet: Sheet) -> Texts:
    warnings = sheet["reason"].copy()
    others = {"flagged": sheet["flagged"]} if _has_screening(sheet) else {}
    if OUTSIDE in sheet:
        others["out of range"] = sheet[OUTSIDE] != ""
    for word, lines in others.items():
        warnings[lines & (warnings != "")] += ", "
        warnings[lines] += word
    return warnings


def _explanation(sheet: Sheet, lean: str, line: int) -> str:
    cells = {each.name: each.values[line] for each in sheet.columns}
    name = cells.get("ID") or f"Row {cells['row']}"
    if name.isdigit():
        name = f"Sample {name}"
    if not cells[lean]:
        return f"{name}: {cells['advice']}"
    strength = f"a chance of {_percent(cells['chance']):g}%"
    if np.isnan(cells["chance"]):
        strength = f"belief {cells['belief']:.2f}"
    if cells["decided"] == YES:
        sentences = [f"{name} is “{cells[lean]}”, with {strength}."]
    elif cells["reason"] == Reason.UNLIKE.text:
        sentences = [f"{name} is undecided.", cells["advice"]]
    else:
        sentences = [
            f"{name} is {cells['reason']}. It leans to “{cells[lean]}”, with {strength}.",
            cells["advice"],
        ]
    if cells.get(OUTSIDE):
        sentences.append(f"Outside the training range: {cells[OUTSIDE]}.")
    estimates = [
        f"{key.removeprefix(ESTIMATE_OF)} {cell_text(value)}"
        for key, value in cells.items()
        if key.startswith(ESTIMATE_OF) and cell_text(value)
    ]
    if estimates:
        more = f" and {len(estimates) - _MOST_NAMED:,} more" if len(estimates) > _MOST_NAMED else ""
        sentences.append(f"Estimated: {', '.join(estimates[:_MOST_NAMED])}{more}.")
    return " ".join(sentences)
