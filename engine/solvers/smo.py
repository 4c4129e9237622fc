"""Sequential minimal optimisation inside one block of the kernel dual."""

from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats
from engine.core.compiled import compiled

LARGEST_BLOCK = 4096
_INDEX_BITS = LARGEST_BLOCK - 1


class Dual(NamedTuple):
    """Rows of the problem  max Σ yᵢβᵢ − ½βᵀKβ  within low ≤ β ≤ high, keeping Σβ. `gradient` is y − Kβ."""

    beta: Floats
    gradient: Floats
    low: Floats
    high: Floats


@compiled
def optimise_block(kernel: Floats, dual: Dual, tolerance: float, budget: int) -> bool:
    """Take up to `budget` steps in place, and say whether no pair of rows violates the `tolerance`.

    Pairs are chosen by the second-order rule of Fan, Chen and Lin (2005). Each arg-max is an integer
    maximum over a non-negative float's bits with the index in the lowest ones, which can be vectorised.
    """
    beta, gradient, low, high = dual
    size = len(beta)
    diagonal = np.empty(size)
    floor = np.inf
    for t in range(size):
        diagonal[t] = kernel[t, t]
        floor = min(floor, gradient[t] - 1e-6)
    i, j, step = 0, 0, 0.0
    for count in range(budget + 1):
        key = 0
        for t in range(size):
            slope = gradient[t] - step * (kernel[i, t] - kernel[j, t])
            gradient[t] = slope
            height = np.float64(slope - floor if beta[t] < high[t] else -1.0)
            key = max(key, int(height.view(np.int64)) & ~_INDEX_BITS | t)
        if key <= _INDEX_BITS:
            return True
        i = key & _INDEX_BITS
        top, own = gradient[i], diagonal[i]
        key, widest = 0, 0
        for t in range(size):
            drop = np.float64(top - gradient[t] if beta[t] > low[t] else -1.0)
            gain = np.float64(drop * abs(drop) / max(own + diagonal[t] - 2 * kernel[i, t], 1e-12))
            key = max(key, int(gain.view(np.int64)) & ~_INDEX_BITS | t)
            widest = max(widest, int(drop.view(np.int64)))
        violation = np.int64(widest).view(np.float64)
        if violation <= tolerance:
            return True
        if count == budget:
            break
        j = key & _INDEX_BITS
        floor = top - 8 * violation - 1e-6
        room_i, room_j = high[i] - beta[i], beta[j] - low[j]
        step = min(
            (top - gradient[j]) / max(own + diagonal[j] - 2 * kernel[i, j], 1e-12), min(room_i, room_j)
        )
        beta[i] = high[i] if step == room_i else beta[i] + step
        beta[j] = low[j] if step == room_j else beta[j] - step
    return False
