"""Columns that say which rows belong together: IDs, groups and specimens."""

import numpy as np

from engine.core.links import linked
from engine.core.table import Role
from engine.files.reading import vocabulary
from engine.files.reading.draft import Draft, each_as
from engine.files.reading.evidence import Profile, agreement, scatter_ratio
from engine.files.reading.names import folded
from engine.files.reading.options import Use
from engine.files.reading.outcomes import Choice

_KEY_WORDS = vocabulary.ID | vocabulary.SUBJECT | vocabulary.BATCH
_KEY_ROLES = (Role.SPECIMEN, Role.ID, Role.GROUP)
_MOST_READINGS = 30
_FEWEST_GROUPS = 3
_ALIKE = 0.7
"""Readings of one specimen have at most this share of the variance within their class."""


def is_named_key(column: Profile) -> bool:
    """Whether both its name and its values fit an ID or a batch."""
    said = column.said
    if column.words[-1:] and column.words[-1] in vocabulary.ID:
        return column.could_name or len(said) == 1 or bool(said & vocabulary.SUBJECT)
    if said and said <= {"sample", "specimen"}:
        return True
    if not column.could_name:
        return False
    return bool(said & vocabulary.ID or (said & _KEY_WORDS and said <= vocabulary.NAMING | vocabulary.BATCH))


def has_row_names(draft: Draft) -> bool:
    """A column that the user made the group or the specimen goes on naming the rows."""
    chosen = [name for name, use in draft.given.items() if use.role in (Role.GROUP, Role.SPECIMEN)]
    named = any(draft.profiles[name].said & (vocabulary.ID | vocabulary.SUBJECT) for name in chosen)
    return named or draft.holder(Role.ID) is not None


def named_keys(draft: Draft) -> None:
    """The finest names the rows. Of those that repeat, a subject's comes before a batch's."""
    keys = [each for each in draft.unclaimed() if is_named_key(each)]
    keys.sort(
        key=lambda each: (
            bool(each.said & vocabulary.BATCH),
            not each.is_text and not each.said & vocabulary.ID,
            -len(each.sizes),
        )
    )
    for column in keys:
        repeats = len(column.sizes) < column.sizes.sum()
        is_batch = repeats and bool(column.said & vocabulary.BATCH)
        if column.distinct < 2 < len(column) and not draft.expected:
            draft.leave_out(column, "it is the same in every row")
        elif not is_batch and not has_row_names(draft):
            draft.assign(column.name, Use(Role.ID))
        elif not repeats or _is_implied(draft, column):
            draft.leave_out(column, "it is another ID")
        elif _too_few_to_fold(draft, column):
            draft.leave_out(column, "it names too few groups to keep each in one fold")
        elif _can_be_linked(draft, column):
            draft.assign(column.name, Use(Role.GROUP))
        else:
            draft.leave_out(column, "with the other groups it would tie nearly all the rows into one fold")


def _can_be_linked(draft: Draft, column: Profile) -> bool:
    """Batches that cut across subjects link them all, and then the subjects matter more."""
    groups = [draft.profiles[name] for name, use in draft.uses.items() if use.role is Role.GROUP]
    if not groups:
        return True
    alone = len(column.codes) + np.arange(len(column.codes))  # a blank is linked to nothing
    links = [np.where(each.codes < 0, alone, each.codes) for each in (*groups, column)]
    return len(np.unique(linked(np.arange(len(alone)), links))) >= _FEWEST_GROUPS


def _is_implied(draft: Draft, column: Profile) -> bool:
    """Whether rows that share it already share the ID."""
    ids = draft.holder(Role.ID)
    return ids is not None and agreement(column, ids) == 1


def _too_few_to_fold(draft: Draft, column: Profile) -> bool:
    """With one group for each class, no fold could hold a class that was also trained on."""
    label = draft.holder(Role.CLASS)
    return label is not None and column.distinct <= label.distinct and agreement(column, label) == 1


def row_names(draft: Draft) -> None:
    """Text that names the rows or small sets of them, first in the table or under a name such as “name”."""
    ids, first = draft.holder(Role.ID), next(iter(draft.profiles))
    only_counts = (
        ids is not None and ids.name not in draft.given and not ids.is_text and not is_named_key(ids)
    )
    if has_row_names(draft) and not only_counts:
        return
    for column in draft.unclaimed():
        is_in_place = column.name == first or column.said & vocabulary.NAMING
        if (
            column.is_text
            and is_in_place
            and (column.mostly_unique or _are_codes_within_classes(draft, column))
        ):
            if ids:  # names that people gave come before numbers that a machine did
                draft.leave_out(ids, "it numbers the rows")
            draft.assign(column.name, Use(Role.ID))
            return


def _are_codes_within_classes(draft: Draft, column: Profile) -> bool:
    label = draft.holder(Role.CLASS)
    if (
        len(column.sizes) < 6
        or np.median(column.sizes) > _MOST_READINGS
        or column.share_matching(r"\d") < 0.9
    ):
        return False
    return label is None or (column.distinct >= 2 * label.distinct and agreement(column, label) >= 0.8)


