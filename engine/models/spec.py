"""What a model declares, what it is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from engine.core.arrays import Floats, Frozen, Ints
from engine.core.boundaries import Boundary
from engine.core.findings import Finding, Status
from engine.core.monitor import Monitor
from engine.core.parameters import Parameter, Settings, complete
from engine.core.results import RowDetails
from engine.core.scaling import Scaling
from engine.core.search import Search
from engine.core.triangles import Triangles

USUAL_ALPHA = 0.8


@dataclass(frozen=True, eq=False)
class PairProblem(Frozen):
    """The training rows of two classes: scaled `cells` (n, p), `signs` ±1, and class `weights`.

    `degrees` is the user's own column, if the table has one. `classes` is (positive, negative).
    `numbers` are the rows' numbers in the user's table, for messages.
    """

    cells: Triangles
    signs: Floats
    weights: Floats
    degrees: Floats | None
    scaling: Scaling
    classes: tuple[int, int]
    numbers: Ints


@dataclass(frozen=True, eq=False)
class Outcome:
    """A model's answer for one pair, in scaled coordinates. See `PairFit` for the fields."""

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

    Fronts and tuning then weigh once and warm-start along C. `at_cost` gives the settings for a C.
    The model's own objective is `objective_factor` times that SVM's.
    """

    weigh: Callable[[PairProblem, Settings, Monitor], Weighting]
    cost: Callable[[Settings], float]
    at_cost: Callable[[float], Settings]
    objective_factor: Callable[[Settings], float] = lambda _settings: 1.0


Settle = Callable[[Sequence[PairProblem], Settings, Monitor], tuple[Settings, tuple[Finding, ...]]]


@dataclass(frozen=True)
class Model:
    """A model that does not `see_triangles` is given each cell's expected value.

    `settle` replaces the model's own `auto` settings, once for all pairs. `load` imports what the
    settings need before the clock starts. `verdict_alpha` is what that setting's `auto` means.
    `axes` gives the values that tuning tries, the cost first and each in order of preference.
    A model that `has_front` has `w2`, `alpha` and screening settings.
    """

    name: str
    title: str
    summary: str
    parameters: tuple[Parameter, ...]
    fit: Callable[[PairProblem, Settings, Monitor], Outcome]
    sees_triangles: bool = False
    weighted: Weighted | None = None
    has_front: bool = False
    settle: Settle = lambda _problems, settings, _monitor: (settings, ())
    axes: Callable[[Settings], dict[str, Sequence[Any]]] = lambda _settings: {}
    verdict_alpha: Callable[[Settings], float] = lambda _given: USUAL_ALPHA
    load: Callable[[Settings], None] = lambda _settings: None

    def complete(self, given: Settings) -> dict[str, Any]:
        return complete(self.parameters, given)

    def parameter(self, name: str) -> Parameter:
        return next(parameter for parameter in self.parameters if parameter.name == name)
