"""Membership from neighbours and class hyperplanes, reconstructed from the paper's prose.

s = s₁·s₂. s₂ is compactness, or δ for noise. s₁ grows from a floor to 1 with the distance from
the row's own class hyperplane toward the other class.
"""

from dataclasses import replace

import numpy as np

from engine.core.arrays import Bools, Floats, Ints, Texts
from engine.core.boundaries import Boundary, Expansion, Plane
from engine.core.columns import Column
from engine.core.folds import content_order
from engine.core.kernels import Kernel
from engine.core.monitor import Monitor
from engine.core.parameters import Settings
from engine.core.results import RowDetails
from engine.models.settings import kernel_of
from engine.models.spec import PairProblem, Weighting
from engine.solvers.neighbours import nearest

_SPARE = 2


def hyperplane_memberships(
    problem: PairProblem, settings: Settings, delta: float, monitor: Monitor
) -> Weighting:
    kernel, floor = kernel_of(settings), settings["distance_floor"]
    # Neighbours at equal distance are picked by their place, so the place must not be the file's.
    order = content_order(problem.cells.mode, np.where(problem.signs > 0, *problem.classes), 0)
    points, signs = problem.cells.mode[order], problem.signs[order]
    reasons, friends, share, spread = _find_noise(
        points, signs, settings["neighbours"], kernel, monitor.part(0, 0.7)
    )
    clean = reasons == ""
    toward = _between_centres(points[clean], signs[clean], kernel)
    along = toward.values(points, monitor)
    s1, s2, guides = np.empty(len(signs)), np.empty(len(signs)), []
    for sign, name in ((1, "positive"), (-1, "negative")):
        own = signs == sign
        level = along[own & clean].mean()
        beyond = sign * (level - along[own])
        furthest = beyond[clean[own]].max()
        s1[own] = (
            floor + (1 - floor) * (beyond / furthest).clip(0, 1) if furthest > 1e-12 * np.ptp(along) else 1
        )
        # Among exact copies the distance is zero. They count as the tightest group that has one.
        tightest = spread[own & (spread > 0)].min(initial=np.inf)
        compactness = share[own] / (np.maximum(spread[own], tightest) if tightest < np.inf else 1)
        s2[own] = np.where(
            clean[own], (compactness / np.median(compactness[clean[own]])).clip(delta, 1), delta
        )
        guides.append((f"Hyperplane of the {name} class", replace(toward, b=-level)))
    back = np.argsort(order)
    columns = (
        Column("s1", s1[back], "Distance factor: higher toward the other class."),
        Column("s2", s2[back], "Compactness: lower for isolated samples, and almost 0 for noise."),
        Column("q", friends[back].astype(float), "How many of its neighbours are in its own class."),
    )
    return Weighting((s1 * s2)[back], RowDetails(suspects=reasons[back], columns=columns), tuple(guides))


def _find_noise(
    points: Floats, signs: Floats, wanted: int, kernel: Kernel, monitor: Monitor
) -> tuple[Texts, Ints, Floats, Floats]:
    """Per row: why it is noise or "", q, max(q, 1) / p, and the mean distance to its neighbours."""
    everyone = np.arange(len(signs))
    count = min(wanted, len(signs) - 1)
    # A few spare neighbours take the places of those that turn out to be noise, with no second search.
    spare = min(count + _SPARE, len(signs) - 1)
    found, distances = nearest(points, everyone, everyone, spare, kernel, monitor.part(0, 0.9))
    friends = (signs[found[:, :count]] == signs[:, None]).sum(axis=1)
    nobody = np.zeros(len(signs), dtype=bool)
    alone = _capped(friends == 0, nobody, signs, friends, distances[:, :count].mean(axis=1))
    reasons = np.full(len(signs), "", dtype=object)
    reasons[alone] = f"All of its {count} nearest neighbours are in another class"
    kept = np.flatnonzero(~alone)
    fewer = min(count, len(kept) - 1)
    is_noise = alone[found] & ~alone[:, None]
    touched = np.flatnonzero(is_noise.any(axis=1))
    clean_first = is_noise[touched].argsort(axis=1, kind="stable")
    for table in (found, distances):
        table[touched] = np.take_along_axis(table[touched], clean_first, axis=1)
    again = np.flatnonzero(is_noise.sum(axis=1) > spare - fewer)
    found, distances = found[:, :fewer], distances[:, :fewer]
    if len(again):
        found[again], distances[again] = nearest(points, again, kept, fewer, kernel, monitor.part(0.9, 1))
    friends, spread = (signs[found] == signs[:, None]).sum(axis=1), distances.mean(axis=1)
    class_share = np.where(signs > 0, np.mean(signs > 0), np.mean(signs < 0))
    outvoted = _capped(
        ~alone & (friends / fewer < np.minimum(0.5, class_share)), alone, signs, friends, spread
    )
    wording = [f"Its class has only {q} of its {fewer} nearest neighbours" for q in range(fewer + 1)]
    wording[0] = f"All of its {fewer} nearest neighbours are in another class"
    reasons[outvoted] = np.array(wording, dtype=object)[friends[outvoted]]
    return reasons, friends, np.maximum(friends, 1) / fewer, spread


def _capped(candidates: Bools, already: Bools, signs: Floats, friends: Ints, spread: Floats) -> Bools:
    """At most a third of a class is noise: fewest friends first, then the closest to its neighbours."""
    chosen = np.zeros(len(signs), dtype=bool)
    for sign in (1, -1):
        own = signs == sign
        rows = np.flatnonzero(candidates & own)
        room = own.sum() // 3 - (already & own).sum()
        chosen[rows[np.lexsort((spread[rows].astype(np.float32), friends[rows]))[:room]]] = True
    return chosen


def _between_centres(points: Floats, signs: Floats, kernel: Kernel) -> Boundary:
    """The score that rises along the line from the negative class's centre to the positive's."""
    weights = np.where(signs > 0, 1 / np.sum(signs > 0), -1 / np.sum(signs < 0))
    if kernel.is_linear:
        return Plane(weights @ points, 0.0)
    return Expansion(kernel, points, weights, 0.0)
