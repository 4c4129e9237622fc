"""Evaluations and tunings."""

import numpy as np

from engine.core.evaluation import Evaluation, Tuning
from engine.core.findings import Status
from engine.files.stored.arrays import ANY, Integers, Numbers, shaped
from engine.files.stored.classifiers import DecisionRecord
from engine.files.stored.records import Count, Figure, Record, Setting, figure, number, require
from engine.files.stored.requests import FindingRecord, RequestRecord
from engine.files.stored.samples import PredictionRecord

_MEASURES = {"accuracy", "balanced_accuracy", "sensitivity", "specificity", "auc"}


class EvaluationRecord(Record, kw_only=True):
    """`metrics` holds each measure over all rows, then its spread across the folds."""

    title: str
    request: RequestRecord
    status: Status
    classes: tuple[str, ...]
    positive: Count
    labels: Integers
    folds: Integers
    keys: Integers | None = None
    prediction: PredictionRecord
    decision: DecisionRecord
    triangular: bool
    metrics: dict[str, tuple[Figure, Figure]]
    roc: Numbers
    tuned: tuple[dict[str, Setting], ...] = ()
    findings: tuple[FindingRecord, ...] = ()

    @classmethod
    def of(cls, evaluation: Evaluation) -> "EvaluationRecord":
        return cls(
            title=evaluation.title,
            request=RequestRecord.of(evaluation.request),
            status=evaluation.status,
            classes=evaluation.classes,
            positive=evaluation.positive,
            labels=Integers(evaluation.labels),
            folds=Integers(evaluation.folds),
            keys=Integers.optional(evaluation.keys),
            prediction=PredictionRecord.of(evaluation.prediction),
            decision=DecisionRecord.of(evaluation.decision),
            triangular=evaluation.triangular,
            metrics={
                name: (figure(whole), figure(spread)) for name, (whole, spread) in evaluation.metrics.items()
            },
            roc=Numbers(evaluation.roc),
            tuned=tuple(map(dict, evaluation.tuned)),
            findings=tuple(map(FindingRecord.of, evaluation.findings)),
        )

    def value(self) -> Evaluation:
        classes = len(self.classes)
        labels = self.labels.within(0, classes, ANY)
        rows = len(labels)
        require(
            rows and self.positive < classes and self.metrics.keys() >= _MEASURES,
            "an evaluation is incomplete",
        )
        return Evaluation(
            title=self.title,
            request=self.request.value(),
            status=self.status,
            classes=self.classes,
            positive=self.positive,
            labels=labels,
            folds=self.folds.shaped(rows),
            keys=shaped(self.keys, rows),
            prediction=self.prediction.value(rows, classes),
            decision=self.decision.value(),
            triangular=self.triangular,
            metrics={name: (number(whole), number(spread)) for name, (whole, spread) in self.metrics.items()},
            roc=self.roc.shaped(2, ANY),
            tuned=self.tuned,
            findings=tuple(finding.value() for finding in self.findings),
        )


class TuningRecord(Record, kw_only=True):
    """`scores` has an axis for each of `axes`, in their order."""

    request: RequestRecord
    axes: dict[str, tuple[Setting, ...]]
    scores: Numbers

    @classmethod
    def of(cls, tuning: Tuning) -> "TuningRecord":
        return cls(request=RequestRecord.of(tuning.request), axes=tuning.axes, scores=Numbers(tuning.scores))

    def value(self) -> Tuning:
        scores = self.scores.shaped(*map(len, self.axes.values()))
        require(self.axes and np.isfinite(scores).any(), "a tuning has no scores")
        return Tuning(request=self.request.value(), axes=self.axes, scores=scores)
