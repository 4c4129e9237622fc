"""A project of version 1: a list of objects, each with the fields that its class had at that release."""

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.files.stored.version_1.models import Json, migrate_boundary, migrate_model, migrate_source, same

_MODELS = ("uncertain", "fuzzy", "biobjective")
_USUAL_ALPHA = 0.8
_AXIS_LABELS = {
    "C": "Cost of errors C",
    "w2": "Cost of errors C",
    "gamma": "Curviness γ",
    "alpha": "Uncertainty used",
    "membership": "Memberships",
}


def migrate_project(content: Json, member: Callable[[str], NDArray[Any]]) -> Json:
    """`member` reads an array of the archive by its name."""
    old = _resolved(content["objects"], member)
    tables = [old["table"]]
    bases = {name: _optional(old[name], _basis, tables) for name in ("result_basis", "evaluation_basis")}
    named = re.fullmatch("Read from “(.*)”.", old["notes"][0]) if old["notes"] else None
    settings = {model: {} for model in _MODELS} | old["settings"]
    return {
        **same(old, "title", "notes", "model", "positive", "reversed_rule"),
        **bases,
        "origin": {"name": named[1]} if named else None,
        "tables": [_table(table) for table in tables],
        "log": [{"action": "unrecorded", "label": "Any edits so far were made before Penumbra kept a log"}],
        "settings": {model: _settings(model, given) for model, given in settings.items()},
        "bad_cells": old["missing"],
        "result": _optional(old["result"], _result),
        "searches": old["searches"],
        "front": _optional(old["front"], _front),
        "pins": old["shortlist"],
        "evaluations": [_evaluation(evaluation) for evaluation in old["evaluations"]],
        "tuning": _optional(old["tuning"], _tuning),
        "samples": _optional(old["samples"], _table),
        "samples_bad_cells": old["samples_missing"],
    }


def _resolved(listed: list[Json], member: Callable[[str], NDArray[Any]]) -> Json:
    """The last object, with what each reference stands for in its place."""
    objects: list[Json] = []

    def decoded(value: Any) -> Any:
        if isinstance(value, list):
            return [decoded(each) for each in value]
        if not isinstance(value, dict):
            return value
        ((tag, inner),) = value.items()
        if tag == "map":
            return {key: decoded(each) for key, each in inner.items()}
        readers = {
            "object": objects.__getitem__,
            "array": member,
            "float": float,
            "Role": str,
            "Status": str,
            "Missing": str,
        }
        return readers[tag](inner)  # type: ignore[operator]

    for fields in listed:
        objects.append({name: decoded(value) for name, value in fields.items()})
    return objects[-1]


def _optional(old: Any, migrate: Callable[..., Json], *more: Any) -> Json | None:
    return None if old is None else migrate(old, *more)


def _figure(number: Any) -> Any:
    return None if isinstance(number, float) and not math.isfinite(number) else number


def _settings(model: str, given: Json) -> Json:
    """A verdict α of `auto` still means a training α that the user set. Otherwise it then meant 0.8."""
    settings = {**given, "confidence": 0.0}
    follows_training = model == "uncertain" and given.get("alpha", "auto") not in ("auto", 0)
    if given.get("verdict_alpha", "auto") == "auto" and not follows_training:
        settings["verdict_alpha"] = _USUAL_ALPHA
    return settings


def _request(old: Json) -> Json:
    return {**same(old, "model", "positive"), "settings": _settings(old["model"], old["settings"])}


def _basis(old: Json, tables: list[Json]) -> Json:
    if not any(table is old["table"] for table in tables):
        tables.append(old["table"])
    place = next(place for place, table in enumerate(tables) if table is old["table"])
    return {"table": place, "bad_cells": old["missing"], "request": _request(old["request"])}


def _triangles(old: Json) -> Json:
    if old["low"] is old["mode"] is old["high"]:
        return {"value": old["mode"]}
    return {"low": old["low"], "value": old["mode"], "high": old["high"]}


def _table(old: Json) -> Json:
    numbers = [
        {
            **same(column, "name", "role", "problems"),
            "cells": _triangles(column["cells"]),
            "written": column["texts"],
            "source": migrate_source(column["source"]),
        }
        for column in old["numbers"]
    ]
    return {
        **same(old, "keys", "next_key", "class_column", "classes", "labels"),
        "in_use": old["used"],
        "numbers": numbers,
        "texts": [{**same(column, "name", "role"), "cells": column["values"]} for column in old["texts"]],
    }


