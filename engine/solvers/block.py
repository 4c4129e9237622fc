"""One block of the kernel dual: SMO, helped by Newton steps where it crawls.

Effort is counted in cells: one row's share of one SMO step, which takes about half a nanosecond.
"""

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.compiled import NO_MONITOR, check, compiled, either_way, in_place
from engine.core.monitor import Monitor
from engine.solvers.dense import cholesky
from engine.solvers.loops import add_multiple, dot, substitute, total
from engine.solvers.smo import Dual, optimise_block

SHORT_EFFORT = 40_000_000  # too short to need stopping
_MOST_PINS = 100


def solve_block(kernel: Floats, dual: Dual, tolerance: float, effort: int, monitor: Monitor) -> bool:
    """Update `dual` in place, and say whether the tolerance was reached within the `effort`.

    The rows' kernel is the top left corner of `kernel`.
    """
    if solve_short_block(kernel, dual, tolerance, min(effort, SHORT_EFFORT)):
        return True
    return _solve(kernel, dual, tolerance, effort - SHORT_EFFORT, monitor)


@compiled
def solve_short_block(kernel: Floats, dual: Dual, tolerance: float, effort: int) -> bool:
    return _solve(kernel, dual, tolerance, effort, NO_MONITOR)


@either_way
def _solve(kernel: Floats, dual: Dual, tolerance: float, effort: int, monitor: Monitor) -> bool:
    size = len(dual.beta)
    steps, credit = min(2 * size + 20, SHORT_EFFORT // size), 0
    while effort > 0:
        check(monitor)
        if optimise_block(kernel, dual, tolerance, steps):
            return True
        spent = steps * (size + 50)
        effort, credit = effort - spent, credit + spent
        free = free_rows(dual)
        # Newton gets about as much time as SMO has had.
        if len(free) > 1 and credit > len(free) ** 3 // 60 + 5 * len(free) ** 2:
            check(monitor)
            lower = cholesky(_inner_kernel(kernel, free), monitor)
            spent = len(free) ** 3 // 60 + _newton(kernel, dual, free, lower, monitor) * len(free) ** 2
            effort, credit = effort - spent, credit - spent
    return False


@compiled
def free_rows(dual: Dual) -> Ints:
    """The rows that are strictly between their bounds."""
    rows, count = np.empty(len(dual.beta), np.int64), 0
    for t in range(len(rows)):
        rows[count] = t
        count += dual.low[t] < dual.beta[t] < dual.high[t]
    return rows[:count]


@compiled
def _inner_kernel(kernel: Floats, free: Ints) -> Floats:
    """The lower triangle of the free rows' kernel, with a ridge so that it can be inverted."""
    inner, largest = np.empty((len(free), len(free))), 1e-300
    for i in range(len(free)):
        for j in range(i + 1):
            inner[i, j] = kernel[free[i], free[j]]
        largest = max(largest, inner[i, i])
    for i in range(len(free)):
        inner[i, i] += 1e-10 * largest
    return inner


@either_way
def _newton(kernel: Floats, dual: Dual, free: Ints, lower: Floats, monitor: Monitor) -> int:
    """Go toward the optimum over the free rows, and pin each row that meets its bound on the way.

    Returns the number of moves. The inverse of the rows' kernel, on the subspace where Σβ and the pinned
    rows do not move, is kept as the factor `lower` less one rank-one term in `removed` for each constraint.
    """
    part = take(dual, free)
    removed = np.empty((min(len(free) - 1, _MOST_PINS), len(free)))
    add_multiple(part.gradient, -total(part.gradient) / len(free), np.ones(len(free)))
    direction, constraint, moving = substitute(lower, part.gradient), np.ones(len(free)), np.ones(len(free))
    count = 0
    while count < len(removed):
        check(monitor)
        count += 1
        if not _constrain(direction, constraint, moving, lower, removed[:count]):
            break
        pinned = _move(part, direction, lower)
        if pinned < 0:
            break
        constraint = np.zeros(len(free))
        constraint[pinned], moving[pinned] = 1.0, 0.0
    _adopt(kernel, dual, free, part.beta)
    return count


@compiled
def take(dual: Dual, rows: Ints) -> Dual:
    part = Dual(np.empty(len(rows)), np.empty(len(rows)), np.empty(len(rows)), np.empty(len(rows)))
    for place, row in enumerate(rows):
        part.beta[place], part.gradient[place] = dual.beta[row], dual.gradient[row]
        part.low[place], part.high[place] = dual.low[row], dual.high[row]
    return part


@compiled
def _constrain(direction: Floats, constraint: Floats, moving: Floats, lower: Floats, removed: Floats) -> bool:
    """Make the direction keep constraint·β, and write its term into the last of `removed`."""
    column = substitute(lower, constraint)
    for earlier in range(len(removed) - 1):
        add_multiple(column, -dot(removed[earlier], constraint), removed[earlier])
    size = dot(column, constraint)
    if not size > 0:
        return False
    add_multiple(direction, -dot(direction, constraint) / size, column)
    # Rounding must move neither a pinned row nor the sum.
    mean, root = dot(direction, moving) / total(moving), np.sqrt(size)
    for t in range(len(column)):
        removed[-1, t] = column[t] / root
        direction[t] = (direction[t] - mean) * moving[t]
    return True


@compiled
def _move(part: Dual, direction: Floats, lower: Floats) -> int:
    """Go along the direction to its best point or to a bound. Returns the row that met its bound, or −1."""
    beta, gradient, low, high = part
    rise, root = dot(gradient, direction), np.zeros(len(beta))
    if not rise > 0:
        return -1
    for t in range(len(beta)):
        add_multiple(root[: t + 1], direction[t], lower[t])
    length, pinned = rise / dot(root, root), -1
    for t in range(len(beta)):
        room = (high[t] if direction[t] > 0 else low[t]) - beta[t]
        if abs(room) < length * abs(direction[t]):
            length, pinned = room / direction[t], t
    for t in range(len(beta)):
        beta[t] = min(max(beta[t] + length * direction[t], low[t]), high[t])
        gradient[t] -= length * dot(root[: t + 1], lower[t])
    if pinned >= 0:
        beta[pinned] = high[pinned] if direction[pinned] > 0 else low[pinned]
    return pinned


@in_place
def _adopt(kernel: Floats, dual: Dual, free: Ints, beta: Floats) -> None:
    for place, row in enumerate(free):
        add_multiple(dual.gradient, dual.beta[row] - beta[place], kernel[row])
        dual.beta[row] = beta[place]
