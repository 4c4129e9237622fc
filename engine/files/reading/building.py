"""From columns with their uses to a table."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from engine.core.arrays import Bools, Ints
from engine.core.categories import category_column
from engine.core.errors import InputError
from engine.core.limits import require_table_size
from engine.core.sources import Part
from engine.core.table import NO_CLASS, NumberColumn, Role, Table, TextColumn
from engine.core.threads import spread
from engine.files.reading.draft import Draft
from engine.files.reading.evidence import Profile, Profiles
from engine.files.reading.features import join_feature
from engine.files.reading.labels import read_labels
from engine.files.reading.options import SINGLE_ROLES, Use
from engine.files.reading.tagged import IN_USE, ROW_REASON, SIGMAS, is_about_the_table


@dataclass(frozen=True, eq=False)
class Built:
    """`profiles` cover every row. `below` counts, by feature, the cells under a stated limit."""

    table: Table
    profiles: Profiles
    below: dict[str, int]
    label_notes: list[str]


def build_table(draft: Draft) -> Built:
    grid, used = draft.grid, draft.used
    profiles = draft.profiles if used.all() else draft.profiles_of(grid.columns)
    _require_single_roles(draft.uses)
    groups = _by_feature(profiles, draft.uses)
    require_table_size(len(grid), sum(role is Role.FEATURE for _, role in groups))
    joined = spread(lambda key: _number_column(draft, key[0], groups[key]), list(groups), len(grid) > 5000)
    texts = tuple(
        TextColumn(use.feature or name, np.asarray(grid.columns[name]), use.role, use.reason)
        for name, use in draft.uses.items()
        if use.part is None and use.role is not Role.CLASS and not (grid.tagged and is_about_the_table(name))
    )
    class_column, labels, classes, label_notes = _classes(draft)
    table = Table(
        numbers=tuple(column for column, _ in joined),
        texts=texts,
        class_column=class_column,
        classes=classes,
        labels=labels,
        keys=np.arange(len(grid)),
        used=used & _marked_in_use(draft),
        row_reasons=_row_reasons(draft),
    )
    below = {column.name: count for column, count in joined if column.role is Role.FEATURE}
    return Built(table, profiles, below, label_notes)


def _require_single_roles(uses: dict[str, Use]) -> None:
    for role in SINGLE_ROLES:
        names = {use.feature or name for name, use in uses.items() if use.role is role}
        if len(names) > 1:
            listed = ", ".join(sorted(names))
            raise InputError(f"Only one column can have the role “{role}”, but these do: {listed}.")


def _by_feature(profiles: Profiles, uses: dict[str, Use]) -> dict[tuple[str, Role], dict[Part, Profile]]:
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


def _number_column(draft: Draft, name: str, parts: dict[Part, Profile]) -> tuple[NumberColumn, int]:
    draft.monitor.check()
    options, first = draft.options, next(iter(parts.values()))
    use = draft.uses[first.name]
    if use.category and len(parts) == 1:
        column, below = category_column(name, first.texts.to_pylist()), 0
        source = replace(column.source, columns={Part.VALUE: first.name})
    else:
        column, below = join_feature(name, parts, options.k or 1, draft.wild)
        source = column.source
    if draft.grid.tagged:
        source = replace(source, sigmas=_saved_sigmas(draft, name))
    words = {word: str(meaning) for word, meaning in options.words.items()}
    source = replace(
        source, layout=str(options.layout or "rows"), value_column=options.value_column or "", words=words
    )
    return replace(column, role=use.role, reason=use.reason, source=source), below


def _saved_sigmas(draft: Draft, feature: str) -> float:
    saved = draft.profiles.get(feature + SIGMAS)
    if saved is None or not len(saved.values) or saved.values[0] <= 0:
        return 1.0
    return float(saved.values[0])


def _classes(draft: Draft) -> tuple[str, Ints, tuple[str, ...], list[str]]:
    """The class column's name, each row's code, the classes, and notes on them. A row of totals has no class."""
    grid = draft.grid
    for name, use in draft.uses.items():
        if use.role is Role.CLASS:
            texts = grid.columns[name]
            if draft.summaries is not None:
                texts = pc.if_else(draft.summaries, "", texts)
            return use.feature or name, *read_labels(texts, use.feature or name, grid.tagged)
    return "class", np.full(len(grid), NO_CLASS), (), []


def _marked_in_use(draft: Draft) -> Bools:
    if IN_USE not in draft.grid.columns:
        return np.ones(len(draft.grid), dtype=bool)
    return np.asarray(pc.not_equal(pc.utf8_lower(draft.grid.columns[IN_USE]), "no"))


def _row_reasons(draft: Draft) -> dict[int, str]:
    grid = draft.grid
    if ROW_REASON in grid.columns:
        return {row: text for row, text in enumerate(grid.columns[ROW_REASON].to_pylist()) if text}
    reasons: dict[int, str] = {}
    for rows, reason in (
        (grid.hidden, "it is hidden in the workbook"),
        (draft.summaries, "it holds totals or limits"),
    ):
        if rows is not None:
            reasons |= dict.fromkeys(np.flatnonzero(rows).tolist(), reason)
    return reasons
