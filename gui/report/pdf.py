"""A report on A4 pages. It may be painted on a worker.

Qt's own layout of HTML cuts off a wide table, makes images of drawings, and cannot be stopped.
"""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPageLayout, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgRenderer

from engine.core.monitor import SILENT, Monitor
from engine.core.report import Listing, Paragraph, Picture, Report, Tone
from gui.report.typesetting import Face, shared_widths

_DOTS = 600  # Qt rounds a font's size to whole dots
_MM = _DOTS / 25.4
_MARGIN_MM = 16
_FOOTER, _GAP, _PADDING, _ROW_PADDING = 7 * _MM, 1.6 * _MM, 1.6 * _MM, 0.45 * _MM
_LABELS = 26 * _MM
_UNDER_A_HEADING = 18 * _MM
_TALLEST_KEPT_WHOLE = 65 * _MM
_INK, _QUIET, _ACCENT, _WARNING = "#1c2230", "#5b6478", "#2f54c4", "#9a3412"
_RULE, _SHADE = "#d9dde6", "#eef1f7"
Stroke = Callable[[QPainter], object]


def pdf_bytes(report: Report, monitor: Monitor = SILENT) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(report.title)
    writer.setCreator("Penumbra")
    writer.setResolution(_DOTS)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(*[_MARGIN_MM] * 4), QPageLayout.Unit.Millimeter)
    pages = _Typesetter(writer, monitor).pages_of(report)
    with QPainter(writer) as painter:
        for number, strokes in enumerate(pages):
            if number:
                writer.newPage()
            for stroke in strokes:
                monitor.report(number / len(pages), "Writing")
                stroke(painter)
    return bytes(buffer.data().data())


def _write(face: Face, at: QPointF, text: str, painter: QPainter) -> None:
    painter.setFont(face.font)
    painter.setPen(face.ink)
    painter.drawText(at, text)


def _fill(area: QRectF, ink: str, painter: QPainter) -> None:
    painter.fillRect(area, QColor(ink))


def _draw(drawing: QSvgRenderer, area: QRectF, painter: QPainter) -> None:
    drawing.render(painter, area)


