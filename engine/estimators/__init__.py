"""The models as scikit-learn estimators. Their parameters are the settings of `penumbra fit --set`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.estimators.arrays import pack_triangles
from engine.estimators.base import ClassWeight, Estimator

__all__ = ["AutoSVC", "BiObjectiveSVC", "FuzzySVC", "UncertainSVC", "pack_triangles"]


@dataclass(kw_only=True, eq=False, repr=False)
class AutoSVC(Estimator):
    """Automatic. It chooses what is left at "auto", and holds the rest fixed."""

    _model = "auto"

    kernel: str = "auto"
    C: float | str = "auto"
    membership: str = "auto"
    class_weight: ClassWeight = "auto"
    preparation: str = "auto"
    scale: str = "auto"
    decorrelate: str = "auto"
    estimate: str = "auto"

    @property
    def chosen_(self) -> dict[str, Any]:
        """The named `model` that won, and its settings, as `penumbra fit --json` gives them."""
        self._require_fitted()
        assert self._fit.choice is not None
        return {"model": self._fit.choice.chosen.model, **self._fit.choice.chosen.settings}


@dataclass(kw_only=True, eq=False, repr=False)
class UncertainSVC(Estimator):
    """The uncertain-set SVM."""

    _model = "uncertain"

    objective: str = "robust"
    alpha: float | str = "auto"
    C: float = 1.0
    fitness: str = "exact"
    particles: int = 40
    iterations: int = 200
    max_speed: float = 0.5
    estimate: str = "usual"


@dataclass(kw_only=True, eq=False, repr=False)
class FuzzySVC(Estimator):
    """The fuzzy SVM. With `membership="none"` it is the ordinary SVM."""

    _model = "fuzzy"

    membership: str = "hyperplane"
    C: float = 1.0
    neighbours: int = 9
    distance_floor: float = 0.5


@dataclass(kw_only=True, eq=False, repr=False)
class BiObjectiveSVC(Estimator):
    """The bi-objective SVM at given weights."""

    _model = "biobjective"

    w2: float = 0.5
    alpha: float = 1.0
    membership: str = "none"
    neighbours: int = 9
    distance_floor: float = 0.5
    sigma: float = 0.001
    screening: str = "clear"
    lambda_plus: float = 0.3
    lambda_minus: float = 0.1

    def screen(self, X: ArrayLike, pair: int = 0) -> NDArray[np.bool_]:
        """Which rows screening flags (n,), by one of `result_.pairs`."""
        cells, classifier = self._cells(X), self._classifier
        assert classifier.decision.screening is not None
        return classifier.rules[pair].flagged(
            classifier.values(cells)[:, pair], classifier.decision.screening
        )
