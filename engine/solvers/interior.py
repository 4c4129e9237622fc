"""Mehrotra's interior-point method for the hinge problem

    min ½‖θ[:-1]‖² + Σ cᵢξᵢ   with   Aθ + ξ − 1 = s ≥ 0,   ξ ≥ 0,   θ[:k] ≥ 0.

The last entry of θ is the intercept. λ, μ and z are the multipliers of s, ξ and θ[:k].
"""

import math
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats
from engine.core.compiled import NO_MONITOR, check, compiled, either_way, in_place, reducing, report
from engine.core.monitor import Monitor
from engine.solvers.interior_system import (
    Hinge,
    Point,
    System,
    direction,
    factor,
    features_if_wide,
    linearise,
)
from engine.solvers.loops import assign, combine, dot, scaled, total

_MAX_STEPS = 150
_MAX_WARM_STEPS = 40
_SHORT_STEP = 2e7  # multiplications in a step, below which a whole solve is too short to need stopping


class Optimum(NamedTuple):
    """`multipliers` are snapped to 0 and to the costs. `bound` is the dual objective."""

    theta: Floats
    multipliers: Floats
    bound: float
    converged: bool


def is_short(count: int, width: int) -> bool:
    """Whether a problem of this many rows and columns is solved in one compiled call."""
    return count * width * (min(count, width) + 30) < _SHORT_STEP


def solve_hinge(problem: Hinge, near: Floats, gap: float, monitor: Monitor) -> Optimum:
    """`near` is a guess at θ, or empty. `gap` is the relative duality gap to reach."""
    monitor.check()
    if is_short(len(problem.costs), len(problem.columns)):
        return solve_short_hinge(problem, near, gap)
    return _solve(problem, near, gap, monitor)


@compiled
def solve_short_hinge(problem: Hinge, near: Floats, gap: float) -> Optimum:
    return _solve(problem, near, gap, NO_MONITOR)


@either_way
def _solve(problem: Hinge, near: Floats, gap: float, monitor: Monitor) -> Optimum:
    sizes, features = _sizes(problem.columns), features_if_wide(problem)
    while True:
        best = point = _start(problem, sizes, near)
        least, steps = np.inf, _MAX_WARM_STEPS if len(near) else _MAX_STEPS
        for step in range(steps):
            check(monitor)
            system = linearise(problem, point)
            error = _error(problem, sizes, point, system)
            if error < least:
                least, best = error, point
            if not error > gap or (least < 1e-7 and error > 10 * least):
                break
            report(monitor, max(step / steps, math.log(error) / math.log(gap)))
            lower = factor(problem, features, system, monitor)
            affine = direction(problem, lower, system, scaled(point.primal, -1.0))
            check(monitor)
            corrected = direction(problem, lower, system, _corrected_aim(problem, point, affine))
            point = _advance(point, corrected, 0.99 if error > 1e-3 else 0.999)
        converged = least <= max(gap, 1e-7)
        if converged or len(near) == 0:
            return _finish(problem, sizes, best, converged)
        near = near[:0]  # a poor guess is worse than none


@compiled
def _sizes(columns: Floats) -> Floats:
    """The mean size of each column's entries."""
    sizes = np.empty(len(columns))
    for j in range(len(columns)):
        sizes[j] = _total_size(columns[j]) / columns.shape[1] + 1e-300
    return sizes


@reducing
def _total_size(values: Floats) -> float:
    size = 0.0
    for t in range(len(values)):
        size += abs(values[t])
    return size


