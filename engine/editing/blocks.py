"""Blocks of cells, as they are typed, copied and pasted in the editor."""

import csv
import io
from collections.abc import Sequence
from itertools import count, zip_longest

import numpy as np

from engine.core import edits
from engine.core.arrays import Ints
from engine.core.columns import Column, Sheet
from engine.core.errors import InputError
from engine.core.limits import require_table_size
from engine.core.monitor import SILENT, Monitor
from engine.core.table import NumberColumn, Table, TextColumn
from engine.files.export import clipboard_text, unescaped
from engine.files.reading.cells import write_cell
from engine.files.reading.decimals import parse_typed


def cell_texts(table: Table, place: int, rows: Ints, digits: int | None = None) -> list[str]:
    """Cells of the column at `place` in `edits.layout`, as text that would type them in again."""
    column = edits.layout(table)[place]
    if column is None:
        return [table.classes[code] if code >= 0 else "" for code in table.labels[rows].tolist()]
    if isinstance(column, TextColumn):
        return list(column.values[rows])
    cells = column.cells[rows]
    written = [""] * len(rows) if column.texts is None else column.texts[rows]
    parts = zip(cells.low.tolist(), cells.mode.tolist(), cells.high.tolist(), written, strict=True)
    return [write_cell(low, mode, high, digits) if mode == mode else text for low, mode, high, text in parts]


def copy_block(table: Table, rows: Ints, places: Sequence[int], monitor: Monitor = SILENT) -> str:
    columns = []
    for place in places:
        monitor.check()
        columns.append(Column("", np.array(cell_texts(table, place, rows), dtype=object)))
    return clipboard_text(Sheet("", tuple(columns)), header=False, monitor=monitor)


def split_block(text: str) -> list[list[str]]:
    """The columns of text from a spreadsheet's clipboard."""
    require_table_size(text.count("\n"), text.partition("\n")[0].count("\t"))
    try:
        rows = [row or [""] for row in csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True)]
    except csv.Error as error:
        raise InputError(f"The pasted text is not a block of cells: {error}.") from error
    return [list(column) for column in zip_longest(*rows, fillvalue="")]


def paste_block(
    table: Table, rows: Ints, place: int, block: list[list[str]], monitor: Monitor = SILENT
) -> Table:
    """Paste from the first of `rows` down and from `place` across. The table grows as needed."""
    names = edits.column_names(table)[place:]
    if len(block[0]) > 1 and all(
        column[0].strip() == name for column, name in zip(block, names, strict=False)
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
    return type_block(table, rows[: len(block[0])], [places[name] for name in targets], block, monitor)


def type_block(
    table: Table, rows: Ints, places: Sequence[int], block: list[list[str]], monitor: Monitor = SILENT
) -> Table:
    """Put each column of texts into those rows. One text in a column fills them all."""
    layout = edits.layout(table)
    numeric = [
        texts for place, texts in zip(places, block, strict=True) if isinstance(layout[place], NumberColumn)
    ]
    parsed = parse_typed(numeric)
    for place, texts in zip(places, block, strict=True):
        monitor.check()
        column = layout[place]
        if isinstance(column, NumberColumn):
            cells = next(parsed)
            written = np.array([text.strip() for text in texts], dtype=object) if cells.problems.any() else ""
            table = edits.swap_column(
                table, column, edits.with_cells(column, rows, cells.triangles, cells.problems, written)
            )
        elif column is None:
            table = edits.set_labels(table, rows, [unescaped(text) for text in texts])
        else:
            table = edits.swap_column(
                table, column, edits.with_texts(column, rows, [unescaped(text) for text in texts])
            )
    return table
