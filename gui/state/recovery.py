"""Autosave, and finding the work that a crash left behind."""

import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from PySide6.QtCore import QObject, QTimer

from engine.core.errors import InputError
from engine.core.monitor import Monitor
from engine.core.project import Project
from engine.files import drafts
from engine.files.project_file import SUFFIX, Home, save_project
from gui.state import folders
from gui.state.document import Document
from gui.state.messages import Message

AUTOSAVE_SECONDS = 15
_SECONDS_TO_SETTLE = 60


class Autosaver(QObject):
    """Each window autosaves to a file of its own, and holds a lock file beside it for as long as it lives.

    `home` gives the file that the work belongs to, so that it can go back there after a recovery.
    """

    def __init__(self, document: Document, home: Callable[[], Home | None]) -> None:
        super().__init__(document)
        self._document, self._home = document, home
        self._path = recovery_folder() / f"{uuid.uuid4().hex}{SUFFIX}"
        self._lock: BinaryIO | None = None
        self._written: tuple[Project, Home | None] | None = None
        self._warned = False
        self.timer = QTimer(self, interval=1000 * AUTOSAVE_SECONDS)
        self.timer.timeout.connect(self.save)
        self.timer.start()
        document.changed.connect(self._tidy)

    def save(self) -> None:
        document = self._document
        project, home = state = document.project, self._home()
        if not document.modified or state == self._written or document.runner.running("autosave"):
            return

        def work(monitor: Monitor) -> None:
            self._take_lock()
            save_project(self._path, project, monitor, home=home)

        def done(_: None) -> None:
            self._written, self._warned = state, False
            self._tidy()

        document.runner.start("autosave", work, done, failed=self._failed, stoppable=False)

    def adopt(self, recovered: Path) -> None:
        """Take over the autosave that the document has just been opened from."""
        self._take_lock()
        with suppress(OSError):
            recovered.replace(self._path)
            _remove(_lock_of(recovered))
            self._written = self._document.project, self._home()

    def close(self) -> None:
        """For when the user has saved the work or let it go, and all jobs have ended."""
        self.timer.stop()
        if self._lock:
            self._lock.close()
        discard(self._path)

    def _take_lock(self) -> None:
        if self._lock is None:
            with suppress(OSError):  # the save itself will name the cause
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._lock = _lock_of(self._path).open("wb")
                drafts.hold(self._lock)

    def _failed(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            self._document.report(error)
        elif not self._warned:
            self._warned = True
            text = f"Autosave failed, so save your work yourself. {error}"
            self._document.say(Message("autosave_failed", text, "warning"))

    def _tidy(self) -> None:
        if self._written is not None and not self._document.modified:
            self._written = None
            _remove(self._path)


def recovery_folder() -> Path:
    return folders.data_folder() / "recovery"


def abandoned() -> list[tuple[Path, float]]:
    """Autosaves whose window is gone, each with its time, newest first."""
    found = []
    for path in recovery_folder().glob(f"*{SUFFIX}"):
        with suppress(OSError):  # another window may just have recovered it
            if not _is_in_use(_lock_of(path)):
                found.append((path, path.stat().st_mtime))
    return sorted(found, key=lambda each: -each[1])


def discard(autosave: Path) -> None:
    _remove(autosave)
    _remove(_lock_of(autosave))


def remove_litter() -> None:
    """What crashes leave beside the autosaves: half-written drafts, and locks that guard nothing."""
    folder = recovery_folder()
    drafts.remove_dead_drafts(folder)
    for path in (*folder.glob("*.lock"), *folder.glob(".*.saving")):
        with suppress(OSError):
            is_settled = time.time() - path.stat().st_mtime > _SECONDS_TO_SETTLE
            if is_settled and not path.with_suffix(SUFFIX).exists() and not _is_in_use(path):
                path.unlink()


def _lock_of(autosave: Path) -> Path:
    return autosave.with_suffix(".lock")


def _is_in_use(path: Path) -> bool:
    """Where the drive cannot tell, offering a living window's work is the lesser harm."""
    with suppress(OSError):
        return drafts.is_held(path)
    return False


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink(missing_ok=True)
