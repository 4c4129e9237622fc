"""The swarm's run over one pair of classes, recorded for the plots."""

from dataclasses import replace
from itertools import islice

import numpy as np

from engine.core.arrays import Floats
from engine.core.boundaries import Plane
from engine.core.monitor import Monitor
from engine.core.parameters import Settings
from engine.core.scaling import Scaling, varying
from engine.core.search import Search
from engine.models.spec import PairProblem
from engine.models.uncertain.fitness import Landscape
from engine.solvers.swarm import fly

_LAST_PLACE = 1e6


class Arena:
    """The problem as the swarm needs it: centred, of unit size, and without constant columns.

    One common `unit` keeps the geometry, so distances and objectives only change by that factor.
    The signs are turned by `facing`, so that the search does not depend on the positive class.
    """

    def __init__(self, problem: PairProblem) -> None:
        modes = problem.cells.mode
        self.kept = np.flatnonzero(varying(modes))
        self.centre = modes.mean(axis=0)[self.kept]
        centred = problem.cells[:, self.kept].map(lambda part: part - self.centre)
        self.unit = float(np.sqrt(np.mean(centred.mode**2))) if len(self.kept) else 1.0
        cells = centred.map(lambda part: part / self.unit)
        self.apart = cells.mode[problem.signs > 0].mean(axis=0) - cells.mode[problem.signs < 0].mean(axis=0)
        self.facing = 1.0 if self.apart.sum() >= 0 else -1.0
        self.problem = replace(problem, cells=cells, signs=self.facing * problem.signs)
        self._features = modes.shape[1]

    def outside(self, plane: Floats) -> Plane:
        """A plane of the arena, in the coordinates of the problem that was given."""
        w = np.zeros(self._features)
        w[self.kept] = self.facing * plane[:-1]
        return Plane(w, float(self.facing * plane[-1] * self.unit - w[self.kept] @ self.centre))


def judge(sums: Floats, settings: Settings) -> tuple[Floats, Floats]:
    """The fitness of measured planes, and the rank that the swarm follows. Lower is better."""
    nearest, shortfall, paid, squares = sums
    if settings["fitness"] == "published" and settings["objective"] == "hard":
        fitness = squares / np.maximum(shortfall, 1e-300) - nearest
        return fitness, fitness + _LAST_PLACE * (shortfall > 0)
    return paid - nearest, paid - nearest


def run_swarm(
    arena: Arena, landscape: Landscape, settings: Settings, monitor: Monitor
) -> tuple[Floats, Search]:
    """The best plane found, in the arena's coordinates, and the record of the search."""
    steps, count, features = settings["iterations"], settings["particles"], len(arena.kept)
    axes = np.sort(np.resize(np.argsort(-np.abs(arena.apart))[:2], 2))
    scaling: Scaling = arena.problem.scaling
    best, mean, violation = np.empty((3, steps))
    planes, particles = np.empty((steps, len(scaling.centre) + 1)), np.empty((steps, count, 2))
    leader = (np.inf, 0.0, 0.0)
    latest = 0.0

    def rank(positions: Floats) -> Floats:
        nonlocal leader, latest
        sums = landscape.measure(
            positions, monitor, squares=(settings["fitness"], settings["objective"]) == ("published", "hard")
        )
        fitness, ranks = judge(sums, settings)
        first = ranks.argmin()
        leader, latest = min(leader, (ranks[first], fitness[first], sums[1, first])), fitness.mean()
        return ranks

    flight = fly(rank, features, count, settings["max_speed"], settings["seed"])
    for step, (positions, found) in enumerate(islice(flight, steps)):
        best[step], violation[step], mean[step] = arena.unit * np.array([*leader[1:], latest])
        plane = arena.outside(found).unscaled(scaling)
        planes[step, :-1], planes[step, -1] = plane.w, plane.b
        turned = arena.facing * positions
        particles[step, :, 0] = np.degrees(np.arctan2(turned[:, axes[1]], turned[:, axes[0]]))
        particles[step, :, 1] = turned[:, -1] * arena.unit
        so_far = slice(step + 1)
        search = Search(
            settings["alpha"],
            arena.problem.classes,
            steps,
            best[so_far],
            mean[so_far],
            violation[so_far],
            planes[so_far],
            particles[so_far],
            arena.kept[axes],
        )
        monitor.show(search)
        monitor.report((step + 1) / steps, "Searching")
    return found, search
