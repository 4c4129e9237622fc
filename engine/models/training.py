"""From a dataset and a request to a result: the path that every model and interface shares.

choose → prepare → fit the pairs → calibrate → assess
"""

import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from engine.core.choice import Choice
from engine.core.dataset import Dataset
from engine.core.findings import Finding, Remedy, Status
from engine.core.monitor import SILENT, Monitor
from engine.core.parameters import Settings
from engine.core.pieces import stoppable
from engine.core.results import Request, Result
from engine.core.threads import single_blas
from engine.models.assessing import assess, with_reach
from engine.models.automatic.search import search
from engine.models.calibrating import fit_calibration, fit_softmax
from engine.models.comparing import is_clear_gain
from engine.models.convex import remedies_for_one_class
from engine.models.deciding import decision_of, decision_settings
from engine.models.held_out import CrossFit, NoFoldsError
from engine.models.memory import require_room
from engine.models.pairwise import Training
from engine.models.registry import model_named, needs_chances
from engine.models.replicates import replicate_findings
from engine.models.unlikeness import fit_novelty
from engine.solvers.svm import load_solver

_FALLBACKS = 12
_LEANS_ALONE = Remedy("Use leans as verdicts", {"confidence": 0.0})


def train(
    dataset: Dataset, request: Request, monitor: Monitor = SILENT, choice: Choice | None = None
) -> Result:
    """The model, and what it says about the dataset's own rows."""
    result = fit(dataset, request, monitor.part(0, 0.9), choice)
    return stoppable(partial(assess, result), _work_shape(dataset), monitor.part(0.9, 1))


def fit(
    dataset: Dataset, request: Request, monitor: Monitor = SILENT, choice: Choice | None = None
) -> Result:
    """The model alone, with its chances if the request needs them.

    Given the `choice` that a stopped search had reached, Automatic trains that and searches no more.
    """
    return stoppable(partial(_timed_fit, dataset, request, choice), _work_shape(dataset), monitor)


def _work_shape(dataset: Dataset) -> tuple[int, int]:
    """Each row is in a pair with every other class."""
    return len(dataset) * max(len(dataset.classes) - 1, 1), len(dataset.features)


def _timed_fit(dataset: Dataset, request: Request, choice: Choice | None, monitor: Monitor) -> Result:
    load_code(request)
    require_room(dataset, request)
    started = time.perf_counter()
    with single_blas():
        if model_named(request.model).is_automatic:
            result = _fit_automatic(dataset, request, monitor, choice)
        else:
            result = _fit_named(dataset, request, monitor)
    return replace(result, request=request, seconds=time.perf_counter() - started)


def _fit_named(dataset: Dataset, request: Request, monitor: Monitor) -> Result:
    training = prepare(dataset, request, monitor.part(0, 0.1))
    if not needs_chances(request):
        result = training.run(monitor.part(0.1, 1))
    else:
        result = calibrate(training, training.run(monitor.part(0.1, 0.4)), monitor.part(0.4, 1))
    if found := _one_class(result) + replicate_findings(result.dataset):
        result = replace(result, findings=found + result.findings)
    return result


def _fit_automatic(dataset: Dataset, request: Request, monitor: Monitor, choice: Choice | None) -> Result:
    findings: tuple[Finding, ...] = ()
    if choice is None:
        choice, findings = search(dataset, request, monitor.part(0, 0.7))
    model = model_named(request.model)
    live = {name: value for name, value in request.settings.items() if not model.parameter(name).retrain}
    # Where nothing can be learnt, the winner may turn out to have no plane on all the rows.
    for place in list(dict.fromkeys([choice.winner, *range(len(choice.candidates))]))[:_FALLBACKS]:
        chosen = choice.candidates[place]
        named = replace(request, model=chosen.model, settings={**chosen.settings, **live})
        result = _fit_named(dataset, named, monitor.part(0.7, 1))
        if result.status is Status.OK:
            break
    if place != choice.winner:
        choice = replace(choice, winner=place, summary=f"{chosen.title} is the best that gives a boundary.")
    return replace(result, choice=choice, findings=result.findings + findings)


def load_code(request: Request) -> None:
    model = model_named(request.model)
    settings = model.complete(request.settings)
    model.load(settings)
    load_solver(settings.get("kernel", "linear"))


