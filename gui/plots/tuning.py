"""The heat map of a tuning."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from engine.core.arrays import Floats
from engine.core.evaluation import Tuning
from gui.plots.figure import Figure
from gui.plots.items import PixelItem
from gui.plots.legend import Entry

_SHADED_RANGE = 0.15  # scores further below the best than this all get the darkest shade


class _Tiles(PixelItem):
    """`scores` are (across, up), and NaN where there is no tile. The `best` one is outlined in `ink`."""

    def __init__(self, scores: Floats, best: tuple[int, int], ink: str) -> None:
        super().__init__()
        self._scores, self._best, self._ink = scores, best, ink

    def paint_pixels(self, painter: QPainter) -> None:
        scores = self._scores
        highest = np.nanmax(scores)
        span = min(highest - np.nanmin(scores), _SHADED_RANGE) or 1
        x = self.across(np.arange(scores.shape[0] + 1) - 0.5).tolist()
        y = self.down(np.arange(scores.shape[1] + 1) - 0.5).tolist()

        def tile_at(i: int, j: int) -> QRectF:
            return QRectF(x[i], y[j + 1], x[i + 1] - x[i], y[j] - y[j + 1])

        font, shades = QFont(painter.font()), pg.colormap.get("viridis")
        font.setPixelSize(10)
        painter.setFont(font)
        for i, j in np.argwhere(~np.isnan(scores)).tolist():
            tile = tile_at(i, j).adjusted(0.5, 0.5, -0.5, -0.5)
            level = max(1 - float((highest - scores[i, j]) / span), 0)
            decimals = 1 if tile.width() > 27 else 0
            painter.fillRect(tile, shades.mapToQColor(level))
            painter.setPen(QColor("black" if level > 0.55 else "white"))
            painter.drawText(tile, Qt.AlignmentFlag.AlignCenter, f"{100 * scores[i, j]:.{decimals}f}")
        painter.setPen(QPen(QColor(self._ink), 2.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(tile_at(*self._best))


def _tick_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    rounded = float(f"{value:.2g}")
    return f"{rounded:g}"


class TuningPlot(Figure):
    """The first two axes. Of a third, it shows the layer that holds the best cell."""

    def __init__(self) -> None:
        super().__init__("Tuning heat map")
        self._tuning: Tuning | None = None
        self.box.setMouseEnabled(False, False)

    def show_tuning(self, tuning: Tuning) -> None:
        self._tuning = tuning
        self.redraw()

    def draw(self) -> None:
        self.plot.clear()
        tuning = self._tuning
        if tuning is None or np.isnan(tuning.scores).all():
            return
        scores, best, caption = tuning.scores, tuning.best_cell, "Balanced accuracy (%), best outlined"
        if scores.ndim == 3:
            scores, caption = (
                scores[:, :, best[2]],
                f"{caption}; {tuning.labels[2]}: {tuning.ticks[2][best[2]]}",
            )
        labels, ticks = tuning.labels, tuning.ticks
        if scores.ndim == 1:
            scores, best, labels, ticks = scores[:, None], (*best, 0), (*labels, ""), [*ticks, ()]
        self.plot.addItem(_Tiles(scores, (best[0], best[1]), self.colours.error))
        for side, values in zip(("bottom", "left"), ticks, strict=False):
            self.name_ticks(side, [_tick_text(value) for value in values])
        self.label_axes(labels[0], labels[1])
        self.describe([Entry(caption, caption=True)])
        self.frame((-0.3, scores.shape[0] - 0.7), (-0.5, scores.shape[1] - 0.5))
