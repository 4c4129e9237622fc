"""Automatic's settings as those of a named model."""

from engine.core.parameters import Settings
from engine.core.results import Request
from engine.models.fuzzy import FUZZY
from engine.models.uncertain import UNCERTAIN

_BOUNDARIES = {"linear": "A straight boundary", "rbf": "A curved boundary", "poly": "A polynomial boundary"}
_WORDS = {
    ("transform", "skew"): "logs of skewed columns",
    ("transform", "log"): "logs",
    ("transform", "logratio"): "log-ratios",
    ("transform", "smooth"): "smoothing",
    ("transform", "derivative1"): "the 1st derivative",
    ("transform", "derivative2"): "the 2nd derivative",
    ("transform", "snv"): "SNV",
    ("transform", "snv_smooth"): "SNV and smoothing",
    ("transform", "snv_derivative1"): "SNV and the 1st derivative",
    ("transform", "snv_derivative2"): "SNV and the 2nd derivative",
    ("scale", "robust"): "outliers pulled in",
    ("estimate", "all"): "best estimates",
    ("spread", "on"): "spread as evidence",
    ("membership", "crossfit"): "doubtful labels discounted",
    ("membership", "gentle"): "doubtful labels discounted",
}
_ALWAYS = ("kernel", "C", "class_weight", "transform", "scale", "estimate")


def named_request(settings: Settings) -> Request:
    """The fuzzy model where labels are discounted, and otherwise the uncertain one on most likely values.

    Settings that do not apply, or that stand at their defaults and were not searched, are left out.
    """
    model = UNCERTAIN if settings["membership"] == "none" else FUZZY
    full = {**{each.name: each.default for each in model.parameters}, **settings}
    own = {
        each.name: full[each.name]
        for each in model.parameters
        if each.retrain and (each.name in _ALWAYS or (full[each.name] != each.default and each.applies(full)))
    }
    if model is UNCERTAIN and settings["kernel"] == "linear":
        own["alpha"] = 0.0
    return Request(model.name, own)


def title_of(settings: Settings) -> str:
    words = [text for (name, value), text in _WORDS.items() if settings[name] == value]
    return _BOUNDARIES[settings["kernel"]] + (f" with {', '.join(words)}" if words else "")
