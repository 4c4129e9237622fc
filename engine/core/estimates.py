"""Best estimates: a blank or badly measured cell, worked out from the row's well measured ones."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.arrays import Floats, Frozen
from engine.core.gaussian import DRAWS, Gaussian, shrinkage, standard_draws
from engine.core.monitor import SILENT, Monitor
from engine.core.scaling import Scaling
from engine.core.triangles import Triangles

_EM_STEPS = 4
_FURTHEST = 1e6  # in standard deviations: keeps the squares of absurd values finite


@dataclass(frozen=True, eq=False)
class Population:
    """The training rows, as a `gaussian` of their terms after the `standard` scaling."""

    standard: Scaling
    gaussian: Gaussian

    def standardised(self, values: Floats) -> Floats:
        return self.standard.apply(values).clip(-_FURTHEST, _FURTHEST)

    def variances(self, errors: Floats) -> Floats:
        """Standard errors (n, p) in the terms' units, as variances after scaling. Infinite ones stay so."""
        blank = np.isinf(errors)
        scaled = np.minimum(np.where(blank, 0, errors) * self.standard.factor, _FURTHEST)
        return np.where(blank, np.inf, scaled**2)


@dataclass(frozen=True, eq=False)
class Sample(Frozen):
    """Training rows (n, p), NaN where blank, with their excess standard errors.

    They stand in for their population until it is needed: many fits never meet a cell to estimate.
    """

    values: Floats
    errors: Floats

    @cached_property
    def population(self) -> Population:
        """By a few steps of expectation and maximisation, which take the errors out of the covariance."""
        blank = np.isnan(self.values)
        known = np.where(blank, 0, self.values)
        filled = np.where(blank, (known / np.maximum((~blank).sum(axis=0), 1)).sum(axis=0), known)
        standard = Scaling.standard(filled)
        points = standard.apply(filled)
        population = Population(standard, _gaussian(points, np.zeros(points.shape[1])))
        errors = population.variances(self.errors)
        doubtful = np.flatnonzero(errors.any(axis=1))
        gaussian = population.gaussian
        for _ in range(_EM_STEPS if len(doubtful) else 0):
            estimated, doubt = points.copy(), np.zeros(points.shape[1])
            for block in gaussian.row_blocks(len(doubtful)):
                rows = doubtful[block]
                posterior = gaussian.posterior(points[rows], errors[rows])
                estimated[rows] = posterior.mean
                doubt += posterior.variances().sum(axis=0) / len(points)
            gaussian = _gaussian(estimated, doubt)
        return Population(standard, gaussian)


def _gaussian(points: Floats, doubt: Floats) -> Gaussian:
    """`doubt` is the variance that each column's estimates lack."""
    mean = points.mean(axis=0)
    offsets = points - mean
    share = max(shrinkage(offsets) / 2, 0.002)
    own = np.einsum("ij,ij->j", offsets, offsets) / len(points)
    return Gaussian.of(mean, offsets * np.sqrt((1 - share) / len(points)), share * own + doubt)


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

    @classmethod
    def by_median(cls, ranges: Triangles) -> "Estimator":
        never = np.full(len(ranges), np.inf)
        return cls(ranges, np.ones(len(ranges)), never, never, None)

    @property
    def population(self) -> Population | None:
        return self.source.population if isinstance(self.source, Sample) else self.source

    def excess(self, cells: Triangles, reference: Floats) -> Floats:
        return excess_errors(cells, self.coverage, reference)

    def fill(self, cells: Triangles, monitor: Monitor = SILENT) -> Triangles:
        """The cells with each estimate as the most likely value, and each box grown to hold it."""
        blank = np.isnan(cells.mode)
        if not blank.any() and (cells.shared or np.isinf(self.estimate_above).all()):
            return cells
        errors = self.excess(cells, self.estimate_above)
        doubtful = np.flatnonzero(errors.any(axis=1))
        mode = np.where(blank, self.ranges.mode, cells.mode)
        if len(doubtful) and (population := self.population) is not None:
            for block in population.gaussian.row_blocks(len(doubtful)):
                monitor.check()
                rows = doubtful[block]
                points = population.standardised(mode[rows])
                posterior = population.gaussian.posterior(points, population.variances(errors[rows]))
                moved = population.standard.undo(posterior.mean)
                moved = np.where(blank[rows], moved.clip(self.ranges.low, self.ranges.high), moved)
                mode[rows] = np.where(errors[rows] > 0, moved, mode[rows])
        low = np.where(blank, self.ranges.low, np.minimum(cells.low, mode))
        high = np.where(blank, self.ranges.high, np.maximum(cells.high, mode))
        return Triangles(low, mode, high)

    def draws(self, cells: Triangles, whole_error: bool = False) -> Floats:
        """What the rows could truly be, (n, DRAWS, p): by their excess errors, or by their whole errors."""
        population = self.population
        assert population is not None
        excess = self.excess(cells, self.draw_above)
        values = np.where(np.isnan(cells.mode), self.ranges.mode, cells.mode)
        drawn = np.repeat(values[:, None], DRAWS, axis=1)
        rows = np.flatnonzero(excess.any(axis=1))
        if len(rows):
            points = population.standardised(values[rows])
            posterior = population.gaussian.posterior(points, population.variances(excess[rows]))
            drawn[rows] += (
                posterior.offsets() + (posterior.mean - points)[:, None]
            ) * population.standard.unit
        if whole_error:
            ordinary = np.minimum(np.nan_to_num(standard_errors(cells, self.coverage)), self.draw_above)
            features = cells.shape[1]
            drawn += ordinary[:, None] * standard_draws(3 * features)[:, -features:]
        return drawn


def standard_errors(cells: Triangles, coverage: Floats) -> Floats:
    """(n, p), NaN where blank."""
    return (cells.high / 2 - cells.low / 2) / coverage


def excess_errors(cells: Triangles, coverage: Floats, reference: Floats) -> Floats:
    """√(error² − reference²) for each cell (n, p): 0 under the reference, and infinite for a blank."""
    errors = standard_errors(cells, coverage)
    over = errors > reference * (1 + 1e-9)
    ratio = np.divide(reference, errors, out=np.ones(errors.shape), where=over)
    return np.where(np.isnan(cells.mode), np.inf, errors * np.sqrt(1 - ratio**2))
