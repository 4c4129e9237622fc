"""The linear SVM of a table with few rows for its features, whose dual is the smaller problem."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.core.arrays import Floats
from engine.core.boundaries import Plane
from engine.core.kernels import Kernel
from engine.core.monitor import SILENT, Monitor
from engine.solvers.kernel import KernelSolver
from engine.solvers.linear import LinearSolver, proven
from engine.solvers.solution import Solution

_GAP = 1e-8


def is_wide(count: int, features: int, rough: bool) -> bool:
    """Whether the dual is the quicker way. It is soon near the optimum, and slow over the last digits."""
    return count <= (6 if rough and features > 40 else 2.5) * features


class WideSolver:
    def __init__(self, points: Floats, signs: Floats, rough: bool = False) -> None:
        self._points, self._signs, self._rough = points, signs, rough
        self._centre = points.mean(axis=0)
        self._centred = points - self._centre
        self._dual = KernelSolver(self._centred, signs, Kernel(), rough=rough)

    def solve(
        self,
        costs: Floats,
        monitor: Monitor = SILENT,
        near: Sequence[Solution] = (),
        gap: float | None = None,
    ) -> Solution:
        starts = [self._shifted(each, 1) for each in near if self._is_usable(each)]
        found = self._dual.solve(costs, monitor, starts, None if self._rough else min(gap or _GAP, _GAP))
        plane = Plane((found.multipliers * self._signs) @ self._centred, found.boundary.b)
        margins = self._signs * plane.values(self._centred)
        solution = proven(plane, found.multipliers, costs, margins, found.dual, converged=True)
        if solution.converged or (self._rough and found.converged):
            return self._shifted(solution, -1)
        # Features of very different sizes defeat the dual, and not the interior-point method.
        return LinearSolver(self._points, self._signs, rough=self._rough).solve(costs, monitor)

    def _is_usable(self, start: Solution) -> bool:
        """A start may have dropped its rows, and the fallback's multipliers need not balance."""
        is_whole = len(start.multipliers) == len(start.margins) == len(self._signs)
        return is_whole and abs(start.multipliers @ self._signs) <= 1e-13 * start.multipliers.sum()

    def _shifted(self, solution: Solution, direction: int) -> Solution:
        """Into the centred coordinates (1), or out of them (−1)."""
        plane = solution.boundary
        assert isinstance(plane, Plane)
        return replace(
            solution, boundary=Plane(plane.w, float(plane.b + direction * np.dot(plane.w, self._centre)))
        )
