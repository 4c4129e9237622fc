"""Work that is done in pieces, and work that would not fit in memory."""

from dataclasses import replace

import numpy as np
import pytest

from engine.core import pieces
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
