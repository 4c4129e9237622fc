"""The column between the data and the results."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QRadioButton

from engine.core.dataset import Missing
from engine.core.spectra import spectral_positions
from engine.editing.arranging import rows_with_problems
from engine.models.registry import MODELS
from engine.models.settings import CONFIDENCE
from gui.panels.model.form import Form, Lines
from gui.panels.model.leaderboard import Leaderboard
from gui.panels.model.verdicts import VerdictBox
from gui.state import fitting
from gui.state.document import EVERYTHING, Document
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
)
from gui.widgets.panel import Panel

_RULES = {None: "Ask", Missing.DROP.value: "Leave rows out", Missing.WIDEN.value: "Estimate the cells"}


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
        self._forms = {name: Form(document, model) for name, model in MODELS.items()}
        self._advanced = self._spectral = False
        self._more = button(
            "More settings", "Show the settings that are seldom changed.", self._toggle_more, "flat"
        )
        reset = button("Defaults", "Put this model's settings back to their defaults.", self._reset, "flat")
        body = column(
            *self._radios.values(),
            self._summary,
            *self._forms.values(),
            self._shared_lines(),
            row(self._more, None, reset),
            Leaderboard(document),
            None,
        )
        body.setContentsMargins(0, 0, 4, 0)
        scroll = scrolling(body)
        self._run = button("Run", "Train the model on the table (Ctrl+R).", self.run_or_stop, "primary")
        self._run.setMinimumHeight(36)
        self.setLayout(
            column(label("Model", "heading"), scroll, VerdictBox(document), self._run, grow=scroll)
        )
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("Belief degree α  Neighbours, planes") + 54)
        document.runner.changed.connect(self._show_running)

    def _shared_lines(self) -> Lines:
        document, lines = self.document, Lines()
        tip = "The class that positive scores mean, and that screening looks for."
        self._positive = choice("Positive class", tip, {}, lambda name: document.change(positive=name))
        lines.add("Positive class", tip, self._positive)
        tip = "What training does about the cells that are marked in the table."
        self._missing = choice(
            "Bad cells", tip, _RULES, lambda rule: document.change(missing=rule and Missing(rule))
        )
        self._missing_caption = lines.add("Bad cells", tip, self._missing)
        return lines

    def _choose(self, name: str, checked: bool) -> None:
        if checked and name != self.document.project.model:
            self.document.invalid.clear()
            self.document.change(model=name)

    def _toggle_more(self) -> None:
        self._advanced = not self._advanced
        retitle(self._more, "Fewer settings" if self._advanced else "More settings")
        self.refresh({"model"})

    def _reset(self) -> None:
        document = self.document
        document.invalid.clear()
        document.set_settings(document.model.complete({CONFIDENCE.name: document.settings[CONFIDENCE.name]}))
        self.refresh({"model"})

    def run_or_stop(self) -> None:
        if self.document.runner.running(fitting.FIT):
            fitting.stop(self.document, only_the_fit=True)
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
        if changed & {"model", EVERYTHING}:
            self._forms[project.model].fold()
        if "table" in changed:
            self._spectral = bool(
                np.isfinite(spectral_positions([each.name for each in table.features])).any()
            )
        self._forms[project.model].refresh(self._advanced, self._spectral)
        if changed & {"table", "positive", "missing"}:
            offer(self._positive, {name: name for name in table.classes}, self.document.positive)
            offer(self._missing, _RULES, project.missing)
            for widget in (self._missing, self._missing_caption):
                widget.setVisible(bool(rows_with_problems(table).any()))
