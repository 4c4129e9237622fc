"""Lines inside or under a table that are not samples."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.arrays import Bools, Ints
from engine.files.reading.cells import byte_range

_SUMMARY = r"(?i)^((grand |sub-?)?totals?|sum|means?|average|avg)\b.{0,20}$"
_STATISTIC = r"(?i)^(s\.?d\.?|sem?|st(d|andard)?\.? ?(dev|err)?\w*\.?|median|min(imum)?|max(imum)?|n|count|cv|rsd|range)\W*$"


def find_remarks(names: list[str], columns: list[pa.Array], counts: Ints) -> Bools:
    """Comments, the header printed again, totals, and notes at the end. `counts` are each row's filled cells."""
    remarks = np.array(pc.starts_with(columns[0], "#"))
    if remarks.any():
        cell_like = np.asarray(pc.match_substring_regex(columns[0], r"^#(\d|[A-Z/0]+[!?]?$)"))
        remarks &= ~cell_like & (counts < np.median(counts[counts > 0]))
    named = [place for place, name in enumerate(names) if name][:3]
    if len(named) > 1:
        remarks |= np.all([np.asarray(pc.equal(columns[place], names[place])) for place in named], axis=0)
    for column in (*columns[:3], *columns[3:][-2:]):
        if byte_range(column)[1] >= ord("A"):
            remarks |= _totals(column)
    for row in np.flatnonzero((counts > 0) & ~remarks)[:-20:-1] if len(columns) > 1 else ():
        text = "".join(column[row].as_py() for column in columns) if counts[row] == 1 else "0"
        set_apart = row > 0 and counts[row - 1] == 0
        if re.match(r"[-+(\[<]?\s*[.,]?\d", text) or not (set_apart or re.search(r":|( \S+){3}|^\W+$", text)):
            break
        remarks[row] = True
    return remarks


def _totals(column: pa.Array) -> Bools:
    """Rows called Mean or Total, with the SD or n rows that follow them. A class of that name is not one."""
    tally = pc.value_counts(column)
    summaries = tally.filter(pc.match_substring_regex(tally.field("values"), _SUMMARY))
    names_rows = len(tally) > 0.6 * len(column)
    if not len(summaries) or (not names_rows and pc.max(summaries.field("counts")).as_py() > 1):
        return np.zeros(len(column), dtype=bool)
    found = np.array(pc.is_in(column, summaries.field("values")))
    statistics = np.asarray(pc.match_substring_regex(column, _STATISTIC))
    if not names_rows:
        statistics = statistics & np.asarray(
            pc.is_in(column, tally.filter(pc.equal(tally.field("counts"), 1)).field("values"))
        )
    for row in np.flatnonzero(statistics[1:]) + 1:
        found[row] |= found[row - 1]
    return found & (found.mean() < 0.5)
