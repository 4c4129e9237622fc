"""A run's result: the classifier, its training rows, and each pair's fit."""

from dataclasses import replace

from engine.core.columns import Column
from engine.core.findings import Status
from engine.core.monitor import Monitor
from engine.core.results import PairFit, Result, RowDetails
from engine.core.voting import PairRule
from engine.files.stored.arrays import ANY, Array, Flags, Integers, Numbers, Texts, shaped
from engine.files.stored.classifiers import BoundaryRecord, ClassifierRecord
from engine.files.stored.records import Figure, Record, TrianglesRecord, figure, require
from engine.files.stored.requests import ChoiceRecord, FindingRecord, RequestRecord
from engine.files.stored.samples import DatasetRecord, HeldOutRecord, PredictionRecord, sample_count
from engine.files.stored.searches import SearchRecord


class ColumnRecord(Record, kw_only=True):
    name: str
    help: str
    numbers: Numbers | None = None
    others: Array | None = None

    @classmethod
    def of(cls, column: Column) -> "ColumnRecord":
        if column.values.dtype.kind == "f":
            return cls(name=column.name, help=column.help, numbers=Numbers(column.values))
        return cls(name=column.name, help=column.help, others=Array(column.values))

    def value(self, rows: int) -> Column:
        array = self.numbers or self.others
        if array is None:
            raise ValueError(f"“{self.name}” has no values")
        return Column(name=self.name, values=array.shaped(rows), help=self.help)


class DetailsRecord(Record, kw_only=True):
    """The columns of the membership table."""

    margins: Numbers | None = None
    slack: Numbers | None = None
    support: Flags | None = None
    multipliers: Numbers | None = None
    costs: Numbers | None = None
    memberships: Numbers | None = None
    suspects: Texts | None = None
    columns: tuple[ColumnRecord, ...] = ()

    @classmethod
    def of(cls, details: RowDetails) -> "DetailsRecord":
        return cls(
            margins=Numbers.optional(details.margins),
            slack=Numbers.optional(details.slack),
            support=Flags.optional(details.support),
            multipliers=Numbers.optional(details.multipliers),
            costs=Numbers.optional(details.costs),
            memberships=Numbers.optional(details.memberships),
            suspects=Texts.optional(details.suspects),
            columns=tuple(map(ColumnRecord.of, details.columns)),
        )

    def value(self, rows: int) -> RowDetails:
        return RowDetails(
            margins=shaped(self.margins, rows),
            slack=shaped(self.slack, rows),
            support=shaped(self.support, rows),
            multipliers=shaped(self.multipliers, rows),
            costs=shaped(self.costs, rows),
            memberships=shaped(self.memberships, rows),
            suspects=shaped(self.suspects, rows),
            columns=tuple(column.value(rows) for column in self.columns),
        )


class GuideRecord(Record, kw_only=True):
    caption: str
    boundary: BoundaryRecord


class FitRecord(Record, kw_only=True):
    """Its classes and its boundary are those of the classifier's pair in the same place."""

    status: Status
    has_boundary: bool
    rows: Integers
    signs: Numbers
    scores: TrianglesRecord | None = None
    objective: Figure = None
    norm_squared: Figure = None
    margin_level: float
    max_alpha: Figure = None
    details: DetailsRecord
    guides: tuple[GuideRecord, ...] = ()
    search: SearchRecord | None = None

    @classmethod
    def of(cls, fit: PairFit) -> "FitRecord":
        return cls(
            status=fit.status,
            has_boundary=fit.rule is not None,
            rows=Integers(fit.rows),
            signs=Numbers(fit.signs),
            scores=None if fit.scores is None else TrianglesRecord.of(fit.scores),
            objective=figure(fit.objective),
            norm_squared=figure(fit.norm_squared),
            margin_level=fit.margin_level,
            max_alpha=figure(fit.max_alpha),
            details=DetailsRecord.of(fit.details),
            guides=tuple(
                GuideRecord(caption=caption, boundary=BoundaryRecord.of_boundary(guide))
                for caption, guide in fit.guides
            ),
            search=SearchRecord.of(fit.search) if fit.search else None,
        )

    def value(self, rule: PairRule, dataset_rows: int, terms: int) -> PairFit:
        rows = self.rows.within(0, dataset_rows, ANY)
        require(len(rows), "a pair has no rows")
        require(self.has_boundary or self.status is not Status.OK, "a pair has no boundary")
        return PairFit(
            positive=rule.positive,
            negative=rule.negative,
            rows=rows,
            signs=self.signs.finite(len(rows)),
            status=self.status,
            rule=rule if self.has_boundary else None,
            scores=self.scores.shaped(len(rows)) if self.scores else None,
            objective=self.objective,
            norm_squared=self.norm_squared,
            margin_level=self.margin_level,
            details=self.details.value(len(rows)),
            guides=tuple((guide.caption, guide.boundary.boundary(terms)) for guide in self.guides),
            search=self.search.value() if self.search else None,
            max_alpha=self.max_alpha,
        )


