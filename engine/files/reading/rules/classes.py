"""Which column is the class."""

from enum import IntEnum

import numpy as np

from engine.core.table import Role
from engine.files.reading import vocabulary
from engine.files.reading.draft import Draft
from engine.files.reading.evidence import Profile, agreement, is_recoding, scatter_ratio
from engine.files.reading.options import ReadOptions, Use
from engine.files.reading.outcomes import Choice
from engine.files.reading.rules.bookkeeping import counts_readings
from engine.files.reading.rules.keys import is_named_key

_MOST_CHOICES = 8


class _Standing(IntEnum):
    """How good a candidate is, best first."""

    CALLED_CLASS = 0
    NAMED = 1
    TEXT = 2
    NUMBERED = 3
    UNLIKELY = 4


def find_class(draft: Draft) -> None:
    """One good candidate is taken. With two, the question is open."""
    if draft.expected or draft.holder(Role.CLASS):
        return
    standings = {
        each.name: standing for each in draft.unclaimed() if (standing := _standing(draft, each)) is not None
    }
    candidates = _without_keys_and_copies([draft.profiles[name] for name in standings], standings)
    if not candidates:
        return
    ranked = _ranked(draft, candidates, standings)
    best = ranked[0]
    draft.assign(best.name, Use(Role.CLASS))
    choices = [Choice(each.name, ReadOptions(class_column=each.name)) for each in ranked[:_MOST_CHOICES]]
    if _is_open(draft, ranked, standings):
        draft.ask("Which column is the class?", choices)
    elif standings[best.name] > _Standing.NAMED:
        others = [Choice(f"The class is “{each.label}”", each.options) for each in choices[1:3]]
        draft.say(f"“{best.name}” is taken for the class, as no other column is as likely.", *others)


def _standing(draft: Draft, column: Profile) -> _Standing | None:
    said = column.said
    is_called_so = len(column.words) == 1 and said <= vocabulary.CLASS
    if is_called_so and not column.could_be_class:
        return _standing_of_misfit(draft, column)
    if not column.could_be_class or (said & vocabulary.ID and not said & vocabulary.CLASS):
        return None
    if is_called_so:
        return (
            _Standing.CALLED_CLASS
            if column.words[0].startswith(("class", "klass", "clas"))
            else _Standing.NAMED
        )
    if (
        said & vocabulary.CLASS
        and (column.is_text or len(column.sizes) <= 10)
        and not said & vocabulary.CIRCUMSTANCE
    ):
        return _Standing.NAMED
    if said & {"flag", "flags", "qualifier"} or (
        column.is_check_marks and column.said & vocabulary.CIRCUMSTANCE
    ):
        return None
    is_aside = bool(said & (vocabulary.CIRCUMSTANCE | vocabulary.REMARK)) or 2 * column.filled < len(column)
    is_key = (is_named_key(column) and "group" not in said) or bool(
        said and said <= vocabulary.COUNTER | vocabulary.NUMBERING
    )
    if column.is_text:
        is_answer = (column.is_yes_no or column.is_check_marks) and not said & vocabulary.LIKELY_CLASS
        if is_aside or is_key:
            return _Standing.UNLIKELY
        return _Standing.NUMBERED if is_answer else _Standing.TEXT
    names = list(draft.profiles)
    at_an_end = column.name in (names[0], names[-1])
    if is_key or (counts_readings(column) and len(column.sizes) > 3 and not at_an_end):
        return None
    is_few = len(column.sizes) <= (10 if said & vocabulary.LIKELY_CLASS - {"y"} else 3)
    if not is_aside and (
        (is_few and (at_an_end or said & vocabulary.LIKELY_CLASS))
        or (at_an_end and column.name == names[-1] and column.sizes.min() > 1)
    ):
        return _Standing.NUMBERED
    return _Standing.UNLIKELY if at_an_end or len(column.sizes) == 2 else None


