"""The Classify tab: a trained or saved model applied to new samples."""

from collections import Counter

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from engine.analysis.sheets.verdicts import BELIEF_CAVEAT
from engine.core.classifier import Classifier
from engine.core.columns import Sheet
from engine.core.dataset import counted
from engine.core.errors import InputError
from engine.core.table import Problem
from engine.files.reading.samples import typed_sample
from gui.state.classifying import open_samples, take_samples
from gui.state.document import Document
from gui.state.storage import open_model
from gui.widgets import dialogs, saving
from gui.widgets.controls import button, column, described, label, row, scrolling
from gui.widgets.panel import ResultPanel
from gui.widgets.sheet_view import SheetView


class _SampleDialog(QDialog):
    """`texts` holds what was typed last time, and is kept up to date."""

    def __init__(
        self, parent: QWidget, document: Document, classifier: Classifier, texts: dict[str, str]
    ) -> None:
        super().__init__(parent)
        self._document, self._classifier, self._texts = document, classifier, texts
        self._problem = label(kind="error", wrap=True)
        self.setWindowTitle("Type a sample")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        form, ranges = QFormLayout(), classifier.ranges
        self.fields = {name: described(QLineEdit(texts.get(name, "")), name) for name in classifier.features}
        for place, (name, field) in enumerate(self.fields.items()):
            field.setPlaceholderText(f"trained on {ranges.low[place]:.4g} to {ranges.high[place]:.4g}")
            form.addRow(label(name[:40]), field)
        scroll = scrolling(form)
        classify = button("Classify", "Give this sample a verdict.", self.accept, "primary")
        classify.setDefault(True)
        hint = label("Type 5.1, 5.1 ± 0.2 (or +-), or (4.9, 5.1, 5.4).", "quiet")
        self.setLayout(
            column(
                hint,
                scroll,
                self._problem,
                row(None, button("Cancel", "Close this.", self.reject), classify),
                margin=12,
            )
        )
        self.resize(440, min(130 + 32 * len(self.fields), 560))

    def accept(self) -> None:
        """A slip keeps the dialog open. An empty field is left to the choice about bad cells."""
        self._texts.update({name: field.text() for name, field in self.fields.items()})
        try:
            sample = typed_sample(self._texts, self._classifier)
        except InputError as error:
            self._problem.setText(str(error))
            return
        for feature in sample.numbers:
            if feature.problems[0] > Problem.MISSING:
                self._problem.setText(f"{feature.name}: {Problem(feature.problems[0]).cause}.")
                self.fields[feature.name].setFocus()
                return
        take_samples(self._document, sample)
        super().accept()


class ClassifyPanel(ResultPanel):
    WATCHES = frozenset({"result", "opened_model", "predictions", "pair"})

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._typed: dict[str, str] = {}
        self._about, self._summary, self._detail = label(wrap=True), label(wrap=True), label(wrap=True)
        self._own = button(
            "Use the trained model",
            "Go back to the model that was trained here.",
            lambda: document.change(opened_model=None),
            "flat",
        )
        self._export = button(
            "Export…", "Save the verdicts.", lambda: saving.save_shown(self, document, self._table.sheet)
        )
        self._table = SheetView("Predictions", document)
        self._table.selectionModel().selectionChanged.connect(self._explain)
        models = row(
            self._about,
            self._own,
            button("Open model…", "Use a model that was saved earlier.", self._open_model),
            button(
                "Save model…", "Save the model, to use it later without the training data.", self._save_model
            ),
            grow=self._about,
        )
        samples = row(
            button(
                "Classify a file…",
                "Columns are matched by name, in any order. No class column is needed.",
                self._from_file,
                "primary",
            ),
            button(
                "Paste samples",
                "Classify rows that you copied from a spreadsheet, with their header.",
                self._from_clipboard,
            ),
            button("Type a sample…", "Classify one sample.", self._from_typing),
            None,
            self._export,
        )
        self.set_content(
            column(
                models,
                samples,
                self._summary,
                self._table,
                self._detail,
                label(BELIEF_CAVEAT, "quiet", wrap=True),
                grow=self._table,
            )
        )

    def refresh(self, _changed: set[str]) -> None:
        document, classifier = self.document, self.document.classifier
        if classifier is None:
            self.show_empty(
                "Run a model, or open a saved one, to classify new samples here.",
                "Open a saved model…",
                self._open_model,
            )
            return
        self.show_content()
        name = (
            f"The saved model “{document.opened_model[0]}”"
            if document.opened_model
            else "The model trained here"
        )
        self._about.setText(
            f"{name}: {counted(len(classifier.features), 'feature')}, verdict α = {classifier.decision.verdict_alpha:g}."
        )
        self._own.setVisible(document.opened_model is not None and document.project.result is not None)
        sheet = document.predictions
        self._export.setEnabled(sheet is not None)
        self._table.show_sheet(sheet or Sheet("", ()))
        self._summary.setText(_summary(sheet) if sheet else "Choose the samples to classify.")
        if sheet is not None and len(sheet) == 1:
            self._table.selectRow(0)
        self._explain()

    def _explain(self) -> None:
        line, sheet = self._table.current_line(), self.document.predictions
        if line is None or sheet is None:
            self._detail.setText("Select a sample to see why it got its verdict." if sheet else "")
            return
        lean, outside = sheet["class"][line], sheet["outside training range"][line]
        verdict = f"It leans to “{lean}” with belief {sheet['belief'][line]:.2f}. " if lean else ""
        self._detail.setText(
            verdict + sheet["advice"][line] + (f" Outside the training range: {outside}." if outside else "")
        )

    def _open_model(self) -> None:
        if path := dialogs.ask_open(self, "Open a model", "Penumbra models (*.json)"):
            open_model(self.document, path)

    def _save_model(self) -> None:
        if classifier := self.document.classifier:
            saving.save_classifier(self, self.document, classifier)

    def _from_file(self) -> None:
        if path := dialogs.ask_open(self, "Samples to classify", dialogs.TABLES):
            open_samples(self.document, path)

    def _from_clipboard(self) -> None:
        open_samples(self.document, QGuiApplication.clipboard().text())

    def _from_typing(self) -> None:
        if classifier := self.document.classifier:
            _SampleDialog(self, self.document, classifier, self._typed).open()


def _summary(sheet: Sheet) -> str:
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in Counter(sheet["verdict"]).most_common(6))
    outside = np.count_nonzero(sheet["outside training range"] != "")
    return f"{counted(len(sheet), 'sample')}: {counts}. Flagged by screening: {sheet['flagged'].sum():,}." + (
        f" Outside the training range: {outside:,}." if outside else ""
    )
