"""What to do about an undecided sample."""

import math
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Bools, Floats, Ints, Texts
from engine.core.classifier import Classifier
from engine.core.monitor import Monitor
from engine.core.prediction import Prediction, Reason
from engine.core.threads import blocks
from engine.core.triangles import Triangles

_BLOCK_CELLS = 200_000
_STEPS = 20
_NAMED = 3
_FINER = 4  # a new measurement is asked to be this many times as fine, where no narrowing alone decides
_TOO_CLOSE = "No finer measurement would decide it: the model itself cannot tell."
_HARDLY = "Measuring again is unlikely to decide it: it lies where the classes meet."


@dataclass(frozen=True, eq=False)
class Advice:
    """For each sample: a sentence; the `feature` to measure again, or −1; the share to `shrink` its
    uncertainty by, where that alone decides the sample; and the `half_width` to measure it to."""

    texts: Texts
    feature: Ints
    shrink: Floats
    half_width: Floats


def advise(classifier: Classifier, cells: Triangles, prediction: Prediction, monitor: Monitor) -> Advice:
    count, reasons = len(cells), prediction.reasons(classifier.decision)
    texts = np.full(count, "", dtype=object)
    texts[reasons == Reason.TOO_CLOSE] = _TOO_CLOSE
    texts[(reasons == Reason.TOO_CLOSE) & ~np.isnan(prediction.if_exact)] = _HARDLY
    advice = Advice(texts, np.full(count, -1), np.full(count, np.nan), np.full(count, np.nan))
    size = _BLOCK_CELLS // cells.shape[1]
    unlike = np.flatnonzero(reasons == Reason.UNLIKE)
    for rows in (unlike[block] for block in blocks(len(unlike), size)):
        monitor.check()
        texts[rows] = _why_unlike(classifier, cells[rows], prediction.lean[rows])
    uncertain = np.flatnonzero(reasons == Reason.TOO_UNCERTAIN)
    for rows in (uncertain[block] for block in blocks(len(uncertain), size)):
        own = _measure_again(classifier, cells[rows], prediction.lean[rows], monitor.quiet())
        texts[rows], advice.feature[rows] = own.texts, own.feature
        advice.shrink[rows], advice.half_width[rows] = own.shrink, own.half_width
    return advice


def _why_unlike(classifier: Classifier, cells: Triangles, lean: Ints) -> list[str]:
    assert classifier.novelty is not None
    texts = []
    for sizes in classifier.novelty.culprits(classifier.recipe, cells, lean):
        strangest = np.argsort(-sizes, kind="stable")[:_NAMED]
        names = [classifier.features[j] for j in strangest if sizes[j] >= 0.6 * sizes[strangest[0]]]
        texts.append(f"Unlike any class in {', '.join(names)}. Check the values; it may be of another kind.")
    return texts


def _measure_again(classifier: Classifier, cells: Triangles, lean: Ints, monitor: Monitor) -> Advice:
    feature, by_belief = _weighs_most(classifier, cells, lean, monitor)
    narrowing = _Narrowing(classifier, cells, feature, monitor)
    shrink = np.full(len(cells), np.nan)
    # On a plane the belief rule gives the share exactly. Everything else is found by trying.
    exact = np.flatnonzero(by_belief <= 1) if classifier.is_linear else np.arange(0)
    exact = exact[narrowing.decides(exact, by_belief[exact])]
    if classifier.decision.confidence > 0:  # the chance may ask for less than the belief, or for more
        exact = exact[by_belief[exact] > 0]
    shrink[exact] = by_belief[exact]
    rest = np.flatnonzero(np.isnan(shrink))
    shrink[rest] = narrowing.least_shares(rest)
    half_width = narrowing.half_widths * np.where(np.isnan(shrink), 1 / _FINER, 1 - shrink)
    texts = [
        _sentence(classifier, classifier.features[j], blank, share, width)
        for j, blank, share, width in zip(feature, narrowing.blank, shrink, half_width, strict=True)
    ]
    return Advice(np.array(texts, dtype=object), feature, shrink, half_width)


def _sentence(classifier: Classifier, name: str, blank: bool, shrink: float, half_width: float) -> str:
    has_chances = classifier.decision.confidence > 0
    precision = f"to ± {half_width:.2g} or better" if half_width > 0 else "as exactly as you can"
    if blank and has_chances:
        return f"{name} is blank. Measure it, {precision}."
    if not math.isnan(shrink):
        return f"Narrow the uncertainty of {name} by {math.ceil(100 * shrink - 1e-9)}% to decide it."
    if has_chances:
        return f"Measure again, above all {name}, {precision}."
    return f"{name} weighs most, but no single measurement would decide it."


