"""The convex objective, min ½‖w‖² + C·Σ max(0, 1 − αAᵢ − (1 − α)Bᵢ), and its automatic α."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.core.boundaries import Plane
from engine.core.findings import Finding, Remedy
from engine.core.monitor import Monitor
from engine.core.parameters import Settings
from engine.core.results import RowDetails
from engine.models.convex import convex_outcome, is_flat
from engine.models.shuffle import content_order, deal_folds
from engine.models.spec import Outcome, PairProblem
from engine.solvers.linear import LinearSolver

ALPHAS = (0.0, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8)
_FOLDS = 5
_ALLOWED_LOSS = 0.005
_ROWS_PER_CLASS = 1500
_PAIRS = 10


def robust_solver(problem: PairProblem, alpha: float) -> LinearSolver:
    cells = problem.cells
    return LinearSolver(cells.mode, problem.signs, None if cells.is_crisp or alpha == 0 else cells.cut(alpha))


def fit_robust(problem: PairProblem, settings: Settings, monitor: Monitor) -> Outcome:
    solution = robust_solver(problem, settings["alpha"]).solve(settings["C"] * problem.weights, monitor)
    outcome = convex_outcome(solution, problem, settings, RowDetails())
    plane, cells = outcome.boundary, problem.cells
    if (
        not isinstance(plane, Plane)
        or cells.is_crisp
        or settings["alpha"] == 0
        or (cells.high - cells.low).dot(np.abs(plane.w)).any()
    ):
        return outcome
    text = (
        f"At training α = {settings['alpha']:g} the plane uses only features that have no uncertainty, "
        "so no sample can be undecided. At α = 0 it uses the others too."
    )
    finding = Finding("only_crisp", text, (Remedy("Use α = 0", {"alpha": 0.0}),), warning=True)
    return replace(outcome, findings=(finding,))


def choose_alpha(
    problems: Sequence[PairProblem], settings: Settings, monitor: Monitor
) -> tuple[float, tuple[Finding, ...]]:
    """The largest of `ALPHAS` whose cross-validated balanced accuracy is near the best."""
    picks = np.unique(np.linspace(0, len(problems) - 1, _PAIRS).astype(int))
    tried = [problem for problem in (problems[pick] for pick in picks) if not problem.cells.is_crisp]
    if not tried:
        return 0.0, ()
    parts = [monitor.part(i / len(tried), (i + 1) / len(tried)) for i in range(len(tried))]
    scores = np.array([_scores(problem, settings, part) for problem, part in zip(tried, parts, strict=True)])
    scores = scores[~np.isnan(scores[:, 0])]
    if not len(scores):
        return 0.0, (Finding("auto_alpha", "Training α = 0: cross-validation found no reason to raise it."),)
    mean = scores.mean(axis=0)
    chosen = np.flatnonzero(mean >= np.nanmax(mean) - _ALLOWED_LOSS)[-1]
    text = (
        f"Training α = {ALPHAS[chosen]:g} was chosen automatically: the largest whose cross-validated "
        "balanced accuracy is within half a point of the best."
    )
    return ALPHAS[chosen], (Finding("auto_alpha", text),)


def _scores(problem: PairProblem, settings: Settings, monitor: Monitor) -> list[float]:
    """Balanced accuracy at each α. NaN from the first α at which some fold has no plane."""
    sample = _subsample(problem, settings["seed"])
    signs = sample.signs
    folds = deal_folds(signs, np.arange(len(signs)), _FOLDS)
    scores = [np.nan] * len(ALPHAS)
    if (folds < 0).any():
        return scores
    for index, alpha in enumerate(ALPHAS):
        solver, right = robust_solver(sample, alpha), np.zeros(len(signs))
        for fold in np.unique(folds):
            monitor.report((index + fold / _FOLDS) / len(ALPHAS), "Choosing α")
            held = folds == fold
            solution = solver.solve(settings["C"] * sample.weights * ~held, monitor.quiet())
            if is_flat(solution, sample):
                return scores
            right[held] = solution.boundary.values(sample.cells.mode[held]) * signs[held] > 0
        scores[index] = (right[signs > 0].mean() + right[signs < 0].mean()) / 2
    return scores


def _subsample(problem: PairProblem, seed: int) -> PairProblem:
    """Shuffled rows, a bounded number per class, weighted so that each class costs what it did."""
    order = content_order(problem, seed)
    rows, weights = [], []
    for sign in (1, -1):
        own = order[problem.signs[order] == sign]
        rows.append(own[:_ROWS_PER_CLASS])
        weights.append(problem.weights[rows[-1]] * len(own) / len(rows[-1]))
    kept = np.concatenate(rows)
    return replace(
        problem,
        cells=problem.cells[kept],
        signs=problem.signs[kept],
        weights=np.concatenate(weights),
        degrees=None,
    )
