"""What a name says about a column's part in an uncertain feature: `Fe 2SE` is an error of `Fe`, at 2σ."""

import re
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist

from engine.core.sources import Part
from engine.files.reading import vocabulary
from engine.files.reading.names import as_written, folded, is_unit, words

_JOIN = r"[\s_.\-]*"
_RELATIVE = r"rsd|rse|c\.?v\.?|coeff?(?:icient)?\.? of variation"
_LEVEL = r"(?:68|9[059])"
_ERROR = (
    rf"(?:(?:std|st|standard){_JOIN})?(?:errors?|errs?)|(?:std|st|standard|s){_JOIN}dev(?:iation)?|s\.[de]\.?(?:m\.?)?"
    r"|sem|(?-i:se|SE)|e?sd|std|sigma|sig|σ|unc|uncert(?:ainty|ainties)?|tol|tolerance|±|\+/?-"
    rf"|fehler|unsicherheit|stabw|erreur|incertitude|[ée]cart{_JOIN}type|errore|incertidumbre"
    rf"|(?:ci|u){_JOIN}{_LEVEL} ?%?|{_LEVEL} ?%?{_JOIN}(?:ci|conf(?:idence)?)|ci|(?-i:MU)|moe|margin of error|half{_JOIN}width|u(?= ?[(\[]?k ?=)|{_RELATIVE}"
)
_MULTIPLE = rf"[123](?:[.,]\d+)? ?[x×*]?{_JOIN}(?:{_ERROR}|se?)"
_QUALITY = (
    r"abs(?:olute)?|rel(?:ative)?|pct|percent|%|int(?:ernal)?|ext(?:ernal)?|prop(?:agated)?|expanded|combined"
    rf"|standard|k ?= ?\d(?:[.,]\d+)?|{_LEVEL} ?%"
)
_LOW, _HIGH = "lower|low|lo|minimum|min", "upper|high|hi|maximum|max"
_CI = rf"(?:(?:{_LEVEL} ?%?{_JOIN})?ci(?:{_JOIN}\d\d)?)"


def _error_phrase(core: str) -> str:
    """An error word with all that qualifies it, as in `abs. error (2σ)`."""
    more = rf"{_MULTIPLE}|{_ERROR}|{_QUALITY}"
    bracketed = rf" ?[(\[](?:(?:{more})[\s,;]*)+[)\]]"
    return rf"(?:(?:{_QUALITY}|±){_JOIN}){{0,3}}(?:{core})(?:{_JOIN}(?:{more})|{bracketed}){{0,4}}"


def _finder(error: str) -> re.Pattern[str]:
    """Group i matches the words for `_PARTS[i - 1]`."""
    patterns = (
        rf"(?:{_ERROR})(?<!ci)(?<!ci\d\d){_JOIN}(?:{_HIGH}|up|plus|pos|\+)|(?:upper|high|plus){_JOIN}(?!ci|\d)(?:{_ERROR})|err(?:or)?{_JOIN}1(?! ?[sσ])|plus",
        rf"(?:{_ERROR})(?<!ci)(?<!ci\d\d){_JOIN}(?:{_LOW}|down|minus|neg)|(?:lower|low|minus){_JOIN}(?!ci|\d)(?:{_ERROR})|err(?:or)?{_JOIN}2(?! ?[sσ])|minus",
        rf"(?:{_CI}{_JOIN})?(?:{_LOW})(?:{_JOIN}(?:bound|limit|{_CI}))?|lb|lcl",
        rf"(?:{_CI}{_JOIN})?(?:{_HIGH})(?:{_JOIN}(?:bound|limit|{_CI}))?|ub|ucl",
        error,
        rf"mode|middle|mid|mean|median|value|val|average|avg|peak|cent(?:re|er)|most{_JOIN}likely",
        "[la]",
        "[mb]",
        r"[uch](?!\()",
    )
    before = r"(?:(?<![^\W_])|(?<=[a-z0-9])(?=[A-Z]{2}|[A-Z][a-z]{2})|(?<=[a-z])(?=[A-Z]|[123][Sσ])|(?=[±+]))"
    after = r"(?:(?![^\W_])|(?<=[a-z])(?=[A-Z]))"
    return re.compile(f"{before}(?:{'|'.join(f'((?i:{each}))' for each in patterns)}){after}")


_PARTS = (Part.PLUS, Part.MINUS, Part.LOW, Part.HIGH, Part.ERROR, Part.VALUE, Part.LOW, Part.VALUE, Part.HIGH)
_FIRST_LETTER_GROUP = 7
_BRACKETS_AT_END = re.compile(r"\s*(?:\([^()]*\)|\[[^\[\]]*\])\s*$")


