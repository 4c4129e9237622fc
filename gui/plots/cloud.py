"""The samples of a plot as one item, drawn in as much detail as their number allows."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from engine.core.arrays import Bools, Floats, Ints
from engine.core.triangles import Triangles
from gui import theme
from gui.plots.items import PixelItem, is_exporting
from gui.plots.legend import badge_radius, draw_mark

MOST_MARKERS = 1000
_MOST_SHAPES = 700
_TURNS = 16
_DOTS = (
    ((0, 0), (1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)),
    ((0, 0), (0, 1), (-1, 1), (1, 1), (0, -1), (-1, 0), (1, 0), (-2, 1), (2, 1)),
)


@dataclass(frozen=True, eq=False)
class Readings:
    """Where a mark stands for several rows of the table: each row's key, and its mark."""

    keys: Ints
    marks: Ints


@dataclass(frozen=True, eq=False)
class Points:
    """Rows to draw, with uncertainty as boxes and their α-`cut`, as `triangles` along x, or as error `bars`.

    `badges` says which marks carry each of the legend's extra shapes, such as `RING`.
    """

    x: Triangles
    y: Triangles
    classes: Ints
    keys: Ints
    cut: float | None = None
    triangles: bool = False
    bars: bool = False
    hollow: Bools | None = None
    badges: Mapping[int, Bools] = field(default_factory=dict)
    sizes: Floats | None = None
    readings: Readings | None = None

    def marks_of(self, keys: Ints) -> Ints:
        """The marks that stand for any of these rows of the table."""
        if self.readings is None:
            return np.flatnonzero(np.isin(self.keys, keys))
        return np.unique(self.readings.marks[np.isin(self.readings.keys, keys)])

    def keys_of(self, marks: Ints) -> Ints:
        """The rows of the table that these marks stand for."""
        if self.readings is None:
            return self.keys[marks]
        return self.readings.keys[np.isin(self.readings.marks, marks)]


