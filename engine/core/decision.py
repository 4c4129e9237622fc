"""What the user asks of a verdict. None of it needs new training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from engine.core.arrays import Floats


@dataclass(frozen=True)
class Screening:
    """Flags the positive side from degree `level` up or, if `cautious`, all but the negative side beyond it."""

    cautious: bool
    level: float


@dataclass(frozen=True)
class DecisionRule:
    """A sample is decided when its chance reaches `confidence`, its belief reaches `verdict_alpha`, and it
    is like some class. `confidence` 0 leaves only the belief. `costs` holds what it costs to miss a class,
    by its name, and 1 for the others."""

    confidence: float = 0.0
    verdict_alpha: float = 0.0
    costs: Mapping[str, float] = field(default_factory=dict)
    screening: Screening | None = None

    def cost_vector(self, classes: Sequence[str]) -> Floats | None:
        """The cost of each class, or None if they are all the same."""
        if not self.costs:
            return None
        costs = np.array([self.costs.get(name, 1.0) for name in classes], dtype=float)
        return costs if costs.min() < costs.max() else None
