"""Edits of a draft table. Each gives a new table, so undoing one is keeping the old."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Ints, Texts
from engine.core.errors import InputError
from engine.core.limits import MAX_CLASSES, require_table_size, require_within
from engine.core.sources import Tolerance
from engine.core.table import NO_CLASS, NumberColumn, Problem, Role, Table, TextColumn
from engine.core.triangles import Triangles

AnyColumn = NumberColumn | TextColumn


def new_table(rows: int = 10, features: int = 2) -> Table:
    table = Table((), (), "class", ("A", "B"), np.full(0, NO_CLASS), np.arange(0), np.ones(0, dtype=bool))
    for number in range(1, features + 1):
        table = add_feature(table, f"x{number}")
    return insert_rows(table, 0, rows)


def is_category(column: AnyColumn | None) -> bool:
    return isinstance(column, NumberColumn) and bool(column.source.categories)


def holds_numbers(column: AnyColumn | None) -> TypeGuard[NumberColumn]:
    return isinstance(column, NumberColumn) and not column.source.categories


def _put(values: NDArray[Any], rows: Ints, new: Any) -> NDArray[Any]:
    changed = values.copy()
    changed[rows] = new
    return changed


def swap_columns(table: Table, changes: Mapping[AnyColumn, AnyColumn | None]) -> Table:
    """Put each new column in its old one's place. None deletes the old one."""
    old: list[AnyColumn] = [*table.numbers, *table.texts]
    columns = [changes.get(column, column) for column in old]
    return replace(
        table,
        numbers=tuple(column for column in columns if isinstance(column, NumberColumn)),
        texts=tuple(column for column in columns if isinstance(column, TextColumn)),
    )


def swap_column(table: Table, old: AnyColumn, new: AnyColumn | None) -> Table:
    return swap_columns(table, {old: new})


def with_cells(
    column: NumberColumn, rows: Ints, cells: Triangles, problems: Any = Problem.NONE, texts: Texts | str = ""
) -> NumberColumn:
    old = column.cells
    new = Triangles.crisp(_put(old.mode, rows, cells.mode))
    if not (old.shared and cells.is_crisp):
        new = Triangles(_put(old.low, rows, cells.low), new.mode, _put(old.high, rows, cells.high))
    written = None
    marks = _put(column.problems, rows, problems)
    if marks.any():
        written = np.full(len(old), "", dtype=object) if column.texts is None else column.texts
        written = _put(written, rows, np.where(marks[rows] > 0, texts, ""))
    return replace(column, cells=new, problems=marks, texts=written)


def with_texts(column: TextColumn, rows: Ints, texts: Sequence[str]) -> TextColumn:
    return replace(
        column, values=_put(column.values, rows, np.array([text.strip() for text in texts], dtype=object))
    )


def with_tolerance(column: NumberColumn, tolerance: Tolerance) -> NumberColumn:
    """Plain numbers, and cells that an earlier tolerance widened, get this one. Others keep their own."""
    cells = column.cells

    def widths(each: Tolerance) -> Any:
        return each.size * np.abs(cells.mode) / 100 if each.percent else each.size

    plain = cells.low == cells.high
    if column.source.tolerance is not None:
        before = widths(column.source.tolerance)
        plain |= (cells.low == cells.mode - before) & (cells.high == cells.mode + before)
    width = widths(tolerance)
    low, high = (
        np.where(plain, cells.mode - width, cells.low),
        np.where(plain, cells.mode + width, cells.high),
    )
    source = replace(column.source, tolerance=tolerance)
    return replace(column, cells=Triangles(low, cells.mode, high), source=source)


def set_labels(table: Table, rows: Ints, labels: Sequence[str]) -> Table:
    """A label that no class has, in any letter case, makes a new class. An empty one means no class."""
    classes = list(table.classes)
    codes = {"": NO_CLASS} | {name.casefold(): code for code, name in enumerate(classes)}
    for label in dict.fromkeys(label.strip() for label in labels):
        if label.casefold() not in codes:
            codes[label.casefold()] = len(classes)
            classes.append(label)
    require_within(len(classes), MAX_CLASSES, "classes")
    new = [codes[label.strip().casefold()] for label in labels]
    changed = _put(table.labels, rows, new)
    # A class that was typed by hand is the user's own word, so the row is no longer a suspect.
    retyped = set(table.keys[changed != table.labels].tolist()) if table.suspects else set()
    suspects = {key: name for key, name in table.suspects.items() if key not in retyped}
    return replace(table, classes=tuple(classes), labels=changed, suspects=suspects)


def add_class(table: Table, name: str) -> Table:
    name = _new_name(name, table.classes, "class")
    require_within(len(table.classes) + 1, MAX_CLASSES, "classes")
    return replace(table, classes=(*table.classes, name))


def other_class_called(table: Table, code: int, name: str) -> int | None:
    """The class, other than `code`, that has this name in any letter case."""
    wanted = " ".join(name.split()).casefold()
    found = (other for other, each in enumerate(table.classes) if other != code and each.casefold() == wanted)
    return next(found, None)