def _result(old: Json) -> Json:
    dataset = old["dataset"]
    return {
        **same(old, "findings", "seconds"),
        "request": _request(old["request"]),
        "classifier": migrate_model(_as_model(old)),
        "dataset": {
            **same(dataset, "labels", "keys", "ids", "groups", "degrees", "choices"),
            "cells": _triangles(dataset["cells"]),
            "row_numbers": dataset["numbers"],
        },
        "fits": [_fit(fit) for fit in old["pairs"]],
    }


def _as_model(result: Json) -> Json:
    """What a model file of version 1 would have held for this result."""
    dataset, ranges = result["dataset"], result["ranges"]
    columns = (ranges[part].tolist() for part in ("low", "mode", "high"))
    features = [
        {"name": name, "source": source, "lowest": lowest, "median": median, "highest": highest}
        for name, source, lowest, median, highest in zip(
            dataset["features"], dataset["sources"], *columns, strict=True
        )
    ]
    return {
        **same(dataset, "class_column", "classes"),
        "model": result["request"]["model"],
        "settings": result["settings"],
        "features": features,
        "pairs": [_as_model_pair(fit, dataset["classes"], len(features)) for fit in result["pairs"]],
    }


def _as_model_pair(fit: Json, classes: list[str], features: int) -> Json:
    rule = fit["rule"]
    if rule is None:  # it votes for its larger class
        constant = {"w": [0.0] * features, "b": 1.0 if fit["signs"].sum() > 0 else -1.0}
        rule = {"boundary": constant, "reach": [1.0, 1.0], "blind": True}
    return {
        "positive": classes[fit["positive"]],
        "negative": classes[fit["negative"]],
        "has_plane": not rule["blind"],
        "reach": dict(zip(("negative", "positive"), rule["reach"], strict=True)),
        **rule["boundary"].get("scaling", {}),
        **rule["boundary"],
    }


def _fit(old: Json) -> Json:
    """A curve's scores are left out, to be worked out again: version 1 took them at the expected values."""
    is_plane = old["rule"] is not None and "w" in old["rule"]["boundary"]
    return {
        **same(old, "status", "rows", "signs", "margin_level", "search"),
        **{key: _figure(old[key]) for key in ("objective", "norm_squared", "max_alpha")},
        "has_boundary": old["rule"] is not None,
        "scores": _triangles(old["scores"]) if is_plane else None,
        "details": _details(old["details"]),
        "guides": [
            {"caption": caption, "boundary": migrate_boundary(guide)} for caption, guide in old["guides"]
        ],
    }


def _details(old: Json) -> Json:
    columns = [
        {
            **same(column, "name", "help"),
            "numbers" if column["values"].dtype.kind == "f" else "others": column["values"],
        }
        for column in old["columns"]
    ]
    return {**old, "columns": columns}


def _front(old: Json) -> Json:
    points = [
        {
            **same(point, "cost", "norm_squared", "error", "support_counts"),
            "boundary": migrate_boundary(point["boundary"]),
            "support": point["support_bits"],
            "on_margin": point["free_rows"],
            "multipliers": point["free_multipliers"],
        }
        for point in old["points"]
    ]
    return {
        **same(old, "pair", "span", "keys", "weights", "seconds", "validated"),
        "request": _request(old["request"]),
        "details": _details(old["details"]),
        "points": points,
        "gap": _figure(old["gap"]),
    }


def _tuning(old: Json) -> Json:
    axes = old["axes"]
    return {
        **same(old, "axes", "scores"),
        "request": _request(old["request"]),
        "labels": [_AXIS_LABELS[name] for name in axes],
        "costs": [w2 / (1 - w2) for w2 in axes.get("w2", ())],
    }


def _evaluation(old: Json) -> Json:
    """Its measures and its ROC curve follow from its prediction."""
    prediction, count = old["prediction"], len(old["labels"])
    return {
        **same(old, "title", "status", "classes", "positive", "labels", "folds", "keys", "tuned", "findings"),
        "request": _request(old["request"]),
        "method": "test file" if old["keys"] is None else "folds",
        "decision": {"confidence": 0.0, "verdict_alpha": old["verdict_alpha"]},
        "prediction": {
            **same(prediction, "lean", "belief", "degree"),
            "votes": prediction["ranks"],
            "sureness": np.zeros(count),
            "if_exact": np.where(prediction["belief"] > 0, 0, np.nan),
            "unlike": np.zeros(count, dtype=bool),
        },
    }
