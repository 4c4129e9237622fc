"""What the message bar shows."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from engine.core.errors import InputError
from engine.files.reading.options import DECIMALS, AmbiguousDecimalError, ReadOptions
from engine.files.reading.outcomes import QuestionError
from gui.state.folders import log_file


@dataclass(frozen=True)
class Message:
    """`code` names it for tests. `kind` is info, warning or failure. `actions` become buttons."""

    code: str
    text: str
    kind: str = "info"
    actions: tuple[tuple[str, Callable[[], object]], ...] = ()


def reading_message(error: Exception, read_with: Callable[[ReadOptions], object]) -> Message:
    """Why a file was not read. If that is a question, each answer is a button that gives its options."""
    if isinstance(error, AmbiguousDecimalError):
        marks = tuple(
            (f"Decimal {word}", partial(read_with, ReadOptions(decimal=mark)))
            for word, mark in DECIMALS.items()
        )
        return Message("ambiguous_decimal", str(error), "warning", marks)
    if isinstance(error, QuestionError):
        answers = tuple((each.label, partial(read_with, each.options)) for each in error.questions[0].choices)
        return Message("question", str(error), "warning", answers)
    return message_of(error)


def message_of(error: BaseException) -> Message:
    """An error that is not the input's fault is also logged."""
    if isinstance(error, InputError):
        return Message("bad_input", str(error), "failure")
    if isinstance(error, MemoryError):
        return Message("no_memory", "There is not enough memory for that. Your work is unchanged.", "failure")
    logging.getLogger("penumbra").error("Unexpected error", exc_info=error)
    text = f"Something went wrong ({type(error).__name__}). Your work is unchanged. The details are in {log_file()}."
    return Message("unexpected", text, "failure")
