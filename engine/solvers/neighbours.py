"""Nearest neighbours in a kernel's feature space, without an n × n matrix."""

import numpy as np
from scipy.spatial import KDTree

from engine.core.arrays import Floats, Ints
from engine.core.kernels import Kernel
from engine.core.monitor import Monitor
from engine.core.threads import blocks, spread

_TREE_FEATURES = 12
_BLOCK_CELLS = 400_000
_GROUP = 32


def nearest(
    points: Floats, asked: Ints, among: Ints, count: int, kernel: Kernel, monitor: Monitor
) -> tuple[Ints, Floats]:
    """For each `asked` row, the `count` nearest rows of `among` but itself, and their distances.

    RBF distance rises with ordinary distance, so the two have the same neighbours.
    """
    queries, known = points[asked], points[among]
    if kernel.name != "poly" and points.shape[1] <= _TREE_FEATURES:
        found, squares = _by_tree(queries, known, count + 1, monitor)
    else:
        found, squares = _by_blocks(
            queries, known, count + 1, kernel if kernel.name == "poly" else Kernel(), monitor
        )
    rows = among[found]
    own = rows == asked[:, None]
    own[~own.any(axis=1), -1] = True
    squares = squares[~own].reshape(len(asked), count)
    if kernel.name == "rbf":
        squares = -2 * np.expm1(-kernel.gamma * squares)
    return rows[~own].reshape(len(asked), count), np.sqrt(squares)


def _by_tree(queries: Floats, known: Floats, count: int, monitor: Monitor) -> tuple[Ints, Floats]:
    # Identical rows cannot be split, and a leaf of thousands would make the search quadratic.
    kept = _without_surplus_copies(known, count)
    kept, order = kept[_by_place(known[kept])], _by_place(queries)
    tree = KDTree(known[kept], leafsize=32)
    found, squares = np.empty((len(queries), count), dtype=np.int64), np.empty((len(queries), count))

    def query(rows: slice) -> None:
        monitor.report(rows.start / len(queries), "Finding neighbours")
        distances, places = tree.query(queries[order[rows]], range(1, count + 1))
        found[order[rows]], squares[order[rows]] = kept[places], distances**2

    spread(query, blocks(len(queries), 200))
    return found, squares


def _by_place(points: Floats) -> Ints:
    """An order that puts rows close in space close in memory. It matters once they outgrow the cache."""
    return KDTree(points, leafsize=48).indices if points.size > 100_000 else np.arange(len(points))


def _without_surplus_copies(points: Floats, count: int) -> Ints:
    """Leaves out rows that equal the `count` before them, as they do in content order."""
    new = np.append(True, (points[1:] != points[:-1]).any(axis=1))
    place = np.arange(len(points))
    return place[place - np.maximum.accumulate(place * new) < count]


def _by_blocks(
    queries: Floats, known: Floats, count: int, kernel: Kernel, monitor: Monitor
) -> tuple[Ints, Floats]:
    if kernel.is_linear:
        centre = known.mean(axis=0)
        queries, known = queries - centre, known - centre
    matrix, own, theirs = kernel.between(queries, known), kernel.diagonal(queries), kernel.diagonal(known)
    found, squares = np.empty((len(queries), count), dtype=np.int64), np.empty((len(queries), count))

    def search(rows: slice) -> None:
        monitor.report(rows.start / len(queries), "Finding neighbours")
        halves = matrix[rows, :].evaluate()
        np.subtract(theirs / 2, halves, out=halves)
        places = _smallest(halves, count)
        found[rows] = places
        squares[rows] = 2 * np.take_along_axis(halves, places, axis=1) + own[rows, None]

    spread(search, blocks(len(queries), max(16, _BLOCK_CELLS // len(known))))
    # What is left of a zero distance after cancellation is rounding.
    return found, np.where(squares > 1e-12 * own[:, None], squares, 0)


def _smallest(values: Floats, count: int) -> Ints:
    """The places of each row's smallest values, in order. They lie in the groups with the smallest minima."""
    lines, length = values.shape
    groups = length // _GROUP
    places = np.broadcast_to(np.arange(length), values.shape)
    if groups > 2 * count:
        minima = values[:, : groups * _GROUP].reshape(lines, _GROUP, groups).min(axis=1)
        best = np.argpartition(minima, count, axis=1)[:, :count, None] + groups * np.arange(_GROUP)
        places = np.hstack([best.reshape(lines, -1), places[:, groups * _GROUP :]])
        values = np.take_along_axis(values, places, axis=1)
    few = np.argpartition(values, count - 1, axis=1)[:, :count]
    few = np.take_along_axis(few, np.argsort(np.take_along_axis(values, few, axis=1), axis=1), axis=1)
    return np.take_along_axis(places, few, axis=1)
