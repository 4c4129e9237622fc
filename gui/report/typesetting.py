"""Fitting text and tables to the width of a page. Lengths are in the units of the page."""

from collections.abc import Sequence

from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPaintDevice

_SLACK = 0.5  # rounding must not wrap the text that a column was measured by


class Face:
    """A font and its ink, measured for one device."""

    def __init__(self, font: QFont, ink: str, device: QPaintDevice) -> None:
        self.font, self.ink = font, QColor(ink)
        self._metrics = QFontMetricsF(font, device)
        self._widths: dict[str, float] = {}
        self.ascent, self.height = self._metrics.ascent() * 1.06, self._metrics.height() * 1.12

    def width(self, text: str) -> float:
        if text not in self._widths:
            self._widths[text] = self._metrics.horizontalAdvance(text)
        return self._widths[text]

    def wrapped(self, text: str, room: float) -> list[str]:
        """Lines that fit. They break at spaces alone, so that an option or a number stays whole if it can."""
        lines, space = [], self.width(" ")
        for paragraph in text.replace("\t", " ").split("\n"):
            words: list[str] = []
            used = -space
            for word in (piece for each in paragraph.split(" ") for piece in self._pieces(each, room)):
                if words and used + space + self.width(word) > room + _SLACK:
                    lines.append(" ".join(words))
                    words, used = [], -space
                words.append(word)
                used += space + self.width(word)
            lines.append(" ".join(words))
        return lines

    def natural_width(self, text: str) -> float:
        """What `wrapped` needs to break no line."""
        space = self.width(" ")
        return max(
            sum(map(self.width, line.split(" "))) + space * line.count(" ") for line in text.split("\n")
        )

    def _pieces(self, word: str, room: float) -> list[str]:
        if self.width(word) <= room + _SLACK:
            return [word]
        pieces, used = [""], 0.0
        for letter in word:
            if pieces[-1] and used + self.width(letter) > room:
                pieces.append("")
                used = 0.0
            pieces[-1] += letter
            used += self.width(letter)
        return pieces


def shared_widths(wanted: Sequence[float], room: float) -> list[float]:
    """Narrow columns get what they want, and the wide ones share the rest equally."""
    widths = list(wanted)
    for done, column in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        widths[column] = min(wanted[column], room / (len(wanted) - done))
        room -= widths[column]
    return widths
