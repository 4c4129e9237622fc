"""xlsx, xls and ods workbooks."""

import io
import re
import zipfile
from dataclasses import replace
from itertools import islice, zip_longest
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from engine.core.errors import InputError
from engine.core.limits import MAX_BYTES, require_within
from engine.core.monitor import Monitor
from engine.files.reading.cells import text_array
from engine.files.reading.decimals import decide_decimal
from engine.files.reading.grid import Grid, columns_of, make_grid, require_grid_size
from engine.files.reading.header import HEAD_ROWS, find_header
from engine.files.reading.names import folded
from engine.files.reading.options import ReadOptions
from engine.files.reading.tagged import is_tagged

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_BATCH_CELLS = 20_000
_POINT = "\ue000"  # stands for the point of a cell that holds a real number, until the mark is known


def read_workbook(data: bytes, options: ReadOptions, monitor: Monitor) -> Grid:
    try:
        if data.startswith(SIGNATURES[0]):
            _require_safe_size(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet = _choose_sheet(book, options.sheet, monitor)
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
    decimal = options.decimal or ("." if is_tagged(header.names) else decide_decimal(body))
    body = [pc.replace_substring(column, _POINT, decimal) for column in body]
    grid = make_grid(header, body, replace(options, sheet=sheet.name, decimal=decimal), monitor)
    return replace(grid, sheets=tuple(book.sheet_names))


def _require_safe_size(data: bytes) -> None:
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


def _choose_sheet(book: CalamineWorkbook, wanted: str | None, monitor: Monitor) -> CalamineSheet:
    """The named sheet, or else the one with the most numbers."""
    names = book.sheet_names
    if wanted is not None:
        named = [name for name in names if folded(name) == folded(wanted)]
        if not named:
            raise InputError(f"There is no sheet “{wanted}”. The sheets are: {', '.join(names)}.")
        return book.get_sheet_by_name(named[0], load_merged_cells=False)

    def numbers(sheet: CalamineSheet) -> float:
        monitor.check()
        rows = list(islice(sheet.iter_rows(), HEAD_ROWS)) if sheet.start else [[]]
        found = sum(bool(re.match(r"\W{0,2}\d", str(cell))) for row in rows for cell in row[:200])
        return found * sheet.total_height / len(rows)

    shown = [sheet.name for sheet in book.sheets_metadata if str(sheet.visible).endswith(".Visible")]
    return max(
        (book.get_sheet_by_name(name, load_merged_cells=False) for name in shown or names), key=numbers
    )


def _text(cell: Any) -> str:
    if type(cell) is float:
        return repr(cell).removesuffix(".0").replace(".", _POINT)
    return str(cell).upper() if type(cell) is bool else str(cell)
