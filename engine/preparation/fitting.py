"""Fitting a recipe to training rows. It never sees their classes."""

from dataclasses import replace

import numpy as np

from engine.core.arrays import Floats
from engine.core.dataset import Dataset
from engine.core.estimates import Estimator, excess_errors, standard_errors
from engine.core.monitor import SILENT, Monitor
from engine.core.parameters import Settings
from engine.core.population import Sample
from engine.core.recipe import Recipe, Terms
from engine.core.scaling import Scaling, column_ranges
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
            cells = cell_step.apply(rows.cells)
            samples = cells if samples is rows.cells else cell_step.apply(samples)
            rows = replace(rows, cells=cells, terms=cell_step.terms(rows.terms))
    estimator = _fit_estimator(rows, column_ranges(rows.cells) if cell_steps else ranges, samples, settings)
    cells = estimator.fill(rows.cells, monitor)
    if expected_values and not cells.shared:
        # An estimate is an expected value already, and the box around it must not drag it away.
        cells = Triangles.crisp(np.where(cells.mode == rows.cells.mode, cells.expected(), cells.mode))
    rows, row_steps = replace(rows, cells=cells), []
    for row_preparation in ROW_STEPS:
        monitor.check()
        if (row_step := row_preparation.fit(rows, settings)) is not None:
            row_steps.append(row_step)
            rows = replace(rows, cells=row_step.apply(rows.cells), terms=row_step.terms(rows.terms))
    if settings["scale"] == "none":
        scaling, cells = Scaling.identity(len(rows.terms)), rows.cells
    else:
        standard = Scaling.standard(rows.cells.mode, dataset.repeats)
        scaling = Scaling(standard.centre, standard.factor * rows.terms.emphasis)
        cells = rows.cells.map(scaling.apply)
    return Recipe(dataset.features, tuple(cell_steps), estimator, tuple(row_steps), scaling), cells


def _fit_estimator(rows: Rows, ranges: Triangles, samples: Triangles, settings: Settings) -> Estimator:
    count = len(rows.terms)
    coverage = np.array([source.coverage for source in rows.sources])[rows.terms.features]
    level = _ESTIMATE_QUANTILES.get(settings["estimate"])
    draw_above = estimate_above = np.zeros(count)
    if not samples.shared:
        errors = np.sort(standard_errors(samples, coverage), axis=0)
        draw_above = _quantile(errors, min(_DRAW_QUANTILE, level or 1))
        estimate_above = _quantile(errors, level or 1)
    if level is None:
        estimate_above = np.full(count, np.inf)
    size = max(_SAMPLE_CELLS // count, _LEAST_SAMPLE)
    cells = rows.cells[:: -(-len(rows.cells) // size)]
    if cells.shared:
        excess = np.where(np.isnan(cells.mode), np.inf, 0)
    else:
        excess = excess_errors(cells, coverage, draw_above)
    return Estimator(ranges, coverage, estimate_above, draw_above, Sample(cells.mode.copy(), excess))


def _quantile(rising: Floats, level: float) -> Floats:
    """Of columns that are sorted, with their NaNs last. 0 for a column of nothing else."""
    known = np.count_nonzero(~np.isnan(rising), axis=0)
    places = np.ceil(level * (known - 1)).astype(int)
    return np.nan_to_num(rising[places, np.arange(rising.shape[1])])
