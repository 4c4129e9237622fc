"""Worker threads that can be cancelled, and the mailbox that they report to."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from engine.core.errors import CancelledError
from engine.core.monitor import Monitor

T = TypeVar("T")


class Job(Generic[T]):
    """Runs `work` at once. The owner polls: the worker never calls back into it.

    Each mailbox slot is one attribute that holds only the newest value, so no lock is needed.
    """

    value: T

    def __init__(self, work: Callable[[Monitor], T], name: str = "job") -> None:
        self.fraction = 0.0
        self.text = ""
        self.frame: object = None
        self.error: Exception | None = None
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(work,), name=f"penumbra-{name}")
        self._thread.start()

    @property
    def finished(self) -> bool:
        return not self._thread.is_alive()

    def cancel(self) -> None:
        self._stop.set()

    def join(self) -> None:
        self._thread.join()

    def _run(self, work: Callable[[Monitor], T]) -> None:
        try:
            self.value = work(Monitor(self._stop.is_set, self._progress, self._show))
        except CancelledError:
            self._stop.set()
        except Exception as error:  # the owner raises or shows it on its own thread
            self.error = error

    def _progress(self, fraction: float, text: str) -> None:
        self.fraction, self.text = fraction, text or self.text

    def _show(self, frame: object) -> None:
        self.frame = frame
