"""The operating point of a trained model, chosen on the held-out scores of its own samples."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from engine.analysis.intervals import design_effect, upper_bound
from engine.analysis.metrics import Rates, rates_of
from engine.core.arrays import Floats, Ints
from engine.core.calibration import Calibration, HeldOut
from engine.core.curves import Roc, roc_of
from engine.core.dataset import Dataset, counted
from engine.core.errors import InputError
from engine.core.folds import families
from engine.core.results import Result
from engine.models.deciding import MOST_COST

_TAIL = 0.05
_CONFIDENCES = np.append(np.arange(500, 1000) / 1000, np.arange(9991, 10000) / 10000)


@dataclass(frozen=True)
class Promise:
    """The least `confidence` that keeps it, or None. Then it takes about `more_samples`, if any number will do."""

    confidence: float | None
    text: str
    more_samples: int | None = None


@dataclass(frozen=True)
class OperatingPoint:
    """The `costs` that put the boundary there, and the `rates` of the held-out leans under them."""

    costs: dict[str, float]
    rates: Rates

    @property
    def text(self) -> str:
        ((name, cost),) = self.costs.items()
        return f"Missing “{name}” now costs {cost:g}. {self.rates.text} on the scores that it was chosen on."


def confidence_for(result: Result, most_wrong: float) -> Promise:
    """The confidence at which the one-sided upper 95% bound on the share of wrong verdicts is `most_wrong` or less.

    Under class weights that must hold both with them and without.
    """
    if not 0 < most_wrong < 1:
        raise InputError("The share of verdicts that may be wrong must be above 0% and below 100%.")
    held, _ = _chances_of(result)
    record = _Record(result, held)
    bounds = record.bounds()
    asked, kept = f"at most {100 * most_wrong:g}% wrong", np.flatnonzero(bounds <= most_wrong)
    if len(kept):
        best = kept[0]
        text = (
            f"At a confidence of {100 * _CONFIDENCES[best]:g}%, cross-validation decides {record.decided[best]:,.0f} "
            f"of {counted(len(held.labels), 'sample')} and gets {record.wrong[best]:,.0f} wrong: "
            f"at most {100 * bounds[best]:.3g}%, with 95% assurance."
        )
        return Promise(float(_CONFIDENCES[best]), text)
    text = f"This table cannot show {asked}."
    if bounds.min() < 0.5:
        text += f" The best that it can show is {np.ceil(1000 * bounds.min()) / 10:g}%."
    growth = record.growth_needed(most_wrong)
    if growth is None:
        return Promise(None, f"{text} More samples alone are unlikely to help.")
    more = int(np.ceil((growth - 1) * len(held.labels)))
    return Promise(None, f"{text} It would take about {counted(more, 'more sample')} like these.", more)


class _Record:
    """At each of `_CONFIDENCES`: how many held-out samples are `decided`, and how many of those are `wrong`."""

    def __init__(self, result: Result, held: HeldOut) -> None:
        validation = result.validation
        assert validation is not None
        eligible = validation.decided(replace(result.decision, confidence=1e-9))
        wrong = validation.lean != held.labels
        reached = np.searchsorted(_CONFIDENCES, np.where(eligible, validation.sureness, 0), "right")

        def total(values: Floats) -> Floats:
            return np.cumsum(np.bincount(reached, values, len(_CONFIDENCES) + 1)[::-1])[::-1][1:]

        self.decided, self.wrong = total(np.ones(len(wrong))), total(wrong)
        # Rows: without the class weights, and with them. Unequal weights leave Kish's effective count.
        weightings = (np.ones(len(wrong)), held.weights)
        sums = np.array([total(weights) for weights in weightings])
        squares = np.array([total(weights**2) for weights in weightings])
        self._shares = np.array([total(weights * wrong) for weights in weightings]) / np.maximum(sums, 1e-300)
        self._counts = sums**2 / np.maximum(squares, 1e-300) / design_effect(wrong, held_out_families(result))

    def bounds(self, growth: float = 1.0) -> Floats:
        """As they would be on `growth` times as many samples, with the same shares wrong."""
        return upper_bound(self._shares, growth * self._counts, _TAIL).max(axis=0)

    def growth_needed(self, most_wrong: float) -> float | None:
        low, high = 1.0, 1000.0
        if self.bounds(high).min() > most_wrong:
            return None
        while high > 1.001 * low:
            middle = (low * high) ** 0.5
            if self.bounds(middle).min() > most_wrong:
                low = middle
            else:
                high = middle
        return high


def point_for_sensitivity(result: Result, least: float) -> OperatingPoint:
    """The most specific point with at least this held-out sensitivity, for the pair's positive class."""
    roc = _roc(result)
    enough = roc.sensitivity >= _checked(least, "sensitivity")
    return _point(
        result, roc, int(np.argmax(np.where(enough, roc.sensitivity * 1e-9 - roc.false_positives, -2)))
    )


