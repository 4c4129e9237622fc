"""Everything that the Explore tab shows about a table, blanks and bad cells included."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.analysis.explore.axes import filled
from engine.analysis.explore.components import Components, principal_components
from engine.analysis.explore.features import explained_share, gaps_of, group_means
from engine.analysis.explore.outliers import Outliers, find_outliers
from engine.core.arrays import Bools, Floats, Frozen, Ints, Texts
from engine.core.columns import Column, Sheet
from engine.core.monitor import SILENT, Monitor
from engine.core.spectra import spectral_positions
from engine.core.table import Role, Table
from engine.core.threads import single_blas
from engine.core.triangles import Triangles

_MOST_GROUPS = 20


@dataclass(frozen=True, eq=False)
class Grouping(Frozen):
    """A way to colour the rows. `codes` (n,) index `names`, and are negative where the cell is empty.

    `explained` (p,) is the share of each feature's variance that lies between the groups, and
    `means` (groups, p) are the groups' own.
    """

    title: str
    names: tuple[str, ...]
    codes: Ints
    explained: Floats
    means: Floats


@dataclass(frozen=True, eq=False)
class Survey(Frozen):
    """Of the active `rows` (n,) of `table`, and its p features. The first of `groupings` is the class.

    `components` and `outliers` come from the features in `varying`, and are None if there are too few.
    `means`, `blank`, `below_limit` (shares) and `positions` (along a spectrum, or NaN) are (p,).
    """

    table: Table
    rows: Ints
    groupings: tuple[Grouping, ...]
    means: Floats
    blank: Floats
    below_limit: Floats
    positions: Floats
    varying: Ints
    components: Components | None
    outliers: Outliers | None

    @property
    def keys(self) -> Ints:
        return self.table.keys[self.rows]

    @property
    def spectrum(self) -> Ints:
        """The features that are points of a spectrum."""
        return np.flatnonzero(np.isfinite(self.positions))

    def describe(self, place: int) -> str:
        """A few lines that say which sample this is."""
        row, ids = self.rows[place], self.table.text_column(Role.ID)
        lines = [f"row {row + 1}"]
        if ids:
            lines.append(f"{ids.name}: {ids.values[row]}")
        for grouping in self.groupings[:4]:
            if grouping.codes[place] >= 0:
                lines.append(f"{grouping.title}: {grouping.names[grouping.codes[place]]}")
        return "\n".join(lines)


def survey_table(table: Table, monitor: Monitor = SILENT) -> Survey | None:
    """None for a table without rows or without features."""
    rows, features = np.flatnonzero(table.active), table.features
    if not len(rows) or not features:
        return None
    positions = spectral_positions([column.name for column in features])
    gaps, means, everyone = [], [], np.zeros(len(rows), dtype=np.int64)
    for column in features:
        monitor.check()
        gaps.append(gaps_of(column, rows))
        means.append(group_means(column.cells.mode[rows], everyone, 1)[0])
    components = outliers = None
    with single_blas():
        varying, cells = _standardised(table, rows, np.isfinite(positions), monitor)
        if len(varying):
            components = principal_components(cells, monitor)
            outliers = find_outliers(cells.mode, table.labels[rows], monitor)
    return Survey(
        table,
        rows,
        _groupings(table, rows, monitor),
        np.array(means),
        np.array([each.blank for each in gaps]),
        np.array([each.below_limit for each in gaps]),
        positions,
        varying,
        components,
        outliers,
    )


def _standardised(table: Table, rows: Ints, spectral: Bools, monitor: Monitor) -> tuple[Ints, Triangles]:
    """The numeric features that vary, and their cells (n, q), centred and in standard deviations.

    The points of a spectrum share one scale, or its quiet stretches would count as much as its peaks.
    A blank is estimated, and gets an error bar of one standard deviation.
    """
    features, varying, centres, scales = table.features, [], [], []
    for place, column in enumerate(features):
        monitor.check()
        values = column.cells.mode[rows]
        known = values[~np.isnan(values)]
        if len(known) and known.min() < known.max() and not column.source.categories:
            size = np.abs(known).max()  # so that squares neither overflow nor vanish
            varying.append(place)
            centres.append(size * np.mean(known / size))
            scales.append(size * np.std(known / size))
    scale, shared = np.array(scales), spectral[varying]
    if shared.any():
        scale[shared] = scale[shared].mean()

    def gathered(part: str) -> Floats:
        matrix = np.empty((len(rows), len(varying)), order="F")
        for place, feature in enumerate(varying):
            monitor.check()
            matrix[:, place] = (getattr(features[feature].cells, part)[rows] - centres[place]) / scale[place]
        return matrix

    stated = gathered("mode")
    mode, blank = filled(stated, monitor), np.isnan(stated)
    if not blank.any() and all(features[feature].cells.is_crisp for feature in varying):
        return np.array(varying, dtype=np.int64), Triangles.crisp(mode)
    low, high = np.where(blank, mode - 1, gathered("low")), np.where(blank, mode + 1, gathered("high"))
    return np.array(varying, dtype=np.int64), Triangles(low, mode, high)


def _groupings(table: Table, rows: Ints, monitor: Monitor) -> tuple[Grouping, ...]:
    """The class, the group, and any other column that is not learnt and has a few repeated values."""
    found = [(table.class_column, table.classes, table.labels[rows])]
    for text in table.texts:
        monitor.check()
        most = len(rows) // 2 if text.role is Role.GROUP else _MOST_GROUPS
        if coded := _coded(text.values[rows], most):
            found.append((text.name, *coded))
    for column in table.numbers:
        if column.role is Role.IGNORED and (coded := _coded(column.cells.mode[rows], _MOST_GROUPS)):
            names = column.source.categories
            found.append((column.name, tuple(_value_name(each, names) for each in coded[0]), coded[1]))
    return tuple(_grouping(table, rows, *each, monitor) for each in found)


def _grouping(
    table: Table, rows: Ints, title: str, names: tuple[str, ...], codes: Ints, monitor: Monitor
) -> Grouping:
    features = table.features
    explained, means = np.full(len(features), np.nan), np.full((len(names), len(features)), np.nan)
    for place, column in enumerate(features):
        monitor.check()
        if not column.source.categories:
            values = column.cells.mode[rows]
            explained[place] = explained_share(values, codes)
            means[:, place] = group_means(values, codes, len(names))
    return Grouping(title, names, codes, explained, means)


def _value_name(value: float, categories: tuple[str, ...]) -> str:
    return categories[int(value)] if categories else f"{value:.10g}"


def _coded(values: Texts | Floats, most: int) -> tuple[tuple[Any, ...], Ints] | None:
    """The sorted distinct values and each row's place among them, if they repeat and are 2 to `most`."""
    known = values != "" if values.dtype == object else ~np.isnan(values)
    if len(set(values[known][: 50 * most])) > most:  # spares a long column of IDs the sorting
        return None
    distinct = sorted(set(values[known].tolist()))
    if not 2 <= len(distinct) <= min(most, known.sum() // 2):
        return None
    places = {value: place for place, value in enumerate(distinct)}
    return tuple(distinct), np.array([places.get(value, -1) for value in values.tolist()])


def feature_sheet(survey: Survey, grouping: Grouping) -> Sheet:
    """A line for each feature. A column of nothing but zeros is left out."""
    names = np.array([column.name for column in survey.table.features], dtype=object)
    tip = f"The share of the feature's variance that goes with “{grouping.title}” (ε²)."
    columns = [Column("feature", names), Column("differs %", (100 * grouping.explained).round(), tip)]
    for name, shares, meaning in (
        ("blank %", survey.blank, "Cells that are empty or cannot be read."),
        ("below limit %", survey.below_limit, "Cells below a limit of detection."),
    ):
        if shares.any():
            percent = np.where(shares > 0, np.maximum(100 * shares, 0.1).round(1), 0)  # a few is not none
            columns.append(Column(name, percent, meaning))
    return Sheet("Features", tuple(columns))


def outlier_sheet(survey: Survey, outliers: Outliers) -> Sheet:
    table, found = survey.table, outliers.rows
    rows, ids = survey.rows[found], table.text_column(Role.ID)
    classes = np.array([*table.classes, ""], dtype=object)
    names = np.array([column.name for column in table.features], dtype=object)
    columns = [
        Column("row", rows + 1),
        *([Column("ID", ids.values[rows])] if ids else []),
        Column("class", classes[table.labels[rows]]),
        Column("distance", outliers.distances[found].round(1), "From its class. A usual sample has 1."),
        Column("oddest feature", names[survey.varying[outliers.oddest[found]]]),
    ]
    return Sheet("Outliers", tuple(columns), table.keys[rows])
