"""What can be done to rows, columns and classes, as actions for the menus."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from engine.core import edits
from engine.core.dataset import describe_cell
from engine.core.table import NumberColumn, Role, Table, TextColumn
from engine.editing.arranging import Arrangement, rows_with_problems
from engine.files.reading.cells import parse_tolerance
from gui.panels.data.editor import Editor
from gui.state.document import Document
from gui.state.messages import Message
from gui.widgets import dialogs


class Commands(QObject):
    """Row commands act on the selection, and column and class commands on the current cell."""

    def __init__(self, document: Document, editor: Editor) -> None:
        super().__init__(editor)
        self._document, self._editor = document, editor
        self._conditions: dict[QAction, Callable[[], object]] = {}
        some_rows, column = lambda: len(document.selected_rows), lambda: self._column
        numbers, has_class = lambda: isinstance(self._column, NumberColumn), lambda: self._class >= 0
        texts, placed = lambda: isinstance(self._column, TextColumn), lambda: editor.currentIndex().isValid()
        make = self._action
        self.rows = [
            make("&Add row", self.add_row, "Ctrl+Shift+A"),
            make("&Insert row above", self._insert_row, when=some_rows),
            make("&Delete rows", self._delete_rows, "Ctrl+Shift+D", some_rows),
            make("&Leave rows out, or use them again", self._toggle_rows, "Ctrl+L", some_rows),
            make(
                "&Name rows (add an ID column)",
                partial(document.edit, "Add IDs", edits.add_ids),
                when=lambda: not document.table.text_column(Role.ID),
            ),
        ]
        self.columns = [
            make("Add &feature…", self.add_feature),
            make("&Rename column…", self._rename_column, when=placed),
            make("Give a &tolerance…", self._give_tolerance, when=numbers),
            make("Leave column &out, or use it again", self._toggle_column, when=numbers),
            make("Use as row de&gree", partial(self._set_role, Role.DEGREE), when=numbers),
            make("Use as sample I&D", partial(self._set_role, Role.ID), when=texts),
            make("Use as grou&p", partial(self._set_role, Role.GROUP), when=texts),
            make("&Sort by column", lambda: editor.sort_by(editor.currentIndex().column()), when=placed),
            make(
                "Delete colu&mn",
                lambda: self._on_column("Delete column", partial(edits.swap_column, new=None)),
                when=column,
            ),
        ]
        self.classes = [
            make("Add &class…", self._add_class),
            make("R&ename or merge this row's class…", self._rename_class, when=has_class),
            make(
                "Delete t&his row's class",
                lambda: document.edit("Delete class", partial(edits.delete_class, code=self._class)),
                when=has_class,
            ),
        ]
        self.next_problem = make("Next pro&blem", self._next_problem, "F8")

    def _action(
        self, text: str, act: Callable[[], object], keys: str = "", when: Callable[[], object] = lambda: True
    ) -> QAction:
        action = QAction(text, self, shortcut=QKeySequence(keys))
        action.triggered.connect(lambda: act() if when() else None)
        self._conditions[action] = when
        return action

    def fill(self, menu: QMenu, *groups: list[QAction]) -> QMenu:
        for group in groups:
            menu.addActions(group)
            menu.addSeparator()
        # Outside a menu the actions stay enabled, so that their shortcuts never go stale.
        menu.aboutToShow.connect(partial(self._enable, True))
        menu.aboutToHide.connect(partial(self._enable, False))
        return menu

    def _enable(self, strictly: bool) -> None:
        for action, when in self._conditions.items():
            action.setEnabled(not strictly or bool(when()))

    @property
    def _column(self) -> edits.AnyColumn | None:
        at = self._editor.currentIndex()
        return self._editor.cells.columns[at.column()] if at.isValid() else None

    @property
    def _class(self) -> int:
        rows = self._document.selected_rows
        return int(self._document.table.labels[rows[0]]) if len(rows) else -1

    def _on_column(self, label: str, edit: Callable[..., Table]) -> None:
        self._document.edit(label, lambda table: edit(table, self._column))

    def _ask(self, label: str, question: str, edit: Callable[[Table, str], Table], text: str = "") -> None:
        before = self._document.table
        answer = dialogs.ask_text(self._editor, label, question, text)
        if answer is not None and self._document.table is before:
            self._document.edit(label, lambda table: edit(table, answer))

    def _insert(self, before: int) -> None:
        if self._document.edit("Add row", lambda table: edits.insert_rows(table, before, 1), Arrangement()):
            self._editor.go_to(before, 0)

    def add_row(self) -> None:
        self._insert(len(self._document.table))

    def _insert_row(self) -> None:
        self._insert(int(self._document.selected_rows[0]))

    def _delete_rows(self) -> None:
        self._document.edit(
            "Delete rows", lambda table: edits.delete_rows(table, self._document.selected_rows)
        )

    def _toggle_rows(self) -> None:
        rows = self._document.selected_rows
        use = not self._document.table.used[rows].any()
        self._document.edit(
            "Use rows" if use else "Leave rows out", lambda table: edits.set_used(table, rows, use)
        )

    def add_feature(self) -> None:
        self._ask("Add feature", "Name of the new feature:", edits.add_feature)

    def _rename_column(self) -> None:
        column = self._column
        name = column.name if column else self._document.table.class_column
        self._ask(
            "Rename column", "New name:", lambda table, new: edits.rename_column(table, column, new), name
        )

    def _give_tolerance(self) -> None:
        column = self._column
        if isinstance(column, NumberColumn):
            self._ask(
                "Give a tolerance",
                f"Plain numbers in “{column.name}” become ± this, such as 0.1 or 2%:",
                lambda table, size: edits.swap_column(
                    table, column, edits.with_tolerance(column, parse_tolerance(size))
                ),
            )

    def _toggle_column(self) -> None:
        self._set_role(Role.IGNORED if self._column and self._column.role is Role.FEATURE else Role.FEATURE)

    def _set_role(self, role: Role) -> None:
        """Giving a column the role that it has takes the role away."""
        again = self._column is not None and self._column.role is role
        self._on_column("Change role", partial(edits.set_role, role=Role.IGNORED if again else role))

    def _add_class(self) -> None:
        self._ask("Add class", "Name of the new class:", edits.add_class)

    def _rename_class(self) -> None:
        code = self._class
        question = "New name. Another class's name merges the two:"
        self._ask(
            "Rename class",
            question,
            lambda table, name: edits.rename_class(table, code, name),
            self._document.table.classes[code],
        )

    def _next_problem(self) -> None:
        document, editor = self._document, self._editor
        bad = rows_with_problems(document.table)
        if not bad.any():
            document.say(Message("no_problems", "No cell that is in use has a problem."))
            return
        if not bad[editor.cells.order].any():
            document.arrange("Filter", replace(editor.cells.arrangement, filter="", only_problems=True))
        order, columns, at = editor.cells.order, editor.cells.columns, editor.currentIndex()
        lines = np.flatnonzero(bad[order])
        cells = [
            (line, place, column)
            for line in (*lines[lines >= at.row()][:2], lines[0])
            for place, column in enumerate(columns)
            if isinstance(column, NumberColumn)
            and column.role is Role.FEATURE
            and column.problems[order[line]]
        ]
        first = min(cells, key=lambda cell: cell[:2])
        line, place, column = next((cell for cell in cells if cell[:2] > (at.row(), at.column())), first)
        editor.go_to(order[line], place)
        document.say(Message("problem", f"In {describe_cell(column, order[line])}.", "warning"))
