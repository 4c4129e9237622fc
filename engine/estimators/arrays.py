"""Between scikit-learn's arrays and the engine's values."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.core.arrays import Floats, Ints
from engine.core.triangles import Triangles

_LEAD = 1e-12  # by which a levelled chance stays the greatest


def pack_triangles(low: ArrayLike, mode: ArrayLike, high: ArrayLike) -> Floats:
    """Three arrays (n, p) as the one array (n, 3p) that an estimator with `triangles=True` takes.

    Each feature's low, mode and high stand side by side, as in a CSV file.
    """
    stacked = np.stack([np.asarray(part, dtype=float) for part in (low, mode, high)], axis=-1)
    return stacked.reshape(len(stacked), -1)


def unpack_triangles(packed: Floats) -> Triangles:
    if packed.shape[1] % 3:
        raise ValueError("With triangles=True, X needs three columns for each feature: low, mode and high.")
    low, mode, high = (np.ascontiguousarray(packed[:, part::3]) for part in range(3))
    if (low > mode).any() or (mode > high).any():
        raise ValueError(
            "X has a cell whose low, mode and high are out of order. Was it scaled column by column?"
        )
    return Triangles(low, mode, high)


def is_plain_table(X: object) -> TypeGuard[Floats]:
    """Whether scikit-learn's validation would pass it unchanged. That takes longer than a small fit."""
    if type(X) is not np.ndarray or X.dtype != np.float64 or X.ndim != 2:
        return False
    return X.size > 0 and bool(np.isfinite(X).all())


def is_plain_labels(y: object, rows: int) -> TypeGuard[NDArray[Any]]:
    return type(y) is np.ndarray and y.shape == (rows,) and y.dtype.kind in "biuU"


def feature_names(columns: Sequence[str], triangles: bool) -> tuple[str, ...]:
    """A packed feature is named after its middle column."""
    if triangles:
        return tuple(name.removesuffix("_mode") for name in columns[1::3])
    return tuple(columns)


def per_row(given: ArrayLike, rows: int, name: str) -> Floats:
    """A copy (rows,) of numbers from 0 up. One number stands for every row."""
    values = np.array(given, dtype=float)
    if values.ndim == 0:
        values = np.full(rows, values)
    if values.shape != (rows,):
        raise ValueError(f"{name} must have shape ({rows},), not {values.shape}.")
    if not (np.isfinite(values) & (values >= 0)).all():
        raise ValueError(f"Negative values, NaN and infinity are not allowed in {name}.")
    return values


def weights_by_class(class_weight: Mapping[Any, float], labels: NDArray[Any]) -> Floats:
    """Each row's weight (n,). A class that is not named weighs 1."""
    classes, codes = np.unique(labels, return_inverse=True)
    names = classes.tolist()
    unknown = [name for name in class_weight if name not in names]
    # A fold may lack a class. With some class unnamed as well, a slip of the pen is far likelier.
    if unknown and any(name not in class_weight for name in names):
        raise ValueError(f"class_weight names {unknown}, but the classes are {names}.")
    return per_row([class_weight.get(name, 1.0) for name in names], len(names), "class_weight")[codes]


def levelled(chances: Floats, lean: Ints) -> Floats:
    """Chances (n, classes) whose greatest is the `lean`'s (n,), as scikit-learn expects of `predict_proba`.

    Just beside a boundary another class can be slightly likelier. It and the lean then take their mean,
    and so on down the classes, which is the least change that puts the lean first.
    """
    chances = chances.copy()
    rows = np.flatnonzero(chances.argmax(axis=1) != lean)
    each, others = np.arange(len(rows)), chances[rows]
    own = others[each, lean[rows]]
    others[each, lean[rows]] = 0
    falling = -np.sort(-others, axis=1)
    means = (own[:, None] + falling.cumsum(axis=1)) / np.arange(2, chances.shape[1] + 2)
    level = means.max(axis=1)
    others = np.minimum(others, level[:, None] - _LEAD)
    others[each, lean[rows]] = 1 - others.sum(axis=1)
    chances[rows] = others
    return chances
