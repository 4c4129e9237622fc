"""What a run produces. Plots, tables and exports all read these immutable values."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from engine.core.arrays import Bools, Floats, Frozen, Ints, Texts
from engine.core.boundaries import Boundary, Plane
from engine.core.classifier import Classifier, PairRule, Prediction
from engine.core.columns import Column
from engine.core.dataset import Dataset
from engine.core.findings import Finding, Status, overall
from engine.core.monitor import SILENT, Monitor
from engine.core.parameters import Settings
from engine.core.scaling import widen_missing
from engine.core.search import Search
from engine.core.triangles import Triangles


@dataclass(frozen=True)
class Request:
    """A model's name, the settings that the user gave, and the positive class if they chose one."""

    model: str
    settings: Settings = field(default_factory=dict)
    positive: str | None = None


@dataclass(frozen=True, eq=False)
class RowDetails(Frozen):
    """What a model says about each training row. Any part may be absent.

    `margins` is the label-oriented score that the model's constraint is about. `multipliers` are
    exactly 0 off the support vectors and exactly `costs` inside the margin. `suspects` holds the
    reason why a row's label is doubted, or "". `columns` go into the membership table as they are.
    """

    margins: Floats | None = None
    slack: Floats | None = None
    support: Bools | None = None
    multipliers: Floats | None = None
    costs: Floats | None = None
    memberships: Floats | None = None
    suspects: Texts | None = None
    columns: tuple[Column, ...] = ()


@dataclass(frozen=True, eq=False)
class PairFit(Frozen):
    """The fit between two classes. Without a usable boundary, `rule` and `scores` are None.

    `rows` index the dataset: the pair's training rows, then every row without a class. `signs`
    (+1, −1, or 0 without a class), `scores` and `details` line up with them. Margins are drawn at
    scores of ±`margin_level`. `guides` are further boundaries worth drawing, by their captions.
    """

    positive: int
    negative: int
    rows: Ints
    signs: Floats
    status: Status
    rule: PairRule | None = None
    scores: Triangles | None = None
    objective: float | None = None
    norm_squared: float | None = None
    margin_level: float = 1.0
    details: RowDetails = field(default_factory=RowDetails)
    guides: tuple[tuple[str, Boundary], ...] = ()
    search: Search | None = None
    max_alpha: float | None = None

    @property
    def classes(self) -> tuple[int, int]:
        return self.positive, self.negative

    @property
    def support_counts(self) -> tuple[int, int]:
        """(N⁺, N⁻)."""
        signs = self.signs[:0] if self.details.support is None else self.signs[self.details.support]
        return int(np.count_nonzero(signs > 0)), int(np.count_nonzero(signs < 0))


@dataclass(frozen=True, eq=False)
class Result:
    """`settings` are the request's, with no `auto`. `dataset` leaves out the table's empty classes, and
    `ranges` are those of its training rows."""

    request: Request
    settings: Settings
    dataset: Dataset
    ranges: Triangles
    pairs: tuple[PairFit, ...]
    findings: tuple[Finding, ...]
    seconds: float

    @cached_property
    def status(self) -> Status:
        return overall(fit.status for fit in self.pairs)

    @property
    def classifier(self) -> Classifier | None:
        """The trained model, if it is usable."""
        return self.voter if self.status is Status.OK else None

    @property
    def voter(self) -> Classifier:
        """The pairs as a classifier. One without a boundary votes for its larger class, with belief 0."""
        data = self.dataset
        nowhere = np.zeros(len(data.features))
        rules = tuple(
            fit.rule
            or PairRule(
                fit.positive,
                fit.negative,
                Plane(nowhere, 1.0 if fit.signs.sum() > 0 else -1.0),
                (1, 1),
                blind=True,
            )
            for fit in self.pairs
        )
        return Classifier(
            self.request.model,
            self.settings,
            data.features,
            data.classes,
            rules,
            self.ranges,
            data.sources,
            data.class_column,
        )

    @cached_property
    def cells(self) -> Triangles:
        """The dataset's cells, with missing ones widened."""
        return widen_missing(self.dataset.cells, self.ranges)

    @property
    def prediction(self) -> Prediction | None:
        """For every dataset row. With many classes it is real work: call `predict` on a worker first."""
        return self.predict(SILENT)

    def predict(self, monitor: Monitor) -> Prediction | None:
        if self.status is Status.OK and "_prediction" not in vars(self):
            first = self.pairs[0]
            if len(self.pairs) > 1 or first.scores is None:
                vars(self)["_prediction"] = self.voter.predict(self.cells, monitor)
            else:
                vars(self)["_prediction"] = self.voter.vote(
                    first.scores[np.argsort(first.rows, kind="stable"), None]
                )
        return vars(self).get("_prediction")

    def pair_name(self, pair: int) -> str:
        fit = self.pairs[pair]
        return f"{self.dataset.classes[fit.positive]} vs {self.dataset.classes[fit.negative]}"
