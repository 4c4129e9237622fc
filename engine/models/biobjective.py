"""The bi-objective SVM: min w₁·½‖w‖² + w₂·Σ αᵢξᵢ, with w₁ = 1 − w₂."""

from dataclasses import replace

import numpy as np

from engine.core.monitor import Monitor
from engine.core.parameters import Parameter, Settings
from engine.models.fuzzy.memberships import load_memberships, memberships
from engine.models.settings import (
    DISTANCE_FLOOR,
    KERNEL,
    NEIGHBOURS,
    SCREENING,
    SHARED,
    tuning_costs,
    weighted_axes,
)
from engine.models.spec import Model, PairProblem, Weighted, Weighting


def _weigh(problem: PairProblem, settings: Settings, monitor: Monitor) -> Weighting:
    found = memberships(problem, settings, monitor)
    levels = np.clip(settings["alpha"] * found.weights, settings["sigma"], 1)
    return replace(
        found, weights=levels * problem.weights, details=replace(found.details, memberships=levels)
    )


_PARAMETERS = (
    Parameter(
        "w2",
        "Fewer errors",
        "Toward 1 means fewer training errors, and toward 0 a wider margin (weight w₂; w₁ = 1 − w₂).",
        0.5,
        low=1e-6,
        high=1 - 1e-6,
    ),
    Parameter(
        "alpha",
        "Error weight",
        "How much every sample's error counts, from almost 0 to 1 (level α).",
        1.0,
        low=0.001,
    ),
    *KERNEL,
    Parameter(
        "membership",
        "Row degrees",
        "Lets some samples count less than others.",
        "none",
        {
            "none": "All equal",
            "column": "My degree column",
            "hyperplane": "Neighbours, planes",
            "crossfit": "Cross-fitted",
        },
    ),
    NEIGHBOURS,
    DISTANCE_FLOOR,
    Parameter(
        "sigma", "Least weight", "No sample counts less than this (σ).", 0.001, low=1e-6, advanced=True
    ),
    *SCREENING,
)

_WEIGHTED = Weighted(
    _weigh,
    cost=lambda settings: settings["w2"] / (1 - settings["w2"]),
    at_cost=lambda cost: {"w2": cost / (1 + cost)},
    objective_factor=lambda settings: 1 - settings["w2"],
)

BIOBJECTIVE = Model(
    "biobjective",
    "Bi-objective SVM",
    "Trades a wide margin against few errors, and screens by degree. Trains on each triangle's expected value.",
    _PARAMETERS + SHARED,
    as_svm=lambda _settings: _WEIGHTED,
    # α slides along the front too, unless σ can cut into rows' own degrees.
    slides=lambda settings: {"w2", "alpha"} if settings["membership"] == "none" else {"w2"},
    screens=True,
    axes=lambda settings, _crisp: {
        "w2": [cost / (1 + cost) for cost in tuning_costs(settings)],
        **weighted_axes(settings),
    },
    load=load_memberships,
)
