import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.core.table import Problem
from engine.files.reading.cells import parse_cells, text_array, write_cell


def parse(text, decimal="."):
    cells = parse_cells(text_array([text]), decimal)
    return Problem(cells.problems[0]) or (
        cells.triangles.low[0],
        cells.triangles.mode[0],
        cells.triangles.high[0],
    )


@pytest.mark.parametrize(
    ("text", "decimal", "triangle"),
    [
        ("(4.53, 4.60, 5.20)", ".", (4.53, 4.6, 5.2)),
        ("(1,2,3)", ".", (1, 2, 3)),
        ("4.53;4.6;5.2", ".", (4.53, 4.6, 5.2)),
        ("(4,53; 4,6; 5,2)", ",", (4.53, 4.6, 5.2)),
        ("[1, 3]", ".", (1, 2, 3)),
        ("5.1 ± 0.2", ".", (4.9, 5.1, 5.3)),
        ("5,1+/-0,2", ",", (4.9, 5.1, 5.3)),
        ("-5 ± 4%", ".", (-5.2, -5, -4.8)),
        ("1.23(4)", ".", (1.19, 1.23, 1.27)),
        ("1.23(14)e2", ".", (109, 123, 137)),
        ("5.1 (0.3)", ".", (4.8, 5.1, 5.4)),
        ("<0.2", ".", (0, 0.1, 0.2)),
        ("\u00a0−1.5E-3 ", ".", (-0.0015,) * 3),
        ("1,234.5", ".", (1234.5,) * 3),
        ("1.234,5", ",", (1234.5,) * 3),
        ("1 234,5", ",", (1234.5,) * 3),
        ("５．１４", ".", (5.14,) * 3),
        ("ND (<0.2)", ".", (0, 0.1, 0.2)),
        ("0,2 U", ",", (0, 0.1, 0.2)),
        ("less than 0.2", ".", (0, 0.1, 0.2)),
        ("+7", ".", (7,) * 3),
    ],
)
def test_notations(text, decimal, triangle):
    assert parse(text, decimal) == pytest.approx(triangle)


@pytest.mark.parametrize(
    ("text", "decimal", "problem"),
    [
        ("", ".", Problem.MISSING),
        ("N/A", ".", Problem.MISSING),
        ("nan", ".", Problem.MISSING),
        ("high", ".", Problem.NOT_A_NUMBER),
        ("0.900", ",", Problem.NOT_A_NUMBER),
        ("1,5", ".", Problem.NOT_A_NUMBER),
        ("2020-01-02", ".", Problem.NOT_A_NUMBER),
        ("(3, 2, 1)", ".", Problem.OUT_OF_ORDER),
        ("-inf", ".", Problem.INFINITE),
        ("1e999", ".", Problem.INFINITE),
        ("5 ± -1", ".", Problem.NEGATIVE_ERROR),
        ("10²", ".", Problem.NOT_A_NUMBER),
        ("b.d.l.", ".", Problem.NO_LIMIT),
        ("not determined", ".", Problem.MISSING),
        ("> 100", ".", Problem.ABOVE_RANGE),
        ("OVRFLW", ".", Problem.ABOVE_RANGE),
        ("=B2*2", ".", Problem.NOT_CALCULATED),
        ("< LOD", ".", Problem.NO_LIMIT),
    ],
)
def test_problems_are_named(text, decimal, problem):
    assert parse(text, decimal) is problem


PIECES = st.sampled_from([*"0159.,;+-±%()[]< e", "inf", "e400", "+/-", "..", " to ", "000", "٣", "\n", "'"])


@settings(max_examples=150)
@given(
    st.lists(st.text() | st.lists(PIECES, max_size=9).map("".join), min_size=1, max_size=40),
    st.sampled_from(".,"),
)
def test_any_text_gives_a_triangle_or_a_named_problem(texts, decimal):
    cells = parse_cells(text_array(texts), decimal)
    parts = np.array([cells.triangles.low, cells.triangles.mode, cells.triangles.high])
    good = cells.problems == 0
    assert np.isfinite(parts[:, good]).all()
    assert (np.diff(parts[:, good], axis=0) >= 0).all()
    assert np.isnan(parts[:, ~good]).all()
    assert all(Problem(code).cause for code in cells.problems[~good])


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=3, max_size=3).map(sorted))
def test_a_written_cell_parses_back_exactly(parts):
    assert parse(write_cell(*parts)) == tuple(parts)
