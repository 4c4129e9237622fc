"""The Pareto front of margin against weighted error, and the solutions that the user has pinned."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Bools, Floats, Frozen, Ints
from engine.core.boundaries import Boundary
from engine.core.results import Request, RowDetails


@dataclass(frozen=True, eq=False)
class FrontPoint(Frozen):
    """The solution at `cost` = w₂/w₁, in scaled coordinates. `error` is Σ αᵢξᵢ.

    A front has many points, so multipliers are kept as one bit per row, and in full only for the
    `free_rows` on the margin. `margins` are kept where they are slow to compute again.
    """

    cost: float
    norm_squared: float
    error: float
    support_counts: tuple[int, int]
    boundary: Boundary
    support_bits: NDArray[np.uint8]
    free_rows: Ints
    free_multipliers: Floats
    margins: Floats | None

    @property
    def w2(self) -> float:
        return self.cost / (1 + self.cost)

    def supports(self, row: int) -> bool:
        return bool(self.support_bits[row // 8] >> (7 - row % 8) & 1)


@dataclass(frozen=True, eq=False)
class Front(Frozen):
    """Points by rising cost. At every cost in `span`, one of them is within `gap` of the optimum.

    `keys` and `weights` (αᵢ) belong to the pair's training rows. `validated` holds each point's
    cross-validated balanced accuracy, or NaN where it was not measured.
    """

    request: Request
    pair: int
    span: tuple[float, float]
    keys: Ints
    weights: Floats
    details: RowDetails
    points: tuple[FrontPoint, ...]
    gap: float
    seconds: float
    validated: Floats | None = None

    @property
    def norms(self) -> Floats:
        return np.sqrt([point.norm_squared for point in self.points])

    @property
    def errors(self) -> Floats:
        return np.array([point.error for point in self.points])

    @property
    def knee(self) -> int | None:
        """The point furthest below the chord between the ends, with ‖w‖ on a log axis."""
        usable = np.flatnonzero(self.norms > 0)
        if len(usable) < 3:
            return None
        x, y = np.log(self.norms[usable]), self.errors[usable]
        return int(usable[np.argmin(x / (np.ptp(x) or 1) + y / (np.ptp(y) or 1))])

    @property
    def best_validated(self) -> int | None:
        return None if self.validated is None else int(np.nanargmax(self.validated))

    def where_support(self, key: int) -> Bools:
        """At which points the row with this key is a support vector."""
        rows = np.flatnonzero(self.keys == key)
        return np.array([len(rows) > 0 and point.supports(int(rows[0])) for point in self.points])


@dataclass(frozen=True)
class Pin:
    """A solution on the shortlist. `error` uses the front's αᵢ, to place it there. `slack` is Σξᵢ."""

    alpha: float
    w2: float
    support_counts: tuple[int, int]
    norm_squared: float
    error: float
    slack: float
    wrong: int
    pair: int = 0

    @property
    def name(self) -> str:
        return f"error weight {self.alpha:.3g}, cost of errors {self.w2 / (1 - self.w2):.4g}"
