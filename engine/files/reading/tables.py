"""Reading a table, with an account of how the file was understood."""

import math
from dataclasses import dataclass, replace

from engine.core.censoring import place_censored
from engine.core.errors import InputError
from engine.core.monitor import SILENT, Monitor
from engine.core.table import Problem, Role, Table
from engine.files.reading import account
from engine.files.reading.building import build_table
from engine.files.reading.containers import Source, read_grid
from engine.files.reading.draft import Draft, Expected
from engine.files.reading.grid import Grid
from engine.files.reading.options import ReadOptions, Use
from engine.files.reading.outcomes import Note, Question, QuestionError
from engine.files.reading.rules import apply_rules
from engine.files.reading.stacking import readings_by_feature, stack_readings


@dataclass(frozen=True, eq=False)
class Reading:
    """`grid.options` and `uses` say how the file was understood, and `remarks` what is worth knowing.

    While there are `questions`, the table is only the likeliest reading, and nothing may be learnt from it.
    """

    table: Table
    grid: Grid
    uses: dict[str, Use]
    remarks: tuple[Note, ...] = ()
    questions: tuple[Question, ...] = ()

    @property
    def has_class(self) -> bool:
        return any(use.role is Role.CLASS for use in self.uses.values())

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.grid.notes, *(note.text for note in self.remarks))

    @property
    def account(self) -> tuple[str, ...]:
        """The whole story in plain sentences, for a report."""
        return (
            account.describe_file(self.grid),
            account.describe_table(self.table),
            account.describe_class(self.table, self.has_class),
            *self.notes,
        )


def read_table(source: Source, options: ReadOptions | None = None, monitor: Monitor = SILENT) -> Reading:
    grid = load_grid(source, options or ReadOptions(), monitor.part(0, 0.6))
    return finish(understand(grid, monitor.part(0.6, 1)))


def load_grid(source: Source, options: ReadOptions, monitor: Monitor) -> Grid:
    options = replace(options, k=1.0 if options.k is None else options.k)
    if not 0 < (options.k or 0) < math.inf:
        raise InputError(f"The factor k must be above 0, not {options.k:g}.")
    return replace(read_grid(source, options, monitor), header_is_given=options.header_row is not None)


def with_options(grid: Grid, options: ReadOptions) -> Grid:
    """The grid under other options for the rules. What was found out about its container stays."""
    found = ("sheet", "encoding", "separator", "decimal", "header_row", "k")
    return replace(grid, options=replace(options, **{name: getattr(grid.options, name) for name in found}))


def understand(grid: Grid, monitor: Monitor, expected: Expected | None = None) -> Draft:
    """Every column with its use. The uses may still not add up to a table, if the user gave some."""
    answers: list[Note] = []
    while True:
        draft = Draft(grid, monitor, expected)
        apply_rules(draft)
        if not (grid.options.accept_guesses and draft.questions):
            draft.notes[:0] = answers
            return draft
        # One at a time, because an answer about the layout changes all the other questions.
        question = draft.questions[0]
        likeliest, *others = question.choices
        options = grid.options.updated(likeliest.options)
        if options == grid.options:
            raise QuestionError([question])
        answers.append(Note(question.rule, f"{question.text} Taken as: {likeliest.label}.", tuple(others)))
        grid = replace(grid, options=options)


def finish(draft: Draft) -> Reading:
    stacked = stack_readings(draft)
    built = build_table(stacked)
    encoding = draft.options.encoding
    is_guessed = not draft.given and not draft.grid.tagged
    if is_guessed and not built.table.features and encoding not in (None, "ascii", "utf-8", "utf-8-sig"):
        raise InputError(f"No column holds numbers. The cause may be the encoding, taken to be {encoding}.")
    has_class = draft.holder(Role.CLASS) is not None
    remarks = (
        *draft.notes,
        *account.cell_notes(stacked, built),
        *account.class_notes(built, has_class),
        *account.left_out_notes(draft),
    )
    readings = readings_by_feature(draft.uses)
    numbers = []
    for column in built.table.numbers:
        if column.name in readings:
            column = replace(column, source=replace(column.source, readings=tuple(readings[column.name])))
        # A saved table comes back as it was, marks and all.
        numbers.append(
            column if draft.grid.tagged else place_censored(column, [Problem.NO_LIMIT], built.table.used)
        )
    table = replace(built.table, numbers=tuple(numbers))
    return Reading(table, draft.grid, draft.uses, remarks, tuple(draft.questions))
