"""The survey of a table: components, gaps, groupings and outliers."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import f_oneway
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from engine.analysis.explore.features import explained_share
from engine.analysis.explore.survey import feature_sheet, outlier_sheet, survey_table
from engine.core.spectra import spectral_positions
from engine.core.table import Role, TextColumn, clean_table
from engine.core.triangles import Triangles
from engine.files.reading.tables import read_table


def table_of(values, labels=None, names=None, errors=None):
    labels = np.arange(len(values)) % 2 if labels is None else labels
    cells = Triangles.crisp(values) if errors is None else Triangles(values - errors, values, values + errors)
    return clean_table(cells, names or tuple(f"f{j}" for j in range(values.shape[1])), labels, ("a", "b"))


def correlated(rows, features, seed=0):
    random = np.random.default_rng(seed)
    return random.normal(size=(rows, 3)) @ random.normal(size=(3, features)) + 0.2 * random.normal(
        size=(rows, features)
    )


@pytest.mark.parametrize("shape", [(80, 6), (20, 150)])
def test_components_are_scikit_learns_whatever_the_units(shape):
    values = correlated(*shape)
    found = survey_table(table_of(values * np.logspace(-150, 150, shape[1]))).components
    oracle = PCA(4, svd_solver="full").fit(scale(values))
    np.testing.assert_allclose(found.shares, oracle.explained_variance_ratio_)
    np.testing.assert_allclose(abs(found.scores.mode), abs(oracle.transform(scale(values))), atol=1e-7)


def test_error_bars_are_the_spread_of_simulated_measurements():
    random, values = np.random.default_rng(1), correlated(40, 5)
    errors = random.uniform(0, 0.5, values.shape)
    found = survey_table(table_of(values, errors=errors)).components
    simulated = (random.normal(size=(20_000, 5)) * errors[0] / values.std(axis=0)) @ found.loadings
    np.testing.assert_allclose(found.scores.high[0] - found.scores.mode[0], simulated.std(axis=0), rtol=0.03)


def test_a_spectrum_keeps_one_scale():
    values = correlated(30, 20) * np.linspace(0.1, 5, 20)
    survey = survey_table(table_of(values, names=tuple(f"{4000 - 2.5 * j} cm-1" for j in range(20))))
    np.testing.assert_allclose(survey.components.shares, PCA(4).fit(values).explained_variance_ratio_)
    np.testing.assert_allclose(survey.groupings[0].means[1], values[1::2].mean(axis=0))
    assert survey.positions[:2].tolist() == [4000, 3997.5]
    assert np.isnan(spectral_positions([str(j % 7) for j in range(20)])).all()


def test_the_explained_share_is_epsilon_squared():
    groups = np.arange(60) % 3
    values = np.random.default_rng(0).normal(size=60) + groups
    f = f_oneway(*(values[groups == group] for group in range(3))).statistic
    assert explained_share(values, groups) == pytest.approx((f - 1) / (f + 57 / 2))


@pytest.mark.parametrize("shape", [(300, 8), (40, 200)])
def test_outliers_are_found_together_and_blanks_make_none(shape):
    random, values = np.random.default_rng(2), correlated(*shape)
    labels = np.arange(len(values)) % 2
    values += 6 * labels[:, None]
    assert not len(survey_table(table_of(values)).outliers.rows)
    values[[4, 6, 8], : shape[1] // 8] += 40
    values[10:][random.random(values[10:].shape) < 0.03] = np.nan
    survey = survey_table(table_of(values))
    sheet = outlier_sheet(survey, survey.outliers)
    assert sorted(sheet["row"]) == [5, 7, 9]
    assert all(int(name[1:]) < shape[1] // 8 for name in sheet["oddest feature"])


def test_blanks_and_limits_are_counted_apart():
    table = read_table("Pb,Zn,class\n<0.2,1,a\n0.5,,a\n0.7,3,b\n<0.2,4,b\n0.9,5,a\n").table
    survey = survey_table(table)
    sheet = feature_sheet(survey, survey.groupings[0])
    assert (sheet["below limit %"].tolist(), sheet["blank %"].tolist()) == ([40, 0], [0, 20])


def test_a_batch_colours_the_samples_and_an_id_does_not():
    texts = (
        TextColumn("ID", np.array([f"s{row}" for row in range(30)], dtype=object), Role.ID),
        TextColumn("batch", np.array(["May", "June", ""] * 10, dtype=object)),
    )
    survey = survey_table(replace(table_of(correlated(30, 3)), texts=texts))
    assert [each.title for each in survey.groupings] == ["class", "batch"]
    assert survey.groupings[1].codes[:3].tolist() == [1, 0, -1]


@settings(max_examples=60)
@given(
    arrays(
        float,
        st.tuples(st.integers(1, 12), st.integers(1, 4)),
        elements=st.sampled_from([0, 1, 2.5, -1e30, 1e-30, np.nan]),
    ),
    st.integers(1, 3),
)
@pytest.mark.filterwarnings("error")
def test_any_draft_table_gives_finite_figures(values, kinds):
    survey = survey_table(table_of(values, np.arange(len(values)) % kinds - 1))
    if survey and survey.components:
        assert np.isfinite(survey.components.scores.low).all()
        assert 0 < survey.components.shares.sum() < 1 + 1e-9
    if survey and survey.outliers:
        assert np.isfinite(survey.outliers.distances).all()
