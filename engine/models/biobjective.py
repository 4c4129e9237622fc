"""The bi-objective SVM: min w₁·½‖w‖² + w₂·Σ αᵢξᵢ, with w₁ = 1 − w₂."""

from dataclasses import replace
from functools import partial

import numpy as np

from engine.core.monitor import Monitor
from engine.core.parameters import Parameter, Settings
from engine.models.convex import fit_weighted
from engine.models.fuzzy.memberships import load_memberships, memberships
from engine.models.settings import DISTANCE_FLOOR, KERNEL, NEIGHBOURS, SHARED, tuning_costs, weighted_axes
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
        "Weight of errors w₂",
        "Toward 1 means fewer training errors. Toward 0 means a wider margin, whose weight is w₁ = 1 − w₂.",
        0.5,
        low=1e-6,
        high=1 - 1e-6,
    ),
    Parameter(
        "alpha", "Level α", "How much every sample's error counts, from almost 0 to 1.", 1.0, low=0.001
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
    Parameter("sigma", "Least level σ", "No sample counts less than this.", 0.001, low=1e-6, advanced=True),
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
        "Threshold λ⁺",
        "Flag samples on the positive side from this degree up.",
        0.3,
        advanced=True,
        retrain=False,
        applies=lambda settings: settings["screening"] == "clear",
    ),
    Parameter(
        "lambda_minus",
        "Threshold λ⁻",
        "Also flag samples on the negative side up to this degree.",
        0.1,
        advanced=True,
        retrain=False,
        applies=lambda settings: settings["screening"] == "cautious",
    ),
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
    partial(fit_weighted, _WEIGHTED),
    weighted=_WEIGHTED,
    has_front=True,
    axes=lambda settings: {
        "w2": [cost / (1 + cost) for cost in tuning_costs(settings)],
        **weighted_axes(settings),
    },
    load=load_memberships,
)
