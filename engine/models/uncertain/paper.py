"""The paper's `hard` and `soft` objectives: checks first, then the swarm, then refinement."""

import math

import numpy as np

from engine.core.arrays import Floats
from engine.core.dataset import counted
from engine.core.findings import Finding, Remedy, Status
from engine.core.monitor import Monitor
from engine.core.parameters import Settings
from engine.core.results import RowDetails
from engine.core.triangles import belief
from engine.models.convex import is_flat, no_plane
from engine.models.spec import Outcome, PairProblem
from engine.models.uncertain.fitness import Landscape
from engine.models.uncertain.robust import robust_solver
from engine.models.uncertain.search import Arena, judge, run_swarm
from engine.solvers.feasibility import largest_alpha, separate
from engine.solvers.refine import refine
from engine.solvers.swarm import unit_normals

_HARD_PENALTY = 10.0
_HARD_COST = 1e6
_CLEARANCE = 1e-9
_TOUCHING = 1e-6
_ROBUST = Remedy("Use the robust objective", {"objective": "robust"})


def fit_paper(problem: PairProblem, settings: Settings, monitor: Monitor) -> Outcome:
    arena = Arena(problem)
    inner, alpha = arena.problem, settings["alpha"]
    hard, published = settings["objective"] == "hard", settings["fitness"] == "published"
    if not len(arena.kept):
        return no_plane(problem.signs, settings)
    feasible = None
    if hard and not published:
        feasible = separate(inner.cells, inner.signs, alpha, monitor.part(0, 0.1)).plane
        if feasible is None:
            return _infeasible(inner, alpha, monitor)
    if not hard and (refusal := _unbounded(problem, settings["C"])):
        return refusal
    penalties = np.full(len(inner.signs), _HARD_PENALTY) if hard else settings["C"] * inner.weights
    landscape = Landscape(inner.cells, inner.signs, alpha, penalties)
    plane, search = run_swarm(arena, landscape, settings, monitor.part(0.1, 0.7))
    findings: tuple[Finding, ...] = ()
    if not published:
        plane, findings = _improve(arena, landscape, plane, feasible, settings, monitor.part(0.7, 1))
    required, distances = landscape.required(plane), landscape.distances(plane)
    fitness = float(judge(landscape.measure(plane[None], monitor, squares=True), settings)[0][0]) * arena.unit
    if published:
        findings = (_broken(required),)
    details = RowDetails(
        margins=required * arena.unit,
        slack=np.where(required < -_CLEARANCE, -required * arena.unit, 0),
        support=(required < _TOUCHING) | (distances < distances.min() + _TOUCHING),
    )
    return Outcome(
        Status.OK,
        arena.outside(plane),
        objective=fitness if published else -fitness,
        norm_squared=1.0,
        margin_level=float(distances.min()) * arena.unit,
        details=details,
        search=search,
        findings=findings,
    )


def _improve(
    arena: Arena,
    landscape: Landscape,
    found: Floats,
    feasible: Floats | None,
    settings: Settings,
    monitor: Monitor,
) -> tuple[Floats, tuple[Finding, ...]]:
    """The better of the refined swarm best and the refined convex start."""
    inner, hard = arena.problem, feasible is not None
    costs = np.full(len(inner.signs), _HARD_COST) if hard else settings["C"] * inner.weights
    solution = robust_solver(inner, settings["alpha"]).solve(costs, monitor.part(0, 0.2))
    boundary = solution.boundary
    flat = is_flat(solution, inner.signs)
    convex = found if flat else unit_normals(np.append(boundary.slopes(inner.cells.mode[:1])[0], boundary.b))
    steps, clearance = 300 + 40 * min(len(found), 60), _CLEARANCE * hard
    candidates = [
        unit_normals(refine(lambda plane: landscape.cost(plane, clearance), start, steps, part))
        for start, part in ((found, monitor.part(0.2, 0.6)), (convex, monitor.part(0.6, 1)))
    ]
    if feasible is not None:
        safe = convex if landscape.required(convex).min() > 0 else unit_normals(feasible)
        candidates = [_made_feasible(landscape, plane, safe) for plane in candidates]
    swarm_cost, convex_cost = (landscape.cost(plane, 0)[0] for plane in candidates)
    convex_won = convex_cost < swarm_cost - 1e-9 * (1 + abs(swarm_cost))
    plane = candidates[convex_won]
    origin = "convex start, which beat the swarm's best" if convex_won else "swarm's best"
    findings = (
        Finding("convex_start" if convex_won else "swarm_best", f"The plane is the refined {origin}."),
    )
    return plane, (
        findings if hard else _degenerate(inner, plane, None if flat else convex, settings) + findings
    )


