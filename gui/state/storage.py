"""Saving projects, and taking opened projects and models into the document."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from engine.core.classifier import Classifier
from engine.core.edits import new_table
from engine.core.monitor import Monitor
from engine.core.project import Project
from engine.files.disk import ChangedError
from engine.files.model_file import load_model
from engine.files.project_file import Home, Opened, open_project, save_project
from engine.models.restoring import restored_classifier, restored_project
from gui.state import folders
from gui.state.document import Document
from gui.state.history import History
from gui.state.messages import Message
from gui.state.recovery import Autosaver


@dataclass(frozen=True)
class _Saving:
    """A save as it was asked for. `history` tells whether the same document is still open. A `careful` one
    goes back to the document's own file, and must not erase what someone else has put there since."""

    path: Path
    project: Project
    history: History
    careful: bool
    then: Callable[[], object]


class Storage(QObject):
    """`copy_wanted` asks for a save under another name."""

    copy_wanted = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._stamps: dict[Path, str] = {}  # of each file, as this window last read or wrote it
        self.autosaver = Autosaver(document, self._home)

    def autosave(self) -> None:
        self.autosaver.save()

    def close(self) -> None:
        self.autosaver.close()

    def save(self, path: Path, then: Callable[[], object] = lambda: None, overwrite: bool = False) -> None:
        """`then` drops the document, so it follows only if nothing has changed since this call."""
        document = self._document
        is_own = document.path is not None and path.resolve() == document.path.resolve()
        self._start(_Saving(path, document.project, document.history, is_own and not overwrite, then))

    def take(self, path: Path, opened: Opened) -> None:
        """Make the project that was read from `path` the document."""
        self._stamps[path.resolve()] = opened.stamp
        self._document.open(opened.project, path.absolute())
        folders.remember(path)

    def take_recovered(self, autosave: Path, opened: Opened) -> None:
        home = opened.home
        if home:
            self._stamps[home.path.resolve()] = home.stamp
        self._document.open(opened.project, home.path if home else None, modified=True)
        self._document.say(None)
        self.autosaver.adopt(autosave)

    def _home(self) -> Home | None:
        path = self._document.path
        return Home(path.absolute(), self._stamps.get(path.resolve(), "")) if path else None

    def _start(self, saving: _Saving) -> None:
        runner, path = self._document.runner, saving.path
        if runner.running("save"):  # the later save must also be the last to finish
            QTimer.singleShot(50, self, partial(self._start, saving))
            return
        expected = self._stamps.get(path.resolve()) if saving.careful else None
        runner.start(
            "save",
            partial(save_project, path, replace(saving.project, title=path.stem), expected=expected),
            partial(self._saved, saving),
            failed=partial(self._failed, saving),
            label="Saving",
            stoppable=False,
        )

    def _saved(self, saving: _Saving, stamp: str) -> None:
        document = self._document
        self._stamps[saving.path.resolve()] = stamp
        folders.remember(saving.path)
        if document.history is saving.history:
            document.protect(saving.path)
            modified = document.project is not saving.project
            document.change(path=saving.path, modified=modified, is_example=False, message=None)
            if not document.modified:
                saving.then()

    def _failed(self, saving: _Saving, error: Exception) -> None:
        if not isinstance(error, ChangedError) or self._document.history is not saving.history:
            self._document.report(error)
            return
        actions = (
            ("Save a copy…", self.copy_wanted.emit),
            ("Replace the other changes", partial(self.save, saving.path, overwrite=True)),
        )
        text = f"{error} Your work is not saved yet, because saving it there would erase those changes."
        self._document.say(Message("changed_on_disk", text, "warning", actions))


def read_project(path: Path, monitor: Monitor) -> Opened:
    """For a worker: the project, if this Penumbra has its models and their settings."""
    opened = open_project(path, monitor)
    return replace(opened, project=restored_project(opened.project))


def open_model(document: Document, path: Path) -> None:
    """The open table stays. From the start page, the model opens beside an empty one."""

    def done(classifier: Classifier) -> None:
        if not document.is_open:
            document.open(Project(new_table()))
        folders.remember(path)
        document.protect(path)
        document.change(opened_model=(path.stem, classifier), message=None)
        document.tab_wanted.emit("Classify")

    document.runner.start(
        "open model", lambda _: restored_classifier(load_model(path)), done, label="Opening"
    )
