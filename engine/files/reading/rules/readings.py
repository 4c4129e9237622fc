"""Repeated readings that only names give away: `x_rep1` beside `x_rep2`, and `S1_a` above `S1_b`."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from engine.core.sources import Part
from engine.core.table import Role
from engine.files.reading import vocabulary
from engine.files.reading.draft import Draft, each_as
from engine.files.reading.evidence import SAMPLE, Profile, scatter_ratio
from engine.files.reading.names import as_written, is_unnamed
from engine.files.reading.options import Use
from engine.files.reading.outcomes import Choice, quoted
from engine.files.reading.parts import core_words, error_sense, senses

_WORD = r"rep(?:l|lica|licate|eat|etition)?|reading|read|run|trial|meas(?:urement)?|inj(?:ection)?|scan|shot|messung|r"
_NAMED = re.compile(
    rf"(?i)(?:^|[\s_.\-(\[]+|(?-i:(?<=[a-z0-9])(?=R)))(?:{_WORD})[\s_.\-#]*(?:\d{{1,2}}|[a-f]\b)[)\]]?(?![^\W_])"
)
_NUMBERED = re.compile(
    r"(?i)[\s_.\-]+[(#]?(?:\d{1,2}|[a-f]|i{1,3}|\d(?:st|nd|rd|th)|first|second|third)\)?$|(?<=[a-z]{2})\d$"
)
_SUFFIX = rf"(?i)([\s_./\-(]+(({_WORD})[\s_.\-#]*)?(\d{{1,2}}|[a-f]|i{{1,3}}|dup\w*)\)?|(\d)[a-f])(?:\.[a-z]{{2,4}})?$"
"""It may be followed by a file's extension. Group 5 is the digit before a bare letter, which is part of the stem."""
_MOST_READINGS = 6

Sets = dict[str, list[Profile]]


def names_with_a_suffix(draft: Draft) -> None:
    """Where rows whose names differ only in a suffix are alike, their stems become a column for later rules."""
    columns = list(draft.profiles.values())
    for column in columns[:6]:
        if not (column.is_text and (column is columns[0] or column.said & vocabulary.NAMING)):
            continue
        name = f"{column.name} (stem)"
        if name in draft.profiles or not (column.mostly_unique or draft.expected):
            continue
        if draft.expected:
            is_wanted = name == draft.expected.file.specimen_column
        else:
            is_wanted = _stems_are_alike(draft, column)
        if is_wanted:
            stems = pc.replace_substring_regex(draft.grid.columns[column.name], _SUFFIX, r"\5")
            draft.reshape(replace(draft.grid, columns={**draft.grid.columns, name: stems}), draft.summaries)
            draft.stems = name
            return


def _stems_are_alike(draft: Draft, names: Profile) -> bool:
    if names.share_matching(_SUFFIX) < 0.4:
        return False
    stems = Profile("stem", pc.replace_substring_regex(names.texts, _SUFFIX, r"\5"), draft.options)
    if not stems.mostly_repeats or len(stems.sizes) < 4 or np.median(stems.sizes) > _MOST_READINGS:
        return False
    measured = [each for each in draft.measurements() if not each.is_whole] or draft.measurements()
    return scatter_ratio(stems.codes, np.zeros_like(stems.codes), measured) < 0.3


def columns_of_readings(draft: Draft) -> None:
    """A word such as `rep` settles it. With a vaguer one such as `run`, the columns must also agree."""
    free = {each.name for each in draft.free()}
    for feature, source in draft.expected.sources.items() if draft.expected else ():
        draft.uses |= {
            name: Use(Role.FEATURE, Part.READING, feature) for name in source.readings if name in free
        }
    sets = {
        stem: columns
        for stem, columns in _sets(draft, _NAMED).items()
        if re.search(r"(?i)rep|reading", columns[0].name) or _agree(columns, 1.0)
    }
    if uses := _as_readings(sets):
        draft.uses |= uses
        undo = Choice.of_uses("Keep them as features", each_as(Role.FEATURE, uses))
        draft.say(
            f"Each row has several readings of {quoted(sets)}, so each became a row of its specimen.", undo
        )
    _leave_out_summaries(draft)


def _leave_out_summaries(draft: Draft) -> None:
    """The mean or SD beside the readings adds nothing to them."""
    read = {core_words(use.feature) for use in draft.uses.values() if use.part is Part.READING}
    for column in draft.unclaimed() if read else ():
        stems = [sense.stem for sense in senses(_NAMED.sub("", column.name)) if not sense.letter]
        if column.is_numeric and any(
            core_words(stem) in read or (not stem and len(read) == 1) for stem in stems
        ):
            draft.leave_out(column, "it sums up readings that are learnt from")
    for column in draft.free():
        if any(use.part is Part.READING and use.feature == column.name for use in draft.uses.values()):
            draft.assign(column.name, Use(Role.IGNORED, reason="it sums up readings that are learnt from"))


def numbered_columns(draft: Draft) -> None:
    """`x_1` and `x_2` may be readings or two measurements, even where they agree closely."""
    sets = _sets(draft, _NUMBERED)
    sets = {
        stem: own for stem, own in sets.items() if stem not in draft.profiles or draft.profiles[stem] in own
    }
    numbered = sum(map(len, sets.values()))
    sets = {stem: own for stem, own in sets.items() if len(own) <= _MOST_READINGS and _agree(own, 0.25)}
    # Among many numbered columns, a few agree by their nature.
    if sets and sum(map(len, sets.values())) >= 0.6 * numbered:
        uses = _as_readings(sets)
        draft.uses |= uses
        choices = (
            Choice.of_uses("Repeated readings", uses),
            Choice.of_uses("Separate features", each_as(Role.FEATURE, uses)),
        )
        draft.ask(f"{quoted(uses)} agree closely within each row. What are they?", choices, uses)


def _sets(draft: Draft, pattern: re.Pattern[str]) -> Sets:
    """Columns of numbers whose names differ only in what the pattern matches, by what is left."""
    sets: Sets = defaultdict(list)
    columns = [each for each in draft.unclaimed() if not each.is_text and not is_unnamed(each.name)]
    for column in columns:
        stem = pattern.sub("", column.name, count=1).strip(" _.-")
        if (
            stem != column.name
            and not error_sense(stem)
            and (pattern is _NAMED or any(map(str.isalpha, stem)))
        ):
            sets[stem or "value"].append(column)
    for column in columns:  # one heading written three times is numbered from its second
        if column.name in sets and as_written(sets[column.name][0].name) == column.name:
            sets[column.name].insert(0, column)
    taken = {use.feature for use in draft.uses.values() if use.role is Role.FEATURE}
    return {stem: own for stem, own in sets.items() if len(own) > 1 and own[0].filled and stem not in taken}


def _agree(columns: list[Profile], most: float) -> bool:
    """Whether the variance within rows is at most that share of the whole, with no drift between the columns."""
    values = np.stack([each.cells.triangles.mode[:SAMPLE] for each in columns if each.filled], axis=1)
    values = values[~np.isnan(values).any(axis=1)]
    if len(values) < 4 or values.shape[1] < 2:
        return False
    with np.errstate(all="ignore"):
        within = values.var(axis=1, ddof=1).mean()
        drift = values.mean(axis=0).var(ddof=1)
        return bool(within < most * values.var(ddof=1) and drift <= 0.6 * within)


def _as_readings(sets: Sets) -> dict[str, Use]:
    return {
        each.name: Use(Role.FEATURE, Part.READING, stem) for stem, columns in sets.items() for each in columns
    }
