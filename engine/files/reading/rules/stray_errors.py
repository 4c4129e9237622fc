"""Errors that share no stem with a value, and columns that only look like errors."""

from collections import Counter, defaultdict
from itertools import pairwise, permutations

from engine.core.sources import CENSORING_PARTS, Part
from engine.core.table import Role
from engine.files.reading import vocabulary
from engine.files.reading.draft import Draft, each_as
from engine.files.reading.evidence import Profile, error_size
from engine.files.reading.names import as_written, is_unnamed, words
from engine.files.reading.options import Use
from engine.files.reading.outcomes import Choice, quoted
from engine.files.reading.pairing import Pairing
from engine.files.reading.parts import core_words, error_sense, is_bare_error, senses
from engine.files.reading.rules.errors import (
    TOO_LARGE,
    ErrorPair,
    adopt,
    ask_about,
    describes_with_statistics,
)

_SPREAD_WORDS = {"sd", "std", "stdev", "stddev", "dev", "deviation", "standard", "cv", "sigma", "se", "%"}
_SELDOM_ERRORS = {
    "tol",
    "tolerance",
    "sig",
    "1s",
    "2s",
    "3s",
    "s",
    "1",
    "2",
    "3",
    "ci",
    "sem",
    "u",
    "e",
    "mu",
}
_HINTS = {"u", "e", "d", "s", "δ", "delta", "dev", "deviation", "precision", "accuracy", "pm", "spread"}
"""Words that make a single small column worth a question."""
_MOST_COLUMNS = 300
_BESIDE = "beside: "


def selenium(draft: Draft) -> None:
    """One `se` among elements that are written the same way is one of them."""
    suspects = [
        (each, sense.phrase)
        for each in draft.free()
        if each.is_numeric and (sense := error_sense(each.name)) and sense.phrase in ("se", "SE")
    ]
    if len(suspects) != 1:
        return
    ((column, symbol),) = suspects
    elements = map(str.upper, vocabulary.ELEMENTS) if symbol == "SE" else vocabulary.ELEMENTS
    if not any(column.name.replace(symbol, element, 1) in draft.profiles for element in elements):
        return
    undo = []
    if before := _value_before(draft, column):
        undo.append(
            Choice.of_uses(f"It is the error of “{before.name}”", ErrorPair(column, before).uses(draft))
        )
    draft.assign(column.name, Use.whole(column.name, Role.FEATURE))
    draft.say(f"“{column.name}” is read as selenium, not as a standard error.", *undo)


def _column_counts(draft: Draft) -> Counter[str]:
    """How many columns each feature has so far, not counting flags and limits."""
    uses = draft.uses.values()
    return Counter(
        use.feature for use in uses if use.role is Role.FEATURE and use.part not in CENSORING_PARTS
    )


def _uncertain_features(draft: Draft) -> int:
    return sum(count > 1 for count in _column_counts(draft).values())


def _value_before(draft: Draft, column: Profile) -> Profile | None:
    """The nearest column to the left, past flags and limits, if it is a value that has no error yet."""
    columns = list(draft.profiles.values())
    place = columns.index(column)
    for other in reversed(columns[max(0, place - 3) : place]):
        use = draft.uses.get(other.name)
        if use is None:
            return (
                other
                if other.is_numeric and not (is_bare_error(other.heading) or _is_orphan(other))
                else None
            )
        if use.part not in CENSORING_PARTS:
            is_lone_value = use.role is Role.FEATURE and use.part is Part.VALUE and not use.category
            return other if is_lone_value and _column_counts(draft)[use.feature] == 1 else None
    return None


def error_beside_value(draft: Draft) -> None:
    """A column called only `±` or `2σ`, or one whose stem is much like the name before it."""
    describing = describes_with_statistics(draft.free(), _uncertain_features(draft))
    expected = draft.expected.error_columns if draft.expected else []
    doubtful = []
    for error in draft.free():
        if error.is_text or not error_sense(error.heading) or not (value := _value_before(draft, error)):
            continue
        pair = ErrorPair(error, value)
        if not _is_known_by_place(error) and (describing or not _stems_agree(pair)):
            continue
        if error.name in expected or pair.is_within(1.0) or pair.units_differ:
            adopt(draft, Pairing(value.name, {Part.VALUE: value.name, Part.ERROR: error.name}))
        elif not _is_seldom_an_error(error):
            doubtful.append(pair)
    ask_about(draft, doubtful, TOO_LARGE, likely=False)


def _is_known_by_place(error: Profile) -> bool:
    """It may also have no name, over a `±` in the row of units."""
    return is_bare_error(error.heading) or is_unnamed(error.name)


