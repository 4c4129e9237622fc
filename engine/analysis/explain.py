"""Why a sample is undecided, and whether it is unlike the training rows."""

import numpy as np

from engine.core.arrays import Floats, Ints, Texts
from engine.core.boundaries import Plane
from engine.core.classifier import Classifier
from engine.core.monitor import Monitor
from engine.core.triangles import Triangles


def shrink_to_decide(
    classifier: Classifier, cells: Triangles, lean: Ints, alpha: float, monitor: Monitor
) -> tuple[Ints, Floats]:
    """Per row: the feature whose uncertainty weighs most (−1 if none has any), and the share of that
    uncertainty that must go for a verdict. Above 1, no single feature would do.

    With nⱼ the fall of the oriented score when feature j goes to its worse end, a verdict needs
    Σnⱼ ≤ B/α in each of the leaning class's pairs.
    """
    needed, weight = np.zeros((2, *cells.shape))
    for rule in classifier.rules:
        rows = np.flatnonzero((lean == rule.positive) | (lean == rule.negative))
        side = np.where(lean[rows] == rule.positive, 1.0, -1.0)
        own = cells[rows]
        points = own.mode if isinstance(rule.boundary, Plane) else own.expected()
        slopes = rule.boundary.slopes(points, monitor) * side[:, None]
        falls = np.maximum(slopes * (points - own.low), slopes * (points - own.high))
        score = side * rule.boundary.values(points, monitor)
        excess = np.where((score <= 0) | rule.blind, np.inf, falls.sum(axis=1) - score / alpha)[:, None]
        share = np.divide(excess, falls, out=np.full(falls.shape, np.inf), where=falls > 0)
        needed[rows] = np.maximum(needed[rows], np.where(excess > 0, share, 0))
        weight[rows] += falls * (excess > 0)
    least = needed.min(axis=1)
    feature = np.where(np.isfinite(least), needed.argmin(axis=1), weight.argmax(axis=1))
    return np.where(weight.any(axis=1), feature, -1), least


def outside_range(classifier: Classifier, cells: Triangles) -> Texts:
    """Per row, the features whose most likely value lies outside what training saw."""
    outside = (cells.mode < classifier.ranges.low) | (cells.mode > classifier.ranges.high)
    counts = outside.sum(axis=1)
    names = np.array(classifier.features, dtype=object)[outside.argmax(axis=1)]
    more = np.array(
        ["", "", *(f" and {count} more" for count in range(1, counts.max(initial=1)))], dtype=object
    )
    return np.where(counts > 0, names + more[counts], "")
