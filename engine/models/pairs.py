"""One against one: which pairs of classes there are, and which class of each is positive."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from engine.core.arrays import Ints
from engine.core.dataset import Dataset
from engine.core.errors import InputError
from engine.core.limits import MAX_CLASSES, require_within

_POSITIVE_WORDS = {
    *("1", "+1", "1.0", "+1.0", "yes", "true", "positive", "present", "abnormal"),
    *(
        "case",
        "cases",
        "disease",
        "diseased",
        "malignant",
        "tumour",
        "tumor",
        "cancer",
        "patient",
        "infected",
    ),
}
_NEGATIVE_WORDS = {"no", "false", "negative", "absent", "normal", "control", "controls", "healthy", "benign"}


def with_present_classes(dataset: Dataset) -> Dataset:
    """The dataset without classes that have no rows. It must keep at least two."""
    present = dataset.counts > 0
    names = tuple(name for name, there in zip(dataset.classes, present, strict=True) if there)
    if len(names) < 2:
        found = f"only one, “{names[0]}”" if names else "none"
        raise InputError(
            f"Training needs at least two classes, and the column “{dataset.class_column}” has {found}."
        )
    require_within(len(names), MAX_CLASSES, "classes")
    if present.all():
        return dataset
    return replace(dataset, classes=names, labels=np.append(np.cumsum(present) - 1, -1)[dataset.labels])


def class_pairs(classes: Sequence[str], counts: Ints, positive: str | None) -> list[tuple[int, int]]:
    """(positive, negative) for every pair."""
    rank = np.argsort(by_positivity(classes, counts, positive)).tolist()
    return [(a, b) if rank[a] < rank[b] else (b, a) for a, b in combinations(range(len(classes)), 2)]


def by_positivity(classes: Sequence[str], counts: Ints, positive: str | None) -> list[int]:
    """The user's choice first, then a class named like “yes”, then the smaller classes, and last one like “control”."""
    chosen = None if positive is None else class_index(classes, positive)
    later_first = sorted(range(len(classes)), key=lambda index: classes[index].casefold(), reverse=True)

    def rank(index: int) -> tuple[bool, bool, bool, int]:
        name = classes[index].casefold()
        return index != chosen, name not in _POSITIVE_WORDS, name in _NEGATIVE_WORDS, counts[index]

    return sorted(later_first, key=rank)


def class_index(classes: Sequence[str], label: str) -> int:
    folded = [name.casefold() for name in classes]
    wanted = label.strip().casefold()
    if label in classes:
        return classes.index(label)
    for spelling in (
        wanted,
        f"+{wanted}",
        f"{wanted}.0",
        wanted.removeprefix("+"),
        wanted.removesuffix(".0"),
    ):
        if spelling in folded:
            return folded.index(spelling)
    raise InputError(f"There is no class “{label}”. The classes are: {', '.join(classes[:20])}.")
