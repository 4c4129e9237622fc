import logging
import threading

import clarabel
import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog

from engine.core.dataset import Dataset, freeze
from engine.core.triangles import Triangles, expected_distance
from engine.files.reading.tables import read_table
from tests.data import blobs, crisp, fit, iris24, public

REFERENCES = [
    ("hard", 0.3, 0.407883, (-0.634839, 0.772644), 1.091700),
    ("hard", 0.4, 0.388679, (-0.471843, 0.881683), -0.208918),
    ("hard", 0.45, 0.339172, (-0.295624, 0.955304), -1.489443),
    ("soft", 0.7, -0.579712, (-0.148634, 0.988892), -2.344907),
    ("soft", 0.8, -1.193809, (-0.109743, 0.993960), -2.466388),
    ("soft", 0.9, -1.909671, (-0.070163, 0.997536), -2.721189),
    ("robust", 0.3, 5.552784, (-0.844236, 2.208183), -2.304552),
    ("robust", 0.8, 18.315253, (0, 1.798561), -5.956834),
]


@pytest.mark.parametrize(("objective", "alpha", "value", "w", "b"), REFERENCES)
def test_reference_table_for_fifty_seeds(objective, alpha, value, w, b):
    for seed in range(50):
        pair = fit(iris24(), objective=objective, alpha=alpha, scale="none", seed=seed).pairs[0]
        assert pair.objective == pytest.approx(value, abs=1e-5)
        assert [*pair.rule.boundary.w, pair.rule.boundary.b] == pytest.approx([*w, b], abs=1e-4)


def test_hard_is_infeasible_at_the_papers_alpha_and_its_remedy_works():
    result = fit(iris24(), objective="hard", alpha=0.7, scale="none")
    finding = result.findings[0]
    assert (result.status, result.classifier) == ("infeasible", None)
    assert result.pairs[0].max_alpha == pytest.approx(0.475239, abs=1e-6)
    assert "0.4752" in finding.text
    assert fit(iris24().take(np.array(finding.rows)), objective="hard", alpha=0.48).status == "infeasible"
    remedied = fit(iris24(), objective="hard", scale="none", **finding.remedies[0].settings)
    assert remedied.prediction.belief.min() >= 0.4752


def worst_corner_rows(dataset, alpha):
    y = np.where(dataset.labels == 1, 1.0, -1.0)[:, None]
    cells = dataset.cells
    low, high = alpha * cells.low + (1 - alpha) * cells.mode, alpha * cells.high + (1 - alpha) * cells.mode
    return np.hstack([np.where(y > 0, low, -high), np.where(y > 0, -high, low), y])


@pytest.mark.parametrize("seed", range(6))
def test_largest_alpha_agrees_with_highs(seed):
    dataset = blobs(400, 4, apart=8, width=4, seed=seed)
    limit = fit(dataset, objective="hard", alpha=1).pairs[0].max_alpha
    for alpha, status in ((limit - 1e-4, 0), (limit + 1e-4, 2)):
        rows = worst_corner_rows(dataset, alpha)
        assert (
            linprog(np.zeros(9), -rows, -np.ones(400), bounds=[(0, None)] * 8 + [(None, None)]).status
            == status
        )


def test_overlapping_modes_have_no_feasible_alpha():
    result = fit(blobs(width=0.1, apart=1), objective="hard")
    assert (result.status, result.pairs[0].max_alpha) == ("infeasible", None)
    assert result.findings[0].rows


@pytest.mark.parametrize(("rows", "features"), [(80, 3), (30, 40), (2500, 6)])
def test_robust_agrees_with_clarabel(rows, features):
    dataset = blobs(rows, features, width=0.4)
    a, k = worst_corner_rows(dataset, 0.7), 2 * features
    difference = np.hstack([np.eye(features), -np.eye(features)])
    quadratic = sparse.block_diag([difference.T @ difference, sparse.csc_matrix((rows + 1, rows + 1))])
    signs = sparse.eye(k + 1 + rows).tocsr()[np.r_[:k, k + 1 : k + 1 + rows]]
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    oracle = clarabel.DefaultSolver(
        sparse.triu(quadratic).tocsc(),
        np.r_[np.zeros(k + 1), np.full(rows, 2.0)],
        -sparse.vstack([sparse.hstack([a, sparse.eye(rows)]), signs]).tocsc(),
        np.r_[-np.ones(rows), np.zeros(k + rows)],
        [clarabel.NonnegativeConeT(2 * rows + k)],
        settings,
    ).solve()
    assert fit(dataset, alpha=0.7, C=2, scale="none").pairs[0].objective == pytest.approx(
        oracle.obj_val, rel=1e-6
    )


