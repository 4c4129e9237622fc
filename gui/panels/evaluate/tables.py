"""The pages that are tables."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QAbstractItemView, QComboBox

from engine.analysis.sheets import evaluations as sheets
from engine.analysis.validation import evaluation_rule
from engine.core.arrays import Ints
from engine.core.decision import DecisionRule
from engine.core.evaluation import Evaluation
from engine.core.table import Role, Table
from gui.panels.evaluate.page import Page
from gui.state.document import Document
from gui.widgets import saving
from gui.widgets.controls import button, choice, column, label, offer, row
from gui.widgets.sheet_view import SheetView


def _chosen(box: QComboBox, evaluations: Sequence[Evaluation]) -> Evaluation:
    """Offers the models, and gives the one that is picked."""
    offer(box, dict(enumerate(each.title for each in evaluations)), box.currentData())
    return evaluations[box.currentIndex()]


def _with_other_readings(table: Table, keys: Ints) -> Ints:
    specimens, rows = table.text_column(Role.SPECIMEN), np.isin(table.keys, keys)
    if specimens is not None:
        names = set(specimens.values[rows]) - {""}
        rows |= np.array([name in names for name in specimens.values])
    return table.keys[rows]


class SummaryPage(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._measures = SheetView("Measures", document, sortable=False)
        self._matrix = SheetView("Confusion matrix", document, sortable=False)
        self._matrix.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self._matrix.setToolTip("True classes down, verdicts across. Select a cell to select its rows.")
        self._matrix.selectionModel().currentChanged.connect(self._select_cell)
        tip = "Whose verdicts the matrix counts."
        self._whose = choice("Model of the confusion matrix", tip, {}, lambda _: self.refresh(set()), 14)
        tip = "Save what this model said about each sample when it had not seen it."
        export = button("Export predictions…", tip, self._export)
        heading = row(label("Verdicts of", "quiet"), self._whose, None, export)
        self._matrix.setMinimumHeight(90)
        self.fill(column(self._measures, heading, self._matrix, grow=self._matrix))

    def show_evaluations(self, evaluations: Sequence[Evaluation], rule: DecisionRule) -> None:
        self._measures.show_sheet(sheets.measures_sheet(evaluations, rule))
        self._matrix.show_sheet(sheets.confusion_sheet(_chosen(self._whose, evaluations), rule))
        whole = (
            self._measures.horizontalHeader().sizeHint().height() + self._measures.verticalHeader().length()
        )
        self._measures.setMaximumHeight(whole + 16)
        self.layout().setStretchFactor(self._measures, 100)  # type: ignore[union-attr]

    def _shown(self) -> tuple[Evaluation, DecisionRule]:
        project = self.document.project
        return project.evaluations[self._whose.currentIndex()], evaluation_rule(project)

    def _export(self) -> None:
        evaluation, rule = self._shown()
        make = partial(sheets.held_out_sheet, [evaluation], rule)
        saving.save_sheet(self, self.document, "Held-out predictions", make)

    def _select_cell(self, index: QModelIndex) -> None:
        if not index.isValid() or not self.document.project.evaluations:
            return
        evaluation, rule = self._shown()
        lines = evaluation.labels == index.row()
        if index.column() > 0:  # the first column names the class
            lines &= evaluation.verdicts(rule) == index.column() - 1
        if evaluation.keys is not None:
            self.document.select(_with_other_readings(self.document.table, evaluation.keys[lines]))


class ClassesPage(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._table = SheetView("Measures of each class", document, sortable=False)
        tip = "Whose figures the table holds."
        self._whose = choice("Model of the classes' measures", tip, {}, lambda _: self.refresh(set()), 14)
        heading = row(label("Each class against the rest, by", "quiet"), self._whose, None)
        note = label(sheets.CLASS_NOTE, "quiet", wrap=True)
        self.fill(column(heading, self._table, note, grow=self._table))

    def show_evaluations(self, evaluations: Sequence[Evaluation], rule: DecisionRule) -> None:
        self._table.show_sheet(sheets.class_sheet(_chosen(self._whose, evaluations), rule))


class GroupsPage(Page):
    WATCHES = frozenset({"evaluations"})

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._table = SheetView("Accuracy in each group", document, sortable=False)
        note = label(
            "The accuracy of the leans in each group, by models that had not seen it.", "quiet", wrap=True
        )
        self.fill(column(note, self._table, grow=self._table))

    def show_evaluations(self, evaluations: Sequence[Evaluation], _rule: DecisionRule) -> None:
        self._table.show_sheet(sheets.group_sheet(evaluations))
