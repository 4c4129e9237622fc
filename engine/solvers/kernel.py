"""The kernel SVM, by block decomposition of its dual, all in double precision.

With βᵢ = yᵢ·multiplierᵢ the dual is max Σ yᵢβᵢ − ½βᵀKβ, with Σβ = 0 and each βᵢ between 0 and
yᵢ·costᵢ. A block holds the rows that are strictly between their bounds and the worst violators.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.boundaries import Expansion
from engine.core.compiled import compiled
from engine.core.kernels import Kernel
from engine.core.monitor import SILENT, Monitor
from engine.solvers.block import solve_block, take
from engine.solvers.held_block import HeldBlock
from engine.solvers.kernel_values import KernelValues, own_values
from engine.solvers.optimality import Standing, at_zero, choose_block, rows_in_doubt, standing
from engine.solvers.smo import LARGEST_BLOCK, Dual
from engine.solvers.solution import Solution, blend

TOLERANCE = 1e-3  # libsvm's
EXACT = 1e-7  # a problem of one block is solved this well at little cost
ROUGH = 0.08
ONE_BLOCK = 600
# The share of the violation that is left to the next block, or to the next look at all the rows.
_BLOCK_GAIN = 0.1
_SHRUNK_GAIN = 0.03


class _Part(NamedTuple):
    """Some rows of the dual, with their signs and their places among the points."""

    dual: Dual
    signs: Floats
    rows: Ints

    def take(self, chosen: Ints) -> "_Part":
        return _Part(take(self.dual, chosen), self.signs[chosen], self.rows[chosen])

    def adopt(self, chosen: Ints, part: "_Part", values: KernelValues, monitor: Monitor) -> int:
        """Take over the solution of a part. Returns how many rows it moved."""
        moved, change, others = _put_back(self.dual, chosen, part.dual)
        if len(moved) and len(others):
            self.dual.gradient[others] -= values.times(part.rows[moved], self.rows[others], change, monitor)[
                :, 0
            ]
        return len(moved)


@compiled
def _put_back(dual: Dual, chosen: Ints, part: Dual) -> tuple[Ints, Floats, Ints]:
    """Returns which rows of the part moved, their changes as a column, and the rows outside it."""
    moved, change, count = np.empty(len(chosen), np.int64), np.empty((len(chosen), 1)), 0
    others, outside = np.zeros(len(dual.beta), np.int64), 0
    for place, row in enumerate(chosen):
        moved[count], change[count, 0] = place, part.beta[place] - dual.beta[row]
        count += change[count, 0] != 0
        dual.beta[row], dual.gradient[row], others[row] = part.beta[place], part.gradient[place], -1
    for row in range(len(others)):
        if others[row] == 0:
            others[outside] = row
            outside += 1
    return moved[:count], change[:count], others[:outside]


class KernelSolver:
    """The SVM of the points at `rows`, or of them all. `values` may be shared with other solvers.

    A `rough` solver gives scores that are good to about 0.02, and gives up sooner. Each round fills a block
    with kernel values, solves it, and updates the gradient of the other rows.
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
        self._block = HeldBlock(len(points), len(signs))
        self._rounds = self._stalls = self._moved = 0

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
        # What is left to spend before giving up.
        self._rounds, self._stalls = (60 + count // 100, 3) if self._rough else (2000 + count // 20, 20)
        self._moved, least = count if near else 0, np.inf
        while True:
            now = standing(dual, self._signs)
            tolerance = self._tolerance(now, gap)
            if now.violation <= tolerance or self._is_spent or self._values.too_large:
                return self._solution(dual, now, costs, converged=now.violation <= tolerance)
            least = min(least, now.violation)
            monitor.report(math.log(2 / least) / math.log(2 / min(tolerance, 1)), "Solving")
            self._improve(_Part(dual, self._signs, self._rows), now, tolerance, self._values, monitor)

    @property
    def _is_spent(self) -> bool:
        return self._rounds <= 0 or self._stalls < 0

    def _tolerance(self, now: Standing, gap: float | None) -> float:
        """The violation to reach."""
        if gap is None:
            # At a small C all scores are small, and the tolerance must shrink with them.
            return (ROUGH if self._rough else TOLERANCE) * now.spread
        found = (now.primal - now.dual) / now.primal
        return now.violation if found <= gap else max(now.violation * min(0.5, gap / found), 1e-13)

    def _improve(
        self, whole: _Part, now: Standing, tolerance: float, values: KernelValues, monitor: Monitor
    ) -> None:
        """Optimise some of the rows, and then bring the gradient of the others up to date.

        Once most rows are clearly at a bound, the rest are optimised as a problem of their own.
        """
        count = len(whole.rows)
        self._rounds -= 1
        if count <= ONE_BLOCK or count <= min(1.3 * now.free, LARGEST_BLOCK):
            chosen, aim = np.arange(count), 0.7 * tolerance
        elif len(chosen := rows_in_doubt(whole.dual, now)) < 0.6 * count:
            part, aim = whole.take(chosen), max(0.7 * tolerance, _SHRUNK_GAIN * now.violation)
            while not self._is_spent and (now := standing(part.dual, part.signs)).violation > aim:
                self._improve(part, now, aim, values, monitor)
            whole.adopt(chosen, part, values, monitor)
            return
        else:
            chosen = choose_block(whole.dual, now, self._moved, self._rounds)
            aim = max(0.7 * tolerance, _BLOCK_GAIN * now.violation)
        if len(self._rows) <= ONE_BLOCK and not self._rough:
            aim = min(aim, EXACT)
        chosen = chosen[self._block.hold(whole.rows[chosen], values, monitor)]
        part, effort = whole.take(chosen), (30 if self._rough else 3000) * len(chosen) * (len(chosen) + 50)
        if not solve_block(self._block.matrix, part.dual, aim, effort, monitor):
            self._stalls -= 1
        self._moved = whole.adopt(chosen, part, values, monitor)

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
