"""Show how a file is read, or what a project's table holds."""

from argparse import Namespace
from typing import Any

import numpy as np

from engine.cli.answers import LISTED, Answer
from engine.cli.inputs import as_arguments, read_options, reading_of, require_not_an_input, with_tolerances
from engine.core.dataset import counted, describe_cell
from engine.core.edits import layout
from engine.core.errors import InputError
from engine.core.monitor import Monitor
from engine.core.table import NO_CLASS, NumberColumn, Problem, Role, Table
from engine.files.reading.account import describe_file
from engine.files.reading.options import ReadOptions
from engine.files.reading.tables import Reading
from engine.files.table_export import write_table

_MOST_PROBLEMS = 10_000
_PROJECT = ".penumbra"
_OPTIONS = ("sheet", "encoding", "separator", "decimal", "header_row", "k")


def run(arguments: Namespace, monitor: Monitor) -> Answer:
    if arguments.out:
        require_not_an_input(arguments, arguments.out)
    if arguments.file.suffix.lower() == _PROJECT:
        table, answer, lines = _project(arguments, monitor)
    else:
        reading = reading_of(arguments, monitor)
        table, (answer, lines) = reading.table, _file(reading)
    if arguments.out:
        write_table(arguments.out, table, monitor)
        lines.append(f"Wrote {arguments.out}")
    return answer, lines


def _file(reading: Reading) -> Answer:
    options = reading.grid.options
    answer = _about(reading.table, reading.has_class) | {
        "columns": {
            name: {
                "role": use.role,
                "part": use.part,
                "feature": use.feature or None,
                "reason": use.reason or None,
            }
            for name, use in reading.uses.items()
        },
        "notes": reading.notes,
        "account": reading.account,
        "layout": options.layout or "rows",
        **{name: getattr(options, name) for name in _OPTIONS},
    }
    notes = list(reading.grid.notes)
    for note in reading.remarks:
        notes.append(note.text)
        notes += [f"  {choice.label}: {as_arguments(choice.options)}" for choice in note.alternatives]
    return answer, _lines(reading.table, answer, describe_file(reading.grid), notes)


def _project(arguments: Namespace, monitor: Monitor) -> tuple[Table, dict[str, Any], list[str]]:
    from engine.files.project_file import load_project  # slow to load, and a plain file does without it

    if read_options(arguments) != ReadOptions():
        raise InputError("A project's table has already been read, so it takes no reading options.")
    project = load_project(arguments.file, monitor)
    table = with_tolerances(project.table, arguments)
    roles = {column.name: column.role for column in layout(table) if column}
    roles[table.class_column] = Role.CLASS
    answer = _about(table, has_class=True) | {
        "columns": {name: {"role": role, "part": None, "feature": None} for name, role in roles.items()},
        "notes": project.notes,
    }
    return table, answer, _lines(table, answer, f"The project “{project.title}”.", list(project.notes))


def _bad_cells(table: Table, most: int) -> list[tuple[int, NumberColumn]]:
    found = [
        (int(row), column)
        for column in table.features
        for row in np.flatnonzero(column.bad & table.used)[:most]
    ]
    return sorted(found, key=lambda each: each[0])[:most]


def _about(table: Table, has_class: bool) -> dict[str, Any]:
    features, specimens = table.features, table.text_column(Role.SPECIMEN)
    set_aside = np.isin(table.keys, list(table.row_reasons)) & ~table.used
    is_sample = ~(set_aside & (table.labels == NO_CLASS))  # a row of totals is none
    return {
        "rows": int(is_sample.sum()),
        "features": [column.name for column in features],
        "uncertain_features": [column.name for column in features if column.is_uncertain],
        "categories": {each.name: each.source.categories for each in features if each.source.categories},
        "sigmas": {each.name: each.source.coverage for each in features if each.is_uncertain},
        "class_column": table.class_column if has_class else None,
        "classes": dict(zip(table.classes, table.counts.tolist(), strict=True)),
        "rows_without_class": int((is_sample & (table.labels == NO_CLASS)).sum()),
        "rows_left_out": [
            {
                "row": int(row) + 1,
                "reason": table.row_reasons.get(int(table.keys[row]), "it was left out by hand"),
            }
            for row in np.flatnonzero(~table.used)[:_MOST_PROBLEMS]
        ],
        "specimens": len(set(specimens.values[table.used])) if specimens else None,
        "problems": [
            {"row": row + 1, "column": column.name, "cause": Problem(column.problems[row]).cause}
            for row, column in _bad_cells(table, _MOST_PROBLEMS)
        ],
        "bad_cells": sum(int(np.count_nonzero(column.bad & table.used)) for column in features),
    }


def _lines(table: Table, answer: dict[str, Any], how: str, notes: list[str]) -> list[str]:
    uncertain = answer["uncertain_features"]
    lines = [
        f"{counted(answer['rows'], 'row')}. {how}",
        f"Features ({len(answer['features'])}): {', '.join(answer['features'])}",
        f"With uncertainty ({len(uncertain)}): {', '.join(uncertain) or 'none'}",
    ]
    if answer["class_column"] is None:
        lines.append("No class column. Name one with --class-column.")
    else:
        classes = ", ".join(f"{name} ({count:,})" for name, count in answer["classes"].items())
        lines.append(f"Class column “{table.class_column}”: {classes}")
    for role, title in ((Role.ID, "Sample ID"), (Role.SPECIMEN, "Specimen"), (Role.GROUP, "Group")):
        lines += [f"{title} column “{column.name}”" for column in table.texts if column.role is role]
    lines += notes
    lines += [
        f"Row {each['row']} is left out, as {each['reason']}." for each in answer["rows_left_out"][:LISTED]
    ]
    lines.append(counted(answer["bad_cells"], "bad cell"))
    return lines + [f"  {describe_cell(column, row)}" for row, column in _bad_cells(table, LISTED)]
