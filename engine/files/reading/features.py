"""Joining the columns of one feature into triangles."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from engine.core.arrays import Bools, Floats, Texts
from engine.core.censoring import CENSORED, under_limit
from engine.core.errors import InputError
from engine.core.sources import CENSORING_PARTS, FeatureSource, Part
from engine.core.table import NumberColumn, Problem
from engine.core.triangles import Triangles
from engine.files.reading.cells import checked
from engine.files.reading.evidence import Profile
from engine.files.reading.parts import stated_sigmas
from engine.files.reading.rules.qualifiers import flagged
from engine.files.reading.tagged import PROBLEM_TAGS

Parts = Mapping[Part, Profile]
Problems = NDArray[np.uint8]

_COMPLETE_FORMS = (
    {Part.VALUE},
    {Part.VALUE, Part.ERROR},
    {Part.VALUE, Part.PERCENT},
    {Part.VALUE, Part.FRACTION},
    {Part.VALUE, Part.PLUS, Part.MINUS},
    {Part.LOW, Part.HIGH},
    {Part.LOW, Part.VALUE, Part.HIGH},
)
_WRITTEN_ORDER = (
    Part.LOW,
    Part.VALUE,
    Part.HIGH,
    Part.ERROR,
    Part.PERCENT,
    Part.FRACTION,
    Part.PLUS,
    Part.MINUS,
)


@dataclass(frozen=True, eq=False)
class _Joined:
    """Cells (n,) on their way to a column. Those that are `below` state their limit."""

    triangles: Triangles
    problems: Problems
    below: Bools

    def censored_at(self, rows: Bools, limit: Floats) -> "_Joined":
        """With those rows under their limits, where they have one."""
        rows = rows & (limit > 0)
        if not rows.any():
            return self
        old, new = self.triangles, under_limit(limit)
        triangles = Triangles(
            np.where(rows, new.low, old.low),
            np.where(rows, new.mode, old.mode),
            np.where(rows, new.high, old.high),
        )
        return _Joined(triangles, np.where(rows, 0, self.problems).astype(np.uint8), self.below | rows)

    def marked(self, rows: Bools, problem: Problem) -> "_Joined":
        return replace(self, problems=np.where(rows, problem, self.problems).astype(np.uint8))


def join_feature(
    name: str, parts: Parts, k: float, wild: Mapping[str, Floats] | None = None
) -> tuple[NumberColumn, int]:
    """The column, and how many of its cells lie under a stated limit. `wild` values, by column, are marked."""
    measured = {part: column for part, column in parts.items() if part not in CENSORING_PARTS}
    if set(measured) not in _COMPLETE_FORMS:
        given = ", ".join(f"{part} from “{column.name}”" for part, column in parts.items())
        raise InputError(
            f"The feature “{name}” has {given}. It needs a value alone, a value with an error, a value "
            "with plus and minus, low and high, or low, value and high."
        )
    with np.errstate(all="ignore"):
        joined = _from_bounds(measured) if Part.LOW in parts else _from_value(measured, k)
        for column in measured.values():
            if wild and column.name in wild:
                joined = joined.marked(np.isin(column.cells.triangles.mode, wild[column.name]), Problem.WILD)
        joined = _qualified(joined, parts)
    triangles, problems = checked(joined.triangles, joined.problems)
    texts, problems = _bad_texts(measured, problems)
    sigmas = [
        stated_sigmas(column.heading, name) for part, column in measured.items() if part is not Part.VALUE
    ]
    source = FeatureSource({part: column.name for part, column in parts.items()}, k, max(sigmas, default=1.0))
    below = int(np.count_nonzero(joined.below & (problems == 0)))
    return NumberColumn(name, triangles, problems, texts, source=source), below


def _first_problems(lead: Profile, parts: Parts) -> Problems:
    """The lead column's fault is named before the others'. Only the lead can say that a cell is censored."""
    problems = lead.cells.problems
    for column in parts.values():
        if column is not lead and column.cells.problems.any():
            own = np.where(np.isin(column.cells.problems, CENSORED), Problem.MISSING, column.cells.problems)
            problems = np.where(problems > Problem.MISSING, problems, np.maximum(problems, own))
    return problems.astype(np.uint8, copy=False)


def _from_bounds(parts: Parts) -> _Joined:
    low, high = parts[Part.LOW].cells, parts[Part.HIGH].cells
    lead = parts.get(Part.VALUE, parts[Part.HIGH])
    from_zero = low.problems == Problem.NO_LIMIT
    lows, highs = np.where(from_zero, 0, low.triangles.low), high.triangles.high
    modes = lead.cells.triangles.mode if Part.VALUE in parts else lows / 2 + highs / 2
    without_low: Parts = {part: column for part, column in parts.items() if part is not Part.LOW}
    problems = np.where(from_zero, _first_problems(lead, without_low), _first_problems(lead, parts))
    joined = _Joined(Triangles(lows, modes, highs), problems, low.below_limit)
    return joined.censored_at(lead.cells.below_limit & (problems != 0), lead.cells.triangles.high)


def _from_value(parts: Parts, k: float) -> _Joined:
    value = parts[Part.VALUE]
    own = value.cells.triangles
    if len(parts) == 1:
        return _Joined(own, value.cells.problems, value.cells.below_limit)
    sizes = {part: _absolute(part, column, value) for part, column in parts.items() if part is not Part.VALUE}
    if Part.PLUS in sizes:
        down, up = sizes[Part.MINUS], sizes[Part.PLUS]
        if (up < 0).sum() > max((down < 0).sum(), (up > 0).sum()):
            down, up = up, down
        down = np.abs(down)
    else:
        (down,) = (up,) = sizes.values()
    problems = _first_problems(value, parts)
    problems = np.where((problems == 0) & (up < 0), Problem.NEGATIVE_ERROR, problems)
    # A cell that states its own uncertainty, such as “<0.2”, needs nothing from the error column.
    stated = own.low < own.high
    low, high = np.where(stated, own.low, own.mode - k * down), np.where(stated, own.high, own.mode + k * up)
    joined = _Joined(
        Triangles(low, own.mode, high),
        np.where(stated, 0, problems).astype(np.uint8),
        value.cells.below_limit,
    )
    # Beside “< LOD”, the error column holds the limit.
    return joined.censored_at(value.cells.problems == Problem.NO_LIMIT, up)


def _absolute(part: Part, error: Profile, value: Profile) -> Floats:
    """The errors (n,) in the value's unit. A cell written `4%` has already been read as 0.04."""
    size, in_percent = error.cells.triangles.mode, error.cells.percent
    magnitude = np.abs(value.cells.triangles.mode)
    if part is Part.FRACTION:
        return size * magnitude
    if part is Part.PERCENT:
        return np.where(in_percent, size, size / 100) * magnitude
    # Beside 20%, an error of 2 or 2% is in percentage points.
    beside_percent = np.where(in_percent, size, size / 100)
    return np.where(value.cells.percent, beside_percent, np.where(in_percent, size * magnitude, size))


