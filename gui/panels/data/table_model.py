"""The draft table as Qt sees it."""

from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.core import edits
from engine.core.arrays import Bools, Floats
from engine.core.results import Result
from engine.core.table import NumberColumn, Problem, Role, Table
from engine.editing.arranging import Arrangement, arrange
from engine.editing.blocks import column_texts, type_block
from engine.editing.labels import name_block, quoted
from gui.state.document import Document
from gui.widgets.clipboard import decimal_mark
from gui.widgets.controls import tooltip
from gui.widgets.rows import Index, RowsModel

_ROLES = {
    Role.ID: "Sample ID",
    Role.GROUP: "Group: its rows stay in one fold",
    Role.SPECIMEN: "Specimen: its rows are readings of one sample",
    Role.DEGREE: "Row degree",
    Role.IGNORED: "Left out",
}
_HOW = "Type 5.1, 5.1 ± 0.2, (4.9, 5.1, 5.4), [4.9, 5.4] or <0.2."
_CATEGORY_HOW = "Type a category's name."
_ADVICE = {
    Problem.NO_LIMIT: "It is placed between 0 and the least detected value. If you know the limit, type it as <0.2.",
    Problem.ABOVE_RANGE: "It can be placed above the greatest measured value, or you can type a range as [100, 150].",
    Problem.WILD: "Mend or clear it. If it is right, type it in again.",
    Problem.NOT_CALCULATED: "Let a spreadsheet program calculate and save the workbook, or type the value.",
}
_CLICKS = "Click to sort. Ctrl+click or Shift+click to select. Right-click for more."
_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable


