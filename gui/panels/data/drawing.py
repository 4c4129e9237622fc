"""Editing by hand: the selected cell's triangle, and the samples in two features."""

import numpy as np

from engine.core import edits
from engine.core.table import NumberColumn, Table
from engine.core.triangles import Triangles
from engine.editing.columns import measurements
from engine.editing.labels import name_block, quoted
from engine.files.reading.cells import write_cell
from gui.panels.data.editor import Editor
from gui.plots.cloud import Points
from gui.plots.editing import PlacingPlot, TrianglePlot
from gui.state.document import EVERYTHING, Document
from gui.widgets.controls import choice, column, label, offer, row
from gui.widgets.panel import Panel


def _with_cell(table: Table, feature: NumberColumn, at: int, corners: np.ndarray) -> Table:
    cell = Triangles(*corners[:, None])
    return edits.swap_column(table, feature, edits.with_cells(feature, np.array([at]), cell))


def _corners(feature: NumberColumn, at: int) -> np.ndarray:
    cells = feature.cells
    return np.array([cells.low[at], cells.mode[at], cells.high[at]])


class TriangleEditor(Panel):
    WATCHES = frozenset({"history", "selection"})

    def __init__(self, document: Document, editor: Editor) -> None:
        super().__init__(document)
        self._editor = editor
        self._plot = self.figure(TrianglePlot())
        self._plot.edited.connect(self._edited)
        editor.selectionModel().currentChanged.connect(self._moved)
        self.setLayout(column(self._plot))

    def _cell(self) -> tuple[NumberColumn, int] | None:
        at, model = self._editor.currentIndex(), self._editor.cells
        feature = model.columns[at.column()] if at.isValid() else None
        if not edits.holds_numbers(feature):
            return None
        row = int(model.order[at.row()])
        return None if feature.problems[row] else (feature, row)

    def _moved(self) -> None:
        self.refresh(set())

    def refresh(self, _changed: set[str]) -> None:
        cell = self._cell()
        if cell is None:
            self._plot.show_cell("", None, 1)
            return
        feature, at = cell
        usual = self._editor.cells.widest(feature) or abs(feature.cells.mode[at]) / 5 or 1.0
        self._plot.show_cell(f"{feature.name}, row {at + 1}", _corners(*cell).tolist(), usual)

    def _edited(self, low: float, mode: float, high: float) -> None:
        if cell := self._cell():
            where = name_block(np.array([cell[1]]), [cell[0].name])
            self.document.edit(
                f"Drag {where} to {write_cell(low, mode, high)}",
                lambda table: _with_cell(table, *cell, np.array([low, mode, high])),
            )


class SampleEditor(Panel):
    WATCHES = frozenset({"table"})

    def __init__(self, document: Document, editor: Editor) -> None:
        super().__init__(document)
        self._editor = editor
        self._plot = self.figure(PlacingPlot())
        self._plot.moved.connect(self._move)
        self._plot.added.connect(self._add)
        self._axes = [
            choice(name, f"The feature that runs {name.lower()}.", {}, lambda _: self._draw(True))
            for name in ("Across", "Up")
        ]
        self._class = choice(
            "Class of new samples", "The class that a double click gives.", {}, lambda _: None, 4
        )
        self.setLayout(
            column(row(*self._axes, label("New:", "quiet"), self._class), self._plot, grow=self._plot)
        )

    def refresh(self, changed: set[str]) -> None:
        table, fresh = self.document.table, EVERYTHING in changed
        names = dict(enumerate(feature.name for feature in measurements(table.features)))
        for place, box in enumerate(self._axes):
            offer(box, names, place if fresh else box.currentData())
        offer(self._class, {name: name for name in table.classes}, self._class.currentData())
        self._draw(fresh)

    def _draw(self, reframe: bool) -> None:
        table = self.document.table
        features = measurements(table.features)
        self.setEnabled(bool(features))
        if features:
            x, y = (features[box.currentData()] for box in self._axes)
            styles = self._editor.cells.styles[table.labels]
            self._plot.show_table(
                Points(x.cells, y.cells, styles, table.keys, hollow=~table.used), (x.name, y.name), reframe
            )

    def _placed(self, table: Table, at: int, position: tuple[float, float]) -> Table:
        """The triangles keep their shape."""
        for box, value in zip(self._axes, position, strict=True):
            feature = measurements(table.features)[box.currentData()]
            corners = np.nan_to_num(_corners(feature, at))
            table = _with_cell(
                table, feature, at, np.array([float(f"{value + part:.12g}") for part in corners - corners[1]])
            )
        return table

    def _move(self, at: int, x: float, y: float) -> None:
        self.document.edit(
            f"Move row {at + 1} to {self._position(x, y)}", lambda table: self._placed(table, at, (x, y))
        )

    def _add(self, x: float, y: float) -> None:
        def added(table: Table) -> Table:
            empty = np.flatnonzero(
                np.all([table.labels < 0, *(each.problems > 0 for each in table.numbers)], axis=0)
            )
            at = int(empty[0]) if len(empty) else len(table)
            table = table if len(empty) else edits.insert_rows(table, at, 1)
            return edits.set_labels(
                self._placed(table, at, (x, y)), np.array([at]), [self._class.currentData() or ""]
            )

        self.document.edit(f"Add a sample at {self._position(x, y)}", added)

    def _position(self, x: float, y: float) -> str:
        across, up = (quoted(box.currentText()) for box in self._axes)
        return f"{across} = {x:.12g}, {up} = {y:.12g}"
