"""Pinned solutions side by side, and the best compromise among them."""

from PySide6.QtWidgets import QCheckBox

from engine.analysis.compromise import best_compromise
from engine.analysis.sheets.summaries import shortlist_sheet
from engine.core.front import Pin
from gui.state.document import Document
from gui.state.exploring import Exploration
from gui.widgets.controls import button, column, described, label, row
from gui.widgets.panel import Panel
from gui.widgets.sheet_view import SheetView


class ShortlistPage(Panel):
    WATCHES = frozenset({"shortlist", "reversed_rule", "front", "pair"})

    def __init__(self, document: Document, exploration: Exploration) -> None:
        super().__init__(document)
        self._exploration = exploration
        self._table = SheetView("Shortlist", document)
        self._table.selectionModel().selectionChanged.connect(self._show_selected)
        self._reason = label(wrap=True)
        tip = "The compromise rests on as few positive samples as it can (the least N⁺ with N⁺ ≤ N⁻). This swaps the classes."
        self._reverse = described(QCheckBox("Reverse the rule"), "Reverse the rule", tip)
        self._reverse.clicked.connect(lambda checked: document.change(reversed_rule=checked))
        self._show = button(
            "Show the compromise",
            "Preview the best compromise.",
            lambda: self._preview(exploration.compromise),
        )
        self._remove = button(
            "Remove", "Take the selected solution off the shortlist.", self._remove_selected
        )
        self.setLayout(
            column(
                self._table,
                self._reason,
                row(self._reverse, None, self._remove, self._show),
                grow=self._table,
            )
        )

    def refresh(self, _changed: set[str]) -> None:
        pins, reverse = self._exploration.pins, self.document.project.reversed_rule
        best, reason = best_compromise(pins, reverse)
        self._table.show_sheet(shortlist_sheet(pins, best))
        self._reason.setText(reason if pins else "Pin points of the front to compare them here.")
        self._reverse.setChecked(reverse)
        self._show.setEnabled(best is not None)
        self._remove.setEnabled(False)

    def _selected(self) -> Pin | None:
        line = self._table.current_line()
        return None if line is None else self._exploration.pins[line]

    def _show_selected(self) -> None:
        self._remove.setEnabled(self._selected() is not None)
        self._preview(self._selected())

    def _preview(self, pin: Pin | None) -> None:
        if pin:
            self._exploration.show_settings(alpha=pin.alpha, w2=pin.w2)

    def _remove_selected(self) -> None:
        self.document.change(
            shortlist=tuple(pin for pin in self.document.project.shortlist if pin is not self._selected())
        )