def _stems_agree(pair: ErrorPair) -> bool:
    sense = error_sense(pair.error.heading)
    own, other = set(core_words(sense.stem if sense else "")), set(core_words(pair.value.heading))
    return bool(own and other) and (own <= other or other <= own) and not _is_seldom_an_error(pair.error)


def _is_seldom_an_error(column: Profile) -> bool:
    """Words such as the 1s of an electron shell are errors only where a value vouches for them."""
    sense = error_sense(column.heading)
    return sense is None or (bool(words(sense.phrase)) and set(words(sense.phrase)) <= _SELDOM_ERRORS)


def _is_orphan(column: Profile) -> bool:
    """`x_err1` without `x_err2` is one too. The words plus and minus alone say too little."""
    if not column.is_numeric:
        return False
    one_sided = [each for each in senses(column.name) if each.part in (Part.PLUS, Part.MINUS)]
    if any(each.phrase.lower() not in ("plus", "minus") for each in one_sided):
        return True
    return not _is_seldom_an_error(column) and 5 * (column.values < 0).sum() <= len(column.values)


def error_without_value(draft: Draft) -> None:
    """What looks like an error and has found no partner is never learnt without a word."""
    orphans = [each for each in draft.unclaimed() if _is_orphan(each)]
    uncertain = _uncertain_features(draft)
    describing = describes_with_statistics(draft.free(), uncertain)
    # RDW-CV with RDW-SD, and no RDW, are two measurements of a spread.
    stems = Counter(sense.stem for each in orphans if (sense := error_sense(each.heading)) and sense.stem)
    beside, kept = [], []
    for error in orphans:
        sense = error_sense(error.heading)
        value = None if describing or (sense and stems[sense.stem] > 1) else _value_before(draft, error)
        if (
            value
            and value not in orphans
            and not value.could_be_class
            and ErrorPair(error, value).is_within(0.5)
        ):
            beside.append(ErrorPair(error, value))
        elif (
            sense
            and _SPREAD_WORDS >= set(words(sense.phrase)) > set()
            and (describing or not uncertain or not sense.stem)
        ):
            kept.append(error.name)
        else:
            draft.leave_out(error, "it is named like an error, and no value goes with it")
    ask_about(draft, beside, "looks like an error, but does not share a value's name", likely=True)
    if kept:
        undo = Choice.of_uses("Leave them out", each_as(Role.IGNORED, kept))
        draft.say(f"Learnt from, as no value goes with them to make them errors: {quoted(kept)}.", undo)


def unnamed_errors(draft: Draft) -> None:
    """Errors under a word that we do not know: small, never negative, and named after their values."""
    columns = [each for each in draft.free() if each.is_numeric]
    if len(columns) > _MOST_COLUMNS:
        return
    for habit, pairs in _by_habit(columns).items():
        unused = all(each.name not in draft.uses for pair in pairs for each in (pair.error, pair.value))
        first = pairs[0]
        follows = columns.index(first.error) == columns.index(first.value) + 1 and not habit.startswith(
            _BESIDE
        )
        is_telling = len(pairs) > 1 or habit in _HINTS or (follows and first.is_within(0.1))
        if unused and is_telling and all(map(_is_small, pairs)):
            ask_about(draft, pairs, "is small and goes with a value, as an error would", likely=True)


def _is_small(pair: ErrorPair) -> bool:
    return error_size(pair.error, pair.value) > 0 and pair.is_within(0.2)


def _by_habit(columns: list[Profile]) -> dict[str, list[ErrorPair]]:
    """Pairs by what sets the error's name apart: what it adds or changes, or a heading that keeps coming."""
    habits: dict[str, list[ErrorPair]] = defaultdict(list)
    cores = {each.name: " ".join(core_words(each.name)) for each in columns if not is_unnamed(each.name)}
    for value, error in permutations([each for each in columns if cores.get(each.name)], 2):
        stem, whole = cores[value.name], cores[error.name]
        if whole.startswith(stem) or whole.endswith(stem):
            added = whole.removeprefix(stem) if whole.startswith(stem) else whole.removesuffix(stem)
            # Without a space between, only a prefix such as the d of dFe is a habit. Co is no error of C.
            if any(map(str.isalpha, added)) and (" " in added or not whole.startswith(stem)):
                habits[added.strip()].append(ErrorPair(error, value))
    for value, error in pairwise(columns):
        heading = "" if is_unnamed(error.name) else as_written(error.name)
        if not is_unnamed(value.name) and heading != as_written(value.name):
            habits[_BESIDE + heading].append(ErrorPair(error, value))
        if len(value.words) > 1 and value.words[:-1] == error.words[:-1] and error.words[-1].isalpha():
            habits[f"{_BESIDE}{value.words[-1]} {error.words[-1]}"].append(ErrorPair(error, value))
    return habits
