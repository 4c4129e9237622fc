"""Cross-validating Automatic's candidates, all on the same folds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Ints
from engine.core.choice import Candidate
from engine.core.dataset import Dataset
from engine.core.folds import families
from engine.core.monitor import Monitor
from engine.core.parameters import Settings
from engine.models.automatic.named import named_request, title_of
from engine.models.automatic.preparations import SEARCHED
from engine.models.automatic.ranking import Kind, Trial, choice_of, losses_of
from engine.models.held_out import CrossFit
from engine.models.pairwise import Training

_USUAL_COUNT = 40


@dataclass(frozen=True, eq=False)
class _Prepared:
    training: Training
    folds: CrossFit
    variance: float


class Trials:
    """Settings are Automatic's own, with a value for everything that is searched. Each preparation is made
    once. `weights` and `tested_families` belong to the held-out samples. Raises `NoFoldsError`."""

    def __init__(self, dataset: Dataset, plain: Settings, monitor: Monitor) -> None:
        self._dataset, self._monitor = dataset, monitor
        self._preparations: dict[tuple[str, ...], _Prepared] = {}
        self.plain = plain
        self.families = families(dataset, plain["seed"])
        self.done: list[Trial] = []
        folds = self._prepared(plain).folds
        self.weights = folds.weights
        self.tested_families: Ints = self.families[folds.rows]

    def _prepared(self, settings: Settings) -> _Prepared:
        key = tuple(settings[name] for name in (*SEARCHED, "membership"))
        if key not in self._preparations:
            training = Training(self._dataset, named_request(settings), self._monitor.quiet())
            variance = float(training.cells.mode.var(axis=0).sum()) or 1.0
            self._preparations[key] = _Prepared(training, CrossFit(training, self.families), variance)
        return self._preparations[key]

    def variance(self, settings: Settings) -> float:
        """Of the prepared rows, summed over their terms."""
        return self._prepared(settings).variance

    def differ(self, one: Settings, other: Settings) -> bool:
        """Whether the two prepare these rows differently."""
        first, second = (self._prepared(each).training.cells.mode for each in (one, other))
        return not np.array_equal(first, second)

    def costs_tried(self, settings: Settings) -> list[float]:
        return [
            trial.settings["C"] for trial in self.done if {**trial.settings, "C": settings["C"]} == settings
        ]

    def add(self, settings: Settings, costs: Sequence[float], kind: Kind) -> None:
        """A trial for each of the rising costs."""
        prepared, named = self._prepared(settings), named_request(settings)
        full = {**prepared.training.settings, "alpha": 0.0, **named.settings}
        weighted = prepared.training.model.as_svm(full)
        assert weighted is not None
        held = prepared.folds.along(weighted, full, costs, self._monitor.quiet())
        for cost, each, losses in zip(costs, held, losses_of(held), strict=True):
            own, right = {**settings, "C": cost}, each.lean == each.labels
            # Rounded, so that the last digits of one machine's arithmetic do not decide a tie.
            loss = round(float(losses @ self.weights) / len(losses), 4)
            errors = float(~right @ self.weights) / len(right)
            candidate = Candidate(title_of(own), named.model, {**named.settings, "C": cost}, loss, errors)
            self.done.append(Trial(candidate, own, kind, losses, right))
        self._monitor.show(choice_of(self.done, self.weights, stopped=True))
        self._monitor.report(1 - np.exp(-2 * len(self.done) / _USUAL_COUNT), "Trying models")
