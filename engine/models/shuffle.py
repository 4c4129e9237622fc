"""A random order of rows that depends on their content and the seed, not on their place."""

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.models.spec import PairProblem


def content_order(problem: PairProblem, seed: int) -> Ints:
    """Equal rows come side by side. Units, constant columns and the positive class do not matter."""
    points = problem.cells.mode
    low, span = points.min(axis=0), np.ptp(points, axis=0)
    # A grid of prime size, so that tidy decimals do not fall on its edges and round either way.
    grid = ((points - low)[:, span > 0] * (1_000_003 / span[span > 0]) + 0.381966).astype(np.uint64)
    factors = np.random.default_rng(seed).integers(2**63, size=grid.shape[1], dtype=np.uint64) * 2 + 1
    return np.lexsort((np.where(problem.signs > 0, *problem.classes), grid @ factors))


def deal_folds(signs: Floats, order: Ints, folds: int) -> Ints:
    """A fold for each row in `order`, and −1 for the others. Each class is cut into equal runs."""
    dealt = np.full(len(signs), -1)
    for sign in (1, -1):
        rows = order[signs[order] == sign]
        if len(rows) > 1:
            dealt[rows] = np.arange(len(rows)) * folds // len(rows)
    return dealt
