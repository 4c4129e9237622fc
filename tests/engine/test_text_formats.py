"""ARFF, KEEL and LIBSVM by their specifications, and the bytes of any text."""

from pathlib import Path

import numpy as np
import pytest

from engine.core.errors import InputError
from engine.core.monitor import SILENT
from engine.core.table import Problem, Role
from engine.files.reading.containers import read_grid
from engine.files.reading.options import ReadOptions
from engine.files.reading.tables import read_table

FILES = Path(__file__).parent / "formats"


@pytest.fixture
def grid_of(tmp_path):
    def read(content, **options):
        (tmp_path / "data").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_grid(tmp_path / "data", ReadOptions(**options), SILENT)

    return read


def rows_of(grid):
    return [
        list(grid.columns),
        *map(list, zip(*(each.to_pylist() for each in grid.columns.values()), strict=True)),
    ]


@pytest.mark.parametrize("name", ["tabs", "comment", "data-comment", "weight", "escape"])
def test_arff_as_weka_reads_it(name):
    table = read_table(FILES / f"{name}.arff").table
    assert {column.name: column.cells.mode[1] for column in table.features} == {"a": 6.64, "b": 50.1}
    assert set(table.classes) == {"no", "Crohn's" if name == "escape" else "yes"}
    assert table.counts.tolist() == [6, 6]


def test_a_nominal_attribute_is_no_number():
    reading = read_table(FILES / "nominal-numbers.arff")
    assert reading.grid.categories["site"] == ("1", "2", "3")
    assert [column.name for column in reading.table.features if not column.source.categories] == ["a"]


def test_keel_learns_from_its_inputs_only():
    reading = read_table(FILES / "inputs.dat")
    table = reading.table
    assert ([column.name for column in table.features], reading.uses["c"].role) == (["a", "b"], Role.IGNORED)
    assert (set(table.classes), table.labels[4], table.features[0].problems[3]) == (
        {"yes", "no"},
        -1,
        Problem.MISSING,
    )


def test_libsvm_with_exponents():
    table = read_table(FILES / "exponents.svm").table
    cells = np.column_stack([column.cells.mode for column in table.features])
    assert cells.tolist() == [[0.5, 0, 1], [0.25, 1.5, 0], [1, 4, 0], [0, 3, 0]]
    assert [table.classes[code] for code in table.labels] == ["1", "-1", "1", "-1"]


# Each is the text, the rows that it holds, its class column and the columns that it sets aside.
DECLARED = {
    "ARFF from Weka on Windows": (
        "% Soils, 5% sieved\r\n@RELATION 'soil-weka.filters'\r\n\r\n@ATTRIBUTE 'clay \\%'\tREAL\r\n"
        "@ATTRIBUTE taken DATE \"yyyy-MM-dd HH:mm\"\r\n@ATTRIBUTE kind {'loam, sandy',\r\n  peat} % two\r\n"
        "@DATA\r\n1.5,'2024-03-01 10:00','loam, sandy'\r\n% checked\r\n?,\"2024-03-02 11:30\",peat\r\n",
        [
            ["clay %", "taken", "kind"],
            ["1.5", "2024-03-01 10:00", "loam, sandy"],
            ["", "2024-03-02 11:30", "peat"],
        ],
        "kind",
        ["taken"],
    ),
    "sparse ARFF with weights": (
        "@relation words\n@attribute class {ham,'spam, sure'}\n@attribute a numeric\n@attribute b numeric\n@data\n"
        "{1 2, 2 ?}\n{0 'spam, sure',2 3.5},{0.5}\n{}\n",
        [
            ["class", "a", "b", "instance weight"],
            ["ham", "2", "", "1"],
            ["spam, sure", "0", "3.5", "0.5"],
            ["ham", "0", "0", "1"],
        ],
        "class",
        ["instance weight"],
    ),
    "ARFF aligned by hand": (
        "@relation r\n@attribute id string\n@attribute x numeric\n@attribute grade { 1 2 }\n@data\n"
        '"tube 1"   1.5   1\n"50% \\"dry\\""  2.5 , 2   % redone\n',
        [["id", "x", "grade"], ["tube 1", "1.5", "1"], ['50% "dry"', "2.5", "2"]],
        "grade",
        [],
    ),
    "KEEL with its output first": (
        "@relation r\n@attribute Type{red wine, white wine}\n@attribute pH real[2.0,4.0]\n@attribute Age integer [1, 9]\n"
        "@inputs pH,Age\n@output Type\n@data\nred wine, 3.1, 4\nwhite wine, <null>, 2\n",
        [["Type", "pH", "Age"], ["red wine", "3.1", "4"], ["white wine", "", "2"]],
        "Type",
        [],
    ),
    "KEEL with inputs only": (
        "@relation r\n@attribute Out {0,1}\n@attribute Sex {m,f}\n@attribute x real [0,9]\n@inputs Sex, x\n@data\n0,m,1.5\n1,f,?\n",
        [["Out", "Sex", "x"], ["0", "m", "1.5"], ["1", "f", ""]],
        "Out",
        [],
    ),
    "KEEL with two outputs": (
        "@relation r\n@attribute x real [0,9]\n@attribute A {y,n}\n@attribute B {y,n}\n@outputs A, B\n@data\n1.5,y,n\n2.5,n,n\n",
        [["x", "A", "B"], ["1.5", "y", "n"], ["2.5", "n", "n"]],
        "A",
        ["B"],
    ),
    "LIBSVM from scikit-learn": (
        "# Column indices are zero-based\n#\n0 0:1.5 2:-2e-05\n1 1:3\n",
        [["x0", "x1", "x2", "class"], ["1.5", "0", "-0.00002", "0"], ["0", "3", "0", "1"]],
        "class",
        [],
    ),
    "SVMlight with queries and comments": (
        "+1 qid:3 1:.5 2:1E+2 # tube 7\r\n-1 qid:3 2:4 # tube 8\r\n",
        [["x1", "x2", "class"], ["0.5", "100", "+1"], ["0", "4", "-1"]],
        "class",
        [],
    ),
    "LIBSVM with tabs and a row of zeros": (
        "2\n4\t1:1.5\t2:2.5\t\n2\t2:1\n",
        [["x1", "x2", "class"], ["0", "0", "2"], ["1.5", "2.5", "4"], ["0", "1", "2"]],
        "class",
        [],
    ),
}


