"""The Export menu. Everything in it is read from results, never from widgets."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from engine.analysis.sheets import boundary, rows, summaries
from engine.analysis.validation import evaluation_rule
from engine.core.columns import Sheet
from engine.files.export import clipboard_text
from engine.files.table_export import write_table
from gui import report
from gui.plots.figure import Figure
from gui.state.document import Document
from gui.widgets import saving

Maker = Callable[[], Sheet]


def available_sheets(document: Document) -> dict[str, Maker | None]:
    """Each table by its title, with what makes it if there is something to make it from."""
    project, shown, predictions = (
        document.project.for_pair(document.pair),
        document.shown,
        document.predictions,
    )
    usable = shown if shown and shown[0].classifier else None
    result = project.result
    searches = [
        each for each in project.searches if result and each.classes == result.pairs[document.pair].classes
    ]
    return {
        "Hyperplane": usable and partial(boundary.hyperplane_sheet, usable[0].fitted),
        "Memberships": usable and partial(rows.membership_sheet, *usable),
        "Support vectors": usable and partial(rows.support_sheet, *usable),
        "Flagged samples": partial(rows.flagged_sheet, *usable)
        if usable and usable[0].decision.screening
        else None,
        "Pareto front": partial(summaries.front_sheet, project.front) if project.front else None,
        "Swarm history": partial(summaries.search_sheet, searches, result.dataset.features)
        if searches and result
        else None,
        "Evaluation": partial(summaries.evaluation_sheet, project.evaluations, evaluation_rule(project))
        if project.evaluations
        else None,
        "Predictions": None if predictions is None else lambda: predictions,
    }


def fill_export_menu(menu: QMenu, window: QWidget, document: Document) -> None:
    for old in menu.findChildren(QMenu):
        old.deleteLater()
    menu.clear()

    def add(to: QMenu, text: str, action: Callable[[], object] | None) -> None:
        to.addAction(text, action or (lambda: None)).setEnabled(action is not None)

    result, sheets = document.project.result, available_sheets(document)
    classifier = result.classifier if result else None
    add(menu, "&Report…", partial(report.export_report, window, document) if classifier else None)
    add(
        menu, "&Model…", partial(saving.save_classifier, window, document, classifier) if classifier else None
    )
    menu.addSeparator()
    for title, make in sheets.items():
        add(menu, f"{title}…", make and partial(saving.save_sheet, window, document, title, make))
    menu.addSeparator()
    figures = menu.addMenu("&Figure")
    for figure in (each for each in window.findChildren(Figure) if each.isVisible()):
        add(figures, f"{figure.title}…", partial(saving.save_figure, window, document, figure))
    copies = menu.addMenu("&Copy to the clipboard")
    for title, make in sheets.items():
        add(copies, title, make and partial(_copy_sheet, document, make))
    copies.addSeparator()
    for title, copy in _equations(document).items():
        add(copies, title, copy)
    menu.addSeparator()
    add(menu, "&Data table…", partial(_save_table, window, document))


def _copy_sheet(document: Document, make: Maker) -> None:
    saving.copy_text(
        document,
        lambda monitor: clipboard_text(make(), monitor=monitor),
        "Copied. Paste it into a spreadsheet.",
    )


def _equations(document: Document) -> dict[str, Callable[[], object] | None]:
    titles, shown = ("Spreadsheet formula", "LaTeX equation"), document.shown
    rule = shown and shown[0].pairs[shown[1]].rule
    if not shown or not rule or (plane := shown[0].fitted.plane(shown[1])) is None:
        return dict.fromkeys(titles)
    dataset, terms = shown[0].dataset, shown[0].fitted.recipe.terms.names
    meaning = f"Copied. A positive value means “{dataset.classes[rule.positive]}”."
    columns = f" Row 2 must hold, from column A on: {', '.join(terms)}."
    return {
        titles[0]: partial(
            saving.copy_text, document, lambda _: boundary.spreadsheet_formula(plane), meaning + columns
        ),
        titles[1]: partial(
            saving.copy_text, document, lambda _: boundary.latex_equation(plane, terms), meaning
        ),
    }


def _save_table(window: QWidget, document: Document) -> None:
    table = document.table
    path = saving.ask_path(window, document, "Data", {".csv": "CSV", ".xlsx": "Excel workbook"})
    saving.write(document, path, lambda target, monitor: write_table(target, table, monitor))
