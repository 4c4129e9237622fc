"""Guesses at what each column of a grid is for."""

import re
from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.errors import InputError
from engine.core.limits import MAX_CLASSES
from engine.core.monitor import Monitor
from engine.core.sources import Part
from engine.core.table import Problem, Role
from engine.core.threads import spread
from engine.files.reading.cells import Cells, parse_cells
from engine.files.reading.grid import Grid
from engine.files.reading.names import ID_WORDS, NAMING_WORDS, folded, is_statistic, pair_columns, words
from engine.files.reading.options import ReadOptions, Use
from engine.files.reading.tagged import read_heading

_CLASS_NAMES = (
    "class",
    "label",
    "target",
    "diagnosis",
    "species",
    "outcome",
    "classe",
    "klasse",
    "clase",
    "category",
)
_LIKELY_CLASS_WORDS = {*_CLASS_NAMES, "result", "status", "type", "kind", "condition", "variety"}
_ASIDE_WORDS = {"comment", "comments", "note", "notes", "remark", "remarks", "date", "time"}
_GROUP_WORDS = {"group", "batch", "patient", "subject", "donor"}
_STAFF_WORDS = {"user", "operator", "analyst", "inspector"}
_DEGREE_WORDS = {"degree", "membership"}
_INSTRUMENT_WORDS = {"duration", "time", "date", "sigma", "sequence", "escale", "res"}
_SAMPLE = 5000


class Profile:
    """What a column holds."""

    def __init__(self, name: str, texts: pa.Array, options: ReadOptions) -> None:
        self.name, self.words, self.texts = name, words(name), texts
        self.cells: Cells = parse_cells(texts, options.decimal or ".", options.k or 1)
        numbers = int(self.cells.is_number.sum())
        self.filled = len(texts) - int((self.cells.problems == Problem.MISSING).sum())
        self.is_numeric = numbers > 0 and 2 * numbers >= self.filled

    @cached_property
    def values(self) -> np.ndarray:
        return self.cells.triangles.mode[self.cells.problems == 0]

    @cached_property
    def is_whole(self) -> bool:
        return self.is_numeric and self.cells.triangles.is_crisp and not (self.values[:_SAMPLE] % 1).any()

    @cached_property
    def distinct(self) -> int:
        filled = self.texts.filter(pc.not_equal(self.texts, ""))
        return int(pc.count_distinct(pc.utf8_lower(filled)).as_py())

    @property
    def could_be_class(self) -> bool:
        most = min(MAX_CLASSES if not self.is_numeric else 30, max(2, 0.6 * len(self.texts)))
        return (self.is_whole or not self.is_numeric) and 2 <= self.distinct <= most


def profile_columns(grid: Grid, monitor: Monitor) -> dict[str, Profile]:
    names = list(grid.columns)

    def profile(place: int) -> Profile:
        monitor.report(place / len(names), "Reading the numbers")
        return Profile(names[place], grid.columns[names[place]], grid.options)

    return dict(zip(names, spread(profile, range(len(names))), strict=True))


def count_features(head: Grid) -> int:
    """From the first rows and the names alone, and so a little too few rather than too many."""
    paired = pair_columns(list(head.columns), lambda _: True)
    first = parse_cells(pa.concat_arrays([column[-1:] for column in head.columns.values()]))
    singles = sum(
        bool(number) for name, number in zip(head.columns, first.is_number, strict=True) if name not in paired
    )
    return singles + len({use.feature for use in paired.values()}) - 2


def find_column(names: Mapping[str, object], wanted: str) -> str:
    """A column by its name in any letter case, or by its number from 1, or from the end with −1."""
    by_key = {folded(name): name for name in names}
    by_key = {folded(read_heading(name).feature): name for name in names} | by_key
    if wanted in names:
        return wanted
    if folded(wanted) in by_key:
        return by_key[folded(wanted)]
    if re.fullmatch(r"-?[1-9]\d*", wanted) and abs(int(wanted)) <= len(names):
        return list(names)[int(wanted) - (int(wanted) > 0)]
    shown = ", ".join(list(names)[:30]) + (", …" if len(names) > 30 else "")
    raise InputError(f"There is no column “{wanted}”. The columns are: {shown}.")


