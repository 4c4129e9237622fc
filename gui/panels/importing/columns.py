"""The list of a file's columns, in which each one's role and pairing can be changed."""

from typing import Any

from PySide6.QtCore import QAbstractItemModel, QAbstractTableModel, Qt, QTimer, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QComboBox, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from engine.core.sources import Part
from engine.core.table import Role
from engine.files.reading.grid import Grid
from engine.files.reading.options import Use
from gui import theme
from gui.widgets.controls import tooltip
from gui.widgets.rows import NO_PARENT, Index

ROLE, FEATURE = 2, 3
CHOICES = {
    "Value": Use(Role.FEATURE, Part.VALUE),
    "± Error": Use(Role.FEATURE, Part.ERROR),
    "± Error in %": Use(Role.FEATURE, Part.PERCENT),
    "Low": Use(Role.FEATURE, Part.LOW),
    "High": Use(Role.FEATURE, Part.HIGH),
    "+ Error above": Use(Role.FEATURE, Part.PLUS),
    "− Error below": Use(Role.FEATURE, Part.MINUS),
    "Class": Use(Role.CLASS),
    "Sample ID": Use(Role.ID),
    "Group": Use(Role.GROUP),
    "Specimen": Use(Role.SPECIMEN),
    "Row degree": Use(Role.DEGREE, Part.VALUE),
    "Left out": Use(Role.IGNORED),
}


def _title(use: Use) -> str:
    return next(
        title
        for title, each in CHOICES.items()
        if each.role is use.role and (use.role is not Role.FEATURE or each.part is use.part)
    )


class ColumnsModel(QAbstractTableModel):
    """`reassigned` carries a column's name and its new use."""

    reassigned = Signal(str, object)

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
        titles = ("Column", "First cells", "Role", "Of the feature")
        return (
            titles[section]
            if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
            else None
        )

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.column() == ROLE or (
            index.column() == FEATURE and self.uses[self._names[index.row()]].role is Role.FEATURE
        )
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if editable else Qt.ItemFlag.NoItemFlags)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        name, place = self._names[index.row()], index.column()
        use = self.uses[name]
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole) and self._grid:
            first = "   ".join(self._grid.columns[name][:4].to_pylist())
            return (
                name,
                first,
                _title(use) + "  ▾",
                use.feature if use.role is Role.FEATURE else use.reason,
            )[place]
        if role == Qt.ItemDataRole.ForegroundRole:
            colours = theme.colours()
            editable = self.flags(index) & Qt.ItemFlag.ItemIsEditable
            return QColor(
                colours.accent
                if editable and use.role is not Role.IGNORED
                else colours.muted
                if place
                else colours.text
            )
        if role == Qt.ItemDataRole.ToolTipRole and place >= ROLE:
            return tooltip(
                "Click to change. Columns that name the same feature are joined into its triangle."
            )
        return None

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        name = self._names[index.row()]
        old = self.uses[name]
        if index.column() == FEATURE:
            new = Use(old.role, old.part, value.strip() or name)
        else:
            kind = CHOICES[value]
            new = old if value == _title(old) else Use(kind.role, kind.part, self._partner(index.row(), kind))
        if (new.role, new.part, new.feature) != (old.role, old.part, old.feature):
            self.reassigned.emit(name, new)
        return True

    def _partner(self, line: int, kind: Use) -> str:
        """An error or a high end most likely belongs to the feature before it."""
        name = self._names[line]
        old, before = self.uses[name], [self.uses[other] for other in self._names[:line]]
        if kind.part in (None, Part.VALUE):
            return name if kind.part else ""
        if kind.part is Part.LOW or (old.role is Role.FEATURE and old.feature != name):
            return old.feature or name
        return next((use.feature for use in reversed(before) if use.role is Role.FEATURE), name)


class ColumnsDelegate(QStyledItemDelegate):
    def __init__(self, model: ColumnsModel) -> None:
        super().__init__(model)
        self._model = model

    def createEditor(self, parent: QWidget, _option: QStyleOptionViewItem, index: Index) -> QWidget:
        box = QComboBox(parent, editable=index.column() == FEATURE, maxVisibleItems=15)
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
