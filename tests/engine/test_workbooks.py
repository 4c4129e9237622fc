"""Workbooks are read as they are shown. The `libreoffice` files hold a sheet for each kind, saved by that program."""

import io
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.styles import PatternFill

from engine.core.errors import CancelledError, InputError
from engine.core.monitor import SILENT, Monitor
from engine.core.table import Problem
from engine.files.reading.books import xlsx, xlsx_survey
from engine.files.reading.books.page import POINT, percent_factor
from engine.files.reading.options import ReadOptions
from engine.files.reading.tables import read_table
from engine.files.reading.workbooks import read_workbook
from tests.books import (
    MAIN,
    ROWS,
    SHEET,
    by_openpyxl,
    by_xlsxwriter,
    ods,
    ods_cell,
    ods_row,
    rewritten,
    with_rows,
)

FILES = Path(__file__).parent / "formats"
SAVED = pytest.mark.parametrize("saved", ["libreoffice.xlsx", "libreoffice.xls", "libreoffice.ods"])
CLASSES = ["ore"] * 4 + ["waste"] * 4


def grid_of(source, **options):
    data = source if isinstance(source, bytes) else (FILES / source).read_bytes()
    return read_workbook(data, ReadOptions(**options), SILENT)


def cells_of(grid):
    return {name: column.to_pylist() for name, column in grid.columns.items()}


def first_cells(table):
    return [
        [part[0] for part in (each.cells.low, each.cells.mode, each.cells.high)] for each in table.features
    ]


def test_a_cell_shown_as_five_percent_is_five_percent():
    np.testing.assert_allclose(
        first_cells(read_table(FILES / "percent-cells.xlsx").table), [[95, 100, 105]] * 2
    )


@SAVED
def test_percent_formats_that_scale_and_that_only_label(saved):
    table = read_table(FILES / saved, ReadOptions(sheet="percent")).table
    np.testing.assert_allclose(first_cells(table), [[195, 200, 205], [36, 40, 44]])


@pytest.mark.parametrize(
    ("written", "factor"),
    [
        ("0.00%", 100),
        ('0.0" %"', 1),
        (r"0\%", 1),
        ("0.0_%", 0),
        ('0.0" mg"', 0),
        ('"ca. "0%', 100),
        ("General", 0),
    ],
)
def test_what_a_format_multiplies_by(written, factor):
    assert percent_factor(written) == factor


@pytest.mark.parametrize("name", ["far-border.xlsx", "far-border-other-sheet.xlsx", "far-note.xlsx"])
def test_far_cells_do_not_count(name):
    table = read_table(FILES / name).table
    assert [column.name for column in table.features] == ["x", "y"]
    assert table.counts.tolist() == ([10, 10] if name == "far-note.xlsx" else [6, 6])


@SAVED
def test_formatted_blanks_do_not_count(saved):
    assert cells_of(grid_of(saved, sheet="blanks")) == cells_of(grid_of(by_openpyxl()))


def test_hidden_rows_are_left_out_and_named():
    reading = read_table(FILES / "hidden-rows.xlsx")
    assert np.flatnonzero(~reading.table.used).tolist() == [1, 7]
    assert any("Hidden" in note and "rows 3, 9" in note for note in reading.notes)


@SAVED
def test_hidden_rows_and_columns_under_a_title(saved):
    grid = grid_of(saved, sheet="hidden")
    assert (np.flatnonzero(grid.hidden).tolist(), list(grid.left_out)) == ([1, 2], ["old Cu"])
    assert "rows 5, 6" in " ".join(grid.notes)


@SAVED
def test_a_hidden_sheet_is_read_only_when_named(saved):
    assert grid_of(saved).options.sheet != "raw"
    assert len(grid_of(saved, sheet="raw", header_row=0)) == 30


def test_an_error_cell_is_quoted():
    table = read_table(FILES / "error-cell.xlsx").table
    assert (len(table), table.features[0].problems[0]) == (14, Problem.NOT_A_NUMBER)
    assert "#DIV/0!" in table.features[0].texts[0]


@SAVED
def test_formulas_give_their_results_or_their_errors(saved):
    ratio = cells_of(grid_of(saved, sheet="errors"))["ratio"]
    assert (float(ratio[0]), ratio[1], ratio[5]) == (pytest.approx(200 / 7), "#DIV/0!", "#N/A")


