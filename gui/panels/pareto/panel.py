"""The Pareto tab: the front beside the boundary of the point that is shown."""

import math

from PySide6.QtWidgets import QTabWidget

from engine.analysis.front import SPAN
from engine.core.dataset import counted
from engine.core.front import Front
from engine.core.results import Result
from engine.files.reading.cells import parse_cells, text_array
from engine.models.registry import FRONT_MODEL
from gui.panels.pareto.screening import ScreeningPage
from gui.panels.pareto.shortlist import ShortlistPage
from gui.panels.pareto.support import SupportPage
from gui.plots.front import FrontPlot
from gui.state import exploring, fitting
from gui.state.document import Document
from gui.widgets import dialogs
from gui.widgets.controls import boxed, button, column, label, place, row, slider, split, tooltip
from gui.widgets.decision_view import DecisionView
from gui.widgets.panel import ResultPanel

_STEPS_PER_DECADE = 20


class ParetoPanel(ResultPanel):
    WATCHES = frozenset(
        {"result", "preview", "pair", "front", "live_front", "shortlist", "reversed_rule", "selection"}
    )

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._exploration = exploration = exploring.Exploration(document)
        self._traced: tuple[object, int] | None = None
        self._plot = self.figure(FrontPlot())
        self._plot.chose.connect(exploration.show_point)
        self._view = DecisionView(self, "Boundary at this point", brief=True)
        tip = "Left is a wider margin. Right is fewer training errors (weights w₁ and w₂)."
        self._weight = slider("Margin or errors", tip, 0, 1, self._slid_weight)
        tip = "How much every error counts (level α). It slides along the same front."
        self._level = slider("Error weight on the front", tip, 1, 100, self._slid_level)
        self._level.setMaximumWidth(90)
        self._level_text, self._state = label(), label(kind="quiet")
        self._level_text.setFixedWidth(self.fontMetrics().horizontalAdvance("Error weight 0.001"))
        self._pin = button("Pin", "Put the point that is shown on the shortlist.", exploration.pin)
        self._adopt = button(
            "Adopt",
            "Make the point that is shown the current model.",
            lambda: exploring.adopt(document),
            "primary",
        )
        self._validate = button(
            "Cross-validate",
            "Mark the point that does best on samples it has not seen.",
            exploration.validate,
            "flat",
        )
        span = button(
            "Range…",
            "Trace the front again, over another range of the cost of errors (C = w₂/w₁).",
            self._ask_span,
            "flat",
        )
        self._lower = lower = QTabWidget()
        lower.tabBar().setAccessibleName("Details of the point")
        lower.addTab(SupportPage(document, exploration), "Support vectors")
        lower.addTab(ShortlistPage(document, exploration), "Shortlist")
        lower.addTab(ScreeningPage(document), "Screening")
        lower.currentChanged.connect(lambda: self.refresh({"preview"}))
        plots = split({self._plot: 1, self._view.plot: 1})
        trade = row(label("Wider", "quiet"), self._weight, label("Fewer errors", "quiet"), grow=self._weight)
        sliders = row(trade, self._level_text, self._level, self._pin, self._adopt, grow=trade)
        sliders.insertSpacing(1, 14)
        upper = column(
            row(self._state, self._validate, span, None, self._view.picker), plots, sliders, grow=plots
        )
        self.set_content(column(split({boxed(upper): 7, lower: 5}, across=False)))

    @property
    def shows_pair(self) -> bool:
        return exploring.has_front(self.document.project.result)

    def refresh(self, changed: set[str]) -> None:
        document, shown = self.document, self.document.shown
        result = document.project.result
        if shown is None or result is None or not exploring.has_front(result):
            why = f"The {FRONT_MODEL.title} has a front of solutions, from the widest margin to the fewest errors. Explore it here."
            self.show_empty(why, "Run it and trace the front", self._run)
            return
        self.show_content()
        front = self._exploration.front
        before, self._traced = self._traced, (result.pairs, document.pair)
        if front is None and before != self._traced:  # a trace that was stopped stays stopped
            self._exploration.trace()
        if changed & {"front", "live_front", "shortlist", "reversed_rule", "selection", "pair", "result"}:
            self._draw_front()
        if changed - {"selection", "live_front"}:
            self._view.show(*shown, screening=self._lower.currentIndex() == 2)
            self._show_controls(shown[0], front)

    def _run(self) -> None:
        self.document.change(model=FRONT_MODEL.name)
        fitting.run(self.document)

    def _draw_front(self) -> None:
        document = self.document
        front = document.live_front or self._exploration.front
        self._plot.current = self._exploration.current
        if front is None:
            self._plot.show_front(None)
            self._state.setText(
                "Tracing…" if document.runner.running(exploring.FRONT) else "Not traced: choose a range."
            )
            return
        marked = front.where_support(int(document.selection[0])) if len(document.selection) == 1 else None
        pins = () if document.live_front else self._exploration.pins
        self._plot.show_front(front, pins, self._exploration.compromise if pins else None, marked)
        self._state.setText(counted(len(front.points), "solution"))
        gap = f"At any trade-off, one of them is within {front.gap:.2%} of the best possible (the gap)."
        self._state.setToolTip(tooltip(gap if front.gap < 1 else ""))

    def _show_controls(self, result: Result, front: Front | None) -> None:
        w2, alpha = result.settings["w2"], result.settings["alpha"]
        self._weight.blockSignals(True)
        self._weight.setRange(
            *(round(_STEPS_PER_DECADE * math.log10(end)) for end in (front.span if front else SPAN))
        )
        self._weight.blockSignals(False)
        place(self._weight, _STEPS_PER_DECADE * math.log10(w2 / (1 - w2)))
        place(self._level, 100 * alpha)
        self._weight.setToolTip(
            tooltip(f"{self._weight.accessibleDescription()}\nw₁ {1 - w2:.4g}, w₂ {w2:.4g}")
        )
        self._level_text.setText(f"Error weight {alpha:.2g}")
        self._plot.show_current(self._exploration.current)
        for control in (self._weight, self._level, self._pin, self._validate):
            control.setEnabled(front is not None)
        self._adopt.setEnabled(self.document.preview is not None)

    def _slid_weight(self, step: int) -> None:
        cost = 10 ** (step / _STEPS_PER_DECADE)
        self._exploration.show_settings(w2=min(max(cost / (1 + cost), 1e-6), 1 - 1e-6))

    def _slid_level(self, step: int) -> None:
        self._exploration.show_settings(alpha=step / 100)

    def _ask_span(self) -> None:
        front = self._exploration.front
        now = "{:g} to {:g}".format(*(front.span if front else SPAN))
        answer = dialogs.ask_text(self, "Range of the front", "Lowest and highest cost of errors:", now)
        if answer is not None:
            ends = parse_cells(text_array([answer])).triangles
            self._exploration.trace((float(ends.low[0]), float(ends.high[0])))