@lru_cache(maxsize=1)
def _finders() -> tuple[re.Pattern[str], ...]:
    """The digit in `peak 2 SD` may belong to either side, so a name is searched both ways."""
    return _finder(rf"{_error_phrase(_ERROR)}|^u(?=\()|^(?-i:[eu])(?=_)"), _finder(_error_phrase(_MULTIPLE))


@dataclass(frozen=True)
class Sense:
    """One way to take a name: as that `part` of the feature `stem`, because of the words `phrase`.

    A single `letter` is weak evidence.
    """

    part: Part
    stem: str
    phrase: str = ""
    letter: bool = False


@lru_cache(maxsize=20_000)
def senses(name: str) -> tuple[Sense, ...]:
    """Every way to take the name, beginning with the plain one. Relative errors count as `Part.ERROR`."""
    found = [Sense(Part.VALUE, name)]
    for finder in _finders() if re.search(r"[^\d\s.,]", name) else ():
        for match in finder.finditer(name):
            group = match.lastindex or 1
            stem = _without(name, match.start(), match.end())
            found.append(Sense(_PARTS[group - 1], stem, match[0], group >= _FIRST_LETTER_GROUP))
    return tuple(dict.fromkeys(found))


def _without(name: str, start: int, end: int) -> str:
    before, after = name[:start], name[end:]
    if before.endswith(("(", "[")) and after.startswith((")", "]")):
        before, after = before[:-1], after[1:]
    if not before:
        after = re.sub(r"^\(([^()]*)\)", r"\1", after)
    return (re.sub(r"[\s_.]+$|\s*-$|\s+-\s+$", "", before) + after).lstrip(" _.-").rstrip(" _.")


def error_sense(name: str) -> Sense | None:
    """The name taken as an error's, with as much of it as can be in the phrase."""
    errors = [sense for sense in senses(as_written(name)) if sense.part is Part.ERROR]
    return max(errors, key=lambda sense: len(sense.phrase), default=None)


def is_bare_error(name: str) -> bool:
    """Whether it says only `±` or `SD (ppm)`, and so is known by its place."""
    sense = error_sense(name)
    return sense is not None and all(map(is_unit, words(without_brackets(sense.stem))))


def is_part_word(text: str) -> bool:
    return text == "±" or (len(text) > 1 and any(not sense.stem for sense in senses(text)[1:]))


def without_brackets(stem: str) -> str:
    return _BRACKETS_AT_END.sub("", stem)


def core_words(stem: str) -> tuple[str, ...]:
    """What is measured, without its unit or words such as “concentration”: `Fe conc. (mg/kg)` is `fe`."""
    bare = re.sub(r"(?i)(?<![^\W_])[mµμun]?(?:g|mol)[/_ ](?:k?g|[md]?l)\b", " ", without_brackets(stem))
    said = words(bare)
    kept = [word for word in said[1:] if not is_unit(word) and word not in vocabulary.FILLER]
    if kept and said[0] in vocabulary.FILLER:
        return tuple(kept)
    return (*said[:1], *kept)


def unit_of(stem: str) -> str:
    """The unit in brackets at the end, or as the last word. Empty if there is none."""
    if bracketed := _BRACKETS_AT_END.search(stem):
        return folded(bracketed[0].strip(" ()[]"))
    said = words(stem)
    return said[-1] if len(said) > 1 and is_unit(said[-1]) else ""


def says_percent(name: str) -> bool:
    return bool({"%", "pct", "percent"} & set(words(re.sub(rf"{_LEVEL} ?%", "", name))))


def says_relative(phrase: str) -> bool:
    return bool(re.search(rf"(?i){_RELATIVE}|rel", phrase))


def stated_sigmas(name: str, feature: str) -> float:
    """How many standard deviations an error or bound of that name is, where it says so. Otherwise 1."""
    own = name.replace(feature, " ", 1)
    candidates = [sense for sense in senses(as_written(own)) if sense.phrase and sense.part is not Part.VALUE]
    phrase = max((sense.phrase for sense in candidates), key=len, default="").lower()
    if multiple := re.search(r"k ?= ?(\d(?:[.,]\d+)?)|(?<!\d)([123](?:[.,]\d+)?)[ x×*_.-]*[sσre]", phrase):
        return float((multiple[1] or multiple[2]).replace(",", ".")) or 1.0
    level = re.search(_LEVEL, phrase)
    if level or re.search(r"(?<![a-z])(ci|[lu]cl)(?![a-z])", phrase):
        return round(NormalDist().inv_cdf(0.5 + int(level[0] if level else 95) / 200), 2)
    return 2.0 if "expanded" in phrase else 1.0
