"""Text with one row to a line: CSV, TSV and the like."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from engine.core.errors import InputError
from engine.core.monitor import Monitor
from engine.core.threads import spread
from engine.files.reading.cells import byte_range
from engine.files.reading.decimals import decide_decimal, measured
from engine.files.reading.grid import Grid, batch_of, columns_of, make_grid
from engine.files.reading.header import HEAD_ROWS, find_header
from engine.files.reading.options import SEPARATORS, ReadOptions

_LINE = re.compile(rb"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_BATCH_CELLS = 30_000
_PIECE_BYTES = 2_000_000


class _Lines:
    """The lines of a text from some place on, and how far they have been read."""

    def __init__(self, text: bytes, start: int = 0) -> None:
        self._matches, self.position = _LINE.finditer(text, start), start

    def __iter__(self) -> Iterator[str]:
        for match in self._matches:
            self.position = match.end()
            yield match[0].decode()


def _rows(lines: Iterable[str], separator: str, quote: str = '"') -> Iterator[list[str]]:
    each = (line.replace("\t", " ").strip() for line in lines) if separator == " " else lines
    try:
        yield from csv.reader(each, delimiter=separator, quotechar=quote, skipinitialspace=True)
    except csv.Error as error:
        raise InputError(
            f"The text cannot be read as a table: {error}. Is a quotation mark left open?"
        ) from error


def read_delimited(text: bytes, options: ReadOptions, monitor: Monitor, head_only: bool = False) -> Grid:
    hint = re.match(rb'"?sep=(.)"?\r?\n', text)  # Excel's own way of naming the separator
    separator = options.separator or (hint[1].decode() if hint else find_separator(text))
    lines = _Lines(text, hint.end() if hint else 0)
    head, starts = [], [lines.position]
    for row in islice(_rows(lines, separator), max(HEAD_ROWS, options.header_row or 0)):
        head.append(row)
        starts.append(lines.position)
        if len(head) > 20 and lines.position > 500_000:
            break
    header = find_header(head, options.header_row)
    if head_only or lines.position == len(text):
        body = batch_of(head[header.body :])
    else:
        body = _body(text, starts[header.body], separator, len(head[-1]), monitor)
    _require_aligned(body, head[header.body :], len(header.names), separator)
    if b'"' in text:
        _require_closed_quotes(body, separator)
    grid = make_grid(header, body, replace(options, separator=separator), monitor)
    decimal = options.decimal or (
        "." if grid.tagged and separator == "," else decide_decimal(measured(grid.columns), separator)
    )
    return replace(grid, options=replace(grid.options, decimal=decimal))


def find_separator(text: bytes) -> str:
    """The one that cuts the most lines into equally many cells.

    Commas are also decimal marks and spaces are also in names, so those two must do clearly better.
    """
    sample = [line for line in islice(_Lines(text), 60) if line.strip()]

    if (
        len(sample) > 1
        and "," not in sample[0]
        and all(re.fullmatch(r"-?\d+(,\d+)?\s*", line) for line in sample[1:])
    ):
        return ";"  # one column, with decimal commas

    def merit(separator: str) -> tuple[float, int]:
        try:
            rows = list(_rows(sample, separator))
        except InputError:
            return 0, 0
        rows = [row for row in rows if row and not row[0].startswith("#")] or rows
        width, count = (
            Counter(len(row) for row in rows[len(rows) // 3 :]).most_common(1)[0] if rows else (0, 0)
        )
        if width < 2:
            return 0, 0
        same = [row for row in rows if len(row) == width]
        cells = [cell.strip() for row in same[-10:] for cell in row]
        split_up = sum(
            cell.count("(") + cell.count("[") != cell.count(")") + cell.count("]") or '"' in cell
            for cell in cells
        )
        with_header = any(not re.search(r"(?<![\w.])\d", "".join(row)) for row in same[:5])
        uneven = len(same) / len(rows) if separator in ", " else max(0.8, len(same) / len(rows))
        return uneven + 0.3 * with_header - split_up / len(cells) + _HEAD_START[separator], count

    return max(SEPARATORS.values(), key=merit)


_HEAD_START = {"\t": 0.25, ";": 0.2, "|": 0.15, ",": 0.1, " ": -0.1}


def _body(text: bytes, start: int, separator: str, width: int, monitor: Monitor) -> list[pa.Array]:
    """Arrow reads regular rows at once. Ragged or space-aligned ones go the way that the head went."""
    if separator != " " and f'{separator} "'.encode() not in text[start : start + 100_000]:
        try:
            return _regular_body(text, start, separator, max(width, 1), monitor)
        except pa.ArrowInvalid:
            pass
    return ragged_body(text, start, separator, monitor)


def ragged_body(
    text: bytes, start: int, separator: str, monitor: Monitor, quote: str = '"'
) -> list[pa.Array]:
    lines = _Lines(text, start)
    rows, batches, size = _rows(lines, separator, quote), [], 10
    while batch := list(islice(rows, size)):
        monitor.report(lines.position / len(text), "Reading")
        batches.append(batch_of(batch))
        size = max(50, _BATCH_CELLS // max(len(batch[-1]), 1))
    return columns_of(batches)


def _regular_body(text: bytes, start: int, separator: str, width: int, monitor: Monitor) -> list[pa.Array]:
    names = [str(j) for j in range(width)]
    quoted = b'"' in text

    def read(piece: slice) -> pa.Table:
        monitor.report(piece.start / len(text), "Reading")
        return arrow_csv.read_csv(
            pa.BufferReader(memoryview(text)[piece]),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=2 * _PIECE_BYTES),
            arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=quoted),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )

    pieces = []
    while start < len(text):
        end = text.find(b"\n", start + _PIECE_BYTES) + 1 or len(text)
        # A line break inside quotation marks is no place to cut.
        while quoted and end < len(text) and text.count(b'"', start, end) % 2:
            end = text.find(b"\n", start + 2 * (end - start) - _PIECE_BYTES) + 1 or len(text)
        pieces.append(slice(start, end))
        start = end
    return spread(pa.ChunkedArray.combine_chunks, pa.concat_tables(spread(read, pieces)).columns)


def _require_aligned(body: list[pa.Array], head: list[list[str]], named: int, separator: str) -> None:
    """A stray separator would move cells to the wrong column."""
    usual = Counter(len(row) for row in head if any(row)).most_common(1)
    width = named or (usual[0][0] if usual else len(body))
    for column in body[width:]:
        for row in pc.indices_nonzero(pc.not_equal(pc.utf8_trim_whitespace(column), ""))[:50].to_pylist():
            if not body[0][row].as_py().startswith("#"):
                raise InputError(
                    f"Data row {row + 1} has more cells than the table's {width} columns. "
                    f"Is there a “{separator}” inside a cell, as in a number or a name without quotation marks?"
                )


def _require_closed_quotes(body: list[pa.Array], separator: str) -> None:
    width = len(body)
    for column in body:
        if byte_range(column)[0] < ord(" "):
            swallowed = pc.match_substring_regex(
                column, rf"[\r\n]([^\r\n]*{re.escape(separator)}){{{max(width - 1, 1)}}}[^\r\n]*[\r\n]"
            )
            for row in pc.indices_nonzero(swallowed)[:1].to_pylist():
                raise InputError(
                    f"A quotation mark in data row {row + 1} is not closed, and takes in the rows after it."
                )
