"""Plain tables of results. The window shows them and the exporters write them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Bools, Frozen, Ints


@dataclass(frozen=True, eq=False)
class Column(Frozen):
    """Floats (NaN is an empty cell), integers, booleans, or an object array of text."""

    name: str
    values: NDArray[Any]
    help: str = ""


@dataclass(frozen=True, eq=False)
class Sheet(Frozen):
    """Where each line stands for a row of the user's table, `keys` holds that row's key.

    `alerts` marks, by the name of a column, the cells that the window shows in its warning colour.
    """

    title: str
    columns: tuple[Column, ...]
    keys: Ints | None = None
    alerts: Mapping[str, Bools] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    def __contains__(self, name: str) -> bool:
        return any(column.name == name for column in self.columns)

    def __getitem__(self, name: str) -> NDArray[Any]:
        return {column.name: column.values for column in self.columns}[name]

    def take(self, lines: NDArray[Any]) -> "Sheet":
        columns = tuple(Column(column.name, column.values[lines], column.help) for column in self.columns)
        alerts = {name: marked[lines] for name, marked in self.alerts.items()}
        return Sheet(self.title, columns, None if self.keys is None else self.keys[lines], alerts)


def sheet_of(title: str, names: Sequence[str], lines: Sequence[Sequence[Any]]) -> Sheet:
    """A sheet from lines of Python values."""
    columns = zip(*lines, strict=True) if lines else [()] * len(names)
    arrays = (
        np.array(values, dtype=object if any(isinstance(each, str) for each in values) else None)
        for values in columns
    )
    return Sheet(title, tuple(Column(name, values) for name, values in zip(names, arrays, strict=True)))


def stacked(sheets: Sequence[Sheet], heading: str, labels: Sequence[str]) -> Sheet:
    """One sheet under another, with a first column that says which each line is from."""
    if len(sheets) == 1:
        return sheets[0]
    names = dict.fromkeys(
        column.name
        for sheet in sorted(sheets, key=lambda each: -len(each.columns))
        for column in sheet.columns
    )
    columns = [Column(heading, np.repeat(np.array(labels, dtype=object), [len(sheet) for sheet in sheets]))]
    for name in names:
        found = [
            next((column.values for column in sheet.columns if column.name == name), None) for sheet in sheets
        ]
        like = next(values for values in found if values is not None)
        parts = [
            padded(like[:0], len(sheet)) if values is None else values
            for values, sheet in zip(found, sheets, strict=True)
        ]
        columns.append(Column(name, np.concatenate(parts)))
    return Sheet(sheets[0].title, tuple(columns))


def padded(values: NDArray[Any], length: int) -> NDArray[Any]:
    """The values, followed by empty cells."""
    blank = {"b": False, "O": ""}.get(values.dtype.kind, np.nan)
    return np.concatenate([values, np.full(length - len(values), blank, dtype=values.dtype)])


def cell_text(value: Any) -> str:
    """A cell as people read it."""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else ""
    if not isinstance(value, float):
        return str(value)
    if np.isnan(value):
        return ""
    return f"{value:.0f}" if 1e4 <= abs(value) < 1e9 else f"{value + 0:.4g}"  # adding 0 turns −0 into 0
