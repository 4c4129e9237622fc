"""The Newton equations of the interior-point method, in the notation of `interior.py`."""

from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats
from engine.core.compiled import compiled, either_way
from engine.core.monitor import Monitor
from engine.solvers.dense import cholesky, gram
from engine.solvers.loops import add_multiple, combine, dot, dot_each, scaled, substitute


class Hinge(NamedTuple):
    """`columns` is Aᵀ (m, n), `costs` (n,) are positive, and `bounded` is k."""

    columns: Floats
    costs: Floats
    bounded: int


class Point(NamedTuple):
    """An iterate, or a step from one. `primal` is s, ξ and θ[:k] end to end, and `dual` is λ, μ and z."""

    theta: Floats
    primal: Floats
    dual: Floats


class System(NamedTuple):
    """The Newton equations  diag(h)·Δθ − AᵀΔλ = f,  AΔθ + q·Δλ = g  at one point.

    `residual` is what stationarity lacks, and `drift` what rounding has taken from Aθ + ξ − 1 = s.
    """

    residual: Floats
    drift: Floats
    ratio: Floats  # primal / dual
    h: Floats
    q: Floats


@either_way
def factor(problem: Hinge, features: Floats, system: System, monitor: Monitor) -> Floats:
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
def features_if_wide(problem: Hinge) -> Floats:
    """A without its last column if the rows' space is the smaller one, and otherwise nothing."""
    width, count = problem.columns.shape
    features = np.empty((count if count < width and width > 50 else 0, width - 1))
    for start in range(0, width - 1, 16):
        for i in range(len(features)):
            for j in range(start, min(start + 16, width - 1)):
                features[i, j] = problem.columns[j, i]
    return features


@compiled
def linearise(problem: Hinge, point: Point) -> System:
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
    return System(residual, drift, ratio, h, q)


@compiled
def direction(problem: Hinge, lower: Floats, system: System, aim: Floats) -> Point:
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
    return Point(d_theta, d_primal, d_dual)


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
