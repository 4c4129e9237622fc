"""Makers of ordinary controls. Text given to them is never read as markup."""

import html
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QSlider,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

W = TypeVar("W", bound=QWidget)
Item = QWidget | QLayout | None
"""In a row or column, None is a stretch."""


def tooltip(text: str) -> str:
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def literal(text: str) -> str:
    """For buttons and menus, where & marks a shortcut."""
    return text.replace("&", "&&")


def described(widget: W, name: str, tip: str = "") -> W:
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(tip)
    widget.setToolTip(tooltip(tip))
    return widget


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet looks at."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)


def label(text: str = "", kind: str = "", wrap: bool = False) -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    made.setProperty("kind", kind)
    if wrap:
        made.setMinimumWidth(40)
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


def button(text: str, tip: str, action: Callable[[], object] | None, kind: str = "") -> QPushButton:
    made = described(QPushButton(literal(text)), text, tip)
    made.setProperty("kind", kind)
    made.setAutoDefault(False)
    if action:
        made.clicked.connect(lambda: action())
    return made


def retitle(widget: QPushButton, text: str) -> None:
    widget.setText(literal(text))
    widget.setAccessibleName(text)


def choice(
    name: str, tip: str, options: Mapping[Any, str], chosen: Callable[[Any], object], width: int = 6
) -> QComboBox:
    """`chosen` gets the option's key, and only when the user picks it."""
    made = described(QComboBox(), name, tip)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    made.setMinimumContentsLength(width)
    made.setMaxVisibleItems(20)
    offer(made, options)
    made.activated.connect(lambda _: chosen(made.currentData()))
    return made


def segments(views: Mapping[str, str], chosen: Callable[[str], object]) -> dict[str, QPushButton]:
    """Buttons of which one is down, for a row of their own. `views` maps titles to tooltips."""
    made = {title: button(title, tip, partial(chosen, title), "segment") for title, tip in views.items()}
    for each in made.values():
        each.setCheckable(True)
        each.setAutoExclusive(True)
    next(iter(made.values())).setChecked(True)
    return made


def tick_box(text: str, tip: str, toggled: Callable[[], object]) -> QCheckBox:
    made = described(QCheckBox(literal(text)), text, tip)
    made.toggled.connect(lambda: toggled())
    return made


def offer(box: QComboBox, options: Mapping[Any, str], current: Any = None) -> None:
    if [(box.itemData(place), box.itemText(place)) for place in range(box.count())] != list(options.items()):
        box.clear()
        for key, text in options.items():
            box.addItem(text, key)
        box.view().setMinimumWidth(min(box.view().sizeHintForColumn(0) + 24, 500))
    box.setCurrentIndex(list(options).index(current) if current in options else 0)


def slider(name: str, tip: str, low: int, high: int, moved: Callable[[int], object]) -> QSlider:
    made = described(QSlider(Qt.Orientation.Horizontal), name, tip)
    made.setRange(low, high)
    made.valueChanged.connect(moved)
    return made


def progress_bar(name: str) -> QProgressBar:
    made = described(QProgressBar(textVisible=False), name)
    made.setFixedWidth(160)
    return made


def scrolling(layout: QLayout) -> QScrollArea:
    made = QScrollArea(widgetResizable=True)
    made.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setWidget(boxed(layout))
    return made


def place(control: QSlider, value: float) -> None:
    """Move a slider without its signal, unless the user is holding it."""
    if not control.isSliderDown():
        with QSignalBlocker(control):
            control.setValue(round(value))


def _filled(layout: QBoxLayout, items: Iterable[Item], grow: Item, margin: int) -> Any:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(6)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, int(item is grow))
        else:
            layout.addWidget(item, int(item is grow))
    return layout


def row(*items: Item, grow: Item = None, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, grow, margin)


def column(*items: Item, grow: Item = None, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, grow, margin)


def boxed(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def split(shares: Mapping[QWidget, int], across: bool = True) -> QSplitter:
    made = QSplitter(Qt.Orientation.Horizontal if across else Qt.Orientation.Vertical)
    made.setChildrenCollapsible(False)
    made.setHandleWidth(6)
    for place, (widget, share) in enumerate(shares.items()):
        made.addWidget(widget)
        made.setStretchFactor(place, share)
    made.setSizes([1000 * share for share in shares.values()])
    return made


def commit_typing() -> None:
    """A shortcut does not move the focus, so what is half typed would otherwise be left behind."""
    if isinstance(field := QApplication.focusWidget(), QLineEdit):
        field.clearFocus()
