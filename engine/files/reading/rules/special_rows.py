"""Rows that are not samples: types, units and limits under the header, and totals."""

import re
from dataclasses import replace
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.arrays import Bools
from engine.core.dataset import counted
from engine.core.table import Problem
from engine.files.reading import vocabulary
from engine.files.reading.cells import BLANKS, kinds_of, may_have_words, parse_cells, text_array
from engine.files.reading.draft import Draft
from engine.files.reading.evidence import SAMPLE, Profile
from engine.files.reading.grid import Grid
from engine.files.reading.header import VARIABLE_TYPES
from engine.files.reading.names import is_unit
from engine.files.reading.options import ReadOptions
from engine.files.reading.outcomes import Choice, quoted
from engine.files.reading.parts import error_sense, is_part_word

_ROLE_FLAGS = {"", "class", "c", "meta", "m", "ignore", "i", "weight", "w"}
_CENSORED = "A cell under its column's limit is read as censored."
_KEEP = Choice("Read every row as a sample", ReadOptions(keep_rows=True))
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
    while draft.options.header_row and (count := _describing_rows(draft.grid)):
        rows = [_row(draft.grid, row) for row in range(count)]
        draft.units |= {name: cell for name, cell in rows[-1].items() if is_unit(cell) or is_part_word(cell)}
        is_limits = np.array(
            [any(re.search(vocabulary.LIMIT_ROW, cell) for cell in row.values()) for row in rows]
        )
        is_limits[-1] = False
        draft.drop_rows(np.pad(~is_limits, (0, len(draft.grid) - count)))
        for row in compress(rows, ~is_limits):
            shown = quoted(list(dict.fromkeys(filter(None, row.values())))[:4])
            draft.say(f"The row with {shown} under the header describes the columns, and is not a sample.")


def _describing_rows(grid: Grid) -> int:
    """How many of the first rows do. One of numbers, such as wavelengths, does if units come under it."""
    columns = list(grid.columns.values())[:60]
    depth = min(len(grid), 14)
    rows = list(zip(*(column[:depth].to_pylist() for column in columns), strict=True))[: min(4, depth - 1)]
    if rows and all(re.fullmatch(r"[-=_ ]*", cell) for cell in rows[0]):
        return 1
    plain = [sum(bool(re.fullmatch(r"-?[\d.,]+(e[+-]?\d+)?", cell)) for cell in row) for row in rows]
    if all(2 * count >= len(columns) for count in plain):
        return 0
    kinds = kinds_of(pa.concat_arrays([column[:depth] for column in columns]))
    number, missing = (kind.reshape(len(columns), depth) for kind in kinds)
    word = ~number & ~missing
    numeric = number[:, 1:].sum(axis=1) > word[:, 1:].sum(axis=1)
    for row, cells in enumerate(rows):
        # A sample with nothing but bad cells still has its class, which other rows share.
        texts = np.flatnonzero(~numeric & word[:, row]).tolist()
        if any(pc.any(pc.equal(columns[place][row + 1 :], cells[place])).as_py() for place in texts):
            return 0
        said = [cells[place] for place in np.flatnonzero(numeric & word[:, row])]
        if said and not number[numeric, row].any():
            if any(map(is_unit, said)) or (row == 0 and 2 * len(said) > numeric.sum()):
                return row + 1
            return 0
    return 0


def limits(draft: Draft) -> None:
    """A row of detection limits, so called. Cells under their column's limit are read as censored there."""
    grid = draft.grid
    if draft.options.keep_rows:
        return
    labels: dict[int, str] = {}
    ends = np.unique(np.r_[0:6, len(grid) - 6 : len(grid)].clip(0, len(grid) - 1))
    for column in _label_columns(grid):
        spaced = pc.replace_substring_regex(column.take(ends), f"[{BLANKS}]+", " ")
        for row in ends[np.asarray(pc.match_substring_regex(spaced, vocabulary.LIMIT_ROW))].tolist():
            # A column of measurements or flags may say “LOD” too, and a sample may be called DL.
            is_label = not _comes_again(column, row) and kinds_of(column[:30])[0].mean() <= 0.5
            if is_label and _share_under(draft, row, 1.0) >= 0.6:
                labels[row] = column[row].as_py()
    above = _limits_above_header(grid)
    if (labels or above) and len(labels) < len(grid):
        rows = [*above.values(), *(_row(grid, row) for row in labels)]
        draft.drop_rows(np.isin(np.arange(len(grid)), list(labels)))
        _apply_limits(draft, rows)
        draft.say(f"The row {quoted([*above, *labels.values()])} holds detection limits. {_CENSORED}", _KEEP)


