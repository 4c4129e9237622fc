"""A trained model, complete without its training data, and what it says about rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.core.arrays import Bools, Floats, Frozen, Ints
from engine.core.boundaries import Boundary, Plane, score_all
from engine.core.monitor import SILENT, Monitor
from engine.core.parameters import Settings
from engine.core.scaling import widen_missing
from engine.core.triangles import Triangles, belief_in_lean

UNDECIDED = "undecided"
_BLOCK_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class PairRule:
    """The boundary between two classes, in the user's units.

    `reach` is the largest |score| among training rows on the (negative, positive) side. A pair
    with no plane is `blind`: its boundary is a constant that votes for its larger class.
    """

    positive: int
    negative: int
    boundary: Boundary
    reach: tuple[float, float]
    blind: bool = False

    def beliefs(self, scores: Triangles) -> Floats:
        return np.zeros(len(scores)) if self.blind else belief_in_lean(scores)

    def degrees(self, scores: Floats) -> Floats:
        """|score| over the reach of its side, capped at 1."""
        if self.blind:
            return np.zeros(len(scores))
        reach = np.where(scores >= 0, self.reach[1], self.reach[0])
        size = np.abs(scores)
        return np.divide(size, reach, out=(size > 0).astype(float), where=size < reach)


@dataclass(frozen=True, eq=False)
class Prediction(Frozen):
    """Per row: the class it leans to, the belief in that, its degree, and a rank (n, classes)."""

    lean: Ints
    belief: Floats
    degree: Floats
    ranks: Floats

    def decided(self, verdict_alpha: float) -> Bools:
        # Training puts some rows exactly on the level, and rounding must not decide them.
        return self.belief >= verdict_alpha - 1e-9


@dataclass(frozen=True, eq=False)
class Classifier:
    """`settings` hold no `auto`. `ranges` is each feature's training minimum, median and maximum."""

    model: str
    settings: Settings
    features: tuple[str, ...]
    classes: tuple[str, ...]
    rules: tuple[PairRule, ...]
    ranges: Triangles
    sources: tuple[Mapping[str, Any], ...] = ()
    class_column: str = "class"

    @property
    def is_linear(self) -> bool:
        return all(isinstance(rule.boundary, Plane) for rule in self.rules)

    def scores(self, cells: Triangles, monitor: Monitor = SILENT) -> Triangles:
        """Score triangles (n, pairs) for cells (n, p). NaN cells count as wholly uncertain."""
        return score_all([rule.boundary for rule in self.rules], widen_missing(cells, self.ranges), monitor)

    def predict(self, cells: Triangles, monitor: Monitor = SILENT) -> Prediction:
        step = max(1, _BLOCK_CELLS // max(len(self.rules), len(self.features)))
        parts = []
        for start in range(0, max(len(cells), 1), step):
            monitor.report(start / max(len(cells), 1), "Classifying")
            parts.append(self.vote(self.scores(cells[start : start + step], monitor)))
        names = ("lean", "belief", "degree", "ranks")
        return Prediction(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))

    def vote(self, scores: Triangles) -> Prediction:
        """One against one. Summed scores break tied votes, as in scikit-learn's `break_ties`."""
        by_pair = scores.map(lambda part: np.ascontiguousarray(part.T))
        votes, sums = np.zeros((2, len(self.classes), len(scores)))
        for rule, score in zip(self.rules, by_pair.mode, strict=True):
            votes[rule.positive] += score >= 0
            votes[rule.negative] += score < 0
            if not rule.blind:
                sums[rule.positive] += score
                sums[rule.negative] -= score
        ranks = (votes + sums / (3 * (np.abs(sums) + 1))).T
        lean = ranks.argmax(axis=1)
        belief, degree = np.ones((2, len(scores)))
        for pair, rule in enumerate(self.rules):
            rows = np.flatnonzero((lean == rule.positive) | (lean == rule.negative))
            own = by_pair[pair][rows]
            won = (own.mode >= 0) == (lean[rows] == rule.positive)
            belief[rows] = np.minimum(belief[rows], rule.beliefs(own) * won)
            degree[rows] = np.minimum(degree[rows], rule.degrees(own.mode) * won)
        return Prediction(lean, belief, degree, ranks)
