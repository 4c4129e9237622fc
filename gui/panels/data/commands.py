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
from engine.core.table import NumberColumn, Role
from engine.editing.arranging import Arrangement, rows_with_problems
from engine.editing.labels import name_rows, quoted
from gui.panels.data.column_commands import ColumnCommands
from gui.panels.data.editor import Editor
from gui.state.document import Document
from gui.state.messages import Message


class Commands(QObject):
    """Row and column commands act on the selection, and class commands on its first row."""

    def __init__(self, document: Document, editor: Editor) -> None:
        super().__init__(editor)
        self._document, self._editor = document, editor
        self._conditions: dict[QAction, Callable[[], object]] = {}
        self._on_columns = ColumnCommands(document, editor)
        self.add_feature = self._on_columns.add_feature
        self.rows, self.columns, self.classes = (
            self._row_actions(),
            self._column_actions(),
            self._class_actions(),
        )
        self.next_problem = self._action("Next pro&blem", self._next_problem, "F8")

    def _row_actions(self) -> list[QAction]:
        make, document = self._action, self._document

        def some_rows() -> int:
            return len(document.selected_rows)

        return [
            make("&Add row", self.add_row, "Ctrl+Shift+A"),
            make("&Insert row above", self._insert_row, when=some_rows),
            make("&Delete rows", self._delete_rows, "Ctrl+Shift+D", some_rows),
            make("&Leave rows out, or use them again", self._toggle_rows, "Ctrl+L", some_rows),
            make(
                "&Name rows (add an ID column)",
                partial(document.edit, "Add an ID column", edits.add_ids),
                when=lambda: not document.table.text_column(Role.ID),
            ),
        ]

    def _column_actions(self) -> list[QAction]:
        make, on, editor = self._action, self._on_columns, self._editor
        roles = {
            "Use as sample I&D": Role.ID,
            "Use as specimen (its rows are replicates)": Role.SPECIMEN,
            "Use as grou&p": Role.GROUP,
            "Use as row de&gree": Role.DEGREE,
        }
        return [
            make("Add &feature…", on.add_feature),
            make("&Rename column…", on.rename, when=on.is_single),
            make("Give a &tolerance…", lambda: on.give_tolerance(on.measurements()), when=on.measurements),
            make(
                "Give the &whole spectrum a tolerance…",
                lambda: on.give_tolerance(on.spectrum()),
                when=on.spectrum,
            ),
            make("Leave columns &out, or use them again", on.toggle, when=on.to_toggle),
            make("Use as categor&y feature", on.make_categories, when=on.could_be_categories),
            *(
                make(text, partial(on.set_role, role), when=partial(on.could_have, role))
                for text, role in roles.items()
            ),
            make("&Sort by column", lambda: editor.sort_by(editor.chosen_places()[0]), when=on.is_single),
            make("Delete colu&mns", on.delete, when=on.selected),
        ]

    def _class_actions(self) -> list[QAction]:
        def has_class() -> bool:
            return self._class >= 0

        return [
            self._action("Add &class…", self._add_class),
            self._action("R&ename or merge this row's class…", self._rename_class, when=has_class),
            self._action("Delete t&his row's class", self._delete_class, when=has_class),
        ]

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
    def _class(self) -> int:
        rows = self._document.selected_rows
        return int(self._document.table.labels[rows[0]]) if len(rows) else -1

    def _insert(self, before: int) -> None:
        edit = partial(edits.insert_rows, before=before, count=1)
        if self._document.edit(f"Add an empty row {before + 1}", edit, Arrangement()):
            self._editor.go_to(before, 0)

    def add_row(self) -> None:
        self._insert(len(self._document.table))

    def _insert_row(self) -> None:
        self._insert(int(self._document.selected_rows[0]))

    def _delete_rows(self) -> None:
        rows = self._document.selected_rows
        self._document.edit(f"Delete {name_rows(rows)}", partial(edits.delete_rows, rows=rows))

    def _toggle_rows(self) -> None:
        rows = self._document.selected_rows
        used = not self._document.table.used[rows].any()
        label = f"Use {name_rows(rows)} again" if used else f"Leave {name_rows(rows)} out"
        self._document.edit(label, partial(edits.set_used, rows=rows, used=used))

    def _add_class(self) -> None:
        if (name := self._editor.ask("Add class", "Name of the new class:")) is not None:
            self._document.edit(f"Add the class {quoted(name)}", partial(edits.add_class, name=name))

    def _rename_class(self) -> None:
        code, classes = self._class, self._document.table.classes
        name = self._editor.ask(
            "Rename class", "New name. Another class's name merges the two:", classes[code]
        )
        if name is None:
            return
        label = f"Rename the class {quoted(classes[code])} to {quoted(name)}"
        if (other := edits.other_class_called(self._document.table, code, name)) is not None:
            label = f"Merge the class {quoted(classes[code])} into {quoted(classes[other])}"
        self._document.edit(label, partial(edits.rename_class, code=code, name=name))

    def _delete_class(self) -> None:
        code = self._class
        label = f"Delete the class {quoted(self._document.table.classes[code])}"
        self._document.edit(label, partial(edits.delete_class, code=code))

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
            and editor.cells.is_bad(order[line], column)
        ]
        first = min(cells, key=lambda cell: cell[:2])
        line, place, column = next((cell for cell in cells if cell[:2] > (at.row(), at.column())), first)
        editor.go_to(order[line], place)
        document.say(Message("problem", f"In {describe_cell(column, order[line])}.", "warning"))
