"""Random use. PENUMBRA_MONKEY_STEPS=2000 gives the long run."""

import gc
import os
import random
import tracemalloc

import pytest
from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QDialog,
    QLineEdit,
    QSlider,
    QTableView,
    QTabWidget,
)

from gui.plots.figure import Figure
from gui.widgets import dialogs
from tests.data import blobs, write_csv

STEPS = int(os.environ.get("PENUMBRA_MONKEY_STEPS", 250))
TEXTS = [
    "3.3",
    "1 ± 0.4",
    "",
    "oops",
    "(1, 2, 9)",
    "-1",
    "1",
    "a",
    "<b>",
    "0.5",
    "auto",
    "2%",
    "1e6",
    "0.01 to 10",
]
KEYS = [
    Qt.Key.Key_Left,
    Qt.Key.Key_Right,
    Qt.Key.Key_Down,
    Qt.Key.Key_Delete,
    Qt.Key.Key_Space,
    Qt.Key.Key_Home,
    Qt.Key.Key_Plus,
]


class Monkey:
    def __init__(self, user, folder, seed, patch):
        self.user, self.folder, self.random = user, folder, random.Random(seed)
        write_csv(folder / "three.csv", blobs(45, 3, 3, width=0.3))
        write_csv(folder / "one.csv", blobs(20, 1))
        patch(dialogs, "ask_text", lambda *_: self.random.choice(TEXTS))
        patch(dialogs, "ask_open", lambda *_: self.random.choice(sorted(folder.glob("[!.]*.*"))))
        patch(
            dialogs,
            "ask_save",
            lambda *given: folder / f"{given[1][-9:]}{self.random.choice(list(given[3]))}",
        )
        patch(dialogs, "ask_to_save", lambda *_: self.random.choice([True, False, False, None]))

    def pick(self, kind):
        window = self.user.window
        holder = next((dialog for dialog in window.findChildren(QDialog) if dialog.isVisible()), window)
        found = [each for each in holder.findChildren(kind) if each.isVisible() and each.isEnabled()]
        return self.random.choice(found) if found else None

    def press(self):
        if button := self.pick(QAbstractButton):
            button.click()

    def choose(self):
        if (box := self.pick(QComboBox)) and box.count():
            box.setCurrentIndex(self.random.randrange(box.count()))
            box.activated.emit(box.currentIndex())

    def slide(self):
        if slider := self.pick(QSlider):
            slider.setValue(self.random.randint(slider.minimum(), slider.maximum()))

    def type(self):
        if field := self.pick(QLineEdit):
            field.setText(self.random.choice(TEXTS[-5:-2]))
            field.setModified(True)
            field.editingFinished.emit()

    def tab(self):
        if tabs := self.pick(QTabWidget):
            tabs.setCurrentIndex(self.random.randrange(tabs.count()))

    def cell(self):
        if (view := self.pick(QTableView)) and view.model().rowCount() and view.model().columnCount():
            index = view.model().index(
                self.random.randrange(view.model().rowCount()),
                self.random.randrange(view.model().columnCount()),
            )
            view.setCurrentIndex(index)
            if view.accessibleName() == "Data table":
                view.model().setData(index, self.random.choice(TEXTS))
                if self.random.random() < 0.2:
                    QGuiApplication.clipboard().setText("1\t2\n3\t4\n")
                    view.paste()
            QTest.keyClick(view, self.random.choice(KEYS))

    def plot(self):
        if figure := self.pick(Figure):
            QTest.mouseClick(figure.viewport(), Qt.MouseButton.LeftButton)
            QTest.keyClick(figure, self.random.choice(KEYS))

    def menu(self):
        if any(dialog.isVisible() for dialog in self.user.window.findChildren(QDialog)):
            return self.press()
        example = self.random.choice(["The paper", "Find", "Screening"])
        table = self.random.choice(
            [
                "Add row",
                "Delete rows",
                "Leave rows",
                "Add feature",
                "Delete column",
                "Rename column",
                "Give a tol",
                "Leave column",
                "Next prob",
                "Delete this",
                "Use as row",
            ]
        )
        export = self.random.choice(
            [
                "Report",
                "Model",
                "Hyperplane",
                "Memberships",
                "Support",
                "Pareto",
                "Swarm",
                "Evaluation",
                "Predictions",
                "Data table",
                "Flagged",
            ]
        )
        paths = (
            ["Edit > Undo"] * 3
            + ["Model > Run"] * 5
            + [f"File > Examples > {example}", f"Export > {export}"] * 2
        )
        paths += [
            "Edit > Redo",
            "Model > Stop",
            "File > Save as",
            "File > Open…",
            f"Table > {table}",
            f"Table > {table}",
        ]
        action = self.user.action(self.random.choice(paths))
        return action and action.trigger()

    def step(self):
        self.random.choice(
            [self.press] * 4
            + [self.menu] * 5
            + [self.tab] * 2
            + [self.choose, self.slide, self.type, self.cell, self.plot]
        )()
        self.user.pump()
        # Sometimes the next action lands while a job is still running.
        for _ in range(self.random.choice([0, 2, 20, 20])):
            if not self.user.document.runner.idle:
                QTest.qWait(5)
        assert self.user.code != "unexpected"


@pytest.mark.parametrize("seed", [int(os.environ.get("PENUMBRA_MONKEY_SEED", 0))])
def test_random_use_raises_nothing_and_never_hangs(paper, tmp_path, monkeypatch, caplog, seed):
    monkey = Monkey(paper, tmp_path, seed, monkeypatch.setattr)
    for _ in range(STEPS):
        monkey.step()
    paper.document.runner.stop()
    paper.settle()
    monkeypatch.setattr(dialogs, "ask_to_save", lambda *_: False)
    assert "Unexpected error" not in caplog.text


def test_fits_in_a_row_do_not_grow_memory(user):
    user.click("Find the wrong labels")

    def after(fits):
        for _ in range(fits):
            user.menu("Model > Run")
        gc.collect()
        return tracemalloc.get_traced_memory()[0], len(user.window.findChildren(QObject))

    tracemalloc.start()
    try:
        (before, objects), (later, still) = after(10), after(200 if STEPS >= 2000 else 40)
    finally:
        tracemalloc.stop()
    assert later - before < 200_000
    assert still == objects
