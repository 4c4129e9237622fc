"""The data panel: the editor with its filter, its menus and its drawings."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QMenu, QTabWidget

from engine.core.dataset import counted
from engine.core.results import Result
from gui.panels.data.commands import Commands
from gui.panels.data.drawing import SampleEditor, TriangleEditor
from gui.panels.data.editor import Editor
from gui.state.document import EVERYTHING, Document
from gui.widgets.controls import button, column, described, label, retitle, row, split
from gui.widgets.panel import Panel


class DataPanel(Panel):
    WATCHES = frozenset(
        {
            "history",
            "selection",
            "result",
            "result_basis",
            "model",
            "settings",
            "missing",
            "positive",
            "costs",
        }
    )

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.editor = editor = Editor(document)
        self.commands = commands = Commands(document, editor)
        self._estimated: Result | None = None
        self._counts = label(kind="quiet")
        tip = "Show only rows whose class or ID has this text, or that meet a comparison such as pH > 7."
        self._filter = described(
            QLineEdit(placeholderText="Filter: text, or pH > 7", clearButtonEnabled=True), "Filter", tip
        )
        self._filter.textChanged.connect(self._filtered)
        self._only = described(
            QCheckBox("Only these rows"), "Only rows with problems", "Hide the rows that have no bad cell."
        )
        self._only.clicked.connect(self._filtered)
        self._problems = button(
            "Next problem",
            "Go to the next bad cell and say what is wrong (F8).",
            commands.next_problem.trigger,
            "flat",
        )
        add_row = button("+ Row", "Add a row at the end.", commands.add_row)
        add_feature = button("+ Feature", "Add a column for another measurement.", commands.add_feature)
        drawings = QTabWidget()
        drawings.addTab(TriangleEditor(document, editor), "Cell")
        drawings.addTab(SampleEditor(document, editor), "Plot")
        drawings.tabBar().setAccessibleName("Drawings")
        body = split({editor: 5, drawings: 2}, across=False)
        drawings.currentChanged.connect(lambda tab: body.setSizes([1000, 1000] if tab else [5000, 2000]))
        self.setLayout(
            column(
                row(label("Data", "heading"), None, self._counts),
                row(self._filter, add_row, add_feature),
                row(self._problems, None, self._only),
                body,
                grow=body,
            )
        )
        self._cell_menu = QMenu(self)
        for text, action in (("Cu&t", editor.cut), ("&Copy", editor.copy), ("&Paste", editor.paste)):
            self._cell_menu.addAction(text, action)
        self._cell_menu.addSeparator()
        commands.fill(self._cell_menu, commands.rows, commands.classes)
        self._column_menu = commands.fill(QMenu(self), commands.columns)
        for widget, opened in (
            (editor, self._open_cell_menu),
            (editor.verticalHeader(), self._open_cell_menu),
            (editor.horizontalHeader(), self._open_column_menu),
        ):
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            widget.customContextMenuRequested.connect(opened)
        self.setFocusProxy(editor)

    def _open_cell_menu(self, position: QPoint) -> None:
        self._cell_menu.popup(self.editor.viewport().mapToGlobal(position))

    def _open_column_menu(self, position: QPoint) -> None:
        editor, header = self.editor, self.editor.horizontalHeader()
        place = header.logicalIndexAt(position)
        if place not in editor.chosen_places():
            editor.clearSelection()
            editor.point_at(place)
        self._column_menu.popup(header.mapToGlobal(position))

    def _filtered(self) -> None:
        now = self.document.history.now.arrangement
        wanted = replace(now, filter=self._filter.text(), only_problems=self._only.isChecked())
        if wanted != now:
            self.document.arrange("Filter", wanted, merge=True)

    def refresh(self, changed: set[str]) -> None:
        document, editor = self.document, self.editor
        if "history" in changed:
            editor.refresh(fresh=EVERYTHING in changed)
            table, arrangement = document.table, document.history.now.arrangement
            self._only.setChecked(arrangement.only_problems)
            if self._filter.text() != arrangement.filter:
                self._filter.setText(arrangement.filter)
            shown = f"{len(editor.cells.order):,} of " * (len(editor.cells.order) < len(table))
            self._counts.setText(
                f"{shown}{counted(len(table), 'row')}, {counted(len(table.features), 'feature')}"
            )
            bad = sum(np.count_nonzero(feature.bad & table.active) for feature in table.features)
            retitle(self._problems, f"{counted(bad, 'bad cell')}: go to the next")
            for widget in (self._problems, self._only):
                widget.setVisible(bool(bad) or arrangement.only_problems)
        if "selection" in changed:
            editor.follow(document.selection)
        project = document.project
        current = None if document.outdated(project.result_basis) else project.result
        if current is not self._estimated:
            self._estimated = current
            editor.show_estimates(current)
