"""What a fitted model says about the rows of its own table."""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.columns import padded
from engine.core.findings import Finding, Remedy, Status
from engine.core.monitor import SILENT, Monitor
from engine.core.prediction import Prediction
from engine.core.results import PairFit, Result, RowDetails
from engine.core.table import NO_CLASS
from engine.core.threads import single_blas
from engine.models.suspects import suspicion

_OUT_OF_REACH = "confidence_out_of_reach"
_LONG = 10_000


@single_blas()
def assess(result: Result, monitor: Monitor = SILENT) -> Result:
    """The result with its prediction, its pairs' scores and its estimates, under its costs."""
    fitted, dataset, held = result.fitted, result.dataset, result.held_out
    estimates = fitted.recipe.estimates(dataset.cells, monitor)
    result = replace(result, estimates=estimates if not np.isnan(estimates).all() else None)
    if result.status is Status.OK:
        cells, scores = result.samples.dataset.cells, None
        if held is not None:
            scores = np.full((len(cells), len(fitted.classes)), np.nan)
            scores[held.samples] = held.scores
            if result.suspicion is None:
                result = replace(result, suspicion=suspicion(held))
        prediction = fitted.predict(cells, monitor.part(0, 0.7), scores, _known_values(result))
        result = replace(result, sample_prediction=prediction)
    return with_reach(replace(result, pairs=_scored_pairs(result, monitor.part(0.7, 1))))


def _known_values(result: Result) -> Floats | None:
    """The solver's own scores of a long table's rows. Scoring them again would take half as long as the fit."""
    fit, dataset = result.pairs[0], result.dataset
    margins = fit.details.margins
    if margins is None or len(result.pairs) > 1 or result.fitted.is_linear or len(dataset) < _LONG:
        return None
    # Only then were these very points the training rows.
    is_same = dataset.cells.shared and result.estimates is None and result.samples.of_row is None
    return (margins * fit.signs)[:, None] if is_same and np.count_nonzero(fit.signs) == len(dataset) else None


def _scored_pairs(result: Result, monitor: Monitor) -> tuple[PairFit, ...]:
    fitted, prediction = result.fitted, result.prediction
    unlabelled = _unlabelled_by_pair(result)
    # Two classes without replicates have had every row scored already.
    scored = prediction.scores if prediction is not None and result.samples.of_row is None else None
    cells = fitted.recipe.boxes(result.dataset.cells, monitor) if scored is None else None
    pairs = []
    for pair, (fit, rule) in enumerate(zip(result.pairs, fitted.rules, strict=True)):
        monitor.report(pair / len(result.pairs), "Classifying")
        trained = int(np.count_nonzero(fit.signs))
        rows = np.append(fit.rows[:trained], unlabelled.get(frozenset(fit.classes), fit.rows[:0]))
        if len(rows) > trained or len(fit.rows) > trained:
            signs = np.append(fit.signs[:trained], np.zeros(len(rows) - trained))
            fit = replace(fit, rows=rows, signs=signs, details=_padded(fit.details, trained, len(rows)))
        if fit.rule is not None and scored is not None:
            fit = replace(fit, rule=rule, scores=scored[rows])
        elif fit.rule is not None and cells is not None:
            fit = replace(
                fit, rule=rule, scores=fitted.recipe.place(rule.boundary, cells[rows], None, monitor).scores
            )
        pairs.append(fit)
    return tuple(pairs)


def _unlabelled_by_pair(result: Result) -> dict[frozenset[int], Ints]:
    """Each row without a class goes with its lean and its runner-up, so that it is kept only once."""
    rows, prediction = np.flatnonzero(result.dataset.labels == NO_CLASS), result.prediction
    if len(result.pairs) == 1 or prediction is None or not len(rows):
        return {frozenset(result.pairs[0].classes): rows}
    lean, ranks, width = prediction.lean[rows], prediction.ranks[rows], len(result.dataset.classes)
    ranks[np.arange(len(rows)), lean] = -np.inf
    runner_up = ranks.argmax(axis=1)
    codes = np.minimum(lean, runner_up) * width + np.maximum(lean, runner_up)
    order = np.argsort(codes, kind="stable")
    found, starts = np.unique(codes[order], return_index=True)
    return {
        frozenset(divmod(code, width)): own
        for code, own in zip(found.tolist(), np.split(rows[order], starts[1:]), strict=True)
    }


def _padded(details: RowDetails, trained: int, length: int) -> RowDetails:
    """The details of the training rows, with blanks for the rows that have no class."""

    def pad(values: Any) -> Any:
        return None if values is None else padded(values[:trained], length)

    arrays = {
        part.name: pad(getattr(details, part.name)) for part in fields(details) if part.name != "columns"
    }
    columns = tuple(replace(column, values=pad(column.values)) for column in details.columns)
    return RowDetails(**arrays, columns=columns)


def with_reach(result: Result) -> Result:
    """With a finding if no held-out sample reaches the confidence, and without one if some do."""
    findings = tuple(finding for finding in result.findings if finding.code != _OUT_OF_REACH)
    calibration, validation = result.fitted.calibration, result.validation
    if validation is not None and calibration is not None and calibration.is_informative:
        findings += _out_of_reach(validation, result.decision.confidence, float(calibration.caps[-1]))
    return replace(result, findings=findings)


def _out_of_reach(validation: Prediction, confidence: float, record: float) -> tuple[Finding, ...]:
    if validation.sureness.max() >= confidence:
        return ()
    # A level that a tenth of the samples reach is worth offering; one that a single sample reaches is not.
    best, useful = np.floor(100 * np.quantile(validation.sureness, [1, 0.9])) / 100
    flawless = record >= 1 - 1.5 / (len(validation) + 1)
    cause = "has too few samples" if flawless else "has too few samples, or classes too mixed,"
    text = (
        f"This table {cause} for a confidence of {100 * confidence:g}%, so nothing is decided. "
        f"The most that it can reach is {best:.0%}."
    )
    remedies = (Remedy(f"Ask for {useful:.0%}", {"confidence": float(useful)}),) if useful > 0.5 else ()
    return (Finding(_OUT_OF_REACH, text, remedies, warning=True),)
