import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, norm
from sklearn import metrics

from engine import cli
from engine.analysis.intervals import auc_interval, mean_of, proportion
from engine.analysis.metrics import class_measures, flagged, measures, reliability
from engine.analysis.permutation import permutation_test
from engine.analysis.protocol import Material
from engine.analysis.sheets.evaluations import EXPORTS, confusion_sheet
from engine.analysis.validation import Protocol, compare
from engine.core.curves import decided_curve, roc_of
from engine.core.decision import Screening
from engine.core.project import Project
from engine.core.results import Request
from engine.core.suspects import leave_out_suspects
from engine.core.table import Role, TextColumn, clean_table
from engine.files.export import clipboard_text
from engine.files.project_file import load_project, save_project
from tests.data import blobs, fit, write_csv


@pytest.fixture(scope="module")
def three_classes():
    dataset = replace(blobs(240, classes=3, apart=3.5), classes=("a", "undecided", "c"))
    return compare(dataset, [Request("fuzzy", {"membership": "none"})], Protocol(3))[0]


@pytest.mark.parametrize(("hits", "count"), [(30, 30), (0, 30), (1, 1), (7, 19), (555, 569)])
def test_a_share_has_the_exact_binomial_interval(hits, count):
    lines, exact = np.arange(count) < hits, binomtest(hits, count).proportion_ci()
    assert proportion(lines, np.arange(count))[1:] == pytest.approx(exact)
    # Copies of a sample, as readings or as repeats, tell nothing new.
    assert proportion(np.tile(lines, 4), np.tile(np.arange(count), 4))[1:] == pytest.approx(exact, abs=0.01)


def coverage(intervals, truth):
    return np.mean([low <= truth <= high for _, low, high in intervals])


def test_intervals_hold_the_truth_where_whole_families_go_wrong():
    random, families = np.random.default_rng(0), np.repeat(np.arange(20), 10)
    draws = random.random((300, 200)) < random.beta(1.8, 0.2, (300, 20))[:, families]
    assert coverage([proportion(hits, families) for hits in draws], 0.9) > 0.92
    assert coverage([proportion(hits) for hits in draws], 0.9) < 0.8


@pytest.mark.parametrize(("auc", "positives", "negatives"), [(0.98, 15, 15), (0.8, 10, 100)])
def test_the_interval_of_the_auc_holds_the_truth(auc, positives, negatives):
    members = np.arange(positives + negatives) < positives
    draws = np.random.default_rng(0).normal(size=(300, len(members))) + members * 2**0.5 * norm.ppf(auc)
    intervals = [auc_interval(scores, members) for scores in draws]
    assert coverage(intervals, auc) > 0.93
    assert 0 < min(high - low for _, low, high in intervals) < 0.3


def test_the_interval_of_balanced_accuracy_holds_the_truth():
    random, classes = np.random.default_rng(0), ((0.99, 100), (0.8, 8), (0.91, 20))
    intervals = [mean_of([proportion(random.random(size) < p) for p, size in classes]) for _ in range(300)]
    assert coverage(intervals, 0.9) > 0.93
    assert np.mean([high - low for _, low, high in intervals]) < 0.25


def test_the_roc_curve_is_scikit_learns_with_ties():
    random = np.random.default_rng(0)
    members = random.random(80) < 0.3
    scores = (random.normal(size=80) + members).round(1)
    curve = roc_of(scores, members)
    expected = metrics.roc_curve(members, scores, drop_intermediate=False)
    np.testing.assert_allclose([curve.false_positives, curve.sensitivity, curve.scores], expected)
    assert auc_interval(scores, members).value == pytest.approx(metrics.roc_auc_score(members, scores))


def test_the_figures_of_each_class_are_scikit_learns(three_classes):
    labels, prediction, rule = three_classes.labels, three_classes.prediction, three_classes.decision
    decided, areas = prediction.decided(rule), []
    for code in range(3):
        members, leans = labels == code, prediction.lean == code
        expected = {
            "sensitivity": metrics.recall_score(members, leans),
            "specificity": metrics.recall_score(~members, ~leans),
            "positive_predictive_value": metrics.precision_score(members, leans),
            "negative_predictive_value": metrics.precision_score(~members, ~leans),
            "decided": decided[members].mean(),
            "verdicts_right": metrics.precision_score(members[decided], leans[decided]),
        }
        found = class_measures(three_classes, rule, code)
        assert {name: each.value for name, each in found.items()} == pytest.approx(expected)
        areas.append(metrics.roc_auc_score(members, prediction.ranks[:, code]))
    assert measures(three_classes, rule)["auc"].value == pytest.approx(np.mean(areas))


def test_a_class_named_undecided_is_counted_as_any_other(three_classes):
    rule, labels = three_classes.decision, three_classes.labels
    sheet, decided = confusion_sheet(three_classes, rule), three_classes.prediction.decided(rule)
    expected = metrics.confusion_matrix(labels[decided], three_classes.prediction.lean[decided])
    np.testing.assert_array_equal(sheet["undecided"], expected[:, 1])
    np.testing.assert_array_equal(sheet["(undecided)"], np.bincount(labels[~decided]))
    assert np.sum(EXPORTS["Held-out predictions"]([three_classes], rule)["decided"] == "yes") == decided.sum()


