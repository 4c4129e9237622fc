"""How models did on samples that they had not seen. Figures are worked out from these in `analysis`."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from engine.core.arrays import Bools, Floats, Frozen, Ints, Texts
from engine.core.decision import DecisionRule
from engine.core.findings import Finding, Status
from engine.core.parameters import Settings
from engine.core.prediction import Prediction
from engine.core.results import Request


class Method(StrEnum):
    FOLDS = "folds"
    GROUPS = "groups"
    TEST_FILE = "test file"


@dataclass(frozen=True, eq=False)
class Permutation(Frozen):
    """Cross-validated balanced accuracy with the true classes, and with each shuffle of them."""

    observed: float
    shuffled: Floats

    @property
    def p_value(self) -> float:
        """The true classes count as one of the shuffles, so it is never 0."""
        as_good = int(np.count_nonzero(self.shuffled >= self.observed - 1e-12))
        return (as_good + 1) / (len(self.shuffled) + 1)


@dataclass(frozen=True, eq=False)
class Evaluation(Frozen):
    """Every array has a line for each tested sample, and all of them again for each further repeat.

    A specimen is one sample, under the key, number and ID of its first reading. `keys` are None for a
    test file. `folds` count from 0 in each repeat. Lines with one code in `families` are not independent.
    `suspects` marks samples that were left out or relabelled because a model doubted them: their
    `labels` are those from before. `prediction.chances` are NaN in a fold that could work out none,
    and assume equal class shares if the model was `balanced`.

    `decision` is the rule that was asked for at the time. For each fold, `tuned` holds the settings that
    its own tuning chose, `chosen` what Automatic chose, and `group_names` the group that it tested.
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
    method: Method = Method.FOLDS
    repeats: int = 1
    numbers: Ints | None = None
    ids: Texts | None = None
    families: Ints | None = None
    suspects: Bools | None = None
    balanced: bool = False
    tuned: tuple[Settings, ...] = ()
    chosen: tuple[str, ...] = ()
    group_names: tuple[str, ...] = ()
    permutation: Permutation | None = None
    findings: tuple[Finding, ...] = ()

    @property
    def sample_count(self) -> int:
        return len(self.labels) // self.repeats

    @property
    def right(self) -> Bools:
        """Whether each line leans to its own class."""
        return self.prediction.lean == self.labels

    def verdicts(self, rule: DecisionRule | None) -> Ints:
        """Each line's class, or one past the last class where it is undecided. Without a rule, its lean."""
        if rule is None:
            return self.prediction.lean
        return np.where(self.prediction.decided(rule), self.prediction.lean, len(self.classes))

    def confusion(self, rule: DecisionRule | None) -> Ints:
        """Lines, by true class down and verdict across, with undecided last."""
        width = len(self.classes) + 1
        cells = np.bincount(self.labels * width + self.verdicts(rule), minlength=(width - 1) * width)
        return cells.reshape(-1, width)


@dataclass(frozen=True, eq=False)
class Tuning(Frozen):
    """Cross-validated balanced accuracy over a grid, NaN where there was no usable model.

    `axes` holds each setting's values, and `labels` what to call each axis. Where the first axis sets
    the SVM's cost, `costs` holds the C of each of its values.
    The best cell flatters itself, having been picked on these very rows: it is not a score to report.
    """

    request: Request
    axes: dict[str, tuple[Any, ...]]
    scores: Floats
    labels: tuple[str, ...]
    costs: tuple[float, ...] = ()

    @property
    def ticks(self) -> list[tuple[Any, ...]]:
        """The values to show along each axis."""
        first, *others = self.axes.values()
        return [self.costs or first, *others]

    @property
    def best_cell(self) -> tuple[int, ...]:
        return tuple(map(int, np.unravel_index(np.nanargmax(self.scores.round(12)), self.scores.shape)))

    @property
    def best(self) -> dict[str, Any]:
        return {
            name: values[place]
            for (name, values), place in zip(self.axes.items(), self.best_cell, strict=True)
        }
