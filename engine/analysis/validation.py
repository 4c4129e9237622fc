"""Cross-validation and test files. Everything that is learnt is learnt from training rows alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.analysis.folds import make_folds
from engine.analysis.holdout import labelled, predict_unseen
from engine.analysis.metrics import summarise
from engine.analysis.tuning import tune
from engine.core.arrays import Ints
from engine.core.dataset import Dataset
from engine.core.decision import DecisionRule
from engine.core.errors import InputError
from engine.core.evaluation import Evaluation
from engine.core.findings import Finding, Status, overall
from engine.core.folds import FOLDS
from engine.core.monitor import SILENT, Monitor
from engine.core.parameters import Settings
from engine.core.prediction import joined
from engine.core.project import Project
from engine.core.results import Request
from engine.core.table import NO_CLASS
from engine.models.deciding import decision_of
from engine.models.pairs import by_positivity, class_index
from engine.models.registry import model_named, ordinary
from engine.models.training import fit

ORDINARY = "Ordinary SVM"


@dataclass(frozen=True)
class Protocol:
    """With a `test` set there are no folds. With `tuned`, each training set is tuned on its own."""

    folds: int = FOLDS
    tuned: bool = False
    test: Dataset | None = None


def evaluation_rule(project: Project) -> DecisionRule:
    """The rule by which the project's evaluations are shown: that of their first model, as it is set now."""
    first = project.evaluations[0]
    rule = decision_of(project.request_for(first.request.model))
    return (
        rule if first.prediction.chances is not None else replace(rule, confidence=first.decision.confidence)
    )


def compare(
    dataset: Dataset, requests: Sequence[Request], protocol: Protocol, monitor: Monitor = SILENT
) -> tuple[Evaluation, ...]:
    """Each request, and last the ordinary SVM that matches the first, all on the same folds."""
    dataset = labelled(dataset)
    seed = model_named(requests[0].model).complete(requests[0].settings)["seed"]
    if protocol.test is None:
        tested, (folds, findings) = dataset, make_folds(dataset, protocol.folds, seed)
    else:
        tested = _in_classes_of(dataset, protocol.test)
        findings = tuple(
            Finding("test_cells", f"In the test file: {text}", warning=True) for text in tested.choices
        )
        folds = np.zeros(len(tested), dtype=np.int64)
    entries = [(model_named(request.model).title, request) for request in requests] + [
        (ORDINARY, ordinary(requests[0]))
    ]
    edges = np.linspace(0, 1, len(entries) + 1)
    return tuple(
        _evaluate(
            title,
            request,
            dataset,
            tested,
            folds,
            findings,
            protocol,
            monitor.part(edges[place], edges[place + 1]),
        )
        for place, (title, request) in enumerate(entries)
    )


def _in_classes_of(dataset: Dataset, test: Dataset) -> Dataset:
    test = test.take(test.labels != NO_CLASS)
    if not len(test):
        raise InputError(
            f"The test file has no classes to check against. It needs the column “{dataset.class_column}”."
        )
    codes = np.array(
        [
            class_index(dataset.classes, name) if rows else 0
            for name, rows in zip(test.classes, test.counts, strict=True)
        ]
    )
    return replace(test, classes=dataset.classes, labels=codes[test.labels])


def _evaluate(
    title: str,
    request: Request,
    dataset: Dataset,
    tested: Dataset,
    folds: Ints,
    findings: tuple[Finding, ...],
    protocol: Protocol,
    monitor: Monitor,
) -> Evaluation:
    parts, statuses, tuned = [], [], list[Settings]()
    numbers = np.unique(folds)
    positive = by_positivity(dataset.classes, dataset.counts, request.positive)[0]
    for place, fold in enumerate(numbers):
        step = replace(
            monitor.part(place / len(numbers), (place + 1) / len(numbers)), on_frame=SILENT.on_frame
        )
        seen = dataset.take(folds != fold) if protocol.test is None else dataset
        own = replace(request, positive=None)  # a fold may lack that class, and no prediction depends on it
        if protocol.tuned:
            tuned.append(tune(seen, own, protocol.folds, step.part(0, 0.95)).best)
            own = replace(own, settings={**own.settings, **tuned[-1]})
        result = fit(seen, own, step.part(0.95 * protocol.tuned, 1))
        if result.status is not Status.OK and result.status not in statuses:
            warning = next(finding for finding in result.findings if finding.code == result.status)
            text = f"{title}, on some training rows: {warning.text} The rows tested there count as undecided."
            findings += (replace(warning, text=text, rows=()),)
        statuses.append(result.status)
        parts.append(predict_unseen(result, tested.take(folds == fold), step))
    back = np.argsort(np.argsort(folds, kind="stable"))
    prediction = joined(parts).take(back)
    metrics, roc = summarise(tested.labels, prediction, folds, positive)
    return Evaluation(
        title,
        request,
        overall(statuses),
        dataset.classes,
        positive,
        tested.labels,
        folds,
        tested.keys if protocol.test is None else None,
        prediction,
        decision_of(request),
        not tested.cells.is_crisp or bool(np.isnan(tested.cells.mode).any()),
        metrics,
        roc,
        tuple(tuned),
        findings,
    )
