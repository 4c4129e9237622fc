"""The size, resolution and text size of a figure that is about to be saved, with a preview."""

from collections.abc import Callable
from dataclasses import asdict, replace

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QLabel, QSpinBox, QWidget

from gui.plots.figure import Figure
from gui.plots.saving import Layout, figure_image
from gui.state.folders import preferences
from gui.widgets.controls import button, column, described, row

_PREVIEW = QSize(480, 320)
# For each field of `Layout`: its label, tooltip, unit and limits.
_FIELDS = {
    "width_mm": ("Width", "A journal's column is about 85 mm wide, and its page 175 mm.", " mm", (60, 400)),
    "height_mm": ("Height", "The height on paper.", " mm", (45, 400)),
    "font_points": ("Text size", "Lines and markers grow with the text.", " pt", (5, 24)),
    "dpi": ("Resolution", "For PNG. PDF and SVG are sharp at any size.", " dpi", (72, 600)),
}


class FigureDialog(QDialog):
    """`save` gets the chosen layout, which is also offered the next time."""

    def __init__(self, parent: QWidget, figure: Figure, save: Callable[[Layout], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Save figure")
        self._figure, self._save = figure, save
        self._fields: dict[str, QSpinBox] = {}
        form, stored, usual = QFormLayout(), preferences(), asdict(Layout())
        for name, (title, tip, unit, limits) in _FIELDS.items():
            self._fields[name] = field = described(QSpinBox(suffix=unit), title, tip)
            field.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
            field.setKeyboardTracking(False)
            field.setRange(*limits)
            last = str(stored.value(f"figure/{name}"))
            field.setValue(int(last) if last.isdecimal() else usual[name])
            field.valueChanged.connect(self._show_preview)
            form.addRow(title, field)
        self._white = described(QCheckBox("On white"), "On white", "Light colours, whatever the window's.")
        self._white.setChecked(True)
        self._white.toggled.connect(self._show_preview)
        form.addRow(self._white)
        self._preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self._preview.setFixedSize(_PREVIEW)
        go = button("Save…", "Choose a file: PNG, SVG or PDF.", self._finish, "primary")
        go.setDefault(True)
        buttons = row(None, button("Cancel", "Save nothing.", self.reject), go)
        self.setLayout(column(row(self._preview, form), buttons, margin=12))
        self.finished.connect(self.deleteLater)
        self._show_preview()

    @property
    def chosen(self) -> Layout:
        numbers = {name: field.value() for name, field in self._fields.items()}
        return Layout(**numbers, white=self._white.isChecked())

    def _show_preview(self) -> None:
        layout, ratio = self.chosen, self.devicePixelRatioF()
        fitting = min(_PREVIEW.width() / layout.inches.width(), _PREVIEW.height() / layout.inches.height())
        picture = QPixmap.fromImage(figure_image(self._figure, replace(layout, dpi=int(fitting * ratio))))
        picture.setDevicePixelRatio(ratio)
        self._preview.setPixmap(picture)

    def _finish(self) -> None:
        stored = preferences()
        for name, field in self._fields.items():
            field.interpretText()
            stored.setValue(f"figure/{name}", field.value())
        self.hide()
        self._save(self.chosen)
        self.accept()
