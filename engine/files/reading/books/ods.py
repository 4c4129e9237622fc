"""OpenDocument workbooks.

A few bytes of one can repeat a cell a billion times. calamine unpacks that before it can be asked
the size, and knows no merged or hidden cells. So the XML is read here, and repeats stay counts.
"""

import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from xml.parsers import expat

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Ints
from engine.core.limits import MAX_FEATURES, MAX_ROWS
from engine.core.monitor import Monitor
from engine.files.reading.books.page import (
    Merge,
    Page,
    percent_text,
    require_sheet_size,
    require_unpacked_size,
    row_blocks,
    rows_to_keep,
    text_columns,
)

CONTENT = "content.xml"
_MAX_COLUMNS = 100_000
_WIDE_HEAD_ROWS = 8
_SPACES = {"text:s": " ", "text:tab": "\t", "text:line-break": "\n"}
_NOT_CONTENT = ("office:annotation", "draw:", "table:shapes")
_ERROR = re.compile(r"#[A-Z]|Err:\d")


class _Row(NamedTuple):
    """`times` equal rows from row `top` down. Each of the `values` fills `counts` columns from `starts` on."""

    top: int
    times: int
    starts: list[int]
    counts: list[int]
    values: list[Any]


@dataclass
class _Sheet:
    """Only the rows that hold something are kept. `height` and `width` count what has been read so far."""

    rows: list[_Row] = field(default_factory=list)
    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)
    height: int = 0
    width: int = 0


class OdsBook:
    """`judge_head` is given the first rows of a very wide sheet, so that it can refuse the rest."""

    def __init__(
        self, archive: zipfile.ZipFile, judge_head: Callable[[Page], None], monitor: Monitor
    ) -> None:
        self._judge_head = judge_head
        size = archive.getinfo(CONTENT).file_size
        require_unpacked_size(size)
        content, parser = _Content(), expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = content.start, content.end
        parser.CharacterDataHandler = content.text
        with archive.open(CONTENT) as member:
            while piece := member.read(300_000):
                monitor.report(member.tell() / size, "Reading")
                parser.Parse(piece)
        parser.Parse(b"", True)
        self.sheets, self._sheets = content.shown, content.sheets

    def page(self, name: str, monitor: Monitor) -> Page:
        sheet = self._sheets[name]
        spans = {span for row in sheet.rows for span in zip(row.starts, row.counts, strict=True)}
        columns = _covered([range(start, start + count) for start, count in spans], _MAX_COLUMNS)
        cells = sum(row.times * sum(row.counts) for row in sheet.rows)
        require_sheet_size(sum(row.times for row in sheet.rows), len(columns), cells)
        filled = _covered([range(row.top, row.top + row.times) for row in sheet.rows], 10 * MAX_ROWS)
        if len(filled) < sum(row.times for row in sheet.rows) or any(
            sum(span) > _MAX_COLUMNS for span in spans
        ):
            raise ValueError("a cell lies outside the sheet")
        rows = rows_to_keep(filled)
        # The distinct rows become text once, and a last, empty one serves for the gaps.
        sources = np.full(len(rows), len(sheet.rows))
        sources[np.isin(rows, filled)] = np.repeat(
            np.arange(len(sheet.rows)), [row.times for row in sheet.rows]
        )
        distinct = text_columns(_values([*sheet.rows, _Row(0, 1, [], [], [])], columns, monitor))
        hidden = _covered(sheet.hidden_rows, 10 * MAX_ROWS), _covered(sheet.hidden_columns, _MAX_COLUMNS)

        def first(count: int) -> Page:
            texts = [column.take(sources[:count]) for column in distinct]
            return Page(name, texts, rows[:count], columns, *hidden, sheet.merges)

        if len(columns) > MAX_FEATURES:
            self._judge_head(first(_WIDE_HEAD_ROWS))
        return first(len(rows))


def _covered(spans: list[range], limit: int) -> Ints:
    """The places under `limit` that lie in any of the spans."""
    inside = np.zeros(min(max((span.stop for span in spans), default=0), limit), dtype=bool)
    for span in spans:
        inside[span.start : span.stop] = True
    return np.flatnonzero(inside)


def _values(rows: list[_Row], columns: Ints, monitor: Monitor) -> Iterator[NDArray[Any]]:
    places = {column: place for place, column in enumerate(columns.tolist())}
    for part in row_blocks(len(rows), len(columns)):
        monitor.check()
        lines = [[""] * len(columns) for _ in rows[part]]
        for line, row in zip(lines, rows[part], strict=True):
            for start, count, value in zip(row.starts, row.counts, row.values, strict=True):
                line[places[start] : places[start] + count] = [value] * count
        yield np.array(lines, dtype=object)


