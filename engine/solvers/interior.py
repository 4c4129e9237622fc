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
from engine.solvers.dense import cholesky, gram
from engine.solvers.loops import add_multiple, assign, combine, dot, dot_each, scaled, substitute, total

_MAX_STEPS = 150
_MAX_WARM_STEPS = 40
_SHORT_STEP = 2e7  # multiplications in a step, below which a whole solve is too short to need stopping


class Hinge(NamedTuple):
    """`columns` is Aᵀ (m, n), `costs` (n,) are positive, and `bounded` is k."""

    columns: Floats
    costs: Floats
    bounded: int


class Optimum(NamedTuple):
    """`multipliers` are snapped to 0 and to the costs. `bound` is the dual objective."""

    theta: Floats
    multipliers: Floats
    bound: float
    converged: bool


class _Point(NamedTuple):
    """An iterate, or a step from one. `primal` is s, ξ and θ[:k] end to end, and `dual` is λ, μ and z."""

    theta: Floats
    primal: Floats
    dual: Floats


class _System(NamedTuple):
    """The Newton equations  diag(h)·Δθ − AᵀΔλ = f,  AΔθ + q·Δλ = g  at one point.

    `residual` is what stationarity lacks, and `drift` what rounding has taken from Aθ + ξ − 1 = s.
    """

    residual: Floats
    drift: Floats
    ratio: Floats  # primal / dual
    h: Floats
    q: Floats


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
    sizes, features = _sizes(problem.columns), _features_if_wide(problem)
    while True:
        best = point = _start(problem, sizes, near)
        least, steps = np.inf, _MAX_WARM_STEPS if len(near) else _MAX_STEPS
        for step in range(steps):
            check(monitor)
            system = _linearise(problem, point)
            error = _error(problem, sizes, point, system)
            if error < least:
                least, best = error, point
            if not error > gap or (least < 1e-7 and error > 10 * least):
                break
            report(monitor, max(step / steps, math.log(error) / math.log(gap)))
            lower = _factor(problem, features, system, monitor)
            affine = _direction(problem, lower, system, scaled(point.primal, -1.0))
            check(monitor)
            corrected = _direction(problem, lower, system, _corrected_aim(problem, point, affine))
            point = _advance(point, corrected, 0.99 if error > 1e-3 else 0.999)
        converged = least <= max(gap, 1e-7)
        if converged or len(near) == 0:
            return _finish(problem, sizes, best, converged)
        near = near[:0]  # a poor guess is worse than none


@either_way
def _factor(problem: Hinge, features: Floats, system: _System, monitor: Monitor) -> Floats:
    """The equations' Cholesky factor, in the space of the rows if there are `features`, else of the columns."""
    if len(features):
        matrix, diagonal = gram(features, monitor, _inverse(system.h[:-1])), system.q
    else:
        matrix, diagonal = gram(problem.columns, monitor, _inverse(system.q)), system.h
    for i in range(len(matrix)):
        matrix[i, i] += diagonal[i]
    return cholesky(matrix, monitor)


@compiled
def _inverse(values: Floats) -> Floats:
    inverse = np.empty(len(values))
    for t in range(len(values)):
        inverse[t] = 1 / values[t]
    return inverse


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
def _features_if_wide(problem: Hinge) -> Floats:
    """A without its last column if the rows' space is the smaller one, and otherwise nothing."""
    width, count = problem.columns.shape
    features = np.empty((count if count < width and width > 50 else 0, width - 1))
    for start in range(0, width - 1, 16):
        for i in range(len(features)):
            for j in range(start, min(start + 16, width - 1)):
                features[i, j] = problem.columns[j, i]
    return features


@compiled
def _start(problem: Hinge, sizes: Floats, near: Floats) -> _Point:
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
    return _Point(theta, primal, dual)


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


@compiled
def _linearise(problem: Hinge, point: _Point) -> _System:
    columns, _, k = problem
    theta, primal, dual = point
    width, n = columns.shape
    residual, drift = dot_each(columns, dual), combine(theta, columns)
    ratio, h, q = np.empty(len(primal)), np.zeros(width), np.empty(n)
    for t in range(len(primal)):
        ratio[t] = primal[t] / dual[t]
    slack, slack_ratio = primal[n:], ratio[n:]
    for i in range(n):
        drift[i] = 1 + primal[i] - slack[i] - drift[i]
        q[i] = ratio[i] + slack_ratio[i]
    for j in range(width - 1):
        residual[j] -= theta[j]
        h[j] = 1.0
    for j in range(k):
        residual[j] += dual[2 * n + j]
        h[j] += 1 / ratio[2 * n + j]
    return _System(residual, drift, ratio, h, q)


