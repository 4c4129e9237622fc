"""The kernel SVM, by block decomposition of its dual, all in double precision.

With βᵢ = yᵢ·multiplierᵢ the dual is max Σ yᵢβᵢ − ½βᵀKβ, with Σβ = 0 and each βᵢ between 0 and
yᵢ·costᵢ. A block holds the rows that are strictly between their bounds and the worst violators.
"""

from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.boundaries import Expansion
from engine.core.kernels import Kernel
from engine.core.monitor import SILENT, Monitor
from engine.solvers.block import solve_block
from engine.solvers.kernel_values import kernel_values
from engine.solvers.smo import LARGEST_BLOCK
from engine.solvers.solution import Solution, blend

_TOLERANCE = 1e-3
_ONE_BLOCK = 600
_FRESH = 180
_MAX_ROUNDS = 2000


class KernelSolver:
    def __init__(self, points: Floats, signs: Floats, kernel: Kernel) -> None:
        self._points, self._signs, self._kernel = points, signs, kernel
        matrix = kernel.between(points, points)
        self._values = kernel_values(matrix)
        size = matrix.extent if kernel.name == "rbf" else kernel.diagonal(points).max() / 1e3
        self._too_large = not size < 1e11  # rounding would swamp the kernel's values

    def solve(
        self,
        costs: Floats,
        monitor: Monitor = SILENT,
        near: Sequence[Solution] = (),
        gap: float | None = None,
    ) -> Solution:
        y = self._signs
        low, high = np.minimum(y * costs, 0), np.maximum(y * costs, 0)
        beta, gradient = self._start(costs, near)
        random, moved = np.random.default_rng(0), np.arange(_FRESH if near else 0)
        tolerance, least, stalled = _TOLERANCE, np.inf, 0
        for _ in range(0 if self._too_large else _MAX_ROUNDS + len(y) // 20):
            rising, falling = np.where(beta < high, gradient, -np.inf), np.where(beta > low, gradient, np.inf)
            violation = rising.max() - falling.min()
            if gap is None:
                # At a small C all scores are small, and the tolerance must shrink with them.
                tolerance = _TOLERANCE * np.clip(np.ptp(y - gradient) or 1, 1e-6, 1)
                if violation <= tolerance:
                    return self._solution(beta, gradient, costs, converged=True)
            else:
                found = self._gap(beta, gradient, costs)
                if found <= gap:
                    return self._solution(beta, gradient, costs, converged=True)
                tolerance = violation * min(0.5, gap / found)
            least = min(least, violation)
            monitor.report(np.log(2 / least) / np.log(2 / min(tolerance, 1)), "Solving")
            rows, whole = self._choose(rising, falling, len(moved), random)
            part = beta[rows]
            aim = 0.7 * tolerance if whole else max(0.7 * tolerance, 0.1 * violation)
            if len(y) <= _ONE_BLOCK:
                aim = min(aim, 1e-7)  # a small problem is solved exactly at little cost
            if not solve_block(
                self._values.block(rows, monitor), part, gradient[rows], low[rows], high[rows], aim, monitor
            ):
                stalled += 1
            if stalled > 20:
                break
            change = part - beta[rows]
            moved = np.flatnonzero(change)
            beta[rows] = part
            gradient -= self._values.times(rows[moved], change[moved], monitor)
        return self._solution(beta, gradient, costs, converged=False)

    def _start(self, costs: Floats, near: Sequence[Solution]) -> tuple[Floats, Floats]:
        """Multipliers and scores are linear in each other, so a blend needs no kernel values."""
        y = self._signs
        if not near:
            return np.zeros(len(y)), y.copy()
        shares = blend(near, costs)
        multipliers = np.dot(shares, [each.multipliers for each in near])
        sums = np.dot(shares, [y * each.margins - each.boundary.b for each in near])
        return y * np.where(multipliers > costs * (1 - 1e-12), costs, multipliers), y - sums

    def _choose(
        self, rising: Floats, falling: Floats, moved: int, random: np.random.Generator
    ) -> tuple[Ints, bool]:
        """The next block's rows, and whether they are all the rows."""
        count = len(rising)
        free = np.flatnonzero(rising == falling)
        if count <= max(_ONE_BLOCK, min(1.5 * len(free), LARGEST_BLOCK)):
            return np.arange(count), True
        kept = LARGEST_BLOCK // 2
        if len(free) > kept:
            by_slope = free[np.argsort(rising[free])]
            free = np.concatenate([by_slope[: kept // 2], by_slope[-kept // 2 :]])
        most = min(int(_FRESH + 0.2 * len(free) + count // 200), LARGEST_BLOCK // 4, count // 3)
        fresh = min(most, 60 + 2 * moved)  # classes that are far apart need only small blocks
        chosen = np.zeros(count, dtype=bool)
        chosen[free] = True
        chosen[[rising.argmax(), falling.argmin()]] = True
        # The worst violators lie side by side, and one step cures them all. Chance spreads the picks.
        level = rising[free].mean() if len(free) else (rising.max() + falling.min()) / 2
        for excess in (rising - level, level - falling):
            rows = np.flatnonzero((excess > 0) & ~chosen)
            if len(rows) > fresh:
                rows = rows[np.argpartition(-excess[rows] * random.random(len(rows)) ** 32, fresh)[:fresh]]
            chosen[rows] = True
        return np.flatnonzero(chosen), False

    def _objectives(self, beta: Floats, gradient: Floats, costs: Floats) -> tuple[float, float, float, float]:
        """The intercept, ‖w‖², and the primal and dual objectives."""
        y = self._signs
        free = (beta != 0) & (np.abs(beta) < costs)
        if free.any():
            b = gradient[free].mean()
        else:
            b = (
                gradient[beta < np.maximum(y * costs, 0)].max()
                + gradient[beta > np.minimum(y * costs, 0)].min()
            )
            b /= 2
        norm_squared = max(float(beta @ (y - gradient)), 0.0)
        primal = norm_squared / 2 + costs @ np.maximum(y * (gradient - b), 0)
        return float(b), norm_squared, float(primal), float(y @ beta - norm_squared / 2)

    def _gap(self, beta: Floats, gradient: Floats, costs: Floats) -> float:
        _, _, primal, dual = self._objectives(beta, gradient, costs)
        return (primal - dual) / primal

    def _solution(self, beta: Floats, gradient: Floats, costs: Floats, converged: bool) -> Solution:
        b, norm_squared, primal, dual = self._objectives(beta, gradient, costs)
        support = beta != 0
        boundary = Expansion(self._kernel, self._points[support], beta[support], b)
        margins = 1 - self._signs * (gradient - b)
        return Solution(boundary, np.abs(beta), costs, margins, norm_squared, primal, dual, dual, converged)
