"""Every way of starting a document, and the question about unsaved work that comes first."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from engine.core.audit import Origin
from engine.core.edits import new_table
from engine.core.monitor import Monitor
from engine.core.project import Project
from engine.core.table import Table
from engine.examples import Example
from engine.files.origins import origin_of
from engine.files.project_file import SUFFIX
from engine.files.reading.containers import Source
from engine.files.reading.options import ReadOptions
from engine.files.reading.tables import Reading, read_table
from gui.state import fitting, folders, recovery, storage
from gui.state.document import Document
from gui.state.messages import Message
from gui.widgets import dialogs
from gui.widgets.controls import commit_typing

T = TypeVar("T")
_ALL = f"{dialogs.TABLES[:-1].replace('Tables', 'Tables, projects and models')} *{SUFFIX} *.json)"


class Opener(QObject):
    def __init__(self, window: QWidget, document: Document) -> None:
        super().__init__(window)
        self._window, self._document = window, document
        self.storage = storage.Storage(document)
        self.storage.copy_wanted.connect(self._save_copy)

    def guarded(self, then: Callable[[], object]) -> None:
        """Do something that drops the open document, once its changes are saved or let go."""
        commit_typing()
        answer = dialogs.ask_to_save(self._window, self._document.title) if self._document.modified else False
        if answer:
            self.save(then=then)
        elif answer is not None:
            then()

    def _load(self, work: Callable[[Monitor], T], take: Callable[[T], object], **options: Any) -> None:
        """Read on a worker what is to replace the document. Edits made meanwhile are asked about too."""
        document = self._document

        def start() -> None:
            document.runner.start("open", work, partial(done, document.project), label="Opening", **options)

        def done(let_go: Project, value: T) -> None:
            commit_typing()
            if document.project is let_go:
                take(value)
            else:
                self.guarded(partial(take, value))

        self.guarded(start)

    def save(self, ask: bool = False, then: Callable[[], object] = lambda: None) -> None:
        commit_typing()
        path = self._document.path
        if ask or path is None:
            path = self._ask_path(self._document.title)
        if path:
            self.storage.save(path, then)

    def _save_copy(self) -> None:
        if path := self._ask_path(f"{self._document.title} (copy)"):
            self.storage.save(path)

    def _ask_path(self, name: str) -> Path | None:
        return dialogs.ask_save(self._window, "Save project", name, {SUFFIX: "Penumbra project"})

    def new(self) -> None:
        self.guarded(lambda: self._document.open(Project(new_table())))

    def choose_file(self) -> None:
        if path := dialogs.ask_open(self._window, "Open", _ALL):
            self.open(path)

    def open(
        self,
        path: Path,
        preview: bool = True,
        options: ReadOptions | None = None,
        then: Callable[[Table], Table] | None = None,
    ) -> None:
        """Without a `preview`, a table that reads cleanly opens at once, changed by `then`."""
        if path.suffix.lower() == SUFFIX:
            self._load(partial(storage.read_project, path), partial(self.storage.take, path))
        elif path.suffix.lower() == ".json":
            storage.open_model(self._document, path)
        elif preview:
            self.preview(path, options)
        else:
            self._open_table(path, options, then)

    def _open_table(
        self, path: Path, options: ReadOptions | None, then: Callable[[Table], Table] | None
    ) -> None:
        document = self._document

        def work(monitor: Monitor) -> tuple[Reading, Origin]:
            reading = read_table(path, options, monitor)
            return reading, origin_of(path, reading, monitor)

        def take(found: tuple[Reading, Origin]) -> None:
            reading, origin = found
            if reading.questions:
                self.preview(path, options)
                return
            self._take(path, reading, origin)
            if options is not None and not document.offers_recovery:
                review = ("Review the import…", partial(self.preview, path, options))
                document.say(Message("imported", " ".join(reading.account), "info", (review,)))
            if then and (changed := then(reading.table)) is not reading.table:
                document.edit("Give a tolerance", lambda _: changed)

        self._load(work, take, failed=lambda _: self.preview(path, options))

    def paste(self) -> None:
        text = QGuiApplication.clipboard().text()
        if text.strip():
            self.preview(text)
        else:
            advice = "The clipboard has no text. Copy a table, with its header, and try again."
            self._document.say(Message("empty_clipboard", advice, "warning"))

    def preview(self, source: Source, options: ReadOptions | None = None) -> None:
        from gui.panels.importing.dialog import ImportDialog  # the start page does not wait for the plots

        previewed = _last_written(source)
        dialog = ImportDialog(self._window, self._document, source, options or ReadOptions())

        def take(reading: Reading, origin: Origin) -> None:
            if _last_written(source) == previewed:
                self._take(source, reading, origin)
            else:  # the checksum would not be that of the table that was shown
                self.preview(source, options)
                self._document.say(Message("source_changed", "The file has changed, so it was read again."))

        def accepted() -> None:
            if reading := dialog.reading:
                self._load(partial(origin_of, source, reading), partial(take, reading))

        dialog.accepted.connect(accepted)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _take(self, source: Source, reading: Reading, origin: Origin) -> None:
        document = self._document
        if isinstance(source, Path):
            notes = (f"Read from “{source.name}”.", *reading.account)
            document.open(Project(reading.table, source.stem, notes, origin=origin))
            document.protect(source)
            folders.remember(source)
        else:
            document.open(
                Project(reading.table, "Pasted table", reading.account, origin=origin), modified=True
            )
        document.tab_wanted.emit("Explore")

    def example(self, example: Example) -> None:
        document = self._document

        def take(project: Project) -> None:
            document.open(project, is_example=True)
            document.tab_wanted.emit(example.tab)
            fitting.run(document)

        self._load(lambda _: example.project(), take)

    def offer_recovery(self) -> None:
        """The newest work that a crash left. Discarding it brings up the next."""
        recovery.remove_litter()
        found = recovery.abandoned()
        if not found:
            return
        path, seconds = found[0]

        def recover() -> None:
            self._load(partial(storage.read_project, path), partial(self.storage.take_recovered, path))

        def discard() -> None:
            recovery.discard(path)
            self._document.say(None)
            self.offer_recovery()

        when = datetime.fromtimestamp(seconds).strftime("%d %B at %H:%M")
        text = f"Penumbra did not close properly. Unsaved work from {when} was kept."
        self._document.say(
            Message("recovery", text, "warning", (("Recover it", recover), ("Discard it", discard)))
        )


def _last_written(source: Source) -> int | None:
    with suppress(OSError):
        return source.stat().st_mtime_ns if isinstance(source, Path) else None
    return None
