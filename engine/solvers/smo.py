"""Sequential minimal optimisation inside one block: the only compiled code in the project."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar, cast

import numba
import numpy as np

from engine.core.arrays import Floats

F = TypeVar("F", bound=Callable[..., int])
LARGEST_BLOCK = 4096
_INDEX_BITS = LARGEST_BLOCK - 1


def _compiled(function: F) -> F:
    signature = (
        "int64(float64[:, ::1], float64[::1], float64[::1], float64[::1], float64[::1], float64, int64)"
    )
    compile_ = partial(numba.njit, signature, nogil=True, error_model="numpy", fastmath={"contract"})
    try:
        return cast(F, compile_(cache=True)(function))
    except (RuntimeError, OSError):  # there is no folder in which to keep the machine code
        return cast(F, compile_()(function))


@_compiled
def optimise_block(
    kernel: Floats, beta: Floats, gradient: Floats, low: Floats, high: Floats, tolerance: float, budget: int
) -> int:
    """Raise Σ yᵢβᵢ − ½βᵀKβ within low ≤ β ≤ high, keeping Σβ. Returns the steps taken.

    `beta` and `gradient` (y − Kβ) are updated in place. Pairs are chosen by the second-order rule
    of Fan, Chen and Lin (2005). Each arg-max is an integer maximum over a non-negative float's
    bits with the index in the lowest ones, because the compiler can vectorise that.
    """
    size = len(beta)
    diagonal = np.empty(size)
    floor = np.inf
    for t in range(size):
        diagonal[t] = kernel[t, t]
        floor = min(floor, gradient[t])
    i, j, step = 0, 0, 0.0
    for count in range(budget):
        key = 0
        row_i, row_j = kernel[i], kernel[j]
        for t in range(size):
            slope = gradient[t] - step * (row_i[t] - row_j[t])
            gradient[t] = slope
            height = np.float64(slope - floor if beta[t] < high[t] else -1.0)
            key = max(key, int(height.view(np.int64)) & ~_INDEX_BITS | t)
        i = key & _INDEX_BITS
        if key <= _INDEX_BITS:
            return count
        top, own, row_i = gradient[i], diagonal[i], kernel[i]
        key, widest = 0, 0
        for t in range(size):
            drop = np.float64(top - gradient[t] if beta[t] > low[t] else -1.0)
            gain = np.float64(drop * abs(drop) / max(own + diagonal[t] - 2 * row_i[t], 1e-12))
            key = max(key, int(gain.view(np.int64)) & ~_INDEX_BITS | t)
            widest = max(widest, int(drop.view(np.int64)))
        violation = np.int64(widest).view(np.float64)
        if violation <= tolerance or count == budget - 1:
            return count
        j = key & _INDEX_BITS
        floor = top - 8 * violation - 1e-6
        room_i, room_j = high[i] - beta[i], beta[j] - low[j]
        step = min((top - gradient[j]) / max(own + diagonal[j] - 2 * row_i[j], 1e-12), min(room_i, room_j))
        beta[i] = high[i] if step == room_i else beta[i] + step
        beta[j] = low[j] if step == room_j else beta[j] - step
    return budget
