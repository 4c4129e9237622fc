"""Many small SVMs on subsets of the same points: pairs of classes × folds × costs.

Each task is solved on one core, in the same way whichever core takes it, so the results do not
depend on the number of cores. The solvers are slow to load, and are imported at the first call.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.core.arrays import Floats, Ints
from engine.core.kernels import Kernel
from engine.core.monitor import Monitor
from engine.solvers.solution import Solution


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
    from engine.solvers.schedule import Schedule

    return Schedule(points, kernel, tasks, None, costs).solutions(monitor) if tasks else []


def score_batch(
    points: Floats,
    kernel: Kernel,
    tasks: Sequence[Task],
    tested: Sequence[Ints],
    costs: Sequence[float],
    monitor: Monitor,
) -> list[Floats]:
    """For each task, the scores (costs, rows) of its `tested` rows, accurate enough to rank and calibrate.

    Each solve's effort is bounded, and the scores are finite. They are 0 where no fit can be made.
    """
    from engine.solvers.schedule import Schedule

    # A rough fit stops at a place that depends on which class is positive, and no choice may depend on that.
    turned = [task if task.signs[0] > 0 else Task(task.rows, -task.signs, task.weights) for task in tasks]
    scores = Schedule(points, kernel, turned, tested, costs).scores(monitor) if tasks else []
    return [each if task is own else -each for each, task, own in zip(scores, tasks, turned, strict=True)]
