"""Mehrotra's interior-point method for the hinge problem

    min ½‖θ[:-1]‖² + Σ cᵢξᵢ   with   Aθ + ξ − 1 = s ≥ 0,   ξ ≥ 0,   θ[:k] ≥ 0.

The last entry of θ is the intercept. λ, μ and z are the multipliers of s, ξ and θ[:k].
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats
from engine.core.monitor import Monitor
from engine.solvers.dense import factorise, gram

_MAX_STEPS = 150
_MAX_WARM_STEPS = 40

Direction = Callable[[Floats, Floats], tuple[Floats, Floats]]


@dataclass(frozen=True)
class Optimum:
    """`multipliers` are snapped to 0 and to the costs. `bound` is the dual objective."""

    theta: Floats
    multipliers: Floats
    bound: float
    converged: bool


class _NewtonSystem:
    """Solves  diag(h)·Δθ − AᵀΔλ = f,  AΔθ + q·Δλ = g  in the smaller of its two spaces."""

    def __init__(self, rows: Floats, bounded: int, monitor: Monitor) -> None:
        self.columns = np.ascontiguousarray(rows.T)
        self._monitor = monitor
        width, count = self.columns.shape
        self._wide = count < (width if bounded else 1.5 * width) and width > 50
        self._kernel = gram(rows[:, :-1], monitor) if self._wide and not bounded else None

    def prepare(self, h: Floats, q: Floats) -> Direction:
        return self._by_rows(h, q) if self._wide else self._by_columns(h, q)

    def _by_columns(self, h: Floats, q: Floats) -> Direction:
        columns, d = self.columns, 1 / q
        matrix = gram(columns * np.sqrt(d), self._monitor)
        matrix.flat[:: len(h) + 1] += h
        solve = factorise(matrix, self._monitor)

        def direction(f: Floats, g: Floats) -> tuple[Floats, Floats]:
            step = solve(f + columns @ (d * g))
            return step, d * (g - step @ columns)

        return direction

    def _by_rows(self, h: Floats, q: Floats) -> Direction:
        features, y, h = self.columns[:-1], self.columns[-1], h[:-1]
        matrix = gram(features.T / np.sqrt(h), self._monitor) if self._kernel is None else self._kernel.copy()
        matrix.flat[:: len(q) + 1] += q
        solve = factorise(matrix, self._monitor)
        along_y = solve(y)

        def direction(f: Floats, g: Floats) -> tuple[Floats, Floats]:
            free = solve(g - (f[:-1] / h) @ features)
            intercept = (y @ free + f[-1]) / (y @ along_y)
            multipliers = free - intercept * along_y
            return np.append((f[:-1] + features @ multipliers) / h, intercept), multipliers

        return direction


def solve_hinge(
    rows: Floats, costs: Floats, bounded: int, near: Floats | None, gap: float, monitor: Monitor
) -> Optimum:
    """`rows` is A (n, m), `costs` are positive, and `bounded` is k. `near` is a guess at θ."""
    n, k = len(rows), bounded
    system = _NewtonSystem(rows, bounded, monitor)
    columns = system.columns
    sizes = np.abs(columns).mean(axis=1) + 1e-300
    ridge = np.append(np.ones(len(columns) - 1), 0.0)
    theta, primal, dual = _start(columns, sizes, costs, k, near)
    share = np.concatenate([costs, costs, np.full(k, costs.mean())]) / costs.mean()
    total_share = share.sum()
    best = (np.inf, theta, primal, dual)
    for step in range(_MAX_STEPS if near is None else _MAX_WARM_STEPS):
        residual = columns @ dual[:n] - ridge * theta
        residual[:k] += dual[2 * n :]
        drift = 1 + primal[:n] - primal[n : 2 * n] - theta @ columns
        slackness = float(primal @ dual)
        objective = float(theta[:-1] @ theta[:-1] / 2 + costs @ primal[n : 2 * n])
        error = slackness / objective
        if error < 1e-4:
            error = max(error, 0.01 * float(np.max(np.abs(residual) / sizes) / dual[:n].sum()))
        if error < best[0]:
            best = (error, theta, primal, dual)
        if error <= gap or not slackness > 1e-20 * objective or (best[0] < 1e-7 and error > 10 * best[0]):
            break
        monitor.report(max(step / _MAX_STEPS, np.log(error) / np.log(gap)), "Solving")
        ratio = primal / dual
        h = ridge.copy()
        h[:k] += 1 / ratio[2 * n :]
        direction = system.prepare(h, ratio[:n] + ratio[n : 2 * n])
        _, d_primal, d_dual = _newton(direction, residual, drift, ratio, -primal)
        length = min(1.0, _room(primal, d_primal, dual, d_dual))
        centring = ((primal + length * d_primal) @ (dual + length * d_dual) / slackness) ** 3
        target = (centring * slackness / total_share) * share - min(1, 2 * length) * d_primal * d_dual
        d_theta, d_primal, d_dual = _newton(direction, residual, drift, ratio, target / dual - primal)
        length = min(1.0, (0.99 if error > 1e-3 else 0.999) * _room(primal, d_primal, dual, d_dual))
        theta, primal, dual = theta + length * d_theta, primal + length * d_primal, dual + length * d_dual
    converged = best[0] <= max(gap, 1e-7)
    if near is not None and not converged:  # a poor guess is worse than none
        return solve_hinge(rows, costs, bounded, None, gap, monitor)
    return _finish(sizes, costs, k, *best[1:], converged=converged)


def _start(
    columns: Floats, sizes: Floats, costs: Floats, k: int, near: Floats | None
) -> tuple[Floats, Floats, Floats]:
    """A point that meets every condition but stationarity, with sᵢλᵢ = ξᵢμᵢ = τ·cᵢ.

    From a θ that is `near` the optimum, τ is the size of the shortfalls that are still in doubt.
    """
    theta = np.zeros(len(columns)) if near is None else near.copy()
    tau = 0.7
    if near is not None:
        doubtful = min(2 * len(theta), len(costs) // 2)
        tau = float(np.clip(0.2 * np.partition(np.abs(1 - theta @ columns), doubtful)[doubtful], 1e-4, tau))
    theta[:k] = np.maximum(theta[:k], 0) + tau / (k * sizes[:k] + costs.mean() ** -0.5)
    shortfall = 1 - theta @ columns
    spare = tau + 2 * tau**2 / (np.hypot(shortfall, 2 * tau) + np.abs(shortfall))
    primal = np.concatenate([np.maximum(-shortfall, 0) + spare, np.maximum(shortfall, 0) + spare, theta[:k]])
    return theta, primal, tau * np.concatenate([costs, costs, np.full(k, costs.mean())]) / primal


def _newton(
    direction: Direction, residual: Floats, drift: Floats, ratio: Floats, aim: Floats
) -> tuple[Floats, Floats, Floats]:
    """The step with Δprimal + ratio·Δdual = aim that also removes the residual and rounding's drift."""
    n = len(drift)
    k = len(aim) - 2 * n
    if k:
        residual = residual.copy()
        residual[:k] += aim[2 * n :] / ratio[2 * n :]
    d_theta, d_lambda = direction(residual, aim[:n] - aim[n : 2 * n] + drift)
    d_dual = np.concatenate([d_lambda, -d_lambda, (aim[2 * n :] - d_theta[:k]) / ratio[2 * n :]])
    return d_theta, aim - ratio * d_dual, d_dual


def _room(primal: Floats, d_primal: Floats, dual: Floats, d_dual: Floats) -> float:
    """The longest step that keeps both vectors positive."""
    return 1 / max(-(d_primal / primal).min(), -(d_dual / dual).min(), 1e-12)


def _finish(
    sizes: Floats, costs: Floats, k: int, theta: Floats, primal: Floats, dual: Floats, converged: bool
) -> Optimum:
    """Of each complementary pair, the part that is smaller on its own scale is the zero.

    Their product is at the size of the gap, so the two differ by many orders unless both vanish.
    """
    n = len(costs)
    lam, mu = dual[:n], dual[n : 2 * n]
    bound = theta[:-1] @ theta[:-1] / 2 + costs @ primal[n : 2 * n] - primal @ dual
    scale = np.minimum(costs, costs * (lam / costs).max())
    multipliers = np.where(
        lam < scale * primal[:n], 0.0, np.where(mu < costs * primal[n : 2 * n], costs, lam)
    )
    theta = theta.copy()
    effect = theta[:k] * sizes[:k]
    theta[:k][(effect * sizes[:k] * lam.sum() < 1e-3 * dual[2 * n :]) & (effect < 1e-8)] = 0
    return Optimum(theta, multipliers, float(bound), converged)
