"""Plots of the Pareto front and of what goes with it."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent

from engine.core.arrays import Bools, Floats
from engine.core.front import Front, Pin
from engine.core.results import Result
from engine.core.triangles import Triangles
from gui.plots.cloud import Points
from gui.plots.figure import DASH_DOT, SOLID, DragBox, Figure, extent, pen
from gui.plots.legend import RING, Entry
from gui.plots.samples import SamplePlot


def _log_width(norm_squared: Floats | float) -> Floats:
    """log₁₀ of the margin's width, 2/‖w‖. With no plane it has none."""
    norms = np.sqrt(np.atleast_1d(norm_squared))
    return np.log10(2 / np.where(norms > 0, norms, np.nan))


class _AlongFront(Figure):
    """Clicking, dragging or an arrow key `chose`s a point of the front."""

    chose = Signal(int)

    def __init__(self, title: str, y_label: str) -> None:
        super().__init__(title, DragBox())
        self.front: Front | None = None
        self.current: Pin | None = None
        self._place = -1
        self.label_axes("Margin width", y_label)
        self.warp_axis("bottom", np.log10, lambda ticks: 10**ticks)
        self.box.grab = lambda _position: True
        self.box.clicked.connect(self._point_at)
        self.box.dragged.connect(self._point_at)
        self._cursor = self.dots([], [], "k", 1)

    @property
    def widths(self) -> Floats:
        return _log_width(self.front.norms**2) if self.front else np.zeros(0)

    def distances(self, position: QPointF) -> Floats:
        raise NotImplementedError

    def _point_at(self, position: QPointF, _finished: bool) -> None:
        if np.isfinite(self.widths).any():
            self._choose(int(self.distances(position).argmin()))

    def _choose(self, place: int) -> None:
        if place != self._place:
            self._place = place
            self.chose.emit(place)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: 1, Qt.Key.Key_Right: -1}.get(Qt.Key(event.key()))
        if step is None or self.front is None:
            super().keyPressEvent(event)
        else:
            self._choose(int(np.clip(self._place + step, 0, len(self.front.points) - 1)))

    def show_current(self, current: Pin | None) -> None:
        self.current = current
        if current is not None and self.front is not None:
            self._place = int(np.abs(self.front.norms**2 - current.norm_squared).argmin())
            heights = self.heights(current)
            self._cursor.move_to(_log_width(current.norm_squared).repeat(len(heights)), heights)

    def heights(self, pin: Pin) -> list[float]:
        raise NotImplementedError

    def finish(self, entries: list[Entry], *values: Floats) -> None:
        self._cursor = self.dots([], [], self.colours.text, 14, hollow=True)
        self.show_current(self.current)
        self.describe(entries)
        self.frame(extent(self.widths), extent(*values))


class FrontPlot(_AlongFront):
    def __init__(self) -> None:
        super().__init__("Pareto front", "Training error, weighted")
        self._pins: Sequence[Pin] = ()
        self._best: Pin | None = None
        self._marked: Bools | None = None

    def show_front(
        self,
        front: Front | None,
        pins: Sequence[Pin] = (),
        best: Pin | None = None,
        marked: Bools | None = None,
    ) -> None:
        """`marked` are the points at which the selected sample is a support vector."""
        self.front, self._pins, self._best, self._marked = front, pins, best, marked
        self.redraw()

    def distances(self, position: QPointF) -> Floats:
        assert self.front is not None
        return self.pixel_distances(self.widths, self.front.errors, position)

    def heights(self, pin: Pin) -> list[float]:
        return [pin.error]

    def draw(self) -> None:
        self.plot.clear()
        front, colours = self.front, self.colours
        if front is None:
            return
        x, y = self.widths, front.errors
        self.line(x, y, pen(colours.accent, 1.5), connect="finite")
        self.dots(x, y, colours.accent, 4)
        entries = [Entry("Shown", colours.text, RING)]

        def mark(text: str, at: tuple[Floats, Floats], colour: str, shape: int, size: float) -> None:
            if len(at[0]):
                self.dots(*at, colour, size, shape)
                entries.append(Entry(text, colour, shape))

        def pinned(pins: Sequence[Pin]) -> tuple[Floats, Floats]:
            return _log_width(np.array([pin.norm_squared for pin in pins])), np.array(
                [pin.error for pin in pins]
            )

        if self._marked is not None:
            mark("Row is a support vector", (x[self._marked], y[self._marked]), colours.classes[3], 0, 8)
        mark("Pinned", pinned(self._pins), colours.muted, 2, 7)
        mark("Compromise", pinned([self._best] if self._best else []), colours.classes[1], 2, 9)
        for text, place, colour, shape in (
            ("Knee", front.knee, colours.classes[2], 3),
            ("Best validated", front.best_validated, colours.warning, 1),
        ):
            if place is not None:
                mark(text, (x[[place]], y[[place]]), colour, shape, 12)
        self.finish(entries, y)


class SupportCountPlot(_AlongFront):
    def __init__(self) -> None:
        super().__init__("Support vectors along the front", "Support vectors")
        self._classes: dict[int, str] = {}

    def show_front(self, front: Front | None, classes: dict[int, str]) -> None:
        """`classes` names the codes of the positive class and then the negative."""
        self.front, self._classes = front, classes
        self.redraw()

    def distances(self, position: QPointF) -> Floats:
        return np.nan_to_num(np.abs(self.widths - self.box.mapSceneToView(position).x()), nan=np.inf)

    def heights(self, pin: Pin) -> list[float]:
        return list(pin.support_counts)

    def draw(self) -> None:
        self.plot.clear()
        if self.front is None:
            return
        counts = np.array([point.support_counts for point in self.front.points], dtype=float).T
        entries = []
        for (code, name), values, style in zip(self._classes.items(), counts, (SOLID, DASH_DOT), strict=True):
            self.line(self.widths, values, pen(self.colours.of_class(code), 1.5, style), connect="finite")
            entries.append(Entry(name, self.colours.of_class(code), line=style))
        self.finish(entries, np.zeros(1), counts)


class DegreePlot(SamplePlot):
    """Each sample's degree, negative on the negative side, with the screening threshold."""

    def __init__(self) -> None:
        super().__init__("Degrees")
        self.label_axes("Samples, by degree", "Degree")
        self._shown: tuple[Result, int, Bools, float] | None = None
        self._level = self.line([], [], pen("k"))

    def show_degrees(self, result: Result, pair: int, flagged: Bools, threshold: float) -> None:
        self._shown = (result, pair, flagged, threshold)
        self.redraw()

    def draw(self) -> None:
        if self._shown is None:
            return
        result, pair, flagged, threshold = self._shown
        fit, colours = result.pairs[pair], self.colours
        if fit.rule is None or fit.scores is None:
            return
        scores = np.append(fit.scores.mode, threshold)
        degrees = fit.rule.degrees(scores) * np.sign(scores)
        ranks = np.empty(len(flagged))
        ranks[np.argsort(scores[:-1])] = np.arange(1, len(flagged) + 1)
        labels, keys = result.dataset.labels[fit.rows], result.dataset.keys[fit.rows]
        self.show_points(
            Points(Triangles.crisp(ranks), Triangles.crisp(degrees[:-1]), labels, keys, hollow=~flagged)
        )
        self._level.setData([0, len(flagged) + 1], [degrees[-1]] * 2, pen=pen(colours.warning, 1.5, DASH_DOT))
        self.describe(
            [
                Entry("Threshold", colours.warning, line=DASH_DOT),
                Entry("Not flagged", colours.muted, 0, hollow=True),
            ]
        )
