"""Parameters that more than one model has."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from engine.core.kernels import Kernel
from engine.core.parameters import AUTO, Parameter, Settings
from engine.preparation.registry import step_parameters
from engine.preparation.settings import ESTIMATE

COST = Parameter(
    "C",
    "Cost of errors C",
    "Higher follows the training samples more closely. Lower gives a wider, smoother margin.",
    1.0,
    low=1e-6,
    high=1e9,
)

KERNEL = (
    Parameter(
        "kernel",
        "Boundary (kernel)",
        "A straight boundary can be written as an equation. A curved one fits more shapes.",
        "linear",
        {"linear": "Straight (linear)", "rbf": "Curved (RBF)", "poly": "Polynomial"},
    ),
    Parameter(
        "gamma",
        "Curviness γ",
        "Higher lets the boundary bend more tightly. Auto is 1 over the number of features.",
        AUTO,
        low=1e-12,
        high=1e6,
        applies=lambda settings: settings["kernel"] != "linear",
    ),
    Parameter(
        "degree",
        "Polynomial degree d",
        "The power in (γ·x·z + 1)ᵈ.",
        3,
        low=1,
        high=10,
        whole=True,
        applies=lambda settings: settings["kernel"] == "poly",
    ),
)

NEIGHBOURS = Parameter(
    "neighbours",
    "Neighbours p",
    "How many of the nearest samples vote on whether a sample is noise.",
    9,
    low=1,
    high=99,
    whole=True,
    odd=True,
    advanced=True,
    applies=lambda settings: settings["membership"] == "hyperplane",
)

DISTANCE_FLOOR = Parameter(
    "distance_floor",
    "Distance floor",
    "The distance factor s₁ of samples far from the other class. "
    "The paper's 0.001 classifies much worse than 0.5.",
    0.5,
    low=0.001,
    advanced=True,
    presets={"Default": 0.5, "The paper's δ": 0.001},
    applies=lambda settings: settings["membership"] == "hyperplane",
)

SCREENING = (
    Parameter(
        "screening",
        "Screening",
        "Clear flags samples well inside the positive side. Cautious flags that whole side and the near negatives.",
        "clear",
        {"clear": "Clear positives", "cautious": "Cautious"},
        advanced=True,
        retrain=False,
    ),
    Parameter(
        "lambda_plus",
        "Flag from",
        "Flag samples on the positive side from this degree up (λ⁺).",
        0.3,
        advanced=True,
        retrain=False,
        applies=lambda settings: settings["screening"] == "clear",
    ),
    Parameter(
        "lambda_minus",
        "Flag up to",
        "Also flag samples on the negative side up to this degree (λ⁻).",
        0.1,
        advanced=True,
        retrain=False,
        applies=lambda settings: settings["screening"] == "cautious",
    ),
)

CONFIDENCE = Parameter(
    "confidence",
    "Confidence",
    "A sample is decided when the chance that its class is right reaches this. It moves without training "
    "again. At 0 no chances are worked out.",
    0.9,
    high=0.9999,
    retrain=False,
)

VERDICT_ALPHA = Parameter(
    "verdict_alpha",
    "Belief needed",
    "A sample is also undecided unless this much of its uncertainty lies on its side of the boundary "
    "(verdict level α). Auto asks for what you asked of training, and otherwise for nothing.",
    AUTO,
    advanced=True,
    retrain=False,
)

CLASS_WEIGHT = Parameter(
    "class_weight",
    "Class weights",
    "Balanced makes a small class count as much as a large one. The chances then assume equal shares.",
    "none",
    {"none": "None", "balanced": "Balanced"},
)

SHARED = (
    CONFIDENCE,
    VERDICT_ALPHA,
    CLASS_WEIGHT,
    *step_parameters(),
    ESTIMATE,
    Parameter(
        "seed",
        "Random seed",
        "The same seed gives the same search and the same folds.",
        0,
        high=2**31 - 1,
        whole=True,
        advanced=True,
    ),
)


def overridden(parameters: Sequence[Parameter], **changes: dict[str, Any]) -> tuple[Parameter, ...]:
    """The parameters, with some fields of those that are named changed."""
    return tuple(replace(each, **changes.get(each.name, {})) for each in parameters)


def tuning_costs(settings: Settings) -> list[float]:
    steps = 11 if kernel_of(settings).is_linear else 6
    return [float(f"{cost:.1g}") for cost in np.logspace(-2, 3, steps)]


def weighted_axes(settings: Settings) -> dict[str, Sequence[Any]]:
    """What a weighted SVM tunes beside its cost. `settings` hold the default γ."""
    axes: dict[str, Sequence[Any]] = {}
    if settings["kernel"] != "linear":
        axes["gamma"] = [settings["gamma"] * 30**power for power in (-1, -0.5, 0, 0.5, 1)]
    if settings.get("membership") in ("hyperplane", "crossfit"):
        axes["membership"] = ["hyperplane", "crossfit"]
    return axes


def kernel_of(settings: Settings) -> Kernel:
    name = settings.get("kernel", "linear")
    return Kernel() if name == "linear" else Kernel(name, settings["gamma"], settings["degree"])
