"""The menus and their shortcuts."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu

from engine import VERSION
from engine.examples import EXAMPLES
from gui import theme
from gui.manual import Manual
from gui.opening import Opener
from gui.state import fitting, folders
from gui.state.document import Document
from gui.widgets import dialogs
from gui.widgets.controls import commit_typing, literal

if TYPE_CHECKING:
    from gui.workspace import Workspace

_Key = QKeySequence.StandardKey
_LONGEST_STEP = 60
_ABOUT = (
    f"Penumbra {VERSION}\n\nClassifies measurements with their uncertainty. It works offline.\n\n"
    "Free software under the GNU General Public License, version 3 or later, with no warranty."
)


def _add(menu: QMenu, text: str, act: Callable[[], object], *keys: _Key | str) -> QAction:
    action = menu.addAction(text)
    found = [
        each
        for key in keys
        for each in (QKeySequence.keyBindings(key) if isinstance(key, _Key) else [QKeySequence(key)])
    ]
    action.setShortcuts(list({each.toString(): each for each in found}.values()))
    action.triggered.connect(lambda: act())
    return action


def _in_a_menu(step: str) -> str:
    """A step's label may quote the user's text, at any length."""
    text = " ".join((step[0].lower() + step[1:]).split())
    return literal(text if len(text) <= _LONGEST_STEP else f"{text[: _LONGEST_STEP - 1]}…")


def _set_scheme(scheme: str) -> None:
    folders.preferences().setValue("scheme", scheme)
    apply_chosen_scheme()


def apply_chosen_scheme() -> None:
    theme.apply_scheme(_chosen_scheme())


def _chosen_scheme() -> str:
    return str(folders.preferences().value("scheme", "system"))


class Menus:
    def __init__(self, window: QMainWindow, document: Document, opener: Opener) -> None:
        self._window, self._document, self._opener = window, document, opener
        titles = ("&File", "&Edit", "&Table", "&Model", "E&xport", "&View", "&Help")
        file, edit, self._table, self._model, self._export, self._view, help_ = map(
            window.menuBar().addMenu, titles
        )
        self._saves = self._fill_file(file)
        self._undo = _add(edit, "&Undo", self._document.undo, _Key.Undo)
        self._redo = _add(edit, "&Redo", self._document.redo, _Key.Redo, "Ctrl+Y")
        edit.addSeparator()
        for text, name, key in (
            ("Cu&t", "cut", _Key.Cut),
            ("&Copy", "copy", _Key.Copy),
            ("&Paste", "paste", _Key.Paste),
        ):
            _add(edit, text, partial(self._on_focus, name), key)
        _add(edit, "Select &all", partial(self._on_focus, "selectAll"), _Key.SelectAll)
        _add(self._model, "&Run", self._run, "Ctrl+R", "F5")
        _add(self._model, "&Stop", partial(fitting.stop, self._document), "Ctrl+.")
        self._export.aboutToShow.connect(self._fill_export)
        self._fill_schemes(self._view.addMenu("&Colours"))
        _add(help_, "&Manual", self._show_manual, "F1", _Key.HelpContents)
        _add(help_, "&About Penumbra", partial(dialogs.tell, window, _ABOUT)).setMenuRole(
            QAction.MenuRole.AboutRole
        )
        self.refresh()

    def _fill_file(self, menu: QMenu) -> list[QAction]:
        opener = self._opener
        _add(menu, "&New table", opener.new, _Key.New)
        _add(menu, "&Open…", opener.choose_file, _Key.Open)
        _add(menu, "New table from the &clipboard…", opener.paste, "Ctrl+Shift+V")
        recent, examples = menu.addMenu("Open &recent"), menu.addMenu("&Examples")
        recent.aboutToShow.connect(partial(self._fill_recent, recent))
        for example in EXAMPLES:
            _add(examples, example.title, partial(opener.example, example))
        menu.addSeparator()
        saves = [
            _add(menu, "&Save", opener.save, _Key.Save),
            _add(menu, "Save &as…", partial(opener.save, ask=True), _Key.SaveAs, "Ctrl+Shift+S"),
        ]
        menu.addSeparator()
        _add(menu, "&Quit", self._window.close, _Key.Quit, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)
        return saves

    def _fill_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in folders.recent_files():
            _add(menu, literal(str(path)), partial(self._opener.open, path))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    def _fill_schemes(self, menu: QMenu) -> None:
        group = QActionGroup(menu)
        for scheme, text in theme.SCHEMES.items():
            action = group.addAction(_add(menu, text, partial(_set_scheme, scheme)))
            action.setCheckable(True)
            action.setChecked(scheme == _chosen_scheme())

    def _fill_export(self) -> None:
        from gui.exports import fill_export_menu  # the start page does not wait for the plots

        fill_export_menu(self._export, self._window, self._document)

    def add_workspace(self, workspace: "Workspace") -> None:
        commands = workspace.data.commands
        commands.fill(self._table, commands.rows, commands.columns, commands.classes, [commands.next_problem])
        _add(
            self._view,
            "&Hide or show the data",
            lambda: workspace.data.setVisible(workspace.data.isHidden()),
            "F9",
        )
        self._view.addSeparator()
        for place in range(workspace.tabs.count()):
            _add(
                self._view,
                workspace.tabs.tabText(place),
                partial(workspace.tabs.setCurrentIndex, place),
                f"Ctrl+{place + 1}",
            )

    def _show_manual(self) -> None:
        manual = self._window.findChild(Manual) or Manual(self._window)
        manual.show()
        manual.raise_()

    def _run(self) -> None:
        commit_typing()
        fitting.run(self._document)

    def _on_focus(self, name: str) -> None:
        act = getattr(QApplication.focusWidget(), name, None)
        if act:
            act()
        elif name == "paste" and not self._document.is_open:
            self._opener.paste()

    def refresh(self) -> None:
        history = self._document.history
        for action, verb, step in (
            (self._undo, "&Undo", history.undo_label),
            (self._redo, "&Redo", history.redo_label),
        ):
            action.setText(f"{verb} {_in_a_menu(step)}" if step else verb)
            action.setEnabled(step is not None)
        for action in (
            *self._saves,
            *self._model.actions(),
            *(menu.menuAction() for menu in (self._table, self._model, self._export)),
        ):
            action.setEnabled(self._document.is_open)
