"""Best estimates: a blank or badly measured cell, worked out from the row's well measured ones."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats, Frozen
from engine.core.monitor import SILENT, Monitor
from engine.core.pieces import by_row_blocks
from engine.core.population import Population, Sample, standardised, standardised_variances
from engine.core.triangles import Triangles


@dataclass(frozen=True, eq=False)
class Estimator(Frozen):
    """All arrays are (p,), for the terms. A cell's standard error is its half-width over its `coverage`.

    Only the excess of an error over a reference counts, since the model has learnt from rows with
    ordinary errors. The lean is taken at an estimate where the error is above `estimate_above`, and the
    chance is averaged over draws where it is above `draw_above`. A blank's error is infinite, and its
    box is the training range. Without a `source`, a blank is put at the training median.
    """

    ranges: Triangles
    coverage: Floats
    estimate_above: Floats
    draw_above: Floats
    source: Population | Sample | None

    @property
    def population(self) -> Population | None:
        return self.source.population if isinstance(self.source, Sample) else self.source

    def excess(self, cells: Triangles, reference: Floats) -> Floats:
        return excess_errors(cells, self.coverage, reference)

    def fill(self, cells: Triangles, monitor: Monitor = SILENT) -> Triangles:
        """The cells with each estimate as the most likely value, and each box grown to hold it."""
        only_blanks = cells.shared or np.isinf(self.estimate_above).all()
        if only_blanks and not np.isnan(cells.mode.max(initial=0)):  # a maximum is NaN if any cell is
            return cells
        return by_row_blocks(lambda part: self._filled(part, monitor), cells, monitor)

    def _filled(self, cells: Triangles, monitor: Monitor) -> Triangles:
        blank = np.isnan(cells.mode)
        errors = self.excess(cells, self.estimate_above)
        doubtful = np.flatnonzero(errors.any(axis=1))
        mode = np.where(blank, self.ranges.mode, cells.mode)
        if len(doubtful) and (population := self.population) is not None:
            standard, rows = population.standard, doubtful
            points, variances = (
                standardised(standard, mode[rows]),
                standardised_variances(standard, errors[rows]),
            )
            moved = standard.undo(population.estimates(points, variances, monitor))
            moved = np.where(blank[rows], moved.clip(self.ranges.low, self.ranges.high), moved)
            mode[rows] = np.where(errors[rows] > 0, moved, mode[rows])
        low = np.where(blank, self.ranges.low, np.minimum(cells.low, mode))
        high = np.where(blank, self.ranges.high, np.maximum(cells.high, mode))
        return Triangles(low, mode, high)

    def draws(self, cells: Triangles, whole_error: bool = False) -> Floats:
        """What the rows could truly be, (n, DRAWS, p): by their excess errors, or by their whole errors.

        They come from the one Gaussian, which is wider than the clusters and so errs toward doubt.
        """
        source = self.source
        assert source is not None
        excess = self.excess(cells, np.zeros(len(self.draw_above)) if whole_error else self.draw_above)
        values = np.where(np.isnan(cells.mode), self.ranges.mode, cells.mode)
        points, errors = (
            standardised(source.standard, values),
            standardised_variances(source.standard, excess),
        )
        posterior = source.gaussian.posterior(points, errors)
        unit = np.where(
            excess.any(axis=1, keepdims=True), source.standard.unit, 0
        )  # an exact row stays exactly
        return posterior.draws(values + (posterior.mean - points) * unit, unit)


def standard_errors(cells: Triangles, coverage: Floats) -> Floats:
    """(n, p), NaN where blank."""
    return (cells.high / 2 - cells.low / 2) / coverage


def excess_errors(cells: Triangles, coverage: Floats, reference: Floats) -> Floats:
    """√(error² − reference²) for each cell (n, p): 0 under the reference, and infinite for a blank."""
    errors = standard_errors(cells, coverage)
    over = errors > reference * (1 + 1e-9)
    ratio = np.divide(reference, errors, out=np.ones(errors.shape), where=over)
    return np.where(np.isnan(cells.mode), np.inf, errors * np.sqrt(1 - ratio**2))
