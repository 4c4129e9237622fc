"""A sheet of any workbook as columns of text, without its empty stretches."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from python_calamine import CellError

from engine.core.arrays import Floats, Ints
from engine.core.errors import InputError
from engine.core.limits import MAX_BYTES, MAX_CELLS, require_within
from engine.core.monitor import Monitor
from engine.core.threads import blocks
from engine.files.reading.cells import text_array
from engine.files.reading.grid import columns_of
from engine.files.reading.header import HEAD_ROWS
from engine.files.reading.sizes import require_grid_size

POINT = "\x01"
"""Stands for the point of a cell that holds a real number, until the sheet's decimal mark is known."""

_SMALL_AREA = 5_000_000
_SPARSEST = 10


class TooLargeError(InputError):
    """A sheet is past the limits. Others in its workbook may not be."""


class Merge(NamedTuple):
    """A cell that is merged down a column. `bottom` is its last row."""

    column: int
    top: int
    bottom: int


@dataclass(frozen=True, eq=False)
class Page:
    """`texts[j][i]` is the cell in the sheet's row `rows[i]` and column `columns[j]`, counted from 0.

    `hidden_rows`, `hidden_columns` and `merges` also count as the sheet does.
    """

    name: str
    texts: list[pa.Array]
    rows: Ints
    columns: Ints
    hidden_rows: Ints
    hidden_columns: Ints
    merges: Sequence[Merge]


class Book(Protocol):
    """`sheets` says of each sheet's name whether the sheet is shown."""

    sheets: dict[str, bool]

    def page(self, name: str, monitor: Monitor) -> Page: ...


@contextmanager
def judging_size() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise TooLargeError(str(error)) from error


def require_sheet_size(rows: int, columns: int, cells: int) -> None:
    """Judge a sheet by its cells that hold something, and by the rows and columns that have any."""
    with judging_size():
        require_within(cells, MAX_CELLS, "cells")
        require_grid_size(rows, columns)
    if is_sparse(rows * columns, cells):
        raise TooLargeError(
            f"{cells:,} cells lie scattered over {rows:,} rows and {columns:,} columns, which is no table."
        )


def require_unpacked_size(size: int) -> None:
    with judging_size():
        require_within(size, MAX_BYTES, "bytes after unpacking")


def is_sparse(area: int, cells: int) -> bool:
    """Whether a rectangle would take far more memory than the cells in it that hold something."""
    return area > _SMALL_AREA and area > _SPARSEST * cells


def rows_to_keep(filled: Ints) -> Ints:
    """The rising `filled` rows, and the empty ones that mean something.

    Those at the top keep the header's number true, and one after a row sets a note apart from the table.
    """
    if not len(filled):
        return filled
    keep = np.zeros(filled[-1] + 1, dtype=bool)
    keep[:HEAD_ROWS] = keep[filled] = keep[filled[:-1] + 1] = True
    return np.flatnonzero(keep)


def percent_factor(number_format: str) -> int:
    """What an Excel format multiplies by before it adds a percent sign, or 0 if it adds none.

    A sign that is quoted or escaped is only a label, so 5 is then shown as 5%.
    """
    pieces = re.findall(r'"[^"]*"|[\\_*].|.', number_format)
    if "%" in pieces:
        return 100
    return 1 if any("%" in piece and piece[0] in '"\\' for piece in pieces) else 0


def percent_text(shown: float) -> str:
    return f"{shown:.15g}%".replace(".", POINT)


def row_blocks(rows: int, columns: int) -> list[slice]:
    """Each is a few hundredths of a second of work."""
    return blocks(rows, max(30, 40_000 // max(columns, 1)))


def text_columns(values: Iterable[NDArray[Any]]) -> list[pa.Array]:
    """From blocks (m, p) of Python values, one under another."""
    batches = []
    for block in values:
        cells, height = _texts(block.ravel(order="F")), len(block)
        batches.append([cells.slice(top, height) for top in range(0, len(cells), height)])
    return columns_of(batches)


def swapped(texts: pa.Array, old: str, new: str) -> pa.Array:
    """With one ASCII sign in place of another. That moves no cell, so the bytes are changed all at once."""
    valid, offsets, data = texts.buffers()
    changed = pa.py_buffer(data.to_pybytes().replace(old.encode(), new.encode()))
    return pa.Array.from_buffers(pa.string(), len(texts), [valid, offsets, changed], offset=texts.offset)


def _texts(values: NDArray[Any]) -> pa.Array:
    real = np.fromiter(map(type, values.tolist()), dtype=object, count=len(values)) == np.array(float)
    others = text_array([value if type(value) is str else _text(value) for value in values[~real].tolist()])
    numbers = _number_texts(values[real].astype(float))
    places = np.where(real, np.cumsum(real), len(numbers) + np.cumsum(~real)) - 1
    return pa.concat_arrays([numbers, others]).take(places)


def _number_texts(numbers: Floats) -> pa.Array:
    texts = pa.array(numbers).cast(pa.string())
    # Arrow would write a long whole number, such as a barcode, with an exponent.
    long = (np.abs(numbers) >= 1e9) & (np.abs(numbers) < 1e16) & (numbers == np.floor(numbers))
    if long.any():
        texts = pc.replace_with_mask(texts, long, pa.array(numbers[long].astype(np.int64)).cast(pa.string()))
    return swapped(texts, ".", POINT)


def _text(value: Any) -> str:
    if isinstance(value, CellError):
        return value.value
    return str(value).upper() if type(value) is bool else str(value)
