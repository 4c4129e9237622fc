"""95% intervals that stay sound on few samples, at 0% and 100%, and where samples come in families."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Bools, Floats, Ints

_TAIL = 0.025
_NORMAL_QUANTILE = 1.959963984540054


class Estimate(NamedTuple):
    """A figure and its 95% bounds. All are NaN where there was nothing to count."""

    value: float
    low: float
    high: float

    def text(self, percent: bool = True) -> str:
        """As `97.5% (95.9–98.6)` or `0.995 (0.984–0.998)`."""
        return f"{self.value_text(percent)} {self.bounds_text(percent)}".strip()

    def value_text(self, percent: bool = True) -> str:
        if np.isnan(self.value):
            return "–"
        return f"{self.value:.1%}" if percent else f"{self.value:.3f}"

    def bounds_text(self, percent: bool = True) -> str:
        if np.isnan(self.value):
            return ""
        if percent:
            return f"({100 * self.low:.1f}–{100 * self.high:.1f})"
        return f"({self.low:.3f}–{self.high:.3f})"


UNKNOWN = Estimate(np.nan, np.nan, np.nan)


def upper_bound(share: Floats | float, count: Floats | float, tail: float = _TAIL) -> Floats:
    """Clopper and Pearson's exact bound on a share of `count` independent samples, which need not be whole."""
    from scipy.special import betaincinv  # slow to load

    hits = np.multiply(share, count)
    return np.where(hits < count, betaincinv(hits + 1, count - hits, 1 - tail), 1.0)


def exact_interval(share: float, count: float) -> Estimate:
    return Estimate(share, 1 - float(upper_bound(1 - share, count)), float(upper_bound(share, count)))


def design_effect(hits: Bools, families: Ints | None) -> float:
    """How many lines are worth one independent sample: the share's variance by family, over the binomial one.

    With few misses or few hits, that ratio cannot be measured. So one more is imagined, in a family that
    goes wholly one way. At 100% only the families then count, and lone samples always give exactly 1.
    """
    if families is None:
        return 1.0
    residuals, sizes = hits - hits.mean(), np.bincount(families)
    by_family = np.sum(np.bincount(families, residuals) ** 2) + sizes @ sizes / len(hits)
    return max(float(by_family / (residuals @ residuals + 1)), 1.0)


def proportion(hits: Bools, families: Ints | None = None, repeats: int = 1) -> Estimate:
    """The share of lines that are hits. Testing a sample `repeats` times does not make it more samples."""
    if not len(hits):
        return UNKNOWN
    return exact_interval(float(hits.mean()), len(hits) / max(design_effect(hits, families), repeats))


def mean_of(estimates: Sequence[Estimate]) -> Estimate:
    """Of independent figures, whose distances to their bounds add in squares (Zou's MOVER)."""
    known = [each for each in estimates if not np.isnan(each.value)]
    if not known:
        return UNKNOWN
    values, lows, highs = np.array(known).T
    below, above = np.linalg.norm([values - lows, highs - values], axis=1) / len(known)
    mean = values.mean()
    return Estimate(float(mean), max(float(mean - below), 0.0), min(float(mean + above), 1.0))


def placements(scores: Floats, others: Floats) -> Floats:
    """The share of `others` that each score beats, with a tie as half. Their mean is the AUC."""
    ordered = np.sort(others)
    beaten = np.searchsorted(ordered, scores, "left") + np.searchsorted(ordered, scores, "right")
    return beaten / (2 * len(others))


def auc_interval(scores: Floats, positive: Bools, lines_per_sample: float = 1.0) -> Estimate:
    """Newcombe's score interval, which is sound at an AUC of 1, widened where DeLong's variance is greater."""
    above, below = (
        placements(scores[positive], scores[~positive]),
        placements(scores[~positive], scores[positive]),
    )
    auc = float(above.mean())
    m, n = max(len(above) / lines_per_sample, 1), max(len(below) / lines_per_sample, 1)

    def variance(area: float) -> float:
        shared = ((m + n) / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area))
        return area * (1 - area) * (1 + shared) / (m * n)

    widening = max((above.var() / m + below.var() / n) / variance(auc), 1) if 0 < auc < 1 else 1

    def bound(outside: float) -> float:
        inside = auc
        for _ in range(50):
            middle = (inside + outside) / 2
            if (middle - auc) ** 2 <= _NORMAL_QUANTILE**2 * widening * variance(middle):
                inside = middle
            else:
                outside = middle
        return inside

    return Estimate(auc, bound(0.0), bound(1.0))
