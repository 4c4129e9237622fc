"""From a workbook to a grid: which sheet, and what its hidden and merged cells mean."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.arrays import Bools, Ints
from engine.core.errors import CancelledError, InputError
from engine.core.monitor import SILENT, Monitor
from engine.files.reading.books import ods, xlsx
from engine.files.reading.books.page import POINT, Book, Page, TooLargeError, judging_size, swapped
from engine.files.reading.cells import byte_range, text_array
from engine.files.reading.decimals import decide_decimal, measured
from engine.files.reading.grid import Grid, make_grid
from engine.files.reading.header import HEAD_ROWS, find_header
from engine.files.reading.names import folded, unique_names
from engine.files.reading.options import ReadOptions
from engine.files.reading.sizes import require_size_by_head
from engine.files.reading.tagged import is_tagged

_ZIP, _COMPOUND_FILE = SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TRUTH_VALUES = ("FALSE", "TRUE")
_FEWEST_NUMBERS = 20  # a sheet with fewer is a cover or a note
_CALCULATE = "Open the workbook in a spreadsheet program, let it calculate, and save it."


def read_workbook(data: bytes, options: ReadOptions, monitor: Monitor) -> Grid:
    with _damage_reported():
        book = _open(data, monitor.part(0, 0.5))
        if options.sheet is None:
            page, notes = _fullest_page(book, monitor)
        else:
            page, notes = book.page(_sheet_called(book, options.sheet), monitor), []
    if not page.texts:
        raise InputError(f"The sheet “{page.name}” is empty.")
    grid = _grid_of(page, replace(options, sheet=page.name), monitor)
    return replace(grid, sheets=tuple(book.sheets), notes=(*grid.notes, *notes))


@contextmanager
def _damage_reported() -> Iterator[None]:
    """Damage surfaces as any kind of error, and a panic in calamine is not even an `Exception`."""
    try:
        yield
    except (InputError, CancelledError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        raise InputError(
            f"This is not a workbook that can be read ({error}). Is it damaged or locked?"
        ) from error


def _open(data: bytes, monitor: Monitor) -> Book:
    if data.startswith(_COMPOUND_FILE):
        from engine.files.reading.books.xls import XlsBook  # xlrd is seldom needed

        return XlsBook(data)
    archive = zipfile.ZipFile(io.BytesIO(data))
    if ods.CONTENT in archive.namelist():
        return ods.OdsBook(archive, _judge_head, monitor)
    if xlsx.WORKBOOK in archive.namelist():
        return xlsx.XlsxBook(data, archive, _judge_head)
    raise InputError("This is not a workbook that can be read. Save it as xlsx, xls or ods, or unpack it.")


def _judge_head(page: Page) -> None:
    head = _grid_of(page, ReadOptions(decimal="."), SILENT)
    with judging_size():
        require_size_by_head(head, len(head))


def _sheet_called(book: Book, wanted: str) -> str:
    if wanted in book.sheets:
        return wanted
    for name in book.sheets:
        if folded(name) == folded(wanted):
            return name
    raise InputError(f"There is no sheet “{wanted}”. The sheets are: {', '.join(book.sheets)}.")


def _fullest_page(book: Book, monitor: Monitor) -> tuple[Page, list[str]]:
    """The sheet with the most numbers, and a note for each that is too large to be looked at."""
    names = [name for name, shown in book.sheets.items() if shown] or list(book.sheets)
    best, most, refusals = None, -1.0, []
    for place, name in enumerate(names):
        try:
            page = book.page(name, monitor.part(place / len(names), (place + 1) / len(names)))
        except TooLargeError as error:
            refusals.append(f"The sheet “{name}” is not read. {error}")
            continue
        if (numbers := _count_numbers(page)) > most:
            best, most = page, numbers
    if refusals and most < _FEWEST_NUMBERS:
        raise InputError(refusals[0])
    if best is None:
        raise InputError("This workbook has no sheet of cells.")
    return best, refusals


def _count_numbers(page: Page) -> float:
    """Estimated from the first rows."""
    if not page.texts:
        return 0
    head = pa.concat_arrays([column[: 2 * HEAD_ROWS] for column in page.texts])
    found = pc.sum(pc.match_substring_regex(head, r"^\W{0,2}\d")).as_py()
    return found * len(page.rows) / min(len(page.rows), 2 * HEAD_ROWS)


def _grid_of(page: Page, options: ReadOptions, monitor: Monitor) -> Grid:
    given = options.header_row
    if given and given > HEAD_ROWS:  # further down, a page lacks the sheet's empty rows
        given = int(np.searchsorted(page.rows, given - 1)) + 1
    first_cells = (column[: max(HEAD_ROWS, given or 0)].to_pylist() for column in page.texts)
    head = [[cell.replace(POINT, ".") for cell in row] for row in zip(*first_cells, strict=True)]
    header = find_header(head, given)
    rows = page.rows[header.body :]
    # Copied, because a slice would keep the header's bytes, and `byte_range` would see them.
    body = [pa.concat_arrays([column[header.body :]]) for column in page.texts]
    body = _merged_down(page, body, rows)
    decimal = options.decimal or _decimal_of(header.names, body)
    body = [swapped(column, POINT, decimal) for column in body]
    hidden = np.isin(rows, page.hidden_rows)
    grid = make_grid(header, body, replace(options, decimal=decimal), monitor, hidden)
    hidden_columns = np.isin(page.columns, page.hidden_columns)
    places = dict(zip(grid.columns, grid.places, strict=True))
    return replace(
        grid,
        options=replace(grid.options, header_row=options.header_row or grid.options.header_row),
        notes=(*grid.notes, *_hidden_note(body, rows, hidden), *([] if grid.tagged else _formula_note(grid))),
        left_out={name: "it is hidden in the workbook" for name in places if hidden_columns[places[name]]},
        categories={name: _TRUTH_VALUES for name, column in grid.columns.items() if _is_true_false(column)},
    )


def _decimal_of(names: list[str], body: list[pa.Array]) -> str:
    """The mark of the numbers that were typed as text."""
    if is_tagged(names):
        return "."
    return decide_decimal(measured(dict(zip(unique_names(names + [""] * len(body)), body, strict=False))))


def _has_text(body: Sequence[pa.Array]) -> Bools:
    return np.any([np.asarray(pc.binary_length(column)) > 0 for column in body], axis=0)


def _merged_down(page: Page, body: list[pa.Array], rows: Ints) -> list[pa.Array]:
    """A cell that is merged down a column, as a class often is, belongs to each row that holds anything."""
    places = {column: place for place, column in enumerate(page.columns.tolist())}
    own, sources = np.arange(len(rows)), dict[int, Ints]()
    for merge in page.merges:
        top, end = np.searchsorted(rows, [merge.top, merge.bottom + 1])
        if merge.column in places and end - top > 1 and rows[top] == merge.top:
            if places[merge.column] not in sources:
                sources[places[merge.column]] = own.copy()
            sources[places[merge.column]][top:end] = top
    if not sources:
        return body
    filled = _has_text(body)
    return [
        column.take(np.where(filled, sources[place], own)) if place in sources else column
        for place, column in enumerate(body)
    ]


def _hidden_note(body: list[pa.Array], rows: Ints, hidden: Bools) -> list[str]:
    """Names the rows as the sheet does, so that the user can find them there."""
    numbers = rows[hidden & _has_text(body)] + 1 if hidden.any() else ()
    if not len(numbers):
        return []
    noun = "row" if len(numbers) == 1 else "rows"
    more = f" and {len(numbers) - 10:,} more" if len(numbers) > 10 else ""
    return [f"Hidden in the sheet, and so left out: {noun} {', '.join(map(str, numbers[:10]))}{more}."]


def _formula_note(grid: Grid) -> list[str]:
    names = [
        f"“{name}”"
        for name, column in grid.columns.items()
        if byte_range(column)[1] >= ord("=") and pc.any(pc.match_substring_regex(column, "^=[^=]")).as_py()
    ]
    if not names:
        return []
    return [f"Formulas in {', '.join(names)} were never calculated, so they have no values. {_CALCULATE}"]


def _is_true_false(column: pa.Array) -> bool:
    if not ord("T") <= byte_range(column)[1] <= ord("U"):
        return False
    return bool(pc.all(pc.is_in(column, text_array(["", *_TRUTH_VALUES]))).as_py())
