"""The recipe's steps, and replicates."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import savgol_filter
from scipy.stats import gmean

from engine.core.dataset import Dataset
from engine.core.errors import InputError
from engine.core.sources import FeatureSource
from engine.core.specimens import samples_of
from engine.core.triangles import Triangles
from engine.preparation.registry import restore_step
from engine.preparation.settings import TRANSFORM
from tests.data import blobs, crisp, fit


def recipe_of(dataset, **chosen):
    return fit(dataset, confidence=0, alpha=0, **chosen).fitted.recipe


def spectra(rows=30, points=40, width=0.0):
    random = np.random.default_rng(0)
    labels, axis = np.arange(rows) % 2, np.linspace(0, 1, points)
    peaks = np.exp(-(((axis - 0.4 - 0.05 * labels[:, None]) / 0.1) ** 2))
    mode = (
        2
        + random.uniform(1, 3, (rows, 1)) * peaks
        + random.random((rows, 1))
        + 0.02 * random.normal(size=peaks.shape)
    )
    below, above = width * random.random((2, rows, points))
    dataset = Dataset.of(Triangles(mode - below, mode, mode + above), labels, ("a", "b"))
    return replace(dataset, features=tuple(str(1000 + 4 * place) for place in range(points)))


@pytest.mark.parametrize(("name", "order"), [("smooth", 0), ("derivative1", 1), ("derivative2", 2)])
def test_snv_and_the_filter_are_scipys(name, order):
    dataset = spectra()
    x = dataset.cells.mode
    normalised = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, ddof=1, keepdims=True)
    for transform, source in ((name, x), (f"snv_{name}", normalised)):
        recipe = recipe_of(dataset, transform=transform, scale="none", window=7)
        np.testing.assert_allclose(
            recipe.apply(dataset.cells).mode, savgol_filter(source, 7, 2, order), atol=1e-10
        )


def test_a_range_keeps_only_its_part_of_the_spectrum():
    assert recipe_of(spectra(), spectrum_from=1020, spectrum_to=1040).terms.names == tuple(
        map(str, range(1020, 1041, 4))
    )
    with pytest.raises(InputError, match="runs from 1000 to 1156"):
        recipe_of(spectra(), spectrum_from=5000)
    with pytest.raises(InputError, match="no spectrum"):
        recipe_of(blobs(), transform="snv")


def test_log_ratios_do_not_depend_on_dilution():
    dataset = spectra(points=4)
    recipe, x = recipe_of(dataset, transform="logratio", scale="none"), dataset.cells.mode
    np.testing.assert_allclose(
        recipe.apply(Triangles.crisp(x / 7)).mode, np.log(x / gmean(x, axis=1)[:, None]), atol=1e-12
    )


def test_only_skewed_columns_are_bent_and_the_plane_names_its_terms():
    normal = blobs(300, 3, apart=3)
    x = normal.cells.mode
    points = np.column_stack([x[:, 0] + 50, np.exp(1.5 * x[:, 1]), np.sinh(2 * x[:, 2])])
    classifier = fit(crisp(points, normal.labels), transform="auto", confidence=0).fitted
    first, second, third = classifier.recipe.terms.names
    assert (first, second, third[:9]) == ("x1", "ln(x2)", "asinh(x3/")
    terms = np.column_stack(
        [points[:, 0], np.log(points[:, 1]), np.arcsinh(points[:, 2] / float(third[9:-1]))]
    )
    np.testing.assert_allclose(
        classifier.values(Triangles.crisp(points))[:, 0], classifier.plane(0).values(terms), atol=1e-9
    )


def test_one_wild_value_does_not_ruin_robust_scaling():
    labels = np.arange(200) % 2
    clean = np.random.default_rng(0).normal(size=(200, 3)) + np.outer(labels, [5, 0, 0])
    wild = clean.copy()
    wild[0, 0] = 9999
    standard, robust = (
        np.mean(
            fit(crisp(wild, labels), scale=scale, confidence=0).fitted.lean(Triangles.crisp(clean)) == labels
        )
        for scale in ("standard", "robust")
    )
    assert standard < 0.7 < 0.97 < robust


def test_categories_are_not_numbers_and_an_unseen_one_is_a_blank():
    codes = np.arange(60) % 3
    dataset = crisp(np.column_stack([codes, np.random.default_rng(0).normal(size=60)]), codes == 1)
    dataset = replace(
        dataset, sources=(FeatureSource(categories=("clay", "sand", "silt", "peat")), FeatureSource())
    )
    result = fit(dataset)
    assert result.fitted.recipe.terms.names == ("x1 = clay", "x1 = sand", "x1 = silt", "x2")
    np.testing.assert_array_equal(result.prediction.lean, dataset.labels)
    prediction = result.fitted.predict(Triangles.crisp(np.array([[3, 0.0], [np.nan, 0]])))
    assert prediction.chance[0] == prediction.chance[1] < 0.9


def test_spread_is_evidence_only_when_asked():
    labels, random = np.arange(200) % 2, np.random.default_rng(0)
    mode, width = random.normal(size=(200, 2)), random.uniform(0.1, 0.2, (200, 2)) * (1 + 3 * labels[:, None])
    dataset = Dataset.of(Triangles(mode - width, mode, mode + width), labels, ("a", "b"))
    without, using = (
        np.mean(fit(dataset, kernel="rbf", spread=each).validation.lean == labels) for each in ("off", "on")
    )
    assert without < 0.65 < 0.99 < using


@pytest.mark.parametrize("transform", TRANSFORM.choices)
@settings(max_examples=3)
@given(seed=st.integers(0, 99))
def test_a_stored_step_is_the_step_and_a_box_holds_its_points(transform, seed):
    dataset, random = spectra(width=0.01), np.random.default_rng(seed)
    dataset = replace(dataset, cells=dataset.cells.map(lambda part: part**4))
    recipe, cells = recipe_of(dataset, transform=transform, scale="robust"), dataset.cells
    steps = [restore_step(step.stored()) for step in recipe.steps]
    restored = replace(
        recipe,
        cell_steps=tuple(steps[: len(recipe.cell_steps)]),
        row_steps=tuple(steps[len(recipe.cell_steps) :]),
    )
    box = recipe.apply(cells)
    np.testing.assert_array_equal(restored.apply(cells).low, box.low)
    assert restored.descriptions() == recipe.descriptions()
    inside = recipe.apply(
        Triangles.crisp(cells.low + random.random(cells.shape) * (cells.high - cells.low))
    ).mode
    held = (box.low - 1e-9 <= inside) & (inside <= box.high + 1e-9)
    assert held.mean() >= (
        0.85 if "snv" in transform or transform == "auto" else 1
    )  # SNV is carried to first order


def readings(specimens=30, each=3, scatter=0.3):
    means, codes = blobs(specimens, apart=5), np.arange(specimens * each) % specimens
    points = means.cells.mode[codes] + scatter * np.random.default_rng(4).normal(size=(len(codes), 3))
    return replace(crisp(points, means.labels[codes]), specimens=codes)


def test_a_specimen_is_its_mean_with_a_pooled_standard_error():
    dataset = readings()
    by_specimen = dataset.cells.mode.reshape(3, 30, 3)
    own = by_specimen.var(axis=0, ddof=1)
    cells = samples_of(dataset).dataset.cells
    np.testing.assert_allclose(cells.mode, by_specimen.mean(axis=0))
    np.testing.assert_allclose(cells.high - cells.mode, np.sqrt((2 * own + 4 * own.mean(axis=0)) / 6 / 3))


def test_training_sees_the_readings_and_a_lone_new_reading_gets_their_scatter():
    result = fit(readings())
    assert (len(result.pairs[0].rows), len(result.sample_prediction), len(result.held_out.labels)) == (
        90,
        30,
        30,
    )
    lone = samples_of(blobs(2), result.fitted.scatter).dataset.cells
    np.testing.assert_allclose(lone.high - lone.mode, 0.3, rtol=0.2)


def test_a_stray_reading_and_a_specimen_with_two_labels_are_marked():
    dataset = readings(each=4)
    assert not any(each.warning for each in fit(dataset).findings)
    points, labels = dataset.cells.mode.copy(), dataset.labels.copy()
    points[37, 1] += 6
    labels[5] ^= 1
    found = fit(replace(dataset, cells=Triangles.crisp(points), labels=labels)).findings
    assert [(each.code, each.rows) for each in found[:2]] == [
        ("two_labels", (5, 35, 65, 95)),
        ("stray_reading", (37,)),
    ]
