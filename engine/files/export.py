"""Writing sheets as CSV, xlsx, JSON and clipboard text. The user's text stays text in each."""

import html
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from engine.core.columns import Sheet
from engine.core.errors import InputError
from engine.core.monitor import SILENT, Monitor
from engine.core.threads import blocks
from engine.files.disk import replacing
from engine.files.reading.cells import text_array
from engine.files.reading.names import unique_names
from engine.files.xlsx_export import write_xlsx

FORMATS = {".csv": "CSV", ".xlsx": "Excel workbook", ".json": "JSON"}
_FORMULA = r"^\s*[=+\-@]|^[\t\r']"
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_BLOCK_CELLS = 50_000
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_VALUE_LIKE = (
    r"(?i:^\s*([.,$€£]?\d[\d\s.,:/-]*(e[+-]?\d+|%|[ap]m)?|\(\d[\d.,]*\)"
    rf"|{_MONTH}[ ./-]?\d+|\d+[ ./-]?{_MONTH}([ ./-]?\d+)?|true|false)\s*$)"
)
_TEXT_MARKS = 'sdnum="0;0;@" style="mso-number-format:\'\\@\'"'  # for LibreOffice, and for Excel


class _Guard(NamedTuple):
    """A text gets an apostrophe if it matches `risky` and not `safe`."""

    risky: str
    safe: str


# Programs read a CSV file too, so only what a spreadsheet would run is guarded there.
_RUNNABLE = _Guard(_FORMULA, _NUMBER)
# A spreadsheet turns 007, 1E5, 3/4 and SEPT2 into numbers and dates. A short whole number or an ISO date loses nothing.
_CHANGEABLE = _Guard(f"{_FORMULA}|{_VALUE_LIKE}", r"^(0|-?[1-9]\d{0,10}|\d{4}-\d\d-\d\d)$")


def write_sheet(path: Path, sheet: Sheet, monitor: Monitor = SILENT) -> None:
    """The format follows the file's ending."""
    writer = {".csv": _write_csv, ".xlsx": _write_xlsx, ".json": _write_json}.get(path.suffix.lower())
    if writer is None:
        raise InputError(f"“{path.name}” must end in one of {', '.join(FORMATS)}.")
    with replacing(path) as file:
        writer(file, sheet, monitor)


def clipboard_text(sheet: Sheet, header: bool = True, monitor: Monitor = SILENT, decimal: str = ".") -> str:
    """With the user's `decimal` mark, and an apostrophe before any text that a spreadsheet would change."""
    lines = (
        _joined([_quoted(_as_text(values, decimal, _CHANGEABLE), '["\r\n\t]') for values in part], "\t")
        for part in _parts(sheet, monitor, header)
    )
    return "".join(lines)


def clipboard_html(sheet: Sheet, header: bool = True, monitor: Monitor = SILENT, decimal: str = ".") -> str:
    """Spreadsheets prefer HTML, where a cell can be marked as text without an apostrophe that shows."""
    rows = []
    for part in _parts(sheet, monitor, header):
        columns = [_html_cells(values, decimal) for values in part]
        rows += [f"<tr>{''.join(cells)}</tr>" for cells in zip(*columns, strict=True)]
    return f'<html><head><meta charset="utf-8"></head><body><table>{"".join(rows)}</table></body></html>'


def unescaped(text: str) -> str:
    """Takes off the apostrophe that keeps a spreadsheet from changing a text."""
    return text[1:] if text.startswith("'") and re.search(_CHANGEABLE.risky, text[1:]) else text