def _weighs_most(
    classifier: Classifier, cells: Triangles, lean: Ints, monitor: Monitor
) -> tuple[Ints, Floats]:
    """Per row: the feature whose uncertainty weighs most, and the share of it that must go for the belief
    to reach the verdict level, by the boundary's slope. Above 1, no single feature would do.

    With nⱼ the fall of the oriented score when feature j goes to its worse end, that needs Σnⱼ ≤ B/α
    in each of the leaning class's pairs.
    """
    recipe, alpha = classifier.recipe, classifier.decision.verdict_alpha
    prepared = recipe.prepare(cells, monitor).cells
    needed, short, weight = np.zeros((3, *prepared.shape))
    for rule in classifier.rules:
        rows = np.flatnonzero((lean == rule.positive) | (lean == rule.negative))
        if not len(rows):
            continue
        own, side = prepared[rows], np.where(lean[rows] == rule.positive, 1.0, -1.0)
        slopes = rule.boundary.slopes(own.mode, monitor) * side[:, None]
        falls = np.maximum(slopes * (own.mode - own.low), slopes * (own.mode - own.high))
        score = side * rule.boundary.values(own.mode, monitor)
        excess = np.where(score <= 0, np.inf, falls.sum(axis=1) - score / max(alpha, 1e-9))[:, None]
        share = np.divide(excess, falls, out=np.full(falls.shape, np.inf), where=falls > 0)
        needed[rows] = np.maximum(needed[rows], np.where(excess > 0, share, 0))
        short[rows] += falls * (excess > 0)
        weight[rows] += falls / (np.abs(score[:, None]) + 0.1)  # the closest pair counts most
    least = needed.min(axis=1)
    term = np.where(short.any(axis=1), short.argmax(axis=1), weight.argmax(axis=1))
    term = np.where(np.isfinite(least) & (least > 0), needed.argmin(axis=1), term)
    return recipe.terms.features[term], least


class _Narrowing:
    """Tries what happens when one feature of each sample is measured more finely, at the same value."""

    def __init__(self, classifier: Classifier, cells: Triangles, feature: Ints, monitor: Monitor) -> None:
        self._classifier, self._cells, self._feature, self._monitor = classifier, cells, feature, monitor
        own, ranges = cells[np.arange(len(cells)), feature], classifier.ranges[feature]
        self.blank: Bools = np.isnan(own.mode)
        if self.blank.any():
            estimates = classifier.recipe.estimates(cells, monitor)[np.arange(len(cells)), feature]
            own = Triangles(
                np.where(self.blank, np.minimum(ranges.low, estimates), own.low),
                np.where(self.blank, estimates, own.mode),
                np.where(self.blank, np.maximum(ranges.high, estimates), own.high),
            )
        self._own = own
        self.half_widths: Floats = (own.high - own.low) / 2

    def decides(self, rows: Ints, shares: Floats) -> Bools:
        if not len(rows):
            return np.zeros(0, dtype=bool)
        cells, own, where = self._cells[rows], self._own[rows], (np.arange(len(rows)), self._feature[rows])
        low, mode, high = cells.low.copy(), cells.mode.copy(), cells.high.copy()
        mode[where] = own.mode
        low[where] = own.mode - (1 - shares) * (own.mode - own.low)
        high[where] = own.mode + (1 - shares) * (own.high - own.mode)
        prediction = self._classifier.predict(Triangles(low, mode, high), self._monitor)
        return prediction.decided(self._classifier.decision)

    def least_shares(self, rows: Ints) -> Floats:
        """By bisection, in steps of 5%. Each share was seen to decide its sample. NaN where even 100% does not."""
        enough = np.where(self.decides(rows, np.ones(len(rows))), _STEPS, np.nan)
        too_little = np.zeros(len(rows))
        while len(open_ := np.flatnonzero(enough - too_little > 1)):
            middle = (enough[open_] + too_little[open_]) // 2
            decided = self.decides(rows[open_], middle / _STEPS)
            enough[open_[decided]], too_little[open_[~decided]] = middle[decided], middle[~decided]
        return enough / _STEPS


def outside_range(classifier: Classifier, cells: Triangles) -> Texts:
    """Per row, the features whose most likely value lies outside what training saw."""
    outside = (cells.mode < classifier.ranges.low) | (cells.mode > classifier.ranges.high)
    counts = outside.sum(axis=1)
    names = np.array(classifier.features, dtype=object)[outside.argmax(axis=1)]
    more = np.array(
        ["", "", *(f" and {count} more" for count in range(1, counts.max(initial=1)))], dtype=object
    )
    return np.where(counts > 0, names + more[counts], "")
