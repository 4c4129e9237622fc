"""A trained model as readable JSON."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from engine.core.classifier import Classifier
from engine.core.triangles import Triangles
from engine.files.disk import read_bytes, replacing
from engine.files.stored.classifiers import ClassifierRecord
from engine.files.stored.records import from_json, require, to_json
from engine.files.stored.version_1 import models as version_1
from engine.files.versions import Format

MODEL = Format("model", [version_1.migrate_model])


def save_model(path: Path, classifier: Classifier) -> None:
    content = MODEL.head() | to_json(ClassifierRecord.of(classifier))
    if classifier.recipe.steps:
        content["terms"] = classifier.recipe.terms.names
        content["preparation"] = classifier.recipe.descriptions()
    for pair, stored in enumerate(content["pairs"]):
        stored |= _ready_to_use(classifier, pair)
    with replacing(path) as file:
        encoder = json.JSONEncoder(indent=1, ensure_ascii=False, allow_nan=False)
        file.writelines(piece.encode(errors="replace") for piece in encoder.iterencode(content))


def _ready_to_use(classifier: Classifier, pair: int) -> dict[str, Any]:
    """For other programs: a pair with its costs and scaling worked in.

    After a preparation step, `w` and `centre` would not be about the user's features. They then have other
    names, so that a program that knows nothing of steps fails and does not miscalculate.
    """
    rule, plane, scaling = classifier.rules[pair], classifier.plane(pair), classifier.recipe.scaling
    prefix = "term_" if classifier.recipe.steps else ""
    keys: dict[str, Any] = {
        "reach": {"negative": max(-rule.extremes[0], 0.0), "positive": max(rule.extremes[1], 0.0)}
    }
    if plane is not None:
        return keys | {"b": plane.b, f"{prefix}w": plane.w.tolist()}
    return keys | {
        "b": rule.boundary.b,
        f"{prefix}centre": scaling.centre.tolist(),
        f"{prefix}factor": scaling.factor.tolist(),
    }


def load_model(path: Path) -> Classifier:
    data = read_bytes(path)
    with MODEL.refusing_damage(path):
        content = MODEL.current(data, path)
        classifier = from_json(content, ClassifierRecord).value()
        for pair, stored in enumerate(content["pairs"]):
            _require_agreement(stored, _ready_to_use(classifier, pair))
        try_out(classifier)
        return classifier


def _require_agreement(stored: dict[str, Any], expected: dict[str, Any]) -> None:
    """Otherwise a number that was changed by hand would count in other programs, and not here."""
    for key in stored.keys() & expected.keys() - {"reach"}:
        found, wanted = np.array(stored[key], dtype=float), np.array(expected[key])
        agrees = found.shape == wanted.shape and np.allclose(found, wanted, rtol=1e-6, atol=1e-9)
        require(agrees, f"a pair's “{key}” is not that of the fitted model")


def try_out(classifier: Classifier) -> None:
    """Classify the training medians. Steps that do not fit their features fail here, and not in use."""
    classifier.lean(Triangles.crisp(classifier.ranges.mode[None]))
