"""Exporting the report. Figures are drawn on the GUI thread, and everything else is done on a worker."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.analysis.importance.ranking import feature_importance
from engine.core.monitor import Monitor
from engine.core.project import Project
from engine.core.results import Result
from engine.files.disk import write_bytes
from engine.files.report import render_report
from engine.models.training import with_costs
from engine.report import compose_report
from engine.report.subject import Subject
from gui.report.dialog import ReportDialog
from gui.report.figures import Drawing
from gui.report.pdf import pdf_bytes
from gui.state.deciding import trained_model
from gui.state.document import Document, difference
from gui.widgets import saving

FORMATS = {".html": "Web page", ".pdf": "PDF"}


def export_report(parent: QWidget, document: Document) -> None:
    def export() -> None:
        if path := saving.ask_path(parent, document, "Report", FORMATS):
            write_report(document, path)

    ReportDialog(parent, document, export).open()


def write_report(document: Document, path: Path) -> None:
    """Of the trained model, as the document has it now."""
    project, title, classifier = document.project, document.title, trained_model(document)
    trained, outdated = project.result, document.outdated(project.result_basis)
    assert trained is not None
    assert classifier is not None
    predictions = None if document.opened_model else document.predictions
    if project.front is not None:
        project = project.for_pair(project.front.pair)

    def prepare(monitor: Monitor) -> Subject:
        result = trained
        if classifier is not trained.fitted:  # the result has not caught up with the costs
            result = with_costs(trained, classifier.decision.costs, monitor)
        return Subject(
            title, _about(project, result), feature_importance(result, monitor), outdated, predictions
        )

    def draw(subject: Subject) -> None:
        Drawing(
            document.runner, job, subject, lambda drawn: saving.write(document, path, partial(_write, drawn))
        ).next()

    job = f"report {path}"
    document.runner.start(job, prepare, draw, label="Exporting", lasting=True)


def _about(project: Project, result: Result) -> Project:
    """An evaluation of other data, settings or costs is not the result's evaluation, and is left out."""
    project = replace(project, result=result)
    if not project.evaluations:
        return project
    first, classes = project.evaluations[0], result.dataset.classes
    same_costs = all(
        first.request.costs.get(name, 1) == result.decision.costs.get(name, 1) for name in classes
    )
    if same_costs and not difference(project.evaluation_basis, project.result_basis):
        return project
    return replace(project, evaluations=(), tuning=None)


def _write(subject: Subject, path: Path, monitor: Monitor) -> None:
    report = compose_report(subject, monitor.part(0, 0.3))
    if path.suffix.lower() == ".pdf":
        write_bytes(path, pdf_bytes(report, monitor.part(0.3, 1)))
    else:
        write_bytes(path, render_report(report).encode(errors="replace"))
