"""The rows that a model was trained on, and what it said about them."""

import numpy as np

from engine.core.calibration import HeldOut
from engine.core.classifier import Classifier
from engine.core.dataset import Dataset
from engine.core.prediction import Prediction
from engine.core.table import NO_CLASS
from engine.files.stored.arrays import ANY, Flags, Integers, Numbers, Texts, shaped
from engine.files.stored.records import Record, TrianglesRecord, require


class DatasetRecord(Record, kw_only=True):
    """Its features and classes are those of the classifier beside it."""

    cells: TrianglesRecord
    labels: Integers
    keys: Integers
    row_numbers: Integers
    ids: Texts | None = None
    groups: Integers | None = None
    specimens: Integers | None = None
    degrees: Numbers | None = None
    weights: Numbers | None = None
    repeats: Numbers | None = None
    choices: tuple[str, ...] = ()

    @classmethod
    def of(cls, dataset: Dataset) -> "DatasetRecord":
        return cls(
            cells=TrianglesRecord.of(dataset.cells),
            labels=Integers(dataset.labels),
            keys=Integers(dataset.keys),
            row_numbers=Integers(dataset.numbers),
            ids=Texts.optional(dataset.ids),
            groups=Integers.optional(dataset.groups),
            specimens=Integers.optional(dataset.specimens),
            degrees=Numbers.optional(dataset.degrees),
            weights=Numbers.optional(dataset.weights),
            repeats=Numbers.optional(dataset.repeats),
            choices=dataset.choices,
        )

    def value(self, classifier: Classifier) -> Dataset:
        labels = self.labels.within(NO_CLASS, len(classifier.classes), ANY)
        rows = len(labels)
        require(rows, "a result has no rows")
        return Dataset(
            cells=self.cells.shaped(rows, len(classifier.features)),
            features=classifier.features,
            labels=labels,
            classes=classifier.classes,
            keys=self.keys.shaped(rows),
            numbers=self.row_numbers.shaped(rows),
            ids=shaped(self.ids, rows),
            groups=shaped(self.groups, rows),
            degrees=shaped(self.degrees, rows),
            sources=classifier.sources,
            class_column=classifier.class_column,
            choices=self.choices,
            specimens=shaped(self.specimens, rows),
            weights=shaped(self.weights, rows),
            repeats=shaped(self.repeats, rows),
        )


class PredictionRecord(Record, kw_only=True):
    lean: Integers
    belief: Numbers
    degree: Numbers
    votes: Numbers
    sureness: Numbers
    if_exact: Numbers
    unlike: Flags
    chances: Numbers | None = None
    scores: TrianglesRecord | None = None

    @classmethod
    def of(cls, prediction: Prediction) -> "PredictionRecord":
        return cls(
            lean=Integers(prediction.lean),
            belief=Numbers(prediction.belief),
            degree=Numbers(prediction.degree),
            votes=Numbers(prediction.ranks),
            sureness=Numbers(prediction.sureness),
            if_exact=Numbers(prediction.if_exact),
            unlike=Flags(prediction.unlike),
            chances=Numbers.optional(prediction.chances),
            scores=None if prediction.scores is None else TrianglesRecord.of(prediction.scores),
        )

    def value(self, samples: int, classes: int) -> Prediction:
        return Prediction(
            lean=self.lean.within(0, classes, samples),
            belief=self.belief.shaped(samples),
            degree=self.degree.shaped(samples),
            ranks=self.votes.shaped(samples, classes),
            sureness=self.sureness.shaped(samples),
            if_exact=self.if_exact.shaped(samples),
            unlike=self.unlike.shaped(samples),
            chances=shaped(self.chances, samples, classes),
            scores=self.scores.shaped(samples) if self.scores else None,
        )


class HeldOutRecord(Record, kw_only=True):
    samples: Integers
    labels: Integers
    weights: Numbers
    scores: Numbers
    lean: Integers

    @classmethod
    def of(cls, held_out: HeldOut) -> "HeldOutRecord":
        return cls(
            samples=Integers(held_out.samples),
            labels=Integers(held_out.labels),
            weights=Numbers(held_out.weights),
            scores=Numbers(held_out.scores),
            lean=Integers(held_out.lean),
        )

    def value(self, samples: int, classes: int) -> HeldOut:
        places = self.samples.within(0, samples, ANY)
        count = len(places)
        return HeldOut(
            samples=places,
            labels=self.labels.within(0, classes, count),
            weights=self.weights.finite(count),
            scores=self.scores.shaped(count, classes),
            lean=self.lean.within(0, classes, count),
        )


def sample_count(dataset: Dataset) -> int:
    return len(dataset) if dataset.specimens is None else len(np.unique(dataset.specimens))
