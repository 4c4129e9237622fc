"""Scoring each training sample by a model that was trained without its fold."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.calibration import HeldOut
from engine.core.dataset import counted
from engine.core.findings import Status
from engine.core.folds import FOLDS, deal_folds, family_counts
from engine.core.monitor import Monitor
from engine.core.parameters import Settings
from engine.core.voting import Ballot
from engine.models.pairwise import Training, class_weights
from engine.models.settings import kernel_of
from engine.models.spec import PairProblem, Weighted
from engine.solvers.batch import Task, score_batch

_LONG = 5000  # rows from which three folds tell as much as five
_CURVE_ROWS, _CURVE_ROWS_A_CLASS = 10_000, 1000
_MOST_SCORES = 20_000_000
_MOST_KEPT_CELLS = 500_000


class NoFoldsError(Exception):
    """The folds cannot be fitted. The text says why."""


class CrossFit:
    """The folds of one training set. They share its recipe, which has not seen the classes.

    Models are fitted to the readings, and tested on each specimen's mean. For each tested sample,
    `rows` holds its first training row and `weights` its weight.
    """

    def __init__(self, training: Training, family: Ints | None = None, folds: int | None = None) -> None:
        """`family` replaces the training's own, as in testing from one group to another."""
        self._training, seen, samples = training, training.seen, training.samples
        family = training.families if family is None else family
        _require_two_families(training, family)
        self._folds = deal_folds(seen.labels, family, folds or (FOLDS if len(seen) < _LONG else 3))
        first = samples.first_rows
        tested = np.sort(np.argsort(family[first], kind="stable")[: _MOST_SCORES // len(training)])
        self.rows = first[tested]
        self._tested_folds = self._folds[self.rows]
        self._points, self._places = training.cells.mode, self.rows
        if samples.of_row is not None or not samples.dataset.cells.is_crisp:
            # Training may have seen expected values, but every lean is taken at the most likely one.
            points = training.recipe.apply(samples.dataset.cells[tested]).mode
            if samples.of_row is not None or not np.allclose(points, self._points[tested], rtol=0, atol=1e-9):
                self._places = len(self._points) + np.arange(len(tested))
                self._points = np.vstack([self._points, points])
        labels = samples.dataset.labels[tested]
        weights = class_weights(samples.dataset, training.settings["class_weight"] == "balanced")[tested]
        self.weights = weights / weights.mean()
        self._blank = HeldOut(tested, labels, self.weights, np.zeros(0), labels)
        self._ballot = Ballot(training.pairs, len(seen.classes))
        self._counts: list[int] = seen.counts.tolist()
        # Automatic tries many models on the same folds of a small table.
        self._keeps_problems = training.cells.mode.size * len(seen.classes) < _MOST_KEPT_CELLS
        self._kept: dict[int, PairProblem] = {}

    def scores(self, settings: Settings, monitor: Monitor) -> HeldOut:
        """`samples` index the training's own. Raises `NoFoldsError`."""
        weighted = self._training.model.as_svm(settings)
        if weighted is not None:
            return self.along(weighted, settings, [weighted.cost(settings)], monitor)[0]
        fit, values = self._training.model.fit, self._constants()
        assert fit is not None
        parts = self._parts
        for place, (pair, tested, rows) in enumerate(parts):
            monitor.report(place / len(parts), "Finding the chances")
            problem = self._problem(pair, rows)
            outcome = fit(problem, settings, monitor.quiet())
            if outcome.status not in (Status.OK, Status.NO_PLANE):
                raise NoFoldsError(
                    f"without some of the rows, the model is {outcome.status.replace('_', ' ')}"
                )
            if outcome.boundary is None:
                values[tested, pair] = np.sign(problem.signs @ problem.weights)
            else:
                values[tested, pair] = outcome.boundary.values(self._points[self._places[tested]], monitor)
        return self._held_out(values)

    def along(
        self, weighted: Weighted, settings: Settings, costs: Sequence[float], monitor: Monitor
    ) -> list[HeldOut]:
        """For an ordinary SVM at each of the rising costs, in one batch."""
        parts, tasks, quiet, kernel = self._parts, [], monitor.quiet(), kernel_of(settings)
        for place, (pair, _, rows) in enumerate(parts):
            monitor.report(0.3 * place / len(parts), "Finding the chances")
            problem = self._kept.get(place) or self._problem(pair, rows)
            if self._keeps_problems:
                self._kept[place] = problem
            if len(rows) >= 2 * _CURVE_ROWS and not kernel.is_linear:
                some = _thinned(problem)
                problem, rows = problem.take(some), rows[some]
            tasks.append(Task(rows, problem.signs, weighted.weigh(problem, settings, quiet).weights))
        places = [self._places[tested] for _, tested, _ in parts]
        found = score_batch(self._points, kernel, tasks, places, costs, monitor.part(0.3, 1))
        values = np.repeat(self._constants()[None], len(costs), axis=0)
        for (pair, tested, _), scores in zip(parts, found, strict=True):
            values[:, tested, pair] = scores
        return [self._held_out(np.nan_to_num(each)) for each in values]

    @cached_property
    def _parts(self) -> list[tuple[int, Ints, Ints]]:
        """For each fit to make: its pair, the tested samples that it scores, and its training rows."""
        training, parts = self._training, []
        tested = [np.flatnonzero(self._tested_folds == fold) for fold in range(self._folds.max() + 1)]
        present = self._present
        for pair, (positive, negative) in enumerate(training.pairs):
            rows = training.rows_of(pair)
            folds = self._folds[rows]
            for fold, own in enumerate(tested):
                if len(own) and present[fold, positive] and present[fold, negative]:
                    parts.append((pair, own, rows[folds != fold]))
        return parts

    @cached_property
    def _present(self) -> np.ndarray:
        """(folds, classes): whether the class has rows outside the fold."""
        seen = self._training.seen
        width, count = len(seen.classes), self._folds.max() + 1
        inside = np.bincount(self._folds * width + seen.labels, minlength=count * width).reshape(count, width)
        return inside < inside.sum(axis=0)

    def _constants(self) -> Floats:
        """Scores (tested, pairs) to start from. A pair that lacks a class outside a fold votes for the other."""
        positive = [pair[0] for pair in self._training.pairs]
        return np.where(self._present[:, positive], 1.0, -1.0)[self._tested_folds]

    def _problem(self, pair: int, rows: Ints) -> PairProblem:
        """With the total cost of the whole pair, so that its scores are on the final model's scale."""
        positive, negative = self._training.pairs[pair]
        return self._training.problem(
            pair, rows, (self._counts[positive] + self._counts[negative]) / len(rows)
        )

    def _held_out(self, values: Floats) -> HeldOut:
        ballot = self._ballot
        return replace(
            self._blank, scores=ballot.worst_scores(values), lean=ballot.ranks(values).argmax(axis=1)
        )


def _thinned(problem: PairProblem) -> Ints:
    """The same share of each class, for a curve whose folds would take longer than its own fit.

    A curve from fewer rows is a little worse than the final one, so the chances err toward doubt.
    """
    order = np.argsort(problem.families(), kind="stable")
    by_class = [order[problem.signs[order] == sign] for sign in (1, -1)]
    stride = max(min(len(order) // _CURVE_ROWS, min(map(len, by_class)) // _CURVE_ROWS_A_CLASS), 1)
    return np.sort(np.concatenate([rows[::stride] for rows in by_class]))


def _require_two_families(training: Training, family: Ints) -> None:
    seen = training.seen
    sizes = family_counts(seen.labels, family, len(seen.classes))
    for code in np.flatnonzero(sizes == 1):
        rows = counted(seen.counts[code], "row")
        together = ", which must stay in one fold" if seen.counts[code] > 1 else ""
        raise NoFoldsError(f"the class “{seen.classes[code]}” has only {rows}{together}")
