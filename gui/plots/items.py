"""Items that look the same on the screen and at any size in a file.

pyqtgraph's own lines and dots are measured in the device's pixels, so they would shrink to hairs in print.
"""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPainter, QPen

from engine.core.arrays import Floats
from gui import theme
from gui.plots.legend import RING, draw_mark


def is_exporting(item: pg.GraphicsItem) -> bool:
    return item._exportOpts is not False


class PixelItem(pg.GraphicsObject):
    """An item that fills the view and paints in the scene's own pixels, whatever the data's units."""

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def dataBounds(self, *_: Any, **__: Any) -> None:
        return None

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: Any) -> None:
        box = self.getViewBox()
        (left, right), (bottom, top) = box.viewRange()
        if box.yInverted():
            bottom, top = top, bottom
        self.area = area = box.mapRectToScene(box.rect())
        self._origin = (left, top)
        self._scale = (area.width() / (right - left), area.height() / (bottom - top))
        inverse, invertible = box.childGroup.sceneTransform().inverted()
        if invertible:
            painter.setTransform(inverse, True)
            self.paint_pixels(painter)

    def across(self, x: Floats) -> Floats:
        return (x - self._origin[0]) * self._scale[0] + self.area.left()

    def down(self, y: Floats) -> Floats:
        return (y - self._origin[1]) * self._scale[1] + self.area.top()

    def paint_pixels(self, painter: QPainter) -> None:
        raise NotImplementedError


class Line(pg.PlotCurveItem):
    on_paper = True

    def paint(self, painter: QPainter, *options: Any) -> None:
        if not is_exporting(self):
            super().paint(painter, *options)
            return
        if not self.on_paper:
            return
        to_scene = self.sceneTransform()
        painter.setTransform(to_scene.inverted()[0], True)
        path, style = to_scene.map(self.getPath()), QPen(self.opts["pen"])
        if self.opts["fillLevel"] is not None:
            painter.fillPath(to_scene.map(self._getFillPath()), self.opts["brush"])
        style.setWidthF(style.widthF() / QGuiApplication.primaryScreen().devicePixelRatio())
        style.setCosmetic(False)
        style.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.strokePath(path, style)


class Band(PixelItem):
    """The area between two lines."""

    def __init__(self, x: Floats, low: Floats, high: Floats, ink: QColor) -> None:
        super().__init__()
        self._x, self._y, self._ink = np.concatenate([x, x[::-1]]), np.concatenate([low, high[::-1]]), ink

    def paint_pixels(self, painter: QPainter) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self._ink)
        painter.drawPolygon(pg.functions.arrayToQPolygonF(self.across(self._x), self.down(self._y)))


class Dots(PixelItem):
    """A few markers of one look. They take no clicks, so a click on one reaches the plot under it."""

    def __init__(self, colour: Any, size: float, shape: int, hollow: bool) -> None:
        super().__init__()
        self._colour, self._radius, self._shape, self._hollow = colour, size / 2, shape, hollow
        self._x = self._y = np.zeros(0)

    def move_to(self, x: Any, y: Any) -> None:
        self._x, self._y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
        self.update()

    def paint_pixels(self, painter: QPainter) -> None:
        known = np.isfinite(self._x) & np.isfinite(self._y)
        outline = theme.marker(self._shape, self._radius)
        for x, y in zip(self.across(self._x[known]), self.down(self._y[known]), strict=True):
            painter.translate(QPointF(x, y))
            if self._hollow:
                draw_mark(painter, RING, self._colour, self._radius, True, self._colour)
            else:
                painter.fillPath(outline, pg.mkBrush(self._colour))
            painter.translate(QPointF(-x, -y))