def test_exports_hold_numbers(three_classes):
    for title in ("Evaluation", "Evaluation by class"):
        sheet = EXPORTS[title]([three_classes], three_classes.decision)
        assert ((sheet["95% low"] <= sheet["value"]) & (sheet["value"] <= sheet["95% high"])).all()


def test_the_decided_curve_passes_through_each_confidence(three_classes):
    shares, right = decided_curve(three_classes, three_classes.decision)
    for confidence in (0.6, 0.9):
        decided = three_classes.prediction.decided(replace(three_classes.decision, confidence=confidence))
        assert right[np.isclose(shares, decided.mean())] == pytest.approx(
            [three_classes.right[decided].mean()]
        )


def test_reliability_compares_each_band_of_chances_with_its_record(three_classes):
    chances = three_classes.prediction.chances
    frame = pd.DataFrame(
        {"chance": chances.max(axis=1), "right": chances.argmax(axis=1) == three_classes.labels}
    )
    edges = [0, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 2]
    expected = frame.groupby(pd.cut(frame["chance"], edges, right=False), observed=True).mean()
    found = reliability(three_classes)
    np.testing.assert_allclose(np.column_stack([found.chance, found.right]), expected)


@pytest.mark.parametrize("screening", [Screening(False, 0.3), Screening(True, 0.2)])
def test_screening_is_counted_as_the_model_flags(screening):
    seen, unseen = blobs(60), blobs(140).take(np.arange(60, 140))
    ours, baseline = compare(seen, [Request("biobjective")], Protocol(test=unseen))
    model, rule = fit(seen, "biobjective").fitted, replace(ours.decision, screening=screening)
    expected = model.rules[0].flagged(model.values(unseen.cells)[:, 0], screening)
    np.testing.assert_array_equal(flagged(ours, rule), expected)
    sensitivity = metrics.recall_score(unseen.labels, expected, pos_label=1)
    assert measures(ours, rule)["screening_sensitivity"].value == pytest.approx(sensitivity)
    assert "screening_sensitivity" not in measures(baseline, rule)


def test_the_commands_figures_follow_from_its_export(tmp_path, capsys):
    table, out = write_csv(tmp_path / "t.csv", blobs(100, apart=3)), tmp_path / "held.csv"

    def answer(*options):
        assert cli.run(["evaluate", str(table), "--model", "fuzzy", "--folds", "3", "--json", *options]) == 0
        return json.loads(capsys.readouterr().out)

    plain, costed = answer("--permutations", "3"), answer("--cost", "b=20", "--out", str(out))
    lines = pd.read_csv(out)
    right, decided = lines["class"] == lines["leans to"], lines["decided"] == "yes"
    assert (costed["accuracy"], costed["decided_wrong"]) == pytest.approx(
        (right.mean(), (decided & ~right).mean())
    )
    assert costed["intervals"]["accuracy"] == pytest.approx(list(binomtest(right.sum(), 100).proportion_ci()))
    assert costed["sensitivity"] > plain["sensitivity"]
    assert (plain["class_column"], plain["p_value"]) == ("class", 0.25)
    assert {"status", "spread", "tuned", "verdict_alpha", "baseline_auc", "baseline_spread"} <= plain.keys()
    assert cli.run(["evaluate", str(table), "--out", str(table)]) == 2


@pytest.mark.parametrize("protocol", [Protocol(2, repeats=2), Protocol(by_group=True)])
def test_a_saved_evaluation_gives_the_same_exports(tmp_path, protocol):
    """Class c is in two groups, so that only some folds have chances."""
    dataset, sites = blobs(60, classes=3, apart=5), np.arange(60) % 4
    sites[dataset.labels == 2] %= 2
    table = clean_table(dataset.cells, dataset.features, dataset.labels, dataset.classes)
    table = replace(
        table, texts=(TextColumn("site", np.array(list("wxyz"), dtype=object)[sites], Role.GROUP),)
    )
    project = Project(leave_out_suspects(table, np.arange(3)), model="fuzzy")
    material, request = Material.of_table(project.table, None), project.basis.request
    ours, baseline = compare(material, [request], protocol)
    ours = replace(ours, permutation=permutation_test(material, request, Protocol(2), 2))
    save_project(
        tmp_path / "p.penumbra",
        replace(project, evaluations=(ours, baseline), evaluation_basis=project.basis),
    )
    opened = load_project(tmp_path / "p.penumbra").evaluations
    for make in EXPORTS.values():
        assert clipboard_text(make(opened, ours.decision)) == clipboard_text(
            make([ours, baseline], ours.decision)
        )
    if protocol.by_group:
        assert ours.group_names == tuple(dict.fromkeys(table.texts[0].values))
        assert "in 2 of 4 folds" in ours.findings[0].text
        np.testing.assert_array_equal(np.isnan(ours.prediction.chance), sites < 2)
