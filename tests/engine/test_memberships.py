from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics.pairwise import linear_kernel, rbf_kernel
from sklearn.svm import SVC

from engine.core.errors import InputError
from engine.core.folds import deal_folds
from engine.core.results import Request
from engine.models.pairwise import Training
from tests.data import blobs, crisp, fit


def flipped(rows=200, count=14):
    dataset = blobs(rows, 2, apart=5)
    return replace(dataset, labels=dataset.labels ^ (np.arange(rows) < count))


def by_the_book(gram, y, p=9, floor=0.5, delta=0.001):
    """The five steps, row by row, on the whole kernel matrix."""
    n = len(y)
    distance = np.sqrt(np.maximum(gram.diagonal()[:, None] + gram.diagonal() - 2 * gram, 0))

    def neighbours(i, banned):
        return [j for j in np.argsort(distance[i]) if j != i and j not in banned][:p]

    first = {i for i in range(n) if all(y[neighbours(i, ())] != y[i])}
    near = [neighbours(i, first) for i in range(n)]
    q = np.array([sum(y[near[i]] == y[i]) for i in range(n)])
    noise = np.array([i in first or q[i] / p < min(0.5, np.mean(y == y[i])) for i in range(n)])
    compact = np.array([max(q[i], 1) / p / distance[i, near[i]].mean() for i in range(n)])
    s = np.empty(n)
    for label in (0, 1):
        own, other = (y == label) & ~noise, (y != label) & ~noise
        toward = gram[:, other].mean(axis=1) - gram[:, own].mean(axis=1)
        d = toward - toward[own].mean()
        s1 = floor + (1 - floor) * np.clip(d / d[own].max(), 0, 1)
        s2 = np.where(noise, delta, np.minimum(1, compact / np.median(compact[own])))
        s[y == label] = (s1 * s2)[y == label]
    return s, noise


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_hyperplane_memberships_follow_the_five_steps_and_reach_the_solver(kernel):
    dataset = flipped()
    points, y = dataset.cells.mode, dataset.labels
    expected, noise = by_the_book(
        linear_kernel(points) if kernel == "linear" else rbf_kernel(points, gamma=0.5), y
    )
    pair = fit(dataset, "fuzzy", "b", kernel=kernel, scale="none").pairs[0]
    np.testing.assert_allclose(pair.details.memberships, expected, atol=1e-8)
    np.testing.assert_array_equal(pair.details.suspects != "", noise)
    assert noise[:14].sum() >= 13
    weights = expected / np.where(y, expected[y == 1].mean(), expected[y == 0].mean())
    oracle = SVC(kernel=kernel, gamma=0.5, tol=1e-8).fit(points, y, weights)
    np.testing.assert_allclose(pair.scores.mode, oracle.decision_function(points), atol=1e-3)


def test_at_most_a_third_of_a_class_is_noise():
    dataset = blobs(600, 2, apart=0.01)
    dataset = replace(dataset, labels=(np.arange(600) < 15).astype(int))
    assert (fit(dataset, "fuzzy", kernel="rbf").pairs[0].details.suspects[:15] != "").sum() == 5


def test_crossfit_uses_scores_from_models_that_did_not_see_the_row():
    dataset = flipped()
    points, y = dataset.cells.mode, dataset.labels
    problem = Training(dataset, Request("fuzzy", {"scale": "none"}))[0]
    folds, margins = deal_folds(problem.labels, problem.families()), np.empty(200)
    for fold in range(5):
        oracle = SVC(kernel="linear", class_weight="balanced", tol=1e-8).fit(
            points[folds != fold], y[folds != fold]
        )
        margins[folds == fold] = oracle.decision_function(points[folds == fold]) * (2 * y[folds == fold] - 1)
    details = fit(dataset, "fuzzy", membership="crossfit", scale="none").pairs[0].details
    np.testing.assert_allclose(details.memberships, np.clip(1 + 2 * margins, 0.001, 1), atol=1e-3)
    assert (details.suspects[:14] != "").sum() >= 12


def test_centre_membership_is_lin_and_wangs():
    result = fit(
        crisp([[0], [1], [5], [10], [12]], [0, 0, 0, 1, 1]), "fuzzy", membership="centre", scale="none"
    )
    assert result.pairs[0].details.memberships == pytest.approx(
        [1 - 2 / 3.001, 1 - 1 / 3.001, 1 - 3 / 3.001] + [1 - 1 / 1.001] * 2
    )


def test_a_degree_column_weighs_rows_and_is_checked():
    dataset = replace(blobs(), degrees=np.linspace(0, 1, 60))
    costs = fit(dataset, "biobjective", membership="column", alpha=0.5, w2=0.8).pairs[0].details.costs
    np.testing.assert_allclose(costs, 4 * np.clip(0.5 * dataset.degrees, 0.001, 1))
    with pytest.raises(InputError, match=r"in row 31 it is 1\.01"):
        fit(replace(dataset, degrees=2 * dataset.degrees), "fuzzy", membership="column")
    with pytest.raises(InputError, match="No column holds row degrees"):
        fit(blobs(), "fuzzy", membership="column")
