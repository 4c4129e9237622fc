import csv
import io
import json
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from engine.analysis.sheets.boundary import hyperplane_sheet
from engine.analysis.sheets.rows import membership_sheet
from engine.core.errors import InputError
from engine.files.export import clipboard_text, write_sheet
from engine.files.model_file import load_model, save_model
from tests.data import blobs, fit

NASTY = ["=1+1", "@x", "<b>", "+A1", "-2+3", "\t=1", "<r><t>x</t></r>"]


@pytest.fixture
def result():
    dataset = blobs(7, 2, apart=6, width=0.2)
    return fit(
        replace(dataset, ids=np.array(NASTY, dtype=object), classes=("=1+1", "<b>"), features=("@x", "<i>")),
        "fuzzy",
        kernel="rbf",
    )


def test_text_stays_text_in_csv_and_on_the_clipboard(result, tmp_path):
    for sheet in (membership_sheet(result, 0), hyperplane_sheet(result.classifier)):
        write_sheet(tmp_path / "t.csv", sheet)
        for text, separator in (
            ((tmp_path / "t.csv").read_text("utf-8-sig"), ","),
            (clipboard_text(sheet), "\t"),
        ):
            cells = [cell for line in csv.reader(io.StringIO(text), delimiter=separator) for cell in line]
            assert "'=1+1" in cells
            for cell in cells:
                assert not cell.startswith(tuple("=+-@\t")) or float(cell) <= 0


def test_text_stays_text_in_xlsx_and_json(result, tmp_path):
    sheet = membership_sheet(result, 0)
    write_sheet(tmp_path / "t.xlsx", sheet)
    write_sheet(tmp_path / "t.json", sheet)
    columns = {
        column[0].value: column[1:] for column in openpyxl.load_workbook(tmp_path / "t.xlsx").active.columns
    }
    assert [(cell.value, cell.data_type) for cell in columns["ID"]] == [(text, "s") for text in NASTY]
    assert [cell.value for cell in columns["score"]] == sheet["score"].tolist()
    assert [line["ID"] for line in json.loads((tmp_path / "t.json").read_text("utf-8"))] == NASTY


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda model: model.update(version=99), "newer Penumbra"),
        (lambda model: model["pairs"].clear(), "damaged"),
        (lambda model: model["pairs"][0]["vectors"].pop(), "damaged"),
        (lambda model: model["pairs"][0].update(b=None), "damaged"),
        (lambda model: model.pop("settings"), "damaged"),
    ],
)
def test_a_changed_model_file_is_refused(result, tmp_path, change, cause):
    path = tmp_path / "model.json"
    save_model(path, result.classifier)
    np.testing.assert_array_equal(
        load_model(path).scores(result.cells).low, result.classifier.scores(result.cells).low
    )
    model = json.loads(path.read_text("utf-8"))
    change(model)
    path.write_text(json.dumps(model))
    with pytest.raises(InputError, match=cause):
        load_model(path)
