"""Many small SVMs on subsets of the same points: pairs of classes × folds × costs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.kernels import Kernel
from engine.core.monitor import Monitor
from engine.solvers.solution import Solution
from engine.solvers.svm import svm_solver


@dataclass(frozen=True, eq=False)
class Task:
    """One two-class SVM on the points at `rows` (m,), with `signs` ±1 and each row's cost at C = 1."""

    rows: Ints
    signs: Floats
    weights: Floats


def solve_batch(
    points: Floats, kernel: Kernel, tasks: Sequence[Task], costs: Sequence[float], monitor: Monitor
) -> list[list[Solution]]:
    """For each task, its solution at each of the rising `costs`. `points` is (n, p)."""
    solved = []
    for place, task in enumerate(tasks):
        step = monitor.part(place / len(tasks), (place + 1) / len(tasks))
        solver = svm_solver(points[task.rows], task.signs, kernel)
        path: list[Solution] = []
        for cost in costs:
            path.append(solver.solve(cost * task.weights, step, path[-1:]))
        solved.append(path)
    return solved


def score_batch(
    points: Floats,
    kernel: Kernel,
    tasks: Sequence[Task],
    tested: Sequence[Ints],
    costs: Sequence[float],
    monitor: Monitor,
) -> list[Floats]:
    """For each task, the scores (costs, rows) of its `tested` rows, accurate enough to rank and calibrate."""
    paths = solve_batch(points, kernel, tasks, costs, monitor)
    return [
        np.array([solution.boundary.values(points[rows]) for solution in path])
        for path, rows in zip(paths, tested, strict=True)
    ]
