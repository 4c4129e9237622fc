"""One table, written in any layout, header, notation and censoring, comes back the same or meets a question."""

from dataclasses import dataclass

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.core.dataset import Missing, freeze
from engine.files.reading.options import ReadOptions
from engine.files.reading.tables import read_table
from tests.sheets import as_text

LIMIT, ERROR = 0.5, 0.25
# Each notation gives the suffixes of a feature's columns, and their cells for a value x.
NOTATIONS = {
    "crisp": ([""], lambda x: [x]),
    "in the cell": ([""], lambda x: [f"{x} ± {ERROR}"]),
    "with letters": ([""], lambda x: [f"{x} ± {ERROR}ab"]),
    "sd": (["", "SD"], lambda x: [x, ERROR]),
    "two sigma": (["", "2σ"], lambda x: [x, ERROR]),
    "error": (["mean", "error"], lambda x: [x, ERROR]),
    "bounds": (["min", "mean", "max"], lambda x: [x - ERROR, x, x + ERROR]),
}
CENSORINGS = [None, f"<{LIMIT}", f"ND<{LIMIT}", f"{LIMIT} U", "BDL", "<LOQ", "n.d."]


@dataclass(frozen=True)
class Style:
    layout: str
    header: str
    notation: str
    censoring: str | None
    features: tuple[str, ...]
    label: str
    classes: tuple[str, str]
    class_first: bool
    marks: str


STYLES = st.builds(
    Style,
    layout=st.sampled_from(["rows", "columns", "long"]),
    header=st.sampled_from(["plain", "title", "units", "two rows"]),
    notation=st.sampled_from(sorted(NOTATIONS)),
    censoring=st.sampled_from(CENSORINGS),
    features=st.sampled_from(
        [("Fe", "Zn", "Y"), ("IL6", "TNF", "NO"), ("Größe", "pH", "Time"), ("1740", "1650", "1160")]
    ),
    label=st.sampled_from(["class", "Origin", "Group", "Sorte"]),
    classes=st.sampled_from([("basalt", "granite"), ("case", "control"), ("A", "B")]),
    class_first=st.booleans(),
    marks=st.sampled_from([",.", ";,", "\t."]),
)


def cells_of(style, value, censored):
    suffixes, write = NOTATIONS[style.notation]
    if not censored:
        return [str(cell) for cell in write(value)]
    return [style.censoring if suffix in ("", "mean") else "" for suffix in suffixes]


def rows_of(style, values, censored, labels):
    """The header and the body, with a sample in each row."""
    suffixes = NOTATIONS[style.notation][0]
    if style.layout == "long":
        header = ["Analyte", *(f"Result {suffix}".strip() for suffix in suffixes)]
        lines = [
            (row, [name, *cells_of(style, values[row, j], censored[row, j])])
            for row in range(len(values))
            for j, name in enumerate(style.features)
        ]
    else:
        header = [f"{name} {suffix}".strip() for name in style.features for suffix in suffixes]
        lines = [
            (row, [cell for j in range(3) for cell in cells_of(style, values[row, j], censored[row, j])])
            for row in range(len(values))
        ]
    rows = [("Sample", header, style.label), *((f"S{row + 1}", cells, labels[row]) for row, cells in lines)]
    return [
        [name, label, *cells] if style.class_first else [name, *cells, label] for name, cells, label in rows
    ]


def with_header(style, rows):
    header, *body = rows
    suffixes = NOTATIONS[style.notation][0]
    is_measured = [name not in ("Sample", "Analyte", style.label) for name in header]
    if style.header == "title":
        return [["Run of 3 March"], [], *rows]
    if style.header == "units" and style.layout != "columns":
        return [header, ["mg/kg" * measured for measured in is_measured], *body]
    if style.header == "two rows" and style.layout == "rows" and len(suffixes) > 1:
        split = [
            name.partition(" ") if measured else ("", "", name)
            for name, measured in zip(header, is_measured, strict=True)
        ]
        upper = [top if bottom == suffixes[0] else "" for top, _, bottom in split]
        return [upper, [bottom or "value" for _, _, bottom in split], *body]
    return rows


@settings(max_examples=60)
@given(STYLES, st.integers(0, 2**16), st.integers(8, 14))
def test_the_same_table_or_a_question(style, seed, count):
    rng = np.random.default_rng(seed)
    values = rng.integers(8, 400, (count, 3)) / 4 + 0.125
    labels = rng.permutation(np.resize(style.classes, count)).tolist()
    censored = np.zeros(values.shape, dtype=bool)
    if style.censoring:
        censored[rng.choice(count, rng.integers(1, count - 3), replace=False), rng.integers(3)] = True
    rows = rows_of(style, values, censored, labels)
    rows = with_header(
        style, [list(line) for line in zip(*rows, strict=True)] if style.layout == "columns" else rows
    )
    separator, mark = style.marks
    text = as_text(
        [[cell if cell == "n.d." else cell.replace(".", mark) for cell in row] for row in rows], separator
    )

    reading = read_table(text, ReadOptions(decimal=mark))
    if reading.questions:
        assert all(question.choices for question in reading.questions)
        return
    dataset = freeze(reading.table, Missing.DROP)
    assert (dataset.features, dataset.class_column) == (style.features, style.label), text
    assert [dataset.classes[code] for code in dataset.labels] == labels
    assert dataset.ids.tolist() == [f"S{row + 1}" for row in range(count)]
    least = np.where(censored, np.inf, values).min(axis=0)
    limit = LIMIT if str(LIMIT) in (style.censoring or "") else least
    width = 0 if style.notation == "crisp" else ERROR
    expected = [
        np.where(censored, share * limit, values + side * width)
        for share, side in ((0, -1), (0.5, 0), (1, 1))
    ]
    np.testing.assert_allclose([dataset.cells.low, dataset.cells.mode, dataset.cells.high], expected)
    assert {source.sigmas for source in dataset.sources} == {2 if style.notation == "two sigma" else 1}
