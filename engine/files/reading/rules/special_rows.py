"""Rows that are not samples: types, units and limits under the header, and totals."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.arrays import Bools
from engine.core.dataset import counted
from engine.core.table import Problem
from engine.files.reading import vocabulary
from engine.files.reading.cells import kinds_of, may_have_words, parse_cells, text_array
from engine.files.reading.draft import Draft
from engine.files.reading.evidence import Profile
from engine.files.reading.grid import Grid
from engine.files.reading.header import VARIABLE_TYPES
from engine.files.reading.names import is_unit
from engine.files.reading.outcomes import quoted
from engine.files.reading.parts import error_sense, is_part_word

_ROLE_FLAGS = {"", "class", "c", "meta", "m", "ignore", "i", "weight", "w"}
_LIMIT = (
    rf"(?i)^((method|instrument|lower|typical) )?({'|'.join(sorted(vocabulary.LIMIT))}|l\.o\.[dq]\.?|d\.l\.?"
    r"|(det(ection|\.)?|reporting|quanti\w+) ?lim\w*\.?|limits? (of|de) \pL+( \pL+)?|limite de \pL+)s?"
    r"\s*([(\[].*[)\]]|in \S+|\S+/\S+|pp[mb]|%)?:?$"
)
_TOTAL = r"((grand|sub|overall) ?-?)?(totals?|sum|summe|gesamt|means?|mittelwert|moyenne|average|avg)"
_STATISTIC = r"(?i)^(s\.?d\.?|sem?|st(d|andard)?\.? ?(dev|err)?\w*\.?|median|min(imum)?|max(imum)?|n|count|cv|rsd|range)\W*$"


def _row(grid: Grid, row: int) -> dict[str, str]:
    return {name: texts[row].as_py() for name, texts in grid.columns.items()}


def _first_rows(draft: Draft, count: int) -> Bools:
    return np.arange(len(draft.grid)) < count


def _label_columns(grid: Grid) -> list[pa.Array]:
    """The columns in which a row says what it is: those with letters, at either end."""
    columns = list(grid.columns.values())
    return [column for column in (*columns[:5], *columns[5:][-2:]) if may_have_words(column)]


def declared_types(draft: Draft) -> None:
    """Orange's header: names, then each column's type, then its role. A row of no roles has already gone."""
    grid = draft.grid
    if len(grid) < 3:
        return
    types = _row(grid, 0)
    known = [kind for kind in types.values() if kind in VARIABLE_TYPES]
    if not {"c", "continuous"} & set(known) or 2 * len(known) <= len(types):
        return
    flags = _row(grid, 1)
    if has_flags := all(set(flag.split()) <= _ROLE_FLAGS or "=" in flag for flag in flags.values()):
        declared = next((name for name, flag in flags.items() if {"class", "c"} & set(flag.split())), None)
        left_out = {
            name: "the file marks it as not for learning"
            for name, flag in flags.items()
            if flag and name != declared and "=" not in flag and types[name] not in ("s", "string")
        }
        grid = replace(grid, declared=declared, left_out={**grid.left_out, **left_out})
    discrete = [name for name, kind in types.items() if kind in ("d", "discrete") or " " in kind]
    draft.reshape(replace(grid, categories=dict.fromkeys(discrete, ())))
    draft.drop_rows(_first_rows(draft, 2 if has_flags else 1))


def units(draft: Draft) -> None:
    """Rows under the header that have words where the table has numbers: units, methods, dashes."""
    if not draft.options.header_row:
        return
    while len(draft.grid) > 1 and _describes_columns(draft.grid):
        cells = _row(draft.grid, 0)
        draft.units |= {name: cell for name, cell in cells.items() if is_unit(cell) or is_part_word(cell)}
        shown = quoted(list(dict.fromkeys(filter(None, cells.values())))[:4])
        draft.drop_rows(_first_rows(draft, 1))
        draft.say(f"The row with {shown} under the header describes the columns, and is not a sample.")


def _describes_columns(grid: Grid) -> bool:
    columns = list(grid.columns.values())[:60]
    first = [column[0].as_py() for column in columns]
    if sum(bool(re.fullmatch(r"-?[\d.,]+(e[+-]?\d+)?", cell)) for cell in first) * 2 >= len(first):
        return False
    if all(re.fullmatch(r"[-=_ ]*", cell) for cell in first):
        return True
    depth = min(len(grid), 12)
    kinds = kinds_of(pa.concat_arrays([column[:depth] for column in columns]))
    number, missing = (kind.reshape(len(columns), depth) for kind in kinds)
    word = ~number & ~missing
    numeric = number[:, 1:].sum(axis=1) > word[:, 1:].sum(axis=1)
    if number[numeric, 0].any() or not word[numeric, 0].any():
        return False
    # A sample with nothing but bad cells still has its class, which other rows share.
    for place in np.flatnonzero(~numeric & word[:, 0]):
        if pc.any(pc.equal(columns[place][1:], first[place])).as_py():
            return False
    cells = [first[place] for place in np.flatnonzero(numeric & word[:, 0])]
    return any(map(is_unit, cells)) or 2 * len(cells) > numeric.sum()


def limits(draft: Draft) -> None:
    """A row of detection limits. Cells under their column's limit are read as censored there."""
    grid = draft.grid
    found, label = np.zeros(len(grid), dtype=bool), ""
    ends = np.unique(np.r_[0:6, len(grid) - 6 : len(grid)].clip(0, len(grid) - 1))
    for column in _label_columns(grid):
        hits = ends[np.asarray(pc.match_substring_regex(column.take(ends), _LIMIT))]
        # A column of measurements or flags may say “LOD” in many rows.
        hits = [row for row in hits if pc.sum(pc.equal(column, column[row])).as_py() == 1]
        if hits and not kinds_of(column[:30])[0].mean() > 0.5:
            found[hits], label = True, label or column[hits[0]].as_py()
    if not found.any() or found.all():
        return
    rows = [_row(grid, int(row)) for row in np.flatnonzero(found)]
    draft.drop_rows(found)
    columns = {
        name: _censored_at(Profile(name, texts, draft.options), [row[name] for row in rows], draft)
        for name, texts in draft.grid.columns.items()
    }
    draft.reshape(replace(draft.grid, columns=columns))
    draft.say(
        f"The row “{label}” holds detection limits. A cell under its column's limit is read as censored."
    )


