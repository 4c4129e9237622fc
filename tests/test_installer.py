import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from installer import libraries, start

ROOT = Path(__file__).parents[1]
linux = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("objdump"), reason="needs Linux and objdump"
)


def test_every_dependency_is_pinned_once():
    lines = [
        *start.requirements(
            list(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"])
        )
    ]
    pins = {line for line in lines + start.PINS.read_text().splitlines() if not line.startswith("#")}
    assert all("==" in pin for pin in pins)
    assert len({pin.partition("==")[0].lower() for pin in pins}) == len(pins)


@linux
def test_a_missing_system_library_is_named_with_its_command(monkeypatch):
    monkeypatch.setattr(start, "is_loadable", lambda library: "cursor" not in library)
    monkeypatch.setattr(shutil, "which", lambda tool: tool == "apt-get")
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(SystemExit, match=r"sudo apt-get install -y libxcb-cursor0$"):
        start.install_qt_libraries()


@linux
def test_the_build_fails_on_an_unresolved_library(tmp_path):
    import PySide6

    shutil.copy(Path(PySide6.__file__).parent / "Qt/plugins/platforms/libqxcb.so", tmp_path)
    with pytest.raises(SystemExit, match=r"libqxcb\.so needs libxcb-cursor\.so\.0"):
        libraries.require_resolved(tmp_path)


@linux
def test_install_and_uninstall_leave_the_users_own_files(tmp_path):
    bundle, home = shutil.copytree(ROOT / "installer/linux", tmp_path / "bundle"), tmp_path / "a home"
    for name in ("penumbra", "penumbra.svg"):
        (bundle / name).write_text(name)
    own = home / ".local/share/Penumbra/preferences.ini"
    own.parent.mkdir(parents=True)
    own.touch()
    environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
    for script in (bundle / "install.sh", home / ".local/share/penumbra-app/install.sh"):
        subprocess.run([script], env=environment, check=True)
        assert (home / ".local/bin/penumbra").read_text() == "penumbra"
    assert (
        f'Exec="{home}/.local/share/penumbra-app/penumbra" %f'
        in (home / ".local/share/applications/penumbra.desktop").read_text()
    )
    subprocess.run([home / ".local/share/penumbra-app/uninstall.sh"], env=environment, check=True)
    assert own.exists()
    assert not list(home.rglob("penumbra*"))
