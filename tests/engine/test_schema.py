"""The records of today's version: that they hold everything, and that they do not change by accident."""

import ast
import json
import os
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import get_args, get_type_hints

import msgspec
import numpy as np
import pytest

from engine.core.dataset import Missing, freeze
from engine.core.errors import InputError
from engine.core.project import Project
from engine.core.results import Request
from engine.files import stored
from engine.files.model_file import MODEL, load_model, save_model
from engine.files.project_file import PROJECT, load_project, save_project
from engine.files.stored.projects import ProjectRecord
from engine.models.restoring import restored_project
from engine.models.training import train, with_costs
from tests.data import blobs, fit
from tests.projects import STORED, full_project, rewriter, settled, stored_json

DERIVED = {
    "Sample": "its population is stored in its place",
    "FrontPoint.margins": "they follow from the boundary",
    "Dataset.features": "the classifier's",
    "Dataset.classes": "the classifier's",
    "Dataset.sources": "the classifier's",
    "Dataset.class_column": "the classifier's",
    "Recipe.features": "the classifier's",
    "PairFit.positive": "the classifier's",
    "PairFit.negative": "the classifier's",
}


def core_types(hint, found):
    if isinstance(hint, type) and is_dataclass(hint) and hint not in found:
        found.add(hint)
        for inner in get_type_hints(hint).values():
            core_types(inner, found)
    for inner in get_args(hint):
        core_types(inner, found)
    return found


def test_every_field_of_a_project_is_restored_or_declared_derived():
    """A new field with a default would otherwise be dropped by a save, and nothing would say so."""
    given = {}
    for path in Path(stored.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                names = given.setdefault(node.func.id, set())
                names |= {*range(len(node.args)), *(keyword.arg for keyword in node.keywords)}
    kinds = core_types(Project, set())
    lost = [
        f"{kind.__name__}.{field.name}"
        for kind in kinds
        for place, field in enumerate(fields(kind))
        if not {place, field.name} & given.get(kind.__name__, set()) and kind.__name__ not in DERIVED
    ]
    assert len(kinds) > 30
    assert not set(lost) - DERIVED.keys()


def test_a_project_with_everything_comes_back_the_same(tmp_path):
    save_project(tmp_path / "p.penumbra", full_project())
    opened = load_project(tmp_path / "p.penumbra")
    assert settled(opened) == settled(full_project())
    assert opened.result_basis.table is opened.table is not opened.evaluation_basis.table


def test_automatics_result_comes_back_the_same(tmp_path):
    table = full_project().table
    project = Project(table, result=train(freeze(table, Missing.DROP), Request("auto", {"kernel": "linear"})))
    save_project(tmp_path / "p.penumbra", project)
    assert project.result.choice is not None
    assert settled(restored_project(load_project(tmp_path / "p.penumbra"))) == settled(project)


def test_the_schema_is_the_one_on_record():
    """A key with a default, or another choice, may be added. Anything else needs a version and a migration.

    `PENUMBRA_RECORD_SCHEMA=1` writes the snapshot again.
    """
    path = STORED / f"schema-{PROJECT.version}.json"
    schema = msgspec.json.schema(ProjectRecord, schema_hook=lambda kind: {"array of": kind.__name__.lower()})
    found = {
        name: {key: each[key] for key in ("properties", "required", "enum") if key in each}
        for name, each in schema["$defs"].items()
    }
    if os.environ.get("PENUMBRA_RECORD_SCHEMA"):
        lines = (f"{json.dumps(name)}: {json.dumps(found[name])}" for name in sorted(found))
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    assert MODEL.version == PROJECT.version
    assert json.loads(json.dumps(found)) == json.loads(path.read_text())


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"kernel": "poly", "confidence": 0},
        {"kernel": "rbf", "spread": "on", "estimate": "all"},
        {"transform": "snv_derivative1", "scale": "robust"},
    ],
)
def test_a_saved_model_predicts_the_same(tmp_path, settings):
    dataset = replace(blobs(features=12, classes=3, width=0.5), features=tuple(map(str, range(400, 412))))
    classifier = with_costs(fit(dataset, "fuzzy", **settings), {"a": 4}).classifier
    save_model(tmp_path / "m.json", classifier)
    cells = blobs(features=12, classes=3, width=2, seed=1).cells
    cells = cells.map(lambda part: np.where(np.eye(*part.shape), np.nan, part))
    found, wanted = load_model(tmp_path / "m.json").predict(cells), classifier.predict(cells)
    for name in ("lean", "belief", "degree", "chance", "sureness", "unlike"):
        np.testing.assert_allclose(getattr(found, name), getattr(wanted, name), atol=1e-10)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_the_documented_keys_of_a_model_give_its_scores(tmp_path, kernel):
    dataset = blobs()
    dataset = replace(dataset, cells=dataset.cells.map(lambda part: 100 + 30 * part))
    classifier = with_costs(fit(dataset, "fuzzy", kernel=kernel), {"a": 4}).classifier
    save_model(tmp_path / "m.json", classifier)
    content, x = stored_json(tmp_path / "m.json"), dataset.cells.mode
    (pair,) = content["pairs"]
    if kernel == "linear":
        scores = x @ pair["w"] + pair["b"]
    else:
        distances = (((x - pair["centre"]) * pair["factor"])[:, None] - pair["vectors"]) ** 2
        scores = np.exp(-pair["kernel"]["gamma"] * distances.sum(axis=2)) @ pair["coefficients"] + pair["b"]
    np.testing.assert_allclose(scores, classifier.values(dataset.cells)[:, 0], atol=1e-9)
    pair["b"] += 1
    rewriter(tmp_path / "m.json", tmp_path / "edited.json")(content)
    with pytest.raises(InputError, match="“b” is not that of the fitted model"):
        load_model(tmp_path / "edited.json")


def test_a_model_with_a_transform_offers_no_plane_in_the_users_units(tmp_path):
    dataset = replace(blobs(), cells=blobs().cells.map(np.exp))
    save_model(tmp_path / "m.json", fit(dataset, "fuzzy", transform="log").classifier)
    assert {"w", "term_w"} & stored_json(tmp_path / "m.json")["pairs"][0].keys() == {"term_w"}


def test_a_project_that_could_not_be_opened_again_does_not_replace_a_good_one(tmp_path):
    path, project = tmp_path / "p.penumbra", full_project()
    save_project(path, Project(project.table, "good"))
    with pytest.raises(ValueError, match="no result"):
        save_project(path, replace(project, result=None))
    assert load_project(path).title == "good"
