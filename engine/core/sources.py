"""Where a feature came from, so that new samples can be read the same way."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum


class Part(StrEnum):
    """What a column gives to its feature."""

    VALUE = "value"
    LOW = "low"
    HIGH = "high"
    ERROR = "error"
    PERCENT = "percent"
    PLUS = "plus"
    MINUS = "minus"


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
    """

    columns: Mapping[Part, str] = field(default_factory=dict)
    k: float = 1.0
    sigmas: float = 1.0
    tolerance: Tolerance | None = None
    categories: tuple[str, ...] = ()

    @property
    def coverage(self) -> float:
        """How many standard deviations a cell's half-width spans."""
        if Part.LOW in self.columns or self.k <= 0:
            return 1.0
        return self.k * self.sigmas
