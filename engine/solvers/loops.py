"""Compiled linear algebra for vectors and small matrices, where a call to BLAS costs more than the work."""

import numpy as np

from engine.core.arrays import Floats
from engine.core.compiled import ZERO, compiled, in_place, reducing

_STRETCH = 512  # of a long inner product: short enough for all its vectors to stay in the cache


@reducing
def dot(a: Floats, b: Floats) -> float:
    """Over the length of `a`."""
    total = 0.0
    for t in range(len(a)):
        total += a[t] * b[t]
    return total


@reducing
def total(values: Floats) -> float:
    found = 0.0
    for t in range(len(values)):
        found += values[t]
    return found


@in_place
def add_multiple(target: Floats, factor: float, values: Floats) -> None:
    """target += factor·values, over the length of `target`."""
    for t in range(len(target)):
        target[t] += factor * values[t]


@compiled
def scaled(values: Floats, factor: float) -> Floats:
    result = np.empty(len(values))
    for t in range(len(values)):
        result[t] = factor * values[t]
    return result


@in_place
def assign(target: Floats, values: Floats) -> None:
    """Over the length of `values`."""
    for t in range(len(values)):
        target[t] = values[t]


@compiled
def dot_each(vectors: Floats, other: Floats) -> Floats:
    """vectors @ other."""
    products = np.empty(len(vectors))
    for i in range(len(vectors)):
        products[i] = dot(vectors[i], other)
    return products


@compiled
def combine(weights: Floats, vectors: Floats) -> Floats:
    """weights @ vectors."""
    result = np.zeros(vectors.shape[1])
    for i in range(len(vectors)):
        if weights[i] != 0:
            add_multiple(result, weights[i], vectors[i])
    return result


@compiled
def small_gram(vectors: Floats, weights: Floats) -> Floats:
    """The lower triangle of vectors @ diag(weights) @ vectors.T."""
    count, length = vectors.shape
    product, weighted, tile = np.zeros((count, count)), np.zeros((4, min(length, _STRETCH))), np.empty((4, 4))
    for start in range(0, length, _STRETCH):
        size, shares = min(_STRETCH, length - start), weights[start:]
        for i in range(0, count, 4):
            height = min(4, count - i)
            for row in range(height):
                source, target = vectors[i + row, start:], weighted[row]
                for t in range(size):
                    target[t] = source[t] * shares[t]
            for j in range(0, i + 1, 4):
                _sixteen_dots(weighted, ZERO, vectors, j, start, size, tile)
                for row in range(height):
                    for column in range(min(4, count - j)):
                        product[i + row, j + column] += tile[row, column]
    return product


@compiled
def small_cholesky(matrix: Floats, lower: Floats) -> bool:
    """Write the factor of a matrix's lower triangle into `lower`, and say whether it has one."""
    size, tile = len(matrix), np.empty((4, 4))
    for left in range(0, size, 4):
        for top in range(left, size, 4):
            _sixteen_dots(lower, top, lower, left, ZERO, left, tile)
            for j in range(left, min(left + 4, size)):
                for i in range(max(top, j), min(top + 4, size)):
                    rest = matrix[i, j] - tile[i - top, j - left]
                    for k in range(left, j):
                        rest -= lower[i, k] * lower[j, k]
                    if i > j:
                        lower[i, j] = rest / lower[j, j]
                    elif rest > 0:
                        lower[j, j] = np.sqrt(rest)
                    else:
                        return False
    return True


@compiled
def substitute(lower: Floats, right: Floats) -> Floats:
    """The x with lower @ lower.T @ x = right."""
    x = np.empty(len(lower))
    for i in range(len(x)):
        x[i] = (right[i] - dot(x[:i], lower[i])) / lower[i, i]
    for i in range(len(x) - 1, -1, -1):
        x[i] /= lower[i, i]
        add_multiple(x[:i], -x[i], lower[i])
    return x


@reducing
def _sixteen_dots(a: Floats, i: int, b: Floats, j: int, start: int, size: int, out: Floats) -> None:
    """out = a[i:i + 4, :size] @ b[j:j + 4, start:start + size].T, with the last row in place of missing ones.

    The sums are spelt out so that they stay in registers.
    """
    last_a, last_b = len(a) - 1, len(b) - 1
    a0, a1, a2, a3 = a[i], a[min(i + 1, last_a)], a[min(i + 2, last_a)], a[min(i + 3, last_a)]
    b0, b1 = b[j, start:], b[min(j + 1, last_b), start:]
    b2, b3 = b[min(j + 2, last_b), start:], b[min(j + 3, last_b), start:]
    s00 = s01 = s02 = s03 = s10 = s11 = s12 = s13 = s20 = s21 = s22 = s23 = s30 = s31 = s32 = s33 = 0.0
    for t in range(size):
        x0, x1, x2, x3, z0, z1, z2, z3 = a0[t], a1[t], a2[t], a3[t], b0[t], b1[t], b2[t], b3[t]
        s00, s01, s02, s03 = s00 + x0 * z0, s01 + x0 * z1, s02 + x0 * z2, s03 + x0 * z3
        s10, s11, s12, s13 = s10 + x1 * z0, s11 + x1 * z1, s12 + x1 * z2, s13 + x1 * z3
        s20, s21, s22, s23 = s20 + x2 * z0, s21 + x2 * z1, s22 + x2 * z2, s23 + x2 * z3
        s30, s31, s32, s33 = s30 + x3 * z0, s31 + x3 * z1, s32 + x3 * z2, s33 + x3 * z3
    out[0, 0], out[0, 1], out[0, 2], out[0, 3] = s00, s01, s02, s03
    out[1, 0], out[1, 1], out[1, 2], out[1, 3] = s10, s11, s12, s13
    out[2, 0], out[2, 1], out[2, 2], out[2, 3] = s20, s21, s22, s23
    out[3, 0], out[3, 1], out[3, 2], out[3, 3] = s30, s31, s32, s33
