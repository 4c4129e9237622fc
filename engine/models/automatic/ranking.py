"""Ranking Automatic's trials, choosing among them, and saying how good the choice is."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from engine.core.arrays import Bools, Floats, Ints
from engine.core.calibration import HeldOut, softmax
from engine.core.choice import Candidate, Choice
from engine.core.parameters import Settings
from engine.models.comparing import is_clear_gain

_NEWTON_STEPS = 12
_RESAMPLES = 200
_Z = 1.959964


class Kind(IntEnum):
    """From the simplest up. An adjusted one changes ordinary samples' values, or what their labels count for."""

    PLAIN_PLANE = 0
    PLANE = 1
    ADJUSTED_PLANE = 2
    CURVE = 3
    ADJUSTED_CURVE = 4

    @property
    def is_curved(self) -> bool:
        return self in (Kind.CURVE, Kind.ADJUSTED_CURVE)


@dataclass(frozen=True, eq=False)
class Trial:
    """A candidate with Automatic's own `settings` for it, each held-out sample's loss, and whether its lean was right."""

    candidate: Candidate
    settings: Settings
    kind: Kind
    losses: Floats
    right: Bools


def losses_of(held: Sequence[HeldOut]) -> Floats:
    """Each sample's loss (trials, samples): its log loss, and 1 more if its lean is wrong.

    The log loss is steadier than a count of errors, but alone it favours boundaries that are too smooth.
    Each trial's scores get their best slope, and no offsets: a boundary in the wrong place must pay for it.
    """
    labels, weights = held[0].labels, held[0].weights
    counts = np.bincount(labels, minlength=held[0].scores.shape[1])
    scores = np.stack([each.scores[:, counts > 0] for each in held])
    labels = (np.cumsum(counts > 0) - 1)[labels]
    scores = (scores / np.maximum(np.abs(scores).mean(axis=(1, 2), keepdims=True), 1e-300)).clip(-30, 30)
    doubt, own = 1 / (len(labels) / scores.shape[2] + 2), scores[:, np.arange(len(labels)), labels]
    target = ((1 - doubt) * own + doubt * scores.mean(axis=2)) @ weights
    # The loss is convex in the slope and flattens as it rises, so Newton's steps from 0 never overshoot far.
    slopes = np.zeros(len(held))
    for _ in range(_NEWTON_STEPS):
        chances = softmax(slopes[:, None, None] * scores)
        weighted = chances * scores
        mean = weighted.sum(axis=2)
        curvature = ((weighted * scores).sum(axis=2) - mean**2) @ weights
        moved = np.maximum(slopes + (target - mean @ weights) / (curvature + 1e-9), 0)
        if np.abs(moved - slopes).max() < 0.01 * max(slopes.max(), 1):
            break
        slopes = moved
    wrong = np.array([each.lean != each.labels for each in held])
    return wrong - np.log(chances[:, np.arange(len(labels)), labels])


def least(trials: Sequence[Trial]) -> Trial:
    """Of equals, the first that was tried."""
    return min(trials, key=lambda trial: trial.candidate.loss)


def winner(trials: Sequence[Trial], weights: Floats) -> Trial:
    """The simplest kind stands unless another makes fewer errors, and beats its loss by a standard error of
    their paired difference."""
    best = least(trials)
    for kind in sorted({trial.kind for trial in trials}):
        simple = least([trial for trial in trials if trial.kind == kind])
        is_as_accurate = simple.candidate.errors <= best.candidate.errors
        if is_as_accurate or not is_clear_gain(simple.losses - best.losses, weights):
            return simple
    return best


def choice_of(trials: Sequence[Trial], weights: Floats, stopped: bool) -> Choice:
    chosen, ranked = winner(trials, weights), sorted(trials, key=lambda trial: trial.candidate.loss)
    summary = _summary(chosen, trials)
    return Choice(tuple(trial.candidate for trial in ranked), ranked.index(chosen), summary, stopped=stopped)


def _summary(chosen: Trial, trials: Sequence[Trial]) -> str:
    own, simplest = chosen.candidate, min(trial.kind for trial in trials)
    text = f"“{own.title}” won among {len(trials)} tried, with {own.errors:.1%} wrong"
    if chosen.kind > simplest:
        plain = least([trial for trial in trials if trial.kind == simplest]).candidate
        return f"{text} against {plain.errors:.1%} for “{plain.title}”."
    return f"{text}. None of the others was clearly better."


def honest_accuracy(
    trials: Sequence[Trial], weights: Floats, family: Ints, seed: int
) -> tuple[float, float, float]:
    """The accuracy with the choosing allowed for, and its 95% bounds.

    The choice is made again on resamples of the families, and each is scored on those left out
    (Tsamardinos, Greasidou and Borboudakis, 2018).
    """
    member = np.unique(family, return_inverse=True)[1]
    counts = np.random.RandomState(seed).poisson(1.0, (_RESAMPLES, member.max() + 1))[:, member]
    picks = ((counts * weights) @ np.array([trial.losses for trial in trials]).T).argmin(axis=1)
    left_out = (counts == 0) * weights
    right = np.array([trial.right for trial in trials])[picks]
    usable = left_out.any(axis=1)
    scores = (left_out * right).sum(axis=1)[usable] / left_out.sum(axis=1)[usable]
    accuracy = float(scores.mean())
    # Resampling alone would call a flawless 30 samples certain, so the bounds are at least Wilson's.
    worth = weights.sum() ** 2 / (np.bincount(member, weights) ** 2).sum()
    middle = (accuracy * worth + _Z**2 / 2) / (worth + _Z**2)
    half = _Z * np.sqrt(max(accuracy * (1 - accuracy), 0) * worth + _Z**2 / 4) / (worth + _Z**2)
    low, high = np.quantile(scores, [0.025, 0.975])
    return accuracy, float(max(min(low, middle - half), 0)), float(min(max(high, middle + half), 1))
