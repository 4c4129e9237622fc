"""The choices of membership, and the step from memberships to the solver's weights."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from engine.core.arrays import Floats, read_only
from engine.core.columns import Column
from engine.core.errors import InputError
from engine.core.folds import deal_folds
from engine.core.monitor import Monitor
from engine.core.parameters import Settings
from engine.core.results import RowDetails
from engine.models.settings import kernel_of
from engine.models.spec import PairProblem, Weighting
from engine.solvers.batch import Task, solve_batch

DELTA = 0.001


def weigh(problem: PairProblem, settings: Settings, monitor: Monitor) -> Weighting:
    """Memberships rescaled to mean 1 in each class, so that C and the class balance keep their meaning."""
    found = memberships(problem, settings, monitor)
    if settings["membership"] == "none":
        return Weighting(problem.weights, found.details)
    return replace(found, weights=_mean_one(found.weights, problem.signs) * problem.weights)


def memberships(problem: PairProblem, settings: Settings, monitor: Monitor) -> Weighting:
    """A weighting whose weights are the memberships themselves, from 0 to 1."""
    if settings["membership"] == "none":
        ones = read_only(np.ones(len(problem.signs)))
        return Weighting(ones, RowDetails(memberships=ones))
    found = _METHODS[settings["membership"]](problem, settings, monitor)
    return replace(found, details=replace(found.details, memberships=found.weights))


def load_memberships(settings: Settings) -> None:
    if settings["membership"] == "hyperplane":
        import engine.models.fuzzy.hyperplane  # noqa: F401


def _mean_one(values: Floats, signs: Floats) -> Floats:
    return values / np.where(signs > 0, values[signs > 0].mean(), values[signs < 0].mean())


def _column(problem: PairProblem, _settings: Settings, _monitor: Monitor) -> Weighting:
    degrees = problem.degrees
    if degrees is None:
        raise InputError(
            "No column holds row degrees. Give a column of numbers from 0 to 1 the role “degree”."
        )
    wrong = np.flatnonzero(~((degrees >= 0) & (degrees <= 1)))
    if len(wrong):
        value = "missing or not a number" if np.isnan(degrees[wrong[0]]) else f"{degrees[wrong[0]]:g}"
        raise InputError(
            f"A row degree must be from 0 to 1, but in row {problem.numbers[wrong[0]]} it is {value}."
        )
    return Weighting(np.maximum(degrees, DELTA))


def _centre(problem: PairProblem, settings: Settings, monitor: Monitor) -> Weighting:
    """Lin and Wang (2002): 1 − d / (d_max + δ), with d the distance to the class centre."""
    kernel, values = kernel_of(settings), np.empty(len(problem.signs))
    for sign in (1, -1):
        points = problem.cells.mode[problem.signs == sign]
        if kernel.is_linear:
            points = points - points.mean(axis=0)
        toward = kernel.weighted_sum(points, points, np.full(len(points), 1 / len(points)), monitor)
        distances = np.sqrt(np.maximum(kernel.diagonal(points) - 2 * toward + toward.mean(), 0))
        values[problem.signs == sign] = 1 - distances / (distances.max() + DELTA)
    return Weighting(np.maximum(values, 1e-9))


def _hyperplane(problem: PairProblem, settings: Settings, monitor: Monitor) -> Weighting:
    from engine.models.fuzzy.hyperplane import hyperplane_memberships  # the neighbour search is slow to load

    return hyperplane_memberships(problem, settings, DELTA, monitor)


def _crossfit(
    level: float, slope: float, problem: PairProblem, settings: Settings, monitor: Monitor
) -> Weighting:
    """clip(level + slope·y·f, δ, 1), with f the score from a class-balanced SVM that did not see the row."""
    signs, labels = problem.signs, problem.labels
    folds, margins = deal_folds(labels, problem.families()), np.zeros(len(signs))
    tasks, tested = [], []
    for fold in range(folds.max() + 1):
        seen = np.flatnonzero(folds != fold)
        counts = np.bincount(labels[seen], minlength=2)
        if counts.all():
            tasks.append(Task(seen, signs[seen], len(seen) / (2 * counts[labels[seen]])))
            tested.append(np.flatnonzero(folds == fold))
    solved = solve_batch(problem.cells.mode, kernel_of(settings), tasks, [1.0], monitor) if tasks else []
    for rows, (solution,) in zip(tested, solved, strict=True):
        margins[rows] = signs[rows] * solution.boundary.values(problem.cells.mode[rows], monitor)
    suspects = np.full(len(signs), "", dtype=object)
    suspects[margins <= -0.5] = "A model trained without it puts it clearly in another class"
    column = Column(
        "held-out score", margins, "The score from a model that did not see the sample. Negative is wrong."
    )
    return Weighting(
        np.clip(level + slope * margins, DELTA, 1), RowDetails(suspects=suspects, columns=(column,))
    )


_METHODS: dict[str, Callable[[PairProblem, Settings, Monitor], Weighting]] = {
    "hyperplane": _hyperplane,
    "crossfit": partial(_crossfit, 1, 2),
    "gentle": partial(_crossfit, 3, 3),
    "centre": _centre,
    "column": _column,
}
