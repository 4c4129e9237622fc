"""Which measurements matter."""

from dataclasses import replace

import numpy as np
import pytest

from engine.analysis.importance.pushes import pushes_of
from engine.analysis.importance.ranking import feature_importance, importance_sheet
from engine.analysis.importance.selection import importance_by_fold, keep_the_best
from engine.core.dataset import Dataset
from engine.core.errors import InputError
from engine.core.results import Request
from engine.core.triangles import Triangles
from engine.models.training import train

SHAPES = {
    "plane": ("linear", lambda x: x[:, 2] - x[:, 5] > 0),
    "ring": ("rbf", lambda x: np.hypot(x[:, 2], x[:, 5]) > 1.18),
}


def trained(values, labels, model="fuzzy", names=None, specimens=None, **settings):
    labels = labels.astype(int)
    dataset = Dataset.of(Triangles.crisp(values), labels, tuple("abcd"[: labels.max() + 1]))
    dataset = replace(dataset, features=names or dataset.features, specimens=specimens)
    plain = {"membership": "none"} if model == "fuzzy" else {}
    return train(dataset, Request(model, {"confidence": 0, **plain, **settings}))


def normal(rows, features, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, features))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(3))
def test_planted_features_are_found_whatever_their_units(shape, seed):
    (kernel, rule), values = SHAPES[shape], normal(400, 8, seed)
    units = np.array([1e6, 1, 1e-5, 3, 1e3, 1e4, 1e-3, 7])
    result = trained(values * units + 5 * units, rule(values), kernel=kernel)
    sheet = importance_sheet(result)
    assert set(sheet["feature"][:2]) == {"x3", "x6"}
    assert sheet["importance"][1] > 2 * sheet["importance"][2]
    unitless = feature_importance(trained(values, rule(values), kernel=kernel))
    np.testing.assert_allclose(feature_importance(result), unitless, atol=0.01)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_best_few_are_the_planted_ones_in_every_fold(shape):
    (kernel, rule), values = SHAPES[shape], normal(300, 8)
    result = trained(values, rule(values), kernel=kernel)
    assert all(set(np.argsort(fold)[-2:]) == {2, 5} for fold in importance_by_fold(result))
    selection = keep_the_best(result)
    assert selection.beats_guessing
    assert set(selection.order[: selection.sizes[selection.suggested]]) == {2, 5}


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_copies_do_not_hide_each_other_and_only_one_is_kept(kernel):
    truth = normal(400, 4)
    values = np.column_stack([truth[:, :1] + 0.05 * normal(400, 10, 1), truth[:, 1:]])
    result = trained(values, truth[:, 0] + 0.6 * truth[:, 1] > 0, kernel=kernel)
    importance = feature_importance(result)
    assert importance[:10].min() > importance[10] > 2 * importance[11:].max()
    assert keep_the_best(result).order[1] == 10


def test_a_feature_that_only_corrects_another_counts():
    signal, drift, noise = normal(300, 3).T
    importance = feature_importance(trained(np.column_stack([signal + 3 * drift, drift, noise]), signal > 0))
    assert importance[1] > 0.8 > 0.1 > importance[2]


@pytest.mark.parametrize("readings", [1, 4])
def test_on_noise_keeping_the_best_reports_chance(readings):
    """Chosen on all rows, ten of these features would seem to get about 15% wrong."""
    errors = []
    for seed in range(3):
        specimens = np.repeat(np.arange(60), readings)
        values = normal(60, 300, seed)[specimens] + 0.1 * normal(len(specimens), 300, seed + 9)
        selection = keep_the_best(
            trained(values, specimens % 2, specimens=specimens if readings > 1 else None)
        )
        assert (selection.beats_guessing, selection.guessing, selection.samples) == (False, 0.5, 60)
        errors.append(selection.errors.mean())
    assert np.mean(errors) == pytest.approx(0.5, abs=0.07)


def test_a_few_points_of_a_spectrum_are_tried_without_the_rest():
    labels, axis = np.arange(60) % 3, np.arange(40)
    values = 5 + 0.1 * normal(60, 40) + labels[:, None] * np.exp(-((axis - 25) ** 2) / 2)
    result = trained(values, labels, names=tuple(map(str, 900 + axis)), transform="snv_smooth", window=5)
    assert abs(feature_importance(result).argmax() - 25) <= 1
    selection = keep_the_best(result)
    assert selection.order[0] == 25
    assert selection.errors[0] < 0.05


def test_a_cost_tuned_on_many_features_does_not_smother_a_few():
    labels = (np.arange(60) % 3 == 0).astype(int)
    values = 4 * labels[:, None] + normal(60, 200)
    result = train(Dataset.of(Triangles.crisp(values), labels, ("a", "b")), Request("auto"))
    assert keep_the_best(result).errors[1] < 0.1


def test_a_class_of_one_row_is_named():
    with pytest.raises(InputError, match="“c” has too few"):
        keep_the_best(trained(normal(21, 3), np.append(np.arange(20) % 2, 2)))


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
def test_pushes_add_up_to_the_score_against_the_nearest_rival(kernel):
    values = normal(150, 4)
    result = trained(values * [1, 100, 1, 1], (values[:, 1] > -0.5) * 1 + (values[:, 1] > 0.5), kernel=kernel)
    for row in (values[:, 1].argmin(), values[:, 1].argmax()):
        cells = result.dataset.cells[[row]]
        pushes = pushes_of(result, cells)
        worst = result.fitted.ballot.worst_scores(result.fitted.values(cells))[0]
        assert pushes.lean == result.prediction.lean[row]
        assert pushes.start + pushes.amounts.sum() == pytest.approx(worst[pushes.lean], abs=1e-4)
        assert pushes.amounts.argmax() == 1
