"""A trained model. A model file is this record, and a project's result holds one."""

from itertools import combinations
from typing import Annotated, Literal

import msgspec
import numpy as np

from engine.core.boundaries import Boundary, Expansion, Plane
from engine.core.calibration import Calibration
from engine.core.classifier import Classifier
from engine.core.decision import DecisionRule, Screening
from engine.core.kernels import Kernel
from engine.core.novelty import Novelty
from engine.core.triangles import Triangles
from engine.core.voting import PairRule
from engine.files.stored.arrays import ANY, Numbers, shaped
from engine.files.stored.recipes import GaussianRecord, RecipeRecord
from engine.files.stored.records import Positive, Record, Setting, Share, require
from engine.files.stored.tables import SourceRecord


class KernelRecord(Record, kw_only=True):
    name: str
    gamma: Positive
    degree: Annotated[int, msgspec.Meta(ge=1, le=10)]


class BoundaryRecord(Record, kw_only=True):
    """In the recipe's scaled coordinates z. The score is `scaled_b` plus either `scaled_w`·z, or the sum of
    `coefficients` times the `kernel` of z and `vectors`."""

    scaled_b: float
    scaled_w: Numbers | None = None
    kernel: KernelRecord | None = None
    coefficients: Numbers | None = None
    vectors: Numbers | None = None

    @classmethod
    def of_boundary(cls, boundary: Boundary) -> "BoundaryRecord":
        if isinstance(boundary, Plane):
            return BoundaryRecord(scaled_b=boundary.b, scaled_w=Numbers(boundary.w))
        kernel = boundary.kernel
        return BoundaryRecord(
            scaled_b=boundary.b,
            kernel=KernelRecord(name=kernel.name, gamma=kernel.gamma, degree=kernel.degree),
            coefficients=Numbers(boundary.coefficients),
            vectors=Numbers(boundary.vectors),
        )

    def boundary(self, terms: int) -> Boundary:
        if self.scaled_w is not None:
            return Plane(w=self.scaled_w.finite(terms), b=self.scaled_b)
        if self.kernel is None or self.coefficients is None or self.vectors is None:
            raise ValueError("a boundary is incomplete")
        require(self.kernel.name in ("rbf", "poly"), "the kernel is unknown")
        coefficients = self.coefficients.finite(ANY)
        return Expansion(
            kernel=Kernel(name=self.kernel.name, gamma=self.kernel.gamma, degree=self.kernel.degree),
            vectors=self.vectors.finite(len(coefficients), terms),
            coefficients=coefficients,
            b=self.scaled_b,
        )


class PairRecord(BoundaryRecord, kw_only=True):
    """As it was fitted, before any costs. `extremes` are the training rows' lowest and highest score."""

    positive: str
    negative: str
    has_plane: bool
    extremes: tuple[float, float]

    @classmethod
    def of(cls, rule: PairRule, classes: tuple[str, ...]) -> "PairRecord":
        return cls(
            positive=classes[rule.positive],
            negative=classes[rule.negative],
            has_plane=rule.has_plane,
            extremes=rule.extremes,
            **msgspec.structs.asdict(cls.of_boundary(rule.boundary)),
        )

    def value(self, classes: tuple[str, ...], terms: int) -> PairRule:
        return PairRule(
            positive=classes.index(self.positive),
            negative=classes.index(self.negative),
            boundary=self.boundary(terms),
            extremes=self.extremes,
            has_plane=self.has_plane,
        )


class ScreeningRecord(Record, kw_only=True):
    kind: Literal["clear", "cautious"]
    level: Share


class DecisionRecord(Record, kw_only=True):
    confidence: Share
    verdict_alpha: Share
    costs: dict[str, Positive] = msgspec.field(default_factory=dict)
    screening: ScreeningRecord | None = None

    @classmethod
    def of(cls, rule: DecisionRule) -> "DecisionRecord":
        screening = None
        if rule.screening is not None:
            screening = ScreeningRecord(
                kind="cautious" if rule.screening.cautious else "clear", level=rule.screening.level
            )
        return cls(
            confidence=rule.confidence,
            verdict_alpha=rule.verdict_alpha,
            costs=dict(rule.costs),
            screening=screening,
        )

    def value(self) -> DecisionRule:
        stored = self.screening
        return DecisionRule(
            confidence=self.confidence,
            verdict_alpha=self.verdict_alpha,
            costs=self.costs,
            screening=Screening(cautious=stored.kind == "cautious", level=stored.level) if stored else None,
        )


