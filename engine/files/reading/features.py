"""Joining the columns of one feature into triangles."""

from collections.abc import Mapping

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from engine.core.arrays import Bools, Texts
from engine.core.errors import InputError
from engine.core.sources import FeatureSource, Part
from engine.core.table import NumberColumn, Problem, Role
from engine.core.triangles import Triangles
from engine.files.reading.cells import checked
from engine.files.reading.names import COMPLETE_FORMS
from engine.files.reading.roles import Profile
from engine.files.reading.tagged import PROBLEM_TAGS

Parts = Mapping[Part, Profile]


def join_feature(name: str, role: Role, parts: Parts, k: float) -> tuple[NumberColumn, int]:
    """The column, and how many of its cells were below a detection limit."""
    if set(parts) not in COMPLETE_FORMS:
        given = ", ".join(f"{part} from “{column.name}”" for part, column in parts.items())
        raise InputError(
            f"The feature “{name}” has {given}. It needs a value alone, a value with an error, a value "
            "with plus and minus, low and high, or low, value and high."
        )
    # The first fault in reading order is the one that is named.
    problems = np.zeros(len(next(iter(parts.values())).texts), dtype=np.uint8)
    for column in parts.values():
        problems = np.where(problems > Problem.MISSING, problems, np.maximum(problems, column.cells.problems))
    with np.errstate(all="ignore"):
        triangles, problems, below = _combine(parts, problems, k)
    triangles, problems = checked(triangles, problems)
    source = FeatureSource({part: column.name for part, column in parts.items()}, k)
    texts, problems = _bad_texts(parts, problems)
    return NumberColumn(name, triangles, problems, texts, role, source), int((below & (problems == 0)).sum())


def _combine(
    parts: Parts, problems: NDArray[np.uint8], k: float
) -> tuple[Triangles, NDArray[np.uint8], Bools]:
    cells = {part: column.cells for part, column in parts.items()}
    if Part.LOW in cells:
        low, high = cells[Part.LOW].triangles.low, cells[Part.HIGH].triangles.high
        mode = cells[Part.VALUE].triangles.mode if Part.VALUE in cells else low / 2 + high / 2
        return Triangles(low, mode, high), problems, cells[Part.LOW].below_limit
    value = cells[Part.VALUE]
    own, below = value.triangles, value.below_limit
    if len(cells) == 1:
        return own, problems, below
    offsets = {}
    for part in set(cells) - {Part.VALUE}:
        size = cells[part].triangles.mode
        relative = np.where(cells[part].percent, 1, 0.01) * np.abs(own.mode)
        # Beside 20%, an error of 2 is in percentage points.
        size = size / np.where(value.percent & ~cells[part].percent & (part is not Part.PERCENT), 100, 1)
        offsets[part] = size * np.where(
            (part is Part.PERCENT) | (cells[part].percent & ~value.percent), relative, 1
        )
    down = up = offsets.get(Part.ERROR, offsets.get(Part.PERCENT, own.mode))
    if Part.PLUS in offsets:
        down, up = offsets[Part.MINUS], offsets[Part.PLUS]
        if (up < 0).sum() > max((down < 0).sum(), (up > 0).sum()):
            down, up = up, down
        down = np.abs(down)
    # A cell that states its own uncertainty, such as “<0.2”, needs nothing from the error column.
    stated = own.low < own.high
    low, high = np.where(stated, own.low, own.mode - k * down), np.where(stated, own.high, own.mode + k * up)
    problems = np.where(stated, 0, np.where((problems == 0) & (up < 0), Problem.NEGATIVE_ERROR, problems))
    limited = (value.problems == Problem.NO_LIMIT) & (up >= 0)
    triangles = Triangles(
        np.where(limited, 0, low), np.where(limited, up / 2, own.mode), np.where(limited, up, high)
    )
    return triangles, np.where(limited, 0, problems).astype(np.uint8), below | limited


def _bad_texts(parts: Parts, problems: NDArray[np.uint8]) -> tuple[Texts | None, NDArray[np.uint8]]:
    """What was written in each bad cell, so that the user can mend it."""
    bad = np.flatnonzero(problems)
    if not len(bad):
        return None, problems
    order = [
        part
        for part in (Part.LOW, Part.VALUE, Part.HIGH, Part.ERROR, Part.PERCENT, Part.PLUS, Part.MINUS)
        if part in parts
    ]
    pieces = [parts[part].texts.take(bad) for part in order]
    joined = pc.binary_join_element_wise(*pieces, "; " if Part.LOW in parts else " ± ")
    written = pc.if_else(pc.match_substring_regex(joined, r"^[;± ]*$"), "", joined)
    if Part.VALUE in parts:
        saved, problems = parts[Part.VALUE].texts.take(bad), problems.copy()
        for problem, tag in PROBLEM_TAGS.items():
            tagged = pc.starts_with(saved, tag.strip())
            problems[bad[np.asarray(tagged)]] = problem
            written = pc.if_else(tagged, pc.utf8_slice_codeunits(saved, len(tag)), written)
    texts = np.full(len(problems), "", dtype=object)
    texts[bad] = np.asarray(written)
    return texts, problems