def assign_uses(grid: Grid, profiles: dict[str, Profile], with_class: bool = True) -> dict[str, Use]:
    """The use of every column: the user's where they gave one, and otherwise a guess."""
    options = grid.options
    uses = {find_column(profiles, name): use for name, use in options.uses.items()}
    if options.class_column is not None:
        uses[find_column(profiles, options.class_column)] = Use(Role.CLASS)
    taken = {use.role for use in uses.values()}
    if grid.tagged:
        for name in (name for name in profiles if name not in uses):
            use = read_heading(name)
            uses[name] = Use(Role.IGNORED) if use.role in taken - {Role.FEATURE, Role.IGNORED} else use
        return {name: uses[name] for name in profiles}
    free = [profile for name, profile in profiles.items() if name not in uses]
    uses |= _pairs(free, uses, profiles)
    free = [profile for profile in free if profile.name not in uses]
    if with_class and Role.CLASS not in taken and (label := _guess_class(free, grid)):
        uses[label] = Use(Role.CLASS)
    paired = any(use.part not in (None, Part.VALUE) for use in uses.values())
    first = next(iter(profiles))
    singles = {
        each.name: _guess(each, each.name == first, bool(options.header_row), paired)
        for each in free
        if each.name not in uses
    }
    for classes in (profiles[name] for name, use in uses.items() if use.role is Role.CLASS):
        copies = [
            name
            for name, use in singles.items()
            if use.role is Role.FEATURE and _repeats_class(profiles[name], classes)
        ]
        singles |= {name: Use(Role.IGNORED, Part.VALUE, name, _COPIES) for name in copies}
    if not paired and not any(use.role is Role.FEATURE for use in (singles | uses).values()):
        singles |= {
            name: Use.whole(name, Role.FEATURE)
            for name, use in singles.items()
            if use.reason in (_COUNTS, _COPIES)
        }
    # One column of each kind. Names that people gave come before numbers that a machine did.
    for name in sorted(
        singles, key=lambda name: (not ID_WORDS & set(profiles[name].words), profiles[name].is_numeric)
    ):
        use = singles[name]
        second = use.role in taken and use.role not in (Role.FEATURE, Role.IGNORED)
        uses[name] = Use(Role.IGNORED, reason=use.reason) if second else use
        taken.add(use.role)
    return {name: uses[name] for name in profiles}


def _pairs(free: list[Profile], given: dict[str, Use], profiles: dict[str, Profile]) -> dict[str, Use]:
    """Pairs by name. A wholly empty column still pairs, so that its cells are reported as missing."""

    def in_order(columns: list[str]) -> bool:
        steps = np.diff([profiles[name].cells.triangles.mode for name in columns], axis=0)
        return bool(np.mean((steps < 0).any(axis=0)) < 0.1)

    parts = [name for name, use in given.items() if use.part and use.feature != name]
    names = [
        name
        for name, each in profiles.items()
        if name in parts or (each in free and (each.is_numeric or not each.filled))
    ]
    paired = pair_columns(names, in_order)
    with_numbers = {
        use.feature
        for name, use in paired.items()
        if profiles[name].filled and use.part in (Part.VALUE, Part.LOW)
    }
    singles = {each.name for each in free if each.name not in paired}
    # Where most means and deviations have no partner, they describe the samples and are not errors.
    if sum(map(is_statistic, singles)) > 2 * len(with_numbers):
        with_numbers -= {
            use.feature for name, use in paired.items() if is_statistic(name) and use.part is Part.ERROR
        }
    uses = {}
    for name, use in paired.items():
        if name not in given and use.feature in with_numbers:
            clash = use.feature in singles
            uses[name] = Use(use.role, use.part, f"{use.feature} (range)", use.reason) if clash else use
    return uses


def _guess_class(free: list[Profile], grid: Grid) -> str | None:
    if grid.declared:
        return grid.declared
    names = list(grid.columns)
    possible = [each for each in free if each.could_be_class and not ID_WORDS & set(each.words)]
    for wanted in _CLASS_NAMES:
        for each in free:
            # A column called Label may hold a name for every row.
            all_differ = each.distinct == len(grid) > 5 if possible and each.words == ["label"] else False
            if each.words in ([wanted], [wanted + "s"], [wanted + "es"]) and not all_differ:
                return each.name

    def merit(each: Profile) -> tuple[object, ...]:
        said, place = set(each.words), names.index(each.name)
        few = not each.is_numeric or each.distinct <= 3
        return (
            not said & _STAFF_WORDS,
            not said & _ASIDE_WORDS,
            bool(said & set(_CLASS_NAMES)) or said == {"y"},
            each.filled >= 0.5 * len(each.texts),
            few and place == len(names) - 1 and not said & (_GROUP_WORDS - {"group"}),
            few and bool(said & _LIKELY_CLASS_WORDS),
            few and said == {"group"},
            not each.is_numeric and not said & _GROUP_WORDS,
            place,
        )

    ends = (names[0], names[-1])
    plausible = [
        each
        for each in possible
        if not each.is_numeric
        or each.name in ends
        or set(each.words) & (_LIKELY_CLASS_WORDS | {"y", "group"})
    ]
    return max(plausible, key=merit).name if plausible else None


