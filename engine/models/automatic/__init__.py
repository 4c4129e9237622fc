"""Automatic: tries preparations and boundaries, and trains the named model that does best."""

from engine.core.parameters import AUTO, Parameter
from engine.models.settings import COST, KERNEL, SHARED, overridden
from engine.models.spec import Model

_MEMBERSHIP = Parameter(
    "membership",
    "Doubtful labels",
    "Whether samples that look mislabelled count for less in training (the fuzzy model's membership).",
    "none",
    {"none": "Count in full", "crossfit": "Discount", "gentle": "Discount gently"},
)


def _searched(parameter: Parameter) -> dict[str, object]:
    """`auto` becomes its default, and means that the search chooses. Any other value is held."""
    choices = parameter.choices and {**{AUTO: ""}, **parameter.choices, AUTO: "Best found"}
    return {"default": AUTO, "choices": choices, "advanced": True, "applies": lambda _settings: True}


_ALL = (*KERNEL, COST, _MEMBERSHIP, *SHARED)
_CHANGES = {
    each.name: _searched(each)
    for each in _ALL
    if each.name
    in ("kernel", "C", "membership", "class_weight", "transform", "scale", "estimate", "decorrelate")
}
_CHANGES["kernel"] |= {"tick": ("I need a straight boundary", "linear"), "advanced": False}
_CHANGES["gamma"] = {"advanced": True}

AUTOMATIC = Model(
    "auto",
    "Automatic",
    "Tries many ways to prepare and separate your samples, and trains the best.",
    overridden(_ALL, **_CHANGES),
    is_automatic=True,
)
