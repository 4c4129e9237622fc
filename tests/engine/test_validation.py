from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut, PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from engine.analysis.folds import make_folds
from engine.analysis.metrics import lean_measures, spreads
from engine.analysis.permutation import Shuffler, permutation_test
from engine.analysis.protocol import Material
from engine.analysis.tuning import tune
from engine.analysis.validation import Protocol, compare, on_equal_terms
from engine.core.dataset import Missing, freeze
from engine.core.errors import InputError
from engine.core.results import Request
from engine.core.suspects import leave_out_suspects, relabel_suspects
from engine.core.table import clean_table
from engine.core.triangles import Triangles
from engine.files.reading.tables import read_table
from engine.models.registry import MODELS
from tests.data import blobs, crisp, fit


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
    assert {name: each.value for name, each in lean_measures(baseline).items()} == pytest.approx(expected)
    by_fold = [np.mean(((scores > 0) == y)[ours.folds == fold]) for fold in range(5)]
    assert spreads(baseline)["accuracy"] == pytest.approx(np.std(by_fold, ddof=1))
    np.testing.assert_array_equal(baseline.confusion(None)[:, :2], metrics.confusion_matrix(y, scores > 0))


@pytest.mark.parametrize("model", MODELS)
def test_a_tested_row_teaches_nothing_about_the_others_in_its_fold(model):
    """Scaling, filling of missing cells, memberships, chances, tuning and Automatic's choosing would each let it."""
    folds = np.arange(40) % 3  # as groups, since dealt folds follow the rows' values
    dataset = replace(blobs(40, width=0.3), groups=folds)
    wild, holed, *_ = np.flatnonzero(folds == 0)
    rows = np.arange(40)[:, None]
    plain = replace(
        dataset,
        cells=dataset.cells.map(lambda part: np.where((rows == holed) & (np.arange(3) == 0), np.nan, part)),
    )
    changed = replace(plain, cells=plain.cells.map(lambda part: np.where(rows == wild, part + 500, part)))
    before, after = (
        compare(each, [Request(model)], Protocol(2, tuned=True, by_group=True))[0].prediction
        for each in (plain, changed)
    )
    same = (folds == 0) & (np.arange(40) != wild)
    np.testing.assert_array_equal(
        [before.ranks[same, 0], before.belief[same], before.chance[same]],
        [after.ranks[same, 0], after.belief[same], after.chance[same]],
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
            compare(shuffled, [Request(model, {**settings, "confidence": 0})], Protocol(folds=3, tuned=True))[
                0
            ].right.mean()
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
    assert evaluation.right.mean() == np.mean(
        fit(seen, "fuzzy").classifier.predict(unseen.cells).lean == unseen.labels
    )


@pytest.mark.parametrize("name", ["wdbc.txt", "water_flow.csv"])
def test_the_uncertain_model_is_within_a_point_and_a_half_of_the_ordinary_one(shared, name):
    both = compare(
        freeze(read_table(shared / "uncertain" / name).table, Missing.DROP),
        [Request("uncertain")],
        Protocol(),
    )
    assert both[0].right.mean() >= both[1].right.mean() - 0.015


def test_a_tuning_carries_its_labels_and_costs():
    tuning = tune(blobs(40), Request("biobjective"), 2)
    assert tuning.labels == ("Cost of errors C",)
    assert tuning.ticks[0] == pytest.approx([w2 / (1 - w2) for w2 in tuning.axes["w2"]])
    with pytest.raises(InputError, match="nothing to tune"):
        tune(blobs(40), Request("auto"))


def test_compare_all_has_one_kernel_and_one_confidence():
    first = Request("fuzzy", {"kernel": "rbf", "gamma": 2, "confidence": 0.8}, "a", {"a": 3})
    for name, model in MODELS.items():
        other = on_equal_terms(first, Request(name, {"kernel": "linear", "confidence": 0}))
        settings = model.complete(other.settings)
        assert (settings["kernel"], settings["gamma"], settings["confidence"]) == ("rbf", 2, 0.8)
        assert (other.model, other.positive, other.costs) == (name, "a", {"a": 3})


def test_the_baseline_of_automatic_takes_its_kind_of_boundary():
    points = np.random.default_rng(0).normal(size=(100, 2))
    ring = crisp(points, np.hypot(*points.T) > 1.15)
    ours, baseline = compare(ring, [Request("auto")], Protocol(2))
    assert (len(ours.chosen), ours.tuned) == (2, ())
    assert baseline.right.mean() > 0.85


def replicated(specimens=30, readings=4):
    means, of_row = blobs(specimens, apart=3), np.tile(np.arange(specimens), readings)
    noise = np.random.default_rng(1).normal(size=(len(of_row), 3))
    dataset = crisp(means.cells.mode[of_row] + noise, means.labels[of_row])
    return replace(dataset, specimens=of_row)


def test_a_specimen_is_tested_once_at_its_mean():
    dataset, request = replicated(), Request("fuzzy", {"membership": "none", "confidence": 0})
    evaluation = compare(dataset, [request], Protocol())[0]
    means, expected = dataset.cells.mode.reshape(4, 30, 3).mean(axis=0), np.empty(30)
    for fold in range(5):
        seen, held = evaluation.folds[dataset.specimens] != fold, evaluation.folds == fold
        oracle = make_pipeline(StandardScaler(), SVC(kernel="linear", tol=1e-8))
        expected[held] = oracle.fit(dataset.cells.mode[seen], dataset.labels[seen]).predict(means[held])
    np.testing.assert_array_equal(evaluation.prediction.lean, expected)
    exact = binomtest(int(evaluation.right.sum()), 30).proportion_ci()
    assert lean_measures(evaluation)["accuracy"][1:] == pytest.approx(exact)
    on_file = compare(dataset, [request], Protocol(test=replicated(10)))[0]
    assert on_file.sample_count == 10


def test_each_repeat_is_a_cross_validation_of_its_own_and_adds_no_samples():
    dataset, settings = blobs(50, apart=1.5), {"membership": "none", "confidence": 0}
    repeated = compare(dataset, [Request("fuzzy", settings)], Protocol(3, repeats=3))[0]
    third = compare(dataset, [Request("fuzzy", {**settings, "seed": 2})], Protocol(3))[0]
    np.testing.assert_array_equal(repeated.prediction.ranks[100:], third.prediction.ranks)
    assert (repeated.folds[:50] != repeated.folds[100:]).any()
    widths = [np.ptp(lean_measures(each)["accuracy"][1:]) for each in (repeated, third)]
    assert widths[0] > 0.85 * widths[1]


def test_leaving_out_a_group_at_a_time_is_scikit_learns():
    dataset = replace(blobs(70), groups=np.arange(70) % 7)
    baseline = compare(dataset, [Request("fuzzy", {"confidence": 0})], Protocol(by_group=True))[1]
    oracle = make_pipeline(StandardScaler(), SVC(kernel="linear", tol=1e-8))
    expected = cross_val_predict(
        oracle, dataset.cells.mode, dataset.labels, groups=dataset.groups, cv=LeaveOneGroupOut()
    )
    np.testing.assert_array_equal([baseline.prediction.lean, baseline.folds], [expected, dataset.groups])


@pytest.mark.parametrize(
    ("groups", "cause"),
    [
        (None, "role “group”"),
        (np.zeros(20, dtype=int), "only one"),
        (blobs(20).labels, "only one class is left"),
    ],
)
def test_groups_that_cannot_be_left_out_say_why(groups, cause):
    with pytest.raises(InputError, match=cause):
        compare(replace(blobs(20), groups=groups), [Request("fuzzy")], Protocol(by_group=True))


@pytest.mark.parametrize("relabel", [False, True])
def test_acting_on_suspects_does_not_flatter_the_model(relabel):
    dataset, request = blobs(120, apart=1.2), Request("fuzzy", {"membership": "none", "confidence": 0})
    table = clean_table(dataset.cells, dataset.features, dataset.labels, dataset.classes)
    before = compare(dataset, [request], Protocol())[0]
    wrong = np.flatnonzero(~before.right)
    if relabel:
        for code, name in enumerate(table.classes):
            table = relabel_suspects(table, wrong[dataset.labels[wrong] != code], name)
    else:
        table = leave_out_suspects(table, wrong)
    after = compare(Material.of_table(table, None), [request], Protocol())[0]
    np.testing.assert_array_equal([after.labels, after.suspects], [before.labels, ~before.right])
    assert (
        after.right.mean()
        < before.right.mean() + 0.04
        < compare(freeze(table), [request], Protocol())[0].right.mean() - 0.1
    )
    # Training takes the table as the user has made it.
    held = after.folds == 0
    trained = fit(freeze(table, rows=table.used & ~held), "fuzzy", **request.settings)
    np.testing.assert_allclose(
        after.prediction.ranks[held], trained.fitted.predict(dataset.cells[held]).ranks, atol=1e-6
    )


def test_a_test_file_that_repeats_training_rows_is_pointed_out():
    dataset = blobs(40)
    evaluation = compare(dataset, [Request("fuzzy")], Protocol(test=dataset.take(np.arange(7))))[0]
    assert "7 rows of the test file" in evaluation.findings[0].text


def test_the_permutation_test_tells_signal_from_noise():
    request, protocol = Request("fuzzy", {"membership": "none"}), Protocol(2)
    signal, noise = blobs(40, apart=4), blobs(40, apart=1e-6)
    found = permutation_test(Material.of(signal), request, protocol, 19)
    lean = compare(signal, [request], protocol)[0].prediction.lean
    assert found.observed == pytest.approx(metrics.balanced_accuracy_score(signal.labels, lean))
    assert (found.p_value, found.shuffled.mean()) == (1 / 20, pytest.approx(0.5, abs=0.06))
    assert permutation_test(Material.of(noise), request, protocol, 19).p_value > 0.05


def test_shuffling_keeps_specimens_whole_and_stays_within_batches():
    dataset = replicated()
    batches = np.where(dataset.specimens < 20, dataset.specimens // 10, dataset.specimens)
    labels = Shuffler(replace(dataset, groups=batches)).labels(np.random.default_rng(0))
    assert np.ptp(labels.reshape(4, 30), axis=0).max() == 0
    for part in (slice(0, 10), slice(10, 20), slice(20, 30)):
        assert labels[part].sum() == dataset.labels[part].sum()
        assert (labels[part] != dataset.labels[part]).any()
