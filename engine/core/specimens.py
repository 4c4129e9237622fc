"""Replicates: rows that are readings of one specimen, and the triangle that they make together."""

from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.dataset import Dataset
from engine.core.table import NO_CLASS
from engine.core.triangles import Triangles

_POOLED_WORTH = 4  # a specimen's own scatter counts as much as the pooled one from five readings up


@dataclass(frozen=True, eq=False)
class Samples:
    """What is classified: a row of `dataset` for each specimen, under the key and number of its first
    reading. `of_row` gives each reading's specimen, and is None where every row is a sample of its own."""

    dataset: Dataset
    of_row: Ints | None = None

    @property
    def first_rows(self) -> Ints:
        if self.of_row is None:
            return np.arange(len(self.dataset))
        return np.unique(self.of_row, return_index=True)[1]


class Readings:
    """The rows of a dataset that has specimens. These are numbered as they first appear."""

    def __init__(self, dataset: Dataset) -> None:
        codes = np.arange(len(dataset)) if dataset.specimens is None else dataset.specimens
        _, first, inverse = np.unique(codes, return_index=True, return_inverse=True)
        self.first = np.sort(first)
        self.of_row: Ints = np.searchsorted(self.first, first)[inverse]
        self._order = np.argsort(self.of_row, kind="stable")
        self._starts = np.searchsorted(self.of_row[self._order], np.arange(len(first)))
        values = dataset.cells.mode
        self.counts = self.sums((~np.isnan(values)).astype(float))
        self.means = self.mean_of(values)
        self.residuals = values - self.means[self.of_row]

    def sums(self, values: Floats) -> Floats:
        """Over each specimen's rows, with blanks as 0."""
        return np.add.reduceat(np.nan_to_num(values[self._order]), self._starts, axis=0)

    def mean_of(self, values: Floats) -> Floats:
        """(specimens, p), NaN where every reading is blank."""
        return self.sums(values) / np.where(self.counts > 0, self.counts, np.nan)

    def scatter(self) -> Floats:
        """The pooled standard deviation (p,) of a reading about its specimen's mean."""
        freedom = np.maximum(self.counts - 1, 0).sum(axis=0)
        return np.sqrt(np.nansum(self.residuals**2, axis=0) / np.maximum(freedom, 1))


def samples_of(dataset: Dataset, scatter: Floats | None = None) -> Samples:
    """Each specimen as the mean of its readings, with that mean's standard error as its uncertainty.

    `scatter` is the training rows' pooled scatter. Where it is given, a lone reading gets it too.
    """
    if dataset.specimens is None and scatter is None:
        return Samples(dataset)
    readings, cells = Readings(dataset), dataset.cells
    pooled = readings.scatter() if scatter is None else scatter
    counts = np.maximum(readings.counts, 1)
    variance = (readings.sums(readings.residuals**2) + _POOLED_WORTH * pooled**2) / (
        counts - 1 + _POOLED_WORTH
    )
    width = np.sqrt(variance / counts) * np.array([source.coverage for source in dataset.sources])
    # A stated error is in the scatter already, unless it is common to the readings: take the larger.
    below = np.maximum(width, readings.mean_of(cells.mode - cells.low) / np.sqrt(counts))
    above = np.maximum(width, readings.mean_of(cells.high - cells.mode) / np.sqrt(counts))
    mode = readings.means
    for place, source in enumerate(dataset.sources):
        if source.categories:
            codes = np.nan_to_num(cells.mode[:, place], nan=-1).astype(np.int64)
            commonest = _commonest(codes, readings.of_row)
            mode[:, place] = np.where(commonest < 0, np.nan, commonest)
            below[:, place] = above[:, place] = 0
    merged = replace(
        dataset.take(readings.first),
        cells=Triangles(mode - below, mode, mode + above),
        labels=_commonest(dataset.labels, readings.of_row),
    )
    return Samples(merged, readings.of_row)


def _commonest(codes: Ints, specimens: Ints) -> Ints:
    """Each specimen's most frequent code that is not −1; of equals, the lowest."""
    width = int(codes.max(initial=0)) + 1
    pairs, counts = np.unique((specimens * width + codes)[codes != NO_CLASS], return_counts=True)
    rising = pairs[np.lexsort((-pairs, counts))]
    commonest = np.full(specimens.max() + 1, NO_CLASS)
    commonest[rising // width] = rising % width  # the last to be written wins
    return commonest
