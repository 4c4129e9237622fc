"""The decimal mark, decided once for a whole file."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.files.reading import vocabulary
from engine.files.reading.cells import Cells, may_have_marks, parse_cells, text_array
from engine.files.reading.names import words
from engine.files.reading.options import AmbiguousDecimalError

_SAMPLE_CELLS = 500
_CLEAR_LEAD = 20


def decide_decimal(columns: Sequence[pa.Array], separator: str | None = None) -> str:
    """The mark under which more cells are numbers. The first rows usually settle it."""
    if not columns:
        return "."
    sample = pa.concat_arrays([column[: 2 + _SAMPLE_CELLS // len(columns)] for column in columns])
    needing_a_point = pc.match_substring_regex(sample, r"^-?(0\.\d+|\d+\.(\d\d?|\d{4,}))$")
    if needing_a_point.true_count >= _CLEAR_LEAD and not pc.match_substring(sample, ",").true_count:
        return "."
    lead, doubtful = _evidence(sample)
    if abs(lead) < _CLEAR_LEAD:
        lead, doubtful = _evidence(pa.concat_arrays([_with_marks(column)[:20_000] for column in columns]))
    decimal, other = (",", ".") if lead < 0 else (".", ",")
    grouped = [text for text in doubtful if other in text]
    # A few odd cells are no reason to multiply many by 1,000. A point among three digits is an
    # ordinary decimal, though, unless semicolons hint at other habits.
    unsettled = []
    if len(grouped) > 4 * abs(lead):
        unsettled = grouped
    elif lead == 0 and separator == ";":
        unsettled = doubtful
    if unsettled:
        raise AmbiguousDecimalError(
            f"“{unsettled[0]}” can be read two ways, with a decimal mark or with a thousands separator, "
            "and the other cells do not settle it. Say which decimal mark the file uses."
        )
    return decimal


def measured(columns: Mapping[str, pa.Array]) -> list[pa.Array]:
    """The columns whose marks count. Those of sample 1.1 or of a date do not."""
    return [
        column
        for name, column in columns.items()
        if not words(name) or not set(words(name)) <= vocabulary.NAMING | vocabulary.DATE
    ]


def parse_typed(columns: Sequence[Sequence[str]]) -> Iterator[Cells]:
    """Cells that were typed or pasted together, and so share a decimal mark."""
    arrays = [text_array(column) for column in columns]
    decimal = decide_decimal(arrays)
    return (parse_cells(array, decimal) for array in arrays)


def _with_marks(texts: pa.Array) -> pa.Array:
    if not may_have_marks(texts):
        return texts[:0]
    return texts.filter(pc.or_(pc.match_substring(texts, "."), pc.match_substring(texts, ",")))


def _evidence(texts: pa.Array) -> tuple[int, list[str]]:
    """How many more cells need a point than need a comma, and the cells that read both ways."""
    texts = _with_marks(texts)
    point, comma = parse_cells(texts, "."), parse_cells(texts, ",")
    both = np.flatnonzero(point.is_number & comma.is_number)
    differ = both[np.abs(point.triangles.mode[both] - comma.triangles.mode[both]) > 0]
    return int(point.is_number.sum() - comma.is_number.sum()), texts.take(differ).to_pylist()
