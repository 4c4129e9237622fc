"""What a run produces. Plots, tables and exports all read these immutable values."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.core.arrays import Bools, Floats, Frozen, Ints, Texts
from engine.core.boundaries import Boundary
from engine.core.calibration import HeldOut
from engine.core.choice import Choice
from engine.core.classifier import Classifier
from engine.core.columns import Column
from engine.core.dataset import Dataset
from engine.core.decision import DecisionRule
from engine.core.findings import Finding, Status, overall
from engine.core.parameters import Settings
from engine.core.prediction import Prediction
from engine.core.search import Search
from engine.core.specimens import Samples, samples_of
from engine.core.triangles import Triangles
from engine.core.voting import PairRule


@dataclass(frozen=True)
class Request:
    """A model's name and what the user gave: settings, the positive class, and the cost of missing a class."""

    model: str
    settings: Settings = field(default_factory=dict)
    positive: str | None = None
    costs: Mapping[str, float] = field(default_factory=dict)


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

    `rows` index the dataset: the pair's training rows, then the rows without a class for which these
    are the two likeliest classes. `signs` (+1, −1, or 0 without a class), `scores` and `details` line up
    with them. The rows without a class, the `scores`, and the costs in `rule` come when the result is
    assessed. Margins are drawn at fitted scores of ±`margin_level`. `guides` are further boundaries
    worth drawing, by their captions, in the model's coordinates.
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
class Result(Frozen):
    """`dataset` leaves out the table's empty classes. `fitted` holds the pairs as a classifier, usable or
    not: a pair without a boundary votes for its larger class, with belief 0.

    `sample_prediction`, `estimates` and `suspicion` come when the result is assessed. Training samples have their
    out-of-fold chances there. `estimates` (rows, features) is NaN where a cell was used as it is, and
    None if all were. `suspicion` is the chance that each label of `held_out` is wrong.
    `choice` is there when Automatic chose the model.
    """

    request: Request
    dataset: Dataset
    fitted: Classifier
    pairs: tuple[PairFit, ...]
    findings: tuple[Finding, ...]
    seconds: float
    held_out: HeldOut | None = None
    choice: Choice | None = None
    sample_prediction: Prediction | None = None
    estimates: Floats | None = None
    suspicion: Floats | None = None

    @property
    def settings(self) -> Settings:
        """Those of the model that was fitted, with no `auto` left."""
        return self.fitted.settings

    @property
    def decision(self) -> DecisionRule:
        return self.fitted.decision

    @property
    def ranges(self) -> Triangles:
        return self.fitted.ranges

    @cached_property
    def status(self) -> Status:
        return overall(fit.status for fit in self.pairs)

    @property
    def classifier(self) -> Classifier | None:
        """The trained model, if it is usable."""
        return self.fitted if self.status is Status.OK else None

    @cached_property
    def samples(self) -> Samples:
        """The dataset's rows, with the readings of each specimen made one."""
        return samples_of(self.dataset, self.fitted.scatter)

    @cached_property
    def cells(self) -> Triangles:
        """The dataset's cells to draw, with each blank as its estimate within the training range."""
        cells, ranges = self.dataset.cells, self.ranges
        blank = np.isnan(cells.mode)
        if not blank.any():
            return cells
        values = ranges.mode if self.estimates is None else self.estimates.clip(ranges.low, ranges.high)
        return Triangles(
            np.where(blank, ranges.low, cells.low),
            np.where(blank, values, cells.mode),
            np.where(blank, ranges.high, cells.high),
        )

    @cached_property
    def prediction(self) -> Prediction | None:
        """For every dataset row. A reading has that of its specimen."""
        of_row = self.samples.of_row
        if self.sample_prediction is None or of_row is None:
            return self.sample_prediction
        return self.sample_prediction.take(of_row)

    @cached_property
    def validation(self) -> Prediction | None:
        """For the samples of `held_out`, with the lean of the model that did not see each."""
        if self.held_out is None or self.sample_prediction is None:
            return None
        own = self.sample_prediction.take(self.held_out.samples)
        calibration, lean = self.fitted.calibration, self.held_out.lean
        if own.chances is None or calibration is None or not calibration.is_informative:
            return replace(own, lean=lean)
        if self.fitted.costs is not None:
            lean = self.fitted.costed_lean(self.held_out.scores)
        return replace(own, lean=lean, sureness=self.fitted.sureness(own.chances, lean))

    def pair_name(self, pair: int) -> str:
        fit = self.pairs[pair]
        return f"{self.dataset.classes[fit.positive]} vs {self.dataset.classes[fit.negative]}"
