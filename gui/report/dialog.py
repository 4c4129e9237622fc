"""Who answers for a report. The project keeps what is typed here."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from engine.core.audit import SignOff
from gui.state.document import Document
from gui.widgets.controls import button, column, described, label, row


class ReportDialog(QDialog):
    def __init__(self, parent: QWidget, document: Document, export: Callable[[], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Report")
        self._document, self._export = document, export
        signed, form = document.project.sign_off, QFormLayout()
        withdrawn = "A later change to the table or the result clears this."
        self._analyst = described(QLineEdit(signed.analyst), "Analyst", "Who did the work.")
        self._notes = described(QPlainTextEdit(), "Notes", "Anything that a reader should know.")
        self._notes.setPlainText(signed.notes)
        self._notes.setTabChangesFocus(True)
        self._approver = described(
            QLineEdit(signed.approved_by), "Approved by", f"Who checked it. {withdrawn}"
        )
        self._date = described(QLineEdit(signed.approved_on), "Approved on", f"The date. {withdrawn}")
        for field in (self._analyst, self._notes, self._approver, self._date):
            form.addRow(field.accessibleName(), field)
        go = button("Export…", "Choose a file: a web page or a PDF.", self._finish, "primary")
        go.setDefault(True)
        hint = label("An empty field is left blank, to fill in by hand.", "quiet")
        buttons = row(hint, None, button("Cancel", "Export nothing.", self.reject), go)
        self.setLayout(column(form, buttons, margin=12))
        self.resize(520, 280)
        self.finished.connect(self.deleteLater)

    def _finish(self) -> None:
        signed = SignOff(
            analyst=self._analyst.text().strip(),
            notes=self._notes.toPlainText().strip(),
            approved_by=self._approver.text().strip(),
            approved_on=self._date.text().strip(),
        )
        if signed != self._document.project.sign_off:
            self._document.change(sign_off=signed)
        self.hide()
        # A run that ended while this was open may have left no model.
        if (result := self._document.project.result) and result.classifier:
            self._export()
        self.accept()
