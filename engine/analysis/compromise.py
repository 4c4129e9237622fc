"""The shortlist of solutions, and the paper's rule for the best compromise among them."""

from collections.abc import Sequence

import numpy as np

from engine.analysis.front import as_preview
from engine.core.findings import Status
from engine.core.front import Front, Pin
from engine.core.monitor import SILENT, Monitor
from engine.core.results import Result
from engine.models.pairwise import Training

FIRST_LEVELS = (0.25, 0.5, 1.0)


def solve_at(training: Training, front: Front, alpha: float, w2: float, monitor: Monitor = SILENT) -> Result:
    """The exact two-class result at these settings."""
    return as_preview(training.narrowed(front.pair).under({"alpha": alpha, "w2": w2}).run(monitor), monitor)


def pin_of(result: Result, pair: int, front: Front) -> Pin | None:
    fit = result.pairs[pair]
    if fit.status is not Status.OK or fit.details.margins is None:
        return None
    margins = fit.details.margins[: len(front.weights)]
    slack = np.maximum(1 - margins, 0)
    settings = result.settings
    return Pin(
        settings["alpha"],
        settings["w2"],
        fit.support_counts,
        fit.norm_squared or 0,
        float(front.weights @ slack),
        float(slack.sum()),
        int((margins <= 0).sum()),
        front.pair,
    )


def first_shortlist(
    training: Training, front: Front, w2: float, monitor: Monitor = SILENT
) -> tuple[Pin, ...]:
    pins = (pin_of(solve_at(training, front, level, w2, monitor), 0, front) for level in FIRST_LEVELS)
    return tuple(pin for pin in pins if pin)


def best_compromise(pins: Sequence[Pin], reverse: bool = False) -> tuple[Pin | None, str]:
    """Among pins with N⁺ ≤ N⁻: the fewest N⁺, then the fewest in all, then the widest margin."""
    own, other = (1, 0) if reverse else (0, 1)
    mine, theirs = ("negative", "positive") if reverse else ("positive", "negative")
    rule = f"rests on no more {mine} samples than {theirs} ones"
    allowed = [pin for pin in pins if pin.support_counts[own] <= pin.support_counts[other]]
    if not allowed:
        return None, f"There is no compromise: no pinned solution {rule}."

    def rank(pin: Pin) -> tuple[float, ...]:
        return pin.support_counts[own], sum(pin.support_counts), pin.norm_squared

    best, *rest = sorted(allowed, key=rank)
    if not rest:
        return best, f"Best compromise: {best.name}. It is the only one that {rule}."
    reasons = [
        f"rests on the fewest {mine} samples ({best.support_counts[own]})",
        "then on the fewest in all",
        "and then has the widest margin",
    ]
    needed = next((step for step in range(3) if rank(best)[step] != rank(rest[0])[step]), 2)
    return (
        best,
        f"Best compromise: {best.name}. Of those that qualify, it {', '.join(reasons[: needed + 1])}.",
    )
