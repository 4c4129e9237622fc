"""Robust scaling: values far from all others are pulled in, so that they ruin neither scale nor boundary."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.parameters import Settings
from engine.core.recipe import CellStep, StoredStep, Terms
from engine.core.triangles import Triangles
from engine.preparation.columns import changed_columns, stored_columns, stored_numbers
from engine.preparation.settings import SCALE
from engine.preparation.spec import Preparation, Rows

_TAIL = 0.05
_FENCE = 2.0  # widths of the middle 90%, beyond it: eight standard deviations of a normal column


@dataclass(frozen=True, eq=False)
class Outliers(CellStep):
    """Each of `columns` is held between its `lowest` and its `highest`."""

    columns: Ints
    lowest: Floats
    highest: Floats

    def apply(self, cells: Triangles) -> Triangles:
        def held(values: Floats) -> Floats:
            return values.clip(self.lowest, self.highest)

        return cells.map(lambda part: changed_columns(part, self.columns, held))

    def undo(self, values: Floats) -> Floats:
        return values

    def _each(self) -> list[tuple[int, float, float]]:
        return list(zip(self.columns.tolist(), self.lowest.tolist(), self.highest.tolist(), strict=True))

    def terms(self, given: Terms) -> Terms:
        return given.renamed(
            {column: f"clip({given.names[column]}, {low!r}, {high!r})" for column, low, high in self._each()}
        )

    def describe(self, given: Terms) -> str:
        return "clip(x, a, b) holds x between a and b, because training had values far from all others."

    def formulas(self, cells: Sequence[str]) -> list[str]:
        formulas = list(cells)
        for column, low, high in self._each():
            formulas[column] = f"MIN(MAX({cells[column]},{low!r}),{high!r})"
        return formulas

    def stored(self) -> StoredStep:
        return StoredStep(
            "outliers", {"columns": self.columns, "lowest": self.lowest, "highest": self.highest}
        )


def _fit(rows: Rows, settings: Settings) -> Outliers | None:
    if settings["scale"] != "robust":
        return None
    rising = np.sort(rows.cells.mode, axis=0)
    last, each = np.count_nonzero(~np.isnan(rising), axis=0) - 1, np.arange(rising.shape[1])
    inward = np.ceil(_TAIL * last).astype(int)
    low, high = rising[inward, each], rising[last - inward, each]
    room = _FENCE * (high - low)
    wild = (room > 0) & ((rising[0] < low - room) | (rising[last, each] > high + room))
    columns = np.flatnonzero(wild & rows.terms.measured)
    if not len(columns):
        return None
    # Rounded to a hundredth of the room, so that a term's name states them briefly and exactly.
    digits = (2 - np.floor(np.log10(room[columns]))).astype(int).tolist()
    lowest, highest = (
        np.array(list(map(round, fence[columns].tolist(), digits))) for fence in (low - room, high + room)
    )
    return Outliers(columns, lowest, highest)


def _restore(stored: StoredStep) -> Outliers:
    columns = stored_columns(stored)
    return Outliers(columns, *(stored_numbers(stored, key, len(columns)) for key in ("lowest", "highest")))


OUTLIERS = Preparation("outliers", _fit, _restore, (SCALE,))
