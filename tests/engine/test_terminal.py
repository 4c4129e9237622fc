"""What the commands do to a terminal, a pipe or a file."""

import errno
import io
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from engine import cli
from engine.cli import terminal
from engine.cli.commands import fit
from resources import FOLDER

MAIN = Path(__file__).parents[2] / "main.py"
FIT = ["fit", str(FOLDER / "iris24.csv"), "--model", "uncertain"]


class Terminal(io.StringIO):
    def isatty(self):
        return True


def printed(monkeypatch, arguments, encoding):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding, newline="\n"))
    assert cli.run(arguments) == 0
    return sys.stdout.buffer.getvalue().decode(encoding)


def table_with(tmp_path, heading, first, second):
    rows = [f'{value**1.5},"{first if value < 5 else second}"\n' for value in range(10)]
    (tmp_path / "table.csv").write_text("".join([f'"{heading}",class\n', *rows]), "utf-8", newline="")
    return str(tmp_path / "table.csv")


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
def test_minus_signs_survive_any_encoding(monkeypatch, encoding):
    minus_signs = printed(monkeypatch, FIT, "utf-8").count(" − ")
    text = printed(monkeypatch, FIT, encoding)
    assert text.count(" - ") == minus_signs > 0
    assert "?" not in text
    assert "\\" not in text


def test_labels_outside_the_encoding_stay_apart(monkeypatch, tmp_path):
    text = printed(monkeypatch, ["inspect", table_with(tmp_path, "größe", "甲", "乙")], "cp1252")
    assert all(word in text for word in ("größe", r"\u7532", r"\u4e59"))


def test_control_characters_are_spelt_out(capsys, tmp_path):
    table = table_with(tmp_path, "size\x1b]0;title\x07", "a\x1b[2J\x9b", "b\u202ec")
    model = str(tmp_path / "out" / "model.json")
    assert cli.run(["fit", table, "--model", "fuzzy", "--out", str(tmp_path / "out")]) == 0
    assert cli.run(["predict", model, table]) == 0
    assert cli.run(["fit", table, "--model", "fuzzy", "--positive", "neither\nStatus: ok"]) == 2
    out, error = capsys.readouterr()
    assert all(line.isprintable() for line in (out + error).split("\n"))
    assert r"a\x1b[2J" in out
    assert error.count("\n") == 1


@pytest.mark.parametrize("arguments", [["--help"], ["inspect", FIT[1]]])
def test_a_closed_pipe_is_no_error(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([sys.executable, MAIN, *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_full_disk_is_an_error(monkeypatch, capsys, tmp_path):
    class Full(io.FileIO):
        def write(self, _):
            raise OSError(errno.ENOSPC, "No space left on device")

    with Full(tmp_path / "out", "w") as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", full)
        assert cli.run(FIT) == 2
    assert "No space left" in capsys.readouterr().err


def test_a_windowed_program_has_no_streams(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    assert cli.run([*FIT, "--out", str(tmp_path)]) == 0
    assert (tmp_path / "model.json").exists()
    assert cli.run(["inspect", str(tmp_path / "absent.csv")]) == 2
    sys.stdout.close()
    sys.stderr.close()


def test_running_out_of_memory_is_a_message(monkeypatch, capsys):
    monkeypatch.setattr(fit, "run", lambda arguments, monitor: bytearray(2**60))
    assert cli.run(FIT) == 2
    assert "not enough memory" in capsys.readouterr().err


def test_ctrl_c_is_quiet_and_stops_the_other_threads(monkeypatch, capsys, request):
    # A shell starts its background jobs with Ctrl+C ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))

    def interrupted(arguments, monitor):
        def work():
            while not monitor.cancelled():
                pass

        workers.append(threading.Thread(target=work, daemon=True))
        workers[0].start()
        signal.raise_signal(signal.SIGINT)

    workers = []
    monkeypatch.setattr(fit, "run", interrupted)
    assert cli.run(FIT) == 130
    workers[0].join(10)
    assert not workers[0].is_alive()
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("kind", [Terminal, io.StringIO])
def test_progress_shows_on_a_terminal_only_and_is_wiped(monkeypatch, kind):
    def halfway(arguments, monitor):
        monitor.report(0.5, "Training")
        return {}, []

    monkeypatch.setattr(fit, "run", halfway)
    monkeypatch.setattr(terminal.ProgressBar, "DELAY", 0)
    monkeypatch.setattr(sys, "stderr", kind())
    assert cli.run(FIT) == 0
    bar = "[############------------]  50% Training"
    assert sys.stderr.getvalue() == (f"\r{bar}\r\r{' ' * len(bar)}\r" if kind is Terminal else "")
