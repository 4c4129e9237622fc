"""Whole jobs on public files, by clicks alone."""

import numpy as np
import pandas as pd
from scipy.stats import beta


def test_a_missed_cancer_costs_more_and_few_verdicts_are_wrong(user, shared, tmp_path):
    def cancers_called_benign():
        user.menu("Export > Verdicts", tmp_path / "all.csv")
        lines = pd.read_csv(tmp_path / "all.csv")
        return np.count_nonzero((lines["class"] == cancer) & (lines["leans to"] != cancer))

    user.open(shared / "uncertain/wdbc.txt")
    user.click("Run")
    cancer = user.document.positive
    before = cancers_called_benign()
    user.click("Costs")
    user.find(f"Cost of missing {cancer}").setText("10")
    user.click("Apply")
    assert cancers_called_benign() < before

    user.type("At most this % wrong", "2")
    seen = user.result.validation
    decided = seen.decided(user.result.decision)
    wrong = np.count_nonzero(decided & (seen.lean != user.result.held_out.labels))
    assert user.result.decision.confidence != 0.9
    assert beta.ppf(0.95, wrong + 1, decided.sum() - wrong) <= 0.02

    user.tab("Memberships")
    user.click("Export to measure again…", tmp_path / "again.csv")
    again = pd.read_csv(tmp_path / "again.csv")
    assert set(again.reason) == {"too uncertain"}
    assert set(again["weighs most"]) <= set(user.result.dataset.features)


def test_replicates_give_one_verdict_for_each_person(user, shared, tmp_path):
    user.open(shared / "replicates/parkinson_acoustic_long.csv")
    user.click("Run")
    user.tab("Memberships")
    user.click("Export…", tmp_path / "verdicts.csv")
    verdicts = pd.read_csv(tmp_path / "verdicts.csv")
    assert (len(verdicts), verdicts.ID.nunique(), set(verdicts.readings)) == (80, 80, {3})


def test_a_saved_model_classifies_raw_spectra(user, shared, tmp_path):
    spectra = shared / "spectra/olive_oil_ftir.csv"
    user.open(spectra)
    user.click("Run")
    user.menu("Export > Model", tmp_path / "oils.json")
    user.menu("File > New table")
    user.menu("File > Open…", tmp_path / "oils.json")
    user.click("Classify a file…", spectra)
    user.click("Export…", tmp_path / "oils.csv")
    lines = pd.read_csv(tmp_path / "oils.csv")
    assert np.mean(lines["class"] == lines["given class"]) > 0.9
    assert np.mean(lines.decided == "yes") > 0.3


def test_a_sample_from_an_unknown_source_is_unlike_any_class(user, shared, tmp_path):
    head, *lines = (shared / "uncertain/pxrf.csv").read_text("utf-8").splitlines()
    place = head.replace('"', "").split(";").index("NOTE")
    sources = np.array([line.split(";")[place] for line in lines])
    names, counts = np.unique(sources, return_counts=True)
    alien = sources == names[counts.argmin()]
    new = alien | (np.arange(len(lines)) == np.argmax(sources == names[counts.argmax()]))
    for name, rows in (("known.csv", ~new), ("new.csv", new)):
        (tmp_path / name).write_text("\n".join([head, *np.array(lines)[rows]]), "utf-8")
    user.open(tmp_path / "known.csv")
    user.click("Run")
    user.tab("Classify")
    user.click("Classify a file…", tmp_path / "new.csv")
    user.click("Export…", tmp_path / "verdicts.csv")
    verdicts = pd.read_csv(tmp_path / "verdicts.csv")
    np.testing.assert_array_equal(verdicts.reason == "unlike any class", alien[new])
