"""What a model declares, what it is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from engine.core.arrays import Floats, Frozen
from engine.core.boundaries import Boundary
from engine.core.findings import Finding, Status
from engine.core.monitor import Monitor
from engine.core.parameters import Parameter, Settings
from engine.core.results import RowDetails
from engine.core.scaling import Scaling
from engine.core.search import Search
from engine.core.triangles import Triangles


@dataclass(frozen=True, eq=False)
class PairProblem(Frozen):
    """The training rows of two classes: scaled `cells` (n, p), `signs` ±1, and class `weights`.

    `degrees` is the user's own column, if the table has one. `classes` is (positive, negative).
    """

    cells: Triangles
    signs: Floats
    weights: Floats
    degrees: Floats | None
    scaling: Scaling
    classes: tuple[int, int]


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
    """

    weigh: Callable[[PairProblem, Settings, Monitor], Weighting]
    cost: Callable[[Settings], float]
    at_cost: Callable[[float], Settings]


Settle = Callable[[Sequence[PairProblem], Settings, Monitor], tuple[Settings, tuple[Finding, ...]]]


@dataclass(frozen=True)
class Model:
    """A model that does not `see_triangles` is given each cell's expected value.

    `settle` replaces the model's own `auto` settings, once for all pairs. `load` imports what the
    settings need before the clock starts. A model that `has_front` has `w2` and `alpha` settings.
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
    load: Callable[[Settings], None] = lambda _settings: None
