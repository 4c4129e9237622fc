"""The figures of an evaluation, each with its 95% interval.

Some count every sample's lean, whether it is decided or not. The others count verdicts, or screening's flags.
"""

from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.analysis.intervals import (
    UNKNOWN,
    Estimate,
    auc_interval,
    design_effect,
    exact_interval,
    mean_of,
    placements,
    proportion,
)
from engine.core.arrays import Bools, Ints
from engine.core.curves import Reliability, judged_classes
from engine.core.decision import DecisionRule
from engine.core.evaluation import Evaluation

_CHANCE_BANDS = (0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


class Counts(StrEnum):
    LEANS = "leans"
    VERDICTS = "verdicts"
    FLAGS = "flags"


@dataclass(frozen=True)
class Measure:
    label: str
    counts: Counts
    is_share: bool = True


MEASURES = {
    "decided": Measure("Decided", Counts.VERDICTS),
    "wrong_among_decided": Measure("Wrong if decided", Counts.VERDICTS),
    "decided_right": Measure("Decided and right", Counts.VERDICTS),
    "decided_wrong": Measure("Decided and wrong", Counts.VERDICTS),
    "accuracy": Measure("Accuracy", Counts.LEANS),
    "balanced_accuracy": Measure("Balanced accuracy", Counts.LEANS),
    "sensitivity": Measure("Sensitivity", Counts.LEANS),
    "specificity": Measure("Specificity", Counts.LEANS),
    "auc": Measure("AUC", Counts.LEANS, is_share=False),
    "screening_sensitivity": Measure("Screening's sensitivity", Counts.FLAGS),
    "screening_specificity": Measure("Screening's specificity", Counts.FLAGS),
}

CLASS_MEASURES = {
    "sensitivity": Measure("Sensitivity", Counts.LEANS),
    "specificity": Measure("Specificity", Counts.LEANS),
    "positive_predictive_value": Measure("Positive predictive value", Counts.LEANS),
    "negative_predictive_value": Measure("Negative predictive value", Counts.LEANS),
    "decided": Measure("Decided", Counts.VERDICTS),
    "verdicts_right": Measure("Verdicts that are right", Counts.VERDICTS),
}


class Rates(NamedTuple):
    sensitivity: Estimate
    specificity: Estimate

    @property
    def text(self) -> str:
        return f"Sensitivity {self.sensitivity.text()}, specificity {self.specificity.text()}"


def rates_of(called: Bools, positive: Bools, families: Ints | None = None, repeats: int = 1) -> Rates:
    """Of calling some lines positive."""

    def share(hits: Bools, among: Bools) -> Estimate:
        return proportion(hits[among], None if families is None else families[among], repeats)

    return Rates(share(called, positive), share(~called, ~positive))


def measures(evaluation: Evaluation, rule: DecisionRule) -> dict[str, Estimate]:
    """By the names in `MEASURES`. Screening's are there for two classes, when there is screening."""
    decided, right = evaluation.prediction.decided(rule), evaluation.right
    found = {
        "decided": _share(evaluation, decided),
        "wrong_among_decided": _share(evaluation, ~right, among=decided),
        "decided_right": _share(evaluation, decided & right),
        "decided_wrong": _share(evaluation, decided & ~right),
        **lean_measures(evaluation),
    }
    flags = flagged(evaluation, rule)
    if flags is not None:
        rates = _rates(evaluation, flags, evaluation.positive)
        found |= {"screening_sensitivity": rates.sensitivity, "screening_specificity": rates.specificity}
    return found


@lru_cache(maxsize=5)  # they take a sort, and are asked for at each step of the confidence slider
def lean_measures(evaluation: Evaluation) -> dict[str, Estimate]:
    """With more than two classes, sensitivity, specificity and AUC are means of each against the rest."""
    lean, judged = evaluation.prediction.lean, judged_classes(evaluation)
    rates = [_rates(evaluation, lean == code, code) for code in range(len(evaluation.classes))]
    lines_per_sample = max(design_effect(evaluation.right, evaluation.families), evaluation.repeats)
    areas = [
        auc_interval(evaluation.prediction.ranks[:, code], evaluation.labels == code, lines_per_sample)
        for code in judged
    ]
    if len(rates) == 2:
        rates_shown = [rates[evaluation.positive]]  # a test file of one class still has one of the two
    else:
        rates_shown = [rates[code] for code in np.unique(evaluation.labels)]
    return {
        "accuracy": _share(evaluation, evaluation.right),
        "balanced_accuracy": mean_of([each.sensitivity for each in rates]),
        "sensitivity": mean_of([each.sensitivity for each in rates_shown]),
        "specificity": mean_of([each.specificity for each in rates_shown]),
        # The classes' areas rise and fall together, so their bounds are averaged and not added in squares.
        "auc": Estimate(*np.mean(areas, axis=0).tolist()) if areas else UNKNOWN,
    }


def class_measures(evaluation: Evaluation, rule: DecisionRule, code: int) -> dict[str, Estimate]:
    """One class against the rest, by the names in `CLASS_MEASURES`."""
    members, leans = evaluation.labels == code, evaluation.prediction.lean == code
    decided = evaluation.prediction.decided(rule)
    return {
        **_rates(evaluation, leans, code)._asdict(),
        "positive_predictive_value": _share(evaluation, members, among=leans),
        "negative_predictive_value": _share(evaluation, ~members, among=~leans),
        "decided": _share(evaluation, decided, among=members),
        "verdicts_right": _share(evaluation, members, among=leans & decided),
    }


def fold_accuracies(evaluation: Evaluation) -> list[Estimate]:
    """In the order of the folds' codes, with the samples of each fold taken as independent."""
    return [proportion(evaluation.right[evaluation.folds == fold]) for fold in np.unique(evaluation.folds)]


def flagged(evaluation: Evaluation, rule: DecisionRule) -> Bools | None:
    """The lines that screening flags, for two classes. Each degree is on the scale of its own fold's model."""
    if evaluation.decision.screening is None or len(evaluation.classes) > 2:
        return None
    screening, prediction = rule.screening or evaluation.decision.screening, evaluation.prediction
    positive_side = prediction.lean == evaluation.positive
    if screening.cautious:
        return positive_side | (prediction.degree <= screening.level)
    return positive_side & (prediction.degree >= screening.level)


def reliability(evaluation: Evaluation) -> Reliability | None:
    """How often the likeliest class was right, by its chance, under the class shares that the chances assume."""
    chances, labels = evaluation.prediction.chances, evaluation.labels
    if chances is None:
        return None
    top, right = chances.max(axis=1), chances.argmax(axis=1) == labels
    weights = 1 / np.bincount(labels)[labels] if evaluation.balanced else np.ones(len(labels))
    known, bands, points = ~np.isnan(top), np.digitize(top, _CHANCE_BANDS), []
    for band in np.unique(bands[known]):
        lines = known & (bands == band)
        families = None if evaluation.families is None else evaluation.families[lines]
        own = weights[lines] / weights[lines].sum()
        count = 1 / (own @ own) / max(design_effect(right[lines], families), evaluation.repeats)
        observed = exact_interval(min(float(own @ right[lines]), 1.0), count)
        points.append([own @ top[lines], *observed, lines.sum() / evaluation.repeats])
    return Reliability(*np.array(points).T) if points else None


def spreads(evaluation: Evaluation) -> dict[str, float]:
    """The standard deviation across folds of each measure of the leans. It is not an interval."""
    judged, count = judged_classes(evaluation), evaluation.folds.max() + 1
    fold_of = evaluation.folds + count * (np.arange(len(evaluation.folds)) // evaluation.sample_count)
    by_fold = [_plain_measures(evaluation, fold_of == fold, judged) for fold in np.unique(fold_of)]
    found = {}
    for name in lean_measures(evaluation):
        values = [each[name] for each in by_fold if name in each]
        found[name] = float(np.std(values, ddof=1)) if len(values) > 1 else np.nan
    return found


def balanced_accuracy(labels: Ints, lean: Ints) -> float:
    counts = np.bincount(labels)
    return float(np.mean(np.bincount(labels, labels == lean)[counts > 0] / counts[counts > 0]))


def _plain_measures(evaluation: Evaluation, lines: Bools, judged: list[int]) -> dict[str, float]:
    """Without intervals, and without those that these lines cannot give."""
    labels, lean = evaluation.labels[lines], evaluation.prediction.lean[lines]
    found = {"accuracy": float(np.mean(lean == labels)), "balanced_accuracy": balanced_accuracy(labels, lean)}
    by_class = []
    for code in judged:
        members, scores = labels == code, evaluation.prediction.ranks[lines, code]
        if members.any() and not members.all():
            area = placements(scores[members], scores[~members]).mean()
            by_class.append([np.mean(lean[members] == code), np.mean(lean[~members] != code), area])
    if by_class:
        found.update(zip(("sensitivity", "specificity", "auc"), np.mean(by_class, axis=0), strict=True))
    return found


def _rates(evaluation: Evaluation, called: Bools, code: int) -> Rates:
    return rates_of(called, evaluation.labels == code, evaluation.families, evaluation.repeats)


def _share(evaluation: Evaluation, hits: Bools, among: Bools | slice = slice(None)) -> Estimate:
    families = None if evaluation.families is None else evaluation.families[among]
    return proportion(hits[among], families, evaluation.repeats)
