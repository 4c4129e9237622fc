"""A trained model as readable JSON."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from engine import VERSION
from engine.core.arrays import Floats
from engine.core.boundaries import Boundary, Expansion, Plane
from engine.core.classifier import Classifier, PairRule
from engine.core.errors import InputError
from engine.core.kernels import Kernel
from engine.core.scaling import Scaling
from engine.core.sources import FeatureSource, Part, Tolerance
from engine.core.triangles import Triangles
from engine.files.disk import read_bytes, replacing
from engine.files.versions import DAMAGE, require_readable

FORMAT, FORMAT_VERSION = "penumbra-model", 1


def save_model(path: Path, classifier: Classifier) -> None:
    ranges, sources = classifier.ranges, classifier.sources
    content = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "written_by": f"Penumbra {VERSION}",
        "model": classifier.model,
        "settings": dict(classifier.settings),
        "class_column": classifier.class_column,
        "classes": classifier.classes,
        "features": [
            {
                "name": name,
                "lowest": ranges.low[j],
                "median": ranges.mode[j],
                "highest": ranges.high[j],
                "source": asdict(sources[j]),
            }
            for j, name in enumerate(classifier.features)
        ],
        "pairs": [
            {
                "positive": classifier.classes[rule.positive],
                "negative": classifier.classes[rule.negative],
                "has_plane": not rule.blind,
                "reach": {"negative": rule.reach[0], "positive": rule.reach[1]},
                **_written(rule.boundary),
            }
            for rule in classifier.rules
        ],
    }
    with replacing(path) as file:
        encoder = json.JSONEncoder(indent=1, ensure_ascii=False, allow_nan=False, default=np.ndarray.tolist)
        file.writelines(piece.encode() for piece in encoder.iterencode(content))


def _written(boundary: Boundary) -> dict[str, Any]:
    if isinstance(boundary, Plane):
        return {"w": boundary.w, "b": boundary.b}
    return {
        "kernel": asdict(boundary.kernel),
        "centre": boundary.scaling.centre,
        "factor": boundary.scaling.factor,
        "b": boundary.b,
        "coefficients": boundary.coefficients,
        "vectors": list(boundary.vectors),
    }


def load_model(path: Path) -> Classifier:
    data = read_bytes(path)
    try:
        content = json.loads(data)
        require_readable(content, FORMAT, FORMAT_VERSION, path)
        return _classifier(content)
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(f"“{path.name}” is not a Penumbra model, or is damaged ({error}).") from error


def _numbers(values: Any, *shape: int) -> Floats:
    array = np.array(values, dtype=float)
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError("some numbers are missing")
    return array


def _classifier(content: dict[str, Any]) -> Classifier:
    features, classes = content["features"], tuple(map(str, content["classes"]))
    ranges = Triangles(
        *(
            _numbers([each[key] for each in features], len(features))
            for key in ("lowest", "median", "highest")
        )
    )
    rules = tuple(
        PairRule(
            classes.index(pair["positive"]),
            classes.index(pair["negative"]),
            _boundary(pair, len(features)),
            tuple(_numbers([pair["reach"]["negative"], pair["reach"]["positive"]], 2).tolist()),
            not pair["has_plane"],
        )
        for pair in content["pairs"]
    )
    pairs = {frozenset((rule.positive, rule.negative)) for rule in rules if rule.positive != rule.negative}
    if not 0 < len(rules) == len(pairs) == len(classes) * (len(classes) - 1) // 2:
        raise ValueError("a pair of classes is missing")
    settings = dict(content["settings"])
    if not 0 < settings["verdict_alpha"] <= 1 or not all(
        0 <= settings.get(name, 0) <= 1 for name in ("lambda_plus", "lambda_minus")
    ):
        raise ValueError("a threshold is out of range")
    names, sources = (
        tuple(str(each["name"]) for each in features),
        tuple(_source(each["source"]) for each in features),
    )
    return Classifier(
        str(content["model"]), settings, names, classes, rules, ranges, sources, str(content["class_column"])
    )


def _source(source: dict[str, Any]) -> FeatureSource:
    columns = {Part(part): str(name) for part, name in source.get("columns", {}).items()}
    given = source.get("tolerance")
    tolerance = Tolerance(abs(float(given["size"])), bool(given["percent"])) if given else None
    return FeatureSource(columns, float(source.get("k", 1)), tolerance=tolerance)


def _boundary(pair: dict[str, Any], features: int) -> Boundary:
    b = float(_numbers(pair["b"]))
    if "w" in pair:
        return Plane(_numbers(pair["w"], features), b)
    kernel = Kernel(pair["kernel"]["name"], float(pair["kernel"]["gamma"]), int(pair["kernel"]["degree"]))
    if kernel.name not in ("rbf", "poly") or not 0 < kernel.gamma < np.inf or not 1 <= kernel.degree <= 10:
        raise ValueError("the kernel is unknown")
    count = len(pair["coefficients"])
    scaling = Scaling(_numbers(pair["centre"], features), _numbers(pair["factor"], features))
    return Expansion(
        kernel, _numbers(pair["vectors"], count, features), _numbers(pair["coefficients"], count), b, scaling
    )
