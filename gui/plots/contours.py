"""Painting the shapes of a decision plot: areas under the samples, and lines over them."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen

from engine.core.arrays import Bools, Floats
from gui import theme
from gui.plots.decision_shapes import Outlines, Shapes, Stroke
from gui.plots.figure import DASH_DOT, DASHED, DOTTED, SOLID
from gui.plots.items import PixelItem
from gui.plots.legend import Entry


@dataclass(frozen=True)
class _Style:
    """`ink` names one of the theme's colours."""

    title: str
    ink: str
    width: float
    dashes: Qt.PenStyle = SOLID
    opacity: float = 1.0


_STYLES = {
    Stroke.PARTICLE: _Style("Particle: one trial", "accent", 1, opacity=0.55),
    Stroke.MARGIN: _Style("Margin", "muted", 1, DASHED),
    Stroke.GUIDE: _Style("Class hyperplanes", "muted", 1.5, DOTTED),
    Stroke.THRESHOLD: _Style("Threshold", "warning", 1.5, DASH_DOT),
    Stroke.BOUNDARY: _Style("Boundary", "text", 1.8),
}


def stroke_entry(stroke: Stroke, colours: theme.Colours) -> Entry:
    style = _STYLES[stroke]
    return Entry(style.title, getattr(colours, style.ink), line=style.dashes)


class _ShapeItem(PixelItem):
    shapes = Shapes()
    colours = theme.LIGHT

    def within_view(self, outline: Floats) -> tuple[Floats, Bools]:
        """The outline in pixels, pressed into the view, and which of its segments lie wholly outside.

        Painters clip, but some readers of SVG do not.
        """
        pixels = np.column_stack([self.across(outline[:, 0]), self.down(outline[:, 1])])
        pressed = pixels.clip(self.area.topLeft().toTuple(), self.area.bottomRight().toTuple())
        beyond = np.sign(pixels - pressed)
        return pressed, (beyond[1:] * beyond[:-1] > 0).any(axis=1)


class Areas(_ShapeItem):
    def paint_pixels(self, painter: QPainter) -> None:
        for code, outlines in self.shapes.sides.items():
            painter.fillPath(self._path(outlines), theme.faded(self.colours.of_class(code), 0.07))
        painter.fillPath(self._path(self.shapes.band), theme.faded(self.colours.muted, 0.14))

    def _path(self, outlines: Outlines) -> QPainterPath:
        path = QPainterPath()
        for outline in outlines:
            path.addPolygon(pg.functions.arrayToQPolygonF(*self.within_view(outline)[0].T))
            path.closeSubpath()
        return path


class Lines(_ShapeItem):
    def paint_pixels(self, painter: QPainter) -> None:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for stroke, style in _STYLES.items():
            ink = theme.faded(getattr(self.colours, style.ink), style.opacity)
            painter.setPen(QPen(ink, style.width, style.dashes))
            for line in self.shapes.strokes.get(stroke, ()):
                pixels, outside = self.within_view(line)
                for piece in np.split(pixels, np.flatnonzero(outside) + 1):
                    if len(piece) > 1:
                        painter.drawPolyline(pg.functions.arrayToQPolygonF(*piece.T))
