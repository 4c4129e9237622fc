"""From settings to a decision rule, and the changing of that rule on a finished classifier."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from engine.core.classifier import Classifier
from engine.core.decision import DecisionRule, Screening
from engine.core.errors import InputError
from engine.core.parameters import AUTO, Settings, complete
from engine.core.results import Request
from engine.models.pairs import class_index
from engine.models.registry import model_named
from engine.models.settings import CONFIDENCE, SCREENING, VERDICT_ALPHA
from engine.models.spec import Model

MOST_COST = 1e9


def decision_of(request: Request) -> DecisionRule:
    model = model_named(request.model)
    return decision_under(model, model.complete(request.settings), request.costs)


def decision_under(model: Model, settings: Settings, costs: Mapping[str, float]) -> DecisionRule:
    """For settings that are complete."""
    alpha = settings["verdict_alpha"]
    return DecisionRule(
        settings["confidence"],
        model.training_alpha(settings) if alpha == AUTO else alpha,
        costs,
        screening_of(settings) if model.screens else None,
    )


def screening_of(settings: Settings) -> Screening:
    """Screening settings that are not given take their defaults."""
    full = {parameter.name: settings.get(parameter.name, parameter.default) for parameter in SCREENING}
    cautious = full["screening"] == "cautious"
    return Screening(cautious, full["lambda_minus" if cautious else "lambda_plus"])


def decision_settings(decision: DecisionRule) -> Settings:
    return {"confidence": decision.confidence, "verdict_alpha": decision.verdict_alpha}


def checked_costs(given: Mapping[str, object], classes: Sequence[str]) -> dict[str, float]:
    """From what the user typed for some classes."""
    costs = {}
    for name, text in given.items():
        try:
            cost = float(str(text))
        except ValueError:
            cost = math.nan
        if not 1 / MOST_COST <= cost <= MOST_COST:
            raise InputError(f"The cost of missing “{name}” must be a number above 0, not “{text}”.")
        costs[classes[class_index(classes, name)]] = cost
    return costs


def with_decision(
    classifier: Classifier, given: Settings, costs: Mapping[str, object] | None = None
) -> Classifier:
    """A saved classifier under other settings that need no training. Any screening setting turns screening on."""
    live = (CONFIDENCE, VERDICT_ALPHA, *SCREENING)
    for name, value in given.items():
        if name not in [parameter.name for parameter in live] or str(value).strip().lower() == AUTO:
            raise InputError(f"A saved model cannot take {name}={value}. Train it again with that setting.")
    checked = {name: value for name, value in complete(live, given).items() if name in given}
    if classifier.calibration is None and (checked.get("confidence", 0) > 0 or costs):
        raise InputError(
            "This model was saved without chances, so it takes no confidence above 0 and no costs. Train it again."
        )
    settings, before = {**classifier.settings, **checked}, classifier.decision
    screens = any(parameter.name in given for parameter in SCREENING)
    decision = DecisionRule(
        checked.get("confidence", before.confidence),
        checked.get("verdict_alpha", before.verdict_alpha),
        {**before.costs, **checked_costs(costs or {}, classifier.classes)},
        screening_of(settings) if screens else before.screening,
    )
    return replace(classifier, settings=settings, decision=decision)
