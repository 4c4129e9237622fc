"""What the user asked for, what Automatic made of it, and what a run had to say."""

import math

import msgspec

from engine.core.choice import Candidate, Choice
from engine.core.findings import Finding, Remedy
from engine.core.results import Request
from engine.files.stored.records import Count, Figure, Positive, Record, Setting, figure, number, require


class RequestRecord(Record, kw_only=True):
    model: str
    settings: dict[str, Setting]
    positive: str | None = None
    costs: dict[str, Positive] = msgspec.field(default_factory=dict)

    @classmethod
    def of(cls, request: Request) -> "RequestRecord":
        settings, costs = dict(request.settings), dict(request.costs)
        return cls(model=request.model, settings=settings, positive=request.positive, costs=costs)

    def value(self) -> Request:
        return Request(model=self.model, settings=self.settings, positive=self.positive, costs=self.costs)


class RemedyRecord(Record, kw_only=True):
    label: str
    settings: dict[str, Setting]
    model: str | None = None


class FindingRecord(Record, kw_only=True):
    code: str
    text: str
    warning: bool
    rows: tuple[Count, ...] = ()
    remedies: tuple[RemedyRecord, ...] = ()

    @classmethod
    def of(cls, finding: Finding) -> "FindingRecord":
        remedies = tuple(
            RemedyRecord(label=each.label, settings=dict(each.settings), model=each.model)
            for each in finding.remedies
        )
        return cls(
            code=finding.code,
            text=finding.text,
            warning=finding.warning,
            rows=finding.rows,
            remedies=remedies,
        )

    def value(self, rows: float = math.inf) -> Finding:
        require(all(row < rows for row in self.rows), "a finding is about an unknown row")
        remedies = tuple(
            Remedy(label=each.label, settings=each.settings, model=each.model) for each in self.remedies
        )
        return Finding(
            code=self.code, text=self.text, remedies=remedies, rows=self.rows, warning=self.warning
        )


class CandidateRecord(Record, kw_only=True):
    title: str
    model: str
    settings: dict[str, Setting]
    log_loss: Figure
    errors: Figure

    @classmethod
    def of(cls, candidate: Candidate) -> "CandidateRecord":
        return cls(
            title=candidate.title,
            model=candidate.model,
            settings=dict(candidate.settings),
            log_loss=figure(candidate.loss),
            errors=figure(candidate.errors),
        )

    def value(self) -> Candidate:
        loss, errors = number(self.log_loss), number(self.errors)
        return Candidate(title=self.title, model=self.model, settings=self.settings, loss=loss, errors=errors)


class ChoiceRecord(Record, kw_only=True):
    """`accuracy` is the held-out figure, then its 95% bounds."""

    candidates: tuple[CandidateRecord, ...]
    winner: Count
    summary: str
    accuracy: tuple[float, float, float] | None = None
    stopped: bool = False

    @classmethod
    def of(cls, choice: Choice) -> "ChoiceRecord":
        return cls(
            candidates=tuple(map(CandidateRecord.of, choice.candidates)),
            winner=choice.winner,
            summary=choice.summary,
            accuracy=choice.accuracy,
            stopped=choice.stopped,
        )

    def value(self) -> Choice:
        require(self.winner < len(self.candidates), "the chosen candidate is missing")
        return Choice(
            candidates=tuple(candidate.value() for candidate in self.candidates),
            winner=self.winner,
            summary=self.summary,
            accuracy=self.accuracy,
            stopped=self.stopped,
        )
