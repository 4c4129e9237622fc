"""A log, or an asinh where there are zeros or negatives, of all three corners of a skewed column."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Bools, Floats, Ints
from engine.core.parameters import Settings
from engine.core.recipe import CellStep, StoredStep, Terms
from engine.core.triangles import Triangles
from engine.preparation.columns import changed_columns, stored_columns, stored_numbers
from engine.preparation.settings import TRANSFORM
from engine.preparation.spec import Preparation, Rows

_ROWS = 2000
# A transform must raise the log likelihood by this much in all, and by this much a row.
_LEAST_GAIN, _LEAST_GAIN_A_ROW = 3.0, 0.03
# Under the lowest training value the log goes on for a decade. Zero would be infinitely far.
_FLOOR = 0.1


@dataclass(frozen=True, eq=False)
class Skew(CellStep):
    """Each of `columns` becomes ln(max(x, size)) if it `is_log`, or else asinh(x / size)."""

    columns: Ints
    is_log: Bools
    sizes: Floats

    def apply(self, cells: Triangles) -> Triangles:
        def bent(values: Floats) -> Floats:
            with np.errstate(over="ignore"):
                return np.where(
                    self.is_log, np.log(np.maximum(values, self.sizes)), _asinh(values, self.sizes)
                )

        return cells.map(lambda part: changed_columns(part, self.columns, bent))

    def undo(self, values: Floats) -> Floats:
        def straightened(bent: Floats) -> Floats:
            bent = bent.clip(-700, 700)
            with np.errstate(over="ignore"):
                return np.where(self.is_log, np.exp(bent), np.sinh(bent) * self.sizes)

        return changed_columns(values, self.columns, straightened)

    def _each(self) -> list[tuple[int, bool, float]]:
        return list(zip(self.columns.tolist(), self.is_log.tolist(), self.sizes.tolist(), strict=True))

    def terms(self, given: Terms) -> Terms:
        return given.renamed(
            {
                column: f"ln({given.names[column]})" if is_log else f"asinh({given.names[column]}/{size:g})"
                for column, is_log, size in self._each()
            }
        )

    def describe(self, given: Terms) -> str:
        floors = [f"{given.names[column]} {size:g}" for column, is_log, size in self._each() if is_log]
        text = "Skewed columns are taken by their natural log, ln, or by asinh(x) = ln(x + √(x² + 1))."
        return f"{text} A value under a log is raised to at least: {'; '.join(floors)}." if floors else text

    def formulas(self, cells: Sequence[str]) -> list[str]:
        formulas = list(cells)
        for column, is_log, size in self._each():
            cell = cells[column]
            formulas[column] = f"LN(MAX({cell},{size!r}))" if is_log else f"ASINH({cell}/{size!r})"
        return formulas

    def stored(self) -> StoredStep:
        arrays = {"columns": self.columns, "is_log": self.is_log.astype(float), "sizes": self.sizes}
        return StoredStep("skew", arrays)


def _asinh(values: Floats, sizes: Floats | float) -> Floats:
    return np.arcsinh((values / sizes).clip(-1e300, 1e300))


def _fit(rows: Rows, settings: Settings) -> Skew | None:
    if settings["transform"] not in ("skew", "log"):
        return None
    chosen = []
    for column in np.flatnonzero(rows.terms.measured).tolist():
        values = np.sort(rows.cells.mode[:, column])
        values = values[: np.count_nonzero(~np.isnan(values))]
        if len(values) < 3 or values[0] == values[-1]:
            continue
        lowest = float(np.nanmin(rows.cells.low[:, column]))
        values = values[np.linspace(0, len(values) - 1, min(len(values), _ROWS)).astype(int)]
        gain, is_log, size = max(_gains(values, lowest))
        if settings["transform"] == "log" and values[0] > 0:
            chosen.append((column, True, _tidy(_FLOOR * (lowest if lowest > 0 else values[0]))))
        elif settings["transform"] == "log" or gain > max(_LEAST_GAIN / len(values), _LEAST_GAIN_A_ROW):
            chosen.append((column, is_log, size))
    if not chosen:
        return None
    columns, logs, sizes = zip(*chosen, strict=True)
    return Skew(np.array(columns), np.array(logs), np.array(sizes))


def _gains(values: Floats, lowest: float) -> list[tuple[float, bool, float]]:
    """For each transform of the rising values: how much likelier it makes a row under a normal
    distribution, as a log; whether it is the log; and its size."""
    unit = np.abs(values).max()
    values = values / unit
    plain = np.log(values.std())
    magnitudes = np.sort(np.abs(values[values != 0]))
    gains = []
    # A size under the small values would only reward a pile of zeros.
    for size in magnitudes[[len(magnitudes) // 10, len(magnitudes) // 2]]:
        stretch = -np.log(np.hypot(values, size)).mean()
        gains.append(
            (plain - np.log(_asinh(values, size).std() + 1e-300) + stretch, False, _tidy(size * unit))
        )
    if lowest > 0:
        logs = np.log(values)
        gains.append((plain - np.log(logs.std() + 1e-300) - logs.mean(), True, _tidy(_FLOOR * lowest)))
    return gains


def _tidy(size: float) -> float:
    """To two digits, so that a term's name states it exactly."""
    return float(f"{size:.2g}")


def _restore(stored: StoredStep) -> Skew:
    columns = stored_columns(stored)
    is_log, sizes = (stored_numbers(stored, key, len(columns)) for key in ("is_log", "sizes"))
    if (sizes <= 0).any():
        raise ValueError("a log has no positive floor")
    return Skew(columns, is_log > 0, sizes)


SKEW = Preparation("skew", _fit, _restore, (TRANSFORM,))
