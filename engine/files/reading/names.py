"""What column names say: the words of a name, and which columns make one uncertain feature."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from engine.core.sources import Part
from engine.core.table import Role
from engine.files.reading.options import Use

_JOIN = r"[\s_.\-]*"
_ERROR = rf"(?:(?:std|st|standard){_JOIN})?(?:error|err)|(?:std|st|standard){_JOIN}dev(?:iation)?|s\.[de]\.?|sem?|sd|std|sigma|σ|unc|uncertainty|tol|tolerance|±|\+/?-"
_LOW, _HIGH = "lower|low|lo|minimum|min", "upper|high|hi|maximum|max"
_CI = rf"(?:ci(?:{_JOIN}\d\d)?)"
_WORDS = (
    (
        Part.PLUS,
        rf"(?:{_ERROR}){_JOIN}(?:{_HIGH}|up|plus|pos|\+)|(?:{_HIGH}|plus){_JOIN}(?:{_ERROR})|err(?:or)?{_JOIN}1|plus",
    ),
    (
        Part.MINUS,
        rf"(?:{_ERROR}){_JOIN}(?:{_LOW}|down|minus|neg)|(?:{_LOW}|minus){_JOIN}(?:{_ERROR})|err(?:or)?{_JOIN}2|minus",
    ),
    (Part.PERCENT, rf"rsd|rel(?:ative)?{_JOIN}(?:{_ERROR})|(?:{_ERROR}){_JOIN}(?:pct|percent|rel)"),
    (Part.ERROR, rf"{_ERROR}|^u(?=\()"),
    (Part.LOW, rf"(?:{_CI}{_JOIN})?(?:{_LOW})(?:{_JOIN}(?:bound|limit|{_CI}))?|lb"),
    (Part.HIGH, rf"(?:{_CI}{_JOIN})?(?:{_HIGH})(?:{_JOIN}(?:bound|limit|{_CI}))?|ub"),
    (Part.VALUE, rf"mode|middle|mid|mean|median|value|val|average|avg|peak|cent(?:re|er)|most{_JOIN}likely"),
    (Part.LOW, "[la]"),
    (Part.VALUE, "[mb]"),
    (Part.HIGH, r"[uch](?!\()"),
)
_EDGE_BEFORE, _EDGE_AFTER = (
    r"(?:(?<![^\W_])|(?<=[a-z])(?=[A-Z])|(?=[±+]))",
    r"(?:(?![^\W_])|(?<=[a-z])(?=[A-Z]))",
)
_FINDER = re.compile("|".join(f"{_EDGE_BEFORE}((?i:{words})){_EDGE_AFTER}" for _, words in _WORDS))
_WORD_BREAK = r"(?<=[a-z])(?=[A-Z])|(?i:(?<=sample)|(?<=patient)|(?<=subject)|(?<=case))(?=(?i:id|no)\b)|(?<=\b(?i:id))(?=\d)"
_UNIT = re.compile(r"\s*(?:\([^()]*\)|\[[^\[\]]*\])\s*$")
_FORMS = (
    (Part.LOW, Part.VALUE, Part.HIGH),
    (Part.VALUE, Part.PLUS, Part.MINUS),
    (Part.VALUE, Part.ERROR),
    (Part.VALUE, Part.PERCENT),
    (Part.LOW, Part.HIGH),
)
ID_WORDS = {"id", "ids", "uid", "pid", "identifier", "barcode", "mrn", "accession"}
NAMING_WORDS = {
    *ID_WORDS,
    *("no", "nr", "num", "number", "index", "idx", "row", "#", "n", "°", "code", "serial", "name", "unnamed"),
    *("sample", "specimen", "case", "obs", "record", "lab", "study", "participant", "animal", "mouse", "rat"),
    *("tube", "vial", "well", "plate"),
}
COMPLETE_FORMS = [set(form) for form in (*_FORMS, (Part.VALUE,))]


def folded(text: str) -> str:
    """Text as it is compared: without surrounding space, letter case or ways of composing accents."""
    return unicodedata.normalize("NFC", text).strip().casefold()


def words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+|[#%°]", folded(re.sub(_WORD_BREAK, " ", name)))


def is_statistic(name: str) -> bool:
    return bool({"mean", "sd"} & set(words(name)))


def is_part_word(text: str) -> bool:
    return (len(text) > 1 and bool(_FINDER.fullmatch(text))) or text == "±"


def unique_names(names: Sequence[str]) -> list[str]:
    """A repeated name gets a number."""
    taken, seen, unique = set(names), Counter[str](), []
    for name in names:
        new = name
        while seen[name] and new in taken:
            seen[name] += 1
            new = f"{name} #{seen[name]}"
        seen[name] = seen[name] or 1
        taken.add(new)
        unique.append(new)
    return unique


@dataclass(frozen=True)
class _Reading:
    """One way to take a column's name: as `part` of the feature `stem`. A `letter` is weak evidence."""

    column: str
    part: Part
    stem: str
    letter: bool = False


