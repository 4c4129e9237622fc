"""Flagging samples by their degree."""

from engine.analysis.sheets.verdicts import DEGREE_CAVEAT
from engine.core.arrays import Bools, Floats
from engine.core.parameters import Settings
from engine.core.voting import PairRule
from engine.models.deciding import screening_of

__all__ = ["DEGREE_CAVEAT", "flagged", "threshold_score"]


def flagged(rule: PairRule, scores: Floats, settings: Settings) -> Bools:
    return rule.flagged(scores, screening_of(settings))


def threshold_score(rule: PairRule, settings: Settings) -> float:
    return rule.threshold(screening_of(settings))
