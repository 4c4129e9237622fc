"""What pushed one sample toward the class that it leans to, and what toward its nearest rival."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats, Frozen
from engine.core.boundaries import Plane
from engine.core.monitor import SILENT, Monitor
from engine.core.results import Result
from engine.core.triangles import Triangles

_STEPS = 12
_STARTS_OF_A_CURVE = 24
_STARTS_OF_A_PLANE = 1000


@dataclass(frozen=True, eq=False)
class Pushes(Frozen):
    """`amounts` (features,) are positive toward the class `lean`, and negative toward `rival`.

    With `start`, the mean score of those two classes, they add up to the sample's score between them.
    """

    lean: int
    rival: int
    start: float
    amounts: Floats


def pushes_of(result: Result, cells: Triangles, monitor: Monitor = SILENT) -> Pushes:
    """For one sample, `cells` (1, features) in the user's units. It need not be a training sample.

    A push is the score's gradient, summed along straight paths from training rows of both classes to the
    sample (integrated gradients). For a plane that is weight × (value − the middle of the two classes).
    """
    classifier, dataset = result.fitted, result.dataset
    lean = int(classifier.lean(cells, monitor)[0])
    ballot, place = classifier.ballot, np.searchsorted(classifier.ballot.codes, lean)
    closest = (classifier.values(cells, monitor)[0, ballot.pairs[place]] * ballot.sides[place]).argmin()
    rule, side = classifier.rules[ballot.pairs[place, closest]], ballot.sides[place, closest]
    straight = isinstance(rule.boundary, Plane)
    # Gauss–Legendre nodes on 0 to 1. One is exact for a plane.
    nodes, weights = np.polynomial.legendre.leggauss(1 if straight else _STEPS)
    end = classifier.recipe.apply(cells).mode[0]
    by_term, start = np.zeros(len(end)), 0.0
    for code in (rule.positive, rule.negative):
        rows = np.flatnonzero(dataset.labels == code)
        rows = rows[:: 1 + (len(rows) - 1) // (_STARTS_OF_A_PLANE if straight else _STARTS_OF_A_CURVE)]
        starts = classifier.recipe.apply(dataset.cells[rows]).mode
        start += rule.boundary.values(starts, monitor).mean() / 2
        for node, weight in zip((nodes + 1) / 2, weights / 2, strict=True):
            slopes = rule.boundary.slopes(starts + node * (end - starts), monitor)
            by_term += weight * (slopes * (end - starts)).mean(axis=0) / 2
    amounts = np.bincount(classifier.recipe.terms.features, by_term, len(classifier.features))
    rival = rule.negative if side > 0 else rule.positive
    return Pushes(lean, rival, float(side * start), side * amounts)
