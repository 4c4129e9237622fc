"""The folds of an evaluation, and what the user should know about them."""

import numpy as np

from engine.core.arrays import Ints
from engine.core.dataset import Dataset, counted
from engine.core.errors import InputError
from engine.core.findings import Finding
from engine.core.folds import deal_folds, families, family_counts


def make_folds(dataset: Dataset, wanted: int, seed: int) -> tuple[Ints, tuple[Finding, ...]]:
    """A fold for each row of a fully labelled dataset."""
    if wanted < 2:
        raise InputError("Cross-validation needs at least 2 folds.")
    family = families(dataset, seed)
    sizes = family_counts(dataset.labels, family, len(dataset.classes))
    unit = "row" if np.array_equal(sizes, dataset.counts) else "group"
    count = min(wanted, int(np.sort(sizes)[-2]))
    small = [(name, size) for name, size in zip(dataset.classes, sizes, strict=True) if size < wanted]
    listed = ", ".join(f"“{name}” has only {counted(size, unit)}" for name, size in small[:5])
    if count < 2:
        raise InputError(
            f"Cross-validation needs two {unit}s of a class, one to learn from and one to test, but {listed}."
        )
    folds = deal_folds(dataset.labels, family, count)
    if not small:
        return folds, ()
    effect = f"{count} folds were used" if count < wanted else "some folds do not test it"
    text = f"{listed}, fewer than the {wanted} folds, so {effect}. Its figures are rough."
    return folds, (Finding("small_class", text, warning=True),)
