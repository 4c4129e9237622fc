"""Automatic, the confidence and the costs, and the tables of verdicts that follow them."""

import threading

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from engine.core.choice import Choice
from engine.core.monitor import Monitor
from engine.files.model_file import load_model
from engine.files.reading.options import ReadOptions, Use
from tests.data import blobs


def plain_table(rows):
    dataset = blobs(rows, 2, apart=2.5)
    frame = pd.DataFrame(dataset.cells.mode, columns=dataset.features)
    return frame.assign(**{"class": np.where(dataset.labels, "sure", "undecided")})


@pytest.fixture
def trained(user, tmp_path):
    """Two classes that overlap, of which one has the name that the window gives to no verdict."""
    plain_table(200).to_csv(tmp_path / "t.csv", index=False)
    user.open(tmp_path / "t.csv")
    user.click("Run")
    return user


def set_cost(user, button, name, cost):
    user.click(button)
    user.find(f"Cost of missing {name}").setText(cost)
    user.click("Apply")


def test_the_slider_counts_live_and_trains_nothing(trained):
    pairs, slider, counts = trained.result.pairs, trained.find("Confidence slider"), []
    assert trained.result.request.model == "auto"
    for confidence in (0.85, 0.8):
        QTest.keyClick(slider, Qt.Key.Key_PageDown)
        held, seen = trained.result.held_out, trained.result.validation
        decided = (seen.chance >= confidence) & ~seen.unlike
        wrong = np.count_nonzero(decided & (held.lean != held.labels))
        assert f"Decides {decided.sum()} of 200 samples.\n{wrong} wrong" in trained.texts()
        counts.append(decided.sum())
    assert counts[0] < counts[1]
    assert trained.result.pairs is pairs
    assert "out of date" not in trained.texts()
    trained.click("Fuzzy SVM")
    assert trained.find("Confidence").text() == "80%"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("95", 0.95), ("0,95", 0.95), ("99.5 %", 0.995), ("0", 0), ("100", 0.9), ("nan", 0.9)],
)
def test_a_confidence_is_typed_as_a_percentage_or_a_share(user, typed, meant):
    user.click("New table")
    user.type("Confidence", typed)
    assert user.document.settings["confidence"] == meant
    assert (user.code == "bad_confidence") == (meant == 0.9)


def test_a_confidence_out_of_reach_says_so_until_it_is_lowered(trained):
    pairs = trained.result.pairs
    trained.type("Confidence", "99.9")
    assert trained.code == "confidence_out_of_reach"
    trained.type("Confidence", "90")
    assert trained.code is None
    trained.type("Confidence", "99.9")
    trained.click(trained.document.message.actions[0][0])
    assert (trained.code, trained.result.pairs) == (None, pairs)
    assert trained.result.validation.decided(trained.result.decision).sum() >= 20


def test_a_class_named_undecided_corrupts_no_count(trained):
    prediction = trained.result.sample_prediction
    decided = prediction.decided(trained.result.decision)
    named = np.count_nonzero(decided & (prediction.lean == trained.result.dataset.classes.index("undecided")))
    trained.tab("Memberships")
    assert 0 < named != np.count_nonzero(~decided)
    assert f"{named} “undecided”" in trained.texts()
    assert f"{np.count_nonzero(~decided)} undecided (" in trained.texts()
    lines = trained.find("Verdicts").rows
    place = lines.headings.index("verdict")
    assert [lines.is_alert(lines.index(line, place)) for line in range(200)] == (~decided).tolist()
    trained.click("Only the undecided")
    assert trained.find("Verdicts").sheet.keys.tolist() == np.flatnonzero(~decided).tolist()


def test_costs_reach_the_result_the_predictions_and_the_saved_model(trained, tmp_path):
    trained.tab("Classify")
    trained.click("Classify a file…", tmp_path / "t.csv")
    before = np.count_nonzero(trained.document.predictions["class"] == "sure")
    set_cost(trained, "Costs", "sure", "-3")
    assert "must be a number above 0" in trained.texts()
    trained.find("Cost of missing sure").setText("20")
    trained.click("Apply", wait=False)
    trained.menu("Export > Model", tmp_path / "m.json")
    after = np.count_nonzero(trained.document.predictions["class"] == "sure")
    assert after > before
    assert trained.result.decision.costs == load_model(tmp_path / "m.json").decision.costs == {"sure": 20}
    assert "out of date" not in trained.texts()

    trained.click("Open model…", tmp_path / "m.json")
    set_cost(trained, "Costs of the saved model", "sure", "1")
    trained.type("Its confidence", "70")
    sheet = trained.document.predictions
    assert np.count_nonzero(sheet["class"] == "sure") == before
    assert 0.7 <= sheet["chance"][sheet["decided"] == "yes"].min() < 0.9
    assert (trained.result.decision.confidence, trained.result.decision.costs) == (0.9, {"sure": 20})


