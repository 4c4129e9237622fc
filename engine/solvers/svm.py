"""The door to the convex solvers for one problem. `batch.py` is the door for many.

The solvers are slow to load, so both doors import them at the first call.
"""

from engine.core.arrays import Floats
from engine.core.kernels import Kernel
from engine.solvers.solution import Solver


def svm_solver(points: Floats, signs: Floats, kernel: Kernel, rough: bool = False) -> Solver:
    """A solver for points (n, p) with labels ±1. A `rough` one is accurate enough only to rank and calibrate."""
    from engine.solvers.kernel import KernelSolver
    from engine.solvers.linear import LinearSolver
    from engine.solvers.wide import WideSolver, is_wide

    if not kernel.is_linear:
        return KernelSolver(points, signs, kernel, rough=rough)
    if is_wide(len(points), points.shape[1], rough):
        return WideSolver(points, signs, rough)
    return LinearSolver(points, signs, rough=rough)


def box_solver(points: Floats, signs: Floats, box: tuple[Floats, Floats]) -> Solver:
    """A linear solver for which a row's margin is that of the worst corner of its `box` (low, high)."""
    from engine.solvers.linear import LinearSolver

    return LinearSolver(points, signs, box)


def load_solver(kernel: str) -> None:
    """Load the code that this kernel needs, so that a fit's clock times the fit alone."""
    from engine.solvers.warm import load

    load(kernel == "linear")
