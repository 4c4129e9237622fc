"""A model of version 1."""

import math
from typing import Any

Json = dict[str, Any]

_SETTINGS_SINCE = {
    "transform": "none",
    "estimate": "blanks",
    "spread": "off",
    "kernel": "linear",
    "degree": 3,
}


def migrate_model(content: Json) -> Json:
    """Planes stay in the user's units, under a scaling that does nothing, so no score changes at all."""
    features, settings = content["features"], content["settings"]
    count = len(features)
    curve = next((pair for pair in content["pairs"] if "kernel" in pair), None)
    scaling = curve or {"centre": [0.0] * count, "factor": [1.0] * count}
    ends = {"low": "lowest", "value": "median", "high": "highest"}
    estimates = {
        "ranges": {part: [feature[key] for feature in features] for part, key in ends.items()},
        "coverage": [1.0] * count,
        "estimate_above": [math.inf] * count,
        "draw_above": [math.inf] * count,
    }
    return {
        **same(content, "model", "class_column", "classes"),
        "settings": {**_SETTINGS_SINCE, "gamma": 1 / max(count, 1), **settings, "confidence": 0.0},
        "features": [{**feature, "source": migrate_source(feature["source"])} for feature in features],
        "decision": _decision(settings),
        "pairs": [_pair(pair) for pair in content["pairs"]],
        "recipe": {
            "cell_steps": [],
            "estimates": estimates,
            "row_steps": [],
            "scaling": same(scaling, "centre", "factor"),
        },
    }


def same(old: Json, *keys: str) -> Json:
    """The keys that kept their names and meanings."""
    return {key: old[key] for key in keys}


def migrate_source(source: Json) -> Json:
    return {"k": 1.0, **source}


def _decision(settings: Json) -> Json:
    kind = settings.get("screening", "clear")
    level = settings.get("lambda_minus", 0.1) if kind == "cautious" else settings.get("lambda_plus", 0.3)
    return {
        "confidence": 0.0,
        "verdict_alpha": settings["verdict_alpha"],
        "screening": {"kind": kind, "level": level},
    }


def _pair(pair: Json) -> Json:
    """Among curves a plane is only ever a constant, which no scaling changes."""
    extremes = [-pair["reach"]["negative"], pair["reach"]["positive"]]
    return {**same(pair, "positive", "negative", "has_plane"), "extremes": extremes, **migrate_boundary(pair)}


def migrate_boundary(old: Json) -> Json:
    if "w" in old:
        return {"scaled_b": old["b"], "scaled_w": old["w"]}
    return {"scaled_b": old["b"], **same(old, "kernel", "coefficients", "vectors")}
