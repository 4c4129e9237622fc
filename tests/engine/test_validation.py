from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from engine.analysis.folds import make_folds
from engine.analysis.sheets.summaries import evaluation_sheet
from engine.analysis.tuning import tune
from engine.analysis.validation import Protocol, compare
from engine.core.dataset import Missing, freeze
from engine.core.errors import InputError
from engine.core.results import Request
from engine.core.triangles import Triangles
from engine.files.reading.tables import read_table
from engine.models.registry import MODELS
from tests.data import blobs, fit


def test_the_baseline_is_an_svc_pipeline_on_the_same_folds():
    dataset = blobs(150)
    points, y = dataset.cells.mode * (1, 100, 0.01), dataset.labels
    ours, baseline = compare(
        replace(dataset, cells=Triangles.crisp(points)), [Request("fuzzy", {"C": 0.1})], Protocol()
    )
    pipeline = make_pipeline(StandardScaler(), SVC(kernel="linear", C=0.1, tol=1e-8))
    scores = cross_val_predict(
        pipeline, points, y, cv=PredefinedSplit(ours.folds), method="decision_function"
    )
    expected = {
        "accuracy": metrics.accuracy_score(y, scores > 0),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, scores > 0),
        "sensitivity": metrics.recall_score(y, scores > 0),
        "specificity": metrics.recall_score(y, scores > 0, pos_label=0),
        "auc": metrics.roc_auc_score(y, scores),
    }
    assert {name: value for name, (value, _) in baseline.metrics.items()} == pytest.approx(expected)
    by_fold = [np.mean(((scores > 0) == y)[ours.folds == fold]) for fold in range(5)]
    assert baseline.metrics["accuracy"][1] == pytest.approx(np.std(by_fold, ddof=1))
    np.testing.assert_array_equal(baseline.confusion(0.8)[:, :2], metrics.confusion_matrix(y, scores > 0))


@pytest.mark.parametrize("model", MODELS)
def test_a_tested_row_teaches_nothing_about_the_others_in_its_fold(model):
    """Scaling, filling of missing cells, memberships and tuning would each let it."""
    dataset = blobs(60, width=0.3)
    folds, _ = make_folds(dataset, 5, 0)
    wild, holed, *_ = np.flatnonzero(folds == 0)
    rows = np.arange(60)[:, None]
    plain = replace(
        dataset,
        cells=dataset.cells.map(lambda part: np.where((rows == holed) & (np.arange(3) == 0), np.nan, part)),
    )
    changed = replace(plain, cells=plain.cells.map(lambda part: np.where(rows == wild, part + 500, part)))
    before, after = (
        compare(each, [Request(model)], Protocol(tuned=True))[0].prediction for each in (plain, changed)
    )
    same = (folds == 0) & (np.arange(60) != wild)
    np.testing.assert_array_equal(
        [before.ranks[same, 0], before.belief[same]], [after.ranks[same, 0], after.belief[same]]
    )
    assert not np.allclose(before.ranks[folds == 1], after.ranks[folds == 1])


@pytest.mark.parametrize(
    ("model", "settings"),
    [("uncertain", {}), ("fuzzy", {"kernel": "rbf"}), ("biobjective", {"kernel": "rbf"})],
)
def test_shuffled_labels_give_chance_accuracy_even_with_tuning(model, settings):
    scores = []
    for seed in range(3):
        dataset = blobs(100, 8, apart=4, width=0.1, seed=seed)
        shuffled = replace(dataset, labels=np.random.default_rng(seed + 9).permutation(dataset.labels))
        scores.append(
            compare(shuffled, [Request(model, settings)], Protocol(folds=3, tuned=True))[0].metrics[
                "accuracy"
            ][0]
        )
    assert np.mean(scores) == pytest.approx(0.5, abs=0.07)


def test_the_tuning_grid_is_gridsearchcvs():
    dataset = blobs(100)
    tuning = tune(dataset, Request("fuzzy", {"kernel": "rbf", "membership": "none"}))
    grid = {"svc__C": tuning.axes["C"], "svc__gamma": tuning.axes["gamma"]}
    oracle = GridSearchCV(
        make_pipeline(StandardScaler(), SVC(tol=1e-6)), grid, cv=PredefinedSplit(make_folds(dataset, 5, 0)[0])
    )
    expected = oracle.fit(dataset.cells.mode, dataset.labels).cv_results_["mean_test_score"]
    np.testing.assert_allclose(tuning.scores.ravel(), expected, atol=0.0101)
    assert (tuning.axes["C"][0], tuning.axes["C"][-1], tuning.axes["gamma"][-1]) == (
        0.01,
        1000,
        pytest.approx(10),
    )


def test_groups_stay_in_one_fold():
    dataset = replace(blobs(90), groups=np.arange(90) // 3)
    folds, _ = make_folds(dataset, 5, 0)
    assert np.ptp(folds.reshape(30, 3), axis=1).max() == 0
    assert len(set(folds)) == 5


def test_small_classes_are_explained():
    dataset = blobs(60)
    rank = np.cumsum(dataset.labels)
    evaluation = compare(dataset.take((dataset.labels == 0) | (rank <= 3)), [Request("fuzzy")], Protocol())[0]
    assert "“b” has only 3 rows" in evaluation.findings[0].text
    with pytest.raises(InputError, match="“b” has only 1 row"):
        make_folds(dataset.take((dataset.labels == 0) | (rank <= 1)), 5, 0)


def test_a_test_file_is_matched_by_class_name():
    dataset = blobs(120)
    seen, unseen = dataset.take(np.arange(80)), dataset.take(np.arange(80, 120))
    renamed = replace(unseen, classes=("B", "A"), labels=1 - unseen.labels)
    evaluation = compare(seen, [Request("fuzzy")], Protocol(test=renamed))[0]
    assert evaluation.metrics["accuracy"][0] == np.mean(
        fit(seen, "fuzzy").classifier.predict(unseen.cells).lean == unseen.labels
    )


@pytest.mark.parametrize("name", ["wdbc.txt", "water_flow.csv"])
def test_the_uncertain_model_is_within_a_point_and_a_half_of_the_ordinary_one(shared, name):
    both = compare(
        freeze(read_table(shared / "uncertain" / name).table, Missing.DROP),
        [Request("uncertain")],
        Protocol(),
    )
    assert both[0].metrics["accuracy"][0] >= both[1].metrics["accuracy"][0] - 0.015
    assert {"Decided and right", "Decided and wrong"} <= set(evaluation_sheet(both, 0.8)["measure"])
