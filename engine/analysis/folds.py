"""Stratified folds, by group where the table has groups."""

import warnings

import numpy as np

from engine.core.arrays import Ints
from engine.core.dataset import Dataset, counted
from engine.core.errors import InputError
from engine.core.findings import Finding

FOLDS = 5


def make_folds(dataset: Dataset, wanted: int, seed: int) -> tuple[Ints, tuple[Finding, ...]]:
    """A fold for each row of a fully labelled dataset, and what the user should know about them."""
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold  # slow to load

    if wanted < 2:
        raise InputError("Cross-validation needs at least 2 folds.")
    groups, unit = dataset.groups, "row" if dataset.groups is None else "group"
    sizes = dataset.counts
    if groups is not None:
        sizes = np.array([len(np.unique(groups[dataset.labels == code])) for code in range(len(sizes))])
    count = min(wanted, int(np.sort(sizes)[-2]))
    small = [(name, size) for name, size in zip(dataset.classes, sizes, strict=True) if size < wanted]
    listed = ", ".join(f"“{name}” has only {counted(size, unit)}" for name, size in small[:5])
    if count < 2:
        raise InputError(
            f"Cross-validation needs two {unit}s of a class, one to learn from and one to test, but {listed}."
        )
    splitter = (StratifiedKFold if groups is None else StratifiedGroupKFold)(
        count, shuffle=True, random_state=seed
    )
    folds = np.empty(len(dataset), dtype=np.int64)
    # The small classes that scikit-learn warns of are explained below.
    warnings.filterwarnings("ignore", "The least populated class", module="sklearn.model_selection._split")
    for fold, (_, tested) in enumerate(splitter.split(dataset.labels, dataset.labels, groups)):
        folds[tested] = fold
    if not small:
        return folds, ()
    effect = f"{count} folds were used" if count < wanted else "some folds do not test it"
    text = f"{listed}, fewer than the {wanted} folds, so {effect}. Its figures are rough."
    return folds, (Finding("small_class", text, warning=True),)
