"""Kernel values in compiled tiles: the product and its function stay in the core's nearest cache.

`left` (n, d) and `right` (m, d) are the factors of a `KernelMatrix`. `power` is what becomes of their
product: it is raised to that power, or is the exponent of 2 if `power` is negative.
"""

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.compiled import compiled, in_place

_WIDTH = 128
_HEIGHT = 16
_ROUNDER = 1.5 * 2.0**52  # adding it rounds to an integer, which is left in the lowest bits
# The terms of a polynomial that is within 5e-14 of 2^x on [−½, ½], and exact at 0.
_NODES = np.cos((np.arange(40) + 0.5) * np.pi / 40) / 2
_SERIES = (1.0, *np.linalg.lstsq(_NODES[:, None] ** np.arange(1, 10), np.exp2(_NODES) - 1)[0].tolist())


@compiled
def fill(left: Floats, right: Floats, down: Ints, across: Ints, power: int, out: Floats, lines: Ints) -> None:
    """out[lines[i], j] = K[down[i], across[j]]."""
    depth = _padded(left.shape[1])
    panel, strip, tile = _aligned(depth * _WIDTH), np.zeros(_HEIGHT * depth), _aligned(_HEIGHT * _WIDTH)
    for column in range(0, len(across), _WIDTH):
        width = _pack_columns(right, across[column : column + _WIDTH], panel)
        for row in range(0, len(down), _HEIGHT):
            height = _multiply(left, down[row : row + _HEIGHT], panel, width, strip, tile)
            _apply(tile, height, power)
            for i in range(height):
                source, target = tile[i * _WIDTH :], out[lines[row + i], column:]
                for j in range(width):
                    target[j] = source[j]


@compiled
def weighted_sums(
    left: Floats, right: Floats, down: Ints, across: Ints, power: int, weights: Floats
) -> Floats:
    """Σᵢ weights[i, :]·K[down[i], j] for each j in `across`, as (across, k). `weights` is (down, k)."""
    depth, outputs = _padded(left.shape[1]), weights.shape[1]
    panel, strip, tile = _aligned(depth * _WIDTH), np.zeros(_HEIGHT * depth), _aligned(_HEIGHT * _WIDTH)
    sums, shares = np.empty((len(across), outputs)), np.zeros(_padded(outputs) * _HEIGHT)
    for column in range(0, len(across), _WIDTH):
        width = _pack_columns(right, across[column : column + _WIDTH], panel)
        totals = _aligned(_padded(outputs) * _WIDTH)
        for row in range(0, len(down), _HEIGHT):
            height = _multiply(left, down[row : row + _HEIGHT], panel, width, strip, tile)
            for k in range(outputs):
                for i in range(_HEIGHT):
                    shares[k * _HEIGHT + i] = weights[row + i, k] if i < height else 0.0
            if outputs == 1 and power < 0:
                _add_exponentials(shares, tile, totals, height)
            else:
                _apply(tile, height, power)
                _add_product(shares, tile, totals, outputs, _HEIGHT, width)
        for j in range(width):
            for k in range(outputs):
                sums[column + j, k] = totals[k * _WIDTH + j]
    return sums


@in_place
def from_products(products: Floats, squares: Floats, first: int, gamma: float, power: int) -> None:
    """Turn rows of xᵢ·xⱼ, from row `first` on, into RBF or polynomial values in place. `squares` is xᵢ·xᵢ."""
    unit = gamma / np.log(2.0)
    for i in range(len(products)):
        line, own = products[i], squares[first + i]
        if power < 0:
            for j in range(len(line)):
                line[j] = _exp2(unit * (2 * line[j] - own - squares[j]))
        else:
            for j in range(len(line)):
                line[j] = _raised(gamma * line[j] + 1, power)


@compiled
def _aligned(size: int) -> Floats:
    """Zeros that start on a cache line, so that no vector of them straddles two."""
    spare = np.zeros(size + 8)
    start = -np.int64(spare.ctypes.data) // 8 % 8
    return spare[start : start + size]


@in_place
def _padded(count: int) -> int:
    return (count + 3) // 4 * 4


