"""A trained model, complete without its training data, and what it says about rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.arrays import Bools, Floats, Frozen, Ints
from engine.core.boundaries import Boundary, Plane, score_all
from engine.core.monitor import SILENT, Monitor
from engine.core.parameters import Settings
from engine.core.scaling import widen_missing
from engine.core.sources import FeatureSource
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

    def degrees(self, scores: Floats) -> Floats:
        return _degrees(scores, *self.reach) * (not self.blind)


def _degrees(scores: Floats, negative_reach: Floats | float, positive_reach: Floats | float) -> Floats:
    """|score| over the reach of its side, capped at 1."""
    size, reach = np.abs(scores), np.where(scores >= 0, positive_reach, negative_reach)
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
    sources: tuple[FeatureSource, ...] = ()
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

    @cached_property
    def _contests(self) -> tuple[Ints, Ints, Bools, Bools, Floats]:
        """The classes that are in some pair. For each, its pairs, and whether it is positive in them.
        Then for each pair, whether it has a plane, and its reaches (2, pairs)."""
        ends = np.array([(rule.positive, rule.negative) for rule in self.rules]).ravel()
        codes = np.unique(ends)
        order = np.argsort(ends, kind="stable").reshape(len(codes), -1)
        sighted = np.array([not rule.blind for rule in self.rules])
        return (
            codes,
            order // 2,
            order % 2 == 0,
            sighted,
            np.array([rule.reach for rule in self.rules], dtype=float).T,
        )

    def vote(self, scores: Triangles) -> Prediction:
        """One against one. Summed scores break tied votes, as in scikit-learn's `break_ties`."""
        codes, pairs, positive, sighted, reach = self._contests
        by_pair = np.ascontiguousarray(scores.mode.T)
        contested = np.empty((len(pairs), len(scores)))
        for place, (own, mine) in enumerate(zip(pairs, positive, strict=True)):
            values = by_pair[own]
            sums = (np.where(mine, 1.0, -1.0) * sighted[own]) @ values
            contested[place] = ((values >= 0) == mine[:, None]).sum(axis=0) + sums / (3 * (np.abs(sums) + 1))
        winner = contested.argmax(axis=0)
        own = pairs[winner].T
        leaning = scores[np.arange(len(scores)), own]
        won = ((leaning.mode >= 0) == positive[winner].T) & sighted[own]
        belief = (belief_in_lean(leaning) * won).min(axis=0)
        degree = (_degrees(leaning.mode, reach[0][own], reach[1][own]) * won).min(axis=0)
        ranks = np.zeros((len(scores), len(self.classes)))
        ranks[:, codes] = contested.T
        return Prediction(codes[winner], belief, degree, ranks)
