"""The models on offer. A new model is one file and one entry here."""

from engine.core.errors import InputError
from engine.core.findings import Remedy
from engine.core.results import Request
from engine.models.biobjective import BIOBJECTIVE
from engine.models.fuzzy import FUZZY
from engine.models.spec import Model
from engine.models.uncertain import UNCERTAIN

MODELS = {model.name: model for model in (UNCERTAIN, FUZZY, BIOBJECTIVE)}
FRONT_MODEL = next(model for model in MODELS.values() if model.has_front)
SWARM = Remedy("Run the swarm", {"objective": "soft"}, UNCERTAIN.name)


def model_named(name: str) -> Model:
    if name not in MODELS:
        raise InputError(f"There is no model “{name}”. The models are: {', '.join(MODELS)}.")
    return MODELS[name]


def changed_settings(then: Request, now: Request) -> set[str]:
    """The names of what differs between two requests, among the things that training depends on."""
    if then.model != now.model:
        return {"model"}
    model = model_named(now.model)
    old, new = model.complete(then.settings), model.complete(now.settings)
    changed = {each.name for each in model.parameters if each.retrain and old[each.name] != new[each.name]}
    return changed | ({"positive"} if then.positive != now.positive else set())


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
