"""Columns that measure nothing: dates, units, counters, codes and settings. What remains are the features."""

import numpy as np

from engine.core.sources import CENSORING_PARTS, ERROR_PARTS, Part
from engine.core.table import Role
from engine.files.reading import vocabulary
from engine.files.reading.draft import Draft, each_as
from engine.files.reading.evidence import SAMPLE, Profile
from engine.files.reading.names import is_unnamed, words
from engine.files.reading.options import Use
from engine.files.reading.outcomes import Choice, quoted
from engine.files.reading.parts import unit_of
from engine.files.reading.rules.keys import has_row_names

_RECENT_DAYS = range(40_000, 50_000)
_GASES = frozenset(("no2", "nox", "n2o", "o3", "co", "co2", "so2", "nh3", "no3", "h2s", "ch4"))


def _undecided_numbers(draft: Draft) -> list[Profile]:
    return [each for each in draft.unclaimed() if each.is_numeric]


def _is_last_measurement(draft: Draft) -> bool:
    return len(draft.measurements()) == 1


def empty(draft: Draft) -> None:
    for column in draft.unclaimed():
        is_awaiting_classes = len(column.words) == 1 and column.said <= vocabulary.CLASS
        if not column.filled and not is_awaiting_classes:
            draft.leave_out(column, "it is wholly missing")


def dates(draft: Draft) -> None:
    for column in draft.unclaimed():
        if column.filled and (column.is_date or _are_day_numbers(column)):
            draft.leave_out(column, "it is a date or a time of day")


def _are_day_numbers(column: Profile) -> bool:
    """Spreadsheets count days from 1900, and computers seconds from 1970. A lab measures many samples a day."""
    values = column.values
    if column.said & vocabulary.DATE:
        return column.is_whole or (len(values) > 0 and values.min() > 20_000)
    if not column.is_whole or int(values[0]) not in _RECENT_DAYS or unit_of(column.heading):
        return False
    are_recent = int(values.min()) in _RECENT_DAYS and int(values.max()) in _RECENT_DAYS
    return are_recent and 3 * len(column.sizes) <= len(column.codes) and bool((values % 50).any())


def units(draft: Draft) -> None:
    """Values in mixed units cannot be compared, and only the user can convert them."""
    mixed = []
    for column in draft.unclaimed():
        if column.is_text and column.is_units:
            draft.leave_out(column, "it holds units")
            if len(column.sizes) > 1:
                mixed.append(column)
    if mixed:
        names = [each.name for each in mixed]
        go_on = Choice.of_uses("Use the numbers as they are", each_as(Role.IGNORED, names))
        draft.ask(
            f"The rows differ in their units ({quoted(names)} has {quoted(sorted(mixed[0].spellings))}). "
            "If that goes for the features, convert them to one unit in the file first.",
            [go_on],
            draft.profiles,
        )


def row_counters(draft: Draft) -> None:
    """Whole numbers that count the rows. The first of them is the ID, if nothing else is."""
    first = next(iter(draft.profiles))
    for column in _undecided_numbers(draft):
        if not column.is_whole or not _numbers_rows(draft, column, column.name == first):
            continue
        is_only_named = bool(column.said & vocabulary.NAMING)
        if _is_last_measurement(draft) and not is_only_named:
            return
        if has_row_names(draft):
            draft.leave_out(column, "it numbers the rows")
        else:
            draft.assign(column.name, Use(Role.ID, reason="it numbers the rows"))


def _numbers_rows(draft: Draft, column: Profile, is_first: bool) -> bool:
    values, unnamed = column.values[:SAMPLE], is_unnamed(column.name)
    if len(values) >= 100 and len(np.unique(values[:100])) < 50:
        return False
    if not column.mostly_unique:
        return False
    if column.share_matching(r"^0\d+$") > 0:
        return True
    if _is_called_a_number(draft, column) or (is_first and unnamed and draft.options.header_row):
        return True
    if len(values) < (3 if is_first and unnamed else 8):
        return False
    if len(column.sizes) == len(values) and np.ptp(column.values) == len(column.values) - 1:
        return True
    steps = np.diff(values)
    rises_by_one = len(values) >= 20 and (steps > 0).all() and np.median(steps) == 1
    return is_first and bool(rises_by_one or (unnamed and np.median(values) >= 10_000))


def _is_called_a_number(draft: Draft, column: Profile) -> bool:
    if _is_chemical(draft, column) or not column.said - {"n"}:
        return False
    return column.said <= vocabulary.NAMING | vocabulary.COUNTER or column.words[-1] in ("no", "nr", "#")


def _is_chemical(draft: Draft, column: Profile) -> bool:
    """`NO` is nitric oxide if it has a unit or other gases beside it, or if capitals are not the file's habit."""
    if column.words[:1] != ["no"]:
        return False
    others = draft.profiles.values()
    is_formula = column.name == "NO" and not all(each.name.isupper() for each in others)
    return is_formula or bool(unit_of(column.heading)) or any(each.said & _GASES for each in others)


def counts_readings(column: Profile) -> bool:
    """Whether it goes up by one and starts again, over and over."""
    values = column.values[:SAMPLE]
    if not column.is_whole or len(values) < 4:
        return False
    rises, restarts = np.diff(values) == 1, values[1:] == values.min()
    return bool(np.mean(rises | restarts) >= 0.95 and rises.mean() >= 0.45 and restarts.any())


