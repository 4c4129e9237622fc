"""Automatic's search. What is tried next depends on the scores alone, and never on a clock."""

from dataclasses import replace

import numpy as np

from engine.core.arrays import Ints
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
from engine.models.automatic.ranking import Kind, Trial, choice_of, honest_accuracy, least, winner
from engine.models.automatic.spread import spread_findings
from engine.models.automatic.trials import Trials
from engine.models.comparing import is_clear_gain
from engine.models.held_out import NoFoldsError
from engine.models.pairs import with_present_classes

_ROWS, _ROWS_A_CLASS = 1500, 100
_MOST_CLASSES = 30
_PLANE_COSTS, _CURVE_COSTS = (0.01, 0.1, 1.0, 10.0), (0.5, 3.0, 20.0)
_LEAST_COST, _MOST_COST = 1e-4, 1e4
_COST_STEP, _GAMMA_STEP = 4.0, 3.0
_MOST_STEPS = 4
_WORTH_A_STEP = 0.01  # of the loss
# Standard errors behind the best, from which a kind is not refined. A curve has further to go.
_HOPELESS_PLANE, _HOPELESS_CURVE = 3.0, 5.0
_FEW_ERRORS = 0.03


def search(dataset: Dataset, request: Request, monitor: Monitor) -> tuple[Choice, tuple[Finding, ...]]:
    """The choice, and what it found about spread. The choice so far is shown through the monitor."""
    given = AUTOMATIC.complete(request.settings)
    known = dataset.labels != NO_CLASS
    dataset = with_present_classes(dataset if known.all() else dataset.take(known))
    if given["kernel"] == AUTO and len(dataset) > MAX_KERNEL_ROWS:
        given["kernel"] = "linear"
    plain = {**given, **preparations.plain(samples_of(dataset).dataset.counts, given)}
    searched = _some_classes(dataset)
    searched = searched.take(_sample(searched, given["seed"]))
    try:
        trials = Trials(searched, plain, monitor)
    except NoFoldsError as error:
        named = named_request(plain)
        only = Candidate(title_of(plain), named.model, named.settings, np.nan, np.nan)
        return Choice((only,), 0, f"Nothing could be compared, because {error}. The defaults were used."), ()
    _Search(trials, given).run(preparations.alternatives(searched, given))
    accuracy = honest_accuracy(trials.done, trials.weights, trials.tested_families, given["seed"])
    choice = replace(choice_of(trials.done, trials.weights, stopped=False), accuracy=accuracy)
    if len(searched.classes) < len(dataset.classes):  # fewer classes are easier to tell apart
        summary = f"{choice.summary} That is among {len(searched.classes)} of the classes."
        choice = replace(choice, summary=summary, accuracy=None)
    monitor.show(choice)
    chosen = winner(trials.done, trials.weights)
    return choice, spread_findings(searched, trials.families, chosen.settings, monitor.quiet())


