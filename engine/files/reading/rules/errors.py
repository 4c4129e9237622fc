"""Columns that hold the uncertainty of another."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from engine.core.sources import CENSORING_PARTS, Part
from engine.core.table import Role
from engine.files.reading import vocabulary
from engine.files.reading.draft import Draft, each_as
from engine.files.reading.evidence import SAMPLE, Profile, error_size
from engine.files.reading.names import as_written, is_unnamed, words
from engine.files.reading.options import Use
from engine.files.reading.outcomes import Choice, quoted
from engine.files.reading.pairing import Pairing, pair_columns
from engine.files.reading.parts import (
    core_words,
    error_sense,
    is_bare_error,
    says_percent,
    says_relative,
    senses,
    unit_of,
)

_STATISTICS = frozenset(("mean", "sd", "std", "cv"))
_SPREAD_WORDS = frozenset(
    ("sd", "std", "stdev", "stddev", "dev", "deviation", "standard", "cv", "sigma", "se", "ci")
)
_SELDOM_ERRORS = frozenset(
    ("tol", "tolerance", "sig", "1s", "2s", "3s", "s", "1", "2", "3", "ci", "sem", "u")
)


def selenium(draft: Draft) -> None:
    """One `se` among elements that are written the same way is one of them."""
    columns = [each for each in draft.free() if each.is_numeric]
    suspects = [
        each for each in columns if (sense := error_sense(each.name)) and sense.phrase in ("se", "SE")
    ]
    if len(suspects) != 1:
        return
    name = suspects[0].name
    symbol = "SE" if "SE" in name else "se"
    spelling = str.upper if symbol == "SE" else str.lower
    if any(name.replace(symbol, spelling(element), 1) in draft.profiles for element in vocabulary.ELEMENTS):
        draft.assign(name, Use.whole(name, Role.FEATURE))
        before = _value_before(draft, suspects[0])
        undo = (
            [Choice.of_uses(f"It is the error of “{before.name}”", _as_error(draft, suspects[0], before))]
            if before
            else []
        )
        draft.say(f"“{name}” is read as selenium, not as a standard error.", *undo)


def named_uncertainty(draft: Draft) -> None:
    """Columns that share a stem, and whose other words name their parts."""
    pairings = _pairings(draft)
    paired = {name for each in pairings for name in each.columns.values()}
    singles = {each.name for each in draft.free() if each.name not in paired}
    with_errors = [each for each in pairings if Part.ERROR in each.columns]
    too_large = [each for each in with_errors if not _fits(draft, each)]
    # Where most errors are believable, the rest follow the same convention.
    doubtful = too_large if 2 * len(too_large) >= len(with_errors) else []
    for pairing in pairings:
        if pairing not in doubtful:
            _adopt(
                draft,
                replace(pairing, feature=f"{pairing.feature} (range)")
                if pairing.feature in singles
                else pairing,
            )
    doubtful = [each for each in doubtful if draft.given.keys().isdisjoint([each.columns[Part.ERROR]])]
    if doubtful:
        pairs = [
            tuple(draft.profiles[each.columns[part]] for part in (Part.ERROR, Part.VALUE))
            for each in doubtful
        ]
        _ask_about(
            draft, pairs, "is named like an error, but is negative or larger than the value", likely=False
        )
    _attach_qualifiers(draft)


def _pairings(draft: Draft) -> list[Pairing]:
    """Columns that the user has placed take part too, so that the rest of their feature is recognised."""
    profiles = draft.profiles

    def in_order(columns: list[str]) -> bool:
        steps = np.diff([profiles[name].cells.triangles.mode[:SAMPLE] for name in columns], axis=0)
        return bool(np.mean((steps < 0).any(axis=0)) < 0.1)

    headings = {
        name: each.heading
        for name, each in profiles.items()
        if (each.is_numeric or not each.filled)
        and (name not in draft.uses or draft.uses[name].role is Role.IGNORED or name in draft.given)
    }
    pairings = [
        each
        for each in pair_columns(headings, in_order)
        if profiles[each.columns.get(Part.VALUE) or each.columns[Part.LOW]].filled
    ]
    if _describes_with_statistics(draft, pairings):
        return [each for each in pairings if not _STATISTICS & set(words(each.columns.get(Part.ERROR, "")))]
    return pairings


def _describes_with_statistics(draft: Draft, pairings: list[Pairing]) -> bool:
    """Where most means and deviations have no partner, they describe the samples and are not errors."""
    paired = {name for each in pairings for name in each.columns.values()}
    lone = [each for each in draft.profiles.values() if each.name not in paired and each.said & _STATISTICS]
    lone = [each for each in lone if not is_bare_error(each.name)]
    return len(lone) > max(2, 2 * len(pairings))


def _fits(draft: Draft, pairing: Pairing) -> bool:
    error, value = (draft.profiles[pairing.columns[part]] for part in (Part.ERROR, Part.VALUE))
    return _other_unit(error, value) or _is_small(error, value, 1.0)


def _is_small(error: Profile, value: Profile, most: float) -> bool:
    if _part_of(error, value) is Part.ERROR:
        return error_size(error, value) <= most
    return not len(error.values) or (
        error_size(error, value) < np.inf and np.median(error.values) <= 100 * most
    )


def _other_unit(error: Profile, value: Profile) -> bool:
    sense = error_sense(error.heading)
    units = {
        unit_of(f"x {sense.stem}" if sense and is_bare_error(error.heading) else sense.stem if sense else ""),
        unit_of(value.heading),
    }
    return len(units - {"", "%", "pct", "percent"}) > 1 or (
        len(units - {""}) > 1 and says_percent(value.heading) and not says_percent(error.heading)
    )


def _part_of(error: Profile, value: Profile) -> Part:
    """Beside a value in percent, an error in percent is in the same unit, unless it is too large for that."""
    sense = error_sense(error.heading)
    if sense and says_relative(sense.phrase):
        return Part.PERCENT
    if not says_percent(error.heading) or (sense and "abs" in sense.phrase.lower()):
        return Part.ERROR
    if says_percent(value.heading) and not 1 < error_size(error, value) < np.inf:
        return Part.ERROR
    return Part.PERCENT


def _adopt(draft: Draft, pairing: Pairing) -> None:
    """Give the columns their parts, as far as the user has not given them others."""
    profiles = draft.profiles
    lead = profiles[pairing.columns.get(Part.VALUE) or pairing.columns[Part.LOW]]
    feature = pairing.feature
    moved = {}
    for part, name in pairing.columns.items():
        use = draft.uses.get(name)
        if use is None:
            continue
        is_of_this_feature = name == lead.name or use.feature in (lead.name, pairing.feature)
        if use.role is Role.FEATURE and is_of_this_feature:
            feature = use.feature
        else:
            moved[part] = use
    qualifying = [profiles[name] for part, name in pairing.columns.items() if name != lead.name]
    if any(use.role is Role.FEATURE for use in moved.values()):
        draft.uses |= each_as(
            Role.FEATURE, (name for name in pairing.columns.values() if name not in draft.uses)
        )
        return
    reason = _why_not_joined(draft, pairing, lead, qualifying, bool(moved))
    if reason and len(pairing.columns) == 2 and Part.LOW in pairing.columns:
        qualifying = [each for each in qualifying if not each.filled]
    for part, name in pairing.columns.items():
        if name in draft.uses:
            continue
        if not reason:
            draft.assign(
                name,
                Use(Role.FEATURE, _part_of(profiles[name], lead) if part is Part.ERROR else part, feature),
            )
        elif profiles[name] in qualifying or (part is Part.LOW and Part.VALUE in pairing.columns):
            draft.leave_out(profiles[name], reason)
        else:
            draft.assign(name, Use(Role.FEATURE, Part.VALUE, feature if part is Part.VALUE else name))
    for name in pairing.spare:
        if name not in draft.uses:
            draft.leave_out(profiles[name], "it is a second error of a feature")
    if not reason and Part.ERROR in pairing.columns:
        _check_scale(draft, profiles[pairing.columns[Part.ERROR]])


def _why_not_joined(draft: Draft, pairing: Pairing, lead: Profile, others: list[Profile], moved: bool) -> str:
    if moved:
        return "the rest of its feature is left out"
    if any(not each.filled for each in others):
        return "it holds no uncertainty, so its feature is crisp"
    if Part.ERROR in pairing.columns and others[0].name not in draft.given and _other_unit(others[0], lead):
        return f"its unit is not that of “{pairing.feature}”"
    return ""


def _check_scale(draft: Draft, error: Profile) -> None:
    """A relative error of 0.02 may be 2% or 0.02%. One question covers all such columns."""
    use = draft.uses[error.name]
    if use.part is not Part.PERCENT or error.name in draft.given or not len(error.values):
        return
    if says_percent(error.heading) or error.cells.percent.any() or np.quantile(error.values, 0.9) >= 0.5:
        return
    draft.uses[error.name] = replace(use, part=Part.FRACTION)
    fractions = {
        name: each
        for name, each in draft.uses.items()
        if each.part is Part.FRACTION and name not in draft.given
    }
    percents = {name: replace(each, part=Part.PERCENT) for name, each in fractions.items()}
    draft.questions[:] = [each for each in draft.questions if not set(each.columns) & set(fractions)]
    size = f"{np.median(error.values):.2g}"
    draft.ask(
        f"How are the relative errors in {quoted(fractions)} written?",
        (
            Choice.of_uses(f"As fractions: {size} is {float(size) * 100:g}%", fractions),
            Choice.of_uses(f"In percent: {size} is {size}%", percents),
        ),
        fractions,
    )


def _attach_qualifiers(draft: Draft) -> None:
    """Flags and limits were tied to a column, which may since have become a feature of another name."""
    for name, use in draft.uses.items():
        if use.part in CENSORING_PARTS and use.feature in draft.profiles:
            value = draft.uses.get(use.feature)
            if value is not None and value.role is not Role.FEATURE:
                draft.uses[name] = Use(Role.IGNORED, reason="the rest of its feature is left out")
            elif value is not None:
                draft.uses[name] = replace(use, feature=value.feature)


def _value_before(draft: Draft, column: Profile) -> Profile | None:
    """The nearest column to the left, past flags and limits, if it is a value that has no error yet."""
    columns = list(draft.profiles.values())
    for other in reversed(columns[max(0, columns.index(column) - 3) : columns.index(column)]):
        use = draft.uses.get(other.name)
        if use is not None and use.part in CENSORING_PARTS:
            continue
        if not other.is_numeric or (is_bare_error(other.heading) and use is None):
            return None
        if use is None:
            return other
        joined = [
            each
            for each in draft.uses.values()
            if each.feature == use.feature and each.part not in CENSORING_PARTS
        ]
        return other if use.role is Role.FEATURE and len(joined) == 1 else None
    return None


def _as_error(draft: Draft, error: Profile, value: Profile) -> dict[str, Use]:
    feature = draft.uses[value.name].feature if value.name in draft.uses else value.name
    return {
        value.name: Use(Role.FEATURE, Part.VALUE, feature),
        error.name: Use(Role.FEATURE, _part_of(error, value), feature),
    }


def _ask_about(draft: Draft, pairs: Sequence[tuple[Profile, ...]], why: str, likely: bool) -> None:
    """Whether each (error, value) is a pair. It is read so meanwhile if that is `likely`."""
    names = [error.name for error, _ in pairs]
    joined: dict[str, Use] = {}
    for error, value in pairs:
        joined |= _as_error(draft, error, value)
    as_errors = Choice.of_uses(
        f"The error of {quoted(value.name for _, value in pairs)}", {name: joined[name] for name in names}
    )
    as_features = Choice.of_uses("A feature of its own", each_as(Role.FEATURE, names))
    choices = [as_errors, as_features] if likely else [as_features, as_errors]
    draft.uses |= joined if likely else each_as(Role.FEATURE, names)
    subject = quoted(names) if len(names) == 1 else f"Each of {quoted(names)}"
    draft.ask(
        f"{subject} {why}. What is it?",
        (*choices, Choice.of_uses("Leave it out", each_as(Role.IGNORED, names))),
        joined,
    )


def error_beside_value(draft: Draft) -> None:
    """A column called only `±` or `2σ`, or one whose stem is much like the name before it."""
    doubtful = []
    if _describes_with_statistics(draft, _pairings_so_far(draft)):
        candidates = [each for each in draft.free() if is_bare_error(each.heading)]
    else:
        candidates = [each for each in draft.free() if error_sense(each.heading)]
    for error in candidates:
        value = _value_before(draft, error)
        if value is None or error.is_text or error.name in draft.uses:
            continue
        if not is_bare_error(error.heading) and not _is_unit_only(error) and not _stems_agree(error, value):
            continue
        is_expected = draft.expected is not None and error.name in draft.expected.error_columns
        if is_expected or _is_small(error, value, 1.0) or _other_unit(error, value):
            _adopt(draft, Pairing(value.name, {Part.VALUE: value.name, Part.ERROR: error.name}))
        elif not _is_seldom_an_error(error):
            doubtful.append((error, value))
    if doubtful:
        _ask_about(
            draft, doubtful, "is named like an error, but is negative or larger than the value", likely=False
        )


def _pairings_so_far(draft: Draft) -> list[Pairing]:
    by_feature: dict[str, dict[Part, str]] = defaultdict(dict)
    for name, use in draft.uses.items():
        if use.role is Role.FEATURE and use.part:
            by_feature[use.feature][use.part] = name
    return [Pairing(feature, columns) for feature, columns in by_feature.items() if len(columns) > 1]


def _is_unit_only(error: Profile) -> bool:
    """A column with no name, over a `±` in the row of units."""
    return is_unnamed(error.name) and error.heading != error.name


def _stems_agree(error: Profile, value: Profile) -> bool:
    sense = error_sense(error.heading)
    own, other = set(core_words(sense.stem if sense else "")), set(core_words(value.heading))
    return bool(own and other) and (own <= other or other <= own) and not _is_seldom_an_error(error)


def _is_seldom_an_error(column: Profile) -> bool:
    """Words such as the 1s of an electron shell are errors only where a value vouches for them."""
    sense = error_sense(column.heading)
    return sense is None or (bool(words(sense.phrase)) and set(words(sense.phrase)) <= _SELDOM_ERRORS)


def error_without_value(draft: Draft) -> None:
    """What looks like an error and has found no partner is never learnt without a word."""
    given_parts = {use.feature for use in draft.given.values() if use.part not in (None, Part.VALUE)}
    orphans = [
        each
        for each in draft.free()
        if each.is_numeric
        and each.name not in given_parts
        and (not _is_seldom_an_error(each) or _is_one_sided(each))
    ]
    orphans = (
        [each for each in orphans if not (each.values < 0).mean() > 0.2 or _is_one_sided(each)]
        if orphans
        else []
    )
    describing = _describes_with_statistics(draft, _pairings_so_far(draft))
    beside, kept = [], []
    for error in orphans:
        value = _value_before(draft, error)
        sense = error_sense(error.heading)
        is_spread = sense is not None and set(words(sense.phrase)) <= _SPREAD_WORDS | {"%"}
        if not describing and value and value not in orphans and sense and _is_small(error, value, 0.5):
            beside.append((error, value))
        elif is_spread and (describing or not _pairings_so_far(draft)):
            kept.append(error.name)
        else:
            draft.leave_out(error, "it is named like an error, and no value goes with it")
    if beside:
        _ask_about(draft, beside, "looks like an error, but does not share a value's name", likely=True)
    if kept:
        undo = Choice.of_uses("Leave them out", each_as(Role.IGNORED, kept))
        draft.say(f"Learnt from, as no value goes with them to make them errors: {quoted(kept)}.", undo)


def _is_one_sided(column: Profile) -> bool:
    """`x_err1` without `x_err2`. The words plus and minus alone say too little."""
    return any(
        sense.part in (Part.PLUS, Part.MINUS) and sense.phrase.lower() not in ("plus", "minus")
        for sense in senses(column.name)
    )


def unnamed_errors(draft: Draft) -> None:
    """Errors under a word that we do not know: small, never negative, and named in one way for several values."""
    columns = [
        each
        for each in draft.free()
        if (each.is_numeric and not each.name[-1].isdigit())
        or each.name != as_written(each.name)
        or is_unnamed(each.name)
    ]
    columns = (
        [each for each in draft.free() if each.is_numeric] if columns and len(draft.profiles) <= 300 else []
    )
    by_habit: dict[tuple[str, str], list[tuple[Profile, ...]]] = defaultdict(list)
    for value in columns:
        for error in columns:
            if error is not value and value.name in error.name and not is_unnamed(value.name):
                before, _, after = error.name.partition(value.name)
                if any(map(str.isalpha, before + after)) or "%" in after:
                    by_habit[before, after].append((error, value))
    for value, error in pairwise(columns):
        if is_unnamed(error.name) and not is_unnamed(value.name):
            by_habit["", ""].append((error, value))
        elif as_written(error.name) != as_written(value.name):
            by_habit[as_written(error.name), "beside"].append((error, value))
    for pairs in by_habit.values():
        unused = all(each.name not in draft.uses for pair in pairs for each in pair)
        if len(pairs) > 1 and unused and all(0 < error_size(*pair) <= 0.2 for pair in pairs):
            _ask_about(draft, pairs, "is small and goes with a value, as an error would", likely=True)
