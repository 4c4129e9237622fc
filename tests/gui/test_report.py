"""The report, read as its reader would: from the page alone, with the source file beside it."""

import hashlib
import html
import re
import shlex
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from engine import cli
from engine.analysis.importance.ranking import feature_importance
from engine.analysis.protocol import Protocol
from engine.analysis.sheets.false_results import false_results_sheet, own_validation
from engine.core import edits
from engine.core.columns import sheet_of
from engine.core.project import Project
from engine.core.report import Listing, Report, Section, listings
from engine.core.sources import Part, Tolerance
from engine.core.table import Role
from engine.files.reading.options import Meaning, ReadOptions, Use
from engine.files.report import render_report
from engine.report import compose_report
from engine.report.commands import command
from engine.report.subject import Subject
from gui.report.pdf import pdf_bytes
from gui.state import evaluating
from tests.data import blobs, fit


def export(user, path):
    user.menu("Export > Report")
    user.click("Export…", path)
    return path.read_text("utf-8")


def code_lines(page):
    return [html.unescape(text) for text in re.findall(r'<p class="code">(.*?)</p>', page)]


def table(page, title):
    rows = re.findall("<tr>(.*?)</tr>", page.split(f">{title}</h")[1].split("</table>")[0])
    head, *lines = (
        [html.unescape(cell) for cell in re.findall("<t[dh].*?>(.*?)</t[dh]>", row)] for row in rows
    )
    return pd.DataFrame(lines, columns=head)


def printed(line, capsys):
    capsys.readouterr()
    assert cli.run(shlex.split(line)[1:]) == 0
    return capsys.readouterr().out


@pytest.fixture
def source(user, tmp_path, monkeypatch):
    """Opened with choices that the reader would not make by itself."""
    monkeypatch.chdir(tmp_path)
    dataset = blobs(60, 4, 3, apart=3)
    frame = pd.DataFrame((dataset.cells.mode + 9).round(2), columns=["Fe", "wet mass", "Zn", "Pb"]).astype(
        object
    )
    frame.loc[7, "Pb"] = "trace"
    frame = frame.assign(u=0.3, site=np.arange(60) % 2, rock=np.array(["-1", "a b", "$(c)"])[dataset.labels])
    path = tmp_path / "my rocks.csv"
    frame.to_csv(path, sep=";", index=False)
    uses = {"u": Use(Role.FEATURE, Part.ERROR, "Zn"), "site": Use.parse("site", "category")}
    options = ReadOptions(class_column="rock", uses=uses, k=2, words={"trace": Meaning.BELOW})
    user.window.opener.open(path, False, options)
    user.settle()
    user.document.change(model="fuzzy", costs={"-1": 2.5})
    user.document.edit("Give a tolerance", with_tolerance)
    return path


def with_tolerance(draft):
    return edits.swap_column(
        draft, draft.features[1], edits.with_tolerance(draft.features[1], Tolerance(2, True))
    )


def assert_same_verdicts(page, folder):
    again = (
        pd.read_csv(folder / "memberships.csv", dtype={"verdict": str})
        .drop_duplicates("row")
        .sort_values("row")
    )
    listed = table(page, "Appendix: all training samples")
    assert listed.row.astype(int).tolist() == again.row.tolist()
    assert listed.verdict.tolist() == again.verdict.tolist()
    np.testing.assert_allclose(listed.chance.astype(float), again.chance, rtol=1e-3)


def test_the_commands_give_the_reports_figures(user, source, tmp_path, capsys):
    user.click("Run")
    evaluating.evaluate(user.document, evaluating.Plan(Protocol(3)))
    user.settle()
    user.document.set_settings({"confidence": 0.8})
    page = export(user, tmp_path / "r.html")
    assert hashlib.sha256(source.read_bytes()).hexdigest() in page
    assert table(page, "Error bars").set_index("features").kind["wet mass"].startswith("ASSUMED")
    fitting, testing = code_lines(page)[:2]
    printed(fitting, capsys)
    assert_same_verdicts(page, tmp_path / "check")
    said = printed(testing, capsys)
    for rates in table(page, "False results").to_numpy():
        assert re.search(" +".join(map(re.escape, rates)), said)


def test_edits_are_listed_and_lead_to_the_same_table(user, source, tmp_path, capsys):
    changes = {
        "Delete": lambda draft: edits.delete_rows(draft, np.array([0, 1])),
        "Relabel": lambda draft: edits.set_labels(draft, np.arange(8, 14), ["a b"]),
    }
    for label, change in changes.items():
        user.document.edit(label, change)
    user.document.edit("Slip", lambda draft: edits.set_used(draft, np.array([5]), False))
    user.document.undo()
    user.document.change(model="auto", settings={"auto": {"kernel": "linear", "C": 1, "transform": "log"}})
    user.click("Run")
    page = export(user, tmp_path / "r.html")
    assert table(page, "Steps")["in force"].tolist() == ["yes", "yes", "yes", "undone", ""]
    assert table(page, "What each step changed").set_index("change").rows["delete rows"] == "1–2"
    _, checksum, fitting = code_lines(page)[:3]
    user.menu("Export > Data table", tmp_path / "table.csv")
    assert hashlib.sha256((tmp_path / "table.csv").read_bytes()).hexdigest() == checksum
    answer = html.unescape(re.search('class="answer">(.*?)<', page)[1])
    assert answer in printed(fitting, capsys)
    assert_same_verdicts(page, tmp_path / "check")


