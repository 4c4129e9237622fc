"""Where a sample's box lies against a boundary: its lowest and highest score, and the belief in its side.

The belief is the largest α whose α-cut stays on the side of the most likely value. A plane gives it by
formula. For a curve the box is searched: from the best of some probes, down the slope.
"""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.boundaries import Boundary, Expansion, Plane
from engine.core.gaussian import DRAWS, standard_draws
from engine.core.monitor import SILENT, Monitor
from engine.core.threads import blocks
from engine.core.triangles import Triangles, belief_in_lean

_BLOCK_CELLS = 100_000
# γ·(the box's radius)², above which a curve can bend inside the box, turn round, and do so several times.
_BENDS, _TURNS, _WINDS = 0.02, 0.25, 2.0
_BEND_DEPTH = 4.0  # times that size: more than a bend takes from scores whose margins are at ±1
_DESCENTS = 5
_VALLEYS = 4
_JUMPS, _JUMPED = 3, 12
_STRIDES = np.array([1.0, 0.4, 0.12])
_PRIMES = np.array([2, 3, 5, 7, 11, 13, 19, 23, 29, 31, 43, 47])  # steps of their roots never fall in line
_SHRINKS = 9
_BACK_OFF = 0.995


@dataclass(frozen=True, eq=False)
class Mixing:
    """x ↦ x·matrix + offset. It tilts a box, and the upright box around the tilted one is far too large."""

    matrix: Floats
    offset: Floats

    def apply(self, points: Floats) -> Floats:
        return points @ self.matrix + self.offset


@dataclass(frozen=True, eq=False)
class Placement:
    """The score triangles (n,), and the belief (n,) in the side that each most likely value is on."""

    scores: Triangles
    belief: Floats


