"""Changes to the decision rule, which reach the result without new training."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from engine.analysis.operating import confidence_for
from engine.core.classifier import Classifier
from engine.core.errors import InputError
from engine.core.results import Result
from engine.models.deciding import with_decision
from engine.models.registry import MODELS
from engine.models.settings import CONFIDENCE
from engine.models.training import with_costs
from gui.state import fitting
from gui.state.document import EVERYTHING, Document
from gui.state.messages import Message


def own_result(document: Document) -> Result | None:
    """The result, if it is of the model that is chosen."""
    result = document.project.result
    return result if result and result.request.model == document.project.model else None


def set_confidence(document: Document, confidence: float) -> None:
    """For every model, so that choosing another never lowers it unnoticed. The message bar follows."""
    given, before = {CONFIDENCE.name: confidence}, document.project.result
    settings = document.project.settings
    document.change(settings={name: {**settings.get(name, {}), **given} for name in MODELS})
    _withdraw_answers(document)
    if before is not None:
        document.set_settings(given, before.request.model)
        fitting.follow_findings(document, before)


def _withdraw_answers(document: Document) -> None:
    """What was said of the last rule does not hold for the next."""
    if document.message and document.message.code in ("bad_confidence", "limit"):
        document.say(None)


def limit_wrong(document: Document, share: float) -> bool:
    """Take the lowest confidence at which at most this share of the verdicts is wrong, or say why none does."""
    result = document.project.result
    if result is None:
        return False
    try:
        promise = confidence_for(result, share)
    except InputError as error:
        document.report(error)
        return False
    if promise.confidence is not None:
        set_confidence(document, promise.confidence)
    document.say(Message("limit", promise.text, "warning" if promise.confidence is None else "info"))
    return promise.confidence is not None


def decide_opened(
    document: Document, confidence: float | None = None, costs: Mapping[str, float] | None = None
) -> None:
    """Change the rule of the saved model that is open. Its file stays as it is."""
    if document.opened_model is None:
        return
    name, classifier = document.opened_model
    if classifier.calibration is None:
        return
    every_cost = None if costs is None else dict.fromkeys(classifier.classes, 1.0) | dict(costs)
    given = {} if confidence is None else {CONFIDENCE.name: confidence}
    document.change(opened_model=(name, with_decision(classifier, given, every_cost)))


def trained_model(document: Document) -> Classifier | None:
    """Under the project's costs, even while the result is still catching up with them."""
    result = document.project.result
    if result is None or result.classifier is None:
        return None
    costs = _new_costs(document, result)
    if costs is None:
        return result.classifier
    return replace(result.classifier, decision=replace(result.decision, costs=costs))


def _new_costs(document: Document, result: Result) -> dict[str, float] | None:
    """The costs that the result should have, or None if it has them or can take none.

    A class that has been renamed since the training keeps the cost that it had.
    """
    wanted, held = {}, {}
    for name in result.dataset.classes:
        held[name] = result.decision.costs.get(name, 1.0)
        wanted[name] = document.project.costs.get(name, 1.0) if name in document.table.classes else held[name]
    if wanted == held or result.fitted.calibration is None:
        return None
    return {name: cost for name, cost in wanted.items() if cost != 1}


class CostFollower(QObject):
    """Keeps the result and the preview under the project's costs, whoever changed either."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        document.changed.connect(self._follow)

    def _follow(self, changed: frozenset[str]) -> None:
        document = self._document
        for field, result in (("result", document.project.result), ("preview", document.preview)):
            if not changed & {EVERYTHING, "costs", field}:
                continue
            # The job has no label, so that Stop cannot leave the two apart.
            job = f"costs of the {field}"
            document.runner.cancel(job)
            if result is not None and (costs := _new_costs(document, result)) is not None:
                document.runner.start(job, partial(with_costs, result, costs), partial(self._take, field))

    def _take(self, field: str, result: Result) -> None:
        before = self._document.project.result
        self._document.change(True, **{field: result})
        _withdraw_answers(self._document)
        if before is not None:
            fitting.follow_findings(self._document, before)
