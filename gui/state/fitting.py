"""Run: from the document to a result, with each obstacle and its remedy in the message bar."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np

from engine.analysis.front import same_front
from engine.core.dataset import BadCellsError, Dataset, Missing, counted, freeze
from engine.core.findings import Finding, Remedy
from engine.core.monitor import Monitor
from engine.core.project import Basis
from engine.core.results import Result
from engine.core.search import Search
from engine.models.pairwise import Training
from engine.models.registry import changed_settings
from engine.models.training import restate, train
from gui.state.document import Document
from gui.state.messages import Message, message_of

T = TypeVar("T")
FIT = "fit"
_KEPT_SEARCHES = 6


def start_on_data(
    document: Document,
    name: str,
    work: Callable[[Dataset, Basis, Monitor], T],
    done: Callable[[T, Basis], None],
    **options: Any,
) -> None:
    """Start a job on the table as it is now. If it has bad cells, ask what to do and start again."""
    if document.invalid:
        document.say(Message("bad_setting", next(iter(document.invalid.values())), "failure"))
        return
    # The default goes by the classes' sizes, and relabelling one row must not turn the scores around.
    if document.project.positive != document.positive:
        document.change(computed=True, positive=document.positive)
    basis = document.project.basis

    def on_rows(monitor: Monitor) -> T:
        dataset, request = freeze(basis.table, basis.missing), basis.request
        if request.positive is not None and not dataset.counts[dataset.classes.index(request.positive)]:
            request = replace(request, positive=None)  # every row of that class had a bad cell
        return work(dataset, replace(basis, request=request), monitor)

    def again(rule: Missing) -> None:
        document.change(missing=rule)
        start_on_data(document, name, work, done, **options)

    def failed(error: Exception) -> None:
        document.say(
            bad_cells_message(error, again) if isinstance(error, BadCellsError) else message_of(error)
        )

    document.say(None)
    document.runner.start(
        name,
        on_rows,
        lambda value: done(value, basis),
        failed=failed,
        **options,
    )


def bad_cells_message(error: BadCellsError, choose: Callable[[Missing], object]) -> Message:
    labels = {Missing.DROP: "Leave those rows out", Missing.WIDEN: "Estimate the cells"}
    actions = tuple((labels[rule], partial(choose, rule)) for rule in error.remedies)
    return Message("bad_cells", str(error), "warning", actions)


def run(document: Document) -> None:
    def work(dataset: Dataset, basis: Basis, monitor: Monitor) -> Result:
        backdrop = cache(lambda: Training(dataset, basis.request).unfitted())
        return train(
            dataset,
            basis.request,
            replace(monitor, on_frame=lambda search: monitor.show((search, backdrop()))),
        )

    def frame(live: tuple[Search, Result] | None) -> None:
        document.change(live_search=live and live[0], live_data=live and live[1])

    start_on_data(document, FIT, work, partial(_accept, document), label="Training", frame=frame)


def _accept(document: Document, result: Result, basis: Basis) -> None:
    project = document.project
    result = restate(result, project.settings.get(result.request.model, {}))
    before = project.result_basis
    same_data = before is not None and before.table is basis.table and before.missing == basis.missing
    comparable = (
        before is not None and same_data and changed_settings(before.request, basis.request) <= {"alpha"}
    )
    found = [fit.search for fit in result.pairs if fit.search]
    earlier = [
        search
        for search in (project.searches if comparable else ())
        if not any((search.alpha, search.classes) == (new.alpha, new.classes) for new in found)
    ]
    keeps_front = (
        same_data and project.front is not None and same_front(project.front.request, result.request)
    )
    if not keeps_front:
        document.runner.cancel("front", "validate front")
    document.runner.cancel("preview")
    document.change(
        computed=True,
        result=result,
        result_basis=basis,
        searches=(*earlier[-(_KEPT_SEARCHES - 1) * len(result.pairs) :], *found),
        front=project.front if keeps_front else None,
        shortlist=project.shortlist if keeps_front else (),
        preview=None,
        pair=min(document.pair, len(result.pairs) - 1),
        message=findings_message(document, result.request.model, result.findings, result.dataset),
    )


def findings_message(
    document: Document, model: str, findings: Sequence[Finding], dataset: Dataset | None = None
) -> Message | None:
    """The first warning, with its remedies as buttons."""
    warnings = [finding for finding in findings if finding.warning]
    if not warnings:
        return None
    first = warnings[0]
    text = first.text + (
        f" ({counted(len(warnings) - 1, 'more warning')} like this.)" if len(warnings) > 1 else ""
    )
    actions: list[tuple[str, Callable[[], object]]] = [
        (remedy.label, partial(apply_remedy, document, replace(remedy, model=remedy.model or model)))
        for remedy in first.remedies
    ]
    if first.rows and dataset is not None:
        actions.append(
            (
                f"Show the {counted(len(first.rows), 'row')}",
                partial(document.select, dataset.keys[np.array(first.rows)]),
            )
        )
    return Message(first.code, text, "warning", tuple(actions))


def apply_remedy(document: Document, remedy: Remedy) -> None:
    document.change(model=remedy.model or document.project.model)
    document.set_settings(remedy.settings)
    run(document)
