"""What lets someone else check a project: where its table came from, every edit, and who answers for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from engine.core.arrays import Frozen, Ints
from engine.core.table import NumberColumn, TextColumn


@dataclass(frozen=True)
class Origin:
    """The file that a table was read from. `name` has no folder, and is empty for pasted text.

    `sha256` and `size` are of its bytes. `options` holds each reading option as it was settled, such
    as `decimal`. `roles` holds each of the file's columns with its role, as `--role` takes it, and
    `chosen_roles` those that the user gave. `words` holds what the user said that words in cells mean.
    Of a project of format 1, only the name is known.
    """

    name: str
    sha256: str = ""
    size: int = 0
    options: Mapping[str, str] = field(default_factory=dict)
    roles: Mapping[str, str] = field(default_factory=dict)
    chosen_roles: Mapping[str, str] = field(default_factory=dict)
    words: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class SignOff:
    """Free text, for the report. An approval is of one result, so a later change withdraws it."""

    analyst: str = ""
    notes: str = ""
    approved_by: str = ""
    approved_on: str = ""


class ChangeKind(StrEnum):
    DELETE_ROWS = "delete rows"
    INSERT_ROWS = "insert rows"
    ORDER_ROWS = "order rows"
    LEAVE_OUT = "leave rows out"
    USE = "use rows"
    ADD_CLASS = "add class"
    RENAME_CLASS = "rename class"
    DELETE_CLASS = "delete class"
    RELABEL = "relabel"
    ADD_COLUMN = "add column"
    RENAME_COLUMN = "rename column"
    DELETE_COLUMN = "delete column"
    ROLE = "set role"
    TOLERANCE = "give tolerance"
    CELLS = "set cells"


@dataclass(frozen=True, eq=False)
class Change(Frozen):
    """One difference between two tables. Each kind uses only the fields that it needs.

    `keys` are the rows' keys: a row's place in the table as it was read, from 0, with later rows
    numbered on from there. `places` says where inserted rows, or an added column, came to stand.
    `before` and `after` are a name, a role or a tolerance. `old` and `new` hold a cell for each key,
    or a single cell where all are alike.
    """

    kind: ChangeKind
    column: str = ""
    keys: Ints | None = None
    places: Ints | None = None
    before: str = ""
    after: str = ""
    old: NumberColumn | TextColumn | None = None
    new: NumberColumn | TextColumn | None = None


class Action(StrEnum):
    """`UNRECORDED` stands for whatever was done to a project of format 1, which kept no log."""

    EDIT = "edit"
    UNDO = "undo"
    REDO = "redo"
    UNRECORDED = "unrecorded"


@dataclass(frozen=True, eq=False)
class LogEntry:
    """One step of the user's. Its `changes` apply in order, and `time` is ISO 8601 with the zone.

    An undo or a redo has no changes of its own. Its `target` is the place in the log of the edit.
    """

    action: Action
    label: str
    time: str = ""
    changes: tuple[Change, ...] = ()
    target: int | None = None


def standing(log: Sequence[LogEntry]) -> list[int]:
    """The places of the edits that are not undone. In this order they lead from the source to the table."""
    undone: dict[int | None, bool] = {}
    for entry in log:
        undone[entry.target] = entry.action is Action.UNDO
    return [place for place, entry in enumerate(log) if entry.target is None and not undone.get(place)]
