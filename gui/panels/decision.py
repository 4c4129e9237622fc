"""The Decision tab, with the list of suspect labels if there are any."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from engine.analysis.sheets.boundary import equation
from engine.analysis.sheets.rows import suspect_sheet
from engine.analysis.sheets.summaries import headline
from engine.core.arrays import Ints
from engine.core.columns import Sheet
from engine.core.dataset import counted
from engine.core.errors import InputError
from engine.core.results import Result
from engine.core.suspects import leave_out_suspects, relabel_suspects
from engine.core.table import Table
from gui.state import fitting
from gui.state.document import Document
from gui.widgets import saving
from gui.widgets.controls import button, column, label, row, split, tooltip
from gui.widgets.decision_view import DecisionView
from gui.widgets.panel import ResultPanel
from gui.widgets.sheet_view import SheetView

_LONGEST_EQUATION = 150


class DecisionPanel(ResultPanel):
    WATCHES = frozenset({"result", "preview", "pair", "selection"})

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._view = view = DecisionView(self, "Decision plot")
        view.drawn = self._follow_view
        self._headline, self._equation = label(wrap=True), label(wrap=True)
        self._notes = label(kind="quiet", wrap=True)
        self._suspects = _Suspects(document)
        body = split({view.plot: 3, self._suspects: 1}, across=False)
        save = button("Save figure…", "Save this plot as PNG, SVG or PDF.", view.plot.save_requested.emit)
        controls = row(view.picker, view.details, None, save)
        self.set_content(column(self._headline, controls, body, self._equation, self._notes, grow=body))

    @property
    def shows_pair(self) -> bool:
        view = self._view.plot.view
        return view is not None and view.pair is not None

    def refresh(self, changed: set[str]) -> None:
        shown = self.document.shown
        if shown is None:
            why = "Run a model to see its boundary, and which samples are too close to call."
            self.show_empty(why, "Run the model", partial(fitting.run, self.document))
            return
        if changed != {"selection"}:
            self.show_content()
            self._show_result(*shown)
        self._suspects.follow_selection()

    def _show_result(self, result: Result, pair: int) -> None:
        suspects = suspect_sheet(result)
        self._suspects.show_suspects(result, suspects)
        self._view.show(result, pair, screening=True, suspects=None if suspects is None else suspects.keys)
        self._headline.setText(headline(result))
        findings = list(result.findings)
        if result.pairs[pair].rule is not None:  # what calls for action is in the message bar
            findings = [each for each in findings if not (each.warning or each.remedies)]
        notes = [finding.text for finding in findings[:2]]
        self._notes.setText(" ".join([*result.dataset.choices, *notes]))
        self._notes.setVisible(bool(self._notes.text()))

    def _follow_view(self) -> None:
        """A short equation is shown under its pair. A long one says nothing at a glance, and waits for Details."""
        view, text = self._view.plot.view, ""
        if view and view.pair is not None and view.fit and view.fit.rule and view.result.fitted.is_linear:
            text = equation(view.result.fitted, view.pair, typeset=True)
        self._equation.setToolTip(tooltip(text[:2000]))
        if view and len(text) > _LONGEST_EQUATION:
            start = text[:_LONGEST_EQUATION].rpartition(" ")[0]
            text = f"{start} … (Export has it whole)" if view.details else ""
        self._equation.setText(text)
        self._equation.setVisible(bool(text))
        self.refreshed.emit()


class _Suspects(QWidget):
    """What is done to a suspect specimen is done to all its readings."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._result: Result | None = None
        self._table, self._count = SheetView("Suspect labels", document), label()
        self._edits = (
            button(
                "Relabel",
                "Give the selected suspects their suggested class. Evaluate still tests their first one.",
                self._relabel,
            ),
            button(
                "Leave out",
                "Train without the selected suspects. Evaluate still tests them.",
                self._leave_out,
            ),
        )
        export = button(
            "Export…", "Save the list.", lambda: saving.save_shown(self, document, self._table.sheet)
        )
        self.setLayout(column(row(self._count, None, *self._edits, export), self._table))

    def show_suspects(self, result: Result, sheet: Sheet | None) -> None:
        self._result = result
        self.setVisible(bool(sheet))
        if sheet is not None:
            self._table.show_sheet(sheet)
            self._count.setText(counted(len(sheet), "suspect label"))

    def follow_selection(self) -> None:
        for each in self._edits:
            each.setEnabled(len(self._selected()) > 0)

    def _selected(self) -> Sheet:
        sheet = self._table.sheet
        return sheet if sheet.keys is None else sheet.take(np.isin(sheet.keys, self._document.selection))

    def _rows(self, table: Table, suspects: Sheet) -> Ints:
        assert self._result is not None
        assert suspects.keys is not None
        keys, of_row = self._result.dataset.keys, self._result.samples.of_row
        listed = np.isin(keys, suspects.keys)
        if of_row is not None:
            listed = np.isin(of_row, of_row[listed])
        return np.flatnonzero(np.isin(table.keys, keys[listed]))

    def _leave_out(self) -> None:
        chosen = self._selected()
        self._document.edit(
            "Leave suspects out", lambda table: leave_out_suspects(table, self._rows(table, chosen))
        )

    def _relabel(self) -> None:
        chosen = self._selected()

        def moved(table: Table) -> Table:
            for name in set(chosen["suggested"]):
                if name not in table.classes:
                    raise InputError(f"There is no longer a class “{name}”. Run the model again first.")
                rows = self._rows(table, chosen.take(chosen["suggested"] == name))
                table = relabel_suspects(table, rows, name)
            return table

        self._document.edit("Relabel suspects", moved)
