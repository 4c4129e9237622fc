"""What calamine does not tell of an xlsx sheet: where its cells are, their styles, and what is hidden.

calamine unpacks a sheet into one rectangle, so the sheet's size must be known first. The tags are
searched as arrays, because an XML parser would take three times as long as reading the values does.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.arrays import Bools, Ints
from engine.core.limits import MAX_ROWS

MAX_COLUMNS = 18_278  # ZZZ
_PIECE_BYTES = 1_500_000
_LONGEST_ROW = 50_000_000
_HIDDEN = r"""\shidden=["'](1|true)|\s(ht|width)=["']0["']"""
_DIGITS, _LETTERS = np.full((2, 256), -1)
_DIGITS[ord("0") : ord("9") + 1] = range(10)
_LETTERS[ord("A") : ord("Z") + 1] = _LETTERS[ord("a") : ord("z") + 1] = range(1, 27)


class Tags:
    """A piece of XML, cut before each `<`. So each of the `texts` is a tag and the text that follows it."""

    def __init__(self, xml: bytes, prefix: bytes) -> None:
        self.prefix = prefix
        self._bytes = np.frombuffer(xml + bytes(32 + len(prefix)), dtype=np.uint8)
        self._starts = np.flatnonzero(self._bytes == ord("<"))
        self._initials = self._bytes.take(self._starts + 1 + len(prefix))
        offsets = np.append(self._starts, len(xml)).astype(np.int32)
        self.texts = pa.Array.from_buffers(
            pa.binary(), len(self._starts), [None, pa.py_buffer(offsets), pa.py_buffer(xml)]
        )

    def named(self, name: bytes) -> Ints:
        """The indices of the opening tags of that name."""
        found = np.flatnonzero(self._initials == name[0])
        for offset, letter in enumerate(self.prefix + name, start=1):
            found = found[self._bytes.take(self._starts.take(found) + offset) == letter]
        following = self._bytes.take(self._starts.take(found) + len(self.prefix + name) + 1)
        return found[(following <= ord(" ")) | (following == ord(">")) | (following == ord("/"))]

    def match(self, tags: Ints, pattern: str) -> Bools:
        return np.asarray(pc.match_substring_regex(self.texts.take(tags), pattern), dtype=bool)

    def attribute(self, tags: Ints, name: str) -> tuple[Ints, Ints]:
        """The letters and the digits of a value such as `AB12`, each as a number, or 0 where absent."""
        offsets = np.asarray(pc.find_substring(self.texts.take(tags), f"{name}="))
        at = np.where(offsets < 0, len(self._bytes) - 1, self._starts[tags] + offsets + len(name) + 2)
        letters = self._number(at, _LETTERS, base=26)
        return letters, self._number(at, _DIGITS, base=10)

    def _number(self, at: Ints, worth: Ints, base: int) -> Ints:
        """Reads a number at each of the places `at`, and moves them past it."""
        number = np.zeros(len(at), dtype=np.int64)
        for _ in range(10):
            figure = worth.take(self._bytes.take(at))
            more = figure >= 0
            if not more.any():
                break
            number = number * base + figure if more.all() else np.where(more, number * base + figure, number)
            at += more
        return number

    def inner_text(self, tags: Ints) -> list[str]:
        return [html.unescape(tag.partition(b">")[2].decode()) for tag in self.texts.take(tags).to_pylist()]


@dataclass(frozen=True, eq=False)
class Piece:
    """Some whole rows. `cells` index the `tags` of the cells that hold something, at `rows` and `columns`."""

    tags: Tags
    cells: Ints
    rows: Ints
    columns: Ints
    hidden_rows: Ints


@dataclass
class Formulas:
    """The formulas whose result is absent, or is 0. Some programs write 0 for a result that they lack."""

    absent: dict[tuple[int, int], str] = field(default_factory=dict)
    zero: dict[tuple[int, int], str] = field(default_factory=dict)
    any_calculated: bool = False

    def add(self, piece: Piece) -> None:
        tags = piece.tags
        formulas = tags.named(b"f")
        if not len(formulas):
            return
        owners = np.searchsorted(piece.cells, formulas, side="right") - 1
        # A formula elsewhere, as in a rule for validation, does not follow a cell's tag.
        inside = (owners >= 0) & np.isin(formulas - 1, piece.cells)
        formulas, owners = formulas[inside], owners[inside]
        results = np.minimum(formulas + 2 - tags.match(formulas, r"^[^>]*/>"), len(tags.texts) - 1)
        has_result = np.isin(results, tags.named(b"v"))
        is_text = tags.match(formulas - 1, r"""\st=["']str""")
        absent = ~has_result | (tags.match(results, r">\s*$") & ~is_text)
        zero = ~absent & tags.match(results, ">0$")
        self.any_calculated |= not (absent | zero).all()
        if self.any_calculated:
            zero[:] = False
        for found, chosen in ((self.absent, absent), (self.zero, zero)):
            cells = zip(
                piece.rows[owners[chosen]].tolist(), piece.columns[owners[chosen]].tolist(), strict=True
            )
            for cell, text in zip(cells, tags.inner_text(formulas[chosen]), strict=True):
                found[cell] = "=" + (text.strip() or "…")


