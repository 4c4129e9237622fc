"""The import dialog. Each change reads the file again, off the GUI thread."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QHeaderView, QLineEdit, QTableView, QWidget

from engine.core import edits
from engine.core.columns import Column, Sheet
from engine.core.dataset import counted
from engine.core.errors import InputError
from engine.core.monitor import Monitor
from engine.core.table import Role, Table
from engine.editing.blocks import cell_texts
from engine.files.reading.containers import Source
from engine.files.reading.grid import Grid
from engine.files.reading.options import (
    DECIMALS,
    ENCODINGS,
    SEPARATORS,
    AmbiguousDecimalError,
    Part,
    ReadOptions,
    Use,
)
from engine.files.reading.roles import Profile, assign_uses
from engine.files.reading.tables import Reading, build_table, survey
from gui.panels.importing.columns import ColumnsDelegate, ColumnsModel
from gui.state.document import Document
from gui.state.messages import Message, decimal_message, message_of
from gui.widgets.controls import (
    boxed,
    button,
    choice,
    column,
    described,
    label,
    offer,
    progress_bar,
    row,
    split,
)
from gui.widgets.message_bar import MessageBar
from gui.widgets.sheet_view import SheetView

_JOB = "import"
_ONE_ONLY = (Role.CLASS, Role.ID, Role.GROUP, Role.DEGREE)
_Survey = tuple[Grid, dict[str, Profile]]


@dataclass(frozen=True)
class _Attempt:
    """The columns are known even when their roles do not add up to a table."""

    surveyed: _Survey
    uses: dict[str, Use]
    outcome: Reading | InputError


def _attempt(source: Source, options: ReadOptions, surveyed: _Survey | None, monitor: Monitor) -> _Attempt:
    grid, profiles = surveyed or survey(source, options, monitor)
    grid = replace(grid, options=replace(grid.options, uses=options.uses, class_column=options.class_column))
    assigned = assign_uses(grid, profiles)
    try:
        return _Attempt((grid, profiles), assigned, build_table(grid, profiles, assigned, monitor))
    except InputError as error:
        return _Attempt((grid, profiles), assigned, error)


def _preview(table: Table) -> Sheet:
    rows = np.arange(min(len(table), 30))
    columns: list[Column] = []
    for place, (name, each) in enumerate(zip(edits.column_names(table), edits.layout(table), strict=True)):
        if len(columns) < 40 and (each is None or each.role is not Role.IGNORED):
            columns.append(Column(name, np.array(cell_texts(table, place, rows, digits=6), dtype=object)))
    return Sheet("Preview", tuple(columns))


class ImportDialog(QDialog):
    """When it is accepted, `reading` is the table."""

    def __init__(self, parent: QWidget, document: Document, source: Source, options: ReadOptions) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import pasted text" if isinstance(source, str) else f"Import {source.name}")
        self._runner, self._source, self._options = document.runner, source, options
        self._surveyed: _Survey | None = None
        self.reading: Reading | None = None
        self._fields: dict[str, Any] = {}
        self._captions: dict[str, QWidget] = {}
        self._bar = MessageBar("Import problem")
        self._columns = ColumnsModel(self)
        self._columns.reassigned.connect(self._reassign)
        self._table = SheetView("Preview", document, sortable=False)
        self._summary, self._notes = label(wrap=True), label(kind="quiet", wrap=True)
        self._progress = progress_bar("Reading")
        self._open = button("Open", "Open the table as it is shown here.", self.accept, "primary")
        self._open.setDefault(True)
        body = split(
            {self._column_list(): 3, boxed(column(label("The table that results", "quiet"), self._table)): 2},
            across=False,
        )
        buttons = row(
            self._summary,
            self._progress,
            button("Cancel", "Do not open it.", self.reject),
            self._open,
            grow=self._summary,
        )
        self.setLayout(
            column(self._container_fields(), self._bar, body, self._notes, buttons, grow=body, margin=12)
        )
        self.resize(900, 620)
        self._runner.changed.connect(self._show_progress)
        self.finished.connect(lambda: self._runner.cancel(_JOB))
        self._show_options(options, ())
        self._read()

    def _container_fields(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setVerticalSpacing(2)
        for place, (name, title, tip) in enumerate(
            (
                ("sheet", "Sheet", "The sheet of the workbook that holds the table."),
                ("header_row", "Header row", "The row that names the columns."),
                ("separator", "Separator", "What stands between the cells of a line."),
                ("decimal", "Decimal mark", "Whether numbers are written 1.5 or 1,5."),
                ("encoding", "Encoding", "Try another if accented letters look wrong."),
                (
                    "k",
                    "Error factor k",
                    "A value x with error e becomes x ± k·e. Use 2 for about 95% of a normal error.",
                ),
            )
        ):
            field: QWidget
            if name == "k":
                field = edit = described(QLineEdit(), title, tip)
                edit.editingFinished.connect(self._typed_k)
            else:
                field = choice(title, tip, {}, partial(self._set, name))
            self._fields[name], self._captions[name] = field, label(title, "quiet")
            field.setFixedWidth(135)
            grid.addWidget(self._captions[name], 0, place)
            grid.addWidget(field, 1, place)
        grid.setColumnStretch(6, 1)
        return grid

    def _column_list(self) -> QTableView:
        view = described(QTableView(), "Columns of the file")
        view.setModel(self._columns)
        view.setItemDelegate(ColumnsDelegate(self._columns))
        view.setTabKeyNavigation(False)
        view.setWordWrap(False)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 9)
        view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        view.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        view.clicked.connect(
            lambda index: view.edit(index) if index.flags() & Qt.ItemFlag.ItemIsEditable else None
        )
        return view

    def _show_options(self, options: ReadOptions, sheets: tuple[str, ...]) -> None:
        rows = {0: "None"} | {
            number: f"Row {number}" for number in range(1, max(31, (options.header_row or 0) + 1))
        }
        encodings = dict.fromkeys(
            [options.encoding or "utf-8", *ENCODINGS[1:], "cp1250", "cp1251", "mac-roman", "shift-jis"]
        )
        for name, choices in (
            ("sheet", {each: each for each in sheets}),
            ("header_row", rows),
            ("separator", {mark: word.capitalize() for word, mark in SEPARATORS.items()}),
            ("decimal", {mark: f"{word.capitalize()} (1{mark}5)" for word, mark in DECIMALS.items()}),
            ("encoding", {each: each for each in encodings}),
        ):
            value = getattr(options, name)
            offer(self._fields[name], choices if value is not None else {None: "Automatic", **choices}, value)
            hidden = not sheets if name == "sheet" else bool(sheets) and name in ("separator", "encoding")
            for widget in (self._fields[name], self._captions[name]):
                widget.setVisible(not hidden and not (name == "encoding" and isinstance(self._source, str)))
        self._fields["k"].setText(f"{options.k or 1:g}")

    def _typed_k(self) -> None:
        try:
            k = float(self._fields["k"].text().replace(",", "."))
        except ValueError:
            k = 0
        if k != (1 if self._options.k is None else self._options.k):
            self._set("k", k)

    def _set(self, name: str, value: Any) -> None:
        """Another sheet, header or separator gives other columns, so their roles start afresh."""
        afresh: dict[str, Any] = {} if name in ("k", "decimal") else {"uses": {}, "class_column": None}
        self._options = replace(self._options, **{name: value}, **afresh)
        self._surveyed = None
        self._read()

    def _reassign(self, name: str, use: Use) -> None:
        """The other columns keep what they show, except where they would clash or be left stranded."""
        uses, old = dict(self._columns.uses), self._columns.uses[name]
        for other, each in uses.items():
            if each.role is use.role and use.role in _ONE_ONLY:
                uses[other] = Use(Role.IGNORED)
        uses[name] = use
        rest = [
            other for other, each in uses.items() if each.role is Role.FEATURE and each.feature == old.feature
        ]
        if len(rest) == 1 and rest != [name] and uses[rest[0]].part is not Part.VALUE:
            uses[rest[0]] = Use(Role.IGNORED)
        self._options = replace(self._options, uses=uses, class_column=None)
        self._read()

    def _read(self) -> None:
        self.reading = None
        self._open.setEnabled(False)
        self._runner.start(
            _JOB,
            partial(_attempt, self._source, self._options, self._surveyed),
            self._show,
            failed=self._fail,
            label="Reading",
        )

    def _show_progress(self) -> None:
        progress = self._runner.progress if self._runner.running(_JOB) else None
        self._progress.setVisible(progress is not None)
        self._progress.setValue(int(100 * progress[1]) if progress else 0)

    def _fail(self, error: Exception) -> None:
        ambiguous = isinstance(error, AmbiguousDecimalError)
        self._bar.show_message(
            decimal_message(error, partial(self._set, "decimal")) if ambiguous else message_of(error)
        )
        self._table.show_sheet(Sheet("", ()))
        self._summary.clear()
        self._notes.clear()

    def _show(self, attempt: _Attempt) -> None:
        self._surveyed, grid = attempt.surveyed, attempt.surveyed[0]
        self._show_options(grid.options, grid.sheets)
        self._columns.show_uses(grid, attempt.uses)
        if isinstance(attempt.outcome, InputError):
            self._fail(attempt.outcome)
            return
        self.reading = reading = attempt.outcome
        table = reading.table
        uncertain = sum(feature.is_uncertain for feature in table.features)
        bad = sum(np.count_nonzero(feature.problems) for feature in table.features)
        classes = ", ".join(table.classes[:5]) + ", …" * (len(table.classes) > 5)
        self._summary.setText(
            f"{counted(len(table), 'row')}, {counted(len(table.features), 'feature')} ({uncertain} with uncertainty), "
            f"{counted(bad, 'bad cell')}. Classes of “{table.class_column}”: {classes[:100] or 'none'}."
        )
        self._notes.setText("\n".join(note[:250] for note in reading.notes[:5]))
        no_class = Message(
            "no_class",
            "No column is the class. Give one the role “Class”, or type classes in later.",
            "warning",
        )
        self._bar.show_message(None if reading.has_class else no_class)
        self._table.show_sheet(_preview(table))
        self._open.setEnabled(True)

    def accept(self) -> None:
        self._typed_k()
        if self.reading is not None:
            super().accept()
