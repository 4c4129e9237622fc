"""The ways in which a window could lose someone's work."""

import hashlib
import os
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from engine.core import edits
from engine.core.audit import Action, SignOff, standing
from engine.core.project import Project
from engine.files.project_file import load_project, save_project
from gui.state import recovery, storage
from gui.widgets import saving

OTHER_WINDOW = """
import os, pathlib, sys
from PySide6.QtWidgets import QApplication
from gui.state.recovery import recovery_folder
from tests.gui.driver import User
app = QApplication([])
user = User(setattr)
user.open(pathlib.Path(sys.argv[1]))
user.type_cell(0, 1, "11")
user.menu("File > Save")
user.type_cell(0, 1, "22")
user.window.opener.storage.autosave()
user.settle()
print("autosaved", flush=True)
input()
"""
CSV = "x,y,class\n" + "".join(f"{row}.5,{row % 3}.25,{'ab'[row % 2]}\n" for row in range(12))


def first_cell(project):
    return project.table.numbers[0].cells.mode[0]


def test_a_second_window_neither_erases_the_first_nor_loses_its_own_work(user, tmp_path):
    path, copy = tmp_path / "work.penumbra", tmp_path / "copy.penumbra"
    save_project(path, Project(edits.new_table()))
    user.open(path)
    with subprocess.Popen(
        [sys.executable, "-c", OTHER_WINDOW, path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        cwd=Path(__file__).parents[2],
    ) as other:
        assert other.stdout.readline() == "autosaved\n"
        assert not recovery.abandoned(), "the other window lives"
        other.kill()
    user.type_cell(0, 1, "33")
    user.menu("File > Save")
    assert (user.code, user.document.modified, first_cell(load_project(path))) == (
        "changed_on_disk",
        True,
        11,
    )
    user.click("Save a copy…", copy)
    assert (first_cell(load_project(copy)), user.document.path, user.document.modified) == (33, copy, False)

    user.window.opener.offer_recovery()
    user.click("Recover it")
    assert (first_cell(user.document.project), user.document.path) == (22, path)
    user.menu("File > Save")
    assert (first_cell(load_project(path)), user.code) == (22, None)


def test_the_other_changes_are_replaced_only_on_request(paper, tmp_path):
    path = tmp_path / "work.penumbra"
    paper.menu("File > Save", path)
    save_project(path, Project(edits.new_table()))
    paper.menu("File > Save as", path)
    assert len(load_project(path).table) == 10
    paper.click("Replace the other changes")
    paper.menu("File > Save")
    assert (len(load_project(path).table), paper.code) == (24, None)


@pytest.mark.parametrize("keep", [None, True])
def test_an_edit_made_while_a_project_opens_is_asked_about(paper, tmp_path, monkeypatch, keep):
    save_project(tmp_path / "slow.penumbra", Project(edits.new_table()))
    gate, read = threading.Event(), storage.read_project
    monkeypatch.setattr(storage, "read_project", lambda *given: gate.wait(60) and read(*given))
    paper.menu("File > Open…", tmp_path / "slow.penumbra", wait=False)
    paper.type_cell(0, 1, "7", wait=False)
    paper.keep, paper.answers = keep, [tmp_path / "kept.penumbra"]
    gate.set()
    paper.settle()
    kept = load_project(tmp_path / "kept.penumbra") if keep else paper.document.project
    assert (first_cell(kept), len(paper.document.table)) == (7, 10 if keep else 24)


def test_no_export_replaces_the_source_or_the_project(user, tmp_path):
    source, path = tmp_path / "data.csv", tmp_path / "work.penumbra"
    source.write_bytes(CSV.encode())
    user.open(source)
    origin = user.document.project.origin
    assert (origin.name, origin.sha256) == ("data.csv", hashlib.sha256(CSV.encode()).hexdigest())
    assert (origin.options["separator"], origin.roles["class"], origin.roles["x"]) == (
        ",",
        "class",
        "feature",
    )

    def is_refused(target):
        before = target.read_bytes()
        user.menu("Export > Data table", target)
        return user.code == "bad_input" and target.read_bytes() == before

    assert is_refused(source)
    user.menu("File > Save", path)
    os.link(path, tmp_path / "link.csv")
    assert is_refused(tmp_path / "link.csv")
    user.menu("File > New table")
    user.open(path)
    assert is_refused(source)
    assert is_refused(shutil.move(source, tmp_path / "renamed.csv"))
    (tmp_path / "other.csv").write_text("old")
    assert not is_refused(tmp_path / "other.csv")


def test_running_out_of_memory_is_a_message(paper, tmp_path):
    saving.write(paper.document, tmp_path / "big.csv", lambda *_: bytearray(2**62))
    paper.settle()
    assert paper.code == "no_memory"


@pytest.mark.parametrize("lock", [None, "", "1\npenumbra\nanother-host\n"])
def test_an_autosave_is_offered_whatever_its_lock_says(user, lock):
    folder = recovery.recovery_folder()
    folder.mkdir(parents=True)
    save_project(folder / "a.penumbra", Project(edits.new_table(7)))
    if lock is not None:
        (folder / "a.lock").write_text(lock)
    for litter in (".b.penumbra.saving", "c.lock"):
        (folder / litter).write_text("x")
        os.utime(folder / litter, (0, 0))
    user.window.opener.offer_recovery()
    user.click("Recover it")
    assert len(user.document.table) == 7
    user.window.close()
    assert not list(folder.iterdir())


def test_a_misspelt_change_is_an_error(user):
    with pytest.raises(TypeError, match="reslut"):
        user.document.change(reslut=None)


def test_the_log_keeps_edits_undos_and_redos(paper, tmp_path):
    paper.type_cell(0, 1, "7")
    paper.type_cell(1, 1, "8")
    for step in ("Undo", "Undo", "Undo", "Redo"):
        getattr(paper.document, step.lower())()
    paper.menu("File > Save", tmp_path / "work.penumbra")
    log = load_project(tmp_path / "work.penumbra").log
    assert [(entry.action, entry.target) for entry in log[2:]] == [
        (Action.UNDO, 1),
        (Action.UNDO, 0),
        (Action.REDO, 0),
    ]
    assert (standing(log), log[0].changes[0].new.cells.mode.tolist()) == ([0], [7])


def test_a_cost_follows_its_class_and_an_edit_withdraws_an_approval(paper):
    document, signed = paper.document, SignOff("A", "Fine", "B", "2027-01-04")
    name = document.table.classes[0]
    document.change(costs={name: 5.0})
    document.change(sign_off=signed)
    document.select(np.arange(2))
    assert document.project.sign_off == signed
    document.edit("Rename", lambda table: edits.rename_class(table, 0, "ill"))
    assert document.project.costs == {"ill": 5}
    assert document.project.sign_off == replace(signed, approved_by="", approved_on="")
    document.undo()
    assert document.project.costs == {name: 5}
