"""Writing pages with live formulas as an xlsx workbook."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from engine.core.monitor import SILENT, Monitor
from engine.core.workbook import Formula, Look, Page, Styled
from engine.files.disk import replacing
from engine.files.xlsx_export import Exact, new_workbook, write_text

_INPUT = {"bg_color": "#fff9db", "border": 1, "border_color": "#d9dde6", "locked": False}
_LOOKS: dict[Look, dict[str, object]] = {
    Look.PLAIN: {},
    Look.TITLE: {"bold": True, "font_size": 12},
    Look.HEADING: {"bold": True, "bg_color": "#eef1f7", "text_wrap": True, "align": "center"},
    Look.QUIET: {"font_color": "#5b6478"},
    Look.PERCENT: {"num_format": "0.0%"},
    Look.DECIMAL: {"num_format": "0.0000"},
    Look.WARNING: {"font_color": "#b3261e", "indent": 1},
    Look.NUMBER_INPUT: _INPUT,
    Look.TEXT_INPUT: _INPUT | {"num_format": "@"},
}
_MARKED = {"bg_color": "#f9d7d4", "font_color": "#b3261e"}
_WIDTH = 14


def write_workbook(path: Path, pages: Sequence[Page], monitor: Monitor = SILENT) -> None:
    """Only the inputs can be typed in. A formula's stored result is empty, as it is until they are."""
    with replacing(path) as file, new_workbook(file, monitor) as book:
        styles = {look: book.add_format(style) for look, style in _LOOKS.items()}
        marked = book.add_format(_MARKED)
        for place, page in enumerate(pages):
            sheet = book.add_worksheet(page.name)
            _arrange(sheet, page, marked)
            _fill(sheet, page, styles, monitor.share(place, len(pages)))


def _arrange(sheet: Any, page: Page, marked: Any) -> None:
    sheet.protect("", {"format_columns": True, "format_rows": True, "format_cells": True})
    for column in range(max(map(len, page.lines))):
        sheet.set_column(column, column, page.widths[column] if column < len(page.widths) else _WIDTH)
    if any(page.frozen):
        sheet.freeze_panes(*page.frozen)
    for cells, source in page.lists.items():
        sheet.data_validation(cells, {"validate": "list", "source": f"={source}", "show_error": False})
    for cells, condition in page.marks.items():
        sheet.conditional_format(cells, {"type": "formula", "criteria": f"={condition}", "format": marked})


def _fill(sheet: Any, page: Page, styles: dict[Look, Any], monitor: Monitor) -> None:
    for row, line in enumerate(page.lines):
        monitor.report(row / len(page.lines), "Writing")
        for column, cell in enumerate(line):
            value, style = (cell.value, styles[cell.look]) if isinstance(cell, Styled) else (cell, None)
            if isinstance(value, float):
                sheet.write_number(row, column, Exact(value), style)
            elif isinstance(value, Formula):
                sheet.write_formula(row, column, value.text, style, "")
            elif value:
                write_text(sheet, row, column, value, style)
            else:
                sheet.write_blank(row, column, None, style)
