"""Cells of the features that are not what they seem: mended numbers, unknown words, codes and slips."""

import re
from collections import defaultdict

import numpy as np

from engine.core.arrays import Floats
from engine.core.dataset import counted
from engine.core.sources import ERROR_PARTS, Part
from engine.core.table import Problem, Role
from engine.files.reading.draft import Draft
from engine.files.reading.evidence import SAMPLE, Profile
from engine.files.reading.mending import Mend
from engine.files.reading.options import Meaning, ReadOptions
from engine.files.reading.outcomes import Choice, quoted

_MENDS = {
    Mend.LETTERS: "Letters and marks beside the numbers are passed over in {}.",
    Mend.UNIT: "The unit after the numbers is passed over in {}.",
    Mend.RANGES: "Cells such as 3-5 are read as ranges in {}.",
    Mend.OTHER_MARK: "Both decimal marks are read as such in {}.",
}
_MEANINGS = {
    Meaning.BELOW: "Below the detection limit",
    Meaning.ABOVE: "Above the range",
    Meaning.MISSING: "Not measured",
}
_CODE = re.compile(
    r"-?(9{2,}(\.9+|\.25)?|9{2,}[78]0*|9{3,}0+|8{3,}|7{3,}|1e\+\d\d+|9\.9+e\+\d\d+)|-(1|9|88|77|1{3,}|10{2,})|32767|-32768|65535"
)
_REAL = Choice("They are real values", ReadOptions(keep_wild=True))
_WILD_GAP = 10
"""A value is wild if it lies this many times the range of the others outside that range."""


def _columns_in_use(draft: Draft, parts: tuple[Part, ...]) -> list[Profile]:
    uses = draft.uses.items()
    return [
        draft.profiles[name]
        for name, use in uses
        if use.role is Role.FEATURE and use.part in parts and not use.category
    ]


def mended_numbers(draft: Draft) -> None:
    columns = _columns_in_use(draft, tuple(Part))
    for mend, sentence in _MENDS.items():
        if names := [each.name for each in columns if mend in each.mends]:
            draft.say(sentence.format(quoted(names)))


def unknown_words(draft: Draft) -> None:
    """A word that fills much of a column of numbers means something, and estimating it would hide what."""
    columns_with: dict[str, list[str]] = defaultdict(list)
    for column in _columns_in_use(draft, (Part.VALUE, Part.READING)):
        for word, count in column.strays(Problem.NOT_A_NUMBER).items():
            is_error_cell = word.startswith("#") or any(map(str.isdigit, word))
            if count >= max(3, 0.1 * len(column.codes)) and not is_error_cell:
                columns_with[word].append(column.name)
    for word, names in list(columns_with.items())[:5]:
        choices = [Choice(label, ReadOptions(words={word: meaning})) for meaning, label in _MEANINGS.items()]
        if re.search(r"(?i)high|over|max|\+|sat|too", word):
            choices.insert(0, choices.pop(1))
        draft.ask(f"What does “{word}” mean among the numbers of {quoted(names)}?", choices, names)


def negative_limits(draft: Draft) -> None:
    """Some labs write −0.05 for “under 0.05”. It shows as one negative value, smaller in size than all the rest."""
    columns_with: dict[str, list[str]] = defaultdict(list)
    for column in () if draft.options.keep_wild else _columns_in_use(draft, (Part.VALUE,)):
        values = column.values[:SAMPLE]
        negative = values[values < 0]
        if len(negative) < 2 or np.ptp(negative) or column.name in draft.wild:
            continue
        rest = values[values >= 0]
        if len(np.unique(rest)) > 5 and rest.min() >= -negative[0]:
            text = column.texts[int(np.argmax(column.cells.triangles.mode == negative[0]))].as_py()
            columns_with[text].append(column.name)
    if columns_with:
        names = [name for each in columns_with.values() for name in each]
        choices = [
            Choice(_MEANINGS[meaning], ReadOptions(words=dict.fromkeys(columns_with, meaning)))
            for meaning in (Meaning.BELOW, Meaning.MISSING)
        ]
        text = (
            f"What does {quoted(columns_with)} mean in {quoted(names)}, where all other values are positive?"
        )
        draft.ask(text, (*choices, _REAL), names)


