"""Plots of held-out performance."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from engine.core.decision import DecisionRule
from engine.core.evaluation import Evaluation, Tuning
from gui.plots.cloud import PixelItem
from gui.plots.figure import DASH_DOT, DASHED, DOTTED, SOLID, Figure, extent, pen
from gui.plots.legend import RING, Entry


class _Comparison(Figure):
    evaluations: Sequence[Evaluation] = ()
    rule = DecisionRule()

    def show_evaluations(self, evaluations: Sequence[Evaluation], rule: DecisionRule) -> None:
        self.evaluations, self.rule = evaluations, rule
        self.redraw()

    def curve(self, place: int, x: Any, y: Any) -> Entry:
        """The ordinary SVM comes last, in grey."""
        last = place == len(self.evaluations) - 1
        colour, style = (
            (self.colours.muted, DASHED)
            if last
            else (self.colours.of_class(place), (SOLID, DASH_DOT, DOTTED)[place % 3])
        )
        self.line(x, y, pen(colour, 2, style))
        return Entry(self.evaluations[place].title, colour, line=style)


class RocPlot(_Comparison):
    def __init__(self) -> None:
        super().__init__("ROC curve")
        self.label_axes("1 − specificity", "Sensitivity")

    def draw(self) -> None:
        self.plot.clear()
        self.line([0, 1], [0, 1], pen(self.colours.line))
        self.describe([self.curve(place, *_corners(each.roc)) for place, each in enumerate(self.evaluations)])
        self.box.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.03)


def _corners(curve: np.ndarray) -> np.ndarray:
    """Without the points inside level stretches, where they would only break up the dashes."""
    rises = np.diff(curve[1], prepend=-1, append=2) != 0
    return curve[:, rises[:-1] | rises[1:]]


class DecidedPlot(_Comparison):
    def __init__(self) -> None:
        super().__init__("Share decided against accuracy")
        self.label_axes("Samples decided (%)", "Right among those (%)")

    def draw(self) -> None:
        self.plot.clear()
        curves = [100 * np.array(each.decided_curve()) for each in self.evaluations]
        entries = [self.curve(place, *curve) for place, curve in enumerate(curves)]
        for each, entry in zip(self.evaluations, entries, strict=True):
            right, wrong = each.decided(self.rule)
            if right + wrong:
                self.dots(
                    [100 * (right + wrong)], [100 * right / (right + wrong)], entry.colour, 10, hollow=True
                )
        self.describe([*entries, Entry(f"Confidence {self.rule.confidence:g}", self.colours.text, RING)])
        self.frame(extent(*(curve[0] for curve in curves)), extent(*(curve[1] for curve in curves)))


class _Tiles(PixelItem):
    def __init__(self, scores: np.ndarray, ink: str) -> None:
        super().__init__()
        self._scores, self._ink = scores, ink

    def paint_pixels(self, painter: QPainter) -> None:
        scores = self._scores
        if np.isnan(scores).all():
            return
        best = np.nanmax(scores)
        worst = max(np.nanmin(scores), best - 0.15)
        x, y = (
            self.across(np.arange(len(scores) + 1) - 0.5).tolist(),
            self.down(np.arange(scores.shape[1] + 1) - 0.5).tolist(),
        )
        font, shades = QFont(painter.font()), pg.colormap.get("viridis")
        font.setPixelSize(10)
        painter.setFont(font)
        for (i, j), score in np.ndenumerate(scores):
            if not np.isnan(score):
                tile = QRectF(x[i], y[j + 1], x[i + 1] - x[i], y[j] - y[j + 1]).adjusted(0.5, 0.5, -0.5, -0.5)
                level = float(np.clip((score - worst) / (best - worst), 0, 1)) if best > worst else 1.0
                painter.fillRect(tile, shades.mapToQColor(level))
                painter.setPen(QColor("black" if level > 0.55 else "white"))
                painter.drawText(
                    tile, Qt.AlignmentFlag.AlignCenter, f"{100 * score:.{int(tile.width() > 27)}f}"
                )
        i, j = divmod(int(np.nanargmax(scores.round(12))), scores.shape[1])
        painter.setPen(QPen(QColor(self._ink), 2.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(QRectF(x[i], y[j + 1], x[i + 1] - x[i], y[j] - y[j + 1]))


class TuningPlot(Figure):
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
        if tuning is None:
            return
        names, scores, remark = [*tuning.axes, ""], tuning.scores, "Balanced accuracy (%), best outlined"
        if scores.ndim == 3:
            layer = 0 if np.isnan(scores).all() else tuning.best_cell[2]
            scores, remark = scores[:, :, layer], f"{remark}; {tuning.axes[names[2]][layer]}"
        scores = scores.reshape(len(scores), -1)
        self.plot.addItem(_Tiles(scores, self.colours.error))
        for side, name in zip(("bottom", "left"), names, strict=False):
            values = [value / (1 - value) if name == "w2" else value for value in tuning.axes.get(name, ())]
            ticks = [
                (place, value if isinstance(value, str) else f"{float(f'{value:.2g}'):g}")
                for place, value in enumerate(values)
            ]
            self.plot.getAxis(side).setTicks([ticks[:: 1 + len(ticks) // 9]])
        symbols = {"w2": "C = w₂/w₁", "gamma": "γ", "alpha": "Training α"}
        self.label_axes(*(symbols.get(name, name) for name in names[:2]))
        self.describe([Entry(remark)])
        self.frame((-0.3, len(scores) - 0.7), (-0.5, scores.shape[1] - 0.5))
