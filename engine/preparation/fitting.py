"""Fitting a recipe to training rows. It never sees their classes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.core.arrays import Floats
from engine.core.dataset import Dataset
from engine.core.estimates import Estimator, excess_errors, standard_errors
from engine.core.monitor import SILENT, Monitor
from engine.core.parameters import Settings
from engine.core.pieces import by_row_blocks, row_blocks
from engine.core.population import Sample
from engine.core.recipe import Recipe, Terms
from engine.core.scaling import Scaling, column_ranges
from engine.core.sources import FeatureSource
from engine.core.triangles import Triangles
from engine.preparation.registry import CELL_STEPS, ROW_STEPS
from engine.preparation.spec import Rows

_DRAW_QUANTILE = 0.9
_ESTIMATE_QUANTILES = {"wide": 1.0, "all": 0.5}
_SAMPLE_CELLS = 200_000
_LEAST_SAMPLE = 500


def fit_recipe(
    dataset: Dataset,
    ranges: Triangles,
    samples: Triangles,
    settings: Settings,
    expected_values: bool = False,
    monitor: Monitor = SILENT,
) -> tuple[Recipe, Triangles]:
    """The recipe, and the dataset's cells in the model's coordinates.

    `ranges` are those of the dataset's columns. `samples` are its cells as they will be classified, which
    differ where there are replicates. With `expected_values` each triangle becomes that one number.
    """
    rows = Rows(dataset.cells, Terms.of(dataset.features), dataset.features, dataset.sources)
    cell_steps = []
    for preparation in CELL_STEPS:
        monitor.check()
        if (cell_step := preparation.fit(rows, settings)) is not None:
            cell_steps.append(cell_step)
            cells = by_row_blocks(cell_step.apply, rows.cells, monitor)
            samples = cells if samples is rows.cells else by_row_blocks(cell_step.apply, samples, monitor)
            rows = replace(rows, cells=cells, terms=cell_step.terms(rows.terms))
    if cell_steps:
        ranges = column_ranges(rows.cells, monitor)
    estimator = _fit_estimator(rows, ranges, samples, settings, monitor)
    cells = estimator.fill(rows.cells, monitor)
    if expected_values and not cells.shared:
        cells = _expected(cells, rows.cells, monitor)
    if cells is not rows.cells:
        rows = replace(rows, cells=cells)
    row_steps = []
    for row_preparation in ROW_STEPS:
        monitor.check()
        if (row_step := row_preparation.fit(rows, settings)) is not None:
            row_steps.append(row_step)
            cells = by_row_blocks(row_step.apply, rows.cells, monitor)
            rows = replace(rows, cells=cells, terms=row_step.terms(rows.terms))
    if settings["scale"] == "none":
        scaling = Scaling.identity(len(rows.terms))
    else:
        standard = Scaling.standard(cells.mode, dataset.repeats, monitor)
        scaling = Scaling(standard.centre, standard.factor * rows.terms.emphasis)
        cells = by_row_blocks(lambda part: part.map(scaling.apply), cells, monitor)
    return Recipe(dataset.features, tuple(cell_steps), estimator, tuple(row_steps), scaling), cells


def _expected(estimated: Triangles, measured: Triangles, monitor: Monitor) -> Triangles:
    """An estimate is an expected value already, and the box around it must not drag it away."""
    values = np.empty(estimated.shape)
    for rows in row_blocks(values.shape):
        monitor.check()
        part = estimated[rows]
        values[rows] = np.where(part.mode == measured.mode[rows], part.expected(), part.mode)
    return Triangles.crisp(values)


def _fit_estimator(
    rows: Rows, ranges: Triangles, samples: Triangles, settings: Settings, monitor: Monitor
) -> Estimator:
    count = len(rows.terms)
    coverage = _coverages(rows.sources)[rows.terms.features]
    level = _ESTIMATE_QUANTILES.get(settings["estimate"])
    draw_above = estimate_above = np.zeros(count)
    if not samples.shared:
        errors = np.empty(samples.shape[::-1])
        for part in row_blocks(samples.shape):
            monitor.check()
            errors[:, part] = standard_errors(samples[part], coverage).T
        draw_above, estimate_above = np.empty(count), np.empty(count)
        for terms in row_blocks(errors.shape):
            monitor.check()
            rising = np.sort(errors[terms], axis=1).T
            draw_above[terms] = _quantile(rising, min(_DRAW_QUANTILE, level or 1))
            estimate_above[terms] = _quantile(rising, level or 1)
    if level is None:
        estimate_above = np.full(count, np.inf)
    size = max(_SAMPLE_CELLS // count, _LEAST_SAMPLE)
    cells = rows.cells[:: -(-len(rows.cells) // size)]
    if cells.shared:
        excess = np.where(np.isnan(cells.mode), np.inf, 0)
    else:
        excess = excess_errors(cells, coverage, draw_above)
    return Estimator(ranges, coverage, estimate_above, draw_above, Sample(cells.mode.copy(), excess))


def _coverages(sources: Sequence[FeatureSource]) -> Floats:
    if sources[0] is sources[-1] and sources.count(sources[0]) == len(
        sources
    ):  # as with a script's bare array
        return np.full(len(sources), sources[0].coverage)
    return np.array([source.coverage for source in sources])


def _quantile(rising: Floats, level: float) -> Floats:
    """Of columns that are sorted, with their NaNs last. 0 for a column of nothing else."""
    known = np.count_nonzero(~np.isnan(rising), axis=0)
    places = np.ceil(level * (known - 1)).astype(int)
    return np.nan_to_num(rising[places, np.arange(rising.shape[1])])
