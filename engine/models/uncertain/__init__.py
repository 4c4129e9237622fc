"""The uncertain-set SVM on triangular features."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from engine.core.findings import Finding
from engine.core.monitor import Monitor
from engine.core.parameters import AUTO, Parameter, Settings
from engine.models.settings import COST, KERNEL, SHARED, overridden, tuning_costs, weighted_axes
from engine.models.spec import Model, Outcome, PairProblem, Weighted, Weighting
from engine.models.uncertain.robust import ALPHAS, choose_alpha, fit_robust
from engine.preparation.settings import ESTIMATE

_PAPER_ALPHA = 0.8
_BY_BOUNDARY = "usual"
_ORDINARY = Weighted(lambda problem, _settings, _monitor: Weighting(problem.weights))


def _is_straight(settings: Settings) -> bool:
    return bool(settings["kernel"] == "linear")


def _searches(settings: Settings) -> bool:
    return _is_straight(settings) and settings["objective"] != "robust"


def _pays_for_errors(settings: Settings) -> bool:
    return not _searches(settings) or settings["objective"] != "hard"


def _load(settings: Settings) -> None:
    if _searches(settings):
        import engine.models.uncertain.paper  # noqa: F401


def _as_svm(settings: Settings) -> Weighted | None:
    """A curve is fitted to the best estimates. So is the robust plane at α = 0."""
    if not _is_straight(settings) or (not _searches(settings) and settings["alpha"] == 0):
        return _ORDINARY
    return None


def _fit(problem: PairProblem, settings: Settings, monitor: Monitor) -> Outcome:
    if not _searches(settings):
        return fit_robust(problem, settings, monitor)
    from engine.models.uncertain.paper import fit_paper  # pyswarms is slow to load

    return fit_paper(problem, settings, monitor)


def _resolve(settings: Settings) -> Settings:
    resolved = dict(settings)
    if settings["estimate"] == _BY_BOUNDARY:
        resolved["estimate"] = "blanks" if _is_straight(settings) else AUTO
    if settings["alpha"] == AUTO and _searches(settings):
        resolved["alpha"] = _PAPER_ALPHA
    elif settings["alpha"] == AUTO and not _is_straight(settings):
        resolved["alpha"] = 0.0
    return resolved


def _choose(
    problems: Sequence[PairProblem], settings: Settings, monitor: Monitor
) -> tuple[Settings, tuple[Finding, ...]]:
    if not _is_straight(settings) and (settings["objective"] != "robust" or settings["alpha"] > 0):
        text = (
            "A curved boundary is fitted to the best estimates. The objective and the training α are for planes, "
            "so here α only sets the belief that a verdict needs."
        )
        return settings, (Finding("curved_on_estimates", text),)
    if settings["alpha"] != AUTO:
        return settings, ()
    alpha, findings = choose_alpha(problems, settings, monitor)
    return {**settings, "alpha": alpha}, findings


def _axes(settings: Settings, crisp: bool) -> dict[str, Sequence[Any]]:
    costs = {"C": tuning_costs(settings)} if _pays_for_errors(settings) else {}
    if not _is_straight(settings):
        return {**costs, **weighted_axes(settings)}
    return {**costs, "alpha": [0.0] if crisp else ALPHAS}


_PARAMETERS = (
    Parameter(
        "objective",
        "Objective",
        "Robust is exact and the best first choice. Hard and soft are the paper's, found by a particle swarm.",
        "robust",
        {"robust": "Robust (exact)", "hard": "Hard (swarm)", "soft": "Soft (swarm)"},
        applies=_is_straight,
    ),
    Parameter(
        "alpha",
        "Uncertainty used",
        "How much of each sample's uncertainty must lie on the right side in training: 0 none, 1 all "
        "(belief degree α). Auto is 0 unless more clearly gains, and 0.8 for the swarm.",
        AUTO,
        applies=_is_straight,
    ),
    replace(COST, applies=_pays_for_errors),
    *KERNEL,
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

_SHARED = overridden(
    SHARED,
    class_weight={"applies": _pays_for_errors},
    estimate={
        "default": _BY_BOUNDARY,
        "choices": {_BY_BOUNDARY: "To suit the boundary", **(ESTIMATE.choices or {})},
    },
)

UNCERTAIN = Model(
    "uncertain",
    "Uncertain SVM",
    "Trains on each measurement's whole triangle: low, most likely and high.",
    _PARAMETERS + _SHARED,
    _fit,
    as_svm=_as_svm,
    sees_triangles=True,
    resolve=_resolve,
    choose=_choose,
    load=_load,
    training_alpha=lambda given: 0.0 if given["alpha"] == AUTO else given["alpha"],
    axes=_axes,
)
