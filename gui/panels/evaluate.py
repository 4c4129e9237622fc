"""The Evaluate tab: cross-validation, comparison and tuning."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QAbstractItemView, QTabWidget

from engine.analysis.sheets.summaries import confusion_sheet, evaluation_sheet, method_of
from engine.analysis.tuning import tune
from engine.analysis.validation import Protocol, compare, evaluation_rule
from engine.core.dataset import Dataset, Missing, freeze
from engine.core.evaluation import Evaluation, Tuning
from engine.core.monitor import Monitor
from engine.core.project import Basis
from engine.files.reading.samples import read_samples
from engine.models.registry import MODELS
from engine.models.training import verdict_alpha
from gui.plots.evaluation import DecidedPlot, RocPlot, TuningPlot
from gui.state import fitting
from gui.state.document import EVERYTHING, Document
from gui.widgets import dialogs
from gui.widgets.controls import boxed, button, choice, column, commit_typing, label, offer, row, split
from gui.widgets.panel import Panel
from gui.widgets.sheet_view import SheetView

_JOB, _FILE = "evaluate", 0
_METHODS = {5: "5 folds", 10: "10 folds", 3: "3 folds", 2: "2 folds", _FILE: "A test file…"}
_EMPTY = (
    "How a model does on the samples that it was trained on flatters it. "
    "Evaluate tests it on samples that it has not seen, beside an ordinary SVM."
)


class EvaluatePanel(Panel):
    WATCHES = frozenset(
        {"evaluations", "tuning", "live_tuning", "settings", "table", "model", "missing", "positive"}
    )

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._test: Path | None = None
        tip = "Each fold of the table is tested by a model that was trained on the others."
        self._method = choice("Test on", tip, _METHODS, self._choose_method, 11)
        buttons = (
            button(
                "Evaluate",
                "Test the chosen model beside an ordinary SVM.",
                lambda: self._compare([]),
                "primary",
            ),
            button(
                "Compare all",
                "Test all three models and an ordinary SVM on the same folds.",
                lambda: self._compare(list(MODELS)),
            ),
            button(
                "Tune",
                "Find the best settings, train with them, and test the tuning on samples that it did not see.",
                self._tune,
            ),
        )
        self._about = label(kind="quiet", wrap=True)
        self._measures = SheetView("Measures", document, sortable=False)
        self._matrix = SheetView("Confusion matrix", document, sortable=False)
        self._matrix.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self._matrix.setToolTip("Select a cell to select its rows.")
        self._matrix.selectionModel().currentChanged.connect(self._select_cell)
        self._whose = choice(
            "Model of the confusion matrix",
            "Whose verdicts the matrix counts.",
            {},
            lambda _: self.refresh({"evaluations"}),
            12,
        )
        self._roc, self._decided, self._heat = (
            self.figure(RocPlot()),
            self.figure(DecidedPlot()),
            self.figure(TuningPlot()),
        )
        self._figures = QTabWidget()
        self._figures.tabBar().setAccessibleName("Evaluation plots")
        for plot, title in ((self._roc, "ROC"), (self._decided, "Decided"), (self._heat, "Tuning")):
            self._figures.addTab(plot, title)
        self._matrix_box = boxed(column(row(label("Verdicts of", "quiet"), self._whose, None), self._matrix))
        lower = split({self._matrix_box: 4, self._figures: 5})
        self._results = boxed(column(self._measures, lower, grow=lower))
        self._hint = label(_EMPTY, "quiet", wrap=True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._hint.setMargin(60)
        layout = column(
            row(*buttons, None, label("Test on", "quiet"), self._method),
            self._about,
            self._results,
            self._hint,
        )
        layout.setStretchFactor(self._results, 1)
        layout.setStretchFactor(self._hint, 1)
        layout.setContentsMargins(0, 6, 0, 0)
        self.setLayout(layout)

    def _choose_method(self, folds: int) -> None:
        self._test = dialogs.ask_open(self, "Test file", dialogs.TABLES) if folds == _FILE else None
        offer(
            self._method,
            _METHODS | ({_FILE: self._test.name} if self._test else {}),
            folds if folds or self._test else 5,
        )

    def _protocol(self) -> Callable[[Dataset, Basis, Monitor], Protocol]:
        folds, test = self._method.currentData() or 5, self._test
        return lambda dataset, basis, monitor: Protocol(
            folds,
            test=freeze(
                read_samples(test, dataset, monitor=monitor.quiet()).table, basis.missing or Missing.WIDEN
            )
            if test
            else None,
        )

    def _compare(self, models: list[str]) -> None:
        """The chosen model, and these."""
        commit_typing()
        project, protocol = self.document.project, self._protocol()

        def work(dataset: Dataset, basis: Basis, monitor: Monitor) -> tuple[Evaluation, ...]:
            others = [
                replace(project.request_for(name), positive=basis.request.positive)
                for name in models
                if name != basis.request.model
            ]
            return compare(dataset, [basis.request, *others], protocol(dataset, basis, monitor), monitor)

        fitting.start_on_data(self.document, _JOB, work, self._accept, label="Evaluating")

    def _accept(
        self, evaluations: tuple[Evaluation, ...], basis: Basis, tuning: Tuning | None = None
    ) -> None:
        message = fitting.findings_message(self.document, basis.request.model, evaluations[0].findings)
        self.document.change(
            computed=True, evaluations=evaluations, evaluation_basis=basis, tuning=tuning, message=message
        )

    def _tune(self) -> None:
        commit_typing()
        document, protocol = self.document, self._protocol()

        def work(dataset: Dataset, basis: Basis, monitor: Monitor) -> tuple[Tuning, tuple[Evaluation, ...]]:
            nested = replace(protocol(dataset, basis, monitor), tuned=True)
            tuning = tune(dataset, basis.request, nested.folds, monitor.part(0, 0.15))
            return tuning, compare(dataset, [basis.request], nested, monitor.part(0.15, 1))

        def done(found: tuple[Tuning, tuple[Evaluation, ...]], basis: Basis) -> None:
            tuning, evaluations = found
            current = document.outdated(basis) is None
            if current:
                # The verdict level follows a training α that the user sets, but not one that tuning does.
                level = verdict_alpha(basis.request)
                document.set_settings(tuning.best)
                if verdict_alpha(document.project.basis.request) != level:
                    document.set_settings({"verdict_alpha": level})
                fitting.run(document)
            self._accept(evaluations, document.project.basis if current else basis, tuning)
            self._figures.setCurrentWidget(self._heat)

        fitting.start_on_data(
            document,
            _JOB,
            work,
            done,
            label="Tuning",
            frame=lambda tuning: document.change(live_tuning=tuning),
        )

    def refresh(self, changed: set[str]) -> None:
        document, project = self.document, self.document.project
        if EVERYTHING in changed:
            self._choose_method(5)
        evaluations, tuning = project.evaluations, document.live_tuning or project.tuning
        self._results.setVisible(bool(evaluations or tuning))
        self._hint.setVisible(not (evaluations or tuning))
        for widget in (self._measures, self._matrix_box, self._about):
            widget.setVisible(bool(evaluations))
        for place, there in enumerate((evaluations, evaluations, tuning)):
            self._figures.setTabVisible(place, bool(there))
        if tuning:
            self._heat.show_tuning(tuning)
        if document.live_tuning:
            self._figures.setCurrentWidget(self._heat)
        if evaluations:
            self._about.setText(self._description(evaluations[0]))
        if evaluations and changed & {"evaluations", "settings"}:
            self._show_evaluations(evaluations)

    def _description(self, first: Evaluation) -> str:
        project = self.document.project
        outdated = self.document.outdated(project.evaluation_basis)
        return (f"{outdated} since this evaluation. " if outdated else "") + method_of(first, project.tuning)

    def _show_evaluations(self, evaluations: tuple[Evaluation, ...]) -> None:
        alpha, table = evaluation_rule(self.document.project), self._measures
        table.show_sheet(evaluation_sheet(evaluations, alpha))
        table.setFixedHeight(
            table.horizontalHeader().sizeHint().height() + table.verticalHeader().length() + 14
        )
        offer(self._whose, dict(enumerate(each.title for each in evaluations)), self._whose.currentData())
        self._matrix.show_sheet(confusion_sheet(evaluations[self._whose.currentData()], alpha))
        self._matrix.setMinimumWidth(min(self._matrix.horizontalHeader().length() + 4, 360))
        for plot in (self._roc, self._decided):
            plot.show_evaluations(evaluations, alpha)

    def _select_cell(self, index: QModelIndex) -> None:
        evaluations = self.document.project.evaluations
        if index.isValid() and evaluations and (keys := evaluations[0].keys) is not None:
            evaluation = evaluations[self._whose.currentData()]
            verdicts = evaluation.verdicts(evaluation_rule(self.document.project))
            self.document.select(
                keys[
                    (evaluation.labels == index.row())
                    & ((verdicts == index.column() - 1) | (index.column() == 0))
                ]
            )
