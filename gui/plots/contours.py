"""A boundary, its margins and its two sides, in the plane of two features."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from engine.core.arrays import Floats
from engine.core.boundaries import Boundary, Expansion, Plane
from engine.core.monitor import SILENT, Monitor
from engine.core.recipe import Recipe
from engine.core.triangles import Triangles
from gui import theme
from gui.plots.cloud import PixelItem

Window = tuple[tuple[float, float], tuple[float, float]]


@dataclass(frozen=True, eq=False)
class Slice:
    """Two features vary, and the others are held at `anchor`."""

    anchor: Floats
    axes: tuple[int, int]
    recipe: Recipe | None = None

    def points(self, x: Floats, y: Floats) -> Floats:
        points = np.tile(self.anchor, (x.size, 1))
        points[:, self.axes[1]], points[:, self.axes[0]] = y.ravel(), x.ravel()
        return points if self.recipe is None else self.recipe.apply(Triangles.crisp(points)).mode


@dataclass(frozen=True, eq=False)
class Field:
    """Scores (len(y), len(x)) on a grid."""

    x: Floats
    y: Floats
    values: Floats


def field_of(boundary: Boundary, where: Slice, window: Window, monitor: Monitor = SILENT) -> Field:
    """Real work for a curved boundary: the grid gets coarser as its support vectors get more."""
    if isinstance(boundary, Expansion):
        side = int(
            np.clip(np.sqrt(1.5e8 / (boundary.vectors.size + 12 * len(boundary.vectors) + 1)), 48, 120)
        )
        x, y = (np.linspace(*span, side) for span in window)
        return Field(x, y, boundary.values(where.points(*np.meshgrid(x, y)), monitor).reshape(side, side))
    side = 48 if where.recipe is not None and where.recipe.steps else 2
    x, y = (np.linspace(*span, side) for span in window)
    return Field(x, y, boundary.values(where.points(*np.meshgrid(x, y))).reshape(side, side))


def contour(field: Field, level: float) -> Floats:
    """Segments (n, 2 ends, xy) where the field has this level, by marching squares."""
    values = field.values - level
    corners = np.stack([values[:-1, :-1], values[:-1, 1:], values[1:, 1:], values[1:, :-1]], axis=-1)
    following = np.roll(corners, -1, axis=-1)
    row, column, edge = np.nonzero((corners > 0) != (following > 0))
    here, there = corners[row, column, edge], following[row, column, edge]
    along = here / (here - there)
    right = column + np.array([0, 1, 1, 0])[edge] + along * np.array([1, 0, -1, 0])[edge]
    up = row + np.array([0, 0, 1, 1])[edge] + along * np.array([0, 1, 0, -1])[edge]
    x, y = np.interp(right, np.arange(len(field.x)), field.x), np.interp(up, np.arange(len(field.y)), field.y)
    return np.column_stack([x, y]).reshape(-1, 2, 2)


def chains(segments: Floats) -> list[Floats]:
    """The segments joined into lines, so that dashes run on from one to the next."""
    ends = segments.reshape(-1, 2)
    if not len(ends):
        return []
    cells = ((ends - ends.min(axis=0)) / (np.ptp(ends, axis=0) + 1e-300) * 1e8 + 0.37).astype(np.int64) @ (
        1,
        2**30,
    )
    order = np.argsort(cells)
    meet = np.flatnonzero(cells[order][1:] == cells[order][:-1])
    partner = np.full(len(ends), -1)
    partner[order[meet]], partner[order[meet + 1]] = order[meet + 1], order[meet]
    links, drawn, lines = partner.tolist(), [False] * len(segments), []
    for end in np.argsort(partner >= 0, kind="stable").tolist():
        line = [end]
        while end >= 0 and not drawn[end // 2]:
            drawn[end // 2] = True
            line.append(end ^ 1)
            end = links[end ^ 1]
        if len(line) > 1:
            lines.append(ends[line])
    return lines


@dataclass(frozen=True, eq=False)
class Stroke:
    """A line along one level of a boundary's score."""

    boundary: Boundary
    level: float
    colour: str
    width: float
    style: Qt.PenStyle


class Contours(PixelItem):
    """A plane is drawn straight from its equation. A curve needs its `fields` entry."""

    def __init__(self) -> None:
        super().__init__()
        self.where: Slice | None = None
        self.strokes: list[Stroke] = []
        self.fields: dict[Boundary, Field] = {}

    def field(self, boundary: Boundary) -> Field | None:
        if isinstance(boundary, Plane) and self.where is not None:
            return field_of(boundary, self.where, self.getViewBox().viewRange())
        return self.fields.get(boundary)

    def paint_pixels(self, painter: QPainter) -> None:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for stroke in self.strokes:
            field = self.field(stroke.boundary)
            painter.setPen(QPen(QColor(stroke.colour), stroke.width, stroke.style))
            for line in chains(contour(field, stroke.level)) if field else ():
                x, y = self.across(line[:, 0]).clip(-2e4, 2e4), self.down(line[:, 1]).clip(-2e4, 2e4)
                painter.drawPolyline(pg.functions.arrayToQPolygonF(x, y))


class Sides(PixelItem):
    """A faint wash of each class's colour on its side of the first stroke's boundary."""

    def __init__(self, contours: Contours) -> None:
        super().__init__()
        self._contours = contours
        self.inks = ("#000000", "#000000")

    def paint_pixels(self, painter: QPainter) -> None:
        strokes, area = self._contours.strokes, self.area
        field = self._contours.field(strokes[0].boundary) if strokes else None
        if field is None:
            return
        x, y = self.across(field.x), self.down(field.y)
        columns, rows = (
            np.arange(area.left() + 1, area.right(), 3),
            np.arange(area.top() + 1, area.bottom(), 3),
        )
        values = _resample(_resample(field.values, x, columns).T[:, ::-1], y[::-1], rows).T
        inks = np.array([theme.faded(ink, 0.07).rgba() for ink in self.inks] + [0], dtype=np.uint32)
        pixels = np.ascontiguousarray(inks[np.where(np.isnan(values), 2, values < 0)])
        image = QImage(pixels.data, len(columns), len(rows), QImage.Format.Format_ARGB32)
        painter.drawImage(QRectF(area.left(), area.top(), 3 * len(columns), 3 * len(rows)), image)


def _resample(values: Floats, known: Floats, wanted: Floats) -> Floats:
    """Linear interpolation along the last axis, with NaN outside."""
    place = np.interp(wanted, known, np.arange(len(known)))
    left = np.minimum(place.astype(int), len(known) - 2)
    share = np.where((wanted < known[0] - 1) | (wanted > known[-1] + 1), np.nan, place - left)
    return values[:, left] * (1 - share) + values[:, left + 1] * share
