import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine import cli
from resources import FOLDER
from tests.data import blobs, write_csv

MAIN = Path(__file__).parents[2] / "main.py"
IRIS = FOLDER / "iris24.csv"


def unevenly_scaled(**options):
    dataset = blobs(width=0.5, **options)
    return replace(dataset, cells=dataset.cells.map(lambda part: part * (1000, 1, 0.001) + (5000, -3, 0)))


def exact(path):
    return pd.read_csv(path, keep_default_na=False, na_values=[""])


def test_commands_load_no_qt_and_leave_no_stray_file(tmp_path):
    command = [
        sys.executable,
        "-X",
        "importtime",
        MAIN,
        "fit",
        IRIS,
        "--set",
        "objective=soft",
        "--set",
        "scale=none",
        "--json",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["objective"] == pytest.approx(-1.193809, abs=1e-5)
    assert "pyswarms" in done.stderr
    assert "PySide6" not in done.stderr
    assert not list(tmp_path.iterdir())


def test_the_documented_keys(run):
    inspected = run("inspect", IRIS)
    assert (inspected["rows"], inspected["classes"], inspected["class_column"], inspected["problems"]) == (
        24,
        {"1": 12, "-1": 12},
        "class",
        [],
    )
    assert inspected["features"] == inspected["uncertain_features"] == ["sepal_length", "sepal_width"]
    fitted = run(
        "fit", IRIS, "--model", "uncertain", "--set", "alpha=0.3", "--set", "scale=none", "--positive=-1"
    )
    assert [*fitted["w"], fitted["b"]] == pytest.approx([0.844236, -2.208183, 2.304552], abs=1e-5)
    assert (fitted["status"], fitted["support_vectors"], fitted["seconds"] > 0) == (
        "ok",
        {"1": 5, "-1": 5},
        True,
    )
    refused = run("fit", IRIS, "--set", "objective=hard", status=1)
    assert (refused["status"], round(refused["max_alpha"], 4)) == ("infeasible", 0.4752)
    front = run("front", IRIS)
    assert (set(front["points"][0]), front["gap"] < 0.0011) == (
        {"w2", "norm_squared", "error", "support_vectors"},
        True,
    )
    evaluated = run("evaluate", IRIS, "--model", "fuzzy")
    for prefix in ("", "baseline_"):
        assert (
            evaluated[prefix + "decided_right"]
            <= evaluated[prefix + "accuracy"]
            <= 1 - evaluated[prefix + "decided_wrong"]
        )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fit", "nowhere.csv"], "cannot be opened"),
        (["fit", IRIS, "--model", "forest"], "no model “forest”"),
        (["fit", IRIS, "--set", "C=0"], "C must be"),
        (["fit", IRIS, "--set", "colour=red"], "no setting “colour”"),
        (["fit", IRIS, "--set", "C"], "NAME=VALUE"),
        (["fit", IRIS, "--model", "auto", "--set", "alpha=0.3"], "no setting “alpha”"),
        (["fit", IRIS, "--model", "fuzzy", "--set", "model=uncertain"], "disagree"),
        (["fit", IRIS, "--cost", "7=2"], "no class “7”"),
        (["fit", IRIS, "--cost", "1=0"], "above 0"),
        (["fit", IRIS, "--positive", "7"], "no class “7”"),
        (["fit", IRIS, "--class-column", "kind"], "no column “kind”"),
        (["fit", IRIS, "--out", IRIS / "folder"], "cannot be made"),
        (["inspect", IRIS, "--encoding", "runes"], "no encoding"),
        (["inspect", IRIS, "--role", "sepal_length_low=error:y"], "It needs a value"),
        (["front", IRIS, "--range", "5", "1"], "must rise"),
        (["predict", IRIS, IRIS], "not a Penumbra model"),
    ],
)
def test_bad_input_gets_one_clear_line(run, arguments, cause):
    error = run(*arguments, status=2)
    assert cause in error
    assert error.count("\n") == 1


