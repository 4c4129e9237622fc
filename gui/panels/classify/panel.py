"""The model in use, the ways to give it samples, and their verdicts."""

from functools import partial

import numpy as np
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QStackedLayout

from engine.analysis.importance.pushes import Pushes, pushes_of
from engine.analysis.sheets.verdicts import NEW_LEAN, NewSamples
from engine.core.classifier import Classifier
from engine.core.dataset import counted
from engine.core.monitor import Monitor
from engine.core.table import Table
from engine.files.reading.samples import for_model
from gui.panels.classify.typing_in import SampleDialog
from gui.state import deciding
from gui.state.classifying import CLASSIFY, open_samples
from gui.state.document import Document
from gui.state.storage import open_model
from gui.widgets import dialogs, saving
from gui.widgets.controls import boxed, button, column, label, row
from gui.widgets.deciding import ConfidenceField, CostsButton
from gui.widgets.panel import ResultPanel
from gui.widgets.verdict_table import VerdictTable

_PUSHES = "pushes of a new sample"
_NAMED_PUSHES = 3


class ClassifyPanel(ResultPanel):
    WATCHES = frozenset({"result", "opened_model", "predictions"})

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._typed: dict[str, str] = {}
        self._listed: Table | None = None
        self._about, self._next = label(wrap=True), label(kind="quiet", wrap=True)
        self._own = button(
            "Use the trained model",
            "Go back to the model that was trained here.",
            lambda: document.change(opened_model=None),
            "flat",
        )
        models = row(
            self._about,
            self._own,
            button("Open model…", "Use a model that was saved earlier.", self._open_model),
            button("Save model…", "Save the model, to use it without the training data.", self._save_model),
            grow=self._about,
        )
        decide = partial(deciding.decide_opened, document)
        self._confidence = ConfidenceField(document, "Its confidence", decide)
        self._costs = CostsButton("Costs of the saved model", lambda costs: decide(costs=costs))
        self._rule = boxed(row(self._confidence, self._costs, grow=self._confidence))
        samples = row(
            button(
                "Classify a file…", "Columns are matched by name, in any order.", self._from_file, "primary"
            ),
            button(
                "Paste samples", "Classify rows from a spreadsheet, with their header.", self._from_clipboard
            ),
            button("Type a sample…", "Classify one sample.", self._from_typing),
            None,
        )
        self._export = button(
            "Export…", "Save the verdicts.", lambda: saving.save_shown(self, document, self._table.sheet)
        )
        self._table = VerdictTable(document, "Predictions", self._export, lean=NEW_LEAN)
        self._table.selected.connect(self._explain)
        self._body = QStackedLayout()
        self._body.addWidget(boxed(column(self._next, None)))
        self._body.addWidget(self._table)
        self.set_content(column(models, self._rule, samples, self._body, grow=self._body))
        document.runner.changed.connect(self._drop_stale_verdicts)

    def refresh(self, _changed: set[str]) -> None:
        document, classifier = self.document, self.document.classifier
        if classifier is None:
            why = "Run a model, or open a saved one, to classify new samples here."
            self.show_empty(why, "Open a saved model…", self._open_model)
            return
        self.show_content()
        self._show_model(classifier)
        sheet, samples = document.predictions, document.project.samples
        self._export.setEnabled(sheet is not None)
        if sheet is not None:
            kept = self._table.line if samples is self._listed else None
            self._listed = samples
            self._body.setCurrentWidget(self._table)
            self._table.show_sheet(sheet, classifier.costs is not None, select=0 if len(sheet) == 1 else kept)
        self._drop_stale_verdicts()

    def _drop_stale_verdicts(self) -> None:
        """They stay only while the same samples are being classified again, so that a drag does not flicker."""
        document = self.document
        renewing = document.runner.running(CLASSIFY) and document.project.samples is self._listed
        if document.predictions is None and not renewing:
            self._body.setCurrentIndex(0)
            self._next.setText("" if document.runner.running(CLASSIFY) else "Choose the samples to classify.")

    def _show_model(self, classifier: Classifier) -> None:
        opened, rule = self.document.opened_model, classifier.decision
        name = f"The saved model “{opened[0]}”" if opened else "The model trained here"
        text = f"{name}: {counted(len(classifier.features), 'feature')}, {len(classifier.classes):,} classes."
        if classifier.calibration is None:
            text += " It has no chances."
        self._about.setText(text)
        self._own.setVisible(opened is not None and self.document.project.result is not None)
        self._rule.setVisible(opened is not None and classifier.calibration is not None)
        self._confidence.show_value(rule.confidence)
        self._costs.show_costs(classifier.classes, rule.costs)

    def _explain(self) -> None:
        """Pushes start from the training rows, which a saved model does not have."""
        document, line = self.document, self._table.line
        result, samples, missing = document.project.result, self._listed, document.project.samples_missing
        document.runner.cancel(_PUSHES)
        if line is None or result is None or samples is None or document.opened_model:
            return

        def work(monitor: Monitor) -> str:
            table = for_model(samples, result.fitted)
            cells = None if table is None else NewSamples.of(result.fitted, table, missing).cells_of(line)
            return "" if cells is None else _in_words(result.fitted, pushes_of(result, cells, monitor))

        if document.predictions is not None:
            document.runner.start(_PUSHES, work, self._table.add_detail)

    def _open_model(self) -> None:
        if path := dialogs.ask_open(self, "Open a model", "Penumbra models (*.json)"):
            open_model(self.document, path)

    def _save_model(self) -> None:
        opened = self.document.opened_model
        if classifier := opened[1] if opened else deciding.trained_model(self.document):
            saving.save_classifier(self, self.document, classifier)

    def _from_file(self) -> None:
        if path := dialogs.ask_open(self, "Samples to classify", dialogs.TABLES):
            open_samples(self.document, path)

    def _from_clipboard(self) -> None:
        open_samples(self.document, QGuiApplication.clipboard().text())

    def _from_typing(self) -> None:
        if classifier := self.document.classifier:
            SampleDialog(self, self.document, classifier, self._typed).open()


def _in_words(classifier: Classifier, pushes: Pushes) -> str:
    parts, least = [], 0.1 * np.abs(pushes.amounts).max()
    for code, amounts in ((pushes.lean, pushes.amounts), (pushes.rival, -pushes.amounts)):
        strongest = np.argsort(-amounts, kind="stable")[:_NAMED_PUSHES]
        if names := [classifier.features[place] for place in strongest if amounts[place] > least]:
            parts.append(f"toward “{classifier.classes[code]}” by {', '.join(names)}")
    return f"It is pushed {'; '.join(parts)}." if parts else ""