def wild_values(draft: Draft) -> None:
    """Codes such as −999, and a few values so far out that they would wreck the scaling."""
    if draft.options.keep_wild:
        return
    cells = 0
    for column in _columns_in_use(draft, (Part.VALUE, Part.READING, Part.LOW, Part.HIGH, *ERROR_PARTS)):
        draft.monitor.check()
        use = draft.uses[column.name]
        is_value = use.part in (Part.VALUE, Part.READING)
        trained = draft.expected.sources.get(use.feature) if draft.expected and is_value else None
        found = _codes(column.values, trained.detected if trained else ())
        # In new samples a far value may be real, and the model says that it is unlike any class.
        if is_value and not draft.expected:
            rest = column.values[~np.isin(column.values, found)] if found else column.values
            found += _slips(rest) + [-value for value in _slips(-rest)]
        if found:
            draft.wild[column.name] = np.array(found)
            cells += int(np.isin(column.values, found).sum())
    if cells:
        shown = ", ".join(
            dict.fromkeys(f"{value:g}" for values in draft.wild.values() for value in values[:2])
        )
        draft.say(
            f"Likely codes or slips, far from all other values: {counted(cells, 'cell')} "
            f"in {quoted(draft.wild)} ({shown[:60]}).",
            _REAL,
        )


def _codes(values: Floats, trained: tuple[float, ...]) -> list[float]:
    """Values at either end that look like codes, and lie well outside the others or the `trained` range."""
    found: list[float] = []
    while len(values):
        ends = {float(values.min()), float(values.max())}
        suspects = [value for value in ends if _CODE.fullmatch(repr(value).removesuffix(".0"))]
        if not suspects:
            break
        rest = np.array(trained) if trained else values[~np.isin(values, suspects)]
        codes = [value for value in suspects if _is_far_for_a_code(value, rest, bool(trained))]
        if not codes:
            break
        found += codes
        values = values[~np.isin(values, codes)]
    return found


def _is_far_for_a_code(value: float, rest: Floats, is_range: bool) -> bool:
    """−1 and −9 are ordinary numbers, unless they are alone below zero in a column of measurements."""
    if len(rest) < 2:
        return abs(value) >= 999 and len(rest) == 1
    least, greatest = float(rest.min()), float(rest.max())
    gap, span = max(least - value, value - greatest), greatest - least
    if value < 0 <= least and value > -77:
        return (
            least > 0
            and (is_range or len(np.unique(rest[:1000])) > 5)
            and (gap > span or least > 10 * -value)
        )
    if value < 0 <= least:
        return True
    return gap > (1 if abs(value) >= 999 else 3) * max(span, 0.2 * abs(greatest))


def _slips(values: Floats) -> list[float]:
    """The few greatest values, if a gap of many times the others' range lies under them and they double the spread.

    Concentrations and counts have long tails, so the gap must be wide on a log scale too.
    """
    if len(values) < 8:
        return []
    glimpse = values[:: max(1, len(values) // 300)]
    typical = np.partition(glimpse, -max(3, len(glimpse) // 20))[-max(3, len(glimpse) // 20)]
    least, greatest = float(values.min()), float(values.max())
    if greatest - float(typical) <= _WILD_GAP * (float(typical) - least):
        return []
    ordered = np.sort(values)
    for count in range(min(max(1, len(values) // 50) + (len(values) >= 12), 20), 0, -1):
        rest, lowest = ordered[:-count], float(ordered[-count])
        top = float(rest[-1])
        if lowest - top <= _WILD_GAP * (top - least) or len(np.unique(rest)) < 6:
            continue
        with np.errstate(over="ignore"):
            if ordered.std() < 2 * rest.std():
                continue
        bulk = float(np.median(rest[rest > 0])) if least >= 0 else 0.0
        if not bulk or lowest / top > (top / bulk) ** 1.5:
            return np.unique(ordered[-count:]).tolist()
    return []
