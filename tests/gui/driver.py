"""Uses the window as a person does: by what is visible, with clicks and keys."""

import time

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QLabel, QMenu, QTabBar, QWidget

from gui.widgets import dialogs
from gui.window import Window

LEFT = Qt.MouseButton.LeftButton


class User:
    """`answers` are what the next file and text dialogs get. `keep` answers the prompt to save."""

    def __init__(self, patch):
        self.answers, self.keep = [], False
        for name in ("ask_open", "ask_save", "ask_text"):
            patch(dialogs, name, lambda *_: self.answers.pop(0) if self.answers else None)
        patch(dialogs, "ask_to_save", lambda *_: self.keep)
        self.window = Window()
        self.window.resize(1366, 720)
        self.window.show()
        self.window.activateWindow()
        self.document = self.window.document
        self.settle()

    def pump(self):
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def wait(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        self.pump()
        while not condition():
            assert time.monotonic() < deadline, "the window did not get there"
            time.sleep(0.001)
            self.pump()
        self.pump()

    def settle(self):
        self.wait(lambda: self.document.runner.idle)
        assert self.code != "unexpected", self.document.message.text

    @property
    def code(self):
        return self.document.message and self.document.message.code

    @property
    def result(self):
        return self.document.project.result

    def all(self, name, kind=QWidget):
        self.pump()
        return [
            each
            for each in self.window.findChildren(kind)
            if each.accessibleName() == name and each.isVisible()
        ]

    def find(self, name, kind=QWidget):
        found = self.all(name, kind)
        assert found, f"nothing called {name!r} is visible"
        return found[-1]

    def texts(self):
        return " | ".join(each.text() for each in self.window.findChildren(QLabel) if each.isVisible())

    def click(self, name, *answers, wait=True):
        self.answers += answers
        widget = self.find(name)
        assert widget.isEnabled(), name
        QTest.mouseClick(widget, LEFT, pos=QPoint(8, widget.height() // 2))
        if wait:
            self.settle()

    def tab(self, title):
        self.pump()
        bar, place = next(
            (bar, place)
            for bar in self.window.findChildren(QTabBar)
            for place in range(bar.count())
            if bar.isVisible() and bar.tabText(place) == title
        )
        QTest.mouseClick(bar, LEFT, pos=bar.tabRect(place).center())
        self.settle()

    def choose(self, name, text):
        box = self.find(name, QComboBox)
        place = box.findText(text)
        assert place >= 0, [box.itemText(each) for each in range(box.count())]
        box.setCurrentIndex(place)
        box.activated.emit(place)
        self.settle()

    def type(self, name, text):
        field = self.find(name)
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Delete)
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    def action(self, path):
        holder = self.window.menuBar()
        for text in path.split(" > "):
            if isinstance(holder, QMenu):
                holder.aboutToShow.emit()
            action = next(each for each in holder.actions() if each.text().replace("&", "").startswith(text))
            enabled = action.isEnabled()
            if isinstance(holder, QMenu):
                holder.aboutToHide.emit()
            if not enabled:
                return None
            holder = self.menu_of(action)
        return action

    def menu_of(self, action):
        return next((menu for menu in self.window.findChildren(QMenu) if menu.menuAction() is action), None)

    def menu(self, path, *answers, wait=True):
        self.answers += answers
        action = self.action(path)
        assert action is not None, f"{path} is disabled"
        action.trigger()
        if wait:
            self.settle()

    def open(self, path):
        self.menu("File > Open…", path)
        if self.all("Columns of the file"):
            self.click("Open")

    def click_cell(self, name, line, column, modifier=Qt.KeyboardModifier.NoModifier):
        view = self.find(name)
        index = view.model().index(line, column)
        view.scrollTo(index)
        view.setFocus()
        QTest.mouseClick(view.viewport(), LEFT, modifier, view.visualRect(index).center())
        self.pump()
        return view

    def type_cell(self, line, column, text, wait=True):
        view = self.click_cell("Data table", line, column)
        QTest.keyClick(view, Qt.Key.Key_F2)
        field = self.find("Cell")
        field.setText(text)
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.pump()
        if wait:
            self.settle()

    def pixel(self, plot, x, y):
        return plot.mapFromScene(plot.box.mapViewToScene(QPointF(x, y)))

    def click_plot(self, name, x, y, double=False):
        plot = self.find(name)
        at = self.pixel(plot, x, y)
        QTest.mouseClick(plot.viewport(), LEFT, pos=at)
        if double:
            QTest.mouseDClick(plot.viewport(), LEFT, pos=at)
            QTest.mouseRelease(plot.viewport(), LEFT, pos=at)
        self.settle()

    def drag(self, name, start, end):
        plot = self.find(name)
        first, last = self.pixel(plot, *start), self.pixel(plot, *end)
        QTest.mousePress(plot.viewport(), LEFT, pos=first)
        for at in (QPointF(first + last) / 2, QPointF(last)):
            QTest.qWait(25)  # pyqtgraph drops moves that come faster than a hand's
            move = QMouseEvent(
                QEvent.Type.MouseMove,
                at,
                plot.viewport().mapToGlobal(at),
                Qt.MouseButton.NoButton,
                LEFT,
                Qt.KeyboardModifier.NoModifier,
            )
            QApplication.sendEvent(plot.viewport(), move)
        QTest.mouseRelease(plot.viewport(), LEFT, pos=last)
        self.settle()

    def close(self):
        self.keep = False
        self.window.close()
        self.window.deleteLater()
        self.pump()
