"""The uncertain-set SVM on triangular features."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from engine.core.findings import Finding
from engine.core.monitor import Monitor
from engine.core.parameters import AUTO, Parameter, Settings
from engine.models.settings import COST, SHARED, tuning_costs
from engine.models.spec import USUAL_ALPHA, Model, Outcome, PairProblem
from engine.models.uncertain.robust import ALPHAS, choose_alpha, fit_robust


def _searches(settings: Settings) -> bool:
    return bool(settings["objective"] != "robust")


def _load(settings: Settings) -> None:
    if _searches(settings):
        import engine.models.uncertain.paper  # noqa: F401


def _fit(problem: PairProblem, settings: Settings, monitor: Monitor) -> Outcome:
    if not _searches(settings):
        return fit_robust(problem, settings, monitor)
    from engine.models.uncertain.paper import fit_paper  # pyswarms is slow to load

    return fit_paper(problem, settings, monitor)


def _settle(
    problems: Sequence[PairProblem], settings: Settings, monitor: Monitor
) -> tuple[Settings, tuple[Finding, ...]]:
    if settings["alpha"] != AUTO:
        return settings, ()
    if _searches(settings):
        return {**settings, "alpha": USUAL_ALPHA}, ()
    alpha, findings = choose_alpha(problems, settings, monitor)
    return {**settings, "alpha": alpha}, findings


def _axes(settings: Settings) -> dict[str, Sequence[Any]]:
    costs = {} if settings["objective"] == "hard" else {"C": tuning_costs(settings)}
    return {**costs, "alpha": ALPHAS[::-1]}


_PARAMETERS = (
    Parameter(
        "objective",
        "Objective",
        "Robust is exact and the best first choice. Hard and soft are the paper's, found by a particle swarm.",
        "robust",
        {"robust": "Robust (exact)", "hard": "Hard (swarm)", "soft": "Soft (swarm)"},
    ),
    Parameter(
        "alpha",
        "Belief degree α",
        "How much of each sample's uncertainty must lie on the right side in training: 0 none, 1 all. "
        "Auto is cross-validated for the robust objective, and 0.8 for the others.",
        AUTO,
    ),
    replace(COST, applies=lambda settings: settings["objective"] != "hard"),
    Parameter(
        "fitness",
        "Fitness",
        "Published is the paper's own penalised fitness, unrefined. It may break constraints.",
        "exact",
        {"exact": "Exact, refined", "published": "As published"},
        advanced=True,
        applies=_searches,
    ),
    Parameter(
        "particles",
        "Particles",
        "How many planes search at once.",
        40,
        low=2,
        high=1000,
        whole=True,
        advanced=True,
        applies=_searches,
    ),
    Parameter(
        "iterations",
        "Iterations",
        "How many steps the swarm takes.",
        200,
        low=1,
        high=5000,
        whole=True,
        advanced=True,
        applies=_searches,
    ),
    Parameter(
        "max_speed",
        "Top speed",
        "The longest step of a particle, in spreads of the data.",
        0.5,
        low=0.001,
        high=100,
        advanced=True,
        applies=_searches,
    ),
)

UNCERTAIN = Model(
    "uncertain",
    "Uncertain SVM",
    "Trains on each measurement's whole triangle: low, most likely and high.",
    _PARAMETERS + SHARED,
    _fit,
    sees_triangles=True,
    settle=_settle,
    verdict_alpha=lambda given: USUAL_ALPHA if given["alpha"] in (AUTO, 0) else given["alpha"],
    axes=_axes,
    load=_load,
)
