"""What a verdict takes: the confidence, a limit on wrong verdicts, and the costs. None needs new training."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from engine.core.dataset import counted
from engine.core.results import Result
from engine.models.settings import CONFIDENCE
from gui.state import deciding
from gui.state.document import Document
from gui.state.messages import Message
from gui.widgets.controls import column, described, label, row, tooltip
from gui.widgets.deciding import ConfidenceField, CostsButton, typed_percent
from gui.widgets.panel import Panel


class VerdictBox(Panel):
    WATCHES = frozenset({"model", "settings", "result", "costs", "table"})

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._confidence = ConfidenceField(document, "Confidence", partial(deciding.set_confidence, document))
        self._record = label(kind="quiet", wrap=True)
        self._record.setToolTip(
            tooltip(
                "These samples also helped to choose the model. For figures to quote, use the Evaluate tab."
            )
        )
        self._record.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._record.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)  # or the slider moves in a drag
        tip = "Type a percentage, to get the lowest confidence that keeps wrong verdicts under it, with 95% certainty."
        self._limit = described(QLineEdit(), "At most this % wrong", tip)
        self._limit.setFixedWidth(self.fontMetrics().horizontalAdvance("0.00") + 16)
        self._limit.editingFinished.connect(self._ask_limit)
        self._limited: Result | None = None
        self._costs = CostsButton("Costs", lambda costs: document.change(costs=costs))
        self.setLayout(
            column(
                label("Verdicts", "heading"),
                self._confidence,
                self._record,
                row(label("At most"), self._limit, label("% wrong"), None),
                self._costs,
            )
        )

    def refresh(self, _changed: set[str]) -> None:
        document = self.document
        result = deciding.own_result(document)
        self._confidence.show_value(document.settings[CONFIDENCE.name])
        self._record.setText(_record(result, document.settings[CONFIDENCE.name]))
        self._limit.setEnabled(result is not None and result.validation is not None)
        if result is not self._limited and not self._limit.isModified():
            self._limit.clear()  # it was met by another model or rule
            self._limited = None
        self._costs.show_costs(document.table.classes, document.project.costs)

    def _ask_limit(self) -> None:
        document, text = self.document, self._limit.text()
        if not self._limit.isModified():
            return
        share = typed_percent(text)
        if share is None and text.strip():
            document.say(Message("bad_confidence", f"Type a percentage, such as 2, not “{text}”.", "failure"))
        if share is None or not deciding.limit_wrong(document, share):
            self._limit.clear()  # or it would read as a promise
        self._limited = document.project.result
        self._limit.setModified(False)


def _record(result: Result | None, confidence: float) -> str:
    if result is None or result.sample_prediction is None:
        return "Run a model to see how many samples this decides."
    if result.decision.confidence != confidence:
        return "Run again to work out the chances."
    rule, held, validation = result.decision, result.held_out, result.validation
    if held is None or validation is None:
        decided = result.sample_prediction.decided(rule)
        return f"Decides {decided.sum():,} of {counted(len(decided), 'sample')}, by belief alone."
    decided = validation.decided(rule)
    text = f"Decides {decided.sum():,} of {counted(len(decided), 'sample')}."
    if not decided.any():
        return text
    wrong = np.count_nonzero(decided & (validation.lean != held.labels))
    return f"{text}\n{wrong:,} wrong in cross-validation ({wrong / decided.sum():.1%})."
