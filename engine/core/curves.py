"""The curves by which held-out predictions are judged."""

from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Bools, Floats, Frozen
from engine.core.decision import DecisionRule
from engine.core.evaluation import Evaluation

_MEAN_POINTS = 500
_DECIDED_POINTS = 400


@dataclass(frozen=True, eq=False)
class Roc(Frozen):
    """From calling nothing positive to calling everything so. Point i calls the scores from `scores[i]` up."""

    scores: Floats
    false_positives: Floats
    sensitivity: Floats


@dataclass(frozen=True, eq=False)
class Reliability(Frozen):
    """For each band of chances: the mean `chance`, and the share that was `right`, with its 95% bounds."""

    chance: Floats
    right: Floats
    low: Floats
    high: Floats
    samples: Floats


def roc_of(scores: Floats, positive: Bools) -> Roc:
    """Both kinds of sample must occur."""
    levels, level = np.unique(-scores, return_inverse=True)

    def share_called(members: Bools) -> Floats:
        return np.append(0, np.cumsum(np.bincount(level[members], minlength=len(levels)))) / members.sum()

    return Roc(np.append(np.inf, -levels), share_called(~positive), share_called(positive))


def judged_classes(evaluation: Evaluation) -> list[int]:
    """Those that are set against the rest: the positive one of two, or else all. Both sides must be tested."""
    codes = [evaluation.positive] if len(evaluation.classes) == 2 else range(len(evaluation.classes))
    counts = np.bincount(evaluation.labels, minlength=len(evaluation.classes))
    return [code for code in codes if 0 < counts[code] < counts.sum()]


def roc_curve(evaluation: Evaluation) -> tuple[Floats, Floats]:
    """1 − specificity, and sensitivity. With more than two classes it is their mean curve."""
    curves = [
        roc_of(evaluation.prediction.ranks[:, code], evaluation.labels == code)
        for code in judged_classes(evaluation)
    ]
    if not curves:
        return np.zeros(0), np.zeros(0)
    if len(curves) == 1:
        return curves[0].false_positives, curves[0].sensitivity
    grid = np.linspace(0, 1, _MEAN_POINTS)
    mean = np.mean([np.interp(grid, each.false_positives, each.sensitivity) for each in curves], axis=0)
    return np.append(0, grid), np.append(0, mean)


def decided_curve(evaluation: Evaluation, rule: DecisionRule) -> tuple[Floats, Floats]:
    """The share decided, rising, and the share of those that is right.

    They follow a falling confidence or, where there are no chances, a falling level of belief.
    """
    prediction = evaluation.prediction
    if prediction.chances is None:
        levels, eligible = prediction.belief, prediction.decided(DecisionRule())
    else:
        levels, eligible = prediction.sureness, prediction.decided(replace(rule, confidence=1e-9))
    level = np.unique(-levels[eligible], return_inverse=True)[1]
    decided, right = np.cumsum(np.bincount(level)), np.cumsum(np.bincount(level, evaluation.right[eligible]))
    kept = np.unique(np.linspace(0, len(decided) - 1, min(len(decided), _DECIDED_POINTS)).astype(int))
    return decided[kept] / len(prediction), right[kept] / decided[kept]
