"""Automatic's search. What is tried next depends on the scores alone, and never on a clock."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.core.choice import Candidate, Choice
from engine.core.dataset import Dataset
from engine.core.findings import Finding
from engine.core.folds import families
from engine.core.limits import MAX_KERNEL_ROWS
from engine.core.monitor import Monitor
from engine.core.parameters import AUTO, Settings
from engine.core.results import Request
from engine.core.specimens import samples_of
from engine.core.table import NO_CLASS
from engine.models.automatic import AUTOMATIC, preparations
from engine.models.automatic.named import named_request, title_of
from engine.models.automatic.ranking import Trial, choice_of, honest_accuracy, least, losses_of, winner
from engine.models.automatic.spread import spread_findings
from engine.models.held_out import CrossFit, NoFoldsError
from engine.models.pairs import with_present_classes
from engine.models.pairwise import Training

_ROWS, _ROWS_A_CLASS = 1500, 100
_PLANE_COSTS, _CURVE_COSTS = (0.01, 0.1, 1.0, 10.0), (0.5, 2.0, 10.0, 50.0)
_GAMMA_STEP = 3.0
_MOST_STEPS = 4
_EXPECTED_TRIALS = 60


def search(dataset: Dataset, request: Request, monitor: Monitor) -> tuple[Choice, tuple[Finding, ...]]:
    """The choice, and what it found about spread. The choice so far is shown through the monitor."""
    given = AUTOMATIC.complete(request.settings)
    known = dataset.labels != NO_CLASS
    dataset = with_present_classes(dataset if known.all() else dataset.take(known))
    if given["kernel"] == AUTO and len(dataset) > MAX_KERNEL_ROWS:
        given["kernel"] = "linear"
    plain = preparations.plain(samples_of(dataset).dataset, given)
    try:
        return _Search(dataset, given, monitor).run(plain)
    except NoFoldsError as error:
        usual = {"kernel": "linear", "C": 1.0, "membership": "none"}
        settings = {**given, **plain, **{name: usual[name] for name in usual if given[name] == AUTO}}
        named = named_request(settings)
        only = Candidate(title_of(settings), named.model, named.settings, np.nan, np.nan)
        return Choice((only,), 0, f"Nothing could be compared, because {error}. The defaults were used."), ()


@dataclass(frozen=True, eq=False)
class _Prepared:
    """One preparation of the searched rows. `gamma` suits their spread."""

    settings: Settings
    training: Training
    folds: CrossFit
    gamma: float


class _Search:
    def __init__(self, dataset: Dataset, given: Settings, monitor: Monitor) -> None:
        self._given, self._monitor = given, monitor
        family = families(dataset, given["seed"])
        rows = _sample(dataset, family)
        self._dataset, self._family = dataset.take(rows), family[rows]
        self._trials: list[Trial] = []
        self._prepared: dict[Trial, _Prepared] = {}
        self._settings: dict[Trial, Settings] = {}

    def run(self, plain: Settings) -> tuple[Choice, tuple[Finding, ...]]:
        first = self._prepare(plain)
        self._weights, self._plain = first.folds.weights, first
        self._try_roughly(first)
        for name, values in preparations.alternatives(self._dataset, self._given):
            base = self._prepared[least(self._trials)]
            for value in values:
                other = self._prepare({**base.settings, name: value})
                if not np.array_equal(other.training.cells.mode, base.training.cells.mode):
                    self._try_roughly(other)
        for complexity in sorted({trial.complexity for trial in self._trials}):
            self._refine(complexity)
        if self._given["membership"] == AUTO:
            self._try_discounting()
        chosen = winner(self._trials, self._weights)
        accuracy = honest_accuracy(
            self._trials, self._weights, self._family[first.folds.rows], self._given["seed"]
        )
        choice = replace(choice_of(self._trials, self._weights, stopped=False), accuracy=accuracy)
        findings = spread_findings(self._dataset, self._family, self._settings[chosen], self._monitor.quiet())
        return choice, findings

    def _prepare(self, settings: Settings) -> _Prepared:
        self._monitor.check()
        request = named_request(
            {**self._given, "kernel": "linear", "C": 1.0, "membership": "none", **settings}
        )
        training = Training(self._dataset, request, self._monitor.quiet())
        gamma = 1 / max(float(training.cells.mode.var(axis=0).sum()), 1e-6)
        return _Prepared(settings, training, CrossFit(training, self._family), gamma)

    def _held(self, name: str, usual: Sequence[float]) -> Sequence[float]:
        return usual if self._given[name] == AUTO else [self._given[name]]

    def _try_roughly(self, prepared: _Prepared) -> None:
        given = self._given
        start = {
            **given,
            **prepared.settings,
            "membership": "none" if given["membership"] == AUTO else given["membership"],
        }
        for kernel in ("linear", "rbf") if given["kernel"] == AUTO else (given["kernel"],):
            (gamma,) = self._held("gamma", [_tidy(prepared.gamma)])
            costs = _PLANE_COSTS if kernel == "linear" else _CURVE_COSTS
            self._try(prepared, {**start, "kernel": kernel, "gamma": gamma}, self._held("C", costs))

    def _refine(self, complexity: int) -> None:
        """Walks from the best of a kind to its neighbours in γ and C, while one of them is better."""
        for _ in range(_MOST_STEPS):
            best = least([trial for trial in self._trials if trial.complexity == complexity])
            prepared, settings = self._prepared[best], self._settings[best]
            cost, before = settings["C"], len(self._trials)
            if settings["kernel"] != "linear" and self._given["gamma"] == AUTO:
                place = round(np.log(settings["gamma"] / prepared.gamma) / np.log(_GAMMA_STEP))
                for step in (-1, 1):
                    gamma = _tidy(prepared.gamma * _GAMMA_STEP ** (place + step))
                    # A smoother curve needs a higher cost to bend as far.
                    costs = [_tidy(cost * _GAMMA_STEP**-step * factor) for factor in (0.25, 1, 4)]
                    if not self._costs_tried(prepared, {**settings, "gamma": gamma}):
                        self._try(prepared, {**settings, "gamma": gamma}, self._held("C", costs))
            tried = self._costs_tried(prepared, settings)
            further = [_tidy(cost / 4)] * (cost == min(tried)) + [_tidy(cost * 4)] * (cost == max(tried))
            further = [each for each in further if 1e-4 <= each <= 1e4]
            if further and self._given["C"] == AUTO:
                self._try(prepared, settings, further)
            if (
                len(self._trials) == before
                or least(self._trials[before:]).candidate.loss > 0.99 * best.candidate.loss
            ):
                break

    def _costs_tried(self, prepared: _Prepared, settings: Settings) -> list[float]:
        return [
            own["C"]
            for trial, own in self._settings.items()
            if self._prepared[trial] is prepared and {**own, "C": 0} == {**settings, "C": 0}
        ]

    def _try_discounting(self) -> None:
        chosen = winner(self._trials, self._weights)
        if chosen.candidate.errors < 0.03:  # there are hardly any labels to doubt
            return
        settings = {**self._settings[chosen], "membership": "crossfit"}
        self._try(
            self._prepared[chosen], settings, self._held("C", [settings["C"], _tidy(4 * settings["C"])])
        )

    def _try(self, prepared: _Prepared, settings: Settings, costs: Sequence[float]) -> None:
        own = named_request({**settings, "C": costs[0]})
        training, folds = prepared.training, prepared.folds
        if own.model != training.model.name:
            training = Training(self._dataset, own, self._monitor.quiet())
            folds = CrossFit(training, self._family)
        full = {**training.settings, **own.settings}
        weighted = training.model.as_svm(full)
        assert weighted is not None
        held = folds.along(weighted, full, costs, self._monitor.quiet())
        changed = any(prepared.settings[name] != self._plain.settings[name] for name in prepared.settings)
        complexity = 2 if settings["kernel"] != "linear" else int(changed)
        for cost, each, losses in zip(costs, held, losses_of(held), strict=True):
            here, right = {**settings, "C": cost}, each.lean == each.labels
            named = named_request(here)
            # Rounded, so that the last digits of one machine's arithmetic do not decide a tie.
            loss = round(float(np.average(losses, weights=each.weights)), 5)
            errors = float(np.average(~right, weights=each.weights))
            trial = Trial(
                Candidate(title_of(here), named.model, named.settings, loss, errors),
                complexity,
                losses,
                right,
            )
            self._trials.append(trial)
            self._prepared[trial], self._settings[trial] = prepared, here
        self._monitor.show(choice_of(self._trials, self._weights, stopped=True))
        self._monitor.report(1 - np.exp(-2 * len(self._trials) / _EXPECTED_TRIALS), "Trying models")


def _sample(dataset: Dataset, family: np.ndarray) -> np.ndarray:
    """The rows to search on: all of a short table, and a random share of each class of a long one."""
    if len(dataset) <= 1.3 * _ROWS:
        return np.arange(len(dataset))
    counts = dataset.counts
    quotas = np.maximum(counts * _ROWS // len(dataset), min(_ROWS_A_CLASS, 2 * _ROWS // len(counts)))
    # Specimens are taken whole. Large groups are not, or a few of them would be the whole sample.
    units = families(replace(dataset, groups=None, ids=None), 0) if dataset.groups is not None else family
    order = np.lexsort((units, dataset.labels))
    places = np.arange(len(dataset)) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.sort(order[places < np.repeat(quotas, counts)])


def _tidy(number: float) -> float:
    return float(f"{number:.2g}")
