"""A report's command reads its source as the window did, however awkward the file."""

import shlex

import pytest

from engine.cli.arguments import parser
from engine.cli.inputs import reading_of
from engine.files.origins import origin_of
from engine.files.reading.options import ReadOptions
from engine.files.reading.tables import read_table
from engine.files.table_export import write_table
from engine.report.commands import command, source_words
from tests.misread import READINGS, path_of


@pytest.mark.parametrize("name", READINGS)
def test_the_command_reads_the_same_table(name, tmp_path, monkeypatch):
    path = path_of(name)
    reading = read_table(path, ReadOptions(accept_guesses=True))
    line = command(["fit", *source_words(origin_of(path, reading))])
    monkeypatch.chdir(path.parent)
    again = reading_of(parser().parse_args(shlex.split(line)[1:]))
    write_table(tmp_path / "first.csv", reading.table)
    write_table(tmp_path / "again.csv", again.table)
    assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "first.csv").read_bytes()