def _parts(
    sheet: Sheet, monitor: Monitor, header: bool = False, cells: int = _BLOCK_CELLS
) -> Iterator[list[NDArray[Any]]]:
    """Blocks of rows, each as its columns."""
    if header:
        yield [np.array([column.name], dtype=object) for column in sheet.columns]
    for rows in blocks(len(sheet), cells // max(len(sheet.columns), 1)):
        monitor.report(rows.start / len(sheet), "Writing")
        yield [column.values[rows] for column in sheet.columns]


def _lines(sheet: Sheet, monitor: Monitor) -> Iterator[tuple[Any, ...]]:
    for part in _parts(sheet, monitor, cells=5000):
        yield from zip(*(values.tolist() for values in part), strict=True)


def _as_text(values: NDArray[Any], decimal: str, guard: _Guard) -> pa.Array:
    if values.dtype.kind == "b":
        return pc.if_else(values, "yes", "no")
    if values.dtype.kind != "O":
        numbers = pc.fill_null(pa.array(values, from_pandas=True).cast(pa.string()), "")
        return numbers if decimal == "." else pc.replace_substring(numbers, ".", decimal)
    cells = values.tolist()  # a column of numbers holds text where its cells are bad
    is_text = np.array([isinstance(cell, str) for cell in cells], dtype=bool)
    texts = text_array([cell if isinstance(cell, str) else _number_text(cell, decimal) for cell in cells])
    risky = pc.and_not(
        pc.match_substring_regex(texts, guard.risky), pc.match_substring_regex(texts, guard.safe)
    )
    return pc.if_else(pc.and_(risky, is_text), pc.binary_join_element_wise("'", texts, ""), texts)


def _number_text(number: Any, decimal: str) -> str:
    return str(number).removesuffix(".0").replace(".", decimal) if number == number else ""


def _quoted(texts: pa.Array, breaks: str) -> pa.Array:
    """A spreadsheet may split at any of the `breaks`, and what follows would start a cell of its own."""
    needed = pc.match_substring_regex(texts, breaks)
    if not pc.any(needed).as_py():
        return texts
    return pc.if_else(
        needed, pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', ""), texts
    )


def _joined(columns: list[pa.Array], separator: str) -> str:
    return "\n".join(pc.binary_join_element_wise(*columns, separator).to_pylist()) + "\n"


def _html_cells(values: NDArray[Any], decimal: str) -> list[str]:
    cells = []
    for value, text in zip(values.tolist(), _as_text(values, decimal, _CHANGEABLE).to_pylist(), strict=True):
        if text.startswith("'"):
            # A formula keeps its apostrophe, as not every program heeds the marks.
            shown = text if re.match(_FORMULA, value) and not re.match(_NUMBER, value) else value
            cells.append(f"<td {_TEXT_MARKS}>{html.escape(shown)}</td>")
        else:
            cells.append(f"<td>{html.escape(text)}</td>")
    return cells


def _write_csv(file: BinaryIO, sheet: Sheet, monitor: Monitor) -> None:
    texts = [
        [column.name, *(column.values if column.values.dtype.kind == "O" else ())] for column in sheet.columns
    ]
    if not all("".join(map(str, each)).isascii() for each in texts):
        file.write("\ufeff".encode())  # without it Excel garbles accents
    for part in _parts(sheet, monitor, header=True):
        columns = [_as_text(values, ".", _RUNNABLE) for values in part]
        # Plain numbers hold nothing to quote.
        quoted = [
            _quoted(texts, '["\r\n\t,;]') if values.dtype.kind == "O" else texts
            for texts, values in zip(columns, part, strict=True)
        ]
        file.write(_joined(quoted, ",").encode())


def _write_json(file: BinaryIO, sheet: Sheet, monitor: Monitor) -> None:
    names, joint = unique_names([column.name for column in sheet.columns]), b"\n"
    file.write(b"[")
    for line in _lines(sheet, monitor):
        record = {name: None if value != value else value for name, value in zip(names, line, strict=True)}
        file.write(joint + json.dumps(record, ensure_ascii=False).encode())
        joint = b",\n"
    file.write(b"\n]\n")


def _write_xlsx(file: BinaryIO, sheet: Sheet, monitor: Monitor) -> None:
    write_xlsx(file, sheet, _lines(sheet, monitor), monitor)
