"""Columns that qualify another's values: flags such as `<`, and detection limits."""

from collections.abc import Set

import numpy as np
import pyarrow.compute as pc

from engine.core.arrays import Bools
from engine.core.sources import Part
from engine.core.table import Problem, Role
from engine.files.reading import vocabulary
from engine.files.reading.draft import Draft, each_as
from engine.files.reading.evidence import Profile
from engine.files.reading.names import as_written, is_unnamed, words
from engine.files.reading.options import Use
from engine.files.reading.outcomes import Choice, quoted
from engine.files.reading.parts import core_words, error_sense

_UNDER_CODES = r"(?i)^(u[j*]?|lt)$"
_OVER_CODES = r"(?i)^gt$"
_YES, _NO = r"(?i)^(1|y|yes|t|true|x|ja|wahr)$", r"(?i)^(0|n|no|f|false|nein|falsch)$"
_FLAG_WORDS = vocabulary.FLAG | vocabulary.CENSORED | vocabulary.DETECTED
_AROUND_A_STEM = _FLAG_WORDS | vocabulary.LIMIT | {"is", "non", "not"}
_MOST_CODES = 8
_LIMIT_WORDS = vocabulary.LIMIT | {"limit", "detection", "reporting", "of"}


def flagged(flags: Profile) -> tuple[Bools, Bools]:
    """The rows (n,) that a flag column says are under the limit, and those that it says are over the range."""

    def matching(pattern: str) -> Bools:
        return np.asarray(pc.match_substring_regex(flags.texts, pattern))

    under = (flags.cells.problems == Problem.NO_LIMIT) | matching(_UNDER_CODES)
    denied = flags.said & {"non", "not", "no"}
    if flags.said & (vocabulary.CENSORED | vocabulary.LIMIT) or (flags.said & vocabulary.DETECTED and denied):
        under |= matching(_YES)
    elif flags.said & vocabulary.DETECTED:
        under |= matching(_NO)
    return under, (flags.cells.problems == Problem.ABOVE_RANGE) | matching(_OVER_CODES)


def flag_columns(draft: Draft) -> None:
    """A few short codes beside a value. Those that mean “less than” make the value a limit."""
    censoring = []
    for column in draft.free():
        if not _could_be_flags(column) or not (column.said & _AROUND_A_STEM or _is_known_by_place(column)):
            continue
        censors = any(rows.any() for rows in flagged(column))
        value = _by_stem(draft, column, _AROUND_A_STEM) if column.said & _AROUND_A_STEM else None
        if value is None and censors and _is_known_by_place(column):
            value = _beside(draft, column)
        if value is None:
            continue
        if censors and Use(Role.FEATURE, Part.FLAG, value.name) not in draft.uses.values():
            draft.assign(column.name, Use(Role.FEATURE, Part.FLAG, value.name))
            censoring.append(column.name)
        else:
            draft.leave_out(column, "it is a flag on another column")
    if censoring:
        undo = Choice.of_uses("Ignore the flags", each_as(Role.IGNORED, censoring))
        draft.say(f"The flags in {quoted(censoring)} say which values are only limits.", undo)


def _could_be_flags(column: Profile) -> bool:
    """A few words, or a few whole numbers under a name that says so. A column of limits may be all ones."""
    if not len(column.values):
        return 0 < len(column.sizes) <= _MOST_CODES
    if column.said & _FLAG_WORDS:
        return column.is_whole and len(column.sizes) <= _MOST_CODES
    return bool(column.said & vocabulary.LIMIT) and column.spellings == {"0", "1"}


def _is_known_by_place(flags: Profile) -> bool:
    is_bare = set(words(as_written(flags.name))) <= (_FLAG_WORDS | vocabulary.LIMIT) - {"status", "code"}
    return is_bare or is_unnamed(flags.name) or bool(flags.spellings & {"<", ">", "<=", ">=", "≤", "≥"})


def limit_columns(draft: Draft) -> None:
    """`Cd LOD` gives the limit for `Cd`'s censored cells, and is not a measurement."""
    found = []
    for column in draft.free():
        if not column.said & vocabulary.LIMIT and not {"detection", "limit"} <= column.said:
            continue
        if not column.is_numeric or (column.values < 0).any():
            continue
        value = _by_stem(draft, column, _LIMIT_WORDS)
        if value is None and set(core_words(as_written(column.name))) <= _LIMIT_WORDS:
            value = _neighbour(draft, column, -1)
        if value is None:
            continue
        if Use(Role.FEATURE, Part.LIMIT, value.name) in draft.uses.values():
            draft.leave_out(column, "it is a second limit of another column")
        else:
            draft.assign(column.name, Use(Role.FEATURE, Part.LIMIT, value.name))
            found.append(column.name)
    if found:
        undo = Choice.of_uses("Learn from them", each_as(Role.FEATURE, found))
        draft.say(f"Read as detection limits: {quoted(found)}.", undo)


def _could_be_value(draft: Draft, column: Profile) -> bool:
    use = draft.uses.get(column.name)
    return column.is_numeric and (use is None or use.part is Part.VALUE) and not error_sense(column.name)


def _by_stem(draft: Draft, column: Profile, own_words: Set[str]) -> Profile | None:
    """The column whose name is this one's, less its `own_words`."""
    for keep_first in (False, True):  # the Nd of “Nd flag” is neodymium
        stem = [
            word
            for place, word in enumerate(column.words)
            if word not in own_words or (keep_first and not place)
        ]
        wanted = core_words(" ".join(stem))
        for other in draft.profiles.values() if wanted else ():
            is_candidate = other is not column and wanted[0] in other.said and _could_be_value(draft, other)
            if is_candidate and (wanted == core_words(other.name) or stem == other.words):
                return other
    return None


def _neighbour(draft: Draft, column: Profile, step: int) -> Profile | None:
    """The nearest value on that side, past any errors and qualifiers of it."""
    columns = list(draft.profiles.values())[::step]
    for other in columns[columns.index(column) + 1 :][:3]:
        if _could_be_value(draft, other):
            return other
        if not error_sense(other.name) and other.name not in draft.uses and not other.is_units:
            return None
    return None


def _beside(draft: Draft, flags: Profile) -> Profile | None:
    """Of the two neighbours, the one whose flagged rows hold its least values. A sign usually comes first."""
    under, over = flagged(flags)
    steps = (1, -1) if flags.spellings <= {"<", ">", "="} else (-1, 1)
    neighbours = [each for step in steps if (each := _neighbour(draft, flags, step))]

    def misfit(value: Profile) -> float:
        modes = value.cells.triangles.mode
        rest = modes[~under & ~over & ~np.isnan(modes)]
        if not len(rest) or not (under | over).any():
            return 0.0
        wrong = [*(modes[under] > rest.min()), *(modes[over] < rest.max())]
        return float(np.mean(wrong))

    return min(neighbours, key=misfit, default=None)
