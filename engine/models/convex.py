"""What the convex models share: turning a solver's solution into an outcome."""

from dataclasses import replace

import numpy as np

from engine.core.boundaries import Plane
from engine.core.findings import Finding, Remedy, Status
from engine.core.monitor import Monitor
from engine.core.parameters import Settings
from engine.core.results import RowDetails
from engine.models.settings import kernel_of
from engine.models.spec import Outcome, PairProblem, Weighted, Weighting
from engine.solvers.solution import Solution, Solver
from engine.solvers.svm import svm_solver

STANDARDISE = Remedy("Standardise the features", {"scale": "standard"})


def solver_for(problem: PairProblem, settings: Settings) -> Solver:
    return svm_solver(problem.cells.mode, problem.signs, kernel_of(settings))


def fit_weighted(weighted: Weighted, problem: PairProblem, settings: Settings, monitor: Monitor) -> Outcome:
    weighting = weighted.weigh(problem, settings, monitor.part(0, 0.4))
    costs = weighted.cost(settings) * weighting.weights
    solution = solver_for(problem, settings).solve(costs, monitor.part(0.4, 1))
    return weighted_outcome(weighted, weighting, solution, problem, settings)


def weighted_outcome(
    weighted: Weighted, weighting: Weighting, solution: Solution, problem: PairProblem, settings: Settings
) -> Outcome:
    outcome = convex_outcome(solution, problem, settings, weighting.details)
    return replace(
        outcome,
        objective=solution.objective * weighted.objective_factor(settings),
        guides=weighting.guides,
        findings=outcome.findings + weighting.findings,
    )


def convex_outcome(
    solution: Solution, problem: PairProblem, settings: Settings, details: RowDetails
) -> Outcome:
    unscaled = (STANDARDISE,) if settings["scale"] == "none" else ()
    if not solution.converged:
        text = (
            "The solver could not reach the optimum. Very large numbers, or a very high C or γ, cause this."
        )
        return Outcome(
            Status.NOT_CONVERGED, findings=(Finding("not_converged", text, unscaled, warning=True),)
        )
    if is_flat(solution, problem):
        return no_plane(problem, settings, unscaled, solution.objective)
    slack = np.where(solution.multipliers < solution.costs, 0, np.maximum(1 - solution.margins, 0))
    details = replace(
        details,
        margins=solution.margins,
        slack=np.where(solution.costs > 0, slack, np.maximum(1 - solution.margins, 0)),
        support=solution.multipliers > 0,
        multipliers=solution.multipliers,
        costs=solution.costs,
    )
    return Outcome(Status.OK, solution.boundary, solution.objective, solution.norm_squared, details=details)


def is_flat(solution: Solution, problem: PairProblem) -> bool:
    """Whether the optimum is w = 0, which pays 2 for each row of the class that costs less."""
    if not isinstance(solution.boundary, Plane):
        return bool(np.ptp(solution.margins * problem.signs) < 1e-12)
    flat = 2 * min(solution.costs[problem.signs > 0].sum(), solution.costs[problem.signs < 0].sum())
    return solution.primal >= flat * (1 - 1e-9)


def no_plane(
    problem: PairProblem,
    settings: Settings,
    remedies: tuple[Remedy, ...] = (),
    objective: float | None = None,
) -> Outcome:
    """The remedies that apply come after the given ones."""
    cause = "No boundary does better than calling every sample the larger class, so there are no verdicts."
    if settings.get("objective") == "robust" and settings["alpha"] > 0 and not problem.cells.is_crisp:
        cause += f" At α = {settings['alpha']:g} the samples' uncertainty is part of the cause."
        remedies += (Remedy("Choose a lower α automatically", {"alpha": "auto"}),)
    if settings["class_weight"] == "none" and problem.signs.sum() != 0:
        remedies += (Remedy("Balance the classes", {"class_weight": "balanced"}),)
    if settings.get("kernel", "linear") == "linear":
        remedies += (
            Remedy("Use a curved boundary", {"kernel": "rbf"}, None if "kernel" in settings else "fuzzy"),
        )
    finding = Finding("no_plane", cause, remedies, warning=True)
    return Outcome(Status.NO_PLANE, objective=objective, norm_squared=0.0, findings=(finding,))
