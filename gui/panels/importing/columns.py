"""The list of a file's columns, in which each one's role and pairing can be changed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QAbstractTableModel, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QGuiApplication
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from engine.core.sources import Part
from engine.core.table import Role
from engine.files.reading.grid import Grid
from engine.files.reading.options import SINGLE_ROLES, Use
from gui import theme
from gui.widgets.controls import choice, column, described, label, offer, row, tooltip
from gui.widgets.rows import NO_PARENT, Index

ROLE, FEATURE = 2, 3
CHOICES = {
    "Value": Use(Role.FEATURE, Part.VALUE),
    "± Error": Use(Role.FEATURE, Part.ERROR),
    "± Error in %": Use(Role.FEATURE, Part.PERCENT),
    "± Error as a fraction": Use(Role.FEATURE, Part.FRACTION),
    "Low": Use(Role.FEATURE, Part.LOW),
    "High": Use(Role.FEATURE, Part.HIGH),
    "+ Error above": Use(Role.FEATURE, Part.PLUS),
    "− Error below": Use(Role.FEATURE, Part.MINUS),
    "Repeated reading": Use(Role.FEATURE, Part.READING),
    "Flag such as <": Use(Role.FEATURE, Part.FLAG),
    "Detection limit": Use(Role.FEATURE, Part.LIMIT),
    "Category": Use(Role.FEATURE, Part.VALUE, category=True),
    "Class": Use(Role.CLASS),
    "Sample ID": Use(Role.ID),
    "Group": Use(Role.GROUP),
    "Specimen": Use(Role.SPECIMEN),
    "Row degree": Use(Role.DEGREE, Part.VALUE),
    "Left out": Use(Role.IGNORED),
}


_TITLES = ("Column", "First cells", "Role", "Of the feature, or why not")


def _title(use: Use) -> str:
    if use.role is not Role.FEATURE:
        return next(title for title, each in CHOICES.items() if each.role is use.role)
    return next(title for title, each in CHOICES.items() if each == replace(use, feature="", reason=""))


class ColumnsModel(QAbstractTableModel):
    """`reassigned` carries the new uses by column."""

    reassigned = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.uses: dict[str, Use] = {}
        self._names: list[str] = []
        self._grid: Grid | None = None

    def show_uses(self, grid: Grid | None, uses: dict[str, Use]) -> None:
        same = list(uses) == self._names
        if not same:
            self.beginResetModel()
        self._grid, self.uses, self._names = grid, uses, list(uses)
        if same:
            self.dataChanged.emit(self.index(0, 0), self.index(len(uses) - 1, FEATURE))
        else:
            self.endResetModel()

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self._names)

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return 4

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        is_title = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return _TITLES[section] if is_title else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.column() == ROLE or (
            index.column() == FEATURE and self.uses[self._names[index.row()]].role is Role.FEATURE
        )
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if editable else Qt.ItemFlag.NoItemFlags)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        name, place = self._names[index.row()], index.column()
        use = self.uses[name]
        about = use.feature if use.role is Role.FEATURE else use.reason
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole) and self._grid:
            first = "   ".join(self._grid.columns[name][:4].to_pylist())
            return (name, first, _title(use) + "  ▾", about)[place]
        if role == Qt.ItemDataRole.ForegroundRole:
            colours = theme.colours()
            if self.flags(index) & Qt.ItemFlag.ItemIsEditable and use.role is not Role.IGNORED:
                return QColor(colours.accent)
            return QColor(colours.muted if place else colours.text)
        if role == Qt.ItemDataRole.ToolTipRole and place == FEATURE and use.reason:
            return tooltip(use.reason)
        if role == Qt.ItemDataRole.ToolTipRole and place >= ROLE:
            return tooltip(
                "Click to change. Columns that name the same feature are joined into its triangle."
            )
        return None

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        name = self._names[index.row()]
        old = self.uses[name]
        if index.column() == ROLE:
            if value != _title(old):
                self.give_role([index.row()], value)
        elif (feature := value.strip() or name) != old.feature:
            self.reassigned.emit({name: replace(old, feature=feature)})
        return True

    def give_role(self, lines: Sequence[int], title: str) -> None:
        """Readings that are chosen together belong to one feature, named for the first of them."""
        kind, uses = CHOICES[title], dict(self.uses)
        for line in sorted(lines):
            feature = (
                self._names[min(lines)]
                if kind.part is Part.READING and len(lines) > 1
                else self._partner(line, kind, uses)
            )
            uses[self._names[line]] = replace(kind, feature=feature)
        self.reassigned.emit({self._names[line]: uses[self._names[line]] for line in lines})

    def _partner(self, line: int, kind: Use, uses: dict[str, Use]) -> str:
        """An error or a high end most likely belongs to the feature before it."""
        name = self._names[line]
        old, before = uses[name], [uses[other] for other in self._names[:line]]
        if kind.part is None:
            return ""
        if kind.part is Part.VALUE:
            return name
        if kind.part is Part.LOW or (old.role is Role.FEATURE and old.feature != name):
            return old.feature or name
        if kind.part is Part.READING:
            before = [use for use in before[-1:] if use.part is Part.READING]
        return next((use.feature for use in reversed(before) if use.role is Role.FEATURE), name)


class ColumnsDelegate(QStyledItemDelegate):
    def __init__(self, model: ColumnsModel) -> None:
        super().__init__(model)
        self._model = model

    def createEditor(self, parent: QWidget, _option: QStyleOptionViewItem, index: Index) -> QWidget:
        box = QComboBox(parent, editable=index.column() == FEATURE, maxVisibleItems=20)
        box.setAccessibleName("Role" if index.column() == ROLE else "Feature")
        features = dict.fromkeys(use.feature for use in self._model.uses.values() if use.role is Role.FEATURE)
        box.addItems(list(CHOICES if index.column() == ROLE else features))
        box.activated.connect(lambda _: self.commitData.emit(box))
        box.activated.connect(lambda _: self.closeEditor.emit(box))
        if index.column() == ROLE:
            QTimer.singleShot(0, box, box.showPopup)
        return box

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        assert isinstance(editor, QComboBox)
        editor.setCurrentText(index.data().removesuffix("  ▾"))

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, QComboBox)
        model.setData(index, editor.currentText())


class ColumnList(QWidget):
    """The list, with a control that gives all the selected columns one role."""

    def __init__(self) -> None:
        super().__init__()
        self.model = ColumnsModel(self)
        self._view = view = described(QTableView(), "Columns of the file")
        view.setModel(self.model)
        view.setItemDelegate(ColumnsDelegate(self.model))
        view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        view.setTabKeyNavigation(False)
        view.setWordWrap(False)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 9)
        view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        view.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        view.clicked.connect(self._edit)
        view.selectionModel().selectionChanged.connect(self._offer_roles)
        self.model.modelReset.connect(self._offer_roles)
        tip = "Select several columns with Shift or Ctrl, and give them all one role."
        self._roles = choice("Role of the selected columns", tip, {}, self._give_role, width=22)
        self._offer_roles()
        self.setLayout(column(row(label("The file's columns", "quiet"), None, self._roles), view, grow=view))

    def _selected(self) -> list[int]:
        return sorted({index.row() for index in self._view.selectionModel().selectedIndexes()})

    def _edit(self, index: Index) -> None:
        is_selecting = QGuiApplication.keyboardModifiers() != Qt.KeyboardModifier.NoModifier
        if index.flags() & Qt.ItemFlag.ItemIsEditable and not is_selecting:
            self._view.edit(index)

    def _offer_roles(self) -> None:
        count = len(self._selected())
        titles = [title for title, use in CHOICES.items() if count == 1 or use.role not in SINGLE_ROLES]
        prompt = f"Role of the {count:,} selected…" if count else "Select columns to give a role"
        offer(self._roles, {None: prompt} | {title: title for title in titles})
        self._roles.setEnabled(count > 0)

    def _give_role(self, title: str | None) -> None:
        if title is not None:
            self.model.give_role(self._selected(), title)
        self._offer_roles()
