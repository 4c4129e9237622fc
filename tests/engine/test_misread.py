"""Files that are easily misread, on the command line."""

import shlex

import numpy as np
import pandas as pd
import pytest

from engine.core.dataset import BadCellsError, Missing, freeze
from engine.core.project import Project
from engine.core.table import Problem
from engine.files.project_file import save_project
from engine.files.reading.tables import read_table
from tests.misread import READINGS, REFUSALS, path_of
from tests.sheets import digest, triangle


def table_of(name):
    return read_table(path_of(name)).table


@pytest.mark.parametrize("name", READINGS)
def test_inspect_writes_the_right_table_or_asks(run, tmp_path, name):
    right, asks = READINGS[name].removesuffix(" ?"), READINGS[name].endswith("?")
    answer = []
    if asks:
        error = run("inspect", path_of(name), status=2)
        answer = shlex.split(error.partition(" (--")[2].partition(")")[0].join(["--", ""]))
    run("inspect", path_of(name), "--out", tmp_path / "t.csv", *answer)
    # A column in which every cell is bad has no widths to save.
    assert digest(read_table(tmp_path / "t.csv")) == right.replace("±" + "!" * 12, "!" * 12)


@pytest.mark.parametrize("name", REFUSALS)
def test_a_refusal_names_its_cause(run, name):
    assert REFUSALS[name] in run("inspect", path_of(name), status=2)


@pytest.mark.parametrize(
    ("name", "feature", "row", "cell"),
    [
        ("error1s.csv", "Fe Concentration", 1, (5.04, 5.14, 5.24)),
        ("error1s.csv", "Zn Concentration", 12, (0, 0.45, 0.9)),
        ("two-sigma.csv", "Fe", 1, (5.04, 5.14, 5.24)),
        ("two-sigma.csv", "Zn", 1, (17.8, 18.5, 19.2)),
        ("two-sigma.csv", "Cd_ppm", 1, (0.43, 0.46, 0.49)),
        ("two-row-conc-rsd.csv", "56 Fe [He] Conc. [ppb]", 1, (5.14 * 0.98, 5.14, 5.14 * 1.02)),
        ("two-row-conc-rsd.csv", "66 Zn [He] Conc. [ppb]", 1, (18.5 * 0.96, 18.5, 18.5 * 1.04)),
        ("percent-cells.xlsx", "x", 1, (95, 100, 105)),
        ("percent-cells.xlsx", "y", 1, (95, 100, 105)),
        ("bdl-widen.csv", "Cd", 1, (0, 0.39, 0.78)),
        ("qualifier-column.csv", "Cd", 4, (0, 0.025, 0.05)),
        ("qualifier-column.csv", "Cd", 5, (1.04, 1.04, 1.04)),
        ("numbers-called-text.csv", "Fe", 1, (5.02, 5.14, 5.26)),
        ("numbers-called-text.csv", "Cd", 1, (0, 0.025, 0.05)),
        ("mixed-decimal-marks.csv", "dose", 1, (0.9, 0.9, 0.9)),
        ("mixed-decimal-marks.csv", "mass", 1, (18.5, 18.5, 18.5)),
        ("transposed.csv", "Zn", 2, (19.7, 19.7, 19.7)),
        ("long-format.csv", "GAPDH", 4, (13.5, 13.5, 13.5)),
    ],
)
def test_cells(name, feature, row, cell):
    assert triangle(table_of(name), feature, row) == pytest.approx(cell)


def test_the_stated_multiple_is_kept_through_a_saved_table(run, tmp_path):
    first = run("inspect", path_of("two-sigma.csv"), "--k", "1.5", "--out", tmp_path / "t.xlsx")
    assert (
        first["sigmas"] == {"Fe": 3, "Zn": 3, "Cd_ppm": 1.5} == run("inspect", tmp_path / "t.xlsx")["sigmas"]
    )


def test_rows_without_a_class(run):
    answer = run("inspect", path_of("na-class.csv"))
    assert (answer["classes"], answer["rows_without_class"]) == ({"basalt": 5, "granite": 5}, 2)


def test_codes_are_marked_unless_they_are_said_to_be_real(run):
    marked = run("inspect", path_of("missing-code.csv"))["problems"]
    assert [(each["column"], each["row"]) for each in marked] == [("Fe", 3), ("Zn", 5), ("Fe", 9)]
    assert {each["cause"] for each in marked} == {Problem.WILD.cause}
    assert run("inspect", path_of("missing-code.csv"), "--wild", "keep")["problems"] == []


@pytest.mark.parametrize("remedy", [[], ["--missing", "widen"], ["--missing", "drop"]])
def test_values_below_the_limit_never_reverse_the_plane(run, remedy):
    answer = run("fit", path_of("bdl-widen.csv"), "--model", "uncertain", "--positive", "polluted", *remedy)
    assert answer["w"][0] > 0
    assert "The class is “class”." in answer["notes"]


def test_values_over_the_range_stay_over_it_and_the_advice_works(run):
    table = table_of("numbers-called-text.csv")
    cells = freeze(table, Missing.WIDEN).cells
    assert not np.isnan(cells.mode).any()
    assert (cells.low[5:, 3] >= 100).all()
    assert (cells.low[:7, 4] >= 16.6).all()
    for remedy in ([], ["--missing", "drop"]):
        error = run("fit", path_of("numbers-called-text.csv"), *remedy, status=2)
        assert ("--missing widen" in error, "--missing drop" in error) == (True, False)


def test_dropping_a_whole_class_is_announced():
    table = read_table("x,class\n1,a\n2,a\n5,b\n6,b\nOVRFLW,c\n>9,c\n").table
    with pytest.raises(BadCellsError, match="every row of the class “c”"):
        freeze(table)
    assert "every row of the class “c”" in freeze(table, Missing.DROP).choices[0]


def test_repeated_readings_of_noise_score_near_chance(run):
    assert run("inspect", path_of("replicates.csv"))["specimens"] == 12
    assert run("evaluate", path_of("replicates.csv"), "--model", "uncertain")["accuracy"] < 0.8


def test_a_group_still_names_the_rows(run, tmp_path):
    run("fit", path_of("replicates.csv"), "--model", "fuzzy", "--role", "Sample ID=group", "--out", tmp_path)
    assert pd.read_csv(tmp_path / "memberships.csv").ID.tolist()[2:4] == ["P1", "P2"]


def test_inspect_never_writes_over_its_input(run, tmp_path):
    (tmp_path / "t.csv").write_text(text := "x,class\n1.5,a\n2.5,b\n")
    (tmp_path / "same.csv").hardlink_to(tmp_path / "t.csv")
    for out in ("t.csv", "same.csv"):
        assert "would be lost" in run("inspect", tmp_path / "t.csv", "--out", tmp_path / out, status=2)
    assert (tmp_path / "t.csv").read_text() == text


def test_inspect_takes_a_project(run, tmp_path):
    save_project(tmp_path / "p.penumbra", Project(table_of("missing-code.csv")))
    answer = run("inspect", tmp_path / "p.penumbra", "--out", tmp_path / "t.csv")
    assert (answer["rows"], answer["features"], answer["bad_cells"]) == (12, ["Fe", "Zn"], 3)
    assert digest(read_table(tmp_path / "t.csv")) == READINGS["missing-code.csv"]
    assert "no reading options" in run("inspect", tmp_path / "p.penumbra", "--k", "2", status=2)
