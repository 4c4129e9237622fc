"""The controls for the confidence and the costs, of the model that is trained here or of a saved one."""

import math
from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from engine.core.errors import InputError
from engine.models.deciding import checked_costs
from engine.models.settings import CONFIDENCE
from gui.state.document import Document
from gui.state.messages import Message
from gui.widgets.controls import button, column, described, label, literal, place, row, scrolling, slider
from gui.widgets.setting_field import with_decimal_point

Costs = Mapping[str, float]
_LEVELS = (0.0, *(percent / 100 for percent in range(50, 100)), 0.995, 0.999)


def typed_percent(text: str) -> float | None:
    """The share that “2”, “2,5” or “2.5 %” stands for."""
    try:
        share = float(with_decimal_point(text.strip().removesuffix("%"))) / 100
    except ValueError:
        return None
    return round(share, 12) if math.isfinite(share) else None


class ConfidenceField(QWidget):
    def __init__(self, document: Document, name: str, chosen: Callable[[float], object]) -> None:
        super().__init__()
        self._document, self._chosen, self._value = document, chosen, 0.0
        self._slider = slider(
            f"{name} slider", CONFIDENCE.help, 0, len(_LEVELS) - 1, lambda step: chosen(_LEVELS[step])
        )
        self._slider.setPageStep(5)
        self._edit = described(QLineEdit(), name, CONFIDENCE.help)
        self._edit.setFixedWidth(self.fontMetrics().horizontalAdvance("99.99%") + 16)
        self._edit.editingFinished.connect(self._commit)
        self.setLayout(row(label(name), self._slider, self._edit, grow=self._slider))

    def show_value(self, confidence: float) -> None:
        self._value = confidence
        place(self._slider, min(range(len(_LEVELS)), key=lambda step: abs(_LEVELS[step] - confidence)))
        if not self._edit.isModified():
            self._edit.setText(f"{100 * confidence:.4g}%")

    def _commit(self) -> None:
        if not self._edit.isModified():
            return
        self._edit.setModified(False)
        text = self._edit.text()
        share = typed_percent(text)
        if share is not None and share <= 0.01 and "%" not in text:
            share = round(100 * share, 12)  # 0.95 means 95%
        if share is not None and CONFIDENCE.accepts(share):
            self._chosen(share)
        else:
            problem = f"The confidence must be from 0 to {100 * CONFIDENCE.high:g}%, not “{text}”."
            self._document.say(Message("bad_confidence", problem, "failure"))
        self.show_value(self._value)


class CostsButton(QWidget):
    """Says what the costs are, and opens them. `chosen` gets those that are not 1."""

    def __init__(self, name: str, chosen: Callable[[Costs], object]) -> None:
        super().__init__()
        self._chosen = chosen
        self._costs: Costs = {}
        tip = "Make one kind of mistake count for more than another. It needs no new training."
        self._button = button(name, tip, self._open, "flat")
        self.setLayout(row(self._button, None))

    def show_costs(self, classes: Sequence[str], costs: Costs) -> None:
        self._costs = {name: costs.get(name, 1.0) for name in classes}
        other = {name: cost for name, cost in self._costs.items() if cost != 1}
        text = f"{len(other)} classes have their own cost…" if other else "Every mistake costs the same…"
        if len(other) == 1:
            ((name, cost),) = other.items()
            short = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, 100)
            text = f"Missing “{short}” costs {cost:.3g}…"
        self._button.setText(literal(text))
        self._button.setEnabled(len(classes) > 1)

    def _open(self) -> None:
        _CostsDialog(self, self._costs, self._chosen).open()


class _CostsDialog(QDialog):
    def __init__(self, parent: QWidget, costs: Costs, chosen: Callable[[Costs], object]) -> None:
        super().__init__(parent)
        self._chosen, self._problem = chosen, label(kind="error", wrap=True)
        self.setWindowTitle("Costs")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._fields = {
            name: described(QLineEdit(f"{cost:.12g}"), f"Cost of missing {name}")
            for name, cost in costs.items()
        }
        form = QFormLayout()
        for name, field in self._fields.items():
            form.addRow(label(f"Missing “{name[:30]}” costs"), field)
        hint = "A class that costs more is missed less often, at the price of more false alarms."
        apply = button("Apply", "Use these costs.", self.accept, "primary")
        apply.setDefault(True)
        buttons = row(None, button("Cancel", "Close this.", self.reject), apply)
        scroll = scrolling(form)
        self.setLayout(
            column(label(hint, "quiet", wrap=True), scroll, self._problem, buttons, grow=scroll, margin=12)
        )
        self.resize(380, min(140 + 32 * len(costs), 560))

    def accept(self) -> None:
        typed = {name: with_decimal_point(field.text()) or "1" for name, field in self._fields.items()}
        try:
            costs = checked_costs(typed, list(typed))
        except InputError as error:
            self._problem.setText(str(error))
            return
        self._chosen({name: cost for name, cost in costs.items() if cost != 1})
        super().accept()
