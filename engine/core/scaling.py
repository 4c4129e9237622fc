"""What is learnt from the training rows before any model sees them."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Bools, Floats, Frozen
from engine.core.triangles import Triangles


@dataclass(frozen=True, eq=False)
class Scaling(Frozen):
    """z = (x − centre)·factor. A constant column has factor 0."""

    centre: Floats
    factor: Floats

    @classmethod
    def identity(cls, features: int) -> "Scaling":
        return cls(np.zeros(features), np.ones(features))

    @classmethod
    def standard(cls, points: Floats) -> "Scaling":
        columns = np.ascontiguousarray(points.T)
        low, high = columns.min(axis=1), columns.max(axis=1)
        varies = varying(low, high)
        centre = columns.mean(axis=1)
        # Dividing by the range first keeps the squares of huge and tiny units in range.
        span = np.where(varies, high - low, 1.0)
        columns = (columns - centre[:, None]) / span[:, None]
        deviation = span * np.sqrt(np.einsum("ij,ij->i", columns, columns) / len(points))
        return cls(centre, np.divide(1.0, deviation, out=np.zeros_like(span), where=varies))

    def apply(self, points: Floats) -> Floats:
        scaled = points - self.centre
        scaled *= self.factor
        return scaled


def varying(low: Floats, high: Floats) -> Bools:
    """Which columns, given their extremes, differ by more than rounding."""
    return high - low > 8 * np.finfo(float).eps * np.maximum(np.abs(low), np.abs(high))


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
    return Triangles(low, median, high).map(np.nan_to_num)


def widen_missing(cells: Triangles, ranges: Triangles) -> Triangles:
    """Replace each NaN cell by its column's whole range."""
    missing = np.isnan(cells.mode)
    if not missing.any():
        return cells
    return Triangles(
        np.where(missing, ranges.low, cells.low),
        np.where(missing, ranges.mode, cells.mode),
        np.where(missing, ranges.high, cells.high),
    )
