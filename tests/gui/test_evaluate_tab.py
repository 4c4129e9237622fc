from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.analysis.validation import evaluation_rule
from engine.core.curves import roc_curve
from tests.data import blobs, write_csv


def evaluated(user, tmp_path, dataset, button="Evaluate"):
    user.open(write_csv(tmp_path / "t.csv", dataset))
    user.click("Fuzzy SVM")
    user.tab("Evaluate")
    user.click(button)


def first(user):
    return user.document.project.evaluations[0]


def sensitivity(user):
    return first(user).right[first(user).labels == first(user).positive].mean()


def test_the_matrix_shows_every_class_and_selects_its_rows(user, tmp_path):
    dataset = replace(blobs(80, classes=4, apart=3), classes=tuple(f"Quarry number {n}" for n in range(4)))
    evaluated(user, tmp_path, dataset)
    matrix = user.find("Confusion matrix")
    assert matrix.viewport().rect().contains(matrix.visualRect(matrix.model().index(3, 5)))
    user.click_cell("Confusion matrix", 0, 5)
    undecided = first(user).confusion(evaluation_rule(user.document.project))[0, 4]
    assert len(user.document.selection) == undecided > 0
    user.choose("What the matrix counts", "Leans")
    user.click_cell("Confusion matrix", 1, 2)
    assert len(user.document.selection) == np.sum(first(user).right & (first(user).labels == 1))
    user.click("Export predictions…", tmp_path / "held.csv")
    assert pd.read_csv(tmp_path / "held.csv")["chance"].to_numpy() == pytest.approx(
        first(user).prediction.chance
    )
    for page, name in (("Decided", "Share decided against accuracy"), ("Reliability", "Reliability plot")):
        user.tab(page)
        assert np.max(user.find(name).box.viewRange()) < 105


def test_the_operating_point_sets_the_cost_and_is_evaluated(user, tmp_path):
    evaluated(user, tmp_path, blobs(200))
    user.tab("ROC")
    before = sensitivity(user)
    user.type("At least", "0.99")
    assert (user.code, user.document.project.costs) == ("bad_input", {})
    user.type("At least", "99")
    assert user.result.decision.costs == first(user).request.costs == user.document.project.costs != {}
    assert sensitivity(user) > 0.96 > before
    x, y = roc_curve(first(user))
    half = np.searchsorted(y, 0.5)
    user.click_plot("ROC curve", 100 * x[half], 100 * y[half])
    assert sensitivity(user) == pytest.approx(0.5, abs=0.1)
    user.click("Equal costs")
    assert sensitivity(user) == before
    assert "since this evaluation" not in user.texts()


def test_compare_tune_shuffle_and_test_on_a_file(user, tmp_path):
    dataset = blobs(40, apart=4, width=0.5)
    user.open(write_csv(tmp_path / "t.csv", dataset))
    user.tab("Evaluate")
    assert not user.all("Tune")
    user.click("Fuzzy SVM")
    user.choose("Test on", "2 folds")
    user.click("Compare all")
    assert len(user.document.project.evaluations) == 5
    assert user.find("Measures").horizontalScrollBar().maximum() == 0
    user.tab("Shuffled")
    user.click("Shuffle the classes")
    assert "p = 0.01" in user.texts()
    user.click("Tune")
    assert user.all("Tuning heat map")
    assert user.result.settings["C"] == user.document.project.tuning.best["C"]
    assert "since this evaluation" not in user.texts()
    user.answers.append(
        write_csv(tmp_path / "test.csv", blobs(57, apart=4, width=0.5).take(np.arange(40, 57)))
    )
    user.choose("Test on", "A test file…")
    user.click("Evaluate")
    assert "17 samples of a test file" in user.texts()
    assert user.all("Confusion matrix")
