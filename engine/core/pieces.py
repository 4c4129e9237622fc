"""Passes over a large table, in pieces that are short enough for Stop to be prompt."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from engine.core.arrays import Floats
from engine.core.monitor import SILENT, Monitor
from engine.core.threads import blocks, promptly
from engine.core.triangles import Triangles

R = TypeVar("R")

_BLOCK_CELLS = 500_000
_LONG_CELLS = 1_500_000


def row_blocks(shape: tuple[int, ...]) -> list[slice]:
    """Slices of a table's rows that are short enough to stop between."""
    return blocks(shape[0], _BLOCK_CELLS // max(shape[1], 1))


def by_row_blocks(change: Callable[[Triangles], Triangles], cells: Triangles, monitor: Monitor) -> Triangles:
    """`change(cells)` for a change that takes each row by itself, in pieces that can be stopped between."""
    parts = row_blocks(cells.shape)
    if len(parts) < 2:
        return change(cells)
    low = mode = high = np.empty(0)
    for rows in parts:
        monitor.check()
        part = change(cells[rows])
        if rows.start == 0:
            low = mode = high = np.empty((len(cells), part.shape[1]))
        if low is mode and not part.shared:
            low, high = np.empty_like(mode), np.empty_like(mode)
            low[: rows.start] = high[: rows.start] = mode[: rows.start]
        mode[rows] = part.mode
        if low is not mode:
            low[rows], high[rows] = part.low, part.high
    return Triangles(low, mode, high)


def stoppable(work: Callable[[Monitor], R], shape: tuple[int, ...], monitor: Monitor) -> R:
    """`work(monitor)` on a table of this shape. Stop is prompt even where one of its steps is not."""
    is_long = shape[0] * (shape[1] + 20) > _LONG_CELLS
    return promptly(work, monitor) if is_long and monitor.cancelled is not SILENT.cancelled else work(monitor)


def transposed(points: Floats, monitor: Monitor) -> Floats:
    """A copy (p, n) in which each column's values lie together."""
    columns = np.empty(points.shape[::-1])
    for rows in blocks(len(points), 100_000 // max(points.shape[1], 1) + 64):
        monitor.check()
        columns[:, rows] = points[rows].T
    return columns
