"""What all the estimators share."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, validate_data

from engine.core.arrays import Floats
from engine.core.classifier import Classifier
from engine.core.dataset import Dataset
from engine.core.findings import Status
from engine.core.parameters import Settings
from engine.core.prediction import UNDECIDED
from engine.core.results import Request, Result
from engine.core.triangles import Triangles
from engine.estimators import arrays
from engine.models import training
from engine.models.assessing import assess
from engine.models.pairwise import Training
from engine.models.registry import FUZZY
from engine.preparation.registry import step_parameters

ClassWeight = str | Mapping[Any, float] | None
# These concern only the methods that use chances, so it is those that warn of them.
_ABOUT_CHANCES = ("no_chances", "no_better_than_chance")


def _has_chances(estimator: "Estimator") -> bool:
    if estimator.confidence == 0:
        raise AttributeError("With confidence=0 no chances are worked out, so there is no predict_proba.")
    return True


@dataclass(kw_only=True, eq=False, repr=False)
class Estimator(ClassifierMixin, BaseEstimator):
    """A fit with no plane warns, and predicts the largest class with belief 0. Any other fit without a
    usable model raises `ValueError`.

    `preparation` is the setting `transform`, a name that would make scikit-learn take this for a transformer.
    """

    _model: ClassVar[str]

    kernel: str = "linear"
    gamma: float | str = "auto"
    degree: int = 3
    confidence: float = 0.9
    verdict_alpha: float | str = "auto"
    class_weight: ClassWeight = "none"
    preparation: str = "none"
    scale: str = "standard"
    decorrelate: str = "off"
    spread: str = "off"
    spectrum_from: float | str = "auto"
    spectrum_to: float | str = "auto"
    window: int = 11
    estimate: str = "blanks"
    seed: int = 0
    triangles: bool = False

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        degrees: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """`sample_weight` (n,) multiplies each row's C, and a row of weight 0 is left out.

        `degrees` (n,), from 0 to 1, are for `membership="column"`. Rows with the same value in
        `groups` (n,) stay together in the folds that the chances and Automatic's choice come from.
        """
        points, labels = self._validated(X, y)
        dataset, classes = self._dataset(points, labels, sample_weight)
        kept = dataset.keys
        if isinstance(name := getattr(y, "name", None), str):
            dataset = replace(dataset, class_column=name)
        if degrees is not None:
            dataset = replace(dataset, degrees=arrays.per_row(degrees, len(points), "degrees")[kept])
        if groups is not None:
            check_consistent_length(points, groups)
            dataset = replace(dataset, groups=np.unique(np.asarray(groups), return_inverse=True)[1][kept])
        result = training.fit(dataset, Request(self._model, self._settings(dataset), dataset.classes[-1]))
        problems = _warnings(result, about_chances=False)
        if result.status not in (Status.OK, Status.NO_PLANE):
            raise ValueError(problems)
        if problems:
            warnings.warn(problems, stacklevel=2)
        self.classes_, self._fit = classes, result
        self.__dict__.pop("result_", None)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class (n,) that each row leans to."""
        cells = self._cells(X)
        return self.classes_[self._classifier.lean(cells)]

    def decision_function(self, X: ArrayLike) -> Floats:
        """Scores (n,), positive toward `classes_[1]`. With more classes, ranks (n, classes)."""
        cells = self._cells(X)
        scores = self._classifier.values(cells)
        return scores[:, 0] if len(self.classes_) == 2 else self._classifier.ballot.ranks(scores)

    @available_if(_has_chances)
    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each class's chance (n, classes). The greatest is that of the class that `predict` gives."""
        cells = self._cells(X)
        self._warn_about_chances()
        prediction = self._classifier.predict(cells)
        chances = prediction.chances
        if chances is None:  # nothing is known but how common the classes are
            counts = np.bincount(self._fit.dataset.labels, self._fit.dataset.weights)
            chances = np.tile(counts / counts.sum(), (len(cells), 1))
        return arrays.levelled(chances, prediction.lean)

    def belief(self, X: ArrayLike) -> Floats:
        """The belief (n,) in each row's lean. It covers the measurement's uncertainty only."""
        cells = self._cells(X)
        return self._classifier.predict(cells).belief

    def verdict(self, X: ArrayLike) -> NDArray[np.object_]:
        """Each row's class, or "undecided" (n,)."""
        cells = self._cells(X)
        self._warn_about_chances()
        prediction = self._classifier.predict(cells)
        decided = prediction.decided(self._classifier.decision)
        return np.where(decided, self.classes_.astype(object)[prediction.lean], UNDECIDED)

    @cached_property
    def result_(self) -> Result:
        """The engine's whole result. Its verdicts on the training rows are worked out when first asked for."""
        self._require_fitted()
        return assess(self._fit)

    @property
    def coef_(self) -> Floats:
        """Weights (pairs, features) in the units of X, or of its prepared columns. Signs are those of `SVC`."""
        classifier = self._classifier
        planes = [classifier.plane(pair) for pair in range(len(classifier.rules))]
        if not classifier.is_linear:
            raise AttributeError("Only a linear model has coef_.")
        return self._signs()[:, None] * [plane.w for plane in planes if plane is not None]

    @property
    def intercept_(self) -> Floats:
        """(pairs,), with the signs of `coef_`."""
        classifier = self._classifier
        boundaries = [classifier.plane(pair) or rule.boundary for pair, rule in enumerate(classifier.rules)]
        return self._signs() * [boundary.b for boundary in boundaries]

    @property
    def _classifier(self) -> Classifier:
        self._require_fitted()
        return self._fit.fitted

    def _require_fitted(self) -> None:
        if not hasattr(self, "_fit"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def _signs(self) -> Floats:
        """`SVC` scores two classes toward the later one, but each pair of more classes toward the earlier."""
        toward_later = np.array([np.sign(rule.positive - rule.negative) for rule in self._classifier.rules])
        return toward_later * (1.0 if len(self.classes_) == 2 else -1.0)

    def _warn_about_chances(self) -> None:
        if problems := _warnings(self._fit, about_chances=True):
            warnings.warn(problems, stacklevel=3)

    def _validated(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, NDArray[Any]]:
        if arrays.is_plain_table(X) and arrays.is_plain_labels(y, len(X)):
            self.n_features_in_ = X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
            return X, y
        points, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        return points, labels

    def _cells(self, X: ArrayLike) -> Triangles:
        """Of new samples."""
        self._require_fitted()
        has_names = hasattr(self, "feature_names_in_")
        if not has_names and arrays.is_plain_table(X) and X.shape[1] == self.n_features_in_:
            return self._unpacked(X)
        return self._unpacked(validate_data(self, X, dtype=np.float64, reset=False))

    def _unpacked(self, points: Floats) -> Triangles:
        return arrays.unpack_triangles(points) if self.triangles else Triangles.crisp(points)

    def _dataset(
        self, points: Floats, labels: NDArray[Any], sample_weight: ArrayLike | None
    ) -> tuple[Dataset, NDArray[Any]]:
        """The rows that weigh anything, with their places in X as keys, and those rows' classes."""
        classes, codes = np.unique(labels, return_inverse=True)
        # A copy, because the result keeps its rows and the caller may change X.
        dataset = Dataset.of(self._unpacked(points.copy()), codes, tuple(map(str, classes)))
        if hasattr(self, "feature_names_in_"):
            dataset = replace(dataset, features=arrays.feature_names(self.feature_names_in_, self.triangles))
        if sample_weight is not None:
            repeats = arrays.per_row(sample_weight, len(points), "sample_weight")
            dataset = replace(dataset, weights=repeats, repeats=repeats)
        if isinstance(self.class_weight, Mapping):
            weights = arrays.weights_by_class(self.class_weight, labels)
            dataset = replace(dataset, weights=weights if sample_weight is None else weights * repeats)
        if dataset.weights is not None and not dataset.weights.all():
            if not dataset.weights.any():
                raise ValueError("Every weight is zero, so no class is left to train on.")
            dataset = dataset.take(dataset.weights > 0)
            present, codes = np.unique(dataset.labels, return_inverse=True)
            classes = classes[present]
            dataset = replace(dataset, labels=codes, classes=tuple(map(str, classes)))
        if len(classes) < 2:
            raise ValueError("Training needs at least two classes, but y has 1 class.")
        return dataset, classes

    def _settings(self, dataset: Dataset) -> Settings:
        """Without the defaults, which the engine would only have to check."""
        values = ((each, getattr(self, each.name)) for each in fields(self))
        settings = {each.name: value for each, value in values if value is not each.default}
        settings.pop("triangles", None)
        if "preparation" in settings:
            settings["transform"] = settings.pop("preparation")
        if not isinstance(self.class_weight, str):
            settings["class_weight"] = "none"
        if self.gamma == "scale":
            settings["gamma"] = _gamma_by_variance(dataset, settings)
        return settings


def _warnings(result: Result, about_chances: bool) -> str:
    found = (finding for finding in result.findings if (finding.code in _ABOUT_CHANCES) == about_chances)
    return " ".join(finding.text for finding in found if finding.warning)


def _gamma_by_variance(dataset: Dataset, settings: Settings) -> float:
    """scikit-learn's 1 / (features × variance), of the values that the kernel sees."""
    steps = {each.name: settings[each.name] for each in step_parameters() if each.name in settings}
    points = Training(dataset, Request(FUZZY.name, steps)).cells.mode
    limits = FUZZY.parameter("gamma")
    return float(np.clip(1 / (points.shape[1] * (points.var() or 1)), limits.low, limits.high))