def rename_class(table: Table, code: int, name: str) -> Table:
    """Giving a class another's name joins the two."""
    other = other_class_called(table, code, name)
    old, new = table.classes[code], _new_name(name, (), "class") if other is None else table.classes[other]
    suspects = {key: new if was == old else was for key, was in table.suspects.items()}
    if other is None:
        return replace(
            table, classes=(*table.classes[:code], new, *table.classes[code + 1 :]), suspects=suspects
        )
    joined = np.where(table.labels == code, other, table.labels)
    return delete_class(replace(table, labels=joined, suspects=suspects), code)


def delete_class(table: Table, code: int) -> Table:
    """Its rows stay, without a class."""
    labels = np.where(table.labels == code, NO_CLASS, table.labels - (table.labels > code))
    suspects = {key: name for key, name in table.suspects.items() if name != table.classes[code]}
    return replace(
        table, classes=table.classes[:code] + table.classes[code + 1 :], labels=labels, suspects=suspects
    )


def set_used(table: Table, rows: Ints, used: bool) -> Table:
    """The reader's reason for leaving a row out lapses once the user has decided."""
    decided = set(table.keys[rows].tolist()) if table.row_reasons else set()
    reasons = {key: reason for key, reason in table.row_reasons.items() if key not in decided}
    return replace(table, used=_put(table.used, rows, used), row_reasons=reasons)


def _each_row_array(table: Table, change: Callable[[NDArray[Any], Any], NDArray[Any]], keys: Ints) -> Table:
    """`change` gets each per-row array, with the value that it holds in an empty row."""
    numbers = tuple(
        replace(
            column,
            cells=column.cells.map(lambda part: change(part, np.nan)),
            problems=change(column.problems, Problem.MISSING),
            texts=None if column.texts is None else change(column.texts, ""),
        )
        for column in table.numbers
    )
    texts = tuple(replace(column, values=change(column.values, "")) for column in table.texts)
    labels, used = change(table.labels, NO_CLASS), change(table.used, True)
    return replace(
        table, numbers=numbers, texts=texts, labels=labels, used=used, keys=keys, next_key=table.free_key
    )


def insert_rows(table: Table, before: int, count: int) -> Table:
    require_table_size(len(table) + count, len(table.features))

    def grown(values: NDArray[Any], new: Any) -> NDArray[Any]:
        return np.concatenate([values[:before], np.full(count, new, dtype=values.dtype), values[before:]])

    return _each_row_array(table, grown, grown(table.keys, table.free_key + np.arange(count)))


def delete_rows(table: Table, rows: Ints) -> Table:
    keep = _put(np.ones(len(table), dtype=bool), rows, False)
    return _each_row_array(table, lambda values, _: values[keep], table.keys[keep])


def layout(table: Table) -> list[AnyColumn | None]:
    """The columns as the editor shows them: what names the rows, the class, the features, and then the rest.

    None is the class column.
    """
    names = table.id_column
    columns: list[AnyColumn] = [*table.numbers, *table.texts]
    rest = [column for column in columns if column.role is not Role.FEATURE and column is not names]
    rest.sort(key=lambda column: column.role is Role.IGNORED)
    return [*([names] if names else []), None, *table.features, *rest]


def column_names(table: Table) -> list[str]:
    return [column.name if column else table.class_column for column in layout(table)]


def _new_name(name: str, taken: Sequence[str], thing: str) -> str:
    name = " ".join(name.split())
    if not name:
        raise InputError(f"A {thing} needs a name.")
    if name.casefold() in map(str.casefold, taken):
        raise InputError(f"There is already a {thing} “{name}”.")
    return name


def add_feature(table: Table, name: str) -> Table:
    require_table_size(len(table), len(table.features) + 1)
    empty = Triangles.crisp(np.full(len(table), np.nan))
    problems = np.full(len(table), Problem.MISSING, dtype=np.uint8)
    column = NumberColumn(_new_name(name, column_names(table), "column"), empty, problems)
    return replace(table, numbers=(*table.numbers, column))


def add_ids(table: Table) -> Table:
    """An ID column, so that rows can be named."""
    name = next(
        name
        for name in ("ID", "Sample ID", "Row name")
        if name.casefold() not in map(str.casefold, column_names(table))
    )
    return replace(
        table, texts=(TextColumn(name, np.full(len(table), "", dtype=object), Role.ID), *table.texts)
    )


def rename_column(table: Table, column: AnyColumn | None, name: str) -> Table:
    """None stands for the class column."""
    old = column.name if column else table.class_column
    name = _new_name(name, [other for other in column_names(table) if other != old], "column")
    return (
        swap_column(table, column, replace(column, name=name))
        if column
        else replace(table, class_column=name)
    )


def set_role(table: Table, column: AnyColumn, role: Role) -> Table:
    """There is one ID, group, specimen and degree column, so an earlier one is left out."""
    if role not in (Role.FEATURE, Role.IGNORED):
        for other in filter(None, layout(table)):
            if other.role is role and other is not column:
                table = swap_column(table, other, replace(other, role=Role.IGNORED))
    return swap_column(table, column, replace(column, role=role, reason=""))
