"""Evaluations and tunings."""

import numpy as np

from engine.core.evaluation import Evaluation, Method, Permutation, Tuning
from engine.core.findings import Status
from engine.files.stored.arrays import ANY, Flags, Integers, Numbers, Texts, shaped
from engine.files.stored.classifiers import DecisionRecord
from engine.files.stored.records import Count, Positive, Record, Setting, require
from engine.files.stored.requests import FindingRecord, RequestRecord
from engine.files.stored.samples import PredictionRecord

_MOST_CODES = 10**8


class PermutationRecord(Record, kw_only=True):
    observed: float
    shuffled: Numbers

    @classmethod
    def of(cls, permutation: Permutation) -> "PermutationRecord":
        return cls(observed=permutation.observed, shuffled=Numbers(permutation.shuffled))

    def value(self) -> Permutation:
        return Permutation(observed=self.observed, shuffled=self.shuffled.shaped(ANY))


class EvaluationRecord(Record, kw_only=True):
    """Every array has a line for each tested sample in each repeat. The measures follow from them."""

    title: str
    request: RequestRecord
    status: Status
    method: Method
    repeats: Count = 1
    balanced: bool = False
    classes: tuple[str, ...]
    positive: Count
    labels: Integers
    folds: Integers
    keys: Integers | None = None
    row_numbers: Integers | None = None
    ids: Texts | None = None
    families: Integers | None = None
    suspects: Flags | None = None
    prediction: PredictionRecord
    decision: DecisionRecord
    tuned: tuple[dict[str, Setting], ...] = ()
    chosen: tuple[str, ...] = ()
    group_names: tuple[str, ...] = ()
    permutation: PermutationRecord | None = None
    findings: tuple[FindingRecord, ...] = ()

    @classmethod
    def of(cls, evaluation: Evaluation) -> "EvaluationRecord":
        return cls(
            title=evaluation.title,
            request=RequestRecord.of(evaluation.request),
            status=evaluation.status,
            method=evaluation.method,
            repeats=evaluation.repeats,
            balanced=evaluation.balanced,
            classes=evaluation.classes,
            positive=evaluation.positive,
            labels=Integers(evaluation.labels),
            folds=Integers(evaluation.folds),
            keys=Integers.optional(evaluation.keys),
            row_numbers=Integers.optional(evaluation.numbers),
            ids=Texts.optional(evaluation.ids),
            families=Integers.optional(evaluation.families),
            suspects=Flags.optional(evaluation.suspects),
            prediction=PredictionRecord.of(evaluation.prediction),
            decision=DecisionRecord.of(evaluation.decision),
            tuned=tuple(map(dict, evaluation.tuned)),
            chosen=evaluation.chosen,
            group_names=evaluation.group_names,
            permutation=PermutationRecord.of(evaluation.permutation) if evaluation.permutation else None,
            findings=tuple(map(FindingRecord.of, evaluation.findings)),
        )

    def value(self) -> Evaluation:
        classes = len(self.classes)
        labels = self.labels.within(0, classes, ANY)
        lines = len(labels)
        require(lines and self.repeats and lines % self.repeats == 0, "an evaluation lacks some samples")
        require(self.positive < classes, "an evaluation has no positive class")
        return Evaluation(
            title=self.title,
            request=self.request.value(),
            status=self.status,
            classes=self.classes,
            positive=self.positive,
            labels=labels,
            folds=self.folds.within(0, len(self.group_names) or _MOST_CODES, lines),
            keys=shaped(self.keys, lines),
            prediction=self.prediction.value(lines, classes),
            decision=self.decision.value(),
            method=self.method,
            repeats=self.repeats,
            balanced=self.balanced,
            numbers=shaped(self.row_numbers, lines),
            ids=shaped(self.ids, lines),
            families=self.families.within(0, _MOST_CODES, lines) if self.families else None,
            suspects=shaped(self.suspects, lines),
            tuned=self.tuned,
            chosen=self.chosen,
            group_names=self.group_names,
            permutation=self.permutation.value() if self.permutation else None,
            findings=tuple(finding.value() for finding in self.findings),
        )


class TuningRecord(Record, kw_only=True):
    """`scores` has an axis for each of `axes`, in their order. `costs` is the C of each value of the first."""

    request: RequestRecord
    axes: dict[str, tuple[Setting, ...]]
    labels: tuple[str, ...]
    costs: tuple[Positive, ...] = ()
    scores: Numbers

    @classmethod
    def of(cls, tuning: Tuning) -> "TuningRecord":
        return cls(
            request=RequestRecord.of(tuning.request),
            axes=tuning.axes,
            labels=tuning.labels,
            costs=tuning.costs,
            scores=Numbers(tuning.scores),
        )

    def value(self) -> Tuning:
        scores = self.scores.shaped(*map(len, self.axes.values()))
        require(self.axes and np.isfinite(scores).any(), "a tuning has no scores")
        is_named = len(self.labels) == len(self.axes) and len(self.costs) in (0, len(scores))
        require(is_named, "a tuning's axes are incomplete")
        return Tuning(
            request=self.request.value(), axes=self.axes, scores=scores, labels=self.labels, costs=self.costs
        )
