"""Random tables and edits for property tests."""

from dataclasses import fields, is_dataclass

import numpy as np
from hypothesis import strategies as st

from engine.core import edits
from engine.core.errors import InputError
from engine.core.table import Role, TextColumn
from engine.editing.blocks import paste_block, type_block
from engine.files.reading.cells import write_cell

AWKWARD = [
    "=1+1",
    "@x",
    "<b>",
    "'q",
    "+1",
    "-1",
    "007",
    "NA",
    "?",
    "a,b",
    'say "x"',
    "#1",
    "x_err",
    "id",
    "é",
    "n [class]",
    "<r>x</r>",
    "a;b",
    "_x000D_",
    "1,5",
    "Total",
]
WORDS = st.sampled_from(AWKWARD) | st.text(
    st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=6
)
NUMBERS = st.floats(-1e300, 1e300) | st.integers(-9, 9).map(float)
CELLS = (
    NUMBERS.map(repr)
    | st.lists(NUMBERS, min_size=3, max_size=3).map(lambda parts: write_cell(*sorted(parts)))
    | WORDS
    | st.sampled_from(["", "(3, 2, 1)", "inf", "< LOD"])
)
PLACE = st.integers(0, 99)


def _rows(table, place):
    return np.arange(len(table))[[place % len(table)]]


def _column(table, place):
    return (*table.numbers, *table.texts)[place % (len(table.numbers) + len(table.texts))]


def _role(table, place, pick):
    column = _column(table, place)
    roles = (
        (Role.ID, Role.GROUP, Role.IGNORED, Role.SPECIMEN)
        if isinstance(column, TextColumn)
        else (Role.FEATURE, Role.DEGREE, Role.IGNORED)
    )
    return edits.set_role(table, column, roles[pick % len(roles)])


def _tolerance(table, place, percent):
    column = table.numbers[place % len(table.numbers)]
    return edits.swap_column(table, column, edits.with_tolerance(column, edits.Tolerance(2, percent)))


def _edit(function, *strategies):
    return st.tuples(*strategies).map(lambda drawn: lambda table: function(table, *drawn))


EDITS = st.one_of(
    _edit(
        lambda table, row, place, text: type_block(
            table, _rows(table, row), [place % len(edits.layout(table))], [[text]]
        ),
        PLACE,
        PLACE,
        CELLS,
    ),
    _edit(
        lambda table, row, block: paste_block(table, _rows(table, row), 0, block),
        PLACE,
        st.lists(st.lists(CELLS, min_size=3, max_size=3), min_size=1, max_size=5),
    ),
    _edit(lambda table, row: edits.insert_rows(table, row % len(table), 2), PLACE),
    _edit(lambda table, row: edits.delete_rows(table, _rows(table, row)[: len(table) - 1]), PLACE),
    _edit(lambda table, row: edits.set_used(table, _rows(table, row), False), PLACE),
    _edit(
        lambda table, place, name: edits.rename_column(
            table, edits.layout(table)[place % len(edits.layout(table))], name
        ),
        PLACE,
        WORDS,
    ),
    _edit(lambda table, name: edits.rename_class(table, 0, name), WORDS),
    _edit(lambda table, row, name: edits.set_labels(table, _rows(table, row), [name]), PLACE, WORDS),
    _edit(lambda table: table if table.texts else edits.add_ids(table)),
    _edit(edits.add_feature, WORDS),
    _edit(_role, PLACE, PLACE),
    _edit(_tolerance, PLACE, st.booleans()),
)


def _applied(steps):
    table = edits.new_table(3)
    for step in steps:
        try:
            table = step(table)
        except InputError:
            continue
    return table


TABLES = st.lists(EDITS, min_size=4, max_size=20).map(_applied)


def plain(value):
    """Any engine value as nested builtins, for exact comparison."""
    if isinstance(value, np.ndarray):
        return value.tolist() if value.dtype == object else (value.shape, value.dtype.str, value.tobytes())
    if is_dataclass(value):
        return {each.name: plain(getattr(value, each.name)) for each in fields(value)}
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, tuple | list):
        return [plain(each) for each in value]
    return "nan" if value != value else value
