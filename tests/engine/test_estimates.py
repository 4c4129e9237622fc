"""Best estimates of blank and badly measured cells, and the advice for undecided samples."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.covariance import ledoit_wolf_shrinkage

from engine.analysis.explain import advise
from engine.core.gaussian import Gaussian, shrinkage
from engine.core.monitor import SILENT
from engine.core.prediction import Reason
from engine.core.triangles import Triangles
from tests.data import blobs, crisp, fit


def correlated(rows, seed=0):
    """Two classes in eight features, which share three causes."""
    random = np.random.default_rng(seed)
    labels = np.arange(rows) % 2
    causes = random.normal(size=(rows, 3)) + np.outer(labels, [4.5, 0, 0])
    return crisp(
        causes @ np.random.default_rng(5).normal(size=(3, 8)) + 0.15 * random.normal(size=(rows, 8)), labels
    )


def blanked(cells, share, seed=1):
    blank = np.random.default_rng(seed).random(cells.shape) < share
    return cells.map(lambda part: np.where(blank, np.nan, part))


def noisy(cells, seed=2):
    random = np.random.default_rng(seed)
    errors = 0.3 * np.exp(1.1 * random.normal(size=cells.shape)) * cells.mode.std(axis=0)
    mode = cells.mode + errors * random.normal(size=cells.shape)
    return Triangles(mode - errors, mode, mode + errors)


def test_the_posterior_is_the_textbook_one():
    random = np.random.default_rng(0)
    root, mean, point = random.normal(size=(9, 5)) / 3, random.normal(size=5), random.normal(size=(1, 5))
    covariance, errors = root.T @ root + 0.1 * np.eye(5), np.array([[0, 0.5, 2, np.inf, 0]])
    gaussian = Gaussian.of(mean, root, np.full(5, 0.1))
    gain = covariance @ np.linalg.inv(covariance + np.diag(np.minimum(errors[0], 1e12)))
    posterior = gaussian.posterior(point, errors)
    np.testing.assert_allclose(posterior.mean[0], mean + gain @ (point[0] - mean), atol=1e-9)
    np.testing.assert_allclose(posterior.variances()[0], np.diag(covariance - gain @ covariance), atol=1e-9)
    np.testing.assert_allclose(
        posterior.offsets()[0].var(axis=0), posterior.variances()[0], rtol=1e-6, atol=1e-12
    )
    seen = [0, 1, 2, 4]
    oracle = multivariate_normal(
        mean[seen], (covariance + np.diag(errors[0].clip(max=9)))[np.ix_(seen, seen)]
    )
    assert gaussian.estimate(point, errors)[1][0] == pytest.approx(
        oracle.logpdf(point[0, seen]) + 2 * np.log(2 * np.pi)
    )


@pytest.mark.parametrize("shape", [(50, 6), (8, 30)])
def test_the_shrinkage_is_ledoit_and_wolfs(shape):
    points = np.random.default_rng(0).normal(size=shape) * np.arange(1, shape[1] + 1)
    assert shrinkage(points - points.mean(axis=0)) == pytest.approx(ledoit_wolf_shrinkage(points))


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("spoil", [noisy, lambda cells: blanked(cells, 0.3)], ids=["noise", "blanks"])
def test_estimates_cut_the_errors_and_the_promise_holds(kernel, spoil):
    seen, unseen = correlated(300), correlated(800, seed=1)
    result, cells = fit(seen, kernel=kernel, estimate="wide"), spoil(unseen.cells)
    prediction = result.fitted.predict(cells)
    medians = Triangles.crisp(np.where(np.isnan(cells.mode), result.ranges.mode, cells.mode))
    wrong, decided = prediction.lean != unseen.labels, prediction.decided(result.decision)
    assert wrong.mean() < 0.75 * np.mean(result.fitted.lean(medians) != unseen.labels)
    assert (wrong[decided].mean() < 0.1, decided.mean() > 0.6) == (True, True)


def test_a_blank_is_estimated_along_a_curve():
    x = np.random.default_rng(0).uniform(-2, 2, 600)
    recipe = fit(crisp(np.column_stack([x, x**2]), x > 0), confidence=0).fitted.recipe
    estimates = recipe.estimates(Triangles.crisp(np.array([[-1.5, np.nan], [0.1, np.nan], [1.0, 1.0]])))
    np.testing.assert_allclose(estimates, [[np.nan, 2.25], [np.nan, 0], [np.nan, np.nan]], atol=0.12)


@pytest.mark.parametrize("model", ["fuzzy", "uncertain"])
def test_blanks_in_skewed_columns_cost_no_more_than_medians_do(model):
    whole = correlated(900)
    whole = replace(whole, cells=blanked(whole.cells.map(lambda part: np.exp(part / 2)), 0.1))
    medians = replace(
        whole, cells=whole.cells.map(lambda part: np.where(np.isnan(part), np.nanmedian(part, axis=0), part))
    )
    before, scores = whole.cells.mode.copy(), []
    for dataset in (whole, medians):
        classifier = fit(dataset.take(np.arange(400)), model, confidence=0).fitted
        scores.append(np.mean(classifier.lean(dataset.cells[400:]) == dataset.labels[400:]))
    assert scores[0] >= scores[1]
    np.testing.assert_array_equal(whole.cells.mode, before)


def test_named_models_take_the_lean_at_the_measured_value():
    dataset = correlated(200)
    cells, classifier = noisy(dataset.cells), fit(dataset).fitted
    assert np.isnan(classifier.recipe.estimates(cells)).all()
    np.testing.assert_allclose(
        classifier.values(cells)[:, 0], classifier.plane(0).values(cells.mode), atol=1e-9
    )


def ring(rows, seed):
    points = np.random.default_rng(seed).normal(size=(rows, 3))
    return crisp(points, np.hypot(*points[:, :2].T) > 1.2)


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_a_curved_verdicts_box_does_not_cross(kernel):
    classifier = fit(ring(300, 0), kernel=kernel, C=10, confidence=0, estimate="blanks").fitted
    random = np.random.default_rng(3)
    mode, (below, above) = ring(60, 1).cells.mode, random.exponential(0.4, (2, 60, 3))
    for cells in (Triangles(mode - below, mode, mode + above), blanked(Triangles.crisp(mode), 0.2)):
        belief, prepared = classifier.predict(cells).belief, classifier.recipe.apply(cells)
        places = random.uniform(-0.2, 1.2, (1500, 3)).clip(0, 1)

        def crosses(row, level, prepared=prepared, places=places):
            low, high = prepared[row].cut(level)
            scores = classifier.rules[0].boundary.values(low + (high - low) * places)
            return scores.min() < 0 < scores.max()

        assert not any(crosses(row, 0.98 * level) for row, level in enumerate(belief))
        assert (
            np.mean([crosses(row, min(1.15 * belief[row], 1)) for row in np.flatnonzero(belief < 0.85)]) > 0.9
        )


def narrowed(cells, feature, share):
    keep = np.where(np.arange(cells.shape[1]) == feature[:, None], 1 - share[:, None], 1)
    return Triangles(
        cells.mode - keep * (cells.mode - cells.low),
        cells.mode,
        cells.mode + keep * (cells.high - cells.mode),
    )


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize(
    "rule", [{"confidence": 0, "verdict_alpha": 0.8}, {"confidence": 0.8}], ids=["belief", "chance"]
)
def test_narrow_by_n_percent_comes_true(classes, kernel, rule):
    whole = blobs(400, 3, classes, apart=3, width=1.5)
    seen = whole.take(np.arange(200))
    result = fit(replace(seen, cells=Triangles.crisp(seen.cells.mode)), kernel=kernel, **rule)
    classifier, cells = result.fitted, whole.cells[200:]
    prediction = classifier.predict(cells)
    advice = advise(classifier, cells, prediction, SILENT)
    told = np.flatnonzero(~np.isnan(advice.shrink))
    assert len(told) >= 5
    assert (prediction.reasons(result.decision)[told] == Reason.TOO_UNCERTAIN).all()
    percents = np.array([int(text.split("by ")[1].split("%")[0]) for text in advice.texts[told]])
    for share in (advice.shrink[told], percents / 100):
        assert (
            classifier.predict(narrowed(cells[told], advice.feature[told], share))
            .decided(result.decision)
            .all()
        )
    less = narrowed(cells[told], advice.feature[told], (advice.shrink[told] - 0.05).clip(0))
    assert not classifier.predict(less).decided(result.decision).any()


def test_the_reason_tells_a_close_sample_from_a_badly_measured_one():
    labels = np.arange(400) % 2
    result = fit(crisp(np.random.default_rng(0).normal(size=(400, 2)) + np.outer(labels, [4, 0]), labels))
    mode, width = (
        np.array([[2.0, 0], [2, 0], [1.5, 0], [np.nan, 0], [0, 0]]),
        np.array([[0, 0], [0.02, 0.02], [4, 0.1], [0, 0], [0, 0]]),
    )
    cells = Triangles(mode - width, mode, mode + width)
    prediction = result.fitted.predict(cells)
    close, uncertain = Reason.TOO_CLOSE, Reason.TOO_UNCERTAIN
    assert prediction.reasons(result.decision).tolist() == [close, close, uncertain, uncertain, Reason.NONE]
    advice = advise(result.fitted, cells, prediction, SILENT)
    assert advice.feature.tolist() == [-1, -1, 0, 0, -1]
    assert 0 < advice.half_width[2] < 4
    assert advice.texts[3].startswith("x1 is blank")


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_after_decorrelation_the_belief_is_that_of_the_measured_box(kernel):
    dataset = correlated(200)
    classifier = fit(dataset, kernel=kernel, decorrelate="on", confidence=0, estimate="blanks").fitted
    mode = dataset.cells.mode[:40]
    cells = Triangles(mode - 0.9, mode, mode + 0.6)
    corners = np.array(list(np.ndindex((2,) * 8)))

    def crosses(row, level):
        low, high = cells[row].cut(level)
        scores = classifier.values(Triangles.crisp(np.where(corners, high, low)))
        return scores.min() < 0 < scores.max()

    belief = classifier.predict(cells).belief
    doubtful = np.flatnonzero(belief < 0.9)
    assert not any(crosses(row, 0.98 * level) for row, level in enumerate(belief))
    assert len(doubtful) >= 5
    assert all(crosses(row, 1.1 * belief[row]) for row in doubtful)