def reading_counters(draft: Draft) -> None:
    """Numbers that tell repeated readings apart. Two values in turn could be anything, without more to go on."""
    key = draft.holder(Role.SPECIMEN) or draft.holder(Role.ID)
    for column in _undecided_numbers(draft):
        if not column.is_whole or _is_last_measurement(draft):
            continue
        is_named = (
            bool(column.said & vocabulary.COUNTER) and column.said <= vocabulary.COUNTER | vocabulary.NAMING
        )
        if (
            _cycles_evenly(column)
            or _counts_behind_an_error(draft, column)
            or (is_named and _is_dense(column))
            or (key and _counts_within(column, key))
        ):
            draft.leave_out(column, "it counts the readings")


def _counts_behind_an_error(draft: Draft, column: Profile) -> bool:
    """`height_n` beside the mean and the error of height."""
    if column.words[-1:] != ["n"]:
        return False
    return any(
        use.part in ERROR_PARTS and words(use.feature) == column.words[:-1] for use in draft.uses.values()
    )


def _cycles_evenly(column: Profile) -> bool:
    """1, 2, 3, 1, 2, 3 and so on, at least three times over."""
    values, length = column.values[:SAMPLE], len(column.sizes)
    if not 2 < length <= len(values) / 3 or values[0] != 1:
        return False
    return np.array_equal(values, 1 + np.arange(len(values)) % length)


def _is_dense(column: Profile) -> bool:
    """Whether it takes nearly every whole number in its range."""
    return bool(len(np.unique(column.values)) >= 0.8 * (np.ptp(column.values) + 1))


def _counts_within(column: Profile, key: Profile) -> bool:
    if not key.mostly_repeats or len(column.sizes) > key.sizes.max():
        return False
    pairs = np.unique(key.codes * (len(column.sizes) + 1) + column.codes)
    return len(pairs) == len(key.codes) and len(key.sizes) >= 4 and _is_dense(column)


def serial_numbers(draft: Draft) -> None:
    """Long codes are left out. A column that merely keeps rising may be what the rows were sorted by."""
    rising = []
    for column in _undecided_numbers(draft):
        values = column.values[:SAMPLE]
        if not column.is_whole or _is_last_measurement(draft) or _is_chemical(draft, column):
            continue
        is_long = values.min() >= 100_000 and 0 < np.ptp(values) < 0.01 * values.min() and len(values) >= 6
        is_named = (
            bool(column.said - {"n", "0"})
            and column.said <= vocabulary.NAMING | vocabulary.COUNTER
            and bool(column.said & vocabulary.NAMING)
        )
        if is_named or (is_long and not unit_of(column.heading)):
            draft.leave_out(column, "it is a serial number or a code")
        elif len(values) >= 10 and (np.diff(values) > 0).all() and not unit_of(column.heading):
            rising.append(column)
    if rising and len(rising) < len(draft.measurements()) and not draft.expected:
        names = [each.name for each in rising]
        for column in rising:
            draft.leave_out(column, "it rises from row to row, as a serial number does")
        choices = (
            Choice.of_uses("A serial number: leave it out", each_as(Role.IGNORED, names)),
            Choice.of_uses("A measurement", each_as(Role.FEATURE, names)),
        )
        draft.ask(
            f"What is {quoted(names)}? Its whole numbers rise from each row to the next.", choices, names
        )


def settings(draft: Draft) -> None:
    """Where the measurements come with errors, a plain column that keeps to a few set levels is a setting."""
    with_errors = [name for name, use in draft.uses.items() if use.part in (*ERROR_PARTS, Part.LOW)]
    if len(with_errors) < 2:
        return
    columns = list(draft.profiles.values())
    start = min(columns.index(draft.profiles[name]) for name in with_errors)
    for column in _undecided_numbers(draft):
        among_records = len(with_errors) >= 5 and any(
            not each.is_numeric for each in columns[columns.index(column) : start]
        )
        if (among_records or column.said & vocabulary.DURATION) and _keeps_to_levels(column):
            draft.leave_out(column, "it keeps to set levels, as an instrument's setting does")


def _keeps_to_levels(column: Profile) -> bool:
    values = np.sort(column.values[:SAMPLE])
    if not len(values) or values[0] <= 0 or not column.cells.triangles.is_crisp:
        return False
    levels = np.split(values, np.flatnonzero(values[1:] > 1.15 * values[:-1]) + 1)
    return len(levels) <= 4 and all(level[-1] <= 1.05 * level[0] for level in levels)


def degree(draft: Draft) -> None:
    for column in _undecided_numbers(draft):
        is_named = column.said & vocabulary.DEGREE and column.said <= vocabulary.DEGREE | {"row"}
        if is_named and ((column.values >= 0) & (column.values <= 1)).all() and not draft.holder(Role.DEGREE):
            draft.assign(column.name, Use.whole(column.name, Role.DEGREE))


def text(draft: Draft) -> None:
    for column in draft.free():
        if not column.filled:
            draft.leave_out(column, "it is wholly missing")
        elif column.is_text:
            is_category = column.could_be_class or column.is_yes_no
            draft.leave_out(column, "it is a category" if is_category else "it is text")


def features(draft: Draft) -> None:
    for column in draft.free():
        draft.assign(column.name, Use.whole(column.name, Role.FEATURE))
    measured = {
        use.feature
        for use in draft.uses.values()
        if use.role is Role.FEATURE and use.part not in CENSORING_PARTS
    }
    for name, use in draft.uses.items():
        if use.part in CENSORING_PARTS and use.feature not in measured and name not in draft.given:
            draft.uses[name] = Use(Role.IGNORED, reason="the column that it qualifies is left out")