class _Content:
    """Gathers the sheets from the parser's events."""

    def __init__(self) -> None:
        self.sheets: dict[str, _Sheet] = {}
        self.shown: dict[str, bool] = {}
        self._sheet, self._row, self._column = _Sheet(), _Row(0, 1, [], [], []), 0
        self._cell: dict[str, str] = {}
        self._paragraphs: list[str] = []
        self._in_paragraph = False
        self._skipped_depth = 0
        self._style, self._hidden_styles = "", set[str]()

    def start(self, tag: str, given: dict[str, str]) -> None:
        if self._skipped_depth:
            self._skipped_depth += 1
        elif tag == "table:table-cell":
            self._cell, self._paragraphs = given, []
        elif tag == "text:p":
            self._paragraphs.append("")
            self._in_paragraph = True
        elif tag == "table:covered-table-cell":
            self._column += _count(given, "table:number-columns-repeated")
            self._skipped_depth = 1
        elif tag.startswith(_NOT_CONTENT):
            self._skipped_depth = 1
        elif tag in _SPACES:
            self.text(_SPACES[tag] * min(_count(given, "text:c"), 100))
        else:
            self._start_structure(tag, given)

    def _start_structure(self, tag: str, given: dict[str, str]) -> None:
        sheet, hidden = self._sheet, given.get("table:visibility", "visible") != "visible"
        if tag == "table:table-row":
            self._row = _Row(sheet.height, _count(given, "table:number-rows-repeated"), [], [], [])
            self._column = 0
            sheet.height += self._row.times
            if hidden:
                sheet.hidden_rows.append(range(self._row.top, sheet.height))
        elif tag == "table:table-column":
            left = sheet.width
            sheet.width += _count(given, "table:number-columns-repeated")
            if hidden:
                sheet.hidden_columns.append(range(left, sheet.width))
        elif tag == "table:table":
            name = given.get("table:name", f"Sheet{len(self.sheets) + 1}")
            self._sheet = self.sheets[name] = _Sheet()
            self.shown[name] = given.get("table:style-name") not in self._hidden_styles
        elif tag == "style:style":
            self._style = given.get("style:name", "")
        elif tag == "style:table-properties" and given.get("table:display") == "false":
            self._hidden_styles.add(self._style)

    def text(self, text: str) -> None:
        if self._in_paragraph and not self._skipped_depth:
            self._paragraphs[-1] += text

    def end(self, tag: str) -> None:
        if self._skipped_depth:
            self._skipped_depth -= 1
        elif tag == "text:p":
            self._in_paragraph = False
        elif tag == "table:table-cell":
            self._end_cell()
        elif tag == "table:table-row" and self._row.values:
            self._sheet.rows.append(self._row)

    def _end_cell(self) -> None:
        row, cell = self._row, self._cell
        count, value = (
            _count(cell, "table:number-columns-repeated"),
            _value(cell, "\n".join(self._paragraphs)),
        )
        if value != "":
            row.starts.append(self._column)
            row.counts.append(count)
            row.values.append(value)
            if "table:number-rows-spanned" in cell:
                bottom = row.top + _count(cell, "table:number-rows-spanned") - 1
                self._sheet.merges.append(Merge(self._column, row.top, bottom))
        self._column += count


def _count(given: dict[str, str], name: str) -> int:
    return max(int(given[name]), 1) if name in given else 1


def _value(cell: dict[str, str], shown: str) -> Any:
    kind = cell.get("office:value-type")
    if "table:formula" in cell:
        if _ERROR.match(shown):
            return shown
        if kind is None and not shown and "office:string-value" not in cell:
            return "=" + cell["table:formula"].partition("=")[2]
    if kind == "percentage":
        return percent_text(100 * float(cell["office:value"]))
    if kind in ("float", "currency"):
        number = float(cell["office:value"])
        if number in (0, 1) and shown.isalpha():  # a truth value that came from Excel, in any language
            return bool(number)
        return percent_text(number) if shown.endswith("%") else number
    if kind == "boolean":
        return cell["office:boolean-value"].lower() in ("true", "1")
    if kind == "date":
        return cell["office:date-value"].replace("T", " ")
    return cell.get("office:string-value") or shown
