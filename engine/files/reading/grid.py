"""A file's table as named columns of text, whatever container it came in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.arrays import Bools
from engine.core.dataset import counted
from engine.core.errors import InputError
from engine.core.limits import MAX_CELLS, MAX_FEATURES, MAX_ROWS, require_within
from engine.core.monitor import Monitor
from engine.core.threads import spread
from engine.files.reading.cells import BLANKS, text_array
from engine.files.reading.header import Header
from engine.files.reading.names import unique_names
from engine.files.reading.options import ReadOptions
from engine.files.reading.tagged import is_tagged

# A feature takes at most three columns, and a few more may hold classes, IDs and notes.
_SPARE_COLUMNS = 100


@dataclass(frozen=True, eq=False)
class Grid:
    """`options` holds what was worked out about the container. `declared` is the class column that
    the format itself names. In a `sparse` format, a column that is absent holds zeros."""

    columns: dict[str, pa.Array]
    options: ReadOptions
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    declared: str | None = None
    sparse: bool = False

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    @property
    def tagged(self) -> bool:
        return is_tagged(list(self.columns))


def require_grid_size(rows: int, columns: int) -> None:
    """Refuse, before it is read, a grid that is past the limits however its columns are paired."""
    require_within(rows, MAX_ROWS, "rows")
    features = (columns - _SPARE_COLUMNS) // 3
    if features > MAX_FEATURES or rows * features > MAX_CELLS:
        raise InputError(
            f"A table of {rows:,} rows and {columns:,} columns is past the limits "
            f"of {MAX_FEATURES:,} features and {MAX_CELLS:,} cells."
        )


def columns_of(batches: Sequence[list[pa.Array]]) -> list[pa.Array]:
    """Join batches of rows, each already cut into columns, though not all equally many."""
    width = max(map(len, batches), default=0)
    padded = [batch + [pa.repeat("", len(batch[0]))] * (width - len(batch)) for batch in batches if batch]
    return [pa.concat_arrays([batch[j] for batch in padded]) for j in range(width)]


def batch_of(rows: Sequence[Sequence[str]]) -> list[pa.Array]:
    return [text_array(column) for column in zip_longest(*rows, fillvalue="")]


def make_grid(header: Header, body: list[pa.Array], options: ReadOptions, monitor: Monitor) -> Grid:
    """Trim the cells, and leave out empty rows and columns and lines that are only remarks."""
    if not body:
        raise InputError("The table has no rows under its header.")
    body += [pa.repeat("", len(body[0]))] * (len(header.names) - len(body))
    names = header.names + [""] * (len(body) - len(header.names))

    def trim(column: pa.Array) -> tuple[pa.Array, Bools]:
        monitor.check()
        column = column if lowest_byte(column) > ord(" ") else pc.utf8_trim(column, BLANKS)
        return column, np.asarray(pc.binary_length(column)) > 0

    trimmed = spread(trim, body)
    present = [j for j, (_, filled) in enumerate(trimmed) if names[j] or filled.any()]
    columns, filled = [trimmed[j][0] for j in present], [trimmed[j][1] for j in present]
    names = [names[j] for j in present]
    counts = np.sum(filled, axis=0) if filled else np.zeros(0)
    keep, notes = counts > 0, header.notes
    if is_tagged(names) and options.separator:
        names = [name.removeprefix("'") for name in names]
        columns = spread(
            lambda column: (
                pc.replace_substring_regex(column, "^'", "") if lowest_byte(column) <= ord("'") else column
            ),
            columns,
        )
    if not is_tagged(names) and keep.any():
        remarks = _remarks(names, columns, filled, counts)
        keep &= ~remarks
        if remarks.any():
            notes += (f"Skipped as remarks, totals or repeated headers: {counted(remarks.sum(), 'line')}.",)
    if not keep.any():
        raise InputError("The table has no rows under its header.")
    if not keep.all():
        columns = [column.filter(keep) for column in columns]
    names = unique_names([" ".join(name.split()) or f"column {j + 1}" for j, name in enumerate(names)])
    return Grid(dict(zip(names, columns, strict=True)), replace(options, header_row=header.row), notes=notes)


def lowest_byte(column: pa.Array) -> int:
    """A quick way to tell that no cell has a space or a line break. Bytes past ASCII count as negative."""
    return int(np.frombuffer(column.buffers()[2] or b"", dtype=np.int8).min(initial=127))


def _remarks(names: list[str], columns: list[pa.Array], filled: list[Bools], counts: np.ndarray) -> Bools:
    """Comment lines, the header printed again, and notes or totals under the table."""
    remarks = np.asarray(pc.starts_with(columns[0], "#")) & (counts < np.median(counts[counts > 0]))
    remarks &= (
        ~np.asarray(pc.match_substring_regex(columns[0], r"^#(\d|[A-Z/0]+[!?]?$)"))
        if remarks.any()
        else False
    )
    named = [j for j, name in enumerate(names) if name][:3]
    if len(named) > 1:
        remarks |= np.all([np.asarray(pc.equal(columns[j], names[j])) for j in named], axis=0)
    for row in np.flatnonzero(counts)[:-20:-1]:
        first = next(column[row].as_py() for column, there in zip(columns, filled, strict=True) if there[row])
        total = re.fullmatch(r"(?i)(grand )?(totals?|sum|mean|average|median|sd|std|stdev|count):?", first)
        sentence = counts[row] == 1 and len(columns) > 1 and not re.match(r"[-+(\[<]?\s*[.,]?\d", first)
        alone = total and sum(pc.sum(pc.equal(column, first)).as_py() for column in columns[:5]) == 1
        if not (alone or sentence or remarks[row]):
            break
        remarks[row] = True
    return remarks