def _censored_at(column: Profile, stated: list[str], draft: Draft) -> pa.Array:
    """With limits of both detection and quantification, `<LOQ` takes the greater and all else the lesser."""
    cells = parse_cells(text_array([text.lstrip("< ") for text in stated]), draft.options.decimal or ".")
    sizes = {
        size: text.lstrip("< ") for size, text in zip(cells.triangles.mode, stated, strict=True) if size > 0
    }
    if not sizes or not column.is_numeric or error_sense(column.name):
        return column.texts
    worded = column.cells.problems == Problem.NO_LIMIT
    plain = column.cells.triangles.low == column.cells.triangles.high
    under = worded | (plain & (column.cells.triangles.mode < min(sizes)))
    unquantified = worded & np.asarray(pc.match_substring(column.texts, "q", ignore_case=True))
    texts = pc.if_else(under, f"<{sizes[min(sizes)]}", column.texts)
    return pc.if_else(unquantified, f"<{sizes[max(sizes)]}", texts)


def totals(draft: Draft) -> None:
    """Rows called Mean or Total, with the SD or n rows that follow them. They stay, out of use."""
    found = np.zeros(len(draft.grid), dtype=bool)
    labels = []
    for column in _label_columns(draft.grid):
        rows = _totals_in(column, draft)
        found |= rows
        labels += column.filter(rows).to_pylist()
    if found.any() and found.mean() <= 0.6:
        draft.reshape(draft.grid, found)
        draft.say(
            f"Left out as totals: {counted(found.sum(), 'row')}, called {quoted(dict.fromkeys(labels))}."
        )


def _totals_in(column: pa.Array, draft: Draft) -> Bools:
    """A class called Mean is no total. Nor is a site called Mean Creek, unless its numbers add up."""
    tally = pc.value_counts(column)
    values, counts = tally.field("values"), np.asarray(tally.field("counts"))
    names_rows = len(tally) > 0.6 * len(column)
    eligible = names_rows | (counts == 1)
    found = np.zeros(len(column), dtype=bool)
    suspects = np.asarray(pc.match_substring_regex(values, rf"(?i)(^|\s){_TOTAL}\b")) & eligible
    for label in values.filter(suspects)[:50].to_pylist():
        rows = np.asarray(pc.equal(column, label))
        says_no_more = re.fullmatch(rf"(?i){_TOTAL}\W*(of all|all|values?|\(.*\)|±.*)?", label)
        if says_no_more or _adds_up(draft, int(rows.argmax()), found):
            found |= rows
    if found.any():
        statistics = values.filter(np.asarray(pc.match_substring_regex(values, _STATISTIC)) & eligible)
        for row in np.flatnonzero(pc.is_in(column[1:], statistics)) + 1:
            found[row] |= found[row - 1]
    return found


def _adds_up(draft: Draft, row: int, totals_so_far: Bools) -> bool:
    """Whether the row holds the sums or means of a run of the rows above it, as far as rounding shows."""
    first = max(0, row - 2000)
    columns = [texts[first : row + 1] for texts in list(draft.grid.columns.values())[:12]]
    values = np.array([parse_cells(texts, draft.options.decimal or ".").triangles.mode for texts in columns])
    known = ~np.isnan(values[:, -1])
    above = values[known, :-1][:, ~totals_so_far[first:row]][:, ::-1]
    if above.shape[0] == 0 or above.shape[1] < 2:
        return False
    decimals = [len(re.sub(r"^[^.,]*[.,]?(\d*).*", r"\1", texts[-1].as_py())) for texts in columns]
    slack = 0.51 * 10.0 ** -np.minimum(np.array(decimals)[known, None], 9)
    sums = np.nancumsum(above, axis=1)
    means = sums / np.maximum(np.cumsum(~np.isnan(above), axis=1), 1)
    fits = [np.abs(each[:, 1:] - values[known, -1:]) <= slack for each in (sums, means)]
    return any((each.mean(axis=0) >= 0.8).any() for each in fits)
