"""The pages that are tables."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QComboBox

from engine.analysis.metrics import Counts
from engine.analysis.sheets import evaluations as sheets
from engine.analysis.validation import evaluation_rule
from engine.core.arrays import Ints
from engine.core.columns import Sheet, cell_text
from engine.core.decision import DecisionRule
from engine.core.evaluation import Evaluation
from engine.core.table import Role, Table
from gui.panels.evaluate.page import Page
from gui.state.document import Document
from gui.widgets import saving
from gui.widgets.controls import button, choice, column, label, offer, row
from gui.widgets.sheet_view import SheetView

_TALLEST_MATRIX = 260
_NARROWEST_HEADING = 48
_PADDING = 14


class _Table(SheetView):
    """Shortens long headings, where that keeps all its columns in view."""

    def __init__(self, name: str, document: Document) -> None:
        self._roomy: list[int] = []
        self._tight: list[int] = []
        super().__init__(name, document, sortable=False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)

    @property
    def whole_height(self) -> int:
        """With room for a scroll bar."""
        return self.horizontalHeader().sizeHint().height() + self.verticalHeader().length() + 16

    def show_sheet(self, sheet: Sheet) -> None:
        columns = tuple(replace(each, help=each.help or each.name) for each in sheet.columns)
        super().show_sheet(replace(sheet, columns=columns))
        width_of = self.fontMetrics().horizontalAdvance
        cells = [max(width_of(cell_text(cell)) for cell in each.values) + _PADDING for each in columns]
        headings = [width_of(each.name) + _PADDING for each in columns]
        self._roomy = np.maximum(cells, headings).tolist()
        self._tight = np.maximum(cells, np.minimum(headings, _NARROWEST_HEADING)).tolist()
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        roomy, tight = np.array(self._roomy), np.array(self._tight)
        spare = (self.viewport().width() - tight.sum()) / max((roomy - tight).sum(), 1)
        for place, width in enumerate(tight + np.clip(spare, 0, 1) * (roomy - tight)):
            self.setColumnWidth(place, int(width))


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
        self._measures = _Table("Measures", document)
        self._matrix = _Table("Confusion matrix", document)
        self._matrix.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self._matrix.setToolTip("True classes down, verdicts across. Select a cell to select its rows.")
        self._matrix.selectionModel().currentChanged.connect(self._select_cell)
        tip = "Whose verdicts the matrix counts."
        self._whose = choice("Model of the confusion matrix", tip, {}, lambda _: self.refresh(set()), 14)
        tip = "Save what this model said about each sample when it had not seen it."
        export = button("Export predictions…", tip, self._export)
        tip = "Verdicts leave some samples undecided. Leans count every sample by the side that it is on."
        kinds = {Counts.VERDICTS: "Verdicts", Counts.LEANS: "Leans"}
        self._counts = choice("What the matrix counts", tip, kinds, lambda _: self.refresh(set()), 8)
        heading = row(self._counts, label("of", "quiet"), self._whose, None, export)
        layout = column(self._measures, heading, self._matrix, grow=self._matrix)
        layout.setStretchFactor(self._measures, 100)  # up to its greatest height; the matrix gets the rest
        self.fill(layout)

    def show_evaluations(self, evaluations: Sequence[Evaluation], rule: DecisionRule) -> None:
        self._measures.show_sheet(sheets.measures_sheet(evaluations, rule))
        self._matrix.show_sheet(
            sheets.confusion_sheet(_chosen(self._whose, evaluations), self._counted(rule))
        )
        self._measures.setMaximumHeight(self._measures.whole_height)
        self._matrix.setMinimumHeight(min(self._matrix.whole_height, _TALLEST_MATRIX))

    def _counted(self, rule: DecisionRule) -> DecisionRule | None:
        return rule if self._counts.currentData() == Counts.VERDICTS else None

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
            lines &= evaluation.verdicts(self._counted(rule)) == index.column() - 1
        if evaluation.keys is not None:
            self.document.select(_with_other_readings(self.document.table, evaluation.keys[lines]))


class ClassesPage(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._table = _Table("Measures of each class", document)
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
        self._table = _Table("Accuracy in each group", document)
        note = label(
            "The accuracy of the leans in each group, by models that had not seen it.", "quiet", wrap=True
        )
        self.fill(column(note, self._table, grow=self._table))

    def show_evaluations(self, evaluations: Sequence[Evaluation], _rule: DecisionRule) -> None:
        self._table.show_sheet(sheets.group_sheet(evaluations))