def _standing_of_misfit(draft: Draft, column: Profile) -> _Standing | None:
    """Called the class, but with one value, or too many. That is the user's to mend, unless another will do."""
    if column.is_numeric and not column.is_whole and len(column.sizes) > 10:
        return None
    has_rival = any(each.is_text and each.could_be_class for each in draft.free())
    if has_rival and column.words[0] != "class" and (len(column.sizes) < 2 or len(column) > 5):
        return None
    return _Standing.CALLED_CLASS


def _without_keys_and_copies(candidates: list[Profile], standings: dict[str, _Standing]) -> list[Profile]:
    """Of columns that sort the rows alike, one stays. Codes for small sets of rows within a class are keys."""
    kept: list[Profile] = []
    for column in sorted(candidates, key=lambda each: (standings[each.name], not each.is_text))[:40]:
        if len(column) < 6 or not any(is_recoding(column, other) for other in kept):
            kept.append(column)

    def is_key(column: Profile) -> bool:
        if (
            standings[column.name] <= _Standing.NAMED
            or len(column.sizes) < 4
            or column.share_matching(r"\d") < 0.9
        ):
            return False
        return any(
            2 * len(other.sizes) <= len(column.sizes) and agreement(column, other) == 1 for other in kept
        )

    return [column for column in kept if not is_key(column)]


def _separation(draft: Draft, column: Profile) -> float:
    """How much of the measurements' variance the column explains. Near 0 by chance."""
    measurements = [each for each in draft.measurements() if not each.could_be_class or len(each.sizes) > 3]
    measurements = [each for each in measurements if each is not column]
    return 1 - scatter_ratio(column.codes, np.zeros_like(column.codes), measurements)


def _ranked(draft: Draft, candidates: list[Profile], standings: dict[str, _Standing]) -> list[Profile]:
    if len(candidates) == 1:
        return candidates
    last = list(draft.profiles)[-1]

    def order(column: Profile) -> tuple[object, ...]:
        standing = standings[column.name]
        is_suggestive = bool(column.said & vocabulary.LIKELY_CLASS)
        is_last_number = column.name == last and not column.is_text
        return standing, not is_suggestive, not is_last_number, -round(_separation(draft, column), 2)

    return sorted(candidates, key=order)


def _is_open(draft: Draft, ranked: list[Profile], standings: dict[str, _Standing]) -> bool:
    best, standing = ranked[0], standings[ranked[0].name]
    rivals = [each for each in ranked[1:] if standings[each.name] == standing]
    if standing is _Standing.UNLIKELY:
        return True
    if standing <= _Standing.NAMED:
        return bool(rivals)
    if standing is _Standing.TEXT:
        # Text beats numbers, unless the measurements tell the numbers apart better.
        numbered = [
            each for each in ranked[1:] if standings[each.name] is _Standing.NUMBERED and len(each.sizes) <= 3
        ]
        return bool(rivals) or any(
            _separation(draft, each) > max(_separation(draft, best), 0) for each in numbered
        )
    if best.said & vocabulary.LIKELY_CLASS and len(best.sizes) <= 3:
        return any(each.said & vocabulary.LIKELY_CLASS or each.is_text for each in ranked[1:])
    return any(each.is_text or len(each.sizes) <= max(3, len(best.sizes)) for each in ranked[1:])


def recoded_class(draft: Draft) -> None:
    """A column that is the class in another code. In a small table only its name can say so."""
    label = draft.holder(Role.CLASS)
    if label is None:
        return
    telling = (vocabulary.CLASS | label.said | {"code"}) - {"column"}
    copies = [
        each
        for each in draft.free()
        if each.could_be_class
        and (each.said & telling or each.is_text or len(each) >= 30)
        and is_recoding(each, label)
    ]
    if any(each not in copies for each in draft.measurements()):
        for column in copies:
            draft.leave_out(column, "it is the class in another code")
