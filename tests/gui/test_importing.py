"""The import preview: questions first, one click to answer or undo, and roles for several columns."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from gui.panels.importing.dialog import ImportDialog
from tests.misread import READINGS, REFUSALS, path_of
from tests.sheets import FE, SMALL, digest, rocks


def preview(user, path):
    user.menu("File > Open…", path)
    return user.window.findChildren(ImportDialog)[-1]


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8")
        return tmp_path / "t.csv"

    return saved


def test_files_that_are_easily_misread(user):
    for name, right in (READINGS | REFUSALS).items():
        dialog = preview(user, path_of(name))
        if name in REFUSALS:
            assert (right in user.texts(), user.find("Open").isEnabled()) == (True, False)
        else:
            assert digest(dialog.reading) == right
            assert bool(user.all("Question")) == right.endswith("?")
        user.click("Cancel")


def test_a_question_comes_first_and_one_click_answers_it(user):
    preview(user, path_of("last-text-is-class.csv"))
    question = user.find("Question")
    assert [each.text() for each in question.findChildren(QPushButton)] == ["disposition", "delivery"]
    tops = [
        each.mapTo(user.window, each.rect().topLeft()).y() for each in (question, user.find("Header row"))
    ]
    assert tops == sorted(tops)
    user.click("delivery")
    assert not user.all("Question")
    user.click("Open")
    assert user.document.table.class_column == "delivery"


def test_opening_at_once_takes_the_likeliest_answer_and_records_it(user):
    preview(user, path_of("last-text-is-class.csv"))
    assert "likeliest" in user.find("Open").text()
    user.click("Open")
    assert user.document.table.class_column == "disposition"
    assert "Which column is the class? Taken as: disposition." in user.document.project.notes


def test_one_click_undoes_what_was_said(user):
    dialog = preview(user, path_of("missing-code.csv"))
    user.click("They are real values")
    assert digest(dialog.reading) == "12 × Fe, Zn | class | id id"


def test_several_columns_get_a_role_at_once(user, saved):
    dialog = preview(user, saved(rocks(("a", SMALL), ("b", FE), ("site", ["north", "south"] * 6))))
    user.click_cell("Columns of the file", 1, 0)
    user.click_cell("Columns of the file", 3, 0, Qt.KeyboardModifier.ShiftModifier)
    user.choose("Role of the selected columns", "Left out")
    assert digest(dialog.reading) == "12 × Fe | class"
    user.click_cell("Columns of the file", 4, 0)
    user.choose("Role of the selected columns", "Category")
    assert dialog.reading.table.features[-1].source.categories == ("north", "south")


def test_the_layout_can_be_chosen(user, saved):
    dialog = preview(user, saved("name,S1,S2,S3\nFe,5.1,7.2,6.3\nZn,18.5,12.5,14.5\nCu,1.5,2.5,0.5\n"))
    user.choose("Samples", "In columns")
    assert digest(dialog.reading) == "3 × Fe, Zn, Cu | - | id name"
    user.choose("Samples", "In rows")
    assert digest(dialog.reading) == "3 × S1, S2, S3 | - | id name"
