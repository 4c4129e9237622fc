import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_iris, load_wine
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from engine.estimators import AutoSVC, BiObjectiveSVC, FuzzySVC, UncertainSVC, pack_triangles
from engine.estimators.arrays import levelled
from engine.models.registry import MODELS
from tests.data import blobs, fit

KINDS = [AutoSVC, UncertainSVC, FuzzySVC, BiObjectiveSVC]


def ordinary(**settings):
    return FuzzySVC(**{"membership": "none", "confidence": 0, **settings})


def excused(estimator):
    if estimator.confidence == 0:
        return {}
    reason = "the chances come from folds, in which a repeated row is more rows and a heavy row is still one"
    return {"check_sample_weight_equivalence_on_dense_data": reason}


@pytest.mark.filterwarnings(
    "ignore::UserWarning"
)  # the checks' tables are mostly noise, and the models say so
@parametrize_with_checks(
    [*(kind() for kind in KINDS), FuzzySVC(kernel="rbf"), ordinary()], expected_failed_checks=excused
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", KINDS)
def test_parameters_are_the_models_own(kind):
    settings = MODELS[kind._model].complete({})
    settings["preparation"] = settings.pop("transform")
    assert kind().get_params() == settings | {"triangles": False}


@pytest.mark.parametrize("names", [["1", "2"], ["yes", "zero"], ["a", "b", "c"], ["case", "control", "yes"]])
def test_scores_and_coefficients_have_the_signs_of_svc(names):
    dataset = blobs(90, 3, len(names))
    points, labels = dataset.cells.mode, np.array(names)[dataset.labels]
    ours = ordinary(scale="none").fit(points, labels)
    oracle = SVC(kernel="linear", tol=1e-8).fit(points, labels)
    np.testing.assert_allclose(ours.decision_function(points), oracle.decision_function(points), atol=1e-3)
    np.testing.assert_allclose(ours.coef_, oracle.coef_, atol=1e-3)
    np.testing.assert_allclose(ours.intercept_, oracle.intercept_, atol=1e-3)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("class_weight", [None, {0: 4.0}, {0: 0.5, 1: 3}])
def test_weights_act_as_in_a_scaler_and_svc(kernel, class_weight):
    dataset = blobs(apart=1.5)
    points, labels = dataset.cells.mode * (1, 30, 0.1), dataset.labels
    weights = np.random.default_rng(0).uniform(0.1, 3, len(labels))
    options = {"kernel": kernel, "gamma": 0.3, "class_weight": class_weight}
    ours = ordinary(**options).fit(points, labels, weights)
    oracle = make_pipeline(StandardScaler(), SVC(tol=1e-8, **options))
    oracle.fit(points, labels, standardscaler__sample_weight=weights, svc__sample_weight=weights)
    np.testing.assert_allclose(ours.decision_function(points), oracle.decision_function(points), atol=5e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_a_row_of_no_weight_is_as_good_as_absent(kind):
    points, labels = load_iris(return_X_y=True)
    kept = (np.arange(150) % 4 > 0) & (labels > 0)
    weighted, without = kind().fit(points, labels, kept), kind().fit(points[kept], labels[kept])
    np.testing.assert_allclose(weighted.predict_proba(points), without.predict_proba(points), atol=1e-6)


@pytest.mark.parametrize(
    ("settings", "arguments", "cause"),
    [
        ({}, {"sample_weight": np.full(150, -1)}, "Negative"),
        ({}, {"sample_weight": np.zeros(150)}, "Every weight is zero"),
        ({}, {"degrees": np.ones(3)}, "degrees must have shape"),
        ({"class_weight": {"setosa": 2}}, {}, "the classes are"),
        ({"gamma": "wide"}, {}, "gamma must be"),
    ],
)
def test_bad_arguments_are_named(settings, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        ordinary(**settings).fit(*load_iris(return_X_y=True), **arguments)


def test_degrees_go_by_keyword_and_follow_their_rows():
    dataset = blobs()
    degrees, weights = np.linspace(0.1, 1, len(dataset)), np.arange(len(dataset)) % 2
    fitted = ordinary(membership="column").fit(dataset.cells.mode, dataset.labels, weights, degrees=degrees)
    np.testing.assert_allclose(fitted.result_.pairs[0].details.memberships, degrees[1::2])


@pytest.mark.parametrize("scale", ["none", "standard"])
def test_gamma_scale_is_that_of_svc(scale):
    points, labels = load_iris(return_X_y=True)
    points = np.column_stack([points, np.ones(150)])
    seen = points if scale == "none" else StandardScaler().fit_transform(points)
    ours = ordinary(kernel="rbf", gamma="scale", scale=scale).fit(points, labels)
    expected = SVC(tol=1e-8).fit(seen, labels).decision_function(seen)
    np.testing.assert_allclose(ours.decision_function(points), expected, atol=2e-3)


def test_a_data_frames_names_reach_the_result():
    table, labels = load_iris(return_X_y=True, as_frame=True)
    result = ordinary().fit(table, labels.rename("species")).result_
    assert (result.fitted.features, result.fitted.class_column) == (tuple(table), "species")
    packed = pd.DataFrame(
        table.iloc[:, [0]].to_numpy() + np.array([-0.1, 0, 0.1]), columns=["x_low", "x_mode", "x_high"]
    )
    assert ordinary(triangles=True).fit(packed, labels).result_.dataset.features == ("x",)


def test_the_callers_arrays_stay_its_own():
    points, labels = load_iris(return_X_y=True)
    fitted = ordinary(kernel="rbf", scale="none").fit(points, labels)
    before, copy = fitted.decision_function(points), points.copy()
    points[:] = 0
    np.testing.assert_array_equal(fitted.decision_function(copy), before)
    np.testing.assert_array_equal(fitted.result_.dataset.cells.mode, copy)


def test_a_new_fit_has_a_new_result():
    points, labels = load_iris(return_X_y=True)
    estimator = ordinary()
    assert [len(estimator.fit(points[:n], labels[:n]).result_.prediction) for n in (100, 150)] == [100, 150]


@pytest.mark.parametrize("kind", KINDS)
def test_held_out_chances_are_good_and_agree_with_the_class(kind):
    points, labels = load_wine(return_X_y=True)
    chances = cross_val_predict(kind(), points, labels, cv=2, method="predict_proba")
    assert log_loss(labels, chances) < 0.3
    np.testing.assert_array_equal(chances.argmax(axis=1), cross_val_predict(kind(), points, labels, cv=2))


@pytest.mark.filterwarnings("ignore::UserWarning")  # late rounds weigh a few rows, and get no plane
@pytest.mark.parametrize("kind", KINDS)
def test_boosting(kind):
    points, labels = load_wine(return_X_y=True)
    boosted = AdaBoostClassifier(kind(), n_estimators=3).fit(points[::2], labels[::2])
    assert boosted.score(points[1::2], labels[1::2]) > 0.85


def test_without_chances():
    assert not hasattr(ordinary(), "predict_proba")
    lonely = FuzzySVC(C=100).fit([[0], [1], [2], [9]], list("aaab"))
    with pytest.warns(UserWarning, match="no verdicts"):
        np.testing.assert_allclose(lonely.predict_proba([[0], [9]]), [[0.75, 0.25], [0.5, 0.5]])


@given(st.lists(st.integers(1, 50), min_size=2, max_size=6), st.integers(0, 5))
def test_levelling_puts_the_lean_first_and_leaves_lesser_classes(sizes, lean):
    before, lean = np.array(sizes) / sum(sizes), lean % len(sizes)
    after = levelled(before[None], np.array([lean]))[0]
    assert after.argmax() == lean
    assert after.sum() == pytest.approx(1)
    np.testing.assert_array_equal(after[before < before[lean]], before[before < before[lean]])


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
