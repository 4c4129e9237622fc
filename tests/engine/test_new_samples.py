"""New samples are read as the training file was."""

import numpy as np
import pytest

from engine.core.dataset import Missing, freeze
from engine.core.errors import InputError
from engine.core.results import Request
from engine.core.table import Role
from engine.files.model_file import load_model, save_model
from engine.files.reading.options import Meaning, ReadOptions, Use
from engine.files.reading.outcomes import QuestionError
from engine.files.reading.samples import for_model, read_samples, typed_sample
from engine.files.reading.tables import read_table
from engine.files.table_export import write_table
from engine.models.training import train
from tests.data import fit
from tests.misread import path_of
from tests.sheets import FE, NAMES, ROCK, SMALL, ZN, changed, digest, rocks, sheet, triangle


@pytest.fixture
def model_of(tmp_path):
    """Through a model file, which must hold all that reading needs."""

    def model_of(source, **options):
        dataset = freeze(read_table(source, ReadOptions(**options)).table, Missing.WIDEN)
        save_model(tmp_path / "model.json", fit(dataset, "fuzzy").fitted)
        return load_model(tmp_path / "model.json")

    return model_of


@pytest.mark.parametrize(
    "text",
    [
        "Sample,N1\nCd,0.5\nZn,18\nFe,5\n",
        "Element,N1,N2\nFe,5,6\nZn,18,19\nCd,0.5,1\n",
        "Sample,Fe,Zn,Cd\nN1,5,18,0.5\n",
        "Sample,Analyte,Value\nN1,Fe,5\nN1,Zn,18\nN1,Cd,0.5\n",
    ],
)
def test_any_layout_will_do(model_of, text):
    samples = freeze(read_samples(text, model_of(path_of("transposed.csv"))).table)
    assert (samples.cells.mode[0].tolist(), samples.ids[0]) == ([5, 18, 0.5], "N1")


def test_a_long_table_keeps_its_value_column(model_of):
    text = "Sample,Quantity,Target,Ct\nN1,900,GAPDH,21\nN1,700,IL6,Undetermined\n"
    table = read_samples(text, model_of(path_of("long-format.csv"))).table
    assert triangle(table, "GAPDH", 1) == (21, 21, 21)
    assert triangle(table, "IL6", 1)[0] == 20.1


def test_censored_cells_lie_outside_the_training_range_whatever_else_is_in_the_file(model_of):
    model = model_of(rocks(("Cd", changed(FE, r1="Spur"))), words={"spur": Meaning.BELOW})
    samples = freeze(read_samples("Fe,Zn,Cd\nBDL,OVRFLW,Spur\n0.1,900,6\n", model).table).cells
    assert samples.high[0, [0, 2]].tolist() == [4.48, 4.48]
    assert samples.low[0, 1] == 21.2
    typed = freeze(typed_sample({"Fe": "<LOD", "Zn": ">50", "Cd": "5"}, model)).cells
    assert (typed.high[0, 0], typed.low[0, 1]) == (4.48, 50)


def test_a_code_is_marked_unless_the_model_will_call_it_unlike_any_class():
    dataset, text = freeze(read_table(rocks()).table), "Fe,Zn\n-999,19\n5,5000\n5,19\n"
    careful, bare = (train(dataset, Request("fuzzy", {"confidence": level})).fitted for level in (0.9, 0))
    assert digest(read_samples(text, bare)) == "3 × Fe!, Zn | -"
    reading = read_samples(text, careful)
    assert careful.predict(freeze(reading.table).cells).unlike.tolist() == [True, True, False]
    assert "-999" in reading.notes[0]


def test_errors_are_brought_to_the_multiple_of_training(model_of):
    model = model_of(sheet(("Fe", FE), ("Fe 2SD", SMALL), ("class", ROCK)))
    assert triangle(read_samples("Fe,Fe SD\n5,0.25\n", model).table, "Fe", 1) == (4.5, 5, 5.5)


def test_flags_count_only_where_they_are_given(model_of):
    model = model_of(path_of("qualifier-column.csv"))
    assert triangle(read_samples("Fe,Cd,Cd_flag\n5,0.2,<\n", model).table, "Cd", 1) == (0, 0.1, 0.2)
    assert triangle(read_samples("Fe,Cd\n5,0.2\n", model).table, "Cd", 1) == (0.2, 0.2, 0.2)


def test_an_unseen_category_is_a_blank_that_needs_no_choice(model_of, tmp_path):
    text = rocks(("smoker", ["TRUE", "FALSE"] * 6), ("site", [3, 7, 9] * 4))
    uses = {"smoker": Use.parse("smoker", "feature"), "site": Use.parse("site", "category")}
    model = model_of(text, uses=uses)
    assert [source.categories for source in model.sources[2:]] == [("FALSE", "TRUE"), ("3", "7", "9")]
    reading = read_samples("site,smoker,Fe,Zn\n9,yes,5,19\n4,,7,13\n", model)
    cells = freeze(reading.table).cells
    np.testing.assert_array_equal(cells.mode[:, 2:], [[1, 2], [np.nan, np.nan]])
    assert "not seen" in reading.notes[0]
    assert [model.classes[code] for code in model.predict(cells).lean] == ["basalt", "granite"]
    np.testing.assert_array_equal(freeze(for_model(reading.table, model)).cells.mode, cells.mode)
    typed = typed_sample({"Fe": "5", "Zn": "19", "smoker": "no", "site": "7"}, model)
    assert freeze(typed).cells.mode.tolist() == [[5, 19, 0, 1]]

    write_table(tmp_path / "t.csv", table := read_table(text, ReadOptions(uses=uses)).table)
    for again in (read_table(tmp_path / "t.csv"), read_samples(tmp_path / "t.csv", model)):
        np.testing.assert_array_equal(freeze(again.table).cells.mode, freeze(table).cells.mode)


@pytest.mark.parametrize("text", ["id,x_rep1,x_rep2\nN1,5,5.5\nN2,7,\n", "id,x\nN1,5\nN1,5.5\nN2,7\n"])
def test_readings_in_columns_or_rows_make_specimens(model_of, text):
    model = model_of(sheet(("id", NAMES), ("x_rep1", FE), ("x_rep2", np.add(FE, SMALL)), ("class", ROCK)))
    samples = freeze(read_samples(text, model).table)
    assert (samples.cells.mode[:, 0].tolist(), samples.specimens.tolist()) == ([5, 5.5, 7], [0, 0, 1])


def test_without_specimens_in_training_each_row_keeps_its_verdict(model_of):
    table = read_samples("id,Fe,Zn\nA,5,19\nA,5,19.1\nB,7,13\nB,7,13.1\n", model_of(rocks())).table
    assert table.text_column(Role.SPECIMEN) is None


def test_only_a_question_about_the_models_columns_stops_new_samples(model_of):
    model = model_of(rocks())
    others = (("Cu", ["Spur"] * 4 + FE[:8]), ("serial", [7 * row * row for row in range(1, 13)]))
    assert digest(read_samples(sheet(("Fe", FE), ("Zn", ZN), *others), model)).startswith("12 × Fe, Zn | -")
    with pytest.raises(QuestionError, match="Spur"):
        read_samples(sheet(("Fe", ["Spur"] * 4 + FE[:8]), ("Zn", ZN)), model)


def test_a_bare_error_column_is_never_taken_from_another_feature(model_of):
    model = model_of(sheet(("Fe", FE), ("SD", SMALL), ("Zn", ZN), ("class", ROCK)))
    with pytest.raises(InputError, match="“SD”"):
        read_samples("Zn,SD,Fe\n19,0.7,5\n", model)
