"""Files that released versions wrote. They are never written again: a change that breaks one needs a migration."""

import csv
import json
import zipfile
from enum import Enum

import numpy as np
import pytest

from engine.analysis.front import result_at
from engine.analysis.metrics import lean_measures, spreads
from engine.cli import run
from engine.core.errors import InputError
from engine.files.classifier_file import load_classifier
from engine.files.model_file import load_model
from engine.files.project_file import load_project, save_project
from engine.models.deciding import decision_of
from engine.models.registry import MODELS, changed_settings
from engine.models.restoring import restored_project
from engine.models.training import prepare
from tests.projects import VERSION_1, stored_json
from tests.tables import plain

PROJECTS = sorted(VERSION_1.glob("*.penumbra"))


class Raw:
    """A project of version 1, read as the manual of that release describes it."""

    def __init__(self, path, objects=None, place=-1):
        self.path, self.objects = path, objects or stored_json(path)["objects"]
        self.fields = self.objects[place]

    def __getattr__(self, name):
        return self.decoded(self.fields[name])

    def decoded(self, value):
        match value:
            case list():
                return [self.decoded(each) for each in value]
            case {"object": place}:
                return Raw(self.path, self.objects, place)
            case {"map": items}:
                return {key: self.decoded(each) for key, each in items.items()}
            case {"array": name}:
                with zipfile.ZipFile(self.path) as archive, archive.open(name) as member:
                    return json.load(member) if name.endswith(".json") else np.lib.format.read_array(member)
            case {"float": text}:
                return float(text)
            case dict():
                return next(iter(value.values()))
        return value


def assert_same(new, old, names):
    for name in names.split():
        found, wanted = new, old
        for part in name.split("."):
            found, wanted = getattr(found, part), getattr(wanted, part)
        np.testing.assert_equal(found.value if isinstance(found, Enum) else found, wanted, name)


def assert_each_same(new, old, names):
    for found, wanted in zip(new, old, strict=True):
        assert_same(found, wanted, names)


@pytest.mark.parametrize("path", PROJECTS, ids=lambda path: path.stem)
def test_a_project_of_version_1_opens_whole(path, tmp_path):
    new, old = restored_project(load_project(path)), Raw(path)
    assert_same(new, old, "title notes model positive missing reversed_rule samples_missing")
    for table, raw in [(new.table, old.table), (new.samples, old.samples)][: 2 if old.samples else 1]:
        assert_same(table, raw, "classes class_column labels keys used")
        assert_each_same(
            table.numbers, raw.numbers, "name role problems texts cells.low cells.mode cells.high"
        )
        assert_each_same(table.texts, raw.texts, "name role values")
    assert_same(new.result.dataset, old.result.dataset, "features labels ids groups choices cells.low")
    assert_each_same(
        new.result.pairs, old.result.pairs, "status rows objective max_alpha details.multipliers"
    )
    assert_each_same(new.result.findings, old.result.findings, "code text rows warning")
    assert_each_same(new.searches, old.searches, "alpha best planes particles")
    assert_each_same(new.shortlist, old.shortlist, "alpha w2 error slack wrong pair")
    assert_each_same(
        new.evaluations, old.evaluations, "title labels folds tuned prediction.belief prediction.ranks"
    )
    if old.front:
        assert_same(new.front, old.front, "pair gap keys weights validated")
        assert_each_same(
            new.front.points, old.front.points, "cost error support_bits free_multipliers boundary.b"
        )
    if old.tuning:
        assert_same(new.tuning, old.tuning, "axes scores")
    assert (new.result_basis.table is new.table) == (old.result_basis.fields["table"] == old.fields["table"])
    assert not changed_settings(new.result_basis.request, new.basis.request)
    save_project(tmp_path / "again.penumbra", new)
    assert plain(restored_project(load_project(tmp_path / "again.penumbra"))) == plain(new)