class TableModel(RowsModel):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self._document = document
        self.table, self.arrangement = document.table, Arrangement()
        self.columns: list[edits.AnyColumn | None] = []
        self.styles = np.arange(0)
        self.estimates: dict[NumberColumn, Floats] = {}
        self.estimated_numbers: set[NumberColumn] = set()  # with estimates not only of blanks
        self._widest: dict[NumberColumn, float] = {}
        self._bad: dict[NumberColumn, Bools] = {}

    def show_table(self, table: Table, arrangement: Arrangement) -> bool:
        """Says whether the rows or columns moved. An edit of cells leaves them where they are."""
        headings = edits.column_names(table)
        moved = (arrangement, headings) != (self.arrangement, self.headings) or not np.array_equal(
            table.keys, self.table.keys
        )
        if moved:
            self.beginResetModel()
            self.order, self.marked = arrange(table, arrangement), np.zeros(len(table), dtype=bool)
        self.table, self.arrangement, self.keys = table, arrangement, table.keys
        self.headings, self.columns = headings, edits.layout(table)
        self._widest = {column: self._widest[column] for column in table.numbers if column in self._widest}
        self._bad = {}
        # Results leave out classes that have no rows, and colours must agree with theirs.
        present = table.counts > 0
        self.styles = np.append(np.where(present, np.cumsum(present) - 1, -1), -1)
        if moved:
            self.endResetModel()
        else:
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(headings) - 1)
        return moved

    def widest(self, column: NumberColumn) -> float:
        """The furthest that a triangle of this column reaches from its mode."""
        if column not in self._widest:
            cells = column.cells[:: 1 + len(column.cells) // 5000]
            self._widest[column] = float(
                np.fmax.reduce(np.fmax(cells.mode - cells.low, cells.high - cells.mode), initial=0)
            )
        return self._widest[column]

    def has_problem(self, row: int, column: edits.AnyColumn | None) -> bool:
        """A row that is still wholly empty has none."""
        awaited = self.table.used[row] and not self.table.active[row]
        return edits.holds_numbers(column) and bool(column.problems[row]) and not awaited

    def is_bad(self, row: int, column: edits.AnyColumn | None) -> bool:
        """Whether its problem needs mending or a remedy."""
        if not (isinstance(column, NumberColumn) and self.has_problem(row, column)):
            return False
        if column not in self._bad:
            self._bad[column] = column.bad
        return bool(self._bad[column][row])

    def flags(self, _index: Index) -> Qt.ItemFlag:
        return _FLAGS

    def show_estimates(self, result: Result | None) -> None:
        """Those of a result that was trained on this very table."""
        self.estimates, self.estimated_numbers = {}, set()
        if result is None or result.estimates is None:
            return
        rows = result.dataset.numbers - 1
        by_name = dict(zip(result.dataset.features, result.estimates.T, strict=True))
        for column in filter(edits.holds_numbers, self.table.features):
            if column.name in by_name and not np.isnan(by_name[column.name]).all():
                self.estimates[column] = np.full(len(self.table), np.nan)
                self.estimates[column][rows] = by_name[column.name]
                if not np.isnan(self.estimates[column][column.problems == 0]).all():
                    self.estimated_numbers.add(column)

    def estimate(self, row: int, column: NumberColumn) -> float | None:
        """What the trained model took a blank or badly measured cell to be."""
        values = self.estimates.get(column)
        return None if values is None or np.isnan(values[row]) else float(values[row])

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not index.isValid():
            return None
        row, column = self.order[index.row()], self.columns[index.column()]
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole):
            return column_texts(self.table, column, np.array([row]))[0]
        if role in (Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleDescriptionRole):
            lines = (
                self._about_cell(row, column, self.data(index)) if isinstance(column, NumberColumn) else []
            )
            if not self.table.used[row] and (reason := self.table.row_reasons.get(int(self.table.keys[row]))):
                lines.append(f"The row is left out, as {reason}.")
            return tooltip("\n".join(lines)) if lines else None
        return None

    def _about_cell(self, row: int, column: NumberColumn, text: str) -> list[str]:
        problem = Problem(column.problems[row])
        lines = [text]
        if problem:
            advice = _CATEGORY_HOW if column.source.categories else _ADVICE.get(problem, _HOW)
            lines = [f"{problem.cause.capitalize()}.", advice]
        if (estimate := self.estimate(row, column)) is not None:
            lines.append(f"Best estimate, used by the model: {estimate:.5g}. Your data is not changed.")
        return lines

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if not index.isValid():
            return False
        rows, place, before = self.order[[index.row()]], index.column(), self.data(index)
        column, where = self.columns[place], name_block(rows, [self.headings[place]])
        if value != before:
            label = f"Change {where} from {quoted(before)} to {quoted(value)}"
            if not (before and value):
                label = f"Set {where} to {quoted(value)}" if value else f"Clear {where}"
        elif isinstance(column, NumberColumn) and column.problems[rows[0]] == Problem.WILD:
            label = f"Accept {quoted(value)} for {where}"
        else:
            return False
        return self._document.edit(
            label, lambda table: type_block(table, rows, [place], [[value]], decimal=decimal_mark())
        )

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical:
            if role == Qt.ItemDataRole.DisplayRole and section < len(self.order):
                return str(self.order[section] + 1)
            return None
        if section >= len(self.columns):
            return None
        column, name = self.columns[section], self.headings[section]
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{name} ({mark})" if (mark := _mark(column)) else name
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(f"{name}\n{_meaning(column)}\n{_CLICKS}")
        return None


def _mark(column: edits.AnyColumn | None) -> str:
    if column is None or column.role is Role.ID:
        return ""
    if column.role is Role.FEATURE:
        return "category" if edits.is_category(column) else ""
    return "left out" if column.role is Role.IGNORED else column.role


def _meaning(column: edits.AnyColumn | None) -> str:
    if column is None:
        return "The class"
    if column.role is Role.IGNORED and column.reason:
        return f"Left out, as {column.reason}"
    if column.role is Role.FEATURE:
        return f"A category feature. {_CATEGORY_HOW}" if edits.is_category(column) else f"A feature. {_HOW}"
    return _ROLES[column.role]