def pieces(sheet: IO[bytes], head_only: bool) -> Iterator[Piece]:
    """Raises ValueError for what is no sheet."""
    last_row = 0
    for tags in _whole_rows(sheet, head_only):
        row_tags, cells = tags.named(b"row"), tags.named(b"c")
        numbers = _counted(tags.attribute(row_tags, "r")[1], np.arange(len(row_tags)) == 0, last_row + 1)
        last_row = int(numbers[-1]) if len(numbers) else last_row
        owners = np.searchsorted(row_tags, cells) - 1
        if (owners < 0).any():
            raise ValueError("a cell lies outside the rows")
        columns, rows = tags.attribute(cells, "r")
        columns = _counted(columns, np.diff(owners, prepend=-1) > 0, 1)
        rows = np.where(rows > 0, rows, numbers[owners])
        opens_content = np.zeros(len(tags.texts) + 1, dtype=bool)
        for name in (b"v", b"f", b"is"):
            opens_content[tags.named(name)] = True
        filled = opens_content[cells + 1]
        if rows.max(initial=0) > 10 * MAX_ROWS or columns.max(initial=0) > MAX_COLUMNS:
            raise ValueError("a cell lies outside the sheet")
        hidden = numbers[tags.match(row_tags, _HIDDEN)]
        yield Piece(tags, cells[filled], rows[filled] - 1, columns[filled] - 1, hidden - 1)


def hidden_columns(tags: Tags) -> list[int]:
    spans = tags.named(b"col")
    spans = spans[tags.match(spans, _HIDDEN)]
    firsts, lasts = tags.attribute(spans, "min")[1], np.minimum(tags.attribute(spans, "max")[1], MAX_COLUMNS)
    return [column for first, last in zip(firsts, lasts, strict=True) for column in range(first - 1, last)]


def moved(piece: Piece, rows: Ints, columns: Ints) -> bytes:
    """The piece's XML, with its cells at those other places."""
    tags, opening = piece.tags, f"<{piece.tags.prefix.decode()}c"
    letters = pa.array([column_letters(column) for column in range(columns.max(initial=0) + 1)], pa.string())
    rest = pc.replace_substring_regex(
        tags.texts.take(piece.cells).cast(pa.string()), rf"""^{opening}|\sr=["']\w*["']""", ""
    )
    numbers = pa.array(rows + 1).cast(pa.string())
    placed = pc.binary_join_element_wise(f'{opening} r="', letters.take(columns), numbers, '"', rest, "")
    chosen = np.zeros(len(tags.texts), dtype=bool)
    chosen[piece.cells] = True
    return b"".join(pc.replace_with_mask(tags.texts, chosen, placed.cast(pa.binary())).to_pylist())


def column_letters(column: int) -> str:
    """A for 0, and AA for 26."""
    before, last = divmod(column, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)


def _whole_rows(sheet: IO[bytes], head_only: bool) -> Iterator[Tags]:
    xml = sheet.read(_PIECE_BYTES)
    root = re.search(rb"<(\w+:|)worksheet\b", xml)
    if root is None:
        raise ValueError("a sheet is not a worksheet")
    while more := sheet.read(_PIECE_BYTES):
        cut = max(xml.rfind(b"<" + root[1] + b"row"), 0)
        if cut and head_only:
            xml = xml[:cut] + b"</%ssheetData></%sworksheet>" % (root[1], root[1])
            break
        if cut:
            yield Tags(xml[:cut], root[1])
        xml = xml[cut:] + more
        if len(xml) > _LONGEST_ROW:
            raise ValueError("a row has no end")
    yield Tags(xml, root[1])


def _counted(stated: Ints, restarts: Bools, first: int) -> Ints:
    """A row or cell may omit its number, as 0 here. It then follows the one before, or is `first`."""
    if stated.all():
        return stated
    stated = np.where(restarts & (stated == 0), first, stated)
    places = np.arange(len(stated))
    known = np.maximum.accumulate(np.where(stated > 0, places, 0))
    return stated[known] + places - known
