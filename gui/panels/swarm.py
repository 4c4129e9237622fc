"""The Swarm tab. A search is recorded as it runs and played back at a pace that can be watched."""

import time

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent

from engine.core.results import Result
from engine.core.search import Search
from engine.models.registry import SWARM
from gui.plots.swarm import FitnessPlot, ParticlePlot, ViolationPlot, same_search, trial_at
from gui.state import fitting
from gui.state.document import Document
from gui.widgets.controls import boxed, button, column, label, place, retitle, row, slider, split, tick_box
from gui.widgets.decision_view import DecisionView
from gui.widgets.panel import ResultPanel

_PLAY_SECONDS = 15
_SPEED_UP = 2.5  # most of a search happens early, so playback starts slowly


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
        tip = "Pause or replay the search. The result does not wait for it."
        self._play = button("Pause", tip, self._toggle)
        self._play.setMinimumWidth(70)
        self._scrubber = slider("Iteration", "Go to any iteration of the search.", 1, 1, self._scrub)
        self._counter = label(kind="quiet")
        self._counter.setMinimumWidth(self.fontMetrics().horizontalAdvance("Iteration 000 of 000"))
        tip = "Also draw the searches that used more or less of the uncertainty (other α)."
        self._overlay = tick_box("Earlier runs", tip, self._draw)
        self._overlay.setChecked(True)
        story = label("Each particle tries a plane, and follows the best.", "quiet", wrap=True)
        plots = split({self._view.plot: 3, boxed(row(*self._plots)): 2}, across=False)
        controls = row(self._play, self._scrubber, self._counter, self._overlay, grow=self._scrubber)
        self.set_content(column(controls, row(story, self._view.picker, grow=story), plots, grow=plots))
        self._timer = QTimer(self, interval=33)
        self._timer.timeout.connect(self._tick)

    @property
    def shows_pair(self) -> bool:
        return self._search is not None

    def refresh(self, _changed: set[str]) -> None:
        document, before, result = self.document, self._search, self.document.project.result
        finished = result.pairs[document.pair].search if result else None
        self._search = search = document.live_search or finished
        if search is None:
            self._set_playing(False)
            why = "The uncertain SVM can find its plane with a swarm of particles. Watch them search here."
            self.show_empty(why, "Run the swarm", lambda: fitting.apply_remedy(document, SWARM))
            return
        self.show_content()
        if before is None or not same_search(before, search):
            self._played = 0
            self._set_playing(True)
        self._draw()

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
            self._played = ((iteration - 1) / max(self._search.planned - 1, 1)) ** (1 / _SPEED_UP)
            self._set_playing(False)
            self._draw()

    def _tick(self) -> None:
        now, before = time.perf_counter(), self._moment
        self._played, self._ticked = min(1, self._played + (now - self._ticked) / _PLAY_SECONDS), now
        if self._played == 1:
            self._set_playing(False)
        if int(self._moment) != int(before):
            self._draw()
        elif self._moment != before:
            self._draw_planes()

    @property
    def _moment(self) -> float:
        """In iterations from 0. Between two of them, the particles glide."""
        if self._search is None:
            return 0
        moment = round(self._played**_SPEED_UP * (self._search.planned - 1), 6)
        return min(moment, len(self._search.best) - 1)

    def _draw(self) -> None:
        search, step = self._search, int(self._moment)
        if search is None:
            return
        searches = self.document.project.searches
        others = [each for each in searches if each.classes == search.classes and each.alpha != search.alpha]
        self._overlay.setVisible(bool(others))
        for plot in self._plots:
            plot.show_runs([*others, search] if self._overlay.isChecked() else [search], step)
        with QSignalBlocker(self._scrubber):
            self._scrubber.setMaximum(search.planned)
        place(self._scrubber, step + 1)
        self._counter.setText(f"Iteration {step + 1} of {search.planned}")
        self._draw_planes()

    def _draw_planes(self) -> None:
        """Over the data of the running fit, or else of the result."""
        document, search = self.document, self._search
        result: Result | None = document.live_data if document.live_search else document.project.result
        pairs = [fit.classes for fit in result.pairs] if result else []
        if result and search and search.classes in pairs:
            pair = pairs.index(search.classes)
            self._view.show(result, pair, trial=trial_at(search, self._moment, result, pair))
