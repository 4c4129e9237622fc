"""Everything that a project file holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from engine.core.audit import LogEntry, Origin, SignOff
from engine.core.dataset import Missing
from engine.core.evaluation import Evaluation, Tuning
from engine.core.front import Front, Pin
from engine.core.parameters import Settings
from engine.core.results import Request, Result
from engine.core.search import Search
from engine.core.table import Table


@dataclass(frozen=True, eq=False)
class Basis:
    """What a result was computed from. It is out of date once the project's basis differs."""

    table: Table
    missing: Missing | None
    request: Request


@dataclass(frozen=True, eq=False)
class Project:
    """`settings` holds what the user changed, by model. `front` and `shortlist` belong to `result`.

    `samples` are the new ones to classify, and `samples_missing` the choice about their bad cells.
    `notes` are what reading the table had to say, and `log` leads from its `origin` to the table.
    `costs` says, by the name of a class, what missing it costs. A class that is not in it costs 1.
    """

    table: Table
    title: str = "Untitled"
    notes: tuple[str, ...] = ()
    model: str = "auto"
    settings: Mapping[str, Settings] = field(default_factory=dict)
    positive: str | None = None
    missing: Missing | None = None
    result: Result | None = None
    result_basis: Basis | None = None
    searches: tuple[Search, ...] = ()
    front: Front | None = None
    shortlist: tuple[Pin, ...] = ()
    reversed_rule: bool = False
    evaluations: tuple[Evaluation, ...] = ()
    evaluation_basis: Basis | None = None
    tuning: Tuning | None = None
    samples: Table | None = None
    samples_missing: Missing | None = None
    costs: Mapping[str, float] = field(default_factory=dict)
    origin: Origin | None = None
    log: tuple[LogEntry, ...] = ()
    sign_off: SignOff = field(default_factory=SignOff)

    def for_pair(self, pair: int) -> "Project":
        """With only the front and the pins that are of this pair of classes."""
        front = self.front if self.front is not None and self.front.pair == pair else None
        return replace(self, front=front, shortlist=tuple(pin for pin in self.shortlist if pin.pair == pair))

    def request_for(self, model: str) -> Request:
        positive = self.positive if self.positive in self.table.classes else None
        costs = {name: cost for name, cost in self.costs.items() if name in self.table.classes}
        return Request(model, self.settings.get(model, {}), positive, costs)

    @property
    def basis(self) -> Basis:
        return Basis(self.table, self.missing, self.request_for(self.model))