@pytest.mark.parametrize("path", PROJECTS, ids=lambda path: path.stem)
def test_it_keeps_its_verdict_alpha_and_asks_for_no_confidence(path):
    new, old = load_project(path), Raw(path)
    had = (0, old.result.settings["verdict_alpha"])
    for rule in (new.result.decision, decision_of(new.basis.request)):
        assert (rule.confidence, rule.verdict_alpha) == had
    assert [each.decision.verdict_alpha for each in new.evaluations] == [
        each.verdict_alpha for each in old.evaluations
    ]
    for model in ({"uncertain", "fuzzy", "biobjective"} & MODELS.keys()) - {new.model}:
        assert decision_of(new.request_for(model)).verdict_alpha == 0.8


@pytest.mark.parametrize("name", ["soils", "swarm", "front", "fuzzy-rbf-tuned"])
def test_its_model_gives_the_scores_that_were_stored(name):
    """The one curve here has exact rows. Uncertain ones are now scored at their most likely values."""
    result, old = (
        load_project(VERSION_1 / f"{name}.penumbra").result,
        Raw(VERSION_1 / f"{name}.penumbra").result,
    )
    scores = result.classifier.scores(result.dataset.cells)
    for pair, fit in enumerate(old.pairs):
        for part in ("low", "mode", "high"):
            wanted = getattr(fit.scores, part)
            np.testing.assert_allclose(getattr(scores, part)[fit.rows, pair], wanted, atol=1e-6)
            np.testing.assert_allclose(getattr(result.pairs[pair].scores, part), wanted, atol=1e-6)


@pytest.mark.parametrize("name", ["soils", "fuzzy-rbf-tuned", "flowers"])
def test_its_evaluations_give_the_measures_that_were_stored(name):
    path = VERSION_1 / f"{name}.penumbra"
    for new, old in zip(load_project(path).evaluations, Raw(path).evaluations, strict=True):
        for measure, (whole, spread) in old.metrics.items():
            assert (lean_measures(new)[measure].value, spreads(new)[measure]) == pytest.approx(
                (whole, spread)
            )


def test_the_points_of_its_front_can_still_be_tried():
    project = load_project(VERSION_1 / "front.penumbra")
    front, place = project.front, len(project.front.points) // 2
    fit = result_at(prepare(project.result.dataset, front.request), front, place).pairs[0]
    error = front.weights @ np.maximum(1 - fit.signs * fit.scores.mode, 0)
    assert error == pytest.approx(front.points[place].error)


def predicted(tmp_path, model):
    assert (
        run(
            [
                "predict",
                str(model),
                str(VERSION_1 / "soils-new.csv"),
                "--missing",
                "widen",
                "--out",
                str(tmp_path / "p.csv"),
            ]
        )
        == 0
    )
    return lines(tmp_path / "p.csv")


def lines(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_the_linear_model_predicts_what_it_did(tmp_path):
    then = lines(VERSION_1 / "soils-linear-predictions.csv")
    for new, old in zip(predicted(tmp_path, VERSION_1 / "soils-linear.json"), then, strict=True):
        for name in ("row", "ID", "class", "verdict", "flagged"):
            assert new[name] == old[name]
        for name in ("belief", "degree"):
            assert float(new[name]) == pytest.approx(float(old[name]), abs=1e-12)


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_a_curved_model_keeps_its_clear_verdicts(tmp_path, kernel):
    then = lines(VERSION_1 / f"soils-{kernel}-predictions.csv")
    pairs = zip(predicted(tmp_path, VERSION_1 / f"soils-{kernel}.json"), then, strict=True)
    clear = [(new["class"], old["class"]) for new, old in pairs if old["belief"] == "1"]
    assert len(clear) > 10
    assert all(new == old for new, old in clear)


def test_a_project_serves_as_a_model():
    scores = [
        load_classifier(VERSION_1 / name).scores(
            load_project(VERSION_1 / "flowers.penumbra").result.dataset.cells
        )
        for name in ("flowers.penumbra", "flowers.json")
    ]
    assert plain(scores[0]) == plain(scores[1])
    assert load_model(VERSION_1 / "soils-linear.json").sources[0].columns == {"value": "Fe", "error": "Fe_sd"}
    assert load_project(VERSION_1 / "soils.penumbra").origin.name == "soils.csv"
    with pytest.raises(InputError, match="no usable model"):
        load_classifier(VERSION_1 / "infeasible.penumbra")
