"""Projects and tables on disk."""

import errno
import json
import os
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.core import edits
from engine.core.errors import InputError
from engine.core.project import Project
from engine.editing.blocks import cell_texts, copy_block, paste_block, split_block
from engine.examples import EXAMPLES
from engine.files.export import clipboard_text
from engine.files.project_file import load_project, save_project
from engine.files.reading.tables import read_table
from engine.files.table_export import write_table
from tests.tables import TABLES, plain


def content(table):
    """What the user sees of a table."""
    rows = np.arange(len(table))
    columns = [
        (
            name,
            column and column.role,
            cell_texts(table, place, rows),
            plain(getattr(column, "problems", None)),
        )
        for place, (name, column) in enumerate(
            zip(edits.column_names(table), edits.layout(table), strict=True)
        )
    ]
    return columns, table.used.tolist()


@given(TABLES)
def test_any_table_survives_save_and_open(tmp_path, table):
    save_project(tmp_path / "p.penumbra", Project(table))
    assert plain(load_project(tmp_path / "p.penumbra")) == plain(Project(table))


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
@given(TABLES)
def test_any_table_survives_export_and_import(tmp_path, name, table):
    write_table(tmp_path / name, table)
    assert content(read_table(tmp_path / name).table) == content(table)


def test_a_copied_block_pastes_back_the_same():
    table = edits.set_labels(EXAMPLES[0].make(), np.arange(2), ["=1+1", 'a "b"'])
    rows = np.arange(24)
    pasted = paste_block(
        edits.new_table(3, 1),
        rows[:3],
        0,
        split_block(clipboard_text(copy_block(table, rows, [0, 1, 2]), header=False)),
    )
    assert [each[2:] for each in content(pasted)[0]] == [each[2:] for each in content(table)[0]]


@given(st.data())
def test_a_damaged_project_is_refused_and_left_alone(tmp_path, data):
    path, project = tmp_path / "p.penumbra", EXAMPLES[0].project()
    save_project(path, project)
    damaged = bytearray(path.read_bytes())
    place = data.draw(st.integers(0, len(damaged) - 1))
    damaged[place : None if data.draw(st.booleans()) else place + 1] = bytes([damaged[place] ^ 0x55])
    path.write_bytes(damaged)
    try:
        outcome = plain(load_project(path))
    except InputError as error:
        outcome = "damaged" in str(error)
    assert outcome in (True, plain(project))
    assert path.read_bytes() == damaged


def test_a_newer_project_and_a_pickle_are_refused(tmp_path):
    path = tmp_path / "p.penumbra"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("project.json", json.dumps({"format": "penumbra-project", "version": 3}))
    with pytest.raises(InputError, match="newer Penumbra"):
        load_project(path)
    with zipfile.ZipFile(path, "w") as archive:
        objects = [{"type": "Plane", "w": {"array": "a.npy"}, "b": 0}]
        archive.writestr(
            "project.json", json.dumps({"format": "penumbra-project", "version": 1, "objects": objects})
        )
        with archive.open("a.npy", "w") as member:
            np.save(member, np.array([{}], dtype=object))
    with pytest.raises(InputError, match="allow_pickle"):
        load_project(path)


def test_a_full_disk_keeps_the_last_save(tmp_path, monkeypatch):
    path = tmp_path / "p.penumbra"
    save_project(path, Project(edits.new_table(), "old"))

    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        save_project(path, Project(edits.new_table(), "new"))
    assert (load_project(path).title, list(tmp_path.iterdir())) == ("old", [path])


SAVER = """
import itertools, pathlib, sys
from engine.core.edits import new_table
from engine.core.project import Project
from engine.files.export import clipboard_text
from engine.files.project_file import save_project
table = new_table(30_000, 8)
for number in itertools.count():
    save_project(pathlib.Path(sys.argv[1]), Project(table, str(number)))
    print(number, flush=True)
"""


def test_fifty_kills_during_saves_never_lose_the_last_one(tmp_path):
    path, interrupted = tmp_path / "p.penumbra", 0
    for delay in np.random.default_rng(0).uniform(0, 0.03, 50):
        with subprocess.Popen(
            [sys.executable, "-c", SAVER, path],
            stdout=subprocess.PIPE,
            text=True,
            cwd=Path(__file__).parents[2],
        ) as saver:
            first = saver.stdout.readline()
            time.sleep(delay)
            saver.kill()
            confirmed = int((first + saver.stdout.read()).split()[-1])
        interrupted += len(list(tmp_path.iterdir())) > 1
        project = load_project(path)
        assert int(project.title) in (confirmed, confirmed + 1)
        assert len(project.table) == 30_000
    assert interrupted >= 5
