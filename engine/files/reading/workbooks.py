"""xlsx, xls and ods workbooks."""

import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from engine.core.arrays import Ints
from engine.core.errors import InputError
from engine.core.limits import MAX_BYTES, require_within
from engine.core.monitor import Monitor
from engine.files.reading.cells import text_array
from engine.files.reading.decimals import decide_decimal, measured
from engine.files.reading.grid import Grid, columns_of, make_grid, require_grid_size
from engine.files.reading.header import HEAD_ROWS, find_header
from engine.files.reading.names import folded, unique_names
from engine.files.reading.options import ReadOptions
from engine.files.reading.tagged import is_tagged

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_BATCH_CELLS = 20_000
_POINT = "\ue000"  # stands for the point of a cell that holds a real number, until the mark is known


def read_workbook(data: bytes, options: ReadOptions, monitor: Monitor) -> Grid:
    try:
        members = _checked_members(data) if data.startswith(SIGNATURES[0]) else []
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        excel = "content.xml" not in members  # calamine knows the merged cells of those formats only
        load = partial(book.get_sheet_by_name, load_merged_cells=excel)
        sheet = _choose_sheet(book, load, options.sheet, monitor)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"This is not a workbook that can be read ({error}). Is it damaged or locked?"
        ) from error
    if sheet.start is None:
        raise InputError(f"The sheet “{sheet.name}” is empty.")
    require_grid_size(sheet.height, sheet.width)
    head = [
        [_text(cell).replace(_POINT, ".") for cell in row]
        for row in islice(sheet.iter_rows(), max(HEAD_ROWS, options.header_row or 0))
    ]
    header = find_header(head, options.header_row)
    rows = islice(sheet.iter_rows(), header.body, None)
    batches: list[list[pa.Array]] = []
    size = max(10, _BATCH_CELLS // sheet.width)
    while batch := list(islice(rows, size)):
        monitor.report(len(batches) * size / sheet.height, "Reading")
        batches.append(
            [text_array([_text(cell) for cell in column]) for column in zip_longest(*batch, fillvalue="")]
        )
    body = columns_of(batches)
    if excel:
        _fill_merged(body, sheet, header.body)
    decimal = options.decimal or (
        "."
        if is_tagged(header.names)
        else decide_decimal(
            measured(dict(zip(unique_names(header.names + [""] * len(body)), body, strict=False)))
        )
    )
    body = [pc.replace_substring(column, _POINT, decimal) for column in body]
    grid = make_grid(header, body, replace(options, sheet=sheet.name, decimal=decimal), monitor)
    return replace(grid, sheets=tuple(book.sheet_names))


def _fill_merged(body: list[pa.Array], sheet: CalamineSheet, first_row: int) -> None:
    """A cell that is merged down a column, as a class often is, belongs to each of its rows."""
    sources: dict[int, Ints] = {}
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        place, row = left - (sheet.start or (0, 0))[1], top - first_row
        if left == right and 0 <= place < len(body) and 0 <= row < len(body[0]):
            sources.setdefault(place, np.arange(len(body[0])))[row : bottom - first_row + 1] = row
    for place, rows in sources.items():
        body[place] = body[place].take(rows)


def _checked_members(data: bytes) -> list[str]:
    """The names inside a zipped workbook, which must be within the limits once it is unpacked."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        require_within(
            sum(member.file_size for member in archive.infolist()), MAX_BYTES, "bytes after unpacking"
        )
        for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/sheet")):
            with archive.open(name) as member:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', member.read(4000))
            if corner:
                columns = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(corner[1])))
                require_grid_size(int(corner[2]), columns)
        return archive.namelist()


def _choose_sheet(
    book: CalamineWorkbook, load: Callable[[str], CalamineSheet], wanted: str | None, monitor: Monitor
) -> CalamineSheet:
    """The named sheet, or else the one with the most numbers."""
    names = book.sheet_names
    if wanted is not None:
        named = [name for name in names if folded(name) == folded(wanted)]
        if not named:
            raise InputError(f"There is no sheet “{wanted}”. The sheets are: {', '.join(names)}.")
        return load(named[0])

    def numbers(sheet: CalamineSheet) -> float:
        monitor.check()
        rows = list(islice(sheet.iter_rows(), HEAD_ROWS)) if sheet.start else [[]]
        found = sum(bool(re.match(r"\W{0,2}\d", str(cell))) for row in rows for cell in row[:200])
        return found * sheet.total_height / len(rows)

    shown = [sheet.name for sheet in book.sheets_metadata if str(sheet.visible).endswith(".Visible")]
    return max(map(load, shown or names), key=numbers)


def _text(cell: Any) -> str:
    if type(cell) is float:
        return repr(cell).removesuffix(".0").replace(".", _POINT)
    return str(cell).upper() if type(cell) is bool else str(cell)
