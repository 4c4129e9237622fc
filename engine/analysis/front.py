"""Tracing the Pareto front to a certified gap.

F(C) = min ½‖w‖² + C·error is concave in C. Each solution is a line that bounds it from above, and
the chord between the dual values at two solved costs bounds it from below. Between neighbours the
two are furthest apart where the neighbours' lines cross, and that is where to solve next.
"""

import time
from dataclasses import replace
from itertools import pairwise
from queue import Empty, SimpleQueue

import numpy as np

from engine.core.errors import InputError
from engine.core.front import Front, FrontPoint
from engine.core.monitor import SILENT, Monitor
from engine.core.results import Request, Result
from engine.core.threads import single_blas, spread
from engine.models.assessing import assess
from engine.models.convex import is_flat, solver_for, weighted_outcome
from engine.models.deciding import decision_of
from engine.models.pairwise import Training
from engine.models.registry import changed_settings, model_named, needs_chances
from engine.models.settings import kernel_of
from engine.models.spec import Weighted, Weighting
from engine.models.training import calibrate
from engine.solvers.solution import Solution, Solver

SPAN = (1e-3, 1e3)
GAP = 1e-3
_SOLVE_GAP = 2.5e-4
_MAX_SOLVES = 1000


def trace_front(
    training: Training, pair: int = 0, span: tuple[float, float] = SPAN, monitor: Monitor = SILENT
) -> Front:
    """The front so far is shown through the monitor as it fills in."""
    if not 1e-6 <= span[0] < span[1] <= 1e6:
        raise InputError("The front's range of C must rise, and lie within 0.000001 to 1,000,000.")
    with single_blas():
        return _Tracer(training, pair, span, monitor).trace()


def same_front(then: Request, now: Request) -> bool:
    """Whether the two requests differ only in where they lie on one front."""
    model = model_named(now.model)
    slides = set() if model.slides is None else model.slides(model.complete(now.settings))
    return changed_settings(then, now) <= slides | {"confidence"}


def front_svm(training: Training) -> Weighted:
    weighted = training.model.as_svm(training.settings)
    if weighted is None or not training.model.has_front:
        raise InputError(f"The {training.model.title} has no Pareto front.")
    return weighted


class _Tracer:
    def __init__(self, training: Training, pair: int, span: tuple[float, float], monitor: Monitor) -> None:
        self._started = time.perf_counter()
        self._settings, self._problem, self._monitor = training.settings, training[pair], monitor
        weighting = front_svm(training).weigh(self._problem, self._settings, monitor.part(0, 0.05))
        keys = training.dataset.keys[np.isin(training.dataset.labels, training.pairs[pair])]
        self._empty = Front(
            training.request, pair, span, keys, weighting.weights, weighting.details, (), np.inf, 0
        )
        self._linear = kernel_of(self._settings).is_linear
        self._idle: SimpleQueue[Solver] = SimpleQueue()
        self._gaps: dict[tuple[float, float], tuple[float, float]] = {}
        self._solved: dict[float, tuple[FrontPoint, float]] = {}

    def trace(self) -> Front:
        low, high = self._empty.span
        ladder = np.geomspace(low, high, 2 + int(2 * np.log10(high / low) - 1e-9)).tolist()
        for rung, cost in enumerate(ladder):
            self._solve((cost, ladder[rung - 1 : rung] if rung else []))
            self._show(0.3 * rung / len(ladder))
        while len(self._solved) < _MAX_SOLVES and (
            wide := [each for each in self._intervals() if each[0] > GAP]
        ):
            wide = sorted(wide, reverse=True)[:8]
            spread(
                self._solve,
                [(cost, ends) for _, cost, ends in wide],
                not self._linear or len(self._empty.keys) > 20_000,
            )
            self._show(0.3 + 0.7 * (GAP / wide[0][0]) ** 0.5)
        return self._front()

    def _solve(self, task: tuple[float, list[float]]) -> None:
        cost, neighbours = task
        try:
            solver = self._idle.get_nowait()
        except Empty:
            solver = solver_for(self._problem, self._settings)
        weights, signs = self._empty.weights, self._problem.signs
        near = [_solution(self._solved[each][0], weights, None) for each in neighbours]
        found = solver.solve(cost * weights, self._monitor.quiet(), near, _SOLVE_GAP)
        self._idle.put(solver)
        if found.primal - found.dual > GAP / 2 * found.primal:
            raise InputError(
                f"The solver cannot reach the optimum at C = {cost:.3g}. "
                "Standardise the features, or narrow the front's range."
            )
        support = found.multipliers > 0
        free = np.flatnonzero(support & (found.multipliers < found.costs))
        point = FrontPoint(
            cost,
            0.0 if is_flat(found, signs) else found.norm_squared,
            float(weights @ np.maximum(1 - found.margins, 0)),
            (int((support & (signs > 0)).sum()), int((support & (signs < 0)).sum())),
            found.boundary,
            np.packbits(support),
            free,
            found.multipliers[free],
            None if self._linear else found.margins,
        )
        self._solved[cost] = point, found.dual

    def _intervals(self) -> list[tuple[float, float, list[float]]]:
        """For each two neighbours: their largest relative gap, the cost at which to split, and their costs."""
        for ends in pairwise(sorted(self._solved)):
            if ends not in self._gaps:
                self._gaps[ends] = _gap_between(*(self._solved[end] for end in ends))
        return [(*self._gaps[ends], list(ends)) for ends in pairwise(sorted(self._solved))]

    def _front(self) -> Front:
        """Leaves out each point that another equals or beats on both objectives."""
        points: list[FrontPoint] = []
        for point in sorted(
            (point for point, _ in self._solved.values()),
            key=lambda each: (float(f"{each.norm_squared:.8g}"), each.cost),
        ):
            # The last term is what the point could gain at the highest cost, beside the objective.
            if not points or (points[-1].error - point.error) > 1e-8 * (
                point.error + point.norm_squared / self._empty.span[1]
            ):
                points.append(point)
        gap = max((gap for gap, _, _ in self._intervals()), default=np.inf)
        seconds = time.perf_counter() - self._started
        return replace(
            self._empty,
            points=tuple(sorted(points, key=lambda each: each.cost)),
            gap=gap + 2e-8,
            seconds=seconds,
        )

    def _show(self, fraction: float) -> None:
        self._monitor.report(fraction, "Tracing the front")
        self._monitor.show(self._front())


