"""Columns whose names join them into one uncertain feature, as far as their values bear that out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.core.sources import CENSORING_PARTS, Part
from engine.core.table import Role
from engine.files.reading.draft import Draft, each_as
from engine.files.reading.evidence import SAMPLE, Profile, error_size
from engine.files.reading.names import words
from engine.files.reading.options import Use
from engine.files.reading.outcomes import Choice, quoted
from engine.files.reading.pairing import Pairing, pair_columns
from engine.files.reading.parts import error_sense, is_bare_error, says_percent, says_relative, unit_of

TOO_LARGE = "is named like an error, but is negative or larger than the value"
_STATISTICS = frozenset(("mean", "sd", "std", "cv"))
_PERCENT_UNITS = frozenset(("%", "pct", "percent", "wt%", "wt.%", "wt %"))
_REST_LEFT_OUT = "the rest of its feature is left out"


@dataclass(frozen=True)
class ErrorPair:
    """A column that may be the error of another."""

    error: Profile
    value: Profile

    @property
    def part(self) -> Part:
        """Beside a value in percent, an error in percent is in the same unit, unless it is too large for that."""
        sense = error_sense(self.error.heading)
        phrase = sense.phrase.lower() if sense else ""
        if says_relative(phrase):
            return Part.PERCENT
        if not says_percent(self.error.heading) or "abs" in phrase:
            return Part.ERROR
        if says_percent(self.value.heading) and not 1 < error_size(self.error, self.value) < np.inf:
            return Part.ERROR
        return Part.PERCENT

    def is_within(self, share: float) -> bool:
        """Whether the errors are seldom negative, and typically at most that share of the values."""
        size = error_size(self.error, self.value)
        if self.part is Part.ERROR or not len(self.error.values):
            return size <= share
        return bool(size < np.inf and np.median(self.error.values) <= 100 * share)

    @property
    def units_differ(self) -> bool:
        sense = error_sense(self.error.heading)
        stem = sense.stem if sense else ""
        own, other = (
            unit_of(f"x {stem}" if is_bare_error(self.error.heading) else stem),
            unit_of(self.value.heading),
        )
        return bool(own and other) and own != other and own not in _PERCENT_UNITS and self.part is Part.ERROR

    def uses(self, draft: Draft) -> dict[str, Use]:
        name = self.value.name
        feature = draft.uses[name].feature if name in draft.uses else name
        return {
            name: Use(Role.FEATURE, Part.VALUE, feature),
            self.error.name: Use(Role.FEATURE, self.part, feature),
        }


def named_uncertainty(draft: Draft) -> None:
    """Columns that share a stem, and whose other words name their parts."""
    pairings = _pairings(draft)
    paired = {name for each in pairings for name in each.columns.values()}
    singles = {each.name for each in draft.free() if each.name not in paired}
    pairs = {each.feature: pair for each in pairings if (pair := _error_pair(draft, each))}
    doubtful = {
        feature: pair
        for feature, pair in pairs.items()
        if not (pair.units_differ or pair.is_within(1.0) or draft.given.keys() & {pair.error.name})
    }
    # Where most errors are believable, the rest follow the same convention.
    if 2 * len(doubtful) < len(pairs):
        doubtful = {}
    for pairing in pairings:
        if pairing.feature in singles:
            adopt(draft, replace(pairing, feature=f"{pairing.feature} (range)"))
        elif pairing.feature not in doubtful:
            adopt(draft, pairing)
    ask_about(
        draft,
        [pair for pair in doubtful.values() if pair.value.name not in draft.uses],
        TOO_LARGE,
        likely=False,
    )
    _attach_qualifiers(draft)


def _error_pair(draft: Draft, pairing: Pairing) -> ErrorPair | None:
    if Part.ERROR not in pairing.columns:
        return None
    return ErrorPair(draft.profiles[pairing.columns[Part.ERROR]], draft.profiles[pairing.lead])


def _pairings(draft: Draft) -> list[Pairing]:
    """Columns that the user has placed take part too, so that the rest of their feature is recognised."""
    profiles = draft.profiles

    def in_order(columns: list[str]) -> bool:
        steps = np.diff([profiles[name].cells.triangles.mode[:SAMPLE] for name in columns], axis=0)
        return bool(np.mean((steps < 0).any(axis=0)) < 0.1)

    def takes_part(name: str) -> bool:
        use = draft.uses.get(name)
        if use is None or use.role is Role.IGNORED:
            return True
        return name in draft.given and use.part not in (*CENSORING_PARTS, Part.READING)

    headings = {
        name: each.heading for name, each in profiles.items() if not each.is_text and takes_part(name)
    }
    pairings = [each for each in pair_columns(headings, in_order) if profiles[each.lead].filled]
    paired = {name for each in pairings for name in each.columns.values()}
    if describes_with_statistics(
        [each for each in profiles.values() if each.name not in paired], len(pairings)
    ):
        return [each for each in pairings if not _STATISTICS & set(words(each.columns.get(Part.ERROR, "")))]
    return pairings


def describes_with_statistics(unpaired: list[Profile], pairs: int) -> bool:
    """Where most means and deviations have no partner, they describe the samples and are not errors."""
    lone = [each for each in unpaired if each.said & _STATISTICS and not is_bare_error(each.name)]
    return len(lone) > max(2, 2 * pairs)


def adopt(draft: Draft, pairing: Pairing) -> None:
    """Give the columns their parts, as far as they have not been given others."""
    feature, elsewhere = pairing.feature, set()
    for name in pairing.columns.values():
        use = draft.uses.get(name)
        if (
            use
            and use.role is Role.FEATURE
            and (name == pairing.lead or use.feature in (pairing.lead, feature))
        ):
            feature = use.feature
        elif use:
            elsewhere.add(use.role)
    free = {part: draft.profiles[name] for part, name in pairing.columns.items() if name not in draft.uses}
    pair = _error_pair(draft, pairing)
    if Role.FEATURE in elsewhere:
        draft.uses |= each_as(Role.FEATURE, (column.name for column in free.values()))
    elif reason := _REST_LEFT_OUT if elsewhere else _why_not_joined(draft, pairing, pair):
        for part, column in free.items():
            if part is Part.VALUE:
                draft.assign(column.name, Use(Role.FEATURE, part, feature))
            elif Part.VALUE in pairing.columns or not column.filled:
                draft.leave_out(column, reason)
    else:
        for part, column in free.items():
            draft.assign(
                column.name, Use(Role.FEATURE, pair.part if pair and part is Part.ERROR else part, feature)
            )
        if pair and Part.ERROR in free:
            _check_scale(draft, pair.error)
    for name in pairing.spare:
        if name not in draft.uses:
            draft.leave_out(draft.profiles[name], "it is a second error of a feature")


def _why_not_joined(draft: Draft, pairing: Pairing, pair: ErrorPair | None) -> str:
    if not all(draft.profiles[name].filled for name in pairing.columns.values()):
        return "it holds no uncertainty, so its feature is crisp"
    if pair and pair.units_differ and pair.error.name not in draft.given:
        return f"its unit is not that of “{pairing.feature}”"
    return ""


def _check_scale(draft: Draft, error: Profile) -> None:
    """A relative error of 0.02 may be 2% or 0.02%. One question covers all such columns."""
    use = draft.uses[error.name]
    if use.part is not Part.PERCENT or not len(error.values):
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
    size = float(f"{np.median(error.values):.2g}")
    choices = (
        Choice.of_uses(f"As fractions: {size:g} is {size * 100:g}%", fractions),
        Choice.of_uses(f"In percent: {size:g} is {size:g}%", percents),
    )
    draft.ask(f"How are the relative errors in {quoted(fractions)} written?", choices, fractions)


def _attach_qualifiers(draft: Draft) -> None:
    """Flags and limits were tied to a column, which may since have become a feature of another name."""
    for name, use in draft.uses.items():
        value = draft.uses.get(use.feature)
        if use.part not in CENSORING_PARTS or value is None:
            continue
        if value.role is not Role.FEATURE:
            draft.uses[name] = Use(Role.IGNORED, reason=_REST_LEFT_OUT)
        elif value.part is Part.VALUE:
            draft.uses[name] = replace(use, feature=value.feature)
        else:
            draft.uses[name] = Use(Role.IGNORED, reason="it qualifies a bound, and not a value")


def ask_about(draft: Draft, pairs: Sequence[ErrorPair], why: str, likely: bool) -> None:
    """Whether these are pairs, if there are any. They are read so meanwhile if that is `likely`."""
    if not pairs:
        return
    names = [pair.error.name for pair in pairs]
    joined = {name: use for pair in pairs for name, use in pair.uses(draft).items()}
    values = quoted(pair.value.name for pair in pairs)
    as_errors = Choice.of_uses(f"The error of {values}", {name: joined[name] for name in names})
    as_features = Choice.of_uses("A feature of its own", each_as(Role.FEATURE, names))
    choices = [as_errors, as_features] if likely else [as_features, as_errors]
    choices.append(Choice.of_uses("Leave it out", each_as(Role.IGNORED, names)))
    draft.uses |= joined if likely else each_as(Role.FEATURE, names)
    subject = quoted(names) if len(names) == 1 else f"Each of {quoted(names)}"
    draft.ask(f"{subject} {why}. What is it?", choices, joined)
