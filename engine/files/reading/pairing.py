"""Which columns make one uncertain feature, as far as their names tell."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import pyarrow as pa

from engine.core.sources import Part
from engine.files.reading.cells import parse_cells
from engine.files.reading.names import words
from engine.files.reading.parts import Sense, core_words, senses, without_brackets

_FORMS = (
    (Part.LOW, Part.VALUE, Part.HIGH),
    (Part.VALUE, Part.PLUS, Part.MINUS),
    (Part.VALUE, Part.ERROR),
    (Part.LOW, Part.HIGH),
)
InOrder = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Pairing:
    """The `columns` of a feature by part. `spare` are further errors of it."""

    feature: str
    columns: Mapping[Part, str]
    spare: tuple[str, ...] = ()

    @property
    def lead(self) -> str:
        """The column of the values, or else of the low ends."""
        return self.columns.get(Part.VALUE) or self.columns[Part.LOW]


@dataclass(frozen=True)
class _Candidate:
    column: str
    place: int
    sense: Sense


def _exact(stem: str) -> tuple[str, ...]:
    return (*words(stem), *re.findall(r"(?<=\w)[+-]$", stem))


def _without_unit(stem: str) -> tuple[str, ...]:
    return _exact(without_brackets(stem).rstrip("%"))


def _core(stem: str) -> tuple[str, ...]:
    return (*core_words(stem), *re.findall(r"(?<=\w)[+-]$", stem))


def pair_columns(headings: Mapping[str, str], in_order: InOrder) -> list[Pairing]:
    """`headings` give each column's name with its unit. Stems are compared strictly first, then more loosely.

    `in_order` says whether columns rise from one to the next, which `x_a`, `x_b`, `x_c` must.
    """
    if all(len(senses(heading)) == 1 for heading in headings.values()):
        return []
    candidates = [
        _Candidate(column, place, sense)
        for place, (column, heading) in enumerate(headings.items())
        for sense in senses(heading)
    ]
    pairings: list[Pairing] = []
    taken: set[str] = set()
    for key in (_exact, _without_unit, _core):
        by_stem: dict[tuple[str, ...], list[_Candidate]] = defaultdict(list)
        for candidate in candidates:
            if candidate.column not in taken:
                by_stem[key(candidate.sense.stem)].append(candidate)
        # The longer stem first, so that `peak 2 SD` goes to `peak 2` and not to `peak`.
        groups = [by_stem[stem] for stem in sorted(by_stem, key=len, reverse=True) if len(by_stem[stem]) > 1]
        for form in _FORMS:
            for group in groups:
                if pairing := _join([each for each in group if each.column not in taken], form, in_order):
                    pairings.append(pairing)
                    taken.update(pairing.columns.values(), pairing.spare)
    return pairings


def count_features(head: Mapping[str, pa.Array]) -> int:
    """From a table's first rows and names alone, and so a little too few rather than too many."""
    pairings = pair_columns({name: name for name in head}, lambda _: True)
    paired = {name for each in pairings for name in each.columns.values()}
    last_row = parse_cells(pa.concat_arrays([column[-1:] for column in head.values()]))
    singles = [
        name for name, number in zip(head, last_row.is_number, strict=True) if number and name not in paired
    ]
    return len(singles) + len(pairings) - 2


def _join(group: list[_Candidate], form: tuple[Part, ...], in_order: InOrder) -> Pairing | None:
    if form[-1] is Part.ERROR:  # a bare `SD` is known by its place
        group = [each for each in group if words(without_brackets(each.sense.stem))]
    last = next((each for each in group if each.sense.part is form[-1]), None)
    if last is None:
        return None

    def rank(each: _Candidate) -> tuple[bool, bool, bool, int]:
        """Among rivals, the one that is spelt like the error wins, then the mean, then the nearest before."""
        is_mean = "mean" in words(each.column)
        return (
            each.sense.stem != last.sense.stem,
            not is_mean,
            each.place > last.place,
            abs(last.place - each.place),
        )

    chosen = {form[-1]: last}
    for part in form[:-1]:
        used = {each.column for each in chosen.values()}
        rivals = [each for each in group if each.sense.part is part and each.column not in used]
        if not rivals:
            return None
        chosen[part] = min(rivals, key=rank)
    columns = {part: chosen[part].column for part in form}
    if not _is_believable([chosen[part] for part in form], in_order):
        return None
    lead = chosen.get(Part.VALUE, chosen[form[0]])
    spare = [
        each.column for each in group if each.sense.part is Part.ERROR and each.column not in columns.values()
    ]
    return Pairing(_feature_name(lead), columns, tuple(dict.fromkeys(spare)))


def _is_believable(chosen: list[_Candidate], in_order: InOrder) -> bool:
    columns = [each.column for each in chosen]
    if any(each.sense.letter for each in chosen):
        all_letters = all(each.sense.letter and each.sense.stem for each in chosen)
        two_of_a_series = len(chosen) == 2 and not re.search(r"(?i)(?<![a-z])l(?![a-z])", columns[0])
        return all_letters and not two_of_a_series and in_order(columns)
    # "Low density" and "High density" may be two measurements.
    if len(chosen) == 2 and re.match(r"(?i)low(er)? (?!bound|limit)", columns[0]):
        return in_order(columns)
    return True


def _feature_name(lead: _Candidate) -> str:
    """The column's own name less its part word, and so without a unit from another row."""
    own = [
        each.stem
        for each in senses(lead.column)
        if (each.part, each.phrase) == (lead.sense.part, lead.sense.phrase)
    ]
    return next(iter(own), lead.column) or "value"
