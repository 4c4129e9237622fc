"""How models did on rows that they had not seen."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.core.arrays import Floats, Frozen, Ints
from engine.core.decision import DecisionRule
from engine.core.findings import Finding, Status
from engine.core.parameters import Settings
from engine.core.prediction import Prediction
from engine.core.results import Request


@dataclass(frozen=True, eq=False)
class Evaluation(Frozen):
    """One held-out `prediction` for each tested row, which has a label, a fold, and a key (if it is
    a row of the user's own table). `metrics` holds each measure as (all rows, spread across folds).
    `roc` is (2, points). `tuned` holds the settings that each fold's own tuning chose.
    """

    title: str
    request: Request
    status: Status
    classes: tuple[str, ...]
    positive: int
    labels: Ints
    folds: Ints
    keys: Ints | None
    prediction: Prediction
    decision: DecisionRule
    triangular: bool
    metrics: dict[str, tuple[float, float]]
    roc: Floats
    tuned: tuple[Settings, ...]
    findings: tuple[Finding, ...]

    def verdicts(self, rule: DecisionRule) -> Ints:
        """Each row's class, or one past the last class where it is undecided."""
        return np.where(self.prediction.decided(rule), self.prediction.lean, len(self.classes))

    def confusion(self, rule: DecisionRule) -> Ints:
        """True classes down, verdicts across, with undecided last."""
        width = len(self.classes) + 1
        cells = np.bincount(self.labels * width + self.verdicts(rule), minlength=(width - 1) * width)
        return cells.reshape(-1, width)

    def decided(self, rule: DecisionRule) -> tuple[float, float]:
        """The shares of all rows that are decided and right, and decided and wrong."""
        decided, right = self.prediction.decided(rule), self.prediction.lean == self.labels
        return float(np.mean(decided & right)), float(np.mean(decided & ~right))

    def decided_curve(self) -> tuple[Floats, Floats]:
        """The share decided, rising, and the accuracy among the decided, as the confidence falls from 1 to 0."""
        right, wrong = np.array(
            [self.decided(replace(self.decision, confidence=level)) for level in np.linspace(0.9999, 0, 101)]
        ).T
        some = right + wrong > 0
        return (right + wrong)[some], right[some] / (right + wrong)[some]


@dataclass(frozen=True, eq=False)
class Tuning(Frozen):
    """Cross-validated balanced accuracy over a grid, NaN where there was no usable model.

    The best cell flatters itself, having been picked on these very rows: it is not a score to report.
    """

    request: Request
    axes: dict[str, tuple[Any, ...]]
    scores: Floats

    @property
    def best_cell(self) -> tuple[int, ...]:
        return tuple(map(int, np.unravel_index(np.nanargmax(self.scores.round(12)), self.scores.shape)))

    @property
    def best(self) -> dict[str, Any]:
        return {
            name: values[place]
            for (name, values), place in zip(self.axes.items(), self.best_cell, strict=True)
        }
