"""Whether one plane can have every row's box on the right side: a linear programme."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import cvxopt
import numpy as np
from cvxopt import solvers

from engine.core.arrays import Floats, Ints
from engine.core.errors import InputError
from engine.core.monitor import Monitor
from engine.core.triangles import Triangles, belief
from engine.solvers.dense import factorise, gram

_OPTIONS = {"show_progress": False, "refinement": 1, "maxiters": 60}
_CLEAR = 1e-9


@dataclass(frozen=True)
class Separation:
    """`plane` is (w, b), or None if there is none. `limiting` rows are the ones that settle it."""

    plane: Floats | None
    limiting: Ints


def separate(cells: Triangles, signs: Floats, alpha: float, monitor: Monitor) -> Separation:
    """Look for a plane with αA + (1 − α)B > 0 on every row, for cells of about unit size.

    The LP takes in the rows that its last plane fails, so it stays small however long the table.
    """
    low, high = cells.cut(alpha)
    y = signs[:, None]
    rows = y * np.hstack([np.where(y > 0, low, high), -np.where(y > 0, high, low), np.ones_like(y)])
    batch = 50 + rows.shape[1]
    chosen = np.concatenate([np.flatnonzero(signs == sign)[:batch] for sign in (1, -1)])
    while True:
        theta, multipliers = _widest(rows[chosen], monitor)
        clearance = rows @ theta
        limiting = chosen[multipliers > 1e-4 * multipliers.max()]
        if clearance[chosen].min() <= _CLEAR:
            return Separation(None, limiting)
        failed = np.flatnonzero(clearance < clearance[chosen].min() / 2)
        if not len(failed):
            u, v = theta[:-1].reshape(2, -1)
            return Separation(np.append(u - v, theta[-1]), np.sort(limiting))
        chosen = np.append(chosen, failed[np.argsort(clearance[failed])[:batch]])


def largest_alpha(
    cells: Triangles, signs: Floats, failed: float, monitor: Monitor
) -> tuple[float | None, Ints]:
    """The largest feasible α below `failed`, and the rows that limit it. None if the modes overlap."""
    best = separate(cells, signs, 0, monitor)
    if best.plane is None:
        return None, best.limiting[:0]
    reached = 0.0
    while best.plane is not None and failed - reached > 2e-7:
        monitor.report(np.log(failed - reached) / np.log(2e-7), "Finding the largest feasible α")
        # A feasible plane often serves a higher α than it was asked for.
        reached = max(
            reached, float(belief(cells.scores(best.plane[:-1], best.plane[-1]).oriented(signs)).min())
        )
        middle = (reached + failed) / 2
        trial = separate(cells, signs, middle, monitor)
        if trial.plane is None:
            failed = middle
        else:
            best, reached = trial, middle
    return reached, best.limiting


def _widest(rows: Floats, monitor: Monitor) -> tuple[Floats, Floats]:
    """max t with rows·(u, v, b) ≥ t, u, v ≥ 0 and Σ(u + v) ≤ 1. Also the rows' multipliers."""
    count, width = rows.shape
    g = np.vstack(
        [
            np.hstack([-rows, np.ones((count, 1))]),
            -np.eye(width - 1, width + 1),
            np.append(np.ones(width - 1), [0, 0]),
        ]
    )

    def kkt(scaling: dict[str, cvxopt.matrix]) -> Callable[..., None]:
        """cvxopt's own step can be neither stopped nor run beside the window."""
        monitor.check()
        inverse = np.asarray(scaling["di"])[:, 0]
        scaled = g * inverse[:, None]
        solve = factorise(gram(scaled.T, monitor), monitor)

        def step(x: cvxopt.matrix, _y: cvxopt.matrix, z: cvxopt.matrix) -> None:
            x_, z_ = np.asarray(x)[:, 0], np.asarray(z)[:, 0]
            z_ *= inverse
            x_[:] = solve(x_ + z_ @ scaled)
            z_[:] = scaled @ x_ - z_

        return step

    c, h = np.append(np.zeros(width), -1.0), np.append(np.zeros(len(g) - 1), 1.0)
    for tolerance in (1e-10, 1e-8, 1e-6, 1e-4):
        options = {"abstol": tolerance, "reltol": 1e-6, "feastol": max(tolerance, 1e-8), **_OPTIONS}
        # Asked for more digits than a degenerate LP has, cvxopt steps on until it overflows.
        with suppress(ValueError, ArithmeticError), np.errstate(over="raise", invalid="raise"):
            answer = solvers.conelp(*map(cvxopt.matrix, (c, g, h)), kktsolver=kkt, options=options)
            break
    else:
        raise InputError(
            "Whether a plane can separate these samples could not be computed. "
            "Standardise the features, or use the robust objective."
        )
    theta = np.array(answer["x"])[:-1, 0]
    theta[:-1] = theta[:-1].clip(0)
    return theta, np.array(answer["z"])[:count, 0]
