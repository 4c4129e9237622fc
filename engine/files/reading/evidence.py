"""What a column's values say about it. The rules judge by this first, and by the name second."""

from collections.abc import Mapping
from copy import copy
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.arrays import Floats, Ints
from engine.core.censoring import CENSORED
from engine.core.limits import MAX_CLASSES
from engine.core.table import Problem
from engine.files.reading import vocabulary
from engine.files.reading.mending import read_column
from engine.files.reading.names import is_unit, words
from engine.files.reading.options import ReadOptions

SAMPLE = 5000
"""How many rows settle a judgement that would be slow on all of them."""

_MOST_NUMBERED_CLASSES = 30
_MONTH = "jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz]"
_DATE = (
    rf"^(\d{{1,4}}[-/.]\d{{1,2}}[-/.]\d{{1,4}}|(19|20)\d\d[-/]\d\d|\d{{1,2}}:\d\d|\d{{1,2}}[-/. ]*({_MONTH})[a-z]*\.?([-/. ]*\d{{2,4}})?"
    rf"|({_MONTH})[a-z]*\.?[-/ ]+\d{{1,4}}(, \d{{4}})?)([ t:,][-\d:.+ apmz]*)?$"
)
_ANSWERS = frozenset(("yes", "no", "y", "n", "true", "false", "ja", "nein", "oui", "non", "wahr", "falsch"))
_CHECKS = frozenset(
    ("ok", "pass", "passed", "fail", "failed", "warn", "warning", "check", "valid", "invalid", "x", "*")
)


def _glimpse(rows: int) -> Ints:
    """Runs of rows from all over the table, since a sorted one begins with a single class."""
    if rows <= SAMPLE:
        return np.arange(rows)
    run = SAMPLE // 10
    return (np.linspace(0, rows - run, 10).astype(np.int64)[:, None] + np.arange(run)).ravel()


class Profile:
    """One column. `heading` is its name with the unit from the row under it, if there was one.

    `said` is the set of its name's words. `codes` and `sizes` cover only the rows in `glimpse`.
    """

    def __init__(self, name: str, texts: pa.Array, options: ReadOptions, unit: str = "") -> None:
        self.name, self.texts = name, texts
        self.heading = f"{name} ({unit.strip('()[]')})" if unit else name
        self.words = words(name)
        self.said = frozenset(self.words)
        counts_cycles = not vocabulary.CYCLE_THRESHOLD.isdisjoint(
            [*self.said, *words(options.value_column or "")]
        )
        self.cells, self.mends = read_column(name, texts, options, counts_cycles)
        self.glimpse = _glimpse(len(texts))
        faults = self.cells.problems[self.cells.problems > 0]
        self._tally = np.bincount(faults, minlength=len(Problem))
        self._tally[Problem.NONE] = len(texts) - len(faults)
        self.filled = len(texts) - int(self._tally[Problem.MISSING])

    def __len__(self) -> int:
        return len(self.texts)

    def of_all_rows(self) -> "Profile":
        """The same, but with `codes` for every row."""
        whole = copy(self)
        whole.glimpse = np.arange(len(self))
        for cached in ("codes", "sizes"):
            vars(whole).pop(cached, None)
        return whole

    @cached_property
    def is_numeric(self) -> bool:
        """Mostly numbers, or numbers among one or two words that keep coming back."""
        others = int(self._tally[Problem.NOT_A_NUMBER])
        censored = int(self._tally[list(CENSORED)].sum())
        if self.filled == others + censored:
            return censored > 0 and not others and len(self.strays(Problem.NO_LIMIT)) <= 1
        if self._tally[Problem.ABOVE_RANGE] and self.cells.below_limit[self.cells.problems == 0].all():
            return False  # bands such as <50 and >50
        if 2 * others <= self.filled:
            return True
        numbers = len(np.unique(self.values[:SAMPLE]))
        return numbers >= 3 and len(self.strays(Problem.NOT_A_NUMBER)) <= 2

    def strays(self, problem: Problem) -> dict[str, int]:
        """The texts of the cells with that problem, and how often each comes."""
        if not self._tally[problem]:
            return {}
        tally = pc.value_counts(self.texts.filter(self.cells.problems == problem)[:SAMPLE])
        return dict(zip(tally.field("values").to_pylist(), tally.field("counts").to_pylist(), strict=True))

    @cached_property
    def values(self) -> Floats:
        """The most likely values of the good cells, in order."""
        modes = self.cells.triangles.mode
        return modes if self._tally[Problem.NONE] == len(modes) else modes[self.cells.problems == 0]

    @cached_property
    def is_whole(self) -> bool:
        if not (self.is_numeric and len(self.values) and self.cells.triangles.is_crisp):
            return False
        return not (self.values[:20] % 1).any() and not (self.values[:SAMPLE] % 1).any()

    @property
    def is_text(self) -> bool:
        return self.filled > 0 and not self.is_numeric

    @property
    def could_name(self) -> bool:
        """Whether its cells could be names of things, as text and whole numbers can."""
        return self.is_text or self.is_whole

    @cached_property
    def codes(self) -> Ints:
        """Equal numbers for equal texts, from 0. An empty cell is −1."""
        head = pc.utf8_lower(self.texts.take(self.glimpse))
        coded = pc.if_else(pc.equal(head, ""), None, head).dictionary_encode()
        return coded.indices.fill_null(-1).to_numpy().astype(np.int64)

    @cached_property
    def sizes(self) -> Ints:
        """How many rows have each code."""
        return np.bincount(self.codes[self.codes >= 0])

    @cached_property
    def distinct(self) -> int:
        """How many different texts there are. A count past `MAX_CLASSES` is that of the sample."""
        if len(self) <= SAMPLE or len(self.sizes) > MAX_CLASSES:
            return len(self.sizes)
        return len(set(pc.utf8_lower(self.texts.unique()).to_pylist()) - {""})

    @cached_property
    def spellings(self) -> frozenset[str]:
        """The first few different texts, in lower case."""
        return frozenset(pc.utf8_lower(self.texts.take(self.glimpse).unique()[:50]).to_pylist()) - {""}

    @property
    def mostly_unique(self) -> bool:
        return self.could_name and len(self.sizes) >= 0.8 * self.sizes.sum()

    @property
    def mostly_repeats(self) -> bool:
        return int(np.sum(self.sizes > 1)) > len(self.sizes) / 2

    @property
    def could_be_class(self) -> bool:
        if not self.could_name:
            return False
        most = min(MAX_CLASSES if self.is_text else _MOST_NUMBERED_CLASSES, max(2, 0.6 * len(self)))
        return len(self.sizes) <= most and 2 <= self.distinct <= most

    @cached_property
    def is_date(self) -> bool:
        if self.is_whole:
            pattern = r"^(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])$"
            return self.values[0] > 1e7 and self.share_matching(pattern) == 1
        return self.is_text and self.share_matching(_DATE) >= 0.8

    @property
    def is_units(self) -> bool:
        """Single letters such as M and L are more often classes, unless the name says otherwise."""
        named = bool(self.said & {"unit", "units", "einheit", "unité", "uom"})
        if not self.is_text or (
            named and self.said <= {"unit", "units", "einheit", "unité", "uom", "of", "measure"}
        ):
            return self.is_text
        known = [text for text in self.spellings if is_unit(text) and text[0] not in "(["]
        clear = [text for text in known if any(mark in text for mark in ("%", "pp", "g/", "l/"))]
        return len(known) == len(self.spellings) and (named or bool(clear))

    @property
    def is_yes_no(self) -> bool:
        return self.is_text and self.spellings <= _ANSWERS

    @property
    def is_check_marks(self) -> bool:
        return self.is_text and self.spellings <= _CHECKS

    def share_matching(self, pattern: str) -> float:
        """Among the first filled cells, in lower case."""
        head = self.texts[:SAMPLE]
        head = pc.utf8_lower(head.filter(pc.not_equal(head, ""))[:200])
        return float(np.mean(pc.match_substring_regex(head, pattern))) if len(head) else 0.0


