"""The main window. It only joins the parts."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from gui.actions import Menus, apply_chosen_scheme
from gui.opening import Opener
from gui.panels.start import StartPage
from gui.state import fitting
from gui.state.classifying import Classification
from gui.state.deciding import CostFollower
from gui.state.document import EVERYTHING, Document
from gui.state.folders import preferences
from gui.widgets.controls import boxed, button, column, label, progress_bar
from gui.widgets.message_bar import MessageBar

if TYPE_CHECKING:
    from gui.workspace import Workspace


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.document = document = Document(self)
        CostFollower(document)
        Classification(document)
        self.opener = opener = Opener(self, document)
        self.workspace: Workspace | None = None
        self._may_close = False
        self._bar = MessageBar("Message", dismiss=lambda: document.say(None))
        ways = {
            "Open a file": (
                "CSV, Excel and more, a project, or a saved model. Or drop it here.",
                opener.choose_file,
            ),
            "Paste": ("A table that you copied from a spreadsheet.", opener.paste),
            "New table": ("Type samples in, or click them onto a plot.", opener.new),
        }
        self._pages = QStackedWidget()
        self._pages.addWidget(StartPage(ways, opener.example, opener.open))
        layout = column(self._pages, self._bar, grow=self._pages)
        layout.setContentsMargins(10, 6, 10, 0)
        self.setCentralWidget(boxed(layout))
        self._menus = Menus(self, document, opener)
        self._doing = label(kind="quiet")
        self._progress = progress_bar("Progress")
        self._stop = button(
            "Stop all", "Stop what is running (Ctrl+.).", partial(fitting.stop, document), "flat"
        )
        for widget in (self._doing, self._progress, self._stop):
            self.statusBar().addPermanentWidget(widget)
        self.statusBar().setFixedHeight(self._stop.sizeHint().height() + 6)
        document.changed.connect(self._follow)
        document.runner.changed.connect(self._show_progress)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_scheme)
        self.setAcceptDrops(True)
        self.resize(QSize(1366, 740).boundedTo(self.screen().availableSize() - QSize(0, 28)))
        self.restoreGeometry(_stored("geometry"))
        self._follow(frozenset())
        self._show_progress()

    def _follow(self, changed: frozenset[str]) -> None:
        document = self.document
        if EVERYTHING in changed and self._pages.currentIndex() == 0:
            workspace = self._built_workspace()
            self._menus.add_workspace(workspace)
            self._pages.setCurrentWidget(workspace)
        if EVERYTHING in changed:
            self._built_workspace().data.setFocus()
        self._bar.show_message(document.message)
        self.setWindowTitle(
            f"{document.title.replace('[*]', '')}[*] – Penumbra" if document.is_open else "Penumbra[*]"
        )
        self.setWindowModified(document.modified)
        if changed & {"history", EVERYTHING}:
            self._menus.refresh()

    def preload(self) -> None:
        """Use the moments in which the user reads the start page to get the workspace ready."""
        steps: tuple[Callable[[], object], ...] = (
            partial(import_module, "pyqtgraph"),
            partial(import_module, "gui.workspace"),
            self._built_workspace,
        )
        for place, step in enumerate(steps):
            QTimer.singleShot(100 + 150 * place, self, step)

    def _built_workspace(self) -> "Workspace":
        if self.workspace is None:
            from gui.workspace import Workspace  # the start page does not wait for the plots

            self.workspace = workspace = Workspace(self.document)
            workspace.data.editor.import_wanted.connect(self.opener.preview)
            workspace.splitter.restoreState(_stored("columns"))
            self._pages.addWidget(workspace)
        return self.workspace

    def _show_progress(self) -> None:
        progress = self.document.runner.progress
        for widget in (self._doing, self._progress, self._stop):
            widget.setVisible(progress is not None)
        if progress:
            self._doing.setText(progress[0])
            self._progress.setValue(int(100 * progress[1]))

    def _apply_scheme(self) -> None:
        """A method, so that Qt drops its connection together with the window."""
        apply_chosen_scheme()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.opener.open(
            next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        )

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close:
            self.opener.guarded(self._allow_close)
        event.setAccepted(self._may_close)
        if self._may_close:
            preferences().setValue("geometry", self.saveGeometry())
            if self.workspace and self.workspace.data.isVisible():
                preferences().setValue("columns", self.workspace.splitter.saveState())
            self.document.runner.close()
            self.opener.storage.close()

    def _allow_close(self) -> None:
        """Inside `closeEvent` this only sets the flag. After a save it closes the window."""
        self._may_close = True
        self.close()


def _stored(name: str) -> QByteArray:
    value = preferences().value(name)
    return value if isinstance(value, QByteArray) else QByteArray()
