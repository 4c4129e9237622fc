"""The dialog in which one sample is typed."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QLineEdit, QWidget

from engine.core.classifier import Classifier
from engine.core.errors import InputError
from engine.core.table import Problem
from engine.files.reading.samples import typed_sample
from gui.state.classifying import take_samples
from gui.state.document import Document
from gui.widgets.controls import button, choice, column, described, label, row, scrolling


class SampleDialog(QDialog):
    """`texts` holds what was typed last time, and is kept up to date."""

    def __init__(
        self, parent: QWidget, document: Document, classifier: Classifier, texts: dict[str, str]
    ) -> None:
        super().__init__(parent)
        self._document, self._classifier, self._texts = document, classifier, texts
        self._problem = label(kind="error", wrap=True)
        self.setWindowTitle("Type a sample")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._fields = {name: self._field(place) for place, name in enumerate(classifier.features)}
        form = QFormLayout()
        for name, field in self._fields.items():
            form.addRow(label(name[:40]), field)
        classify = button("Classify", "Give this sample a verdict.", self.accept, "primary")
        classify.setDefault(True)
        hint = label("Type 5.1, 5.1 ± 0.2 (or +-), or (4.9, 5.1, 5.4).", "quiet")
        buttons = row(None, button("Cancel", "Close this.", self.reject), classify)
        self.setLayout(column(hint, scrolling(form), self._problem, buttons, margin=12))
        self.resize(440, min(130 + 32 * len(self._fields), 560))

    def _field(self, place: int) -> QLineEdit | QComboBox:
        name, ranges = self._classifier.features[place], self._classifier.ranges
        if categories := self._classifier.sources[place].categories:
            box = choice(name, "", {"": "Not known"} | {each: each for each in categories}, lambda _: None)
            box.setCurrentIndex(max(box.findData(self._texts.get(name, "")), 0))
            return box
        field = described(QLineEdit(self._texts.get(name, "")), name)
        field.setPlaceholderText(f"trained on {ranges.low[place]:.4g} to {ranges.high[place]:.4g}")
        return field

    def accept(self) -> None:
        """A slip keeps the dialog open. An empty field is left to the choice about bad cells."""
        for name, field in self._fields.items():
            self._texts[name] = field.currentData() if isinstance(field, QComboBox) else field.text()
        try:
            sample = typed_sample(self._texts, self._classifier)
        except InputError as error:
            self._problem.setText(str(error))
            return
        for feature in sample.numbers:
            if feature.bad[0] and feature.problems[0] not in (Problem.MISSING, Problem.ABOVE_RANGE):
                self._problem.setText(f"{feature.name}: {Problem(feature.problems[0]).cause}.")
                self._fields[feature.name].setFocus()
                return
        take_samples(self._document, sample)
        super().accept()
