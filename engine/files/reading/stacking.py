"""Readings that stand side by side in a file, turned into rows of one specimen."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.limits import require_table_size
from engine.core.sources import Part
from engine.core.table import Role
from engine.files.reading.draft import Draft
from engine.files.reading.names import unique_names
from engine.files.reading.options import Use


def readings_by_feature(uses: dict[str, Use]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = defaultdict(list)
    for name, use in uses.items():
        if use.part is Part.READING:
            columns[use.feature].append(name)
    return dict(columns)


def stack_readings(draft: Draft) -> Draft:
    """A draft with a row for each reading, in which every other column is repeated. The same, if it has none."""
    readings = readings_by_feature(draft.uses)
    if not readings:
        return draft
    grid, count = draft.grid, len(draft.grid)
    most = max(map(len, readings.values()))
    require_table_size(count * most, len(readings))
    blank = pa.repeat("", count)
    stacked = {
        feature: pa.concat_arrays([grid.columns[name] for name in names] + [blank] * (most - len(names)))
        for feature, names in readings.items()
    }
    # A specimen that was read fewer times has fewer rows, but never none.
    taken = np.any([np.asarray(pc.not_equal(texts, "")) for texts in stacked.values()], axis=0).reshape(
        most, count
    )
    taken[0] |= ~taken.any(axis=0)
    rows, reading = np.nonzero(taken.T)

    columns, uses, wild = {}, {}, dict(draft.wild)
    for name, use in draft.uses.items():
        if use.part is not Part.READING:
            columns[name], uses[name] = grid.columns[name].take(rows), use
        elif name == readings[use.feature][0]:
            columns[use.feature] = stacked[use.feature].take(reading * count + rows)
            uses[use.feature] = Use.whole(use.feature, Role.FEATURE)
            wild[use.feature] = np.concatenate([draft.wild.get(each, []) for each in readings[use.feature]])
    _name_specimens(draft, rows, columns, uses)
    hidden = None if grid.hidden is None else grid.hidden[rows]
    summaries = None if draft.summaries is None else draft.summaries[rows]
    grid = replace(grid, columns=columns, hidden=hidden)
    return Draft(grid, draft.monitor, draft.expected, uses, summaries=summaries, units=draft.units, wild=wild)


def _name_specimens(
    draft: Draft, rows: np.ndarray, columns: dict[str, pa.Array], uses: dict[str, Use]
) -> None:
    """The ID does it if it tells all the file's rows apart. Otherwise the rows' numbers do."""
    if draft.holder(Role.SPECIMEN):
        return
    ids = draft.holder(Role.ID)
    if ids and ids.filled == len(ids) == len(ids.texts.unique()):
        uses[ids.name] = Use(Role.SPECIMEN)
        return
    name = unique_names([*columns, "specimen"])[-1]
    columns[name], uses[name] = pa.array(rows + 1).cast(pa.string()), Use(Role.SPECIMEN)
