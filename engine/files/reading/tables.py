"""Reading a table, with an account of how the file was understood."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from engine.core.dataset import counted
from engine.core.errors import InputError
from engine.core.limits import require_table_size
from engine.core.monitor import SILENT, Monitor
from engine.core.sources import Part
from engine.core.table import NO_CLASS, Role, Table, TextColumn
from engine.core.threads import spread
from engine.files.reading.containers import Source, read_grid
from engine.files.reading.features import join_feature
from engine.files.reading.grid import Grid
from engine.files.reading.labels import read_labels
from engine.files.reading.options import ReadOptions, Use
from engine.files.reading.roles import Profile, assign_uses, profile_columns
from engine.files.reading.tagged import IN_USE


@dataclass(frozen=True, eq=False)
class Reading:
    """`grid.options` and `uses` say how the file was understood, and `notes` what is worth knowing."""

    table: Table
    grid: Grid
    uses: dict[str, Use]
    notes: tuple[str, ...]

    @property
    def has_class(self) -> bool:
        return any(use.role is Role.CLASS for use in self.uses.values())


def read_table(source: Source, options: ReadOptions | None = None, monitor: Monitor = SILENT) -> Reading:
    grid, profiles = survey(source, options or ReadOptions(), monitor)
    return build_table(grid, profiles, assign_uses(grid, profiles), monitor)


def survey(source: Source, options: ReadOptions, monitor: Monitor) -> tuple[Grid, dict[str, Profile]]:
    options = replace(options, k=1.0 if options.k is None else options.k)
    if not 0 < (options.k or 0) < math.inf:
        raise InputError(f"The factor k must be above 0, not {options.k:g}.")
    grid = read_grid(source, options, monitor.part(0, 0.6))
    return grid, profile_columns(grid, monitor.part(0.6, 1))


def build_table(grid: Grid, profiles: dict[str, Profile], uses: dict[str, Use], monitor: Monitor) -> Reading:
    groups = _group(profiles, uses)
    require_table_size(len(grid), sum(role is Role.FEATURE for _, role in groups))

    def join(key: tuple[str, Role]) -> tuple:
        monitor.check()
        return join_feature(*key, groups[key], grid.options.k or 1)

    joined = spread(join, list(groups), len(grid) > 5000)
    notes = [*grid.notes, *_notes(profiles, uses, sum(below for _, below in joined))]
    labels, classes, class_column = np.full(len(grid), NO_CLASS), tuple[str, ...](), "class"
    used, texts = np.ones(len(grid), dtype=bool), []
    for name, use in uses.items():
        column = grid.columns[name]
        if use.role is Role.CLASS:
            class_column = use.feature or name
            labels, classes, merged = read_labels(column, class_column, grid.tagged)
            unlabelled = np.count_nonzero(labels == NO_CLASS)
            notes += merged + [
                f"Without a class, so classified but not learnt from: {counted(unlabelled, 'row')}."
            ] * bool(unlabelled)
        elif name == IN_USE:
            used = np.asarray(pc.not_equal(pc.utf8_lower(column), "no"))
        elif use.part is None:
            monitor.check()
            texts.append(TextColumn(use.feature or name, np.asarray(column), use.role))
    numbers = tuple(column for column, _ in joined)
    table = Table(numbers, tuple(texts), class_column, classes, labels, np.arange(len(grid)), used)
    return Reading(table, grid, uses, tuple(notes))


def _group(profiles: dict[str, Profile], uses: dict[str, Use]) -> dict[tuple[str, Role], dict[Part, Profile]]:
    for role in (Role.CLASS, Role.ID, Role.GROUP, Role.DEGREE):
        names = {use.feature or name for name, use in uses.items() if use.role is role}
        if len(names) > 1:
            raise InputError(
                f"Only one column can have the role “{role}”, but these do: {', '.join(sorted(names))}."
            )
    groups: dict[tuple[str, Role], dict[Part, Profile]] = defaultdict(dict)
    for name, use in uses.items():
        if use.part is not None:
            parts = groups[use.feature, use.role]
            if use.part in parts:
                raise InputError(
                    f"“{parts[use.part].name}” and “{name}” are both the {use.part} of “{use.feature}”."
                )
            parts[use.part] = profiles[name]
    return groups


def _notes(profiles: dict[str, Profile], uses: dict[str, Use], below_limit: int) -> list[str]:
    reasons = defaultdict(list)
    for name, use in uses.items():
        if use.reason:
            reasons[use.reason].append(name)
    notes = [
        f"{', '.join(f'“{name}”' for name in names)}: not learnt from, as {reason}."
        for reason, names in reasons.items()
    ]
    if below_limit:
        notes.append(
            f"Below a detection limit, and read as (0, limit/2, limit): {counted(below_limit, 'cell')}."
        )
    percent = [
        name for name, use in uses.items() if use.part is Part.VALUE and profiles[name].cells.percent.any()
    ]
    if percent:
        notes.append(f"Percentages are read as fractions, 12% as 0.12: {', '.join(percent)}.")
    return notes
