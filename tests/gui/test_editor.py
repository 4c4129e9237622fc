import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox

from engine.core.edits import new_table
from engine.core.project import Project
from engine.core.table import Problem, Role
from gui.state.document import Document
from tests.tables import EDITS, plain


def cell(user, row, feature):
    cells = user.document.table.numbers[feature].cells
    return [part[row] for part in (cells.low, cells.mode, cells.high)]


@given(st.lists(EDITS, max_size=15))
def test_any_run_of_edits_is_undone_and_redone_exactly(app, steps):
    document = Document(None)
    document.open(Project(new_table(3)))
    states = [plain(document.table)]
    for step in steps:
        if document.edit("Edit", step):
            states.append(plain(document.table))
    for move, expected in ((document.undo, states[-2::-1]), (document.redo, states[1:])):
        for state in expected:
            move()
            assert plain(document.table) == state


def test_typing_moves_on_as_in_a_spreadsheet(user):
    user.click("New table")
    editor = user.click_cell("Data table", 0, 1)
    QTest.keyClick(editor, Qt.Key.Key_4)
    QTest.keyClicks(user.find("Cell"), ",5 +- 0,5\t")
    user.pump()
    QTest.keyClicks(user.find("Cell"), "7\r")
    user.settle()
    assert (cell(user, 0, 0), cell(user, 0, 1)) == ([4, 4.5, 5], [7, 7, 7])
    assert (editor.currentIndex().row(), editor.currentIndex().column()) == (1, 2)


def test_a_new_table_is_typed_row_by_row_and_its_empty_rows_are_no_problem(user):
    user.click("New table")
    for key in "A\t1\t2\tA\t2\t1\tB\t8\t9\tB\t9\t7\r":
        QTest.keyClicks(QApplication.focusWidget(), key)
        user.pump()
    user.click("Run")
    assert user.result.dataset.cells.mode.tolist() == [[1, 2], [2, 1], [8, 9], [9, 7]]
    assert user.result.dataset.choices == ("6 rows skipped as empty.",)


def test_a_bad_cell_is_marked_found_and_needs_a_choice(paper):
    paper.type_cell(20, 2, "(3, 2, 1)")
    assert paper.document.table.numbers[1].problems[20] == Problem.OUT_OF_ORDER
    paper.click_cell("Data table", 0, 0)
    paper.click("1 bad cell: go to the next")
    assert "row 21, column “sepal width”: low, mode and high are not in rising order" in paper.texts()
    paper.click("Run")
    assert paper.code == "bad_cells"
    paper.click("Leave those rows out")
    assert len(paper.result.dataset) == 23
    assert "1 row with 1 bad cell left out" in paper.result.dataset.choices[0]


