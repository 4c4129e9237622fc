"""Tables that sum up a fit, a front or a search."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.core.columns import Column, Sheet, cell_text, sheet_of, stacked
from engine.core.dataset import counted
from engine.core.front import Front, Pin
from engine.core.results import Result
from engine.core.search import Search
from engine.models.registry import model_named


def headline(result: Result) -> str:
    """The outcome on the training rows, in one sentence."""
    prediction, labels = result.sample_prediction, result.samples.dataset.labels
    if prediction is None:
        return "There is no usable model."
    known, decided, right = labels >= 0, prediction.decided(result.decision), prediction.lean == labels
    return (
        f"Of {counted(known.sum(), 'training sample')}, {(decided & right).sum():,} are decided and right, "
        f"{(decided & known & ~right).sum():,} decided and wrong, and {(known & ~decided).sum():,} undecided."
    )


def data_sheet(result: Result) -> Sheet:
    cells, ranges = result.cells, result.ranges
    columns = (
        Column("feature", np.array(result.dataset.features, dtype=object)),
        Column("lowest", ranges.low),
        Column("median", ranges.mode),
        Column("highest", ranges.high),
        Column("mean width", (cells.high - cells.low).mean(axis=0)),
    )
    return Sheet("Features", columns)


def settings_sheet(result: Result) -> Sheet:
    model, settings = model_named(result.fitted.model), result.settings
    lines = []
    for each in model.parameters:
        if each.name not in settings or not each.applies(settings):
            continue
        value = settings[each.name]
        if not (each.for_spectra and value == each.default):
            lines.append((each.label, each.name, (each.choices or {}).get(value) or cell_text(value)))
    return sheet_of("Settings", ("setting", "name", "value"), [("Model", "model", model.title), *lines])


def front_sheet(front: Front) -> Sheet:
    names = ("w2", "C", "norm squared", "margin width", "error", "N+", "N-")
    lines = [
        (
            point.w2,
            point.cost,
            point.norm_squared,
            _width(point.norm_squared),
            point.error,
            *point.support_counts,
        )
        for point in front.points
    ]
    sheet = sheet_of("Pareto front", names, lines)
    extra = () if front.validated is None else (Column("cross-validated balanced accuracy", front.validated),)
    return Sheet(sheet.title, sheet.columns + extra)


def _width(norm_squared: float) -> float:
    return 2 / norm_squared**0.5 if norm_squared else np.nan


_SHORTLIST = {
    "error weight": "How much every sample's error counts (α).",
    "fewer errors": "Toward 1 means fewer training errors, and toward 0 a wider margin (w₂).",
    "positive SVs": "Support vectors: the positive samples that the boundary rests on (N⁺).",
    "negative SVs": "Support vectors: the negative samples that the boundary rests on (N⁻).",
    "margin": "The width of the margin.",
    "total error": "How far the training samples reach into the margin, added up (Σξ).",
    "wrong": "Training samples on the wrong side.",
    "best": "The best compromise.",
}


def shortlist_sheet(pins: Sequence[Pin], best: Pin | None) -> Sheet:
    lines = [
        (pin.alpha, pin.w2, *pin.support_counts, _width(pin.norm_squared), pin.slack, pin.wrong, pin == best)
        for pin in pins
    ]
    columns = sheet_of("Shortlist", list(_SHORTLIST), lines).columns
    return Sheet("Shortlist", tuple(replace(column, help=_SHORTLIST[column.name]) for column in columns))


def search_sheet(searches: Sequence[Search], features: Sequence[str]) -> Sheet:
    sheets = [
        Sheet(
            "Swarm history",
            (
                Column("alpha", np.full(len(search.best), search.alpha)),
                Column("iteration", np.arange(1, len(search.best) + 1)),
                Column("best fitness", search.best),
                Column("mean fitness", search.mean),
                Column("violation", search.violation),
                *(
                    Column(name, values)
                    for name, values in zip(
                        [f"w: {name}" for name in features] + ["b"], search.planes.T, strict=True
                    )
                ),
            ),
        )
        for search in searches
    ]
    return stacked(sheets, "run", [str(run + 1) for run in range(len(sheets))])
