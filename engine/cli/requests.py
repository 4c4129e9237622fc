"""From parsed arguments to a model's request."""

from argparse import Namespace
from collections.abc import Sequence

from engine.cli.inputs import (
    pairs_of,
)
from engine.core.errors import InputError
from engine.core.results import Request
from engine.models.pairs import class_index
from engine.models.registry import model_named


def request_of(arguments: Namespace, model: str) -> Request:
    given = pairs_of(arguments.set, "--set")
    checked = model_named(model).complete(given)
    return Request(model, {name: checked[name] for name in given}, arguments.positive)


def pair_of(arguments: Namespace, classes: Sequence[str], pairs: Sequence[tuple[int, int]]) -> int:
    wanted = {class_index(classes, name) for name in arguments.pair or ()}
    if len(wanted) == 1:
        raise InputError("--pair takes two different classes.")
    return next(place for place, pair in enumerate(pairs) if wanted <= set(pair))
