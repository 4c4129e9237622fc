"""Centred log-ratios, for columns that are parts of a whole."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.errors import InputError
from engine.core.parameters import Settings
from engine.core.recipe import Step, StoredStep, Terms
from engine.core.triangles import Triangles
from engine.preparation.columns import listed, stored_columns, stored_numbers, with_columns
from engine.preparation.settings import TRANSFORM
from engine.preparation.spec import Preparation, Rows

_ZERO = 0.65  # of a column's least positive value: the usual stand-in for a part that was not detected
_MOST_IN_A_FORMULA = 200


@dataclass(frozen=True, eq=False)
class LogRatios(Step):
    """Each of `columns` becomes ln(max(x, floor)), less the mean of those logs."""

    columns: Ints
    floors: Floats

    def apply(self, cells: Triangles) -> Triangles:
        logs = cells[:, self.columns].map(lambda part: np.log(np.maximum(part, self.floors)))
        mode = logs.mode - logs.mode.mean(axis=1, keepdims=True)
        if logs.shared:
            return with_columns(cells, self.columns, Triangles.crisp(mode))
        # A ratio is lowest when its own part is low and every other is high.
        below, above, count = logs.mode - logs.low, logs.high - logs.mode, len(self.columns)
        down = (below * (count - 1) + (above.sum(axis=1, keepdims=True) - above).clip(0)) / count
        up = (above * (count - 1) + (below.sum(axis=1, keepdims=True) - below).clip(0)) / count
        return with_columns(cells, self.columns, Triangles(mode - down, mode, mode + up))

    def terms(self, given: Terms) -> Terms:
        return given.renamed({column: f"clr({given.names[column]})" for column in self.columns.tolist()})

    def describe(self, given: Terms) -> str:
        floors = "; ".join(
            f"{given.names[column]} {floor:g}"
            for column, floor in zip(self.columns, self.floors, strict=True)
        )
        return (
            f"clr(x) is ln(x) less the mean ln of {listed(given, self.columns)}. "
            f"Each is first raised to at least: {floors}."
        )

    def formulas(self, cells: Sequence[str]) -> list[str] | None:
        if len(self.columns) > _MOST_IN_A_FORMULA:
            return None
        logs = {
            column: f"LN(MAX({cells[column]},{floor!r}))"
            for column, floor in zip(self.columns.tolist(), self.floors.tolist(), strict=True)
        }
        mean = f"AVERAGE({','.join(logs.values())})"
        return [f"{logs[column]}-{mean}" if column in logs else cell for column, cell in enumerate(cells)]

    def stored(self) -> StoredStep:
        return StoredStep("log-ratios", {"columns": self.columns, "floors": self.floors})


def parts_of_a_whole(values: Floats) -> Ints:
    """The columns of values (n, p) that could be parts: never negative, and sometimes positive."""
    return np.flatnonzero(~(values < 0).any(axis=0) & (values > 0).any(axis=0))


def _fit(rows: Rows, settings: Settings) -> LogRatios | None:
    if settings["transform"] != "logratio":
        return None
    columns = parts_of_a_whole(np.where(rows.terms.measured, rows.cells.mode, 0))
    if len(columns) < 2:
        raise InputError("Log-ratios need at least two columns with no negative value.")
    values = rows.cells.mode[:, columns]
    least = np.where(values > 0, values, np.inf).min(axis=0)
    # Without zeros there is nothing to stand in for, and a diluted sample must keep its ratios.
    floors = least * np.where((values == 0).any(axis=0), _ZERO, 1e-3)
    return LogRatios(columns, np.array([float(f"{floor:.2g}") for floor in floors]))


def _restore(stored: StoredStep) -> LogRatios:
    columns = stored_columns(stored)
    floors = stored_numbers(stored, "floors", len(columns))
    if (floors <= 0).any():
        raise ValueError("a log has no positive floor")
    return LogRatios(columns, floors)


LOG_RATIOS = Preparation("log-ratios", _fit, _restore, (TRANSFORM,))
