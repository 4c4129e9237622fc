"""Which column is the class."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from engine.core.table import Role
from engine.files.reading import vocabulary
from engine.files.reading.draft import Draft
from engine.files.reading.evidence import Profile, agreement, is_recoding, scatter_ratios
from engine.files.reading.options import ReadOptions, Use
from engine.files.reading.outcomes import Choice
from engine.files.reading.rules.bookkeeping import counts_readings
from engine.files.reading.rules.keys import is_named_key

_MOST_CANDIDATES = 40
_MOST_CHOICES = 8


class _Standing(IntEnum):
    """How good a candidate is, best first. `CODED` are columns of a few whole numbers, or of yes and no."""

    CALLED_CLASS = 0
    NAMED = 1
    TEXT = 2
    CODED = 3
    UNLIKELY = 4


@dataclass(frozen=True, eq=False)
class _Candidate:
    column: Profile
    standing: _Standing
    draft: Draft

    @property
    def is_suggestive(self) -> bool:
        return bool(self.column.said & vocabulary.LIKELY_CLASS)

    @property
    def kinds(self) -> int:
        return self.column.distinct

    @cached_property
    def separation(self) -> float:
        """How much of the measurements' variance the column explains. Near 0 by chance."""
        measured = [each for each in self.draft.measurements() if each is not self.column]
        measured = [each for each in measured if not each.is_whole or len(each.sizes) > 3]
        codes = self.column.codes
        return 1 - float(scatter_ratios(codes, np.zeros_like(codes), measured).mean())

    def beats(self, other: "_Candidate") -> bool:
        return self.separation > max(other.separation, 0) + 0.02


def find_class(draft: Draft) -> None:
    """One good candidate is taken. With two, the question is open."""
    if draft.expected or draft.holder(Role.CLASS):
        return
    ranked = _ranked(draft)
    if not ranked:
        return
    best, others = ranked[0], ranked[1:]
    challenger = _challenger(best, others)
    if challenger:
        ranked.sort(key=lambda each: each is not challenger)
    draft.assign(ranked[0].column.name, Use(Role.CLASS))
    names = [each.column.name for each in ranked[:_MOST_CHOICES]]
    if challenger or _has_equal(best, others):
        draft.ask(
            "Which column is the class?", [Choice(name, ReadOptions(class_column=name)) for name in names]
        )
    elif best.standing > _Standing.NAMED:
        undo = [Choice(f"The class is “{name}”", ReadOptions(class_column=name)) for name in names[1:3]]
        draft.say(f"“{names[0]}” is taken for the class, as no other column is as likely.", *undo)


def _challenger(best: _Candidate, others: list[_Candidate]) -> _Candidate | None:
    """A lesser candidate that the measurements tell apart better, where the names leave room."""
    if best.standing is _Standing.TEXT:
        rivals = [each for each in others if each.standing is _Standing.CODED and each.kinds <= 3]
    elif best.standing is _Standing.NAMED and not best.column.is_text:
        rivals = [each for each in others if each.standing is _Standing.TEXT]
    elif best.standing is _Standing.CODED and not best.is_suggestive:
        rivals = [each for each in others if each.kinds <= best.kinds and not each.column.is_text]
    else:
        return None
    return max((each for each in rivals if each.beats(best)), key=lambda each: each.separation, default=None)


def _has_equal(best: _Candidate, others: list[_Candidate]) -> bool:
    if best.standing is _Standing.UNLIKELY:
        return True
    if best.standing is not _Standing.CODED:
        return any(each.standing is best.standing for each in others)
    if best.is_suggestive and best.kinds <= 3:
        return any(each.is_suggestive or each.column.is_text for each in others)
    return any(each.column.is_text or each.kinds <= max(3, best.kinds) for each in others)


def _ranked(draft: Draft) -> list[_Candidate]:
    """Of columns that sort the rows alike, one stays. Codes for small sets of rows within a class are keys."""
    standings = ((column, _standing(draft, column)) for column in draft.unclaimed())
    found = [_Candidate(column, standing, draft) for column, standing in standings if standing is not None]
    found.sort(key=lambda each: (each.standing, not each.column.is_text))
    kept: list[_Candidate] = []
    for each in found[:_MOST_CANDIDATES]:
        if len(each.column) < 6 or not any(is_recoding(each.column, other.column) for other in kept):
            kept.append(each)
    kept = [each for each in kept if not _is_key_within(each, kept)]
    if len(kept) == 1:
        return kept
    last = list(draft.profiles.values())[-1]

    def order(each: _Candidate) -> tuple[int, bool, bool, float]:
        is_last_number = each.column is last and not last.is_text
        return each.standing, not each.is_suggestive, not is_last_number, -round(each.separation, 2)

    return sorted(kept, key=order)


