"""Plain tables of results. The window shows them and the exporters write them."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from engine.core.arrays import Frozen, Ints


@dataclass(frozen=True, eq=False)
class Column(Frozen):
    """Floats (NaN is an empty cell), integers, booleans, or an object array of text."""

    name: str
    values: NDArray[Any]
    help: str = ""


@dataclass(frozen=True, eq=False)
class Sheet(Frozen):
    """Where each line stands for a row of the user's table, `keys` holds that row's key."""

    title: str
    columns: tuple[Column, ...]
    keys: Ints | None = None

    def __len__(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    def __getitem__(self, name: str) -> NDArray[Any]:
        return {column.name: column.values for column in self.columns}[name]

    def take(self, lines: NDArray[Any]) -> "Sheet":
        columns = tuple(Column(column.name, column.values[lines], column.help) for column in self.columns)
        return Sheet(self.title, columns, None if self.keys is None else self.keys[lines])
