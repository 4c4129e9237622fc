"""Plots of a table's samples that need no model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from engine.core.arrays import Bools, Floats, Ints
from engine.core.triangles import Triangles
from gui import theme
from gui.plots.cloud import Points
from gui.plots.figure import DASHED, extent, pen
from gui.plots.items import PixelItem
from gui.plots.legend import Entry, class_entries
from gui.plots.samples import MOST_NAMED_BANDS, SamplePlot, bands_of, scattered

_BOX_HALF_HEIGHT = 0.38


@dataclass(frozen=True, eq=False)
class Samples:
    """The rows of a plot. `codes` index the `names` of their groups, and are negative for none."""

    keys: Ints
    codes: Ints
    names: Sequence[str]


class ComponentPlot(SamplePlot):
    def __init__(self) -> None:
        super().__init__("Principal components")
        self._shown: tuple[Samples, Triangles, Triangles] | None = None

    def show_scores(self, samples: Samples, x: Triangles, y: Triangles, labels: tuple[str, str]) -> None:
        self._shown = (samples, x, y)
        self.label_axes(*labels)
        self.redraw()

    def draw(self) -> None:
        if self._shown is not None:
            samples, x, y = self._shown
            self.show_points(Points(x, y, samples.codes, samples.keys, bars=True))
            self.describe(class_entries(samples.names, samples.codes, self.colours))


class _Quartiles(PixelItem):
    """For each band, a box over the middle half of its values, with a line at the median."""

    def __init__(self) -> None:
        super().__init__()
        self.boxes: list[tuple[Floats, QColor]] = []

    def paint_pixels(self, painter: QPainter) -> None:
        for band, (quartiles, ink) in enumerate(self.boxes):
            if np.isnan(quartiles).any():
                continue
            left, median, right = self.across(quartiles).clip(-50, 1e4)
            top, bottom = self.down(band + np.array([-_BOX_HALF_HEIGHT, _BOX_HALF_HEIGHT]))
            painter.setPen(QPen(theme.faded(ink.name(), 0.35), 1))
            painter.drawRect(QRectF(left, top, right - left, bottom - top))
            painter.setPen(QPen(ink, 2, c=Qt.PenCapStyle.FlatCap))
            painter.drawLine(QLineF(median, top, median, bottom))


class FeaturePlot(SamplePlot):
    """One feature, with a band for each group."""

    def __init__(self) -> None:
        super().__init__("Feature by class")
        self._shown: tuple[Samples, Triangles, Bools, Sequence[str]] | None = None
        self._quartiles = _Quartiles()
        self._quartiles.setZValue(2)
        self.plot.addItem(self._quartiles)
        self.box.invertY()
        self.box.setMouseEnabled(y=False)

    def show_feature(
        self, samples: Samples, name: str, cells: Triangles, below_limit: Bools, categories: Sequence[str]
    ) -> None:
        self._shown = (samples, cells, below_limit, categories)
        self.label_axes(name, "")
        self.redraw()

    def draw(self) -> None:
        if self._shown is None:
            return
        samples, cells, below_limit, categories = self._shown
        codes, bands = bands_of(samples.codes)
        self.name_bands(samples.names, samples.codes)
        self.name_ticks("bottom", categories or None)
        heights = bands + 0.6 * scattered(cells.mode, bands)
        self._quartiles.boxes = []
        if categories:
            cells = Triangles.crisp(cells.mode + np.random.default_rng(0).uniform(-0.3, 0.3, len(cells)))
        elif len(codes) <= MOST_NAMED_BANDS:
            ink = QColor(self.colours.text)
            self._quartiles.boxes = [(_quartiles(cells.mode[samples.codes == code]), ink) for code in codes]
        y = Triangles.crisp(heights)
        self.show_points(Points(cells, y, samples.codes, samples.keys, bars=True, hollow=below_limit), False)
        self.frame(extent(cells.low, cells.high), (-0.4, len(codes) - 0.6))
        entries = [Entry("Below the limit", self.colours.muted, 0, hollow=True)] if below_limit.any() else []
        if np.isnan(cells.mode).all():
            entries.append(Entry("This feature has no values."))
        elif self._quartiles.boxes:
            entries.append(Entry("Boxes: median and middle half", caption=True))
        self.describe(entries)


def _quartiles(values: Floats) -> Floats:
    known = values[~np.isnan(values)]
    return np.quantile(known, (0.25, 0.5, 0.75)) if len(known) else np.full(3, np.nan)


class OutlierPlot(SamplePlot):
    """In the table's order, in which a drift or a bad day shows."""

    def __init__(self) -> None:
        super().__init__("Distance from the class")
        self._shown: tuple[Samples, Ints, Floats, float] | None = None
        self._limit = self.line([], [], pen("k"))
        self.label_axes("Row", "Distance from its class (usual: 1)")
        self.warp_axis("left", np.log1p, np.expm1)

    def show_distances(self, samples: Samples, numbers: Ints, distances: Floats, limit: float) -> None:
        self._shown = (samples, numbers, distances, limit)
        self.redraw()

    def draw(self) -> None:
        if self._shown is None:
            return
        samples, numbers, distances, limit = self._shown
        x, y, colours = numbers.astype(float), np.log1p(distances), self.colours
        self.show_points(Points(Triangles.crisp(x), Triangles.crisp(y), samples.codes, samples.keys), False)
        self._limit.setData(
            np.array(extent(x)), np.log1p([limit, limit]), pen=pen(colours.warning, 1.5, DASHED)
        )
        self.frame(extent(x), extent(y, np.log1p([limit])))
        line = Entry("Outliers lie above", colours.warning, line=DASHED)
        self.describe([*class_entries(samples.names, samples.codes, colours), line])
