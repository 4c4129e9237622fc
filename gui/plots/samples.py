"""Plots of samples that can be hovered over and picked."""

import html
from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPen
from PySide6.QtWidgets import QApplication, QRubberBand, QToolTip

from engine.core.arrays import Floats, Ints
from engine.core.triangles import Triangles
from gui.plots.cloud import Cloud, Points
from gui.plots.figure import DragBox, Figure, extent
from gui.plots.items import PixelItem

NEAR_PIXELS = 12
MOST_NAMED_BANDS = 30
_MOST_SORTED = 10_000  # more cover each other in any order
_FEW_MARKS = 50


def _held(modifier: Qt.KeyboardModifier) -> bool:
    return bool(QApplication.keyboardModifiers() & modifier)


def scattered(values: Floats, bands: Ints) -> Floats:
    """An offset from −0.5 to 0.5 for each value, so that neighbours within a band do not cover each other."""
    golden_steps = (np.arange(len(values)) * 0.618034 + 0.5) % 1 - 0.5
    if len(values) > _MOST_SORTED:
        return golden_steps
    offsets = np.empty(len(values))
    offsets[np.lexsort((values, bands))] = golden_steps
    return offsets


def bands_of(codes: Ints) -> tuple[list[int], Ints]:
    """The codes that occur, with a negative one last, and each row's place among them."""
    present = np.flatnonzero(np.bincount(codes + 1)) - 1
    present = np.concatenate([present[present >= 0], present[present < 0]])
    places = np.zeros(present.max(initial=0) + 2, dtype=np.int64)
    places[present] = np.arange(len(present))
    return present.tolist(), places[codes]


class _Dividers(PixelItem):
    """Faint lines between `count` bands."""

    count = 0
    ink = ""

    def paint_pixels(self, painter: QPainter) -> None:
        painter.setPen(QPen(QColor(self.ink), 1))
        for level in self.down(np.arange(1, self.count) - 0.5).round() + 0.5:
            painter.drawLine(QLineF(self.area.left(), level, self.area.right(), level))


class PickingPlot(Figure):
    """`picked` carries the keys that should now be selected. `details` words a hovered sample."""

    picked = Signal(object)

    def __init__(self, title: str) -> None:
        super().__init__(title, DragBox())
        self.details: Callable[[int], str] | None = None
        self._selection = np.arange(0)
        self.box.clicked.connect(self._click)

    def select(self, keys: Ints) -> None:
        self._selection = keys

    def sample_at(self, position: QPointF) -> int | None:
        raise NotImplementedError

    def keys_of(self, places: Ints) -> Ints:
        raise NotImplementedError

    def _click(self, position: QPointF, double: bool) -> None:
        if double:
            self.double_click(position)
            return
        place = self.sample_at(position)
        keys = np.arange(0) if place is None else self.keys_of(np.array([place]))
        adding = _held(Qt.KeyboardModifier.ControlModifier)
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


class SamplePlot(PickingPlot):
    """Samples as marks. A drag with Shift held selects those in a box."""

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.cloud = Cloud()
        self.cloud.setZValue(1)
        self.plot.addItem(self.cloud)
        self._dividers = _Dividers()
        self.plot.addItem(self._dividers)
        self._band = QRubberBand(QRubberBand.Shape.Rectangle, self.viewport())
        self._corner: QPointF | None = None
        self.box.grab = self._start_box
        self.box.dragged.connect(self._drag_box)

    def show_points(self, points: Points, reframe: bool = True) -> None:
        self.cloud.points, self.cloud.colours = points, self.colours
        self._dividers.ink = self.colours.line
        self.select(self._selection)
        if reframe:
            self.frame(range_to_show(points.x), range_to_show(points.y))

    def select(self, keys: Ints) -> None:
        super().select(keys)
        if self.cloud.points is not None:
            self.cloud.selected = self.cloud.points.marks_of(keys)
        self.cloud.update()

    def sample_at(self, position: QPointF) -> int | None:
        points = self.cloud.points
        if points is None or not len(points.keys):
            return None
        distances = self.pixel_distances(points.x.mode, points.y.mode, position)
        return int(distances.argmin()) if distances.min() < NEAR_PIXELS**2 else None

    def keys_of(self, places: Ints) -> Ints:
        return np.arange(0) if self.cloud.points is None else self.cloud.points.keys_of(places)

    def name_bands(self, names: Sequence[str], codes: Ints) -> int:
        """Label the upright axis with the bands of `bands_of`, and say how many there are."""
        titles = [names[code] if code >= 0 else "No class" for code in bands_of(codes)[0]]
        self.name_ticks("left", titles if len(titles) <= MOST_NAMED_BANDS else ())
        self._dividers.count = len(titles) if len(titles) <= MOST_NAMED_BANDS else 0
        return len(titles)

    def drop_bands(self) -> None:
        self._dividers.count = 0

    def _start_box(self, position: QPointF) -> bool:
        self._corner = QPointF(position) if _held(Qt.KeyboardModifier.ShiftModifier) else None
        return self._corner is not None

    def _drag_box(self, position: QPointF, finished: bool) -> None:
        points = self.cloud.points
        if self._corner is None or points is None:
            return
        area = QRectF(self._corner, position).normalized()
        self._band.setGeometry(self.mapFromScene(area).boundingRect())
        self._band.setVisible(not finished)
        if finished:
            box, x, y = self.box.mapSceneToView(area).boundingRect(), points.x.mode, points.y.mode
            inside = (x >= box.left()) & (x <= box.right()) & (y >= box.top()) & (y <= box.bottom())
            self.picked.emit(self.keys_of(np.flatnonzero(inside)))


def range_to_show(cells: Triangles) -> tuple[float, float]:
    """Every mark, and its uncertainty as far as that leaves the marks two thirds of the view."""
    least, greatest = extent(cells.mode, cells.mode)
    low, high = extent(cells.low, cells.high)
    reach = (greatest - least) / 4
    return (max(low, least - reach), min(high, greatest + reach)) if len(cells) > _FEW_MARKS else (low, high)
