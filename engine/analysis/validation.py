"""Testing models on samples that they have not seen. Whatever is learnt or chosen comes from training rows alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.analysis.holdout import predict_unseen, run_each
from engine.analysis.protocol import Material, Protocol, Splits
from engine.analysis.tuning import tune
from engine.core.dataset import Dataset
from engine.core.decision import DecisionRule
from engine.core.evaluation import Evaluation, Method
from engine.core.findings import Finding, Status, overall
from engine.core.monitor import SILENT, Monitor
from engine.core.parameters import Settings
from engine.core.prediction import Prediction, joined
from engine.core.project import Project
from engine.core.results import Request
from engine.core.threads import CORES
from engine.models.deciding import decision_of
from engine.models.pairs import by_positivity
from engine.models.registry import model_named, needs_chances, ordinary
from engine.models.settings import CLASS_WEIGHT, CONFIDENCE, KERNEL
from engine.models.training import fit, load_code

__all__ = ["Protocol", "compare", "evaluation_rule", "on_equal_terms"]

ORDINARY = "Ordinary SVM"
_NOTHING_DECIDED = ("no_chances", "no_better_than_chance")
_SPREAD_FROM_CELLS = 100_000


@dataclass(frozen=True, eq=False)
class _Trial:
    """What one model did on one split. `settings` are those that it was trained with in the end."""

    prediction: Prediction
    status: Status
    settings: Settings
    troubles: tuple[Finding, ...]
    tuned: Settings | None
    chosen: str | None


def evaluation_rule(project: Project) -> DecisionRule:
    """The rule by which the project's evaluations are shown: that of their first model, as it is set now.

    The costs stay those of the evaluation, as they moved its boundaries.
    """
    asked = project.evaluations[0].request
    rule = replace(decision_of(project.request_for(asked.model)), costs=asked.costs)
    return rule if needs_chances(asked) else replace(rule, confidence=0.0)


def on_equal_terms(first: Request, other: Request) -> Request:
    """The other model's request, with the kernel, the confidence, the positive class and the costs of the first."""
    given, model = model_named(first.model).complete(first.settings), model_named(other.model)
    shared = {each.name for each in (*KERNEL, CONFIDENCE)}
    taken = {
        each.name: given[each.name]
        for each in model.parameters
        if each.name in shared and each.name in given and each.accepts(given[each.name])
    }
    return replace(first, model=other.model, settings={**other.settings, **taken})


def compare(
    data: Dataset | Material, requests: Sequence[Request], protocol: Protocol, monitor: Monitor = SILENT
) -> tuple[Evaluation, ...]:
    """Each request, and last the ordinary SVM that matches the first, all on the same folds.

    Where the first is Automatic, the others take the kernel that it chose in each fold.
    """
    material = data if isinstance(data, Material) else Material.of(data)
    splits = Splits(material, protocol, seed_of(requests[0]))
    titles = [*(model_named(request.model).title for request in requests), ORDINARY]
    requests = [*requests, ordinary(requests[0])]
    dataset = material.dataset
    positive = by_positivity(dataset.classes, dataset.counts, requests[0].positive)[0]
    for request in requests:
        load_code(request)

    def run(split: tuple[int, int], step: Monitor) -> list[_Trial]:
        return _try_all(requests, *splits.parts(split), protocol, step)

    trials = run_each(run, splits.all, monitor, "", folds_gain_from_threads(dataset, len(splits.all)))
    return tuple(
        _evaluation(title, request, positive, splits, own)
        for title, request, own in zip(titles, requests, zip(*trials, strict=True), strict=True)
    )


def seed_of(request: Request) -> int:
    return int(model_named(request.model).complete(request.settings)["seed"])


def folds_gain_from_threads(dataset: Dataset, fits: int) -> bool:
    """Small fits are mostly Python. With fewer fits than cores, each does better to spread its own work."""
    return dataset.cells.mode.size >= _SPREAD_FROM_CELLS and fits >= CORES


def _try_all(
    requests: Sequence[Request], seen: Dataset, unseen: Dataset, protocol: Protocol, monitor: Monitor
) -> list[_Trial]:
    trials: list[_Trial] = []
    for place, request in enumerate(requests):
        if trials and trials[0].chosen is not None:
            request = _following(request, trials[0].settings)
        trials.append(_try(request, seen, unseen, protocol, monitor.share(place, len(requests))))
    return trials


def _following(request: Request, chosen: Settings) -> Request:
    """With the kind of boundary that Automatic chose, and its class weights unless the request has its own."""
    kind = {name: chosen[name] for name in ("kernel", "degree")}
    return replace(
        request, settings={CLASS_WEIGHT.name: chosen[CLASS_WEIGHT.name], **request.settings, **kind}
    )


def _try(request: Request, seen: Dataset, unseen: Dataset, protocol: Protocol, monitor: Monitor) -> _Trial:
    request = replace(request, positive=None)  # a fold may lack that class, and no prediction depends on it
    tuned = None
    if protocol.tuned and not model_named(request.model).is_automatic:
        tuned = tune(seen, request, protocol.folds, monitor.part(0, 0.9)).best
        request, monitor = replace(request, settings={**request.settings, **tuned}), monitor.part(0.9, 1)
    result = fit(seen, request, monitor)
    failure = () if result.status is Status.OK else (result.status,)
    return _Trial(
        predict_unseen(result, unseen, monitor),
        result.status,
        result.settings,
        tuple(each for each in result.findings if each.code in (*failure, *_NOTHING_DECIDED)),
        tuned,
        None if result.choice is None else result.choice.chosen.title,
    )


def _evaluation(
    title: str, request: Request, positive: int, splits: Splits, trials: Sequence[_Trial]
) -> Evaluation:
    tested, repeats = splits.tested, len(splits.folds)
    prediction = joined([trial.prediction for trial in trials]).take(splits.line_order())
    if np.isnan(prediction.chance).all():
        prediction = replace(prediction, chances=None)
    balanced = [trial.settings[CLASS_WEIGHT.name] == "balanced" for trial in trials]
    return Evaluation(
        title=title,
        request=request,
        status=overall(trial.status for trial in trials),
        classes=tested.classes,
        positive=positive,
        labels=np.tile(splits.samples.dataset.labels, repeats),
        folds=splits.line_folds(),
        keys=None if splits.method is Method.TEST_FILE else splits.per_line(tested.keys),
        prediction=prediction,
        decision=decision_of(request),
        method=splits.method,
        repeats=repeats,
        numbers=splits.per_line(tested.numbers),
        ids=None if tested.ids is None else splits.per_line(tested.ids),
        families=splits.families,
        suspects=splits.suspects(),
        balanced=2 * sum(balanced) > len(balanced),
        tuned=tuple(trial.tuned for trial in trials if trial.tuned is not None),
        chosen=tuple(trial.chosen for trial in trials if trial.chosen is not None),
        group_names=splits.group_names(),
        findings=splits.findings + _troubles(title, trials),
    )


def _troubles(title: str, trials: Sequence[_Trial]) -> tuple[Finding, ...]:
    """One finding for each thing that kept some folds from deciding."""
    first = {each.code: each for trial in reversed(trials) for each in reversed(trial.troubles)}
    findings = []
    for code, finding in first.items():
        count = sum(any(each.code == code for each in trial.troubles) for trial in trials)
        where = f", in {count} of {len(trials)} folds" if len(trials) > 1 else ""
        text = f"{title}{where}: {finding.text} The samples tested there count as undecided."
        findings.append(replace(finding, text=text, rows=()))
    return tuple(findings)
