"""Commands on many columns, roles, the pinned ID and the clipboard, in the window."""

import numpy as np
import pytest
from PySide6.QtCore import QLocale, QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from engine.core import edits
from engine.core.columns import Column, Sheet
from engine.core.dataset import Missing
from engine.core.project import Project
from engine.core.table import NumberColumn, Problem, Role, Table, TextColumn
from engine.core.triangles import Triangles
from gui.widgets.sheet_view import SheetView

CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
ROWS = 60


def number(name, values, role=Role.FEATURE):
    return NumberColumn(name, Triangles.crisp(values), np.zeros(ROWS, dtype=np.uint8), role=role)


def text(name, values, role=Role.IGNORED):
    return TextColumn(name, np.array(values, dtype=object), role)


def open_spectra(user, channels=30):
    values = np.random.default_rng(0).uniform(1, 2, (channels + 1, ROWS)).round(3) + np.arange(ROWS) % 2
    numbers = (
        number("tray", np.arange(ROWS) // 3 * 1.0, Role.IGNORED),
        number("mass", values[-1]),
        *(number(f"{400 + 2 * place}", values[place]) for place in range(channels)),
    )
    texts = (
        text("site", ["north", "south", "east"] * 20),
        text("tube", [f"{n:03}" for n in range(ROWS)], Role.ID),
    )
    table = Table(
        numbers, texts, "kind", ("a", "b"), np.arange(ROWS) % 2, np.arange(ROWS), np.ones(ROWS, dtype=bool)
    )
    user.document.open(Project(table))
    user.settle()
    return user.find("Data table")


def click(user, line, name, modifier=Qt.KeyboardModifier.NoModifier):
    return user.click_cell("Data table", line, edits.column_names(user.document.table).index(name), modifier)


def widths(user):
    return {each.name: each.cells.high[0] - each.cells.mode[0] for each in user.document.table.numbers}


def test_a_tolerance_for_all_that_is_selected_is_one_step(user):
    open_spectra(user, 699)
    before = user.document.table
    QTest.keyClick(click(user, 0, "mass"), Qt.Key.Key_A, CONTROL)
    user.menu("Table > Give a tolerance", "0.25")
    assert list(widths(user).values()) == pytest.approx([0] + [0.25] * 700)
    assert (
        user.document.project.log[-1].label == "Give 700 columns from “mass” to “1796” a tolerance of ± 0.25"
    )
    user.menu("Edit > Undo")
    assert user.document.table is before


def test_a_spectrum_takes_its_tolerance_at_once(user):
    open_spectra(user)
    user.menu("Table > Give the whole spectrum", "0.5")
    assert list(widths(user).values()) == pytest.approx([0, 0] + [0.5] * 30)


def test_selected_columns_are_left_out_behind_the_features_and_deleted(user):
    editor = open_spectra(user, 3)
    click(user, 0, "mass")
    click(user, 1, "400", SHIFT)
    user.menu("Table > Leave columns out")
    assert editor.rows.headings == ["tube", "kind", "402", "404", "tray", "mass", "400", "site"]
    header = editor.horizontalHeader()
    for place in (2, 3):
        at = QPoint(header.sectionViewportPosition(place) + 15, 8)
        QTest.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, CONTROL, at)
    user.menu("Table > Delete columns")
    assert [entry.label for entry in user.document.project.log] == [
        "Leave “mass” and “400” out",
        "Delete “402” and “404”",
    ]


def test_a_category_is_shown_typed_and_filtered_as_text(user):
    editor = open_spectra(user, 3)
    click(user, 0, "site")
    user.menu("Table > Use as category feature")
    place = editor.rows.headings.index("site")
    user.type_cell(0, place, "West")
    user.type_cell(1, place, "")
    site = user.document.table.features[-1]
    assert (site.source.categories[int(site.cells.mode[0])], editor.rows.index(2, place).data()) == (
        "West",
        "east",
    )
    assert user.document.project.log[1].label == "Change “site” in row 1 from “north” to “West”"
    assert user.action("Table > Give a tolerance") is None
    assert not user.all("1 bad cell: go to the next")
    user.type("Filter", "west")
    assert editor.rows.order.tolist() == [0]


def test_a_column_of_numbers_becomes_the_specimen(user):
    open_spectra(user, 3)
    click(user, 0, "tray")
    user.menu("Table > Use as specimen")
    assert user.document.table.text_column(Role.SPECIMEN).values[:4].tolist() == ["0", "0", "0", "1"]


