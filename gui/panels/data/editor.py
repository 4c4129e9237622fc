"""The grid of the data editor: keyboard, clipboard and columns."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemDelegate, QWidget

from engine.core.arrays import Ints
from engine.core.monitor import Monitor
from engine.core.table import NumberColumn, Table
from engine.editing.arranging import Arrangement
from engine.editing.blocks import copy_block, paste_block, split_block, type_block
from gui.panels.data.cells import GLYPH, CellDelegate, short
from gui.panels.data.table_model import TableModel
from gui.state.document import Document
from gui.state.messages import Message
from gui.widgets.rows import RowsView
from gui.widgets.saving import copy_text

_Hint = QAbstractItemDelegate.EndEditHint


class Editor(RowsView):
    """A whole table pasted into an empty one is not cells but a file: `import_wanted` carries it."""

    import_wanted = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__("Data table")
        self._document, self.cells = document, TableModel(self, document)
        self._widths: dict[tuple[str, bool], int] = {}
        self.use(self.cells)
        self.setItemDelegate(CellDelegate(self.cells))
        self.picked.connect(document.select)
        header = self.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.sectionPressed.disconnect()
        header.sectionClicked.connect(self.sort_by)
        header.sectionResized.connect(
            lambda place, _, width: self._widths.update({self._width_key(place): width})
        )
        self.verticalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

    def refresh(self, fresh: bool) -> None:
        model, step = self.cells, self._document.history.now
        line, place = self.currentIndex().row(), self.currentIndex().column()
        scrolled = self.verticalScrollBar().value(), self.horizontalScrollBar().value()
        self.following = True
        if fresh:
            self._widths.clear()
            model.headings = []
        if model.show_table(step.table, step.arrangement) and not fresh:
            at = model.index(min(line, len(model.order) - 1), min(place, len(model.headings) - 1))
            self.selectionModel().setCurrentIndex(at, QItemSelectionModel.SelectionFlag.NoUpdate)
            self.verticalScrollBar().setValue(scrolled[0])
            self.horizontalScrollBar().setValue(scrolled[1])
        if fresh:
            self.scrollToTop()
            self.horizontalScrollBar().setValue(0)
        self.following = False
        for each in range(len(model.headings)):
            self.setColumnWidth(each, self._widths.get(self._width_key(each)) or self._usual_width(each))
        sorted_by = (
            model.headings.index(step.arrangement.sort) if step.arrangement.sort in model.headings else -1
        )
        self.horizontalHeader().setSortIndicator(sorted_by, Qt.SortOrder(int(step.arrangement.descending)))
        self.verticalHeader().setFixedWidth(self.fontMetrics().horizontalAdvance(str(len(step.table))) + 16)
        self.follow(self._document.selection, reveal=False)

    def _width_key(self, place: int) -> tuple[str, bool]:
        column = self.cells.columns[place]
        return self.cells.headerData(place, Qt.Orientation.Horizontal), isinstance(
            column, NumberColumn
        ) and column.cells.is_crisp

    def _usual_width(self, place: int) -> int:
        column, measure = self.cells.columns[place], self.fontMetrics().horizontalAdvance
        if isinstance(column, NumberColumn):
            crisp = column.cells.is_crisp
            widest = max(
                (measure(short(value, 7 if crisp else 4)) for value in column.cells.low[:12]), default=0
            )
            content = max(widest, measure("missing   ")) if crisp else GLYPH + 3 * (widest + 7)
        else:
            texts = self.cells.table.classes[:30] if column is None else column.values[:30]
            content = min(max(map(measure, texts), default=0), 130) + 16 * (column is None)
        return max(content + 13, min(measure(self._width_key(place)[0]) + 26, 200))

    def sort_by(self, place: int) -> None:
        """Rising, then falling, then the table's own order."""
        now, name = self.cells.arrangement, self.cells.headings[place]
        sort, descending = (
            (name, False) if now.sort != name else (None, False) if now.descending else (name, True)
        )
        self._document.arrange("Sort", replace(now, sort=sort, descending=descending))

    def go_to(self, row: int, place: int) -> None:
        for line in np.flatnonzero(self.cells.order == row):
            self.setCurrentIndex(self.cells.index(int(line), place))
            self.scrollTo(self.currentIndex())
            self.setFocus()

    def block(self) -> tuple[Ints, list[int]]:
        """The table's rows and the columns that are selected, or else the current cell's."""
        lines, places = self.selected_lines()
        if not len(lines) and self.currentIndex().isValid():
            lines, places = np.array([self.currentIndex().row()]), [self.currentIndex().column()]
        return self.cells.order[lines], places

    def copy(self) -> None:
        (rows, places), table = self.block(), self._document.table
        if len(rows):
            copy_text(self._document, lambda monitor: copy_block(table, rows, places, monitor))

    def cut(self) -> None:
        self.copy()
        self.clear_cells()

    def clear_cells(self) -> None:
        rows, places = self.block()
        if len(rows):
            self._edit(
                "Clear cells",
                lambda table, monitor: type_block(table, rows, places, [[""]] * len(places), monitor),
            )

    def paste(self) -> None:
        text, (rows, places), order = QGuiApplication.clipboard().text(), self.block(), self.cells.order
        if not text:
            return
        table = self._document.table
        blank = all(column.problems.all() for column in table.numbers) and (table.labels < 0).all()
        lines = text[:100_000].splitlines()
        if (
            blank
            and len(lines) > 2
            and max(lines[-2].count(mark) for mark in "\t;,") >= 2
            and "(" not in lines[-2][:1]
        ):
            self.import_wanted.emit(text)
            return
        below = order[int(np.argmax(order == rows[0])) :] if len(rows) else order

        def work(table: Table, monitor: Monitor) -> Table:
            block = split_block(text)
            if len(block) == len(block[0]) == 1 and len(rows):
                return type_block(table, rows, places, block * len(places), monitor)
            return paste_block(table, below, places[0] if places else 0, block, monitor)

        self._edit("Paste", work)

    def _edit(self, label: str, work: Callable[[Table, Monitor], Table]) -> None:
        """An edit that may be large is prepared on a worker."""
        document, before = self._document, self._document.table

        def done(table: Table) -> None:
            if document.table is before:
                # Rows that a paste adds must not vanish behind a filter.
                document.edit(label, lambda _: table, Arrangement() if len(table) > len(before) else None)
            else:
                document.say(
                    Message(
                        "edit_overtaken",
                        f"The table changed before “{label}” was ready. Do it again.",
                        "warning",
                    )
                )

        document.runner.start("edit", lambda monitor: work(before, monitor), done, label=label)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = QKeySequence.StandardKey
        for key, action in (
            (keys.Copy, self.copy),
            (keys.Cut, self.cut),
            (keys.Paste, self.paste),
            (keys.Delete, self.clear_cells),
        ):
            if event.matches(key):
                action()
                return
        if event.key() == Qt.Key.Key_Backspace:
            self.clear_cells()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.state() != self.State.EditingState:
            self.edit(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Tab goes along the row, and past its end leaves the table."""
        at = self.currentIndex()
        beside = at.siblingAtColumn(at.column() + (1 if forward else -1))
        if self.hasFocus() and beside.isValid():
            self.setCurrentIndex(beside)
            return True
        return super().focusNextPrevChild(forward)

    def closeEditor(self, editor: QWidget, hint: _Hint) -> None:
        """As in a spreadsheet, Enter goes down."""
        super().closeEditor(editor, hint)
        below = self.currentIndex().siblingAtRow(self.currentIndex().row() + 1)
        if hint == _Hint.SubmitModelCache and below.isValid():
            self.setCurrentIndex(below)