@in_place
def _pack_columns(points: Floats, rows: Ints, panel: Floats) -> int:
    for j in range(len(rows)):
        point = points[rows[j]]
        for k in range(len(point)):
            panel[k * _WIDTH + j] = point[k]
    return len(rows)


@in_place
def _multiply(left: Floats, rows: Ints, panel: Floats, width: int, strip: Floats, tile: Floats) -> int:
    """Write the products of `rows` and the panel's points into the tile, and return its height."""
    depth = _padded(left.shape[1])
    for i in range(len(rows)):
        point, target = left[rows[i]], strip[i * depth :]
        for k in range(len(point)):
            target[k] = point[k]
    for t in range(_HEIGHT * _WIDTH):
        tile[t] = 0.0
    _add_product(strip, panel, tile, len(rows), depth, width)
    return len(rows)


@in_place
def _apply(tile: Floats, height: int, power: int) -> None:
    if power < 0:
        for t in range(height * _WIDTH):
            tile[t] = _exp2(tile[t])
    elif power != 1:
        for t in range(height * _WIDTH):
            tile[t] = _raised(tile[t], power)


@in_place
def _add_exponentials(weights: Floats, tile: Floats, totals: Floats, height: int) -> None:
    """totals += weights @ 2^tile, without storing the powers. This is most of an RBF fit or prediction."""
    for i in range(0, height, 4):
        shares, lines = _four(weights, i, 1), tile[i * _WIDTH :]
        for j in range(_WIDTH):
            x = _four(lines, j, _WIDTH)
            totals[j] = _plus_dot(totals[j], shares, (_exp2(x[0]), _exp2(x[1]), _exp2(x[2]), _exp2(x[3])))


@in_place
def _add_product(a: Floats, b: Floats, out: Floats, height: int, depth: int, width: int) -> None:
    """out += a @ b, for flat arrays (height, depth) and (depth, _WIDTH) that are padded to fours.

    Sixteen values of `a` stay in registers, so that each load serves four products.
    """
    for i in range(0, height, 4):
        lines = out[i * _WIDTH :]
        for k in range(0, depth, 4):
            corner, columns = i * depth + k, b[k * _WIDTH :]
            a0, a1 = _four(a, corner, 1), _four(a, corner + depth, 1)
            a2, a3 = _four(a, corner + 2 * depth, 1), _four(a, corner + 3 * depth, 1)
            for j in range((width + 31) // 32 * 32):
                column = _four(columns, j, _WIDTH)
                lines[j] = _plus_dot(lines[j], a0, column)
                lines[j + _WIDTH] = _plus_dot(lines[j + _WIDTH], a1, column)
                lines[j + 2 * _WIDTH] = _plus_dot(lines[j + 2 * _WIDTH], a2, column)
                lines[j + 3 * _WIDTH] = _plus_dot(lines[j + 3 * _WIDTH], a3, column)


@in_place
def _four(values: Floats, start: int, stride: int) -> tuple[float, ...]:
    return values[start], values[start + stride], values[start + 2 * stride], values[start + 3 * stride]


@in_place
def _plus_dot(total: float, a: tuple[float, ...], b: tuple[float, ...]) -> float:
    return total + a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]


@in_place
def _exp2(x: float) -> float:
    """2^x for x ≤ 0, in steps that can be vectorised. Rounding can make far points' exponents positive."""
    x = -500.0 if x < -500.0 else x
    x = 0.0 if x > 0.0 else x
    rounded = np.float64(x + _ROUNDER)
    fraction = x - (rounded - _ROUNDER)
    # Estrin's scheme: its short chains keep more multipliers busy than Horner's one long chain.
    c, square = _SERIES, fraction * fraction
    low = (c[0] + c[1] * fraction) + (c[2] + c[3] * fraction) * square
    middle = (c[4] + c[5] * fraction) + (c[6] + c[7] * fraction) * square
    fourth = square * square
    value = low + (middle + (c[8] + c[9] * fraction) * fourth) * fourth
    return value * np.int64((rounded.view(np.int64) + 1023) << 52).view(np.float64)


@in_place
def _raised(base: float, power: int) -> float:
    """base^power for a power below 16, without a loop whose length depends on it."""
    value = 1.0
    for bit in range(4):
        value = value * base if power >> bit & 1 else value
        base *= base
    return value
