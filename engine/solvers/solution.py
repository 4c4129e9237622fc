"""What the linear and the kernel solver both return."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from engine.core.arrays import Floats, Frozen
from engine.core.boundaries import Boundary
from engine.core.monitor import SILENT, Monitor


@dataclass(frozen=True, eq=False)
class Solution(Frozen):
    """A solution of min ½‖w‖² + Σ costsᵢ·max(0, 1 − marginsᵢ), in the solver's own coordinates.

    `margins` (n,) is yᵢ·score(xᵢ). `multipliers` (n,) are exactly 0 off the support vectors and
    exactly `costs` at the bound. The true optimum lies between `dual` and `primal`, and
    `objective` is whichever of the two the method gets closer.
    """

    boundary: Boundary
    multipliers: Floats
    costs: Floats
    margins: Floats
    norm_squared: float
    primal: float
    dual: float
    objective: float
    converged: bool


class Solver(Protocol):
    """Holds the rows and labels, so that a series of solves shares its set-up and caches."""

    def solve(
        self,
        costs: Floats,
        monitor: Monitor = SILENT,
        near: Sequence[Solution] = (),
        gap: float | None = None,
    ) -> Solution:
        """`near` holds up to two solutions of the same rows at multiples of these costs. A row of
        cost 0 is left out of the fit but still gets its margin. `gap` asks for
        (primal − dual) / primal ≤ gap, in place of the solver's own default accuracy.
        """
        ...


def blend(near: Sequence[Solution], costs: Floats) -> list[float]:
    """The shares in which the costs of one or two solutions add up to `costs`."""
    totals = [float(solution.costs.sum() / costs.sum()) for solution in near]
    if len(near) == 1:
        return [1 / totals[0]]
    first = (totals[1] - 1) / (totals[1] - totals[0])
    return [first, 1 - first]
