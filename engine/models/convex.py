"""What the convex models share: turning a solver's solution into an outcome."""

from dataclasses import replace

import numpy as np

from engine.core.arrays import Floats
from engine.core.boundaries import Plane
from engine.core.findings import Finding, Remedy, Status
from engine.core.parameters import Settings
from engine.core.results import RowDetails
from engine.models.settings import kernel_of
from engine.models.spec import Outcome, PairProblem, Weighted, Weighting
from engine.solvers.solution import Solution, Solver
from engine.solvers.svm import svm_solver

STANDARDISE = Remedy("Standardise the features", {"scale": "standard"})


def solver_for(problem: PairProblem, settings: Settings) -> Solver:
    return svm_solver(problem.cells.mode, problem.signs, kernel_of(settings))


def weighted_outcome(
    weighted: Weighted, weighting: Weighting, solution: Solution, signs: Floats, settings: Settings
) -> Outcome:
    objective = solution.objective * weighted.objective_factor(settings)
    if (failure := _failure(solution, signs, settings)) is not None:
        findings = failure.findings + weighting.findings
        return replace(failure, objective=objective, guides=weighting.guides, findings=findings)
    return Outcome(
        Status.OK,
        solution.boundary,
        objective,
        solution.norm_squared,
        details=_with_solution(weighting.details, solution),
        guides=weighting.guides,
        findings=weighting.findings,
    )


def convex_outcome(solution: Solution, signs: Floats, settings: Settings, details: RowDetails) -> Outcome:
    if (failure := _failure(solution, signs, settings)) is not None:
        return failure
    details = _with_solution(details, solution)
    return Outcome(Status.OK, solution.boundary, solution.objective, solution.norm_squared, details=details)


def _failure(solution: Solution, signs: Floats, settings: Settings) -> Outcome | None:
    if not solution.converged:
        text = (
            "The solver could not reach the optimum. Very large numbers, or a very high C or γ, cause this."
        )
        finding = Finding("not_converged", text, _scaling_remedies(settings), warning=True)
        return Outcome(Status.NOT_CONVERGED, findings=(finding,))
    return no_plane(signs, settings, solution.objective) if is_flat(solution, signs) else None


def _with_solution(details: RowDetails, solution: Solution) -> RowDetails:
    slack = np.maximum(1 - solution.margins, 0)
    slack[solution.multipliers < solution.costs] = 0  # on the margin, whatever the rounding
    return RowDetails(
        margins=solution.margins,
        slack=slack,
        support=solution.multipliers > 0,
        multipliers=solution.multipliers,
        costs=solution.costs,
        memberships=details.memberships,
        suspects=details.suspects,
        columns=details.columns,
    )


def is_flat(solution: Solution, signs: Floats) -> bool:
    """Whether the optimum is w = 0, which pays 2 for each row of the class that costs less."""
    if solution.norm_squared > 1e-5 * solution.primal:
        return False
    if not isinstance(solution.boundary, Plane):
        return bool(np.ptp(solution.margins * signs) < 1e-12)
    flat = 2 * min(solution.costs[signs > 0].sum(), solution.costs[signs < 0].sum())
    return solution.primal >= flat * (1 - 1e-9)


def no_plane(signs: Floats, settings: Settings, objective: float | None = None) -> Outcome:
    text = "No boundary does better than calling every sample the larger class, so there are no verdicts."
    remedies = _scaling_remedies(settings) + remedies_for_one_class(settings, signs.sum() != 0)
    finding = Finding("no_plane", text, remedies, warning=True)
    return Outcome(Status.NO_PLANE, objective=objective, norm_squared=0.0, findings=(finding,))


def remedies_for_one_class(settings: Settings, unequal: bool = True) -> tuple[Remedy, ...]:
    remedies = []
    if settings["class_weight"] == "none" and unequal:
        remedies.append(Remedy("Balance the classes", {"class_weight": "balanced"}))
    if settings.get("kernel") == "linear":
        remedies.append(Remedy("Use a curved boundary", {"kernel": "rbf"}))
    return tuple(remedies)


def _scaling_remedies(settings: Settings) -> tuple[Remedy, ...]:
    return (STANDARDISE,) if settings["scale"] == "none" else ()
