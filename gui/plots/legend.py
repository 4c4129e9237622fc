"""A legend above the plot, where it hides no data. It draws plain text, so names stay text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen
from PySide6.QtWidgets import QApplication

from engine.core.arrays import Ints
from gui import theme

_LINE = 16
_SAMPLE = 20
_MOST_CLASSES = 12
CROSS, RING, WHISKERS, FRAME, PATCH = -2, -3, -4, -5, -6


@dataclass(frozen=True)
class Entry:
    """A class's `shape` (or `CROSS`, `RING` and the like), a `line` style, or with no colour only words.

    Words alone are a hint for the screen, and stay out of saved figures unless they are a `caption`.
    """

    text: str
    colour: str = ""
    shape: int | None = None
    line: Qt.PenStyle | None = None
    hollow: bool = False
    caption: bool = False


def class_entries(names: Sequence[str], codes: Ints, colours: theme.Colours) -> list[Entry]:
    """An entry for each class that occurs in `codes`, where a negative code is no class."""
    present = (np.flatnonzero(np.bincount(codes + 1)) - 1).tolist()
    named = [code for code in present if code >= 0]
    entries = [Entry(names[code], colours.of_class(code), code) for code in named[:_MOST_CLASSES]]
    if len(named) > _MOST_CLASSES:
        entries.append(Entry(f"and {len(named) - _MOST_CLASSES} more", caption=True))
    if len(named) < len(present):
        entries.append(Entry("No class", colours.muted, -1))
    return entries


def draw_mark(painter: QPainter, shape: int, colour: str, radius: float, hollow: bool, base: str) -> None:
    """One marker around the origin. Legends and plots both use this, so that they agree."""
    badge = shape <= CROSS
    painter.setPen(
        QPen(QColor(colour if hollow or badge else base), 1.5 if hollow or shape == CROSS else 0.8)
    )
    painter.setBrush(Qt.BrushStyle.NoBrush if badge else QColor(base if hollow else colour))
    if shape == CROSS:
        painter.drawLines(
            [QLineF(-radius, -radius, radius, radius), QLineF(-radius, radius, radius, -radius)]
        )
    elif shape == WHISKERS:
        for end in (-radius, radius):
            painter.drawLines([QLineF(end / 2, 0, end, 0), QLineF(end, -3, end, 3)])
    elif shape == FRAME:
        painter.drawRect(QRectF(-radius, -radius, 2 * radius, 2 * radius))
    else:
        painter.drawPath(theme.marker(max(shape, 0), radius))


def badge_radius(shape: int, radius: float) -> float:
    """The size of a badge on a marker of this radius."""
    return radius + {CROSS: 1, WHISKERS: 4.5}.get(shape, 3)


class Legend(pg.GraphicsWidget):
    def __init__(self) -> None:
        super().__init__()
        self._entries: Sequence[Entry] = ()
        self._placed: list[tuple[Entry, str, QPointF]] = []
        self._colours = theme.LIGHT
        self._hints = True
        self._font = QFont(QApplication.font())
        self._font.setPixelSize(11)  # in pixels, so that it is the same on any device that it is exported to
        self.geometryChanged.connect(self._place)

    def show_entries(self, entries: Sequence[Entry], colours: theme.Colours) -> None:
        if (entries, colours) != (self._entries, self._colours):
            self._entries, self._colours = entries, colours
            self._place()
            self.update()

    def show_hints(self, shown: bool) -> None:
        self._hints = shown
        self._place()

    def _place(self) -> None:
        metrics, x, line, width = QFontMetricsF(self._font), 6.0, 0, max(self.size().width(), 100)
        self._placed = []
        for entry in self._entries:
            if not (entry.colour or entry.caption or self._hints):
                continue
            lead = _SAMPLE if entry.colour else 0
            text = metrics.elidedText(
                entry.text, Qt.TextElideMode.ElideRight, min(width - 30, 170 if lead else width)
            )
            needed = lead + metrics.horizontalAdvance(text)
            if x + needed > width and self._placed:
                x, line = 6.0, line + 1
            self._placed.append((entry, text, QPointF(x, (line + 0.5) * _LINE)))
            x += needed + 10
        self.setFixedHeight((line + 1) * _LINE if self._placed else 0)

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setFont(self._font)
        base = self._colours.base
        for entry, text, at in self._placed:
            painter.save()
            painter.translate(at + QPointF(8, 0))
            if entry.line is not None:
                painter.setPen(QPen(QColor(entry.colour), 1.5, entry.line))
                painter.drawLine(QPointF(-8, 0), QPointF(8, 0))
            elif entry.shape == PATCH:
                painter.fillRect(QRectF(-7, -5, 14, 10), theme.faded(entry.colour, 0.3))
            elif entry.shape in (WHISKERS, FRAME):
                draw_mark(painter, 0, entry.colour, 3, True, base)
                draw_mark(painter, entry.shape, self._colours.text, badge_radius(entry.shape, 3), False, base)
            elif entry.shape is not None:
                draw_mark(
                    painter, entry.shape, entry.colour, 6 if entry.shape == RING else 4, entry.hollow, base
                )
            painter.setPen(QColor(self._colours.text if entry.colour else self._colours.muted))
            painter.drawText(QPointF(_SAMPLE - 8 if entry.colour else -8, 4), text)
            painter.restore()