def _qualified(joined: _Joined, parts: Parts) -> _Joined:
    """A flag turns its value into a limit. A column of limits gives one to cells that lack it."""
    lead = parts.get(Part.VALUE) or parts[Part.HIGH]
    values = lead.cells.triangles.high
    if Part.FLAG in parts:
        under, over = flagged(parts[Part.FLAG])
        joined = (
            joined.marked(over, Problem.ABOVE_RANGE)
            .marked(under, Problem.NO_LIMIT)
            .censored_at(under, values)
        )
    if Part.LIMIT in parts:
        limits = parts[Part.LIMIT].cells.triangles.high
        unstated = (joined.problems == Problem.NO_LIMIT) | (lead.cells.problems == Problem.NO_LIMIT)
        joined = joined.censored_at(
            unstated | ((values < limits) & (joined.problems == 0) & ~joined.below), limits
        )
    return joined


def _bad_texts(parts: Parts, problems: Problems) -> tuple[Texts | None, Problems]:
    """What was written in each bad cell, so that the user can mend it. A saved table's tags give its problem."""
    bad = np.flatnonzero(problems)
    if not len(bad):
        return None, problems
    pieces = [parts[part].texts.take(bad) for part in _WRITTEN_ORDER if part in parts]
    joined = pc.binary_join_element_wise(*pieces, "; " if Part.LOW in parts else " ± ")
    written = pc.if_else(pc.match_substring_regex(joined, r"^[;± ]*$"), "", joined)
    if Part.VALUE in parts:
        value, problems = parts[Part.VALUE].texts.take(bad), problems.copy()
        written = pc.if_else(problems[bad] == Problem.ABOVE_RANGE, _as_greater_than(value), written)
        for problem, tag in PROBLEM_TAGS.items() if pc.any(pc.starts_with(value, "[")).as_py() else ():
            tagged = pc.starts_with(value, tag.strip())
            problems[bad[np.asarray(tagged)]] = problem
            written = pc.if_else(tagged, pc.utf8_slice_codeunits(value, len(tag)), written)
    texts = np.full(len(problems), "", dtype=object)
    texts[bad] = np.asarray(written)
    return texts, problems


def _as_greater_than(texts: pa.Array) -> pa.Array:
    """A value that a flag put over the range reads `>100`. Marks between thousands would hide its size."""
    texts = pc.replace_substring_regex(texts, r"^(\d)", r">\1")
    grouped = pc.match_substring_regex(texts, r"^[>≥]=? ?[1-9]\d{0,2}([,. ]000)+$")
    return pc.if_else(grouped, pc.replace_substring_regex(texts, r"[,. ]", ""), texts)
