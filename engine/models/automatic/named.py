"""Automatic's settings as those of a named model."""

from engine.core.parameters import Settings
from engine.core.results import Request
from engine.models.fuzzy import FUZZY
from engine.models.uncertain import UNCERTAIN

_BOUNDARIES = {"linear": "Straight", "rbf": "Curved", "poly": "Polynomial"}
_WORDS = {
    ("transform", "skew"): "logs",
    ("transform", "log"): "logs",
    ("transform", "logratio"): "log-ratios",
    ("transform", "smooth"): "smoothed",
    ("transform", "derivative1"): "1st derivative",
    ("transform", "derivative2"): "2nd derivative",
    ("transform", "snv"): "SNV",
    ("transform", "snv_smooth"): "SNV, smoothed",
    ("transform", "snv_derivative1"): "SNV, 1st derivative",
    ("transform", "snv_derivative2"): "SNV, 2nd derivative",
    ("scale", "robust"): "robust",
    ("estimate", "all"): "estimates",
    ("spread", "on"): "spread",
    ("decorrelate", "on"): "decorrelated",
    ("membership", "crossfit"): "labels doubted",
    ("membership", "gentle"): "labels doubted",
}
_ALWAYS = ("kernel", "C", "class_weight", "transform", "scale", "estimate", "decorrelate")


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
    return ", ".join([_BOUNDARIES[settings["kernel"]], *words, f"C {settings['C']:g}"])
