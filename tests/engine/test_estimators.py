import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from engine.estimators import BiObjectiveSVC, FuzzySVC, UncertainSVC, pack_triangles
from engine.models.registry import MODELS
from tests.data import blobs, fit

EXCEPTIONS = {"check_class_weight_classifiers": "class_weight is “none” or “balanced”, not a dictionary"}


@pytest.mark.filterwarnings("ignore:.*No boundary does better")
@parametrize_with_checks(
    [UncertainSVC(), FuzzySVC(), FuzzySVC(kernel="rbf"), BiObjectiveSVC()],
    expected_failed_checks=lambda _: EXCEPTIONS,

)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", [UncertainSVC(), FuzzySVC(), BiObjectiveSVC()])
def test_parameters_are_the_models_own(estimator):
    assert estimator.get_params() == MODELS[estimator._model].complete({}) | {"triangles": False}


def test_scores_point_toward_the_second_class_as_in_scikit_learn():
    dataset = blobs()
    points, labels = dataset.cells.mode, np.array(["1", "2"])[dataset.labels]
    ours, oracle = (
        FuzzySVC(membership="none", scale="none").fit(points, labels),
        SVC(kernel="linear", tol=1e-8).fit(points, labels),
    )
    np.testing.assert_allclose(ours.decision_function(points), oracle.decision_function(points), atol=1e-4)
    np.testing.assert_allclose(ours.coef_, oracle.coef_, atol=1e-4)


def test_triangles_pass_through_a_pipeline_and_a_grid_search():
    dataset = blobs(width=1)
    packed = pack_triangles(dataset.cells.low, dataset.cells.mode, dataset.cells.high)
    search = GridSearchCV(
        Pipeline([("svm", UncertainSVC(triangles=True))]), {"svm__alpha": [0.1, 0.3]}, error_score="raise"
    )
    best = search.fit(packed, dataset.labels).best_estimator_["svm"]
    np.testing.assert_allclose(best.belief(packed), fit(dataset, alpha=best.alpha).prediction.belief)
    assert set(best.verdict(packed)) == {0, 1, "undecided"}
    with pytest.raises(ValueError, match="out of order"):
        best.predict(packed[:, ::-1])
