"""Blocks of cells, as they are typed, copied and pasted in the editor."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, zip_longest

import numpy as np

from engine.core import edits
from engine.core.arrays import Ints
from engine.core.categories import category_texts, with_categories
from engine.core.columns import Column, Sheet
from engine.core.errors import InputError
from engine.core.limits import require_table_size
from engine.core.monitor import SILENT, Monitor
from engine.core.table import NumberColumn, Table, TextColumn
from engine.files.export import unescaped
from engine.files.reading.cells import Cells, parse_cells, text_array, write_cell
from engine.files.reading.decimals import parse_typed
from engine.files.reading.options import AmbiguousDecimalError


def column_texts(
    table: Table, column: edits.AnyColumn | None, rows: Ints, digits: int | None = None
) -> list[str]:
    """Cells as text that would type them in again. None stands for the class column."""
    if column is None:
        return [table.classes[code] if code >= 0 else "" for code in table.labels[rows].tolist()]
    if isinstance(column, TextColumn):
        return list(column.values[rows])
    cells, written = column.cells[rows], None if column.texts is None else column.texts[rows]
    if column.source.categories:
        return list(
            category_texts(replace(column, cells=cells, problems=column.problems[rows], texts=written))
        )
    texts = [""] * len(rows) if written is None else written
    parts = zip(cells.low.tolist(), cells.mode.tolist(), cells.high.tolist(), texts, strict=True)
    return [write_cell(low, mode, high, digits) if mode == mode else text for low, mode, high, text in parts]


def cell_texts(table: Table, place: int, rows: Ints, digits: int | None = None) -> list[str]:
    """`column_texts` of the column at `place` in `edits.layout`."""
    return column_texts(table, edits.layout(table)[place], rows, digits)


def copy_block(
    table: Table, rows: Ints, places: Sequence[int], decimal: str = ".", monitor: Monitor = SILENT
) -> Sheet:
    """Plain numbers stay numbers, and a triangle becomes text with that `decimal` mark."""
    layout, copied = edits.layout(table), []
    for column in (layout[place] for place in places):
        monitor.check()
        values = np.array(column_texts(table, column, rows), dtype=object)
        if edits.holds_numbers(column):
            cells = column.cells[rows]
            plain, wide = cells.low == cells.high, cells.low < cells.high
            values[plain] = cells.mode[plain].tolist()
            if decimal != ".":
                values[wide] = [text.replace(",", ";").replace(".", decimal) for text in values[wide]]
        copied.append(Column("", values))
    return Sheet("", tuple(copied))


def split_block(text: str) -> list[list[str]]:
    """The columns of text from a spreadsheet's clipboard."""
    require_table_size(text.count("\n"), text.partition("\n")[0].count("\t"))
    try:
        rows = [row or [""] for row in csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True)]
    except csv.Error as error:
        raise InputError(f"The pasted text is not a block of cells: {error}.") from error
    return [list(column) for column in zip_longest(*rows, fillvalue="")]


def paste_block(
    table: Table,
    rows: Ints,
    place: int,
    block: list[list[str]],
    monitor: Monitor = SILENT,
    decimal: str = ".",
) -> Table:
    """Paste from the first of `rows` down and from `place` across. The table grows as needed."""
    names = edits.column_names(table)[place:]
    if len(block[0]) > 1 and all(
        unescaped(column[0].strip()) == name for column, name in zip(block, names, strict=False)
    ):
        block = [column[1:] for column in block]
    more = len(block[0]) - len(rows)
    if more > 0:
        rows = np.append(rows, len(table) + np.arange(more))
        table = edits.insert_rows(table, len(table), more)
    taken = {name.casefold() for name in edits.column_names(table)}
    fresh = (name for number in count(len(table.numbers) + 1) if (name := f"x{number}") not in taken)
    targets = names[: len(block)]
    for _ in range(len(block) - len(names)):
        targets.append(next(fresh))
        table = edits.add_feature(table, targets[-1])
    places = {name: place for place, name in enumerate(edits.column_names(table))}
    return type_block(
        table, rows[: len(block[0])], [places[name] for name in targets], block, monitor, decimal
    )


def type_block(
    table: Table,
    rows: Ints,
    places: Sequence[int],
    block: list[list[str]],
    monitor: Monitor = SILENT,
    decimal: str = ".",
) -> Table:
    """Put each column of texts into those rows. One text in a column fills them all.

    `decimal` is the user's own mark.
    """
    layout = edits.layout(table)
    targets = [(layout[place], texts) for place, texts in zip(places, block, strict=True)]
    parsed = _parsed([texts for column, texts in targets if edits.holds_numbers(column)], decimal)
    changes: dict[edits.AnyColumn, edits.AnyColumn | None] = {}
    for column, texts in targets:
        monitor.check()
        if edits.holds_numbers(column):
            cells = next(parsed)
            written = np.array([text.strip() for text in texts], dtype=object) if cells.problems.any() else ""
            changes[column] = edits.with_cells(column, rows, cells.triangles, cells.problems, written)
            continue
        words = [unescaped(text) for text in texts]
        if column is None:
            table = edits.set_labels(table, rows, words)
        elif isinstance(column, NumberColumn):
            changes[column] = with_categories(column, rows, words)
        else:
            changes[column] = edits.with_texts(column, rows, words)
    return edits.swap_columns(table, changes)


def _parsed(columns: list[list[str]], decimal: str) -> Iterator[Cells]:
    """To a user who writes decimal commas, 1,234 can mean one thing only."""
    try:
        return parse_typed(columns)
    except AmbiguousDecimalError:
        if decimal == ".":
            raise
        return (parse_cells(text_array(column), decimal) for column in columns)
