"""The import dialog. Each change reads the file again, off the GUI thread."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QDialog, QWidget

from engine.core import edits
from engine.core.columns import Column, Sheet
from engine.core.dataset import counted
from engine.core.errors import InputError
from engine.core.monitor import Monitor
from engine.core.table import Role, Table
from engine.editing.blocks import cell_texts
from engine.files.reading.containers import Source
from engine.files.reading.grid import Grid
from engine.files.reading.options import ReadOptions, Use
from engine.files.reading.outcomes import Note
from engine.files.reading.tables import Reading, finish, load_grid, understand, with_options
from gui.panels.importing.columns import ColumnList
from gui.panels.importing.fields import FileFields
from gui.panels.importing.outcomes import Notes, Questions
from gui.state.document import Document
from gui.state.messages import Message, reading_message
from gui.widgets.controls import boxed, button, column, label, progress_bar, row, split
from gui.widgets.message_bar import MessageBar
from gui.widgets.sheet_view import SheetView

_JOB = "import"
_NO_CLASS = Message(
    "no_class", "No column is the class. Give one the role “Class”, or type classes in later.", "warning"
)


@dataclass(frozen=True)
class _Attempt:
    """The columns are known even when their roles do not add up to a table.

    `loaded` is the grid as the file has it, and `shaped` as the rules have turned it.
    """

    loaded: Grid
    shaped: Grid
    uses: dict[str, Use]
    outcome: Reading | InputError


def _attempt(source: Source, options: ReadOptions, loaded: Grid | None, monitor: Monitor) -> _Attempt:
    if loaded is None:
        loaded = load_grid(source, options, monitor.part(0, 0.6))
    draft = understand(with_options(loaded, options), monitor.part(0.6, 1))
    try:
        return _Attempt(loaded, draft.grid, draft.uses, finish(draft))
    except InputError as error:
        return _Attempt(loaded, draft.grid, draft.uses, error)


def _preview(table: Table) -> Sheet:
    rows = np.flatnonzero(table.used)[:30]
    columns: list[Column] = []
    for place, (name, each) in enumerate(zip(edits.column_names(table), edits.layout(table), strict=True)):
        if len(columns) < 40 and (each is None or each.role is not Role.IGNORED):
            columns.append(Column(name, np.array(cell_texts(table, place, rows, digits=6), dtype=object)))
    return Sheet("Preview", tuple(columns))


def _summary(table: Table) -> str:
    uncertain = sum(feature.is_uncertain for feature in table.features)
    bad = sum(np.count_nonzero(feature.bad & table.used) for feature in table.features)
    classes = ", ".join(table.classes[:5]) + (", …" if len(table.classes) > 5 else "")
    return (
        f"{counted(np.count_nonzero(table.used), 'row')}, {counted(len(table.features), 'feature')} "
        f"({uncertain} with uncertainty), {counted(bad, 'bad cell')}. "
        f"Classes of “{table.class_column}”: {classes[:100] or 'none'}."
    )


class ImportDialog(QDialog):
    """When it is accepted, `reading` is the table, and has no open question."""

    def __init__(self, parent: QWidget, document: Document, source: Source, options: ReadOptions) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import pasted text" if isinstance(source, str) else f"Import {source.name}")
        self._runner, self._source, self._options = document.runner, source, options
        self._loaded: Grid | None = None
        self._opens_when_read = False
        self.reading: Reading | None = None
        self._questions, self._notes = Questions(self._choose), Notes(self._choose)
        self._fields = FileFields(is_pasted=isinstance(source, str))
        self._fields.chosen.connect(self._set)
        self._bar = MessageBar("Import problem")
        self._columns = ColumnList()
        self._columns.model.reassigned.connect(lambda uses: self._choose(ReadOptions(uses=uses)))
        self._table = SheetView("Preview", document, sortable=False)
        self._summary, self._progress = label(wrap=True), progress_bar("Reading")
        self._open = button("Open", "Open the table as it is shown here.", self.accept, "primary")
        self._open.setDefault(True)
        self._lay_out()
        self._runner.changed.connect(self._show_progress)
        self.finished.connect(lambda: self._runner.cancel(_JOB))
        self._fields.show_options(options, ())
        self._read()

    def _lay_out(self) -> None:
        result = boxed(column(label("The table that results", "quiet"), self._table))
        body = split({self._columns: 5, result: 4, self._notes: 3}, across=False)
        cancel = button("Cancel", "Do not open it.", self.reject)
        buttons = row(self._summary, self._progress, cancel, self._open, grow=self._summary)
        self.setLayout(column(self._questions, self._bar, self._fields, body, buttons, grow=body, margin=12))
        self.resize(940, 680)

    def _set(self, name: str, value: Any) -> None:
        """Another sheet, header, separator or layout gives other columns, so their roles start afresh."""
        self._options = replace(self._options, **{name: value})
        if name not in ("k", "decimal"):
            self._options = replace(self._options, uses={}, class_column=None, value_column=None)
        if name != "layout":
            self._loaded = None
        self._read()

    def _choose(self, changes: ReadOptions) -> None:
        if changes.layout is not None:
            self._options = replace(self._options, uses={}, class_column=None, value_column=None)
        self._options = self._options.updated(changes)
        self._read()

    def _read(self, then_open: bool = False) -> None:
        self.reading, self._opens_when_read = None, then_open
        self._open.setEnabled(False)
        options = replace(self._options, accept_guesses=True) if then_open else self._options
        work = partial(_attempt, self._source, options, self._loaded)
        self._runner.start(_JOB, work, self._show, failed=self._fail, label="Reading")

    def _show_progress(self) -> None:
        progress = self._runner.progress if self._runner.running(_JOB) else None
        self._progress.setVisible(progress is not None)
        self._progress.setValue(int(100 * progress[1]) if progress else 0)

    def _fail(self, error: Exception) -> None:
        self._bar.show_message(reading_message(error, self._choose))
        self._questions.show_questions(())
        self._notes.show_notes(())
        self._table.show_sheet(Sheet("", ()))
        self._summary.clear()

    def _show(self, attempt: _Attempt) -> None:
        self._loaded = attempt.loaded
        self._fields.show_options(attempt.shaped.options, attempt.shaped.sheets)
        self._columns.model.show_uses(attempt.shaped, attempt.uses)
        if isinstance(attempt.outcome, InputError):
            self._fail(attempt.outcome)
            return
        self.reading = reading = attempt.outcome
        if self._opens_when_read:
            super().accept()
            return
        self._questions.show_questions(reading.questions)
        self._notes.show_notes([*(Note("file", text) for text in reading.grid.notes), *reading.remarks])
        self._summary.setText(_summary(reading.table))
        self._bar.show_message(None if reading.has_class else _NO_CLASS)
        self._table.show_sheet(_preview(reading.table))
        self._open.setText("Open with the likeliest answers" if reading.questions else "Open")
        self._open.setDefault(not reading.questions)  # Enter must not pass over a question
        self._open.setEnabled(True)

    def accept(self) -> None:
        self._fields.commit_k()
        if self.reading is None:
            return
        if self.reading.questions:
            self._read(then_open=True)
        else:
            super().accept()