def prepare(dataset: Dataset, request: Request, monitor: Monitor = SILENT) -> Training:
    """Under `estimate=auto`, ordinary samples stay as they were measured unless estimating them clearly gains."""
    training = Training(dataset, request, monitor)
    if not training.chooses_estimates or training.samples.dataset.cells.is_crisp:
        return training
    estimated = Training(dataset, replace(request, settings={**request.settings, "estimate": "all"}), monitor)
    try:
        held = [
            CrossFit(each).scores(
                each.model.choose(each, each.settings, monitor.quiet())[0], monitor.share(place, 2)
            )
            for place, each in enumerate((training, estimated))
        ]
    except NoFoldsError:
        return training
    before, after = (fit_softmax(each).losses for each in held)
    return estimated if is_clear_gain(before - after, held[0].weights) else training


def calibrate(training: Training, result: Result, monitor: Monitor = SILENT) -> Result:
    """The training's own result, with chances and with what is unlike any class. It needs assessing again."""
    if result.status is not Status.OK:
        return result
    try:
        held = CrossFit(training).scores(training.settings, monitor.part(0, 0.9))
    except NoFoldsError as error:
        text = f"There are leans but no verdicts: the chances need cross-validation, and {error}."
        finding = Finding("no_chances", text, (_LEANS_ALONE,), warning=True)
        fitted = replace(result.fitted, novelty=fit_novelty(training, None, monitor))
        return replace(result, fitted=fitted, findings=(*result.findings, finding))
    calibration, samples = fit_calibration(held), training.samples.dataset
    lean = samples.labels.copy()
    lean[held.samples] = held.lean
    fitted = replace(result.fitted, calibration=calibration, novelty=fit_novelty(training, lean, monitor))
    findings = result.findings
    if not calibration.is_informative:
        text = (
            "On samples that it has not seen, this model does no better than the class shares alone, "
            "so it decides nothing. It needs more samples, or features that tell the classes apart."
        )
        findings += (Finding("no_better_than_chance", text, warning=True),)
    held = replace(held, samples=_places(result, training)[held.samples])
    return replace(result, fitted=fitted, held_out=held, findings=findings)


def _places(result: Result, training: Training) -> np.ndarray:
    """Where each of the training's samples is among the result's, which include those without a class."""
    rows = np.flatnonzero(result.dataset.labels >= 0)[training.samples.first_rows]
    of_row = result.samples.of_row
    return rows if of_row is None else of_row[rows]


def _one_class(result: Result) -> tuple[Finding, ...]:
    """A boundary that lies beyond every training row has learnt nothing that a lean can use."""
    if result.status is not Status.OK:
        return ()
    losers = set()
    for rule in result.fitted.fitted_rules:
        lowest, highest = rule.extremes
        if lowest >= 0 or highest < 0:
            losers.add(rule.negative if lowest >= 0 else rule.positive)
    classes = result.dataset.classes
    if len(losers) < len(classes) - 1:
        return ()
    name = next((name for code, name in enumerate(classes) if code not in losers), classes[0])
    text = f"This model calls every training sample “{name}”."
    return (Finding("one_class", text, remedies_for_one_class(result.settings), warning=True),)


def restate(result: Result, given: Settings) -> Result:
    """The result under those of the `given` settings that need no new training. It takes no time."""
    model = model_named(result.request.model)
    live = [parameter.name for parameter in model.parameters if not parameter.retrain]
    kept = {name: value for name, value in result.request.settings.items() if name not in live}
    request = replace(result.request, settings=kept | {name: given[name] for name in live if name in given})
    now, decision = model.complete(request.settings), decision_of(request)
    if result.decision.confidence == 0 and result.fitted.novelty is None:
        decision = replace(decision, confidence=0.0)  # no chances were worked out: that takes a new fit
    settings = {**result.settings, **{name: now[name] for name in live}, **decision_settings(decision)}
    fitted = replace(result.fitted, settings=settings, decision=decision)
    return with_reach(replace(result, request=request, fitted=fitted))


def with_costs(result: Result, costs: Mapping[str, float], monitor: Monitor = SILENT) -> Result:
    """The result under other costs, with no new training. Its rows are assessed again, so use a worker."""
    if result.fitted.calibration is None:
        return result
    fitted = replace(result.fitted, decision=replace(result.decision, costs=costs))
    return assess(replace(result, request=replace(result.request, costs=costs), fitted=fitted), monitor)


def verdict_alpha(request: Request) -> float:
    return decision_of(request).verdict_alpha
