"""Tables with a column for each sample, and a row for each feature."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from engine.core.errors import InputError
from engine.core.limits import MAX_FEATURES, require_within
from engine.files.reading import vocabulary
from engine.files.reading.cells import kinds_of, text_array
from engine.files.reading.draft import Draft
from engine.files.reading.evidence import Profile
from engine.files.reading.grid import Grid
from engine.files.reading.header import Header
from engine.files.reading.names import as_written, folded, is_unit, unique_names, words
from engine.files.reading.options import Layout, ReadOptions
from engine.files.reading.outcomes import Choice, quoted
from engine.files.reading.parts import is_bare_error, is_part_word

_IN_ROWS = Choice("Samples are in rows", ReadOptions(layout=Layout.ROWS))
_IN_COLUMNS = Choice("Samples are in columns", ReadOptions(layout=Layout.COLUMNS))
_MOST_LINES = 3 * MAX_FEATURES + 100
_MOST_MARGINS = 4


@dataclass(frozen=True)
class _Line:
    """A row of the file, cut into the cells that name it and those under the samples."""

    margin: list[str]
    cells: list[str]
    is_header: bool = False
    is_hidden: bool = False

    @property
    def name(self) -> str:
        return next(filter(None, self.margin), "")


def samples_in_columns(draft: Draft) -> None:
    grid, layout = draft.grid, draft.options.layout
    if layout is Layout.COLUMNS:
        _turn(draft)
    elif layout is not None or grid.declared or len(grid) > _MOST_LINES or len(grid.columns) < 2:
        return
    elif draft.expected:
        if _lists_features(grid, draft.expected.columns):
            _turn(draft)
    elif len(grid.columns) > 4:
        _judge(draft)


def _lists_features(grid: Grid, columns: list[str]) -> bool:
    """Whether the model's columns are found down the side, each once, and not along the top."""
    wanted = set(map(folded, columns))
    along = len(wanted.intersection(map(folded, grid.columns)))
    for texts in list(grid.columns.values())[:_MOST_MARGINS]:
        down = [text for text in map(folded, texts.to_pylist()) if text in wanted]
        if len(down) == len(set(down)) > along:
            others = list(grid.columns)[1:]
            return not any(set(words(name)) & (vocabulary.ANALYTE | vocabulary.VALUE) for name in others)
    return False


def _judge(draft: Draft) -> None:
    """A row of labels over columns of numbers settles it, unless a column could be the class too."""
    grid = _without_notes_at_right(draft.grid)
    names = list(grid.columns)
    margin = _margin(grid)
    side = Profile(names[0], grid.columns[names[0]][:300], draft.options)
    if side.is_whole and not side.said & vocabulary.ANALYTE and not side.filled > len(side.values):
        return
    if len(side.sizes) < 0.4 * len(side) or not _holds_numbers(grid, names[margin:][-3:]):
        return
    in_margin = [Profile(name, grid.columns[name][:300], draft.options) for name in names[1:margin]]
    has_class = any(each.could_be_class and not each.is_units for each in in_margin)
    has_class |= any(set(words(name)) <= vocabulary.CLASS and words(name) for name in names[1:])
    lead, body = _lines(grid, margin, 40)
    labelled = [line for line in _with_a_line_for_each_part([*lead, *body])[0] if _is_labels(line)]
    named = [line for line in labelled if set(words(line.name)) & vocabulary.LIKELY_CLASS]
    only_header = len(labelled) == 1 == len(lead) and labelled[0] is lead[0]
    if (named and not has_class) or (labelled and not has_class and not only_header):
        _turn(draft)
        draft.say("Each column is a sample, so the table was turned.", _IN_ROWS)
    elif named or (not has_class and (labelled or side.said & (vocabulary.ANALYTE - vocabulary.CLASS))):
        _turn(draft)
        draft.ask("Is each column a sample, or each row?", (_IN_COLUMNS, _IN_ROWS))


def _without_notes_at_right(grid: Grid) -> Grid:
    """Last columns of text that cannot be a class, such as each gene's description."""
    names = list(grid.columns)
    for _ in range(min(_MOST_MARGINS, len(names) - 4)):
        last = Profile(names[-1], grid.columns[names[-1]][:300], grid.options)
        if (
            len(last.values)
            or (last.could_be_class and not last.said & vocabulary.REMARK)
            or last.said & vocabulary.CLASS
        ):
            break
        names.pop()
    if len(names) == len(grid.columns):
        return grid
    return replace(
        grid, columns={name: grid.columns[name] for name in names}, places=grid.places[: len(names)]
    )


def _holds_numbers(grid: Grid, names: list[str]) -> bool:
    return bool(names) and all(kinds_of(grid.columns[name][-60:])[0].any() for name in names)


def _margin(grid: Grid) -> int:
    """How many columns at the left say what each row is: its name, and perhaps its unit or limit."""
    count = 1
    for name, texts in list(grid.columns.items())[1:_MOST_MARGINS]:
        describes = set(words(name)) & (vocabulary.LIMIT | {"unit", "units", "limit"})
        if not describes and kinds_of(texts[-60:])[0].any():
            break
        count += 1
    return min(count, len(grid.columns) - 1)


