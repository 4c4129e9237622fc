"""LibreOffice recomputes the calculator and the pasted formula, and the classifier is what they must match."""

import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from engine.analysis.calculator import calculator, has_calculator
from engine.analysis.explain import outside_range
from engine.analysis.sheets.boundary import equation, hyperplane_sheet
from engine.analysis.sheets.formulas import latex_equation, spreadsheet_formula
from engine.core.boundaries import Plane
from engine.core.errors import InputError
from engine.core.limits import MAX_CLASSES
from engine.core.results import Request
from engine.core.sources import FeatureSource
from engine.core.triangles import Triangles
from engine.core.voting import PairRule
from engine.core.workbook import LONGEST_FORMULA, Formula
from engine.files.workbook_export import write_workbook
from engine.models.training import train
from engine.preparation.registry import CELL_STEPS, ROW_STEPS
from tests.data import blobs, fit

FIRST_ROW, FIRST_INPUT, SAMPLES = 5, 7, 30
HOSTILE = ("=1+1", "@SUM(A1)", '"), 1)&{row}', "<r><t>x</t></r>")
CATEGORIES = ("=2+2", "a*", "ab", "007", 'say "1.5", x' + "y" * 300)


def skewed(classes, **more):
    dataset = blobs(30 * classes, 4, classes, **more)
    return replace(dataset, cells=dataset.cells.map(np.exp))


def spectra():
    """Falling along its axis, with a feature that is no part of it in the middle."""
    names = [str(2000 - 4 * point - point**2 / 10) for point in range(30)]
    names[12] = "mass"
    return replace(blobs(60, 30, 3, apart=4), features=tuple(names))


def with_category(categories, features=HOSTILE, classes=HOSTILE):
    dataset = skewed(4)
    values = dataset.cells.mode.copy()
    values[:, 1] = (dataset.labels + np.arange(len(dataset)) % 3) % len(categories)
    sources = (FeatureSource(), FeatureSource(categories=categories), FeatureSource(), FeatureSource())
    return replace(
        dataset, cells=Triangles.crisp(values), sources=sources, features=features, classes=classes
    )


def with_wild_value():
    dataset = blobs(80, 3)
    values = dataset.cells.mode.round(5) + np.array([0, 0, 1e9])
    values[0, 0] = 500
    return replace(dataset, cells=Triangles.crisp(values))


def with_tied_votes(classifier):
    """Planes at random, so that votes often go round in a circle."""
    random = np.random.default_rng(1)
    rules = [replace(rule, boundary=Plane(random.normal(size=4), 0.0)) for rule in classifier.fitted_rules]
    return replace(classifier, fitted_rules=tuple(rules))


CASES = {
    "two": (blobs(), {}, {}),
    "two with costs": (blobs(), {}, {"a": 8}),
    "four": (blobs(120, 4, 4), {}, {}),
    "four with costs and logs": (skewed(4), {"transform": "log"}, {"b": 20, "c": 0.5}),
    "tied votes": (blobs(120, 4, 4), {}, {}),
    "no chances": (blobs(60, 3, 3), {"confidence": 0}, {}),
    "noise": (blobs(40, 3, apart=1e-3, seed=3), {}, {}),
    "log-ratios": (skewed(3), {"transform": "logratio"}, {}),
    "decorrelated": (skewed(3), {"transform": "log", "decorrelate": "on"}, {}),
    "robust": (with_wild_value(), {"scale": "robust"}, {}),
    "spread": (skewed(2, width=0.2), {"transform": "log", "spread": "on"}, {}),
    "snv": (spectra(), {"transform": "snv"}, {}),
    "derivative": (spectra(), {"transform": "snv_derivative2", "window": 7, "spectrum_to": 1990}, {}),
    "smooth": (spectra(), {"transform": "smooth"}, {}),
    "hostile": (with_category(CATEGORIES), {"transform": "log"}, {}),
    "category": (with_category(("x, 1.5", 'a"b', "7")), {"transform": "log"}, {HOSTILE[0]: 3}),
}
ONE_CELL = ("two with costs", "four with costs and logs", "log-ratios", "category")


def new_samples(dataset):
    """Like the training rows, with some far outside them and one at 0."""
    cells = dataset.cells[:SAMPLES]
    factors = np.random.default_rng(0).uniform(0.7, 1.3, cells.shape)
    factors[0], factors[1, 0], factors[2, 0] = 1, 1e4, 0
    factors[:, [bool(source.categories) for source in dataset.sources]] = 1
    factors[:, cells.mode.min(axis=0) > 1e8] = 1
    return cells.map(lambda part: part * factors)


