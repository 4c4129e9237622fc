"""The grid of the data editor: keyboard, clipboard and columns."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemDelegate, QWidget

from engine.core.arrays import Ints
from engine.core.dataset import counted
from engine.core.monitor import Monitor
from engine.core.results import Result
from engine.core.table import NumberColumn, Table
from engine.editing.arranging import Arrangement
from engine.editing.blocks import copy_block, paste_block, split_block, type_block
from engine.editing.labels import name_block, quoted
from gui.panels.data.cells import GLYPH, CellDelegate, estimate_width, short
from gui.panels.data.table_model import TableModel
from gui.state.document import Document
from gui.state.messages import Message
from gui.widgets import dialogs
from gui.widgets.clipboard import copy_sheet, decimal_mark
from gui.widgets.rows import RowsView

_Hint = QAbstractItemDelegate.EndEditHint


def _is_empty(table: Table) -> bool:
    return all(column.problems.all() for column in table.numbers) and bool((table.labels < 0).all())


def _is_whole_table(text: str) -> bool:
    lines = text[:100_000].splitlines()
    return len(lines) > 2 and max(map(lines[-2].count, "\t;,")) >= 2 and not lines[-2].startswith("(")


class Editor(RowsView):
    """A whole table pasted into an empty one is not cells but a file: `import_wanted` carries it."""

    import_wanted = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__("Data table")
        self._document, self.cells = document, TableModel(self, document)
        self._widths: dict[tuple[str, bool], int] = {}
        self.use(self.cells, lambda: CellDelegate(self.cells))
        self.picked.connect(document.select)
        header = self.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.sectionPressed.disconnect()
        header.sectionClicked.connect(self._heading_clicked)
        header.sectionResized.connect(
            lambda place, _, width: self._widths.update({self._width_key(place): width})
        )
        self.verticalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

    def refresh(self, fresh: bool) -> None:
        model, step = self.cells, self._document.history.now
        line, place = self.currentIndex().row(), self.currentIndex().column()
        heading = model.headings[place] if place >= 0 else None
        scrolled = self.verticalScrollBar().value(), self.horizontalScrollBar().value()
        self.following = True
        if fresh:
            self._widths.clear()
            model.headings = []
        if model.show_table(step.table, step.arrangement) and not fresh:
            if heading in model.headings:  # a new role moves a column
                place = model.headings.index(heading)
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
        self.pin(0 if step.table.id_column else None)
        self.follow(self._document.selection, reveal=False)

    def show_estimates(self, result: Result | None) -> None:
        """A column that grows for them stays wide, so that the table does not jump at each edit."""
        self.cells.show_estimates(result)
        for place, column in enumerate(self.cells.columns):
            if column in self.cells.estimates:
                needed = self.fontMetrics().horizontalAdvance("missing   ")
                if column in self.cells.estimated_numbers:
                    needed = self._usual_width(place)
                needed += estimate_width(self.fontMetrics())
                self.setColumnWidth(place, max(self.columnWidth(place), needed))
        self.viewport().update()

    def _width_key(self, place: int) -> tuple[str, bool]:
        column = self.cells.columns[place]
        is_crisp = isinstance(column, NumberColumn) and column.cells.is_crisp
        return self.cells.headerData(place, Qt.Orientation.Horizontal), is_crisp

    def _usual_width(self, place: int) -> int:
        column, measure = self.cells.columns[place], self.fontMetrics().horizontalAdvance
        if isinstance(column, NumberColumn) and column.source.categories:
            content = min(max(map(measure, column.source.categories[:30])), 130)
        elif isinstance(column, NumberColumn):
            crisp = column.cells.is_crisp
            widest = max(
                (measure(short(value, 7 if crisp else 4)) for value in column.cells.low[:12]), default=0
            )
            content = max(widest, measure("missing   ")) if crisp else GLYPH + 3 * (widest + 7)
        else:
            texts = self.cells.table.classes[:30] if column is None else column.values[:30]
            content = min(max(map(measure, texts), default=0), 130) + 16 * (column is None)
        return max(content + 13, min(measure(self._width_key(place)[0]) + 26, 200))

    def _heading_clicked(self, place: int) -> None:
        """With Ctrl or Shift, a click selects columns instead of sorting."""
        keys, flags = QGuiApplication.keyboardModifiers(), QItemSelectionModel.SelectionFlag
        if not keys & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier):
            self.sort_by(place)
            return
        first, action = place, flags.Toggle
        if keys & Qt.KeyboardModifier.ShiftModifier:
            first, action = max(self.currentIndex().column(), 0), flags.ClearAndSelect
        if len(self.selected_lines()[0]) < len(self.cells.order):
            action = flags.ClearAndSelect
        corners = self.cells.index(0, first), self.cells.index(len(self.cells.order) - 1, place)
        self.selectionModel().select(QItemSelection(*corners), action)
        self.point_at(place if first not in self.selected_lines()[1] else first)

    def point_at(self, place: int) -> None:
        """Make that column the current one, and neither select nor scroll."""
        scrolled = self.horizontalScrollBar().value()
        at = self.cells.index(max(self.rowAt(0), 0), place)
        self.selectionModel().setCurrentIndex(at, QItemSelectionModel.SelectionFlag.NoUpdate)
        self.horizontalScrollBar().setValue(scrolled)

    def chosen_places(self) -> list[int]:
        """The columns that a command acts on: the selected ones, or else the current one."""
        places, at = self.selected_lines()[1], self.currentIndex()
        return places or ([at.column()] if at.isValid() else [])

    def ask(self, title: str, question: str, text: str = "") -> str | None:
        """None if the user cancels, or if the table has changed meanwhile."""
        before = self._document.table
        answer = dialogs.ask_text(self, title, question, text)
        return answer if self._document.table is before else None

    def sort_by(self, place: int) -> None:
        """Rising, then falling, then the table's own order."""
        now, name = self.cells.arrangement, self.cells.headings[place]
        if now.sort == name and now.descending:
            self._document.arrange("Sort", replace(now, sort=None, descending=False))
        else:
            self._document.arrange("Sort", replace(now, sort=name, descending=now.sort == name))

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
            copy_sheet(self._document, partial(copy_block, table, rows, places, decimal_mark()), header=False)

    def cut(self) -> None:
        self.copy()
        self.clear_cells()

    def clear_cells(self) -> None:
        rows, places = self.block()
        if len(rows):
            self.prepare_edit(
                f"Clear {name_block(rows, [self.cells.headings[place] for place in places])}",
                lambda table, monitor: type_block(table, rows, places, [[""]] * len(places), monitor),
            )

    def paste(self) -> None:
        text, (rows, places), order = QGuiApplication.clipboard().text(), self.block(), self.cells.order
        if not text:
            return
        if _is_empty(self._document.table) and _is_whole_table(text):
            self.import_wanted.emit(text)
            return
        headings, decimal = self.cells.headings, decimal_mark()
        lines = len(text.splitlines())
        if lines == 1 and "\t" not in text and len(rows):
            self.prepare_edit(
                f"Paste {quoted(text)} into {name_block(rows, [headings[place] for place in places])}",
                lambda table, monitor: type_block(
                    table, rows, places, split_block(text)[:1] * len(places), monitor, decimal
                ),
            )
            return
        below = order[int(np.argmax(order == rows[0])) :] if len(rows) else order
        left, top = places[0] if places else 0, below[:1] if len(below) else np.array([len(self.cells.table)])
        self.prepare_edit(
            f"Paste {counted(lines, 'line')} of cells, from {name_block(top, [headings[left]])} on",
            lambda table, monitor: paste_block(table, below, left, split_block(text), monitor, decimal),
        )

    def prepare_edit(self, label: str, work: Callable[[Table, Monitor], Table]) -> None:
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
