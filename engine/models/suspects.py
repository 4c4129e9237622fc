"""How likely each label is to be wrong, from the held-out scores.

The model is that a label is right with chance 1 − ρ, and otherwise any other class. ρ and the chances
of the true classes are fitted together, so that plain overlap between classes is not taken for error.
"""

from dataclasses import replace

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.calibration import HeldOut, softmax
from engine.models.calibrating import fit_softmax

_WEAKEST = 0.15
_USUAL_RATE, _USUAL_WORTH = 0.1, 0.5
_STEPS = 5
_CAUTIOUS_ROWS = 100
_MOST_ROWS = 5000


def suspicion(held: HeldOut) -> Floats:
    """For each held-out sample, the chance that its label is wrong."""
    some = slice(None, None, 1 + len(held.labels) // _MOST_ROWS)
    sample = replace(held, labels=held.labels[some], weights=held.weights[some], scores=held.scores[some])
    fitted, rate = fit_softmax(sample), _USUAL_RATE
    cautious = _true_classes(held, fitted.slope * held.scores + fitted.offsets, rate)
    fitted = replace(fitted, slope=2 * fitted.slope)  # wrong labels flatten the first fit
    for _ in range(_STEPS):
        truth = _true_classes(sample, fitted.slope * sample.scores + fitted.offsets, rate)
        wrong = 1 - truth[np.arange(len(truth)), sample.labels]
        rate = (wrong.mean() + _USUAL_WORTH * _USUAL_RATE) / (1 + _USUAL_WORTH)
        fitted = fit_softmax(sample, truth, fitted)
    truth = _true_classes(held, fitted.slope * held.scores + fitted.offsets, rate)
    # A small table cannot tell wrong labels from overlap, so there the first fit keeps a say.
    trust = len(truth) / (len(truth) + _CAUTIOUS_ROWS)
    truth = trust * truth + (1 - trust) * cautious
    return 1 - truth[np.arange(len(truth)), held.labels]


def suspects(strengths: Floats) -> Ints:
    """The places of the labels to list, strongest first: as many as give the best expected F1."""
    order = np.argsort(-strengths, kind="stable")
    found = np.cumsum(strengths[order])
    listed = order[: np.argmax(found / (np.arange(1, len(order) + 1) + found[-1])) + 1]
    return listed[strengths[listed] >= _WEAKEST]


def _true_classes(held: HeldOut, logits: Floats, rate: float) -> Floats:
    """The chances (m, classes) of each sample's true class, given its scores and its label."""
    others = max(len(np.unique(held.labels)) - 1, 1)
    logits = logits.copy()
    logits[:, np.bincount(held.labels, minlength=logits.shape[1]) == 0] = -np.inf
    logits[np.arange(len(logits)), held.labels] += np.log((1 - rate) * others / rate)
    return softmax(logits)
