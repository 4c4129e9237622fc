"""Dense linear algebra in pieces that are short enough for Stop to be prompt."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from engine.core.arrays import Floats
from engine.core.monitor import Monitor
from engine.core.threads import spread

_PIECE_FLOPS = 1e9
_PANEL = 256


@cache
def lapack() -> Any:
    """Loaded on first use, so that the window need not wait for scipy."""
    from scipy.linalg import lapack

    return lapack


def gram(vectors: Floats, monitor: Monitor) -> Floats:
    """vectors @ vectors.T."""
    count, length = vectors.shape
    if count * count * length < _PIECE_FLOPS:
        return vectors @ vectors.T
    product = np.zeros((count, count), dtype=vectors.dtype)
    tiles = [slice(start, start + _PANEL) for start in range(0, count, _PANEL)]

    def fill(tile: tuple[slice, slice]) -> None:
        down, across = tile
        for start in range(0, length, 8192):
            monitor.check()
            part = vectors[:, start : start + 8192]
            product[down, across] += part[down] @ part[across].T
        product[across, down] = product[down, across].T

    spread(fill, [(down, across) for i, down in enumerate(tiles) for across in tiles[: i + 1]])
    return product


def factorise(matrix: Floats, monitor: Monitor) -> Callable[[Floats], Floats]:
    """The solver of a positive semi-definite system. The matrix is overwritten.

    Rounding can leave it barely indefinite, so its diagonal is raised until Cholesky succeeds.
    """
    diagonal = np.einsum("ii->i", matrix)
    for lift in (1e-15, 1e-13, 1e-11, 1e-9, 1e-7, 1e-5, 1e-3, 1.0):
        diagonal *= 1 + lift
        try:
            upper = _cholesky(matrix, monitor).T
        except np.linalg.LinAlgError:
            continue
        return lambda right: lapack().dpotrs(upper, right)[0]
    raise np.linalg.LinAlgError("the system is not positive definite")


def _cholesky(matrix: Floats, monitor: Monitor) -> Floats:
    size = len(matrix)
    if size <= 3 * _PANEL:
        return np.linalg.cholesky(matrix)
    lower = np.zeros_like(matrix)
    for start in range(0, size, _PANEL):
        panel, done = slice(start, start + _PANEL), slice(0, start)
        corner = np.linalg.cholesky(matrix[panel, panel] - lower[panel, done] @ lower[panel, done].T)
        lower[panel, panel] = corner
        inverse = lapack().dtrtri(corner, lower=True)[0]

        def fill(rows: slice, panel: slice = panel, done: slice = done, inverse: Floats = inverse) -> None:
            monitor.check()
            lower[rows, panel] = (matrix[rows, panel] - lower[rows, done] @ lower[panel, done].T) @ inverse.T

        spread(fill, [slice(row, row + _PANEL) for row in range(start + _PANEL, size, _PANEL)])
    return lower
