"""The draft table that the user edits. It keeps bad cells, each with its problem.

A table never changes: an edit makes a new one that shares the untouched columns.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Bools, Frozen, Ints, Texts
from engine.core.sources import FeatureSource
from engine.core.triangles import Triangles

NO_CLASS = -1


class Role(StrEnum):
    FEATURE = "feature"
    CLASS = "class"
    ID = "id"
    GROUP = "group"
    SPECIMEN = "specimen"
    DEGREE = "degree"
    IGNORED = "ignored"


class Problem(IntEnum):
    """Why a cell cannot be used. Project files store the numbers."""

    NONE = 0
    MISSING = 1
    NOT_A_NUMBER = 2
    OUT_OF_ORDER = 3
    INFINITE = 4
    NEGATIVE_ERROR = 5
    NO_LIMIT = 6
    ABOVE_RANGE = 7
    WILD = 8
    UNSEEN = 9
    NOT_CALCULATED = 10

    @property
    def cause(self) -> str:
        return _CAUSES[self]


_CAUSES = {
    Problem.NONE: "",
    Problem.MISSING: "the value is missing",
    Problem.NOT_A_NUMBER: "this is not a number",
    Problem.OUT_OF_ORDER: "low, mode and high are not in rising order",
    Problem.INFINITE: "the value is infinite",
    Problem.NEGATIVE_ERROR: "the error is negative",
    Problem.NO_LIMIT: "the value is below a detection limit that is not given",
    Problem.ABOVE_RANGE: "the value is above the range that could be measured",
    Problem.WILD: "the value is so far from all the others that it is likely a code or a slip",
    Problem.UNSEEN: "the model has not seen this category",
    Problem.NOT_CALCULATED: "the formula was never calculated",
}


@dataclass(frozen=True, eq=False)
class NumberColumn(Frozen):
    """A feature, the row degree, or a left-out feature (`Role.IGNORED`).

    `cells` (n,) holds NaN wherever `problems` is not 0, and `texts` holds what was written there
    (None while no bad cell has any text). `reason` says why the reader left the column out.
    """

    name: str
    cells: Triangles
    problems: NDArray[np.uint8]
    texts: Texts | None = None
    role: Role = Role.FEATURE
    source: FeatureSource = field(default_factory=FeatureSource)
    reason: str = ""

    @property
    def is_uncertain(self) -> bool:
        """Whether it has width, or came with columns for it."""
        return self.source.has_error_columns or not self.cells.is_crisp

    @property
    def bad(self) -> Bools:
        """The cells (n,) that need mending or a `Missing` rule.

        A blank category needs neither, and nor does a value under an unstated detection limit.
        """
        if self.source.categories:
            return np.zeros(len(self.problems), dtype=bool)
        return (self.problems != Problem.NONE) & (self.problems != Problem.NO_LIMIT)


@dataclass(frozen=True, eq=False)
class TextColumn(Frozen):
    """A sample ID, a group, a specimen, or text that is carried along unused."""

    name: str
    values: Texts
    role: Role = Role.IGNORED
    reason: str = ""


@dataclass(frozen=True, eq=False)
class Table(Frozen):
    """`keys` name rows for good, through inserts and deletes. `labels` index `classes`.

    `row_reasons` says, by key, why the reader left a row out of use. `suspects` holds, by key, the class
    that a row had when it was left out or relabelled because a model doubted it. Evaluations still
    test such rows, against that class.
    """

    numbers: tuple[NumberColumn, ...]
    texts: tuple[TextColumn, ...]
    class_column: str
    classes: tuple[str, ...]
    labels: Ints
    keys: Ints
    used: Bools
    next_key: int = 0
    row_reasons: Mapping[int, str] = field(default_factory=dict)
    suspects: Mapping[int, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def free_key(self) -> int:
        """A key that no row has, and that no deleted row had."""
        return max(self.next_key, int(self.keys.max(initial=-1)) + 1)

    @cached_property
    def counts(self) -> Ints:
        """Rows in use in each class."""
        return np.bincount(self.labels[self.used] + 1, minlength=len(self.classes) + 1)[1:]

    @cached_property
    def active(self) -> Bools:
        """The rows in use, less those that are still wholly empty."""
        written = self.labels != NO_CLASS
        for column in self.numbers if not written.all() else ():
            written |= column.problems != Problem.MISSING
        return self.used & written

    @property
    def features(self) -> tuple[NumberColumn, ...]:
        return tuple(column for column in self.numbers if column.role is Role.FEATURE)

    def number_column(self, role: Role) -> NumberColumn | None:
        return next((column for column in self.numbers if column.role is role), None)

    def text_column(self, role: Role) -> TextColumn | None:
        return next((column for column in self.texts if column.role is role), None)

    @property
    def id_column(self) -> TextColumn | None:
        """What names the rows in results. A specimen or group column does, where there is no ID."""
        return self.text_column(Role.ID) or self.text_column(Role.SPECIMEN) or self.text_column(Role.GROUP)


def clean_table(cells: Triangles, features: tuple[str, ...], labels: Ints, classes: tuple[str, ...]) -> Table:
    """A table from cells (n, p) in which NaN marks a missing value."""
    numbers = tuple(
        NumberColumn(name, cells[:, j].map(np.ascontiguousarray), np.isnan(cells.mode[:, j]).astype(np.uint8))
        for j, name in enumerate(features)
    )
    rows = len(labels)
    return Table(numbers, (), "class", classes, labels, np.arange(rows), np.ones(rows, dtype=bool))
