"""Censored cells, which say only that the value is under or over what could be measured."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from engine.core.arrays import Bools, Floats
from engine.core.table import NumberColumn, Problem
from engine.core.triangles import Triangles

CENSORED = (Problem.NO_LIMIT, Problem.ABOVE_RANGE)
_STATED_LIMIT = re.compile(r"[>≥]=?\s*(-?\d+(?:[.,]\d+)?(?:[eE][+-]?\d{1,2})?)")


def under_limit(limit: Floats) -> Triangles:
    """A value somewhere between 0 and each limit."""
    return Triangles(0 * limit, limit / 2, limit)


def is_under_limit(cells: Triangles) -> Bools:
    """Which cells have the shape that `under_limit` gives."""
    return (cells.low == 0) & (cells.high > 0) & (cells.mode == cells.high / 2)


def detected_range(cells: Triangles) -> tuple[float, ...]:
    """The least and the greatest value that was detected among cells (n,), or () if they are all blank.

    Zero is no detection, unless the column goes below it. With no detection, stated limits stand in.
    """
    values = cells.mode if cells.shared else cells.mode[~is_under_limit(cells)]
    if np.isnan(values).all():
        values = cells.high
    if np.isnan(values).all():
        return ()
    least, greatest = np.nanmin(values), np.nanmax(values)
    if least == 0 < greatest:
        least = values[values > 0].min()
    return float(least), float(greatest)


def place_censored(
    column: NumberColumn, kinds: Collection[Problem] = CENSORED, rows: Bools | None = None
) -> NumberColumn:
    """Cells with those problems become triangles just outside the detected range, and are marked no more.

    The range is the source's, where a model gave it one, and otherwise that of the column's `rows` (n,), or of all.
    """
    if not column.problems.any():
        return column
    marked = np.isin(column.problems, list(kinds))
    if not marked.any():
        return column
    own = column.cells if rows is None else column.cells[rows]
    least, greatest = column.source.detected or detected_range(own) or (0.0, 0.0)
    step = (greatest - least) / 2 or abs(greatest) / 10 or 1.0
    low, mode, high = (part.copy() for part in (column.cells.low, column.cells.mode, column.cells.high))

    below = marked & (column.problems == Problem.NO_LIMIT)
    floor = 0.0 if least >= 0 else least - step
    low[below], mode[below], high[below] = floor, (floor + least) / 2, least

    above = np.flatnonzero(marked & ~below)
    written = [""] * len(above) if column.texts is None else column.texts[above]
    start = np.maximum(greatest, [_stated_limit(text) for text in written])
    low[above], mode[above], high[above] = start, start + step / 2, start + step

    problems = np.where(marked, Problem.NONE, column.problems).astype(np.uint8)
    texts = np.where(marked, "", column.texts) if column.texts is not None and problems.any() else None
    return replace(column, cells=Triangles(low, mode, high), problems=problems, texts=texts)


def _stated_limit(text: str) -> float:
    match = _STATED_LIMIT.match(text)
    return float(match[1].replace(",", ".")) if match else -np.inf
