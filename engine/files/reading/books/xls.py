"""Excel's workbooks from before 2007. xlrd, unlike calamine, gives their formats and hidden rows."""

import io
from collections.abc import Iterator
from typing import Any

import numpy as np
import xlrd
from numpy.typing import NDArray

from engine.core.arrays import Ints
from engine.core.monitor import Monitor
from engine.files.reading.books.page import (
    Merge,
    Page,
    percent_factor,
    percent_text,
    row_blocks,
    rows_to_keep,
    text_columns,
)

_EMPTY = (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK)


class XlsBook:
    """A sheet has at most 65,536 rows and 256 columns, so none is past the limits."""

    def __init__(self, data: bytes) -> None:
        book = self._book = xlrd.open_workbook(
            file_contents=data,
            logfile=io.StringIO(),
            formatting_info=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,  # instruments write sloppy sector tables, which Excel accepts
        )
        self.sheets = {sheet.name: not sheet.visibility for sheet in book.sheets()}
        formats = {key: each.format_str or "" for key, each in book.format_map.items()}
        self._factors = {
            style.xf_index: percent_factor(formats.get(style.format_key, "")) for style in book.xf_list
        }

    def page(self, name: str, monitor: Monitor) -> Page:
        sheet = self._book.sheet_by_name(name)
        filled = np.zeros((sheet.nrows, sheet.ncols), dtype=bool)
        for row in range(sheet.nrows):
            monitor.check()
            filled[row, : sheet.row_len(row)] = [kind not in _EMPTY for kind in sheet.row_types(row)]
        rows, columns = rows_to_keep(np.flatnonzero(filled.any(axis=1))), np.flatnonzero(filled.any(axis=0))
        hidden_rows, hidden_columns = (
            np.array([place for place, looks in each.items() if looks.hidden], dtype=np.int64)
            for each in (sheet.rowinfo_map, sheet.colinfo_map)
        )
        merges = [Merge(left, top, below - 1) for top, below, left, _ in sheet.merged_cells]
        texts = text_columns(self._values(sheet, rows, columns, monitor))
        return Page(name, texts, rows, columns, hidden_rows, hidden_columns, merges)

    def _values(self, sheet: Any, rows: Ints, columns: Ints, monitor: Monitor) -> Iterator[NDArray[Any]]:
        for part in row_blocks(len(rows), sheet.ncols):
            monitor.report(part.start / len(rows), "Reading")
            block = np.full((len(rows[part]), sheet.ncols), "", dtype=object)
            for line, row in zip(block, rows[part].tolist(), strict=True):
                line[: sheet.row_len(row)] = [self._shown(cell) for cell in sheet.row(row)]
            yield block[:, columns]

    def _shown(self, cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_NUMBER and self._factors.get(cell.xf_index):
            return percent_text(cell.value * self._factors[cell.xf_index])
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < 2_900_000:
            moment = xlrd.xldate_as_datetime(cell.value, self._book.datemode)
            if cell.value < 1:
                return moment.time()
            return moment if cell.value % 1 else moment.date()
        return cell.value