def typed(classifier, cells, row):
    values = cells.mode[row].tolist()
    for place, source in enumerate(classifier.sources):
        if source.categories:
            values[place] = source.categories[int(values[place])]
    if classifier.settings["spread"] == "on":
        values += np.column_stack([cells.low[row], cells.high[row]]).ravel().tolist()
    return values


def put(sheet, row, values, first=FIRST_INPUT):
    for column, value in enumerate(values, start=first):
        cell = sheet.cell(row, column)
        cell.value = value
        if isinstance(value, str):
            cell.data_type = "s"


def fill(path, classifier, cells, with_formula):
    book = openpyxl.load_workbook(path)
    for row in range(SAMPLES):
        put(book["Samples"], FIRST_ROW + row, typed(classifier, cells, row))
    good = typed(classifier, cells, 0)
    spoilt = [
        [*good[:2], None, *good[3:]],
        ["n.d.", *good[1:]],
        [good[0], "a?", *good[2:]],
        [*good[:-1], None],
    ]
    for row, values in enumerate(spoilt, start=FIRST_ROW + SAMPLES):
        put(book["Samples"], row, values)
    for name, values in (
        (("Good", typed(classifier, cells, 2)), ("Spoilt", spoilt[2])) if with_formula else ()
    ):
        put(book.create_sheet(name), 2, values, first=1)
        book[name]["A1"] = spreadsheet_formula(classifier, len(classifier.rules) - 1).text
    book.save(path)


@pytest.fixture(scope="module")
def models():
    found = {
        name: train(dataset, Request("fuzzy", {"kernel": "linear", **settings}, costs=costs)).classifier
        for name, (dataset, settings, costs) in CASES.items()
    }
    return found | {"tied votes": with_tied_votes(found["tied votes"])}


@pytest.fixture(scope="module")
def recomputed(models, tmp_path_factory):
    office = shutil.which("soffice")
    if office is None:
        pytest.skip("LibreOffice is not installed")
    folder = tmp_path_factory.mktemp("calculators")
    for name, classifier in models.items():
        write_workbook(folder / f"{name}.xlsx", calculator(classifier))
        fill(folder / f"{name}.xlsx", classifier, new_samples(CASES[name][0]), name in ONE_CELL)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [office, profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "out"]
    subprocess.run([*command, *folder.glob("*.xlsx")], check=True, capture_output=True, timeout=300)
    return {name: openpyxl.load_workbook(folder / "out" / f"{name}.xlsx", data_only=True) for name in models}


def answers(book, first, count):
    """The columns lean, chance, score, outside and note."""
    rows = book["Samples"].iter_rows(first, first + count - 1, 2, 6, values_only=True)
    return [["" if cell is None else cell for cell in column] for column in zip(*rows, strict=True)]


@pytest.mark.parametrize("name", CASES)
def test_the_calculator_agrees_with_the_classifier(name, models, recomputed):
    classifier, cells = models[name], new_samples(CASES[name][0])
    leans, chances, scores, outside, notes = answers(recomputed[name], FIRST_ROW, SAMPLES)
    values, prediction = classifier.values(cells), classifier.predict(cells)
    pairs = [
        row[1 : SAMPLES + 1]
        for row in recomputed[name]["Working"].values
        if re.match("score: ", row[0] or "")
    ]
    np.testing.assert_allclose(np.array(pairs).T, values, rtol=1e-12, atol=1e-9)
    worst = classifier.ballot.worst_scores(values)[np.arange(SAMPLES), prediction.lean]
    np.testing.assert_allclose(scores, values[:, 0] if len(pairs) == 1 else worst, rtol=1e-12, atol=1e-9)
    assert leans == [classifier.classes[code] for code in prediction.lean]
    assert outside == outside_range(classifier, cells).tolist()
    assert any(outside)
    assert not any(notes)
    # The app allows for unusually wide error bars, which the calculator leaves to it.
    estimator = classifier.recipe.estimator
    usual = ~estimator.excess(classifier.recipe.measure(cells), estimator.draw_above).any(axis=1)
    assert usual.sum() > SAMPLES / 2
    chances = np.array([np.nan if chance == "" else chance for chance in chances])
    np.testing.assert_allclose(chances[usual], prediction.chance[usual], rtol=0, atol=1e-9)


def test_the_cases_reach_what_they_are_there_for(models):
    tied, cells = models["tied votes"], new_samples(CASES["tied votes"][0])
    votes = np.round(tied.predict(cells).ranks)
    assert (votes.argmax(axis=1) != tied.lean(cells)).any()
    costed = models["four with costs and logs"].predict(new_samples(CASES["four with costs and logs"][0]))
    assert (costed.chances.argmax(axis=1) != costed.lean).any()
    assert models["two"].calibration.caps.max() < 0.999
    assert not models["noise"].calibration.is_informative
    assert models["robust"].recipe.terms.names[0].startswith("clip")


