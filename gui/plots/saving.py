"""Figures as PNG, SVG and PDF. pyqtgraph's own SVG exporter fails on this Qt, so the scene is painted."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QEvent, QMarginsF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QImageWriter, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from gui import theme
from gui.plots.figure import FONT_PIXELS, Figure

FORMATS = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF"}
_MM_PER_INCH, _POINTS_PER_INCH = 25.4, 72


@dataclass(frozen=True)
class Layout:
    """A figure on paper. Lines and markers grow with the text. `dpi` bears on images only."""

    width_mm: float = 160
    height_mm: float = 100
    dpi: int = 300
    font_points: float = 9
    white: bool = True

    @property
    def inches(self) -> QSizeF:
        return QSizeF(self.width_mm, self.height_mm) / _MM_PER_INCH

    @property
    def scene_size(self) -> QSizeF:
        """The size at which the screen's text takes the share of the figure that `font_points` asks for."""
        return self.inches * (_POINTS_PER_INCH * FONT_PIXELS / self.font_points)

    @classmethod
    def on_screen(cls, figure: Figure) -> "Layout":
        """The figure as it is shown, at twice the screen's resolution."""
        dots = figure.logicalDpiX()
        size = figure.ci.size() * (_MM_PER_INCH / dots)
        return cls(size.width(), size.height(), 2 * dots, FONT_PIXELS * _POINTS_PER_INCH / dots, white=False)


def figure_image(figure: Figure, layout: Layout | None = None) -> QImage:
    layout = layout or Layout.on_screen(figure)
    image = QImage((layout.inches * layout.dpi).toSize(), QImage.Format.Format_RGB32)
    _paint(figure, layout, image, QSizeF(image.size()))
    # Only now: axes are recorded at the screen's resolution, and on any other they change size and data does not.
    per_metre = round(layout.dpi * 1000 / _MM_PER_INCH)
    image.setDotsPerMeterX(per_metre)
    image.setDotsPerMeterY(per_metre)
    return image


def png_bytes(image: QImage) -> bytes:
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def figure_bytes(figure: Figure, suffix: str, layout: Layout | None = None) -> bytes:
    """The file for one of `FORMATS`, without hints. The figure need not be on the screen."""
    layout = layout or Layout.on_screen(figure)
    if suffix == ".png":
        return png_bytes(figure_image(figure, layout))
    buffer, dots = QBuffer(), figure.logicalDpiX()
    size = layout.inches * dots
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix == ".svg":
        drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
        drawing.setOutputDevice(buffer)
        drawing.setResolution(dots)
        drawing.setSize(size.toSize())
        drawing.setViewBox(QRectF(QPointF(), size))
        drawing.setTitle(figure.title)
        _paint(figure, layout, drawing, size)
    else:
        page = QPdfWriter(buffer)
        page.setResolution(dots)
        page.setPageSize(
            QPageSize(layout.inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch)
        )
        page.setPageMargins(QMarginsF())
        page.setTitle(figure.title)
        _paint(figure, layout, page, size)
    return bytes(buffer.data().data())


def _paint(figure: Figure, layout: Layout, device: QPaintDevice, size: QSizeF) -> None:
    source, target = QRectF(QPointF(), layout.scene_size), QRectF(QPointF(), size)
    with _laid_out(figure, layout), QPainter(device) as painter:
        items = [item for item in figure.scene().items() if isinstance(item, pg.GraphicsItem)]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(target, QColor(figure.colours.base))
        for item in items:
            item.setExportMode(True, {"antialias": True, "painter": painter})
        try:
            figure.scene().prepareForPaint()
            figure.scene().render(painter, target, source)
        finally:
            for item in items:
                item.setExportMode(False)


@contextmanager
def _laid_out(figure: Figure, layout: Layout) -> Iterator[None]:
    """The figure's scene as it goes on paper. No event is handled meanwhile, so the screen never shows it."""
    colours, geometry = figure.fixed_colours, figure.ci.geometry()
    if layout.white and figure.colours is not theme.LIGHT:
        figure.fixed_colours = theme.LIGHT
        figure.redraw()
    figure.legend.show_hints(False)
    _arrange(figure, QRectF(QPointF(), layout.scene_size))
    try:
        yield
    finally:
        figure.legend.show_hints(True)
        if figure.fixed_colours is not colours:
            figure.fixed_colours = colours
            figure.redraw()
        _arrange(figure, geometry)


def _arrange(figure: Figure, area: QRectF) -> None:
    """An axis learns how wide its labels are only when it is painted, and the legend wraps to what is left."""
    scratch = QImage(1, 1, QImage.Format.Format_RGB32)
    for _ in range(3):
        figure.ci.setGeometry(area)
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        figure.ci.layout.activate()
        figure.plot.layout.activate()
        for axis in map(figure.plot.getAxis, ("left", "bottom")):
            if axis.isVisible():
                with QPainter(scratch) as painter:
                    axis.paint(painter, None, None)
