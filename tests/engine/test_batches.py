"""Batches of SVMs against libsvm, whichever route each task takes."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.svm import SVC

from engine.core import threads
from engine.core.errors import CancelledError
from engine.core.kernels import Kernel
from engine.core.monitor import SILENT, Monitor
from engine.solvers.batch import Task, score_batch, solve_batch
from tests.data import blobs
from tests.engine.test_solvers import dual, primal

COSTS = [0.03, 1.0, 8.0]
SHAPES = [(45, 2), (60, 90), (300, 30), (1500, 3), (1400, 60)]


def batch(rows, features, folds=2):
    dataset, random = blobs(rows, features, 3, apart=1.5), np.random.default_rng(0)
    labels, fold = dataset.labels, random.permutation(rows) % 4
    tasks, tested = [], []
    for held in range(folds):
        for first, second in combinations(range(3), 2):
            kept = np.flatnonzero(np.isin(labels, (first, second)) & (fold != held))
            tasks.append(
                Task(kept, np.where(labels[kept] == first, 1.0, -1.0), random.uniform(0.2, 1, len(kept)))
            )
            tested.append(np.flatnonzero(fold == held))
    return dataset.cells.mode + 0.5, tasks, tested


def oracle(points, task, kernel, cost):
    svc = SVC(kernel=kernel.name, gamma=kernel.gamma, coef0=1, C=cost, tol=1e-8)
    return svc.fit(points[task.rows], task.signs, task.weights)


@pytest.mark.parametrize("name", ["linear", "rbf", "poly"])
@pytest.mark.parametrize(("rows", "features"), SHAPES)
def test_batches_agree_with_libsvm(name, rows, features):
    (points, tasks, tested), kernel = batch(rows, features), Kernel(name, 0.5 / features)
    paths = solve_batch(points, kernel, tasks, COSTS, SILENT)
    scores = score_batch(points, kernel, tasks, tested, COSTS, SILENT)
    task, own = tasks[4], points[tasks[4].rows]
    # libsvm takes minutes over a long table's plane at a high C.
    for cost, ours, rough in zip(COSTS[: 2 if rows > 1000 else 3], paths[4], scores[4], strict=False):
        expected, boundary = oracle(points, task, kernel, cost), ours.boundary
        assert ours.converged
        if kernel.is_linear:
            value = primal(own, task.signs, cost * task.weights, boundary.w, boundary.b)
            best = primal(own, task.signs, cost * task.weights, expected.coef_[0], expected.intercept_[0])
            assert value <= best * (1 + 1e-6)
        else:
            value = dual(kernel, boundary.vectors, boundary.coefficients)
            assert value >= dual(kernel, expected.support_vectors_, expected.dual_coef_[0]) * (1 - 1e-5)
        assert ours.objective == pytest.approx(value, rel=1e-7)
        np.testing.assert_allclose(ours.margins, task.signs * boundary.values(own), atol=1e-7)
        exact = expected.decision_function(points[tested[4]])
        assert np.std(rough - exact) < 0.04 * np.std(exact)
        assert abs(np.mean(rough - exact)) < 0.05


@pytest.mark.parametrize("kernel", [Kernel(), Kernel("rbf", 0.03)])
@pytest.mark.parametrize(("rows", "features"), [(300, 30), (1400, 60)])
def test_results_do_not_depend_on_the_number_of_cores(monkeypatch, kernel, rows, features):
    points, tasks, tested = batch(rows, features)
    found = []
    for cores in (1, 3):
        monkeypatch.setattr(threads, "CORES", cores)
        margins = [path[-1].margins for path in solve_batch(points, kernel, tasks, COSTS, SILENT)]
        scores = score_batch(points, kernel, tasks, tested, COSTS, SILENT)
        found.append(np.concatenate([*margins, *map(np.ravel, scores)]))
    np.testing.assert_array_equal(*found)


@pytest.mark.parametrize("kernel", [Kernel(), Kernel("rbf", 0.3), Kernel("poly", 1.0)])
@pytest.mark.parametrize("size", [0, 1e6, 1e100])
@pytest.mark.parametrize(("rows", "features"), [(45, 2), (60, 90), (1500, 3)])
def test_hopeless_points_still_get_finite_scores(kernel, size, rows, features):
    points, tasks, tested = batch(rows, features, folds=1)
    with np.errstate(all="ignore"):
        scores = score_batch(points * size, kernel, tasks, tested, [1.0, 1e6], SILENT)
    assert [part.shape for part in scores] == [(2, len(rows)) for rows in tested]
    assert np.isfinite(scores).all()


@pytest.mark.parametrize("kernel", [Kernel(), Kernel("rbf", 0.3)])
@pytest.mark.parametrize("features", [3, 90])
def test_rows_of_no_weight_are_left_out_but_get_margins(kernel, features):
    points, (task, *_), _ = batch(120, features)
    used = np.arange(len(task.rows)) % 3 > 0
    both = [
        Task(task.rows, task.signs, task.weights * used),
        Task(*(part[used] for part in vars(task).values())),
    ]
    [padded], [plain] = solve_batch(points, kernel, both, [2.0], SILENT)
    np.testing.assert_allclose(
        padded.margins, task.signs * plain.boundary.values(points[task.rows]), atol=1e-5
    )


@pytest.mark.parametrize("kernel", [Kernel(), Kernel("rbf", 0.3)])
@pytest.mark.parametrize("rows", [450, 3000])
def test_a_batch_can_be_stopped_half_way(kernel, rows):
    (points, tasks, tested), seen = batch(rows, 3, folds=4), []
    monitor = Monitor(lambda: len(seen) >= 2, lambda fraction, _: seen.append(fraction))
    with pytest.raises(CancelledError):
        score_batch(points, kernel, tasks, tested, COSTS, monitor)


@pytest.mark.parametrize(("rows", "features"), [(90, 4), (300, 90)])
def test_features_of_very_different_sizes_still_get_good_planes(rows, features):
    points, tasks, tested = batch(rows, features, folds=1)
    points = points * np.geomspace(1, 1e5, features)
    [[ours], *_] = solve_batch(points, Kernel(), tasks, [1.0], SILENT)
    [[rough], *_] = score_batch(points, Kernel(), tasks, tested, [1.0], SILENT)
    own, signs = points[tasks[0].rows], tasks[0].signs
    assert ours.converged
    assert (
        primal(own, signs, tasks[0].weights, ours.boundary.w, ours.boundary.b)
        <= ours.dual * (1 + 1e-5) + 1e-9
    )
    assert np.corrcoef(rough, ours.boundary.values(points[tested[0]]))[0, 1] > 0.98
