"""The frozen rows that a model trains on, and the step from a draft table to them."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np

from engine.core.arrays import Bools, Floats, Frozen, Ints, Texts
from engine.core.errors import InputError
from engine.core.sources import FeatureSource
from engine.core.table import NO_CLASS, NumberColumn, Problem, Role, Table
from engine.core.triangles import Triangles, side_by_side


class Missing(StrEnum):
    """The user's choice about bad cells."""

    DROP = "drop"
    WIDEN = "widen"


class BadCellsError(InputError):
    """The table has bad cells and the user has not yet chosen a `Missing` rule."""


@dataclass(frozen=True, eq=False)
class Dataset(Frozen):
    """`cells` is (n, p). NaN marks a cell that training widens from its own rows alone.

    `labels` index `classes`, or are `NO_CLASS`. `keys` are the draft table's row keys, and
    `numbers` its row numbers from 1. `choices` records what was done about bad cells.
    Rows with the same code in `specimens` are readings of one sample. `weights` say how much each
    row counts, where a script gave them.
    """

    cells: Triangles
    features: tuple[str, ...]
    labels: Ints
    classes: tuple[str, ...]
    keys: Ints
    numbers: Ints
    ids: Texts | None = None
    groups: Ints | None = None
    degrees: Floats | None = None
    sources: tuple[FeatureSource, ...] = ()
    class_column: str = "class"
    choices: tuple[str, ...] = ()
    specimens: Ints | None = None
    weights: Floats | None = None

    @classmethod
    def of(cls, cells: Triangles, labels: Ints, classes: tuple[str, ...]) -> "Dataset":
        """A dataset from bare arrays, with features named x1, x2, …."""
        keys = np.arange(len(labels))
        features = tuple(f"x{j + 1}" for j in range(cells.shape[1]))
        return cls(
            cells, features, labels, classes, keys, keys + 1, sources=(FeatureSource(),) * len(features)
        )

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def counts(self) -> Ints:
        """Rows in each class."""
        return np.bincount(self.labels[self.labels != NO_CLASS], minlength=len(self.classes))

    def take(self, rows: Ints | Bools) -> "Dataset":
        per_row = ("cells", "labels", "keys", "numbers", "ids", "groups", "degrees", "specimens", "weights")
        parts = {name: getattr(self, name) for name in per_row}
        return replace(self, **{name: part[rows] for name, part in parts.items() if part is not None})


def freeze(table: Table, missing: Missing | None = None, rows: Bools | None = None) -> Dataset:
    """The features in use, of the active rows by default. Bad cells need a `missing` rule, else `BadCellsError`."""
    features = table.features
    if not features:
        raise InputError("The table has no feature to learn from. It needs a column of numbers.")
    rows = table.active if rows is None else rows
    if not rows.any():
        raise InputError("The table has no samples yet: every row is empty or left out.")
    keep, choices = _apply_rule(table, rows, missing)
    ids, groups = table.text_column(Role.ID), table.text_column(Role.GROUP)
    specimens = table.text_column(Role.SPECIMEN)
    degrees = table.number_column(Role.DEGREE)
    whole = Dataset(
        side_by_side([column.cells for column in features]),
        tuple(column.name for column in features),
        table.labels,
        table.classes,
        table.keys,
        np.arange(1, len(table) + 1),
        ids=ids.values if ids else None,
        groups=_group_codes(groups.values) if groups else None,
        degrees=degrees.cells.mode if degrees else None,
        sources=tuple(column.source for column in features),
        class_column=table.class_column,
        choices=choices,
        specimens=_group_codes(specimens.values) if specimens else None,
    )
    return whole if keep.all() else whole.take(keep)


def _apply_rule(table: Table, wanted: Bools, missing: Missing | None) -> tuple[Bools, tuple[str, ...]]:
    """The rows to keep, and sentences that record why the others went."""
    left_out = int((~table.used).sum())
    choices = [f"{counted(left_out, 'row')} left out by hand."] if left_out else []
    empty = int((table.used & ~wanted).sum())
    choices += [f"{counted(empty, 'empty row')} skipped."] if empty else []
    per_row = np.zeros(len(table), dtype=np.int64)
    for column in table.features:
        per_row += column.problems != Problem.NONE
    per_row *= wanted
    cells, rows = counted(int(per_row.sum()), "bad cell"), counted(np.count_nonzero(per_row), "row")
    if not per_row.any():
        return wanted, tuple(choices)
    if missing is None:
        row = int(np.argmax(per_row > 0))
        first = next(column for column in table.features if column.problems[row])
        raise BadCellsError(f"The table has {cells} in {rows}. The first is in {describe_cell(first, row)}.")
    if missing is Missing.WIDEN:
        choices.append(
            f"{cells} in {rows} treated as wholly uncertain: "
            "the column's minimum, median and maximum over the training rows."
        )
        return wanted, tuple(choices)
    keep = wanted & (per_row == 0)
    if not keep.any():
        raise BadCellsError("Every row has a bad cell, so leaving those rows out leaves nothing.")
    return keep, (*choices, f"{rows} with {cells} left out.")


def _group_codes(values: Texts) -> Ints:
    """Rows with an empty group cell belong together no more than any others."""
    codes: dict[object, int] = {}
    return np.array([codes.setdefault(value or row, len(codes)) for row, value in enumerate(values)])


def describe_cell(column: NumberColumn, row: int) -> str:
    text = "" if column.texts is None else column.texts[row]
    written = f" (“{text[:40]}”)" if text else ""
    return f"row {row + 1}, column “{column.name}”: {Problem(column.problems[row]).cause}{written}"


def counted(count: int | np.integer[Any], noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