class _Typesetter:
    """Works out what goes where. A heading stays with what follows it, and a table repeats its headings."""

    def __init__(self, writer: QPdfWriter, monitor: Monitor) -> None:
        def face(points: float, ink: str = _INK, bold: bool = False, code: bool = False) -> Face:
            font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont) if code else QFont()
            font.setPointSizeF(points)
            font.setBold(bold)
            font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
            font.setFeature(QFont.Tag("liga"), 0)  # or a search for “file” would miss it
            return Face(font, ink, writer)

        self._title, self._section, self._caption = (
            face(18, bold=True),
            face(13, _ACCENT, True),
            face(9, bold=True),
        )
        self._cell, self._heading = face(7.5), face(7.5, bold=True)
        self._tones = {
            Tone.PLAIN: face(9),
            Tone.ANSWER: face(10.5, bold=True),
            Tone.WARNING: face(9, _WARNING),
            Tone.QUIET: face(7.5, _QUIET),
            Tone.CODE: face(7.5, code=True),
        }
        self._width, self._height, self._monitor = writer.width(), writer.height() - _FOOTER, monitor
        self._pages: list[list[Stroke]] = [[]]
        self._y = 0.0
        self._waiting: list[tuple[Face, str]] = []

    def pages_of(self, report: Report) -> list[list[Stroke]]:
        self._lines(self._title, report.title)
        self._lines(self._tones[Tone.QUIET], report.byline)
        for section in report.sections:
            self._waiting.append((self._section, section.title))
            for block in section.blocks:
                match block:
                    case Paragraph():
                        self._paragraph(block)
                    case Picture():
                        self._picture(block)
                    case Listing():
                        self._listing(block)
        self._footers(report)
        return self._pages

    def _footers(self, report: Report) -> None:
        face = self._tones[Tone.QUIET]
        name = face.wrapped(report.title, self._width / 2)[0]
        baseline = self._height + _FOOTER - face.height + face.ascent
        for number, strokes in enumerate(self._pages, start=1):
            count = f"{number} / {len(self._pages)}"
            strokes.append(partial(_write, face, QPointF(0, baseline), f"{name}. {report.byline}"))
            strokes.append(partial(_write, face, QPointF(self._width - face.width(count), baseline), count))

    def _make_room(self, height: float) -> bool:
        """Whether that took a new page."""
        self._monitor.check()
        if self._y + height <= self._height or self._y == 0:
            return False
        self._pages.append([])
        self._y = 0.0
        return True

    def _begin(self, height: float, caption: str = "") -> None:
        """Set the headings that wait for a block, on a page that has room for this much of it."""
        headings, self._waiting = self._waiting, []
        if caption:
            headings.append((self._caption, caption))
        self._make_room(height + sum(2 * face.height + _GAP for face, _ in headings))
        for face, text in headings:
            if self._y > 0:
                self._y += 0.7 * face.height
            self._lines(face, text)

    def _put(self, face: Face, x: float, text: str) -> None:
        self._pages[-1].append(partial(_write, face, QPointF(x, self._y + face.ascent), text))

    def _band(self, width: float, height: float, ink: str) -> None:
        self._pages[-1].append(partial(_fill, QRectF(0, self._y, width, height), ink))

    def _lines(self, face: Face, text: str) -> None:
        for line in face.wrapped(text, self._width):
            self._make_room(face.height)
            self._put(face, 0, line)
            self._y += face.height
        self._y += _GAP

    def _paragraph(self, paragraph: Paragraph) -> None:
        face = self._tones[paragraph.tone]
        height = face.height * len(face.wrapped(paragraph.text, self._width))
        self._begin(min(height, _UNDER_A_HEADING))
        self._lines(face, paragraph.text)

    def _picture(self, picture: Picture) -> None:
        drawing = QSvgRenderer(picture.drawing)
        box = drawing.viewBoxF()
        height = self._width * box.height() / box.width()
        self._begin(height, picture.caption)
        self._pages[-1].append(partial(_draw, drawing, QRectF(0, self._y, self._width, height)))
        self._y += height + _GAP

    def _listing(self, listing: Listing) -> None:
        widths = self._column_widths(listing)
        faces = [self._cell] * len(widths) if listing.headings else [self._heading, self._cell]
        rows = [self._wrapped(faces, widths, line) for line in listing.lines]
        head = (
            self._wrapped([self._heading] * len(widths), widths, listing.headings) if listing.headings else []
        )

        def set_head() -> None:
            if head:
                self._band(sum(widths), self._row_height(head), _SHADE)
                self._row(head, [self._heading] * len(widths), widths, listing.numeric, lambda: None)

        whole = sum(map(self._row_height, [head, *rows] if head else rows))
        self._begin(whole if whole <= _TALLEST_KEPT_WHOLE else _UNDER_A_HEADING, listing.title)
        set_head()
        for cells in rows:
            if self._make_room(min(self._row_height(cells), _UNDER_A_HEADING)):
                set_head()
            self._row(cells, faces, widths, listing.numeric, set_head)
        self._y += _GAP
        if listing.note:
            self._lines(self._tones[Tone.QUIET], listing.note)

    def _column_widths(self, listing: Listing) -> list[float]:
        if not listing.headings:
            return [_LABELS, self._width - _LABELS]
        wanted = []
        for heading, texts in zip(listing.headings, zip(*listing.lines, strict=True), strict=True):
            self._monitor.check()
            widest = max(self._heading.natural_width(heading), *map(self._cell.natural_width, set(texts)))
            wanted.append(widest + 2 * _PADDING)
        return shared_widths(wanted, self._width)

    def _wrapped(
        self, faces: Sequence[Face], widths: Sequence[float], texts: Sequence[str]
    ) -> list[list[str]]:
        self._monitor.check()
        return [
            face.wrapped(text, width - 2 * _PADDING)
            for face, width, text in zip(faces, widths, texts, strict=True)
        ]

    def _row_height(self, cells: Sequence[Sequence[str]]) -> float:
        return max(map(len, cells)) * self._cell.height + 2 * _ROW_PADDING

    def _row(
        self,
        cells: Sequence[Sequence[str]],
        faces: Sequence[Face],
        widths: Sequence[float],
        numeric: Sequence[bool],
        on_new_page: Callable[[], None],
    ) -> None:
        """A line at a time, so that a cell may run over many pages."""
        self._y += _ROW_PADDING
        for depth in range(max(map(len, cells))):
            if self._make_room(self._cell.height):
                on_new_page()
            left = 0.0
            for lines, face, width, to_right in zip(cells, faces, widths, numeric, strict=True):
                if depth < len(lines) and lines[depth]:
                    indent = width - _PADDING - face.width(lines[depth]) if to_right else _PADDING
                    self._put(face, left + indent, lines[depth])
                left += width
            self._y += self._cell.height
        self._y += _ROW_PADDING
        self._band(sum(widths), 0.15 * _MM, _RULE)
