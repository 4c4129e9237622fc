"""Kernel functions, evaluated a block at a time."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats
from engine.core.monitor import SILENT, Monitor

_BLOCK_CELLS = 250_000


@dataclass(frozen=True)
class Kernel:
    """`linear`: x·z. `rbf`: exp(−γ‖x − z‖²). `poly`: (γ·x·z + 1)^degree."""

    name: str = "linear"
    gamma: float = 1.0
    degree: int = 3

    @property
    def is_linear(self) -> bool:
        return self.name == "linear"

    def matrix(self, x: Floats, z: Floats) -> Floats:
        """K(xᵢ, zⱼ) for points (n, p) and (m, p)."""
        if self.is_linear:
            return x @ z.T
        if self.name == "poly":
            return (self.gamma * (x @ z.T) + 1) ** self.degree
        centre = z.mean(axis=0)
        x, z = x - centre, z - centre
        squares = (x * x).sum(axis=1)[:, None] + (z * z).sum(axis=1) - 2 * x @ z.T
        return np.exp(-self.gamma * np.maximum(squares, 0))

    def diagonal(self, x: Floats) -> Floats:
        """K(xᵢ, xᵢ)."""
        if self.name == "rbf":
            return np.ones(len(x))
        squares = np.einsum("ij,ij->i", x, x)
        return squares if self.is_linear else (self.gamma * squares + 1) ** self.degree

    def weighted_sum(self, x: Floats, z: Floats, weights: Floats, monitor: Monitor = SILENT) -> Floats:
        """Σⱼ weightsⱼ·K(xᵢ, zⱼ) in bounded memory. `weights` is (m,) or (m, k)."""
        if self.is_linear:
            return x @ (z.T @ weights)
        sums = np.empty((len(x), *weights.shape[1:]))
        step = max(1, _BLOCK_CELLS // max(len(z), 1))
        for start in range(0, len(x), step):
            monitor.check()
            sums[start : start + step] = self.matrix(x[start : start + step], z) @ weights
        return sums

    def slopes(self, x: Floats, z: Floats, weights: Floats, monitor: Monitor = SILENT) -> Floats:
        """The gradient (n, p) of `weighted_sum` at each xᵢ, for weights (m,)."""
        moments = weights[:, None] * z
        if self.name == "rbf":
            sums = self.weighted_sum(x, z, np.column_stack([moments, weights]), monitor)
            return 2 * self.gamma * (sums[:, :-1] - x * sums[:, -1:])
        lower = Kernel("poly", self.gamma, self.degree - 1)
        return self.degree * self.gamma * lower.weighted_sum(x, z, moments, monitor)
