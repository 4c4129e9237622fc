"""Spread as evidence: how wide a cell is becomes a term of its own."""

from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.parameters import Parameter, Settings
from engine.core.recipe import CellStep, StoredStep, Terms
from engine.core.triangles import Triangles
from engine.preparation.columns import stored_columns, stored_numbers
from engine.preparation.spec import Preparation, Rows

_EMPHASIS = 0.7


@dataclass(frozen=True, eq=False)
class Spread(CellStep):
    """Adds ln(1 + half-width / size) of each of `columns`, after the terms that there are."""

    columns: Ints
    sizes: Floats

    def apply(self, cells: Triangles) -> Triangles:
        spreads = np.log1p((cells.high[:, self.columns] - cells.low[:, self.columns]) / (2 * self.sizes))
        return cells.map(lambda part: np.hstack([part, spreads]))

    def undo(self, values: Floats) -> Floats:
        return values[:, : -len(self.columns)]

    def terms(self, given: Terms) -> Terms:
        terms = given.take(np.append(np.arange(len(given)), self.columns))
        added = np.arange(len(terms)) >= len(given)
        names = {term: f"spread({terms.names[term]})" for term in np.flatnonzero(added).tolist()}
        emphasis = np.where(added, _EMPHASIS, terms.emphasis)
        return replace(terms.renamed(names), measured=terms.measured & ~added, emphasis=emphasis)

    def describe(self, given: Terms) -> str:
        sizes = "; ".join(
            f"{given.names[column]} {size!r}"
            for column, size in zip(self.columns, self.sizes.tolist(), strict=True)
        )
        return (
            f"spread(x) is ln(1 + the half-width of x / s), with s: {sizes}. "
            "It holds only for samples measured the same way."
        )

    def stored(self) -> StoredStep:
        return StoredStep("spread", {"columns": self.columns, "sizes": self.sizes})


def _fit(rows: Rows, settings: Settings) -> Spread | None:
    if settings["spread"] == "off" or rows.cells.is_crisp:
        return None
    columns, sizes = [], []
    for column in np.flatnonzero(rows.terms.measured).tolist():
        widths = (rows.cells.high[:, column] - rows.cells.low[:, column]) / 2
        widths = widths[~np.isnan(widths)]
        # One tolerance for a whole column says nothing about a sample.
        if len(widths) and np.ptp(widths) > 1e-6 * widths.max():
            columns.append(column)
            sizes.append(float(f"{np.quantile(widths[widths > 0], 0.25):.3g}"))
    return Spread(np.array(columns), np.array(sizes)) if columns else None


def _restore(stored: StoredStep) -> Spread:
    columns = stored_columns(stored)
    sizes = stored_numbers(stored, "sizes", len(columns))
    if (sizes <= 0).any():
        raise ValueError("a spread has no positive size")
    return Spread(columns, sizes)


_PARAMETER = Parameter(
    "spread",
    "Spread as evidence",
    "Also learn from how wide each error bar is. That holds only for samples measured the same way.",
    "off",
    {"off": "Off", "on": "On"},
    advanced=True,
)

SPREAD = Preparation("spread", _fit, _restore, (_PARAMETER,))
