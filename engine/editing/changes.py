"""What an edit did, found by comparing the tables before and after it. No edit has to describe itself."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Bools, Ints
from engine.core.audit import Change, ChangeKind
from engine.core.edits import AnyColumn, with_tolerance
from engine.core.sources import Tolerance
from engine.core.table import NumberColumn, Problem, Table, TextColumn


@dataclass(frozen=True)
class _Rows:
    """The later table's `keys`. For each, its place in the earlier table, or −1; None if no row moved."""

    keys: Ints
    earlier: Ints | None

    def aligned(self, values: NDArray[Any], blank: Any) -> NDArray[Any]:
        """An array of the earlier table, in the later table's rows. New rows hold `blank`."""
        if self.earlier is None:
            return values
        return np.append(values, np.array([blank], dtype=values.dtype))[self.earlier]

    def aligned_column(self, column: AnyColumn) -> AnyColumn:
        if isinstance(column, TextColumn):
            return replace(column, values=self.aligned(column.values, ""))
        return replace(
            column,
            cells=column.cells.map(lambda part: self.aligned(part, np.nan)),
            problems=self.aligned(column.problems, Problem.MISSING),
            texts=None if column.texts is None else self.aligned(column.texts, ""),
        )


def changes_between(before: Table, after: Table) -> tuple[Change, ...]:
    """The changes that, applied in order, turn one table into the other."""
    rows = _match_rows(before, after)
    return (
        *_row_changes(before, rows),
        *_use_changes(rows.aligned(before.used, True), after),
        *_class_changes(before, after, rows),
        *_column_changes(before.numbers, after.numbers, rows),
        *_column_changes(before.texts, after.texts, rows),
    )


def renamed_classes(before: Table, after: Table) -> dict[str, str]:
    """Old name to new name. A renamed class keeps its place, and no other class comes or goes."""
    if len(before.classes) != len(after.classes):
        return {}
    pairs = zip(before.classes, after.classes, strict=True)
    return {old: new for old, new in pairs if old not in after.classes and new not in before.classes}


def _match_rows(before: Table, after: Table) -> _Rows:
    if before.keys is after.keys or np.array_equal(before.keys, after.keys):
        return _Rows(after.keys, None)
    place_of = np.full(max(before.free_key, after.free_key), -1)
    place_of[before.keys] = np.arange(len(before))
    return _Rows(after.keys, place_of[after.keys])


def _row_changes(before: Table, rows: _Rows) -> Iterator[Change]:
    if rows.earlier is None:
        return
    is_new = rows.earlier < 0
    kept = rows.earlier[~is_new]
    if len(kept) < len(before):
        yield Change(ChangeKind.DELETE_ROWS, keys=np.delete(before.keys, kept))
    if (np.diff(kept) < 0).any():
        yield Change(ChangeKind.ORDER_ROWS, keys=rows.keys[~is_new])
    if is_new.any():
        yield Change(ChangeKind.INSERT_ROWS, keys=rows.keys[is_new], places=np.flatnonzero(is_new))


def _use_changes(was_used: Bools, after: Table) -> Iterator[Change]:
    left_out, taken_back = was_used & ~after.used, ~was_used & after.used
    if left_out.any():
        yield Change(ChangeKind.LEAVE_OUT, keys=after.keys[left_out])
    if taken_back.any():
        yield Change(ChangeKind.USE, keys=after.keys[taken_back])


def _class_changes(before: Table, after: Table, rows: _Rows) -> Iterator[Change]:
    column, renamed = after.class_column, renamed_classes(before, after)
    if before.class_column != column:
        yield Change(ChangeKind.RENAME_COLUMN, before.class_column, before=before.class_column, after=column)
    for old, new in renamed.items():
        yield Change(ChangeKind.RENAME_CLASS, column, before=old, after=new)
    known = [renamed.get(name, name) for name in before.classes]
    for name in after.classes:
        if name not in known:
            yield Change(ChangeKind.ADD_CLASS, column, after=name)
    # The last name of each list is that of the label −1, which is no class.
    old_names, new_names = [*known, ""], [*after.classes, ""]
    old_labels = rows.aligned(before.labels, -1)
    unchanged = np.array([new_names.index(name) if name in new_names else -2 for name in old_names])
    unchanged[-1] = -1
    differs = np.flatnonzero(unchanged[old_labels] != after.labels)
    if len(differs):
        yield Change(
            ChangeKind.RELABEL,
            column,
            after.keys[differs],
            old=_compact(TextColumn(column, np.array(old_names, dtype=object)[old_labels[differs]])),
            new=_compact(TextColumn(column, np.array(new_names, dtype=object)[after.labels[differs]])),
        )
    for name in known:
        if name not in after.classes:
            yield Change(ChangeKind.DELETE_CLASS, column, before=name)