Profiles = Mapping[str, Profile]


def agreement(key: Profile, other: Profile) -> float:
    """Of the values that repeat in `key`, the share whose rows all have one value in `other`."""
    known = (key.codes >= 0) & (other.codes >= 0)
    pairs = np.unique(key.codes[known] * (len(other.sizes) + 1) + other.codes[known])
    kinds = np.bincount(pairs // (len(other.sizes) + 1), minlength=len(key.sizes))
    repeated = key.sizes > 1
    return float(np.mean(kinds[repeated] <= 1)) if repeated.any() else 1.0


def is_recoding(first: Profile, second: Profile) -> bool:
    """Whether the two columns sort the rows into the same sets."""
    same_count = 1 < len(first.sizes) == len(second.sizes) < len(first.codes)
    return same_count and agreement(first, second) == agreement(second, first) == 1


def scatter_within(codes: Ints, values: Floats) -> Floats:
    """The pooled variance (p,) of values (n, p) among rows with one code. NaN where nothing repeats."""
    scatter = np.full(values.shape[1], np.nan)
    for place, column in enumerate(values.T):
        known = (codes >= 0) & ~np.isnan(column)
        own, column = codes[known], column[known]
        counts = np.bincount(own)
        if freedom := len(own) - np.count_nonzero(counts):
            means = np.bincount(own, column) / np.maximum(counts, 1)
            with np.errstate(over="ignore"):
                scatter[place] = np.sum((column - means[own]) ** 2) / freedom
    return scatter


def scatter_ratios(fine: Ints, coarse: Ints, columns: list[Profile]) -> Floats:
    """For some of the columns, the variance within the `fine` sets of rows over that within the `coarse`.

    They are near 1 by chance, and a single 1 if no column can tell.
    """
    columns = columns[:: max(1, len(columns) // 30)]
    if not columns:
        return np.ones(1)
    values = np.stack([column.cells.triangles.mode[column.glimpse] for column in columns], axis=1)
    with np.errstate(all="ignore"):
        ratios = scatter_within(fine, values) / scatter_within(coarse, values)
    ratios = ratios[np.isfinite(ratios)]
    return ratios if len(ratios) else np.ones(1)


def scatter_ratio(fine: Ints, coarse: Ints, columns: list[Profile]) -> float:
    """The typical one of `scatter_ratios`."""
    return float(np.median(scatter_ratios(fine, coarse, columns)))


def error_size(error: Profile, value: Profile) -> float:
    """The median error over the median size of its value, or over the values' spread if they lie around 0.

    Infinite if the errors are often negative, and 0 if there is nothing to compare.
    """
    errors, values = error.cells.triangles.mode[:SAMPLE], value.cells.triangles.mode[:SAMPLE]
    both = ~np.isnan(errors) & ~np.isnan(values)
    if not both.any():
        return 0.0
    errors, values = errors[both], values[both]
    if error.cells.percent.any() != value.cells.percent.any():
        # 4% beside 5.1 is a share of it, and 2 beside 20% is in percentage points.
        errors = errors * np.abs(values) if error.cells.percent.any() else errors / 100
    if np.count_nonzero(errors < 0) > max(1, 0.2 * len(errors)):
        return np.inf
    with np.errstate(all="ignore"):
        return float(np.median(errors) / (max(np.median(np.abs(values)), np.std(values)) or 1))
