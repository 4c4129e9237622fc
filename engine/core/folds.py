"""The one maker of folds, for memberships, calibration, choosing and evaluating.

Folds depend on the rows' content and the seed, not on their order, their units or the classes' names.
"""

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.dataset import Dataset
from engine.core.links import linked
from engine.core.pieces import row_blocks

FOLDS = 5
_LEAST_DISTINCT = 20


def families(dataset: Dataset, seed: int) -> Ints:
    """A code for each row, the same for rows that must stay in one fold. The codes' order is shuffled.

    A family is whatever is linked by a group, a specimen, a repeated ID or identical values.
    """
    values = dataset.cells.mode
    if np.isnan(values.max(initial=0)):
        values = np.nan_to_num(values, nan=0.0)
    order = content_order(values, dataset.labels, seed)
    codes = np.empty(len(order), dtype=np.int64)
    codes[order] = np.arange(len(order))
    links = [each for each in (dataset.groups, dataset.specimens) if each is not None]
    if dataset.ids is not None and len(set(dataset.ids)) < len(dataset):
        seen: dict[object, int] = {}
        links.append(np.array([seen.setdefault(name or row, row) for row, name in enumerate(dataset.ids)]))
    # Rows of a few coarse levels are alike by chance, and holding out a whole level would test nothing.
    copies = np.unique(_fingerprints(values), return_inverse=True)[1]
    if min(_LEAST_DISTINCT, len(dataset) // 2) <= copies.max() + 1 < len(dataset):
        links.append(copies)
    return linked(codes, links)


def deal_folds(labels: Ints, family: Ints, wanted: int = FOLDS) -> Ints:
    """A fold for each row, with the classes spread evenly. There are fewer folds if families are fewer."""
    _, member, sizes = np.unique(family, return_inverse=True, return_counts=True)
    # A family that spans classes is dealt with the smallest of them, which most needs spreading.
    counts = np.bincount(labels)
    earliest = np.full(len(counts), len(sizes))
    np.minimum.at(earliest, labels, member)
    rank = np.argsort(np.lexsort((earliest, counts)))
    kind = np.full(len(sizes), len(counts))
    np.minimum.at(kind, member, rank[labels])
    folds = np.empty(len(sizes), dtype=np.int64)
    folds[np.lexsort((-sizes, kind))] = np.arange(len(sizes)) % wanted
    return folds[member]


def family_counts(labels: Ints, family: Ints, classes: int) -> Ints:
    """How many families each class has."""
    kinds = np.sort(family * classes + labels)
    return np.bincount(kinds[np.diff(kinds, prepend=-1) > 0] % classes, minlength=classes)


def content_order(points: Floats, labels: Ints, seed: int) -> Ints:
    """A random order of points (n, p), with equal ones side by side. Constant columns do not matter."""
    low, span = points.min(axis=0), np.ptp(points, axis=0)
    varies = span > 0
    odd, keys = _odd_numbers(int(varies.sum()), seed), np.empty(len(points), dtype=np.uint64)
    for rows in row_blocks(points.shape):
        # A grid of prime size, so that tidy decimals do not fall on its edges and round either way.
        grid = (points[rows] - low)[:, varies] / span[varies] * 1_000_003 + 0.381966
        keys[rows] = grid.astype(np.uint64) @ odd
    keys = _mixed(keys)
    order = keys.argsort()
    # The quick sort's order is the only one, unless some rows are equal.
    return np.lexsort((labels, keys)) if (np.diff(keys[order]) == 0).any() else order


def _fingerprints(points: Floats) -> np.ndarray:
    """64 bits for each row, the same only for rows of the same values. Adding 0 turns −0 into 0."""
    odd, prints = _odd_numbers(points.shape[1], 0), np.empty(len(points), dtype=np.uint64)
    for rows in row_blocks(points.shape):
        prints[rows] = _mixed(np.add(points[rows], 0.0, order="C", dtype=float).view(np.uint64)) @ odd
    return prints


def _odd_numbers(count: int, seed: int) -> np.ndarray:
    return _mixed(np.arange(1, count + 1, dtype=np.uint64) + np.uint64(seed << 32)) | np.uint64(1)


def _mixed(numbers: np.ndarray) -> np.ndarray:
    """SplitMix64's scrambling: unlike a random generator's stream, it is the same in every numpy."""
    numbers = (numbers ^ (numbers >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    numbers = (numbers ^ (numbers >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return numbers ^ (numbers >> np.uint64(31))
