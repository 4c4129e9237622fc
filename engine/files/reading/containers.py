"""From a file or pasted text to a grid."""

import re
from dataclasses import replace
from pathlib import Path

import chardet
import numpy as np

from engine.core.dataset import counted
from engine.core.errors import InputError
from engine.core.limits import MAX_BYTES, MAX_CELLS, MAX_FEATURES, require_within
from engine.core.monitor import Monitor
from engine.core.threads import blocks
from engine.files.disk import read_bytes
from engine.files.reading.arff import is_arff, read_arff
from engine.files.reading.delimited import read_delimited
from engine.files.reading.grid import Grid
from engine.files.reading.libsvm import is_libsvm, read_libsvm
from engine.files.reading.options import ENCODINGS, ReadOptions
from engine.files.reading.sizes import require_grid_size, require_size_by_head
from engine.files.reading.workbooks import SIGNATURES, read_workbook

_DETECTED = (*ENCODINGS, "utf-16-le", "utf-16-be")
_NUL_INSIDE_CELL = re.compile(rb'(?<!\n)\0[^\0\r\n\t,;|"]')
_HEAD_LINES = 200

Source = Path | str
"""A file, or text from the clipboard."""


def read_grid(source: Source, options: ReadOptions, monitor: Monitor) -> Grid:
    if isinstance(source, str):
        require_within(len(source), MAX_BYTES, "characters")
        return _read_text(source.encode(errors="replace"), replace(options, encoding="utf-8"), monitor)
    data = read_bytes(source)
    if data.startswith(SIGNATURES):
        return read_workbook(data, options, monitor)
    # In a table of numbers the first accent can come late, so chardet is shown all of it.
    encoding = (
        options.encoding or chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=_DETECTED)["encoding"]
    )
    if encoding is None:
        raise InputError(
            "This file is neither a workbook nor text: it has many NUL bytes or other control codes. "
            "If it is text all the same, choose its encoding."
        )
    try:
        text = data if encoding in ("ascii", "utf-8") else data.decode(encoding).encode()
        return _read_text(text, replace(options, encoding=encoding), monitor)
    except UnicodeError as error:
        raise InputError(f"The text is not in the encoding {encoding}. Choose another.") from error


def _read_text(text: bytes, options: ReadOptions, monitor: Monitor) -> Grid:
    if b"\0" in text:
        return _read_padded(text, options, monitor)
    opening = text[:200_000].decode(errors="ignore")
    if not opening.strip():
        raise InputError("There is no table here: the text is empty.")
    if is_arff(opening):
        return read_arff(text.decode(), options, monitor)
    if is_libsvm(opening):
        return read_libsvm(text.decode(), options, monitor)
    text = _without_empty_end(text)
    rows = _fewest_rows(text)
    require_grid_size(rows, 0)
    if len(text) > MAX_CELLS or max(map(len, opening.splitlines())) > 2 * MAX_FEATURES:
        head = read_delimited(text, replace(options, decimal=options.decimal or "."), monitor, head_only=True)
        require_size_by_head(head, rows)
    return read_delimited(text, options, monitor)


def _read_padded(text: bytes, options: ReadOptions, monitor: Monitor) -> Grid:
    """Instruments end a cell or a line, or fill up a file with NUL bytes. Anywhere else, they stand for lost data."""
    if inside := _NUL_INSIDE_CELL.search(text):
        line = text.count(b"\n", 0, inside.start()) + 1
        raise InputError(
            f"Line {line:,} has a NUL byte inside a cell. The file is damaged, "
            "or its encoding must be chosen, or it is neither a workbook nor text."
        )
    cleaned = text.replace(b"\0", b"")
    grid = _read_text(cleaned, options, monitor)
    note = f"Skipped at the ends of cells: {counted(len(text) - len(cleaned), 'NUL byte')}."
    return replace(grid, notes=(*grid.notes, note))


def _without_empty_end(text: bytes) -> bytes:
    """A spreadsheet saves its formatted blank rows as lines of separators."""
    end = len(text)
    while end and not text[max(end - 10_000, 0) : end].strip(b",;\t\r\n "):
        end = max(end - 10_000, 0)
    return text[: text.find(b"\n", end) + 1 or len(text)]


def _fewest_rows(text: bytes) -> int:
    """The least number of data rows that there can be, allowing for empty lines, titles and a header."""
    codes, end = np.frombuffer(text, dtype=np.uint8), ord("\n" if b"\n" in text else "\r")
    lengths = (np.diff(np.flatnonzero(codes[piece] == end)) for piece in blocks(len(codes), 2_000_000))
    return max(sum(int(np.count_nonzero(each > len("\r\n"))) for each in lengths) - _HEAD_LINES, 1)
