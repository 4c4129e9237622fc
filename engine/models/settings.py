"""Parameters that more than one model has."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.core.kernels import Kernel
from engine.core.parameters import AUTO, Parameter, Settings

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

SHARED = (
    Parameter(
        "verdict_alpha",
        "Verdict level α",
        "A sample is undecided when its belief is below this. It moves without training again. "
        "Belief covers the measurement's uncertainty only, not the model's own errors.",
        AUTO,
        low=0.01,
        retrain=False,
    ),
    Parameter(
        "scale",
        "Scaling",
        "Standardising gives each feature an equal say, whatever its unit. Results stay in your units.",
        "standard",
        {"standard": "Standardise", "none": "Off"},
    ),
    Parameter(
        "class_weight",
        "Class weights",
        "Balanced makes a small class count as much as a large one.",
        "none",
        {"none": "None", "balanced": "Balanced"},
        applies=lambda settings: settings.get("objective") != "hard",
    ),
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


def tuning_costs(settings: Settings) -> list[float]:
    steps = 11 if kernel_of(settings).is_linear else 6
    return [float(f"{cost:.1g}") for cost in np.logspace(-2, 3, steps)]


def weighted_axes(settings: Settings) -> dict[str, Sequence[Any]]:
    """What a weighted SVM tunes beside its cost. `settings` hold the default γ."""
    axes: dict[str, Sequence[Any]] = {}
    if settings["kernel"] != "linear":
        axes["gamma"] = [settings["gamma"] * 30**power for power in (-1, -0.5, 0, 0.5, 1)]
    if settings["membership"] in ("hyperplane", "crossfit"):
        axes["membership"] = ["hyperplane", "crossfit"]
    return axes


def kernel_of(settings: Settings) -> Kernel:
    name = settings.get("kernel", "linear")
    return Kernel() if name == "linear" else Kernel(name, settings["gamma"], settings["degree"])
