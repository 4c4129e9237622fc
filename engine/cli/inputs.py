"""From parsed arguments to what the engine takes."""

import codecs
import re
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from engine.core.dataset import BadCellsError, Dataset, Missing, freeze
from engine.core.edits import swap_column, with_tolerance
from engine.core.errors import InputError
from engine.core.monitor import SILENT, Monitor
from engine.core.table import Table
from engine.files.reading.account import describe_class
from engine.files.reading.cells import parse_tolerance
from engine.files.reading.names import find_column
from engine.files.reading.options import (
    DECIMALS,
    SEPARATORS,
    AmbiguousDecimalError,
    Layout,
    Meaning,
    ReadOptions,
    Use,
)
from engine.files.reading.outcomes import Question, QuestionError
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
        layout=Layout(arguments.layout) if arguments.layout else None,
        value_column=arguments.value_column,
        words={word: _meaning(text) for word, text in pairs_of(arguments.word, "--word").items()},
        keep_wild=arguments.wild == "keep" or None,
        keep_rows=arguments.keep_rows or None,
        fill_down=None if arguments.fill_down is None else arguments.fill_down == "yes",
        accept_guesses=arguments.accept_guesses or None,
    )


def _meaning(text: str) -> Meaning:
    if text not in list(Meaning):
        raise InputError(f"--word takes one of {', '.join(Meaning)} as the meaning, not “{text}”.")
    return Meaning(text)


def as_arguments(options: ReadOptions) -> str:
    """What to type for the options that a choice can set."""
    named = [("--layout", options.layout), ("--value-column", options.value_column)]
    named += [("--class-column", options.class_column), ("--wild", "keep" if options.keep_wild else None)]
    named += [("--role", f"{name}={use.written(name)}") for name, use in options.uses.items()]
    named += [("--word", f"{word}={meaning}") for word, meaning in options.words.items()]
    if options.fill_down is not None:
        named.append(("--fill-down", "yes" if options.fill_down else "no"))
    typed = [_argument(option, value) for option, value in named if value]
    return " ".join([*typed, "--keep-rows"] if options.keep_rows else typed)


def _argument(option: str, value: str) -> str:
    """Double quotation marks suit every common shell."""
    between = "=" if value.startswith("-") else " "
    return f"{option}{between}{value}" if re.fullmatch(r"[\w.=:-]+", value) else f'{option}{between}"{value}"'


def with_tolerances(table: Table, arguments: Namespace) -> Table:
    for name, size in pairs_of(arguments.tolerance, "--tolerance").items():
        features = {column.name: column for column in table.features}
        column = features[find_column(features, name)]
        if column.source.categories:
            raise InputError(f"“{column.name}” is a category, and cannot have a tolerance.")
        table = swap_column(table, column, with_tolerance(column, parse_tolerance(size)))
    return table


def reading_of(arguments: Namespace, monitor: Monitor = SILENT) -> Reading:
    """A command has nobody to ask, so an open question ends it."""
    reading = read_table(arguments.file, read_options(arguments), monitor)
    if reading.questions:
        raise QuestionError(reading.questions)
    return replace(reading, table=with_tolerances(reading.table, arguments))


def require_not_an_input(arguments: Namespace, *outputs: Path) -> None:
    paths = (getattr(arguments, name, None) for name in ("file", "model_file", "test"))
    inputs = [path for path in paths if path and path.exists()]
    if any(output.exists() and output.samefile(path) for output in outputs for path in inputs):
        raise InputError("--out names an input file, which would be lost. Choose another name.")


def missing_of(arguments: Namespace) -> Missing | None:
    return Missing(arguments.missing) if arguments.missing else None


def table_of(arguments: Namespace, monitor: Monitor = SILENT) -> tuple[Table, list[str]]:
    """A table to learn from, and what the user should know about how it was read."""
    reading = reading_of(arguments, monitor)
    if reading.table.features and not reading.has_class:
        raise InputError(
            "No column looks like the class. Name it with --class-column, or say with --layout where the samples are."
        )
    return reading.table, [describe_class(reading.table, reading.has_class), *reading.notes]


def dataset_of(arguments: Namespace, monitor: Monitor = SILENT) -> tuple[Dataset, list[str]]:
    """The rows to train on, with the notes of `table_of` and the choices about bad cells."""
    table, notes = table_of(arguments, monitor)
    dataset = freeze(table, missing_of(arguments))
    return dataset, [*notes, *dataset.choices]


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
    if isinstance(error, QuestionError):
        return f"{_ways_to_answer(error.questions[0])}{_further(error.questions[1:])} --accept-guesses takes the first answer."
    return ""


def _ways_to_answer(question: Question) -> str:
    return (
        " Add one of these options. "
        + "; ".join(f"{choice.label} ({as_arguments(choice.options)})" for choice in question.choices)
        + "."
    )


def _further(questions: tuple[Question, ...]) -> str:
    return "".join(f" Also: {question.text}{_ways_to_answer(question)}" for question in questions)
