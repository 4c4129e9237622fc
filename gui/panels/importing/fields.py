"""The row of controls that say how the file's bytes become a grid, and where its samples are."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from engine.files.reading.options import DECIMALS, ENCODINGS, SEPARATORS, Layout, ReadOptions
from gui.widgets.controls import choice, described, label, offer

_CHOICES = {
    "sheet": ("Sheet", "The sheet of the workbook that holds the table."),
    "layout": ("Samples", "Whether each sample is a row, a column, or several lines of a long table."),
    "header_row": ("Header row", "The row that names the columns."),
    "separator": ("Separator", "What stands between the cells of a line."),
    "decimal": ("Decimal mark", "Whether numbers are written 1.5 or 1,5."),
    "encoding": ("Encoding", "Try another if accented letters look wrong."),
}
_LAYOUTS = {Layout.ROWS.value: "In rows", Layout.COLUMNS.value: "In columns", Layout.LONG.value: "Long table"}
_MORE_ENCODINGS = ("cp1250", "cp1251", "mac-roman", "shift-jis")


class FileFields(QWidget):
    """`chosen` carries the name of a field of `ReadOptions`, and its new value."""

    chosen = Signal(str, object)

    def __init__(self, is_pasted: bool) -> None:
        super().__init__()
        self._is_pasted = is_pasted
        self._boxes = {
            name: choice(*about, {}, partial(self._choose, name)) for name, about in _CHOICES.items()
        }
        tip = "A value x with error e becomes x ± k·e. Use 2 for about 95% of a normal error."
        self._k, self._shown_k = described(QLineEdit(), "Error factor k", tip), 1.0
        self._k.editingFinished.connect(self.commit_k)
        self._captions = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        fields: dict[str, QWidget] = {**self._boxes, "k": self._k}
        for place, (name, field) in enumerate(fields.items()):
            self._captions[name] = label(field.accessibleName(), "quiet")
            field.setFixedWidth(135)
            grid.addWidget(self._captions[name], 0, place)
            grid.addWidget(field, 1, place)
        grid.setColumnStretch(len(fields), 1)

    def show_options(self, options: ReadOptions, sheets: tuple[str, ...]) -> None:
        last_row = max(30, options.header_row or 0)
        encodings = [options.encoding or "utf-8", *ENCODINGS[1:], *_MORE_ENCODINGS]
        offers: dict[str, dict[Any, str]] = {
            "sheet": {each: each for each in sheets},
            "layout": _LAYOUTS,
            "header_row": {0: "None"} | {number: f"Row {number}" for number in range(1, last_row + 1)},
            "separator": {mark: word.capitalize() for word, mark in SEPARATORS.items()},
            "decimal": {mark: f"{word.capitalize()} (1{mark}5)" for word, mark in DECIMALS.items()},
            "encoding": {each: each for each in encodings},
        }
        hidden = {"separator", "encoding"} if sheets else {"sheet"}
        if self._is_pasted:
            hidden.add("encoding")
        for name, choices in offers.items():
            value = (options.layout or Layout.ROWS) if name == "layout" else getattr(options, name)
            offer(self._boxes[name], choices if value is not None else {None: "Automatic", **choices}, value)
            self._boxes[name].setVisible(name not in hidden)
            self._captions[name].setVisible(name not in hidden)
        self._shown_k = options.k or 1
        self._k.setText(f"{self._shown_k:g}")

    def _choose(self, name: str, value: Any) -> None:
        self.chosen.emit(name, Layout(value) if name == "layout" else value)

    def commit_k(self) -> None:
        """What is no number counts as 0, which the reader refuses in its own words."""
        try:
            k = float(self._k.text().replace(",", "."))
        except ValueError:
            k = 0
        if k != self._shown_k:
            self._shown_k = k
            self.chosen.emit("k", k)
