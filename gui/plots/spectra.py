"""Spectra laid over each other, by class."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF

from engine.core.arrays import Floats, Frozen, Ints
from gui import theme
from gui.plots.explore import Samples
from gui.plots.figure import extent, pen
from gui.plots.legend import class_entries
from gui.plots.samples import NEAR_PIXELS, PickingPlot

_MOST_POINTS = 40_000
_MOST_LINES = 200
_MOST_MEANS = 12
_MOST_SELECTED = 20


@dataclass(frozen=True, eq=False)
class Spectra(Frozen):
    """`columns` hold a value for every row of the table, one array for each of the `positions` (p,).

    `means` (groups, p) are those of the groups in `samples`, whose lines are the table's `rows`.
    `baseline` (p,) is taken off everything that is drawn.
    """

    samples: Samples
    rows: Ints
    positions: Floats
    columns: tuple[Floats, ...]
    means: Floats
    baseline: Floats

    def values(self, places: Ints) -> Floats:
        rows = self.rows[places]
        return np.column_stack([column[rows] for column in self.columns]) - self.baseline


class SpectraPlot(PickingPlot):
    """Each group's mean over as many single spectra as draw quickly."""

    def __init__(self) -> None:
        super().__init__("Spectra")
        self._spectra: Spectra | None = None
        self._drawn, self._values = np.arange(0), np.zeros((0, 0))
        self._highlight = self.line([], [], pen("k"))

    def show_spectra(self, spectra: Spectra, y_label: str) -> None:
        self._spectra = spectra
        count = min(len(spectra.rows), _MOST_LINES, max(_MOST_POINTS // len(spectra.positions), 8))
        self._drawn = np.linspace(0, len(spectra.rows) - 1, count).round().astype(np.int64)
        self._values = spectra.values(self._drawn)
        self.label_axes("Position in the spectrum", y_label)
        self.redraw()

    def draw(self) -> None:
        spectra, colours = self._spectra, self.colours
        if spectra is None:
            return
        self.plot.clear()
        samples = spectra.samples
        codes = samples.codes[self._drawn]
        for code in np.unique(codes):
            # One device pixel wide: Qt draws wider lines many times more slowly.
            faint = pen(theme.faded(colours.of_class(code), 0.25), 1 / self.devicePixelRatioF())
            self.line(*_joined(spectra.positions, self._values[codes == code]), faint, connect="finite")
        means = spectra.means - spectra.baseline
        for code, mean in enumerate(means if len(means) <= _MOST_MEANS else ()):
            self.line(spectra.positions, mean, pen(colours.of_class(code), 2), connect="finite")
        self._highlight = self.line([], [], pen(colours.text, 1.5), connect="finite")
        self._highlight.on_paper = False
        self.select(self._selection)
        self.describe(class_entries(samples.names, samples.codes, colours))
        self.frame(extent(spectra.positions), extent(self._values, means))

    def select(self, keys: Ints) -> None:
        super().select(keys)
        if (spectra := self._spectra) is not None:
            places = np.flatnonzero(np.isin(spectra.samples.keys, keys))[:_MOST_SELECTED]
            self._highlight.setData(*_joined(spectra.positions, spectra.values(places)), connect="finite")

    def sample_at(self, position: QPointF) -> int | None:
        if self._spectra is None:
            return None
        distances = self.pixel_distances(self._spectra.positions, self._values, position).min(axis=1)
        return int(self._drawn[distances.argmin()]) if distances.min() < NEAR_PIXELS**2 else None

    def keys_of(self, places: Ints) -> Ints:
        return np.arange(0) if self._spectra is None else self._spectra.samples.keys[places]


def _joined(x: Floats, lines: Floats) -> tuple[Floats, Floats]:
    """Lines (n, p) as one, with a NaN at each break."""
    broken = np.column_stack([lines, np.full(len(lines), np.nan)])
    return np.tile(np.append(x, x[-1]), len(lines)), broken.ravel()
