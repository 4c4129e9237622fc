"""From an example, through an edit and a run, to an export."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from engine.examples import EXAMPLES
from tests.data import blobs, write_csv


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.title)
def test_example_edit_run_export(user, tmp_path, example):
    user.click(example.title)
    assert (user.result.status, user.result.request.model, user.document.modified) == (
        "ok",
        example.model,
        False,
    )
    before = user.result.pairs[0].scores.mode[0]
    user.type_cell(0, 2, "9 ± 0.5")
    assert "The data has changed" in user.texts()
    user.click("Run")
    assert "out of date" not in user.texts()
    user.tab("Memberships")
    user.click("In the model")
    user.click("Export table…", tmp_path / "m.csv")
    user.click("Export hyperplane…", tmp_path / "h.xlsx")
    user.menu("Export > Report")
    user.click("Export…", tmp_path / "r.html")
    first = pd.read_csv(tmp_path / "m.csv").iloc[0]
    assert first["score low"] < first.score == pytest.approx(user.result.pairs[0].scores.mode[0])
    assert first.score != pytest.approx(before)
    assert "(intercept)" in set(pd.read_excel(tmp_path / "h.xlsx", engine="openpyxl").term)
    assert "data:image/svg" in (tmp_path / "r.html").read_text("utf-8")


def test_the_paper_example_shows_the_reference_plane_and_undo_makes_it_current_again(paper):
    assert "score = −0.109743·sepal length + 0.99396·sepal width − 2.46639" in paper.texts()
    paper.type_cell(0, 1, "5")
    paper.menu("Edit > Undo")
    assert "out of date" not in paper.texts()


def test_an_infeasible_run_offers_its_remedies(paper):
    paper.choose("Objective", "Hard (swarm)")
    paper.click("Run")
    assert paper.code == "infeasible"
    paper.click("Show the 3 rows")
    assert paper.document.selection.tolist() == [0, 10, 22]
    paper.click("Use α = 0.4752")
    assert (paper.result.status, paper.code) == ("ok", None)


def test_a_wrong_setting_stops_the_run(paper):
    result = paper.result
    paper.type("Uncertainty used", "1.5")
    paper.click("Run")
    assert (paper.code, paper.result) == ("bad_setting", result)
    paper.type("Uncertainty used", "0,7")
    paper.click("Run")
    assert paper.result.pairs[0].objective == pytest.approx(-0.579712, abs=1e-5)


def test_the_verdict_level_moves_without_training(paper):
    pairs = paper.result.pairs
    paper.click("More settings")
    assert "and 0 undecided" not in paper.texts()
    paper.type("Belief needed", "0.2")
    assert paper.result.pairs is pairs
    assert "and 0 undecided" in paper.texts()
    assert "out of date" not in paper.texts()


@pytest.fixture
def running(paper):
    """A search that would take many seconds, just begun."""
    paper.click("More settings")
    paper.type("Particles", "1000")
    paper.type("Iterations", "5000")
    paper.tab("Swarm")
    paper.click("Run", wait=False)
    paper.wait(lambda: paper.document.live_search is not None)
    return paper


def test_stop_keeps_the_last_result(running):
    result = running.result
    running.click("Stop")
    assert running.result is result
    assert running.document.live_search is None
    assert running.all("Run")


def test_an_edit_during_a_run_does_not_reach_it(running):
    running.type_cell(0, 1, "50", wait=False)
    assert running.document.runner.running("fit")
    running.window.workspace.show_tab("Decision")  # the replay would slow the search down
    running.settle()
    assert (running.result.dataset.cells.mode[0, 0], running.result.settings["particles"]) == (4.6, 1000)
    assert "The data has changed" in running.texts()


def test_closing_during_a_run_ends_its_thread(running):
    running.window.close()
    assert not running.window.isVisible()
    assert running.document.runner.idle
    assert running.result.settings["particles"] == 12


def test_the_search_plays_back_and_overlays(paper):
    paper.type("Uncertainty used", "0.7")
    paper.click("Run")
    paper.tab("Swarm")
    scrubber = paper.find("Iteration")
    paper.wait(lambda: scrubber.value() > 1)
    paper.click("Pause")
    assert scrubber.value() < 150
    QTest.keyClick(scrubber, Qt.Key.Key_End)
    assert "Iteration 150 of 150" in paper.texts()
    assert [run.alpha for run in paper.find("Fitness by iteration").runs] == [0.8, 0.7]
    np.testing.assert_allclose(
        paper.find("Best plane so far").view.trial.best.w, paper.result.pairs[0].rule.boundary.w, atol=1e-3
    )


def test_a_row_selected_anywhere_is_selected_everywhere(paper):
    paper.click_plot("Decision plot", 6.8, 2.8)
    assert np.flatnonzero(paper.find("Data table").rows.marked).tolist() == [18]
    assert "row: 19" in paper.find("Decision plot").details(18)
    paper.tab("Memberships")
    assert "Row 19 is" in paper.texts()
    table = paper.find("Verdicts")
    table.sort_by(table.rows.headings.index("belief"))
    assert table.sheet["belief"][0] == paper.result.prediction.belief.min()
    paper.click_cell("Verdicts", 0, 0)
    paper.tab("Decision")
    assert paper.find("Decision plot").cloud.selected.tolist() == [paper.result.prediction.belief.argmin()]


def test_suspect_labels_can_be_relabelled_left_out_and_undone(user):
    user.click("Find the wrong labels")
    table = user.document.table
    assert user.find("Decision plot").shapes.strokes
    user.click_cell("Suspect labels", 0, 0)
    user.click("Relabel")
    (row,) = np.flatnonzero(user.document.table.labels != table.labels)
    assert user.result.pairs[0].details.suspects[row]
    user.click("Leave out")
    assert not user.document.table.used[row]
    user.menu("Edit > Undo")
    user.menu("Edit > Undo")
    assert user.document.table is table


def test_with_many_classes_a_suspect_gets_the_class_that_it_looks_like(user, tmp_path):
    dataset = blobs(90, 4, 3, apart=14)
    user.open(
        write_csv(tmp_path / "t.csv", replace(dataset, labels=(dataset.labels + (np.arange(90) < 5)) % 3))
    )
    user.click("Fuzzy SVM")
    user.click("Run")
    positive = user.find("Positive class").currentText()
    user.find("Suspect labels").selectAll()
    user.click("Relabel")
    np.testing.assert_array_equal(user.document.table.labels, dataset.labels)
    assert user.find("Positive class").currentText() == positive


def test_new_samples_follow_the_model_from_any_tab_and_are_saved(user, tmp_path):
    user.click("Screening trade-off")
    user.tab("Classify")
    QGuiApplication.clipboard().setText("ID\tmarker A\tmarker B\nX1\t7.1\t62.5\n")
    user.click("Paste samples")
    assert user.document.predictions["flagged"][0]
    user.tab("Pareto")
    user.tab("Screening")
    user.type("Flag from", "0.95")
    user.menu("File > Save", tmp_path / "p.penumbra")
    user.menu("File > Open…", tmp_path / "p.penumbra")
    user.menu("Export > Predictions", tmp_path / "p.csv")
    assert pd.read_csv(tmp_path / "p.csv")[["ID", "flagged"]].to_numpy().tolist() == [["X1", "no"]]
    user.type_cell(0, 2, "1")
    user.menu("Export > Report")
    user.click("Export…", tmp_path / "r.html")
    assert all(
        text in (tmp_path / "r.html").read_text("utf-8") for text in ("X1", "The data has changed since")
    )


def test_kept_samples_take_the_tolerance_of_the_newest_model(user):
    user.click("Screening trade-off")
    user.tab("Classify")
    QGuiApplication.clipboard().setText("marker A\tmarker B\n6.2\t50\n")
    user.click("Paste samples")
    user.click_cell("Data table", 0, 2)
    user.menu("Table > Give a tolerance", "2")
    user.click("Run")
    assert user.document.predictions["score low"][0] < user.document.predictions["score"][0]
    user.menu("Edit > Undo")
    user.click("Run")
    assert "score low" not in user.document.predictions


def test_the_positive_class_survives_a_new_name_and_the_loss_of_its_rows(paper):
    paper.choose("Positive class", "-1")
    paper.click_cell("Data table", 20, 0)
    paper.menu("Table > Rename or merge", "versicolor")
    assert paper.document.positive == "versicolor"
    paper.menu("Edit > Undo")
    assert paper.document.positive == "-1"
    paper.type_cell(0, 0, "rare")
    paper.type_cell(0, 1, "oops")
    paper.choose("Positive class", "rare")
    paper.click("Run")
    paper.click("Leave those rows out")
    assert (paper.result.status, paper.result.dataset.classes) == ("ok", ("1", "-1"))


def test_screening_by_clicks_alone(user, shared, tmp_path):
    user.open(shared / "reference/screening51.csv")
    user.click("Bi-objective SVM")
    user.click("More settings")
    user.choose("Scaling", "Off")
    user.click("Run")
    user.tab("Pareto")
    user.tab("Shortlist")
    shortlist = user.find("Shortlist").sheet
    assert shortlist["error weight"].tolist() == [0.25, 0.5, 1]
    assert shortlist["positive SVs"].tolist() == [10, 8, 6]
    assert "Best compromise: error weight 1, cost of errors 1." in user.texts()
    user.click("Show the compromise")
    user.tab("Screening")
    slider = user.find("Flag from slider")
    QTest.keyClick(slider, Qt.Key.Key_Home)
    assert "20 of 51 samples flagged" in user.texts()
    for _ in range(3):
        QTest.keyClick(slider, Qt.Key.Key_PageUp)
    user.click("Export flagged…", tmp_path / "flagged.csv")
    assert len(pd.read_csv(tmp_path / "flagged.csv")) == 14


@pytest.mark.parametrize("kernel", ["Straight (linear)", "Curved (RBF)"])
def test_dragging_along_the_front_previews_and_adopts(user, tmp_path, kernel):
    user.open(write_csv(tmp_path / "three.csv", blobs(90, 2, 3)))
    user.click("Bi-objective SVM")
    user.choose("Boundary (kernel)", kernel)
    user.click("Run")
    user.tab("Pareto")
    user.choose("Pair of classes", "c vs b")
    plot, front = user.find("Pareto front"), user.document.project.front
    spots = list(zip(plot.widths, front.errors, strict=True))
    user.drag("Pareto front", spots[-5], spots[12])
    preview = user.document.preview
    assert preview.pairs[0].norm_squared == pytest.approx(front.points[12].norm_squared, rel=0.2)
    assert len(user.find("Support vectors").sheet) == sum(preview.pairs[0].support_counts)
    user.click("Pin")
    user.click("Cross-validate")
    assert user.document.project.front.best_validated is not None
    user.click("Adopt")
    assert (user.document.preview, len(user.document.project.shortlist)) == (None, 7)
    assert user.result.pairs[2].objective == pytest.approx(preview.pairs[0].objective, rel=1e-3)
    assert preview.pairs[0].classes == user.result.pairs[2].classes
    for pair, pins in (("b vs a", 3), ("c vs b", 4)):
        user.choose("Pair of classes", pair)
        user.tab("Shortlist")
        assert len(user.find("Shortlist").sheet) == pins
    QTest.keyClick(user.find("Error weight on the front"), Qt.Key.Key_PageDown)
    user.settle()
    assert user.document.preview.settings["alpha"] == 0.9


def test_a_saved_model_classifies_without_its_data(paper, tmp_path):
    paper.menu("Export > Model", tmp_path / "model.json")
    paper.menu("File > New table")
    paper.menu("File > Open…", tmp_path / "model.json")
    QGuiApplication.clipboard().setText("sepal width\tsepal length\n4,1\t5\n2\t9\n")
    paper.click("Paste samples")
    paper.click("Export…", tmp_path / "p.json")
    lines = json.loads((tmp_path / "p.json").read_text("utf-8"))
    assert [(line["verdict"], line["outside training range"]) for line in lines] == [
        ("1", ""),
        ("-1", "sepal length"),
    ]
    paper.click("Type a sample…")
    paper.find("sepal length").setText("5")
    paper.find("sepal width").setText("3.2 +-")
    paper.click("Classify")
    assert "sepal width: this is not a number" in paper.texts()
    paper.find("sepal width").setText("3.2 +- 0.5")
    paper.click("Classify")
    assert "Narrow the uncertainty of sepal width by 59% to decide it" in paper.texts()


def test_every_export_in_the_menu_writes_something(user, tmp_path):
    user.click("Screening trade-off")
    for title in (
        "Hyperplane",
        "Memberships",
        "Support vectors",
        "Flagged samples",
        "Pareto front",
        "Data table",
    ):
        user.menu(f"Export > {title}", tmp_path / f"{title}.csv")
        assert len(pd.read_csv(tmp_path / f"{title}.csv")) > 2
    assert user.action("Export > Predictions") is None
    user.menu("Export > Calculator", tmp_path / "calculator.xlsx")
    cells = [cell for row in load_workbook(tmp_path / "calculator.xlsx").active.values for cell in row]
    assert "marker A" in cells
    user.menu("Export > Copy to the clipboard > Spreadsheet formula")
    formula = QGuiApplication.clipboard().text()
    first = dict(zip(("A2", "B2"), user.result.cells.mode[0], strict=True))
    assert eval(formula[1:], first) == pytest.approx(user.result.pairs[0].scores.mode[0])
    user.menu("File > Examples > The paper")
    user.menu("Export > Copy to the clipboard > Swarm history")
    assert len(QGuiApplication.clipboard().text().splitlines()) == 151
