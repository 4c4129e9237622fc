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
    return metrics.horizontalAdvance(" ≈ 0000000")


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
        model, colours = self._model, theme.colours()
        row, column, table = model.order[index.row()], model.columns[index.column()], model.table
        used = table.used[row] and (column is None or column.role is not Role.IGNORED)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, theme.faded(colours.accent, 0.28))
        elif used and model.has_problem(row, column):
            painter.fillRect(
                option.rect, QColor(colours.error_tint if model.is_bad(row, column) else colours.warning_tint)
            )
        elif model.marked[row]:
            painter.fillRect(option.rect, QColor(colours.tint))
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QColor(colours.accent))
            painter.drawRect(option.rect.adjusted(0, 0, -1, -1))
        painter.setOpacity(1 if used else 0.4)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._paint_content(painter, option, index, colours)
        painter.restore()

    def _paint_content(
        self, painter: QPainter, option: QStyleOptionViewItem, index: Index, colours: theme.Colours
    ) -> None:
        model, area = self._model, option.rect.adjusted(5, 0, -5, 0)
        row, column, table = model.order[index.row()], model.columns[index.column()], model.table
        if edits.holds_numbers(column) and not column.problems[row]:
            if column in model.estimated_numbers:
                area.setRight(area.right() - estimate_width(option.fontMetrics))
            self._paint_number(painter, area, column, row, colours)
            end = area.right()
        else:
            if column is None and table.labels[row] >= 0:
                area = _paint_marker(painter, area, int(model.styles[table.labels[row]]), colours)
            text = index.data() or ("missing" if model.has_problem(row, column) else "")
            # Names often differ only at their ends.
            text = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideMiddle, area.width())
            painter.setPen(QColor(colours.error if model.is_bad(row, column) else colours.text))
            painter.drawText(area, _LEFT, text)
            end = area.left() + option.fontMetrics.horizontalAdvance(text)
        if edits.holds_numbers(column) and (estimate := model.estimate(row, column)) is not None:
            painter.setPen(QColor(colours.accent))
            painter.drawText(
                option.rect.adjusted(end - option.rect.left(), 0, 0, 0), _LEFT, f" ≈ {short(estimate, 3)}"
            )

    def _paint_number(
        self, painter: QPainter, area: QRect, column: NumberColumn, row: int, colours: theme.Colours
    ) -> None:
        cells = column.cells
        low, mode, high = cells.low[row], cells.mode[row], cells.high[row]
        if low == high:
            painter.setPen(QColor(colours.text))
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
