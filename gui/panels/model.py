"""The model panel: which model, its settings, and Run."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QLabel, QRadioButton, QWidget

from engine.core.dataset import Missing
from engine.editing.arranging import rows_with_problems
from engine.models.registry import MODELS
from engine.models.spec import Model
from gui.state import fitting
from gui.state.document import Document
from gui.widgets.controls import (
    button,
    choice,
    column,
    commit_typing,
    described,
    label,
    offer,
    retitle,
    row,
    scrolling,
    tooltip,
)
from gui.widgets.panel import Panel
from gui.widgets.setting_field import SettingField

_RULES = {None: "Ask", Missing.DROP.value: "Leave rows out", Missing.WIDEN.value: "Estimate the cells"}


def _add(grid: QGridLayout, text: str, tip: str, field: QWidget) -> QLabel:
    caption, line = label(text), grid.rowCount()
    caption.setWordWrap(True)
    caption.setToolTip(tooltip(tip))
    caption.setFixedWidth(caption.fontMetrics().horizontalAdvance("Uncertainty used") + 8)
    grid.addWidget(caption, line, 0)
    grid.addWidget(field, line, 1)
    return caption


def _grid() -> QGridLayout:
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setSpacing(5)
    grid.setColumnStretch(1, 1)
    return grid


class _Form(QWidget):
    """Made from the model's parameters alone."""

    def __init__(self, document: Document, model: Model) -> None:
        super().__init__()
        self._document, self._model = document, model
        grid = _grid()
        fields = [
            SettingField(document, model.name, each)
            for each in sorted(model.parameters, key=lambda each: each.advanced)
        ]
        self._lines = [
            (_add(grid, field.parameter.label, field.parameter.help, field), field) for field in fields
        ]
        self.setLayout(grid)

    def refresh(self, advanced: bool) -> None:
        document = self._document
        settings, result = document.settings, document.project.result
        settled = result.settings if result and result.request.model == self._model.name else {}
        meanings = {**settled, "verdict_alpha": self._model.training_alpha(settings)}
        for caption, field in self._lines:
            parameter = field.parameter
            shown = (
                parameter.applies(settings)
                and not parameter.for_spectra
                and (advanced or not parameter.advanced)
            )
            if not shown:
                document.invalid.pop(parameter.name, None)
            caption.setVisible(shown)
            field.setVisible(shown)
            field.show_value(settings[parameter.name], meanings.get(parameter.name))


class ModelPanel(Panel):
    WATCHES = frozenset({"model", "settings", "table", "positive", "missing", "result"})

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._radios = {
            name: described(QRadioButton(model.title), model.title, model.summary)
            for name, model in MODELS.items()
        }
        for name, radio in self._radios.items():
            radio.toggled.connect(partial(self._choose, name))
        self._summary = label(kind="quiet", wrap=True)
        self._forms = {name: _Form(document, model) for name, model in MODELS.items()}
        shared = _grid()
        tip = "The class that positive scores mean, and that screening looks for."
        self._positive = choice("Positive class", tip, {}, lambda name: document.change(positive=name))
        _add(shared, "Positive class", tip, self._positive)
        tip = "What training does about the cells that are marked in the table."
        self._missing = choice(
            "Bad cells", tip, _RULES, lambda rule: document.change(missing=rule and Missing(rule))
        )
        self._missing_caption = _add(shared, "Bad cells", tip, self._missing)
        self._advanced = False
        self._more = button(
            "More settings", "Show the settings that are seldom changed.", self._toggle_more, "flat"
        )
        reset = button("Defaults", "Put this model's settings back to their defaults.", self._reset, "flat")
        body = column(
            *self._radios.values(),
            self._summary,
            shared,
            *self._forms.values(),
            row(self._more, None, reset),
            None,
        )
        body.setContentsMargins(0, 0, 4, 0)
        scroll = scrolling(body)
        self._run = button("Run", "Train the model on the table (Ctrl+R).", self.run_or_stop, "primary")
        self._run.setMinimumHeight(36)
        self.setLayout(column(label("Model", "heading"), scroll, self._run, grow=scroll))
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("Belief degree α  Neighbours, planes") + 54)
        document.runner.changed.connect(self._show_running)

    def _choose(self, name: str, checked: bool) -> None:
        if checked and name != self.document.project.model:
            self.document.invalid.clear()
            self.document.change(model=name)

    def _toggle_more(self) -> None:
        self._advanced = not self._advanced
        retitle(self._more, "Fewer settings" if self._advanced else "More settings")
        self.refresh(set())

    def _reset(self) -> None:
        document = self.document
        document.invalid.clear()
        document.set_settings(document.model.complete({}))

    def run_or_stop(self) -> None:
        if self.document.runner.running(fitting.FIT):
            self.document.runner.cancel(fitting.FIT)
        else:
            commit_typing()
            fitting.run(self.document)

    def _show_running(self) -> None:
        retitle(self._run, "Stop" if self.document.runner.running(fitting.FIT) else "Run")

    def refresh(self, changed: set[str]) -> None:
        project, table = self.document.project, self.document.table
        self._radios[project.model].setChecked(True)
        self._summary.setText(self.document.model.summary)
        for name, form in sorted(self._forms.items(), key=lambda each: each[0] == project.model):
            form.setVisible(name == project.model)
        self._forms[project.model].refresh(self._advanced)
        if changed & {"table", "positive", "missing"}:
            offer(self._positive, {name: name for name in table.classes}, self.document.positive)
            offer(self._missing, _RULES, project.missing)
            for widget in (self._missing, self._missing_caption):
                widget.setVisible(bool(rows_with_problems(table).any()))
