"""The draft table as Qt sees it."""

from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.core import edits
from engine.core.table import NumberColumn, Problem, Role, Table
from engine.editing.arranging import Arrangement, arrange
from engine.editing.blocks import cell_texts, type_block
from gui.state.document import Document
from gui.widgets.controls import tooltip
from gui.widgets.rows import Index, RowsModel

_ROLES = {
    Role.ID: "Sample ID",
    Role.GROUP: "Group: its rows stay in one fold",
    Role.DEGREE: "Row degree",
    Role.IGNORED: "Left out",
}
_HOW = "Type 5.1, 5.1 ± 0.2, (4.9, 5.1, 5.4), [4.9, 5.4] or <0.2."
_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable


class TableModel(RowsModel):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self._document = document
        self.table, self.arrangement = document.table, Arrangement()
        self.columns: list[edits.AnyColumn | None] = []
        self.styles = np.arange(0)
        self._widest: dict[NumberColumn, float] = {}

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

    def flags(self, _index: Index) -> Qt.ItemFlag:
        return _FLAGS

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not index.isValid():
            return None
        row, column = self.order[index.row()], self.columns[index.column()]
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole):
            return cell_texts(self.table, index.column(), np.array([row]))[0]
        if role in (Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleDescriptionRole) and isinstance(
            column, NumberColumn
        ):
            cause = Problem(column.problems[row]).cause
            return tooltip(f"{cause.capitalize()}.\n{_HOW}" if cause else self.data(index))
        return None

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if not index.isValid() or value == self.data(index):
            return False
        rows, place = self.order[[index.row()]], index.column()
        return self._document.edit("Edit cell", lambda table: type_block(table, rows, [place], [[value]]))

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return (
                str(self.order[section] + 1)
                if role == Qt.ItemDataRole.DisplayRole and section < len(self.order)
                else None
            )
        if section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == Qt.ItemDataRole.DisplayRole:
            marked = column is not None and column.role not in (Role.FEATURE, Role.ID)
            return self.headings[section] + (
                f" ({'left out' if column.role is Role.IGNORED else column.role})"
                if column and marked
                else ""
            )
        if role == Qt.ItemDataRole.ToolTipRole:
            what = "The class" if column is None else _ROLES.get(column.role, f"A feature. {_HOW}")
            return tooltip(f"{self.headings[section]}\n{what}\nClick to sort. Right-click for more.")
        return None
