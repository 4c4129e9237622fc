"""What a classifier says about samples."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Any

import numpy as np

from engine.core.arrays import Bools, Floats, Frozen, Ints
from engine.core.decision import DecisionRule
from engine.core.triangles import Triangles, one_under_another

UNDECIDED = "undecided"
"""The word that is shown. A class may have this name too, so logic asks `Prediction.decided`."""


class Reason(IntEnum):
    """Why a sample has no verdict."""

    NONE = 0
    TOO_CLOSE = 1
    TOO_UNCERTAIN = 2
    UNLIKE = 3

    @property
    def text(self) -> str:
        return ("", "too close", "too uncertain", "unlike any class")[self]


@dataclass(frozen=True, eq=False)
class Prediction(Frozen):
    """For each of n samples: the class that it leans to, and the belief and degree in that.

    `ranks` (n, classes) are the votes, with ties broken. `chances` (n, classes) are free of costs, and
    None without a calibration. `sureness` is what `confidence` is held against: the lean's share of
    cost × chance, or 0 where the model can decide nothing. `if_exact` is the sureness that an exact
    measurement would reach at least one time in three, or NaN where none would help. `unlike` marks samples that are
    unlike every class. `scores` are there for two classes.
    """

    lean: Ints
    belief: Floats
    degree: Floats
    ranks: Floats
    sureness: Floats
    if_exact: Floats
    unlike: Bools
    chances: Floats | None = None
    scores: Triangles | None = None

    def __len__(self) -> int:
        return len(self.lean)

    @property
    def chance(self) -> Floats:
        """The chance that the lean is right, or NaN without a calibration."""
        if self.chances is None:
            return np.full(len(self), np.nan)
        return self.chances[np.arange(len(self)), self.lean]

    def decided(self, rule: DecisionRule) -> Bools:
        # Training puts some rows exactly on the level, and rounding must not decide them.
        believed = (self.belief >= rule.verdict_alpha - 1e-9) & (self.belief > 0)
        if rule.confidence == 0:
            return believed
        return believed & (self.sureness >= rule.confidence) & ~self.unlike

    def reasons(self, rule: DecisionRule) -> Ints:
        """A `Reason` for each sample."""
        reasons = np.where(self.if_exact >= rule.confidence, Reason.TOO_UNCERTAIN, Reason.TOO_CLOSE)
        if rule.confidence > 0:
            reasons[self.unlike] = Reason.UNLIKE
        reasons[self.decided(rule)] = Reason.NONE
        return reasons

    def take(self, rows: Ints | Bools | slice) -> "Prediction":
        parts = {each.name: getattr(self, each.name) for each in fields(self)}
        return Prediction(**{name: part[rows] for name, part in parts.items() if part is not None})


def joined(parts: Sequence[Prediction]) -> Prediction:
    """One prediction after another. What any of them lacks is left out."""
    if len(parts) == 1:
        return parts[0]
    whole: dict[str, Any] = {}
    for each in fields(Prediction):
        pieces = [getattr(part, each.name) for part in parts]
        if all(isinstance(piece, Triangles) for piece in pieces):
            whole[each.name] = one_under_another(pieces)
        elif all(piece is not None for piece in pieces):
            whole[each.name] = np.concatenate(pieces)
    return Prediction(**whole)
