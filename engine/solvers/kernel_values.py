"""Where the kernel solver gets its kernel values from, in bounded memory."""

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.kernels import KernelMatrix
from engine.core.monitor import Monitor
from engine.core.threads import blocks, spread
from engine.solvers.smo import LARGEST_BLOCK

_DEAR_FEATURES = 100
_MOST_KEPT_ROWS = 9000  # 650 MB at most


class Computed:
    """With few features, a value is cheaper to compute again than to fetch. Only the last block is kept."""

    def __init__(self, matrix: KernelMatrix) -> None:
        self._matrix, self._count = matrix, len(matrix.left)
        self._buffer = np.empty(min(self._count, LARGEST_BLOCK) ** 2)
        self._buffered = np.arange(0)

    def block(self, rows: Ints, monitor: Monitor) -> Floats:
        """K[rows, rows], valid until the next call."""
        block = self._buffer[: len(rows) ** 2].reshape(len(rows), -1)
        if not np.array_equal(rows, self._buffered):
            self._buffered = rows[:0]
            self._fill(block, rows, monitor)
            self._buffered = rows
        return block

    def _fill(self, block: Floats, rows: Ints, monitor: Monitor) -> None:
        self._matrix[rows, rows].dense(block, monitor)

    def times(self, rows: Ints, weights: Floats, monitor: Monitor) -> Floats:
        """K[:, rows] @ weights, for rows of the last block."""
        if len(self._buffered) == self._count:
            return self.block(self._buffered, monitor) @ np.bincount(rows, weights, self._count)
        return self._matrix[:, rows].times(weights, monitor)


class Kept(Computed):
    """With many features, each row of the matrix is computed once, when it is first needed."""

    def __init__(self, matrix: KernelMatrix) -> None:
        super().__init__(matrix)
        self._rows = np.empty((self._count, self._count))
        self._slots, self._filled = np.full(self._count, -1), 0

    def _fill(self, block: Floats, rows: Ints, monitor: Monitor) -> None:
        new = rows[self._slots[rows] < 0]
        self._matrix[new, :].dense(self._rows[self._filled : self._filled + len(new)], monitor)
        self._slots[new] = self._filled + np.arange(len(new))
        self._filled += len(new)

        def gather(part: slice) -> None:
            self._rows[self._slots[rows[part]]].take(rows, axis=1, out=block[part], mode="clip")

        spread(gather, blocks(len(rows), 32), len(rows) > 400)

    def times(self, rows: Ints, weights: Floats, monitor: Monitor) -> Floats:
        slots = self._slots[rows]
        parts = spread(
            lambda part: weights[part] @ self._rows[slots[part]], blocks(len(rows), 32), len(rows) > 200
        )
        return sum(parts, np.zeros(self._count))


def kernel_values(matrix: KernelMatrix) -> Computed:
    rows, features = matrix.left.shape
    return (Kept if features > _DEAR_FEATURES and rows <= _MOST_KEPT_ROWS else Computed)(matrix)
