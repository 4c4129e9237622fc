"""Fitting chances to held-out scores."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.calibration import Calibration, HeldOut, softmax

_RIDGE = 0.3
_NEWTON_STEPS = 30
# Twice the gain in log likelihood over the class shares. Noise passes this once in a thousand times.
_EVIDENCE = 9.5
_LEVELS = 200


@dataclass(frozen=True, eq=False)
class Softmax:
    """softmax(slope·z + offsets), and each held-out sample's log loss under it."""

    slope: float
    offsets: Floats
    shares: Floats
    losses: Floats


def fit_softmax(held: HeldOut, truth: Floats | None = None, near: Softmax | None = None) -> Softmax:
    """By Newton's method on the weighted log loss, with Platt's smoothed targets and a ridge on the offsets.

    `truth` (m, classes) takes the place of the labels, and the search starts `near` an earlier fit.
    """
    count, classes = held.scores.shape
    totals = np.bincount(held.labels, held.weights, classes)
    present = np.flatnonzero(totals > 0)
    labels, shares = np.searchsorted(present, held.labels).clip(max=len(present) - 1), totals / totals.sum()
    # One absurd score must not set the slope for all the others.
    size = float(np.quantile(np.abs(held.scores[:, present]), 0.75)) or 1.0
    scores = (held.scores[:, present] / size).clip(-30, 30)
    targets = _targets(labels, len(present))
    if truth is not None:
        targets = 0.995 * truth[:, present] + 0.005 / len(present)
    start = np.append(1.0, np.log(shares[present] * len(present)) / 2)
    if near is not None:
        start = np.append(near.slope * size, near.offsets[present])
    found = _newton(scores, targets, held.weights, start)
    slope, own = found[0], found[1:]
    if slope <= 0:
        slope, own = 0.0, np.log(shares[present])
    offsets = np.zeros(classes)
    offsets[present] = own
    losses = -np.log(softmax(slope * scores + own)[np.arange(count), labels])
    return Softmax(slope / size, offsets, shares, losses)


def _targets(labels: Ints, classes: int) -> Floats:
    """As if each half of the samples had one more that is right and one more that is wrong."""
    doubt = 1 / (len(labels) / 2 + 2)
    targets = np.full((len(labels), classes), doubt / (classes - 1))
    targets[np.arange(len(labels)), labels] = 1 - doubt
    return targets


def _newton(scores: Floats, targets: Floats, weights: Floats, start: Floats) -> Floats:
    """(slope, *offsets)."""
    ridge = np.append(1e-6, np.full(len(start) - 1, _RIDGE))

    def loss(at: Floats) -> tuple[float, Floats]:
        chances = softmax(at[0] * scores + at[1:])
        return float(ridge @ at**2 / 2 - weights @ (targets * np.log(chances)).sum(axis=1)), chances

    at = start
    value, chances = loss(at)
    hessian = np.empty((len(at), len(at)))
    for _ in range(_NEWTON_STEPS):
        weighted, misses = weights[:, None] * chances, weights[:, None] * (chances - targets)
        centred = scores - (chances * scores).sum(axis=1, keepdims=True)
        gradient = np.append((misses * scores).sum(), misses.sum(axis=0)) + ridge * at
        hessian[0, 0] = (weighted * centred**2).sum()
        hessian[0, 1:] = hessian[1:, 0] = (weighted * centred).sum(axis=0)
        hessian[1:, 1:] = np.diag(weighted.sum(axis=0)) - weighted.T @ chances
        step = np.linalg.solve(hessian + np.diag(ridge), gradient)
        if gradient @ step < 1e-5:
            break
        while (tried := loss(at - step))[0] > value and np.abs(step).max() > 1e-9:
            step /= 2
        at, (value, chances) = at - step, tried
    return at


def fit_calibration(held: HeldOut) -> Calibration:
    fitted = fit_softmax(held)
    shares, weights = fitted.shares, held.weights
    # Unequal weights make the samples worth fewer: Kish's effective count.
    worth = weights.sum() / (weights**2).sum()
    gain = weights @ (-np.log(np.maximum(shares[held.labels], 1e-300)) - fitted.losses)
    if 2 * gain * worth < _EVIDENCE:
        offsets = np.log(np.where(shares > 0, shares, 1))
        return Calibration(0.0, offsets, shares, np.ones(1), np.ones(1))
    uncapped = Calibration(fitted.slope, fitted.offsets, shares, np.ones(1), np.ones(1))
    chances = softmax(uncapped.logits(held.scores))
    levels, caps = _record(chances.max(axis=1), chances.argmax(axis=1) != held.labels, weights * worth)
    return Calibration(fitted.slope, fitted.offsets, shares, levels, caps)


def _record(chance: Floats, wrong: np.ndarray, weights: Floats) -> tuple[Floats, Floats]:
    """Rising levels, and at each 1 − (wrong + ½√wrong + 1)/(count + 1) over the samples at least that
    sure, or the greatest such value at any lower level. The root allows for taking the best of many."""
    order = np.argsort(chance, kind="stable")
    levels, first = np.unique(chance[order], return_index=True)
    counts = np.cumsum(weights[order][::-1])[::-1][first]
    errors = np.cumsum((weights * wrong)[order][::-1])[::-1][first]
    caps = np.maximum.accumulate(1 - (errors + np.sqrt(errors) / 2 + 1) / (counts + 1))
    kept = np.unique(np.linspace(0, len(levels) - 1, _LEVELS).astype(int))
    return levels[kept], caps[kept]
