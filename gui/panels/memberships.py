"""The Memberships tab."""

from functools import partial

from PySide6.QtWidgets import QCheckBox

from engine.analysis.sheets.boundary import hyperplane_sheet
from engine.analysis.sheets.rows import membership_sheet
from engine.analysis.sheets.verdicts import BELIEF_CAVEAT, DEGREE_CAVEAT
from gui.state import fitting
from gui.state.document import Document
from gui.widgets import saving
from gui.widgets.controls import button, column, described, label, row
from gui.widgets.panel import ResultPanel
from gui.widgets.sheet_view import SheetView


class MembershipPanel(ResultPanel):
    WATCHES = frozenset({"result", "preview", "pair"})

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._table = SheetView("Membership table", document)
        self._only = described(
            QCheckBox("Only the undecided"),
            "Only the undecided",
            "Show only the samples that are too close to call.",
        )
        self._only.toggled.connect(lambda: self.refresh(set()))
        table = button(
            "Export table…",
            "Save the table as it is shown.",
            lambda: saving.save_shown(self, document, self._table.sheet),
        )
        plane = button("Export hyperplane…", "Save the boundary, in your own units.", self._export_plane)
        caveats = label(f"{BELIEF_CAVEAT} {DEGREE_CAVEAT}", "quiet", wrap=True)
        self.set_content(column(row(self._only, None, table, plane), self._table, caveats, grow=self._table))

    def refresh(self, _changed: set[str]) -> None:
        shown = self.document.shown
        if shown is None or shown[0].prediction is None:
            why = "A trained model lists every sample here, with its verdict, belief, degree and membership."
            self.show_empty(why, "Run the model", partial(fitting.run, self.document))
            return
        self.show_content()
        (result, pair), sheet = shown, membership_sheet(*shown)
        undecided = ~shown[0].prediction.decided(result.decision)[result.pairs[pair].rows]
        self._table.show_sheet(sheet.take(undecided) if self._only.isChecked() else sheet)

    def _export_plane(self) -> None:
        if shown := self.document.shown:
            saving.save_sheet(self, self.document, "Hyperplane", partial(hyperplane_sheet, shown[0].fitted))
