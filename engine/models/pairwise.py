"""A dataset made ready for one model, and the fit of each pair of its classes."""

import copy
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from engine.core.arrays import Floats, Ints, read_only
from engine.core.boundaries import Plane
from engine.core.classifier import Classifier
from engine.core.dataset import Dataset
from engine.core.errors import InputError
from engine.core.findings import Finding, Status
from engine.core.folds import families
from engine.core.limits import MAX_KERNEL_ROWS, require_within
from engine.core.monitor import SILENT, Monitor
from engine.core.parameters import AUTO, Settings
from engine.core.results import PairFit, Request, Result
from engine.core.scaling import column_ranges
from engine.core.specimens import Readings, Samples, samples_of
from engine.core.spectra import spectral_positions
from engine.core.table import NO_CLASS
from engine.core.threads import single_blas
from engine.core.voting import PairRule
from engine.models.convex import weighted_outcome
from engine.models.deciding import decision_of, decision_settings, decision_under
from engine.models.pairs import class_pairs, with_present_classes
from engine.models.registry import model_named
from engine.models.settings import kernel_of
from engine.models.spec import Outcome, PairProblem, Weighted
from engine.preparation.fitting import fit_recipe
from engine.solvers.batch import Task, solve_batch

_FEW_CELLS = 20_000


class _PairRows(NamedTuple):
    rows: Ints
    signs: Floats


