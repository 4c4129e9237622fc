"""Local refinement of a cost with kinks: BFGS with a weak Wolfe search (Lewis and Overton 2013)."""

from collections.abc import Callable

import numpy as np

from engine.core.arrays import Floats
from engine.core.monitor import Monitor

Cost = Callable[[Floats], tuple[float, Floats]]

_RESTARTS = 3


def refine(cost: Cost, start: Floats, max_steps: int, monitor: Monitor) -> Floats:
    """A point no worse than `start`. `cost` returns the value and one gradient."""
    # Exactly on a kink, as a convex solution often is, the gradient may lead nowhere.
    point = start + 1e-5 * np.cos(np.arange(1, len(start) + 1))
    value, gradient = cost(point)
    before, restarts = value, 0
    inverse = _cautious(gradient)
    for step in range(max_steps):
        monitor.report(step / max_steps, "Refining the plane")
        direction = -inverse @ gradient
        found = _search(cost, point, value, direction, float(gradient @ direction), monitor)
        if found is not None:
            move, turn = found[0] - point, found[2] - gradient
            point, value, gradient = found
            curvature = move @ turn
            if curvature > 0 and np.abs(move).max() > 1e-12:
                bent = inverse @ turn
                half = np.outer(move, (1 + turn @ bent / curvature) * move / 2 - bent) / curvature
                inverse += half + half.T
                continue
        # The estimate of the curvature has collapsed. That is the end, unless a fresh one gains.
        if before - value < 1e-9 or restarts == _RESTARTS:
            break
        before, restarts, inverse = value, restarts + 1, _cautious(gradient)
    return point if value < cost(start)[0] else start


def _cautious(gradient: Floats) -> Floats:
    return np.eye(len(gradient)) * (0.05 / (np.linalg.norm(gradient) + 1e-12))


def _search(
    cost: Cost, point: Floats, value: float, direction: Floats, slope: float, monitor: Monitor
) -> tuple[Floats, float, Floats] | None:
    low, high, length, found = 0.0, np.inf, 1.0, None
    for _ in range(40 if slope < 0 else 0):
        monitor.check()
        trial = point + length * direction
        there, gradient = cost(trial)
        if not there < value + 1e-4 * length * slope:
            high = length
        else:
            low, found = length, (trial, there, gradient)
            if gradient @ direction >= 0.5 * slope:
                break
        length = 2 * length if high == np.inf else (low + high) / 2
    return found
