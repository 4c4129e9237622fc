"""The commands that need no window."""

import json
import math
import sys
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from engine.cli import terminal
from engine.cli.arguments import parser
from engine.core.errors import InputError
from engine.core.monitor import Monitor

if TYPE_CHECKING:
    from engine.cli.answers import Answer

COMMANDS = ("inspect", "fit", "front", "evaluate", "predict")
DONE, NO_MODEL, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130


def run(argv: Sequence[str]) -> int:
    """Runs one command, and returns the exit status."""
    terminal.prepare_streams()
    try:
        arguments = _parsed(argv)
        answer, lines = _answer(arguments)
        terminal.show([json.dumps(_finite(answer))] if arguments.json else lines)
    except InputError as error:
        from engine.cli.inputs import advice_for  # slow to load, and --help does without it

        terminal.complain(f"{error}{advice_for(error)}")
        return BAD_INPUT
    except MemoryError:
        terminal.complain("There is not enough memory. Close other programs, or use fewer rows or features.")
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    return DONE if answer.get("status", "ok") == "ok" else NO_MODEL


def compile_solvers() -> int:
    """For set-up. Machine code suits one processor, so it cannot be shipped; a first fit would make it."""
    terminal.prepare_streams()
    terminal.show(["Compiling the solvers for this computer. This happens once ..."], sys.stderr)
    from engine.solvers.warm import compile_all

    compile_all()
    return DONE


def _parsed(argv: Sequence[str]) -> Namespace:
    try:
        return parser().parse_args(argv)
    finally:
        terminal.show([])  # flushes the text of --help, whose reader may have gone


def _answer(arguments: Namespace) -> "Answer":
    bar = terminal.ProgressBar(sys.stderr)
    with terminal.watching_ctrl_c() as pressed:
        # Loaded after parsing and one at a time, so that --help is immediate and `inspect` waits for no model.
        command = import_module(f"engine.cli.commands.{arguments.command}")
        try:
            return command.run(arguments, Monitor(pressed.is_set, bar.update))
        finally:
            bar.clear()


def _finite(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
