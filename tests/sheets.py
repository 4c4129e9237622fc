"""Small invented lab tables as text, and a one-line digest of how one was read."""

import csv
import io

from engine.core.table import Role

FE = [5.14, 5.33, 5.13, 4.48, 5.36, 5.18, 6.79, 7.23, 7.15, 7.12, 7.01, 7.22]
ZN = [18.5, 19.7, 19.0, 21.2, 20.1, 19.4, 12.4, 13.5, 14.0, 13.4, 16.6, 16.0]
SMALL = [0.1, 0.12, 0.11, 0.13] * 3
ROCK = ["basalt"] * 6 + ["granite"] * 6
NAMES = [f"S{number}" for number in range(1, 13)]


def as_text(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


def sheet(*columns, under=(), after=()):
    """From (name, cells) pairs. The rows `under` come right under the header, and those `after` at the end."""
    names, cells = zip(*columns, strict=True)
    return as_text([names, *under, *zip(*cells, strict=True), *after])


def rocks(*more, **rows):
    """Fe, Zn, more columns, and the class."""
    return sheet(("Fe", FE), ("Zn", ZN), *more, ("class", ROCK), **rows)


def changed(cells, **by_row):
    """`changed(FE, r3=9999)`, with rows from 1."""
    return [by_row.get(f"r{row}", cell) for row, cell in enumerate(cells, 1)]


def triangle(table, feature, row):
    """With rows from 1."""
    (cells,) = (column.cells for column in table.features if column.name == feature)
    return cells.low[row - 1], cells.mode[row - 1], cells.high[row - 1]


def digest(reading):
    """Rows in use, features (± if uncertain, ! for each bad cell), the class, keys, and ? for a question."""
    table = reading.table
    features = [
        each.name + "±" * each.is_uncertain + "!" * int(each.bad[table.used].sum()) for each in table.features
    ]
    keys = [f"{each.role} {each.name}" for each in table.texts if each.role is not Role.IGNORED]
    label = table.class_column if reading.has_class else "-"
    return " | ".join([f"{table.used.sum()} × {', '.join(features)}", label, *keys]) + " ?" * bool(
        reading.questions
    )