def _made_feasible(landscape: Landscape, plane: Floats, safe: Floats) -> Floats:
    """Move toward a feasible plane just far enough. The constraints are concave, so a blend keeps them."""
    here, there = landscape.required(plane), landscape.required(safe)
    broken = here < 0
    share = min(1.0, 1.000001 * (here[broken] / (here - there)[broken]).max(initial=0))
    return unit_normals(plane + share * (safe - plane))


def _degenerate(
    problem: PairProblem, plane: Floats, robust: Floats | None, settings: Settings
) -> tuple[Finding, ...]:
    def decided(each: Floats) -> int:
        beliefs = belief(problem.cells.scores(each[:-1], each[-1]).oriented(problem.signs))
        return int((beliefs >= max(settings["alpha"], 0.01) - 1e-6).sum())

    ours, theirs = decided(plane), 0 if robust is None else decided(robust)
    if ours >= 0.8 * theirs:
        return ()
    text = (
        f"This plane decides only {counted(ours, 'training sample')} correctly, and the robust one {theirs:,}. "
        "The soft objective prefers a direction in which the samples hardly vary: every error is small there."
    )
    return (Finding("degenerate", text, (_ROBUST,), warning=True),)


def _broken(required: Floats) -> Finding:
    rows = tuple(np.flatnonzero(required < 0).tolist())
    text = f"The published fitness, unrefined, breaks {len(rows):,} of {len(required):,} constraints."
    return Finding("broken_constraints", text, rows=rows, warning=bool(rows))


def _infeasible(problem: PairProblem, alpha: float, monitor: Monitor) -> Outcome:
    limit, rows = largest_alpha(problem.cells, problem.signs, alpha, monitor)
    remedies: tuple[Remedy, ...] = (Remedy("Use the soft objective", {"objective": "soft"}),)
    text = f"No plane has every sample on its own side with belief α = {alpha:g}. "
    if limit is None:
        text += "The classes overlap even at their most likely values, so no α is feasible."
        overlap = robust_solver(problem, 0).solve(problem.weights, monitor.quiet())
        rows = np.flatnonzero(overlap.margins <= 0)
    else:
        usable = math.floor(limit * 1e4 - 1e-3) / 1e4 if limit > 1e-4 else 0.0
        text += f"The largest feasible α is {usable:g}."
        remedies = (Remedy(f"Use α = {usable:g}", {"alpha": usable}), *remedies)
    finding = Finding("infeasible", text, remedies, tuple(rows.tolist()), warning=True)
    return Outcome(Status.INFEASIBLE, max_alpha=limit, findings=(finding,))


def _unbounded(problem: PairProblem, cost: float) -> Outcome | None:
    smaller = min(problem.weights[problem.signs > 0].sum(), problem.weights[problem.signs < 0].sum())
    if cost * smaller > 1 + 1e-12:
        return None
    text = (
        f"The soft objective has no best plane at C = {cost:g}: moving the plane away from all the samples "
        f"gains as much as it costs, or more. C must be above {1 / smaller:.4g}."
    )
    enough = max(1.0, float(f"{2 / smaller:.2g}"))
    remedies = (Remedy(f"Use C = {enough:g}", {"C": enough}), _ROBUST)
    return Outcome(Status.UNBOUNDED, findings=(Finding("unbounded", text, remedies, warning=True),))
