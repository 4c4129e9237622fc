"""The fitted preparation between the user's features and the model's."""

import msgspec
import numpy as np

from engine.core.estimates import Estimator
from engine.core.gaussian import Gaussian
from engine.core.population import Population
from engine.core.recipe import CellStep, Recipe, Step, StoredStep
from engine.core.scaling import Scaling
from engine.files.stored.arrays import ANY, Numbers
from engine.files.stored.records import Record, Setting, Share, TrianglesRecord, require
from engine.preparation.registry import restore_step


class ScalingRecord(Record, kw_only=True):
    """z = (x − centre)·factor."""

    centre: Numbers
    factor: Numbers

    @classmethod
    def of(cls, scaling: Scaling) -> "ScalingRecord":
        return cls(centre=Numbers(scaling.centre), factor=Numbers(scaling.factor))

    def value(self, terms: int) -> Scaling:
        return Scaling(centre=self.centre.finite(terms), factor=self.factor.finite(terms))


class GaussianRecord(Record, kw_only=True):
    """With the covariance loadings·loadingsᵀ + diag(noise)."""

    mean: Numbers
    loadings: Numbers
    noise: Numbers

    @classmethod
    def of(cls, gaussian: Gaussian) -> "GaussianRecord":
        return cls(
            mean=Numbers(gaussian.mean), loadings=Numbers(gaussian.loadings), noise=Numbers(gaussian.noise)
        )

    def value(self, terms: int) -> Gaussian:
        noise = self.noise.finite(terms)
        require((noise > 0).all(), "a variance is not positive")
        return Gaussian(mean=self.mean.finite(terms), loadings=self.loadings.finite(terms, ANY), noise=noise)


class PopulationRecord(Record, kw_only=True):
    """The training rows after `scaling`: as one `gaussian`, and as `clusters` with their `shares`."""

    scaling: ScalingRecord
    gaussian: GaussianRecord
    clusters: tuple[GaussianRecord, ...] = ()
    shares: tuple[Share, ...] = ()

    @classmethod
    def of(cls, population: Population) -> "PopulationRecord":
        return cls(
            scaling=ScalingRecord.of(population.standard),
            gaussian=GaussianRecord.of(population.gaussian),
            clusters=tuple(map(GaussianRecord.of, population.clusters)),
            shares=tuple(population.shares.tolist()),
        )

    def value(self, terms: int) -> Population:
        require(len(self.shares) == len(self.clusters), "a cluster has no share")
        return Population(
            standard=self.scaling.value(terms),
            gaussian=self.gaussian.value(terms),
            clusters=tuple(cluster.value(terms) for cluster in self.clusters),
            shares=np.array(self.shares, dtype=float),
        )


class EstimatesRecord(Record, kw_only=True):
    """Without a `population`, a blank is put at the median of its `ranges`."""

    ranges: TrianglesRecord
    coverage: Numbers
    estimate_above: Numbers
    draw_above: Numbers
    population: PopulationRecord | None = None

    @classmethod
    def of(cls, estimator: Estimator) -> "EstimatesRecord":
        """The population is stored, and never the training rows that stood in for it."""
        population = estimator.population
        return cls(
            ranges=TrianglesRecord.of(estimator.ranges),
            coverage=Numbers(estimator.coverage),
            estimate_above=Numbers(estimator.estimate_above),
            draw_above=Numbers(estimator.draw_above),
            population=PopulationRecord.of(population) if population else None,
        )

    def value(self) -> Estimator:
        coverage = self.coverage.finite(ANY)
        terms = len(coverage)
        estimate_above, draw_above = self.estimate_above.shaped(terms), self.draw_above.shaped(terms)
        is_sound = (coverage > 0) & (estimate_above >= 0) & (draw_above >= 0)
        require(is_sound.all(), "a reference error is missing")
        return Estimator(
            ranges=self.ranges.finite(terms),
            coverage=coverage,
            estimate_above=estimate_above,
            draw_above=draw_above,
            source=self.population.value(terms) if self.population else None,
        )


class StepRecord(Record, kw_only=True):
    """Each step in `engine/preparation` names and checks its own `arrays` and `options`."""

    kind: str
    arrays: dict[str, Numbers] = msgspec.field(default_factory=dict)
    options: dict[str, Setting | tuple[str, ...]] = msgspec.field(default_factory=dict)

    @classmethod
    def of(cls, step: Step) -> "StepRecord":
        stored = step.stored()
        arrays = {name: Numbers(values) for name, values in stored.arrays.items()}
        return cls(kind=stored.kind, arrays=arrays, options=dict(stored.options))

    def value(self) -> Step:
        arrays = {name: array.values for name, array in self.arrays.items()}
        return restore_step(StoredStep(kind=self.kind, arrays=arrays, options=self.options))


class RecipeRecord(Record, kw_only=True):
    """Its parts run in this order."""

    cell_steps: tuple[StepRecord, ...]
    estimates: EstimatesRecord
    row_steps: tuple[StepRecord, ...]
    scaling: ScalingRecord

    @classmethod
    def of(cls, recipe: Recipe) -> "RecipeRecord":
        return cls(
            cell_steps=tuple(map(StepRecord.of, recipe.cell_steps)),
            estimates=EstimatesRecord.of(recipe.estimator),
            row_steps=tuple(map(StepRecord.of, recipe.row_steps)),
            scaling=ScalingRecord.of(recipe.scaling),
        )

    def value(self, features: tuple[str, ...]) -> Recipe:
        first = [step.value() for step in self.cell_steps]
        cell_steps = tuple(step for step in first if isinstance(step, CellStep))
        require(len(cell_steps) == len(first), "a preparation step is out of place")
        recipe = Recipe(
            features=features,
            cell_steps=cell_steps,
            estimator=self.estimates.value(),
            row_steps=tuple(step.value() for step in self.row_steps),
            scaling=self.scaling.value(self.scaling.centre.values.size),
        )
        lengths = len(recipe.estimator.coverage), len(recipe.scaling.centre)
        require(
            lengths == (len(recipe.cell_terms), len(recipe.terms)), "the recipe does not fit its features"
        )
        return recipe
