"""The Decision tab, with the list of suspect labels where the model has one."""

from functools import partial

import numpy as np

from engine.analysis.sheets.boundary import equation
from engine.analysis.sheets.rows import suspect_sheet
from engine.analysis.sheets.summaries import headline
from engine.core import edits
from engine.core.arrays import Ints
from engine.core.dataset import counted
from engine.core.errors import InputError
from engine.core.results import Result
from engine.core.table import Table
from gui.state import fitting
from gui.state.document import Document
from gui.widgets import saving
from gui.widgets.controls import boxed, button, column, label, row, split, tooltip
from gui.widgets.decision_view import DecisionView
from gui.widgets.panel import ResultPanel
from gui.widgets.sheet_view import SheetView


class DecisionPanel(ResultPanel):
    WATCHES = frozenset({"result", "preview", "pair", "selection"})

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._view = DecisionView(self, "Decision plot")
        self._headline, self._equation, self._notes = (
            label(wrap=True),
            label(wrap=True),
            label(kind="quiet", wrap=True),
        )
        self._suspects, self._suspect_count = SheetView("Suspect labels", document), label()
        self._relabel = button(
            "Relabel",
            "Give the selected suspects their suggested class. It can be undone.",
            self._move_suspects,
        )
        self._leave = button(
            "Leave out", "Train without the selected suspects. It can be undone.", self._leave_suspects
        )
        export = button(
            "Export…", "Save the list.", lambda: saving.save_shown(self, document, self._suspects.sheet)
        )
        self._suspect_box = boxed(
            column(row(self._suspect_count, None, self._relabel, self._leave, export), self._suspects)
        )
        body = split({self._view.plot: 7, self._suspect_box: 3}, across=False)
        save = button(
            "Save figure…", "Save this plot as PNG, SVG or PDF.", self._view.plot.save_requested.emit
        )
        self.set_content(
            column(
                self._headline,
                row(self._view.picker, None, save),
                body,
                self._equation,
                self._notes,
                grow=body,
            )
        )

    def refresh(self, changed: set[str]) -> None:
        shown = self.document.shown
        if shown is None:
            why = "Run a model to see its boundary, and which samples are too close to call."
            self.show_empty(why, "Run the model", partial(fitting.run, self.document))
            return
        if changed != {"selection"}:
            self.show_content()
            self._show_result(*shown)
        for each in (self._relabel, self._leave):
            each.setEnabled(len(self._selected_suspects()) > 0)

    def _show_result(self, result: Result, pair: int) -> None:
        fit = result.pairs[pair]
        self._view.show(result, pair, screening=True)
        self._headline.setText(headline(result))
        text = equation(result.fitted, pair, typeset=True) if fit.rule and result.fitted.is_linear else ""
        self._equation.setVisible(bool(text))
        self._equation.setText(
            text if len(text) < 190 else text[:150].rpartition(" ")[0] + " … (Export has it whole)"
        )
        self._equation.setToolTip(tooltip(text[:2000]))
        notes = [finding.text for finding in result.findings if not finding.warning or fit.rule is None][:2]
        self._notes.setText(" ".join([*result.dataset.choices, *notes]))
        self._notes.setVisible(bool(self._notes.text()))
        suspects = suspect_sheet(result)
        self._suspect_box.setVisible(suspects is not None)
        if suspects is not None:
            self._suspects.show_sheet(suspects)
            self._suspect_count.setText(counted(len(suspects), "suspect label"))

    def _selected_suspects(self) -> Ints:
        keys = self._suspects.rows.keys
        return np.arange(0) if keys is None else np.intersect1d(keys, self.document.selection)

    def _leave_suspects(self) -> None:
        rows = np.flatnonzero(np.isin(self.document.table.keys, self._selected_suspects()))
        self.document.edit("Leave rows out", lambda table: edits.set_used(table, rows, False))

    def _move_suspects(self) -> None:
        sheet, chosen = self._suspects.sheet, self._selected_suspects()

        def moved(table: Table) -> Table:
            for name in set(sheet["suggested"]):
                keys = np.intersect1d(sheet.take(sheet["suggested"] == name).keys, chosen)  # type: ignore[arg-type]
                if len(keys) and name not in table.classes:
                    raise InputError(f"There is no longer a class “{name}”. Run the model again first.")
                if len(keys):
                    table = edits.set_labels(table, np.flatnonzero(np.isin(table.keys, keys)), [name])
            return table

        self.document.edit("Relabel", moved)
