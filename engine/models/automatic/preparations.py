"""Which preparations are worth trying on a table."""

import numpy as np

from engine.core.arrays import Ints
from engine.core.dataset import Dataset
from engine.core.parameters import AUTO, Settings
from engine.core.spectra import spectral_positions
from engine.preparation.compositions import parts_of_a_whole
from engine.preparation.correlations import MOST_TERMS

SEARCHED = ("transform", "scale", "estimate", "decorrelate")
_UNEQUAL = 3
_SPECTRAL = ("snv", "snv_derivative1", "snv_derivative2", "derivative1")
_LEAST_PARTS = 3


def is_unequal(counts: Ints) -> bool:
    return bool(counts.max() > _UNEQUAL * counts.min())


def plain(counts: Ints, given: Settings) -> dict[str, str | float]:
    """A plane on the features as they are, but for what the user holds. Unequal classes are balanced."""
    usual: dict[str, str | float] = {
        "kernel": "linear",
        "C": 1.0,
        "membership": "none",
        "class_weight": "balanced" if is_unequal(counts) else "none",
        "transform": "none",
        "scale": "standard",
        "estimate": "wide",
        "decorrelate": "off",
    }
    return {name: value if given[name] == AUTO else given[name] for name, value in usual.items()}


def alternatives(dataset: Dataset, given: Settings) -> list[tuple[str, list[str]]]:
    """Each setting that the user does not hold, with its other values. They are tried in this order,
    each on top of the best so far."""
    others = {
        "estimate": [] if dataset.cells.is_crisp else ["all"],
        "transform": _transforms(dataset),
        "scale": ["robust"],
        "decorrelate": ["on"]
        if given["kernel"] != "linear" and 1 < _terms(dataset, given) <= MOST_TERMS
        else [],
    }
    return [(name, values) for name, values in others.items() if given[name] == AUTO]


def _terms(dataset: Dataset, given: Settings) -> int:
    """At most how many terms the features become."""
    each = 2 if given["spread"] == "on" else 1
    return sum(len(source.categories) or each for source in dataset.sources)


def _transforms(dataset: Dataset) -> list[str]:
    if np.isfinite(spectral_positions(dataset.features)).any():
        return list(_SPECTRAL)
    numbers = np.array([not source.categories for source in dataset.sources])
    values = dataset.cells.mode[:, numbers]
    # Concentrations need not add up to a constant: a panel of elements is a part of a whole too.
    if len(parts_of_a_whole(values)) == values.shape[1] >= _LEAST_PARTS and np.mean(values == 0) < 0.2:
        return ["skew", "logratio"]
    return ["skew"]
