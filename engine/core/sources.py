"""Where a feature came from, so that new samples can be read the same way."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum


class Part(StrEnum):
    """What a column gives to its feature.

    `PERCENT` and `FRACTION` are errors relative to the value, written 2 and 0.02.
    A `FLAG` says which values are censored, and a `LIMIT` holds their detection limits. Each
    `READING` is one of several measurements of the value.
    """

    VALUE = "value"
    LOW = "low"
    HIGH = "high"
    ERROR = "error"
    PERCENT = "percent"
    FRACTION = "fraction"
    PLUS = "plus"
    MINUS = "minus"
    FLAG = "flag"
    LIMIT = "limit"
    READING = "reading"


ERROR_PARTS = (Part.ERROR, Part.PERCENT, Part.FRACTION, Part.PLUS, Part.MINUS)
CENSORING_PARTS = (Part.FLAG, Part.LIMIT)


@dataclass(frozen=True)
class Tolerance:
    """A half-width that the user assumes for plain numbers, in their unit or in percent of them."""

    size: float
    percent: bool


@dataclass(frozen=True)
class FeatureSource:
    """`columns` names the file's column for each part. It is empty for a feature that was typed in.

    A stated error e became the half-width `k`·e, and the file said that e is `sigmas` standard
    deviations. A feature with `categories` is text: each of its cells holds an index into them.
    `detected` is the least and greatest value among the training rows, outside which censored cells
    lie. It is empty in a table that has not been frozen.

    The rest is how the file was laid out: the columns of repeated `readings`, the `layout` and a long
    table's `value_column`, the column that named specimens, and what the user said that `words` mean.
    """

    columns: Mapping[Part, str] = field(default_factory=dict)
    k: float = 1.0
    sigmas: float = 1.0
    tolerance: Tolerance | None = None
    categories: tuple[str, ...] = ()
    detected: tuple[float, ...] = ()
    readings: tuple[str, ...] = ()
    layout: str = "rows"
    value_column: str = ""
    specimen_column: str = ""
    words: Mapping[str, str] = field(default_factory=dict)

    @property
    def has_error_columns(self) -> bool:
        return any(part in ERROR_PARTS or part is Part.LOW for part in self.columns)

    @property
    def coverage(self) -> float:
        """How many standard deviations a cell's half-width spans."""
        if Part.LOW in self.columns or self.k <= 0:
            return self.sigmas
        return self.k * self.sigmas
