"""The tab's buttons, and which of its pages are on show."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QTabWidget, QWidget

from engine.analysis.protocol import Protocol
from engine.analysis.sheets.evaluations import method_of
from engine.core.evaluation import Method
from engine.core.table import Role
from engine.models.registry import MODELS
from gui.panels.evaluate.figures import DecidedPage, ReliabilityPage, RocPage, ShuffledPage
from gui.panels.evaluate.tables import ClassesPage, GroupsPage, SummaryPage
from gui.plots.tuning import TuningPlot
from gui.state import evaluating
from gui.state.document import EVERYTHING, Document
from gui.state.evaluating import Plan
from gui.widgets import dialogs
from gui.widgets.controls import button, choice, column, commit_typing, label, offer, row
from gui.widgets.panel import Panel

_USUAL, _GROUPS, _FILE = "5 folds", "One group at a time", "A test file…"
_PROTOCOLS = {
    _USUAL: Protocol(5),
    "10 folds": Protocol(10),
    "3 folds": Protocol(3),
    "2 folds": Protocol(2),
    "5 folds, 10 times": Protocol(5, repeats=10),
    _GROUPS: Protocol(by_group=True),
    _FILE: Protocol(),
}
_EMPTY = (
    "How a model does on the samples that it was trained on flatters it. "
    "Evaluate tests it on samples that it has not seen, beside an ordinary SVM."
)


class EvaluatePanel(Panel):
    WATCHES = frozenset(
        {"evaluations", "tuning", "live_tuning", "settings", "table", "model", "missing", "positive", "costs"}
    )

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._test_file: Path | None = None
        self._evaluated_file: Path | None = None
        self._about = label(kind="quiet", wrap=True)
        self._hint = label(_EMPTY, "quiet", wrap=True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._hint.setMargin(60)
        self._groups, self._reliability = GroupsPage(document), ReliabilityPage(document)
        self._decided = DecidedPage(document)
        self._heat = self.figure(TuningPlot())
        pages: dict[str, QWidget] = {
            "Summary": SummaryPage(document),
            "Classes": ClassesPage(document),
            "Groups": self._groups,
            "ROC": RocPage(document),
            "Decided": self._decided,
            "Reliability": self._reliability,
            "Shuffled": ShuffledPage(document),
            "Tuning": self._heat,
        }
        self._pages = QTabWidget()
        self._pages.tabBar().setAccessibleName("Pages of the evaluation")
        for title, page in pages.items():
            self._pages.addTab(page, title)
        layout = column(self._controls(), self._about, self._pages, self._hint, grow=self._pages)
        layout.setStretchFactor(self._hint, 1)
        layout.setContentsMargins(0, 6, 0, 0)
        self.setLayout(layout)

    def _controls(self) -> QHBoxLayout:
        tip = (
            "Each part of the table is tested by a model that was trained on the others. Repeating evens out "
            "the luck of the deal. A group at a time shows how it does on a new batch or site."
        )
        self._method = choice("Test on", tip, {}, self._choose_method, 15)
        self._tune = button(
            "Tune",
            "Find the best settings, train with them, and test the tuning on samples that it did not see.",
            lambda: evaluating.tune_and_adopt(self.document, self._plan()),
        )
        return row(
            button("Evaluate", "Test the chosen model beside an ordinary SVM.", self._evaluate, "primary"),
            button(
                "Compare all",
                "Test every model on the same folds, with the chosen model's kind of boundary.",
                lambda: self._evaluate(list(MODELS)),
            ),
            self._tune,
            None,
            label("Test on", "quiet"),
            self._method,
        )

    def _choose_method(self, name: str) -> None:
        self._test_file = dialogs.ask_open(self, "Test file", dialogs.TABLES) if name == _FILE else None
        self._offer_methods(name if name != _FILE or self._test_file else _USUAL)

    def _offer_methods(self, current: str) -> None:
        has_groups = self.document.table.text_column(Role.GROUP) is not None
        names = {name: name for name in _PROTOCOLS if has_groups or name != _GROUPS}
        if self._test_file is not None:
            names[_FILE] = self._test_file.name
        offer(self._method, names, current)

    def _plan(self) -> Plan:
        commit_typing()
        self._evaluated_file = self._test_file
        return Plan(_PROTOCOLS[self._method.currentData()], self._test_file)

    def _evaluate(self, models: Sequence[str] = ()) -> None:
        evaluating.evaluate(self.document, self._plan(), models)

    def refresh(self, changed: set[str]) -> None:
        document, project = self.document, self.document.project
        if EVERYTHING in changed:
            self._test_file = self._evaluated_file = None
        elif changed & {"costs", "evaluations"}:
            evaluating.follow_costs(document, self._evaluated_file)
        self._offer_methods(_USUAL if EVERYTHING in changed else self._method.currentData())
        self._tune.setVisible(not document.model.is_automatic)
        evaluations, tuning = project.evaluations, document.live_tuning or project.tuning
        if evaluations:
            outdated = evaluating.outdated(document)
            since = f"{outdated} since this evaluation. " if outdated else ""
            self._about.setText(since + method_of(evaluations[0], project.tuning))
        if tuning and changed & {"tuning", "live_tuning"}:
            self._heat.show_tuning(tuning)
        self._about.setVisible(bool(evaluations))
        self._show_pages()

    def _show_pages(self) -> None:
        document, evaluations = self.document, self.document.project.evaluations
        there: dict[QWidget | None, bool] = {
            self._heat: bool(document.live_tuning or document.project.tuning)
        }
        if evaluations:
            there[self._groups] = evaluations[0].method is Method.GROUPS
            prediction = evaluations[0].prediction
            there[self._reliability] = prediction.chances is not None
            there[self._decided] = prediction.chances is not None or bool((prediction.belief < 1).any())
        before = self._pages.currentWidget()
        for place in range(self._pages.count()):
            self._pages.setTabVisible(place, there.get(self._pages.widget(place), bool(evaluations)))
        if document.live_tuning:
            self._pages.setCurrentWidget(self._heat)
        elif self._pages.isHidden() or not there.get(before, True):
            self._pages.setCurrentIndex(0 if evaluations else self._pages.indexOf(self._heat))
        else:
            self._pages.setCurrentWidget(before)
        self._pages.setVisible(bool(evaluations) or there[self._heat])
        self._hint.setVisible(self._pages.isHidden())
