"""Flagging samples by their degree."""

from engine.core.arrays import Bools, Floats
from engine.core.classifier import PairRule
from engine.core.parameters import Settings
from engine.models.registry import FRONT_MODEL

DEGREE_CAVEAT = "A degree is a relative distance from the boundary, not a probability or a diagnosis."


def _threshold(settings: Settings) -> tuple[bool, float]:
    """Whether screening is cautious, and its λ. Models without these settings use the defaults."""
    full = {**FRONT_MODEL.complete({}), **settings}
    cautious = full["screening"] == "cautious"
    return cautious, full["lambda_minus" if cautious else "lambda_plus"]


def flagged(rule: PairRule, scores: Floats, settings: Settings) -> Bools:
    cautious, level = _threshold(settings)
    degrees = rule.degrees(scores)
    return ((scores >= 0) | (degrees <= level) if cautious else (scores >= 0) & (degrees >= level)) & (
        not rule.blind
    )


def threshold_score(rule: PairRule, settings: Settings) -> float:
    """The score from which samples are flagged."""
    cautious, level = _threshold(settings)
    return -level * rule.reach[0] if cautious else level * rule.reach[1]
