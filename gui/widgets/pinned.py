"""A column that stays in view when its table is scrolled sideways."""

from PySide6.QtCore import QItemSelectionModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

_WIDEST_SHARE = 0.4


class PinnedColumn(QTableView):
    """A second view of the table's cells. It lies over the table's left edge once its column has left."""

    def __init__(self, table: QTableView) -> None:
        super().__init__(table)
        self._table = table
        self.place: int | None = None
        self.is_pressed = False
        self.hide()
        self.setAccessibleName(f"{table.accessibleName()}: names of the rows")
        self.setStyleSheet("QTableView { border-width: 0 1px 0 0; }")
        self.setModel(table.model())
        self.setSelectionModel(table.selectionModel())
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSelectionModel(QItemSelectionModel(table.model(), header))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # first, or the table would get the policy too
        self.setFocusProxy(table)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAutoScroll(False)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().sectionPressed.disconnect()
        self.horizontalHeader().sectionClicked.connect(table.horizontalHeader().sectionClicked)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(table.verticalHeader().minimumSectionSize())
        self.verticalHeader().setDefaultSectionSize(table.verticalHeader().defaultSectionSize())
        self.doubleClicked.connect(self._edit_in_table)

    @property
    def covered(self) -> int:
        """How many pixels of the table's left edge lie under it."""
        return 0 if self.isHidden() else self.width()

    def follow(self) -> None:
        """Take the table's present size and position."""
        table, place = self._table, self.place
        if place is None or table.columnViewportPosition(place) >= 0:
            self.hide()
            return
        area, heading = table.viewport().geometry(), table.horizontalHeader().height()
        width = min(table.columnWidth(place), int(_WIDEST_SHARE * area.width()))
        for each in range(place + 1):
            self.setColumnHidden(each, each < place)
        self.setColumnWidth(place, width)
        self.setSelectionBehavior(table.selectionBehavior())
        self.horizontalHeader().setFixedHeight(heading)
        self.setGeometry(area.left(), area.top() - heading, width + 1, area.height() + heading)
        self.show()
        self.verticalHeader().setOffset(table.verticalHeader().offset())
        self.viewport().update()

    def scrollContentsBy(self, _across: int, _down: int) -> None:
        """Only the table scrolls."""

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self.verticalHeader().setOffset(self._table.verticalHeader().offset())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.is_pressed = True
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self.is_pressed = False

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._table.wheelEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.is_pressed = False  # the menu takes the release
        self._table.customContextMenuRequested.emit(event.pos())

    def _edit_in_table(self, index: QModelIndex | QPersistentModelIndex) -> None:
        if index.flags() & Qt.ItemFlag.ItemIsEditable:
            self._table.horizontalScrollBar().setValue(0)
            self._table.edit(index)
