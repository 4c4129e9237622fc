"""The bar in which problems appear, each with its remedies as buttons."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame

from gui.state.messages import Message
from gui.widgets.controls import button, described, label, restyle, row


class MessageBar(QFrame):
    def __init__(self, name: str, dismiss: Callable[[], object] | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.message: Message | None = None
        self._dismiss = dismiss
        self._text, self._actions = label(wrap=True), row()
        layout = row(self._text, self._actions, grow=self._text)
        layout.setContentsMargins(10, 4, 5, 4)
        self.setLayout(layout)
        self.hide()

    def show_message(self, message: Message | None) -> None:
        before, self.message = self.message, message
        self.setVisible(message is not None)
        if message is None:
            return
        self._text.setText(message.text if len(message.text) < 600 else message.text[:600] + "…")
        self.setAccessibleDescription(message.text)
        restyle(self, "kind", message.kind)
        if before and [text for text, _ in before.actions] == [text for text, _ in message.actions]:
            return
        while item := self._actions.takeAt(0):
            if old := item.widget():
                old.hide()
                old.deleteLater()
        for place, (text, _) in enumerate(message.actions):
            self._actions.addWidget(button(text, text, partial(self._act, place)))
        if self._dismiss:
            self._actions.addWidget(
                described(button("✕", "", self._dismiss, "flat"), "Dismiss", "Hide this message.")
            )

    def _act(self, place: int) -> None:
        if self.message:
            self.message.actions[place][1]()
