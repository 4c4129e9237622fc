"""What the data editor and the result tables share: long tables whose rows have keys."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Signal,
)
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QAbstractItemView, QHeaderView, QTableView, QWidget

from engine.core.arrays import Bools, Ints
from gui.widgets.pinned import PinnedColumn

Index = QModelIndex | QPersistentModelIndex
NO_PARENT = QModelIndex()


class RowsModel(QAbstractTableModel):
    """`order` gives the source row of each line. `marked` source rows are selected in the document."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.order: Ints = np.arange(0)
        self.keys: Ints | None = None
        self.marked: Bools = np.zeros(0, dtype=bool)
        self.headings: list[str] = []

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.headings)


class RowsView(QTableView):
    """`picked` carries the keys of the rows that the user selects here."""

    picked = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.pinned: PinnedColumn | None = None
        self.setAccessibleName(name)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setMinimumSectionSize(10)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.following = False

    def use(self, model: RowsModel, make_delegate: Callable[[], QAbstractItemDelegate]) -> None:
        """Two views cannot share a delegate, and the pinned column is a second view."""
        self.rows = model
        self.setModel(model)
        self.setItemDelegate(make_delegate())
        # A header asks about every row of a selected column each time it paints, so it is told of none.
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSelectionModel(QItemSelectionModel(model, header))
        self.selectionModel().selectionChanged.connect(self._announce)
        self.pinned = PinnedColumn(self)
        self.pinned.setItemDelegate(make_delegate())
        self.horizontalHeader().sectionResized.connect(self._place_pinned)
        # Qt crashes if the second view is touched while it still has the old columns.
        model.modelAboutToBeReset.connect(self.pin)

    def pin(self, place: int | None = None) -> None:
        """Keep that column in view, or none. New rows or columns end it."""
        if self.pinned:
            self.pinned.place = place
            self.pinned.follow()

    def _place_pinned(self) -> None:
        if self.pinned:
            self.pinned.follow()

    def scrollContentsBy(self, across: int, down: int) -> None:
        super().scrollContentsBy(across, down)
        self._place_pinned()

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self._place_pinned()

    def scrollTo(
        self, index: Index, hint: QAbstractItemView.ScrollHint = QAbstractItemView.ScrollHint.EnsureVisible
    ) -> None:
        """A cell must not stop under the pinned column, and a click on that column scrolls nothing away."""
        bar, pinned = self.horizontalScrollBar(), self.pinned
        before = bar.value()
        super().scrollTo(index, hint)
        if pinned is None or not index.isValid():
            return
        if index.column() == pinned.place and (pinned.is_pressed or self.following):
            bar.setValue(before)
        elif (left := self.columnViewportPosition(index.column())) < pinned.covered:
            bar.setValue(bar.value() + left - pinned.covered)

    def selected_lines(self) -> tuple[Ints, list[int]]:
        """The lines and the columns that the selection touches."""
        lines, columns = np.zeros(len(self.rows.order), dtype=bool), set[int]()
        selection = self.selectionModel().selection()
        for block in (selection.at(place) for place in range(selection.count())):
            lines[block.top() : block.bottom() + 1] = True
            columns.update(range(block.left(), block.right() + 1))
        return np.flatnonzero(lines), sorted(columns)

    def _announce(self) -> None:
        if self.rows.keys is not None and not self.following:
            self.picked.emit(self.rows.keys[self.rows.order[self.selected_lines()[0]]])

    def follow(self, keys: Ints, reveal: bool = True) -> None:
        """Show the document's selection."""
        model = self.rows
        if model.keys is None:
            return
        model.marked = np.isin(model.keys, keys)
        lines = np.flatnonzero(model.marked[model.order])
        if not np.array_equal(lines, self.selected_lines()[0]):
            self.following = True
            self.clearSelection()
            if len(lines) and reveal:
                first = model.index(int(lines[0]), max(self.currentIndex().column(), 0))
                self.selectionModel().setCurrentIndex(first, QItemSelectionModel.SelectionFlag.NoUpdate)
                self.scrollTo(first)
            self.following = False
        self.viewport().update()
        self._place_pinned()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Entered from Python, a paint takes the interpreter's lock once and not for every cell."""
        super().paintEvent(event)
