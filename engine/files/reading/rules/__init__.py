"""The guesses about a file, as named rules in the order in which they are tried.

A rule looks at the values first and the names second. Where the evidence is conclusive it just
acts. Where it is good, it acts and `say`s so. Where it is open, it `ask`s.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.files.reading.draft import Draft
from engine.files.reading.rules import (
    blocks,
    bookkeeping,
    classes,
    errors,
    keys,
    long_tables,
    odd_cells,
    qualifiers,
    readings,
    special_rows,
    stated,
    stray_errors,
    turning,
)


@dataclass(frozen=True)
class Rule:
    """A tagged file leaves nothing to be guessed, so only the rules that apply `always` see it."""

    name: str
    apply: Callable[[Draft], None]
    always: bool = False


RULES = (
    # The shape of the table
    Rule("declared types", special_rows.declared_types),
    Rule("samples in columns", turning.samples_in_columns),
    Rule("row of units", special_rows.units),
    Rule("row of limits", special_rows.limits),
    Rule("unnamed limits", special_rows.unnamed_limits),
    Rule("written once", blocks.written_once),
    Rule("long table", long_tables.long_table),
    Rule("totals", special_rows.totals),
    Rule("names with a suffix", readings.names_with_a_suffix),
    # What the user or the file has said
    Rule("chosen by the user", stated.chosen_by_user, always=True),
    Rule("tagged", stated.tagged, always=True),
    Rule("declared by the file", stated.declared_by_file),
    # Columns that belong to another
    Rule("flag column", qualifiers.flag_columns),
    Rule("limit column", qualifiers.limit_columns),
    Rule("columns of readings", readings.columns_of_readings),
    Rule("selenium", stray_errors.selenium),
    Rule("named uncertainty", errors.named_uncertainty),
    Rule("error beside its value", stray_errors.error_beside_value),
    Rule("error without a value", stray_errors.error_without_value),
    Rule("unnamed errors", stray_errors.unnamed_errors),
    Rule("numbered columns", readings.numbered_columns),
    # Columns that measure nothing
    Rule("empty", bookkeeping.empty),
    Rule("date", bookkeeping.dates),
    Rule("units", bookkeeping.units),
    Rule("class", classes.find_class),
    Rule("class in another code", classes.recoded_class),
    Rule("named key", keys.named_keys),
    Rule("row counter", bookkeeping.row_counters),
    Rule("row names", keys.row_names),
    Rule("unnamed key", keys.unnamed_keys),
    Rule("specimen", keys.specimens),
    Rule("reading counter", bookkeeping.reading_counters),
    Rule("serial number", bookkeeping.serial_numbers),
    Rule("setting", bookkeeping.settings),
    Rule("degree", bookkeeping.degree),
    Rule("text", bookkeeping.text),
    Rule("feature", bookkeeping.features),
    # The cells of the features
    Rule("mended numbers", odd_cells.mended_numbers),
    Rule("unknown word", odd_cells.unknown_words),
    Rule("wild value", odd_cells.wild_values),
    Rule("negative limit", odd_cells.negative_limits),
)


def apply_rules(draft: Draft) -> None:
    """Afterwards every column of `draft.grid` has a use, in the grid's order."""
    is_tagged = draft.grid.tagged
    for rule in RULES:
        if rule.always or not is_tagged:
            draft.monitor.check()
            draft.rule = rule.name
            with np.errstate(all="ignore"):  # numbers near the largest float only make poor evidence
                rule.apply(draft)
    draft.uses = {name: draft.uses[name] for name in draft.grid.columns}
