"""The paper's objectives, for a whole swarm of planes at once and with a gradient for one."""

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.monitor import Monitor
from engine.core.threads import blocks
from engine.core.triangles import Triangles, expected_distance

_BLOCK_CELLS = 50_000
_NUDGE = 1e-7


class Landscape:
    """Rows oriented by their label, so that each part of a score triangle is one matrix product.

    With θ = (w⁺, w⁻, b), `_parts` @ θ gives A, B and C, and `_required` @ θ gives αA + (1 − α)B.
    """

    def __init__(self, cells: Triangles, signs: Floats, alpha: float, penalties: Floats) -> None:
        own = cells.oriented(signs[:, None])
        self._parts = np.stack(
            [
                np.vstack([up.T, down.T, signs])
                for up, down in ((own.low, own.high), (own.mode, own.mode), (own.high, own.low))
            ]
        )
        self._required = alpha * self._parts[0] + (1 - alpha) * self._parts[1]
        self._expected = np.vstack([own.expected().T, signs])
        self._ones_and_penalties = np.array([np.ones(len(signs)), penalties])
        self._modes = np.vstack([own.mode.T, signs])
        self._penalties = penalties

    def measure(self, planes: Floats, monitor: Monitor, squares: bool = False) -> Floats:
        """For planes (k, p + 1): the least expected distance, Σe, Σ penalty·e and Σe², as (4, k).

        e is a row's shortfall, max(0, −αA − (1 − α)B). Σe² is left at 0 unless `squares` is set.
        """
        theta = _split(planes)
        sums = np.zeros((4, len(planes)))
        sums[0] = np.inf
        for rows in blocks(len(self._penalties), max(500, _BLOCK_CELLS // len(planes))):
            monitor.check()
            shortfall = theta @ self._required[:, rows]
            shortfall.clip(None, 0, out=shortfall)
            sums[1:3] -= self._ones_and_penalties[:, rows] @ shortfall.T
            if squares:
                sums[3] += np.einsum("ij,ij->i", shortfall, shortfall)
            self._lower_nearest(sums[0], planes, theta, rows)
        return sums

    def _lower_nearest(self, nearest: Floats, planes: Floats, theta: Floats, rows: slice) -> None:
        """E|s| ≥ |E s|, so only rows whose mean score is near zero need the full formula."""
        means, lows, modes = (
            planes @ self._expected[:, rows],
            theta @ self._parts[0, :, rows],
            planes @ self._modes[:, rows],
        )
        floor, width = np.abs(means), means.shape[1]

        def distances(cells: Ints) -> Floats:
            a, b = lows.take(cells), modes.take(cells)
            return expected_distance(Triangles(a, b, 4 * means.take(cells) - a - 2 * b))

        if rows.start == 0:
            nearest[:] = distances(floor.argmin(axis=1) + width * np.arange(len(planes)))
        close = np.flatnonzero(floor < nearest[:, None])
        np.minimum.at(nearest, close // width, distances(close))

    def required(self, plane: Floats) -> Floats:
        return _split(plane) @ self._required

    def distances(self, plane: Floats) -> Floats:
        return expected_distance(Triangles(*(_split(plane) @ self._parts)))

    def cost(self, plane: Floats, clearance: float) -> tuple[float, Floats]:
        """Σ penalty·max(0, clearance − αA − (1 − α)B) − min E|s| of the plane at ‖w‖ = 1, and its gradient."""
        w = plane[:-1]
        norm = np.sqrt(w @ w)
        theta = _split(plane) / norm
        parts = theta @ self._parts
        row = expected_distance(Triangles(*parts)).argmin()
        # Each nudge keeps A ≤ B ≤ C: lower A alone, move all three, raise C alone.
        nudged = parts[:, row, None] + _NUDGE * np.array([[0, -1, 1, 0], [0, 0, 1, 0], [0, 0, 1, 1]])
        distance = expected_distance(Triangles(*nudged))
        lower, move, raise_ = (distance[1:] - distance[0]) / _NUDGE
        shortfall = clearance - theta @ self._required
        paid = self._penalties * (shortfall > 0)
        value = float(paid @ shortfall - distance[0])
        slope = (
            -(self._required @ paid)
            - np.array([-lower, move + lower - raise_, raise_]) @ self._parts[:, :, row]
        )
        gradient = np.append(np.where(w >= 0, slope[: len(w)], slope[len(w) : -1]), slope[-1])
        gradient[:-1] -= (gradient @ plane) * w / norm**2
        return value, gradient / norm


def _split(planes: Floats) -> Floats:
    w = planes[..., :-1]
    return np.concatenate([np.maximum(w, 0), np.minimum(w, 0), planes[..., -1:]], axis=-1)
