"""The convex objective, min ½‖w‖² + C·Σ max(0, 1 − αAᵢ − (1 − α)Bᵢ), and its automatic α."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.core.arrays import Floats
from engine.core.boundaries import Plane
from engine.core.findings import Finding, Remedy, Status
from engine.core.folds import deal_folds, family_counts
from engine.core.kernels import Kernel
from engine.core.monitor import Monitor
from engine.core.parameters import Settings
from engine.core.results import RowDetails
from engine.models.comparing import is_clear_gain
from engine.models.convex import convex_outcome, is_flat
from engine.models.spec import Outcome, PairProblem
from engine.solvers.solution import Solver
from engine.solvers.svm import box_solver, svm_solver

ALPHAS = (0.0, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8)
_TRIED = (0.0, 0.1, 0.4, 0.8)
_CLEAR = 2.5  # standard errors, since the best of several is taken
_ROWS_PER_CLASS = 1500
_PAIRS = 10


def robust_solver(problem: PairProblem, alpha: float) -> Solver:
    cells = problem.cells
    if cells.is_crisp or alpha == 0:
        return svm_solver(cells.mode, problem.signs, Kernel())
    return box_solver(cells.mode, problem.signs, cells.cut(alpha))


def fit_robust(problem: PairProblem, settings: Settings, monitor: Monitor) -> Outcome:
    alpha, cells = settings["alpha"], problem.cells
    solution = robust_solver(problem, alpha).solve(settings["C"] * problem.weights, monitor)
    outcome = convex_outcome(solution, problem.signs, settings, RowDetails())
    if cells.is_crisp or alpha == 0:
        return outcome
    if outcome.status is Status.NO_PLANE:
        finding = outcome.findings[0]
        text = f"{finding.text} At α = {alpha:g} the samples' uncertainty is part of the cause."
        remedies = (Remedy("Choose a lower α automatically", {"alpha": "auto"}), *finding.remedies)
        return replace(outcome, findings=(replace(finding, text=text, remedies=remedies),))
    plane = outcome.boundary
    if not isinstance(plane, Plane) or (cells.high - cells.low).dot(np.abs(plane.w)).any():
        return outcome
    text = (
        f"With this much uncertainty used (α = {alpha:g}), the plane leaves out every feature that has any. "
        "With none, it uses them too."
    )
    remedy = Remedy("Use no uncertainty in training", {"alpha": 0.0})
    return replace(outcome, findings=(Finding("only_crisp", text, (remedy,), warning=True),))


def choose_alpha(
    problems: Sequence[PairProblem], settings: Settings, monitor: Monitor
) -> tuple[float, tuple[Finding, ...]]:
    """0, unless another α clearly gains in cross-validated balanced accuracy."""
    picks = np.unique(np.linspace(0, len(problems) - 1, min(_PAIRS, len(problems))).astype(int))
    uncertain = [problem for problem in (problems[pick] for pick in picks) if not problem.cells.is_crisp]
    if not uncertain:
        return 0.0, ()
    samples = [_subsample(problem) for problem in uncertain]
    samples = [each for each in samples if family_counts(each.labels, each.families(), 2).min() > 1]
    chosen = 0.0
    if samples:
        right = np.hstack(
            [_right(each, settings, monitor.share(i, len(samples))) for i, each in enumerate(samples)]
        )
        weights = np.concatenate([1 / np.bincount(each.labels)[each.labels] for each in samples])
        best = int(np.nan_to_num(right @ weights, nan=-1).argmax())
        if best and is_clear_gain(right[best] - right[0], weights, _CLEAR):
            chosen = _TRIED[best]
    reason = (
        "it clearly gains in cross-validation" if chosen else "more does not clearly gain in cross-validation"
    )
    return chosen, (
        Finding("auto_alpha", f"Uncertainty used in training (α): {chosen:g}, because {reason}."),
    )


def _right(problem: PairProblem, settings: Settings, monitor: Monitor) -> Floats:
    """(α, rows): 1 where the held-out lean is right. NaN from the first α at which some fold has no plane."""
    signs, folds = problem.signs, deal_folds(problem.labels, problem.families())
    right = np.full((len(_TRIED), len(signs)), np.nan)
    for index, alpha in enumerate(_TRIED):
        solver, scores = robust_solver(problem, alpha), np.zeros(len(signs))
        for fold in range(folds.max() + 1):
            monitor.report((index + fold / (folds.max() + 1)) / len(_TRIED), "Choosing α")
            held = folds == fold
            if len(np.unique(signs[~held])) < 2:
                continue
            solution = solver.solve(settings["C"] * problem.weights * ~held, monitor.quiet())
            if is_flat(solution, signs):
                return right
            scores[held] = solution.boundary.values(problem.cells.mode[held])
        right[index] = scores * signs > 0
    return right


def _subsample(problem: PairProblem) -> PairProblem:
    """Shuffled rows, a bounded number per class, weighted so that each class costs what it did."""
    order = np.argsort(problem.families(), kind="stable")
    by_class = [order[problem.signs[order] == sign] for sign in (1, -1)]
    kept = [rows[:_ROWS_PER_CLASS] for rows in by_class]
    sample = problem.take(np.concatenate(kept))
    factors = np.repeat(
        [len(rows) / len(some) for rows, some in zip(by_class, kept, strict=True)], list(map(len, kept))
    )
    return replace(sample, weights=sample.weights * factors)
