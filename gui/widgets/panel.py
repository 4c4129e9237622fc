"""The base of every panel: it follows the document, but does no work while it is hidden."""

import sys
from collections.abc import Callable
from typing import ClassVar, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QStackedLayout, QWidget

from gui.plots.figure import Figure
from gui.plots.samples import PickingPlot
from gui.state.document import EVERYTHING, Document
from gui.widgets import saving
from gui.widgets.controls import boxed, button, column, label, retitle, row

F = TypeVar("F", bound=Figure)


class Panel(QWidget):
    """`refresh` gets the names in `WATCHES` that changed: all of them at first and for a new document."""

    WATCHES: ClassVar[frozenset[str]] = frozenset()
    refreshed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self._pending = {EVERYTHING}
        self._linked: list[PickingPlot] = []
        document.changed.connect(self._collect_changes)

    @property
    def shows_pair(self) -> bool:
        """Whether the window should offer its list of pairs of classes. By default, if the panel follows it."""
        return "pair" in self.WATCHES

    def refresh(self, changed: set[str]) -> None:
        raise NotImplementedError

    def _collect_changes(self, changed: frozenset[str]) -> None:
        self._pending |= changed
        if self.isVisible():
            self._catch_up()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        try:
            self._catch_up()
        except Exception as error:  # PySide can crash on an exception that leaves an event handler
            sys.excepthook(type(error), error, error.__traceback__)

    def _catch_up(self) -> None:
        pending, self._pending = self._pending, set()
        changed = {EVERYTHING, *self.WATCHES} if EVERYTHING in pending else pending & self.WATCHES
        if changed:
            self.refresh(changed)
            self.refreshed.emit()
        if pending & {"selection", EVERYTHING}:
            for plot in self._linked:
                plot.select(self.document.selection)

    def figure(self, figure: F) -> F:
        """Connect a figure's menu, and its selection if it shows samples."""
        figure.save_requested.connect(lambda: saving.save_figure(self, self.document, figure))
        figure.copy_requested.connect(lambda: saving.copy_figure(figure))
        if isinstance(figure, PickingPlot):
            figure.picked.connect(self.document.select)
            self._linked.append(figure)
        return figure


class ResultPanel(Panel):
    """A tab that, while it is empty, says what would fill it and has the button that does."""

    def set_content(self, content: QLayout, margin: int = 6) -> None:
        self._why = label(kind="quiet", wrap=True)
        self._why.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._fill: Callable[[], object] = lambda: None
        self._button = button("Run", "Fill this tab.", lambda: self._fill(), "primary")
        self._pages = QStackedLayout(self)
        self._pages.addWidget(boxed(column(None, self._why, row(None, self._button, None), None, margin=60)))
        content.setContentsMargins(0, margin, 0, 0)
        self._pages.addWidget(boxed(content))

    def show_empty(self, why: str, action: str, fill: Callable[[], object]) -> None:
        self._why.setText(why)
        retitle(self._button, action)
        self._fill = fill
        self._button.show()
        self._pages.setCurrentIndex(0)

    def show_waiting(self, why: str) -> None:
        """Empty, with nothing for the user to press."""
        self._why.setText(why)
        self._button.hide()
        self._pages.setCurrentIndex(0)

    def show_content(self) -> None:
        self._pages.setCurrentIndex(1)
