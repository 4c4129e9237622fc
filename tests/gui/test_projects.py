import subprocess
import sys
import time
from pathlib import Path

import pytest

from engine.core.edits import insert_rows
from engine.files.project_file import load_project
from gui.state import folders, recovery
from tests.gui.driver import User
from tests.projects import settled


def test_a_project_reopens_whole(user, tmp_path):
    user.click("Screening trade-off")
    user.document.set_settings({"verdict_alpha": 0.5})
    before = user.document.project
    user.menu("File > Save", tmp_path / "work.penumbra")
    assert not user.document.modified
    user.menu("File > New table")
    user.menu(f"File > Open recent > {tmp_path}")
    assert settled(user.document.project) == settled(before) | {"title": "work"}
    assert "out of date" not in user.texts()
    assert len(user.find("Pareto front").front.points) == len(before.front.points)


def test_unsaved_changes_are_asked_about(paper, tmp_path):
    paper.type_cell(0, 1, "7")
    paper.keep = None
    paper.window.close()
    paper.menu("File > New table")
    assert (paper.window.isVisible(), len(paper.document.table)) == (True, 24)
    paper.keep = True
    paper.answers.append(tmp_path / "work.penumbra")
    paper.window.close()
    paper.settle()
    assert not paper.window.isVisible()
    assert load_project(tmp_path / "work.penumbra").table.numbers[0].cells.mode[0] == 7


def test_a_failed_save_says_so_and_keeps_the_work_and_the_window(paper, tmp_path):
    paper.type_cell(0, 1, "7")
    paper.keep = True
    paper.answers.append(tmp_path / "no such folder" / "work.penumbra")
    paper.window.close()
    paper.settle()
    assert "cannot be written" in paper.texts()
    assert (paper.window.isVisible(), paper.document.modified) == (True, True)


def test_a_queued_save_writes_the_project_that_it_was_asked_for(paper, tmp_path):
    path, saver = tmp_path / "work.penumbra", paper.window.opener.storage
    paper.document.runner.start("save", lambda _: time.sleep(0.2), lambda _: None, stoppable=False)
    saver.save(path)
    paper.menu("File > New table", wait=False)
    paper.wait(path.exists)
    assert len(load_project(path).table) == 24


def test_an_edit_during_the_last_save_keeps_the_window_open(paper, tmp_path):
    paper.window.opener.storage.save(tmp_path / "work.penumbra", then=paper.window.close)
    paper.document.edit("Add row", lambda table: insert_rows(table, 0, 1))
    paper.settle()
    assert (paper.window.isVisible(), paper.document.modified) == (True, True)


def test_an_export_outlasts_its_document(paper, tmp_path):
    paper.menu("Export > Memberships", tmp_path / "m.xlsx", wait=False)
    paper.window.close()
    assert (tmp_path / "m.xlsx").exists()


def test_a_damaged_project_leaves_the_open_one(paper, tmp_path):
    (tmp_path / "bad.penumbra").write_bytes(b"not a zip")
    paper.menu("File > Open…", tmp_path / "bad.penumbra")
    assert "is damaged" in paper.texts()
    assert paper.result is not None


CRASH = """
import os
from PySide6.QtWidgets import QApplication
from gui.state.recovery import recovery_folder
from tests.gui.driver import User
app = QApplication([])
user = User(setattr)
user.click("New table")
user.type_cell(0, 1, "42")
user.window.opener.storage.autosaver.timer.setInterval(1)
user.wait(lambda: list(recovery_folder().glob("*.penumbra")))
os._exit(9)
"""


def test_work_is_recovered_after_a_crash(user):
    assert subprocess.run([sys.executable, "-c", CRASH], cwd=Path(__file__).parents[2]).returncode == 9
    user.window.opener.offer_recovery()
    user.click("New table")
    user.click("Recover it")
    assert (user.document.table.numbers[0].cells.mode[0], user.document.modified) == (42, True)
    assert not recovery.abandoned(), "the work of a window that is still open is not abandoned"
    assert len(list(recovery.recovery_folder().glob("*.penumbra"))) == 1
    user.window.close()
    assert not list(recovery.recovery_folder().iterdir())


def test_the_layout_is_remembered(paper, monkeypatch):
    paper.window.workspace.splitter.moveSplitter(450, 1)
    share = paper.window.workspace.data.width() / paper.window.width()
    paper.window.close()
    again = User(monkeypatch.setattr)
    again.click("New table")
    assert (
        again.window.workspace.data.width() / again.window.width()
        == pytest.approx(share, abs=0.01)
        != 395 / 1366
    )
    again.close()


def test_an_unexpected_error_is_logged_and_loses_nothing(paper, caplog):
    project = paper.document.project
    paper.document.runner.start("broken", lambda _: 1 / 0, print)
    paper.wait(lambda: paper.code == "unexpected")
    assert str(folders.log_file()) in paper.texts()
    assert "ZeroDivisionError" in caplog.text
    assert paper.document.project is project


def test_the_self_test_passes_and_leaves_nothing_behind(tmp_path):
    done = subprocess.run(
        [sys.executable, Path(__file__).parents[2] / "main.py", "--self-test"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "The self-test passed."), done.stderr
    assert not list(tmp_path.iterdir())
