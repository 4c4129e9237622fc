"""Predictions for rows that a fit did not see."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.dataset import Dataset
from engine.core.monitor import Monitor
from engine.core.parameters import Settings
from engine.core.prediction import Prediction
from engine.core.results import Result
from engine.core.table import NO_CLASS
from engine.models.convex import weighted_outcome
from engine.models.pairs import with_present_classes
from engine.models.pairwise import Training
from engine.models.settings import kernel_of
from engine.solvers.batch import Task, solve_batch


def labelled(dataset: Dataset) -> Dataset:
    known = dataset.labels != NO_CLASS
    return with_present_classes(dataset if known.all() else dataset.take(known))


def _codes(result: Result, unseen: Dataset) -> Ints:
    return np.array([unseen.classes.index(name) for name in result.dataset.classes])


def lean_unseen(result: Result, unseen: Dataset, monitor: Monitor) -> Ints:
    """In the class codes of `unseen`, which may have classes that the fit lacked."""
    return _codes(result, unseen)[result.fitted.lean(unseen.cells, monitor.quiet())]


def predict_unseen(result: Result, unseen: Dataset, monitor: Monitor) -> Prediction:
    """In the class codes of `unseen`, which may have classes that the fit lacked."""
    codes, own = _codes(result, unseen), result.fitted.predict(unseen.cells, monitor.quiet())

    def by_class(values: Floats, absent: float) -> Floats:
        widened = np.full((len(unseen), len(unseen.classes)), absent)
        widened[:, codes] = values
        return widened

    chances = None if own.chances is None else by_class(own.chances, 0.0)
    return replace(own, lean=codes[own.lean], ranks=by_class(own.ranks, -1.0), chances=chances)


def results_along(training: Training, steps: Sequence[Settings], monitor: Monitor) -> Iterator[Result]:
    """A result for each step. The steps raise only the cost, so each starts from the one before."""
    weighted = training.model.as_svm(training.settings)
    if weighted is None:
        yield from (training.under(step).run(monitor) for step in steps)
        return
    weightings, tasks = [], []
    for pair, problem in enumerate(training):
        weightings.append(weighted.weigh(problem, training.settings, monitor))
        tasks.append(Task(training.rows_of(pair), problem.signs, weightings[-1].weights))
    trainings = [training.under(step) for step in steps]
    costs = [weighted.cost(each.settings) for each in trainings]
    solved = solve_batch(training.cells.mode, kernel_of(training.settings), tasks, costs, monitor)
    for place, here in enumerate(trainings):
        yield here.result(
            [
                weighted_outcome(weighted, weighting, path[place], task.signs, here.settings)
                for weighting, path, task in zip(weightings, solved, tasks, strict=True)
            ]
        )
