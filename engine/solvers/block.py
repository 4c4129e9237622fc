"""One block of the kernel dual: SMO, helped by Newton steps where it crawls."""

import numpy as np

from engine.core.arrays import Floats
from engine.core.monitor import Monitor
from engine.solvers.dense import factorise
from engine.solvers.smo import optimise_block

_MAX_BURSTS = 200
_BURST_CELLS = 50_000_000  # about 30 ms of SMO


def solve_block(
    kernel: Floats,
    beta: Floats,
    gradient: Floats,
    low: Floats,
    high: Floats,
    tolerance: float,
    monitor: Monitor,
) -> bool:
    """Update `beta` and `gradient` in place, and say whether the tolerance was reached."""
    size = len(beta)
    spent = 0
    for _ in range(_MAX_BURSTS):
        monitor.check()
        budget = min(15 * size + 100, _BURST_CELLS // size)
        if optimise_block(kernel, beta, gradient, low, high, tolerance, budget) < budget - 1:
            return True
        spent += budget * size
        free = np.flatnonzero((low < beta) & (beta < high))
        # Newton gets about as much time as SMO has had.
        if len(free) > 1 and spent > len(free) ** 3 / 40:
            _newton(kernel, beta, gradient, low, high, free, monitor)
            spent = 0
    return False


def _newton(
    kernel: Floats,
    beta: Floats,
    gradient: Floats,
    low: Floats,
    high: Floats,
    free: np.ndarray,
    monitor: Monitor,
) -> None:
    """Go toward the optimum over the free rows, and pin each row that meets its bound on the way.

    `inverse` is that of the rows' kernel on the subspace where Σβ and the pinned rows do not move.
    It is kept as one factorisation less a rank-one term for each constraint.
    """
    inner = kernel[np.ix_(free, free)]
    ridge = 1e-10 * inner.diagonal().max()
    inverse = factorise(inner + ridge * np.eye(len(free)), monitor)
    part, lowest, highest = beta[free], low[free], high[free]
    removed = np.empty((min(len(free) - 1, 100), len(free)))
    constraint, moving = np.ones(len(free)), np.ones(len(free), dtype=bool)
    slope = gradient[free] - gradient[free].mean()
    direction = inverse(slope)
    for count in range(len(removed)):
        monitor.check()
        column = inverse(constraint) - (removed[:count] @ constraint) @ removed[:count]
        if not column @ constraint > 0:
            break
        removed[count] = column / np.sqrt(column @ constraint)
        direction = np.where(
            moving, direction - removed[count] * (direction @ constraint) / (removed[count] @ constraint), 0
        )
        direction[moving] -= direction[moving].mean()
        bend = inner @ direction
        rise = slope @ direction
        if not rise > 0:
            break
        with np.errstate(divide="ignore", invalid="ignore"):
            room = np.where(
                direction != 0, np.where(direction > 0, highest - part, lowest - part) / direction, np.inf
            )
        first = int(room.argmin())
        curvature = bend @ direction
        length = room[first] if curvature * room[first] <= rise else rise / curvature
        part = (part + length * direction).clip(lowest, highest)
        if length < room[first]:
            break
        part[first] = highest[first] if direction[first] > 0 else lowest[first]
        slope, moving[first] = slope - length * bend, False
        constraint = np.zeros(len(free))
        constraint[first] = 1
    gradient -= (part - beta[free]) @ kernel[free]
    beta[free] = part