def test_the_sign_off_is_kept_and_a_stale_evaluation_is_not(user, source, tmp_path):
    user.click("Run")
    evaluating.evaluate(user.document, evaluating.Plan(Protocol(2)))
    user.settle()
    user.menu("Export > Report")
    user.find("Analyst").setText("<b>A</b>")
    user.find("Approved by").setText("The approver")
    user.click("Export…", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert all(text in page for text in ("&lt;b&gt;A", "The approver", "<h2>Evaluation"))
    user.document.edit("Delete", lambda draft: edits.delete_rows(draft, np.array([0])))
    assert "made after the training" in export(user, tmp_path / "r.html")
    user.click("Run")
    page = export(user, tmp_path / "r.html")
    assert "&lt;b&gt;A" in page
    assert not any(text in page for text in ("The approver", "<h2>Evaluation", "made after the training"))


def page_of(result):
    project = Project(edits.new_table(), result=result)
    return render_report(compose_report(Subject("<script>", project, feature_importance(result))))


def test_names_stay_text_and_a_class_may_be_called_undecided():
    dataset = replace(blobs(90, 2, 3), classes=("undecided", "<b>", "=1+1"), features=("<i>", "@x"))
    result = fit(dataset, "fuzzy", confidence=0.7)
    page, decided = page_of(result), result.prediction.decided(result.decision)
    assert not any(tag in page for tag in ("<b>", "<i>", "<script>", "://"))
    verdicts = table(page, "Appendix: all training samples").verdict
    assert ((verdicts == "(undecided)") == ~decided).all()
    assert (verdicts == "undecided").sum() == (decided & (result.prediction.lean == 0)).sum() > 0


def test_a_specimen_has_one_line():
    dataset = blobs(20, apart=4).take(np.arange(60) // 3)
    dataset = replace(dataset, specimens=np.arange(60) // 3, keys=np.arange(60), numbers=np.arange(1, 61))
    listed = table(page_of(fit(dataset, "fuzzy")), "Appendix: all training samples")
    assert listed.readings.tolist() == ["3"] * 20


def test_false_results_against_scipy():
    result = fit(blobs(200, apart=1.5), "fuzzy", confidence=0.7)
    held, labels = result.validation, result.held_out.labels
    sheet, decided = (
        false_results_sheet(own_validation(result), result.decision),
        held.decided(result.decision),
    )
    cases = {
        "false negatives": (decided & (held.lean == 1))[labels == 0],
        "false positives": (decided & (held.lean == 0))[labels == 1],
        "its verdicts wrong": labels[decided & (held.lean == 0)] == 1,
    }
    for name, hits in cases.items():
        low, high = binomtest(int(hits.sum()), len(hits)).proportion_ci()
        assert sheet[name][0] == f"{hits.mean():.1%} ({100 * low:.1f}–{100 * high:.1f})"


def test_a_cut_table_says_so_and_a_wide_one_keeps_every_column():
    names = [f"c{place}" for place in range(20)]
    parts = listings(sheet_of("Wide", names, [list(range(20))] * 30), most=10)
    assert {name for part in parts for name in part.headings} == set(names)
    assert all(part.note == "The first 10 of 30 lines." and len(part.lines) == 10 for part in parts)


@pytest.mark.parametrize("name", ["a b", "$(touch x)", "`x`", 'say "x"', "it's", "back\\slash", "x;y&z", "*"])
def test_a_shell_takes_a_name_as_it_is(name, tmp_path):
    if shutil.which("sh") is None:
        pytest.skip("there is no POSIX shell")
    line = command([name]).replace("penumbra", "printf %s", 1)
    assert subprocess.run(["sh", "-c", line], capture_output=True, text=True, cwd=tmp_path).stdout == name


def test_the_pdf_loses_no_letter_of_a_table_too_wide_and_too_tall(app, tmp_path):
    if shutil.which("pdftotext") is None:
        pytest.skip("poppler is not installed")
    lines = [["Q" * 300, *["J J J"] * 7, "Z " * 3000], *[["Q", *["J"] * 7, "Z"]] * 100]
    report = Report("t", "b", [Section("s", [Listing("", ["h"] * 9, lines, [False] * 9)])])
    (tmp_path / "r.pdf").write_bytes(pdf_bytes(report))
    inside_the_margins = ["-x", "44", "-y", "44", "-W", "508", "-H", "756"]
    text = subprocess.check_output(["pdftotext", *inside_the_margins, tmp_path / "r.pdf", "-"], text=True)
    assert [text.count(letter) for letter in "QJZ"] == [400, 721, 3100]
    assert text.count("h") == 9 * text.count("\f") > 9