class _Search:
    """A rough look at each preparation, then a closer one at the best of each kind. `given` is held."""

    def __init__(self, trials: Trials, given: Settings) -> None:
        self._trials, self._given = trials, given

    def run(self, alternatives: list[tuple[str, list[str]]]) -> None:
        trials = self._trials
        self._try_roughly(trials.plain)
        for name, values in alternatives:
            base = self._base().settings
            for settings in ({**base, name: value} for value in values):
                if trials.differ(base, settings):
                    self._try_roughly(settings)
        for kind in sorted({trial.kind for trial in trials.done}, reverse=True):
            behind = self._best(kind).losses - least(trials.done).losses
            if not is_clear_gain(
                behind, trials.weights, _HOPELESS_CURVE if kind.is_curved else _HOPELESS_PLANE
            ):
                self._refine(kind)
        chosen = winner(trials.done, trials.weights)
        if self._given["membership"] == AUTO and chosen.candidate.errors >= _FEW_ERRORS:
            # With doubtful labels out of the way, the boundary can follow the others more closely.
            cost = chosen.settings["C"]
            self._try({**chosen.settings, "membership": "crossfit"}, [cost, cost * _COST_STEP])

    def _base(self) -> Trial:
        """The trial to build on. Estimates that gain only by luck would take every later step down with them."""
        done, plain = self._trials.done, self._trials.plain
        best = least(done)
        as_measured = least([trial for trial in done if trial.settings["estimate"] == plain["estimate"]])
        return best if is_clear_gain(as_measured.losses - best.losses, self._trials.weights) else as_measured

    def _best(self, kind: Kind) -> Trial:
        return least([trial for trial in self._trials.done if trial.kind == kind])

    def _try(self, settings: Settings, costs: list[float] | tuple[float, ...]) -> None:
        wanted = [_tidy(cost) for cost in costs if _LEAST_COST <= cost <= _MOST_COST]
        if self._given["C"] != AUTO:
            wanted = [self._given["C"]]
        new = sorted(set(wanted) - set(self._trials.costs_tried(settings)))
        if new:
            self._trials.add(settings, new, self._kind(settings))

    def _try_roughly(self, settings: Settings) -> None:
        given, plain = self._given, self._trials.plain
        for kernel in ("linear", "rbf") if given["kernel"] == AUTO else (given["kernel"],):
            if kernel != "linear":
                self._try({**settings, "kernel": kernel, "gamma": self._gamma(settings, 0)}, _CURVE_COSTS)
            elif settings["decorrelate"] == plain["decorrelate"]:  # a plane can decorrelate by itself
                self._try({**settings, "kernel": kernel, "gamma": plain["gamma"]}, _PLANE_COSTS)

    def _gamma(self, settings: Settings, step: int) -> float:
        """So many steps from the γ that suits the spread of the prepared rows."""
        if self._given["gamma"] != AUTO:
            return float(self._given["gamma"])
        return _tidy(min(max(_GAMMA_STEP**step / self._trials.variance(settings), 1e-12), 1e6))

    def _refine(self, kind: Kind) -> None:
        """Walks from the best of a kind to its neighbours in γ and C, for as long as that gains."""
        for _ in range(_MOST_STEPS):
            best = self._best(kind)
            settings, cost = best.settings, best.settings["C"]
            if kind.is_curved:
                place = round(
                    np.log(settings["gamma"] * self._trials.variance(settings)) / np.log(_GAMMA_STEP)
                )
                for step in (-1, 1):
                    neighbour = {**settings, "gamma": self._gamma(settings, place + step)}
                    middle = cost * _GAMMA_STEP**-step  # a smoother curve needs a higher cost to bend as far
                    if not self._trials.costs_tried(neighbour):
                        self._try(neighbour, [middle / _COST_STEP, middle, middle * _COST_STEP])
            tried = self._trials.costs_tried(settings)
            if cost == min(tried):
                self._try(settings, [cost / _COST_STEP])
            if cost == max(tried):
                self._try(settings, [cost * _COST_STEP])
            if self._best(kind).candidate.loss > (1 - _WORTH_A_STEP) * best.candidate.loss:
                break

    def _kind(self, settings: Settings) -> Kind:
        """What the user holds is no change."""
        plain, straight = self._trials.plain, settings["kernel"] == "linear"
        if any(settings[name] != plain[name] for name in ("membership", "estimate")):
            return Kind.ADJUSTED_PLANE if straight else Kind.ADJUSTED_CURVE
        if not straight:
            return Kind.CURVE
        unchanged = all(settings[name] == plain[name] for name in preparations.SEARCHED)
        return Kind.PLAIN_PLANE if unchanged else Kind.PLANE


def _some_classes(dataset: Dataset) -> Dataset:
    """The work grows with the pairs of classes, and what suits a few hundred pairs suits the others."""
    if len(dataset.classes) <= _MOST_CLASSES:
        return dataset
    largest = np.argsort(-dataset.counts, kind="stable")[:_MOST_CLASSES]
    return with_present_classes(dataset.take(np.isin(dataset.labels, largest)))


def _sample(dataset: Dataset, seed: int) -> Ints:
    """The rows to search on: all of a short table, and a random share of each class of a long one."""
    if len(dataset) <= 1.3 * _ROWS:
        return np.arange(len(dataset))
    counts = dataset.counts
    quotas = np.maximum(counts * _ROWS // len(dataset), min(_ROWS_A_CLASS, 2 * _ROWS // len(counts)))
    # Specimens are taken whole. Groups are not, or a few large ones would be the whole sample.
    units = families(replace(dataset, groups=None, ids=None), seed)
    order = np.lexsort((units, dataset.labels))
    places = np.arange(len(dataset)) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.sort(order[places < np.repeat(np.maximum(quotas, 10), counts)])


def _tidy(number: float) -> float:
    return float(f"{number:.2g}")
