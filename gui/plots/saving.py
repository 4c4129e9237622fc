"""Figures as PNG, SVG and PDF. pyqtgraph's own SVG exporter fails on this Qt, so the scene is painted."""

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QImageWriter, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from gui.plots.figure import Figure

FORMATS = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF"}


def figure_image(figure: Figure, scale: float = 2) -> QImage:
    image = QImage(figure.viewport().size() * scale, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    _paint(figure, image)
    return image


def png_bytes(image: QImage) -> bytes:
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def figure_bytes(figure: Figure, suffix: str) -> bytes:
    """At the screen's own resolution: at any other, text and axes would change size and data would not."""
    if suffix == ".png":
        return png_bytes(figure_image(figure))
    buffer, size, dots = QBuffer(), figure.viewport().size(), figure.logicalDpiX()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix == ".svg":
        drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
        drawing.setOutputDevice(buffer)
        drawing.setResolution(dots)
        drawing.setSize(size)
        drawing.setViewBox(figure.viewport().rect())
        drawing.setTitle(figure.title)
        _paint(figure, drawing)
    else:
        page = QPdfWriter(buffer)
        page.setResolution(dots)
        page.setPageSize(
            QPageSize(
                QSizeF(size) * 72 / dots, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch
            )
        )
        page.setPageMargins(QMarginsF())
        page.setTitle(figure.title)
        _paint(figure, page)
    return bytes(buffer.data().data())


def _paint(figure: Figure, device: QPaintDevice) -> None:
    area = QRectF(figure.viewport().rect())
    items = [item for item in figure.scene().items() if isinstance(item, pg.GraphicsItem)]
    with QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(area, QColor(figure.colours.base))
        for item in items:
            item.setExportMode(True, {"antialias": True, "painter": painter})
        try:
            figure.scene().prepareForPaint()
            figure.scene().render(painter, area, area)
        finally:
            for item in items:
                item.setExportMode(False)