def place_boxes(
    boundary: Boundary,
    cells: Triangles,
    values: Floats | None = None,
    monitor: Monitor = SILENT,
    mixing: Mixing | None = None,
) -> Placement:
    """For cells (n, p) in the model's coordinates, or that `mixing` takes there. `values` are the scores
    of their modes, if known."""
    if isinstance(boundary, Plane):
        if mixing is not None:
            boundary = Plane(mixing.matrix @ boundary.w, float(boundary.values(mixing.offset)))
        scores = cells.scores(boundary.w, boundary.b)
        return Placement(scores, belief_in_lean(scores))
    if values is None:
        values = boundary.values(cells.mode if mixing is None else mixing.apply(cells.mode), monitor)
    belief = (values != 0).astype(float)
    if cells.is_crisp:
        return Placement(Triangles.crisp(values), belief)
    sides = np.where(values >= 0, 1.0, -1.0)
    nearest, furthest = np.abs(values), np.abs(values)
    uncertain = np.flatnonzero((cells.low < cells.high).any(axis=1))
    for block in blocks(len(uncertain), _BLOCK_CELLS // cells.shape[1]):
        rows = uncertain[block]
        search = _Search(boundary, cells[rows], sides[rows], np.abs(values[rows]), mixing, monitor)
        furthest[rows] = search.highest()
        nearest[rows], belief[rows] = search.lowest_and_belief()
    return Placement(Triangles(nearest, np.abs(values), furthest).oriented(sides), belief)


class _Search:
    """Heights are scores turned so that the mode's is positive. `rows` index this search's own rows."""

    def __init__(
        self,
        curve: Expansion,
        cells: Triangles,
        sides: Floats,
        heights: Floats,
        mixing: Mixing | None,
        monitor: Monitor,
    ) -> None:
        self._mixing = mixing
        self._curve, self._sides, self._start, self._monitor = curve, sides, heights, monitor
        self._mode, self._below, self._above = cells.mode, cells.mode - cells.low, cells.high - cells.mode
        self._everyone = np.arange(len(cells))
        self._downhill = -np.sign(self._slopes(self._everyone, np.zeros(cells.shape)))
        radius = np.maximum(self._below, self._above)
        if mixing is not None:
            radius = radius * np.linalg.norm(mixing.matrix, axis=1)
        self._radius = radius
        self._size = curve.kernel.gamma * np.einsum("ij,ij->i", radius, radius)

    def _points(self, rows: Ints, places: Floats) -> Floats:
        """A place (rows, k, p) runs from −1 at each low, through 0 at the mode, to 1 at each high."""
        below, above = self._below[rows, None], self._above[rows, None]
        points = self._mode[rows, None] + places * np.where(places < 0, below, above)
        return points if self._mixing is None else self._mixing.apply(points)

    def _heights(self, rows: Ints, places: Floats) -> Floats:
        points = self._points(rows, places)
        values = self._curve.values(points.reshape(-1, points.shape[2]), self._monitor)
        return values.reshape(points.shape[:2]) * self._sides[rows, None]

    def _slopes(self, rows: Ints, places: Floats) -> Floats:
        points = self._points(rows, places[:, None])[:, 0]
        slopes = self._curve.slopes(points, self._monitor) * self._sides[rows, None]
        return slopes if self._mixing is None else slopes @ self._mixing.matrix.T

    def highest(self) -> Floats:
        """At the corner away from the boundary. No verdict depends on it, so it is not searched for."""
        return np.maximum(self._start, self._heights(self._everyone, -self._downhill[:, None])[:, 0])

    def lowest_and_belief(self) -> tuple[Floats, Floats]:
        rows, levels = self._everyone, np.ones(len(self._mode))
        places, heights = self._descend(rows, levels)
        lowest = heights.copy()
        for _ in range(_SHRINKS):
            crossed = (heights <= 0) & (levels[rows] > 0)
            rows, places = rows[crossed], places[crossed]
            if not len(rows):
                break
            levels[rows] = _BACK_OFF * np.abs(places).max(axis=1) * self._crossing(rows, places)
            places, heights = self._descend(rows, levels[rows], places)
        # Where the last search still crossed, the true belief is a little lower again.
        levels[rows[heights[: len(rows)] <= 0]] *= 0.9
        return lowest, levels

    def _crossing(self, rows: Ints, places: Floats) -> Floats:
        """The share of the way to each place, which is across the boundary, at which that is first met."""
        near, width, height = np.zeros(len(rows)), 1.0, self._start[rows]
        each, steps = np.arange(len(rows)), np.array([0.25, 0.5, 0.75, 1.0])
        for _ in range(2):
            shares = near[:, None] + width * steps
            along = np.column_stack([height, self._heights(rows, shares[:, :, None] * places[:, None])])
            along[:, -1] = np.minimum(along[:, -1], 0)  # it was found to be across, whatever the rounding
            before = np.argmax(along[:, 1:] <= 0, axis=1)
            height, beyond = along[each, before], along[each, before + 1]
            width /= len(steps)
            near += width * before
        return near + width * height / np.maximum(height - beyond, 1e-300)

    def _descend(self, rows: Ints, levels: Floats, last: Floats | None = None) -> tuple[Floats, Floats]:
        """The lowest place found in each row's α-cut at its level, and its height."""
        limits, size = levels[:, None, None], self._size[rows] * levels**2
        starts = limits * self._downhill[rows, None]
        if last is not None:
            starts = np.concatenate([starts, last[:, None].clip(-limits, limits)], axis=1)
        places, heights = self._best_of(rows, starts)
        # A box that is small against the curve needs more only where its corner is near the boundary.
        start = self._start[rows]
        near = np.where(size > _BENDS, start / 2 + _BEND_DEPTH * size, start / 4)
        some = np.flatnonzero((size > _TURNS) | (heights < near))
        places[some], heights[some] = self._slide(rows[some], levels[some], places[some], heights[some])
        # Where the curve can turn round, another valley may be deeper.
        for valley, probes in enumerate(np.split(_probes(places.shape[1]), 2 * _VALLEYS)):
            some = np.flatnonzero((size > (_TURNS if valley < _VALLEYS else _WINDS)) & (heights > 0))
            if not len(some):
                break
            found, lows = self._slide(
                rows[some], levels[some], *self._best_of(rows[some], limits[some] * probes)
            )
            lower = lows < heights[some]
            places[some[lower]], heights[some[lower]] = found[lower], lows[lower]
        # The slope at one end of a long edge says little about its other end.
        some = np.flatnonzero(heights < start / np.where(size > _TURNS, 2, 8))
        for _ in range(_JUMPS):
            some = some[(heights[some] > 0) & (size[some] > _BENDS / 4)]
            if not len(some):
                break
            found, lows = self._jump(rows[some], levels[some], places[some])
            lower = lows < heights[some]
            places[some[lower]], heights[some[lower]] = found[lower], lows[lower]
            some = some[lower]
        return places, np.minimum(heights, self._start[rows])

    def _jump(self, rows: Ints, levels: Floats, places: Floats) -> tuple[Floats, Floats]:
        """The best of the places that have one of the box's widest features at its other end."""
        widest = np.argsort(-self._radius[rows], axis=1)[:, :_JUMPED]
        tried = np.repeat(places[:, None], widest.shape[1], axis=1)
        ends = np.where(np.take_along_axis(places, widest, axis=1) > 0, -1, 1) * levels[:, None]
        np.put_along_axis(tried, widest[:, :, None], ends[:, :, None], axis=2)
        return self._best_of(rows, tried)

    def _best_of(self, rows: Ints, tried: Floats) -> tuple[Floats, Floats]:
        heights = self._heights(rows, tried)
        each, best = np.arange(len(rows)), heights.argmin(axis=1)
        return tried[each, best], heights[each, best]

    def _slide(self, rows: Ints, levels: Floats, places: Floats, heights: Floats) -> tuple[Floats, Floats]:
        """Toward the corner that the slope points to, for as long as that could reach the boundary."""
        active = np.arange(len(rows))
        for _ in range(_DESCENTS):
            if not len(active):
                break
            before, here = heights[active], places[active]
            corner = -np.sign(self._slopes(rows[active], here)) * levels[active, None]
            found, lows = self._best_of(
                rows[active], here[:, None] + _STRIDES[:, None] * (corner - here)[:, None]
            )
            lower = lows < before
            places[active[lower]], heights[active[lower]] = found[lower], lows[lower]
            active = active[before - lows > 0.02 * np.abs(before)]
        return places, heights


def _probes(features: int) -> Floats:
    """Places (2·DRAWS, features) in a box: half of them often on its faces and corners, and half evenly inside."""
    inside = (
        2 * ((np.arange(DRAWS)[:, None] + 0.5) * np.sqrt(_PRIMES[np.arange(features) % len(_PRIMES)]) % 1) - 1
    )
    return np.vstack([np.clip(1.1 * standard_draws(features), -1, 1), inside])
