"""Edits of whole columns: tolerances for many at once, and roles that change what a column holds."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.core import edits
from engine.core.categories import category_column
from engine.core.edits import AnyColumn
from engine.core.limits import require_table_size
from engine.core.monitor import SILENT, Monitor
from engine.core.sources import FeatureSource, Tolerance
from engine.core.table import NumberColumn, Role, Table, TextColumn
from engine.editing.blocks import column_texts

_POSITION = re.compile(r"[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?\s*(nm|[µμu]m|cm-1|cm⁻¹|1/cm|ppm|k?eV|Hz|m/z)?")
_SHORTEST_SPECTRUM = 3


def measurements(columns: Sequence[AnyColumn | None]) -> list[NumberColumn]:
    """Those that can have a tolerance: the features among them, or else the ones that are left out."""
    numbers = [each for each in columns if edits.holds_numbers(each)]
    features = [column for column in numbers if column.role is Role.FEATURE]
    return features or [column for column in numbers if column.role is Role.IGNORED]


def spectrum(table: Table) -> list[NumberColumn]:
    """The features that are named by a position, such as a wavelength."""
    found = [column for column in measurements(table.features) if _POSITION.fullmatch(column.name)]
    return found if len(found) >= _SHORTEST_SPECTRUM else []


def give_tolerance(
    table: Table, columns: Sequence[NumberColumn], tolerance: Tolerance, monitor: Monitor = SILENT
) -> Table:
    widened: dict[AnyColumn, AnyColumn | None] = {}
    for column in columns:
        monitor.check()
        widened[column] = edits.with_tolerance(column, tolerance)
    return edits.swap_columns(table, widened)


def set_in_use(table: Table, columns: Sequence[AnyColumn], used: bool) -> Table:
    """Make columns of numbers features, or leave any columns out."""
    role = Role.FEATURE if used else Role.IGNORED
    return _within_limits(
        edits.swap_columns(table, {column: replace(column, role=role, reason="") for column in columns})
    )


def make_categories(table: Table, columns: Sequence[AnyColumn]) -> Table:
    """Each column becomes a feature whose cells are names, even where they look like numbers."""
    made: dict[AnyColumn, AnyColumn | None] = {}
    for column in columns:
        category = category_column(column.name, column_texts(table, column, np.arange(len(table))))
        if isinstance(column, NumberColumn) and len(column.source.columns) == 1:
            # New samples have the column under its name in the file.
            source = FeatureSource(column.source.columns, categories=category.source.categories)
            category = replace(category, source=source)
        made[column] = category
    return _within_limits(edits.swap_columns(table, made))


def name_rows_by(table: Table, column: AnyColumn, role: Role) -> Table:
    """Make it the ID, group or specimen column. Those hold text."""
    if isinstance(column, NumberColumn):
        texts = np.array(column_texts(table, column, np.arange(len(table))), dtype=object)
        numbers, column = column, TextColumn(column.name, texts)
        table = edits.swap_column(table, numbers, column)
    return edits.set_role(table, column, role)


def _within_limits(table: Table) -> Table:
    require_table_size(len(table), len(table.features))
    return table
