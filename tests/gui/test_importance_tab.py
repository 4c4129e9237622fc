"""The Importance tab, by clicks."""

import numpy as np

from engine.core.project import Project
from tests.engine.test_explore import table_of
from tests.engine.test_importance import normal


def open_and_run(user, values, labels, **options):
    user.document.open(Project(table_of(values, labels.astype(int), **options), model="uncertain"))
    user.tab("Importance")
    user.click("Run the model")


def test_one_click_keeps_the_best_and_undo_brings_the_rest_back(user, tmp_path):
    values = normal(200, 7)
    open_and_run(user, values, values[:, 1] + values[:, 4] > 0)
    user.click("Export…", tmp_path / "ranking.csv")
    assert "most in a fold" in (tmp_path / "ranking.csv").read_text("utf-8")
    row = int(values[:, 4].argmax())
    user.click("One sample")
    user.click_cell("Data table", row, 0)
    user.settle()
    assert f"Row {row + 1} leans to “b” rather than “a”." in user.texts()
    user.click("Keep the best")
    user.click("Keep these 2")
    assert user.result.dataset.features == ("f1", "f4")
    user.menu("Edit > Undo")
    assert len(user.document.table.features) == 7


def test_noise_is_called_noise(user):
    open_and_run(user, normal(60, 30), np.arange(60) % 2)
    assert "its ranking means nothing" in user.texts()
    user.click("Keep the best")
    assert "No choice of features does better than guessing (50% wrong)." in user.texts()
    user.click_plot("Error against features kept", np.log(4), 20)
    assert not user.all("Keep these 4")


def test_a_few_points_of_a_spectrum_are_kept_without_its_treatment(user):
    values = 5 + normal(80, 30)
    open_and_run(user, values, values[:, 9] > 5, names=tuple(str(900 + point) for point in range(30)))
    user.document.set_settings({"transform": "snv"})
    user.click("Run")
    assert user.find("Importance").plot.getAxis("bottom").labelText == "Position in the spectrum"
    user.click("Keep the best")
    user.click("Keep only this")
    assert (user.result.dataset.features, user.result.settings["transform"]) == (("909",), "none")
