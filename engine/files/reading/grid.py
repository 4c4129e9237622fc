"""A file's table as named columns of text, whatever container it came in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.arrays import Bools
from engine.core.dataset import counted
from engine.core.errors import InputError
from engine.core.monitor import Monitor
from engine.core.threads import spread
from engine.files.reading.cells import BLANKS, byte_range, text_array
from engine.files.reading.header import Header
from engine.files.reading.names import unique_names
from engine.files.reading.options import ReadOptions
from engine.files.reading.remarks import find_remarks
from engine.files.reading.tagged import is_tagged


@dataclass(frozen=True, eq=False)
class Grid:
    """`options` holds what was worked out about the container, and `places` each column's index in
    the file's rows. In a `sparse` format, a column that is absent holds zeros.
    Unless `header_is_given`, the options' header row is a guess, which giving that row need not repeat.

    The rest is what the file itself says: the class column that it has `declared`, its `hidden` rows (n,),
    the columns that it has `left_out`, each with the reason, and the values of its `categories`.
    """

    columns: dict[str, pa.Array]
    options: ReadOptions
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    declared: str | None = None
    sparse: bool = False
    header_is_given: bool = False
    header: Header = field(default_factory=lambda: Header([], 0, 0))
    places: tuple[int, ...] = ()
    hidden: Bools | None = None
    left_out: Mapping[str, str] = field(default_factory=dict)
    categories: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    @cached_property
    def tagged(self) -> bool:
        return is_tagged(list(self.columns))


def columns_of(batches: Sequence[list[pa.Array]]) -> list[pa.Array]:
    """Join batches of rows, each already cut into columns, though not all equally many."""
    width = max(map(len, batches), default=0)
    padded = [batch + [pa.repeat("", len(batch[0]))] * (width - len(batch)) for batch in batches if batch]
    return [pa.concat_arrays([batch[j] for batch in padded]) for j in range(width)]


def batch_of(rows: Sequence[Sequence[str]]) -> list[pa.Array]:
    return [text_array(column) for column in zip_longest(*rows, fillvalue="")]


def make_grid(
    header: Header, body: list[pa.Array], options: ReadOptions, monitor: Monitor, hidden: Bools | None = None
) -> Grid:
    """Trim the cells, and leave out empty rows and columns and lines that are only remarks."""
    if not body:
        raise InputError("The table has no rows under its header.")
    body += [pa.repeat("", len(body[0]))] * (len(header.names) - len(body))
    names = header.names + [""] * (len(body) - len(header.names))

    def trim(column: pa.Array) -> tuple[pa.Array, Bools]:
        monitor.check()
        column = column if byte_range(column)[0] > ord(" ") else pc.utf8_trim(column, BLANKS)
        return column, np.asarray(pc.binary_length(column)) > 0

    trimmed = spread(trim, body)
    present = [j for j, (_, filled) in enumerate(trimmed) if names[j] or filled.any()]
    columns, filled = [trimmed[j][0] for j in present], [trimmed[j][1] for j in present]
    names = [names[j] for j in present]
    counts = np.sum(filled, axis=0) if filled else np.zeros(0, dtype=np.int64)
    keep, notes = counts > 0, header.notes
    if is_tagged(names) and options.separator:
        names = [name.removeprefix("'") for name in names]
        columns = spread(
            lambda column: (
                pc.replace_substring_regex(column, "^'", "") if byte_range(column)[0] <= ord("'") else column
            ),
            columns,
        )
    if not is_tagged(names) and keep.any():
        remarks = find_remarks(names, columns, counts)
        keep &= ~remarks
        if remarks.any():
            notes += (f"Skipped as remarks or repeated headers: {counted(remarks.sum(), 'line')}.",)
    if not keep.any():
        raise InputError("The table has no rows under its header.")
    if not keep.all():
        columns = [column.filter(keep) for column in columns]
    names = unique_names([" ".join(name.split()) or f"column {j + 1}" for j, name in enumerate(names)])
    return Grid(
        dict(zip(names, columns, strict=True)),
        replace(options, header_row=header.row),
        notes=notes,
        header=header,
        places=tuple(present),
        hidden=None if hidden is None else hidden[keep],
    )
