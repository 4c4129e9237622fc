"""From parsed arguments to what the engine takes."""

import codecs
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from engine.core.dataset import BadCellsError, Dataset, Missing, freeze
from engine.core.edits import swap_column, with_tolerance
from engine.core.errors import InputError
from engine.core.table import Table
from engine.files.reading.cells import parse_tolerance
from engine.files.reading.options import DECIMALS, SEPARATORS, AmbiguousDecimalError, ReadOptions, Use
from engine.files.reading.roles import find_column
from engine.files.reading.tables import Reading, read_table


def pairs_of(given: list[str], option: str) -> dict[str, str]:
    for text in given:
        if "=" not in text:
            raise InputError(f"{option} takes NAME=VALUE, not “{text}”.")
    return {name.strip(): value for name, _, value in (text.rpartition("=") for text in given)}


def read_options(arguments: Namespace) -> ReadOptions:
    try:
        encoding = arguments.encoding and codecs.lookup(arguments.encoding).name
        bytes(4).decode(encoding or "ascii")
    except LookupError as error:
        raise InputError(f"There is no encoding “{arguments.encoding}”.") from error
    return ReadOptions(
        sheet=arguments.sheet,
        encoding=encoding,
        separator=SEPARATORS.get(arguments.separator),
        decimal=DECIMALS.get(arguments.decimal),
        header_row=arguments.header_row,
        class_column=arguments.class_column,
        uses={name: Use.parse(name, role) for name, role in pairs_of(arguments.role, "--role").items()},
        k=arguments.k,
    )


def with_tolerances(table: Table, arguments: Namespace) -> Table:
    for name, size in pairs_of(arguments.tolerance, "--tolerance").items():
        features = {column.name: column for column in table.features}
        column = features[find_column(features, name)]
        table = swap_column(table, column, with_tolerance(column, parse_tolerance(size)))
    return table


def reading_of(arguments: Namespace) -> Reading:
    reading = read_table(arguments.file, read_options(arguments))
    return replace(reading, table=with_tolerances(reading.table, arguments))


def require_not_an_input(arguments: Namespace, *outputs: Path) -> None:
    inputs = [path.resolve() for path in (arguments.file, getattr(arguments, "model_file", None)) if path]
    if any(output.resolve() in inputs for output in outputs):
        raise InputError("--out names an input file, which would be lost. Choose another name.")


def missing_of(arguments: Namespace) -> Missing | None:
    return Missing(arguments.missing) if arguments.missing else None


def dataset_of(arguments: Namespace) -> tuple[Dataset, list[str]]:
    """The rows to train on, and what the user should know about how they were read."""
    reading = reading_of(arguments)
    if reading.table.features and not reading.has_class:
        raise InputError("No column looks like the class. Name it with --class-column.")
    dataset = freeze(reading.table, missing_of(arguments))
    return dataset, [*reading.notes, *dataset.choices]


_REMEDIES = {
    Missing.DROP: "--missing drop to leave those rows out",
    Missing.WIDEN: "--missing widen to estimate the cells (a value over the range stays above it)",
}


def advice_for(error: InputError) -> str:
    """What to add to the command, as text that follows the error's own. Empty if no option helps."""
    if isinstance(error, BadCellsError):
        return f" Add {', or '.join(_REMEDIES[remedy] for remedy in error.remedies)}."
    if isinstance(error, AmbiguousDecimalError):
        return " Add --decimal point or --decimal comma."
    return ""
