"""How far each feature moves a model's scores.

Let g be the gradient of a score, in standard deviations of the score for one of each term, and R the terms'
correlations. Term j moves the score by gⱼ alone, and by (R·g)ⱼ when those that go with it follow. Its importance
is the larger of the two, as a root mean square over samples and pairs. The second keeps copies of one
measurement from sharing out its credit. The first keeps a term that only corrects another.
"""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats, Frozen, Ints
from engine.core.boundaries import Plane
from engine.core.classifier import Classifier
from engine.core.columns import Column, Sheet
from engine.core.dataset import Dataset
from engine.core.folds import content_order
from engine.core.monitor import SILENT, Monitor
from engine.core.results import Result
from engine.core.scaling import Scaling
from engine.core.threads import single_blas

_MOST_CELLS = 2_000_000
_MOST_ROWS = 10_000
_MOST_GRADIENTS = 600
_MOST_PICKS = 120
_NOISE = 0.02


@dataclass(frozen=True, eq=False)
class Sensitivity(Frozen):
    """Standardised `terms` (m, q) of some training rows, and gradients `slopes` (r, q) in those units.

    `features` (q,) gives each term's feature, of which there are `count`.
    """

    terms: Floats
    slopes: Floats
    features: Ints
    count: int

    def followed(self) -> Floats:
        """(r, q): the gradients when correlated terms follow."""
        return self.slopes @ self.terms.T @ self.terms / len(self.terms)

    def importance(self) -> Floats:
        """(count,), with the largest at 1. A feature has that of its strongest term."""
        by_term = np.maximum(np.linalg.norm(self.slopes, axis=0), np.linalg.norm(self.followed(), axis=0))
        by_feature = np.zeros(self.count)
        np.maximum.at(by_feature, self.features, by_term)
        return by_feature / (by_feature.max() or 1)

    def best_first(self, monitor: Monitor = SILENT) -> Ints:
        """Every feature, in the order in which a lab should add them to its panel.

        Each is the one that tells most about the scores beyond what those before it tell: forward
        selection, by a pivoted Cholesky factor of R. So a copy of a chosen feature comes late.
        """
        count, width = self.terms.shape
        untold, variance = self.followed(), (self.terms**2).mean(axis=0)
        factor, picked = np.zeros((min(width, _MOST_PICKS), width)), list[int]()
        for step in range(len(factor)):
            monitor.check()
            gains = np.einsum("ij,ij->j", untold, untold) / (variance + _NOISE)
            gains[picked] = -1
            term = int(gains.argmax())
            picked.append(term)
            size = np.sqrt(variance[term] + _NOISE)
            factor[step] = (self.terms[:, term] @ self.terms / count - factor[:, term] @ factor) / size
            untold -= np.outer(untold[:, term] / size, factor[step])
            variance = np.maximum(variance - factor[step] ** 2, 0)
        order = [*self.features[picked], *np.argsort(-self.importance(), kind="stable")]
        return np.array(list(dict.fromkeys(order)))


def sensitivity(classifier: Classifier, dataset: Dataset, monitor: Monitor = SILENT) -> Sensitivity:
    """Of a classifier, around the labelled rows that it was trained on. Many rows are sampled."""
    rows = _some_rows(dataset)
    points, labels = classifier.recipe.apply(dataset.cells[rows]).mode, dataset.labels[rows]
    scaling = Scaling.standard(points)
    rules = [rule for rule in classifier.fitted_rules if rule.has_plane]
    rules = rules[:: 1 + len(rules) // _MOST_GRADIENTS]
    slopes = [np.zeros((1, points.shape[1]))]
    for rule in rules:
        monitor.check()
        if isinstance(rule.boundary, Plane):
            gradients, spread = rule.boundary.w[None], rule.boundary.values(points).std()
        else:
            own = points[np.isin(labels, (rule.positive, rule.negative))][
                : max(_MOST_GRADIENTS // len(rules), 8)
            ]
            if not len(own):
                continue
            gradients, spread = rule.boundary.slopes(own, monitor), rule.boundary.values(own, monitor).std()
        if spread > 0:
            slopes.append(gradients * scaling.unit / (spread * np.sqrt(len(gradients))))
    features = classifier.recipe.terms.features
    return Sensitivity(scaling.apply(points), np.vstack(slopes), features, len(classifier.features))


def _some_rows(dataset: Dataset) -> Ints:
    """Labelled rows in a random order. Of a table that is used whole, that is the same however it is sorted."""
    rows = np.flatnonzero(dataset.labels >= 0)
    most = min(_MOST_ROWS, _MOST_CELLS // len(dataset.features))
    if len(rows) > most:
        return np.random.default_rng(0).choice(rows, most, replace=False)
    return rows[content_order(np.nan_to_num(dataset.cells.mode[rows]), dataset.labels[rows], 0)]


def feature_importance(result: Result, monitor: Monitor = SILENT) -> Floats:
    """For each of the user's features, from 0 to 1 and free of units. It trains nothing."""
    with single_blas():
        return sensitivity(result.fitted, result.dataset, monitor).importance()


def importance_sheet(result: Result, monitor: Monitor = SILENT) -> Sheet:
    """`feature` and `importance`, largest first."""
    return ranked_sheet(result.dataset.features, feature_importance(result, monitor))


def ranked_sheet(features: tuple[str, ...], importance: Floats, by_fold: Floats | None = None) -> Sheet:
    """With `by_fold` (folds, features), it also has the least and the most over the folds."""
    columns = [
        Column("feature", np.array(features, dtype=object)),
        Column("importance", importance, "How far the feature moves the score. The strongest has 1."),
    ]
    if by_fold is not None:
        columns += [
            Column("least in a fold", by_fold.min(axis=0)),
            Column("most in a fold", by_fold.max(axis=0)),
        ]
    return Sheet("Importance", tuple(columns)).take(np.argsort(-importance, kind="stable"))
