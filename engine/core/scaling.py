"""The centres, spreads and ranges of columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.arrays import Bools, Floats, Frozen
from engine.core.triangles import Triangles

_SINGLE_ROUNDING = 2.0**-22
_DOUBLE_ROUNDING = 2.0**-49


@dataclass(frozen=True, eq=False)
class Scaling(Frozen):
    """z = (x − centre)·factor. A constant column has factor 0."""

    centre: Floats
    factor: Floats

    @classmethod
    def identity(cls, features: int) -> "Scaling":
        return cls(np.zeros(features), np.ones(features))

    @classmethod
    def standard(cls, points: Floats, repeats: Floats | None = None) -> "Scaling":
        """To mean 0 and standard deviation 1, for points (n, p) that each count `repeats` (n,) times."""
        columns = np.ascontiguousarray(points.T)
        low, high = columns.min(axis=1), columns.max(axis=1)
        varies = _varies(columns, low, high)
        shares = np.full(len(points), 1 / len(points)) if repeats is None else repeats / repeats.sum()
        centre = columns.mean(axis=1) if repeats is None else columns @ shares
        # Dividing by the range first keeps the squares of huge and tiny units in range.
        span = np.where(varies, high - low, 1.0)
        columns = (columns - centre[:, None]) / span[:, None]
        deviation = span * np.sqrt(np.square(columns, out=columns) @ shares)
        return cls(centre, np.divide(1.0, deviation, out=np.zeros_like(span), where=varies))

    @cached_property
    def unit(self) -> Floats:
        """What one scaled unit is in the original units; 0 for a constant column."""
        return np.divide(1.0, self.factor, out=np.zeros(len(self.factor)), where=self.factor != 0)

    def apply(self, points: Floats) -> Floats:
        scaled = points - self.centre
        scaled *= self.factor
        return scaled

    def undo(self, scaled: Floats) -> Floats:
        return scaled * self.unit + self.centre


def varying(points: Floats) -> Bools:
    """Which columns of points (n, p) differ by more than rounding."""
    return _varies(points.T, points.min(axis=0), points.max(axis=0))


def _varies(columns: Floats, low: Floats, high: Floats) -> Bools:
    size = np.maximum(np.abs(low), np.abs(high))
    varies = high - low > _DOUBLE_ROUNDING * size
    # One number, stored at single and at double precision, has a few spellings. Many distinct values
    # as close as that are measurements on a large offset.
    for column in np.flatnonzero(varies & (high - low <= _SINGLE_ROUNDING * size)):
        varies[column] = len(np.unique(columns[column])) > 3
    return varies


def column_ranges(cells: Triangles) -> Triangles:
    """Each column's lowest low, median mode and highest high (p,); zeros if it has no value."""
    modes = np.sort(cells.mode.T, axis=1)
    known = np.count_nonzero(~np.isnan(modes), axis=1)
    each = np.arange(len(modes))
    median = modes[each, (known - 1) // 2] / 2 + modes[each, known // 2] / 2
    if cells.shared:
        low, high = modes[:, 0], modes[each, known - 1]
    else:
        low, high = np.fmin.reduce(cells.low, axis=0), np.fmax.reduce(cells.high, axis=0)
    ranges = Triangles(low, median, high)
    return ranges if known.all() else ranges.map(np.nan_to_num)