def test_a_wild_value_is_accepted_by_typing_it_again(user):
    open_spectra(user, 3)
    mass, row = user.document.table.features[0], np.array([4])
    marked = edits.with_cells(mass, row, Triangles.crisp(np.array([np.nan])), Problem.WILD, "9999")
    user.document.edit("Mark", lambda table: edits.swap_column(table, mass, marked))
    user.click("1 bad cell: go to the next")
    user.type_cell(4, 2, "9999")
    assert user.document.table.features[0].cells.mode[4] == 9999


def picture(view, left, width):
    return view.grab(view.viewport().geometry().adjusted(left, 0, 0, 0)).toImage().copy(0, 0, width, 100)


def test_the_id_stays_in_view(user):
    editor = open_spectra(user)
    editor.verticalScrollBar().setValue(editor.verticalScrollBar().maximum())
    width = editor.columnWidth(0) - 1
    before = picture(editor, 0, width)
    editor.horizontalScrollBar().setValue(700)
    user.pump()
    assert picture(editor, 0, width) == before
    QTest.mouseClick(editor.pinned.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(10, 5))
    assert (user.document.selected_rows.tolist(), editor.horizontalScrollBar().value()) == (
        [editor.rowAt(5)],
        700,
    )
    click(user, 50, "410")
    assert editor.visualRect(editor.currentIndex()).left() >= width


@pytest.fixture
def german():
    before = QLocale()
    QLocale.setDefault(QLocale("de_DE"))
    yield
    QLocale.setDefault(before)


def test_the_clipboard_has_the_users_decimal_mark_and_pastes_back(user, german):
    editor = open_spectra(user, 3)
    user.type_cell(7, 2, "1,125")
    user.type_cell(7, 3, "(1.5, 2, 2.25)")
    click(user, 7, "tube")
    QTest.keyClick(click(user, 7, "400", SHIFT), Qt.Key.Key_C, CONTROL)
    user.settle()
    copied = QGuiApplication.clipboard().mimeData()
    assert (copied.text(), ">007</td>" in copied.html()) == ("'007\tb\t1,125\t(1,5; 2; 2,25)\n", True)
    QTest.keyClick(click(user, 0, "tube"), Qt.Key.Key_V, CONTROL)
    user.settle()
    assert [editor.rows.index(0, place).data() for place in range(4)] == [
        "007",
        "b",
        "1.125",
        "(1.5, 2, 2.25)",
    ]
    QGuiApplication.clipboard().clear()


def test_a_best_estimate_shows_beside_a_blank_while_the_result_is_current(user):
    editor = open_spectra(user, 3)
    user.click_cell("Data table", 0, 0)
    user.menu("Table > Leave rows out")
    user.type_cell(5, 3, "")
    table, cell = user.document.table, editor.rows.index(5, 3)
    user.document.change(model="fuzzy", missing=Missing.WIDEN)
    user.click("Run")
    estimate = user.result.estimates[4, 1]
    assert f"model: {estimate:.5g}" in cell.data(Qt.ItemDataRole.ToolTipRole)
    assert "estimate" not in editor.rows.index(4, 3).data(Qt.ItemDataRole.ToolTipRole)
    assert (user.document.table is table, cell.data()) == (True, "")
    user.type_cell(6, 2, "3")
    assert "estimate" not in cell.data(Qt.ItemDataRole.ToolTipRole)
    user.menu("Edit > Undo")
    assert "estimate" in cell.data(Qt.ItemDataRole.ToolTipRole)


def test_a_result_table_keeps_its_ids_in_view_until_it_is_emptied(user):
    view = SheetView("Results", user.document)
    view.setParent(user.window)
    view.resize(300, 200)
    view.show()
    rows = np.arange(ROWS)
    ids = Column("ID", np.array([f"S{row}" for row in rows], dtype=object))
    view.show_sheet(Sheet("", (Column("row", rows), ids, *(Column(f"x{n}", rows * 1.5) for n in range(20)))))
    user.pump()
    view.horizontalScrollBar().setValue(400)
    assert (view.pinned.isVisible(), view.pinned.indexAt(QPoint(3, 3)).data()) == (True, "S0")
    view.show_sheet(Sheet("", ()))
    assert not view.pinned.isVisible()
