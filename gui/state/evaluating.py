"""Evaluating, tuning and choosing an operating point, as jobs on the document."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from engine.analysis.metrics import lean_measures
from engine.analysis.operating import OperatingPoint
from engine.analysis.permutation import permutation_test
from engine.analysis.protocol import Material, Protocol
from engine.analysis.tuning import tune
from engine.analysis.validation import compare, on_equal_terms
from engine.core.dataset import Dataset, Missing, freeze
from engine.core.errors import InputError
from engine.core.evaluation import Evaluation, Method, Permutation, Tuning
from engine.core.folds import FOLDS
from engine.core.monitor import Monitor
from engine.core.project import Basis, Project
from engine.core.results import Request, Result
from engine.files.reading.samples import read_samples
from engine.models.settings import CONFIDENCE
from engine.models.training import fit, verdict_alpha
from gui.state import fitting
from gui.state.document import Document

EVALUATE, SHUFFLE, POINT = "evaluate", "shuffle", "operating point"
Evaluations = tuple[Evaluation, ...]


@dataclass(frozen=True)
class Plan:
    """A protocol whose test file, if it has one, is still to be read."""

    protocol: Protocol
    test_file: Path | None = None

    def run(self, dataset: Dataset, basis: Basis, others: Sequence[Request], monitor: Monitor) -> Evaluations:
        """On a worker: the basis' own model, and the `others` on equal terms."""
        protocol = self.protocol
        if self.test_file is not None:
            table = read_samples(self.test_file, dataset, monitor=monitor.quiet()).table
            protocol = replace(protocol, test=freeze(table, basis.missing or Missing.WIDEN))
        requests = [basis.request, *(on_equal_terms(basis.request, other) for other in others)]
        evaluations = compare(Material.of_table(basis.table, basis.missing), requests, protocol, monitor)
        for each in evaluations:
            lean_measures(each)  # which are kept, so that the window need not wait for them
        return evaluations


def protocol_of(evaluation: Evaluation) -> Protocol:
    """Without its test file, which is not kept."""
    folds = int(evaluation.folds.max()) + 1 if evaluation.method is Method.FOLDS else FOLDS
    by_group = evaluation.method is Method.GROUPS
    return Protocol(folds, tuned=bool(evaluation.tuned), repeats=evaluation.repeats, by_group=by_group)


def outdated(document: Document) -> str | None:
    """What has changed since the evaluation."""
    project = document.project
    return document.outdated(project.evaluation_basis) or (
        "The costs have changed" if _new_costs(project) else None
    )


def _new_costs(project: Project) -> bool:
    def unequal(request: Request) -> dict[str, float]:
        return {name: cost for name, cost in request.costs.items() if cost != 1}

    return unequal(project.evaluations[0].request) != unequal(project.basis.request)


def evaluate(document: Document, plan: Plan, models: Sequence[str] = ()) -> None:
    """The chosen model, and these."""
    _start(document, plan, models, lambda evaluations, basis: _accept(document, evaluations, basis))


def follow_costs(document: Document, test_file: Path | None) -> None:
    """Evaluate again in the same way, if nothing but the costs has changed."""
    project = document.project
    if not project.evaluations or document.outdated(project.evaluation_basis) or not _new_costs(project):
        return
    first, *others, _ordinary = project.evaluations
    on_file = first.method is Method.TEST_FILE
    if document.runner.running(EVALUATE) or (on_file and test_file is None):
        return

    def done(evaluations: Evaluations, basis: Basis) -> None:
        # Neither the tuning nor the permutation test depends on costs.
        kept = replace(evaluations[0], permutation=first.permutation)
        _accept(document, (kept, *evaluations[1:]), basis, project.tuning)

    plan = Plan(protocol_of(first), test_file if on_file else None)
    _start(document, plan, [each.request.model for each in others], done)


def _start(
    document: Document, plan: Plan, models: Sequence[str], done: Callable[[Evaluations, Basis], None]
) -> None:
    project = document.project
    others = [project.request_for(name) for name in models if name != project.model]

    def work(dataset: Dataset, basis: Basis, monitor: Monitor) -> Evaluations:
        return plan.run(dataset, basis, others, monitor)

    fitting.start_on_data(document, EVALUATE, work, done, label="Evaluating")


def _accept(document: Document, evaluations: Evaluations, basis: Basis, tuning: Tuning | None = None) -> None:
    document.runner.cancel(SHUFFLE)
    message = fitting.findings_message(document, basis.request.model, evaluations[0].findings)
    document.change(
        computed=True, evaluations=evaluations, evaluation_basis=basis, tuning=tuning, message=message
    )


def tune_and_adopt(document: Document, plan: Plan) -> None:
    """Train with the best settings, and evaluate the tuning itself on samples that it did not see."""
    nested = replace(plan, protocol=replace(plan.protocol, tuned=True))

    def work(dataset: Dataset, basis: Basis, monitor: Monitor) -> tuple[Tuning, Evaluations]:
        tuning = tune(dataset, basis.request, nested.protocol.folds, monitor.part(0, 0.15))
        return tuning, nested.run(dataset, basis, (), monitor.part(0.15, 1))

    def done(found: tuple[Tuning, Evaluations], basis: Basis) -> None:
        tuning, evaluations = found
        if document.outdated(basis) is None:
            _adopt(document, tuning)
            basis = document.project.basis
        _accept(document, evaluations, basis, tuning)

    def frame(tuning: Tuning | None) -> None:
        document.change(live_tuning=tuning)

    fitting.start_on_data(document, EVALUATE, work, done, label="Tuning", frame=frame)


def _adopt(document: Document, tuning: Tuning) -> None:
    # The belief that verdicts need follows a training α that the user sets, but not one that tuning does.
    level = verdict_alpha(document.project.basis.request)
    document.set_settings(tuning.best)
    if verdict_alpha(document.project.basis.request) != level:
        document.set_settings({"verdict_alpha": level})
    fitting.run(document)


def shuffle(document: Document) -> None:
    """Add a permutation test to the first evaluation, on the data and settings that it had."""
    project = document.project
    first, basis = project.evaluations[0], project.evaluation_basis or project.basis

    def work(monitor: Monitor) -> Permutation:
        material = Material.of_table(basis.table, basis.missing)
        return permutation_test(material, first.request, protocol_of(first), monitor=monitor)

    def done(test: Permutation) -> None:
        document.change(
            computed=True, evaluations=(replace(first, permutation=test), *project.evaluations[1:])
        )

    document.runner.start(SHUFFLE, work, done, label="Shuffling the classes")


def choose_point(
    document: Document, find: Callable[[Result], OperatingPoint], chosen: Callable[[OperatingPoint], None]
) -> None:
    """Set the costs of the point that `find` picks. A model with chances is trained first, if there is none."""

    def adopt(point: OperatingPoint) -> None:
        document.change(costs=point.costs)
        chosen(point)

    def work(dataset: Dataset, basis: Basis, monitor: Monitor) -> OperatingPoint:
        settings = {**basis.request.settings, CONFIDENCE.name: CONFIDENCE.default}
        return find(fit(dataset, replace(basis.request, settings=settings), monitor))

    def done(point: OperatingPoint, basis: Basis) -> None:
        if document.outdated(basis) is None:
            adopt(point)
            fitting.run(document)

    result = document.project.result
    if result is None or result.held_out is None or document.outdated(document.project.result_basis):
        fitting.start_on_data(document, POINT, work, done, label="Finding the operating point")
        return
    try:
        point = find(result)
    except InputError as error:
        document.report(error)
    else:
        adopt(point)
