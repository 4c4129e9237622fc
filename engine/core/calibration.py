"""From scores to chances, by the record of samples that the model had not seen."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.arrays import Floats, Frozen, Ints


@dataclass(frozen=True, eq=False)
class HeldOut(Frozen):
    """The labelled samples, each scored by a model that was trained without its fold.

    `samples` index the result's samples. `weights` have mean 1, and hold the class weights.
    `scores` (m, classes) are each class's worst pairwise score, and `lean` is the vote.
    """

    samples: Ints
    labels: Ints
    weights: Floats
    scores: Floats
    lean: Ints


@dataclass(frozen=True, eq=False)
class Calibration(Frozen):
    """chanceₖ = softmax(slope·zₖ + offsetsₖ), with zₖ the worst pairwise score of class k.

    The greatest chance is then held to `caps`, interpolated over the rising `levels` of that chance.
    `shares` are the class shares that the chances assume. A `slope` of 0 means that the model did no
    better than those shares, and it decides nothing.
    """

    slope: float
    offsets: Floats
    shares: Floats
    levels: Floats
    caps: Floats

    @property
    def is_informative(self) -> bool:
        return self.slope > 0

    @cached_property
    def _corners(self) -> tuple[Floats, Floats]:
        """The levels and caps without the insides of flat runs, which are most of them and slow the search."""
        steps = np.diff(self.caps, prepend=-1, append=2) != 0
        kept = steps[:-1] | steps[1:]
        return self.levels[kept], self.caps[kept]

    def logits(self, scores: Floats) -> Floats:
        return np.where(self.shares > 0, self.slope * scores + self.offsets, -np.inf)

    def chances(self, scores: Floats) -> Floats:
        """(n, classes), from worst scores (n, classes)."""
        logits = np.ascontiguousarray(self.logits(scores).T)  # numpy is slow along a short last axis
        is_best = logits == (highest := logits.max(axis=0))
        if np.count_nonzero(is_best) > len(scores):
            is_best &= is_best.cumsum(axis=0) == 1
        # The others share what the cap takes. Their own softmax keeps their ratios however small they are.
        logits[is_best] = -np.inf
        second = logits.max(axis=0)
        others = np.exp(np.maximum(logits - second, -700))
        others[np.isneginf(logits)] = 0
        runner_up = 1 / others.sum(axis=0)
        top = 1 / (1 + np.exp(np.maximum(second - highest, -700)) / runner_up)
        capped = np.minimum(top, np.interp(top, *self._corners))
        capped = np.maximum(
            capped, np.minimum(top, runner_up / (1 + runner_up) + 1e-9)
        )  # it stays the greatest
        return np.where(is_best, capped, others * (runner_up * (1 - capped))).T

    def shift(self, positive: int, negative: int, costs: Floats) -> float:
        """What to add to a pair's score, so that it is 0 where cost × chance is the same for its classes."""
        tilt = self.offsets + np.log(costs)
        return float(tilt[positive] - tilt[negative]) / (2 * self.slope)

    def cost_at(self, positive: int, negative: int, threshold: float) -> float:
        """The cost of the positive class, beside 1 for the other, that puts their boundary at this score."""
        return float(np.exp(-2 * self.slope * threshold - self.offsets[positive] + self.offsets[negative]))


def softmax(logits: Floats) -> Floats:
    """Along the last axis."""
    powers = np.exp(np.maximum(logits - logits.max(axis=-1, keepdims=True), -700))
    powers[np.isneginf(logits)] = 0
    return powers / powers.sum(axis=-1, keepdims=True)
