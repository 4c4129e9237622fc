"""The one fold maker."""

from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from engine.core.folds import deal_folds, families
from tests.data import blobs, crisp, fit


@given(st.integers(0, 10_000))
def test_families_are_whatever_groups_specimens_ids_and_copies_link(seed):
    random = np.random.default_rng(seed)
    copies, groups, specimens, ids = random.integers(200, size=(4, 60))
    dataset = replace(
        blobs(200).take(copies),
        groups=groups,
        specimens=specimens,
        ids=np.array([f"s{each}" for each in ids], dtype=object),
    )
    links = sum(np.equal.outer(each, each) for each in (copies, groups, specimens, ids))
    expected, found = connected_components(coo_array(links))[1], families(dataset, seed)
    np.testing.assert_array_equal(np.equal.outer(found, found), np.equal.outer(expected, expected))
    folds = deal_folds(dataset.labels, found)
    assert np.equal.outer(folds, folds)[links > 0].all()


def test_folds_are_stratified_and_depend_on_the_seed_but_not_on_order_or_units():
    dataset, order = blobs(103, classes=3), np.random.default_rng(0).permutation(103)

    def folds(rows, seed=0):
        return deal_folds(rows.labels, families(rows, seed))

    counts = np.bincount(folds(dataset) * 3 + dataset.labels).reshape(5, 3)
    assert np.ptp(counts, axis=0).max() == np.ptp(counts.sum(axis=1)) == 1
    moved = replace(dataset, cells=dataset.cells.map(lambda part: 1000 * part + 3)).take(order)
    np.testing.assert_array_equal(folds(moved), folds(dataset)[order])
    assert np.mean(folds(dataset, 1) == folds(dataset)) < 0.4


def test_rows_of_a_few_levels_are_not_held_out_level_by_level():
    dataset = crisp(np.arange(100)[:, None] % 2, np.arange(100) % 2)
    assert len(np.unique(families(dataset, 0))) == 100


def test_crossfit_finds_flipped_specimens_among_their_own_readings():
    means, codes = blobs(100, 8, apart=5), np.arange(500) // 5
    points = means.cells.mode[codes] + 0.05 * np.random.default_rng(1).normal(size=(500, 8))
    flipped = codes < 10
    dataset = crisp(points, means.labels[codes] ^ flipped)
    apart, together = (
        np.mean(
            fit(each, "fuzzy", membership="crossfit", kernel="rbf", gamma=0.3, confidence=0)
            .pairs[0]
            .details.memberships[flipped]
            < 0.6
        )
        for each in (dataset, replace(dataset, groups=codes))
    )
    assert apart < 0.3 < 0.5 < together
