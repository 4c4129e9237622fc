"""Saving and opening projects, autosave, and recovery after a crash."""

import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from engine.core.classifier import Classifier
from engine.core.edits import new_table
from engine.core.errors import InputError
from engine.core.monitor import Monitor
from engine.core.project import Project
from engine.files.model_file import load_model
from engine.files.project_file import SUFFIX, load_project, save_project
from engine.models.registry import model_named
from gui.state import folders
from gui.state.document import Document
from gui.state.history import History
from gui.state.messages import Message

AUTOSAVE_SECONDS = 15


class Storage(QObject):
    """Each window autosaves to a file of its own and holds its lock. An unlocked one was left by a crash."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._autosave = recovery_folder() / f"{uuid.uuid4().hex}{SUFFIX}"
        self._lock = _lock_of(self._autosave)
        self._autosaved: Project | None = None
        self._warned = False
        self.timer = QTimer(self, interval=1000 * AUTOSAVE_SECONDS)
        self.timer.timeout.connect(self.autosave)
        self.timer.start()
        document.changed.connect(self._tidy)

    def save(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        """`then` drops the document, so it follows only if nothing has changed since this call."""
        self._save(path, self._document.project, self._document.history, then)

    def _save(self, path: Path, project: Project, history: History, then: Callable[[], object]) -> None:
        document = self._document
        if document.runner.running("save"):  # two writers must not share the draft file
            QTimer.singleShot(50, self, partial(self._save, path, project, history, then))
            return

        def done(_: None) -> None:
            folders.remember(path)
            if document.history is history:  # still the same document
                document.change(
                    path=path, modified=document.project is not project, is_example=False, message=None
                )
                if not document.modified:
                    then()

        named = replace(project, title=path.stem)
        document.runner.start(
            "save", partial(save_project, path, named), done, label="Saving", stoppable=False
        )

    def open(self, path: Path, recovered: bool = False) -> None:
        def work(monitor: Monitor) -> Project:
            project = load_project(path, monitor)
            for name in (project.model, *project.settings):
                model_named(name).complete(project.settings.get(name, {}))
            if project.result:
                project.result.predict(monitor)
            return project

        def done(project: Project) -> None:
            self._document.open(project, None if recovered else path, modified=recovered)
            if recovered:
                self._document.say(None)
                self._lock.tryLock(0)
                with suppress(OSError):
                    path.replace(self._autosave)
                self._autosaved = project
            else:
                folders.remember(path)

        self._document.runner.start("open", work, done, label="Opening")

    def autosave(self) -> None:
        document, project = self._document, self._document.project
        if not document.modified or project is self._autosaved or document.runner.running("autosave"):
            return

        def work(monitor: Monitor) -> None:
            with suppress(OSError):  # the save itself will name the cause
                self._autosave.parent.mkdir(parents=True, exist_ok=True)
            self._lock.tryLock(0)
            save_project(self._autosave, project, monitor)

        def done(_: None) -> None:
            self._autosaved, self._warned = project, False
            self._tidy()

        def failed(error: Exception) -> None:
            if not isinstance(error, InputError):
                document.report(error)
            elif not self._warned:
                self._warned = True
                document.say(
                    Message(
                        "autosave_failed", f"Autosave failed, so save your work yourself. {error}", "warning"
                    )
                )

        document.runner.start("autosave", work, done, failed=failed, stoppable=False)

    def _tidy(self) -> None:
        if self._autosaved is not None and not self._document.modified:
            self._autosaved = None
            _remove(self._autosave)

    def close(self) -> None:
        """For when the user has saved the work or let it go, and all jobs have ended."""
        self.timer.stop()
        _remove(self._autosave)
        self._lock.unlock()


def open_model(document: Document, path: Path) -> None:
    """The open table stays. From the start page, the model opens beside an empty one."""

    def done(classifier: Classifier) -> None:
        if not document.is_open:
            document.open(Project(new_table()))
        folders.remember(path)
        document.change(opened_model=(path.stem, classifier), message=None)
        document.tab_wanted.emit("Classify")

    document.runner.start("open model", lambda _: load_model(path), done, label="Opening")


def recovery_folder() -> Path:
    return folders.data_folder() / "recovery"


def _lock_of(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # only the death of its process frees it, however old it is
    return lock


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink(missing_ok=True)


def abandoned() -> list[Path]:
    """Autosaves whose window is gone, newest first."""
    found = []
    for path in recovery_folder().glob(f"*{SUFFIX}"):
        lock = _lock_of(path)
        if lock.tryLock(0):
            lock.unlock()
            found.append(path)
    return sorted(found, key=lambda path: -path.stat().st_mtime)
