"""How a fit ended, and what the user should know or do about it."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from engine.core.parameters import Settings


class Status(StrEnum):
    OK = "ok"
    INFEASIBLE = "infeasible"
    UNBOUNDED = "unbounded"
    NO_PLANE = "no_plane"
    NOT_CONVERGED = "not_converged"


def overall(statuses: Iterable[Status]) -> Status:
    """Of pairs or folds: the first failure, or else ok as long as one of them has a plane."""
    seen = list(statuses)
    failures = [status for status in seen if status not in (Status.OK, Status.NO_PLANE)]
    return failures[0] if failures else Status.OK if Status.OK in seen else Status.NO_PLANE


@dataclass(frozen=True)
class Remedy:
    """Settings to change before running again; of another `model`, where one is named."""

    label: str
    settings: Settings
    model: str | None = None


@dataclass(frozen=True)
class Finding:
    """`code` is for programs and tests. `rows` are dataset indices (in a model: problem indices)."""

    code: str
    text: str
    remedies: tuple[Remedy, ...] = ()
    rows: tuple[int, ...] = ()
    warning: bool = False