@in_place
def _objective(problem: Hinge, point: _Point) -> float:
    return dot(point.theta[:-1], point.theta) / 2 + dot(problem.costs, point.primal[len(problem.costs) :])


@in_place
def _error(problem: Hinge, sizes: Floats, point: _Point, system: _System) -> float:
    """The relative duality gap, or what stationarity lacks if that is more. NaN once the digits run out."""
    error = dot(point.primal, point.dual) / _objective(problem, point)
    if not error > 1e-20:
        return np.nan
    pull = total(point.dual[: len(problem.costs)])
    for j in range(len(sizes)):
        error = max(error, 0.01 * abs(system.residual[j]) / sizes[j] / pull)
    return error


@compiled
def _direction(problem: Hinge, lower: Floats, system: _System, aim: Floats) -> _Point:
    """The step with Δprimal + ratio·Δdual = aim that also removes the residual and the drift."""
    columns, _, k = problem
    (width, n), ratio = columns.shape, system.ratio
    f, g, d_dual, d_primal = scaled(system.residual, 1.0), np.empty(n), np.empty(len(aim)), np.empty(len(aim))
    for j in range(k):
        f[j] += aim[2 * n + j] / ratio[2 * n + j]
    slack_aim = aim[n:]
    for i in range(n):
        g[i] = aim[i] - slack_aim[i] + system.drift[i]
    if len(lower) == width:
        d_theta, d_lambda = _by_columns(columns, lower, system.q, f, g)
    else:
        d_theta, d_lambda = _by_rows(columns, lower, system.h, f, g)
    d_mu = d_dual[n:]
    for i in range(n):
        d_dual[i], d_mu[i] = d_lambda[i], -d_lambda[i]
    for j in range(k):
        d_dual[2 * n + j] = (aim[2 * n + j] - d_theta[j]) / ratio[2 * n + j]
    for t in range(len(aim)):
        d_primal[t] = aim[t] - ratio[t] * d_dual[t]
    return _Point(d_theta, d_primal, d_dual)


@compiled
def _by_columns(columns: Floats, lower: Floats, q: Floats, f: Floats, g: Floats) -> tuple[Floats, Floats]:
    """Δθ and Δλ, with Δλ eliminated."""
    d_lambda = np.empty(len(g))
    for i in range(len(g)):
        d_lambda[i] = g[i] / q[i]
    add_multiple(f, 1.0, dot_each(columns, d_lambda))
    d_theta = substitute(lower, f)
    d_margins = combine(d_theta, columns)
    for i in range(len(g)):
        d_lambda[i] = (g[i] - d_margins[i]) / q[i]
    return d_theta, d_lambda


@compiled
def _by_rows(columns: Floats, lower: Floats, h: Floats, f: Floats, g: Floats) -> tuple[Floats, Floats]:
    """Δθ and Δλ, with the weights eliminated. The intercept has no curvature, so it is found apart."""
    y, d_theta = columns[-1], np.zeros(len(f))
    for j in range(len(f) - 1):
        d_theta[j] = f[j] / h[j]
    add_multiple(g, -1.0, combine(d_theta, columns))
    d_lambda, along_y = substitute(lower, g), substitute(lower, y)
    d_theta[-1] = (dot(y, d_lambda) + f[-1]) / dot(y, along_y)
    add_multiple(d_lambda, -d_theta[-1], along_y)
    for j in range(len(f) - 1):
        d_theta[j] += dot(columns[j], d_lambda) / h[j]
    return d_theta, d_lambda


@compiled
def _corrected_aim(problem: Hinge, point: _Point, affine: _Point) -> Floats:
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
def _room(point: _Point, step: _Point) -> float:
    """The longest step that keeps both vectors positive.

    Positive floats are ordered as their bits are, and a maximum of integers can be vectorised.
    """
    steepest = np.float64(1e-12).view(np.int64)
    for t in range(len(point.primal)):
        steepest = max(steepest, np.float64(-step.primal[t] / point.primal[t]).view(np.int64))
        steepest = max(steepest, np.float64(-step.dual[t] / point.dual[t]).view(np.int64))
    return 1 / np.int64(steepest).view(np.float64)


@compiled
def _advance(point: _Point, step: _Point, share: float) -> _Point:
    """A whole step, or this `share` of the way to the nearest bound. The step's arrays become the result."""
    length = min(1.0, share * _room(point, step))
    for start, moved in ((point.theta, step.theta), (point.primal, step.primal), (point.dual, step.dual)):
        for t in range(len(start)):
            moved[t] = start[t] + length * moved[t]
    return step


@compiled
def _finish(problem: Hinge, sizes: Floats, point: _Point, converged: bool) -> Optimum:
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
