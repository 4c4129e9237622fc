"""How the editor's cells look and are typed into."""

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import (
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from engine.core import edits
from engine.core.table import NumberColumn, Role
from gui import theme
from gui.panels.data.table_model import TableModel
from gui.widgets.rows import Index

GLYPH = 26
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def short(value: float, digits: int) -> str:
    return f"{value:.0f}" if 10**digits <= abs(value) < 1e8 else f"{value:.{digits}g}"


def estimate_width(metrics: QFontMetrics) -> int:
    """The room that a column with best estimates keeps for them."""
    return metrics.horizontalAdvance(" ≈ -0.0000")


def _paint_estimate(painter: QPainter, area: QRect, estimate: float | None, colours: theme.Colours) -> QRect:
    """Gives the room that is left."""
    if estimate is not None:
        painter.setPen(QColor(colours.accent))
        painter.drawText(area, _RIGHT, f"≈ {short(estimate, 3)}")
    return area.adjusted(0, 0, -estimate_width(painter.fontMetrics()), 0)


def _paint_marker(painter: QPainter, area: QRect, style: int, colours: theme.Colours) -> QRect:
    """Gives the room that is left."""
    marker = theme.marker(style, 4).translated(area.left() + 5, area.center().y() + 1)
    painter.fillPath(marker, QColor(colours.of_class(style)))
    return area.adjusted(15, 0, 0, 0)


class CellDelegate(QStyledItemDelegate):
    def __init__(self, model: TableModel) -> None:
        super().__init__(model)
        self._model = model

    def createEditor(self, parent: QWidget, _option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor = QLineEdit(parent)
        editor.setAccessibleName("Cell")
        return editor

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, colours, area = self._model, theme.colours(), option.rect
        row, column, table = model.order[index.row()], model.columns[index.column()], model.table
        used = table.used[row] and (column is None or column.role is not Role.IGNORED)
        awaited = table.used[row] and not table.active[row]
        has_problem = edits.holds_numbers(column) and column.problems[row] and not awaited
        is_bad = has_problem and edits.holds_numbers(column) and model.bad(column)[row]
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(area, theme.faded(colours.accent, 0.28))
        elif has_problem and used:
            painter.fillRect(area, QColor(colours.error_tint if is_bad else colours.warning_tint))
        elif model.marked[row]:
            painter.fillRect(area, QColor(colours.tint))
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QColor(colours.accent))
            painter.drawRect(area.adjusted(0, 0, -1, -1))
        painter.setOpacity(1 if used else 0.4)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        area = area.adjusted(5, 0, -5, 0)
        if edits.holds_numbers(column) and column in model.estimates:
            area = _paint_estimate(painter, area, model.estimate(row, column), colours)
        painter.setPen(QColor(colours.error if is_bad else colours.text))
        if edits.holds_numbers(column) and not column.problems[row]:
            self._paint_number(painter, area, column, row, colours)
        else:
            text = index.data() or ("missing" if has_problem else "")
            if column is None and text:
                area = _paint_marker(painter, area, int(model.styles[table.labels[row]]), colours)
            painter.drawText(
                area, _LEFT, option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width())
            )
        painter.restore()

    def _paint_number(
        self, painter: QPainter, area: QRect, column: NumberColumn, row: int, colours: theme.Colours
    ) -> None:
        cells = column.cells
        low, mode, high = cells.low[row], cells.mode[row], cells.high[row]
        if low == high:
            painter.drawText(area, _RIGHT, short(mode, 7))
            return
        # Triangles of a column share a scale, so that their widths can be compared.
        unit = (GLYPH / 2 - 2) / max(self._model.widest(column), mode - low, high - mode)
        x, base = area.left() + GLYPH / 2 - 2, area.bottom() - 4.0
        corners = [
            QPointF(x - (mode - low) * unit, base),
            QPointF(x, area.top() + 5.0),
            QPointF(x + (high - mode) * unit, base),
        ]
        painter.setPen(QPen(QColor(colours.accent), 1))
        painter.setBrush(theme.faded(colours.accent, 0.25))
        painter.drawConvexPolygon(QPolygonF(corners))
        third, metrics = (area.width() - GLYPH) // 3, painter.fontMetrics()
        for place, value in enumerate((low, mode, high)):
            text = next(
                (
                    text
                    for digits in (5, 4, 3)
                    if metrics.horizontalAdvance(text := short(value, digits)) < third - 3
                ),
                short(value, 2),
            )
            painter.setPen(QColor(colours.text if place == 1 else colours.muted))
            painter.drawText(
                QRect(area.left() + GLYPH + place * third, area.top(), third, area.height()), _RIGHT, text
            )