def _gap_between(lower: tuple[FrontPoint, float], upper: tuple[FrontPoint, float]) -> tuple[float, float]:
    """For two points with their dual values: the largest relative gap between them, and where to split."""
    (a, bound_a), (b, bound_b) = lower, upper
    crossing = (b.norm_squared - a.norm_squared) / 2 / (a.error - b.error) if a.error != b.error else a.cost

    def gap(cost: float) -> float:
        chord = bound_a + (bound_b - bound_a) * (cost - a.cost) / (b.cost - a.cost)
        return min(point.norm_squared / 2 + cost * point.error for point in (a, b)) / chord - 1

    split = min(max(crossing, a.cost**0.8 * b.cost**0.2), a.cost**0.2 * b.cost**0.8)
    return max(map(gap, (a.cost, min(max(crossing, a.cost), b.cost), b.cost))), split


def _solution(point: FrontPoint, weights: np.ndarray, margins: np.ndarray | None) -> Solution:
    costs = point.cost * weights
    multipliers = costs * np.unpackbits(point.support_bits, count=len(costs))
    multipliers[point.free_rows] = point.free_multipliers
    value = point.norm_squared / 2 + point.cost * point.error
    known = next(each for each in (point.margins, margins, costs[:0]) if each is not None)
    return Solution(point.boundary, multipliers, costs, known, point.norm_squared, value, value, value, True)


def result_at(training: Training, front: Front, place: int, monitor: Monitor = SILENT) -> Result:
    """A listed point as a two-class result, with no new solve and no chances. `training` is the front's own."""
    point, weighted = front.points[place], front_svm(training)
    pair = training.narrowed(front.pair).under(weighted.at_cost(point.cost))
    problem = pair[0]
    margins = problem.signs * point.boundary.values(problem.cells.mode) if point.margins is None else None
    solution = _solution(point, front.weights, margins)
    outcome = weighted_outcome(
        weighted, Weighting(front.weights, front.details), solution, problem.signs, pair.settings
    )
    return as_preview(pair.result([outcome]), monitor)


def as_preview(result: Result, monitor: Monitor = SILENT) -> Result:
    """With leans and belief at once. It decides by belief alone until `with_chances` has run."""
    fitted = replace(result.fitted, decision=replace(result.decision, confidence=0.0))
    return assess(replace(result, fitted=fitted), monitor)


def with_chances(training: Training, front: Front, preview: Result, monitor: Monitor = SILENT) -> Result:
    """A previewed point of the front, with the chances that its settings ask for."""
    if not needs_chances(preview.request):
        return preview
    pair = training.narrowed(front.pair).under(preview.settings)
    fitted = replace(preview.fitted, decision=decision_of(preview.request))
    calibrated = calibrate(pair, replace(preview, fitted=fitted), monitor.part(0, 0.9))
    return assess(calibrated, monitor.part(0.9, 1))
