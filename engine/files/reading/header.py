"""Where the table starts among the first rows of a file, and what its columns are called."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Bools
from engine.core.errors import InputError
from engine.files.reading.cells import BLANKS, kinds_of, parse_cells, text_array
from engine.files.reading.names import folded, is_part_word
from engine.files.reading.tagged import is_tagged

HEAD_ROWS = 120
_HEADINGS = {
    "class",
    "label",
    "id",
    "sample",
    "name",
    "target",
    "species",
    "type",
    "group",
    "diagnosis",
    "result",
    "status",
}


@dataclass(frozen=True)
class Header:
    """`row` counts from 1 and is 0 without a header. `body` is the index of the first data row."""

    names: list[str]
    row: int
    body: int
    notes: tuple[str, ...] = ()


def find_header(head: list[list[str]], given: int | None) -> Header:
    rows = [[cell.strip(BLANKS) for cell in row] for row in head]
    if not any(any(row) for row in rows):
        raise InputError("There is no table here: every cell is empty.")
    for row in rows[:-1]:  # "# x y", cut at its spaces, has one cell too many
        if row[:1] == ["#"] and len(row) == len(rows[-1]) + 1 > 1:
            row[:2] = [f"# {row[1]}"]
    if given is None and is_tagged(rows[0]):
        given = 1
    if given is not None:
        if not 0 <= given <= len(rows):
            raise InputError(f"The header cannot be row {given}. It must be among the first {len(rows)}.")
        return Header(rows[given - 1] if given else [], given, given)
    return _Head(rows).header()


class _Head:
    def __init__(self, rows: list[list[str]]) -> None:
        self.rows = rows
        width = max(map(len, rows))
        cells = text_array([cell for row in rows for cell in row + [""] * (width - len(row))])
        number, missing = kinds_of(cells)
        self.filled: Bools = np.array(
            [[bool(cell) for cell in row] + [False] * (width - len(row)) for row in rows]
        )
        self.number = number.reshape(-1, width)
        self.word = ~missing.reshape(-1, width) & ~self.number
        self.counts = self.filled.sum(axis=1)
        with_numbers = np.flatnonzero(self.number.any(axis=1))
        self.typical = with_numbers[len(with_numbers) // 2 :]
        self.numeric = self.number[self.typical].sum(axis=0) > self.word[self.typical].sum(axis=0)

    def header(self) -> Header:
        start = self._first_data_row()
        if start is None:
            row = int(self.counts.argmax())
            return Header(self.rows[row], row + 1, row + 1)
        if self._has_numbers_as_names(start):
            return Header(self.rows[start], start + 1, start + 1)
        above = self._best_above(start)
        if above is None:
            return Header([], 0, start)
        return self._with_neighbours(above, start)

    def _first_data_row(self) -> int | None:
        """The first row that is mostly numbers where the table's rows are, and no mere preamble."""
        if not self.numeric.any():
            return None
        numbers, texts = self.number[:, self.numeric].sum(axis=1), self.word[:, self.numeric].sum(axis=1)
        heading = (texts >= 0.75 * self.numeric.sum()) & (numbers == 0)
        usual = np.median(self.counts[self.typical])
        for row in np.flatnonzero((numbers > 0) & (numbers >= texts)):
            later = slice(row + 1, row + 30)
            # A line of settings can be as wide as the header under it, but is then set apart from it.
            apart = np.maximum.accumulate(self.counts[later] == 0) & (not heading[:row].any()) & (row < 6)
            preamble = (heading[later] & (self.counts[later] + apart > self.counts[: row + 1].max())).any()
            named = heading[:row].any() and self.counts[:row].max() >= usual
            remark = self.rows[row][0].startswith("#") and self.counts[row] != usual
            if not (preamble or remark) and (named or self.counts[row] > usual / 2):
                return int(row)
        return None

    def _has_numbers_as_names(self, row: int) -> bool:
        """As with spectra, whose columns are named by wavelength."""
        if row and self.counts[:row].max() >= self.counts[row]:
            return False
        if self._repeats_below(row, words_only=True):
            return False
        cells = list(zip(self.rows[row], self.word[row], self.number[row], strict=False))
        values = parse_cells(
            text_array([cell.replace(",", ".") for cell, _, number in cells if number])
        ).triangles.mode
        rising, steps = (np.diff(values) > 0).all(), np.diff(values)
        evenly = len(steps) > 3 and steps[0] != 0 and np.allclose(steps, steps[0], rtol=0.05)
        counting = len(values) > 2 and np.array_equal(values, np.arange(len(values)))
        # A word that never comes again, above a column of classes that all do.
        lone = any(word and self._holds_classes(place, row) for place, (_, word, _) in enumerate(cells))
        known = _HEADINGS.intersection(folded(cell) for cell, word, _ in cells if word)
        return bool(
            known
            or (lone and rising and not (values % 1).any())
            or ((evenly or counting) and len(self.rows) > row + 2)
        )

    def _holds_classes(self, place: int, under: int) -> bool:
        tally = Counter(row[place] for row in self.rows[under + 1 :] if len(row) > place and row[place])
        return len(tally) > 1 and min(tally.values()) > 1

    def _best_above(self, start: int) -> int | None:
        """The fullest row above the data, if it is full enough to be more than a title."""
        usual = int(np.median(self.counts[self.typical]))
        columns = self.filled[self.typical].any(axis=0)
        counts = self.filled[:start, columns].sum(axis=1).astype(float)
        for row in range(start):
            if self.rows[row] and self.rows[row][0].startswith("#"):
                counts[row] = counts[row] - 0.5 if self.counts[row] == usual else 0
        if not start or counts.max() < min(usual, max(2, usual / 2)) - 0.5:
            return None
        fullest = np.flatnonzero(counts == counts.max())
        # Of equally full rows the lowest is the header, unless it is only the units or a row of bad cells.
        row = int(fullest[-1])
        while row - 1 in fullest and not self._could_be_names(row):
            row -= 1
        return row

    def _could_be_names(self, row: int) -> bool:
        cells = [folded(cell) for cell in self.rows[row] if cell]
        missing = (self.filled[row] & ~self.word[row] & ~self.number[row]).any()
        outdone = _HEADINGS.intersection(map(folded, self.rows[row - 1])) and not _HEADINGS.intersection(
            cells
        )
        return not (
            missing
            or outdone
            or len(set(cells)) < len(cells)
            or self._is_units(row)
            or self._repeats_below(row)
        )

    def _is_units(self, row: int) -> bool:
        """Known units over the numbers, or any words there and nothing over the text."""
        cells = [
            cell
            for cell, numeric in zip(self.rows[row], self.numeric & self.word[row], strict=False)
            if numeric
        ]
        if set(self.rows[row]) - {""} == {"-"}:
            return True
        unit = r"[(\[].*[)\]]|[kcmµμnpd]?(?:m|g|l|s|mol|pa|hz|v)[²³23]?|\S+/\S+|%|°[cf]?|pp[mb]|years?|days?|units?"
        known = 2 * sum(bool(re.fullmatch(unit, cell.lower())) for cell in cells) >= len(cells)
        texts = self.word[self.typical].any(axis=0) & ~self.numeric
        return bool(cells) and bool(
            known or (texts.any() and not self.word[row, texts].any() and len(set(cells)) > 1)
        )

    def _repeats_below(self, row: int, words_only: bool = False) -> bool:
        """Whether a cell of the row comes again in its column, as a class does."""
        places = np.flatnonzero(self.word[row] if words_only else self.filled[row])
        below = [self.rows[each] for each in np.flatnonzero(self.number.any(axis=1)) if each > row]
        return any(other[place : place + 1] == [self.rows[row][place]] for place in places for other in below)

    def _with_neighbours(self, row: int, start: int) -> Header:
        names = list(self.rows[row])
        names[0] = re.sub(r"^#\s*(?=\S)", "", names[0])
        for upper, lower in ((row, row + 1), (row - 1, row)):
            if upper >= 0 and lower < start and self.counts[upper] > 1 and self._names_parts(lower):
                return Header(_stacked(self.rows[upper], self.rows[lower]), upper + 1, lower + 1)
        if row + 1 < start and self._is_units(row + 1) and not self._repeats_below(row + 1):
            return Header(names, row + 1, row + 2, (f"Row {row + 2} was taken for units and skipped.",))
        first = self.rows[start]
        if (
            all(len(other) == len(names) + 1 for other in self.rows[start:] if other)
            and first[-1]
            and names[-1]
        ):
            names.insert(0, "")  # R leaves the column of row names out of the header
        return Header(names, row + 1, row + 1)

    def _names_parts(self, row: int) -> bool:
        """Whether the row says Mean, SD and the like under names that were merged over them."""
        places = [place for place, cell in enumerate(self.rows[row]) if is_part_word(cell)]
        parts = {folded(self.rows[row][place]) for place in places}
        merged = len(set(self.filled[row - 1, places])) == 2
        return len(parts) > 1 and (
            len(places) > len(parts) or (merged and len(places) == int(self.counts[row]))
        )


def _stacked(upper: list[str], lower: list[str]) -> list[str]:
    """Names from two rows, where an upper cell was merged over the parts below it."""
    width = max(len(upper), len(lower))
    names, over = [], ""
    for top, bottom in zip(
        upper + [""] * (width - len(upper)), lower + [""] * (width - len(lower)), strict=True
    ):
        over = top or (over if is_part_word(bottom) else "")
        names.append(f"{over} {bottom}".strip())
    return names
