"""The manual's samples run as written."""

import re
import shlex
import shutil

import numpy as np

from engine import cli
from engine.analysis.sheets.boundary import hyperplane_sheet
from engine.files.model_file import load_model, save_model
from engine.models.registry import MODELS
from engine.preparation.registry import ROW_STEPS
from resources import FOLDER, MANUAL
from tests.data import blobs, fit


def sample(page, language, place=0):
    return re.findall(rf"```{language}\n(.*?)```", (MANUAL / page).read_text("utf-8"), re.DOTALL)[place]


def test_the_commands(tmp_path, monkeypatch):
    shutil.copytree(FOLDER, tmp_path / "resources")
    monkeypatch.chdir(tmp_path)
    lines = [*sample("scripting.md", "sh").splitlines(), *sample("evaluating.md", "sh").splitlines()]
    assert {cli.run(shlex.split(line)[1:]) for line in lines} == {0}


def test_the_pipeline(capsys):
    names = {}
    exec(sample("scripting.md", "python"), names)
    assert names["search"].best_score_ > 0.9
    assert "undecided" in capsys.readouterr().out


def test_the_new_step(tmp_path):
    names = {}
    exec(sample("architecture.md", "python"), names)
    dataset = blobs(90, apart=12)
    ROW_STEPS.append(names["ROOT"])
    try:
        save_model(tmp_path / "model.json", fit(dataset).classifier)
        classifier = load_model(tmp_path / "model.json")
    finally:
        ROW_STEPS.pop()
    points = dataset.cells.mode
    expected = classifier.plane(0).values(np.sqrt(points - points.min()))
    np.testing.assert_allclose(classifier.values(dataset.cells)[:, 0], expected, atol=1e-9)
    assert "*root(x1)" in " ".join(hyperplane_sheet(classifier)["equation"])


def test_the_new_model(monkeypatch):
    names = {}
    exec(sample("architecture.md", "python", 1), names)
    monkeypatch.setitem(MODELS, "mean", names["NEAREST_MEAN"])
    dataset = blobs(90, 3, 3, apart=12, width=0.1)
    np.testing.assert_array_equal(fit(dataset, "mean").prediction.lean, dataset.labels)


def test_every_setting_and_choice_is_listed():
    page = (MANUAL / "models.md").read_text("utf-8")
    for parameter in (parameter for model in MODELS.values() for parameter in model.parameters):
        assert all(f"`{word}`" in page for word in (parameter.name, *(parameter.choices or ())))
