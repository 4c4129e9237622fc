"""Samples that lie far from the rest of their class."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from engine.analysis.explore.axes import principal_axes, row_blocks
from engine.core.arrays import Floats, Frozen, Ints
from engine.core.monitor import SILENT, Monitor

_FEWEST_ROWS = 8
_FEWEST_IN_CLASS = 3
_RIDGE = 0.1
_FALSE_ALARMS = 0.01
_SD_PER_MAD = 1.4826


@dataclass(frozen=True, eq=False)
class Outliers(Frozen):
    """`distances` (n,) are multiples of the median distance. Those over `limit` are outliers.

    `oddest` (n,) is the column in which each row is furthest from its class.
    """

    distances: Floats
    limit: float
    oddest: Ints

    @property
    def rows(self) -> Ints:
        """The outliers, furthest first."""
        found = np.flatnonzero(self.distances > self.limit)
        return found[np.argsort(-self.distances[found], kind="stable")]


def find_outliers(values: Floats, labels: Ints, monitor: Monitor = SILENT) -> Outliers | None:
    """By Mahalanobis distance from the class's median, for `values` (n, p) on a common scale.

    No row counts toward the covariance that it is judged by. That comes at first from the nearest three
    quarters of the rows, and then from all but the outliers, so that these cannot hide each other.
    None if there is too little to judge by.
    """
    if len(values) < _FEWEST_ROWS:
        return None
    residuals = _from_class_medians(values, labels, monitor)
    if not residuals.any():
        return None
    lengths = np.einsum("ij,ij->i", residuals, residuals)
    ordinary = lengths <= np.quantile(lengths[lengths > 0], 0.75)
    for _ in range(3):
        distances = _held_out_distances(residuals, np.flatnonzero(ordinary), monitor)
        distances /= np.median(distances[distances > 0])
        limit = _limit(distances)
        before, ordinary = ordinary, distances <= limit
        if (ordinary == before).all() or not residuals[ordinary].any():
            break
    return Outliers(distances, limit, np.abs(residuals).argmax(axis=1))


def _from_class_medians(values: Floats, labels: Ints, monitor: Monitor) -> Floats:
    """A row without a class, or in one too small to have a middle, is compared with the nearest class."""
    codes, counts = np.unique(labels[labels >= 0], return_counts=True)
    codes = codes[counts >= _FEWEST_IN_CLASS]
    members = [labels == code for code in codes] or [np.ones(len(labels), dtype=bool)]
    medians = np.empty((len(members), values.shape[1]))
    for place, own in enumerate(members):
        for columns in row_blocks(values.shape[1], 200 * int(own.sum())):
            monitor.check()
            medians[place, columns] = np.median(values[own, columns], axis=0)
    homes = np.argmin((medians**2).sum(axis=1) - 2 * values @ medians.T, axis=1)
    for place, own in enumerate(members):
        homes[own] = place
    return values - medians[homes]


def _held_out_distances(residuals: Floats, rows: Ints, monitor: Monitor) -> Floats:
    """√(rᵀ(S + λI)⁻¹r), where S is the scatter of `rows` without r's own share."""
    axes = principal_axes(residuals, monitor, rows)
    ridge = _RIDGE * axes.squares.mean()
    squared = np.empty(len(residuals))
    for block in row_blocks(len(residuals), 4 * axes.directions.size):
        monitor.check()
        along = (residuals[block] @ axes.directions) ** 2
        beyond = np.maximum((residuals[block] ** 2).sum(axis=1) - along.sum(axis=1), 0)
        squared[block] = along @ (1 / (axes.squares + ridge)) + beyond / ridge
    squared[axes.rows] /= np.maximum(1 - squared[axes.rows], 1e-12)  # Sherman and Morrison's formula
    return np.sqrt(squared)


def _limit(distances: Floats) -> float:
    """A distance that all but one in a hundred tables of this many normal rows stay under, and at least 2.

    The cube root of a squared distance is close to normal (Wilson and Hilferty).
    """
    roots = distances[distances > 0] ** (2 / 3)
    middle = np.median(roots)
    spread = _SD_PER_MAD * np.median(np.abs(roots - middle))
    deviations = NormalDist().inv_cdf(1 - _FALSE_ALARMS / len(distances))
    return max(float(middle + deviations * spread) ** 1.5, 2.0)
