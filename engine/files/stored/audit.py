"""The source file, the edit log and the sign-off."""

import msgspec

from engine.core.audit import Action, Change, ChangeKind, LogEntry, Origin, SignOff
from engine.core.table import NumberColumn, TextColumn
from engine.files.stored.arrays import ANY, Integers, shaped
from engine.files.stored.records import Count, Record, require
from engine.files.stored.tables import NumberColumnRecord, TextColumnRecord

_Cells = NumberColumnRecord | TextColumnRecord | None


class OriginRecord(Record, kw_only=True):
    name: str
    sha256: str = ""
    bytes: Count = 0
    options: dict[str, str] = msgspec.field(default_factory=dict)
    roles: dict[str, str] = msgspec.field(default_factory=dict)
    chosen_roles: dict[str, str] = msgspec.field(default_factory=dict)
    words: dict[str, str] = msgspec.field(default_factory=dict)

    @classmethod
    def of(cls, origin: Origin) -> "OriginRecord":
        return cls(
            name=origin.name,
            sha256=origin.sha256,
            bytes=origin.size,
            options=dict(origin.options),
            roles=dict(origin.roles),
            chosen_roles=dict(origin.chosen_roles),
            words=dict(origin.words),
        )

    def value(self) -> Origin:
        return Origin(
            name=self.name,
            sha256=self.sha256,
            size=self.bytes,
            options=self.options,
            roles=self.roles,
            chosen_roles=self.chosen_roles,
            words=self.words,
        )


class SignOffRecord(Record, kw_only=True):
    analyst: str = ""
    notes: str = ""
    approved_by: str = ""
    approved_on: str = ""

    @classmethod
    def of(cls, signed: SignOff) -> "SignOffRecord":
        return cls(
            analyst=signed.analyst,
            notes=signed.notes,
            approved_by=signed.approved_by,
            approved_on=signed.approved_on,
        )

    def value(self) -> SignOff:
        return SignOff(
            analyst=self.analyst, notes=self.notes, approved_by=self.approved_by, approved_on=self.approved_on
        )


class ChangeRecord(Record, kw_only=True):
    kind: ChangeKind
    column: str = ""
    keys: Integers | None = None
    places: Integers | None = None
    before: str = ""
    after: str = ""
    old: _Cells = None
    new: _Cells = None

    @classmethod
    def of(cls, change: Change) -> "ChangeRecord":
        return cls(
            kind=change.kind,
            column=change.column,
            keys=Integers.optional(change.keys),
            places=Integers.optional(change.places),
            before=change.before,
            after=change.after,
            old=_cells_record(change.old),
            new=_cells_record(change.new),
        )

    def value(self) -> Change:
        keys = shaped(self.keys, ANY)
        rows = 0 if keys is None else len(keys)
        return Change(
            kind=self.kind,
            column=self.column,
            keys=keys,
            places=shaped(self.places, ANY),
            before=self.before,
            after=self.after,
            old=_cells(self.old, rows),
            new=_cells(self.new, rows),
        )


def _cells_record(column: NumberColumn | TextColumn | None) -> _Cells:
    if isinstance(column, NumberColumn):
        return NumberColumnRecord.of(column)
    return None if column is None else TextColumnRecord.of(column)


def _cells(record: _Cells, rows: int) -> NumberColumn | TextColumn | None:
    """A cell for each of the rows, or one for them all."""
    if record is None:
        return None
    array = record.cells if isinstance(record, TextColumnRecord) else record.problems
    return record.value(1 if array.values.size == 1 else rows)


class LogEntryRecord(Record, kw_only=True):
    action: Action
    label: str
    time: str = ""
    changes: tuple[ChangeRecord, ...] = ()
    target: Count | None = None

    @classmethod
    def of(cls, entry: LogEntry) -> "LogEntryRecord":
        changes = tuple(map(ChangeRecord.of, entry.changes))
        return cls(
            action=entry.action, label=entry.label, time=entry.time, changes=changes, target=entry.target
        )

    def value(self, place: int) -> LogEntry:
        if self.action in (Action.UNDO, Action.REDO):
            require(self.target is not None and self.target < place, "an undo in the log has no edit")
        changes = tuple(change.value() for change in self.changes)
        return LogEntry(
            action=self.action, label=self.label, time=self.time, changes=changes, target=self.target
        )
