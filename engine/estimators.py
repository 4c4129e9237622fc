"""The three models as scikit-learn estimators. Parameters are the settings of `penumbra fit --set`."""

import warnings
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from engine.analysis.screening import flagged
from engine.core.arrays import Floats
from engine.core.boundaries import Plane
from engine.core.classifier import UNDECIDED, Prediction
from engine.core.dataset import Dataset
from engine.core.findings import Status
from engine.core.results import Request
from engine.core.triangles import Triangles
from engine.models.training import train


def pack_triangles(low: ArrayLike, mode: ArrayLike, high: ArrayLike) -> Floats:
    """Three arrays (n, p) as the one array (n, 3p) that an estimator with `triangles=True` takes.

    Each feature's low, mode and high stand side by side, as in a CSV file.
    """
    stacked = np.stack([np.asarray(part, dtype=float) for part in (low, mode, high)], axis=-1)
    return stacked.reshape(len(stacked), -1)


class _Estimator(ClassifierMixin, BaseEstimator):
    """After `fit`, `result_` is the engine's whole result. A fit with no plane warns and predicts
    the largest class with belief 0. Any other fit without a usable model raises `ValueError`."""

    _model: ClassVar[str]
    triangles: bool

    def fit(self, X: ArrayLike, y: ArrayLike, degrees: ArrayLike | None = None) -> Self:
        """`degrees` are the row degrees, from 0 to 1, that `membership="column"` uses."""
        points, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("Training needs at least two classes, but y has 1 class.")
        dataset = Dataset.of(self._cells(points), codes, tuple(map(str, self.classes_)))
        if degrees is not None:
            check_consistent_length(points, degrees)
            dataset = replace(dataset, degrees=np.asarray(degrees, dtype=float))
        settings = {name: value for name, value in self.get_params().items() if name != "triangles"}
        settings["class_weight"] = settings["class_weight"] or "none"
        result = train(dataset, Request(self._model, settings, dataset.classes[-1]))
        problems = " ".join(finding.text for finding in result.findings if finding.warning)
        if result.status not in (Status.OK, Status.NO_PLANE):
            raise ValueError(problems)
        if problems:
            warnings.warn(problems, stacklevel=2)
        self.result_ = result
        return self

    def _cells(self, points: Floats) -> Triangles:
        if not self.triangles:
            return Triangles.crisp(points)
        if points.shape[1] % 3:
            raise ValueError(
                "With triangles=True, X needs three columns for each feature: low, mode and high."
            )
        low, mode, high = (np.ascontiguousarray(points[:, part::3]) for part in range(3))
        if (low > mode).any() or (mode > high).any():
            raise ValueError(
                "X has a cell whose low, mode and high are out of order. Was it scaled column by column?"
            )
        return Triangles(low, mode, high)

    def _checked(self, X: ArrayLike) -> Triangles:
        check_is_fitted(self)
        return self._cells(validate_data(self, X, dtype=np.float64, reset=False))

    def _prediction(self, X: ArrayLike) -> Prediction:
        cells = self._checked(X)
        return self.result_.voter.predict(cells)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class that each row leans to."""
        lean = self._prediction(X).lean
        return self.classes_[lean]

    def decision_function(self, X: ArrayLike) -> Floats:
        """Scores (n,), positive toward `classes_[1]`. With more classes, ranks (n, classes)."""
        cells = self._checked(X)
        voter = self.result_.voter
        return (
            voter.scores(cells).mode[:, 0].copy()
            if len(self.classes_) == 2
            else voter.predict(cells).ranks.copy()
        )

    def belief(self, X: ArrayLike) -> Floats:
        """The belief in each row's lean. It covers the measurement's uncertainty only."""
        return self._prediction(X).belief

    def verdict(self, X: ArrayLike) -> NDArray[np.object_]:
        """Each row's class, or "undecided"."""
        prediction = self._prediction(X)
        decided = prediction.decided(self.result_.settings["verdict_alpha"])
        return np.where(decided, self.classes_.astype(object)[prediction.lean], UNDECIDED)

    @property
    def coef_(self) -> Floats:
        """A row of weights for each pair in `result_.pairs`, in the units of X."""
        planes = [rule.boundary for rule in self.result_.voter.rules]
        if not all(isinstance(plane, Plane) for plane in planes):
            raise AttributeError("Only a linear model has coef_.")
        return np.array([plane.w for plane in planes if isinstance(plane, Plane)])

    @property
    def intercept_(self) -> Floats:
        return np.array([rule.boundary.b for rule in self.result_.voter.rules])

    def _keep(self, given: dict[str, Any]) -> None:
        for name in given.keys() - {"self"}:
            setattr(self, name, given[name])


class UncertainSVC(_Estimator):
    """The uncertain-set SVM."""

    _model = "uncertain"

    def __init__(
        self,
        *,
        objective: str = "robust",
        alpha: float | str = "auto",
        C: float = 1.0,
        fitness: str = "exact",
        particles: int = 40,
        iterations: int = 200,
        max_speed: float = 0.5,
        verdict_alpha: float | str = "auto",
        scale: str = "standard",
        class_weight: str | None = "none",
        seed: int = 0,
        triangles: bool = False,
    ) -> None:
        self._keep(locals())


class FuzzySVC(_Estimator):
    """The fuzzy SVM. With `membership="none"` it is the ordinary SVM."""

    _model = "fuzzy"

    def __init__(
        self,
        *,
        membership: str = "hyperplane",
        C: float = 1.0,
        kernel: str = "linear",
        gamma: float | str = "auto",
        degree: int = 3,
        neighbours: int = 9,
        distance_floor: float = 0.5,
        verdict_alpha: float | str = "auto",
        scale: str = "standard",
        class_weight: str | None = "none",
        seed: int = 0,
        triangles: bool = False,
    ) -> None:
        self._keep(locals())


class BiObjectiveSVC(_Estimator):
    """The bi-objective SVM at given weights."""

    _model = "biobjective"

    def __init__(
        self,
        *,
        w2: float = 0.5,
        alpha: float = 1.0,
        kernel: str = "linear",
        gamma: float | str = "auto",
        degree: int = 3,
        membership: str = "none",
        neighbours: int = 9,
        distance_floor: float = 0.5,
        sigma: float = 0.001,
        screening: str = "clear",
        lambda_plus: float = 0.3,
        lambda_minus: float = 0.1,
        verdict_alpha: float | str = "auto",
        scale: str = "standard",
        class_weight: str | None = "none",
        seed: int = 0,
        triangles: bool = False,
    ) -> None:
        self._keep(locals())

    def screen(self, X: ArrayLike, pair: int = 0) -> NDArray[np.bool_]:
        """Which rows screening flags."""
        cells, rule = self._checked(X), self.result_.voter.rules[pair]
        return flagged(rule, rule.boundary.scores(cells).mode, self.result_.settings)
