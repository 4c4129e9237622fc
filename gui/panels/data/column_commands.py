"""What can be done to the selected columns."""

from collections.abc import Sequence
from functools import partial

from engine.core import edits
from engine.core.edits import AnyColumn
from engine.core.errors import InputError
from engine.core.table import NumberColumn, Role
from engine.editing import columns as column_edits
from engine.editing.labels import name_columns, quoted
from engine.files.reading.cells import parse_tolerance
from gui.panels.data.editor import Editor
from gui.state.document import Document

_ROLE_WORDS = {
    Role.ID: "sample ID",
    Role.GROUP: "group",
    Role.SPECIMEN: "specimen",
    Role.DEGREE: "row degree",
}


def _named(columns: Sequence[AnyColumn]) -> str:
    return name_columns([column.name for column in columns])


def _is_uncertain(column: AnyColumn) -> bool:
    return isinstance(column, NumberColumn) and column.is_uncertain


class ColumnCommands:
    """Each command has a query beside it, which gives what it would act on."""

    def __init__(self, document: Document, editor: Editor) -> None:
        self._document, self._editor = document, editor

    def add_feature(self) -> None:
        if (name := self._editor.ask("Add feature", "Name of the new feature:")) is not None:
            self._document.edit(f"Add the feature {quoted(name)}", partial(edits.add_feature, name=name))

    def selected(self) -> list[AnyColumn]:
        """All but the class column."""
        columns = self._editor.cells.columns
        return [column for place in self._editor.chosen_places() if (column := columns[place])]

    def is_single(self) -> bool:
        return len(self._editor.chosen_places()) == 1

    def rename(self) -> None:
        column = next(iter(self.selected()), None)
        old = column.name if column else self._document.table.class_column
        if (name := self._editor.ask("Rename column", "New name:", old)) is not None:
            self._document.edit(
                f"Rename the column {quoted(old)} to {quoted(name)}",
                partial(edits.rename_column, column=column, name=name),
            )

    def measurements(self) -> list[NumberColumn]:
        return column_edits.measurements(self.selected())

    def spectrum(self) -> list[NumberColumn]:
        return column_edits.spectrum(self._document.table)

    def give_tolerance(self, columns: Sequence[NumberColumn]) -> None:
        question = f"Plain numbers in {_named(columns)} become ± this, such as 0.1 or 2%:"
        if (answer := self._editor.ask("Give a tolerance", question)) is None:
            return
        try:
            tolerance = parse_tolerance(answer)
        except InputError as error:
            self._document.report(error)
            return
        size = f"{tolerance.size:.15g}{'%' if tolerance.percent else ''}"
        self._editor.prepare_edit(
            f"Give {_named(columns)} a tolerance of ± {size}",
            lambda table, monitor: column_edits.give_tolerance(table, columns, tolerance, monitor),
        )

    def to_toggle(self) -> list[AnyColumn]:
        """Those in use, or else those that could be features. A wide selection spares what names the rows."""
        selected = self.selected()
        numbers: list[AnyColumn] = [column for column in selected if isinstance(column, NumberColumn)]
        in_use = [column for column in numbers or selected if column.role is not Role.IGNORED]
        return in_use or numbers

    def toggle(self) -> None:
        columns = self.to_toggle()
        used = columns[0].role is Role.IGNORED
        self._document.edit(
            f"Use {_named(columns)} again" if used else f"Leave {_named(columns)} out",
            partial(column_edits.set_in_use, columns=columns, used=used),
        )

    def could_be_categories(self) -> list[AnyColumn]:
        """Text, or else numbers without uncertainty, which may be codes."""
        selected = self.selected()
        if self.is_single():
            return [each for each in selected if not (edits.is_category(each) or _is_uncertain(each))]
        texts = [
            each for each in selected if not isinstance(each, NumberColumn) and each.role is Role.IGNORED
        ]
        codes = [each for each in self.measurements() if not each.is_uncertain]
        return [*(texts or codes)]

    def make_categories(self) -> None:
        columns = self.could_be_categories()
        self._document.edit(
            f"Use {_named(columns)} as {'a category feature' if len(columns) == 1 else 'category features'}",
            partial(column_edits.make_categories, columns=columns),
        )

    def could_have(self, role: Role) -> bool:
        """Only one column can have any of these roles."""
        if not (self.is_single() and self.selected()):
            return False
        column = self.selected()[0]
        if role is Role.DEGREE:
            return edits.holds_numbers(column)
        return not _is_uncertain(column)

    def set_role(self, role: Role) -> None:
        """Giving a column the role that it has takes the role away."""
        column, words = self.selected()[0], _ROLE_WORDS[role]
        if column.role is role:
            label, edit = f"Stop using {quoted(column.name)} as the {words}", edits.set_role
            role = Role.IGNORED
        else:
            label = f"Use {quoted(column.name)} as the {words}"
            edit = edits.set_role if role is Role.DEGREE else column_edits.name_rows_by
            for other in filter(None, self._editor.cells.columns):
                if other.role is role:
                    label += f" in place of {quoted(other.name)}"
        self._document.edit(label, partial(edit, column=column, role=role))

    def delete(self) -> None:
        columns = self.selected()
        self._document.edit(
            f"Delete {_named(columns)}", partial(edits.swap_columns, changes=dict.fromkeys(columns))
        )
