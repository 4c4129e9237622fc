"""Tracing the front of the current result, and trying its points."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication

from engine.analysis.compromise import best_compromise, first_shortlist, pin_of, solve_at
from engine.analysis.front import SPAN, result_at, trace_front, with_chances
from engine.analysis.tuning import validate_front
from engine.core.front import Front, Pin
from engine.core.monitor import Monitor
from engine.core.results import Result
from engine.models.pairwise import Training
from engine.models.registry import MODELS, needs_chances
from engine.models.training import load_code, prepare, restate
from gui.state import fitting
from gui.state.document import Document

FRONT, PREVIEW, CHANCES = "front", "preview", "chances of the preview"
_DRAG_POLL_MS = 50


def has_front(result: Result | None) -> bool:
    return result is not None and MODELS[result.request.model].has_front


class Exploration:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._prepared: tuple[Front, Training] | None = None
        self._waiting: Callable[[Training, Front, Monitor], Result] | None = None
        self._drag_end = QTimer(document, singleShot=True, interval=_DRAG_POLL_MS)
        self._drag_end.timeout.connect(self._add_chances)

    @property
    def front(self) -> Front | None:
        """The finished front, if it is that of the chosen pair."""
        return self._document.project.for_pair(self._document.pair).front

    @property
    def current(self) -> Pin | None:
        shown, front = self._document.shown, self.front
        return pin_of(*shown, front) if shown and front else None

    @property
    def pins(self) -> tuple[Pin, ...]:
        return self._document.project.for_pair(self._document.pair).shortlist

    @property
    def compromise(self) -> Pin | None:
        return best_compromise(self.pins, self._document.project.reversed_rule)[0]

    def trace(self, span: tuple[float, float] = SPAN) -> None:
        document, result, pair = self._document, self._document.project.result, self._document.pair
        if result is None:
            return
        # Pins are placed by the α of the first front, so every later one keeps it.
        pinned, request = bool(self.pins), (document.project.front or result).request

        def work(monitor: Monitor) -> tuple[Front, tuple[Pin, ...]]:
            load_code(request)
            training = prepare(result.dataset, request, monitor.quiet())
            front = trace_front(training, pair, span, monitor.part(0, 0.9))
            return front, () if pinned else first_shortlist(
                training, front, result.settings["w2"], monitor.part(0.9, 1)
            )

        document.runner.start(
            FRONT,
            work,
            lambda found: document.change(
                computed=True, front=found[0], shortlist=document.project.shortlist + found[1], preview=None
            ),
            label="Pareto front",
            frame=lambda front: document.change(live_front=front),
        )

    def validate(self) -> None:
        document, front, result = self._document, self.front, self._document.project.result
        if front and result:
            document.runner.start(
                "validate front",
                lambda monitor: validate_front(self._training(result, front), front, monitor),
                lambda validated: (
                    document.change(computed=True, front=validated) if self.front is front else None
                ),
                label="Cross-validating the front",
            )

    def _training(self, result: Result, front: Front) -> Training:
        prepared = self._prepared
        if prepared is None or prepared[0] is not front:
            self._prepared = prepared = front, prepare(result.dataset, front.request)
        return prepared[1]

    def show_point(self, place: int) -> None:
        self._preview(
            lambda training, front, monitor: result_at(
                training, front, min(place, len(front.points) - 1), monitor
            )
        )

    def show_settings(self, alpha: float | None = None, w2: float | None = None) -> None:
        """What is not given stays as it is shown."""
        if self._document.shown is None:
            return
        now = self._document.shown[0].settings
        alpha, w2 = alpha or now["alpha"], w2 or now["w2"]
        self._preview(lambda training, front, monitor: solve_at(training, front, alpha, w2, monitor))

    def _preview(self, make: Callable[[Training, Front, Monitor], Result]) -> None:
        """One at a time, and then the newest wish: cancelling each for the next would show none of a drag."""
        document, front, result = self._document, self.front, self._document.project.result
        if front is None or result is None:
            return
        document.runner.cancel(CHANCES)
        self._waiting = make if document.runner.running(PREVIEW) else None
        if self._waiting:
            return

        def work(monitor: Monitor) -> Result:
            preview = make(self._training(result, front), front, monitor)
            # The costs may have changed since the front was traced.
            return replace(preview, request=replace(preview.request, costs=result.request.costs))

        def done(preview: Result) -> None:
            if self.front is not front:
                return
            self._show(preview)
            if self._waiting:
                self._preview(self._waiting)
            else:
                self._add_chances()

        document.runner.start(PREVIEW, work, done)

    def _show(self, preview: Result) -> None:
        given = self._document.project.settings.get(preview.request.model, {})
        self._document.change(preview=restate(preview, given))

    def _add_chances(self) -> None:
        """They take a cross-validation, so they wait until the drag is over."""
        document, front = self._document, self.front
        preview, result = document.preview, document.project.result
        if not (preview and front and result) or document.runner.running(PREVIEW):
            return
        if preview.fitted.calibration is not None or not needs_chances(preview.request):
            return
        if QGuiApplication.mouseButtons() & Qt.MouseButton.LeftButton:
            self._drag_end.start()
            return

        def done(calibrated: Result) -> None:
            if document.preview and document.preview.fitted.fitted_rules is preview.fitted.fitted_rules:
                self._show(calibrated)

        document.runner.start(
            CHANCES,
            lambda monitor: with_chances(self._training(result, front), front, preview, monitor),
            done,
        )

    def pin(self) -> None:
        current = self.current
        if current and current.name not in [pin.name for pin in self.pins]:
            self._document.change(shortlist=(*self._document.project.shortlist, current))


def leave_preview(document: Document) -> None:
    document.runner.cancel(PREVIEW, CHANCES)
    document.change(preview=None)


def adopt(document: Document) -> None:
    """Make the previewed point the current model, for every pair of classes."""
    if document.preview is not None:
        request = document.preview.request
        document.change(
            model=request.model, settings={**document.project.settings, request.model: request.settings}
        )
        fitting.run(document)