def test_formulas_that_were_never_calculated_are_called_that():
    reading = read_table(FILES / "formulas-never-run.xlsx")
    assert any("“x_sd”, “ratio” were never calculated" in note for note in reading.notes)
    assert reading.table.features[0].problems.tolist() == [Problem.NOT_CALCULATED] * 12


WITH_FORMULAS = [
    ROWS[0],
    *([row[0], f"=A{number}/5", row[2]] for number, row in enumerate(ROWS[1:], start=2)),
]
UNCALCULATED = {
    "a zero for every result": lambda: by_xlsxwriter(WITH_FORMULAS),
    "no value tag": lambda: rewritten(
        by_openpyxl(WITH_FORMULAS), SHEET, lambda xml: re.sub(rb"<v ?/>|<v></v>", b"", xml)
    ),
    "ods": lambda: ods(
        [ROWS[0], *([a, '<table:table-cell table:formula="of:=A2/5"/>', c] for a, _, c in ROWS[1:])]
    ),
}


@pytest.mark.parametrize("form", UNCALCULATED)
def test_other_ways_of_never_calculating(form):
    grid = grid_of(UNCALCULATED[form]())
    assert cells_of(grid)["Pb"][0] == "=A2/5"
    assert "never calculated" in " ".join(grid.notes)


def test_a_calculated_zero_is_a_zero():
    def calculate(_book, sheet):
        for row in range(1, 9):
            sheet.write_formula(row, 1, f"=A{row + 1}-200", value=3.5 * (row - 1))

    grid = grid_of(by_xlsxwriter(change=calculate))
    assert (cells_of(grid)["Pb"][:2], grid.notes) == (["0", "3.5"], ())


def test_true_and_false_are_a_category():
    assert grid_of("true-false.xlsx").categories == {"smoker": ("FALSE", "TRUE")}


@SAVED
def test_truth_values_and_dates(saved):
    grid = grid_of(saved, sheet="truth")
    assert (cells_of(grid)["sieved"][:2], list(grid.categories)) == (["TRUE", "FALSE"], ["sieved"])
    assert cells_of(grid)["taken"][0] == "2024-03-01"


def test_merged_classes_fill_down_in_ods():
    assert read_table(FILES / "merged.ods").table.labels.tolist() == [0] * 6 + [1] * 6


@SAVED
def test_a_class_merged_over_two_columns_and_a_comment_on_a_cell(saved):
    cells = cells_of(grid_of(saved, sheet="merged"))
    assert (cells["class"], cells["Cu"][1]) == (CLASSES, "203.5")


def _prefixed(xml):
    return re.sub(rb"<(/?)(?=[a-zA-Z])", rb"<\1x:", xml).replace(
        f'xmlns="{MAIN}"'.encode(), f'xmlns:x="{MAIN}"'.encode()
    )


