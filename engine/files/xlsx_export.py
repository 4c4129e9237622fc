"""Writing a sheet as an xlsx workbook, with every digit and every letter."""

import io
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO

from engine.core.columns import Sheet
from engine.core.limits import require_within
from engine.core.monitor import SILENT, Monitor

LONG_TEXTS = "Long texts"
MORE = "[…]"
_CELL_LIMIT = 32_767  # Excel counts in UTF-16, where a character may take two places
_PART = 16_000


class Exact(float):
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


def write_xlsx(file: BinaryIO, sheet: Sheet, lines: Iterable[Sequence[Any]], monitor: Monitor) -> None:
    """`lines` are the sheet's rows as Python values."""
    require_within(len(sheet), 1_048_575, "rows for a workbook (CSV has no such limit)")
    require_within(len(sheet.columns), 16_384, "columns for a workbook (CSV has no such limit)")
    with new_workbook(file, monitor) as book:
        _Pages(book, sheet.title).fill([column.name for column in sheet.columns], lines)


@contextmanager
def new_workbook(file: BinaryIO, monitor: Monitor) -> Iterator[Any]:
    """An XlsxWriter workbook, whose rows must be written in order. It goes into the file at the end."""
    import xlsxwriter

    packed = _Watched()
    with tempfile.TemporaryDirectory() as scratch:
        book = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        try:
            yield book
        except BaseException:
            for page in book.worksheets():
                page.row_data_fh.close()
            raise
        packed.monitor = monitor
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from error
    file.write(packed.getbuffer())


class _Pages:
    """The table's page, and one more for texts that do not fit into a cell."""

    def __init__(self, book: Any, title: str) -> None:
        self._book, self._bold = book, book.add_format({"bold": True})
        self._page, self._long_page = book.add_worksheet(title[:31]), None
        self._long_rows = 0

    def fill(self, names: Sequence[str], lines: Iterable[Sequence[Any]]) -> None:
        page = self._page
        page.freeze_panes(1, 0)
        for place, name in enumerate(names):
            page.set_column(place, place, min(max(len(name) + 2, 12), 40))
            write_text(page, 0, place, self._fitting(name), self._bold)
        for row, line in enumerate(lines, start=1):
            for place, value in enumerate(line):
                if isinstance(value, str):
                    if value:
                        write_text(page, row, place, self._fitting(value))
                elif isinstance(value, bool):
                    page.write_boolean(row, place, value)
                elif value == value:
                    page.write_number(row, place, Exact(value))

    def _fitting(self, text: str) -> str:
        """The text, or else words that say where it has been put. Its first part alone could pass for all of it."""
        if len(text) <= _PART or len(text.encode("utf-16-le", "replace")) // 2 <= _CELL_LIMIT:
            return text
        if self._long_page is None:
            self._long_page = self._book.add_worksheet(LONG_TEXTS)
        page, parts, first = self._long_page, _parts_of(text), self._long_rows + 1
        for number, part in enumerate(parts, start=1):
            before, after = MORE if number > 1 else "", MORE if number < len(parts) else ""
            page.write_string(self._long_rows, 0, f"part {number} of {len(parts)}")
            write_text(page, self._long_rows, 1, before + part + after)
            self._long_rows += 1
        return (
            f"(Too long for a cell. See the sheet “{LONG_TEXTS}”, "
            f"and join its rows {first} to {self._long_rows} at the marks {MORE})"
        )


def _parts_of(text: str) -> list[str]:
    """Cut after a space where there is one, so that no number is broken."""
    parts, start = [], 0
    while len(text) - start > _PART:
        end = text.rfind(" ", start + _PART // 2, start + _PART) + 1 or start + _PART
        parts.append(text[start:end])
        start = end
    return [*parts, text[start:]]


def write_text(page: Any, row: int, place: int, text: str, style: Any = None) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
        page.write_rich_string(row, place, text[0], text[1], text[2:])
    else:
        page.write_string(row, place, text, style)
