"""Run: from the document to a result, with each obstacle and its remedy in the message bar."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np

from engine.analysis.front import same_front
from engine.core.arrays import Ints
from engine.core.choice import Candidate, Choice
from engine.core.dataset import BadCellsError, Dataset, Missing, counted, freeze
from engine.core.findings import Finding, Remedy
from engine.core.monitor import Monitor
from engine.core.project import Basis
from engine.core.results import Result
from engine.core.search import Search
from engine.core.suspects import leave_out_suspects
from engine.models.pairwise import Training
from engine.models.registry import MODELS, changed_settings
from engine.models.training import restate, train
from gui.state.document import Document
from gui.state.messages import Message, message_of

T = TypeVar("T")
FIT = "fit"
_KEPT_SEARCHES = 6
_NEWS = {"spread_does_not_carry"}  # findings that ask for nothing, and are still not to be missed


def start_on_data(
    document: Document,
    name: str,
    work: Callable[[Dataset, Basis, Monitor], T],
    done: Callable[[T, Basis], None],
    basis: Basis | None = None,
    **options: Any,
) -> None:
    """Start a job on the table as it is now, or on `basis`. If it has bad cells, ask what to do and start again."""
    if basis is None and document.invalid:
        document.say(Message("bad_setting", next(iter(document.invalid.values())), "failure"))
        return
    basis = basis or _present_basis(document)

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


def _present_basis(document: Document) -> Basis:
    # The default goes by the classes' sizes, and relabelling one row must not turn the scores around.
    if document.project.positive != document.positive:
        document.change(computed=True, positive=document.positive)
    return document.project.basis


def bad_cells_message(error: BadCellsError, choose: Callable[[Missing], object]) -> Message:
    labels = {Missing.DROP: "Leave those rows out", Missing.WIDEN: "Estimate the cells"}
    actions = tuple((labels[rule], partial(choose, rule)) for rule in error.remedies)
    return Message("bad_cells", str(error), "warning", actions)


def run(document: Document) -> None:
    def work(dataset: Dataset, basis: Basis, monitor: Monitor) -> Result:
        backdrop = cache(lambda: Training(dataset, basis.request).unfitted())

        def show(frame: object) -> None:
            if isinstance(frame, Choice):
                monitor.show({"live_choice": (frame, basis)})
            elif isinstance(frame, Search):
                monitor.show({"live_search": frame, "live_data": backdrop()})

        return train(dataset, basis.request, replace(monitor, on_frame=show))

    def frame(live: dict[str, Any] | None) -> None:
        document.change(False, **(live or dict.fromkeys(("live_choice", "live_search", "live_data"))))

    start_on_data(document, FIT, work, partial(_accept, document), label="Training", frame=frame)


def stop(document: Document, only_the_fit: bool = False) -> None:
    """A search for the best model that is stopped goes on to train its best so far."""
    searched = document.live_choice
    if only_the_fit:
        document.runner.cancel(FIT)
    else:
        document.runner.stop()
    if searched is None or not searched[0].stopped:  # after a whole search, the training itself is meant
        return

    def work(dataset: Dataset, basis: Basis, monitor: Monitor) -> Result:
        return train(dataset, basis.request, monitor, choice=searched[0])

    start_on_data(
        document, FIT, work, partial(_accept, document), searched[1], label="Training the best so far"
    )


def open_candidate(document: Document, candidate: Candidate) -> None:
    """Make it the chosen model, with the decision rule as it is now, and train it."""
    model, now = MODELS[candidate.model], document.settings
    rule = {each.name: now[each.name] for each in model.parameters if not each.retrain and each.name in now}
    document.invalid.clear()
    document.change(
        model=model.name, settings={**document.project.settings, model.name: {**candidate.settings, **rule}}
    )
    run(document)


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
    """The first finding that warns or offers something, with its remedies as buttons, and a way to the next kind."""
    worthy = sorted(filter(_is_worth_saying, findings), key=lambda finding: not finding.warning)
    if not worthy:
        return None
    first = worthy[0]
    rest = [finding for finding in worthy if finding.code != first.code]
    text, alike = first.text, len(worthy) - len(rest) - 1
    if alike:
        text += f" ({alike:,} more like this.)"
    actions: list[tuple[str, Callable[[], object]]] = [
        (remedy.label, partial(apply_remedy, document, replace(remedy, model=remedy.model or model)))
        for remedy in first.remedies
    ]
    if first.rows and dataset is not None:
        keys = dataset.keys[np.array(first.rows)]
        rows = "row" if len(keys) == 1 else counted(len(keys), "row")
        actions.append((f"Show the {rows}", partial(document.select, keys)))
        actions.append(("Leave out and run", partial(_run_without, document, keys)))
    if rest:
        actions.append(("Next", lambda: document.say(findings_message(document, model, rest, dataset))))
    return Message(first.code, text, "warning" if first.warning else "info", tuple(actions))


def _is_worth_saying(finding: Finding) -> bool:
    return bool(finding.warning or finding.remedies or finding.rows) or finding.code in _NEWS


def follow_findings(document: Document, before: Result) -> None:
    """Say what a change of the decision rule has brought up, and take back what it has settled."""
    result, message = document.project.result, document.message
    if result is None:
        return
    fresh = [finding for finding in result.findings if finding not in before.findings]
    settled = {each.code for each in before.findings} - {each.code for each in result.findings}
    if any(map(_is_worth_saying, fresh)):
        document.say(findings_message(document, result.request.model, fresh, result.dataset))
    elif message is not None and message.code in settled:
        document.say(None)


def _run_without(document: Document, keys: Ints) -> None:
    rows = np.flatnonzero(np.isin(document.table.keys, keys))
    if document.edit(f"Leave out {counted(len(rows), 'row')}", lambda table: leave_out_suspects(table, rows)):
        run(document)


def apply_remedy(document: Document, remedy: Remedy) -> None:
    """It trains again only if it must."""
    document.change(model=remedy.model or document.project.model)
    document.set_settings(remedy.settings)
    project = document.project
    retrains = any(document.model.parameter(name).retrain for name in remedy.settings)
    if retrains or project.result is None or document.outdated(project.result_basis):
        run(document)
    else:
        document.say(None)
