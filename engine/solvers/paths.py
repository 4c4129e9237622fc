"""Whole batches of small SVMs in compiled code: each task's path through the rising costs."""

from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.compiled import ZERO, compiled, in_place
from engine.solvers.block import solve_short_block
from engine.solvers.interior import solve_short_hinge
from engine.solvers.interior_system import Hinge
from engine.solvers.kernel_values import Source, fill, weighted_sums
from engine.solvers.loops import add_multiple, assign, combine, dot, scaled
from engine.solvers.optimality import Standing, at_zero, standing
from engine.solvers.proof import Proof, prove
from engine.solvers.smo import Dual


class Batch(NamedTuple):
    """Tasks end to end. Task t has the rows from `starts[t]`, and the tested ones from `tested_starts[t]`."""

    rows: Ints
    signs: Floats
    weights: Floats
    starts: Ints
    tested: Ints
    tested_starts: Ints
    costs: Floats


class Paths(NamedTuple):
    """The results of a batch. The first index is the cost's, and the second runs as in `Batch`."""

    multipliers: Floats  # (costs, rows)
    margins: Floats  # (costs, rows)
    scores: Floats  # (costs, tested)
    planes: Floats  # (costs, tasks, features); no features for a curved kernel
    figures: Floats  # (costs, tasks, 5): b, ‖w‖², primal, dual, and 1 if converged


@in_place
def block_effort(size: int) -> int:
    """The cells of work after which one solve gives up."""
    return 40 * (size + 20) * (size + 50)


@compiled
def dual_paths(
    source: Source, points: Floats, batch: Batch, tasks: Ints, tolerance: float, out: Paths
) -> None:
    """Solve each of `tasks` as one block of the dual. `points` are read only if `out` has planes."""
    for task in tasks:
        start, stop = batch.starts[task], batch.starts[task + 1]
        rows, signs = batch.rows[start:stop], batch.signs[start:stop]
        kernel, betas = np.empty((len(rows), len(rows))), np.empty((len(rows), len(batch.costs)))
        fill(source, rows, rows, kernel, np.arange(len(rows)))
        last = at_zero(signs, batch.weights[start:stop])
        for place, cost in enumerate(batch.costs):
            costs = scaled(batch.weights[start:stop], cost)
            dual = _warm_start(last, signs, costs, cost / batch.costs[max(place - 1, 0)])
            now, reached = _solve_dual(kernel, dual, signs, tolerance)
            multipliers, margins = out.multipliers[place, start:stop], out.margins[place, start:stop]
            for t in range(len(rows)):
                betas[t, place], multipliers[t] = dual.beta[t], abs(dual.beta[t])
                margins[t] = 1 - signs[t] * (dual.gradient[t] - now.b)
            proof = Proof(1.0, now.norm_squared, now.primal, now.dual, reached)
            if out.planes.shape[2]:
                proof = prove(margins, multipliers, costs, now.norm_squared, now.dual, reached)
                for t in range(len(rows)):
                    add_multiple(out.planes[place, task], dual.beta[t] * proof.stretch, points[rows[t]])
            _record(out.figures[place, task], now.b * proof.stretch, proof)
            last = dual
        first = batch.tested_starts[task]
        sums = weighted_sums(source, rows, batch.tested[first : batch.tested_starts[task + 1]], betas)
        for place in range(len(batch.costs)):
            for t in range(len(sums)):
                out.scores[place, first + t] = sums[t, place] + out.figures[place, task, 0]


@compiled
def _warm_start(last: Dual, signs: Floats, costs: Floats, growth: float) -> Dual:
    """The last solution grown with the costs, which keeps the same rows at their bounds."""
    dual, bounded = at_zero(signs, costs), 0
    for t in range(len(signs)):
        bounded += 0 < abs(last.beta[t]) >= last.high[t] - last.low[t]
    if bounded == 0:
        growth = min(growth, 1.0)  # higher costs change nothing
    for t in range(len(signs)):
        grown = abs(last.beta[t]) * growth
        dual.beta[t] = signs[t] * (costs[t] if grown > costs[t] * (1 - 1e-12) else grown)
        dual.gradient[t] = signs[t] - growth * (signs[t] - last.gradient[t])
    return dual


@compiled
def _solve_dual(kernel: Floats, dual: Dual, signs: Floats, tolerance: float) -> tuple[Standing, bool]:
    """At a small C all scores are small, and the tolerance must shrink with them."""
    spread = 1.0
    while True:
        reached = solve_short_block(kernel, dual, max(tolerance * spread, 1e-12), block_effort(len(signs)))
        now = standing(dual, signs)
        if not reached or not now.spread < spread / 2:
            return now, reached
        spread = now.spread


@compiled
def plane_paths(points: Floats, batch: Batch, tasks: Ints, gap: float, out: Paths) -> None:
    """Solve each of the linear `tasks` by the interior-point method."""
    for task in tasks:
        start, stop = batch.starts[task], batch.starts[task + 1]
        rows, signs, weights = batch.rows[start:stop], batch.signs[start:stop], batch.weights[start:stop]
        centre, used = np.zeros(points.shape[1]), _paying(weights)
        for row in rows:
            add_multiple(centre, 1 / len(rows), points[row])
        columns, paid = _signed_columns(points, centre, rows, signs, used), np.empty(len(used))
        theta = np.empty(0)
        for place, cost in enumerate(batch.costs):
            for t in range(len(used)):
                paid[t] = cost * weights[used[t]]
            optimum = solve_short_hinge(Hinge(columns, paid, ZERO), theta, gap)
            theta, w = optimum.theta, optimum.theta[:-1]
            multipliers, margins = out.multipliers[place, start:stop], out.margins[place, start:stop]
            b, found = theta[-1] - dot(w, centre), combine(theta, columns)
            for t in range(len(rows) if len(used) < len(rows) else 0):
                margins[t] = signs[t] * (dot(w, points[rows[t]]) + b)
            for t in range(len(used)):
                multipliers[used[t]], margins[used[t]] = optimum.multipliers[t], found[t]
            costs = scaled(weights, cost)
            proof = prove(margins, multipliers, costs, dot(w, w), optimum.bound, optimum.converged)
            assign(out.planes[place, task], scaled(w, proof.stretch))
            _record(out.figures[place, task], b * proof.stretch, proof)
            for t in range(batch.tested_starts[task], batch.tested_starts[task + 1]):
                out.scores[place, t] = dot(w, points[batch.tested[t]]) + b


@compiled
def _paying(weights: Floats) -> Ints:
    used, count = np.empty(len(weights), np.int64), 0
    for t in range(len(weights)):
        used[count] = t
        count += weights[t] > 0
    return used[:count]


@compiled
def _signed_columns(points: Floats, centre: Floats, rows: Ints, signs: Floats, used: Ints) -> Floats:
    columns = np.empty((len(centre) + 1, len(used)))
    for t in range(len(used)):
        point, sign = points[rows[used[t]]], signs[used[t]]
        for j in range(len(centre)):
            columns[j, t] = sign * (point[j] - centre[j])
        columns[-1, t] = sign
    return columns


@in_place
def _record(figures: Floats, b: float, proof: Proof) -> None:
    figures[0], figures[1], figures[2], figures[3] = b, proof.norm_squared, proof.primal, proof.dual
    figures[4] = 1.0 if proof.converged else 0.0
