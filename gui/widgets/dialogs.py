"""The few questions that need a box of their own."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QLabel, QMessageBox, QWidget

from gui.state.folders import preferences

TABLES = "Tables (*.csv *.tsv *.txt *.dat *.data *.xlsx *.xlsm *.xls *.ods *.arff)"


def _chosen(dialog: QFileDialog) -> Path | None:
    dialog.setDirectory(str(preferences().value("folder", str(Path.cwd()))))
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path:
        preferences().setValue("folder", str(path.parent))
    return path


def ask_open(parent: QWidget, title: str, kinds: str) -> Path | None:
    dialog = QFileDialog(parent, title, filter=f"{kinds};;All files (*)")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _chosen(dialog)


def ask_save(parent: QWidget, title: str, name: str, formats: Mapping[str, str]) -> Path | None:
    """`formats` maps endings to names. A name typed without an ending gets the chosen format's."""
    endings = {f"{text} (*{ending})": ending for ending, text in formats.items()}
    dialog = QFileDialog(parent, title, filter=";;".join(endings))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(formats)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(endings[chosen]))
    dialog.selectFile(name.replace("/", "-").replace(".", "-"))
    path = _chosen(dialog)
    if path is None or path.suffix.lower() in formats:
        return path
    # The dialog took a dot in the name for an ending, and so has not asked about the real name.
    path = path.with_name(f"{path.name}.{dialog.defaultSuffix()}")
    buttons = QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.Cancel
    refused = (
        path.exists()
        and _ask(parent, f"“{path.name}” exists. Replace it?", buttons) != QMessageBox.StandardButton.Yes
    )
    return None if refused else path


def ask_text(parent: QWidget, title: str, question: str, text: str = "") -> str | None:
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(question)
    dialog.setTextValue(text)
    for each in dialog.findChildren(QLabel):
        each.setTextFormat(Qt.TextFormat.PlainText)
    answer = dialog.textValue() if dialog.exec() else None
    dialog.deleteLater()
    return answer


def ask_to_save(parent: QWidget, title: str) -> bool | None:
    """Whether to save first, or None to stay."""
    buttons = QMessageBox.StandardButton
    answer = _ask(parent, f"Save the changes to “{title}”?", buttons.Save | buttons.Discard | buttons.Cancel)
    return {buttons.Save: True, buttons.Discard: False}.get(answer)


def tell(parent: QWidget, text: str) -> None:
    _ask(parent, text, QMessageBox.StandardButton.Close, QMessageBox.Icon.NoIcon)


def _ask(
    parent: QWidget,
    text: str,
    buttons: QMessageBox.StandardButton,
    icon: QMessageBox.Icon = QMessageBox.Icon.Question,
) -> QMessageBox.StandardButton:
    box = QMessageBox(icon, "Penumbra", "", buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    answer = QMessageBox.StandardButton(box.exec())
    box.deleteLater()
    return answer