@compiled
def _start(problem: Hinge, sizes: Floats, near: Floats) -> Point:
    """A point that meets every condition but stationarity, with sᵢλᵢ = ξᵢμᵢ = τ·cᵢ."""
    columns, costs, k = problem
    n, mean_cost = len(costs), total(costs) / len(costs)
    theta, primal, dual = np.zeros(len(columns)), np.empty(2 * n + k), np.empty(2 * n + k)
    assign(theta, near)
    tau = _doubt(combine(theta, columns), min(2 * len(theta), n // 2)) if len(near) else 0.7
    for j in range(k):
        theta[j] = max(theta[j], 0.0) + tau / (k * sizes[j] + 1 / math.sqrt(mean_cost))
        primal[2 * n + j], dual[2 * n + j] = theta[j], tau * mean_cost / theta[j]
    margins = combine(theta, columns)
    for i in range(n):
        shortfall = 1 - margins[i]
        spare = tau + 2 * tau * tau / (math.sqrt(shortfall * shortfall + 4 * tau * tau) + abs(shortfall))
        primal[i], primal[n + i] = max(-shortfall, 0.0) + spare, max(shortfall, 0.0) + spare
        dual[i], dual[n + i] = tau * costs[i] / primal[i], tau * costs[i] / primal[n + i]
    return Point(theta, primal, dual)


@in_place
def _doubt(margins: Floats, doubtful: int) -> float:
    """τ for a θ near the optimum: a fifth of the distance from the margin within which `doubtful` rows lie."""
    tau = 0.7
    while tau > 1e-4:
        within = 0
        for i in range(len(margins)):
            within += abs(1 - margins[i]) < 3.5 * tau
        if within <= doubtful:
            break
        tau *= 0.6
    return tau


@in_place
def _objective(problem: Hinge, point: Point) -> float:
    return dot(point.theta[:-1], point.theta) / 2 + dot(problem.costs, point.primal[len(problem.costs) :])


@in_place
def _error(problem: Hinge, sizes: Floats, point: Point, system: System) -> float:
    """The relative duality gap, or what stationarity lacks if that is more. NaN once the digits run out."""
    error = dot(point.primal, point.dual) / _objective(problem, point)
    if not error > 1e-20:
        return np.nan
    pull = total(point.dual[: len(problem.costs)])
    for j in range(len(sizes)):
        error = max(error, 0.01 * abs(system.residual[j]) / sizes[j] / pull)
    return error


@compiled
def _corrected_aim(problem: Hinge, point: Point, affine: Point) -> Floats:
    """Mehrotra's corrector. Each row's products are centred in proportion to its cost."""
    costs, n, (_, primal, dual) = problem.costs, len(problem.costs), point
    length, slackness = min(1.0, _room(point, affine)), dot(primal, dual)
    crossed = dot(affine.primal, dual) + dot(primal, affine.dual)
    left = 1 + length * (crossed + length * dot(affine.primal, affine.dual)) / slackness
    mean_cost = total(costs) / n
    level = max(left, 0.0) ** 3 * slackness / (len(primal) * mean_cost)
    aim = np.empty(len(primal))
    assign(aim, costs)
    assign(aim[n:], costs)
    for t in range(2 * n, len(aim)):
        aim[t] = mean_cost
    trust = min(1.0, 2 * length)
    for t in range(len(aim)):
        aim[t] = (level * aim[t] - trust * affine.primal[t] * affine.dual[t]) / dual[t] - primal[t]
    return aim


@in_place
def _room(point: Point, step: Point) -> float:
    """The longest step that keeps both vectors positive.

    Positive floats are ordered as their bits are, and a maximum of integers can be vectorised.
    """
    steepest = np.float64(1e-12).view(np.int64)
    for t in range(len(point.primal)):
        steepest = max(steepest, np.float64(-step.primal[t] / point.primal[t]).view(np.int64))
        steepest = max(steepest, np.float64(-step.dual[t] / point.dual[t]).view(np.int64))
    return 1 / np.int64(steepest).view(np.float64)


@compiled
def _advance(point: Point, step: Point, share: float) -> Point:
    """A whole step, or this `share` of the way to the nearest bound. The step's arrays become the result."""
    length = min(1.0, share * _room(point, step))
    for start, moved in ((point.theta, step.theta), (point.primal, step.primal), (point.dual, step.dual)):
        for t in range(len(start)):
            moved[t] = start[t] + length * moved[t]
    return step


@compiled
def _finish(problem: Hinge, sizes: Floats, point: Point, converged: bool) -> Optimum:
    """Of each complementary pair, the part that is smaller on its own scale is the zero.

    Their product is at the size of the gap, so the two differ by many orders unless both vanish.
    """
    costs, n, (theta, primal, dual) = problem.costs, len(problem.costs), point
    bound = _objective(problem, point) - dot(primal, dual)
    multipliers, fullest, pull = scaled(dual[:n], 1.0), 0.0, total(dual[:n])
    for i in range(n):
        fullest = max(fullest, dual[i] / costs[i])
    for i in range(n):
        if dual[i] < min(fullest, 1.0) * costs[i] * primal[i]:
            multipliers[i] = 0.0
        elif dual[n + i] < costs[i] * primal[n + i]:
            multipliers[i] = costs[i]
    for j in range(problem.bounded):
        effect = theta[j] * sizes[j]
        if effect < 1e-8 and effect * sizes[j] * pull < 1e-3 * dual[2 * n + j]:
            theta[j] = 0.0
    return Optimum(theta, multipliers, bound, converged)
