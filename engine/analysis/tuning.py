"""Cross-validated grid search."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count, product
from typing import Any

import numpy as np

from engine.analysis.folds import make_folds
from engine.analysis.front import front_svm
from engine.analysis.holdout import labelled, lean_unseen, results_along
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
from engine.core.threads import single_blas, spread
from engine.models.pairwise import Training
from engine.models.training import load_code

_FRONT_POINTS = 25


def tune(dataset: Dataset, request: Request, folds: int = FOLDS, monitor: Monitor = SILENT) -> Tuning:
    """Score the model's own grid. The grid so far is shown through the monitor."""
    dataset = labelled(dataset)
    centred = {name: AUTO if name == "gamma" else value for name, value in request.settings.items()}
    training = Training(dataset, replace(request, settings=centred))
    axes = dict(training.model.axes(training.settings, training.cells.is_crisp))
    tuning = score_grid(dataset, request, axes, folds, monitor)
    if np.isnan(tuning.scores).all():
        raise InputError(
            "No setting that was tried gives a usable model on every fold. Run the model to see why."
        )
    return tuning


def score_grid(
    dataset: Dataset, request: Request, axes: Mapping[str, Sequence[Any]], folds: int, monitor: Monitor
) -> Tuning:
    """Balanced accuracy of the pooled held-out predictions. Fits warm-start along the first axis."""
    load_code(request)
    (first, values), *others = axes.items()
    fold_of, _ = make_folds(dataset, folds, int(request.settings.get("seed", 0)))
    counts = samples_of(dataset).dataset.counts
    lines = list(product(*(range(len(each)) for _, each in others)))
    tasks = list(product(lines, np.unique(fold_of)))
    shape = tuple(map(len, axes.values()))
    done, frozen = count(1), {name: tuple(each) for name, each in axes.items()}

    sums, seen = np.zeros((2, *shape))
    lock = threading.Lock()

    def run(task: tuple[tuple[int, ...], int]) -> None:
        line, fold = task
        fixed = {name: each[place] for (name, each), place in zip(others, line, strict=True)}
        held = fold_of == fold
        training = Training(dataset.take(~held), Request(request.model, {**request.settings, **fixed}))
        unseen, scores = samples_of(dataset.take(held), training.scatter).dataset, []
        worth = 1 / (counts[unseen.labels] * len(counts))
        for result in results_along(training, [{first: value} for value in values], monitor.quiet()):
            right = lean_unseen(result, unseen, monitor) == unseen.labels
            scores.append(worth @ right if result.status in (Status.OK, Status.NO_PLANE) else np.nan)
            monitor.report(next(done) / (len(tasks) * len(values)), "Trying settings")
        with lock:
            sums[:, *line] += scores
            seen[:, *line] += 1
            monitor.show(Tuning(request, frozen, np.where(seen == len(tasks) / len(lines), sums, np.nan)))

    with single_blas():
        spread(run, tasks)
    return Tuning(request, frozen, sums.round(12))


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
    scores[places] = score_grid(dataset, front.request, axes, FOLDS, monitor).scores
    return front if np.isnan(scores).all() else replace(front, validated=scores)
