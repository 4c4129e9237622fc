"""Data → Model → Results, side by side."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QTabWidget, QWidget

from engine.models.registry import MODELS
from gui.panels.classify import ClassifyPanel
from gui.panels.data.panel import DataPanel
from gui.panels.decision import DecisionPanel
from gui.panels.evaluate import EvaluatePanel
from gui.panels.explore.panel import ExplorePanel
from gui.panels.importance.panel import ImportancePanel
from gui.panels.memberships import MembershipPanel
from gui.panels.model import ModelPanel
from gui.panels.pareto.panel import ParetoPanel
from gui.panels.swarm import SwarmPanel
from gui.state import exploring, fitting
from gui.state.document import Document
from gui.state.messages import Message
from gui.widgets.controls import boxed, choice, column, label, offer, row, split
from gui.widgets.message_bar import MessageBar
from gui.widgets.panel import Panel

TABS: dict[str, Callable[[Document], QWidget]] = {
    "Explore": ExplorePanel,
    "Decision": DecisionPanel,
    "Importance": ImportancePanel,
    "Memberships": MembershipPanel,
    "Evaluate": EvaluatePanel,
    "Classify": ClassifyPanel,
    "Pareto": ParetoPanel,
    "Swarm": SwarmPanel,
}


class Workspace(Panel):
    WATCHES = frozenset({"result", "preview", "pair", "table", "model", "settings", "positive", "missing"})

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.data, self.model, self.tabs = DataPanel(document), ModelPanel(document), QTabWidget()
        self.tabs.tabBar().setAccessibleName("Results")
        self._pages = [column() for _ in TABS]
        for title, page in zip(TABS, self._pages, strict=True):
            self.tabs.addTab(boxed(page), title)
        self.tabs.currentChanged.connect(self._open_tab)
        tip = "This tab and its exports show one pair of classes at a time."
        self._pair = choice("Pair of classes", tip, {}, self._choose_pair)
        self._pair.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._pair.setMaximumWidth(420)
        self._pair.setMinimumWidth(120)
        self._fitting = False
        self._about = label(kind="quiet")
        self._state = MessageBar("State of the result")
        heading = label("Results", "heading")
        heading.setMinimumHeight(
            self._pair.sizeHint().height()
        )  # or the tabs jump as the list comes and goes
        heading.setAlignment(Qt.AlignmentFlag.AlignTop)
        results = column(
            row(heading, self._pair, None, self._about),
            self.tabs,
            self._state,
            grow=self.tabs,
        )
        self.splitter = split({self.data: 37, self.model: 0, boxed(results): 63})
        self.splitter.setHandleWidth(12)
        self.splitter.setSizes([395, self.model.width(), 665])
        self.setLayout(column(self.splitter))
        document.tab_wanted.connect(self.show_tab)
        document.runner.changed.connect(self._follow_fit)
        self.show_tab("Decision")

    def show_tab(self, title: str) -> None:
        self.tabs.setCurrentIndex(list(TABS).index(title))

    def _open_tab(self, place: int) -> None:
        """A tab is built when it is first looked at."""
        if not self._pages[place].count():
            panel = list(TABS.values())[place](self.document)
            if isinstance(panel, Panel):
                panel.refreshed.connect(self._show_state)
            self._pages[place].addWidget(panel)
        self._show_state()

    @property
    def _panel(self) -> QWidget | None:
        item = self._pages[self.tabs.currentIndex()].itemAt(0)
        return item.widget() if item else None

    def _follow_fit(self) -> None:
        """Explore shows nothing of a model, so Run leads on to its result."""
        before, self._fitting = self._fitting, self.document.runner.running(fitting.FIT)
        if self._fitting and not before and isinstance(self._panel, ExplorePanel):
            self.show_tab("Decision")

    def _show_state(self) -> None:
        panel, result = self._panel, self.document.project.result
        by_pair = isinstance(panel, Panel) and panel.shows_pair
        self._pair.setVisible(by_pair and result is not None and len(result.pairs) > 1)
        self._state.show_message(None if isinstance(panel, ExplorePanel) else self._state_message())

    def _choose_pair(self, pair: int) -> None:
        self.document.runner.cancel(exploring.FRONT, exploring.PREVIEW, exploring.CHANCES)
        self.document.change(pair=pair, preview=None)

    def refresh(self, changed: set[str]) -> None:
        document, result = self.document, self.document.project.result
        if changed & {"result", "pair"}:
            pairs = range(len(result.pairs) if result else 0)
            offer(
                self._pair, {pair: result.pair_name(pair) for pair in pairs} if result else {}, document.pair
            )
            self._about.setText(
                f"{MODELS[result.request.model].title}, {result.seconds:.2g} s" if result else ""
            )
        self._show_state()

    def _state_message(self) -> Message | None:
        document = self.document
        if outdated := document.outdated(document.project.result_basis):
            return Message(
                "outdated",
                f"{outdated}, so this result is out of date.",
                "warning",
                (("Run again", partial(fitting.run, document)),),
            )
        if document.preview is not None and not isinstance(self._panel, ParetoPanel):
            actions = (
                ("Adopt it", partial(exploring.adopt, document)),
                ("Back", partial(exploring.leave_preview, document)),
            )
            return Message(
                "preview",
                "A point of the front is being previewed. It is not yet the current model.",
                "info",
                actions,
            )
        return None