def _ink_codes(points: Points, rows: Ints) -> Ints:
    """The class whose colour each dot takes. A dot is too small to be hollow, so it is grey instead."""
    if points.hollow is None:
        return points.classes[rows]
    return np.where(points.hollow[rows], -1, points.classes[rows])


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
        if len(rows) > MOST_MARKERS and is_exporting(self):
            self._paint_round_dots(painter, points, rows, x, y)
        elif len(rows) > MOST_MARKERS:
            self._paint_dots(painter, points, rows, x, y)
        else:
            if len(rows) <= _MOST_SHAPES and not (points.x.shared and points.y.shared):
                self._paint_uncertainty(painter, points, rows)
            self._paint_markers(painter, points, rows, x, y, radius)
        if not is_exporting(self):
            self._paint_selection(painter, self.selected[inside[self.selected]], x, y, radius)

    def _paint_selection(self, painter: QPainter, chosen: Ints, x: Floats, y: Floats, radius: float) -> None:
        chosen = chosen[:: 1 + len(chosen) // MOST_MARKERS]
        painter.setPen(QPen(QColor(self.colours.accent), 2))
        painter.setBrush(theme.faded(self.colours.accent, 0.2))
        for row in chosen:
            painter.drawEllipse(QPointF(x[row], y[row]), radius + 5, radius + 5)

    def _paint_dots(self, painter: QPainter, points: Points, rows: Ints, x: Floats, y: Floats) -> None:
        """Many rows become a picture, made by numpy."""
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
        ink = inks[_ink_codes(points, rows)]
        pixels = np.zeros(width * height, dtype=np.uint32)
        shapes = np.array(_DOTS) @ (1, width)
        pixels[places[:, None] + shapes[:, : 9 if len(rows) < 20_000 else 3][classes % 2]] = ink[:, None]
        image = QImage(pixels.data, width, height, QImage.Format.Format_ARGB32_Premultiplied)
        painter.drawImage(QPointF(area.left() - border, area.top() - border), image)

    def _paint_round_dots(self, painter: QPainter, points: Points, rows: Ints, x: Floats, y: Floats) -> None:
        """Many rows as shapes, which stay sharp in a file. Of those on one pixel only the last is seen."""
        rows = rows[::-1]
        _, seen = np.unique(x[rows].round() + 1j * y[rows].round(), return_index=True)
        rows = np.sort(rows[seen])
        inks = _ink_codes(points, rows)
        width = 3 if len(rows) < 20_000 else 1.6
        # In turns, so that no class covers the others.
        for turn in range(_TURNS):
            some, their_inks = rows[turn::_TURNS], inks[turn::_TURNS]
            for code in np.unique(their_inks):
                own = some[their_inks == code]
                painter.setPen(QPen(QColor(self.colours.of_class(code)), width, c=Qt.PenCapStyle.RoundCap))
                painter.drawPoints(pg.functions.arrayToQPolygonF(x[own], y[own]))

    def _paint_uncertainty(self, painter: QPainter, points: Points, rows: Ints) -> None:
        density = min(1.0, 6 / np.sqrt(len(rows) + 1))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, points.triangles or is_exporting(self))
        for code in np.unique(points.classes[rows]):
            own, colour = rows[points.classes[rows] == code], self.colours.of_class(code)
            x, y = points.x[own], points.y[own]
            if points.triangles:
                height = float(np.clip(self.area.height() / (len(rows) + 1) * 2, 7, 20))
                # Wide triangles lie many deep, and must not add up to solid ink that hides the marks.
                widths = np.minimum(self.across(x.high) - self.across(x.low), self.area.width())
                depth = len(rows) * widths.mean() * height / max(self.area.width() * self.area.height(), 1)
                opacity = np.clip(0.2 / max(depth, 1e-9), 0.02, 0.3 * max(density, 0.6))
                self._paint_triangles(painter, x, y.mode, height, theme.faded(colour, float(opacity)))
            elif points.bars:
                self._paint_bars(painter, x, y, theme.faded(colour, 0.55 * max(density, 0.5)))
            else:
                painter.setPen(QPen(theme.faded(colour, 0.3 * max(density, 0.6)), 1))
                self._paint_boxes(painter, x.cut(1), y.cut(1), theme.faded(colour, 0.02 * density))
                if points.cut is not None:
                    painter.setPen(Qt.PenStyle.NoPen)
                    fill = theme.faded(colour, 0.075 * density)
                    self._paint_boxes(painter, x.cut(points.cut), y.cut(points.cut), fill)
        painter.restore()

    def _paint_triangles(
        self, painter: QPainter, x: Triangles, y: Floats, height: float, ink: QColor
    ) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ink)
        corners = (self.across(part).clip(-1e5, 1e5) for part in (x.low, x.mode, x.high))
        for low, mode, high, level in zip(*corners, self.down(y) + height / 2, strict=True):
            painter.drawConvexPolygon(
                QPolygonF([QPointF(low, level), QPointF(mode, level - height), QPointF(high, level)])
            )

    def _paint_bars(self, painter: QPainter, x: Triangles, y: Triangles, ink: QColor) -> None:
        painter.setPen(QPen(ink, 1))
        left, middle, right = (self.across(part).clip(-50, 1e4) for part in (x.low, x.mode, x.high))
        bottom, level, top = (self.down(part).clip(-50, 1e4) for part in (y.low, y.mode, y.high))
        for ends in ((left, level, right, level), (middle, bottom, middle, top)):
            lines = [QLineF(*each) for each in np.column_stack(ends).tolist()]
            # Qt writes a line of no length as a broken path in a PDF.
            painter.drawLines([line for line in lines if line.length() > 0.1])

    def _paint_boxes(
        self, painter: QPainter, xs: tuple[Floats, Floats], ys: tuple[Floats, Floats], fill: QColor
    ) -> None:
        left, right = (self.across(side).clip(-50, 1e4) for side in xs)
        bottom, top = (self.down(side).clip(-50, 1e4) for side in ys)
        painter.setBrush(fill)
        # One by one: in a PDF, rectangles that are drawn together cancel where they overlap.
        for each in np.column_stack([left, top, right - left, bottom - top]).tolist():
            painter.drawRect(QRectF(*each))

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
        for shape, marked in points.badges.items():
            own = rows[marked[rows]]
            self._stamp(
                painter, x[own], y[own], (shape, self.colours.text, badge_radius(shape, radius), False)
            )

    def _stamp(self, painter: QPainter, x: Floats, y: Floats, look: tuple[int, str, float, bool]) -> None:
        """On screen a marker is drawn once and copied. In a file each is its own shape."""
        if is_exporting(self):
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
