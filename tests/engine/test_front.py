from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

from engine.analysis.compromise import best_compromise, first_shortlist
from engine.analysis.front import result_at, trace_front
from engine.analysis.tuning import validate_front
from engine.core.front import Pin
from engine.core.monitor import Monitor
from engine.core.results import Request
from engine.models.deciding import screening_of
from engine.models.pairwise import Training
from tests.data import blobs, crisp, fit, public


@pytest.fixture
def screening(shared):
    return crisp(*public(shared, "screening51"))


@pytest.mark.parametrize(
    ("alpha", "count", "plane", "slack"),
    [
        (0.25, 10, (0.874608, 1.368127, -6.648842), 8.362704),
        (0.5, 8, (0.978669, 1.759824, -8.017750), 6.136113),
        (1, 6, (1.406673, 2.133203, -10.345005), 4.466824),
    ],
)
def test_screening_reference_table(screening, alpha, count, plane, slack):
    pair = fit(screening, "biobjective", alpha=alpha, scale="none").pairs[0]
    assert pair.support_counts == (count, count)
    assert [*pair.rule.boundary.w, pair.rule.boundary.b] == pytest.approx(plane, abs=3e-4)
    assert pair.details.slack.sum() == pytest.approx(slack, abs=3e-4)


def test_screening_degrees_and_counts(screening, shared):
    result = fit(screening, "biobjective", scale="none")
    pair, published = result.pairs[0], pd.read_csv(shared / "reference/screening51_degrees.csv")
    apart = abs(result.prediction.degree[published.row - 1] - published.published_degree)
    assert published.row[apart > 0.045].tolist() == [19]
    assert result.prediction.degree[18] == pytest.approx(0.339, abs=1e-3)
    assert (pair.scores.mode > 0).sum() == 20
    assert pair.rule.flagged(pair.scores.mode, result.decision.screening).sum() == 14
    assert pair.rule.flagged(pair.scores.mode, screening_of({"screening": "cautious"})).sum() == 20


CASES = {
    "overlapping": blobs(90),
    "separable": blobs(60, apart=9),
    "duplicates": blobs(40).take(np.arange(120) % 40),
    "degrees": replace(blobs(70), degrees=np.linspace(0.05, 1, 70)),
}


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
@pytest.mark.parametrize("name", CASES)
def test_independent_solves_lie_within_the_stated_gap(name, kernel):
    """libsvm's dual value is below the optimum, so the front is at least this close to it."""
    dataset = CASES[name]
    settings = {
        "kernel": kernel,
        "gamma": 0.3,
        "scale": "none",
        "membership": "column" if name == "degrees" else "none",
    }
    front = trace_front(Training(dataset, Request("biobjective", settings)))
    gram = pairwise_kernels(dataset.cells.mode, metric=kernel, filter_params=True, gamma=0.3, coef0=1)
    assert front.gap <= 1.0001e-3
    for cost in 10 ** np.random.default_rng(0).uniform(-3, 3, 50):
        oracle = SVC(kernel="precomputed", C=cost, tol=1e-8).fit(gram, dataset.labels, dataset.degrees)
        beta, rows = oracle.dual_coef_[0], oracle.support_
        optimum = abs(beta).sum() - beta @ gram[np.ix_(rows, rows)] @ beta / 2
        assert -1e-7 <= (front.norms**2 / 2 + cost * front.errors).min() / optimum - 1 <= front.gap + 1e-5


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_point_of_the_front_is_the_fit_at_its_weights(kernel):
    dataset, frames = blobs(900, 3, 3), []
    training = Training(dataset, Request("biobjective", {"kernel": kernel, "alpha": 0.5}))
    front = trace_front(training, 2, (0.01, 30), Monitor(on_frame=frames.append))
    place = len(front.points) // 2
    shown = result_at(training, front, place).pairs[0]
    direct = fit(dataset, "biobjective", kernel=kernel, alpha=0.5, w2=front.points[place].w2).pairs[2]
    np.testing.assert_allclose(shown.scores.mode, direct.scores.mode, atol=0.03)
    assert shown.objective == pytest.approx(direct.objective, rel=3e-4)
    assert [front.where_support(key)[place] for key in front.keys] == shown.details.support.tolist()
    assert len(frames[0].points) < len(frames[-1].points)
    assert 0 < front.knee < len(front.points) - 1
    assert np.nanmax(validate_front(training, front).validated) > 0.6


def test_the_front_of_no_plane_is_one_point():
    dataset = crisp([[-1], [1]] * 6 + [[0]] * 4, [0] * 12 + [1] * 4)
    front = trace_front(Training(dataset, Request("biobjective")))
    assert [(point.norm_squared, point.error) for point in front.points] == [(0, pytest.approx(8))]


def test_the_papers_compromise(screening):
    training = Training(screening, Request("biobjective", {"scale": "none"}))
    best, reason = best_compromise(first_shortlist(training, trace_front(training), 0.5))
    assert (best.alpha, best.support_counts) == (1, (6, 6))
    assert "fewest positive samples (6)" in reason


def test_the_compromise_rule_its_ties_and_its_reverse():
    pins = [
        Pin(1, 0.5, counts, norm, 0, 0, 0)
        for counts, norm in (((3, 9), 1), ((3, 5), 4), ((3, 5), 2), ((4, 2), 9))
    ]
    assert best_compromise(pins)[0] is pins[2]
    assert best_compromise(pins, reverse=True)[0] is pins[3]
    assert best_compromise(pins[3:])[0] is None
