"""Tables that sum up a fit, a front, a search or an evaluation."""

from collections.abc import Sequence

import numpy as np

from engine.analysis.metrics import METRICS
from engine.core.columns import Column, Sheet, cell_text, sheet_of, stacked
from engine.core.dataset import counted
from engine.core.decision import DecisionRule
from engine.core.evaluation import Evaluation, Tuning
from engine.core.findings import Status
from engine.core.front import Front, Pin
from engine.core.prediction import UNDECIDED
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
    lines = [
        (
            each.label,
            each.name,
            (each.choices or {}).get(settings[each.name]) or cell_text(settings[each.name]),
        )
        for each in model.parameters
        if each.name in settings
        and each.applies(settings)
        and not (each.for_spectra and settings[each.name] == each.default)
    ]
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


def shortlist_sheet(pins: Sequence[Pin], best: Pin | None) -> Sheet:
    lines = [
        (pin.alpha, pin.w2, *pin.support_counts, _width(pin.norm_squared), pin.slack, pin.wrong, pin == best)
        for pin in pins
    ]
    return sheet_of("Shortlist", ("α", "w₂", "N⁺", "N⁻", "margin", "Σξ", "wrong", "best"), lines)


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


def evaluation_sheet(evaluations: Sequence[Evaluation], rule: DecisionRule) -> Sheet:
    """For people: measures down, models across, with the spread across folds."""

    def shown(evaluation: Evaluation, name: str) -> str:
        value, spread = evaluation.metrics[name]
        form = "{:.3f}" if name == "auc" else "{:.1%}"
        return (
            ""
            if np.isnan(value)
            else form.format(value) + ("" if np.isnan(spread) else " ± " + form.format(spread).rstrip("%"))
        )

    lines = [[label, *(shown(each, name) for each in evaluations)] for name, label in METRICS.items()]
    if evaluations:
        shares = [(*each.decided(rule), 1 - sum(each.decided(rule))) for each in evaluations]
        labels = ("Decided and right", "Decided and wrong", "Undecided")
        lines += [
            [label, *(f"{abs(share[place]):.1%}" for share in shares)] for place, label in enumerate(labels)
        ]
    for place, evaluation in enumerate(evaluations):
        if evaluation.status is not Status.OK:
            for line in lines:
                line[place + 1] = evaluation.status.replace("_", " ")
    return sheet_of("Evaluation", ("measure", *(each.title for each in evaluations)), lines)


def method_of(evaluation: Evaluation, tuning: Tuning | None) -> str:
    """How an evaluation was made, in a sentence or two."""
    rows, folds = counted(len(evaluation.labels), "sample"), len(np.unique(evaluation.folds))
    text = (
        f"{rows} of a test file."
        if evaluation.keys is None
        else f"{rows} in {folds} folds; ± is the standard deviation across folds."
    )
    if len(evaluation.classes) == 2:
        text += f" Sensitivity is for “{evaluation.classes[evaluation.positive]}”."
    if tuning is not None:
        chosen = ", ".join(f"{name} = {cell_text(value)}" for name, value in tuning.best.items())
        text += f" Tuning chose {chosen}. The scores are from samples that the tuning did not see."
    return text


def confusion_sheet(evaluation: Evaluation, rule: DecisionRule) -> Sheet:
    counts = zip((*evaluation.classes, UNDECIDED), evaluation.confusion(rule).T, strict=True)
    first = Column("true class", np.array(evaluation.classes, dtype=object))
    return Sheet(
        f"Verdicts of the {evaluation.title}", (first, *(Column(name, values) for name, values in counts))
    )
