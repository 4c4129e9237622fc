"""Measures of held-out predictions. With more than two classes each is a mean of one against the rest."""

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.prediction import Prediction

METRICS = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "auc": "AUC",
}
_ROC_POINTS = 2000


def balanced_accuracy(labels: Ints, lean: Ints) -> float:
    counts = np.bincount(labels)
    return float(np.mean(np.bincount(labels, labels == lean)[counts > 0] / counts[counts > 0]))


def summarise(
    labels: Ints, prediction: Prediction, folds: Ints, positive: int
) -> tuple[dict[str, tuple[float, float]], Floats]:
    """Each measure over all rows with its standard deviation across folds, and the ROC curve."""
    targets = [positive] if prediction.ranks.shape[1] == 2 else list(range(prediction.ranks.shape[1]))
    whole, curve = _measure(labels, prediction.lean, prediction.ranks, targets)
    parts = np.array(
        [
            _measure(labels[rows], prediction.lean[rows], prediction.ranks[rows], targets)[0]
            for rows in (folds == fold for fold in np.unique(folds))
        ]
    )
    spreads = [np.nanstd(part, ddof=1) if np.isfinite(part).sum() > 1 else np.nan for part in parts.T]
    return {
        name: (float(value), float(spread))
        for name, value, spread in zip(METRICS, whole, spreads, strict=True)
    }, curve


def _measure(labels: Ints, lean: Ints, ranks: Floats, targets: list[int]) -> tuple[list[float], Floats]:
    from sklearn.metrics import auc, roc_curve  # slow to load

    grid = np.linspace(0, 1, _ROC_POINTS)
    each, curves = [], []
    for target in targets:
        truth = labels == target
        if truth.any() and not truth.all():
            false, true, _ = roc_curve(truth, ranks[:, target])
            each.append([np.mean(lean[truth] == target), np.mean(lean[~truth] != target), auc(false, true)])
            curves.append(np.interp(grid, false, true))
    rest = np.mean(each, axis=0).tolist() if each else [np.nan] * 3
    curve = (
        np.array([np.append(0, grid), np.append(0, np.mean(curves, axis=0))]) if curves else np.zeros((2, 0))
    )
    return [float(np.mean(lean == labels)), balanced_accuracy(labels, lean), *rest], curve
