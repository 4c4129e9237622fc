"""Repeated readings side by side, as in `x_rep1`, `x_rep2`."""

import re
from collections import defaultdict

import numpy as np

from engine.core.sources import Part
from engine.core.table import Role
from engine.files.reading.draft import Draft, each_as
from engine.files.reading.evidence import SAMPLE, Profile
from engine.files.reading.names import as_written, is_unnamed
from engine.files.reading.options import Use
from engine.files.reading.outcomes import Choice, quoted

_WORD = r"rep(?:l|lica|licate|eat|etition)?|reading|read|run|trial|meas(?:urement)?|inj(?:ection)?|scan|shot|messung|r"
_NAMED = re.compile(
    rf"(?i)(?:^|[\s_.\-(\[]+|(?-i:(?<=[a-z0-9])(?=R)))(?:{_WORD})[\s_.\-#]*(?:\d{{1,2}}|[a-f]\b)[)\]]?(?![^\W_])"
)
_NUMBERED = re.compile(r"(?i)[\s_.\-]+[(#]?(?:\d{1,2}|[a-f]|i{1,3})\)?$")


def columns_of_readings(draft: Draft) -> None:
    """A word such as `rep` settles it. A bare number leaves it open, even where the columns agree closely."""
    if draft.expected:
        for feature, source in draft.expected.sources.items():
            free = {each.name for each in draft.free()}
            draft.uses |= {
                name: Use(Role.FEATURE, Part.READING, feature) for name in source.readings if name in free
            }
    named = _sets(draft, _NAMED)
    named = {
        stem: columns
        for stem, columns in named.items()
        if _says_repeat(columns[0].name) or _agree(columns, 1.0)
    }
    if uses := _as_readings(named):
        draft.uses |= uses
        undo = Choice.of_uses("Keep them as features", each_as(Role.FEATURE, uses))
        draft.say(
            f"Each row has several readings of {quoted(named)}, so each reading became a row of its specimen.",
            undo,
        )
    numbered = _sets(draft, _NUMBERED)
    same_counts = len({len(columns) for columns in numbered.values()}) == 1
    if same_counts and all(len(each) <= 6 and _agree(each, 0.25) for each in numbered.values()):
        uses = _as_readings(numbered)
        draft.uses |= uses
        choices = (
            Choice.of_uses("Repeated readings", uses),
            Choice.of_uses("Separate features", each_as(Role.FEATURE, uses)),
        )
        draft.ask(f"{quoted(uses)} agree closely within each row. What are they?", choices, uses)


def _says_repeat(name: str) -> bool:
    return bool(re.search(r"(?i)rep|reading", name))


def _sets(draft: Draft, pattern: re.Pattern[str]) -> dict[str, list[Profile]]:
    """Columns of numbers whose names differ only in what the pattern matches, by what is left."""
    sets: dict[str, list[Profile]] = defaultdict(list)
    columns = [
        each
        for each in draft.unclaimed()
        if (each.is_numeric or not each.filled) and not is_unnamed(each.name)
    ]
    for column in columns:
        stem = pattern.sub("", column.name, count=1).strip(" _.-")
        if stem != column.name and (pattern is _NAMED or any(map(str.isalpha, stem))):
            sets[stem or "value"].append(column)
    for column in columns:  # one heading written three times is numbered from its second
        if (
            pattern is _NUMBERED
            and column.name in sets
            and as_written(sets[column.name][0].name) == column.name
        ):
            sets[column.name].insert(0, column)
    taken = {use.feature for use in draft.uses.values()}
    return {
        stem: own
        for stem, own in sets.items()
        if len(own) > 1
        and own[0].filled
        and stem not in taken
        and (stem not in draft.profiles or draft.profiles[stem] in own)
    }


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


def _as_readings(sets: dict[str, list[Profile]]) -> dict[str, Use]:
    return {
        each.name: Use(Role.FEATURE, Part.READING, stem) for stem, columns in sets.items() for each in columns
    }
