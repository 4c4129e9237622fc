"""Lines inside or under a table that hold no data."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.arrays import Bools, Ints


def find_remarks(names: list[str], columns: list[pa.Array], counts: Ints) -> Bools:
    """Comments, the header printed again, and notes at the end. `counts` are each row's filled cells."""
    remarks = np.array(pc.starts_with(columns[0], "#"))
    if remarks.any():
        cell_like = np.asarray(pc.match_substring_regex(columns[0], r"^#(\d|[A-Z/0]+[!?]?$)"))
        remarks &= ~cell_like & (counts < np.median(counts[counts > 0]))
    named = [place for place, name in enumerate(names) if name][:3]
    if len(named) > 1:
        remarks |= np.all([np.asarray(pc.equal(columns[place], names[place])) for place in named], axis=0)
    if len(columns) > 1:
        for row in np.flatnonzero((counts > 0) & ~remarks)[:-20:-1]:
            if not _is_footnote(columns, counts, row):
                break
            remarks[row] = True
    return remarks


def _is_footnote(columns: list[pa.Array], counts: Ints, row: int) -> bool:
    if counts[row] > 1:
        return False
    text = "".join(column[row].as_py() for column in columns)
    if re.match(r"[-+(\[<]?\s*[.,]?\d", text):
        return False
    set_apart = row > 0 and counts[row - 1] == 0
    return bool(set_apart or re.search(r":|( \S+){3}|^\W+$", text))
