"""The centres, spreads and ranges of columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.arrays import Bools, Floats, Frozen
from engine.core.monitor import SILENT, Monitor
from engine.core.pieces import row_blocks, transposed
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
    def standard(cls, points: Floats, repeats: Floats | None = None, monitor: Monitor = SILENT) -> "Scaling":
        """To mean 0 and standard deviation 1, for points (n, p) that each count `repeats` (n,) times."""
        columns = transposed(points, monitor)
        shares = np.full(len(points), 1 / len(points)) if repeats is None else repeats / repeats.sum()
        centre, factor = np.empty(len(columns)), np.zeros(len(columns))
        for some in row_blocks(columns.shape):
            monitor.check()
            part = columns[some]
            low, high = part.min(axis=1), part.max(axis=1)
            varies = _varies(part, low, high)
            centre[some] = part.mean(axis=1) if repeats is None else part @ shares
            # Dividing by the range first keeps the squares of huge and tiny units in range.
            span = np.where(varies, high - low, 1.0)
            part -= centre[some, None]
            part /= span[:, None]
            np.divide(1.0, span * np.sqrt(np.square(part, out=part) @ shares), out=factor[some], where=varies)
        return cls(centre, factor)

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


def column_ranges(cells: Triangles, monitor: Monitor = SILENT) -> Triangles:
    """Each column's lowest low, median mode and highest high (p,); zeros if it has no value."""
    modes = transposed(cells.mode, monitor)
    for columns in row_blocks(modes.shape):
        monitor.check()
        modes[columns].sort(axis=1)
    has_blanks = np.isnan(modes[:, -1]).any()  # they are sorted last
    known = np.count_nonzero(~np.isnan(modes), axis=1) if has_blanks else len(cells)
    each = np.arange(len(modes)) if has_blanks else slice(None)
    median = modes[each, (known - 1) // 2] / 2 + modes[each, known // 2] / 2
    low, high = modes[:, 0].copy(), modes[each, known - 1].copy()
    for rows in [] if cells.shared else row_blocks(cells.shape):
        monitor.check()
        low = np.fmin(low, np.fmin.reduce(cells.low[rows], axis=0))
        high = np.fmax(high, np.fmax.reduce(cells.high[rows], axis=0))
    ranges = Triangles(low, median, high)
    return ranges.map(np.nan_to_num) if has_blanks else ranges
