"""What a model declares, what it is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from engine.core.arrays import Bools, Floats, Frozen, Ints
from engine.core.boundaries import Boundary
from engine.core.findings import Finding, Status
from engine.core.monitor import Monitor
from engine.core.parameters import Parameter, Settings, complete
from engine.core.results import RowDetails
from engine.core.scaling import Scaling
from engine.core.search import Search
from engine.core.triangles import Triangles


@dataclass(frozen=True, eq=False)
class PairProblem(Frozen):
    """The training rows of two classes: `cells` (n, p) in the model's coordinates, `signs` ±1, and `weights`.

    `degrees` is the user's own column, if the table has one. `classes` is (positive, negative).
    `numbers` are the rows' numbers in the user's table, for messages. `families` gives the codes that
    `deal_folds` takes; it is a function because most fits need no folds.
    """

    cells: Triangles
    signs: Floats
    weights: Floats
    degrees: Floats | None
    scaling: Scaling
    classes: tuple[int, int]
    numbers: Ints
    families: Callable[[], Ints]

    @property
    def labels(self) -> Ints:
        """1 for the positive class and 0 for the negative."""
        return (self.signs > 0).astype(np.int64)

    def take(self, rows: Ints | Bools) -> "PairProblem":
        return replace(
            self,
            cells=self.cells[rows],
            signs=self.signs[rows],
            weights=self.weights[rows],
            degrees=None if self.degrees is None else self.degrees[rows],
            numbers=self.numbers[rows],
            families=lambda: self.families()[rows],
        )


@dataclass(frozen=True, eq=False)
class Outcome:
    """A model's answer for one pair, in the model's coordinates. See `PairFit` for the fields."""

    status: Status
    boundary: Boundary | None = None
    objective: float | None = None
    norm_squared: float | None = None
    margin_level: float = 1.0
    details: RowDetails = field(default_factory=RowDetails)
    guides: tuple[tuple[str, Boundary], ...] = ()
    search: Search | None = None
    max_alpha: float | None = None
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True, eq=False)
class Weighting(Frozen):
    """Each row's cost at C = 1, class weights included, with the model's account of it."""

    weights: Floats
    details: RowDetails = field(default_factory=RowDetails)
    guides: tuple[tuple[str, Boundary], ...] = ()
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class Weighted:
    """Declares a model to be an ordinary SVM with costs `cost(settings)` × `weigh(…).weights`.

    Its pairs and folds are then solved as one batch, and fronts and tuning weigh once and warm-start
    along C. `at_cost` gives the settings for a C. The model's own objective is `objective_factor` times that SVM's.
    """

    weigh: Callable[[PairProblem, Settings, Monitor], Weighting]
    cost: Callable[[Settings], float] = lambda settings: settings["C"]
    at_cost: Callable[[float], Settings] = lambda cost: {"C": cost}
    objective_factor: Callable[[Settings], float] = lambda _settings: 1.0


Fit = Callable[[PairProblem, Settings, Monitor], Outcome]
Choose = Callable[[Sequence[PairProblem], Settings, Monitor], tuple[Settings, tuple[Finding, ...]]]


@dataclass(frozen=True)
class Model:
    """What a model can do. Shared code asks these fields, and never looks at a model's name or settings.

    A model gives `fit`, or `as_svm`, or both; `fit` is used where `as_svm` gives None for the settings.
    One that `is_automatic` gives neither, and trains the named model that it chooses.

    - `sees_triangles`: if not, it is given each cell's expected value.
    - `resolve` fills in defaults that depend on other settings, and `choose` those that depend on the rows.
    - `load` imports what the settings need before the clock starts.
    - `training_alpha` is the belief that the user asked training to reach, which verdicts then ask too.
    - `axes` gives the values that tuning tries, the cost first and each in order of preference.
    - `slides` declares a Pareto front, and names the settings that only move along it.
    - A model that `screens` has the screening parameters, and flags samples without being asked.
    """

    name: str
    title: str
    summary: str
    parameters: tuple[Parameter, ...]
    fit: Fit | None = None
    as_svm: Callable[[Settings], Weighted | None] = lambda _settings: None
    is_automatic: bool = False
    sees_triangles: bool = False
    resolve: Callable[[Settings], Settings] = lambda settings: settings
    choose: Choose = lambda _problems, settings, _monitor: (settings, ())
    load: Callable[[Settings], None] = lambda _settings: None
    training_alpha: Callable[[Settings], float] = lambda _given: 0.0
    axes: Callable[[Settings, bool], dict[str, Sequence[Any]]] = lambda _settings, _crisp: {}
    slides: Callable[[Settings], set[str]] | None = None
    screens: bool = False

    @property
    def has_front(self) -> bool:
        return self.slides is not None

    def complete(self, given: Settings) -> dict[str, Any]:
        return complete(self.parameters, given)

    def parameter(self, name: str) -> Parameter:
        return next(parameter for parameter in self.parameters if parameter.name == name)