def _limits_above_header(grid: Grid) -> dict[str, dict[str, str]]:
    """By its label, each such row's cells by column. A lone “LOD, 0.05” in a preamble is not one."""
    found = {}
    for cells in grid.header.lead if grid.places else ():
        label = next((cell for cell in cells if re.search(vocabulary.LIMIT_ROW, cell)), None)
        row = {
            name: "".join(cells[place : place + 1])
            for name, place in zip(grid.columns, grid.places, strict=True)
        }
        numbers = sum(bool(re.fullmatch(r"<? ?[\d.,]+(e-?\d+)?", cell)) for cell in row.values())
        if label and numbers >= max(2, len(row) / 3):
            found[label] = row
    return found


def unnamed_limits(draft: Draft) -> None:
    """A first row that has no class of the others', and far less than they in every column. It stays, out of use."""
    grid = draft.grid
    if draft.options.keep_rows or draft.expected or len(grid) < 7 or not draft.options.header_row:
        return
    classes = [each for each in draft.profiles.values() if each.is_text and each.could_be_class]
    if not classes or any(each.texts[0].as_py() and _comes_again(each.texts, 0) for each in classes):
        return
    if sum(each.is_numeric for each in draft.profiles.values()) > 1 and _share_under(draft, 0, 0.3) == 1:
        _apply_limits(draft, [_row(grid, 0)])
        draft.reshape(draft.grid, _first_rows(draft, 1))
        draft.say(
            f"The first row lies far under the rest, and is taken for detection limits. {_CENSORED}", _KEEP
        )


def _comes_again(column: pa.Array, row: int) -> bool:
    return bool(pc.sum(pc.equal(column, column[row])).as_py() > 1)


def _share_under(draft: Draft, row: int, factor: float) -> float:
    """Of the row's numbers, the share that are positive and at most `factor` times their column's median."""
    under = []
    for column in list(draft.profiles.values())[:60]:
        value = column.cells.triangles.high[row]
        if column.is_numeric and not np.isnan(value):
            under.append(0 < value <= factor * np.nanmedian(column.cells.triangles.high[: row + SAMPLE]))
    return float(np.mean(under)) if under else 0.0


def _apply_limits(draft: Draft, rows: list[dict[str, str]]) -> None:
    profiles = draft.profiles_of(draft.grid.columns)
    columns = {
        name: _censored_at(each, [row[name] for row in rows], draft) for name, each in profiles.items()
    }
    draft.reshape(replace(draft.grid, columns=columns))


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
    for column in () if draft.options.keep_rows else _label_columns(draft.grid):
        rows = _totals_in(column, draft)
        found |= rows
        labels += column.filter(rows).to_pylist()
    if found.any() and found.mean() <= 0.6:
        draft.reshape(draft.grid, found if draft.summaries is None else found | draft.summaries)
        draft.say(
            f"Left out as totals: {counted(found.sum(), 'row')}, called {quoted(dict.fromkeys(labels))}.",
            _KEEP,
        )


def _totals_in(column: pa.Array, draft: Draft) -> Bools:
    """A class called Mean is no total, and nor is a site called Mean Creek, unless their numbers add up."""
    tally = pc.value_counts(column)
    values, counts = tally.field("values"), np.asarray(tally.field("counts"))
    is_no_class = (len(tally) > 0.6 * len(column)) | (counts == 1)
    found = np.zeros(len(column), dtype=bool)
    for place in np.flatnonzero(pc.match_substring_regex(values, rf"(?i)(^|[\s_]){_TOTAL}(\b|_)"))[:200]:
        label = values[place].as_py()
        rows = np.asarray(pc.equal(column, label))
        says_no_more = re.fullmatch(rf"(?i){_TOTAL}\W*(of all|all|values?|\(.*\)|±.*)?", label)
        stands_alone = not (rows[1:] & rows[:-1]).any()
        if (says_no_more and is_no_class[place]) or (
            stands_alone and _adds_up(draft, int(rows.argmax()), found)
        ):
            found |= rows
    if found.any():
        is_statistic = np.asarray(pc.match_substring_regex(column, _STATISTIC))
        for row in np.flatnonzero(is_statistic[1:]) + 1:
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
