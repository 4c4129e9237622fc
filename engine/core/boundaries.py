"""Decision boundaries. A positive score means the pair's positive class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Floats, Frozen
from engine.core.kernels import Kernel
from engine.core.monitor import SILENT, Monitor
from engine.core.scaling import Scaling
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
    scaling: Scaling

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
    return side_by_side([boundary.scores(cells, monitor) for boundary in boundaries])
