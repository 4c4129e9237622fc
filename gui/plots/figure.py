"""What every plot shares: axes, a legend, the colours, and a menu."""

import html
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QFont, QGuiApplication, QKeyEvent, QPen
from PySide6.QtWidgets import QMenu, QSizePolicy

from engine.core.arrays import Floats
from gui import theme
from gui.plots.items import Band, Dots, Line
from gui.plots.legend import Entry, Legend

SOLID, DASHED, DOTTED, DASH_DOT = (
    Qt.PenStyle.SolidLine,
    Qt.PenStyle.DashLine,
    Qt.PenStyle.DotLine,
    Qt.PenStyle.DashDotLine,
)
FONT_PIXELS = 12
_PANS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}
_ZOOMS = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}


def pen(colour: Any, width: float = 1.0, style: Qt.PenStyle = SOLID) -> QPen:
    """pyqtgraph counts widths in the screen's own pixels, which are small on a dense screen."""
    return pg.mkPen(colour, width=width * QGuiApplication.primaryScreen().devicePixelRatio(), style=style)


def shortened(name: str, most: int = 24) -> str:
    return name if len(name) <= most else name[: most - 1] + "…"


def extent(*values: Floats) -> tuple[float, float]:
    """A range that holds the finite values and is never empty."""
    known = [part for part in values if np.isfinite(part).any()]
    low, high = (
        min((np.nanmin(part) for part in known), default=0),
        max((np.nanmax(part) for part in known), default=10),
    )
    spare = 0 if high > low else abs(low) / 10 or 1
    return float(low - spare), float(high + spare)


