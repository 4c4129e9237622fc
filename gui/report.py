"""The report: figures are drawn here, and the page is put together on a worker."""

import html
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QBuffer, QEventLoop, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPageLayout, QPageSize, QPainter, QPdfWriter, QTextDocument
from PySide6.QtWidgets import QWidget

from engine.analysis.compromise import best_compromise, pin_of
from engine.analysis.report import report_sections
from engine.analysis.validation import evaluation_rule
from engine.core.decision import DecisionRule
from engine.core.monitor import Monitor
from engine.core.project import Project
from engine.files.disk import write_bytes
from engine.files.report import render_report
from gui import theme
from gui.plots.decision import DecisionPlot, View, usual_axes
from gui.plots.evaluation import DecidedPlot, RocPlot
from gui.plots.figure import Figure
from gui.plots.front import FrontPlot
from gui.plots.saving import figure_image, png_bytes
from gui.plots.swarm import FitnessPlot
from gui.plots.tuning import TuningPlot
from gui.state.document import Document, difference
from gui.widgets import saving

FORMATS = {".html": "Web page", ".pdf": "PDF"}
_SIZE = (680, 380)
_FOOTER = 22


def export_report(parent: QWidget, document: Document) -> None:
    if path := saving.ask_path(parent, document, "Report", FORMATS):
        write_report(document, path)


def write_report(document: Document, path: Path) -> None:
    """Of the current model. An evaluation of other data or settings is not its evaluation, and is left out."""
    project, pair, title = document.project.for_pair(document.pair), document.pair, document.title
    if difference(project.evaluation_basis, project.result_basis):
        project = replace(project, evaluations=(), tuning=None)
    rule = evaluation_rule(project) if project.evaluations else DecisionRule()
    outdated = document.outdated(project.result_basis)
    predictions = None if document.opened_model else document.predictions
    figures, images = _figures(project, pair, rule), list[tuple[str, str, QImage]]()

    def write(target: Path, monitor: Monitor) -> None:
        pictures = [(section, caption, png_bytes(image)) for section, caption, image in images]
        page = render_report(title, report_sections(project, pair, rule, pictures, outdated, predictions))
        write_bytes(target, _pdf(page, title, monitor) if target.suffix.lower() == ".pdf" else page.encode())

    def draw_next(ready: tuple[str, Figure] | None) -> None:
        """One figure for each turn of the event loop, which also lets it lay itself out."""
        if ready:
            section, figure = ready
            images.append((section, figure.title, figure_image(figure)))
            figure.close()
            figure.deleteLater()
        following = next(figures, None)
        if following is None:
            saving.write(document, path, write)
        else:
            following[1].viewport().grab()
            document.runner.start(
                f"report {path}", lambda _: None, lambda _: draw_next(following), stoppable=False
            )

    draw_next(None)


F = TypeVar("F", bound=Figure)


def _prepared(figure: F) -> F:
    figure.fixed_colours = theme.LIGHT
    figure.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    figure.plot.setTitle(
        html.escape(figure.title), color=theme.LIGHT.text
    )  # inside the picture, no page break can part them
    figure.resize(*_SIZE)
    figure.show()
    return figure


def _figures(project: Project, pair: int, rule: DecisionRule) -> Iterator[tuple[str, Figure]]:
    result = project.result
    assert result is not None
    decision = _prepared(DecisionPlot(f"Decision plot: {result.pair_name(pair)}"))
    own, screening = result.pairs[pair].rule, result.decision.screening
    threshold = own.threshold(screening) if own and screening else None
    decision.show_view(View(result, pair, usual_axes(result, pair), threshold))
    yield "result", decision
    if search := result.pairs[pair].search:
        fitness = _prepared(FitnessPlot())
        fitness.show_runs([search], len(search.best) - 1)
        yield "result", fitness
    if project.front:
        front = _prepared(FrontPlot())
        front.current = pin_of(result, project.front.pair, project.front)
        front.show_front(
            project.front, project.shortlist, best_compromise(project.shortlist, project.reversed_rule)[0]
        )
        yield "front", front
    for kind in (RocPlot, DecidedPlot) if project.evaluations else ():
        plot = _prepared(kind())
        plot.show_evaluations(project.evaluations, rule)
        yield "evaluation", plot
    if project.tuning:
        heat = _prepared(TuningPlot())
        heat.show_tuning(project.tuning)
        yield "evaluation", heat


def _pdf(page: str, title: str, monitor: Monitor) -> bytes:
    _events = QEventLoop()  # gives this thread what the timers of a text layout need
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setResolution(96)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(16, 16, 16, 16), QPageLayout.Unit.Millimeter)
    text, width, height = QTextDocument(), writer.width(), writer.height() - _FOOTER
    text.documentLayout().setPaintDevice(writer)
    text.setLayoutEnabled(False)
    text.setHtml(page)
    text.setPageSize(QSizeF(width, height))
    text.setLayoutEnabled(True)
    with QPainter(writer) as painter:
        for number in range(text.pageCount()):
            monitor.check()
            if number:
                writer.newPage()
                painter.translate(0, -height)
            text.drawContents(painter, QRectF(0, number * height, width, height))
            footer = QRectF(0, (number + 1) * height, width, _FOOTER)
            painter.drawText(
                footer,
                Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom,
                f"{number + 1} / {text.pageCount()}",
            )
    return bytes(buffer.data().data())
