"""Numbers that only their column can explain: letters after them, a unit, the other decimal mark."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.table import Problem
from engine.files.reading import vocabulary
from engine.files.reading.cells import LETTERS, Cells, parse_cells
from engine.files.reading.names import is_unit, words
from engine.files.reading.options import Meaning, ReadOptions

_STANDS_FOR = {Meaning.BELOW: "<LOD", Meaning.ABOVE: "over range", Meaning.MISSING: ""}
_NO_SIGNAL = r"(?i)^(n\.?d\.?|not detected|non-?detect(ed)?|undetect(ed|able)|neg(ative|\.)?|absent)$"
_FEWEST_MEASURED = 6


class Mend(Enum):
    LETTERS = auto()
    UNIT = auto()
    OTHER_MARK = auto()
    RANGES = auto()


@dataclass(frozen=True)
class _Parser:
    decimal: str
    k: float

    def __call__(self, texts: pa.Array) -> Cells:
        return parse_cells(texts, self.decimal, self.k)


def read_column(
    name: str, texts: pa.Array, options: ReadOptions, counts_cycles: bool = False
) -> tuple[Cells, frozenset[Mend]]:
    """The column's cells, and what had to be done to read them.

    In a column that `counts_cycles` of PCR, “not detected” lies above the range and not under it.
    """
    parse = _Parser(options.decimal or ".", options.k or 1)
    for word, meaning in options.words.items():
        meant = pc.equal(pc.utf8_lower(texts), word.lower())
        texts = pc.if_else(meant, _STANDS_FOR[Meaning(meaning)], texts)
    if counts_cycles:
        texts = pc.replace_substring_regex(texts, _NO_SIGNAL, _STANDS_FOR[Meaning.ABOVE])
    cells = parse(texts)
    unread = cells.problems == Problem.NOT_A_NUMBER
    if not unread.any() or not _some(texts.filter(unread)[:500], r"^[-+−<>≤≥(~≈*]?\s*[.,]?\d|<\s*\d"):
        return cells, frozenset()
    said = set(words(name))
    if said - {"no", "n"} and said <= vocabulary.NAMING:  # sample 1.2a is no number, but NO is a gas
        return cells, frozenset()
    mends, has_numbers = set(), np.count_nonzero(cells.problems == 0) > np.count_nonzero(unread)
    for mend, stripped in ((Mend.LETTERS, _without_letters), (Mend.UNIT, _without_unit)):
        shorter = pc.if_else(unread, stripped(texts, unread), texts)
        if not shorter.equals(texts) and (
            (has_numbers and mend is Mend.LETTERS) or _are_measurements(shorter)
        ):
            texts = shorter
            cells = parse(texts)
            unread = cells.problems == Problem.NOT_A_NUMBER
            mends.add(mend)
    if unread.any() and (ranges := _as_ranges(texts, cells, parse)) is not None:
        texts, cells = ranges, parse(ranges)
        unread = cells.problems == Problem.NOT_A_NUMBER
        mends.add(Mend.RANGES)
    if unread.any() and (swapped := _with_one_mark(texts, cells, parse)) is not None:
        cells = parse(swapped)
        mends.add(Mend.OTHER_MARK)
    return _with_signs_heeded(texts, cells), frozenset(mends)


def _with_signs_heeded(texts: pa.Array, cells: Cells) -> Cells:
    """Among numbers, a cell that starts with < or > is censored, even if the rest of it cannot be read."""
    if cells.problems.all():
        return cells
    problems = cells.problems.copy()
    for pattern, problem in (("^[<≤]", Problem.NO_LIMIT), ("^[>≥]", Problem.ABOVE_RANGE)):
        problems[
            (problems == Problem.NOT_A_NUMBER) & np.asarray(pc.match_substring_regex(texts, pattern))
        ] = problem
    return replace(cells, problems=problems)


def _some(texts: pa.Array, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(texts, pattern)).as_py())


def _without_letters(texts: pa.Array, _unread: np.ndarray) -> pa.Array:
    """Significance letters and footnote marks, after the value or its error, and “about” signs before it."""
    texts = pc.replace_substring_regex(texts, r"^[~≈*] ?(\d)", r"\1")
    return pc.replace_substring_regex(texts, rf"([\d)%]) ?(?:{LETTERS})( ?(?:±|\+/?-)|$)", r"\1\2")


def _without_unit(texts: pa.Array, unread: np.ndarray) -> pa.Array:
    """Only where every such cell has the same unit. A mixture of mg and g stays unread."""
    pattern = r"^(?P<number>.*\d) ?(?P<unit>[^\d\s.,)][^\s]*)$"
    found = pc.extract_regex(texts.filter(unread), pattern).drop_null()
    units = found.field("unit").unique().to_pylist()
    if len(units) != 1 or not is_unit(units[0]):
        return texts
    return pc.replace_substring_regex(texts, pattern, r"\1")


def _are_measurements(numbers: pa.Array) -> bool:
    """As against names such as 1a and 1b, or classes such as 24h and 48h."""
    different = numbers[:2000].unique()
    if _some(different, r"^[-−<]?\d*[.,]\d+($| ?\()|±|\+/?-"):
        return True
    whole = different.filter(pc.match_substring_regex(different, r"^\d+$"))
    if len(whole) < max(_FEWEST_MEASURED, 0.6 * min(len(numbers), 50)):
        return False
    return bool(
        np.median(np.diff(np.sort(whole.cast(pa.float64())))) > 1 or np.min(whole.cast(pa.float64())) > 9
    )


def _as_ranges(texts: pa.Array, cells: Cells, parse: _Parser) -> pa.Array | None:
    """The texts with `3-5` spelt `3 to 5`. None if such cells look more like names, months or a few bands."""
    number = r"((?:0|[1-9]\d*)(?:[.,]\d+)?)"
    spelt = pc.replace_substring_regex(texts, rf"^{number} ?[-–—] ?{number}$", r"\1 to \2")
    changed = np.asarray(pc.not_equal(spelt, texts))
    if not changed.any():
        return None
    ranges = parse(spelt.filter(changed))
    if np.mean(ranges.problems == 0) < 0.9:
        return None
    low, high = ranges.triangles.low, ranges.triangles.high
    has_numbers = len(np.unique(cells.triangles.mode[cells.problems == 0])) >= 3
    vary = min(len(np.unique(low)), len(np.unique(high))) >= _FEWEST_MEASURED
    # Bands of age or size follow on from each other, whereas measured ranges overlap.
    bands = np.unique(np.c_[low, high][ranges.problems == 0], axis=0)
    overlap = bool((bands[1:, 0] < bands[:-1, 1]).any())
    return spelt if has_numbers or (overlap and (vary or np.nansum(low % 1) > 0)) else None


def _with_one_mark(texts: pa.Array, cells: Cells, parse: _Parser) -> pa.Array | None:
    """The texts with the file's decimal mark in place of the other, where cells need that. Else None."""
    other = "," if parse.decimal == "." else "."
    has_other = np.asarray(pc.match_substring(texts, other))
    has_own = np.asarray(pc.match_substring(texts, parse.decimal))
    readable = has_other & ~has_own & parse_cells(texts, other).is_number
    needs_other = readable & ~cells.is_number
    if not needs_other.any():
        return None
    reads_both_ways = readable & cells.is_number
    # One slip of the finger does not turn a column of thousands into decimals.
    if reads_both_ways.any() and (has_own.any() or 4 * needs_other.sum() < reads_both_ways.sum()):
        return None
    return pc.if_else(readable, pc.replace_substring(texts, other, parse.decimal), texts)
