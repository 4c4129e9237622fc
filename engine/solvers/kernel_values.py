"""Where the kernel solvers get their kernel values from, in bounded memory."""

from typing import NamedTuple

import numpy as np

from engine.core import kernel_loops
from engine.core.arrays import Floats, Ints
from engine.core.compiled import compiled
from engine.core.kernels import Kernel, KernelMatrix
from engine.core.monitor import Monitor
from engine.core.threads import blocks, spread
from engine.solvers.dense import gram
from engine.solvers.loops import add_multiple

DEAR_FEATURES = 24  # with fewer, a value is cheaper to compute again than to fetch
MOST_STORED_ROWS = 9000  # 650 MB
_PIECE = 4e6  # multiplications in one thread's piece of work, about 0.1 ms
_NOTHING = np.empty((0, 0))


class Source(NamedTuple):
    """A kernel matrix: either its two factors or, if `table` is not empty, its stored rows.

    Row i of the matrix is then row `slots[i]` of the table.
    """

    left: Floats
    right: Floats
    power: int
    table: Floats
    slots: Ints


@compiled
def fill(source: Source, down: Ints, across: Ints, out: Floats, lines: Ints) -> None:
    """out[lines[i], j] = K[down[i], across[j]]."""
    if len(source.table) == 0:
        kernel_loops.fill(source.left, source.right, down, across, source.power, out, lines)
        return
    for i in range(len(down)):
        stored, target = source.table[source.slots[down[i]]], out[lines[i]]
        for j in range(len(across)):
            target[j] = stored[np.uint64(across[j])]  # unsigned, so that numba need not allow for negatives


@compiled
def weighted_sums(source: Source, down: Ints, across: Ints, weights: Floats) -> Floats:
    """K[across, down] @ weights, for weights (down, k)."""
    if len(source.table) == 0:
        return kernel_loops.weighted_sums(source.left, source.right, down, across, source.power, weights)
    sums, first, last = np.empty((len(across), weights.shape[1])), len(source.slots), 0
    for row in across:
        first, last = min(first, row), max(last, row)
    lines = np.zeros((weights.shape[1], max(last + 1 - first, 0)))
    for i in range(len(down)):
        for k in range(len(lines)):
            add_multiple(lines[k], weights[i, k], source.table[source.slots[down[i]], first:])
    for j in range(len(across)):
        for k in range(len(lines)):
            sums[j, k] = lines[k, across[j] - first]
    return sums


class KernelValues:
    """The kernel matrix of some points. Values are computed whenever they are asked for."""

    def __init__(self, source: Source, too_large: bool) -> None:
        self.source = source
        self.too_large = too_large  # rounding would swamp the kernel's values
        self._cost = 20 + source.left.shape[1]

    def prepare(self, rows: Ints, monitor: Monitor) -> None:
        """To be called for rows before their values are asked for."""

    def strips_in_piece(self, cells: int) -> int:
        """How many strips of this many values make one piece of a thread's work."""
        return int(1 + _PIECE / (self._cost * (cells + 1)))

    def times(self, down: Ints, across: Ints, weights: Floats, monitor: Monitor) -> Floats:
        """K[across, down] @ weights, for weights (down, k). `down` have been prepared."""

        def work(part: slice) -> Floats:
            monitor.check()
            return weighted_sums(self.source, down, across[part], weights)

        least = 1024 if len(self.source.table) else 128
        pieces = blocks(len(across), least * self.strips_in_piece(least * len(down)))
        return np.concatenate(spread(work, pieces or [slice(0)], len(pieces) > 2))


class _KeptValues(KernelValues):
    """Each row of the matrix is computed once, when a block first holds it. For one thread at a time."""

    def __init__(self, matrix: KernelMatrix) -> None:
        count = len(matrix.left)
        source = Source(_NOTHING, _NOTHING, 1, np.empty((count, count)), np.full(count, -1))
        super().__init__(source, _is_too_large(matrix))
        self._matrix, self._filled = matrix, 0

    def prepare(self, rows: Ints, monitor: Monitor) -> None:
        table, slots = self.source.table, self.source.slots
        new = rows[slots[rows] < 0]
        self._matrix[new, :].dense(table[self._filled : self._filled + len(new)], monitor)
        slots[new] = self._filled + np.arange(len(new))
        self._filled += len(new)


def computed_values(points: Floats, kernel: Kernel) -> KernelValues:
    matrix = kernel.between(points, points)
    left, right = (np.require(factor, float, ["C", "W"]) for factor in (matrix.left, matrix.right))
    return KernelValues(Source(left, right, kernel.power, _NOTHING, np.arange(0)), _is_too_large(matrix))


def stored_values(points: Floats, kernel: Kernel, monitor: Monitor) -> KernelValues:
    """The whole matrix at once, which takes half the products."""
    table = gram(points - points.sum(axis=0) / len(points) if kernel.name == "rbf" else points, monitor)
    squares = table.diagonal().copy()

    def convert(rows: slice) -> None:
        monitor.check()
        kernel_loops.from_products(table[rows], squares, rows.start, float(kernel.gamma), kernel.power)

    if not kernel.is_linear:
        spread(convert, blocks(len(table), 500_000 // len(table)))
    size = 6 * kernel.gamma * squares.max() if kernel.name == "rbf" else table.diagonal().max() / 1e3
    return KernelValues(Source(_NOTHING, _NOTHING, 1, table, np.arange(len(table))), not size < 1e11)


def own_values(points: Floats, kernel: Kernel, monitor: Monitor) -> KernelValues:
    """The values for one solver, which may never need most of them."""
    count, features = points.shape
    # A table of up to four times the points' own size is no great addition to them.
    if features <= 2 * DEAR_FEATURES or count > max(MOST_STORED_ROWS, 4 * features):
        return computed_values(points, kernel)
    if count <= max(1000, 4 * features):
        return stored_values(points, kernel, monitor)
    return _KeptValues(kernel.between(points, points))


def _is_too_large(matrix: KernelMatrix) -> bool:
    if matrix.kernel.name == "rbf":
        return not matrix.extent < 1e11
    with np.errstate(over="ignore"):
        return not np.einsum("ij,ij->i", matrix.left, matrix.right).max() ** matrix.kernel.power < 1e14
