"""From scores to chances, by the record of samples that the model had not seen."""

from dataclasses import dataclass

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

    def logits(self, scores: Floats) -> Floats:
        return np.where(self.shares > 0, self.slope * scores + self.offsets, -np.inf)

    def chances(self, scores: Floats) -> Floats:
        """(n, classes), from worst scores (n, classes)."""
        raw = softmax(self.logits(scores))
        each, best = np.arange(len(raw)), raw.argmax(axis=1)
        top = raw[each, best]
        # The others share what the cap takes. Their own softmax keeps their ratios however small they are.
        logits = self.logits(scores)
        logits[each, best] = -np.inf
        others = softmax(logits)
        runner_up = others.max(axis=1)
        capped = np.minimum(top, np.interp(top, self.levels, self.caps))
        capped = np.maximum(
            capped, np.minimum(top, runner_up / (1 + runner_up) + 1e-9)
        )  # it stays the greatest
        chances = others * (1 - capped[:, None])
        chances[each, best] = capped
        return chances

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
