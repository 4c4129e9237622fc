"""Runs the compiled code on tiny problems, which loads it or, the first time, compiles it.

Set-up runs this module, so that no fit has to wait for the compiler.
"""

from functools import cache

import numpy as np

from engine.core.kernels import Kernel
from engine.core.monitor import SILENT
from engine.solvers.batch import Task, solve_batch
from engine.solvers.svm import svm_solver


@cache
def load(linear: bool) -> None:
    """The code of small fits. Large ones load the rest as they go, in a small share of their time."""
    points, signs = _problem(130, 2)
    tasks = [Task(np.arange(count), signs[:count], np.ones(count)) for count in (10, 130)]
    solve_batch(points, Kernel("linear" if linear else "rbf"), tasks, [1.0], SILENT)


def compile_all() -> None:
    from engine.solvers.neighbours import nearest

    load(linear=True)
    load(linear=False)
    for kernel, shape in ((Kernel(), (8000, 30)), (Kernel(), (90, 60)), (Kernel("rbf", 0.02), (700, 60))):
        points, signs = _problem(*shape)
        svm_solver(points, signs, kernel).solve(np.ones(len(signs)))
    points, rows = _problem(21_000, 2)[0], np.arange(21_000)
    nearest(points, rows, rows, 3, Kernel(), SILENT)


def _problem(count: int, features: int) -> tuple[np.ndarray, np.ndarray]:
    signs = np.resize([1.0, -1.0], count)
    return np.sin(np.arange(count * features) ** 2.0).reshape(count, features) + signs[:, None] / 10, signs


if __name__ == "__main__":
    compile_all()