class ResultRecord(Record, kw_only=True):
    request: RequestRecord
    classifier: ClassifierRecord
    dataset: DatasetRecord
    fits: tuple[FitRecord, ...]
    findings: tuple[FindingRecord, ...]
    seconds: float
    held_out: HeldOutRecord | None = None
    choice: ChoiceRecord | None = None
    prediction: PredictionRecord | None = None
    estimates: Numbers | None = None
    suspicion: Numbers | None = None

    @classmethod
    def of(cls, result: Result) -> "ResultRecord":
        prediction = result.sample_prediction
        return cls(
            request=RequestRecord.of(result.request),
            classifier=ClassifierRecord.of(result.fitted),
            dataset=DatasetRecord.of(result.dataset),
            fits=tuple(map(FitRecord.of, result.pairs)),
            findings=tuple(map(FindingRecord.of, result.findings)),
            seconds=result.seconds,
            held_out=HeldOutRecord.of(result.held_out) if result.held_out else None,
            choice=ChoiceRecord.of(result.choice) if result.choice else None,
            prediction=None if prediction is None else PredictionRecord.of(prediction),
            estimates=Numbers.optional(result.estimates),
            suspicion=Numbers.optional(result.suspicion),
        )

    def value(self) -> Result:
        classifier = self.classifier.value()
        dataset = self.dataset.value(classifier)
        samples, classes, terms = sample_count(dataset), len(classifier.classes), len(classifier.recipe.terms)
        held_out = self.held_out.value(samples, classes) if self.held_out else None
        pairs = zip(self.fits, classifier.rules, strict=True)
        return Result(
            request=self.request.value(),
            dataset=dataset,
            fitted=classifier,
            pairs=tuple(fit.value(rule, len(dataset), terms) for fit, rule in pairs),
            findings=tuple(finding.value(len(dataset)) for finding in self.findings),
            seconds=self.seconds,
            held_out=held_out,
            choice=self.choice.value() if self.choice else None,
            sample_prediction=self.prediction.value(samples, classes) if self.prediction else None,
            estimates=shaped(self.estimates, *dataset.cells.shape),
            suspicion=shaped(self.suspicion, len(held_out.samples)) if held_out else None,
        )


def completed(result: Result, monitor: Monitor) -> Result:
    """With the scores and the prediction that its file leaves to be worked out, as one of version 1 does."""
    if any(fit.rule is not None and fit.scores is None for fit in result.pairs):
        recipe, pairs = result.fitted.recipe, list(result.pairs)
        boxes = recipe.boxes(result.dataset.cells)
        for place, fit in enumerate(pairs):
            if fit.rule is not None and fit.scores is None:
                placement = recipe.place(fit.rule.boundary, boxes[fit.rows], monitor=monitor)
                pairs[place] = replace(fit, scores=placement.scores)
        result = replace(result, pairs=tuple(pairs))
    if result.classifier is not None and result.sample_prediction is None:
        result = replace(
            result, sample_prediction=result.fitted.predict(result.samples.dataset.cells, monitor)
        )
    return result