@pytest.mark.parametrize("name", CASES)
def test_an_incomplete_sample_has_no_result_and_says_why(name, models, recomputed):
    features = models[name].features
    *results, notes = answers(recomputed[name], FIRST_ROW + SAMPLES, 5)
    assert {cell for column in results for cell in column} == {""}
    for note, feature in zip(notes, (2, 0, 1, -1), strict=False):
        assert note.startswith(f"“{features[feature]}” needs a ")
    assert notes[4] == ""


@pytest.mark.parametrize("name", ONE_CELL)
def test_the_pasted_formula_takes_raw_values(name, models, recomputed):
    score = models[name].values(new_samples(CASES[name][0]))[2, -1]
    assert recomputed[name]["Good"]["A1"].value == pytest.approx(score, abs=1e-9)
    assert recomputed[name]["Spoilt"]["A1"].value in ("#N/A", "#VALUE!")


def test_no_name_gets_into_a_formula(models, tmp_path):
    write_workbook(tmp_path / "c.xlsx", calculator(models["hostile"]))
    cells = [cell for sheet in openpyxl.load_workbook(tmp_path / "c.xlsx") for row in sheet for cell in row]
    formulas = " ".join(cell.value for cell in cells if cell.data_type == "f")
    assert {*HOSTILE, *CATEGORIES} <= {cell.value for cell in cells if cell.data_type == "s"}
    assert not any(name in formulas for name in (*HOSTILE, "2+2", "yyy"))


def test_the_most_classes_keep_within_excels_limits(models):
    plane, names = Plane(np.ones(3), 0.0), tuple(map(str, range(MAX_CLASSES)))
    rules = tuple(PairRule(a, b, plane, (-1, 1)) for a in range(len(names)) for b in range(a))
    pages = calculator(replace(models["no chances"], classes=names, fitted_rules=rules))
    lines = [line for page in pages for line in page.lines]
    assert max(map(len, lines)) <= 16_384
    assert (
        max(len(cell.text) for line in lines for cell in line if isinstance(cell, Formula)) < LONGEST_FORMULA
    )


def test_a_curve_has_no_calculator():
    curve = fit(blobs(), "fuzzy", kernel="rbf").classifier
    assert not has_calculator(curve)
    with pytest.raises(InputError, match="straight"):
        calculator(curve)


@pytest.mark.parametrize("name", ["snv", "spread", "hostile"])
def test_what_one_cell_cannot_do_is_left_to_the_calculator(name, models):
    with pytest.raises(InputError, match="Export the calculator"):
        spreadsheet_formula(models[name], 0)


def test_a_decimal_comma_leaves_quoted_text_alone(models):
    formula = spreadsheet_formula(models["category"], 0, ",").text
    assert 'EXACT(B2;"x, 1.5")' in formula
    assert "." not in formula.replace("x, 1.5", "")


def test_plain_formulas():
    classifier = fit(
        replace(blobs(features=27), features=("a_b%", *"x" * 25, "\\c")), "fuzzy", scale="none"
    ).fitted
    rule = replace(classifier.fitted_rules[0], boundary=Plane(np.array([-1.5, *[0] * 25, 2e-7]), -3.0))
    classifier = replace(classifier, fitted_rules=(rule,))
    assert spreadsheet_formula(classifier, 0).text == "=-1.5*A2+2E-07*AA2-3.0"
    assert (
        latex_equation(classifier, 0).text
        == r"f(x) = -1.5\,\text{a\_b\%} + 2 \times 10^{-7}\,\text{\textbackslash{}c} - 3"
    )


def test_equations_come_with_their_terms_and_costs(models):
    classifier = models["category"]
    said = " ".join(hyperplane_sheet(classifier)["equation"])
    for text in (said, latex_equation(classifier, 0).text):
        assert "raised to at least" in text
        assert "“=1+1” 3, and 1 for any other class" in text
    assert "·[@SUM(A1) = 7]" in equation(classifier, 0, typeset=True)
    assert "*snv(2000.0) " in equation(models["snv"], 0)
    wide = fit(blobs(width=0.3), "fuzzy", estimate="all").fitted
    assert "wider than the training median" in hyperplane_sheet(wide)["equation"][-1]


def test_every_preparation_step_is_tried(models):
    tried = {step.stored().kind for classifier in models.values() for step in classifier.recipe.steps}
    assert tried == {preparation.kind for preparation in (*CELL_STEPS, *ROW_STEPS)}
