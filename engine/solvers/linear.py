"""The linear SVM of all three models.

A large problem is solved exactly on the rows near the margin. The others enter as their means,
one per class and side. The hinge of a mean is at most the mean of the hinges, with equality when
no row changes side, so a solution that leaves every such row on its side is the true optimum.
"""

from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Bools, Floats, Ints
from engine.core.boundaries import Plane
from engine.core.monitor import SILENT, Monitor
from engine.core.pieces import transposed
from engine.core.threads import blocks
from engine.solvers.interior import Optimum, solve_hinge
from engine.solvers.interior_system import Hinge
from engine.solvers.proof import prove
from engine.solvers.smoothed import guess, kth_least
from engine.solvers.solution import Solution, blend

GAP = 1e-10  # the last steps are cheap, and the support vectors are only clear once they are taken
ROUGH_GAP = 1e-3


def is_direct(count: int, width: int) -> bool:
    """Whether a problem is solved sooner on all its rows than by finding those near the margin."""
    return count < 200 + 3 * width or count * (width + 20) ** 2 < 5e6


class LinearSolver:
    """The SVM of the points at `rows`, or of them all.

    With a `box` (low, high) around each point, a row's margin is that of its worst corner. The weight of
    a column that has width is then u − v with u, v ≥ 0, and the problem stays convex. So θ holds u, v,
    the other weights and the intercept, and a row of the design matrix times θ is its margin.
    """

    def __init__(
        self,
        points: Floats,
        signs: Floats,
        box: tuple[Floats, Floats] | None = None,
        rows: Ints | None = None,
        rough: bool = False,
    ) -> None:
        self._points, self._signs, self._box, self._rough = points, signs, box, rough
        self._places = np.arange(len(points)) if rows is None else rows
        # Taken from the first point, so that a constant column becomes exactly 0.
        some = points[self._places[:: 1 + len(signs) // 200]]
        self._centre = some[0] + (some - some[0]).mean(axis=0)
        self._wide = np.zeros(points.shape[1], dtype=bool) if box is None else (box[0] < box[1]).any(axis=0)
        self._bounded = 2 * int(self._wide.sum())
        self._rows: Floats | None = None

    def _design(self, monitor: Monitor) -> Floats:
        k, centre, features = self._bounded // 2, self._centre, self._points.shape[1]
        design = np.empty((len(self._signs), features + k + 1))
        wide, crisp = np.flatnonzero(self._wide), np.flatnonzero(~self._wide) if k else slice(None)
        for part in blocks(len(design), 20_000 // features + 16):  # in pieces that stay in the cache
            monitor.check()
            rows, y, out = self._places[part], self._signs[part, None], design[part]
            if self._box is not None and k:
                low, high = (corner.take(rows, axis=0)[:, wide] - centre[wide] for corner in self._box)
                out[:, :k], out[:, k : 2 * k] = np.where(y > 0, low, high), -np.where(y > 0, high, low)
            np.subtract(self._points.take(rows, axis=0)[:, crisp], centre[crisp], out=out[:, 2 * k : -1])
            out[:, -1] = 1
            out *= y
        return design

    def solve(
        self,
        costs: Floats,
        monitor: Monitor = SILENT,
        near: Sequence[Solution] = (),
        gap: float | None = None,
    ) -> Solution:
        if self._rows is None:
            self._rows = self._design(monitor)
        used = slice(None) if costs.all() else costs > 0
        rows, signs, paid = self._rows[used], self._signs[used], np.array(costs[used], dtype=float)
        gap = ROUGH_GAP if self._rough else min(gap or GAP, GAP)
        thetas = [self._theta(each.boundary) for each in near if isinstance(each.boundary, Plane)]
        start = np.average(thetas, axis=0, weights=blend(near, costs)) if thetas else None
        if is_direct(*rows.shape):
            problem = Hinge(transposed(rows, monitor), paid, self._bounded)
            optimum = solve_hinge(problem, np.empty(0) if start is None else start, gap, monitor)
        else:
            optimum = self._by_working_set(rows, signs, paid, start, gap, monitor)
        multipliers = np.zeros(len(costs))
        multipliers[used] = optimum.multipliers
        plane = self._plane(optimum.theta)
        margins = self._rows @ self._theta(plane, optimum.theta[-1])
        return proven(plane, multipliers, costs, margins, optimum.bound, optimum.converged)

    def _by_working_set(
        self,
        rows: Floats,
        signs: Floats,
        costs: Floats,
        near: Floats | None,
        gap: float,
        monitor: Monitor,
    ) -> Optimum:
        few = 40 + int(1.5 * rows.shape[1])  # about as many rows lie on the margin as θ has entries
        near, shortfall, width = guess(rows, costs, self._bounded, near, few, monitor.part(0, 0.5))
        # `inside` rows pay, by the guess. The `working` rows are solved for one by one.
        inside, distance = shortfall > 0, np.abs(shortfall)
        working = distance < 0.75 * width
        size = max(int(1.3 * few) + 40, int(working.sum()))
        while True:
            working |= distance <= kth_least(distance, size)
            optimum = self._with_means(rows, signs, costs, working, inside, near, gap, monitor.part(0.5, 1))
            shortfall = 1 - rows @ optimum.theta
            crossed = ~working & np.where(inside, shortfall < -1e-9, shortfall > 1e-9)
            count = np.count_nonzero(crossed)
            if count == 0:
                return optimum
            # Few rows cross when the guess was good. When many do, the solution is no guide to which.
            if count <= size:
                working |= crossed
                size = int(1.3 * size)
            else:
                size *= 3

    def _with_means(
        self,
        rows: Floats,
        signs: Floats,
        costs: Floats,
        working: Bools,
        inside: Bools,
        near: Floats,
        gap: float,
        monitor: Monitor,
    ) -> Optimum:
        """The optimum when each class's other rows inside the margin are replaced by their mean."""
        averaged = inside & ~working
        groups: Floats = np.array([np.where(averaged & (signs == sign), costs, 0) for sign in (1, -1)])
        # Rows outside the margin need no mean, unless their class would otherwise be absent.
        for group, sign in zip(groups, (1, -1), strict=True):
            if not group.any() and not (signs[working] == sign).any():
                working[np.flatnonzero(signs == sign)[:10]] = True
        groups = groups[groups.any(axis=1)]
        totals = groups.sum(axis=1)
        means = groups @ rows / totals[:, None]
        columns = np.vstack([rows[working], means]).T.copy()
        part = solve_hinge(
            Hinge(columns, np.append(costs[working], totals), self._bounded), near, gap, monitor
        )
        count = int(working.sum())
        multipliers = part.multipliers[count:] / totals @ groups
        multipliers[working] = part.multipliers[:count]
        return Optimum(part.theta, multipliers, part.bound, part.converged)

    def _plane(self, theta: Floats) -> Plane:
        k = self._bounded // 2
        w = np.empty(len(self._centre))
        w[self._wide], w[~self._wide] = theta[:k] - theta[k : 2 * k], theta[2 * k : -1]
        return Plane(w, float(theta[-1] - w @ self._centre))

    def _theta(self, plane: Plane, intercept: float | None = None) -> Floats:
        wide = plane.w[self._wide]
        intercept = plane.b + plane.w @ self._centre if intercept is None else intercept
        return np.concatenate([np.maximum(wide, 0), np.maximum(-wide, 0), plane.w[~self._wide], [intercept]])


def proven(
    plane: Plane, multipliers: Floats, costs: Floats, margins: Floats, dual: float, converged: bool
) -> Solution:
    """The solution, with its objective checked against `margins`, which it takes over."""
    norm_squared = float(plane.w @ plane.w)
    proof = prove(margins, np.array(multipliers), np.array(costs, dtype=float), norm_squared, dual, converged)
    return Solution(
        boundary=Plane(plane.w * proof.stretch, plane.b * proof.stretch),
        multipliers=multipliers,
        costs=costs,
        margins=margins,
        norm_squared=proof.norm_squared,
        primal=proof.primal,
        dual=proof.dual,
        objective=proof.primal,
        converged=proof.converged,
    )
