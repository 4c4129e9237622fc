"""The manual, read from the files that ship with the app."""

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from gui.widgets.controls import button, column, described, row
from resources import MANUAL

_WIDTH = 820


class _Pages(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> object:
        """Pictures are made to fit the page."""
        if kind != QTextDocument.ResourceType.ImageResource:
            return super().loadResource(kind, name)
        image, ratio = QImage(str(MANUAL / QUrl(name).path())), self.devicePixelRatio()
        image = image.scaledToWidth(
            int(min(image.width(), _WIDTH) * ratio), Qt.TransformationMode.SmoothTransformation
        )
        image.setDevicePixelRatio(ratio)
        return image


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Penumbra manual")
        self.pages = described(_Pages(openLinks=False), "Manual")
        self.pages.document().setDocumentMargin(16)
        self.pages.anchorClicked.connect(lambda link: self.open_page(link.fileName()))
        contents = button("Contents", "The list of pages.", lambda: self.open_page("index.md"))
        back = button("Back", "The page before.", self.pages.backward)
        self.setLayout(
            column(
                row(back, contents, None, button("Close", "Close the manual.", self.close)),
                self.pages,
                margin=8,
            )
        )
        self.resize(_WIDTH + 80, 660)
        self.open_page("index.md")

    def open_page(self, name: str) -> None:
        """Only the manual's own pages open. Nothing here reaches for a network."""
        if name in (page.name for page in MANUAL.glob("*.md")):
            self.pages.setSource(
                QUrl.fromLocalFile(MANUAL / name), QTextDocument.ResourceType.MarkdownResource
            )
