"""Where the table starts among the first rows of a file, and what its columns are called."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from engine.core.arrays import Bools, Floats
from engine.core.errors import InputError
from engine.files.reading import vocabulary
from engine.files.reading.cells import BLANKS, kinds_of, parse_cells, text_array
from engine.files.reading.names import folded, is_unit, words
from engine.files.reading.parts import is_part_word
from engine.files.reading.tagged import is_tagged

HEAD_ROWS = 120
VARIABLE_TYPES = {"c", "continuous", "d", "discrete", "s", "string", "t", "time", "text"}
"""The second row of a header in Orange's format."""

_HEADINGS = {
    *("class", "label", "id", "sample", "name", "target", "species"),
    *("type", "group", "diagnosis", "result", "status"),
}


@dataclass(frozen=True)
class Header:
    """`row` counts from 1 and is 0 without a header. `body` is the index of the first row after it.

    `lead` holds all the rows before the body, which are data if the samples turn out to be in columns.
    """

    names: list[str]
    row: int
    body: int
    notes: tuple[str, ...] = ()
    lead: list[list[str]] = field(default_factory=list)


def find_header(head: list[list[str]], given: int | None) -> Header:
    rows = [[cell.strip(BLANKS) for cell in row] for row in head]
    if not any(any(row) for row in rows):
        raise InputError("There is no table here: every cell is empty.")
    for row in rows[:-1]:  # "# x y", cut at its spaces, has one cell too many
        if row[:1] == ["#"] and len(row) == len(rows[-1]) + 1 > 1:
            row[:2] = [f"# {row[1]}"]
    if given is None and (is_tagged(rows[0]) or _declares_types(rows)):
        given = 1
    if given is None:
        with np.errstate(all="ignore"):
            header = _Head(rows).header()
        return replace(header, lead=rows[: header.body])
    if not 0 <= given <= len(rows):
        raise InputError(f"The header cannot be row {given}. It must be among the first {len(rows)}.")
    return Header(
        rows[given - 1] if given else [], given, given, lead=rows[given - 1 : given] if given else []
    )


def _declares_types(rows: list[list[str]]) -> bool:
    second = [cell for cell in rows[1] if cell] if len(rows) > 3 else []
    return len(second) > 1 and set(second) <= VARIABLE_TYPES and not set(rows[0]) <= VARIABLE_TYPES


