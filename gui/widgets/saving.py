"""Asking where to put something, and writing it there off the GUI thread."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from engine.core.classifier import Classifier
from engine.core.columns import Sheet
from engine.core.monitor import Monitor
from engine.files import export
from engine.files.disk import write_bytes
from engine.files.model_file import save_model
from engine.files.origins import require_not_a_source
from gui.plots import saving as figures
from gui.plots.figure import Figure
from gui.state.document import Document
from gui.state.messages import Message
from gui.widgets import dialogs
from gui.widgets.figure_dialog import FigureDialog


def ask_path(parent: QWidget, document: Document, what: str, formats: Mapping[str, str]) -> Path | None:
    return dialogs.ask_save(parent, f"Export: {what}", f"{document.title} {what.lower()}", formats)


def write(document: Document, path: Path | None, work: Callable[[Path, Monitor], object]) -> None:
    """Every export goes through here, so that none can replace the project or a file that it came from."""
    if path is None:
        return
    name, protected, origin = f"export {path}", document.protected, document.project.origin
    if document.runner.running(name):
        document.say(Message("busy", f"“{path.name}” is still being written.", "warning"))
        return

    def checked(monitor: Monitor) -> None:
        require_not_a_source(path, protected, origin, monitor)
        work(path, monitor)

    document.runner.start(
        name,
        checked,
        lambda _: document.say(Message("exported", f"Wrote {path}")),
        label="Exporting",
        lasting=True,
    )


def save_made(parent: QWidget, document: Document, what: str, make: Callable[[Monitor], Sheet]) -> None:
    """For a sheet that is real work to make."""
    path = ask_path(parent, document, what, export.FORMATS)
    write(document, path, lambda target, monitor: export.write_sheet(target, make(monitor), monitor))


def save_sheet(parent: QWidget, document: Document, what: str, make: Callable[[], Sheet]) -> None:
    save_made(parent, document, what, lambda _: make())


def save_shown(parent: QWidget, document: Document, sheet: Sheet) -> None:
    save_sheet(parent, document, sheet.title, lambda: sheet)


def save_classifier(parent: QWidget, document: Document, classifier: Classifier) -> None:
    path = ask_path(parent, document, "Model", {".json": "Penumbra model"})
    write(document, path, lambda target, _: save_model(target, classifier))


def save_figure(parent: QWidget, document: Document, figure: Figure) -> None:
    def save(layout: figures.Layout) -> None:
        if path := ask_path(parent, document, figure.title, figures.FORMATS):
            data = figures.figure_bytes(figure, path.suffix.lower(), layout)
            write(document, path, lambda target, _: write_bytes(target, data))

    FigureDialog(parent, figure, save).open()


def copy_figure(figure: Figure) -> None:
    QGuiApplication.clipboard().setImage(figures.figure_image(figure))
