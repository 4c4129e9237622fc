"""Writes that overlap, fail or are killed."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from engine.core.edits import new_table
from engine.core.errors import InputError
from engine.core.project import Project
from engine.files.disk import ChangedError, all_or_none, replacing, write_bytes
from engine.files.project_file import load_project, save_project

WRITER = """
import pathlib, sys
from engine.files.disk import replacing
with replacing(pathlib.Path(sys.argv[1])) as file:
    file.write(b"half of " + sys.argv[2].encode())
    file.flush()
    print("begun", flush=True)
    input()
    file.write(b" and the rest")
"""


def begun(path, word):
    """Another process, in the middle of a write."""
    writer = subprocess.Popen(
        [sys.executable, "-c", WRITER, path, word],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        cwd=Path(__file__).parents[2],
    )
    assert writer.stdout.readline() == "begun\n"
    return writer


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_killed_writer_cannot_spoil_the_save_that_it_overlaps(tmp_path):
    path = tmp_path / "p"
    with begun(path, "one") as first, begun(path, "two") as second:
        first.communicate("\n")
        second.kill()
    assert (first.returncode, path.read_bytes()) == (0, b"half of one and the rest")
    assert len(contents(tmp_path)) == 2
    write_bytes(tmp_path / "other", b"")
    assert contents(tmp_path).keys() == {"p", "other"}, "the dead draft is gone"


def test_a_save_does_not_race_another_process_to_the_same_project(tmp_path):
    path = tmp_path / "p.penumbra"
    stamp = save_project(path, Project(new_table(), "first"))
    with begun(path, "theirs") as rival:
        with pytest.raises(ChangedError):
            save_project(path, Project(new_table(), "mine"), expected=stamp)
        rival.kill()
    save_project(path, Project(new_table(), "mine"), expected=stamp)
    assert load_project(path).title == "mine"


def test_only_a_change_of_contents_counts_as_a_change(tmp_path):
    path = tmp_path / "p.penumbra"
    first = save_project(path, Project(new_table(), "first"))
    os.utime(path, (0, 0))
    second = save_project(path, Project(new_table(), "second"), expected=first)
    with pytest.raises(ChangedError):
        save_project(path, Project(new_table(), "third"), expected=first)
    path.unlink()
    save_project(path, Project(new_table(), "fourth"), expected=second)
    assert contents(tmp_path).keys() == {path.name}


def hold_open(monkeypatch, held):
    """As Windows answers for a file that Excel has open."""
    replace = os.replace

    def refusing(source, destination):
        if held.name in (Path(source).name, Path(destination).name):
            raise PermissionError(13, "Access denied")
        replace(source, destination)

    monkeypatch.setattr(os, "replace", refusing)


def test_a_file_that_excel_holds_says_what_to_close(tmp_path, monkeypatch):
    write_bytes(tmp_path / "a.xlsx", b"old")
    hold_open(monkeypatch, tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=r"“a.xlsx” .* Excel, has it open. Close it"):
        write_bytes(tmp_path / "a.xlsx", b"new")
    assert contents(tmp_path) == {"a.xlsx": b"old"}


def write_three(folder, then=lambda: None):
    with all_or_none():
        write_bytes(folder / "a", b"new")
        write_bytes(folder / "b", b"new")
        with replacing(folder / "c") as file:
            file.write(b"new")
            then()


def test_several_files_are_written_all_or_none(tmp_path, monkeypatch):
    old = {"a": b"old", "c": b"old"}
    for name, data in old.items():
        write_bytes(tmp_path / name, data)
    with pytest.raises(MemoryError):
        write_three(tmp_path, lambda: bytearray(2**62))
    assert contents(tmp_path) == old
    with monkeypatch.context() as patch:
        hold_open(patch, tmp_path / "c")
        with pytest.raises(InputError, match="“c”"):
            write_three(tmp_path)
    assert contents(tmp_path) == old
    write_three(tmp_path)
    assert contents(tmp_path) == dict.fromkeys("abc", b"new")


def test_a_long_name_in_any_script_can_be_written(tmp_path):
    name = "測" * 80
    write_bytes(tmp_path / name, b"x")
    assert contents(tmp_path) == {name: b"x"}