SPELLINGS = {
    "prefixes": _prefixed,
    "no references": lambda xml: re.sub(rb' r="\w+"', b"", xml),
    "references last, and indented": lambda xml: re.sub(
        rb'<c( r="\w+")([^>]*)>', rb"\n  <c\2\1>\n   ", xml
    ).replace(b'"', b"'"),
    "an attribute to a line": lambda xml: re.sub(rb' (r|s|hidden)="', rb'\n\1="', xml),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_any_spelling_of_the_xml_gives_the_same_grid(spelling):
    def dress(sheet):
        sheet["B2"].number_format, sheet.row_dimensions[3].hidden = "0%", True

    grid = grid_of(rewritten(by_openpyxl(change=dress), SHEET, SPELLINGS[spelling]))
    assert (cells_of(grid)["Pb"][:2], cells_of(grid)["class"]) == (["4000%", "41.5"], CLASSES)
    assert np.flatnonzero(grid.hidden).tolist() == [1]


def test_ods_repeats_groups_and_spaces():
    twice = ods_cell(1.5, 'table:number-columns-repeated="2"')
    name = '<table:table-cell office:value-type="string"><text:p>red<text:s/><text:span>ore</text:span></text:p></table:table-cell>'
    thrice = ods_row([twice, name], 'table:number-rows-repeated="3"')
    padding = ods_row(
        ['<table:table-cell table:number-columns-repeated="16384"/>'], 'table:number-rows-repeated="1048000"'
    )
    rows = [
        f"<table:table-header-rows>{ods_row(ROWS[0])}</table:table-header-rows>",
        f"<table:table-row-group>{thrice}</table:table-row-group>",
        ods_row([2.5, 3.5, "waste"], 'table:visibility="filter"'),
        padding,
    ]
    grid = grid_of(ods(rows))
    assert cells_of(grid) == {
        "Cu": ["1.5"] * 3 + ["2.5"],
        "Pb": ["1.5"] * 3 + ["3.5"],
        "class": ["red ore"] * 3 + ["waste"],
    }
    assert grid.hidden.tolist() == [False, False, False, True]


VALUES = st.one_of(
    st.integers(-(10**15), 10**15),
    st.floats(-1e6, 1e6).map(lambda x: round(x, 6)),
    st.text("ab<>&'", min_size=1),
)
PLACES = st.tuples(st.integers(0, 9) | st.integers(0, 1_048_575), st.integers(0, 5) | st.integers(0, 16_383))


@settings(max_examples=20)
@given(st.dictionaries(PLACES, VALUES, min_size=1, max_size=12), PLACES)
def test_each_cell_comes_back_at_its_place(cells, blank):
    def write(sheet):
        sheet.cell(blank[0] + 1, blank[1] + 1).fill = PatternFill("solid")
        for (row, column), value in cells.items():
            sheet.cell(row + 1, column + 1, value)

    data = by_openpyxl([], write)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(xlsx_survey, "_PIECE_BYTES", 600)
        page = xlsx.XlsxBook(data, zipfile.ZipFile(io.BytesIO(data)), print).page("Sheet", SILENT)
    found = {
        (row, column): text.replace(POINT, ".")
        for column, texts in zip(page.columns, page.texts, strict=True)
        for row, text in zip(page.rows, texts.to_pylist(), strict=True)
        if text
    }
    assert found.keys() == cells.keys()
    for place, value in cells.items():
        assert float(found[place]) == value if isinstance(value, float) else found[place] == str(value)


HUGE = ods_row([ods_cell(1, 'table:number-columns-repeated="4000"')], 'table:number-rows-repeated="1000000"')
OVERSIZED = {
    "90,000,000": lambda: (FILES / "repeated-cells.ods").read_bytes(),
    "4,000,000,000": lambda: ods([["Notes"]], [HUGE]),
    "Too many features": lambda: ods([HUGE.replace("4000", "6000").replace("1000000", "8000")]),
    "scattered": lambda: by_openpyxl([], lambda sheet: [sheet.cell(n, n, 1) for n in range(1, 3000)]),
    "limit is 5,000": lambda: with_rows(f"<row>{'<c><v>1.5</v></c>' * 6000}</row>" * 4),
}


@pytest.mark.parametrize("cause", OVERSIZED)
def test_a_sheet_past_the_limits_is_refused(cause):
    with pytest.raises(InputError, match=cause):
        grid_of(OVERSIZED[cause]())


def test_only_the_chosen_sheet_is_judged():
    data = ods([HUGE], [*ROWS, *ROWS[1:]])
    assert grid_of(data, sheet="S2").notes == ()
    assert "“S1” is not read. Too many cells" in grid_of(data).notes[0]


DAMAGED = {
    "cut short": lambda: by_xlsxwriter()[:-300],
    "half a sheet": lambda: rewritten(by_xlsxwriter(), SHEET, lambda xml: xml[: xml.index(b'<row r="6"')]),
    "no such text": lambda: rewritten(
        by_xlsxwriter(), SHEET, lambda xml: xml.replace(b"<v>3</v>", b"<v>99</v>")
    ),
    "a row past the last": lambda: with_rows('<row r="1"><c r="A4000000000"><v>1</v></c></row>'),
    "half an xls": lambda: (FILES / "libreoffice.xls").read_bytes()[:6000],
    "a word for a number": lambda: ods([ROWS[0], [ods_cell(1.5).replace('"1.5"', '"x"')]]),
    "some other archive": lambda: ods(ROWS).replace(b"content.xml", b"results.csv"),
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_a_damaged_workbook_gives_a_message(damage):
    with pytest.raises(InputError, match="not a workbook that can be read"):
        grid_of(DAMAGED[damage]())


def test_a_panic_gives_a_message_and_stop_does_not(monkeypatch):
    class Panic(BaseException):
        pass

    def panic(*_):
        raise Panic("index out of bounds")

    with pytest.raises(CancelledError):
        read_workbook(by_openpyxl(), ReadOptions(), Monitor(lambda: True))
    monkeypatch.setattr(xlsx, "_values", panic)
    with pytest.raises(InputError, match="index out of bounds"):
        grid_of(by_openpyxl())
