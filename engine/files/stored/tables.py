"""The user's tables, and where their features came from."""

import msgspec
import numpy as np

from engine.core.sources import FeatureSource, Part, Tolerance
from engine.core.table import NO_CLASS, NumberColumn, Problem, Role, Table, TextColumn
from engine.files.stored.arrays import ANY, Array, Flags, Integers, Texts, shaped
from engine.files.stored.records import Count, Record, TrianglesRecord, require

_MOST_KEYS = 10**8


class ToleranceRecord(Record, kw_only=True):
    size: float
    percent: bool


class SourceRecord(Record, kw_only=True):
    columns: dict[Part, str] = msgspec.field(default_factory=dict)
    k: float
    sigmas: float = 1.0
    tolerance: ToleranceRecord | None = None
    categories: tuple[str, ...] = ()
    detected: tuple[float, float] | None = None
    readings: tuple[str, ...] = ()
    layout: str = "rows"
    value_column: str = ""
    specimen_column: str = ""
    words: dict[str, str] = msgspec.field(default_factory=dict)

    @classmethod
    def of(cls, source: FeatureSource) -> "SourceRecord":
        tolerance = source.tolerance
        return cls(
            columns=dict(source.columns),
            k=source.k,
            sigmas=source.sigmas,
            tolerance=ToleranceRecord(size=tolerance.size, percent=tolerance.percent) if tolerance else None,
            categories=source.categories,
            detected=(source.detected[0], source.detected[1]) if source.detected else None,
            readings=source.readings,
            layout=source.layout,
            value_column=source.value_column,
            specimen_column=source.specimen_column,
            words=dict(source.words),
        )

    def value(self) -> FeatureSource:
        tolerance = self.tolerance
        require(self.k >= 0 and self.sigmas > 0, "an error's factor is negative")
        return FeatureSource(
            columns=self.columns,
            k=self.k,
            sigmas=self.sigmas,
            tolerance=Tolerance(size=abs(tolerance.size), percent=tolerance.percent) if tolerance else None,
            categories=self.categories,
            detected=self.detected or (),
            readings=self.readings,
            layout=self.layout,
            value_column=self.value_column,
            specimen_column=self.specimen_column,
            words=self.words,
        )


class NumberColumnRecord(Record, kw_only=True, tag="numbers", tag_field="kind"):
    """`problems` holds a `Problem` for each cell, and `written` the text of the bad ones."""

    name: str
    role: Role
    cells: TrianglesRecord
    problems: Array
    written: Texts | None = None
    source: SourceRecord
    reason: str = ""

    @classmethod
    def of(cls, column: NumberColumn) -> "NumberColumnRecord":
        return cls(
            name=column.name,
            role=column.role,
            cells=TrianglesRecord.of(column.cells),
            problems=Array(column.problems),
            written=Texts.optional(column.texts),
            source=SourceRecord.of(column.source),
            reason=column.reason,
        )

    def value(self, rows: int) -> NumberColumn:
        cells, problems = self.cells.shaped(rows), self.problems.shaped(rows)
        is_known = problems.dtype.kind in "iu" and 0 <= problems.min(initial=0) <= problems.max(
            initial=0
        ) <= max(Problem)
        require(is_known or not rows, f"“{self.name}” has an unknown problem")
        good = problems == Problem.NONE
        ordered = (cells.low <= cells.mode) & (cells.mode <= cells.high)
        require((ordered | ~good).all(), f"“{self.name}” lacks some numbers")
        if categories := self.source.categories:
            require(np.isin(cells.mode[good], range(len(categories))).all(), "a category is unknown")
        return NumberColumn(
            name=self.name,
            cells=cells,
            problems=problems.astype(np.uint8, copy=False),
            texts=shaped(self.written, rows),
            role=self.role,
            source=self.source.value(),
            reason=self.reason,
        )


class TextColumnRecord(Record, kw_only=True, tag="text", tag_field="kind"):
    name: str
    role: Role
    cells: Texts
    reason: str = ""

    @classmethod
    def of(cls, column: TextColumn) -> "TextColumnRecord":
        return cls(name=column.name, role=column.role, cells=Texts(column.values), reason=column.reason)

    def value(self, rows: int) -> TextColumn:
        return TextColumn(name=self.name, values=self.cells.shaped(rows), role=self.role, reason=self.reason)


class TableRecord(Record, kw_only=True):
    """`labels` index `classes`, with −1 for none. `left_out_because` and `suspects` go by a row's key."""

    keys: Integers
    next_key: Count
    in_use: Flags
    class_column: str
    classes: tuple[str, ...]
    labels: Integers
    numbers: tuple[NumberColumnRecord, ...]
    texts: tuple[TextColumnRecord, ...]
    left_out_because: dict[Count, str] = msgspec.field(default_factory=dict)
    suspects: dict[Count, str] = msgspec.field(default_factory=dict)

    @classmethod
    def of(cls, table: Table) -> "TableRecord":
        return cls(
            keys=Integers(table.keys),
            next_key=table.next_key,
            in_use=Flags(table.used),
            class_column=table.class_column,
            classes=table.classes,
            labels=Integers(table.labels),
            numbers=tuple(map(NumberColumnRecord.of, table.numbers)),
            texts=tuple(map(TextColumnRecord.of, table.texts)),
            left_out_because={int(key): reason for key, reason in table.row_reasons.items()},
            suspects={int(key): name for key, name in table.suspects.items()},
        )

    def value(self) -> Table:
        keys = self.keys.within(0, _MOST_KEYS, ANY)
        rows = len(keys)
        require(self.next_key < _MOST_KEYS and np.bincount(keys).max(initial=0) <= 1, "two rows share a key")
        return Table(
            numbers=tuple(column.value(rows) for column in self.numbers),
            texts=tuple(column.value(rows) for column in self.texts),
            class_column=self.class_column,
            classes=self.classes,
            labels=self.labels.within(NO_CLASS, len(self.classes), rows),
            keys=keys,
            used=self.in_use.shaped(rows),
            next_key=self.next_key,
            row_reasons=self.left_out_because,
            suspects=self.suspects,
        )
