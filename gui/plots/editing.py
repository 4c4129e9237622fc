"""Plots on which the data is edited by dragging."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, Signal

from gui import theme
from gui.plots.cloud import Points
from gui.plots.figure import DragBox, Figure, pen
from gui.plots.legend import Entry
from gui.plots.samples import SamplePlot


def _tidy(value: float, pixel: float) -> float:
    """Rounded to what one pixel can express."""
    return round(value, -int(np.floor(np.log10(pixel))))


class TrianglePlot(Figure):
    """One cell's triangle. Dragging a corner gives `edited(low, mode, high)` when it is let go."""

    edited = Signal(float, float, float)

    def __init__(self) -> None:
        super().__init__("Triangle of the selected cell", DragBox())
        self.corners: list[float] | None = None
        self._held = 0
        self.plot.hideAxis("left")
        self.box.setMouseEnabled(y=False)
        self.box.grab = self._grab
        self.box.dragged.connect(self._drag)

    def show_cell(self, name: str, corners: list[float] | None, usual_width: float) -> None:
        self.corners = corners
        self.label_axes(name, "")
        self.plot.hideAxis("left")
        if corners:
            spare = (corners[2] - corners[0]) * 0.6 or usual_width
            self.frame((corners[0] - spare, corners[2] + spare), (-0.1, 1.1))
        self.redraw()

    def draw(self) -> None:
        self.plot.clear()
        self.plot.hideAxis("left")
        self.plot.showAxis("bottom", self.corners is not None)
        if self.corners is None:
            self.describe([Entry("Select a number to drag its triangle.")])
            return
        accent = self.colours.accent
        self.line(self.corners, (0, 1, 0), pen(accent, 2), fillLevel=0, brush=theme.faded(accent, 0.15))
        self.dots(self.corners, (0, 1, 0), accent, 12)
        self.describe(
            [Entry("Low {:.6g}, most likely {:.6g}, high {:.6g}. Drag a corner.".format(*self.corners))]
        )

    def _grab(self, position: QPointF) -> bool:
        if self.corners is None:
            return False
        distances = self.pixel_distances(np.array(self.corners), np.array([0.0, 1, 0]), position)
        self._held = int(distances.argmin())
        return bool(distances.min() < 18**2)

    def _drag(self, position: QPointF, finished: bool) -> None:
        if self.corners is None:
            return
        value, (low, mode, high) = (
            _tidy(self.box.mapSceneToView(position).x(), self.box.viewPixelSize()[0]),
            self.corners,
        )
        if low == high and self._held != 1:  # the two feet of a plain number lie on each other
            self._held = 0 if value < mode else 2
        if low == high and self._held == 1:
            self.corners = [value] * 3
        else:
            self.corners[self._held] = (min(value, mode), min(max(value, low), high), max(value, mode))[
                self._held
            ]
        self.draw()
        if finished:
            self.edited.emit(*self.corners)


class PlacingPlot(SamplePlot):
    """The table in two features. A drag gives `moved(row, x, y)` and a double click `added(x, y)`."""

    moved = Signal(int, float, float)
    added = Signal(float, float)

    def __init__(self) -> None:
        super().__init__("Samples")
        self._points: Points | None = None
        self._held = 0
        self.box.grab = self._grab
        self.box.dragged.connect(self._drag)

    def show_table(self, points: Points, names: tuple[str, str], reframe: bool) -> None:
        self._points = points
        self.label_axes(*names)
        self.show_points(points, reframe)
        self.redraw()

    def draw(self) -> None:
        self.describe([Entry("Drag to move a sample. Double-click to add one.")])
        if self._points is not None:
            self.show_points(self._points, reframe=False)

    def _at(self, position: QPointF) -> tuple[float, float]:
        at, (across, up) = self.box.mapSceneToView(position), self.box.viewPixelSize()
        return _tidy(at.x(), across), _tidy(at.y(), up)

    def _grab(self, position: QPointF) -> bool:
        place = self.sample_at(position)
        self._held = place or 0
        return place is not None

    def _drag(self, position: QPointF, finished: bool) -> None:
        points, (x, y) = self._points, self._at(position)
        if finished:
            self.moved.emit(self._held, x, y)
        elif points is not None:
            held = np.arange(len(points.keys)) == self._held
            dx, dy = held * (x - points.x.mode[self._held]), held * (y - points.y.mode[self._held])
            self.show_points(
                replace(
                    points, x=points.x.map(lambda part: part + dx), y=points.y.map(lambda part: part + dy)
                ),
                False,
            )

    def double_click(self, position: QPointF) -> None:
        self.added.emit(*self._at(position))
