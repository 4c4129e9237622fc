"""The edit log as a table that a person can follow, edit by edit, from the source file."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.core.arrays import Ints
from engine.core.audit import Action, Change, LogEntry, standing
from engine.core.columns import Sheet, sheet_of
from engine.core.edits import AnyColumn
from engine.core.monitor import SILENT, Monitor
from engine.core.table import TextColumn
from engine.files.reading.cells import write_cell

ROW_NUMBERS = (
    "Rows are numbered from 1 as the table was read, and keep their numbers when others are deleted. "
    "A row that was added takes the next unused number."
)
_HEADINGS = ("step", "time", "edit", "in force", "change", "column", "rows", "old", "new")


def log_sheet(log: Sequence[LogEntry], monitor: Monitor = SILENT) -> Sheet:
    """Cells of one column that went from the same old value to the same new one share a line."""
    in_force, lines = set(standing(log)), []
    for place, entry in enumerate(log):
        if entry.target is not None:
            verb = "undoes" if entry.action is Action.UNDO else "redoes"
            lines.append(
                (place + 1, entry.time, entry.label, "", f"{verb} step {entry.target + 1}", "", "", "", "")
            )
            continue
        step = (place + 1, entry.time, entry.label, "yes" if place in in_force else "undone")
        if not entry.changes:
            lines.append((*step, "", "", "", "", ""))
        for change in entry.changes:
            lines += [(*step, change.kind.value, change.column, *each) for each in _details(change, monitor)]
    return sheet_of("Edit log", _HEADINGS, lines)


def _details(change: Change, monitor: Monitor) -> Iterator[tuple[str, str, str]]:
    """The rows, the old value and the new value of each line."""
    monitor.check()
    if change.keys is None:
        yield "", change.before, change.after
    elif change.places is not None:
        yield _ranges(change.keys), "", f"at position {_ranges(change.places)}"
    elif change.old is None or change.new is None:
        yield _ranges(change.keys), "", ""
    else:
        count, alike = len(change.keys), dict[tuple[str, str], list[int]]()
        old, new = _texts(change.old, count), _texts(change.new, count)
        for key, was, now in zip(change.keys.tolist(), old, new, strict=True):
            monitor.check()
            alike.setdefault((was, now), []).append(key)
        for (was, now), keys in alike.items():
            monitor.check()
            yield _ranges(keys), was, now


def _texts(column: AnyColumn, count: int) -> Iterator[str]:
    """`count` cells as they would be typed, in full precision."""
    if len(column.values if isinstance(column, TextColumn) else column.cells) == 1:
        return iter([_text(column, 0)] * count)
    return (_text(column, row) for row in range(count))


def _text(column: AnyColumn, row: int) -> str:
    if isinstance(column, TextColumn):
        return str(column.values[row])
    cells = column.cells
    if column.problems[row]:
        return "" if column.texts is None else str(column.texts[row])
    if column.source.categories:
        return column.source.categories[int(cells.mode[row])]
    return write_cell(float(cells.low[row]), float(cells.mode[row]), float(cells.high[row]))


def _ranges(places: Ints | Sequence[int]) -> str:
    """From 1 and in their order, such as “1–208, 300”."""
    runs: list[list[int]] = []
    for number in (np.asarray(places) + 1).tolist():
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return ", ".join(str(first) if first == last else f"{first}–{last}" for first, last in runs)
