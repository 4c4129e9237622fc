"""Plots of a swarm's search, up to some iteration."""

from collections.abc import Sequence

import numpy as np

from engine.core.search import Search
from gui import theme
from gui.plots.figure import DASHED, SOLID, Figure, extent, pen
from gui.plots.legend import Entry


class _SearchPlot(Figure):
    """The last of `runs` is the current one, shown up to `step`. The others are shown whole."""

    runs: Sequence[Search] = ()
    step = 0

    def show_runs(self, runs: Sequence[Search], step: int) -> None:
        self.runs, self.step = runs, step
        if runs:
            self.redraw()

    def curves(self, part: str) -> list[Entry]:
        entries = []
        for place, run in enumerate(self.runs):
            current = run is self.runs[-1]
            values = getattr(run, part)[: self.step + 1 if current else None]
            colour = self.colours.accent if current else self.colours.of_class(place + 1)
            self.line(np.arange(1, len(values) + 1), values, pen(colour, 2 if current else 1))
            entries.append(Entry(f"α = {run.alpha:g}", colour, line=SOLID))
        return entries

    def frame_values(self, *values: np.ndarray) -> None:
        self.frame((0, max(run.planned for run in self.runs)), extent(*values))


class FitnessPlot(_SearchPlot):
    def __init__(self) -> None:
        super().__init__("Fitness by iteration")
        self.label_axes("Iteration", "Fitness (lower is better)")

    def draw(self) -> None:
        self.plot.clear()
        mean = self.runs[-1].mean
        self.line(np.arange(1, self.step + 2), mean[: self.step + 1], pen(self.colours.muted, 1, DASHED))
        best = [Entry(f"Best, {entry.text}", entry.colour, line=SOLID) for entry in self.curves("best")]
        self.describe([*best, Entry("Swarm mean", self.colours.muted, line=DASHED)])
        # The first means are far worse than anything later, and would flatten the rest.
        self.frame_values(*(run.best for run in self.runs), np.minimum(mean, np.quantile(mean, 0.9)))


class ViolationPlot(_SearchPlot):
    def __init__(self) -> None:
        super().__init__("Constraint violation")
        self.label_axes("Iteration", "Constraint violation")

    def draw(self) -> None:
        self.plot.clear()
        self.describe(self.curves("violation"))
        self.frame_values(np.zeros(1), *(run.violation for run in self.runs))


class ParticlePlot(_SearchPlot):
    def __init__(self) -> None:
        super().__init__("Particles")
        self.label_axes("Direction of the normal (°)", "Offset from the centre")

    def draw(self) -> None:
        self.plot.clear()
        particles, colours = self.runs[-1].particles, self.colours
        trail = particles[max(self.step - 3, 0) : self.step].reshape(-1, 2)
        self.dots(trail[:, 0], trail[:, 1], theme.faded(colours.accent, 0.18), 5)
        self.dots(particles[self.step, :, 0], particles[self.step, :, 1], colours.accent, 7)
        self.describe([Entry("Particle: one trial plane", colours.accent, 0)])
        self.frame((-180, 180), extent(np.quantile(particles[:50, :, 1], (0.005, 0.995))))
