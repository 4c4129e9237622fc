"""Automatic, and the suspect labels."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_moons

from engine.core.dataset import Dataset
from engine.core.errors import CancelledError
from engine.core.monitor import Monitor
from engine.core.results import Request
from engine.core.triangles import Triangles
from engine.models.suspects import suspects
from engine.models.training import train
from tests.data import blobs, crisp, fit


def moons(rows=200):
    return crisp(*make_moons(rows, noise=0.15, random_state=0))


def test_a_plane_stands_where_nothing_is_clearly_better():
    chosen = [fit(blobs(150, apart=3, seed=seed), "auto", confidence=0).settings for seed in range(6)]
    assert sum((each["kernel"], each["transform"]) == ("linear", "none") for each in chosen) >= 5


def test_a_curve_wins_where_it_must_and_its_settings_reproduce_it():
    dataset = moons()
    result = fit(dataset, "auto")
    chosen = result.choice.chosen
    assert (result.request.model, chosen.settings["kernel"], chosen.errors < 0.04) == ("auto", "rbf", True)
    assert all(words in result.choice.summary for words in (chosen.title, f"{chosen.errors:.1%}", "Straight"))
    again = fit(dataset, chosen.model, **chosen.settings)
    np.testing.assert_array_equal(again.prediction.chances, result.prediction.chances)


@pytest.mark.parametrize(
    "held",
    [
        {"kernel": "linear"},
        {"C": 7.0, "gamma": 0.2, "kernel": "rbf"},
        {"kernel": "poly", "degree": 2},
        {"membership": "gentle", "class_weight": "balanced", "transform": "log"},
    ],
)
def test_what_the_user_sets_is_held(held):
    result = fit(moons(80), "auto", confidence=0.7, **held)
    assert all(each.settings.items() >= held.items() for each in result.choice.candidates)
    assert result.settings.items() >= {**held, "confidence": 0.7}.items()


def test_concentrations_get_their_log():
    dataset = blobs(200, apart=4)
    result = fit(
        replace(dataset, cells=dataset.cells.map(lambda part: np.exp(2 * part))), "auto", confidence=0
    )
    assert (result.settings["transform"], result.choice.chosen.errors < 0.06) == ("skew", True)


def test_spectra_on_a_wandering_baseline_are_treated():
    random, axis, labels = np.random.default_rng(0), np.linspace(0, 1, 120), np.arange(40) % 2
    peak = 0.2 * labels[:, None] * np.exp(-(((axis - 0.7) / 0.02) ** 2)) + np.exp(
        -(((axis - 0.2) / 0.05) ** 2)
    )
    baselines = np.cumsum(np.cumsum(random.normal(0, 0.01, peak.shape), axis=1), axis=1)
    dataset = crisp(peak + baselines + 0.005 * random.normal(size=peak.shape), labels)
    result = fit(replace(dataset, features=tuple(map(str, range(400, 520)))), "auto", confidence=0)
    assert "derivative" in result.settings["transform"]


def test_a_rare_class_is_balanced_and_found():
    whole = blobs(2000, apart=2.5)
    seen = whole.take(np.r_[np.flatnonzero(whole.labels == 0)[:450], np.flatnonzero(whole.labels == 1)[:15]])
    result = fit(seen, "auto")
    assert (result.status, result.settings["class_weight"]) == ("ok", "balanced")
    assert np.mean(result.fitted.lean(whole.cells) == whole.labels) > 0.85


def test_on_noise_there_is_a_model_and_its_accuracy_allows_for_the_choosing():
    reported, flattered = [], []
    for seed in range(12):
        result = fit(
            crisp(np.random.default_rng(seed).normal(size=(40, 10)), np.arange(40) % 2), "auto", confidence=0
        )
        assert result.status == "ok"
        reported.append(result.choice.accuracy)
        flattered.append(1 - result.choice.candidates[0].errors)
    accuracy, low, high = np.transpose(reported)
    assert np.sum((low < 0.5) & (high > 0.5)) >= 11
    assert abs(accuracy.mean() - 0.5) < 0.05 < np.mean(flattered) - 0.5


def test_the_choice_does_not_depend_on_the_rows_order():
    dataset = moons(120)
    choices = [
        fit(each, "auto", confidence=0).choice for each in (dataset, dataset.take(np.arange(120)[::-1]))
    ]
    assert choices[0].chosen.settings == choices[1].chosen.settings


def test_stop_keeps_the_best_so_far():
    frames = []
    with pytest.raises(CancelledError):
        train(moons(), Request("auto"), Monitor(cancelled=lambda: len(frames) >= 2, on_frame=frames.append))
    assert len(frames[0].candidates) < len(frames[1].candidates)
    result = train(moons(), Request("auto"), choice=frames[-1])
    assert result.choice.stopped
    assert result.settings.items() >= frames[-1].chosen.settings.items()


def test_a_long_table_is_searched_on_a_sample_and_trained_whole():
    result = fit(blobs(6000, apart=3), "auto", confidence=0, kernel="linear")
    assert len(result.pairs[0].rows) == 6000
    assert result.choice.chosen.errors * 1500 == pytest.approx(round(result.choice.chosen.errors * 1500))


def test_a_class_of_one_row_gets_the_defaults():
    dataset = blobs(30, apart=9)
    result = fit(dataset.take((dataset.labels == 0) | (np.arange(30) == dataset.labels.argmax())), "auto")
    assert (result.status, "only 1 row" in result.choice.summary) == ("ok", True)


def telling_widths(labels, wide):
    random = np.random.default_rng(0)
    mode = random.normal(size=(len(labels), 2)) + np.outer(labels, [1.5, 0])
    width = random.uniform(0.1, 0.2, mode.shape) * wide[:, None]
    return Dataset.of(Triangles(mode - width, mode, mode + width), labels, ("a", "b"))


def test_spread_is_offered_with_both_figures_and_never_turned_on():
    labels = np.arange(200) % 2
    result = fit(telling_widths(labels, 1 + 3 * labels), "auto", confidence=0)
    (finding,) = result.findings
    assert (result.settings["spread"], finding.code, finding.remedies[0].settings) == (
        "off",
        "spread_helps",
        {"spread": "on"},
    )
    assert (finding.text.count("%"), "measured the same way" in finding.text) == (2, True)
    assert fit(telling_widths(labels, np.ones(200)), "auto", confidence=0).findings == ()


def test_spread_that_only_tells_the_laboratory_is_not_offered():
    groups = np.arange(300) // 50
    labels = groups % 2 ^ (np.arange(300) % 25 == 0)
    dataset = replace(telling_widths(labels, 3.0**groups / 100), groups=groups)
    findings = fit(
        dataset,
        "auto",
        confidence=0,
        kernel="rbf",
        gamma=2,
        C=5,
        estimate="wide",
        membership="none",
        decorrelate="on",
    ).findings
    assert [(each.code, each.remedies) for each in findings] == [("spread_does_not_carry", ())]


@pytest.mark.parametrize("model", ["auto", "uncertain", "fuzzy", "biobjective"])
def test_suspects_are_the_flipped_labels_strongest_first(model):
    clean = blobs(300, apart=4.5)
    flipped = np.arange(300) < 30
    strengths = fit(replace(clean, labels=clean.labels ^ flipped), model).suspicion
    listed = suspects(strengths)
    assert 2 * flipped[listed].sum() / (len(listed) + 30) > 0.85
    assert (np.diff(strengths[listed]) <= 0).all()
    assert len(suspects(fit(clean, model).suspicion)) <= 8


def test_many_classes_are_searched_on_some_and_trained_whole():
    random, labels = np.random.default_rng(0), np.arange(160) % 32
    points = 20 * random.normal(size=(32, 4))[labels] + random.normal(size=(160, 4))
    result = fit(crisp(points, labels), "auto", confidence=0, kernel="linear", transform="none")
    assert (len(result.pairs), result.choice.accuracy) == (496, None)
    assert "among 30 of the classes" in result.choice.summary
    assert np.mean(result.prediction.lean == result.dataset.labels) > 0.95
