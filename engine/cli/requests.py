"""From parsed arguments to a model's request."""

from argparse import Namespace
from collections.abc import Collection, Sequence
from dataclasses import replace

from engine.cli.inputs import pairs_of
from engine.core.errors import InputError
from engine.core.results import Request
from engine.models.deciding import checked_costs
from engine.models.pairs import class_index
from engine.models.registry import MODELS, model_named


def request_of(arguments: Namespace, model: str | None) -> Request:
    """Checked before any file is read, and so without the costs, which `with_costs_of` adds."""
    given = pairs_of(arguments.set, "--set")
    # The model is one of the settings that reproduce Automatic's choice.
    if "model" in given and hasattr(arguments, "model"):
        in_settings = given.pop("model")
        if model not in (None, in_settings) and not model_named(str(model)).is_automatic:
            raise InputError(f"--model {model} and --set model={in_settings} disagree.")
        model = in_settings
    model = model or _model_with(given)
    checked = model_named(model).complete(given)
    return Request(model, {name: checked[name] for name in given}, arguments.positive)


def with_costs_of(arguments: Namespace, request: Request, classes: Sequence[str]) -> Request:
    return replace(request, costs=checked_costs(pairs_of(arguments.cost, "--cost"), classes))


def _model_with(settings: Collection[str]) -> str:
    """Automatic, which is listed first, unless a setting such as alpha belongs to a named model."""
    for model in MODELS.values():
        if set(settings) <= {parameter.name for parameter in model.parameters}:
            return model.name
    return next(iter(MODELS))


def pair_of(arguments: Namespace, classes: Sequence[str], pairs: Sequence[tuple[int, int]]) -> int:
    wanted = {class_index(classes, name) for name in arguments.pair or ()}
    if len(wanted) == 1:
        raise InputError("--pair takes two different classes.")
    return next(place for place, pair in enumerate(pairs) if wanted <= set(pair))
