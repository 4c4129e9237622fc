"""The record of a swarm search."""

from dataclasses import dataclass

from engine.core.arrays import Floats, Frozen, Ints


@dataclass(frozen=True, eq=False)
class Search(Frozen):
    """T iterations so far. A running fit shows the growing record through its monitor.

    `best`, `mean` and `violation` are (T,): the swarm's best and mean fitness (lower is better),
    and the best plane's summed constraint violation. `planes` (T, p + 1) is the best (w, b) in the
    user's units. `particles` (T, particles, 2) places each particle by the angle of its normal, in
    degrees within the plane of the two features in `axes`, and its offset from the data's centre.
    """

    alpha: float
    classes: tuple[int, int]
    planned: int
    best: Floats
    mean: Floats
    violation: Floats
    planes: Floats
    particles: Floats
    axes: Ints
