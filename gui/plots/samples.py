"""A plot of samples that can be hovered over and picked."""

import html
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QApplication, QToolTip

from engine.core.arrays import Ints
from gui.plots.cloud import Cloud, Points
from gui.plots.figure import DragBox, Figure, extent

_REACH = 12


class SamplePlot(Figure):
    """`picked` carries the keys that should now be selected. `details` words a hovered sample."""

    picked = Signal(object)

    def __init__(self, title: str) -> None:
        super().__init__(title, DragBox())
        self.cloud = Cloud()
        self.cloud.setZValue(1)
        self.plot.addItem(self.cloud)
        self.details: Callable[[int], str] | None = None
        self._selection = np.arange(0)
        self.box.clicked.connect(self._click)

    def show_points(self, points: Points, reframe: bool = True) -> None:
        self.cloud.points, self.cloud.colours = points, self.colours
        self.select(self._selection)
        if reframe:
            self.frame(extent(points.x.low, points.x.high), extent(points.y.low, points.y.high))

    def select(self, keys: Ints) -> None:
        self._selection = keys
        if self.cloud.points is not None:
            self.cloud.selected = np.flatnonzero(np.isin(self.cloud.points.keys, keys))
        self.cloud.update()

    def sample_at(self, position: QPointF) -> int | None:
        points = self.cloud.points
        if points is None or not len(points.keys):
            return None
        distances = self.pixel_distances(points.x.mode, points.y.mode, position)
        return int(distances.argmin()) if distances.min() < _REACH**2 else None

    def _click(self, position: QPointF, double: bool) -> None:
        place, points = self.sample_at(position), self.cloud.points
        if double:
            self.double_click(position)
        elif points is not None:
            keys = points.keys[:0] if place is None else points.keys[place : place + 1]
            adding = QApplication.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier
            self.picked.emit(np.setxor1d(self._selection, keys) if adding else keys)

    def double_click(self, _position: QPointF) -> None:
        self.go_home()

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent) or event.type() != QEvent.Type.ToolTip:
            return super().viewportEvent(event)
        place = self.sample_at(self.mapToScene(event.pos()))
        text = "" if place is None or self.details is None else self.details(place)
        QToolTip.showText(
            event.globalPos(), text and f"<p style='white-space: pre'>{html.escape(text)}</p>", self
        )
        return True
