"""The log of edits is exact: its printed form alone leads from the first table to the last."""

import re

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.core import edits
from engine.core.audit import Action, LogEntry
from engine.core.errors import InputError
from engine.core.sources import Tolerance
from engine.core.table import Role
from engine.editing.blocks import cell_texts
from engine.editing.changes import changes_between
from engine.editing.log_sheet import log_sheet
from engine.files.reading.cells import write_cell
from tests.tables import EDITS


class Paper:
    """A table as someone would keep it by hand: rows by their numbers, and cells as text."""

    def __init__(self, table):
        self.rows = (table.keys + 1).tolist()
        self.left_out = set((table.keys[~table.used] + 1).tolist())
        self.classes, self.roles, self.cells = set(table.classes), {}, {}
        for place, column in enumerate(edits.layout(table)):
            name = column.name if column else table.class_column
            texts = cell_texts(table, place, np.arange(len(table)))
            self.roles[name] = column.role if column else Role.CLASS
            self.cells[name] = {row: text for row, text in zip(self.rows, texts, strict=True) if text}

    def seen(self):
        cells = {name: [own.get(row, "") for row in self.rows] for name, own in self.cells.items()}
        return self.rows, self.left_out & set(self.rows), self.classes, self.roles, cells

    def follow(self, change, column, rows, old, new):
        rows = numbers(rows)
        match change:
            case "delete rows":
                self.rows = [row for row in self.rows if row not in rows]
            case "insert rows":
                for row, position in zip(rows, numbers(new), strict=True):
                    self.rows.insert(position - 1, row)
            case "leave rows out" | "use rows":
                self.left_out ^= set(rows)
            case "add class" | "delete class":
                self.classes ^= {old or new}
            case "rename class":
                self.classes = self.classes - {old} | {new}
                self.cells[column] = {
                    row: new if text == old else text for row, text in self.cells[column].items()
                }
            case "add column":
                self.cells[column], self.roles[column] = {}, new
            case "delete column":
                del self.cells[column], self.roles[column]
            case "rename column":
                for each in (self.cells, self.roles):
                    each[new] = each.pop(old, None)
            case "set role":
                self.roles[column] = new
            case "give tolerance":
                self.cells[column] = {
                    row: widened(text, old, new) for row, text in self.cells[column].items()
                }
            case "relabel" | "set cells":
                assert {self.cells[column].get(row, "") for row in rows} == {old}
                self.cells[column] |= dict.fromkeys(rows, new)


def numbers(ranges):
    found = re.findall(r"(\d+)(?:–(\d+))?", ranges)
    return [number for first, last in found for number in range(int(first), int(last or first) + 1)]


def widened(text, was, now):
    def around(value, tolerance):
        size = float(tolerance.rstrip("%") or 0)
        width = size * abs(value) / 100 if tolerance.endswith("%") else size
        return write_cell(value - width, value, value + width)

    for word in re.findall(r"-?[\d.]+(?:e[+-]?\d+)?", text):
        try:
            value = float(word)
        except ValueError:
            continue
        if text in (around(value, ""), around(value, was)):
            return around(value, now)
    return text


def lines(before, after):
    sheet = log_sheet([LogEntry(Action.EDIT, "Edit", changes=changes_between(before, after))])
    return list(zip(*(sheet[name] for name in ("change", "column", "rows", "old", "new")), strict=True))


@settings(max_examples=50)
@given(st.lists(EDITS, min_size=4, max_size=12))
def test_following_the_log_by_hand_gives_the_edited_table(steps):
    table = edits.new_table(3)
    paper = Paper(table)
    for step in steps:
        try:
            before, table = table, step(table)
        except InputError:
            continue
        for line in lines(before, table):
            paper.follow(*line)
        assert paper.seen() == Paper(table).seen()


def test_large_edits_take_a_line_each():
    empty = edits.new_table(5000)
    table = edits.set_labels(empty, np.arange(5000), ["A"] * 5000)
    relabelled = edits.set_labels(table, np.r_[0:208, 299], ["B"] * 209)
    assert lines(table, relabelled) == [("relabel", "class", "1–208, 300", "A", "B")]
    assert len(changes_between(table, relabelled)[0].new.values) == 1
    column = table.numbers[0]
    widened = edits.swap_column(table, column, edits.with_tolerance(column, Tolerance(2.5, True)))
    assert lines(table, widened) == [("give tolerance", "x1", "", "", "2.5%")]
    assert lines(table, edits.delete_rows(table, np.arange(10, 4000))) == [
        ("delete rows", "", "11–4000", "", "")
    ]


def test_joining_classes_and_deleting_a_column_are_logged():
    table = edits.add_ids(edits.set_labels(edits.new_table(3), np.arange(3), ["A", "B", "A"]))
    assert lines(table, edits.rename_class(table, 0, "B")) == [
        ("relabel", "class", "1, 3", "A", "B"),
        ("delete class", "class", "", "A", ""),
    ]
    assert lines(table, edits.swap_column(table, table.texts[0], None)) == [
        ("delete column", "ID", "", "", "")
    ]