def _readings(name: str) -> list[_Reading]:
    readings = [_Reading(name, Part.VALUE, name)]
    for match in _FINDER.finditer(name):
        before, after = name[: match.start()], name[match.end() :]
        if before.endswith(("(", "[")) and after.startswith((")", "]")):
            before, after = before[:-1], after[1:]
        if not before:
            after = re.sub(r"^\(([^()]*)\)", r"\1", after)
        stem = (re.sub(r"[\s_.]+$|\s*-$|\s+-\s+$", "", before) + after).lstrip(" _.-").rstrip(" _.")
        part = _WORDS[(match.lastindex or 1) - 1][0]
        readings.append(
            _Reading(
                name, part, stem, letter=match[0].isascii() and len(match[0]) == 1 and part is not Part.ERROR
            )
        )
    return readings


def _key(stem: str, with_unit: bool) -> tuple[str, ...]:
    text = stem if with_unit else _UNIT.sub("", stem).rstrip("%")
    return (*words(text), *re.findall(r"(?<=\w)[+-]$", text))


def pair_columns(names: Sequence[str], in_order: Callable[[list[str]], bool]) -> dict[str, Use]:
    """The uses of those number columns that join others in one feature.

    `in_order` says whether columns rise from one to the next, which `x_a`, `x_b`, `x_c` must.
    """
    readings = [reading for name in names for reading in _readings(name)]
    uses: dict[str, Use] = {}
    for with_unit in (True, False):
        groups: dict[tuple[str, ...], list[_Reading]] = defaultdict(list)
        for reading in readings:
            groups[_key(reading.stem, with_unit)].append(reading)
        for form in _FORMS:
            for group in (group for group in groups.values() if len(group) > 1):
                uses |= _join(
                    [
                        each
                        for each in group
                        if each.column not in uses and (each.stem or form[-1] is not Part.ERROR)
                    ],
                    form,
                    in_order,
                )
    return uses | _errors_beside(names, set(uses))


def bare_part(name: str) -> Part | None:
    """For a column called only `±` or `SD`, which belongs to the one before it. `Se` is selenium."""
    for reading in _readings(re.sub(r" #\d+$", "", name)):
        if (
            reading.part in (Part.ERROR, Part.PERCENT)
            and not _key(reading.stem, False)
            and not re.match(r"Se\b", name)
        ):
            return reading.part
    return None


def _errors_beside(names: Sequence[str], paired: set[str]) -> dict[str, Use]:
    bare = {name: part for name in names if name not in paired and (part := bare_part(name))}
    uses: dict[str, Use] = {}
    for value, error in pairwise(names):
        if error in bare and value not in bare and value not in paired:
            part = Part.PERCENT if "%" in error and "%" not in value else bare[error]
            uses |= {value: Use(Role.FEATURE, Part.VALUE, value), error: Use(Role.FEATURE, part, value)}
    return uses


def _join(
    group: list[_Reading], form: tuple[Part, ...], in_order: Callable[[list[str]], bool]
) -> dict[str, Use]:
    # Among rivals, the one that is spelt like the error wins, and then the mean.
    spelt = {reading.stem for reading in group if reading.part is form[-1]}
    group = sorted(
        group, key=lambda reading: (reading.stem not in spelt, "mean" not in words(reading.column))
    )
    picks = [next((reading for reading in group if reading.part is part), None) for part in form]
    chosen = [pick for pick in picks if pick]
    columns = [reading.column for reading in chosen]
    if len(set(columns)) < len(form):
        return {}
    if any(reading.letter for reading in chosen):
        letters = all(reading.letter and reading.stem for reading in chosen)
        two_of_a_series = len(form) == 2 and not re.search(r"(?i)(?<![a-z])l(?![a-z])", columns[0])
        if not letters or two_of_a_series or not in_order(columns):
            return {}
    # "Low density" and "High density" may be two measurements.
    if len(form) == 2 and re.match(r"(?i)low(er)? (?!bound|limit)", columns[0]) and not in_order(columns):
        return {}
    lead = next((reading for reading in chosen if reading.part is Part.VALUE), chosen[0])
    feature = lead.stem or "value"
    uses = {reading.column: Use(Role.FEATURE, reading.part, feature) for reading in chosen}
    if form[-1] is Part.ERROR and "%" in columns[1] and "%" not in columns[0]:
        uses[columns[1]] = Use(Role.FEATURE, Part.PERCENT, feature)
    units = [unit[0].strip(" ()[]") for reading in chosen if (unit := _UNIT.search(reading.stem))]
    if len(set(map(folded, units)) - {"%"}) > 1 and form[-1] is Part.ERROR:
        uses[columns[1]] = Use(Role.IGNORED, Part.VALUE, columns[1], f"its unit is not that of “{feature}”")
    for spare in group:
        if spare.column not in uses and spare.part is Part.ERROR:
            reason = f"“{feature}” already has its uncertainty"
            uses[spare.column] = Use(Role.IGNORED, Part.VALUE, spare.column, reason)
    return uses
