"""Kernel functions, evaluated a block at a time: one matrix product, then one vectorised function."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats
from engine.core.monitor import SILENT, Monitor
from engine.core.threads import blocks, spread

_BLOCK_CELLS = 100_000  # fits a core's own cache
_BLOCK_WIDTH = 1024
_UNDERFLOW = 500
# The compiled loops are up to three times as fast, but slow to load, and no match for BLAS on long products.
_LEAST_COMPILED_CELLS = 1e6
_MOST_COMPILED_FEATURES = 100
_PIECE = 1e8  # multiplications between two looks at the monitor, about 3 ms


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
        return 1 if self.is_linear else int(self.degree)

    def between(self, x: Floats, z: Floats) -> "KernelMatrix":
        """K(xᵢ, zⱼ) for points (n, p) and (m, p), not yet evaluated."""
        centre = self._centre(z)
        return KernelMatrix(self, self._factor(x, centre, left=True), self._factor(z, centre, left=False))

    def _centre(self, z: Floats) -> Floats | float:
        """Distances are the same from anywhere, and cancel least from the middle."""
        return z[:: 1 + len(z) // 1000].mean(axis=0) if self.name == "rbf" and len(z) else 0.0

    def _factor(self, points: Floats, centre: Floats | float, left: bool) -> Floats:
        if self.is_linear:
            return points
        if self.name == "poly":
            return _beside(self.gamma * points if left else points, 1)
        # In these units the exponent, to base 2, is x·z − ½‖x‖² − ½‖z‖².
        scaled = points - centre
        scaled *= np.sqrt(2 * self.gamma / np.log(2))
        half = np.einsum("ij,ij->i", scaled, scaled) / 2
        return _beside(scaled, -half, 1) if left else _beside(scaled, 1, -half)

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
        centre, features = self._centre(z), x.shape[1]
        right, sums = self._factor(z, centre, left=False), np.empty((len(x), *weights.shape[1:]))
        is_compiled = len(x) * len(z) >= _LEAST_COMPILED_CELLS and features <= _MOST_COMPILED_FEATURES
        if is_compiled:
            weights = np.array(weights, dtype=float, order="C")

        def add(rows: slice) -> None:
            monitor.check()
            matrix = KernelMatrix(self, self._factor(x[rows], centre, left=True), right)
            sums[rows] = matrix.compiled_times(weights) if is_compiled else matrix.times(weights, monitor)

        row_cost = (len(z) + 50) * (features + 20 + weights[:1].size)
        piece = min(_PIECE, max(len(x) * row_cost / 8, _PIECE / 20))
        spread(add, blocks(len(x), 128 * int(1 + piece / row_cost / 128)))
        return sums

    def slopes(self, x: Floats, z: Floats, weights: Floats, monitor: Monitor = SILENT) -> Floats:
        """The gradient (n, p) of `weighted_sum` at each xᵢ, for weights (m,)."""
        return self.sum_and_slopes(x, z, weights, monitor)[1]

    def sum_and_slopes(
        self, x: Floats, z: Floats, weights: Floats, monitor: Monitor = SILENT
    ) -> tuple[Floats, Floats]:
        """`weighted_sum` (n,) and its gradient (n, p), for the price of the gradient alone."""
        moments = _beside(weights[:, None] * z, weights)
        if self.name == "rbf":
            sums = self.weighted_sum(x, z, moments, monitor)
            return sums[:, -1], 2 * self.gamma * (sums[:, :-1] - x * sums[:, -1:])
        # K = (γ·x·z + 1)·K′, where K′ is the kernel of one degree less.
        sums = Kernel("poly", self.gamma, self.degree - 1).weighted_sum(x, z, moments, monitor)
        values = self.gamma * np.einsum("ij,ij->i", x, sums[:, :-1]) + sums[:, -1]
        return values, self.degree * self.gamma * sums[:, :-1]


@dataclass(frozen=True, eq=False)
class KernelMatrix:
    """A kernel matrix, held as two thin factors of the product that it is a function of."""

    kernel: Kernel
    left: Floats
    right: Floats

    def __getitem__(self, index: tuple[object, object]) -> "KernelMatrix":
        return KernelMatrix(self.kernel, self.left[index[0]], self.right[index[1]])  # type: ignore[call-overload]

    @property
    def extent(self) -> float:
        """For `rbf`, a bound on the size of the exponent."""
        return -2 * float(self.left[:, -2].min(initial=0) + self.right[:, -1].min(initial=0))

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

    def dense(self, out: Floats, monitor: Monitor = SILENT) -> Floats:
        """The whole matrix, written into `out`."""

        def fill(rows: slice) -> None:
            monitor.check()
            self[rows, :].evaluate(out[rows])

        worthwhile = out.size * (self.left.shape[1] + 20) > 8e6
        spread(fill, blocks(len(out), max(64, _BLOCK_CELLS // out.shape[1])), worthwhile)
        return out

    def times(self, weights: Floats, monitor: Monitor = SILENT) -> Floats:
        """K @ weights, on one core."""
        sums = np.zeros((len(self.left), *weights.shape[1:]))
        for rows in blocks(len(self.left), max(128, _BLOCK_CELLS // (len(self.right) + 16))):
            for columns in blocks(len(self.right), _BLOCK_WIDTH):
                monitor.check()
                sums[rows] += self[rows, columns].evaluate() @ weights[columns]
        return sums

    def compiled_times(self, weights: Floats) -> Floats:
        """The same, for a curved kernel and writable weights in C order."""
        from engine.core.kernel_loops import weighted_sums

        down, across = np.arange(len(self.right)), np.arange(len(self.left))
        sums = weighted_sums(
            self.right, self.left, down, across, self.kernel.power, weights.reshape(len(down), -1)
        )
        return sums.reshape(len(across), *weights.shape[1:])


def _beside(points: Floats, *columns: Floats | float) -> Floats:
    joined = np.empty((len(points), points.shape[1] + len(columns)))
    joined[:, : points.shape[1]] = points
    for place, column in enumerate(columns, points.shape[1]):
        joined[:, place] = column
    return joined
