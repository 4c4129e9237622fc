"""A quick guess at the hinge problem's solution, by Newton steps on a rounded hinge.

The hinge is rounded over a band of shortfalls r = 1 − Aθ, so that λ = c·clip(r/width + ½, 0, 1).
Only rows in the band enter the Hessian, and the band narrows until it holds few rows.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats
from engine.core.monitor import Monitor
from engine.solvers.dense import factorise, gram

_MAX_STEPS = 60
_NARROWEST = 1e-4


class Guess(NamedTuple):
    """θ, the shortfall of each row under it, and the width of the last band."""

    theta: Floats
    shortfall: Floats
    width: float


def guess(
    rows: Floats, costs: Floats, bounded: int, start: Floats | None, few: int, monitor: Monitor
) -> Guess:
    """For the design matrix `rows` (n, m). It aims at `few` rows in the band."""
    count, size = rows.shape
    ridge = np.append(np.ones(size - 1), 0.0)
    # Sign bounds become steep walls, which is near enough for a guess.
    walls = np.zeros(size)
    walls[:bounded] = 1e3 * costs.sum() * (rows[:: 1 + count // 500, :bounded] ** 2).mean(axis=0)
    theta = np.zeros(size) if start is None else start
    shortfall = 1 - rows @ theta
    width = 3.0 if start is None else max(_NARROWEST, 2 * kth_least(np.abs(shortfall), 3 * few))
    for step in range(_MAX_STEPS):
        monitor.report(step / 20, "Finding the rows near the margin")
        band = np.flatnonzero(np.abs(shortfall) < width / 2)
        curvature = np.where(theta < 0, ridge + walls, ridge)
        gradient = curvature * theta - _pull(shortfall, costs, width) @ rows
        stride = 1 + len(band) // (20 * size + 1000)
        sample = band[::stride]
        hessian = gram((rows[sample] * np.sqrt(costs[sample] * (stride / width))[:, None]).T, monitor)
        hessian.flat[:: size + 1] += curvature
        hessian[-1, -1] += 1e-3 * costs.mean() / width
        d_theta = -factorise(hessian, monitor)(gradient)
        d_margin = rows @ d_theta
        line = _Line(theta, d_theta, shortfall, d_margin)
        length = _line_search(partial(_slope, line, costs, ridge, walls, width), float(gradient @ d_theta))
        theta, shortfall = theta + length * d_theta, shortfall - length * d_margin
        # The band narrows once a step moves its rows by only a small share of it.
        moved = np.abs(d_margin[sample]).mean() / width if len(sample) else 1.0
        if len(band) <= few or width <= _NARROWEST:
            if moved < 0.1:
                break
        elif moved < 0.25:
            width *= min(0.6, max(0.25, 0.8 * few / len(band)))
    return Guess(theta, shortfall, width)


class _Line(NamedTuple):
    theta: Floats
    d_theta: Floats
    shortfall: Floats
    d_margin: Floats


def _slope(line: _Line, costs: Floats, ridge: Floats, walls: Floats, width: float, length: float) -> float:
    """Of the rounded objective, at this length along the line."""
    theta = line.theta + length * line.d_theta
    pull = _pull(line.shortfall - length * line.d_margin, costs, width)
    return float((np.where(theta < 0, ridge + walls, ridge) * theta) @ line.d_theta - pull @ line.d_margin)


def kth_least(values: Floats, k: int) -> float:
    k = min(k, len(values) - 1)
    return float(np.partition(values, k)[k])


def _pull(shortfall: Floats, costs: Floats, width: float) -> Floats:
    """The multipliers λ."""
    pull = shortfall * (1 / width)
    pull += 0.5
    pull.clip(0, 1, out=pull)
    pull *= costs
    return pull


def _line_search(slope: Callable[[float], float], at_zero: float) -> float:
    """A step at which a rising slope has mostly vanished, by doubling and then false position."""
    low, low_slope, high, high_slope, t = 0.0, at_zero, np.inf, 0.0, 1.0
    for _ in range(20):
        here = slope(t)
        if abs(here) <= 0.2 * abs(at_zero):
            break
        if here < 0:
            low, low_slope, high_slope = t, here, high_slope / 2
        else:
            high, high_slope, low_slope = t, here, low_slope / 2
        t = 2 * t if high == np.inf else low + (high - low) * low_slope / (low_slope - high_slope)
    return t
