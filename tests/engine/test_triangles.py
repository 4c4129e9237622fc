from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.core.triangles import Triangles, belief, expected_distance
from tests.data import blobs

triangle = st.lists(st.integers(-60, 60), min_size=3, max_size=3).map(
    lambda parts: [part / 10 for part in sorted(parts)]
)


def one(a, b, c):
    return Triangles(*np.array([[a], [b], [c]], dtype=float))


@pytest.mark.parametrize(
    ("parts", "value"), [((1, 2, 5), 2.5), ((-1, 1, 2), 0.875), ((-5, 1, 2), 1.2416666667), ((0, 0, 0), 0)]
)
def test_expected_distance_has_the_reference_values(parts, value):
    assert expected_distance(one(*parts))[0] == pytest.approx(value)


@given(triangle)
def test_expected_distance_is_the_mean_over_cuts_of_nearest_and_furthest(parts):
    a, b, c = parts
    level = (np.arange(20_000) + 0.5) / 20_000
    left, right = a + level * (b - a), c - level * (c - b)
    nearest = np.where(left * right < 0, 0, np.minimum(abs(left), abs(right)))
    assert expected_distance(one(*parts))[0] == pytest.approx(
        np.mean(nearest + np.maximum(abs(left), abs(right))) / 2, abs=1e-6
    )


@given(triangle, st.integers(1, 99))
def test_belief_reaches_alpha_exactly_when_the_constraint_holds(parts, percent):
    alpha = percent / 100 + 0.001234
    assert (belief(one(*parts))[0] >= alpha) == (alpha * parts[0] + (1 - alpha) * parts[1] >= 0)


def test_scores_of_many_planes_span_the_corners_of_each_box():
    cells, planes = blobs(12, 3, width=1).cells, np.random.default_rng(1).normal(size=(4, 5))
    corners = np.array(
        [np.where(pick, cells.high, cells.low) @ planes[:3] + planes[3] for pick in product((0, 1), repeat=3)]
    )
    scores = cells.scores(planes[:3], planes[3])
    np.testing.assert_allclose([scores.low, scores.high], [corners.min(axis=0), corners.max(axis=0)])
