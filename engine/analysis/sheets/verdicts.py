"""Tables with a line for each sample and its verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.analysis.explain import advise, outside_range
from engine.core.arrays import Bools, Floats, Ints, Texts
from engine.core.boxes import place_boxes
from engine.core.classifier import Classifier
from engine.core.columns import Column, Sheet, padded
from engine.core.dataset import Dataset, Missing, bad_rows, freeze
from engine.core.decision import DecisionRule
from engine.core.monitor import SILENT, Monitor
from engine.core.prediction import UNDECIDED, Prediction, Reason
from engine.core.results import Result
from engine.core.specimens import Samples, samples_of
from engine.core.table import Table
from engine.core.threads import single_blas
from engine.core.triangles import Triangles

BELIEF_CAVEAT = "Belief covers the measurement's uncertainty only, not the model's own errors."
DEGREE_CAVEAT = "A degree is a relative distance from the boundary, not a probability or a diagnosis."
YES, NO = "yes", "no"
"""The values of the column `decided`."""
LEAN, NEW_LEAN = "leans to", "class"
"""The name of the column of leans. For new samples it is the one that programs already read."""
OUTSIDE = "outside training range"
ESTIMATE_OF = "estimate of "


def named(names: Sequence[str], codes: Ints) -> Texts:
    """Code −1 is an empty cell."""
    return np.array([*names, ""], dtype=object)[codes]


def identity_columns(dataset: Dataset, rows: Ints | slice = slice(None)) -> list[Column]:
    ids = [] if dataset.ids is None else [Column("ID", dataset.ids[rows])]
    return [Column("row", dataset.numbers[rows], "The row of the data table."), *ids]


def verdict_columns(
    classes: Sequence[str], prediction: Prediction, rule: DecisionRule, lean: str = LEAN
) -> list[Column]:
    """`lean` is the name of the first."""
    decided = prediction.decided(rule)
    verdicts = named([*classes, UNDECIDED], np.where(decided, prediction.lean, len(classes)))
    reasons = named([reason.text for reason in Reason], prediction.reasons(rule))
    return [
        Column(
            lean,
            named(classes, prediction.lean),
            "The class on whose side the sample's most likely value lies.",
        ),
        Column("verdict", verdicts, "That class if the model is sure enough, and otherwise undecided."),
        Column("chance", prediction.chance, "The chance that the class it leans to is right."),
        Column("decided", named([NO, YES], decided.astype(int)), "Whether the sample has a verdict."),
        Column("reason", reasons, "Why the sample is undecided."),
        Column(
            "belief", prediction.belief, f"How much of the sample's triangle is on that side. {BELIEF_CAVEAT}"
        ),
        Column("degree", prediction.degree, DEGREE_CAVEAT),
    ]


def score_columns(scores: Triangles) -> list[Column]:
    middle = Column("score", scores.mode, "Positive means the positive class.")
    if scores.is_crisp:
        return [middle]
    return [
        Column("score low", scores.low, "The lowest score that the uncertainty allows, A."),
        middle,
        Column("score high", scores.high, "The highest score that the uncertainty allows, C."),
    ]


def sample_sheet(result: Result, monitor: Monitor = SILENT) -> Sheet:
    """A line for every sample of an assessed result, in all classes. It is real work: use a worker."""
    samples, prediction, fitted = result.samples.dataset, result.sample_prediction, result.fitted
    assert prediction is not None
    columns = (
        *identity_columns(samples),
        Column("class", named(samples.classes, samples.labels), "The class in your table."),
        *verdict_columns(samples.classes, prediction, result.decision),
        *_advice_columns(fitted, samples.cells, prediction, monitor),
        *_readings(result.samples.of_row),
        *_estimate_columns(fitted, fitted.recipe.estimates(samples.cells, monitor)),
    )
    return Sheet("Verdicts", columns, samples.keys)


def to_measure_again(result: Result) -> Bools:
    """The samples of an assessed result that a finer measurement would probably decide."""
    assert result.sample_prediction is not None
    return result.sample_prediction.reasons(result.decision) == Reason.TOO_UNCERTAIN


def remeasure_sheet(result: Result, monitor: Monitor = SILENT) -> Sheet:
    sheet = sample_sheet(result, monitor).take(to_measure_again(result))
    return replace(sheet, title="Samples to measure again")


@dataclass(frozen=True, eq=False)
class NewSamples:
    """`lines` has a row for each sample or specimen of a table. Those at the places `kept` are classified,
    as the `samples` that their usable readings make."""

    lines: Dataset
    kept: Ints
    samples: Samples

    @classmethod
    def of(cls, classifier: Classifier, table: Table, missing: Missing | None) -> "NewSamples":
        rows = freeze(table, missing and Missing.WIDEN, np.ones(len(table), dtype=bool))
        rows = replace(rows, sources=classifier.sources)
        everyone = samples_of(rows, classifier.scatter)
        samples, kept = everyone, np.arange(len(everyone.dataset))
        if missing is Missing.DROP and (bad := bad_rows(table)).any():
            samples = samples_of(rows.take(~bad), classifier.scatter)
            kept = np.flatnonzero(~bad)[samples.first_rows]
            kept = kept if everyone.of_row is None else everyone.of_row[kept]
        return cls(everyone.dataset, kept, samples)

    def cells_of(self, line: int) -> Triangles | None:
        """(1, features), or None if that sample is left out."""
        places = np.flatnonzero(self.kept == line)
        return self.samples.dataset.cells[places] if len(places) else None


@single_blas()
def prediction_sheet(
    classifier: Classifier, table: Table, missing: Missing | None, pair: int = 0, monitor: Monitor = SILENT
) -> Sheet:
    """A line for every new sample, or specimen. One that is left out keeps its line, without a class."""
    new = NewSamples.of(classifier, table, missing)
    lines, cells = new.lines, new.samples.dataset.cells
    prediction = classifier.predict(cells, monitor.part(0, 0.6))
    columns = [
        *verdict_columns(classifier.classes, prediction, classifier.decision, NEW_LEAN),
        _flagged(classifier, cells, prediction, pair, monitor),
        *_advice_columns(classifier, cells, prediction, monitor),
        Column(OUTSIDE, outside_range(classifier, cells), "Training saw no such values."),
        *(() if prediction.scores is None else score_columns(prediction.scores)),
        *_readings(new.samples.of_row if lines.specimens is not None else None),
        *_estimate_columns(classifier, classifier.recipe.estimates(cells, monitor)),
    ]
    if new.samples.dataset is not lines:
        blanks = {"verdict": UNDECIDED, "decided": NO, "advice": "Left out: it has a bad cell."}
        columns = [_spread_out(column, new.kept, len(lines), blanks.get(column.name)) for column in columns]
    given = [Column("given class", named(lines.classes, lines.labels))] if (lines.labels >= 0).any() else []
    return Sheet("Predictions", (*identity_columns(lines), *columns, *given))


def _flagged(
    classifier: Classifier, cells: Triangles, prediction: Prediction, pair: int, monitor: Monitor
) -> Column:
    rule, screening = classifier.rules[pair], classifier.decision.screening
    if screening is None:
        return Column("flagged", np.full(len(cells), "", dtype=object), "Empty, as there is no screening.")
    scores = prediction.scores
    if scores is None:
        points = Triangles.crisp(classifier.recipe.prepare(cells, monitor).cells.mode)
        scores = place_boxes(rule.boundary, points, None, monitor).scores
    flags = rule.flagged(scores.mode, screening) & np.isin(prediction.lean, (rule.positive, rule.negative))
    return Column("flagged", flags, f"Flagged by screening for “{classifier.classes[rule.positive]}”.")


def _advice_columns(
    classifier: Classifier, cells: Triangles, prediction: Prediction, monitor: Monitor
) -> list[Column]:
    advice = advise(classifier, cells, prediction, monitor)
    return [
        Column("advice", advice.texts),
        Column("weighs most", named(classifier.features, advice.feature), "The measurement to repeat."),
        Column(
            "shrink by", advice.shrink, "The share of its uncertainty that must go, if that alone can decide."
        ),
        Column("measure to", advice.half_width, "The ± to measure it to, in its own unit."),
    ]


def _readings(of_row: Ints | None) -> list[Column]:
    if of_row is None:
        return []
    return [Column("readings", np.bincount(of_row), "How many readings of the specimen were averaged.")]


def _estimate_columns(classifier: Classifier, estimates: Floats) -> list[Column]:
    columns = []
    for place in np.flatnonzero(~np.isnan(estimates).all(axis=0)):
        values, categories = estimates[:, place], classifier.sources[place].categories
        if categories:
            values = named(categories, np.nan_to_num(values, nan=-1).astype(int))
        text = "The best estimate that was used in place of a blank or badly measured cell."
        columns.append(Column(f"{ESTIMATE_OF}{classifier.features[place]}", values, text))
    return columns


def _spread_out(column: Column, rows: Ints, length: int, text: str | None) -> Column:
    values = column.values.astype(float) if column.values.dtype.kind == "i" else column.values
    spread = np.full(length, text, dtype=object) if text else padded(values[:0], length)
    spread[rows] = values
    return replace(column, values=spread)