class _Head:
    """The first rows, with what kind each cell is. `typical` rows are surely data, and `numeric` their columns."""

    def __init__(self, rows: list[list[str]]) -> None:
        self.rows = rows
        width = max(map(len, rows))
        self.padded = [row + [""] * (width - len(row)) for row in rows]
        number, missing = kinds_of(text_array([cell for row in self.padded for cell in row]))
        self.filled: Bools = np.array([[bool(cell) for cell in row] for row in self.padded])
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
            is_limits = any(re.search(vocabulary.LIMIT_ROW, cell) for cell in self.rows[row][:6])
            remark |= is_limits and not heading[:row].any() and bool(heading[later].any())
            if not (preamble or remark) and (named or self.counts[row] > usual / 2):
                return int(row)
        return None

    def _has_numbers_as_names(self, row: int) -> bool:
        """As with spectra, whose columns are named by wavelength, shift or mass, at any spacing."""
        if row and self.counts[:row].max() >= self.counts[row]:
            return False
        if self._repeats_below(row, words_only=True):
            return False
        word_places = np.flatnonzero(self.word[row]).tolist()
        if any(self._is_heading(self.rows[row][place]) for place in word_places):
            return True
        places = np.flatnonzero(self.number[row])
        values = self._values([row], places)[0]
        steps = np.diff(values)
        in_order = bool((steps > 0).all() or (steps < 0).all())
        evenly = len(steps) > 3 and in_order and np.allclose(steps, steps[0], rtol=0.05)
        counting = len(values) > 2 and np.array_equal(values, np.arange(len(values)))
        if (evenly or counting) and len(self.rows) > row + 2:
            return True
        # A word that never comes again, above numbers or above classes that all do.
        lone = any(self.numeric[place] or self._holds_classes(place, row) for place in word_places)
        apart = self._stands_apart(row, places, values)
        axis = in_order and (len(values) > 2 or not (values % 1).any())
        return (
            (lone and (axis or apart))
            or (apart and in_order and len(values) > 2)
            or (in_order and len(values) > 11 and self._is_unlike(row, places))
        )

    @staticmethod
    def _is_heading(cell: str) -> bool:
        said = set(words(cell))
        return folded(cell) in _HEADINGS or (
            len(said) > 1 and said <= vocabulary.NAMING | vocabulary.CLASS and not said & {"0", "#"}
        )

    def _values(self, rows: list[int], places: np.ndarray) -> Floats:
        """Those cells as numbers (rows, places), with NaN for any that is none."""
        cells = [self.padded[row][place].replace(",", ".") for row in rows for place in places]
        return parse_cells(text_array(cells)).triangles.mode.reshape(len(rows), len(places))

    def _rows_under(self, row: int) -> list[int]:
        return [each for each in np.flatnonzero(self.number.any(axis=1)).tolist() if each > row][:30]

    def _stands_apart(self, row: int, places: np.ndarray, values: Floats) -> bool:
        """Whether most of the row's numbers are far outside the range of those under them."""
        under = self._rows_under(row)
        if len(under) < 4:
            return False
        step = max(1, len(places) // 50)
        below, values = self._values(under, places[::step]), values[::step]
        least, greatest = np.fmin.reduce(below, axis=0), np.fmax.reduce(below, axis=0)
        with np.errstate(all="ignore"):
            gap = np.maximum(least - values, values - greatest)
            return bool(np.mean(gap > greatest - least) >= 0.7)

    def _is_unlike(self, row: int, places: np.ndarray) -> bool:
        """Whether the rows under it go up and down, as a long run of rising names does not."""
        steps = np.diff(self._values(self._rows_under(row)[:5], places), axis=1)
        return len(steps) > 1 and bool(((steps > 0).any(axis=1) & (steps < 0).any(axis=1)).all())

    def _holds_classes(self, place: int, under: int) -> bool:
        tally = Counter(row[place] for row in self.padded[under + 1 :] if row[place])
        return bool(tally) and min(tally.values()) > 1

    def _best_above(self, start: int) -> int | None:
        """The fullest row above the data, if it is full enough to be more than a title."""
        usual = int(np.median(self.counts[self.typical]))
        columns = self.filled[self.typical].any(axis=0)
        counts = self.filled[:start, columns].sum(axis=1).astype(float)
        for row in range(start):
            if self.padded[row][0].startswith("#"):
                counts[row] = counts[row] - 0.5 if self.counts[row] == usual else 0
            elif self.number[row].any() and any(
                re.search(vocabulary.LIMIT_ROW, cell) for cell in self.rows[row][:6]
            ):
                counts[row] = 0
        if not start or counts.max() < min(usual, max(2, usual / 2)) - 0.5:
            return None
        fullest = np.flatnonzero(counts == counts.max())
        # Of equally full rows the lowest is the header, unless it is only the units or a row of bad cells.
        row = int(fullest[-1])
        while row - 1 in fullest and not self._could_be_names(row):
            row -= 1
        # A header may leave its first column unnamed, and so be less full than a row of bad cells.
        while row and counts[row - 1] >= counts.max() - 1 and self._is_valueless(row):
            row -= 1
        return row

    def _is_valueless(self, row: int) -> bool:
        return bool(2 * self.word[row, self.numeric].sum() < self.filled[row, self.numeric].sum())

    def _could_be_names(self, row: int) -> bool:
        cells = [folded(cell) for cell in self.rows[row] if cell]
        outdone = _HEADINGS.intersection(map(folded, self.rows[row - 1])) and _HEADINGS.isdisjoint(cells)
        repeated = len(set(cells)) < len(cells)
        return not (
            outdone or repeated or self._is_valueless(row) or self._is_units(row) or self._repeats_below(row)
        )

    def _is_units(self, row: int) -> bool:
        """Known units over the numbers, or any words there and nothing over the text."""
        cells = [self.padded[row][place] for place in np.flatnonzero(self.numeric & self.word[row])]
        if not cells:
            return False
        texts = self.word[self.typical].any(axis=0) & ~self.numeric
        nothing_over_text = texts.any() and not self.word[row, texts].any() and len(set(cells)) > 1
        return bool(2 * sum(map(is_unit, cells)) >= len(cells) or nothing_over_text)

    def _repeats_below(self, row: int, words_only: bool = False) -> bool:
        """Whether a cell of the row comes again in its column, as a class does."""
        places = np.flatnonzero(self.word[row] if words_only else self.filled[row])
        below = [self.padded[each] for each in np.flatnonzero(self.number.any(axis=1)) if each > row]
        return any(other[place] == self.padded[row][place] for place in places for other in below)

    def _with_neighbours(self, row: int, start: int) -> Header:
        for upper in (row, row - 1):
            if upper >= 0 and upper + 1 < start and (stacked := self._stacked(upper)):
                return Header(stacked, upper + 1, upper + 2)
        names = list(self.rows[row])
        names[0] = re.sub(r"^#\s*(?=\S)", "", names[0])
        one_short = all(len(other) == len(names) + 1 for other in self.rows[start:] if other)
        if one_short and self.rows[start][-1] and names[-1]:
            names.insert(0, "")  # R leaves the column of row names out of the header
        return Header(names, row + 1, row + 1)

    def _stacked(self, upper: int) -> list[str] | None:
        """Names from this row and the next, if it takes both to tell the columns of numbers apart."""
        tops, bottoms = self.padded[upper], self.padded[upper + 1]
        if self.counts[upper] < 2 or self._is_valueless(upper + 1) or self._repeats_below(upper + 1, True):
            return None
        places = np.flatnonzero(self.numeric)
        lower = [bottoms[place] for place in places]
        own = {tops[place] for place in places}
        if "" not in own and (len(own) == len(places) or all(map(is_unit, filter(None, lower)))):
            return None
        only_parts = len(lower) > 1 and all(is_part_word(cell) or not cell or is_unit(cell) for cell in lower)
        if not any(lower) or (len(set(lower)) == len(lower) and not only_parts and "" not in lower):
            return None
        names, over = [], ""
        for place, (top, bottom) in enumerate(zip(tops, bottoms, strict=True)):
            if self.numeric[place] or (over and bottom in lower):
                over = top or over
                names.append(_joined(over if bottom else top, bottom))
            else:
                names.append(bottom or top)
                over = ""
        joined = [names[place] for place in places]
        return names if len(set(joined)) == len(joined) else None


def _joined(top: str, bottom: str) -> str:
    if top and is_unit(bottom) and bottom[0] not in "([":
        return f"{top} ({bottom})"
    return f"{top} {bottom}".strip()
