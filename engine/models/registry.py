"""The models on offer. A new model is one file and one entry here."""

from engine.core.errors import InputError
from engine.core.results import Request
from engine.models.biobjective import BIOBJECTIVE
from engine.models.fuzzy import FUZZY
from engine.models.spec import Model
from engine.models.uncertain import UNCERTAIN

MODELS = {model.name: model for model in (UNCERTAIN, FUZZY, BIOBJECTIVE)}
FRONT_MODEL = next(model for model in MODELS.values() if model.has_front)


def model_named(name: str) -> Model:
    if name not in MODELS:
        raise InputError(f"There is no model “{name}”. The models are: {', '.join(MODELS)}.")
    return MODELS[name]


def ordinary(request: Request) -> Request:
    """The plain SVM to compare with: the request's scaling, kernel, class weights and C."""
    model = model_named(request.model)
    shared = {parameter.name for parameter in FUZZY.parameters}
    settings = {name: value for name, value in request.settings.items() if name in shared}
    given = model.complete(request.settings)
    if model.weighted:
        settings["C"] = model.weighted.cost(given)
    if given["verdict_alpha"] == "auto":
        settings["verdict_alpha"] = max(0.01, model.verdict_alpha(given))
    return Request(FUZZY.name, {**settings, "membership": "none"}, request.positive)
