"""The frozen rows that a model trains on, and the step from a draft table to them."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Bools, Floats, Frozen, Ints, Texts
from engine.core.censoring import detected_range, place_censored
from engine.core.errors import InputError
from engine.core.links import linked
from engine.core.sources import FeatureSource
from engine.core.table import NO_CLASS, NumberColumn, Problem, Role, Table, TextColumn
from engine.core.triangles import Triangles, side_by_side


class Missing(StrEnum):
    """The user's choice about bad cells: leave their rows out, or have them estimated."""

    DROP = "drop"
    WIDEN = "widen"


class BadCellsError(InputError):
    """The table has bad cells, and no rule that works has been chosen. `remedies` are those that do."""

    def __init__(self, text: str, remedies: tuple[Missing, ...] = tuple(Missing)) -> None:
        super().__init__(text)
        self.remedies = remedies


@dataclass(frozen=True, eq=False)
class Dataset(Frozen):
    """`cells` is (n, p). NaN marks a cell that training estimates from its own rows alone.

    `labels` index `classes`, or are `NO_CLASS`. `keys` are the draft table's row keys, and
    `numbers` its row numbers from 1. `choices` records what was done about bad cells.
    Rows with the same code in `specimens` are readings of one sample. `weights` say how much each
    row counts, where a script gave them. `repeats` are those weights without the classes' own: scaling counts
    each row that often.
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
    repeats: Floats | None = None

    @classmethod
    def of(cls, cells: Triangles, labels: Ints, classes: tuple[str, ...]) -> "Dataset":
        """A dataset from bare arrays, with features named x1, x2, …."""
        keys = np.arange(len(labels))
        features = _numbered_features(cells.shape[1])
        return cls(
            cells, features, labels, classes, keys, keys + 1, sources=(FeatureSource(),) * len(features)
        )

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def counts(self) -> Ints:
        """Rows in each class."""
        return np.bincount(self.labels - NO_CLASS, minlength=len(self.classes) + 1)[1:]

    def take(self, rows: Ints | Bools) -> "Dataset":
        per_row = ("cells", "labels", "keys", "numbers", "ids", "groups", "degrees", "specimens")
        parts = {name: getattr(self, name) for name in (*per_row, "weights", "repeats")}
        return replace(self, **{name: part[rows] for name, part in parts.items() if part is not None})


@lru_cache(maxsize=8)
def _numbered_features(count: int) -> tuple[str, ...]:
    return tuple(f"x{j + 1}" for j in range(count))


def freeze(table: Table, missing: Missing | None = None, rows: Bools | None = None) -> Dataset:
    """The features in use, of the active rows by default. Bad cells need a `missing` rule, else `BadCellsError`.

    No censored cell is left as NaN: each lies outside its column's detected range.
    """
    if not table.features:
        raise InputError("The table has no feature to learn from. It needs a column of numbers.")
    rows = table.active if rows is None else rows
    if not rows.any():
        raise InputError("The table has no samples yet: every row is empty or left out.")
    keep, choices = _apply_rule(table, rows, missing)
    ids, specimens = table.id_column, table.text_column(Role.SPECIMEN)
    features = [_for_training(column, rows, specimens) for column in table.features]
    degrees = table.number_column(Role.DEGREE)
    whole = Dataset(
        side_by_side([column.cells for column in features]),
        tuple(column.name for column in features),
        table.labels,
        table.classes,
        table.keys,
        np.arange(1, len(table) + 1),
        ids=ids.values if ids else None,
        groups=_linked_groups(table),
        degrees=degrees.cells.mode if degrees else None,
        sources=tuple(column.source for column in features),
        class_column=table.class_column,
        choices=(*_unused_rows(table, rows), *choices),
        specimens=_group_codes(specimens.values) if specimens else None,
    )
    return whole if keep.all() else whole.take(keep)


def bad_rows(table: Table) -> Bools:
    """The rows (n,) that `Missing.DROP` leaves out."""
    found = np.zeros(len(table), dtype=bool)
    for column in table.features:
        found |= column.bad
    return found


def _for_training(column: NumberColumn, rows: Bools, specimens: TextColumn | None) -> NumberColumn:
    """With its censored cells placed, and a source that tells how to read new samples."""
    detected = column.source.detected or detected_range(column.cells if rows.all() else column.cells[rows])
    source = replace(column.source, detected=detected, specimen_column=specimens.name if specimens else "")
    return place_censored(replace(column, source=source))


def _unused_rows(table: Table, wanted: Bools) -> list[str]:
    by_reader = np.isin(table.keys, list(table.row_reasons))
    doubted = np.isin(table.keys, list(table.suspects)) & ~by_reader
    counts = {
        "{} left out by hand.": np.count_nonzero(~table.used & ~by_reader & ~doubted),
        "{} left out as suspects.": np.count_nonzero(~table.used & doubted),
        "{} left out when the file was read.": np.count_nonzero(~table.used & by_reader),
        "{} skipped as empty.": np.count_nonzero(table.used & ~wanted),
    }
    return [sentence.format(counted(count, "row")) for sentence, count in counts.items() if count]


def _apply_rule(table: Table, wanted: Bools, missing: Missing | None) -> tuple[Bools, list[str]]:
    """The rows to keep, and sentences that record what became of bad cells."""
    bad = bad_rows(table) & wanted
    if not bad.any():
        return wanted, []
    problems = np.concatenate([column.problems[column.bad & wanted] for column in table.features])
    if missing is Missing.WIDEN:
        return wanted, _widened(problems)
    keep = wanted & ~bad
    lost, can_drop = _cost_of_dropping(table, wanted, keep)
    cells, rows = counted(len(problems), "bad cell"), counted(np.count_nonzero(bad), "row")
    if missing is Missing.DROP and can_drop:
        record = f"{rows} with {cells} left out."
        return keep, [f"{record} That removed {lost}." if lost else record]
    row = int(bad.argmax())
    first = next(column for column in table.features if column.bad[row])
    text = f"The table has {cells} in {rows}. The first is in {describe_cell(first, row)}."
    if lost:
        text += f" Leaving those rows out would remove {lost}."
    raise BadCellsError(text, tuple(Missing) if can_drop else (Missing.WIDEN,))


def _widened(problems: NDArray[np.uint8]) -> list[str]:
    above = np.count_nonzero(problems == Problem.ABOVE_RANGE)
    sentences = []
    if above < len(problems):
        sentences.append(f"{counted(len(problems) - above, 'bad cell')} estimated from the other features.")
    if above:
        sentences.append(f"{counted(above, 'cell')} over the range placed above the greatest detected value.")
    return sentences


def _cost_of_dropping(table: Table, wanted: Bools, keep: Bools) -> tuple[str, bool]:
    """The whole classes that would go, in words, and whether enough would be left to train on."""
    if not keep.any():
        return "every row", False
    before, after = (set(np.unique(table.labels[rows]).tolist()) - {NO_CLASS} for rows in (wanted, keep))
    if before == after:
        return "", True
    names = " and ".join(f"“{table.classes[code]}”" for code in sorted(before - after))
    return f"every row of the class {names}", len(after) > 1


def _linked_groups(table: Table) -> Ints | None:
    """With several group columns, rows that share a value in any of them are one group."""
    links = [_group_codes(column.values) for column in table.texts if column.role is Role.GROUP]
    if not links:
        return None
    return np.unique(linked(np.arange(len(table)), links), return_inverse=True)[1]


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
