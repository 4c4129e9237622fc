"""Command lines that repeat what was done in the window."""

import re
import shlex
from collections.abc import Iterable

import numpy as np

from engine.core.audit import Origin
from engine.core.dataset import Missing
from engine.core.evaluation import Evaluation, Method
from engine.core.results import Request, Result
from engine.core.table import Role
from engine.files.reading.options import DECIMALS, SEPARATORS
from engine.models.registry import model_named

_WORDS = {
    "separator": {mark: word for word, mark in SEPARATORS.items()},
    "decimal": {mark: word for word, mark in DECIMALS.items()},
}
_AS_SETTLED = ("sheet", "encoding", "header_row", "layout", "value_column")


def command(words: Iterable[str]) -> str:
    return " ".join(["penumbra", *map(_quoted, words)])


def _quoted(word: str) -> str:
    """Double quotation marks suit every shell, but do not keep one from running $(…) in a user's name."""
    if re.fullmatch(r"[\w.=:/+-]+", word):
        return word
    return shlex.quote(word) if re.search(r'[$`"\\!]', word) else f'"{word}"'


def option(name: str, value: object) -> list[str]:
    flag = f"--{name.replace('_', '-')}"
    return [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]


def source_words(origin: Origin) -> list[str]:
    """The file, with the options that read it in the same way."""
    settled, words = origin.options, [f"./{origin.name}" if origin.name.startswith("-") else origin.name]
    for name, spelt in _WORDS.items():
        if settled.get(name) in spelt:
            words += option(name, spelt[settled[name]])
    for name in _AS_SETTLED:
        if settled.get(name):
            words += option(name, settled[name])
    for column, role in origin.roles.items():
        if role == Role.CLASS:
            words += option("class_column", column)
    if float(settled.get("k", 1)) != 1:
        words += option("k", settled["k"])
    if settled.get("keep_wild") == str(True):
        words += option("wild", "keep")
    if settled.get("keep_rows") == str(True):
        words.append("--keep-rows")
    if "fill_down" in settled:
        words += option("fill_down", "yes" if settled["fill_down"] == str(True) else "no")
    for column, role in origin.chosen_roles.items():
        words += option("role", f"{column}={role}")
    for word, meaning in origin.words.items():
        words += option("word", f"{word}={meaning}")
    return words


def request_words(request: Request, missing: Missing | None) -> list[str]:
    words = [] if missing is None else option("missing", missing.value)
    words += option("model", request.model)
    for name, value in request.settings.items():
        words += option("set", f"{name}={value}")
    if request.positive is not None:
        words += option("positive", request.positive)
    for name, cost in request.costs.items():
        words += option("cost", f"{name}={float(cost)!r}")
    return words


def fit_words(result: Result, missing: Missing | None) -> list[str]:
    """Automatic's choice is named, since a search that was stopped cannot be repeated."""
    request = result.request
    model, settings = request.model, dict(request.settings)
    if result.choice is not None:
        live = {
            name: value for name, value in settings.items() if not model_named(model).parameter(name).retrain
        }
        model, settings = result.choice.chosen.model, {**result.choice.chosen.settings, **live}
    if result.decision.confidence == 0:
        settings["confidence"] = 0
    return request_words(Request(model, settings, request.positive, result.decision.costs), missing)


def evaluation_words(evaluation: Evaluation, result: Result, missing: Missing | None) -> list[str]:
    """Under the settings that the result's decision rule has now."""
    request, model = evaluation.request, model_named(evaluation.request.model)
    trained = {name: value for name, value in request.settings.items() if model.parameter(name).retrain}
    live = {
        name: value for name, value in result.request.settings.items() if not model.parameter(name).retrain
    }
    if evaluation.tuned:
        live["verdict_alpha"] = result.decision.verdict_alpha
    if evaluation.decision.confidence == 0 and evaluation.prediction.chances is None:
        live["confidence"] = 0
    words = request_words(Request(request.model, trained | live, request.positive, request.costs), missing)
    if evaluation.method is Method.TEST_FILE:
        words += option("test", "TEST_FILE")
    elif evaluation.method is Method.GROUPS:
        words.append("--by-group")
    else:
        words += option("folds", len(np.unique(evaluation.folds)))
    if evaluation.repeats > 1:
        words += option("repeats", evaluation.repeats)
    if evaluation.tuned:
        words.append("--tune")
    if evaluation.permutation is not None:
        words += option("permutations", len(evaluation.permutation.shuffled))
    return words
