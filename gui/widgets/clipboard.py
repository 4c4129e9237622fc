"""Copying a table, so that a spreadsheet takes its numbers as numbers and its text as text."""

from collections.abc import Callable

from PySide6.QtCore import QLocale, QMimeData
from PySide6.QtGui import QGuiApplication

from engine.core.columns import Sheet
from engine.core.monitor import Monitor
from engine.files.export import clipboard_html, clipboard_text
from gui.state.document import Document
from gui.state.messages import Message

_MOST_HTML_CELLS = 200_000  # a spreadsheet takes minutes to paste more


def decimal_mark() -> str:
    """The user's, as the system's regional settings give it."""
    return "," if QLocale().decimalPoint() == "," else "."


def copy_sheet(
    document: Document, make: Callable[[Monitor], Sheet], message: str = "", header: bool = True
) -> None:
    decimal = decimal_mark()

    def work(monitor: Monitor) -> tuple[str, str]:
        sheet = make(monitor)
        text = clipboard_text(sheet, header, monitor, decimal)
        if "'" in text and len(sheet) * len(sheet.columns) <= _MOST_HTML_CELLS:
            return text, clipboard_html(sheet, header, monitor, decimal)
        return text, ""

    def done(copied: tuple[str, str]) -> None:
        text, html = copied
        if html:
            data = QMimeData()
            data.setText(text)
            data.setHtml(html)
            QGuiApplication.clipboard().setMimeData(data)
        else:
            QGuiApplication.clipboard().setText(text)
        if message:
            document.say(Message("copied", message))

    document.runner.start("copy", work, done, label="Copying")