def test_warnings_are_in_view_and_files_keep_their_headings(trained, tmp_path):
    trained.tab("Classify")
    middle = trained.result.ranges.mode
    QGuiApplication.clipboard().setText(f"ID\tx1\tx2\nfar\t900\t{middle[1]}\ngap\t\t{middle[1]}\n")
    trained.click("Paste samples")
    trained.click("Estimate the cells")
    table = trained.click_cell("Predictions", 1, 0)
    trained.settle()
    assert "Estimated: x1" in trained.texts()
    assert "Flagged by screening" not in trained.texts()
    place = table.rows.headings.index("warning")
    assert table.sheet["warning"][0] == "unlike any class, out of range"
    assert table.columnViewportPosition(place) + table.columnWidth(place) <= table.viewport().width()
    assert "class" not in table.rows.headings
    trained.click("Export…", tmp_path / "p.csv")
    assert pd.read_csv(tmp_path / "p.csv")["class"].tolist() == table.sheet["leans to"].tolist()


def test_a_category_is_chosen_from_a_list(user, tmp_path):
    frame = plain_table(60).assign(rock=["granite", "basalt", "basalt"] * 20)
    frame.to_csv(tmp_path / "t.csv", index=False)
    user.window.opener.open(
        tmp_path / "t.csv", False, ReadOptions(uses={"rock": Use.parse("rock", "category")})
    )
    user.settle()
    user.click("Run")
    user.tab("Classify")
    user.click("Type a sample…")
    user.choose("rock", "granite")
    user.find("x1").setText("0")
    user.find("x2").setText("0")
    user.click("Classify")
    rock = user.document.project.samples.numbers[-1]
    assert rock.source.categories[int(rock.cells.mode[0])] == "granite"
    assert "It is pushed toward" in user.texts()


def test_a_tick_holds_the_boundary_straight_and_the_winner_opens_as_settings(user):
    user.click("Find the wrong labels")
    user.click("Automatic")
    user.click("Run")
    free = user.result.choice.chosen
    assert not user.result.fitted.is_linear
    user.click("I need a straight boundary")
    user.click("Run")
    automatic = user.result
    assert automatic.fitted.is_linear
    assert automatic.choice.summary in user.texts()
    assert user.find("Leaderboard").topLevelItemCount() == len(automatic.choice.candidates)
    user.click("Open as settings")
    assert user.result.request.model == user.document.project.model == automatic.fitted.model
    np.testing.assert_allclose(user.result.prediction.chance, automatic.prediction.chance)
    user.click("Automatic")
    user.click("Defaults")
    user.click("Run")
    assert not user.find("I need a straight boundary").isChecked()
    assert user.result.choice.chosen.settings == free.settings


@pytest.mark.parametrize("stop", ["Stop", "Stop all"])
def test_stop_keeps_the_best_so_far(trained, monkeypatch, stop):
    everything = len(trained.result.choice.candidates)

    def show_and_wait(monitor, frame):
        monitor.on_frame(frame)
        while isinstance(frame, Choice) and frame.stopped and not monitor.cancelled():
            threading.Event().wait(0.005)

    monkeypatch.setattr(Monitor, "show", show_and_wait)
    trained.click("Run", wait=False)
    trained.wait(lambda: trained.document.live_choice)
    so_far = trained.document.live_choice[0]
    assert trained.find("Leaderboard").topLevelItemCount() == len(so_far.candidates) < everything
    monkeypatch.setattr(Monitor, "show", lambda *_: None)
    trained.click(stop)
    assert (trained.result.status, trained.result.choice.stopped) == ("ok", True)
    assert trained.result.choice.chosen is so_far.chosen


def test_a_stray_reading_can_be_left_out_and_spectra_have_their_own_settings(user):
    user.click("A blood panel in triplicate")
    user.click("More settings")
    assert (user.find("Preparation").findText("SNV"), user.all("Spectrum from")) == (-1, [])
    assert user.code == "stray_reading"
    user.click("Leave out and run")
    assert np.flatnonzero(~user.document.table.used).tolist() == [40]
    assert (user.code, len(user.find("Verdicts").sheet)) == (None, 120)
    user.click_cell("Data table", 4, 2)
    assert "P002 is" in user.texts()
    user.click_cell("Verdicts", 2, 0)
    assert user.document.selection.tolist() == [6, 7, 8]
    user.menu("File > Examples > Oils")
    assert user.all("Spectrum from")
    user.choose("Preparation", "SNV")
    user.click("Fewer settings")
    user.click("Run")
    assert user.find("Preparation").currentText() == "SNV"
    assert user.result.settings["transform"] == "snv"


def test_spread_is_offered_and_used_only_when_taken(user, tmp_path):
    frame = plain_table(120)
    widths = np.where(frame["class"] == "sure", 0.4, 0.1) * np.random.default_rng(1).uniform(0.8, 1.2, 120)
    frame.assign(x1_sd=widths).to_csv(tmp_path / "t.csv", index=False)
    user.open(tmp_path / "t.csv")
    user.click("Run")
    assert (user.code, user.result.settings["spread"]) == ("spread_helps", "off")
    user.click("Use spread as evidence")
    assert (user.code, user.result.settings["spread"]) == (None, "on")
    assert user.find("Spread as evidence").currentText() == "On"
