"""Work that is done in pieces, and work that would not fit in memory."""

import threading
from dataclasses import replace

import numpy as np
import pytest

from engine.core import pieces
from engine.core.errors import CancelledError, InputError
from engine.core.monitor import Monitor
from engine.core.triangles import Triangles
from engine.models import assessing, held_out
from tests.data import blobs, crisp, fit


@pytest.mark.parametrize("wild", [30, -30])
def test_one_wild_training_value_is_unlike_any_class_and_does_not_widen_the_limits(wild):
    dataset = blobs(80)
    values = dataset.cells.mode.copy()
    values[2, 2] = wild
    result = fit(crisp(values, dataset.labels))
    assert result.prediction.unlike[2]
    novelty = result.fitted.novelty
    assert abs((novelty.highest if wild > 0 else novelty.lowest)[2]) < 20


@pytest.mark.parametrize("width", [0, 0.4])
def test_the_size_of_the_pieces_changes_nothing(monkeypatch, width):
    dataset = blobs(90, 4, 3, width=width)
    blank = np.zeros(dataset.cells.shape, dtype=bool)
    blank[70, 1] = True
    dataset = replace(dataset, cells=dataset.cells.map(lambda part: np.where(blank, np.nan, np.exp(part))))
    whole = fit(dataset, "fuzzy", transform="skew", estimate="all")
    monkeypatch.setattr(pieces, "_BLOCK_CELLS", 44)
    pieced = fit(dataset, "fuzzy", transform="skew", estimate="all")
    np.testing.assert_allclose(pieced.prediction.chances, whole.prediction.chances, atol=1e-7)
    np.testing.assert_allclose(pieced.estimates, whole.estimates)
    np.testing.assert_allclose(pieced.fitted.novelty.highest, whole.fitted.novelty.highest)
    np.testing.assert_array_equal(pieced.ranges.low, np.nanmin(dataset.cells.low, axis=0))
    np.testing.assert_allclose(pieced.ranges.mode, np.nanmedian(dataset.cells.mode, axis=0))


def test_a_long_table_s_curve_keeps_its_promise_with_thinned_folds(monkeypatch):
    for name, value in (("_CURVE_ROWS", 400), ("_CURVE_ROWS_A_CLASS", 50)):
        monkeypatch.setattr(held_out, name, value)
    monkeypatch.setattr(assessing, "_LONG", 100)
    whole = blobs(9000)
    seen, new = whole.take(np.arange(3000)), whole.take(np.arange(3000, 9000))
    result = fit(seen, kernel="rbf")
    np.testing.assert_allclose(result.pairs[0].scores.mode, result.fitted.values(seen.cells)[:, 0], atol=1e-9)
    assert len(result.held_out.samples) == len(seen)
    prediction = result.fitted.predict(new.cells)
    assert prediction.chance.mean() == pytest.approx(np.mean(prediction.lean == new.labels), abs=0.025)


def test_work_that_would_not_fit_in_memory_is_refused_with_its_estimate():
    labels = np.arange(400_000) % 200
    with pytest.raises(InputError, match=r"400,000 rows .* 200 classes would need about \d+\.\d GB"):
        fit(crisp(np.zeros((400_000, 5)), labels))
    classifier = fit(crisp(np.arange(60.0)[:, None], np.arange(60)), confidence=0).fitted
    with pytest.raises(InputError, match="Classifying 3,000,000 rows among 60 classes would need"):
        classifier.predict(Triangles.crisp(np.broadcast_to(0.0, (3_000_000, 1))))


def test_stop_frees_the_caller_while_a_long_step_still_runs():
    began, may_end, ended = threading.Event(), threading.Event(), []

    def work(monitor):
        ended.append(threading.current_thread())
        began.set()
        may_end.wait(30)
        monitor.check()
        ended.append("not stopped")

    with pytest.raises(CancelledError):
        pieces.stoppable(work, (2_000_000, 25), Monitor(began.is_set))
    assert ended[0].is_alive()
    may_end.set()
    ended[0].join()
    assert len(ended) == 1
    assert pieces.stoppable(lambda _: 7, (2_000_000, 25), Monitor(lambda: False)) == 7


@pytest.mark.parametrize("classes", [2, 3])
def test_tangents_stand_in_only_for_small_errors(classes):
    dataset, random = blobs(200, 4, classes), np.random.default_rng(0)
    boundaries, points = fit(dataset, kernel="rbf", confidence=0).fitted.boundaries, dataset.cells.mode[:40]
    sizes = np.repeat([0.03, 1.0], 20)[:, None, None]
    others = points[:, None] + sizes * random.normal(size=(40, 32, 4))
    exact = boundaries.values(others.reshape(-1, 4)).reshape(40, 32, -1)
    found = boundaries.values_near(points, boundaries.values(points), others, bend=0.005)
    np.testing.assert_allclose(found[20:], exact[20:], atol=1e-10)
    assert 0 < np.abs(found[:20] - exact[:20]).max() < 0.01
