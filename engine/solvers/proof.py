"""The last word on a plane, whichever method found it: its objective, checked against the rows themselves."""

from typing import NamedTuple

from engine.core.arrays import Floats
from engine.core.compiled import reducing
from engine.solvers.loops import total


class Proof(NamedTuple):
    """The plane is to be multiplied by `stretch`. The other figures are those of the stretched plane."""

    stretch: float
    norm_squared: float
    primal: float
    dual: float
    converged: bool


@reducing
def prove(
    margins: Floats, multipliers: Floats, costs: Floats, norm_squared: float, dual: float, converged: bool
) -> Proof:
    """At a high C, a row that rounding leaves a hair inside the margin is dear. A stretch cures it.

    `margins` are stretched in place.
    """
    nearest = 1.0
    for t in range(len(margins)):
        if (margins[t] < nearest) & (multipliers[t] < costs[t]):
            nearest = margins[t]
    stretch = 1 / nearest if nearest > 1 - 1e-4 else 1.0
    primal, stretched = (
        _primal(margins, costs, norm_squared, 1.0),
        _primal(margins, costs, norm_squared, stretch),
    )
    if stretched < primal:
        primal = stretched
        for t in range(len(margins)):
            margins[t] *= stretch
    else:
        stretch = 1.0
    # Rounding of a margin costs its row's C times as much.
    converged = converged and primal - dual <= 1e-6 * primal + 1e-13 * total(costs)
    return Proof(stretch, norm_squared * stretch**2, primal, min(dual, primal), converged)


@reducing
def _primal(margins: Floats, costs: Floats, norm_squared: float, stretch: float) -> float:
    loss = 0.0
    for t in range(len(margins)):
        shortfall = 1 - stretch * margins[t]
        loss += costs[t] * shortfall if shortfall > 0 else 0.0
    return norm_squared * stretch**2 / 2 + loss
