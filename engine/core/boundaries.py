"""Decision boundaries. A positive score means the pair's positive class."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from engine.core.arrays import Floats, Frozen
from engine.core.kernels import Kernel
from engine.core.monitor import SILENT, Monitor
from engine.core.scaling import Scaling
from engine.core.threads import blocks
from engine.core.triangles import Triangles, side_by_side


@dataclass(frozen=True, eq=False)
class Plane(Frozen):
    """score = w·x + b."""

    w: Floats
    b: float

    def values(self, points: Floats, monitor: Monitor = SILENT) -> Floats:
        return points @ self.w + self.b

    def slopes(self, points: Floats, monitor: Monitor = SILENT) -> Floats:
        return np.broadcast_to(self.w, points.shape)

    def scores(self, cells: Triangles, monitor: Monitor = SILENT) -> Triangles:
        return cells.scores(self.w, self.b)

    def unscaled(self, scaling: Scaling) -> "Plane":
        """The same plane in the user's units, given one that was fitted to scaled points."""
        w = self.w * scaling.factor
        return Plane(w, float(self.b - w @ scaling.centre))


@dataclass(frozen=True, eq=False)
class Expansion(Frozen):
    """score = Σⱼ coefficientsⱼ·K(z, vectorsⱼ) + b, where z is x after `scaling`."""

    kernel: Kernel
    vectors: Floats
    coefficients: Floats
    b: float
    scaling: Scaling = field(default_factory=lambda: Scaling.identity(1))

    def values(self, points: Floats, monitor: Monitor = SILENT) -> Floats:
        scaled = self.scaling.apply(points)
        return self.kernel.weighted_sum(scaled, self.vectors, self.coefficients, monitor) + self.b

    def slopes(self, points: Floats, monitor: Monitor = SILENT) -> Floats:
        scaled = self.scaling.apply(points)
        return self.kernel.slopes(scaled, self.vectors, self.coefficients, monitor) * self.scaling.factor

    def scores(self, cells: Triangles, monitor: Monitor = SILENT) -> Triangles:
        """The score at the expected value, with the uncertainty carried along the local slope."""
        points = cells.expected()
        centre = self.values(points, monitor)
        if cells.is_crisp:
            return Triangles.crisp(centre)
        slopes = self.slopes(points, monitor)
        down, up = slopes * (cells.low - points), slopes * (cells.high - points)
        return Triangles(
            centre + np.minimum(down, up).sum(axis=1), centre, centre + np.maximum(down, up).sum(axis=1)
        )

    def unscaled(self, scaling: Scaling) -> "Expansion":
        """The same boundary in the user's units, given one that was fitted to scaled points."""
        return replace(self, scaling=scaling)


Boundary = Plane | Expansion


def score_all(boundaries: Sequence[Boundary], cells: Triangles, monitor: Monitor = SILENT) -> Triangles:
    """Scores (n, boundaries) of the boundaries of one classifier."""
    planes = [boundary for boundary in boundaries if isinstance(boundary, Plane)]
    curves = [boundary for boundary in boundaries if isinstance(boundary, Expansion)]
    if len(planes) == len(boundaries):
        return cells.scores(
            np.column_stack([plane.w for plane in planes]), np.array([plane.b for plane in planes])
        )
    if len(curves) == len(boundaries) > 1 and cells.is_crisp:
        groups = blocks(len(curves), 64)
        return Triangles.crisp(
            np.hstack([_shared_values(curves[group], cells.mode, monitor) for group in groups])
        )
    return side_by_side([boundary.scores(cells, monitor) for boundary in boundaries])


def _shared_values(curves: Sequence[Expansion], points: Floats, monitor: Monitor) -> Floats:
    """A row is a support vector of many pairs, and its kernel values are computed once for all."""
    stacked = np.ascontiguousarray(np.vstack([curve.vectors for curve in curves]))
    _, first, places = np.unique(stacked.view(f"V{stacked.strides[0]}").ravel(), True, True)
    weights = np.zeros((len(first), len(curves)))
    owners = np.repeat(np.arange(len(curves)), [len(curve.vectors) for curve in curves])
    np.add.at(weights, (places, owners), np.concatenate([curve.coefficients for curve in curves]))
    sums = curves[0].kernel.weighted_sum(curves[0].scaling.apply(points), stacked[first], weights, monitor)
    return sums + np.array([curve.b for curve in curves])
