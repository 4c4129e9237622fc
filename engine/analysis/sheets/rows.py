"""Tables about the training rows of one pair of classes, and about suspect labels."""

import numpy as np

from engine.analysis.sheets.verdicts import (
    DEGREE_CAVEAT,
    identity_columns,
    named,
    score_columns,
    verdict_columns,
)
from engine.core.columns import Column, Sheet
from engine.core.results import PairFit, Result
from engine.models.suspects import suspects


def _start(result: Result, fit: PairFit) -> list[Column]:
    dataset = result.dataset
    return [
        *identity_columns(dataset, fit.rows),
        Column("class", named(dataset.classes, dataset.labels[fit.rows]), "The class in your table."),
    ]


def membership_sheet(result: Result, pair: int) -> Sheet:
    fit = result.pairs[pair]
    details, columns = fit.details, _start(result, fit)
    if result.prediction is not None:
        columns += verdict_columns(result.dataset.classes, result.prediction.take(fit.rows), result.decision)
    if fit.scores is not None and fit.rule is not None:
        columns += score_columns(fit.scores)
        if (screening := result.decision.screening) is not None:
            columns.append(
                Column("flagged", fit.rule.flagged(fit.scores.mode, screening), "Flagged by screening.")
            )
    optional = (
        ("membership", details.memberships, "How much the sample counts in training, from 0 to 1."),
        ("support vector", details.support, "Whether the boundary rests on this sample."),
        ("slack", details.slack, "How far the sample falls short of the margin, ξ."),
    )
    columns += [Column(name, values, text) for name, values, text in optional if values is not None]
    columns += details.columns
    if details.suspects is not None:
        columns.append(Column("suspect", details.suspects, "Why the membership takes the sample for noise."))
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
        Column("position", named(["on the margin", "inside the margin", "wrong side"], place)),
    ]
    return Sheet("Support vectors", tuple(columns), result.dataset.keys[fit.rows]).take(details.support)


def suspect_sheet(result: Result) -> Sheet | None:
    """The samples whose labels are in doubt, the strongest first. None if the model has no chances."""
    held, strength, samples = result.held_out, result.suspicion, result.samples.dataset
    if held is None or strength is None:
        return None
    listed = suspects(strength)
    rows, scores = held.samples[listed], held.scores[listed]
    scores[:, samples.counts == 0] = -np.inf
    scores[np.arange(len(listed)), held.labels[listed]] = -np.inf
    columns = (
        *identity_columns(samples, rows),
        Column("class", named(samples.classes, samples.labels[rows]), "The class in your table."),
        Column(
            "suggested",
            named(samples.classes, scores.argmax(axis=1)),
            "The class that Relabel would give it.",
        ),
        Column(
            "strength",
            strength[listed],
            "The chance that the label is wrong, by a model that did not see it.",
        ),
    )
    return Sheet("Suspect labels", columns, samples.keys[rows])


def flagged_sheet(result: Result, pair: int) -> Sheet:
    fit = result.pairs[pair]
    columns, rows, screening = _start(result, fit), fit.rows[:0], result.decision.screening
    if fit.rule is not None and fit.scores is not None and screening is not None:
        scores = fit.scores.mode
        sides = named(result.dataset.classes, np.where(scores >= 0, fit.positive, fit.negative))
        columns += [Column("side", sides), Column("degree", fit.rule.degrees(scores), DEGREE_CAVEAT)]
        rows = np.flatnonzero(fit.rule.flagged(scores, screening))
        rows = rows[np.argsort(-scores[rows], kind="stable")]
    return Sheet("Flagged samples", tuple(columns), result.dataset.keys[fit.rows]).take(rows)
