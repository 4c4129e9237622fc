"""The control for one model setting, made from its parameter."""

import re

from PySide6.QtWidgets import QLineEdit, QWidget

from engine.core.errors import InputError
from engine.core.parameters import AUTO, Parameter
from gui.state.document import Document
from gui.state.messages import Message
from gui.widgets.controls import choice, described, offer, place, restyle, row, slider


def with_decimal_point(text: str) -> str:
    """A typed comma is a decimal mark, unless it may be a thousands separator. Then it is left to be refused."""
    text = text.strip()
    return text if re.fullmatch(r"[1-9]\d*,\d{3}", text) else text.replace(",", ".")


class SettingField(QWidget):
    """A list of choices, or a number that has a slider if it runs from 0 to 1."""

    def __init__(self, document: Document, model: str, parameter: Parameter) -> None:
        super().__init__()
        self._document, self._model, self.parameter = document, model, parameter
        self._box = self._slider = self._edit = None
        name, tip = parameter.label, parameter.help
        if parameter.choices:
            self._box = choice(name, tip, parameter.choices, self._set)
            self.setLayout(row(self._box))
            self.setFocusProxy(self._box)
            return
        self._edit = edit = described(QLineEdit(), name, f"{tip} It is {parameter.allowed}.")
        edit.editingFinished.connect(self._commit)
        self.setFocusProxy(edit)
        parts: list[QWidget] = [edit]
        if parameter.presets:
            self._box = choice(
                f"{name} preset",
                tip,
                {None: "Other"} | {value: text for text, value in parameter.presets.items()},
                self._set,
            )
            parts.insert(0, self._box)
        elif parameter.high <= 1:
            self._slider = slider(
                f"{name} slider",
                tip,
                0,
                100,
                lambda step: self._set(min(max(step / 100, parameter.low), parameter.high)),
            )
            parts.insert(0, self._slider)
        if len(parts) > 1:
            edit.setFixedWidth(self.fontMetrics().horizontalAdvance("0.00000") + 16)
        self.setLayout(row(*parts, grow=parts[0]))

    def _set(self, value: object) -> None:
        if value is not None:
            self._document.invalid.pop(self.parameter.name, None)
            self._document.set_settings({self.parameter.name: value}, self._model)

    def _commit(self) -> None:
        edit, document, name = self._edit, self._document, self.parameter.name
        if edit is None or not edit.isModified():
            return
        edit.setModified(False)
        text = edit.text().strip() or str(self.parameter.default)
        try:
            value = self.parameter.parse(with_decimal_point(text))
        except InputError:
            document.invalid[name] = f"{self.parameter.label} must be {self.parameter.allowed}, not “{text}”."
            restyle(edit, "invalid", True)
            document.say(Message("bad_setting", document.invalid[name], "failure"))
            return
        if document.message and document.message.code == "bad_setting":
            document.say(None)
        self._set(value)

    def show_value(self, value: float | str, meaning: float | None = None, spectral: bool = False) -> None:
        """`meaning` is what `auto` last came to. The choices for spectra are offered if the table is `spectral`."""
        parameter, edit = self.parameter, self._edit
        if self._box is not None and parameter.choices:
            hidden = frozenset() if spectral else parameter.spectral_choices - {value}
            offer(
                self._box, {key: text for key, text in parameter.choices.items() if key not in hidden}, value
            )
        elif self._box is not None:
            self._box.setCurrentIndex(max(self._box.findData(value), 0))
        number = meaning if value == AUTO else value
        if self._slider is not None:
            place(self._slider, 100 * float(number or 0))
        if edit is not None and parameter.name not in self._document.invalid and not edit.isModified():
            edit.setText(str(value) if isinstance(value, str) or parameter.whole else f"{value:.6g}")
            edit.setCursorPosition(0)
            restyle(edit, "invalid", False)
