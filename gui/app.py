"""Starting the application, and what must hold for the whole process."""

import gc
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from engine.cli import terminal
from engine.cli.arguments import window_parser
from engine.cli.inputs import read_options, with_tolerances
from engine.core.errors import InputError
from gui import theme
from gui.state import folders
from gui.window import Window
from resources import FOLDER


class Application(QApplication):
    """macOS sends a double-clicked file as an event, where other systems put it on the command line."""

    file_opened = Signal(Path)

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent):
            return super().event(event)
        if event.file():
            self.file_opened.emit(Path(event.file()))
        return True


def prepare(app: QApplication) -> None:
    app.setApplicationName("Penumbra")
    app.setDesktopFileName("penumbra")
    app.setWindowIcon(QIcon(str(FOLDER / "icon.svg")))
    app.setStyle("Fusion")
    theme.apply_scheme(str(folders.preferences().value("scheme", "system")))
    # Qt calls into Python many times for each frame, and each call may wait this long for a worker.
    sys.setswitchinterval(0.0002)
    Collector(app)


class Collector(QObject):
    """Collects garbage on the GUI thread only: a worker must never be the one to destroy a Qt object."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        self._ticks = 0
        timer = QTimer(self, interval=500)
        timer.timeout.connect(self._collect)
        timer.start()

    def _collect(self) -> None:
        # A full collection walks every loaded library and takes a noticeable moment.
        self._ticks += 1
        gc.collect(2 if self._ticks % 600 == 0 else 1 if self._ticks % 10 == 0 else 0)


def _start_log() -> None:
    with suppress(OSError):
        folders.data_folder().mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(
            folders.log_file(), maxBytes=1_000_000, backupCount=1, encoding="utf-8", delay=True
        )
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        logging.getLogger("penumbra").addHandler(handler)


def run_window(argv: Sequence[str]) -> int:
    terminal.prepare_streams()
    arguments = window_parser().parse_args(argv)
    try:
        options = read_options(arguments)
    except InputError as error:
        terminal.complain(str(error))
        return 2
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"} & set(os.environ):
        terminal.complain(
            "There is no display to open the window on. “penumbra --help” lists the commands that need none."
        )
        return 2
    app = Application(sys.argv[:1])
    if arguments.self_test:
        from gui.selftest import self_test

        return self_test(partial(prepare, app))
    prepare(app)
    _start_log()
    window = Window()

    def survive(_kind: object, error: BaseException, _trace: object) -> None:
        if isinstance(error, KeyboardInterrupt):
            window.close()
            return
        window.document.report(error)
        window.opener.storage.autosave()

    sys.excepthook = survive
    app.file_opened.connect(window.opener.open)
    window.show()
    window.preload()
    window.opener.offer_recovery()
    if arguments.file:
        window.opener.open(arguments.file, False, options, partial(with_tolerances, arguments=arguments))
    return app.exec()