def test_a_paste_grows_the_table_and_is_one_step(paper):
    table = paper.document.table
    QGuiApplication.clipboard().setText("new\t1,5\t2 ± 1\t9\r\n-1\t3\tx\t8\r\n")
    QTest.keyClick(paper.click_cell("Data table", 23, 0), Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    paper.settle()
    pasted = paper.document.table
    assert (len(pasted), len(pasted.numbers), pasted.classes) == (25, 3, ("1", "-1", "new"))
    assert (cell(paper, 23, 0), cell(paper, 23, 1), pasted.numbers[1].texts[24]) == (
        [1.5] * 3,
        [1, 2, 3],
        "x",
    )
    paper.menu("Edit > Undo")
    assert paper.document.table is table


def test_edits_follow_the_sorted_and_filtered_view(paper):
    editor = paper.find("Data table")
    paper.type("Filter", "sepal length > 6.2")
    editor.sort_by(1)
    editor.sort_by(1)
    assert editor.rows.order.tolist() == [18, 23, 21, 12, 14]
    paper.click_cell("Data table", 0, 0)
    paper.click_cell("Data table", 1, 1, Qt.KeyboardModifier.ShiftModifier)
    QTest.keyClick(editor, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    paper.settle()
    assert QGuiApplication.clipboard().text() == "-1\t(5.98, 6.8, 7.73)\n-1\t(6.35, 6.6, 6.8)\n"
    paper.menu("Table > Delete rows")
    assert set(range(24)) - set(paper.document.table.keys) == {18, 23}
    for _ in range(4):
        paper.menu("Edit > Undo")
    assert (editor.rows.order.tolist(), paper.find("Filter").text()) == (list(range(24)), "")


def test_columns_and_classes(paper):
    paper.click("+ Feature", "mass")
    paper.type_cell(0, 3, "200")
    paper.click_cell("Data table", 0, 3)
    paper.menu("Table > Give a tolerance", "5%")
    paper.menu("Table > Give a tolerance", "2%")
    assert cell(paper, 0, 2) == [196, 200, 204]
    paper.menu("Table > Rename column", "Sepal Width")
    assert paper.code == "bad_input"
    paper.menu("Table > Leave columns out")
    paper.menu("Table > Rename or merge", "setosa")
    paper.click("Run")
    assert (paper.result.dataset.features, paper.result.dataset.classes) == (
        ("sepal length", "sepal width"),
        ("setosa", "-1"),
    )


def test_dragging_corners_and_samples(paper):
    paper.click_cell("Data table", 0, 1)
    paper.drag("Triangle of the selected cell", (5.2, 0), (5.5, 0))
    assert cell(paper, 0, 0) == pytest.approx([4.53, 4.6, 5.5], abs=0.01)
    paper.tab("Plot")
    paper.drag("Samples", (4.6, 3.6), (4.2, 2.0))
    assert cell(paper, 0, 1) == pytest.approx([1.08, 2.0, 2.54], abs=0.04)
    paper.click_plot("Samples", 7.2, 4.4, double=True)
    assert (len(paper.document.table), cell(paper, 24, 0)) == (25, pytest.approx([7.2] * 3, abs=0.04))


def set_role(user, line, column, text):
    view = user.click_cell("Columns of the file", line, column)
    box = view.findChildren(QComboBox)[-1]
    box.hidePopup()
    box.setCurrentText(text)
    box.activated.emit(box.currentIndex())
    user.settle()


def test_the_import_preview_lets_each_choice_be_changed(user, tmp_path):
    (tmp_path / "lab.csv").write_text("Run 7\nmass;wobble;tray;kind\n1,234;0,5;t1;a\n2,345;0,5;t1;b\n")
    user.menu("File > Open…", tmp_path / "lab.csv")
    assert "2 rows, 2 features (0 with uncertainty)" in user.texts()
    assert (user.find("Header row").currentText(), user.find("Separator").currentText()) == (
        "Row 2",
        "Semicolon",
    )
    set_role(user, 1, 2, "± Error")
    set_role(user, 2, 2, "Group")
    user.find("Error factor k").setText("2")
    user.find("Error factor k").editingFinished.emit()
    user.settle()
    user.click("Open")
    assert cell(user, 0, 0) == pytest.approx([0.234, 1.234, 2.234])
    assert user.document.table.text_column(Role.GROUP).name == "tray"


def test_a_dropped_file_that_reads_two_ways_asks(user, tmp_path):
    (tmp_path / "lab.csv").write_text("mass;class\n1,234;a\n2,345;b\n")
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(tmp_path / "lab.csv")])
    user.window.dropEvent(
        QDropEvent(
            QPointF(),
            Qt.DropAction.CopyAction,
            dropped,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.NoModifier,
        )
    )
    user.settle()
    assert not user.find("Open").isEnabled()
    user.click("Decimal point")
    user.click("Open")
    assert cell(user, 1, 0) == [2345] * 3


def test_a_table_pasted_on_the_start_page_or_into_a_new_table_is_imported(user):
    QGuiApplication.clipboard().setText("x\tx_se\tkind\n1\t0.5\ta\n4\t0.5\tb\n")
    user.click("Paste")
    user.click("Open")
    assert (cell(user, 1, 0), user.document.modified) == ([3.5, 4, 4.5], True)
    user.menu("File > New table")
    user.find("Data table").paste()
    user.settle()
    user.click("Open")
    assert user.document.table.class_column == "kind"