def point_for_specificity(result: Result, least: float) -> OperatingPoint:
    """The most sensitive point with at least this held-out specificity."""
    roc = _roc(result)
    enough = 1 - roc.false_positives >= _checked(least, "specificity")
    return _point(result, roc, int(np.argmax(np.where(enough, roc.sensitivity, -1))))


def point_nearest(result: Result, sensitivity: float, specificity: float) -> OperatingPoint:
    """The point of the held-out ROC curve that is nearest to this one."""
    roc = _roc(result)
    distances = np.hypot(roc.sensitivity - sensitivity, 1 - roc.false_positives - specificity)
    return _point(result, roc, int(distances.argmin()))


def screening_rates(result: Result) -> Rates | None:
    """Of screening's flags on held-out scores. None without those, without screening, or with several pairs."""
    held, screening = result.held_out, result.decision.screening
    if held is None or screening is None or len(result.pairs) != 1:
        return None
    rule = result.fitted.rules[0]
    flags = rule.flagged(held.scores[:, rule.positive] + result.fitted.shifts[0], screening)
    return rates_of(flags, held.labels == rule.positive, held_out_families(result))


def _checked(share: float, name: str) -> float:
    """Less a hair, so that 19 of 20 meets 0.95."""
    if not 0 < share <= 1:
        raise InputError(f"The {name} must be above 0% and at most 100%.")
    return share - 1e-12


def _chances_of(result: Result) -> tuple[HeldOut, Calibration]:
    held, calibration = result.held_out, result.fitted.calibration
    if held is None or calibration is None:
        raise InputError("This needs a model with chances. Run it with a confidence above 0.")
    if not calibration.is_informative:
        raise InputError("This model does no better than the class shares, so it has nothing to trade.")
    return held, calibration


def _roc(result: Result) -> Roc:
    if len(result.pairs) != 1:
        raise InputError("An operating point is for two classes. With more, give each class a cost.")
    held, positive = _chances_of(result)[0], result.pairs[0].positive
    return roc_of(held.scores[:, positive], held.labels == positive)


def _point(result: Result, roc: Roc, place: int) -> OperatingPoint:
    """With the shortest number as its cost that falls between this point's score and the next one's."""
    (held, calibration), (positive, negative) = _chances_of(result), result.pairs[0].classes
    edges = np.concatenate([[roc.scores[1] + 1], roc.scores[1:], [roc.scores[-1] - 1]])
    with np.errstate(over="ignore"):
        least, middle, most = (
            float(np.clip(calibration.cost_at(positive, negative, score), 1 / MOST_COST, MOST_COST))
            for score in np.linspace(edges[place], edges[place + 1], 3)
        )
    # The class that costs more to miss is the one to name.
    dearer = positive
    if middle < 1:
        dearer, least, middle, most = negative, 1 / most, 1 / middle, 1 / least
    rounded = (float(f"{middle:.{digits}g}") for digits in range(2, 17))
    cost = next((each for each in rounded if least < each < most), middle)
    costs = {result.dataset.classes[dearer]: min(cost, MOST_COST)}
    moved = replace(result.fitted, decision=replace(result.decision, costs=costs))
    lean = held.lean if moved.costs is None else moved.costed_lean(held.scores)
    return OperatingPoint(
        costs, rates_of(lean == positive, held.labels == positive, held_out_families(result))
    )


def held_out_families(result: Result) -> Ints:
    """A code for each held-out sample, the same for those that are not independent."""
    assert result.held_out is not None
    return _row_families(result.dataset)[result.samples.first_rows[result.held_out.samples]]


@lru_cache(maxsize=1)  # screening's rates are asked for at each step of a slider
def _row_families(dataset: Dataset) -> Ints:
    return families(dataset, seed=0)
