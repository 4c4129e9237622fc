"""Random use. PENUMBRA_MONKEY_STEPS=2000 gives the long run."""

import gc
import os
import random
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QDialog,
    QLineEdit,
    QListView,
    QSlider,
    QSpinBox,
    QTableView,
    QTabWidget,
    QTreeView,
)

from engine.core.results import Request
from engine.files.model_file import save_model
from engine.models.training import train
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
SETTINGS = ["0.5", "auto", "2%", "0", "1", "3", "10", "95", "0,8", "", "oops"]
FILES = ["three.csv", "one.csv", "readings.csv", "spectra.csv"]
MENUS = {
    "Model > Run": 7,
    "Model > Stop": 1,
    "Edit > Undo": 3,
    "Edit > Redo": 1,
    "File > Examples": 2,
    "File > Open…": 2,
    "File > Save as": 1,
    "Export": 4,
    "Table": 3,
}
KEYS = [
    Qt.Key.Key_Left,
    Qt.Key.Key_Right,
    Qt.Key.Key_Down,
    Qt.Key.Key_Delete,
    Qt.Key.Key_Space,
    Qt.Key.Key_Home,
    Qt.Key.Key_Plus,
]


def write_files(folder):
    three = blobs(45, 3, 3, apart=4, width=0.3)
    write_csv(folder / "three.csv", three)
    save_model(folder / "model.json", train(three, Request("uncertain")).classifier)
    write_csv(folder / "one.csv", blobs(20, 1))
    random = np.random.default_rng(0)
    people = np.repeat(np.arange(20), 3)
    levels = random.lognormal(people[:, None] % 2, 0.5, (60, 3)).round(2)
    levels[random.random(levels.shape) < 0.03] = np.nan
    readings = pd.DataFrame(levels, columns=["x1", "x2", "x3"]).assign(
        specimen=[f"P{each}" for each in people], site=np.where(people % 3, "north", "south")
    )
    readings["class"] = np.where(people % 2, "undecided", "b")
    readings.to_csv(folder / "readings.csv", index=False)
    spectra = blobs(30, 20, 3, apart=6)
    write_csv(folder / "spectra.csv", replace(spectra, features=tuple(map(str, range(400, 600, 10)))))


class Monkey:
    def __init__(self, user, folder, seed, patch):
        self.user, self.folder, self.random = user, folder, random.Random(seed)
        self.round = []
        write_files(folder)
        patch(dialogs, "ask_text", lambda *_: self.random.choice(TEXTS))
        patch(dialogs, "ask_open", self.any_file)
        patch(
            dialogs,
            "ask_save",
            lambda *given: folder / f"{given[1][-9:]}{self.random.choice(list(given[3]))}",
        )
        patch(dialogs, "ask_to_save", lambda *_: self.random.choice([True, False, False, None]))

    def any_file(self, _parent, _title, kinds):
        """Mostly one of the kinds that the dialog shows."""
        files = sorted(self.folder.glob("[!.]*.*"))
        shown = [each for each in files if f"*{each.suffix}" in kinds]
        return self.random.choice(shown if self.random.random() < 0.8 else files)

    def next_tab(self):
        """Every tab gets its turn, in an order that changes."""
        tabs = self.user.window.workspace.tabs
        self.round = self.round or self.random.sample(range(tabs.count()), tabs.count())
        tabs.setCurrentIndex(self.round.pop())

    def pick(self, kind):
        window = self.user.window
        holder = next((dialog for dialog in window.findChildren(QDialog) if dialog.isVisible()), window)
        if holder is window:  # or the controls that are always in view would take most turns
            parts = [window, window.workspace.tabs, window.workspace.model, *self.user.all("Message")]
            (holder,) = self.random.choices(parts, [2, 5, 2, 3][: len(parts)])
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
            field.setText(self.random.choice(SETTINGS))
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
            at = QPoint(self.random.randint(0, figure.width()), self.random.randint(0, figure.height()))
            QTest.mouseClick(figure.viewport(), Qt.MouseButton.LeftButton, pos=at)
            QTest.keyClick(figure, self.random.choice(KEYS))

    def line(self):
        if (view := self.pick(QTreeView) or self.pick(QListView)) and view.model().rowCount():
            view.setCurrentIndex(view.model().index(self.random.randrange(view.model().rowCount()), 0))

    def spin(self):
        if box := self.pick(QSpinBox):
            box.stepBy(self.random.choice([-3, -1, 1]))

    def copy_samples(self):
        QGuiApplication.clipboard().setText((self.folder / self.random.choice(FILES)).read_text("utf-8"))

    def any_action(self, title):
        """Whatever that menu holds today, however deep."""
        action = self.user.action(title)
        while action is not None and (menu := self.user.menu_of(action)):
            menu.aboutToShow.emit()
            offered = [each for each in menu.actions() if each.isEnabled() and not each.isSeparator()]
            menu.aboutToHide.emit()
            action = self.random.choice(offered) if offered else None
        return action

    def menu(self):
        if any(dialog.isVisible() for dialog in self.user.window.findChildren(QDialog)):
            return self.press()
        (path,) = self.random.choices(list(MENUS), list(MENUS.values()))
        action = self.any_action(path)
        return action and action.trigger()

    def step(self):
        self.random.choice(
            [self.press] * 12
            + [self.menu] * 7
            + [self.tab] * 2
            + [self.choose, self.slide, self.type, self.cell, self.plot] * 2
            + [self.line, self.spin, self.copy_samples]
        )()
        self.user.pump()
        # Sometimes the next action lands while a job is still running.
        for _ in range(self.random.choice([0, 2, 20, 20])):
            if not self.user.document.runner.idle:
                QTest.qWait(5)


@pytest.mark.parametrize("seed", [int(os.environ.get("PENUMBRA_MONKEY_SEED", 0))])
def test_random_use_raises_nothing_and_never_hangs(paper, tmp_path, monkeypatch, caplog, seed):
    monkey = Monkey(paper, tmp_path, seed, monkeypatch.setattr)
    for step in range(STEPS):
        if step % 15 == 0:
            monkey.next_tab()
        monkey.step()
    monkeypatch.setattr(dialogs, "ask_to_save", lambda *_: False)
    paper.document.runner.stop()
    paper.settle()
    assert not [record for record in caplog.records if record.exc_info]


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
