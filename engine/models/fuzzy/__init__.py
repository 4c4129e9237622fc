"""The fuzzy SVM: min ½‖w‖² + C·Σ sᵢξᵢ, where the membership sᵢ discounts doubtful rows."""

from engine.core.parameters import Parameter
from engine.models.fuzzy.memberships import load_memberships, weigh
from engine.models.settings import (
    COST,
    DISTANCE_FLOOR,
    KERNEL,
    NEIGHBOURS,
    SHARED,
    tuning_costs,
    weighted_axes,
)
from engine.models.spec import Model, Weighted

_MEMBERSHIP = Parameter(
    "membership",
    "Membership",
    "How each sample's weight s is set. Cross-fitted copes best with wrong labels. Its gentle form costs least when they are right.",
    "hyperplane",
    {
        "hyperplane": "Neighbours, planes",
        "crossfit": "Cross-fitted",
        "gentle": "Gently cross-fitted",
        "centre": "Distance to centre",
        "column": "My degree column",
        "none": "None (ordinary)",
    },
)

_WEIGHTED = Weighted(weigh)

FUZZY = Model(
    "fuzzy",
    "Fuzzy SVM",
    "Gives less weight to samples that look noisy or mislabelled. Trains on each triangle's expected value.",
    (_MEMBERSHIP, COST, *KERNEL, NEIGHBOURS, DISTANCE_FLOOR, *SHARED),
    as_svm=lambda _settings: _WEIGHTED,
    axes=lambda settings, _crisp: {"C": tuning_costs(settings), **weighted_axes(settings)},
    load=load_memberships,
)
