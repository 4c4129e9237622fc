"""The Export menu. Everything in it is read from results, never from widgets."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from engine.analysis.calculator import calculator, has_calculator
from engine.analysis.sheets import boundary, evaluations, formulas, rows, summaries, verdicts
from engine.analysis.validation import evaluation_rule
from engine.core.classifier import Classifier
from engine.core.columns import Sheet
from engine.core.monitor import Monitor
from engine.core.project import Project
from engine.core.results import Result
from engine.editing.log_sheet import log_sheet
from engine.files.table_export import write_table
from engine.files.workbook_export import write_workbook
from gui import report
from gui.plots.figure import Figure
from gui.state.deciding import trained_model
from gui.state.document import Document
from gui.state.messages import Message
from gui.widgets import clipboard, saving

Maker = Callable[[Monitor], Sheet]
Makers = dict[str, Maker | None]
"""Tables by their titles, each with what makes it if there is something to make it from."""


def _quick(make: Callable[..., Sheet], *given: object) -> Maker:
    return lambda _monitor: make(*given)


def _of_samples(document: Document, usable: tuple[Result, int] | None) -> Makers:
    predictions = document.predictions
    makers: Makers = dict.fromkeys(("Verdicts", "Samples to measure again", "Predictions"))
    if usable:
        makers["Verdicts"] = partial(verdicts.sample_sheet, usable[0])
    if usable and verdicts.to_measure_again(usable[0]).any():
        makers["Samples to measure again"] = partial(verdicts.remeasure_sheet, usable[0])
    if predictions is not None:
        makers["Predictions"] = lambda _monitor: predictions
    return makers


def _of_model(project: Project, pair: int, usable: tuple[Result, int] | None) -> Makers:
    makers: Makers = {
        "Hyperplane": usable and _quick(boundary.hyperplane_sheet, usable[0].fitted),
        "Memberships": usable and _quick(rows.membership_sheet, *usable),
        "Support vectors": usable and _quick(rows.support_sheet, *usable),
    }
    # What only some models have is left out for the others, to keep the menu short.
    if usable and usable[0].decision.screening:
        makers["Flagged samples"] = _quick(rows.flagged_sheet, *usable)
    if project.front:
        makers["Pareto front"] = _quick(summaries.front_sheet, project.front)
    if result := project.result:
        searches = [each for each in project.searches if each.classes == result.pairs[pair].classes]
        if searches:
            makers["Swarm history"] = _quick(
                summaries.search_sheet, searches, result.fitted.recipe.terms.names
            )
    return makers


def _of_record(project: Project) -> Makers:
    makers: Makers = dict.fromkeys((*evaluations.EXPORTS, "Edit log"))
    if project.evaluations:
        rule = evaluation_rule(project)
        makers |= {
            title: _quick(make, project.evaluations, rule) for title, make in evaluations.EXPORTS.items()
        }
    if project.log:
        makers["Edit log"] = partial(log_sheet, project.log)
    return makers


def _add(menu: QMenu, text: str, action: Callable[[], object] | None) -> None:
    menu.addAction(text, action or (lambda: None)).setEnabled(action is not None)


def fill_export_menu(menu: QMenu, window: QWidget, document: Document) -> None:
    for old in menu.findChildren(QMenu):
        old.deleteLater()
    menu.clear()
    project, shown, classifier = (
        document.project.for_pair(document.pair),
        document.shown,
        trained_model(document),
    )
    usable = shown if shown and shown[0].classifier else None
    groups = _of_samples(document, usable), _of_model(project, document.pair, usable), _of_record(project)
    _add(menu, "&Report…", partial(report.export_report, window, document) if classifier else None)
    _add(
        menu, "&Model…", partial(saving.save_classifier, window, document, classifier) if classifier else None
    )
    if classifier and has_calculator(classifier):
        _add(menu, "C&alculator…", partial(_save_calculator, window, document, classifier))
    else:
        _add(menu, "C&alculator (for straight boundaries)", None)
    for group in groups:
        menu.addSeparator()
        for title, make in group.items():
            _add(menu, f"{title}…", make and partial(saving.save_made, window, document, title, make))
    _add(menu, "&Data table…", partial(_save_table, window, document))
    menu.addSeparator()
    figures = menu.addMenu("&Figure")
    for figure in (each for each in window.findChildren(Figure) if each.isVisible()):
        _add(figures, f"{figure.title}…", partial(saving.save_figure, window, document, figure))
    copies, copied = menu.addMenu("&Copy to the clipboard"), "Copied. Paste it into a spreadsheet."
    for title, make in (each for group in groups for each in group.items()):
        _add(copies, title, make and partial(clipboard.copy_sheet, document, make, copied))
    copies.addSeparator()
    for title, copy in _equations(document).items():
        _add(copies, title, copy)


def _equations(document: Document) -> dict[str, Callable[[], object] | None]:
    makers: dict[str, Callable[[Classifier, int], formulas.Pasted]] = {
        "Spreadsheet formula": partial(formulas.spreadsheet_formula, decimal=clipboard.decimal_mark()),
        "LaTeX equation": formulas.latex_equation,
    }
    if document.shown is None:
        return dict.fromkeys(makers)
    result, pair = document.shown
    if result.pairs[pair].rule is None or not result.fitted.is_linear:
        return dict.fromkeys(makers)

    def done(pasted: formulas.Pasted) -> None:
        QGuiApplication.clipboard().setText(pasted.text)
        document.say(Message("copied", f"Copied. {pasted.note}"))

    def copy(make: Callable[[Classifier, int], formulas.Pasted]) -> None:
        document.runner.start("copy", lambda _: make(result.fitted, pair), done, label="Copying")

    return {title: partial(copy, make) for title, make in makers.items()}


def _save_calculator(window: QWidget, document: Document, classifier: Classifier) -> None:
    def write(path: Path, monitor: Monitor) -> None:
        write_workbook(path, calculator(classifier, monitor.part(0, 0.2)), monitor.part(0.2, 1))

    saving.write(
        document, saving.ask_path(window, document, "Calculator", {".xlsx": "Excel workbook"}), write
    )


def _save_table(window: QWidget, document: Document) -> None:
    table = document.table
    path = saving.ask_path(window, document, "Data", {".csv": "CSV", ".xlsx": "Excel workbook"})
    saving.write(document, path, lambda target, monitor: write_table(target, table, monitor))
