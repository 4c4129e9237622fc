"""The folds of an evaluation, and what the user should know about them."""

import numpy as np

from engine.core.arrays import Ints
from engine.core.dataset import Dataset, counted
from engine.core.errors import InputError
from engine.core.findings import Finding
from engine.core.folds import deal_folds, families, family_counts

_MOST_GROUPS = 1000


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


def group_folds(dataset: Dataset) -> tuple[Ints, tuple[Finding, ...]]:
    """A fold for each group, in the table's order. Groups that share a specimen, an ID or a row's values are one."""
    if dataset.groups is None:
        raise InputError(
            "Leaving out a group at a time needs a column with the role “group”, such as a batch."
        )
    _, first_rows, family = np.unique(families(dataset, seed=0), return_index=True, return_inverse=True)
    folds, count = np.argsort(np.argsort(first_rows))[family], len(first_rows)
    groups = len(np.unique(dataset.groups))
    sharing = "share specimens, IDs or identical rows"
    if count < 2:
        found = "there is only one" if groups == 1 else f"all {groups} {sharing}"
        raise InputError(f"Leaving out a group at a time needs two separate groups, but {found}.")
    if count > _MOST_GROUPS:
        raise InputError(
            f"There are {count:,} groups, and at most {_MOST_GROUPS:,} can be left out in turn. "
            "Use folds, which also keep each group together."
        )
    findings = []
    if count < groups:
        text = f"Some groups {sharing}, and were left out together: {groups} groups made {count} folds."
        findings.append(Finding("linked_groups", text, warning=True))
    sizes = family_counts(dataset.labels, folds, len(dataset.classes))
    lone = ", ".join(f"“{dataset.classes[code]}”" for code in np.flatnonzero(sizes == 1)[:5])
    if lone:
        text = f"A class that is in only one group is tested by a model that never saw it, and is always missed: {lone}."
        findings.append(Finding("class_in_one_group", text, warning=True))
    return folds, tuple(findings)
