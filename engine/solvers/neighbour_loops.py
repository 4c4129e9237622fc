"""The compiled steps of the neighbour search."""

from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.compiled import compiled, in_place, reducing
from engine.core.kernel_loops import fill
from engine.solvers.loops import dot

_COLUMNS = 256
_RUN = 32
_FOLLOWED = 12


class Space(NamedTuple):
    """K(i, j) = (pointsᵢ·pointsⱼ)^power, and `halves` is K(i, i) / 2."""

    points: Floats
    halves: Floats
    power: int


class Nearest(NamedTuple):
    """Each row's best neighbours so far, nearest first. A key is K(j, j) / 2 − K(i, j), which rises with distance."""

    rows: Ints
    keys: Floats


@compiled
def compare(space: Space, down: Ints, across: Ints, best: Nearest) -> None:
    """Offer each row of `across` as a neighbour to each of `down`."""
    values, halves, lines = np.zeros((len(down), _COLUMNS)), np.empty(_COLUMNS), np.arange(len(down))
    for start in range(0, len(across) if best.keys.shape[1] else 0, _COLUMNS):
        offered = across[start : start + _COLUMNS]
        fill(space.points, space.points, down, offered, space.power, values, lines)
        for j in range(_COLUMNS):
            halves[j] = space.halves[offered[j]] if j < len(offered) else np.inf
        _offer_all(down, offered, halves, values, best)


@in_place
def _offer_all(down: Ints, offered: Ints, halves: Floats, values: Floats, best: Nearest) -> None:
    for i, row in enumerate(down):
        rows, keys = best.rows[row], best.keys[row]
        for start in range(0, len(offered), _RUN):
            # Few offers are taken, so a vectorised pass first marks those worth a look.
            own_halves, own_values, worst, marks = halves[start:], values[i, start:], keys[-1], 0
            for t in range(min(_RUN, len(own_halves))):
                marks |= (own_halves[t] - own_values[t] < worst) << t
            while marks:
                t = _lowest_bit(marks)
                marks &= marks - 1
                if offered[start + t] != row:
                    _offer(rows, keys, offered[start + t], own_halves[t] - own_values[t])


@in_place
def _lowest_bit(marks: int) -> int:
    return (int(np.float64(marks & -marks).view(np.int64)) >> 52) - 1023


@in_place
def _offer(rows: Ints, keys: Floats, row: int, key: float) -> None:
    place = len(rows) - 1
    if not key < keys[place]:
        return
    known = False
    for t in range(len(rows)):
        known |= (rows[t] == row) & (keys[t] < np.inf)
    if known:
        return
    while place > 0 and key < keys[place - 1]:
        rows[place], keys[place] = rows[place - 1], keys[place - 1]
        place -= 1
    rows[place], keys[place] = row, key


@in_place
def follow(space: Space, down: Ints, best: Nearest, better: Nearest) -> None:
    """Write into `better` what each row of `down` has in `best`, improved by its neighbours' neighbours."""
    for row in down:
        rows, keys, point = better.rows[row], better.keys[row], space.points[row]
        for t in range(len(rows)):
            rows[t], keys[t] = best.rows[row, t], best.keys[row, t]
        for friend in best.rows[row, :_FOLLOWED]:
            for other in best.rows[friend, :_FOLLOWED]:
                key = space.halves[other] - _value(point, space.points[other], space.power)
                if other != row and key < keys[-1]:
                    _offer(rows, keys, other, key)


@in_place
def _value(x: Floats, z: Floats, power: int) -> float:
    product = dot(x, z)
    return product if power == 1 else product**power


@reducing
def distances(space: Space, down: Ints, found: Ints, squares: Floats) -> None:
    """Write the squared distances (down, k) to each row's `found` rows. Copies are at exactly 0."""
    for i, row in enumerate(down):
        for j, other in enumerate(found[i]):
            x, z, square = space.points[row], space.points[other], 0.0
            for t in range(len(x)):
                square += (x[t] - z[t]) ** 2
            if space.power != 1 and square > 0:
                square = 2 * (space.halves[row] + space.halves[other] - _value(x, z, space.power))
            squares[i, j] = max(square, 0.0)


@compiled
def split(points: Floats, rows: Ints, chances: Floats) -> int:
    """Reorder `rows` about a plane through their middle, and return how many lie below it.

    The plane's normal joins two of the rows, so it tends to lie along their spread. `chances` are in [0, 1).
    """
    normal, heights = np.empty(points.shape[1]), np.empty(len(chances) - 2)
    first, second = rows[int(chances[-1] * len(rows))], rows[int(chances[-2] * len(rows))]
    for t in range(len(normal)):
        normal[t] = points[first, t] - points[second, t]
    for t in range(len(heights)):
        heights[t] = dot(normal, points[rows[int(chances[t] * len(rows))]])
    level, above = _middle(heights), np.empty_like(rows)
    lower = upper = 0
    for row in rows:
        is_below = dot(normal, points[row]) < level
        rows[lower], above[upper] = row, row
        lower, upper = lower + is_below, upper + (not is_below)
    for t in range(upper):
        rows[lower + t] = above[t]
    # Copies cannot be told apart, but they must not make a leaf that takes quadratic time.
    return min(max(lower, len(rows) // 4), len(rows) - len(rows) // 4)


@in_place
def _middle(values: Floats) -> float:
    """The least value that has half the others below it, or else the greatest."""
    middle, greatest = np.inf, -np.inf
    for value in values:
        below = 0
        for other in values:
            below += other < value
        greatest = max(greatest, value)
        if 2 * below >= len(values):
            middle = min(middle, value)
    return min(middle, greatest)
