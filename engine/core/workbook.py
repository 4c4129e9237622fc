"""A workbook with live formulas, before it is a file. Rows and columns count from 0."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

LONGEST_FORMULA = 8192  # Excel's limit, in characters


class Look(Enum):
    PLAIN = auto()
    TITLE = auto()
    HEADING = auto()
    QUIET = auto()
    PERCENT = auto()
    DECIMAL = auto()
    WARNING = auto()
    NUMBER_INPUT = auto()
    TEXT_INPUT = auto()


@dataclass(frozen=True)
class Formula:
    """Without its equals sign. Only this is ever run: a plain `str` is text, whatever it starts with."""

    text: str


@dataclass(frozen=True)
class Styled:
    value: str | float | Formula | None
    look: Look


Cell = str | float | Formula | Styled | None


@dataclass(frozen=True)
class Page:
    """One sheet. `widths` are those of its first columns, and `frozen` counts the rows and columns that stay
    in view. By a range of cells, `lists` holds the range that they offer as choices, and `marks` the
    condition, written for the first of them, under which each is coloured.
    """

    name: str
    lines: Sequence[Sequence[Cell]]
    widths: Sequence[float] = ()
    frozen: tuple[int, int] = (0, 0)
    lists: Mapping[str, str] = field(default_factory=dict)
    marks: Mapping[str, str] = field(default_factory=dict)


def letters(column: int) -> str:
    """A for 0, and AA for 26."""
    before = letters(column // 26 - 1) if column >= 26 else ""
    return before + chr(ord("A") + column % 26)
