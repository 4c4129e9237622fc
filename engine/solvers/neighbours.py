"""Nearest neighbours in a kernel's feature space, without an n × n matrix.

Up to about 20,000 rows every pair is compared. On longer tables each row is compared with those that share
a leaf with it in some random trees, and then with its neighbours' neighbours. That finds most of the
nearest rows, and in place of the others it finds rows that are nearly as near.
"""

from functools import partial

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.kernels import Kernel
from engine.core.monitor import Monitor
from engine.core.threads import blocks, single_blas, spread
from engine.solvers.neighbour_loops import Nearest, Space, compare, distances, follow, split

_MOST_EXACT_PAIRS = 4e8
_TREES = 8
_LEAF = 320
_PIECE = 1e8  # multiplications between two looks at the monitor
_DOING = "Finding neighbours"


@single_blas()
def nearest(
    points: Floats, asked: Ints, among: Ints, count: int, kernel: Kernel, monitor: Monitor
) -> tuple[Ints, Floats]:
    """For each `asked` row, the `count` nearest rows of `among` but itself, and their distances.

    Both results are (asked, count), nearest first. `among` must hold the asked rows.
    """
    space = _space(points, kernel, monitor)
    asked, among = np.array(asked, dtype=np.int64), np.array(among, dtype=np.int64)
    best = Nearest(np.zeros((len(points), count), dtype=np.int64), np.full((len(points), count), np.inf))
    if len(asked) * len(among) <= max(_MOST_EXACT_PAIRS, 20 * _LEAF * len(among)):
        _compare_all(space, asked, among, best, monitor)
    else:
        best = _search_trees(space, among, best, monitor)
    found, lengths = np.empty((len(asked), count), dtype=np.int64), np.empty((len(asked), count))

    def measure(part: slice) -> None:
        monitor.check()
        found[part] = best.rows[asked[part]]
        squares = lengths[part]
        distances(space, asked[part], found[part], squares)
        # RBF distance rises with ordinary distance, so the two have the same neighbours.
        lengths[part] = np.sqrt(-2 * np.expm1(-kernel.gamma * squares) if kernel.name == "rbf" else squares)

    spread(measure, blocks(len(asked), 2_000_000 // (count + 1) // (points.shape[1] + 20)))
    return found, lengths


def _space(points: Floats, kernel: Kernel, monitor: Monitor) -> Space:
    is_poly = kernel.name == "poly"
    factor, halves = np.ones((len(points), points.shape[1] + is_poly)), np.empty(len(points))
    centre = points[:: 1 + len(points) // 1000].mean(axis=0)
    for rows in blocks(len(points), 500_000 // points.shape[1]):
        monitor.check()
        if is_poly:
            factor[rows, :-1] = np.sqrt(kernel.gamma) * points[rows]
            halves[rows] = kernel.diagonal(points[rows]) / 2
        else:
            factor[rows] = points[rows] - centre
            halves[rows] = Kernel().diagonal(factor[rows]) / 2
    return Space(factor, halves, kernel.power if is_poly else 1)


def _compare_all(space: Space, asked: Ints, among: Ints, best: Nearest, monitor: Monitor) -> None:
    height = min(256, max(64, len(asked) // 4))
    across = blocks(len(among), int(_PIECE / height / (space.points.shape[1] + 20)))

    def search(rows: slice) -> None:
        for columns in across:
            monitor.report(rows.start / len(asked), _DOING)
            compare(space, asked[rows], among[columns], best)

    spread(search, blocks(len(asked), height), len(asked) * len(among) > 200_000)


def _search_trees(space: Space, among: Ints, best: Nearest, monitor: Monitor) -> Nearest:
    leaf, width = max(_LEAF, 8 * best.rows.shape[1]), space.points.shape[1] + 20
    trees = spread(partial(_leaves, space, among, leaf, monitor.part(0, 0.3)), range(_TREES))

    def search(rows: Ints) -> None:
        monitor.check()
        compare(space, rows, rows, best)

    # The leaves of one tree share no row, so they can be searched side by side.
    for place, leaves in enumerate(trees):
        monitor.report(0.3 + 0.5 * place / _TREES, _DOING)
        spread(search, leaves)
    # In a tree's order, rows that are near in space are near in time, and find their neighbours in the cache.
    order, better = np.concatenate(trees[0]), Nearest(np.empty_like(best.rows), np.empty_like(best.keys))

    def refine(part: slice) -> None:
        monitor.report(0.8 + 0.2 * part.start / len(order), _DOING)
        follow(space, order[part], best, better)

    spread(refine, blocks(len(order), 30_000 // width))
    return better


def _leaves(space: Space, among: Ints, leaf: int, monitor: Monitor, seed: int) -> list[Ints]:
    """The rows in groups of at most `leaf`, and at least a quarter of that."""
    random, waiting, leaves = np.random.default_rng(seed), [among.copy()], []
    while waiting:
        rows = waiting.pop()
        if len(rows) <= leaf:
            leaves.append(rows)
            continue
        monitor.report(seed / _TREES, _DOING)
        cut = split(space.points, rows, random.random(32))
        waiting += [rows[cut:], rows[:cut]]
    return leaves
