"""The Swarm tab. A search is recorded as it runs and played back at a pace that can be watched."""

import time

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout

from engine.core.boundaries import Plane
from engine.core.results import Result
from engine.core.search import Search
from engine.models.registry import SWARM
from gui.plots.swarm import FitnessPlot, ParticlePlot, ViolationPlot
from gui.state import fitting
from gui.state.document import Document
from gui.widgets.controls import button, column, described, label, place, retitle, row, slider
from gui.widgets.decision_view import DecisionView
from gui.widgets.panel import ResultPanel

_PLAY_SECONDS = 8


class SwarmPanel(ResultPanel):
    WATCHES = frozenset({"result", "pair", "searches", "live_search"})

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._search: Search | None = None
        self._played = 0.0
        self._ticked = 0.0
        self._playing = False
        self._plots = [self.figure(each) for each in (FitnessPlot(), ViolationPlot(), ParticlePlot())]
        self._view = DecisionView(self, "Best plane so far", brief=True)
        self._play = button(
            "Pause", "Pause or replay the search. The result does not wait for it.", self._toggle
        )
        self._play.setMinimumWidth(70)
        self._scrubber = slider("Iteration", "Go to any iteration of the search.", 1, 1, self._scrub)
        self._counter = label(kind="quiet")
        self._overlay = described(
            QCheckBox("Overlay runs at other α"),
            "Overlay runs at other α",
            "Run again at another α to compare.",
        )
        self._overlay.setChecked(True)
        self._overlay.toggled.connect(self._draw)
        grid = QGridLayout()
        for cell, plot in enumerate((self._plots[0], self._view.plot, *self._plots[1:])):
            grid.addWidget(plot, cell // 2, cell % 2)
        controls = row(self._play, self._scrubber, self._counter, grow=self._scrubber)
        self.set_content(column(controls, row(self._overlay, None, self._view.picker), grid, grow=grid))
        self._timer = QTimer(self, interval=33)
        self._timer.timeout.connect(self._tick)

    def refresh(self, _changed: set[str]) -> None:
        document, before = self.document, self._search
        result = document.project.result
        self._search = search = document.live_search or (
            result.pairs[document.pair].search if result else None
        )
        if search is None:
            self._set_playing(False)
            why = "The hard and soft objectives of the uncertain SVM are found by a particle swarm. Its search is shown here."
            self.show_empty(why, "Run the swarm", self._run_swarm)
            return
        self.show_content()
        # Every frame of one search is a view of the same record.
        if before is None or not np.shares_memory(before.best, search.best):
            self._played = 0
            self._set_playing(True)
        self._draw()

    def _run_swarm(self) -> None:
        fitting.apply_remedy(self.document, SWARM)

    def _set_playing(self, playing: bool) -> None:
        self._playing, self._ticked = playing, time.perf_counter()
        retitle(self._play, "Pause" if playing else "Play")
        if playing and self.isVisible():
            self._timer.start()
        else:
            self._timer.stop()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._set_playing(self._playing)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._timer.stop()

    def _toggle(self) -> None:
        if self._played >= 1:
            self._played = 0
        self._set_playing(not self._playing)

    def _scrub(self, iteration: int) -> None:
        if self._search:
            self._played = (
                ((iteration - 0.5) / self._search.planned) ** 0.5 if iteration < self._search.planned else 1
            )
            self._set_playing(False)
            self._draw()

    def _tick(self) -> None:
        now, step = time.perf_counter(), self._step
        self._played, self._ticked = min(1, self._played + (now - self._ticked) / _PLAY_SECONDS), now
        if self._played == 1:
            self._set_playing(False)
        if self._step != step:
            self._draw()

    @property
    def _step(self) -> int:
        """Most of a search happens early, so playback starts slowly and speeds up."""
        return (
            min(int(self._played**2 * self._search.planned), len(self._search.best) - 1)
            if self._search
            else 0
        )

    def _draw(self) -> None:
        search, step, project = self._search, self._step, self.document.project
        if search is None:
            return
        others = [
            each for each in project.searches if each.classes == search.classes and each.alpha != search.alpha
        ]
        self._overlay.setEnabled(bool(others))
        for plot in self._plots:
            plot.show_runs([*others * self._overlay.isChecked(), search], step)
        self._scrubber.blockSignals(True)
        self._scrubber.setMaximum(search.planned)
        self._scrubber.blockSignals(False)
        place(self._scrubber, step + 1)
        self._counter.setText(f"Iteration {step + 1} of {search.planned}")
        backdrop, pair = self._backdrop(search)
        if backdrop is not None:
            self._view.show(backdrop, pair, trial=Plane(search.planes[step, :-1], search.planes[step, -1]))

    def _backdrop(self, search: Search) -> tuple[Result | None, int]:
        """The data under the plane: that of the running fit, or else of the result."""
        document = self.document
        result = document.live_data if document.live_search else document.project.result
        pairs = [fit.classes for fit in result.pairs] if result else []
        return (result, pairs.index(search.classes)) if search.classes in pairs else (None, 0)
