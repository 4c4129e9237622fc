"""Kernel functions, evaluated a block at a time: one matrix product, then one vectorised function."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats
from engine.core.monitor import SILENT, Monitor
from engine.core.threads import blocks, spread

_BLOCK_CELLS = 100_000  # fits a core's own cache
_BLOCK_WIDTH = 1024
_UNDERFLOW = 500


@dataclass(frozen=True)
class Kernel:
    """`linear`: x·z. `rbf`: exp(−γ‖x − z‖²). `poly`: (γ·x·z + 1)^degree."""

    name: str = "linear"
    gamma: float = 1.0
    degree: int = 3

    @property
    def is_linear(self) -> bool:
        return self.name == "linear"

    @property
    def power(self) -> int:
        """The kernel as the compiled loops name it."""
        if self.name == "rbf":
            return -1
        return 1 if self.is_linear else self.degree

    def between(self, x: Floats, z: Floats) -> "KernelMatrix":
        """K(xᵢ, zⱼ) for points (n, p) and (m, p), not yet evaluated."""
        if self.is_linear:
            return KernelMatrix(self, x, z)
        if self.name == "poly":
            return KernelMatrix(self, _beside(self.gamma * x, 1), _beside(z, 1))
        # In these units the exponent, to base 2, is x·z − ½‖x‖² − ½‖z‖².
        centre, unit = z.mean(axis=0) if len(z) else 0, np.sqrt(2 * self.gamma / np.log(2))
        same, x = x is z, (x - centre) * unit
        z = x if same else (z - centre) * unit
        half_x, half_z = np.einsum("ij,ij->i", x, x) / 2, np.einsum("ij,ij->i", z, z) / 2
        extent = 2 * float(half_x.max(initial=0) + half_z.max(initial=0))
        return KernelMatrix(self, _beside(x, -half_x, 1), _beside(z, 1, -half_z), extent)

    def diagonal(self, x: Floats) -> Floats:
        """K(xᵢ, xᵢ)."""
        if self.name == "rbf":
            return np.ones(len(x))
        squares = np.einsum("ij,ij->i", x, x)
        return squares if self.is_linear else (self.gamma * squares + 1) ** self.degree

    def weighted_sum(self, x: Floats, z: Floats, weights: Floats, monitor: Monitor = SILENT) -> Floats:
        """Σⱼ weightsⱼ·K(xᵢ, zⱼ) in bounded memory. `weights` is (m,) or (m, k)."""
        return x @ (z.T @ weights) if self.is_linear else self.between(x, z).times(weights, monitor)

    def slopes(self, x: Floats, z: Floats, weights: Floats, monitor: Monitor = SILENT) -> Floats:
        """The gradient (n, p) of `weighted_sum` at each xᵢ, for weights (m,)."""
        moments = weights[:, None] * z
        if self.name == "rbf":
            sums = self.weighted_sum(x, z, _beside(moments, weights), monitor)
            return 2 * self.gamma * (sums[:, :-1] - x * sums[:, -1:])
        lower = Kernel("poly", self.gamma, self.degree - 1)
        return self.degree * self.gamma * lower.weighted_sum(x, z, moments, monitor)


@dataclass(frozen=True, eq=False)
class KernelMatrix:
    """A kernel matrix, held as two thin factors of the product that it is a function of."""

    kernel: Kernel
    left: Floats
    right: Floats
    extent: float = 0.0  # for `rbf`, a bound on the size of the exponent

    def __getitem__(self, index: tuple[object, object]) -> "KernelMatrix":
        return KernelMatrix(self.kernel, self.left[index[0]], self.right[index[1]], self.extent)  # type: ignore[call-overload]

    def evaluate(self, out: Floats | None = None) -> Floats:
        block = np.matmul(self.left, self.right.T, out=out)
        if self.kernel.name == "rbf":
            # Underflow is many times slower than a clip, and rounding can make far points' exponents positive.
            if self.extent > _UNDERFLOW:
                block.clip(-_UNDERFLOW, 0, out=block)
            np.exp2(block, out=block)
        elif self.kernel.name == "poly" and self.kernel.degree == 0:
            block.fill(1)
        elif self.kernel.name == "poly":
            base = block.copy()
            for _ in range(self.kernel.degree - 1):  # far faster than pow
                block *= base
        return block

    @property
    def _worth_threads(self) -> bool:
        return len(self.left) * len(self.right) * (self.left.shape[1] + 20) > 8e6

    def dense(self, out: Floats, monitor: Monitor = SILENT) -> Floats:
        """The whole matrix, written into `out`."""

        def fill(rows: slice) -> None:
            monitor.check()
            self[rows, :].evaluate(out[rows])

        spread(fill, blocks(len(out), max(64, _BLOCK_CELLS // out.shape[1])), self._worth_threads)
        return out

    def times(self, weights: Floats, monitor: Monitor = SILENT) -> Floats:
        sums = np.zeros((len(self.left), *weights.shape[1:]))
        across = blocks(len(self.right), _BLOCK_WIDTH)

        def add(rows: slice) -> None:
            for columns in across:
                monitor.check()
                sums[rows] += self[rows, columns].evaluate() @ weights[columns]

        spread(
            add,
            blocks(len(self.left), _BLOCK_CELLS // min(len(self.right) + 16, _BLOCK_WIDTH)),
            self._worth_threads,
        )
        return sums


def _beside(points: Floats, *columns: Floats | float) -> Floats:
    joined = np.empty((len(points), points.shape[1] + len(columns)))
    joined[:, : points.shape[1]] = points
    for place, column in enumerate(columns, points.shape[1]):
        joined[:, place] = column
    return joined