@pytest.mark.parametrize("model", ["uncertain", "fuzzy", "biobjective"])
def test_scores_follow_from_the_exported_hyperplane_and_the_raw_file(run, tmp_path, model):
    source = write_csv(tmp_path / "raw.csv", unevenly_scaled())
    run("fit", source, "--model", model, "--out", tmp_path / "out")
    raw, plane, table = (
        exact(source),
        exact(tmp_path / "out/hyperplane.csv"),
        exact(tmp_path / "out/memberships.csv"),
    )
    weights = dict(zip(plane.term, plane.coefficient, strict=True))
    b = weights.pop("(intercept)")
    for column, (up, down) in {
        "score": ("mode", "mode"),
        "score low": ("low", "high"),
        "score high": ("high", "low"),
    }.items():
        scores = b + sum(w * raw[f"{name}_{up if w > 0 else down}"] for name, w in weights.items())
        np.testing.assert_allclose(table[column], scores, rtol=0, atol=1e-9)
    assert (
        table["leans to"] == np.where(table.score > 0, plane["positive class"][0], plane["negative class"][0])
    ).all()


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_scores_follow_from_a_kernel_export(run, tmp_path, kernel):
    source = write_csv(tmp_path / "raw.csv", unevenly_scaled(classes=3))
    run(
        "fit",
        source,
        "--model",
        "fuzzy",
        "--set",
        f"kernel={kernel}",
        "--set",
        "gamma=0.4",
        "--out",
        tmp_path,
    )
    raw, table, names = exact(source), exact(tmp_path / "memberships.csv"), ["x1", "x2", "x3"]
    x = raw[[f"{name}_mode" for name in names]].to_numpy()
    for (positive, negative), lines in exact(tmp_path / "hyperplane.csv").groupby(
        ["positive class", "negative class"]
    ):
        part = dict(list(lines.groupby("term")))
        z = (x - part["centre"][names].to_numpy()) * part["factor"][names].to_numpy()
        v = part["support vector"][names].to_numpy()
        values = (
            np.exp(-0.4 * ((z[:, None] - v) ** 2).sum(axis=2))
            if kernel == "rbf"
            else (0.4 * z @ v.T + 1) ** 3
        )
        scores = values @ part["support vector"].coefficient + part["(intercept)"].coefficient.item()
        own = table[table.pair == f"{positive} vs {negative}"]
        assert "0.4*" in part["(intercept)"].equation.item()
        np.testing.assert_allclose(own.score, scores[own.row - 1], rtol=0, atol=1e-9)


@pytest.mark.parametrize("options", [["--model", "uncertain"], ["--model", "fuzzy", "--set", "kernel=rbf"]])
@pytest.mark.parametrize("classes", [2, 3])
def test_a_saved_model_predicts_the_same_whatever_the_column_order(run, tmp_path, options, classes):
    dataset = unevenly_scaled(classes=classes)
    # A training row's chance is held out, so only verdicts by belief must be the same.
    run("fit", write_csv(tmp_path / "raw.csv", dataset), *options, "--set=confidence=0", "--out", tmp_path)
    run(
        "predict",
        tmp_path / "model.json",
        write_csv(tmp_path / "new.csv", dataset, (2, 0, 1), label=False),
        "--out",
        tmp_path / "p.csv",
    )
    trained, predicted = (
        exact(tmp_path / "memberships.csv").drop_duplicates("row").sort_values("row"),
        exact(tmp_path / "p.csv"),
    )
    assert (predicted["class"].tolist(), predicted.verdict.tolist()) == (
        trained["leans to"].tolist(),
        trained.verdict.tolist(),
    )
    np.testing.assert_allclose(predicted[["belief", "degree"]], trained[["belief", "degree"]], atol=1e-12)
    assert "x2_mode" in run(
        "predict", tmp_path / "model.json", write_csv(tmp_path / "short.csv", dataset, (2, 0)), status=2
    )


def test_new_samples_are_read_as_the_training_file_was(run, tmp_path):
    (tmp_path / "t.csv").write_text("x,x_err,y,class\n1,0.1,5,a\n2,0.1,6,a\n8,0.1,5,b\n9,0.1,6.5,b\n")
    options = ("--model", "fuzzy", "--set", "confidence=0", "--k", "2", "--tolerance", "y=10%")
    run("fit", tmp_path / "t.csv", *options, "--out", tmp_path)
    w = exact(tmp_path / "hyperplane.csv").coefficient

    def predict(text, *options, status=0):
        (tmp_path / "n.csv").write_text(text)
        answer = run(
            "predict",
            tmp_path / "model.json",
            tmp_path / "n.csv",
            "--out",
            tmp_path / "p.csv",
            *options,
            status=status,
        )
        return answer if status else exact(tmp_path / "p.csv")

    for text in ("Y;X_ERR;X\n5;1,5;4\n", "y,x\n5,4 ± 1.5\n", "y,x_min,x_max\n5,1,7\n"):
        line = predict(text)
        assert (line["score high"] - line.score).item() == pytest.approx(3 * abs(w[0]) + 0.5 * abs(w[1]))
    assert "“x_err”" in predict("x,y\n4,5\n", status=2)
    holed = "x,x_err,y\n1,0.1,5\n,,5\n90,0.1,5\n"
    assert "--missing" in predict(holed, status=2)
    lines = predict(holed, "--missing", "drop")
    assert (lines.verdict.tolist(), lines["outside training range"].fillna("").tolist()) == (
        ["a", "undecided", "b"],
        ["", "", "x"],
    )
    assert predict("x,x_err,y\n,,5\n", "--missing", "drop").verdict.tolist() == ["undecided"]
    assert "input file" in run("front", tmp_path / "t.csv", "--out", tmp_path / "t.csv", status=2)
    assert "input file" in run(
        "predict", tmp_path / "model.json", tmp_path / "t.csv", "--out", tmp_path / "t.csv", status=2
    )


