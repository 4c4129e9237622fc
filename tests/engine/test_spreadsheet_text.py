"""What reaches a spreadsheet is what was meant."""

import re

import numpy as np
import openpyxl
import pytest

from engine.core.columns import Column, Sheet
from engine.files.export import clipboard_html, clipboard_text, unescaped, write_sheet

EQUATION = "score = " + " + ".join(f"{0.1234567890123 + place!r}*x{place}" for place in range(3000))


def texts(*values):
    return Sheet("Table", (Column("text", np.array(values, dtype=object)),))


@pytest.mark.parametrize(
    "long", [EQUATION, "😀" * 20_000, "=" + "9" * 32_767], ids=["equation", "emoji", "one over"]
)
def test_a_text_too_long_for_a_cell_is_kept_whole(tmp_path, long):
    write_sheet(tmp_path / "t.xlsx", texts("a" * 32_767, long, long[::-1]))
    table, rest = openpyxl.load_workbook(tmp_path / "t.xlsx").worksheets
    assert table["A2"].value == "a" * 32_767
    for cell, text in ((table["A3"], long), (table["A4"], long[::-1])):
        first, last = map(int, re.search(r"Too long.*Long texts.*rows (\d+) to (\d+)", cell.value).groups())
        parts = [rest.cell(row, 2).value for row in range(first, last + 1)]
        assert "".join(parts).replace("[…][…]", "") == text
        assert all("[…]" in part and len(part.encode("utf-16-le")) <= 2 * 32_767 for part in parts)


@pytest.mark.parametrize(
    "text", ["007", "1E5", "1.10", "+1", "3/4", "1-2", "SEPT2", "12:30", "TRUE", "(5)", "1" * 17]
)
def test_text_that_a_spreadsheet_would_change_is_marked_as_text(text):
    copied = clipboard_text(texts(text), header=False)
    assert (copied, unescaped(copied.strip())) == (f"'{text}\n", text)
    assert re.search(f"mso-number-format[^>]*>{re.escape(text)}</td>", clipboard_html(texts(text)))


def test_other_text_is_copied_as_it_is_and_numbers_take_the_decimal_mark():
    names = np.array(["S.1", "-1", "2024-03-01", "<b>"], dtype=object)
    sheet = Sheet("", (Column("a.b", names), Column("x", np.array([1.5, -2e-9, np.nan, 3]))))
    assert clipboard_text(sheet, decimal=",") == "a.b\tx\nS.1\t1,5\n-1\t-2e-9\n2024-03-01\t\n<b>\t3\n"
    assert "<td>&lt;b&gt;</td><td>3</td>" in clipboard_html(sheet)
