"""“Decided” means “very likely right”."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

from engine.core.calibration import HeldOut
from engine.core.dataset import Dataset
from engine.core.decision import DecisionRule
from engine.core.errors import InputError
from engine.core.prediction import Reason
from engine.core.results import Request
from engine.core.triangles import Triangles
from engine.models.calibrating import fit_softmax
from engine.models.deciding import with_decision
from engine.models.training import restate, train, with_costs
from tests.data import blobs, crisp, fit


def halves(dataset, rows):
    return dataset.take(np.arange(rows)), dataset.take(np.arange(rows, len(dataset)))


def codes(result):
    return [finding.code for finding in result.findings]


def test_the_chance_is_the_true_one_for_two_normal_classes():
    random = np.random.default_rng(0)
    labels = np.arange(4000) % 2
    result = fit(crisp(random.normal(size=(4000, 1)) + 2 * labels[:, None], labels))
    x = np.linspace(-0.5, 2.5, 13)
    chances = result.fitted.predict(Triangles.crisp(x[:, None])).chances
    np.testing.assert_allclose(chances[:, 1], expit(2 * (x - 1)), atol=0.03)


def test_the_softmax_is_the_optimum_of_its_stated_loss():
    random = np.random.default_rng(1)
    labels, weights = random.integers(3, size=200), random.uniform(0.5, 1.5, 200)
    scores = random.normal(size=(200, 3)) + 1.5 * np.eye(3)[labels]
    targets = np.where(np.eye(3)[labels], 1 - 1 / 102, 1 / 204)

    def loss(at):
        return 0.15 * at[1:] @ at[1:] - weights @ (
            targets * log_softmax(at[0] * scores + at[1:], axis=1)
        ).sum(axis=1)

    found = fit_softmax(HeldOut(np.arange(200), labels, weights, scores, labels))
    np.testing.assert_allclose([found.slope, *found.offsets], minimize(loss, np.zeros(4)).x, atol=2e-3)


@pytest.mark.parametrize(
    ("model", "settings"),
    [("uncertain", {}), ("uncertain", {"kernel": "rbf"}), ("fuzzy", {}), ("biobjective", {"kernel": "rbf"})],
)
@pytest.mark.parametrize("classes", [2, 4])
def test_the_decided_are_as_often_right_as_promised_and_they_are_many(model, settings, classes):
    seen, unseen = halves(blobs(2300, 4, classes, apart=2.5, seed=classes), 300)
    prediction = fit(seen, model, **settings).fitted.predict(unseen.cells)
    wrong = prediction.lean != unseen.labels
    assert wrong.mean() > 0.08
    for level in (0.9, 0.95):
        decided = prediction.decided(DecisionRule(level))
        assert wrong[decided].sum() <= (1 - level) * decided.sum()
    assert prediction.decided(DecisionRule(0.9)).mean() > 0.15


@pytest.mark.parametrize("ratio", [1, 30])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_noise_is_never_decided(ratio, kernel):
    for seed in range(4):
        random = np.random.default_rng(seed)
        result = fit(
            crisp(random.normal(size=(310, 6)), np.arange(310) % (ratio + 1) > 0), kernel=kernel, C=10
        )
        assert (
            not result.fitted.predict(Triangles.crisp(random.normal(size=(200, 6))))
            .decided(result.decision)
            .any()
        )
        assert any(finding.warning for finding in result.findings)


def test_replicates_of_noise_are_never_decided():
    random = np.random.default_rng(0)
    specimens = np.arange(200) // 5
    points = random.normal(size=(40, 8))[specimens] + 0.05 * random.normal(size=(200, 8))
    result = fit(replace(crisp(points, specimens % 2), specimens=specimens), kernel="rbf", C=100)
    assert len(result.sample_prediction) == 40
    assert not result.sample_prediction.decided(result.decision).any()


def test_with_balanced_weights_both_classes_get_verdicts():
    whole = blobs(3000, apart=3)
    rare = np.flatnonzero(whole.labels[:1000] == 1)[:50]
    seen = whole.take(np.append(np.flatnonzero(whole.labels[:1000] == 0), rare))
    unseen = whole.take(np.arange(1000, 3000))
    result = fit(seen, class_weight="balanced")
    prediction = result.fitted.predict(unseen.cells)
    decided = prediction.decided(result.decision)
    assert result.fitted.calibration.shares == pytest.approx([0.5, 0.5])
    assert (np.bincount(prediction.lean[decided]) > 400).all()
    assert np.mean(prediction.lean[decided] != unseen.labels[decided]) < 0.1


def test_a_table_too_small_for_the_confidence_says_what_it_can_reach():
    result = fit(blobs(16, apart=12), confidence=0.99)
    (finding,) = result.findings
    assert (finding.code, result.prediction.decided(result.decision).any()) == (
        "confidence_out_of_reach",
        False,
    )
    lowered = restate(result, finding.remedies[0].settings)
    assert (lowered.findings, lowered.prediction.decided(lowered.decision).any()) == ((), True)


def test_a_class_of_one_row_leaves_leans_and_the_reason():
    dataset = blobs(40, apart=9)
    result = fit(dataset.take((dataset.labels == 0) | (np.arange(40) == dataset.labels.argmax())))
    assert (result.status, codes(result)) == ("ok", ["no_chances"])
    assert (result.prediction.lean == result.dataset.labels).all()
    assert not result.prediction.decided(result.decision).any()


def test_training_rows_show_their_out_of_fold_chance():
    dataset = blobs(80, 30, apart=4)
    result = fit(dataset, kernel="rbf", C=100)
    expected = result.fitted.calibration.chances(result.held_out.scores)
    np.testing.assert_allclose(result.prediction.chances, expected)
    assert result.prediction.chance.min() < 0.5 < result.fitted.predict(dataset.cells).chance.min()


def test_confidence_0_is_the_papers_rule():
    result = fit(blobs(width=0.8), confidence=0, verdict_alpha=0.8)
    prediction = result.prediction
    assert (result.fitted.calibration, np.isnan(prediction.chance).all()) == (None, True)
    assert 0 < prediction.decided(result.decision).sum() < 60
    np.testing.assert_array_equal(prediction.decided(result.decision), prediction.belief >= 0.8)
    with pytest.raises(InputError, match="without chances"):
        with_decision(result.fitted, {"confidence": 0.9})


def test_a_cost_moves_the_plane_to_where_cost_times_chance_is_level():
    dataset = blobs(400, apart=2)
    plain = fit(dataset, positive="b")
    costly = with_costs(plain, {"b": 10})
    missed = [np.sum((each.prediction.lean == 0) & (dataset.labels == 1)) for each in (plain, costly)]
    assert missed[1] < missed[0] / 3
    plane = costly.fitted.plane(0)
    np.testing.assert_array_equal(plane.values(dataset.cells.mode) > 0, costly.prediction.lean == 1)
    np.testing.assert_allclose(costly.pairs[0].scores.mode, plane.values(dataset.cells.mode), atol=1e-9)
    on_it = Triangles.crisp(-plane.b * plane.w[None] / (plane.w @ plane.w))
    assert costly.fitted.predict(on_it).chances[0, 1] == pytest.approx(1 / 11, abs=1e-6)
    np.testing.assert_array_equal(costly.prediction.chances, plain.prediction.chances)
    trained = train(dataset, Request("uncertain", {}, "b", {"b": 10}))
    assert trained.fitted.plane(0).b == pytest.approx(plane.b)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_gross_value_in_any_one_feature_is_unlike_any_class(kernel):
    dataset = blobs(200, 25, apart=5)
    result = fit(dataset, kernel=kernel)
    far = np.where(np.eye(25), np.where(np.arange(25) % 2, -999.0, 40), dataset.cells.mode[:25])
    assert (result.fitted.predict(Triangles.crisp(far)).reasons(result.decision) == Reason.UNLIKE).all()
    culprits = result.fitted.novelty.culprits(result.fitted.recipe, Triangles.crisp(far), dataset.labels[:25])
    np.testing.assert_array_equal(culprits.argmax(axis=1), np.arange(25))


def test_a_broken_correlation_is_unlike_but_its_own_error_bars_excuse_it():
    random = np.random.default_rng(0)
    labels, size = np.arange(2400) % 2, random.normal(size=2400)
    points = np.column_stack(
        [size, size + 0.1 * random.normal(size=2400), random.normal(size=2400) + 4 * labels]
    )
    seen, unseen = halves(crisp(points, labels), 400)
    classifier = fit(seen).fitted
    assert classifier.predict(unseen.cells).unlike.mean() < 0.025
    odd, width = np.array([[1.2, -1.2, 0.0]]), np.array([0, 2, 0])
    assert classifier.predict(Triangles.crisp(odd)).unlike[0]
    assert not classifier.predict(Triangles(odd - width, odd, odd + width)).unlike[0]


def test_a_column_that_varies_only_by_rounding_gets_no_weight():
    dataset = blobs()
    rounding = np.where(dataset.labels, 0.3, np.float32(0.3).item())
    assert (
        fit(crisp(np.column_stack([dataset.cells.mode, rounding]), dataset.labels)).fitted.plane(0).w[-1] == 0
    )


def test_measurements_on_a_large_offset_are_not_rounding():
    dataset = blobs(apart=9)
    result = fit(Dataset.of(dataset.cells.map(lambda part: part + 1e9), dataset.labels, dataset.classes))
    np.testing.assert_array_equal(result.prediction.lean, dataset.labels)


def test_calling_every_row_the_larger_class_is_never_just_ok():
    dataset = blobs(200, apart=1)
    result = fit(dataset.take((dataset.labels == 0) | (np.arange(200) < 20)), kernel="rbf", C=0.1)
    assert (result.findings[0].code, result.findings[0].warning) == ("one_class", True)
    assert {"class_weight": "balanced"} in [remedy.settings for remedy in result.findings[0].remedies]


def test_the_automatic_alpha_stays_at_0_without_a_clear_gain():
    assert [fit(blobs(150, width=0.6, seed=seed), confidence=0).settings["alpha"] for seed in range(6)] == [
        0
    ] * 6
