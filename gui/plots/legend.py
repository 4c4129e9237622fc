"""A legend above the plot, where it hides no data. It draws plain text, so names stay text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen
from PySide6.QtWidgets import QApplication

from gui import theme

_LINE = 16
_SAMPLE = 20
CROSS, RING = -2, -3


@dataclass(frozen=True)
class Entry:
    """A class's `shape` (or `CROSS` or `RING`), a `line` style, or with neither only a remark."""

    text: str
    colour: str = ""
    shape: int | None = None
    line: Qt.PenStyle | None = None
    hollow: bool = False


def draw_mark(painter: QPainter, shape: int, colour: str, radius: float, hollow: bool, base: str) -> None:
    """One marker around the origin. Legends and plots both use this, so that they agree."""
    painter.setPen(
        QPen(QColor(colour if hollow or shape < -1 else base), 1.5 if hollow or shape == CROSS else 0.8)
    )
    painter.setBrush(Qt.BrushStyle.NoBrush if shape == RING else QColor(base if hollow else colour))
    if shape == CROSS:
        painter.drawLine(QPointF(-radius, -radius), QPointF(radius, radius))
        painter.drawLine(QPointF(-radius, radius), QPointF(radius, -radius))
    else:
        painter.drawPath(theme.marker(max(shape, 0), radius))


class Legend(pg.GraphicsWidget):
    def __init__(self) -> None:
        super().__init__()
        self._entries: Sequence[Entry] = ()
        self._placed: list[tuple[Entry, str, QPointF]] = []
        self._colours = theme.LIGHT
        self._font = QFont(QApplication.font())
        self._font.setPixelSize(11)  # in pixels, so that it is the same on any device that it is exported to
        self.geometryChanged.connect(self._place)

    def show_entries(self, entries: Sequence[Entry], colours: theme.Colours) -> None:
        if (entries, colours) != (self._entries, self._colours):
            self._entries, self._colours = entries, colours
            self._place()
            self.update()

    def _place(self) -> None:
        metrics, x, line, width = QFontMetricsF(self._font), 6.0, 0, max(self.size().width(), 100)
        self._placed = []
        for entry in self._entries:
            lead = _SAMPLE * bool(entry.colour)
            text = metrics.elidedText(
                entry.text, Qt.TextElideMode.ElideRight, min(width - 30, 170 if lead else width)
            )
            needed = lead + metrics.horizontalAdvance(text)
            if x + needed > width and self._placed:
                x, line = 6.0, line + 1
            self._placed.append((entry, text, QPointF(x, (line + 0.5) * _LINE)))
            x += needed + 10
        self.setFixedHeight((line + 1) * _LINE * bool(self._entries))

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setFont(self._font)
        for entry, text, at in self._placed:
            painter.save()
            painter.translate(at + QPointF(8, 0))
            if entry.line is not None:
                painter.setPen(QPen(QColor(entry.colour), 1.5, entry.line))
                painter.drawLine(QPointF(-8, 0), QPointF(8, 0))
            elif entry.shape is not None:
                draw_mark(
                    painter,
                    entry.shape,
                    entry.colour,
                    6 if entry.shape == RING else 4,
                    entry.hollow,
                    self._colours.base,
                )
            painter.setPen(QColor(self._colours.text if entry.colour else self._colours.muted))
            painter.drawText(QPointF(_SAMPLE * bool(entry.colour) - 8, 4), text)
            painter.restore()
