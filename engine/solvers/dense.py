"""Dense linear algebra in pieces that are short enough for Stop to be prompt.

Compiled callers, whose matrices are small, get the loops of `loops.py` under the same names.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from engine.core.arrays import Floats
from engine.core.compiled import either_way, when_compiled
from engine.core.monitor import Monitor
from engine.core.threads import blocks, spread
from engine.solvers.loops import small_cholesky, small_gram, substitute

_PIECE_FLOPS = 1e9
_PANEL = 256
_STRETCH = 4096
_LIFTS = (1e-15, 1e-13, 1e-11, 1e-9, 1e-7, 1e-5, 1e-3, 1.0)


def gram(vectors: Floats, monitor: Monitor, weights: Floats | None = None) -> Floats:
    """vectors @ diag(weights) @ vectors.T. Compiled callers get only its lower triangle."""
    count, length = vectors.shape
    roots = None if weights is None else np.sqrt(weights)

    def stretch(columns: slice) -> Floats:
        monitor.check()
        return vectors[:, columns] if roots is None else vectors[:, columns] * roots[columns]

    if count * count * length < _PIECE_FLOPS:
        whole = stretch(slice(None))
        return whole @ whole.T
    product, panels = np.zeros((count, count)), blocks(count, _PANEL)
    tiles = [(down, across) for i, down in enumerate(panels) for across in panels[: i + 1]]

    def add(part: Floats, tile: tuple[slice, slice]) -> None:
        monitor.check()
        down, across = tile
        product[down, across] += part[down] @ part[across].T
        product[across, down] = product[down, across].T

    for columns in blocks(length, min(_STRETCH, 10_000_000 // count)):
        spread(partial(add, stretch(columns)), tiles)
    return product


@when_compiled(gram)
def _compiled_gram(vectors: Floats, monitor: Monitor, weights: Floats) -> Floats:
    return small_gram(vectors, weights)


@either_way
def cholesky(matrix: Floats, monitor: Monitor) -> Floats:
    """The lower factor of a positive semi-definite matrix, which is overwritten. It starts with NaN if none exists.

    Rounding can leave the matrix barely indefinite, so its diagonal is raised until Cholesky succeeds.
    """
    lower = np.zeros(matrix.shape)
    for lift in _LIFTS:
        for i in range(len(matrix)):
            matrix[i, i] *= 1 + lift
        if _try_cholesky(matrix, lower, monitor):
            return lower
    lower[0, 0] = np.nan
    return lower


def factorise(matrix: Floats, monitor: Monitor) -> Callable[[Floats], Floats]:
    """The solver of a positive semi-definite system. The matrix is overwritten."""
    lower = cholesky(matrix, monitor)
    if np.isnan(lower[0, 0]):
        raise np.linalg.LinAlgError("the system is not positive definite")
    return lambda right: substitute(lower, np.array(right))


def _try_cholesky(matrix: Floats, lower: Floats, monitor: Monitor) -> bool:
    size = len(matrix)
    if size <= 3 * _PANEL:
        return small_cholesky(matrix, lower)

    def fill(panel: slice, inverse: Floats, rows: slice) -> None:
        monitor.check()
        lower[rows, panel] = remainder(rows, panel) @ inverse.T

    def remainder(rows: slice, panel: slice) -> Floats:
        return matrix[rows, panel] - lower[rows, : panel.start] @ lower[panel, : panel.start].T

    panels = blocks(size, _PANEL)
    for place, panel in enumerate(panels):
        corner = np.zeros((panel.stop - panel.start,) * 2)
        if not small_cholesky(remainder(panel, panel), corner):
            return False
        lower[panel, panel] = corner
        spread(partial(fill, panel, np.linalg.inv(corner)), panels[place + 1 :])
    return True


@when_compiled(_try_cholesky)
def _compiled_cholesky(matrix: Floats, lower: Floats, monitor: Monitor) -> bool:
    return small_cholesky(matrix, lower)