@pytest.mark.parametrize(
    ("training", "options", "first", "second"),
    [
        ("x,SD,z,SD,class", [], "x,SD,z,SD\n2,0.1,3,9\n", "z,SD,x,SD\n3,9,2,0.1\n"),
        (
            "x,x_sd,z,w,class",
            ["--role", "x_sd=feature"],
            "x,x_sd,z,w\n2,9,3,1\n",
            "x_sd,w,z,x\n9,1,3,2 ± 0\n",
        ),
        ("Co,CO,z,w,class", [], "Co,CO,z,w\n2,9,3,1\n", "CO,W,Z,Co\n9,1,3,2\n"),
        ("", [], "2,0.1,3,9,A\n", "2,0.1,3,9\n"),
    ],
)
def test_the_same_sample_written_two_ways_gets_one_answer(run, tmp_path, training, options, first, second):
    (tmp_path / "t.csv").write_text(
        training + "\n1,0.1,5,0.2,A\n2,0.3,3,0.2,A\n7,0.1,4,0.2,B\n8,0.1,6,0.4,B\n"
    )
    run("fit", tmp_path / "t.csv", "--model", "fuzzy", "--out", tmp_path, *options)
    lines = []
    for text in (first, second):
        (tmp_path / "n.csv").write_text(text)
        run("predict", tmp_path / "model.json", tmp_path / "n.csv", "--out", tmp_path / "p.csv")
        lines.append(exact(tmp_path / "p.csv")[["score", "belief"]].to_numpy().tolist())
    assert lines[0] == lines[1]
    assert (lines[0][0][1] == 1) == ("SD" not in training)
    assert run("evaluate", tmp_path / "t.csv", "--test", tmp_path / "t.csv", *options)["accuracy"] == 1


def test_automatic_is_the_default_and_its_choice_can_be_repeated(run, tmp_path):
    source = write_csv(tmp_path / "raw.csv", blobs(width=0.5))
    first = run("fit", source, "--set", "kernel=linear")
    again = run("fit", source, *(f"--set={name}={value}" for name, value in first["chosen"].items()))
    assert (again["chosen"], again["model"], again["class_column"]) == (None, first["model"], "class")
    assert [*again["w"], again["b"]] == pytest.approx([*first["w"], first["b"]])
    assert run("fit", IRIS, "--set", "w2=0.4")["model"] == "biobjective"


def test_a_cost_acts_the_same_in_training_and_on_a_saved_model(run, tmp_path):
    source = write_csv(tmp_path / "raw.csv", blobs(200, apart=1.5))

    def leans(when_fitting, when_predicting):
        run("fit", source, "--model", "fuzzy", "--out", tmp_path, *when_fitting)
        run("predict", tmp_path / "model.json", source, "--out", tmp_path / "p.csv", *when_predicting)
        return exact(tmp_path / "p.csv")["class"].tolist()

    plain = leans([], [])
    cost = ["--cost", f"{plain[0]}=10"]
    assert leans(cost, []) == leans([], cost)
    assert leans([], cost).count(plain[0]) > plain.count(plain[0])


def test_a_project_predicts_with_its_model(run, tmp_path):
    new = tmp_path / "new.csv"
    new.write_text(IRIS.read_text().replace("sepal_", "sepal "))
    stored = Path(__file__).parent / "stored" / "version-1"
    by_project, by_model = (
        run("predict", stored / name, new) for name in ("flowers.penumbra", "flowers.json")
    )
    assert by_project == by_model
    assert by_project["decided"] > 0


def test_fit_writes_all_of_its_files_or_none(run, tmp_path):
    run("fit", IRIS, "--model", "fuzzy", "--out", tmp_path)
    assert exact(tmp_path / "importance.csv").feature[0] == "sepal_width"
    (tmp_path / "importance.csv").unlink()
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    (tmp_path / "importance.csv").mkdir()
    assert "importance.csv" in run("fit", IRIS, "--model", "uncertain", "--out", tmp_path, status=2)
    assert {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()} == before


def test_a_curve_leaves_no_calculator_of_an_earlier_plane(run, tmp_path):
    for kernel in ("linear", "rbf"):
        run("fit", IRIS, "--model", "fuzzy", "--set", f"kernel={kernel}", "--out", tmp_path)
        assert (tmp_path / "calculator.xlsx").exists() == (kernel == "linear")


def test_a_class_named_undecided_is_counted_apart(run, tmp_path):
    (tmp_path / "t.csv").write_text("x,class\n1,undecided\n2.5,undecided\n7.5,sure\n9,sure\n")
    (tmp_path / "n.csv").write_text("x\n1\n2\n5 ± 3\n", "utf-8")
    settings = ("--set=confidence=0", "--set=verdict_alpha=0.8", "--set=membership=none")
    run("fit", tmp_path / "t.csv", "--model", "fuzzy", *settings, "--out", tmp_path)
    verdicts = run("predict", tmp_path / "model.json", tmp_path / "n.csv")["verdicts"]
    assert verdicts == {"undecided": 2, "(undecided)": 1}


def test_people_get_text(capsys):
    for command, words in (
        ("inspect", "24 rows"),
        ("fit", "score = "),
        ("front", "margin width"),
        ("evaluate", "Wrong if decided"),
    ):
        assert cli.run([command, str(IRIS)]) == 0
        text = capsys.readouterr().out
        assert words in text
        assert "“class”" in text
