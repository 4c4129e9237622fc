"""The one door to the convex solvers."""

from engine.core.arrays import Floats
from engine.core.kernels import Kernel
from engine.solvers.dense import lapack
from engine.solvers.linear import LinearSolver
from engine.solvers.solution import Solver


def svm_solver(points: Floats, signs: Floats, kernel: Kernel) -> Solver:
    """A solver for points (n, p) with labels ±1."""
    if kernel.is_linear:
        return LinearSolver(points, signs)
    from engine.solvers.kernel import KernelSolver  # slow to load, and linear fits never need it

    return KernelSolver(points, signs, kernel)


def load_solver(kernel: str) -> None:
    """Load the code that this kernel needs, so that a fit's clock times the fit alone."""
    lapack()
    if kernel != "linear":
        import engine.solvers.kernel  # noqa: F401
