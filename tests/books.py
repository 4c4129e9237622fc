"""Workbooks as different programs write them."""

import io
import zipfile

import openpyxl
import xlsxwriter

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
SHEET = "xl/worksheets/sheet1.xml"
ROWS = [
    ["Cu", "Pb", "class"],
    *([200 + 3.5 * i, 40 + 1.5 * i, "ore" if i < 4 else "waste"] for i in range(8)),
]


def by_openpyxl(rows=ROWS, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(data := io.BytesIO())
    return data.getvalue()


def by_xlsxwriter(rows=ROWS, change=lambda book, sheet: None):
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        change(book, sheet)
    return data.getvalue()


def rewritten(data, part, change):
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(copy := io.BytesIO(), "w", 8) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == part else old.read(name))
    return copy.getvalue()


def with_rows(xml):
    sheet = f'<worksheet xmlns="{MAIN}"><sheetData>{xml}</sheetData></worksheet>'
    return rewritten(by_openpyxl(), SHEET, lambda _: sheet)


def ods_cell(value, more=""):
    """A text that starts with a tag is the cell's own XML."""
    if str(value).startswith("<"):
        return value
    kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
    return f"<table:table-cell office:value-type={kind} {more}><text:p>{value}</text:p></table:table-cell>"


def ods_row(cells, more=""):
    return f"<table:table-row {more}>{''.join(map(ods_cell, cells))}</table:table-row>"


def ods(*sheets):
    """Each sheet is a list of rows, given as cells or as XML."""
    tables = "".join(
        f'<table:table table:name="S{number}">'
        + "".join(row if isinstance(row, str) else ods_row(row) for row in rows)
        + "</table:table>"
        for number, rows in enumerate(sheets, start=1)
    )
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("content.xml", f"<office:document-content>{tables}</office:document-content>")
    return data.getvalue()
