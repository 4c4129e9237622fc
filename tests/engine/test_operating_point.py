from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import roc_curve

from engine.analysis import operating
from engine.core.errors import InputError
from engine.models.training import restate, with_costs
from tests.data import blobs, fit


@pytest.fixture(scope="module")
def result():
    return fit(blobs(600, apart=2.8), "biobjective")


def rates(result):
    """Sensitivity and specificity of the held-out leans."""
    right, members = (
        result.validation.lean == result.held_out.labels,
        result.held_out.labels == result.pairs[0].positive,
    )
    return right[members].mean(), right[~members].mean()


def curve(result):
    positive = result.pairs[0].positive
    false, true, _ = roc_curve(
        result.held_out.labels == positive, result.held_out.scores[:, positive], drop_intermediate=False
    )
    return true, 1 - false


@pytest.mark.parametrize("least", [0.3, 0.8, 0.99, 1.0])
def test_the_costs_give_the_best_point_that_reaches_the_figure(result, least):
    figures = curve(result)
    for asked, find in enumerate((operating.point_for_sensitivity, operating.point_for_specificity)):
        point = find(result, least)
        reached = rates(with_costs(result, point.costs))
        assert reached[asked] >= least
        assert reached[1 - asked] == pytest.approx(figures[1 - asked][figures[asked] >= least - 1e-9].max())
        assert reached == pytest.approx([each.value for each in point.rates])


def test_a_point_of_the_curve_is_reached_whatever_the_costs_were(result):
    wanted = np.transpose(curve(result))[400]
    point = operating.point_nearest(with_costs(result, {"a": 7.0}), *wanted)
    assert rates(with_costs(result, point.costs)) == pytest.approx(wanted)


def bound(result, confidence):
    decided = result.validation.decided(replace(result.decision, confidence=confidence))
    wrong = np.sum(decided & (result.validation.lean != result.held_out.labels))
    return binomtest(wrong, decided.sum(), alternative="less").proportion_ci().high


def test_the_least_confidence_whose_bound_meets_the_share_is_found(result):
    confidence = operating.confidence_for(result, 0.03).confidence
    assert bound(result, confidence) <= 0.03 < bound(result, confidence - 0.001)


def test_a_flawless_small_table_needs_the_299_samples_of_the_binomial_bound():
    small = fit(blobs(60, apart=14), "fuzzy")
    promise, decided = operating.confidence_for(small, 0.01), np.sum(~small.validation.unlike)
    assert promise.confidence is None
    assert 60 + promise.more_samples == pytest.approx(299 * 60 / decided, abs=1.5)
    assert f"{promise.more_samples} more samples" in promise.text


def test_screenings_rates_are_held_out_and_follow_its_level(result):
    rule = result.fitted.rules[0]
    scores, members = result.held_out.scores[:, rule.positive], result.held_out.labels == rule.positive
    for level in (0.1, 0.4):
        found = operating.screening_rates(restate(result, {"lambda_plus": level}))
        flags = scores >= level * rule.extremes[1]
        assert [each.value for each in found] == pytest.approx(
            [flags[members].mean(), 1 - flags[~members].mean()]
        )
    assert operating.screening_rates(fit(blobs(40), "fuzzy")) is None


def test_what_has_no_operating_point_says_why():
    cases = {
        "two classes": fit(blobs(60, classes=3, apart=5), "fuzzy"),
        "confidence above 0": fit(blobs(40), "fuzzy", confidence=0),
        "no better": fit(blobs(60, apart=1e-6), "fuzzy"),
    }
    for cause, result in cases.items():
        with pytest.raises(InputError, match=cause):
            operating.point_for_sensitivity(result, 0.9)
