"""Plots of a swarm's search, up to some iteration."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtGui import QPen

from engine.core.arrays import Floats
from engine.core.boundaries import Plane
from engine.core.results import Result
from engine.core.search import Search
from gui import theme
from gui.plots.decision_marks import Trial
from gui.plots.figure import DASHED, SOLID, Figure, extent, pen
from gui.plots.legend import Entry

_MOST_PLANES = 40


def same_search(one: Search, other: Search) -> bool:
    """Every frame of one search is a view of the same record."""
    return bool(np.shares_memory(one.best, other.best))


def trial_at(search: Search, moment: float, result: Result, pair: int) -> Trial:
    """The best plane at a moment of the search and, if the model has just two terms, the particles' planes."""
    recipe, step, fit = result.fitted.recipe, int(moment), result.pairs[pair]
    w, b = search.planes[step, :-1], search.planes[step, -1]
    best = Plane(w * recipe.scaling.unit, float(b + w @ recipe.scaling.centre))
    if len(w) != 2 or search.axes[0] == search.axes[1]:
        return Trial(best)
    now, following = search.particles[[step, min(step + 1, len(search.particles) - 1)], :_MOST_PLANES]
    move = following - now
    move[:, 0] = (move[:, 0] + 180) % 360 - 180  # the short way round
    degrees, offsets = (now + (moment - step) * move).T
    normals = np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    centre = recipe.apply(result.dataset.cells[fit.rows[fit.signs != 0]]).mode.mean(axis=0)
    return Trial(best, tuple(map(Plane, normals, offsets - normals @ centre)))


class _SearchPlot(Figure):
    """The last of `runs` is the current one, shown up to `step`. The others are shown whole."""

    runs: Sequence[Search] = ()
    step = 0

    def show_runs(self, runs: Sequence[Search], step: int) -> None:
        self.runs, self.step = runs, step
        if runs:
            self.redraw()


class _HistoryPlot(_SearchPlot):
    """Most of a search happens early and far from its end, so both axes give small values more room."""

    def __init__(self, title: str, y_label: str) -> None:
        super().__init__(title)
        self._unit = 1.0
        self.label_axes("Iteration", y_label)
        self.warp_axis("bottom", np.log10, lambda ticks: 10**ticks)
        self.warp_axis("left", self._height, lambda ticks: self._unit * np.sinh(ticks))

    def _height(self, values: Floats) -> Floats:
        return np.arcsinh(values / self._unit)

    def trace(self, values: Floats, style: QPen, whole: bool = False) -> None:
        shown = values if whole else values[: self.step + 1]
        self.line(np.log10(np.arange(1, len(shown) + 1)), self._height(shown), style)

    def curves(self, part: str, *others: Floats) -> list[Entry]:
        self.plot.clear()
        series, entries = [getattr(run, part) for run in self.runs], []
        self._unit = float(np.abs(series[-1]).max()) or 1.0
        for place, (run, values) in enumerate(zip(self.runs, series, strict=True)):
            current = run is self.runs[-1]
            colour = self.colours.accent if current else self.colours.of_class(place + 1)
            self.trace(values, pen(colour, 2 if current else 1), whole=not current)
            name = "Best" if len(self.runs) == 1 else f"Best at {run.alpha:g}"
            entries.append(Entry(name, colour, line=SOLID))
        iterations = np.log10([1, max(run.planned for run in self.runs)])
        self.frame(extent(iterations), extent(*map(self._height, (*series, *others))))
        return entries


class FitnessPlot(_HistoryPlot):
    def __init__(self) -> None:
        super().__init__("Fitness by iteration", "Fitness (low is good)")

    def draw(self) -> None:
        mean = self.runs[-1].mean
        best = self.curves("best", mean)
        self.trace(mean, pen(self.colours.muted, 1, DASHED))
        self.describe([*best, Entry("Mean", self.colours.muted, line=DASHED)])


class ViolationPlot(_HistoryPlot):
    def __init__(self) -> None:
        super().__init__("Constraint violation", "Overlap with the plane")

    def draw(self) -> None:
        self.describe(self.curves("violation", np.zeros(1)))


class ParticlePlot(_SearchPlot):
    def __init__(self) -> None:
        super().__init__("Particles")
        self.label_axes("Direction (°)", "Offset")

    def draw(self) -> None:
        self.plot.clear()
        particles, colours = self.runs[-1].particles, self.colours
        # The axis is cut opposite to where the swarm ends, so that it does not gather at both edges.
        middle = 90 * round(np.angle(np.exp(1j * np.radians(particles[-1, :, 0])).sum(), deg=True) / 90)
        recent = particles[max(self.step - 3, 0) : self.step + 1].copy()
        recent[..., 0] = (recent[..., 0] - middle + 180) % 360 + middle - 180
        trail = recent[:-1].reshape(-1, 2)
        self.dots(trail[:, 0], trail[:, 1], theme.faded(colours.accent, 0.18), 5)
        self.dots(recent[-1, :, 0], recent[-1, :, 1], colours.accent, 7)
        self.describe([Entry("Particles", colours.accent, 0)])
        self.frame((middle - 180, middle + 180), extent(np.quantile(particles[:50, :, 1], (0.002, 0.998))))
