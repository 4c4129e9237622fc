"""The convex solvers against libsvm at a tight tolerance."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import SVC

from engine.analysis.front import trace_front
from engine.core.errors import CancelledError, InputError
from engine.core.kernels import Kernel
from engine.core.monitor import SILENT, Monitor
from engine.core.results import Request
from engine.core.triangles import Triangles
from engine.models.training import prepare
from engine.solvers import feasibility, neighbours
from engine.solvers.dense import factorise, gram
from engine.solvers.neighbours import nearest
from engine.solvers.svm import svm_solver
from tests.data import TWO_CLASS, blobs, crisp, fit, public, standardised


def primal(points, signs, costs, w, b):
    return w @ w / 2 + costs @ np.maximum(0, 1 - signs * (points @ w + b))


def reference_kernel(kernel, x, z=None):
    return pairwise_kernels(
        x, z, kernel.name, filter_params=True, gamma=kernel.gamma, degree=kernel.degree, coef0=1
    )


def dual(kernel, vectors, coefficients):
    return np.abs(coefficients).sum() - coefficients @ reference_kernel(kernel, vectors) @ coefficients / 2


@pytest.mark.parametrize("name", [name for name in TWO_CLASS if name != "banana"])
def test_the_three_models_agree_with_libsvm_on_crisp_data(shared, name):
    points, labels = public(shared, name)
    oracle = SVC(kernel="linear", tol=1e-8).fit(standardised(points), labels)
    signs, costs = np.where(labels == oracle.classes_[1], 1, -1), np.ones(len(labels))
    expected = primal(standardised(points), signs, costs, oracle.coef_[0], oracle.intercept_[0])
    for model, options, factor in (
        ("uncertain", {}, 1),
        ("fuzzy", {"membership": "none"}, 1),
        ("biobjective", {}, 0.5),
    ):
        result = fit(crisp(points, labels), model, oracle.classes_[1], confidence=0, **options)
        pair, plane, deviation = result.pairs[0], result.fitted.plane(0), points.std(axis=0)
        recomputed = primal(
            standardised(points), signs, costs, plane.w * deviation, plane.b + plane.w @ points.mean(axis=0)
        )
        assert recomputed == pytest.approx(expected, rel=1e-5)
        assert pair.objective == pytest.approx(factor * recomputed, rel=1e-9)


def check_kernel(points, signs, kernel, cost, weights):
    oracle = SVC(kernel=kernel.name, gamma=kernel.gamma, coef0=1, C=cost, tol=1e-8).fit(
        points, signs, weights
    )
    ours = svm_solver(points, signs, kernel).solve(cost * weights)
    value = dual(kernel, ours.boundary.vectors, ours.boundary.coefficients)
    assert ours.converged
    assert abs(ours.boundary.coefficients.sum()) < 1e-8 * cost
    assert (ours.multipliers <= cost * weights).all()
    assert value >= dual(kernel, oracle.support_vectors_, oracle.dual_coef_[0]) * (1 - 1e-4)
    assert ours.objective == pytest.approx(value, rel=1e-7)
    np.testing.assert_allclose(ours.margins, signs * oracle.decision_function(points), atol=0.05)


@pytest.mark.parametrize("cost", [0.1, 1, 100])
@pytest.mark.parametrize("name", TWO_CLASS)
def test_rbf_agrees_with_libsvm(shared, name, cost):
    points, labels = public(shared, name)
    signs, kernel = np.where(labels == labels[0], 1.0, -1.0), Kernel("rbf", 1 / points.shape[1])
    for weights in (np.ones(len(signs)), np.random.default_rng(0).uniform(0.01, 1, len(signs))):
        check_kernel(standardised(points), signs, kernel, cost, weights)


@pytest.mark.parametrize("name", ["rbf", "poly"])
@pytest.mark.parametrize(("rows", "features"), [(150, 4), (1200, 4), (1500, 130)])
def test_kernels_agree_with_libsvm_on_generated_data(name, rows, features):
    dataset = blobs(rows, features)
    check_kernel(
        dataset.cells.mode,
        2.0 * dataset.labels - 1,
        Kernel(name, 0.8 / features),
        2,
        np.random.default_rng(0).uniform(0.1, 1, rows),
    )


@settings(max_examples=60)
@given(
    st.sampled_from([4, 40, 900, 4000]),
    st.sampled_from([1, 3, 70]),
    st.sampled_from([0.3, 2, 15]),
    st.sampled_from([1e-3, 1, 1e3]),
    st.booleans(),
    st.integers(0, 99),
)
def test_linear_solutions_carry_their_own_proof(rows, features, apart, cost, rounded, seed):
    """Feasible multipliers whose dual value meets the primal one prove optimality."""
    dataset = blobs(rows, features, apart=apart, seed=seed)
    points, signs = dataset.cells.mode.round(0 if rounded else 9), 2.0 * dataset.labels - 1
    costs = cost * np.random.default_rng(seed).uniform(0.001, 1, rows)
    found = svm_solver(points, signs, Kernel()).solve(costs)
    pull = (found.multipliers * signs) @ (points - points.mean(axis=0))
    assert found.converged
    assert ((found.multipliers >= 0) & (found.multipliers <= costs * (1 + 1e-12))).all()
    assert abs(found.multipliers @ signs) < 1e-4 * found.multipliers.sum()
    value = primal(points, signs, costs, found.boundary.w, found.boundary.b)
    assert found.multipliers.sum() - pull @ pull / 2 == pytest.approx(value, rel=1e-4)


@pytest.mark.parametrize("kernel", [Kernel(), Kernel("rbf", 0.3)])
def test_warm_starts_and_zero_costs_change_nothing(kernel):
    dataset = blobs(1500, 3)
    points, signs, costs = dataset.cells.mode, 2.0 * dataset.labels - 1, 1.0 * (np.arange(1500) >= 300)
    solver = svm_solver(points, signs, kernel)
    near = [solver.solve(0.3 * costs), solver.solve(20 * costs)]
    alone = svm_solver(points[300:], signs[300:], kernel).solve(3 * costs[300:], gap=1e-6)
    for start in (near[:1], near):
        warm = solver.solve(3 * costs, near=start, gap=1e-6)
        assert warm.objective == pytest.approx(alone.objective, rel=2e-6)
        np.testing.assert_allclose(warm.margins, signs * alone.boundary.values(points), atol=0.01)


@pytest.mark.parametrize(("kernel", "rows"), [(Kernel(), 100_000), (Kernel("rbf", 0.3), 2000)])
def test_solvers_report_progress_and_can_be_cancelled(kernel, rows):
    dataset, seen = blobs(rows), []
    solver = svm_solver(dataset.cells.mode, 2.0 * dataset.labels - 1, kernel)
    with pytest.raises(CancelledError):
        solver.solve(np.ones(rows), Monitor(lambda: len(seen) > 2, lambda fraction, _: seen.append(fraction)))
    assert len(seen) == 3


@pytest.mark.parametrize("name", ["vehicle", "segment", "pendigits"])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_many_classes_agree_with_svc(shared, name, kernel):
    points, labels = public(shared, name)
    expected = (
        SVC(kernel=kernel, gamma="auto", break_ties=True)
        .fit(standardised(points), labels)
        .predict(standardised(points))
    )
    result = fit(crisp(points, labels), "fuzzy", membership="none", kernel=kernel, confidence=0)
    assert np.mean(np.array(result.dataset.classes)[result.prediction.lean] == expected) >= 0.995


@pytest.mark.parametrize("classes", [2, 3])
def test_balanced_class_weights_agree_with_svc(classes):
    dataset = blobs(300, 3, classes)
    dataset = dataset.take((dataset.labels > 0) | (np.arange(300) < 50))
    points = dataset.cells.mode
    oracle = SVC(kernel="linear", class_weight="balanced", tol=1e-8).fit(points, dataset.labels)
    result = fit(dataset, class_weight="balanced", scale="none")
    np.testing.assert_allclose(
        [abs(pair.rule.boundary.w) for pair in result.pairs], abs(oracle.coef_), atol=1e-4
    )


@pytest.mark.parametrize("kernel", [Kernel(), Kernel("rbf", 0.05), Kernel("poly", 0.1)])
@pytest.mark.parametrize("features", [3, 20])
def test_neighbours_are_those_of_the_feature_space(kernel, features):
    points, rows = blobs(900, features).cells.mode, np.arange(900)
    values = reference_kernel(kernel, points)
    distances = np.sqrt(np.maximum(values.diagonal()[:, None] + values.diagonal() - 2 * values, 0))
    np.fill_diagonal(distances, np.inf)
    found, measured = nearest(points, rows, rows, 9, kernel, SILENT)
    np.testing.assert_array_equal(found, distances.argsort(axis=1)[:, :9])
    np.testing.assert_allclose(measured, np.sort(distances, axis=1)[:, :9], atol=1e-7)


def test_tiled_products_and_factors_equal_plain_ones():
    vectors = np.random.default_rng(0).normal(size=(900, 1400))
    matrix = gram(vectors, SILENT)
    np.testing.assert_allclose(matrix, vectors @ vectors.T, atol=1e-9)
    np.testing.assert_allclose(
        factorise(matrix.copy(), SILENT)(vectors[:, 0]), np.linalg.solve(matrix, vectors[:, 0]), atol=1e-10
    )


@pytest.mark.parametrize("name", ["rbf", "poly"])
def test_a_curved_boundary_carries_small_uncertainty_to_first_order(name):
    dataset = blobs(40, 2, width=1e-4)
    fitted, cells = fit(dataset, "fuzzy", kernel=name, confidence=0).fitted, dataset.cells
    scores = fitted.scores(cells)
    corners = np.array(
        [fitted.values(Triangles.crisp(np.where(pick, cells.high, cells.low))) for pick in np.ndindex(2, 2)]
    )
    np.testing.assert_allclose(
        [scores.low, scores.high], [corners.min(axis=0), corners.max(axis=0)], atol=3e-7
    )
    assert (scores.high - scores.low).max() > 1e-4


def test_a_linear_programme_that_fails_at_every_tolerance_is_a_message(monkeypatch):
    def overflow(*_, **__):
        raise ArithmeticError

    monkeypatch.setattr(feasibility.solvers, "conelp", overflow)
    dataset = blobs(20)
    with pytest.raises(InputError, match="could not be computed"):
        feasibility.separate(dataset.cells, 2.0 * dataset.labels - 1, 0.5, SILENT)


@pytest.mark.parametrize(
    "kernel", [Kernel("rbf", 0.2), Kernel("rbf", 300.0), Kernel("poly", 0.2, 1), Kernel("poly", 0.2, 7)]
)
@pytest.mark.parametrize("rows", [70, 20_001])  # by numpy, and by the compiled loops
def test_kernel_sums_and_slopes_equal_the_definition(kernel, rows):
    random = np.random.default_rng(0)
    x, z, weights = random.normal(size=(rows, 5)), random.normal(size=(503, 5)), random.normal(size=(503, 3))
    x[-1] = z[0]
    some, step = x[-70:], 1e-6 * np.eye(5)[2]
    expected = reference_kernel(kernel, some, z) @ weights
    close = {"rtol": 1e-10, "atol": 1e-11 * np.abs(expected).max()}
    np.testing.assert_allclose(kernel.weighted_sum(x, z, weights)[-70:], expected, **close)
    np.testing.assert_allclose(kernel.weighted_sum(x, z, weights[:, 0])[-70:], expected[:, 0], **close)
    values, slopes = kernel.sum_and_slopes(x, z, weights[:, 0])
    np.testing.assert_allclose(values[-70:], expected[:, 0], **close)
    rise = (reference_kernel(kernel, some + step, z) - reference_kernel(kernel, some - step, z)) @ weights[
        :, 0
    ]
    np.testing.assert_allclose(slopes[-70:, 2], rise / 2e-6, atol=1e-5 * np.abs(expected).max())


def test_long_tables_get_neighbours_that_are_nearly_the_nearest(monkeypatch):
    points, rows = blobs(8000, 12).cells.mode.copy(), np.arange(8000)
    points[7000:] = points[0]
    exact = NearestNeighbors(n_neighbors=9).fit(points).kneighbors()[0]
    monkeypatch.setattr(neighbours, "_MOST_EXACT_PAIRS", 0)
    found, measured = nearest(points, rows, rows, 9, Kernel(), SILENT)
    np.testing.assert_allclose(measured, np.linalg.norm(points[found] - points[:, None], axis=2), atol=1e-12)
    assert (np.diff(np.sort(np.column_stack([rows, found]), axis=1)) > 0).all()
    assert np.mean(measured[:7000] <= exact[:7000, -1:] + 1e-9) > 0.9
    assert measured.sum() < 1.005 * exact.sum()
    assert not measured[7000:].any()


@pytest.mark.parametrize("rows", [4, 30])
def test_the_front_of_a_wide_table_agrees_with_libsvm(rows):
    dataset = blobs(rows, 20)
    front = trace_front(prepare(dataset, Request("biobjective", {"scale": "none"})))
    for point in front.points[::5]:
        w = SVC(kernel="linear", C=point.cost, tol=1e-9).fit(dataset.cells.mode, dataset.labels).coef_[0]
        assert point.norm_squared == pytest.approx(w @ w, rel=1e-4)
