"""The kernel SVM, by block decomposition of its dual, all in double precision.

With βᵢ = yᵢ·multiplierᵢ the dual is max Σ yᵢβᵢ − ½βᵀKβ, with Σβ = 0 and each βᵢ between 0 and
yᵢ·costᵢ. A block holds the rows that are strictly between their bounds and the worst violators.
"""

import math
from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.boundaries import Expansion
from engine.core.kernels import Kernel
from engine.core.monitor import SILENT, Monitor
from engine.solvers.block import solve_block, take
from engine.solvers.kernel_values import KernelValues, own_values
from engine.solvers.optimality import Standing, at_zero, choose_block, standing
from engine.solvers.smo import LARGEST_BLOCK, Dual
from engine.solvers.solution import Solution, blend

TOLERANCE = 1e-3  # libsvm's
EXACT = 1e-7  # a problem of one block is solved this well at little cost
ROUGH = 0.08
ONE_BLOCK = 600


class KernelSolver:
    """The SVM of the points at `rows`, or of them all. `values` may be shared with other solvers.

    A `rough` solver gives scores that are good to about 0.02, and gives up sooner.
    """

    def __init__(
        self,
        points: Floats,
        signs: Floats,
        kernel: Kernel,
        rows: Ints | None = None,
        values: KernelValues | None = None,
        rough: bool = False,
    ) -> None:
        self._points, self._signs, self._kernel = points, np.array(signs, dtype=float), kernel
        self._rows = np.arange(len(points)) if rows is None else np.array(rows, dtype=np.int64)
        self._values, self._rough = values, rough
        self._buffer = np.empty(min(len(signs), LARGEST_BLOCK) ** 2)
        self._buffered = self._rows[:0]

    def solve(
        self,
        costs: Floats,
        monitor: Monitor = SILENT,
        near: Sequence[Solution] = (),
        gap: float | None = None,
    ) -> Solution:
        if self._values is None:
            self._values = own_values(self._points, self._kernel, monitor)
        dual, count = self._start(costs, near), len(costs)
        rounds, stalls = (60 + count // 100, 3) if self._rough else (2000 + count // 20, 20)
        moved, least = count if near else 0, np.inf
        now = standing(dual, self._signs)
        for turn in range(0 if self._values.too_large else rounds):
            tolerance = self._tolerance(now, gap)
            if now.violation <= tolerance:
                return self._solution(dual, now, costs, converged=True)
            least = min(least, now.violation)
            monitor.report(math.log(2 / least) / math.log(2 / min(tolerance, 1)), "Solving")
            if count <= max(ONE_BLOCK, min(1.5 * now.free, LARGEST_BLOCK)):
                rows, aim = np.arange(count), 0.7 * tolerance
            else:
                rows, aim = choose_block(dual, now, moved, turn), max(0.7 * tolerance, 0.1 * now.violation)
            if count <= ONE_BLOCK and not self._rough:
                aim = min(aim, EXACT)
            moved, reached = self._improve(dual, rows, aim, self._values, monitor)
            now = standing(dual, self._signs)
            stalls -= not reached
            if stalls < 0:
                break
        return self._solution(dual, now, costs, converged=False)

    def _tolerance(self, now: Standing, gap: float | None) -> float:
        """The violation to reach."""
        if gap is None:
            # At a small C all scores are small, and the tolerance must shrink with them.
            return (ROUGH if self._rough else TOLERANCE) * now.spread
        found = (now.primal - now.dual) / now.primal
        return now.violation if found <= gap else max(now.violation * min(0.5, gap / found), 1e-13)

    def _improve(
        self, dual: Dual, rows: Ints, aim: float, values: KernelValues, monitor: Monitor
    ) -> tuple[int, bool]:
        """Optimise these rows. Returns how many moved, and whether the `aim` was reached."""
        size = len(rows)
        block = self._buffer[: size * size].reshape(size, size)
        if size != len(self._buffered) or (rows != self._buffered).any():
            self._buffered = rows[:0]  # in case it is stopped half-way
            values.block(self._rows[rows], block, monitor)
            self._buffered = rows
        part = take(dual, rows)
        reached = solve_block(block, part, aim, (30 if self._rough else 3000) * size * (size + 50), monitor)
        change = part.beta - dual.beta[rows]
        moved = change.nonzero()[0]
        dual.beta[rows] = part.beta
        if size == len(self._rows):
            dual.gradient[:] = part.gradient
        else:
            pushes = values.times(self._rows[rows[moved]], self._rows, change[moved, None], monitor)
            np.subtract(dual.gradient, pushes[:, 0], out=dual.gradient)
        return len(moved), reached

    def _start(self, costs: Floats, near: Sequence[Solution]) -> Dual:
        """Multipliers and scores are linear in each other, so a blend needs no kernel values."""
        y = self._signs
        dual = at_zero(y, np.array(costs, dtype=float))
        if not near:
            return dual
        shares = blend(near, costs)
        if len(near) == 1 and shares[0] > 1 and not (near[0].multipliers >= near[0].costs)[costs > 0].any():
            shares = [1.0]  # no row is at its bound, so higher costs change nothing
        multipliers = np.dot(shares, [each.multipliers for each in near])
        dual.beta[:] = y * np.where(multipliers > costs * (1 - 1e-12), costs, multipliers)
        dual.gradient[:] = y - np.dot(shares, [y * each.margins - each.boundary.b for each in near])
        return dual

    def _solution(self, dual: Dual, now: Standing, costs: Floats, converged: bool) -> Solution:
        support = dual.beta.nonzero()[0]
        return Solution(
            boundary=Expansion(self._kernel, self._points[self._rows[support]], dual.beta[support], now.b),
            multipliers=np.abs(dual.beta),
            costs=costs,
            margins=1 - self._signs * (dual.gradient - now.b),
            norm_squared=now.norm_squared,
            primal=now.primal,
            dual=now.dual,
            objective=now.dual,
            converged=converged,
        )