def _column_changes(before: Sequence[AnyColumn], after: Sequence[AnyColumn], rows: _Rows) -> Iterator[Change]:
    earlier = _match_columns(before, after)
    kept = {id(column) for column in earlier}
    for column in before:
        if id(column) not in kept:
            yield Change(ChangeKind.DELETE_COLUMN, column.name)
    for place, (old, new) in enumerate(zip(earlier, after, strict=True)):
        if old is new:
            continue
        if old is None:
            empty = _taken(new, np.arange(0))
            yield Change(
                ChangeKind.ADD_COLUMN, new.name, places=np.array([place]), after=new.role.value, new=empty
            )
            yield from _cell_changes(_Rows(rows.keys, np.full(len(rows.keys), -1)), empty, new)
            continue
        if old.name != new.name:
            yield Change(ChangeKind.RENAME_COLUMN, old.name, before=old.name, after=new.name)
        if old.role is not new.role:
            yield Change(ChangeKind.ROLE, new.name, before=old.role.value, after=new.role.value)
        yield from _cell_changes(rows, old, new)


def _match_columns(before: Sequence[AnyColumn], after: Sequence[AnyColumn]) -> list[AnyColumn | None]:
    """For each later column, the earlier one: that of its name, or else the one whose cells it shares."""
    by_name: dict[str, list[AnyColumn]] = {}
    for column in before:
        by_name.setdefault(column.name, []).append(column)
    named = [by_name[column.name].pop(0) if by_name.get(column.name) else None for column in after]
    by_cells = {_identity(column): column for left in by_name.values() for column in left}
    return [old or by_cells.pop(_identity(new), None) for old, new in zip(named, after, strict=True)]


def _identity(column: AnyColumn) -> int:
    return id(column.values if isinstance(column, TextColumn) else column.cells)


def _cell_changes(rows: _Rows, old: AnyColumn, new: AnyColumn) -> Iterator[Change]:
    old = rows.aligned_column(old)
    if isinstance(old, NumberColumn) and isinstance(new, NumberColumn):
        was, now = old.source.tolerance, new.source.tolerance
        if was != now:
            # The rule is recorded in place of every cell that it widened.
            yield Change(ChangeKind.TOLERANCE, new.name, before=_text_of(was), after=_text_of(now))
            old = with_tolerance(old, now) if now else old
    differs = np.flatnonzero(_differing(old, new))
    if len(differs):
        yield Change(
            ChangeKind.CELLS,
            new.name,
            rows.keys[differs],
            old=_compact(_taken(old, differs)),
            new=_compact(_taken(new, differs)),
        )


def _text_of(tolerance: Tolerance | None) -> str:
    if tolerance is None:
        return ""
    size = repr(float(tolerance.size)).removesuffix(".0")
    return f"{size}%" if tolerance.percent else size


def _differing(old: AnyColumn, new: AnyColumn) -> Bools:
    """Which cells differ. A column of one cell is compared with every cell of the other."""
    if isinstance(old, TextColumn):
        assert isinstance(new, TextColumn)
        return old.values != new.values
    assert isinstance(new, NumberColumn)
    differs = old.problems != new.problems
    if old.source.categories != new.source.categories[: len(old.source.categories)]:
        return differs | (_category_names(old) != _category_names(new))
    good = new.problems == Problem.NONE
    differs |= good & (old.cells.mode != new.cells.mode)
    if not (old.cells.shared and new.cells.shared):
        differs |= good & ((old.cells.low != new.cells.low) | (old.cells.high != new.cells.high))
    if old.texts is not new.texts:
        differs |= ("" if old.texts is None else old.texts) != ("" if new.texts is None else new.texts)
    return differs


def _category_names(column: NumberColumn) -> NDArray[Any]:
    if not column.source.categories:
        return column.cells.mode.astype(object)
    names = np.array([*column.source.categories, ""], dtype=object)
    return names[np.nan_to_num(column.cells.mode, nan=-1).astype(int)]


def _taken(column: AnyColumn, rows: Ints) -> AnyColumn:
    if isinstance(column, TextColumn):
        return replace(column, values=column.values[rows])
    texts = None if column.texts is None else column.texts[rows]
    return replace(column, cells=column.cells[rows], problems=column.problems[rows], texts=texts)


def _compact(column: AnyColumn) -> AnyColumn:
    """A single cell, if all are alike."""
    first = _taken(column, np.arange(1))
    return column if _differing(first, column).any() else first