class Figure(pg.GraphicsLayoutWidget):
    """Subclasses keep what they show and put it on the plot in `draw`, which runs again on a new theme."""

    save_requested = Signal()
    copy_requested = Signal()

    def __init__(self, title: str, box: pg.ViewBox | None = None) -> None:
        super().__init__()
        self.title = title
        self.fixed_colours: theme.Colours | None = None
        self.setAccessibleName(title)
        self.setAntialiasing(True)
        self.setMinimumSize(160, 110)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.ci.layout.setContentsMargins(4, 6, 10, 2)
        self.ci.layout.setSpacing(2)
        self.legend = Legend()
        self.addItem(self.legend, 0, 0)
        self.box = box or pg.ViewBox(enableMenu=False)
        self.plot = self.addPlot(1, 0, viewBox=self.box, enableMenu=False)
        self.plot.hideButtons()
        font = QFont(self.font())
        font.setPixelSize(FONT_PIXELS)
        for axis in map(self.plot.getAxis, ("left", "bottom")):
            axis.setStyle(maxTickLevel=1, maxTextLevel=1, tickFont=font)
            axis.label.setFont(font)
        self._home = ((0.0, 1.0), (0.0, 1.0))
        self._labels = ("", "")
        self._painted_in: theme.Colours | None = None

    @property
    def colours(self) -> theme.Colours:
        return self.fixed_colours or theme.colours()

    def draw(self) -> None:
        raise NotImplementedError

    def redraw(self) -> None:
        if self._painted_in is not self.colours:
            self._painted_in = colours = self.colours
            self.setBackground(colours.base)
            for side in ("left", "bottom"):
                axis = self.plot.getAxis(side)
                axis.setPen(QPen(QColor(colours.line), 1))
                axis.setTextPen(colours.muted)
            self._show_labels()
        self.draw()

    def label_axes(self, x: str, y: str) -> None:
        if (x, y) != self._labels:
            self._labels = (x, y)
            self._show_labels()

    def _show_labels(self) -> None:
        for side, text in zip(("bottom", "left"), self._labels, strict=True):
            # With any range for SI prefixes, pyqtgraph would scale small numbers by 1,000.
            self.plot.setLabel(side, html.escape(text), color=self.colours.text, siPrefixEnableRanges=())

    def warp_axis(
        self, side: str, forward: Callable[[Floats], Floats], back: Callable[[Floats], Floats]
    ) -> None:
        """Label an axis whose values are drawn through `forward`, at round numbers, as many as fit."""
        decades = 10.0 ** np.arange(-12, 13)
        steps = (1, 3, 2, 5, 1.5, 7, 4, 6, 8, 9, 2.5, 1.2)
        rounds = np.concatenate([[0], *(sign * step * decades[::-1] for step in steps for sign in (1, -1))])

        def values(low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
            with np.errstate(all="ignore"):
                places = forward(rounds)
            room, ticks = (high - low) / max(pixels, 1) * (36 if side == "bottom" else 22), list[float]()
            for place in places[(places >= low) & (places <= high)].tolist():
                if all(abs(place - tick) > room for tick in ticks):
                    ticks.append(place)
            return [(1.0, ticks)]

        axis = self.plot.getAxis(side)
        axis.tickValues = values
        axis.tickStrings = lambda ticks, *_: [f"{value:.4g}" for value in back(np.array(ticks))]

    def describe(self, entries: Sequence[Entry]) -> None:
        self.legend.show_entries(entries, self.colours)

    def frame(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        """Set the whole view. The user's zoom is kept for as long as that stays the same."""
        if (x, y) != self._home:
            self._home = (x, y)
            self.go_home()

    def go_home(self) -> None:
        self.box.setRange(xRange=self._home[0], yRange=self._home[1], padding=0.05)

    def line(self, x: Any, y: Any, style: QPen, **options: Any) -> Line:
        item = Line(
            np.asarray(x, dtype=float), np.asarray(y, dtype=float), pen=style, antialias=True, **options
        )
        self.plot.addItem(item)
        return item

    def dots(self, x: Any, y: Any, colour: Any, size: float, shape: int = 0, hollow: bool = False) -> Dots:
        """Markers `size` pixels across, in the `shape` of that class, or as rings if `hollow`."""
        item = Dots(colour, size, shape, hollow)
        item.move_to(x, y)
        self.plot.addItem(item)
        return item

    def band(self, x: Floats, low: Floats, high: Floats, ink: QColor) -> None:
        self.plot.addItem(Band(x, low, high, ink))

    def name_ticks(self, side: str, names: Sequence[str] | None) -> None:
        """Label the places 0, 1, … of an axis with names. None brings its numbers back."""
        ticks = [(place, shortened(name)) for place, name in enumerate(names or ())]
        self.plot.getAxis(side).setTicks(None if names is None else [ticks])

    def pixel_distances(self, x: Floats, y: Floats, position: QPointF) -> Floats:
        """Squared distances on screen from each point to a position in the scene."""
        at, (across, up) = self.box.mapSceneToView(position), self.box.viewPixelSize()
        return np.nan_to_num(((x - at.x()) / across) ** 2 + ((y - at.y()) / up) ** 2, nan=np.inf)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        restyled = event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange)
        if restyled and vars(self).get("_painted_in") not in (None, theme.colours()):
            self.redraw()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("&Reset the view", self.go_home)
        menu.addAction("&Save figure…", self.save_requested.emit)
        menu.addAction("&Copy figure", self.copy_requested.emit)
        menu.popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, view = Qt.Key(event.key()), self.box.viewRect()
        if key in _PANS:
            self.box.translateBy(x=_PANS[key][0] * view.width() / 10, y=_PANS[key][1] * view.height() / 10)
        elif key in _ZOOMS:
            self.box.scaleBy((_ZOOMS[key], _ZOOMS[key]))
        elif key == Qt.Key.Key_Home:
            self.go_home()
        else:
            event.ignore()


class DragBox(pg.ViewBox):
    """A view whose owner can take over a drag. `grab` says whether it wants one that starts there."""

    dragged = Signal(QPointF, bool)
    clicked = Signal(QPointF, bool)

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.grab = lambda _position: False
        self._holding = False

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if event.isStart():
            self._holding = (
                axis is None
                and event.button() == Qt.MouseButton.LeftButton
                and self.grab(event.buttonDownScenePos())
            )
        if self._holding:
            event.accept()
            self.dragged.emit(QPointF(event.scenePos()), event.isFinish())
        else:
            super().mouseDragEvent(event, axis)

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            self.clicked.emit(QPointF(event.scenePos()), event.double())