def _lines(grid: Grid, margin: int, most: int) -> tuple[list[_Line], list[_Line]]:
    """The rows from above the body that span the samples, and the first and last `most` of the body."""
    places = grid.places or range(len(grid.columns))
    above = [[row[place] if place < len(row) else "" for place in places] for row in grid.header.lead]
    lead: list[_Line] = []
    for row in reversed(above):
        if sum(map(bool, row[margin:])) < min(2, len(row) - margin):
            break
        lead.insert(0, _Line(row[:margin], row[margin:]))
    rows = np.arange(len(grid))
    rows = rows[(rows < most) | (rows >= len(grid) - most // 8)]
    columns = [texts.take(rows).to_pylist() for texts in grid.columns.values()]
    return lead, [_Line(list(row[:margin]), list(row[margin:])) for row in zip(*columns, strict=True)]


def _is_labels(line: _Line) -> bool:
    """A few values that repeat across the samples, and are words unless the row is named for a class."""
    cells = [cell for cell in _filled_across(line.cells) if cell]
    different = set(cells)
    if len(cells) < 0.8 * len(line.cells) or not 2 <= len(different) <= 0.6 * len(cells):
        return False
    if line.name and set(words(line.name)) <= vocabulary.CLASS | {"group"} and words(line.name):
        return True
    if any(cell[0] in "0123456789<>-" and cell[-1].isdigit() for cell in different):
        return False
    number, missing = kinds_of(text_array(sorted(different)))
    # WT and M are labels more often than units.
    describing = [cell for cell in different if is_part_word(cell) or (is_unit(cell) and not cell.isupper())]
    return not (number.any() or missing.all() or 2 * len(describing) > len(different))


def _filled_across(cells: list[str]) -> list[str]:
    """A label that was merged over its samples is written once, in the first of them."""
    written = [cell for cell in cells if cell]
    is_merged = cells[0] and len(set(written)) == len(written) <= len(cells) / 2
    if not is_merged or not all(any(map(str.isalpha, cell)) for cell in written):
        return cells
    filled = [cells[0]]
    for cell in cells[1:]:
        filled.append(cell or filled[-1])
    return filled


def _turn(draft: Draft) -> None:
    grid = _without_notes_at_right(draft.grid)
    if notes := [name for name in draft.grid.columns if name not in grid.columns]:
        draft.say(f"Not in the turned table, as they describe the features: {quoted(notes)}.")
    require_within(len(grid), _MOST_LINES, "rows to be turned into columns")
    if len(grid.columns) < 2:
        raise InputError("A table with its samples in columns needs a column of names and at least one more.")
    margin = _margin(grid)
    lead, body = _lines(grid, margin, len(grid))
    if grid.hidden is not None:
        body = [replace(line, is_hidden=bool(hidden)) for line, hidden in zip(body, grid.hidden, strict=True)]
    lines, width = _with_a_line_for_each_part([*(replace(line, is_header=True) for line in lead), *body])
    names, cells = [], []
    for place, line in enumerate(lines):
        is_labels = place < len(lead) + 3 and _is_labels(line)
        names.append(_name_of(line, is_labels, line.is_header))
        cells.append(text_array(_filled_across(line.cells) if is_labels else line.cells))
    names = unique_names(names)
    columns = dict(zip(names, cells, strict=True)) | _limit_columns(grid, margin, names, lines)
    hidden_names = [name for name, line in zip(names, lines, strict=True) if line.is_hidden]
    hidden_samples = np.array([name in grid.left_out for name in list(grid.columns)[margin::width]])
    turned = replace(
        grid,
        columns=columns,
        options=replace(grid.options, layout=Layout.COLUMNS, header_row=grid.options.header_row or 0),
        header=Header([], 0, 0),
        places=(),
        hidden=hidden_samples if hidden_samples.any() else None,
        left_out=dict.fromkeys(hidden_names, "it is hidden in the workbook"),
        categories={},
    )
    draft.reshape(turned)


def _with_a_line_for_each_part(lines: list[_Line]) -> tuple[list[_Line], int]:
    """Where a line says mean, SD, mean, SD, each sample spans several columns. Also gives how many."""
    for place, line in enumerate(lines[:6]):
        parts = list(dict.fromkeys(line.cells))
        width = len(parts)
        if (
            1 < width <= 3
            and any(map(is_part_word, parts))
            and line.cells == parts * (len(line.cells) // width)
        ):
            over = [replace(each, cells=each.cells[::width]) for each in lines[:place]]
            under = [
                replace(
                    each,
                    margin=[f"{each.name} {part}".strip(), *each.margin[1:]],
                    cells=each.cells[offset::width],
                )
                for each in lines[place + 1 :]
                for offset, part in enumerate(parts)
                if any(each.cells[offset::width])
            ]
            return [*over, *under], width
    return lines, 1


def _name_of(line: _Line, is_labels: bool, is_header: bool) -> str:
    """The corner cell usually heads the column under it, as “Element” does, and not its own row."""
    name = " ".join(line.name.split())
    if is_header and (not name or set(words(name)) & (vocabulary.ANALYTE | {"unit", "units"})):
        return "class" if is_labels else "sample"
    if len(line.margin) > 1 and line.margin[0] and (is_part_word(line.margin[1]) and not is_bare_error(name)):
        return f"{name} {line.margin[1]}"
    return name or "unnamed"


def _limit_columns(grid: Grid, margin: int, names: list[str], body: list[_Line]) -> dict[str, pa.Array]:
    """A column of detection limits in the margin gives each feature a column of its own limit."""
    for place, heading in enumerate(list(grid.columns)[1:margin], 1):
        if set(words(as_written(heading))) & (vocabulary.LIMIT | {"limit"}):
            return {
                f"{name} LOD": pa.repeat(line.margin[place], len(line.cells))
                for name, line in zip(names, body, strict=True)
                if line.margin[place] and not line.is_header
            }
    return {}