def _repeats_class(column: Profile, label: Profile) -> bool:
    """Whether a column is the class in another code. In a small table only its name can say so."""
    named = set(column.words) & {*_CLASS_NAMES, *label.words, "code"} - {"column"}
    if (
        not (named or len(column.texts) >= 30)
        or not column.is_whole
        or len(np.unique(column.values[:500])) > MAX_CLASSES
    ):
        return False
    both = pc.binary_join_element_wise(column.texts[:_SAMPLE], label.texts[:_SAMPLE], "\n")
    pairs, codes, classes = (
        len(pc.unique(each)) for each in (both, column.texts[:_SAMPLE], label.texts[:_SAMPLE])
    )
    return 1 < pairs == codes == classes < len(both)


_COUNTS, _COPIES = "it numbers the rows", "it is the class in another code"


def _guess(column: Profile, first: bool, headed: bool, paired: bool) -> Use:
    name, said = column.name, set(column.words)
    if not column.filled:
        return Use(Role.IGNORED, reason="it is wholly missing")
    labels = column.is_whole or not column.is_numeric
    mostly_unique = labels and column.distinct >= 0.8 * column.filled
    if labels and said & _GROUP_WORDS and said <= _GROUP_WORDS | ID_WORDS | NAMING_WORDS:
        return Use(
            Role.ID if column.distinct == column.filled else Role.GROUP, reason="it names a group of rows"
        )
    if (
        column.words[-1:] and column.words[-1] in ID_WORDS and (labels or len(said) == 1 or "sample" in said)
    ) or (labels and said & ID_WORDS):
        return Use(Role.ID, reason="it is an ID")
    if not column.is_numeric:
        named = mostly_unique and (first or said & NAMING_WORDS)
        return Use(Role.ID, reason="it is an ID") if named else Use(Role.IGNORED, reason="it is text")
    if (
        mostly_unique
        and said - {"n"}
        and (said <= NAMING_WORDS | {"0"} or column.words[-1] in ("no", "nr", "#"))
    ):
        return Use(Role.ID, reason="it is an ID")
    if said in ({"sample"}, {"specimen"}) or (
        column.is_whole and said & {"sample", "specimen"} and said <= NAMING_WORDS
    ):
        return Use(Role.ID, reason="it is an ID")
    if mostly_unique and ((first and headed and name == "column 1") or _looks_like_numbering(column, first)):
        return Use(Role.ID, reason=_COUNTS)
    if "date" in said and column.is_whole:
        return Use(Role.IGNORED, Part.VALUE, name, "it is a date")
    if said and said <= _DEGREE_WORDS | {"row"} and ((column.values >= 0) & (column.values <= 1)).all():
        return Use.whole(name, Role.DEGREE)
    if (
        paired
        and said & _INSTRUMENT_WORDS
        and said <= _INSTRUMENT_WORDS | {"value", "s", "shape"}
        and len(column.texts)
        and column.cells.triangles.is_crisp
    ):
        return Use(Role.IGNORED, Part.VALUE, name, "it is a setting of the instrument")
    return Use.whole(name, Role.FEATURE)


def _looks_like_numbering(column: Profile, first: bool) -> bool:
    values = column.values
    unnamed = bool(re.fullmatch(r"column \d+", column.name))
    if pc.any(pc.match_substring_regex(column.texts[:_SAMPLE], r"^0\d+$")).as_py():
        return True
    if len(values) < (3 if first and unnamed else 8):
        return False
    if column.distinct == len(values) and np.ptp(values) == len(values) - 1:
        return True
    rising = len(values) >= 20 and (np.diff(values) > 0).all() and np.median(np.diff(values)) == 1
    return first and bool(rising or (unnamed and np.median(values) >= 10_000))
