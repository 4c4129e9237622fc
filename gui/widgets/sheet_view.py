"""A result table: sortable, copyable, and linked to the document's selection."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import QAbstractItemView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from engine.core.columns import Sheet, cell_text
from engine.editing.arranging import sort_order
from gui import theme
from gui.state.document import Document
from gui.widgets.clipboard import copy_sheet
from gui.widgets.controls import tooltip
from gui.widgets.rows import Index, RowsModel, RowsView

_MEASURED_CELLS = 60
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def _naming_place(sheet: Sheet) -> int | None:
    """The column that says which line is which: the ID, or else the first."""
    if not sheet.columns:
        return None
    return next((place for place, column in enumerate(sheet.columns[:3]) if column.name == "ID"), 0)


def _longest_texts(values: NDArray[Any]) -> list[str]:
    """Of a sample of the cells that are not empty or 0, which may be few and far down."""
    filled = values[values != ("" if values.dtype == object else 0)]
    sample = [*filled[:: 1 + len(filled) // _MEASURED_CELLS], *filled[-3:]]
    return sorted(set(map(cell_text, sample)), key=len)[-3:]


class _SheetModel(RowsModel):
    sheet = Sheet("", ())

    def text(self, index: Index) -> str:
        return cell_text(self.sheet.columns[index.column()].values[self.order[index.row()]])

    def is_alert(self, index: Index) -> bool:
        marked = self.sheet.alerts.get(self.sheet.columns[index.column()].name)
        return marked is not None and bool(marked[self.order[index.row()]])

    def alignment(self, column: int) -> Qt.AlignmentFlag:
        return _LEFT if self.sheet.columns[column].values.dtype.kind in "Ob" else _RIGHT

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.ToolTipRole and len(self.text(index)) > 20:
            return tooltip(self.text(index))
        return self.text(index) if role == Qt.ItemDataRole.DisplayRole else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.headings):
            return None
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(self.sheet.columns[section].help)
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return self.alignment(section)
        return self.headings[section] if role == Qt.ItemDataRole.DisplayRole else None


class _Cells(QStyledItemDelegate):
    """Paints in one call into Python, where Qt's own delegate makes seven."""

    def __init__(self, model: _SheetModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, colours = self._model, theme.colours()
        if option.state & QStyle.StateFlag.State_Selected or (
            model.keys is not None and model.marked[model.order[index.row()]]
        ):
            painter.fillRect(option.rect, QColor(colours.tint))
        area, text = option.rect.adjusted(6, 0, -6, 0), model.text(index)
        painter.setPen(QColor(colours.warning if model.is_alert(index) else colours.text))
        text = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width())
        painter.drawText(area, model.alignment(index.column()) | Qt.TextFlag.TextSingleLine, text)


class SheetView(RowsView):
    def __init__(self, name: str, document: Document, sortable: bool = True) -> None:
        super().__init__(name)
        self._document, self._model = document, _SheetModel(self)
        self._sorted: tuple[str, bool] | None = None
        self.use(self._model, lambda: _Cells(self._model))
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setMinimumHeight(60)
        self.verticalHeader().hide()
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.horizontalHeader().setSortIndicatorShown(sortable)
        if sortable:
            self.horizontalHeader().sectionClicked.connect(self.sort_by)
            self.setToolTip("Click a heading to sort, or press Space in its column.")
        self.picked.connect(document.select)
        document.changed.connect(self._follow_document)

    @property
    def sheet(self) -> Sheet:
        """In the order shown."""
        return self._model.sheet.take(self._model.order)

    def current_line(self) -> int | None:
        lines, _ = self.selected_lines()
        return int(self._model.order[lines[0]]) if len(lines) else None

    def show_sheet(self, sheet: Sheet) -> None:
        model, headings = self._model, [column.name for column in sheet.columns]
        fresh = headings != model.headings or not len(model.sheet) or len(sheet) < 20
        self.following = True
        model.beginResetModel()
        model.sheet, model.headings, model.keys, model.order = (
            sheet,
            headings,
            sheet.keys,
            np.arange(len(sheet)),
        )
        model.marked = np.zeros(len(sheet), dtype=bool)
        place, descending = -1, False
        if self._sorted and self._sorted[0] in headings:
            place, descending = headings.index(self._sorted[0]), self._sorted[1]
            model.order = sort_order(sheet.columns[place].values, descending)
        model.endResetModel()
        self.following = False
        self.horizontalHeader().setSortIndicator(place, Qt.SortOrder(int(descending)))
        if fresh:
            self._fit_columns(sheet)
        self.pin(_naming_place(sheet))
        self.follow(self._document.selection, reveal=False)

    def _fit_columns(self, sheet: Sheet) -> None:
        metrics = self.fontMetrics()
        for place, column in enumerate(sheet.columns[:300]):
            heading = column.name + "  " * self.horizontalHeader().isSortIndicatorShown()
            texts = [heading, *_longest_texts(column.values)]
            self.setColumnWidth(place, min(max(map(metrics.horizontalAdvance, texts)) + 16, 440))

    def sort_by(self, place: int) -> None:
        name = self._model.headings[place]
        self._sorted = (name, self._sorted == (name, False))
        self.show_sheet(self._model.sheet)

    def _follow_document(self, changed: frozenset[str]) -> None:
        if "selection" in changed:
            self.follow(self._document.selection)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif (
            event.key() == Qt.Key.Key_Space
            and self.horizontalHeader().isSortIndicatorShown()
            and self.currentIndex().isValid()
        ):
            self.sort_by(self.currentIndex().column())
        else:
            super().keyPressEvent(event)

    def copy(self) -> None:
        lines, _ = self.selected_lines()
        sheet = self.sheet.take(lines) if len(lines) else self.sheet
        copy_sheet(self._document, lambda _: sheet)
