"""The Memberships tab: every training sample's verdict, and its part in the model."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QStackedLayout

from engine.analysis.sheets.boundary import hyperplane_sheet
from engine.analysis.sheets.rows import membership_sheet
from engine.analysis.sheets.verdicts import (
    DEGREE_CAVEAT,
    LEAN,
    remeasure_sheet,
    sample_sheet,
    to_measure_again,
)
from engine.core.columns import Sheet
from engine.core.results import Result
from gui.state import fitting
from gui.state.document import Document
from gui.widgets import saving
from gui.widgets.controls import boxed, button, column, label, row, segments
from gui.widgets.panel import ResultPanel
from gui.widgets.sheet_view import SheetView
from gui.widgets.verdict_table import VerdictTable

_JOB = "verdicts"
_VIEWS = {
    "All verdicts": "Every sample, with its chance, and what to do if it is undecided.",
    "In the model": "Each row's score, membership and slack, for one pair of classes.",
}
_IN_THE_VERDICTS = {LEAN, "verdict", "chance", "decided", "reason"}
_LISTED_AT_ONCE = 5000  # up to here the last list stays until the next comes, so that a drag does not flicker


class MembershipPanel(ResultPanel):
    WATCHES = frozenset({"result", "preview", "pair"})

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._listed: Result | None = None
        self._again = button(
            "Export to measure again…",
            "Save the samples that a finer measurement would probably decide, with what to measure.",
            self._export_again,
        )
        export = button(
            "Export…", "Save the verdicts that are shown.", lambda: self._export(self._verdicts.sheet)
        )
        self._verdicts = VerdictTable(document, "Verdicts", self._again, export)
        self._table = SheetView("Membership table", document)
        self._memberships = Sheet("", ())
        table = button("Export table…", "Save this table, with the verdicts.", self._export_memberships)
        plane = button("Export hyperplane…", "Save the boundary, in your own units.", self._export_plane)
        details = column(
            row(None, table, plane), self._table, label(DEGREE_CAVEAT, "quiet", wrap=True), grow=self._table
        )
        self._views = QStackedLayout()
        self._views.addWidget(self._verdicts)
        self._views.addWidget(boxed(details))
        views = row(*segments(_VIEWS, self._choose_view).values(), None)
        self.set_content(column(views, self._views, grow=self._views))

    @property
    def shows_pair(self) -> bool:
        return self._views.currentWidget() is not self._verdicts

    def _choose_view(self, title: str) -> None:
        self._views.setCurrentIndex(list(_VIEWS).index(title))
        self.refresh(set())
        self.refreshed.emit()

    def refresh(self, _changed: set[str]) -> None:
        document, shown = self.document, self.document.shown
        document.runner.cancel(_JOB)
        if shown is None or shown[0].sample_prediction is None:
            why = "A trained model lists every sample here, with its verdict, its chance and what to do about it."
            self.show_empty(why, "Run the model", partial(fitting.run, document))
            self._listed = None
            return
        result = shown[0]
        if self.shows_pair:
            self._memberships = sheet = membership_sheet(*shown)
            own = tuple(each for each in sheet.columns if each.name not in _IN_THE_VERDICTS)
            self._table.show_sheet(replace(sheet, columns=own))
        if self.shows_pair or result is self._listed:
            self.show_content()
            return
        same_rows = self._listed is not None and self._listed.dataset is result.dataset
        if not same_rows or len(result.dataset) > _LISTED_AT_ONCE:
            self.show_waiting("Working out the advice…")
        document.runner.start(_JOB, partial(sample_sheet, result), partial(self._list, result))

    def _list(self, result: Result, sheet: Sheet) -> None:
        self._listed = result
        self.show_content()
        samples, keys = result.samples, result.dataset.keys
        if samples.of_row is None:
            self._verdicts.link_readings(keys[:0], keys[:0])
        else:
            self._verdicts.link_readings(keys, samples.dataset.keys[samples.of_row])
        self._verdicts.show_sheet(sheet, result.fitted.costs is not None)
        self._again.setEnabled(bool(to_measure_again(result).any()))

    def _export(self, sheet: Sheet) -> None:
        saving.save_shown(self, self.document, sheet)

    def _export_memberships(self) -> None:
        self._export(self._memberships.take(self._table.rows.order))

    def _export_again(self) -> None:
        if self._listed is not None:
            saving.save_made(self, self.document, "To measure again", partial(remeasure_sheet, self._listed))

    def _export_plane(self) -> None:
        if shown := self.document.shown:
            saving.save_sheet(self, self.document, "Hyperplane", partial(hyperplane_sheet, shown[0].fitted))
