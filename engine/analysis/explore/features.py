"""What can be said about one feature at a time."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Bools, Floats, Ints
from engine.core.table import NumberColumn, Problem


@dataclass(frozen=True)
class Gaps:
    """Shares of the rows, from 0 to 1. `blank` counts bad cells too."""

    blank: float
    below_limit: float


def below_limit(column: NumberColumn) -> Bools:
    """A value below a limit L is kept as the triangle (0, L/2, L), or as a bad cell if L is not given."""
    cells = column.cells
    censored = (cells.low == 0) & (cells.high > 0) & (2 * cells.mode == cells.high)
    if column.source.has_error_columns and (cells.high == 0).any():
        # What reports 0 ± 0 has no limit. Its error bars that end at zero are no more than that.
        censored[:] = False
    return censored | (column.problems == Problem.NO_LIMIT)


def gaps_of(column: NumberColumn, rows: Ints) -> Gaps:
    below = below_limit(column)[rows]
    blank = (column.problems[rows] != Problem.NONE) & ~below
    return Gaps(float(blank.mean()), float(below.mean()))


def group_means(values: Floats, groups: Ints, count: int) -> Floats:
    """(count,), with NaN for a group without values. Blanks and negative groups are passed over."""
    known = ~np.isnan(values) & (groups >= 0)
    sizes = np.bincount(groups[known], minlength=count)
    return np.bincount(groups[known], values[known], count) / np.where(sizes > 0, sizes, np.nan)


def explained_share(values: Floats, groups: Ints) -> float:
    """The share of the variance that lies between the groups, less what chance gives (ε²). NaN if unknown.

    Blanks, and rows with a negative group, are passed over.
    """
    known = ~np.isnan(values) & (groups >= 0)
    values, groups = values[known], groups[known]
    counts = np.bincount(groups)
    present = counts > 0
    if not 1 < present.sum() < len(values) or values.min() == values.max():
        return np.nan
    centred = values - values.mean()
    centred /= np.abs(centred).max()
    between = (np.bincount(groups, centred)[present] ** 2 / counts[present]).sum()
    within = 1 - between / (centred @ centred)
    return max(0.0, 1 - within * (len(values) - 1) / (len(values) - present.sum()))
