"""The commands that need no window."""

import json
import math
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from engine.cli.arguments import parser
from engine.core.errors import InputError

COMMANDS = ("inspect", "fit", "front", "evaluate", "predict")
_ADVICE = {
    "BadCellsError": " Add --missing drop to leave those rows out, or --missing widen to treat the cells as wholly uncertain.",
    "AmbiguousDecimalError": " Add --decimal point or --decimal comma.",
}


def run(argv: Sequence[str]) -> int:
    """The exit status: 0 done, 1 no usable model, 2 bad input."""
    arguments = parser().parse_args(argv)
    # Loaded after parsing and one at a time, so that --help is immediate and `inspect` waits for no model.
    command = import_module(f"engine.cli.commands.{arguments.command}")
    try:
        answer, lines = command.run(arguments)
    except InputError as error:
        print(f"penumbra: {error}{_ADVICE.get(type(error).__name__, '')}", file=sys.stderr)
        return 2
    text = json.dumps(_finite(answer)) if arguments.json else "\n".join(lines)
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print(text.encode(encoding, "replace").decode(encoding), flush=True)
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return int(answer.get("status", "ok") != "ok")


def _finite(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