def _is_key_within(key: _Candidate, others: list[_Candidate]) -> bool:
    if key.standing <= _Standing.NAMED or key.kinds < 4 or key.column.share_matching(r"\d") < 0.9:
        return False
    return any(2 * each.kinds <= key.kinds and agreement(key.column, each.column) == 1 for each in others)


def _standing(draft: Draft, column: Profile) -> _Standing | None:
    """None for a column that cannot be the class."""
    said = column.said
    is_called_so = len(column.words) == 1 and said <= vocabulary.CLASS
    if not column.could_be_class:
        return _standing_of_misfit(draft, column) if is_called_so else None
    if is_called_so and column.words[0].startswith(("clas", "klas")):
        return _Standing.CALLED_CLASS
    if (
        said & vocabulary.CLASS
        and not said & vocabulary.CIRCUMSTANCE
        and (column.is_text or is_called_so or column.distinct <= 10)
    ):
        return _Standing.NAMED
    if column.name == draft.stems or said & (vocabulary.ID | {"flag", "flags", "qualifier"}):
        return None
    is_aside = bool(said & (vocabulary.CIRCUMSTANCE | vocabulary.REMARK)) or 2 * column.filled < len(column)
    is_counter = bool(said) and said <= vocabulary.COUNTER | vocabulary.NUMBERING
    is_key = is_counter or (is_named_key(column) and "group" not in said)
    if column.is_text:
        return _standing_of_text(column, is_aside or is_key)
    return None if is_key else _standing_of_numbers(draft, column, is_aside)


def _standing_of_text(column: Profile, is_aside: bool) -> _Standing | None:
    if column.is_check_marks and column.said & vocabulary.CIRCUMSTANCE:
        return None
    if is_aside or "ok" in column.spellings:
        return _Standing.UNLIKELY
    if (column.is_yes_no or column.is_check_marks) and not column.said & vocabulary.LIKELY_CLASS:
        return _Standing.CODED
    return _Standing.TEXT


def _standing_of_numbers(draft: Draft, column: Profile, is_aside: bool) -> _Standing | None:
    names = list(draft.profiles)
    is_last, at_an_end = column.name == names[-1], column.name in (names[0], names[-1])
    if counts_readings(column) and column.distinct > 3 and not at_an_end:
        return None
    is_suggestive = bool(column.said & vocabulary.LIKELY_CLASS)
    # Y is also yttrium and a coordinate.
    is_few = column.distinct <= (10 if is_suggestive and column.said != {"y"} else 3)
    is_likely = (is_few and (at_an_end or is_suggestive)) or (is_last and column.sizes.min() > 1)
    if is_likely and not is_aside:
        return _Standing.CODED
    return _Standing.UNLIKELY if at_an_end or column.distinct == 2 else None


def _standing_of_misfit(draft: Draft, column: Profile) -> _Standing | None:
    """Called the class, but with one value, or too many. That is the user's to mend, unless another will do."""
    if column.is_numeric and not column.is_whole and len(column.sizes) > 10:
        return None
    has_rival = any(each.is_text and each.could_be_class for each in draft.free())
    if has_rival and column.words[0] != "class" and (len(column.sizes) < 2 or len(column) > 5):
        return None
    return _Standing.CALLED_CLASS


def recoded_class(draft: Draft) -> None:
    """A column that is the class in another code. In a small table only its name can say so."""
    label = draft.holder(Role.CLASS)
    if label is None:
        return
    telling = (vocabulary.CLASS | label.said | {"code"}) - {"column"}
    suspects = [each for each in draft.unclaimed() if each.said & telling or each.is_text or len(each) >= 30]
    copies = [each for each in suspects if each.could_be_class and is_recoding(each, label)]
    if any(each not in copies for each in draft.measurements()):
        for column in copies:
            draft.leave_out(column, "it is the class in another code")
