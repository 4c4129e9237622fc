import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from installer import libraries, start

ROOT = Path(__file__).parents[1]
linux = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("objdump"), reason="needs Linux and objdump"
)


def test_every_dependency_has_a_pin_within_its_range():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    lines = start.PINS.read_text("utf-8").splitlines()
    pins = [Requirement(line) for line in lines if line and not line.startswith("#")]
    for allowed in map(Requirement, start.requirements(list(project["optional-dependencies"]))):
        bounds = [bound for pin in pins if pin.name == allowed.name for bound in pin.specifier]
        assert any(bound.operator in ("==", "<=") for bound in bounds), allowed.name
        assert all(bound.version in allowed.specifier for bound in bounds), allowed.name
    assert not any("==" in each for each in project["dependencies"])


@pytest.mark.parametrize(
    ("python", "system", "release", "cause"),
    [
        ((3, 11), "linux-x86_64", "2.28", None),
        ((3, 14), "win-amd64", "", None),
        ((3, 12), "macosx-x86_64", "12.7.1", None),
        ((3, 14), "macosx-arm64", "15.0", None),
        ((3, 15), "linux-x86_64", "2.41", "Python 3.15"),
        ((3, 12), "linux-x86_64", "2.17", "glibc 2.28"),
        ((3, 12), "linux-x86_64", "", "no glibc"),
        ((3, 12), "linux-aarch64", "2.36", "glibc 2.39"),
        ((3, 12), "win-arm64", "", "x64 Python"),
        ((3, 12), "macosx-arm64", "11.7", "macOS 12"),
        ((3, 13), "macosx-arm64", "14.2", "3.11 and 3.12"),
        ((3, 14), "macosx-x86_64", "15.1", "Intel Mac"),
        ((3, 14), "linux-x86_64", "2.31", "glibc 2.34"),
        ((3, 12), "a 32-bit Python", "", "64-bit"),
    ],
)
def test_a_system_without_wheels_is_told_why(python, system, release, cause):
    found = start.unsupported(python, system, release)
    assert found is None if cause is None else cause in found


def test_a_missing_wheel_is_not_blamed_on_the_network_nor_the_reverse(tmp_path):
    with pytest.raises(SystemExit, match="wheels/ has no pinned wheel of cvxopt for Python"):
        start.pip(sys.executable, "download", "--isolated", "--no-index", "--dest", tmp_path, "cvxopt")
    output = "WARNING: Retrying after connection broken by …\nERROR: No matching distribution found for numpy"
    assert "cannot be reached" in start.pip_failure(output, offline=False)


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
