"""What Automatic has tried, while it searches and after."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from engine.core.choice import Choice
from engine.core.columns import cell_text
from engine.core.dataset import counted
from engine.core.results import Result
from gui.state import fitting
from gui.state.document import Document
from gui.widgets.controls import boxed, button, column, described, label, row, tooltip
from gui.widgets.panel import Panel

_LINES_IN_VIEW = 5


class Leaderboard(Panel):
    WATCHES = frozenset({"result", "live_choice", "model"})

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._choice: Choice | None = None
        self._summary = label(wrap=True)
        tip = "What was tried, with the truest chances first. The one in bold is chosen."
        self._list = lines = described(QTreeWidget(), "Leaderboard", tip)
        lines.setHeaderLabels(["", "errors"])
        lines.headerItem().setToolTip(1, tooltip("The share of wrong leans in cross-validation."))
        lines.setRootIsDecorated(False)
        lines.setUniformRowHeights(True)
        lines.header().setStretchLastSection(False)
        lines.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        lines.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        lines.setFixedHeight((_LINES_IN_VIEW + 1) * (self.fontMetrics().height() + 4) + 6)
        self._open = button(
            "Open as settings",
            "Train the selected line as a named model, whose settings you can then change.",
            self._open_selected,
            "flat",
        )
        self._content = boxed(column(self._summary, lines, row(self._open, None)))
        self.setLayout(column(self._content))

    def refresh(self, _changed: set[str]) -> None:
        document, result = self.document, self.document.project.result
        choice = result.choice if result and document.model.is_automatic else None
        if document.live_choice:
            choice = document.live_choice[0]
        self._content.setVisible(choice is not None)
        self._open.setVisible(document.live_choice is None)
        if choice is None:
            return
        if document.live_choice is None:
            self._summary.setText(_won(choice, result))
        else:
            self._summary.setText(
                "Searching. Stop keeps the best so far." if choice.stopped else "Training the best."
            )
        if choice is not self._choice:
            self._choice = choice
            self._fill(choice)

    def _fill(self, choice: Choice) -> None:
        self._list.clear()
        self._list.headerItem().setText(0, f"{counted(len(choice.candidates), 'model')} tried")
        for place, candidate in enumerate(choice.candidates):
            errors = "" if np.isnan(candidate.errors) else f"{candidate.errors:.1%}"
            line = QTreeWidgetItem(self._list, [candidate.title, errors])
            line.setToolTip(
                0, tooltip(f"{candidate.title}\nLog loss {cell_text(candidate.loss) or 'unknown'}")
            )
            line.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            if place == choice.winner:
                bold = line.font(0)
                bold.setBold(True)
                line.setFont(0, bold)
                self._list.setCurrentItem(line)

    def _open_selected(self) -> None:
        if self._choice is not None:
            fitting.open_candidate(self.document, self._choice.candidates[self._list.currentIndex().row()])


def _won(choice: Choice, result: Result | None) -> str:
    if choice.accuracy is None:
        return choice.summary
    held = result and result.held_out
    measure = "balanced accuracy" if held and np.ptp(held.weights) > 0 else "accuracy"
    if result and result.fitted.costs is not None:
        measure += " at equal costs"
    accuracy, low, high = choice.accuracy
    return f"{choice.summary}\nExpected {measure}: {accuracy:.0%} ({low:.0%} to {high:.0%})."
