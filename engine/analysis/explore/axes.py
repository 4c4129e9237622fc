"""The principal axes of a cloud of rows."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats, Frozen, Ints
from engine.core.monitor import Monitor
from engine.core.threads import blocks

_LARGEST_SIDE = 600
_BLOCK_WORK = 2e8
_FILL_PASSES = 12


@dataclass(frozen=True, eq=False)
class Axes(Frozen):
    """Orthonormal `directions` (p, k), by falling sum of `squares` (k,) over the `rows` that gave them."""

    directions: Floats
    squares: Floats
    rows: Ints


def row_blocks(count: int, work_per_row: int) -> list[slice]:
    """Blocks that each take a few milliseconds, at that many multiplications a row."""
    return blocks(count, int(_BLOCK_WORK / max(work_per_row, 100)))


def principal_axes(centred: Floats, monitor: Monitor, rows: Ints | None = None) -> Axes:
    """Of `rows` (all by default) of a matrix (n, p). One that is both long and wide is sampled."""
    rows = np.arange(len(centred)) if rows is None else rows
    width = centred.shape[1]
    if min(len(rows), width) > _LARGEST_SIDE:
        rows = np.sort(np.random.default_rng(0).choice(rows, _LARGEST_SIDE, replace=False))
    if width <= len(rows):
        scatter = np.zeros((width, width))
        for block in row_blocks(len(rows), width**2):
            monitor.check()
            part = centred[rows[block]]
            scatter += part.T @ part
        squares, directions = np.linalg.eigh(scatter)
    else:
        part = centred[rows]
        squares, weights = np.linalg.eigh(part @ part.T)
        monitor.check()
        directions = part.T @ weights
    kept = np.flatnonzero(squares > 1e-12 * squares.max(initial=0))[::-1]
    directions = directions[:, kept] / np.linalg.norm(directions[:, kept], axis=0)
    # An axis has no sign of its own. This one is the same on every machine.
    largest = np.abs(directions).argmax(axis=0)
    return Axes(directions * np.sign(directions[largest, np.arange(len(kept))]), squares[kept], rows)


def filled(centred: Floats, monitor: Monitor) -> Floats:
    """The matrix with each NaN replaced by what the rest of its row suggests.

    A column's mean would do harm: where features go together, it puts the row off their common line.
    """
    blank = np.isnan(centred)
    if not blank.any():
        return centred
    values = np.where(blank, 0, centred)
    axes = principal_axes(values, monitor)
    if not len(axes.squares):
        return values
    directions, squares = axes.directions[:, :30], axes.squares[:30]
    trust = squares / (squares + 0.3 * axes.squares.sum() / values.shape[1])
    gappy = np.flatnonzero(blank.any(axis=1))
    for block in row_blocks(len(gappy), 10 * _FILL_PASSES * directions.size):
        monitor.check()
        part, gaps = values[gappy[block]], blank[gappy[block]]
        for _ in range(_FILL_PASSES):
            part = np.where(gaps, (part @ directions * trust) @ directions.T, part)
        values[gappy[block]] = part
    return values
