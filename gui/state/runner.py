"""Background jobs, and the timer that brings their news to the GUI thread."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from engine.core.monitor import Monitor
from engine.jobs import Job

T = TypeVar("T")
_FRAME_SECONDS = 1 / 30


@dataclass
class _Task:
    job: Job[Any]
    label: str
    done: Callable[[Any], None]
    frame: Callable[[Any], None] | None
    failed: Callable[[Exception], None] | None
    stoppable: bool
    lasting: bool
    drawn: object = None


class Runner(QObject):
    """One job per name: a new one cancels the last, and what a cancelled job returns is dropped.

    `changed` says that a job began or ended, or made progress. `failed` carries unhandled errors.
    """

    changed = Signal()
    failed = Signal(Exception)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._tasks: dict[str, _Task] = {}
        self._leaving: list[Job[Any]] = []
        self._closed = False
        self._next_frame = 0.0
        self._timer = QTimer(self, interval=4, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._drain)

    def start(
        self,
        name: str,
        work: Callable[[Monitor], T],
        done: Callable[[T], None],
        *,
        label: str = "",
        frame: Callable[[Any], None] | None = None,
        failed: Callable[[Exception], None] | None = None,
        stoppable: bool = True,
        lasting: bool = False,
    ) -> None:
        """A job with a `label` shows in the status bar. `frame` gets None when the job is over.

        A `lasting` job goes on when its document is closed.
        """
        if self._closed:
            return
        self.cancel(name)
        self._tasks[name] = _Task(Job(work, name), label, done, frame, failed, stoppable, lasting)
        self._timer.start()
        self.changed.emit()

    def running(self, name: str) -> bool:
        return name in self._tasks

    @property
    def idle(self) -> bool:
        return not self._tasks and not self._leaving

    @property
    def progress(self) -> tuple[str, float] | None:
        task = next((task for task in self._tasks.values() if task.label), None)
        if task is None:
            return None
        text = task.job.text
        return f"{task.label}: {text[0].lower()}{text[1:]}" if text else task.label, task.job.fraction

    def cancel(self, *names: str) -> None:
        for name in names:
            if task := self._tasks.pop(name, None):
                task.job.cancel()
                self._leaving.append(task.job)
                if task.frame and not self._closed:
                    task.frame(None)
                self.changed.emit()

    def stop(self, everything: bool = False) -> None:
        """The jobs that the user can see, or `everything` that belongs to the document."""
        self.cancel(
            *[
                name
                for name, task in self._tasks.items()
                if task.stoppable and (not task.lasting if everything else task.label)
            ]
        )

    def close(self) -> None:
        """Cancel, then wait. Saves and exports are left to finish."""
        self._closed = True
        self.stop(everything=True)
        for job in self._leaving + [task.job for task in self._tasks.values()]:
            job.join()
        self._tasks, self._leaving = {}, []
        self._timer.stop()

    def _drain(self) -> None:
        self._leaving = [job for job in self._leaving if not job.finished]
        framing = time.perf_counter() >= self._next_frame
        for name, task in list(self._tasks.items()):
            if self._tasks.get(name) is not task:
                continue
            if task.job.finished:
                self._finish(self._tasks.pop(name))
            elif framing and task.frame and task.job.frame is not task.drawn:
                task.drawn = task.job.frame
                task.frame(task.drawn)
        if framing:
            self.changed.emit()
            self._next_frame = time.perf_counter() + _FRAME_SECONDS
        if self.idle:
            self._timer.stop()

    def _finish(self, task: _Task) -> None:
        try:
            if task.job.error is None:
                task.done(task.job.value)
            else:
                (task.failed or self.failed.emit)(task.job.error)
        finally:
            if task.frame:
                task.frame(None)
            self.changed.emit()
