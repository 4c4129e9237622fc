"""Plots of which measurements matter."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen

from engine.core.arrays import Floats, Ints
from gui import theme
from gui.plots.figure import DASHED, SOLID, DragBox, Figure, extent, pen
from gui.plots.items import PixelItem
from gui.plots.legend import PATCH, RING, Entry

MOST_BARS = 20
_FEWEST_SLOTS = 10
_BAR_HALF_HEIGHT = 0.33


class _Bars(PixelItem):
    """Bars from 0, one under another. `spans` (2, n) are the ends of their whiskers."""

    def __init__(self, lengths: Floats, inks: Sequence[str], spans: Floats | None, whisker_ink: str) -> None:
        super().__init__()
        self._lengths, self._inks, self._spans, self._whisker_ink = lengths, inks, spans, whisker_ink

    def paint_pixels(self, painter: QPainter) -> None:
        places, zero = np.arange(len(self._lengths)), float(self.across(np.zeros(1))[0])
        tops, bottoms = self.down(places - _BAR_HALF_HEIGHT), self.down(places + _BAR_HALF_HEIGHT)
        for end, top, bottom, ink in zip(self.across(self._lengths), tops, bottoms, self._inks, strict=True):
            bar = QRectF(QPointF(zero, top), QPointF(end, bottom)).normalized()
            painter.fillRect(bar, theme.faded(ink, 0.6))
        painter.setPen(QPen(QColor(self._whisker_ink), 1.2))
        if self._spans is not None:
            for low, high, level in zip(*self.across(self._spans), self.down(places), strict=True):
                painter.drawLine(QLineF(low, level, high, level))
                painter.drawLines([QLineF(end, level - 3, end, level + 3) for end in (low, high)])


class _FeatureChart(Figure):
    """A number for each feature: as bars for the largest, or along the axis of a spectrum."""

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self._names: Sequence[str] = ()
        self._values = np.zeros(0)
        self._positions: Floats | None = None

    def draw_bars(self, label: str, order: Ints, inks: Sequence[str], spans: Floats | None = None) -> None:
        lengths = self._values[order]
        self._turn(bars=True)
        self.name_ticks("left", [self._names[feature] for feature in order])
        self.label_axes(label, "")
        self.plot.addItem(_Bars(lengths, inks, spans, self.colours.text))
        reach = extent(lengths, np.zeros(1), lengths if spans is None else spans)
        self.frame(reach, (-0.2, max(len(order), _FEWEST_SLOTS) - 0.8))

    def along_spectrum(self, label: str, *values: Floats) -> tuple[Floats, Ints]:
        """Set the axes up, and give the positions and the features that have one."""
        assert self._positions is not None
        points = np.flatnonzero(np.isfinite(self._positions))
        self._turn(bars=False)
        self.name_ticks("left", None)
        self.label_axes("Position in the spectrum", label)
        self.frame(extent(self._positions), extent(np.zeros(1), *values))
        return self._positions[points], points

    def largest(self) -> Ints:
        return np.argsort(-np.abs(self._values), kind="stable")[:MOST_BARS]

    def rest(self) -> list[Entry]:
        count = len(self._values)
        return [Entry(f"The first {MOST_BARS} of {count:,}", caption=True)] if count > MOST_BARS else []

    def _turn(self, bars: bool) -> None:
        self.plot.clear()
        self.box.invertY(bars)
        self.box.setMouseEnabled(not bars, not bars)


class ImportancePlot(_FeatureChart):
    def __init__(self) -> None:
        super().__init__("Importance")
        self._spans: Floats | None = None

    def show_importance(
        self, names: Sequence[str], values: Floats, by_fold: Floats | None, positions: Floats | None
    ) -> None:
        """`by_fold` is (folds, features). With `positions` the chart runs along the spectrum."""
        self._names, self._values, self._positions = names, values, positions
        self._spans = None if by_fold is None else np.array([by_fold.min(axis=0), by_fold.max(axis=0)])
        self.redraw()

    def draw(self) -> None:
        colours, spans, label = self.colours, self._spans, "Importance (strongest: 1)"
        if self._positions is None:
            order = self.largest()
            self.draw_bars(
                label, order, [colours.accent] * len(order), None if spans is None else spans[:, order]
            )
            entries, folds = self.rest(), Entry("Range over folds", colours.text, line=SOLID)
        else:
            x, points = self.along_spectrum(label, np.ones(1))
            if spans is not None:
                self.band(x, spans[0, points], spans[1, points], theme.faded(colours.accent, 0.2))
            self.line(x, self._values[points], pen(colours.accent, 1.5))
            entries, folds = [], Entry("Range over folds", colours.accent, PATCH)
        self.describe(entries if spans is None else [folds, *entries])


class PushPlot(_FeatureChart):
    def __init__(self) -> None:
        super().__init__("What pushed the sample")
        self._classes: dict[int, str] = {}

    def show_pushes(
        self, names: Sequence[str], amounts: Floats, classes: dict[int, str], positions: Floats | None
    ) -> None:
        """`classes` names the code that positive `amounts` push toward, and then the other."""
        self._names, self._values, self._classes, self._positions = names, amounts, classes, positions
        self.redraw()

    def draw(self) -> None:
        toward, away = inks = [self.colours.of_class(code) for code in self._classes]
        names, label = self._classes.values(), "Push on the score"
        entries = [Entry(f"Toward {name}", ink, PATCH) for name, ink in zip(names, inks, strict=True)]
        if self._positions is None:
            order = self.largest()
            self.draw_bars(label, order, [toward if amount > 0 else away for amount in self._values[order]])
            entries += self.rest()
        else:
            x, points = self.along_spectrum(label, self._values)
            amounts, level = self._values[points], np.zeros(len(points))
            self.band(x, level, np.maximum(amounts, 0), theme.faded(toward, 0.7))
            self.band(x, np.minimum(amounts, 0), level, theme.faded(away, 0.7))
        self.describe(entries)


class SelectionPlot(Figure):
    """The held-out error against the number of features kept. A click or an arrow key `chose`s a place."""

    chose = Signal(int)

    def __init__(self) -> None:
        super().__init__("Error against features kept", DragBox())
        self._curve: tuple[Ints, Floats, Floats, float] | None = None
        self._place = 0
        self.label_axes("Features kept", "Wrong when held out (%)")
        self.box.setMouseEnabled(False, False)
        self.box.grab = lambda _position: True
        self.box.clicked.connect(self._point_at)
        self.box.dragged.connect(self._point_at)

    def show_curve(self, sizes: Ints, errors: Floats, spreads: Floats, guessing: float, place: int) -> None:
        """`errors`, their standard errors `spreads`, and the error of `guessing` are shares."""
        self._curve, self._place = (sizes, 100 * errors, 100 * spreads, 100 * guessing), place
        self.redraw()

    def draw(self) -> None:
        if self._curve is None:
            return
        self.plot.clear()
        (sizes, errors, spreads, guessing), colours = self._curve, self.colours
        x, low, high = np.log(sizes), np.maximum(errors - spreads, 0), np.minimum(errors + spreads, 100)
        self.plot.getAxis("bottom").setTicks([list(zip(x, map(str, sizes), strict=True))])
        self.band(x, low, high, theme.faded(colours.accent, 0.2))
        self.line(x, errors, pen(colours.accent, 2))
        self.dots(x, errors, colours.accent, 7)
        self.dots(x[[self._place]], errors[[self._place]], colours.text, 16, hollow=True)
        entries = [Entry("Chosen", colours.text, RING), Entry("Standard error", colours.accent, PATCH)]
        top = max(high.max(), 1)
        if top > guessing / 2:  # from further off, the line would only flatten the curve
            self.line(extent(x), [guessing] * 2, pen(colours.muted, 1, DASHED))
            entries.append(Entry("Guessing", colours.muted, line=DASHED))
            top = max(top, guessing)
        self.describe(entries)
        self.frame(extent(x), (0, top))

    def _point_at(self, position: QPointF, _finished: bool) -> None:
        if self._curve is not None:
            across = self.box.mapSceneToView(position).x()
            self.chose.emit(int(np.abs(np.log(self._curve[0]) - across).argmin()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if step is None or self._curve is None:
            super().keyPressEvent(event)
        else:
            self.chose.emit(int(np.clip(self._place + step, 0, len(self._curve[0]) - 1)))
