"""A whole project."""

import msgspec

from engine.core.dataset import Missing
from engine.core.project import Basis, Project
from engine.core.table import Table
from engine.files.stored.audit import LogEntryRecord, OriginRecord, SignOffRecord
from engine.files.stored.evaluations import EvaluationRecord, TuningRecord
from engine.files.stored.fronts import FrontRecord, PinRecord
from engine.files.stored.records import Count, Positive, Record, Setting, require
from engine.files.stored.requests import RequestRecord
from engine.files.stored.results import ResultRecord
from engine.files.stored.searches import SearchRecord
from engine.files.stored.tables import TableRecord


class BasisRecord(Record, kw_only=True):
    """What something was computed from. `table` is a place in the project's `tables`."""

    table: Count
    bad_cells: Missing | None = None
    request: RequestRecord

    @classmethod
    def of(cls, basis: Basis, tables: list[Table]) -> "BasisRecord":
        return cls(
            table=_place(basis.table, tables),
            bad_cells=basis.missing,
            request=RequestRecord.of(basis.request),
        )

    def value(self, tables: list[Table]) -> Basis:
        return Basis(table=tables[self.table], missing=self.bad_cells, request=self.request.value())


def _place(table: Table, tables: list[Table]) -> int:
    """Each table is listed once, so that a result that was up to date still is when it is opened."""
    if table not in tables:
        tables.append(table)
    return tables.index(table)


class HomeRecord(Record, kw_only=True):
    path: str
    stamp: str


class ProjectRecord(Record, kw_only=True):
    """The first of `tables` is the user's. The others are earlier states of it, which results came from.

    Only an autosave has a `home`.
    """

    title: str
    notes: tuple[str, ...]
    origin: OriginRecord | None = None
    tables: tuple[TableRecord, ...]
    log: tuple[LogEntryRecord, ...] = ()
    sign_off: SignOffRecord = msgspec.field(default_factory=SignOffRecord)
    model: str
    settings: dict[str, dict[str, Setting]]
    positive: str | None = None
    costs: dict[str, Positive] = msgspec.field(default_factory=dict)
    bad_cells: Missing | None = None
    result: ResultRecord | None = None
    result_basis: BasisRecord | None = None
    searches: tuple[SearchRecord, ...] = ()
    front: FrontRecord | None = None
    pins: tuple[PinRecord, ...] = ()
    reversed_rule: bool = False
    evaluations: tuple[EvaluationRecord, ...] = ()
    evaluation_basis: BasisRecord | None = None
    tuning: TuningRecord | None = None
    samples: TableRecord | None = None
    samples_bad_cells: Missing | None = None
    home: HomeRecord | None = None

    @classmethod
    def of(cls, project: Project, home: HomeRecord | None = None) -> "ProjectRecord":
        tables = [project.table]
        result_basis, evaluation_basis = (
            BasisRecord.of(basis, tables) if basis else None
            for basis in (project.result_basis, project.evaluation_basis)
        )
        return cls(
            title=project.title,
            notes=project.notes,
            origin=OriginRecord.of(project.origin) if project.origin else None,
            tables=tuple(map(TableRecord.of, tables)),
            log=tuple(map(LogEntryRecord.of, project.log)),
            sign_off=SignOffRecord.of(project.sign_off),
            model=project.model,
            settings={model: dict(settings) for model, settings in project.settings.items()},
            positive=project.positive,
            costs=dict(project.costs),
            bad_cells=project.missing,
            result=ResultRecord.of(project.result) if project.result else None,
            result_basis=result_basis,
            searches=tuple(map(SearchRecord.of, project.searches)),
            front=FrontRecord.of(project.front) if project.front else None,
            pins=tuple(map(PinRecord.of, project.shortlist)),
            reversed_rule=project.reversed_rule,
            evaluations=tuple(map(EvaluationRecord.of, project.evaluations)),
            evaluation_basis=evaluation_basis,
            tuning=TuningRecord.of(project.tuning) if project.tuning else None,
            samples=None if project.samples is None else TableRecord.of(project.samples),
            samples_bad_cells=project.samples_missing,
            home=home,
        )

    def value(self) -> Project:
        tables = [table.value() for table in self.tables]
        result = self.result.value() if self.result else None
        require(result or not (self.front or self.pins), "a front has no result")
        return Project(
            table=tables[0],
            title=self.title,
            notes=self.notes,
            model=self.model,
            settings=self.settings,
            positive=self.positive,
            missing=self.bad_cells,
            result=result,
            result_basis=self.result_basis.value(tables) if self.result_basis else None,
            searches=tuple(search.value() for search in self.searches),
            front=self.front.value(result) if self.front and result else None,
            shortlist=tuple(pin.value() for pin in self.pins),
            reversed_rule=self.reversed_rule,
            evaluations=tuple(evaluation.value() for evaluation in self.evaluations),
            evaluation_basis=self.evaluation_basis.value(tables) if self.evaluation_basis else None,
            tuning=self.tuning.value() if self.tuning else None,
            samples=self.samples.value() if self.samples else None,
            samples_missing=self.samples_bad_cells,
            costs=self.costs,
            origin=self.origin.value() if self.origin else None,
            log=tuple(entry.value(place) for place, entry in enumerate(self.log)),
            sign_off=self.sign_off.value(),
        )