class CalibrationRecord(Record, kw_only=True):
    slope: float
    offsets: Numbers
    shares: Numbers
    levels: Numbers
    caps: Numbers

    @classmethod
    def of(cls, calibration: Calibration) -> "CalibrationRecord":
        return cls(
            slope=calibration.slope,
            offsets=Numbers(calibration.offsets),
            shares=Numbers(calibration.shares),
            levels=Numbers(calibration.levels),
            caps=Numbers(calibration.caps),
        )

    def value(self, classes: int) -> Calibration:
        levels = self.levels.finite(ANY)
        require(self.slope >= 0 and len(levels), "the calibration is incomplete")
        return Calibration(
            slope=self.slope,
            offsets=self.offsets.finite(classes),
            shares=self.shares.finite(classes),
            levels=levels,
            caps=self.caps.finite(len(levels)),
        )


class NoveltyRecord(Record, kw_only=True):
    lowest: Numbers
    highest: Numbers
    classes: tuple[GaussianRecord, ...]
    limits: Numbers

    @classmethod
    def of(cls, novelty: Novelty) -> "NoveltyRecord":
        return cls(
            lowest=Numbers(novelty.lowest),
            highest=Numbers(novelty.highest),
            classes=tuple(map(GaussianRecord.of, novelty.classes)),
            limits=Numbers(novelty.limits),
        )

    def value(self, features: int, terms: int, classes: int) -> Novelty:
        require(len(self.classes) in (0, classes), "a class has no distribution")
        return Novelty(
            lowest=self.lowest.shaped(features),
            highest=self.highest.shaped(features),
            classes=tuple(gaussian.value(terms) for gaussian in self.classes),
            limits=self.limits.shaped(classes if self.classes else ANY),
        )


class FeatureRecord(Record, kw_only=True):
    name: str
    lowest: float
    median: float
    highest: float
    source: SourceRecord


class ClassifierRecord(Record, kw_only=True):
    """`scatter` is that of the training rows' replicates."""

    model: str
    settings: dict[str, Setting]
    class_column: str
    classes: tuple[str, ...]
    features: tuple[FeatureRecord, ...]
    decision: DecisionRecord
    pairs: tuple[PairRecord, ...]
    recipe: RecipeRecord
    calibration: CalibrationRecord | None = None
    novelty: NoveltyRecord | None = None
    scatter: Numbers | None = None

    @classmethod
    def of(cls, classifier: Classifier) -> "ClassifierRecord":
        ranges, calibration, novelty = classifier.ranges, classifier.calibration, classifier.novelty
        features = tuple(
            FeatureRecord(
                name=name,
                lowest=ranges.low[j],
                median=ranges.mode[j],
                highest=ranges.high[j],
                source=SourceRecord.of(classifier.sources[j]),
            )
            for j, name in enumerate(classifier.features)
        )
        return cls(
            model=classifier.model,
            settings=dict(classifier.settings),
            class_column=classifier.class_column,
            classes=classifier.classes,
            features=features,
            decision=DecisionRecord.of(classifier.decision),
            pairs=tuple(PairRecord.of(rule, classifier.classes) for rule in classifier.fitted_rules),
            recipe=RecipeRecord.of(classifier.recipe),
            calibration=CalibrationRecord.of(calibration) if calibration else None,
            novelty=NoveltyRecord.of(novelty) if novelty else None,
            scatter=Numbers.optional(classifier.scatter),
        )

    def value(self) -> Classifier:
        names, classes = tuple(feature.name for feature in self.features), self.classes
        require(names, "there are no features")
        recipe = self.recipe.value(names)
        rules = tuple(pair.value(classes, len(recipe.terms)) for pair in self.pairs)
        pairs = sorted(tuple(sorted((rule.positive, rule.negative))) for rule in rules)
        require(rules and pairs == list(combinations(range(len(classes)), 2)), "a pair of classes is missing")
        if self.calibration or self.novelty:
            require(recipe.estimator.source is not None, "the training rows' distribution is missing")
        ranges = np.array([(each.lowest, each.median, each.highest) for each in self.features])
        return Classifier(
            model=self.model,
            settings=self.settings,
            features=names,
            sources=tuple(feature.source.value() for feature in self.features),
            ranges=Triangles(*ranges.T.copy()),
            class_column=self.class_column,
            classes=classes,
            recipe=recipe,
            fitted_rules=rules,
            decision=self.decision.value(),
            calibration=self.calibration.value(len(classes)) if self.calibration else None,
            novelty=self.novelty.value(len(names), len(recipe.cell_terms), len(classes))
            if self.novelty
            else None,
            scatter=shaped(self.scatter, len(names)),
        )
