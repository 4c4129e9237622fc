"""Predictions for rows that a fit did not see."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.core.classifier import Prediction
from engine.core.dataset import Dataset
from engine.core.monitor import Monitor
from engine.core.parameters import Settings
from engine.core.results import Result
from engine.core.table import NO_CLASS
from engine.models.convex import solver_for, weighted_outcome
from engine.models.pairs import with_present_classes
from engine.models.training import Training
from engine.solvers.solution import Solution


def labelled(dataset: Dataset) -> Dataset:
    known = dataset.labels != NO_CLASS
    return with_present_classes(dataset if known.all() else dataset.take(known))


def predict_unseen(result: Result, unseen: Dataset, monitor: Monitor) -> Prediction:
    """In the class codes of `unseen`, which may have classes that the fit lacked."""
    codes = np.array([unseen.classes.index(name) for name in result.dataset.classes])
    ranks = np.full((len(unseen), len(unseen.classes)), -1.0)
    own = result.voter.predict(unseen.cells, monitor.quiet())
    ranks[:, codes] = own.ranks
    return Prediction(codes[own.lean], own.belief, own.degree, ranks)


def results_along(training: Training, steps: Sequence[Settings], monitor: Monitor) -> Iterator[Result]:
    """A result for each step. The steps change only the cost, so each starts from the one before."""
    weighted = training.model.weighted
    if weighted is None:
        yield from (training.under(step).run(monitor) for step in steps)
        return
    problems = list(training)
    weightings = [weighted.weigh(problem, training.settings, monitor) for problem in problems]
    kept = solver_for(problems[0], training.settings) if len(problems) == 1 else None
    latest: list[list[Solution]] = [[] for _ in problems]
    for step in steps:
        here, outcomes = training.under(step), []
        for problem, weighting, near in zip(problems, weightings, latest, strict=True):
            solver = kept or solver_for(problem, here.settings)
            near[:] = [solver.solve(weighted.cost(here.settings) * weighting.weights, monitor, near)]
            outcomes.append(weighted_outcome(weighted, weighting, near[0], problem, here.settings))
        yield here.result(outcomes, monitor=monitor)
