"""A model's settings, made from its parameters alone."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLabel, QWidget

from engine.core.parameters import Parameter, Settings
from engine.models.settings import CONFIDENCE, VERDICT_ALPHA
from engine.models.spec import Model
from gui.state.document import Document
from gui.widgets.controls import column, described, label, literal, tooltip
from gui.widgets.setting_field import SettingField


class Lines(QGridLayout):
    """Captions and fields, in columns that are as wide in every part of the panel."""

    def __init__(self) -> None:
        super().__init__()
        self.setContentsMargins(0, 0, 0, 0)
        self.setSpacing(5)
        self.setColumnStretch(1, 1)

    def add(self, text: str, tip: str, field: QWidget) -> QLabel:
        caption, line = label(text), self.rowCount()
        caption.setWordWrap(True)
        caption.setToolTip(tooltip(tip))
        caption.setFixedWidth(caption.fontMetrics().horizontalAdvance("Uncertainty used") + 8)
        self.addWidget(caption, line, 0)
        self.addWidget(field, line, 1)
        return caption


class _Tick(QCheckBox):
    """Ticked, the parameter has the value that it declares for that. Unticking gives it its default."""

    def __init__(self, parameter: Parameter, change: Callable[[Settings], object]) -> None:
        assert parameter.tick is not None
        caption, self._value = parameter.tick
        super().__init__(literal(caption))
        self.parameter = parameter
        described(self, caption, parameter.help)
        self.clicked.connect(lambda on: change({parameter.name: self._value if on else parameter.default}))

    def show_settings(self, settings: Settings) -> None:
        self.setChecked(settings[self.parameter.name] == self._value)


class Form(QWidget):
    """An advanced setting is also shown once it leaves its default, so that nothing acts unseen."""

    def __init__(self, document: Document, model: Model) -> None:
        super().__init__()
        self._document, self._model = document, model
        self._changed: set[str] = set()
        self._ticks = [
            _Tick(each, partial(document.set_settings, model=model.name))
            for each in model.parameters
            if each.tick
        ]
        lines = Lines()
        fields = [
            SettingField(document, model.name, each)
            for each in sorted(model.parameters, key=lambda each: each.advanced)
            if each.name != CONFIDENCE.name  # it has a place of its own, for all models
        ]
        self._lines = [(lines.add(each.parameter.label, each.parameter.help, each), each) for each in fields]
        self.setLayout(column(*self._ticks, lines))

    def fold(self) -> None:
        """Let go of the advanced settings that are back at their defaults."""
        self._changed.clear()

    def refresh(self, advanced: bool, spectral: bool) -> None:
        document = self._document
        settings, result = document.settings, document.project.result
        settled = result.settings if result and result.request.model == self._model.name else {}
        meanings = {**settled, VERDICT_ALPHA.name: self._model.training_alpha(settings)}
        for tick in self._ticks:
            tick.show_settings(settings)
        ticked = {tick.parameter.name for tick in self._ticks if tick.isChecked()}
        for caption, field in self._lines:
            parameter, value = field.parameter, settings[field.parameter.name]
            if value != parameter.default and parameter.name not in ticked:
                self._changed.add(parameter.name)
            shown = parameter.applies(settings) and self._is_wanted(parameter, advanced, spectral)
            if not shown:
                document.invalid.pop(parameter.name, None)
            caption.setVisible(shown)
            field.setVisible(shown)
            field.show_value(value, meanings.get(parameter.name), spectral)

    def _is_wanted(self, parameter: Parameter, advanced: bool, spectral: bool) -> bool:
        if parameter.name in self._changed:
            return True
        if parameter.for_spectra and not spectral:
            return False
        return advanced or not (parameter.advanced or parameter.tick)
