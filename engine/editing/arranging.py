"""Sorting and filtering rows for display. The table itself keeps its order."""

import operator
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from engine.core import edits
from engine.core.arrays import Bools, Ints
from engine.core.categories import category_texts
from engine.core.table import Table, TextColumn
from engine.files.reading.cells import text_array

_COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt, "=": operator.eq}


@dataclass(frozen=True)
class Arrangement:
    """`sort` is a column's name. `filter` is text to look for, or a comparison such as `pH > 7`."""

    sort: str | None = None
    descending: bool = False
    filter: str = ""
    only_problems: bool = False


def sort_order(values: NDArray[Any], descending: bool) -> Ints:
    """A stable order, with empty numbers last either way."""
    if values.dtype == object:
        order = pc.array_sort_indices(
            pc.utf8_lower(text_array(values.tolist())), "descending" if descending else "ascending"
        )
        return np.asarray(order).astype(np.int64)
    return np.argsort(-values.astype(float) if descending else values, kind="stable")


def rows_with_problems(table: Table) -> Bools:
    found = np.zeros(len(table), dtype=bool)
    for column in table.features:
        found |= column.bad
    return found & table.active


def arrange(table: Table, arrangement: Arrangement) -> Ints:
    shown = _matching(table, arrangement.filter.strip())
    rows = np.flatnonzero(shown & rows_with_problems(table) if arrangement.only_problems else shown)
    for name, column in zip(edits.column_names(table), edits.layout(table), strict=True):
        if name == arrangement.sort:
            return rows[sort_order(_sort_values(table, column)[rows], arrangement.descending)]
    return rows


def _sort_values(table: Table, column: edits.AnyColumn | None) -> NDArray[Any]:
    if column is None:
        return table.labels
    if isinstance(column, TextColumn):
        return column.values
    return category_texts(column) if column.source.categories else column.cells.mode


def _matching(table: Table, wanted: str) -> Bools:
    if not wanted:
        return np.ones(len(table), dtype=bool)
    compared = re.fullmatch(r"(.+?)\s*(<=|>=|<|>|=)\s*([+-]?\d*[.,]?\d+(?:e[+-]?\d+)?)", wanted.casefold())
    for column in table.numbers:
        if compared and column.name.casefold() == compared[1] and not column.source.categories:
            return _COMPARISONS[compared[2]](column.cells.mode, float(compared[3].replace(",", ".")))
    found = np.array([*(wanted.casefold() in name.casefold() for name in table.classes), False])[table.labels]
    for text in table.texts:
        found |= np.asarray(
            pc.match_substring(pc.utf8_lower(text_array(text.values.tolist())), wanted.lower())
        )
    for column in table.numbers:
        codes = [
            code for code, name in enumerate(column.source.categories) if wanted.casefold() in name.casefold()
        ]
        if codes:
            found |= np.isin(column.cells.mode, codes)
    return found
