"""Tables with a line for each sample."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.analysis.explain import outside_range, shrink_to_decide
from engine.analysis.screening import DEGREE_CAVEAT, flagged
from engine.core.arrays import Ints, Texts
from engine.core.classifier import UNDECIDED, Classifier, Prediction
from engine.core.columns import Column, Sheet, padded
from engine.core.dataset import Dataset, Missing, freeze
from engine.core.monitor import SILENT, Monitor
from engine.core.results import PairFit, Result
from engine.core.scaling import widen_missing
from engine.core.table import Table
from engine.core.threads import blocks
from engine.core.triangles import Triangles

BELIEF_CAVEAT = "Belief covers the measurement's uncertainty only, not the model's own errors."


def _names(names: Sequence[str], codes: Ints) -> Texts:
    """Code −1 is an empty cell."""
    return np.array([*names, ""], dtype=object)[codes]


def _identity(dataset: Dataset, rows: Ints | slice) -> list[Column]:
    ids = [] if dataset.ids is None else [Column("ID", dataset.ids[rows])]
    return [Column("row", dataset.numbers[rows], "The row of the data table."), *ids]


def _verdicts(
    classes: Sequence[str], prediction: Prediction, alpha: float, rows: Ints | slice, lean: str
) -> list[Column]:
    decided, leaning = prediction.decided(alpha)[rows], prediction.lean[rows]
    verdicts = _names([*classes, UNDECIDED], np.where(decided, leaning, len(classes)))
    return [
        Column(
            lean, _names(classes, leaning), "The class on whose side the sample's most likely value lies."
        ),
        Column("verdict", verdicts, f"That class if the belief reaches {alpha:g}, else undecided."),
        Column(
            "belief",
            prediction.belief[rows],
            f"How much of the sample's triangle is on that side. {BELIEF_CAVEAT}",
        ),
        Column("degree", prediction.degree[rows], DEGREE_CAVEAT),
    ]


def _scores(scores: Triangles) -> list[Column]:
    middle = Column("score", scores.mode, "Positive means the positive class.")
    if scores.is_crisp:
        return [middle]
    return [
        Column("score low", scores.low, "The lowest score that the uncertainty allows, A."),
        middle,
        Column("score high", scores.high, "The highest score that the uncertainty allows, C."),
    ]


def _start(result: Result, fit: PairFit) -> list[Column]:
    dataset = result.dataset
    return [
        *_identity(dataset, fit.rows),
        Column("class", _names(dataset.classes, dataset.labels[fit.rows]), "The class in your table."),
    ]


def membership_sheet(result: Result, pair: int) -> Sheet:
    fit = result.pairs[pair]
    details, columns = fit.details, _start(result, fit)
    if result.prediction is not None:
        columns += _verdicts(
            result.dataset.classes, result.prediction, result.settings["verdict_alpha"], fit.rows, "leans to"
        )
    if fit.scores is not None and fit.rule is not None:
        columns += _scores(fit.scores)
        if "screening" in result.settings:
            columns.append(
                Column(
                    "flagged", flagged(fit.rule, fit.scores.mode, result.settings), "Flagged by screening."
                )
            )
    optional = (
        ("membership", details.memberships, "How much the sample counts in training, from 0 to 1."),
        ("support vector", details.support, "Whether the boundary rests on this sample."),
        ("slack", details.slack, "How far the sample falls short of the margin, ξ."),
    )
    columns += [Column(name, values, text) for name, values, text in optional if values is not None]
    columns += details.columns
    if details.suspects is not None:
        columns.append(Column("suspect", details.suspects, "Why the sample's label is in doubt."))
    return Sheet("Memberships", tuple(columns), result.dataset.keys[fit.rows])


def support_sheet(result: Result, pair: int) -> Sheet:
    fit = result.pairs[pair]
    details, columns = fit.details, _start(result, fit)
    if details.support is None or details.slack is None or fit.scores is None:
        return Sheet("Support vectors", tuple(columns), fit.rows).take(fit.rows[:0])
    if details.multipliers is not None:
        columns.append(
            Column("multiplier", details.multipliers, "How hard the sample pushes on the boundary.")
        )
    place = np.where(fit.scores.mode * fit.signs < 0, 2, details.slack > 1e-9)
    columns += [
        Column("slack", details.slack, "How far the sample falls short of the margin, ξ."),
        Column("position", _names(["on the margin", "inside the margin", "wrong side"], place)),
    ]
    return Sheet("Support vectors", tuple(columns), result.dataset.keys[fit.rows]).take(details.support)


def suspect_sheet(result: Result) -> Sheet | None:
    """The samples whose labels any pair doubts, the most doubtful first. None if the model doubts nothing."""
    dataset, prediction = result.dataset, result.prediction
    worst, rival = np.full(len(dataset), np.inf), np.full(len(dataset), -1)
    reasons = np.full(len(dataset), "", dtype=object)
    if prediction is None or all(fit.details.suspects is None for fit in result.pairs):
        return None
    for fit in result.pairs:
        suspects, margins = fit.details.suspects, fit.details.margins
        if suspects is not None and margins is not None:
            worse = (suspects != "") & (margins < worst[fit.rows])
            rows = fit.rows[worse]
            worst[rows], reasons[rows] = margins[worse], suspects[worse]
            rival[rows] = np.where(fit.signs[worse] > 0, fit.negative, fit.positive)
    rows = np.argsort(worst, kind="stable")[: np.count_nonzero(rival >= 0)]
    suggested = np.where(prediction.lean != dataset.labels, prediction.lean, rival)
    columns = (
        *_identity(dataset, rows),
        Column("class", _names(dataset.classes, dataset.labels[rows]), "The class in your table."),
        Column(
            "suggested", _names(dataset.classes, suggested[rows]), "The class that Relabel would give it."
        ),
        Column("reason", reasons[rows]),
    )
    return Sheet("Suspect labels", columns, dataset.keys[rows])


def flagged_sheet(result: Result, pair: int) -> Sheet:
    fit = result.pairs[pair]
    columns, rows = _start(result, fit), fit.rows[:0]
    if fit.rule is not None and fit.scores is not None:
        scores = fit.scores.mode
        sides = _names(result.dataset.classes, np.where(scores >= 0, fit.positive, fit.negative))
        columns += [Column("side", sides), Column("degree", fit.rule.degrees(scores), DEGREE_CAVEAT)]
        rows = np.flatnonzero(flagged(fit.rule, scores, result.settings))
        rows = rows[np.argsort(-scores[rows], kind="stable")]
    return Sheet("Flagged samples", tuple(columns), result.dataset.keys[fit.rows]).take(rows)


def prediction_sheet(
    classifier: Classifier, table: Table, missing: Missing | None, pair: int = 0, monitor: Monitor = SILENT
) -> Sheet:
    """A line for every row of new samples. A row that is left out keeps its line, without a class."""
    everyone = freeze(table, missing and Missing.WIDEN, np.ones(len(table), dtype=bool))
    usable = (
        everyone.take(np.flatnonzero(~np.isnan(everyone.cells.mode).any(axis=1)))
        if missing is Missing.DROP
        else everyone
    )
    cells = widen_missing(usable.cells, classifier.ranges)
    alpha, rule = classifier.settings["verdict_alpha"], classifier.rules[pair]
    if len(classifier.rules) == 1:
        scores = classifier.scores(cells, monitor)
        prediction, scores = classifier.vote(scores), scores[:, 0]
    else:
        prediction, scores = classifier.predict(cells, monitor), rule.boundary.scores(cells, monitor)
    flags = flagged(rule, scores.mode, classifier.settings) & np.isin(
        prediction.lean, (rule.positive, rule.negative)
    )
    columns = [
        *_verdicts(classifier.classes, prediction, alpha, slice(None), "class"),
        Column("flagged", flags, f"Flagged by screening for “{classifier.classes[rule.positive]}”."),
        *_advice(classifier, cells, prediction, monitor),
        Column(
            "outside training range",
            outside_range(classifier, cells),
            "The model has seen nothing like these values.",
        ),
        *(_scores(scores) if len(classifier.rules) == 1 else ()),
    ]
    if len(usable) < len(table):
        blanks = {"verdict": UNDECIDED, "advice": "Left out: it has a bad cell."}
        columns = [
            _spread_out(column, usable.numbers - 1, len(table), blanks.get(column.name)) for column in columns
        ]
    given = [Column("given class", _names(table.classes, table.labels))] if (table.labels >= 0).any() else []
    return Sheet("Predictions", (*_identity(everyone, slice(None)), *columns, *given))


def _advice(
    classifier: Classifier, cells: Triangles, prediction: Prediction, monitor: Monitor
) -> list[Column]:
    alpha = classifier.settings["verdict_alpha"]
    undecided = np.flatnonzero(~prediction.decided(alpha))
    feature, share = np.full(len(cells), -1), np.full(len(cells), np.nan)
    advice = np.full(len(cells), "", dtype=object)
    for block in blocks(len(undecided), 5000):
        monitor.check()
        rows = undecided[block]
        feature[rows], needed = shrink_to_decide(
            classifier, cells[rows], prediction.lean[rows], alpha, monitor
        )
        share[rows] = np.where(needed <= 1, needed, np.nan)
        advice[rows] = [
            "No finer measurement would decide it: the model itself cannot tell."
            if j < 0
            else f"Narrow the uncertainty of {classifier.features[j]} by {math.ceil(100 * part)}% to decide it."
            if part <= 1
            else f"{classifier.features[j]} weighs most, but no single measurement would decide it."
            for j, part in zip(feature[rows].tolist(), needed.tolist(), strict=True)
        ]
    return [
        Column("advice", advice),
        Column(
            "weighs most",
            _names(classifier.features, feature),
            "The measurement whose uncertainty matters most.",
        ),
        Column("shrink by", share, "The share of that uncertainty that must go, if that alone can decide."),
    ]


def _spread_out(column: Column, rows: Ints, length: int, text: str | None) -> Column:
    values = np.full(length, text, dtype=object) if text else padded(column.values[:0], length)
    values[rows] = column.values
    return replace(column, values=values)
