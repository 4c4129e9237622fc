"""The manual's samples run as written."""

import re
import shlex
import shutil

import numpy as np

from engine import cli
from engine.models.registry import MODELS
from resources import FOLDER, MANUAL
from tests.data import blobs, fit


def sample(page, language):
    return re.search(rf"```{language}\n(.*?)```", (MANUAL / page).read_text("utf-8"), re.DOTALL)[1]


def test_the_commands(tmp_path, monkeypatch):
    shutil.copytree(FOLDER, tmp_path / "resources")
    monkeypatch.chdir(tmp_path)
    assert [cli.run(shlex.split(line)[1:]) for line in sample("scripting.md", "sh").splitlines()] == [0] * 5


def test_the_pipeline(capsys):
    names = {}
    exec(sample("scripting.md", "python"), names)
    assert names["search"].best_score_ > 0.9
    assert "undecided" in capsys.readouterr().out


def test_the_new_model(monkeypatch):
    names = {}
    exec(sample("architecture.md", "python"), names)
    monkeypatch.setitem(MODELS, "mean", names["NEAREST_MEAN"])
    dataset = blobs(90, 3, 3, apart=12, width=0.1)
    np.testing.assert_array_equal(fit(dataset, "mean").prediction.lean, dataset.labels)


def test_every_setting_and_choice_is_listed():
    page = (MANUAL / "models.md").read_text("utf-8")
    for parameter in (parameter for model in MODELS.values() for parameter in model.parameters):
        assert all(f"`{word}`" in page for word in (parameter.name, *(parameter.choices or ())))
