"""Writing sheets as CSV, xlsx, JSON and clipboard text. The user's text stays text in each."""

import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from engine.core.columns import Sheet
from engine.core.errors import InputError
from engine.core.limits import require_within
from engine.core.monitor import SILENT, Monitor
from engine.core.threads import blocks
from engine.files.disk import replacing
from engine.files.reading.cells import text_array
from engine.files.reading.names import unique_names

FORMATS = {".csv": "CSV", ".xlsx": "Excel workbook", ".json": "JSON"}
_FORMULA = r"^\s*[=+\-@]|^[\t\r']"
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_BLOCK_CELLS = 50_000


def write_sheet(path: Path, sheet: Sheet, monitor: Monitor = SILENT) -> None:
    """The format follows the file's ending."""
    writer = {".csv": _write_csv, ".xlsx": _write_xlsx, ".json": _write_json}.get(path.suffix.lower())
    if writer is None:
        raise InputError(f"“{path.name}” must end in one of {', '.join(FORMATS)}.")
    with replacing(path) as file:
        writer(file, sheet, monitor)


def clipboard_text(sheet: Sheet, header: bool = True, monitor: Monitor = SILENT) -> str:
    lines = b"".join(_delimited(sheet, "\t", monitor)).decode()
    return lines if header else lines.partition("\n")[2]


def unescaped(text: str) -> str:
    """Takes off the apostrophe that keeps a spreadsheet from reading text as a formula."""
    return text[1:] if text.startswith("'") and re.match(_FORMULA, text[1:]) else text


def _parts(sheet: Sheet, monitor: Monitor, cells: int = _BLOCK_CELLS) -> Iterator[list[NDArray[Any]]]:
    for rows in blocks(len(sheet), cells // len(sheet.columns)):
        monitor.report(rows.start / len(sheet), "Writing")
        yield [column.values[rows] for column in sheet.columns]


def _as_text(values: NDArray[Any], separator: str) -> pa.Array:
    if values.dtype.kind == "b":
        return pc.if_else(values, "yes", "no")
    if values.dtype.kind != "O":
        return pc.fill_null(pa.array(values, from_pandas=True).cast(pa.string()), "")
    cells = values.tolist()  # a column of numbers holds text where its cells are bad
    texts = text_array(
        [cell if isinstance(cell, str) else repr(cell) if cell == cell else "" for cell in cells]
    )
    risky = pc.and_not(pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _NUMBER))
    texts = pc.if_else(risky, pc.binary_join_element_wise("'", texts, ""), texts)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    # A spreadsheet may split at any of these, and what follows would start a cell of its own.
    return pc.if_else(
        pc.match_substring_regex(texts, '["\r\n\t]' if separator == "\t" else '["\r\n\t,;]'), quoted, texts
    )


def _delimited(sheet: Sheet, separator: str, monitor: Monitor) -> Iterator[bytes]:
    names = np.array([column.name for column in sheet.columns], dtype=object)
    yield (separator.join(_as_text(names, separator).to_pylist()) + "\n").encode()
    for part in _parts(sheet, monitor):
        lines = pc.binary_join_element_wise(*(_as_text(values, separator) for values in part), separator)
        yield ("\n".join(lines.to_pylist()) + "\n").encode()


def _write_csv(file: BinaryIO, sheet: Sheet, monitor: Monitor) -> None:
    texts = [
        [column.name, *(column.values if column.values.dtype.kind == "O" else ())] for column in sheet.columns
    ]
    if not all("".join(map(str, each)).isascii() for each in texts):
        file.write("\ufeff".encode())  # without it Excel garbles accents
    file.writelines(_delimited(sheet, ",", monitor))


def _write_json(file: BinaryIO, sheet: Sheet, monitor: Monitor) -> None:
    names, joint = unique_names([column.name for column in sheet.columns]), b"\n"
    file.write(b"[")
    for part in _parts(sheet, monitor, 5000):
        for line in zip(*(values.tolist() for values in part), strict=True):
            record = {
                name: None if value != value else value for name, value in zip(names, line, strict=True)
            }
            file.write(joint + json.dumps(record, ensure_ascii=False).encode())
            joint = b",\n"
    file.write(b"\n]\n")


class _Exact(float):
    """XlsxWriter formats numbers to 16 digits, and some need 17."""

    def __format__(self, _spec: str) -> str:
        return repr(float(self))


class _Watched(io.BytesIO):
    """XlsxWriter packs the whole workbook in one call, and this lets Stop reach it."""

    monitor = SILENT

    def write(self, data: Any) -> int:
        monitor, self.monitor = self.monitor, SILENT  # after Stop, the archive must be free to close
        monitor.check()
        self.monitor = monitor
        return super().write(data)


def _write_xlsx(file: BinaryIO, sheet: Sheet, monitor: Monitor) -> None:
    import tempfile

    import xlsxwriter

    require_within(len(sheet), 1_048_575, "rows for a workbook (CSV has no such limit)")
    require_within(len(sheet.columns), 16_384, "columns for a workbook (CSV has no such limit)")
    packed = _Watched()
    with tempfile.TemporaryDirectory() as scratch:
        book = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        page = book.add_worksheet(sheet.title[:31])
        try:
            _fill(page, book.add_format({"bold": True}), sheet, monitor)
        except BaseException:
            page.row_data_fh.close()
            raise
        packed.monitor = monitor
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from error
    file.write(packed.getbuffer())


def _fill(page: Any, bold: Any, sheet: Sheet, monitor: Monitor) -> None:
    page.freeze_panes(1, 0)
    for place, column in enumerate(sheet.columns):
        page.set_column(place, place, min(max(len(column.name) + 2, 12), 40))
        page.write_string(0, place, column.name, bold)
    row = 0
    for part in _parts(sheet, monitor, 5000):
        for line in zip(*(values.tolist() for values in part), strict=True):
            row += 1
            for place, value in enumerate(line):
                if isinstance(value, str):
                    if value:
                        _write_text(page, row, place, value)
                elif isinstance(value, bool):
                    page.write_boolean(row, place, value)
                elif value == value:
                    page.write_number(row, place, _Exact(value))


def _write_text(page: Any, row: int, place: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
        page.write_rich_string(row, place, text[0], text[1], text[2:])
    else:
        page.write_string(row, place, text)
