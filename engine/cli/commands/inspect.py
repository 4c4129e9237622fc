"""Show how a file is read."""

from argparse import Namespace
from typing import Any

import numpy as np

from engine.cli.answers import LISTED, Answer
from engine.cli.inputs import (
    reading_of,
)
from engine.core.dataset import counted, describe_cell
from engine.core.table import Problem

_MOST_PROBLEMS = 10_000


def run(arguments: Namespace) -> Answer:
    reading = reading_of(arguments)
    table, options = reading.table, reading.grid.options
    features = table.features
    bad = [
        (int(row), column) for column in features for row in np.flatnonzero(column.problems)[:_MOST_PROBLEMS]
    ]
    bad = sorted(bad, key=lambda each: each[0])[:_MOST_PROBLEMS]
    answer: dict[str, Any] = {
        "rows": len(table),
        "features": [column.name for column in features],
        "uncertain_features": [column.name for column in features if column.is_uncertain],
        "class_column": table.class_column if reading.has_class else None,
        "classes": dict(zip(table.classes, table.counts.tolist(), strict=True)),
        "rows_without_class": int((table.labels < 0).sum()),
        "problems": [
            {"row": row + 1, "column": column.name, "cause": Problem(column.problems[row]).cause}
            for row, column in bad
        ],
        "bad_cells": sum(int(np.count_nonzero(column.problems)) for column in features),
        "columns": {
            name: {"role": use.role, "part": use.part, "feature": use.feature or None}
            for name, use in reading.uses.items()
        },
        "notes": reading.notes,
        **{
            name: getattr(options, name)
            for name in ("sheet", "encoding", "separator", "decimal", "header_row", "k")
        },
    }
    how = ", ".join(
        f"{name.replace('_', ' ')} {answer[name]!r}"
        for name in ("sheet", "encoding", "separator", "decimal", "header_row", "k")
        if answer[name] is not None
    )
    classes = ", ".join(f"{name} ({count:,})" for name, count in answer["classes"].items())
    return answer, [
        f"{counted(len(table), 'row')}; {how}",
        f"Features ({len(features)}): {', '.join(answer['features'])}",
        f"With uncertainty ({len(answer['uncertain_features'])}): {', '.join(answer['uncertain_features']) or 'none'}",
        f"Class column “{table.class_column}”: {classes}"
        if reading.has_class
        else "No class column. Name one with --class-column.",
        *reading.notes,
        counted(answer["bad_cells"], "bad cell"),
        *(f"  {describe_cell(column, row)}" for row, column in bad[:LISTED]),
    ]
