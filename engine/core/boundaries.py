"""Decision boundaries, in the model's coordinates. A positive score means the pair's positive class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats, Frozen
from engine.core.kernels import Kernel
from engine.core.monitor import SILENT, Monitor
from engine.core.scaling import Scaling
from engine.core.threads import blocks

_PAIRS_AT_ONCE = 64
_MOST_TANGENTS = 45


@dataclass(frozen=True, eq=False)
class Plane(Frozen):
    """score = w·x + b."""

    w: Floats
    b: float

    def values(self, points: Floats, monitor: Monitor = SILENT) -> Floats:
        """Scores (n,) of points (n, p)."""
        return points @ self.w + self.b

    def slopes(self, points: Floats, monitor: Monitor = SILENT) -> Floats:
        """Gradients (n, p) of the score."""
        return np.broadcast_to(self.w, points.shape)

    def unscaled(self, scaling: Scaling) -> "Plane":
        """The same plane for points that have not been through `scaling`."""
        w = self.w * scaling.factor
        return Plane(w, float(self.b - w @ scaling.centre))


@dataclass(frozen=True, eq=False)
class Expansion(Frozen):
    """score = Σⱼ coefficientsⱼ·K(x, vectorsⱼ) + b."""

    kernel: Kernel
    vectors: Floats
    coefficients: Floats
    b: float

    def values(self, points: Floats, monitor: Monitor = SILENT) -> Floats:
        """Scores (n,) of points (n, p)."""
        return self.kernel.weighted_sum(points, self.vectors, self.coefficients, monitor) + self.b

    def slopes(self, points: Floats, monitor: Monitor = SILENT) -> Floats:
        """Gradients (n, p) of the score."""
        return self.kernel.slopes(points, self.vectors, self.coefficients, monitor)


Boundary = Plane | Expansion


class Boundaries:
    """The boundaries of one classifier, arranged to be scored together. Its curves share one kernel."""

    def __init__(self, boundaries: Sequence[Boundary]) -> None:
        self._intercepts = np.array([boundary.b for boundary in boundaries])
        planes = {place: each for place, each in enumerate(boundaries) if isinstance(each, Plane)}
        curves = {place: each for place, each in enumerate(boundaries) if isinstance(each, Expansion)}
        self._planes = list(planes)
        self._normals = np.array([plane.w for plane in planes.values()]).T
        self._curve_at = curves
        places, listed = list(curves), list(curves.values())
        self._curves = [(places[part], _joined(listed[part])) for part in blocks(len(curves), _PAIRS_AT_ONCE)]

    def values(self, points: Floats, monitor: Monitor = SILENT) -> Floats:
        """Scores (n, boundaries) of points (n, p)."""
        if not self._curves:
            return points @ self._normals + self._intercepts
        values = np.empty((len(points), len(self._intercepts)))
        if self._planes:
            values[:, self._planes] = points @ self._normals
        for places, joined in self._curves:
            values[:, places] = joined.values(points, monitor).reshape(len(points), len(places))
        return values + self._intercepts

    def values_near(
        self, points: Floats, values: Floats, others: Floats, bend: float, monitor: Monitor = SILENT
    ) -> Floats:
        """Scores (n, k, boundaries) of `others` (n, k, p), which lie around `points` (n, p) with their `values`.

        Where the mean of γ·‖other − point‖² is under `bend`, an RBF curve's tangent plane stands in for it. That
        takes one gradient in place of k kernel sums, and is off by about `bend` times the score.
        """
        count, each, features = others.shape
        found, flat = np.empty((count, each, len(self._intercepts))), np.zeros(count, dtype=bool)
        # With many pairs, the gradients cost more than the sums that the pairs share.
        has_tangents = not self._planes and len(self._intercepts) <= _MOST_TANGENTS
        if has_tangents and (kernel := self._curve_at[0].kernel).name == "rbf":
            steps = others - points[:, None]
            flat = kernel.gamma * np.einsum("ijk,ijk->i", steps, steps) < bend * each
            if flat.any():
                slopes = np.stack(
                    [curve.slopes(points[flat], monitor) for curve in self._curve_at.values()], axis=2
                )
                found[flat] = values[flat, None] + steps[flat] @ slopes
        bent = ~flat if flat.any() else slice(None)
        exact = self.values(others[bent].reshape(-1, features), monitor)
        found[bent] = exact.reshape(-1, each, len(self._intercepts))
        return found


def _joined(curves: Sequence[Expansion]) -> Expansion:
    """A row is a support vector of many pairs, and its kernel values are computed once for all."""
    first = curves[0]
    if len(curves) == 1:
        return Expansion(first.kernel, first.vectors, first.coefficients, 0.0)
    stacked = np.ascontiguousarray(np.vstack([curve.vectors for curve in curves]))
    as_bytes = stacked.view(f"V{stacked.itemsize * stacked.shape[1]}").ravel()
    _, distinct, places = np.unique(as_bytes, return_index=True, return_inverse=True)
    weights = np.zeros((len(distinct), len(curves)))
    owners = np.repeat(np.arange(len(curves)), [len(curve.vectors) for curve in curves])
    np.add.at(weights, (places, owners), np.concatenate([curve.coefficients for curve in curves]))
    return Expansion(first.kernel, stacked[distinct], weights, 0.0)
