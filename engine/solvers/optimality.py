"""How near the kernel dual is to its optimum, and which rows would bring it nearer."""

from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.compiled import compiled, in_place, reducing
from engine.solvers.smo import LARGEST_BLOCK, Dual

_FRESH = 180
_MOST_FREE = 2800


class Standing(NamedTuple):
    """`violation` is 0 or less at the optimum. `spread` is the range of the scores, kept within 1e-6 and 1."""

    violation: float
    spread: float
    free: int
    b: float
    norm_squared: float
    primal: float
    dual: float


@compiled
def at_zero(signs: Floats, costs: Floats) -> Dual:
    size = len(signs)
    dual = Dual(np.zeros(size), np.empty(size), np.empty(size), np.empty(size))
    for t in range(size):
        dual.gradient[t] = signs[t]
        dual.low[t], dual.high[t] = min(signs[t] * costs[t], 0.0), max(signs[t] * costs[t], 0.0)
    return dual


@in_place
def _ordered(value: float) -> int:
    """An integer that is ordered as the value is. Unlike floats, their maximum can be vectorised."""
    bits = int(np.float64(value).view(np.int64))
    return bits ^ (bits >> 63 & 0x7FFF_FFFF_FFFF_FFFF)


@in_place
def _unordered(key: int) -> float:
    return np.int64(key ^ (key >> 63 & 0x7FFF_FFFF_FFFF_FFFF)).view(np.float64)


@reducing
def standing(dual: Dual, signs: Floats) -> Standing:
    beta, gradient, low, high = dual
    rising = falling = highest = lowest = _ordered(-np.inf)
    free, level, norm_squared, pull = 0, 0.0, 0.0, 0.0
    for t in range(len(beta)):
        can_rise, can_fall, score = beta[t] < high[t], beta[t] > low[t], signs[t] - gradient[t]
        rising = max(rising, _ordered(gradient[t] if can_rise else -np.inf))
        falling = max(falling, _ordered(-gradient[t] if can_fall else -np.inf))
        highest, lowest = max(highest, _ordered(score)), max(lowest, _ordered(-score))
        free += can_rise & can_fall
        level += gradient[t] if can_rise & can_fall else 0.0
        norm_squared += beta[t] * score
        pull += beta[t] * signs[t]
    top, bottom = _unordered(rising), -_unordered(falling)
    b = level / free if free else (top + bottom) / 2
    loss = 0.0
    for t in range(len(beta)):
        shortfall = signs[t] * (gradient[t] - b)
        loss += (high[t] - low[t]) * shortfall if shortfall > 0 else 0.0
    spread, half = _unordered(highest) + _unordered(lowest), max(norm_squared, 0.0) / 2
    spread = min(max(spread, 1e-6), 1.0) if spread > 0 else 1.0
    return Standing(top - bottom, spread, free, b, 2 * half, half + loss, pull - half)


@compiled
def rows_in_doubt(dual: Dual, now: Standing) -> Ints:
    """All rows but those that are held at a bound by more than the present violation."""
    rows, size, clear = np.empty(len(dual.beta), np.int64), 0, 0.5 * now.violation + 0.01 * now.spread
    for t in range(len(rows)):
        excess = dual.gradient[t] - now.b
        rows[size] = t
        size += (dual.beta[t] < dual.high[t]) & (excess > -clear) | (dual.beta[t] > dual.low[t]) & (
            excess < clear
        )
    return rows[:size]


@compiled
def choose_block(dual: Dual, now: Standing, moved: int, seed: int) -> Ints:
    """The free rows, and some that violate on each side. `moved` is how many rows the last block changed."""
    beta, gradient, low, high = dual
    count, kept = len(beta), min(now.free, _MOST_FREE)
    most = min(_FRESH + kept // 5 + count // 200, (LARGEST_BLOCK - _MOST_FREE) // 2 - 2, count // 3)
    fresh = min(most, 60 + 2 * moved)  # classes that are far apart need only small blocks
    up, down, rising, falling = np.empty(count), np.empty(count), np.empty(count), np.empty(count)
    for t in range(count):
        can_rise, can_fall, excess = beta[t] < high[t], beta[t] > low[t], gradient[t] - now.b
        up[t] = 2 * now.violation + excess if can_rise & can_fall else 0.0
        down[t] = 2 * now.violation - excess if can_rise & can_fall else 0.0
        # The worst violators lie side by side, and one step cures them all. Chance spreads the picks.
        chance = _rarely_near_one(t + seed * count)
        rising[t] = excess * chance if can_rise > can_fall else 0.0
        falling[t] = -excess * chance if can_fall > can_rise else 0.0
    # Of too many free rows, those at both ends of the gradient's range are taken.
    each_end = kept if kept == now.free else kept // 2
    least_up, least_down = _cut(up, each_end), _cut(down, each_end)
    least_rising, least_falling = _cut(rising, fresh), _cut(falling, fresh)
    top, bottom = _worst_pair(dual)
    rows, size = np.empty(count, np.int64), 0
    for t in range(count):
        rows[size] = t
        violates = (rising[t] > least_rising) | (falling[t] > least_falling) | (t == top) | (t == bottom)
        size += violates | (up[t] > least_up) | (down[t] > least_down)
    return rows[:size]


@in_place
def _worst_pair(dual: Dual) -> tuple[int, int]:
    top, bottom, highest, lowest = 0, 0, -np.inf, np.inf
    for t in range(len(dual.beta)):
        slope = dual.gradient[t]
        if (slope > highest) & (dual.beta[t] < dual.high[t]):
            top, highest = t, slope
        if (slope < lowest) & (dual.beta[t] > dual.low[t]):
            bottom, lowest = t, slope
    return top, bottom


@in_place
def _rarely_near_one(seed: int) -> float:
    """u³², for a uniform u in (0, 1] that is a hash of the seed."""
    mixed = (seed + 1) * 0x2545_F491_4F6C_DD1D
    mixed = (mixed ^ mixed >> 29) * 0x369D_EA0F_31A5_3F85
    value = (np.int32(mixed >> 40 & 0xF_FFFF) + 1) / 2.0**20
    for _ in range(5):
        value *= value
    return value


@in_place
def _cut(values: Floats, most: int) -> float:
    """A level of 0 or more that at most `most` values exceed, and nearly that many if there are enough."""
    below, above, trial = 0, _ordered(np.inf), 0
    while True:
        level, count = _unordered(trial), 0
        for t in range(len(values)):
            count += values[t] > level
        if count <= most and (trial == 0 or count >= 0.9 * most):
            return level
        below, above = (trial, above) if count > most else (below, trial)
        if above - below <= 1:
            return _unordered(above)
        trial = below + (above - below) // 2