def _keys(draft: Draft) -> list[Profile]:
    return [
        draft.profiles[name] for role in _KEY_ROLES for name, use in draft.uses.items() if use.role is role
    ]


def _scatter(draft: Draft, key: Profile) -> float:
    """The variance among rows that share the key, over that within a class. Infinite if it is no specimen's."""
    label = draft.holder(Role.CLASS)
    if not key.mostly_repeats or len(key.sizes) < 3 or np.median(key.sizes) > _MOST_READINGS:
        return np.inf
    if label and (agreement(key, label) < 0.8 or len(key.sizes) <= len(label.sizes)):
        return np.inf
    # A counter or a code is not a measurement, and has yet to be found out.
    measurements = [each for each in draft.measurements() if each is not key]
    measurements = [each for each in measurements if not each.is_whole] or measurements
    return scatter_ratio(key.codes, label.codes if label else np.zeros_like(key.codes), measurements)


def unnamed_keys(draft: Draft) -> None:
    """A column under any name whose small sets of rows agree on the class, and closely on all else."""
    if draft.expected or any(_scatter(draft, key) < _ALIKE for key in _keys(draft)):
        return
    leading = list(draft.profiles)[:4]
    candidates = [
        each
        for each in draft.unclaimed()
        if each.could_name and (each.is_text or each.name in leading or _comes_in_runs(each))
    ]
    found = [each for each in candidates if len(each.sizes) >= 4 and _scatter(draft, each) < _ALIKE - 0.2]
    if not found or draft.holder(Role.SPECIMEN):
        return
    key = max(found, key=lambda each: (each.is_text, len(each.sizes)))
    is_code = key.share_matching(r"\d") > 0.9 if key.is_text else _counts_sets(key)
    if key.is_text and np.median(key.sizes) > (_MOST_READINGS if is_code else 5):
        return
    draft.assign(key.name, Use(Role.SPECIMEN))
    if is_code:
        _say_specimen(draft, key)
        return
    choices = (
        Choice.of_uses("Readings of one specimen", each_as(Role.SPECIMEN, [key.name])),
        Choice.of_uses("Separate samples, kept in one fold", each_as(Role.GROUP, [key.name])),
        Choice.of_uses(
            "Unrelated samples", each_as(Role.IGNORED if key.is_text else Role.FEATURE, [key.name])
        ),
    )
    draft.ask(f"Rows with the same “{key.name}” are much alike. What are they?", choices, [key.name])


def _comes_in_runs(column: Profile) -> bool:
    """Whether each value fills one unbroken run of rows."""
    head = column.values[:200]
    return np.count_nonzero(np.diff(head)) + 1 == len(np.unique(head)) <= 0.6 * len(head)


def _counts_sets(column: Profile) -> bool:
    values = np.unique(column.values)
    return bool(np.ptp(values) == len(values) - 1 and np.ptp(column.sizes) <= 1)


def specimens(draft: Draft) -> None:
    """A key is a specimen when most of its values repeat, and its rows agree on the class and are alike."""
    if draft.holder(Role.SPECIMEN):
        return
    keys = [key for key in _keys(draft) if key.name not in draft.given]
    if draft.expected:
        _as_in_training(draft, keys)
        return
    for key in keys:
        is_large_batch = key.said & vocabulary.BATCH - {"group"} and np.median(key.sizes) > 4
        if not is_large_batch and _scatter(draft, key) < _ALIKE:
            draft.assign(key.name, Use(Role.SPECIMEN))
            _say_specimen(draft, key)
            break
    for key in keys:
        role = draft.uses[key.name].role
        if role is not Role.SPECIMEN and len(key.sizes) < key.sizes.sum():
            undo = Choice.of_uses("Leave it out", each_as(Role.IGNORED, [key.name]))
            join = Choice.of_uses("They are readings of one specimen", each_as(Role.SPECIMEN, [key.name]))
            draft.say(f"Rows with the same “{key.name}” stay in one fold.", join, undo)


def _as_in_training(draft: Draft, keys: list[Profile]) -> None:
    """New samples have specimens if the training file had: in the same column, or else in a key that repeats."""
    assert draft.expected
    wanted = folded(draft.expected.file.specimen_column)
    same = [
        each
        for each in draft.profiles.values()
        if folded(each.name) == wanted and each.name not in draft.given
    ]
    repeating = [each for each in keys if draft.uses[each.name].role is Role.ID and each.mostly_repeats]
    for key in (same or repeating)[:1] if wanted else ():
        draft.assign(key.name, Use(Role.SPECIMEN))
        if not same:
            _say_specimen(draft, key)


def _say_specimen(draft: Draft, key: Profile) -> None:
    undo = Choice.of_uses("Give each row its own verdict", each_as(Role.GROUP, [key.name]))
    count = len(key.texts.unique())
    draft.say(f"Rows with the same “{key.name}” are readings of one specimen. There are {count:,}.", undo)
