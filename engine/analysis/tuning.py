"""Cross-validated grid search."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from engine.analysis.folds import make_folds
from engine.analysis.front import front_svm
from engine.analysis.holdout import labelled, lean_unseen, results_along, run_each
from engine.core.dataset import Dataset
from engine.core.errors import InputError
from engine.core.evaluation import Tuning
from engine.core.findings import Status
from engine.core.folds import FOLDS
from engine.core.front import Front
from engine.core.monitor import SILENT, Monitor
from engine.core.parameters import AUTO
from engine.core.results import Request
from engine.core.specimens import samples_of
from engine.models.pairwise import Training
from engine.models.registry import model_named
from engine.models.settings import COST
from engine.models.training import load_code

_FRONT_POINTS = 25


def tune(dataset: Dataset, request: Request, folds: int = FOLDS, monitor: Monitor = SILENT) -> Tuning:
    """Score the model's own grid. The grid so far is shown through the monitor."""
    model = model_named(request.model)
    if model.is_automatic:
        raise InputError(f"{model.title} chooses its own settings, so there is nothing to tune.")
    dataset = labelled(dataset)
    centred = {name: AUTO if name == "gamma" else value for name, value in request.settings.items()}
    training = Training(dataset, replace(request, settings=centred))
    grid = _blank_grid(request, training, model.axes(training.settings, training.cells.is_crisp))
    tuning = _scored(grid, dataset, folds, monitor)
    if np.isnan(tuning.scores).all():
        raise InputError(
            "No setting that was tried gives a usable model on every fold. Run the model to see why."
        )
    return tuning


def _blank_grid(request: Request, training: Training, axes: Mapping[str, Sequence[Any]]) -> Tuning:
    model, settings = training.model, training.settings
    labels, costs = [model.parameter(name).label for name in axes], []
    weighted = model.as_svm(settings)
    if weighted is not None:  # then the first axis is the cost, whatever the model calls it
        first = next(iter(axes))
        labels[0], costs = COST.label, [weighted.cost({**settings, first: value}) for value in axes[first]]
    scores = np.full([len(values) for values in axes.values()], np.nan)
    frozen = {name: tuple(values) for name, values in axes.items()}
    return Tuning(request, frozen, scores, tuple(labels), tuple(costs))


def _scored(grid: Tuning, dataset: Dataset, folds: int, monitor: Monitor) -> Tuning:
    """By the balanced accuracy of the pooled held-out leans. Fits warm-start along the first axis."""
    request = grid.request
    load_code(request)
    (first, values), *others = grid.axes.items()
    fold_of, _ = make_folds(dataset, folds, int(request.settings.get("seed", 0)))
    counts, fold_codes = samples_of(dataset).dataset.counts, np.unique(fold_of)
    lines = list(product(*(range(len(each)) for _, each in others)))
    sums, folds_done = np.zeros((2, *grid.scores.shape))
    lock = threading.Lock()

    def run(task: tuple[tuple[int, ...], int], step: Monitor) -> None:
        line, fold = task
        fixed = {name: each[place] for (name, each), place in zip(others, line, strict=True)}
        training = Training(
            dataset.take(fold_of != fold), Request(request.model, {**request.settings, **fixed})
        )
        unseen = dataset.take(fold_of == fold)
        labels, scores = samples_of(unseen).dataset.labels, list[float]()
        worth = 1 / (counts[labels] * np.count_nonzero(counts))
        for result in results_along(training, [{first: value} for value in values], step.quiet()):
            right = lean_unseen(result, unseen, step) == labels
            scores.append(worth @ right if result.status in (Status.OK, Status.NO_PLANE) else np.nan)
            step.report(len(scores) / len(values))
        with lock:
            sums[:, *line] += scores
            folds_done[:, *line] += 1
            monitor.show(replace(grid, scores=np.where(folds_done == len(fold_codes), sums, np.nan)))

    run_each(run, list(product(lines, fold_codes)), monitor, "Trying settings", worthwhile=True)
    return replace(grid, scores=sums.round(12))


def validate_front(training: Training, front: Front, monitor: Monitor = SILENT) -> Front:
    """The front, with the cross-validated balanced accuracy of points spread along it."""
    costs = np.log([point.cost for point in front.points])
    places = np.unique(
        np.abs(costs[:, None] - np.linspace(costs[0], costs[-1], _FRONT_POINTS)).argmin(axis=0)
    )
    dataset = labelled(training.narrowed(front.pair).dataset)
    scores = np.full(len(costs), np.nan)
    steps = [front_svm(training).at_cost(front.points[place].cost) for place in places]
    axes = {name: [step[name] for step in steps] for name in steps[0]}
    scores[places] = _scored(_blank_grid(front.request, training, axes), dataset, FOLDS, monitor).scores
    return front if np.isnan(scores).all() else replace(front, validated=scores)
