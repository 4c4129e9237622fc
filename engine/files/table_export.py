"""Saving the draft table as CSV or xlsx, in a form that reads back the same."""

from pathlib import Path

import numpy as np

from engine.core.categories import category_texts
from engine.core.columns import Column, Sheet
from engine.core.errors import InputError
from engine.core.monitor import SILENT, Monitor
from engine.core.sources import Part
from engine.core.table import NumberColumn, Problem, Role, Table
from engine.files.export import write_sheet
from engine.files.reading.tagged import (
    IN_USE,
    PROBLEM_TAGS,
    ROW_REASON,
    SIGMAS,
    category_heading,
    number_heading,
    text_heading,
)


def write_table(path: Path, table: Table, monitor: Monitor = SILENT) -> None:
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"“{path.name}” must end in .csv or .xlsx.")
    columns = [Column(text_heading(column.name, column.role), column.values) for column in table.texts]
    filled = np.any([table.labels >= 0, *(column.problems == 0 for column in table.numbers)], axis=0)
    for column in table.numbers:
        monitor.check()
        columns += _number_columns(column)
    labels = np.array([*table.classes, ""], dtype=object)[table.labels]
    columns.append(Column(text_heading(table.class_column, Role.CLASS), labels))
    if not (table.used & filled).all():  # this also keeps an empty row from being skipped
        columns.append(Column(IN_USE, np.array(["no", "yes"], dtype=object)[table.used.astype(int)]))
    reasons = [table.row_reasons.get(key, "") for key in table.keys.tolist()] if table.row_reasons else []
    if any(reasons):
        columns.append(Column(ROW_REASON, np.where(table.used, "", np.array(reasons, dtype=object))))
    for column in table.numbers:
        if column.source.coverage != 1:
            columns.append(Column(column.name + SIGMAS, np.full(len(table), column.source.coverage)))
    write_sheet(path, Sheet("Data", tuple(columns)), monitor)


def _number_columns(column: NumberColumn) -> list[Column]:
    if column.source.categories:
        return [Column(category_heading(column.name, column.role), category_texts(column))]
    cells, crisp = column.cells, column.cells.is_crisp
    written = np.zeros(len(cells), dtype=bool) if column.texts is None else column.texts != ""
    bad = np.flatnonzero(written | (column.problems > Problem.MISSING))
    modes = cells.mode
    if len(bad):
        modes = modes.astype(object)
        for row in bad:
            tag = PROBLEM_TAGS[Problem(column.problems[row])]
            modes[row] = (tag + ("" if column.texts is None else column.texts[row])).strip()
    parts = {Part.VALUE: modes} if crisp else {Part.LOW: cells.low, Part.VALUE: modes, Part.HIGH: cells.high}
    return [
        Column(number_heading(column.name, column.role, part, crisp), values)
        for part, values in parts.items()
    ]
