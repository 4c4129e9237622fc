"""What reaches the terminal, a pipe or a file: safe text, a progress bar, and Ctrl+C."""

import codecs
import errno
import io
import os
import re
import shutil
import signal
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from engine.core.errors import InputError

# What moves the cursor, starts an escape sequence or reorders a line.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# Penumbra's own symbols, for an encoding that lacks them. Windows redirects output in such a one.
_PLAIN = {
    **{"−": "-", "–": "-", "—": "-", "·": "*", "×": "x", "±": "+/-", "≤": "<=", "≥": ">=", "≈": "~"},
    **{"“": '"', "”": '"', "’": "'", "…": "...", "→": "->", "‖": "||", "²": "^2", "₁": "1", "₂": "2"},
    **{"α": "alpha", "γ": "gamma", "σ": "sigma", "∞": "inf"},
}


def escaped(text: str) -> str:
    r"""Text for one line, with each control character spelt out, as \n or \x1b."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def _spell_plainly(error: UnicodeError) -> tuple[str, int]:
    """Any other character becomes its code, so that two labels never look the same."""
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end]
    return "".join(_PLAIN.get(each, ascii(each)[1:-1]) for each in lacking), error.end


def prepare_streams() -> None:
    """After this, any text can be printed, even by a windowed program, which has no streams."""
    codecs.register_error("penumbra", _spell_plainly)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115  (it lasts as long as the process)
        stream = getattr(sys, name)
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="penumbra")


def show(lines: Iterable[str], stream: TextIO | None = None) -> None:
    """Each string takes exactly one line. A reader that has gone, such as `head`, is no error."""
    stream = stream or sys.stdout
    try:
        stream.write("".join(f"{escaped(line)}\n" for line in lines))
        stream.flush()
    except OSError as error:
        # Python flushes again as it exits, and would report the same failure.
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows calls a closed pipe invalid
            raise InputError(f"The output could not be written: {error.strerror}.") from error


def complain(text: str) -> None:
    with suppress(InputError):
        show([f"penumbra: {text}"], sys.stderr)


class ProgressBar:
    """One line that redraws itself on a terminal. Short work shows none. Any thread may update it."""

    DELAY, INTERVAL, CELLS = 0.7, 0.1, 24

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._on_terminal = stream.isatty()
        self._next_draw = time.monotonic() + self.DELAY
        self._drawn_width = 0
        self._lock = threading.Lock()

    def update(self, fraction: float, text: str) -> None:
        if not self._on_terminal or time.monotonic() < self._next_draw:
            return
        cells = "#" * round(fraction * self.CELLS)
        line = f"[{cells:-<{self.CELLS}}] {fraction:4.0%} {escaped(text)}"
        # A line that wraps cannot be drawn over.
        self._draw(line[: shutil.get_terminal_size().columns - 1])

    def clear(self) -> None:
        if self._drawn_width:
            self._draw("")

    def _draw(self, line: str) -> None:
        with self._lock, suppress(OSError):
            self._next_draw = time.monotonic() + self.INTERVAL
            self._stream.write(f"\r{line:<{self._drawn_width}}\r")
            self._stream.flush()
            self._drawn_width = len(line)


@contextmanager
def watching_ctrl_c() -> Iterator[threading.Event]:
    """Python interrupts only the main thread. The event tells the others, so that they stop as well."""
    pressed = threading.Event()

    def interrupt(*_: object) -> None:
        pressed.set()
        raise KeyboardInterrupt

    is_ours = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    if is_ours:
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield pressed
    except Exception:
        # A library that is interrupted as it loads raises an error of its own.
        if pressed.is_set():
            raise KeyboardInterrupt from None
        raise
    finally:
        if is_ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)
