"""The start page."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QWidget

from engine.examples import EXAMPLES, Example
from gui.state.folders import recent_files
from gui.widgets.controls import boxed, button, column, label, literal, row
from resources import FOLDER


def _card(title: str, summary: str, action: Callable[[], object]) -> QPushButton:
    card = button(title, summary, action, "card")
    card.setText("")
    texts = label(title, "heading"), label(summary, "quiet", wrap=True)
    for text in texts:
        text.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    card.setLayout(column(*texts, None, margin=13))
    card.setMinimumHeight(6 * card.fontMetrics().height() + 10)
    return card


class StartPage(QWidget):
    """`ways` maps the title of each way to begin to its summary and its action."""

    def __init__(
        self,
        ways: Mapping[str, tuple[str, Callable[[], object]]],
        open_example: Callable[[Example], object],
        open_file: Callable[[Path], object],
    ) -> None:
        super().__init__()
        self._open_file = open_file
        logo = QLabel()
        logo.setPixmap(QIcon(str(FOLDER / "icon.svg")).pixmap(60, 60))
        words = column(
            label("Penumbra", "title"),
            label("Classify measurements with their uncertainty, and see which verdicts to trust.", "quiet"),
        )
        words.setSpacing(0)
        examples = QGridLayout()
        for place, example in enumerate(EXAMPLES):
            examples.addWidget(
                _card(example.title, example.summary, partial(open_example, example)), *divmod(place, 3)
            )
        self._recent_title = label("Recent", "quiet")
        self._recent = [
            button("Recent file", "Open it again.", partial(self._open_recent, place), "flat")
            for place in range(4)
        ]
        content = column(
            row(logo, words, None),
            label(),
            label("Your data", "quiet"),
            row(*(_card(title, *rest) for title, rest in ways.items())),
            label(),
            label("Examples: one click to a result", "quiet"),
            examples,
            label(),
            row(self._recent_title, *self._recent, None),
        )
        centre = boxed(content)
        centre.setFixedWidth(900)
        self.setLayout(column(None, row(None, centre, None), None))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._paths = recent_files()[: len(self._recent)]
        self._recent_title.setVisible(bool(self._paths))
        for place, each in enumerate(self._recent):
            each.setVisible(place < len(self._paths))
            if place < len(self._paths):
                each.setText(
                    literal(
                        each.fontMetrics().elidedText(
                            self._paths[place].name, Qt.TextElideMode.ElideMiddle, 170
                        )
                    )
                )
                each.setAccessibleName(self._paths[place].name)

    def _open_recent(self, place: int) -> None:
        self._open_file(self._paths[place])
