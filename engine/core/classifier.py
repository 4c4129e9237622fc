"""A trained model, complete without its training data."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.boundaries import Boundaries, Plane
from engine.core.calibration import Calibration
from engine.core.decision import DecisionRule
from engine.core.gaussian import DRAWS
from engine.core.limits import require_memory
from engine.core.monitor import SILENT, Monitor
from engine.core.novelty import Novelty
from engine.core.parameters import Settings
from engine.core.prediction import Prediction, joined
from engine.core.recipe import Prepared, Recipe
from engine.core.sources import FeatureSource
from engine.core.threads import blocks, spread
from engine.core.triangles import Triangles, side_by_side
from engine.core.voting import Ballot, PairRule, degrees

_BLOCK_CELLS, _LEAST_BLOCK = 200_000, 128
# See `Boundaries.values_near`. A reason turns on a rough quantile, and a chance is shown to two digits.
_BEND_FOR_CHANCES, _BEND_FOR_REASONS = 0.005, 0.05
_FEW_ROWS, _ANY_CONFIDENCE = 20_000, 0.9999
_WORTH_A_TRY = 1 / 3  # the chance of a verdict from which it is untrue that measuring again would not help


@dataclass(frozen=True, eq=False)
class Classifier:
    """Every method takes `cells` (n, features) in the user's units, with NaN for a blank.

    `settings` are a record of the fit, with no `auto` left. `ranges` is each feature's training minimum,
    median and maximum. `fitted_rules` are the boundaries as trained, and `rules` as the costs move them.
    `scatter` is the pooled scatter of replicates, if training had any.
    """

    model: str
    settings: Settings
    features: tuple[str, ...]
    sources: tuple[FeatureSource, ...]
    ranges: Triangles
    class_column: str
    classes: tuple[str, ...]
    recipe: Recipe
    fitted_rules: tuple[PairRule, ...]
    decision: DecisionRule
    calibration: Calibration | None = None
    novelty: Novelty | None = None
    scatter: Floats | None = None

    @property
    def is_linear(self) -> bool:
        return all(isinstance(rule.boundary, Plane) for rule in self.fitted_rules)

    @cached_property
    def costs(self) -> Floats | None:
        """Each class's cost, where costs differ and there are chances to weigh them by."""
        if self.calibration is None or not self.calibration.is_informative:
            return None
        return self.decision.cost_vector(self.classes)

    @cached_property
    def shifts(self) -> Floats:
        """What the costs add to each pair's score."""
        shifts = np.zeros(len(self.fitted_rules))
        if self.costs is not None and self.calibration is not None:
            for pair, rule in enumerate(self.fitted_rules):
                if rule.has_plane:
                    shifts[pair] = self.calibration.shift(rule.positive, rule.negative, self.costs)
        return shifts

    @cached_property
    def rules(self) -> tuple[PairRule, ...]:
        if self.costs is None:
            return self.fitted_rules
        return tuple(map(PairRule.shifted, self.fitted_rules, self.shifts.tolist()))

    @cached_property
    def ballot(self) -> Ballot:
        pairs = [(rule.positive, rule.negative) for rule in self.fitted_rules]
        return Ballot(pairs, len(self.classes), np.array([rule.has_plane for rule in self.fitted_rules]))

    @cached_property
    def boundaries(self) -> Boundaries:
        """As fitted, without the shifts."""
        return Boundaries([rule.boundary for rule in self.fitted_rules])

    def plane(self, pair: int) -> Plane | None:
        """A pair's plane on `recipe.terms`, unscaled and with the costs in it. None for a curve."""
        boundary = self.rules[pair].boundary
        return boundary.unscaled(self.recipe.scaling) if isinstance(boundary, Plane) else None

    def values(self, cells: Triangles, monitor: Monitor = SILENT) -> Floats:
        """The scores (n, pairs) of the most likely values."""
        return self.boundaries.values(self.recipe.apply(cells).mode, monitor) + self.shifts

    def scores(self, cells: Triangles, monitor: Monitor = SILENT) -> Triangles:
        """Score triangles (n, pairs). For curves that is a search of every box against every pair."""
        boxes = self.recipe.boxes(cells, monitor)
        return side_by_side(
            [self.recipe.place(rule.boundary, boxes, None, monitor).scores for rule in self.rules]
        )

    def lean(self, cells: Triangles, monitor: Monitor = SILENT) -> Ints:
        """The class of each sample alone, which is far less work than `predict`."""

        def work(rows: slice) -> Ints:
            monitor.check()
            values = self.boundaries.values(self.recipe.apply(cells[rows]).mode, monitor)
            if len(self.classes) == 2 and self.costs is None:  # the one score is the whole vote
                return np.where(values[:, 0] >= 0, self.rules[0].positive, self.rules[0].negative)
            return self._lean(values, self.ballot.ranks(values))

        return np.concatenate(spread(work, self._blocks(len(cells))))

    def predict(
        self,
        cells: Triangles,
        monitor: Monitor = SILENT,
        held_out: Floats | None = None,
        values: Floats | None = None,
    ) -> Prediction:
        """`held_out` (n, classes) gives training samples the worst scores that their chances come from,
        and is NaN for the others. `values` (n, pairs) are the fitted boundaries' scores, if they are known."""
        # The confidence for a small table can be raised afterwards, with no new prediction.
        asked = _ANY_CONFIDENCE if len(cells) <= _FEW_ROWS else self.decision.confidence
        classes = len(self.classes)
        require_memory(40 * len(cells) * classes, f"Classifying {len(cells):,} rows among {classes} classes")

        def work(rows: slice) -> Prediction:
            monitor.report(rows.start / max(len(cells), 1), "Classifying")
            held, known = (None if each is None else each[rows] for each in (held_out, values))
            return self._predict(cells[rows], held, known, asked, monitor)

        return joined(spread(work, self._blocks(len(cells))))

    def sureness(self, chances: Floats, lean: Ints | None = None) -> Floats:
        """The share of cost × chance that is the lean's, or else the greatest share."""
        if self.costs is not None:
            chances = chances * self.costs
            chances /= chances.sum(axis=-1, keepdims=True)
        return chances.max(axis=-1) if lean is None else chances[np.arange(len(lean)), lean]

    def costed_lean(self, worst_scores: Floats) -> Ints:
        """The class with the greatest cost × chance, where there are `costs`."""
        assert self.calibration is not None
        assert self.costs is not None
        return (self.calibration.logits(worst_scores) + np.log(self.costs)).argmax(axis=1)

    def _blocks(self, count: int, copies: int = 1) -> list[slice]:
        width = copies * max(len(self.fitted_rules), len(self.features), 16)
        return blocks(count, max(_BLOCK_CELLS // width, _LEAST_BLOCK // copies)) or [slice(0, 0)]

    def _lean(self, values: Floats, ranks: Floats) -> Ints:
        if self.costs is None:
            return ranks.argmax(axis=1)
        return self.costed_lean(self.ballot.worst_scores(values))

    def _predict(
        self, cells: Triangles, held_out: Floats | None, values: Floats | None, asked: float, monitor: Monitor
    ) -> Prediction:
        prepared = self.recipe.prepare(cells, monitor)
        if values is None:
            values = self.boundaries.values(prepared.cells.mode, monitor)
        prediction = self._placed(prepared.boxes, values, monitor)
        if self.novelty is not None:
            unlike = self.novelty.unlike(self.recipe, cells, prepared.measured, prediction.lean)
            prediction = replace(prediction, unlike=unlike)
        if self.calibration is None:
            return prediction
        return self._with_chances(prediction, prepared, values, held_out, asked, monitor)

    def _placed(self, cells: Triangles, values: Floats, monitor: Monitor) -> Prediction:
        """The lean, with the least belief and degree over its pairs. A pair that it lost gives 0."""
        ballot, count, shifted = self.ballot, len(cells), values + self.shifts
        ranks = ballot.ranks(shifted)
        lean = self._lean(values, ranks)
        place = np.searchsorted(ballot.codes, lean)
        own = ballot.pairs[place]
        leaning = np.take_along_axis(shifted, own, axis=1)
        won = ((leaning * ballot.sides[place] > 0) & ballot.has_plane[own]).all(axis=1)
        lowest, highest = np.array([rule.extremes for rule in self.rules]).T
        degree = np.where(won, degrees(leaning, lowest[own], highest[own]).min(axis=1), 0)
        belief, scores = won.astype(float), None
        if len(self.rules) == 1:
            placement = self.recipe.place(self.rules[0].boundary, cells, shifted[:, 0], monitor)
            belief, scores = np.minimum(belief, placement.belief), placement.scores
        elif not cells.is_crisp:
            for winner in np.unique(place[won]):
                rows = np.flatnonzero(won & (place == winner))
                for pair in ballot.pairs[winner]:
                    placement = self.recipe.place(
                        self.rules[pair].boundary, cells[rows], shifted[rows, pair], monitor
                    )
                    belief[rows] = np.minimum(belief[rows], placement.belief)
        if_exact = np.full(count, np.nan)
        if not cells.is_crisp:
            if_exact[ballot.has_plane[own].all(axis=1) & (cells.low < cells.high).any(axis=1)] = 0
        nobody = np.zeros(count, dtype=bool)
        return Prediction(lean, belief, degree, ranks, np.zeros(count), if_exact, nobody, scores=scores)

    def _with_chances(
        self,
        prediction: Prediction,
        prepared: Prepared,
        values: Floats,
        held_out: Floats | None,
        asked: float,
        monitor: Monitor,
    ) -> Prediction:
        """`asked` is the highest confidence at which the reasons must be right."""
        calibration, estimator, lean = self.calibration, self.recipe.estimator, prediction.lean
        assert calibration is not None
        own = self.ballot.worst_scores(values)
        nudges = np.zeros(own.shape) if held_out is None else np.nan_to_num(held_out - own)
        chances = calibration.chances(own + nudges)
        if not calibration.is_informative:
            return replace(prediction, chances=chances)
        if prepared.cells.is_crisp:
            return replace(prediction, chances=chances, sureness=self.sureness(chances, lean))
        if_exact = prediction.if_exact + self.sureness(chances, lean)

        def drawn(rows: Ints, whole_error: bool) -> Floats:
            """Chances (rows, DRAWS, classes) at what the samples could truly be."""
            monitor.check()
            points = estimator.draws(prepared.measured[rows], whole_error)
            finished = self.recipe.finish(Triangles.crisp(points.reshape(-1, points.shape[2])))
            others = finished.mode.reshape(len(rows), DRAWS, -1)
            bend = _BEND_FOR_REASONS if whole_error else _BEND_FOR_CHANCES
            found = self.boundaries.values_near(
                prepared.cells.mode[rows], values[rows], others, bend, monitor
            )
            worst = self.ballot.worst_scores(found.reshape(-1, found.shape[2]))
            worst += np.repeat(nudges[rows], DRAWS, axis=0)
            return calibration.chances(worst).reshape(len(rows), DRAWS, -1)

        wide = np.flatnonzero(estimator.excess(prepared.measured, estimator.draw_above).any(axis=1))
        for block in self._blocks(len(wide), DRAWS) if len(wide) else ():
            chances[wide[block]] = drawn(wide[block], whole_error=False).mean(axis=1)
        sureness = self.sureness(chances, lean)
        across = np.flatnonzero((sureness < asked) & ~np.isnan(if_exact) & (if_exact < asked))
        for block in self._blocks(len(across), DRAWS) if len(across) else ():
            rows = across[block]
            probable = np.quantile(self.sureness(drawn(rows, whole_error=True)), 1 - _WORTH_A_TRY, axis=1)
            if_exact[rows] = np.maximum(if_exact[rows], probable)
        return replace(
            prediction, chances=chances, sureness=sureness, if_exact=np.maximum(if_exact, sureness)
        )