class Training(Sequence[PairProblem]):
    """As a sequence it gives the problem of each pair.

    `seen` is the `dataset` without its rows that have no class, and `cells`, `weights` and `families`
    line up with it. `samples` are those rows with the readings of each specimen made one.
    """

    def __init__(self, dataset: Dataset, request: Request, monitor: Monitor = SILENT) -> None:
        self._started = time.perf_counter()
        self.request, self.model = request, model_named(request.model)
        self.dataset = dataset = with_present_classes(dataset)
        self.pairs = class_pairs(dataset.classes, dataset.counts, request.positive)
        self._seen_rows = (dataset.labels != NO_CLASS).nonzero()[0]
        self._pair_rows: dict[int, _PairRows] = {}
        self.seen = seen = dataset if len(self._seen_rows) == len(dataset) else dataset.take(self._seen_rows)
        given = self.model.complete(request.settings)
        self._decision = decision_under(self.model, given, request.costs)
        settings = dict(self.model.resolve(given))
        self.chooses_estimates = settings["estimate"] == AUTO
        if not kernel_of(settings).is_linear:
            require_within(len(seen), MAX_KERNEL_ROWS, "rows for a curved boundary")
        self.ranges = column_ranges(seen.cells, monitor)
        if max(-self.ranges.low.min(), self.ranges.high.max()) > 1e300:
            raise InputError("The table has numbers beyond ±1e300, which are too large to compute with.")
        self.scatter = None if seen.specimens is None else Readings(seen).scatter()
        self.samples: Samples = samples_of(seen, self.scatter)
        if settings["transform"] == AUTO:
            settings["transform"] = "snv" if np.isfinite(spectral_positions(seen.features)).any() else "skew"
        if self.chooses_estimates:  # `train` chooses by cross-validation before it comes here
            settings["estimate"] = "wide"
        self.recipe, self.cells = fit_recipe(
            seen, self.ranges, self.samples.dataset.cells, settings, not self.model.sees_triangles, monitor
        )
        if settings.get("gamma") == AUTO:
            settings["gamma"] = 1 / self.cells.shape[1]
        self.settings: Settings = {**settings, **decision_settings(self._decision)}
        self.weights = class_weights(seen, settings["class_weight"] == "balanced")

    @cached_property
    def families(self) -> Ints:
        return families(self.seen, self.settings["seed"])

    @cached_property
    def _members(self) -> list[Ints]:
        order, ends = self.seen.labels.argsort(kind="stable"), self.seen.counts.cumsum().tolist()
        return [order[start:end] for start, end in pairwise([0, *ends])]

    def rows_of(self, pair: int) -> Ints:
        """The pair's rows in `seen`."""
        return self._of_pair(pair).rows

    def _of_pair(self, pair: int) -> _PairRows:
        if not self._pair_rows and 1 < len(self.pairs) < _FEW_CELLS / len(self.seen):
            self._pair_rows.update(enumerate(self._of_all_pairs()))
        if pair not in self._pair_rows:
            positive, negative = self.pairs[pair]
            if len(self.pairs) == 1:
                rows = np.arange(len(self.seen))
            else:  # with many classes, merging two short lists beats a pass over all labels
                rows = np.concatenate([self._members[positive], self._members[negative]])
                rows.sort(kind="stable")
            signs = np.where(self.seen.labels[rows] == positive, 1.0, -1.0)
            self._pair_rows[pair] = _PairRows(read_only(rows), read_only(signs))
        return self._pair_rows[pair]

    def _of_all_pairs(self) -> list[_PairRows]:
        """On a small table, one pass for all pairs is quicker than a merge for each."""
        is_positive, is_negative = self.seen.labels == np.array(self.pairs).T[:, :, None]
        is_member = is_positive | is_negative
        rows = read_only(is_member.ravel().nonzero()[0] % len(self.seen))
        signs = read_only(np.where(is_positive[is_member], 1.0, -1.0))
        ends = is_member.sum(axis=1).cumsum().tolist()
        return [_PairRows(rows[start:end], signs[start:end]) for start, end in pairwise([0, *ends])]

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, pair: Any) -> Any:
        if not 0 <= pair < len(self):
            raise IndexError(pair)
        rows, signs = self._of_pair(pair)
        index = slice(None) if len(self) == 1 else rows
        return self._problem(pair, index, signs, self.weights[index])

    def problem(self, pair: int, rows: Ints | slice, weight: float = 1.0) -> PairProblem:
        """The pair's problem on some of its rows, with their weights multiplied by `weight`."""
        signs = np.where(self.seen.labels[rows] == self.pairs[pair][0], 1.0, -1.0)
        return self._problem(pair, rows, signs, weight * self.weights[rows])

    def _problem(self, pair: int, rows: Ints | slice, signs: Floats, weights: Floats) -> PairProblem:
        seen = self.seen
        return PairProblem(
            self.cells[rows],
            signs,
            weights,
            None if seen.degrees is None else seen.degrees[rows],
            self.recipe.scaling,
            self.pairs[pair],
            seen.numbers[rows],
            lambda: self.families[rows],
        )

    def under(self, changes: Settings) -> "Training":
        """The same preparation under changed settings, which must not touch the recipe or the weights."""
        other = copy.copy(self)
        other._started = time.perf_counter()
        other.request = replace(self.request, settings={**self.request.settings, **changes})
        other.settings, other._decision = {**self.settings, **changes}, decision_of(other.request)
        return other

    def narrowed(self, pair: int) -> "Training":
        """Only this pair's rows and those without a class, with the classes, recipe and weights of the whole."""
        if len(self) == 1:
            return self
        other, rows = copy.copy(self), self.rows_of(pair)
        other._pair_rows = {}
        other.dataset = self.dataset.take(np.isin(self.dataset.labels, (*self.pairs[pair], NO_CLASS)))
        other.pairs, other._seen_rows = [self.pairs[pair]], np.flatnonzero(other.dataset.labels != NO_CLASS)
        other.seen, other.cells, other.weights = self.seen.take(rows), self.cells[rows], self.weights[rows]
        other.samples, other.families = samples_of(other.seen, self.scatter), self.families[rows]
        return other

    def unfitted(self) -> Result:
        """The rows of each pair with no boundary yet, to draw a running search over."""
        return self.result([Outcome(Status.NOT_CONVERGED)] * len(self))

    @single_blas()
    def run(self, monitor: Monitor = SILENT) -> Result:
        """The boundaries alone, with no chances and no prediction."""
        share = 0.6 if self.model.as_svm(self.settings) is None and AUTO in self.settings.values() else 0.0
        self.settings, findings = self.model.choose(self, self.settings, monitor.part(0, share))
        monitor = monitor.part(share, 1)
        weighted, fit = self.model.as_svm(self.settings), self.model.fit
        if weighted is not None:
            (outcomes,) = self.solve_together(weighted, [self.settings], monitor)
            return self.result(outcomes, findings)
        assert fit is not None
        outcomes = [
            fit(self[pair], self.settings, monitor.share(pair, len(self))) for pair in range(len(self))
        ]
        return self.result(outcomes, findings)

    def solve_together(
        self, weighted: Weighted, steps: Sequence[Settings], monitor: Monitor
    ) -> list[list[Outcome]]:
        """Every pair's outcome under each of the settings, which differ only in their rising cost."""
        settings, weighing = self.settings, monitor.part(0, 0.4)
        weightings, tasks = [], []
        for pair in range(len(self)):
            weighing.check()
            problem = self[pair]
            weightings.append(weighted.weigh(problem, settings, weighing.share(pair, len(self))))
            tasks.append(Task(self.rows_of(pair), problem.signs, weightings[-1].weights))
        costs = [weighted.cost(step) for step in steps]
        solved = solve_batch(self.cells.mode, kernel_of(settings), tasks, costs, monitor.part(0.4, 1))
        return [
            [
                weighted_outcome(weighted, weighting, path[place], task.signs, step)
                for weighting, task, path in zip(weightings, tasks, solved, strict=True)
            ]
            for place, step in enumerate(steps)
        ]

    def result(self, outcomes: Sequence[Outcome], findings: tuple[Finding, ...] = ()) -> Result:
        dataset = self.dataset
        is_svm = self.model.as_svm(self.settings) is not None
        fits = tuple(self._describe(pair, outcome, is_svm) for pair, outcome in enumerate(outcomes))
        findings += tuple(
            self._placed(finding, fit)
            for fit, outcome in zip(fits, outcomes, strict=True)
            for finding in outcome.findings
        )
        decision = self._decision
        fitted = Classifier(
            model=self.model.name,
            settings={**self.settings, **decision_settings(decision)},
            features=dataset.features,
            sources=dataset.sources,
            ranges=self.ranges,
            class_column=dataset.class_column,
            classes=dataset.classes,
            recipe=self.recipe,
            fitted_rules=tuple(fit.rule or self._larger_class(fit) for fit in fits),
            decision=decision,
            scatter=self.scatter,
        )
        return Result(self.request, dataset, fitted, fits, findings, time.perf_counter() - self._started)

    def _larger_class(self, fit: PairFit) -> PairRule:
        weights = self.dataset.weights
        surplus = fit.signs.sum() if weights is None else fit.signs @ weights[fit.rows]
        constant = Plane(np.zeros(self.cells.shape[1]), 1.0 if surplus > 0 else -1.0)
        return PairRule(fit.positive, fit.negative, constant, (-1.0, 1.0), has_plane=False)

    def _placed(self, finding: Finding, fit: PairFit) -> Finding:
        names = self.dataset.classes
        prefix = f"{names[fit.positive]} vs {names[fit.negative]}: " if len(self) > 1 else ""
        return replace(finding, text=prefix + finding.text, rows=tuple(fit.rows[list(finding.rows)].tolist()))

    def _describe(self, pair: int, outcome: Outcome, margins_are_scores: bool) -> PairFit:
        (positive, negative), (rows, signs) = self.pairs[pair], self._of_pair(pair)
        rule, boundary, margins = None, outcome.boundary, outcome.details.margins
        if boundary is not None:
            if margins_are_scores and margins is not None:
                scores = margins * signs
            else:
                scores = boundary.values(self.cells.mode if len(self) == 1 else self.cells.mode[rows])
            extremes = float(scores[scores.argmin()]), float(scores[scores.argmax()])
            rule = PairRule(positive, negative, boundary, extremes)
        return PairFit(
            positive,
            negative,
            rows if self.seen is self.dataset else self._seen_rows[rows],
            signs,
            outcome.status,
            rule=rule,
            objective=outcome.objective,
            norm_squared=outcome.norm_squared,
            margin_level=outcome.margin_level,
            details=outcome.details,
            guides=outcome.guides,
            search=outcome.search,
            max_alpha=outcome.max_alpha,
        )


def class_weights(dataset: Dataset, balanced: bool) -> Floats:
    """Each row's weight, for a dataset in which every row has a class."""
    weights = np.ones(len(dataset)) if dataset.weights is None else dataset.weights
    if not balanced:
        return weights
    totals = np.bincount(dataset.labels, weights)
    return weights * (totals.sum() / np.count_nonzero(totals) / np.maximum(totals, 1e-300))[dataset.labels]
