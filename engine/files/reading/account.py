"""How a file was read, in plain sentences."""

from collections import defaultdict

import numpy as np

from engine.core.dataset import counted
from engine.core.sources import Part
from engine.core.table import NO_CLASS, Problem, Role, Table
from engine.files.reading.building import Built
from engine.files.reading.draft import Draft, each_as
from engine.files.reading.grid import Grid
from engine.files.reading.options import DECIMALS, SEPARATORS, Meaning, ReadOptions
from engine.files.reading.outcomes import Choice, Note, quoted

_AMBIGUOUS = frozenset(("nd", "n.d.", "n.d", "n/d"))


def left_out_notes(draft: Draft) -> list[Note]:
    by_reason = defaultdict(list)
    for name, use in draft.uses.items():
        if use.reason:
            by_reason[use.reason].append(name)
    notes = []
    for reason, names in by_reason.items():
        usable = [
            name for name in names if draft.profiles[name].is_numeric or draft.profiles[name].could_be_class
        ]
        undo = [Choice.of_uses(f"Learn from {quoted(usable[:3])}", each_as(Role.FEATURE, usable[:3]))]
        listed = ", ".join(f"“{name}”" for name in names[:40]) + (", …" if len(names) > 40 else "")
        notes.append(
            Note(
                "left out",
                f"{listed}: not learnt from, as {reason}.",
                tuple(undo) if 0 < len(usable) <= 3 else (),
            )
        )
    return notes


def cell_notes(draft: Draft, built: Built) -> list[Note]:
    """On cells that are not plain numbers. `built.table` must not have had its censored cells placed."""
    features = built.table.features
    notes = []
    if stated := sum(built.below.values()):
        text = f"Below a detection limit, and read as (0, limit/2, limit): {counted(stated, 'cell')}."
        notes.append(Note("censored", text))
    notes += censoring_notes(built.table, placed_above=False)
    values = [name for name, use in draft.uses.items() if use.part is Part.VALUE and use.role is Role.FEATURE]
    if percent := [name for name in values if built.profiles[name].cells.percent.any()]:
        notes.append(Note("percent", f"Percentages are read as fractions, 12% as 0.12: {quoted(percent)}."))
    by_multiple = defaultdict(list)
    for column in features:
        if column.source.sigmas != 1:
            by_multiple[column.source.sigmas].append(column.name)
    for sigmas, names in by_multiple.items():
        notes.append(Note("sigmas", f"The errors of {quoted(names)} are stated at {sigmas:g}σ."))
    return notes


def censoring_notes(table: Table, placed_above: bool) -> list[Note]:
    over = (
        "placed above the greatest detected value" if placed_above else "marked until you place them above it"
    )
    sentences = {
        Problem.NO_LIMIT: "Below a limit that is not given, and read as under the least detected value: {}.",
        Problem.ABOVE_RANGE: f"Over the range, and {over}: {{}}.",
    }
    notes = []
    for problem, sentence in sentences.items():
        found = [each.texts[each.problems == problem] for each in table.features if each.texts is not None]
        written = np.concatenate(found) if found else np.array([])
        if not len(written):
            continue
        spellings = [
            text for text in dict.fromkeys(each.partition(" ± ")[0] for each in written[:1000]) if text
        ]
        doubtful = dict.fromkeys((text for text in spellings if text.lower() in _AMBIGUOUS), Meaning.MISSING)
        undo = (
            (Choice(f"{quoted(doubtful)} means not measured", ReadOptions(words=doubtful)),)
            if doubtful
            else ()
        )
        cells = counted(len(written), "cell") + (f", such as {quoted(spellings[:2])}" if spellings else "")
        notes.append(Note("censored", sentence.format(cells), undo))
    return notes


def class_notes(built: Built, has_class: bool) -> list[Note]:
    table = built.table
    notes = [Note("labels", text) for text in built.label_notes]
    unlabelled = np.count_nonzero((table.labels == NO_CLASS) & table.used)
    if has_class and unlabelled:
        notes.append(
            Note(
                "labels", f"Without a class, so classified but not learnt from: {counted(unlabelled, 'row')}."
            )
        )
    return notes


def describe_file(grid: Grid) -> str:
    options = grid.options
    how = []
    if options.sheet:
        how.append(f"the sheet “{options.sheet}”")
    if options.separator:
        word = next((word for word, mark in SEPARATORS.items() if mark == options.separator), "other mark")
        how.append(f"{options.encoding} text with {word}s between the cells")
    how += [f"decimal {word}s" for word, mark in DECIMALS.items() if mark == options.decimal]
    if options.header_row:
        how.append(f"the header in row {options.header_row}")
    elif options.separator or options.sheet:
        how.append("no header")
    how += {
        "columns": ["a sample in each column"],
        "long": [f"a line for each value of “{options.value_column}”"],
    }.get(options.layout or "", [])
    if options.k not in (None, 1):
        how.append(f"errors multiplied by {options.k:g}")
    return f"Read as: {'; '.join(how)}."


def describe_table(table: Table) -> str:
    uncertain = sum(column.is_uncertain for column in table.features)
    return f"It has {counted(len(table), 'row')} and {counted(len(table.features), 'feature')}, {uncertain:,} with uncertainty."


def describe_class(table: Table, has_class: bool) -> str:
    return f"The class is “{table.class_column}”." if has_class else "No column is the class."
