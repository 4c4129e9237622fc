"""Every way of starting a document, and the question about unsaved work that comes first."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from engine.core.edits import new_table
from engine.core.project import Project
from engine.core.table import Table
from engine.examples import Example
from engine.files.project_file import SUFFIX
from engine.files.reading.containers import Source
from engine.files.reading.options import ReadOptions
from engine.files.reading.tables import Reading, read_table
from gui.state import fitting, folders, storage
from gui.state.document import Document
from gui.state.messages import Message
from gui.widgets import dialogs
from gui.widgets.controls import commit_typing

_ALL = f"{dialogs.TABLES[:-1].replace('Tables', 'Tables, projects and models')} *{SUFFIX} *.json)"


class Opener(QObject):
    def __init__(self, window: QWidget, document: Document) -> None:
        super().__init__(window)
        self._window, self._document = window, document
        self.storage = storage.Storage(document)

    def guarded(self, then: Callable[[], object]) -> None:
        """Do something that drops the open document, once its changes are saved or let go."""
        commit_typing()
        answer = dialogs.ask_to_save(self._window, self._document.title) if self._document.modified else False
        if answer:
            self.save(then=then)
        elif answer is not None:
            then()

    def save(self, ask: bool = False, then: Callable[[], object] = lambda: None) -> None:
        commit_typing()
        path = self._document.path
        if ask or path is None:
            path = dialogs.ask_save(
                self._window, "Save project", self._document.title, {SUFFIX: "Penumbra project"}
            )
        if path:
            self.storage.save(path, then)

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
            self.guarded(partial(self.storage.open, path))
        elif path.suffix.lower() == ".json":
            storage.open_model(self._document, path)
        elif preview:
            self.preview(path, options)
        else:
            self._document.runner.start(
                "open",
                partial(read_table, path, options),
                lambda reading: self._take(path, reading, then, options),
                failed=lambda _: self.preview(path, options),
                label="Opening",
            )

    def paste(self) -> None:
        text = QGuiApplication.clipboard().text()
        if text.strip():
            self.preview(text)
        else:
            self._document.say(
                Message(
                    "empty_clipboard",
                    "The clipboard has no text. Copy a table, with its header, and try again.",
                    "warning",
                )
            )

    def preview(self, source: Source, options: ReadOptions | None = None) -> None:
        from gui.panels.importing.dialog import ImportDialog  # the start page does not wait for the plots

        dialog = ImportDialog(self._window, self._document, source, options or ReadOptions())
        dialog.accepted.connect(
            lambda: self.guarded(partial(self._take, source, dialog.reading)) if dialog.reading else None
        )
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _take(
        self,
        source: Source,
        reading: Reading,
        then: Callable[[Table], Table] | None = None,
        options: ReadOptions | None = None,
    ) -> None:
        document, pasted = self._document, isinstance(source, str)
        document.open(
            Project(
                reading.table,
                "Pasted table" if isinstance(source, str) else source.stem,
                (*([] if isinstance(source, str) else [f"Read from “{source.name}”."]), *reading.notes),
            ),
            modified=pasted,
        )
        document.tab_wanted.emit("Decision")
        if isinstance(source, Path):
            folders.remember(source)
        if options is not None and not document.offers_recovery:
            text = " ".join(
                [
                    f"The class is “{reading.table.class_column}”."
                    if reading.has_class
                    else "No column is the class.",
                    *reading.notes,
                ]
            )
            document.say(
                Message(
                    "imported",
                    text,
                    "info",
                    (("Review the import…", partial(self.preview, source, options)),),
                )
            )
        if then and (changed := then(reading.table)) is not reading.table:
            document.edit("Give a tolerance", lambda _: changed)

    def example(self, example: Example) -> None:
        document = self._document

        def done(project: Project) -> None:
            document.open(project, is_example=True)
            document.tab_wanted.emit(example.tab)
            fitting.run(document)

        self.guarded(
            lambda: document.runner.start("open", lambda _: example.project(), done, label="Opening")
        )

    def offer_recovery(self) -> None:
        for path in storage.abandoned()[:1]:
            when = datetime.fromtimestamp(path.stat().st_mtime).strftime("%d %B at %H:%M")

            def discard(path: Path = path) -> None:
                path.unlink(missing_ok=True)
                self._document.say(None)
                self.offer_recovery()

            actions = (
                ("Recover it", partial(self.guarded, partial(self.storage.open, path, recovered=True))),
                ("Discard it", discard),
            )
            self._document.say(
                Message(
                    "recovery",
                    f"Penumbra did not close properly. Unsaved work from {when} was kept.",
                    "warning",
                    actions,
                )
            )