@pytest.mark.parametrize("form", DECLARED)
def test_formats_with_a_specification(grid_of, form):
    text, *expected = DECLARED[form]
    grid = grid_of(text)
    assert [rows_of(grid), grid.declared, list(grid.left_out)] == expected


def arff(features, rows):
    attributes = "".join(f"@attribute f{place} numeric\n" for place in range(features))
    return f"@relation r\n{attributes}@attribute class {{a,b}}\n@data\n{rows}"


REFUSED = {
    "limit is 50,000,000": arff(1000, "{0 1}\n" * 60_000),
    "limit is 5,000": arff(6000, "{0 1}\n"),
    "1,200,000,000": "1 1:1 4000:2\n" * 300_000,
    "row 2 has 2 cells": arff(2, "1,2,a\n1,b\n"),
    "names no attribute": arff(2, "{7 1}\n"),
    "relational": "@relation r\n@attribute bag relational\n@attribute x numeric\n@end bag\n@data\n'1'\n",
    "several labels": "1,2 1:1\n2 1:3\n",
    "Line 3 has a NUL": "x,y,class\n1,2,a\n3,\0\0\0\0005,b\n" + "1,2,a\n" * 200,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_read_is_refused_with_its_cause(grid_of, cause):
    with pytest.raises(InputError, match=cause):
        grid_of(REFUSED[cause])


def test_a_nul_after_a_class_makes_no_new_class():
    reading = read_table(FILES / "nul-after-text.csv")
    assert (reading.table.classes, reading.table.counts.tolist()) == (("basalt", "granite"), [7, 7])
    assert any("NUL" in note for note in reading.notes)


@pytest.mark.parametrize(
    "text",
    [
        "x,class\r\n1.5,a\r\n2.5,b\r\n" + "\0" * 4000,
        'x,"class\0\0"\n1.5,"a\0\0\0"\n2.5,"b\0"\n',
        "x,class\n\x001.5,a\n\x002.5,b\n\0",
    ],
    ids=["a filled-up block", "fixed-width fields", "after each line"],
)
def test_nul_bytes_as_padding(grid_of, text):
    with pytest.raises(InputError, match=r"NUL.*encoding"):
        grid_of(text)
    assert rows_of(grid_of(text, encoding="utf-8")) == [["x", "class"], ["1.5", "a"], ["2.5", "b"]]


def test_an_encoding_that_is_mistaken_is_named_as_the_cause():
    with pytest.raises(InputError, match="encoding"):
        read_table(FILES / "gb18030-plus-minus.csv")
    table = read_table(FILES / "gb18030-plus-minus.csv", ReadOptions(encoding="gb18030")).table
    assert [column.is_uncertain for column in table.features] == [True, True]


@pytest.mark.parametrize(
    ("encoding", "before", "word"),
    [
        ("cp1252", 100_000, "5 µm – grès"),
        ("utf-8", 100_000, "花岗岩"),
        ("gb18030", 3, "花岗岩样品"),
        ("utf-16-le", 30, "grès"),
    ],
)
def test_a_late_accent(grid_of, encoding, before, word):
    grid = grid_of(("x,class\n" + "1.5,plain\n" * before + f"2.5,{word}\n" * 2).encode(encoding))
    assert grid.columns["class"][-1].as_py() == word


def test_lines_that_hold_nothing_do_not_count(grid_of):
    assert len(grid_of("x,y,class\n1,2,a\n3,4,b\n" + ",,\r\n" * 2_100_000)) == 2