@pytest.mark.parametrize("seed", range(4))
def test_soft_is_no_worse_than_an_exhaustive_search(seed):
    dataset = blobs(30, 2, apart=3, width=1, seed=seed)
    y = np.where(dataset.labels == 1, 1.0, -1.0)[:, None]
    angle, b = (part.ravel() for part in np.meshgrid(np.linspace(0, 2 * np.pi, 360), np.linspace(-8, 8, 320)))
    scores = dataset.cells.scores(np.array([np.cos(angle), np.sin(angle)]), b).oriented(y)
    values = expected_distance(scores).min(axis=0) - np.maximum(0, -0.8 * scores.low - 0.2 * scores.mode).sum(
        axis=0
    )
    assert (
        values.max() - 1e-9
        <= fit(dataset, objective="soft", scale="none").pairs[0].objective
        < values.max() + 0.1
    )


@pytest.mark.parametrize(("cost", "status"), [(0.05, "unbounded"), (1 / 12, "unbounded"), (0.09, "ok")])
def test_soft_needs_a_high_enough_cost(cost, status):
    result = fit(iris24(), objective="soft", C=cost)
    assert result.status == status
    assert ("0.08333" in result.findings[0].text) == (status == "unbounded")


@pytest.mark.parametrize(("alpha", "fitness"), [(0.7, -0.1753), (0.8, -0.1081), (0.9, -0.0305)])
def test_published_fitness_reaches_its_known_optimum_and_lists_broken_constraints(alpha, fitness):
    runs = [
        fit(iris24(), objective="hard", fitness="published", alpha=alpha, scale="none", seed=seed)
        for seed in range(8)
    ]
    best = min(runs, key=lambda result: result.pairs[0].objective)
    scores = best.pairs[0].scores.oriented(best.pairs[0].signs)
    assert best.pairs[0].objective == pytest.approx(fitness, abs=5e-4)
    assert best.findings[0].rows == tuple(np.flatnonzero(alpha * scores.low + (1 - alpha) * scores.mode < 0))


def test_a_useless_soft_plane_is_pointed_out():
    dataset = blobs(80, 2, apart=2)
    mode = np.column_stack([dataset.cells.mode, dataset.cells.mode.sum(axis=1)])
    result = fit(
        Dataset.of(Triangles(mode - 0.03, mode, mode + 0.03), dataset.labels, dataset.classes),
        objective="soft",
    )
    assert result.findings[0].code == "degenerate"
    assert result.findings[0].remedies[0].settings == {"objective": "robust"}


def test_water_flow_has_no_plane_at_a_high_alpha_but_trains_by_default(shared):
    dataset = freeze(read_table(shared / "uncertain/water_flow.csv").table)
    refused, default = fit(dataset, alpha=0.8), fit(dataset)
    assert (refused.status, refused.prediction) == ("no_plane", None)
    assert {"alpha": "auto"} in [remedy.settings for remedy in refused.findings[0].remedies]
    assert (default.status, default.findings[0].code, default.settings["verdict_alpha"]) == (
        "ok",
        "auto_alpha",
        0,
    )


def test_a_plane_that_avoids_every_uncertain_feature_says_so():
    dataset = blobs(apart=4)
    mode, width = dataset.cells.mode, np.array([0, 0, 9])
    uncertain = Dataset.of(Triangles(mode - width, mode, mode + width), dataset.labels, dataset.classes)
    assert [
        [finding.code for finding in fit(uncertain, alpha=alpha, confidence=0).findings] for alpha in (0.8, 0)
    ] == [
        ["only_crisp"],
        [],
    ]


def test_banana_has_no_plane(shared):
    assert fit(crisp(*public(shared, "banana"))).status == "no_plane"


def test_the_swarm_neither_disturbs_nor_is_disturbed_by_the_global_generator():
    handlers = list(logging.root.handlers)
    np.random.seed(5)
    quiet = fit(iris24(), objective="soft").pairs[0].search
    assert np.random.random() == np.random.RandomState(5).random()
    stop = threading.Event()
    noise = threading.Thread(
        target=lambda: [np.random.random(50) for _ in iter(lambda: stop.wait(1e-5), True)]
    )
    noise.start()
    noisy = fit(iris24(), objective="soft").pairs[0].search
    stop.set()
    noise.join()
    np.testing.assert_array_equal(quiet.particles, noisy.particles)
    assert logging.root.handlers == handlers
    assert (np.diff(quiet.best) <= 0).all()
    assert quiet.best[0] > quiet.best[-1]
