"""One against one: a boundary for each pair of classes, and the vote among them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Bools, Floats
from engine.core.boundaries import Boundary
from engine.core.decision import Screening
from engine.core.threads import blocks

_BLOCK_CELLS = 30_000


@dataclass(frozen=True, eq=False)
class PairRule:
    """The boundary between two classes, in the model's coordinates.

    `extremes` are the lowest and the highest score among the training rows. A pair that does not
    `has_plane` holds a constant, which votes for its larger class.
    """

    positive: int
    negative: int
    boundary: Boundary
    extremes: tuple[float, float]
    has_plane: bool = True

    def shifted(self, shift: float) -> "PairRule":
        """With `shift` added to every score."""
        boundary = replace(self.boundary, b=self.boundary.b + shift)
        return replace(self, boundary=boundary, extremes=(self.extremes[0] + shift, self.extremes[1] + shift))

    def degrees(self, scores: Floats) -> Floats:
        if not self.has_plane:
            return np.zeros(len(scores))
        return degrees(scores, *self.extremes)

    def threshold(self, screening: Screening) -> float:
        """The score from which screening flags samples."""
        lowest, highest = self.extremes
        return screening.level * (min(lowest, 0) if screening.cautious else max(highest, 0))

    def flagged(self, scores: Floats, screening: Screening) -> Bools:
        if not self.has_plane:
            return np.zeros(len(scores), dtype=bool)
        if screening.cautious:
            return (scores >= 0) | (self.degrees(scores) <= screening.level)
        return (scores >= 0) & (self.degrees(scores) >= screening.level)


def degrees(scores: Floats, lowest: Floats | float, highest: Floats | float) -> Floats:
    """|score| over that of the furthest training row on its side, capped at 1."""
    size, furthest = np.abs(scores), np.where(scores >= 0, highest, -lowest)
    return np.divide(size, furthest, out=(size > 0).astype(float), where=size < furthest)


class Ballot:
    """Counts the votes of pairs (positive, negative), whose scores come as (n, pairs).

    `codes` are the classes that are in some pair. Row k of `pairs` lists the pairs of `codes[k]`, and
    row k of `sides` is +1 where it is their positive class and −1 where not.
    """

    def __init__(
        self, pairs: Sequence[tuple[int, int]], classes: int, has_plane: Bools | None = None
    ) -> None:
        ends = np.array(pairs).ravel()
        self.codes = np.flatnonzero(np.bincount(ends))
        order = np.argsort(ends, kind="stable").reshape(len(self.codes), -1)
        self.pairs, self.sides = order // 2, 1.0 - 2 * (order % 2)
        self.has_plane = np.ones(len(pairs), dtype=bool) if has_plane is None else has_plane
        self._classes = classes

    def ranks(self, scores: Floats) -> Floats:
        """Votes (n, classes). Summed scores break ties, as in scikit-learn's `break_ties`."""
        by_pair = np.ascontiguousarray(scores.T)
        ranks = np.full((self._classes, len(scores)), -1.0)
        for some in self._classes_at_once(len(scores)):
            values, sides = by_pair[self.pairs[some]], self.sides[some]
            sums = ((sides * self.has_plane[self.pairs[some]])[:, None] @ values)[:, 0]
            votes = ((values >= 0) == (sides[:, :, None] > 0)).sum(axis=1)
            ranks[self.codes[some]] = votes + sums / (3 * (np.abs(sums) + 1))
        return ranks.T

    def worst_scores(self, scores: Floats) -> Floats:
        """Each class's least score over its pairs (n, classes), turned so that positive is for it."""
        by_pair = np.ascontiguousarray(scores.T)
        worst = np.zeros((self._classes, len(scores)))
        for some in self._classes_at_once(len(scores)):
            worst[self.codes[some]] = (by_pair[self.pairs[some]] * self.sides[some, :, None]).min(axis=1)
        return worst.T

    def _classes_at_once(self, rows: int) -> list[slice]:
        return blocks(len(self.codes), _BLOCK_CELLS // (rows * len(self.codes) + 1))
