"""The models on offer. A new model is one file and one entry here."""

from engine.core.errors import InputError
from engine.core.findings import Remedy
from engine.core.results import Request
from engine.models.automatic import AUTOMATIC
from engine.models.biobjective import BIOBJECTIVE
from engine.models.fuzzy import FUZZY
from engine.models.settings import COST, KERNEL, SHARED
from engine.models.spec import Model
from engine.models.uncertain import UNCERTAIN

MODELS = {model.name: model for model in (AUTOMATIC, UNCERTAIN, FUZZY, BIOBJECTIVE)}
FRONT_MODEL = next(model for model in MODELS.values() if model.has_front)
SWARM = Remedy("Run the swarm", {"objective": "soft", "kernel": "linear"}, UNCERTAIN.name)


def model_named(name: str) -> Model:
    if name not in MODELS:
        raise InputError(f"There is no model “{name}”. The models are: {', '.join(MODELS)}.")
    return MODELS[name]


def needs_chances(request: Request) -> bool:
    """Whether a fit must pay for cross-validation."""
    confidence = model_named(request.model).parameter("confidence")
    return (
        bool(request.costs) or confidence.parse(request.settings.get("confidence", confidence.default)) != 0
    )


def changed_settings(then: Request, now: Request) -> set[str]:
    """The names of what differs between two requests, among the things that training depends on."""
    if then.model != now.model:
        return {"model"}
    model = model_named(now.model)
    old, new = model.complete(then.settings), model.complete(now.settings)
    changed = {each.name for each in model.parameters if each.retrain and old[each.name] != new[each.name]}
    if then.positive != now.positive:
        changed.add("positive")
    if needs_chances(now) and not needs_chances(then):
        changed.add("confidence")
    return changed


def ordinary(request: Request) -> Request:
    """The plain SVM to compare with: the request's preparation, kernel, class weights, C and decision rule."""
    model = model_named(request.model)
    given = model.resolve(model.complete(request.settings))
    shared = [parameter for parameter in (COST, *KERNEL, *SHARED) if parameter.name in given]
    # What only the model itself can choose stays at the ordinary SVM's default.
    settings = {each.name: given[each.name] for each in shared if each.accepts(given[each.name])}
    if model.is_automatic:
        settings = {name: value for name, value in settings.items() if value != "auto"}
    weighted = model.as_svm(given)
    if weighted is not None:
        settings["C"] = weighted.cost(given)
    if given["verdict_alpha"] == "auto":
        settings["verdict_alpha"] = model.training_alpha(given)
    return Request(FUZZY.name, {**settings, "membership": "none"}, request.positive, request.costs)
