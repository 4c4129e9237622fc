"""What steps share in picking, replacing and naming columns."""

from collections.abc import Callable, Sequence

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.recipe import StoredStep, Terms
from engine.core.triangles import Triangles

_NAMED = 8


def changed_columns(values: Floats, columns: Ints, change: Callable[[Floats], Floats]) -> Floats:
    """A copy of values (n, p), with `change` applied to some columns."""
    result = values.copy()
    result[:, columns] = change(values[:, columns])
    return result


def with_columns(cells: Triangles, columns: Ints, new: Triangles) -> Triangles:
    """A copy of cells (n, p), with some columns replaced."""

    def put(old: Floats, part: Floats) -> Floats:
        return changed_columns(old, columns, lambda _: part)

    if cells.shared and new.shared:
        return Triangles.crisp(put(cells.mode, new.mode))
    return Triangles(put(cells.low, new.low), put(cells.mode, new.mode), put(cells.high, new.high))


def stored_columns(stored: StoredStep, key: str = "columns") -> Ints:
    columns = np.asarray(stored.arrays[key])
    if columns.ndim != 1 or not len(columns) or (columns < 0).any() or (columns % 1 != 0).any():
        raise ValueError(f"the step “{stored.kind}” has no columns")
    return columns.astype(np.int64)


def stored_numbers(stored: StoredStep, key: str, count: int) -> Floats:
    numbers = np.asarray(stored.arrays[key], dtype=float)
    if numbers.shape != (count,) or not np.isfinite(numbers).all():
        raise ValueError(f"the step “{stored.kind}” lacks some numbers")
    return numbers


def listed(terms: Terms, columns: Sequence[int] | Ints) -> str:
    """Their names, with the middle of a long list left out."""
    names = [terms.names[column] for column in columns]
    if len(names) <= _NAMED:
        return ", ".join(names)
    return f"the {len(names):,} columns from {names[0]} to {names[-1]}"
