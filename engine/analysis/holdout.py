"""Predictions for rows that a fit did not see."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.dataset import Dataset
from engine.core.monitor import Monitor
from engine.core.parameters import Settings
from engine.core.prediction import Prediction
from engine.core.results import Result
from engine.core.specimens import samples_of
from engine.core.table import NO_CLASS
from engine.core.threads import single_blas, spread
from engine.core.triangles import Triangles
from engine.models.pairs import with_present_classes
from engine.models.pairwise import Training

T = TypeVar("T")
R = TypeVar("R")


def labelled(dataset: Dataset) -> Dataset:
    known = dataset.labels != NO_CLASS
    return with_present_classes(dataset if known.all() else dataset.take(known))


def _codes(result: Result, unseen: Dataset) -> Ints:
    return np.array([unseen.classes.index(name) for name in result.dataset.classes])


def _cells(result: Result, unseen: Dataset) -> Triangles:
    return samples_of(unseen, result.fitted.scatter).dataset.cells


def lean_unseen(result: Result, unseen: Dataset, monitor: Monitor) -> Ints:
    """For each specimen, in the class codes of `unseen`, which may have classes that the fit lacked."""
    return _codes(result, unseen)[result.fitted.lean(_cells(result, unseen), monitor.quiet())]


def predict_unseen(result: Result, unseen: Dataset, monitor: Monitor) -> Prediction:
    """For each specimen, in the class codes of `unseen`. Chances that the fit lacks are NaN."""
    codes, own = _codes(result, unseen), result.fitted.predict(_cells(result, unseen), monitor.quiet())

    def by_class(values: Floats | float, absent: float) -> Floats:
        widened = np.full((len(own), len(unseen.classes)), absent)
        widened[:, codes] = values
        return widened

    chances = by_class(np.nan, np.nan) if own.chances is None else by_class(own.chances, 0.0)
    # Scores are left out, as each fit turns them toward its own positive class.
    return replace(own, lean=codes[own.lean], ranks=by_class(own.ranks, -1.0), chances=chances, scores=None)


def results_along(training: Training, steps: Sequence[Settings], monitor: Monitor) -> Iterator[Result]:
    """A result for each step. The steps raise only the cost, so each starts from the one before."""
    weighted = training.model.as_svm(training.settings)
    if weighted is None:
        yield from (training.under(step).run(monitor) for step in steps)
        return
    trainings = [training.under(step) for step in steps]
    solved = training.solve_together(weighted, [each.settings for each in trainings], monitor)
    yield from map(Training.result, trainings, solved)


def run_each(
    work: Callable[[T, Monitor], R], items: Sequence[T], monitor: Monitor, text: str, worthwhile: bool
) -> list[R]:
    """`work` on each item, on all cores if that is `worthwhile`, with their progress added up."""
    done = np.zeros(len(items))

    def run(place: int) -> R:
        def progress(fraction: float, _text: str = "") -> None:
            done[place] = fraction
            monitor.report(float(done.mean()), text)

        found = work(items[place], Monitor(monitor.cancelled, progress))
        progress(1.0)
        return found

    with single_blas():
        return spread(run, range(len(items)), worthwhile)
