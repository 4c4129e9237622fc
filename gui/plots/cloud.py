"""The samples of a plot as one item, drawn in as much detail as their number allows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from engine.core.arrays import Bools, Floats, Ints
from engine.core.triangles import Triangles
from gui import theme
from gui.plots.legend import CROSS, RING, draw_mark

MOST_MARKERS = 1000
_MOST_SHAPES = 700
_DOTS = (
    ((0, 0), (1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)),
    ((0, 0), (0, 1), (-1, 1), (1, 1), (0, -1), (-1, 0), (1, 0), (-2, 1), (2, 1)),
)


@dataclass(frozen=True, eq=False)
class Points:
    """Rows to draw, with uncertainty as boxes and their α-`cut`, or else as `triangles` along x."""

    x: Triangles
    y: Triangles
    classes: Ints
    keys: Ints
    cut: float | None = None
    triangles: bool = False
    hollow: Bools | None = None
    ringed: Bools | None = None
    crossed: Bools | None = None
    sizes: Floats | None = None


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
        self.area = area = box.mapRectToScene(box.rect())
        self._origin, self._scale = (
            (left, top),
            (area.width() / (right - left), area.height() / (bottom - top)),
        )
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


class Cloud(PixelItem):
    def __init__(self) -> None:
        super().__init__()
        self.points: Points | None = None
        self.selected = np.arange(0)
        self.colours = theme.LIGHT

    def paint_pixels(self, painter: QPainter) -> None:
        points, area = self.points, self.area
        if points is None:
            return
        x, y = self.across(points.x.mode), self.down(points.y.mode)
        inside = (
            (x > area.left() - 8) & (x < area.right() + 8) & (y > area.top() - 8) & (y < area.bottom() + 8)
        )
        rows = np.flatnonzero(inside)
        radius = float(np.clip(np.sqrt(area.width() * area.height() / (len(rows) + 1)) / 8, 2.5, 4.5))
        if len(rows) > MOST_MARKERS:
            self._paint_dots(painter, points, rows, x, y)
        else:
            if len(rows) <= _MOST_SHAPES and not (points.x.shared and points.y.shared):
                self._paint_uncertainty(painter, points, rows)
            self._paint_markers(painter, points, rows, x, y, radius)
        chosen = self.selected[inside[self.selected]]
        chosen = chosen[:: 1 + len(chosen) // MOST_MARKERS]
        painter.setPen(QPen(QColor(self.colours.accent), 2))
        painter.setBrush(theme.faded(self.colours.accent, 0.2))
        for row in chosen:
            painter.drawEllipse(QPointF(x[row], y[row]), radius + 5, radius + 5)

    def _paint_dots(self, painter: QPainter, points: Points, rows: Ints, x: Floats, y: Floats) -> None:
        """Many rows become a picture, made by numpy. Undecided ones are grey."""
        area, border = self.area, 12
        width, height = int(area.width()) + 2 * border, int(area.height()) + 2 * border
        places = (y[rows] + (border - area.top())).astype(np.int64) * width + (
            x[rows] + (border - area.left())
        ).astype(np.int64)
        classes = points.classes[rows]
        inks = np.array(
            [QColor(self.colours.of_class(code)).rgba() for code in (*range(classes.max() + 1), -1)],
            dtype=np.uint32,
        )
        ink = inks[classes if points.hollow is None else np.where(points.hollow[rows], -1, classes)]
        pixels = np.zeros(width * height, dtype=np.uint32)
        shapes = np.array(_DOTS) @ (1, width)
        pixels[places[:, None] + shapes[:, : 9 if len(rows) < 20_000 else 3][classes % 2]] = ink[:, None]
        image = QImage(pixels.data, width, height, QImage.Format.Format_ARGB32_Premultiplied)
        painter.drawImage(QPointF(area.left() - border, area.top() - border), image)

    def _paint_uncertainty(self, painter: QPainter, points: Points, rows: Ints) -> None:
        x, y = points.x[rows], points.y[rows]
        density = min(1.0, 6 / np.sqrt(len(rows) + 1))
        boxes = [((x.low, x.high), (y.low, y.high), 0.02, 0.3)]
        if points.cut is not None:
            boxes.append((x.cut(points.cut), y.cut(points.cut), 0.075, 0.0))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, points.triangles)
        for code in np.unique(points.classes[rows]):
            own, colour = points.classes[rows] == code, self.colours.of_class(code)
            if points.triangles:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.faded(colour, 0.3 * max(density, 0.6)))
                height = float(np.clip(self.area.height() / (len(rows) + 1) * 2, 7, 20))
                corners = (self.across(part[own]).clip(-1e5, 1e5) for part in (x.low, x.mode, x.high))
                for a, b, c, level in zip(*corners, self.down(y.mode[own]) + height / 2, strict=True):
                    painter.drawConvexPolygon(
                        QPolygonF([QPointF(a, level), QPointF(b, level - height), QPointF(c, level)])
                    )
                continue
            for xs, ys, fill, edge in boxes:
                left, right = (self.across(side[own]).clip(-50, 1e4) for side in xs)
                bottom, top = (self.down(side[own]).clip(-50, 1e4) for side in ys)
                painter.setPen(QPen(theme.faded(colour, edge * max(density, 0.6)), 1))
                painter.setBrush(theme.faded(colour, fill * density))
                # One by one: in a PDF, rectangles that are drawn together cancel where they overlap.
                for each in np.column_stack([left, top, right - left, bottom - top]).tolist():
                    painter.drawRect(QRectF(*each))
        painter.restore()

    def _paint_markers(
        self, painter: QPainter, points: Points, rows: Ints, x: Floats, y: Floats, radius: float
    ) -> None:
        hollow = np.zeros(len(rows), dtype=bool) if points.hollow is None else points.hollow[rows]
        steps = (
            np.full(len(rows), 4)
            if points.sizes is None
            else (np.nan_to_num(points.sizes[rows], nan=1) * 4).round().astype(int)
        )
        kinds = np.column_stack([hollow, steps, points.classes[rows]])
        for is_hollow, step, code in np.unique(kinds, axis=0).tolist():
            size = radius * (1 if points.sizes is None else 0.55 + 0.17 * step)
            own = rows[(kinds == (is_hollow, step, code)).all(axis=1)]
            self._stamp(painter, x[own], y[own], (code, self.colours.of_class(code), size, bool(is_hollow)))
        for marked, shape, size in ((points.ringed, RING, radius + 3), (points.crossed, CROSS, radius + 1)):
            if marked is not None:
                own = rows[marked[rows]]
                self._stamp(painter, x[own], y[own], (shape, self.colours.text, size, False))

    def _stamp(self, painter: QPainter, x: Floats, y: Floats, look: tuple[int, str, float, bool]) -> None:
        """On screen a marker is drawn once and copied. In a vector file each is its own shape."""
        if painter.paintEngine().type() != painter.paintEngine().Type.Raster:
            for at in zip(x, y, strict=True):
                painter.translate(*at)
                draw_mark(painter, *look, self.colours.base)
                painter.translate(-at[0], -at[1])
            return
        ratio = max(abs(painter.deviceTransform().m11()), 1)
        sprite = QImage(int(24 * ratio), int(24 * ratio), QImage.Format.Format_ARGB32_Premultiplied)
        sprite.setDevicePixelRatio(ratio)
        sprite.fill(0)
        with QPainter(sprite) as stamper:
            stamper.setRenderHint(QPainter.RenderHint.Antialiasing)
            stamper.translate(12, 12)
            draw_mark(stamper, *look, self.colours.base)
        for at in zip((x - 12).tolist(), (y - 12).tolist(), strict=True):
            painter.drawImage(QPointF(*at), sprite)
