"""From a file or pasted text to a grid."""

from dataclasses import replace
from pathlib import Path

import chardet
import numpy as np

from engine.core.errors import InputError
from engine.core.limits import MAX_BYTES, MAX_CELLS, MAX_FEATURES, require_table_size, require_within
from engine.core.monitor import Monitor
from engine.core.threads import blocks
from engine.files.disk import read_bytes
from engine.files.reading.delimited import read_delimited
from engine.files.reading.grid import Grid, require_grid_size
from engine.files.reading.learning import is_arff, is_libsvm, read_arff, read_libsvm
from engine.files.reading.options import ENCODINGS, ReadOptions
from engine.files.reading.roles import count_features
from engine.files.reading.workbooks import SIGNATURES, read_workbook

_NOT_TEXT = "This file is neither a workbook nor text."

Source = Path | str
"""A file, or text from the clipboard."""


def read_grid(source: Source, options: ReadOptions, monitor: Monitor) -> Grid:
    if isinstance(source, str):
        require_within(len(source), MAX_BYTES, "characters")
        data = source.encode(errors="replace")
    elif (data := read_bytes(source)).startswith(SIGNATURES):
        return read_workbook(data, options, monitor)
    lines = _count_lines(data)
    require_grid_size(lines, 0)
    encoding = "utf-8" if isinstance(source, str) else options.encoding
    encoding = encoding or chardet.detect(_from_first_accent(data), include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(_NOT_TEXT)
    try:
        text = data if encoding in ("ascii", "utf-8") else data.decode(encoding).encode()
        return _read_text(text, lines, replace(options, encoding=encoding), monitor)
    except UnicodeError as error:
        raise InputError(f"The text is not in the encoding {encoding}. Choose another.") from error


def _from_first_accent(data: bytes) -> bytes:
    """chardet looks at the start only, and in a table of numbers the first accent can come late."""
    start = next((piece.start for piece in blocks(len(data), 50_000) if not data[piece].isascii()), 0)
    return data[max(start - 4, 0) : start + 200_000]


def _count_lines(data: bytes) -> int:
    """The least number of data rows that there can be, allowing for titles and a header."""
    codes, end = np.frombuffer(data, dtype=np.uint8), ord("\n" if b"\n" in data else "\r")
    return max(
        sum(int(np.count_nonzero(codes[piece] == end)) for piece in blocks(len(codes), 500_000)) - 200, 1
    )


def _read_text(text: bytes, lines: int, options: ReadOptions, monitor: Monitor) -> Grid:
    opening = text[:200_000].decode(errors="ignore")
    if not opening.strip():
        raise InputError("There is no table here: the text is empty.")
    if "\0" in opening:
        raise InputError(_NOT_TEXT)
    if is_arff(opening):
        return read_arff(text.decode(), options, monitor)
    if is_libsvm(opening):
        return read_libsvm(text.decode(), options, monitor)
    if len(text) > MAX_CELLS or max(map(len, opening.splitlines())) > 2 * MAX_FEATURES:
        head = read_delimited(text, replace(options, decimal=options.decimal or "."), monitor, head_only=True)
        require_grid_size(lines, len(head.columns))
        if len(head.columns) > MAX_FEATURES or lines * len(head.columns) > MAX_CELLS:
            require_table_size(lines, count_features(head))
    return read_delimited(text, options, monitor)
