"""Set Penumbra up in .venv if needed, and start it. Needs only Python 3.11 or newer.

start.py [ARGS...]           the same as `penumbra ARGS...`
start.py --test [ARGS...]    run the tests; ARGS go to pytest
start.py --setup [EXTRA...]  only set up, with any of: test, lint, benchmark, bundle
start.py --gather [EXTRA...] download the packages into wheels/, from which later set-ups install offline
"""

import ctypes
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV, WHEELS, PINS = ROOT / ".venv", ROOT / "wheels", ROOT / "installer" / "constraints.txt"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
WITHOUT_WINDOW = ("inspect", "fit", "front", "evaluate", "predict", "-h", "--help", "--version")

# What Qt loads on Linux: the library, then its package for apt and for dnf.
QT_LIBRARIES = (
    ("libEGL.so.1", "libegl1", "libglvnd-egl"),
    ("libGL.so.1", "libgl1", "libglvnd-glx"),
    ("libfontconfig.so.1", "libfontconfig1 fonts-dejavu-core", "fontconfig dejavu-sans-fonts"),
    ("libglib-2.0.so.0", "libglib2.0-0", "glib2"),
    ("libdbus-1.so.3", "libdbus-1-3", "dbus-libs"),
    ("libX11-xcb.so.1", "libx11-xcb1", "libX11-xcb"),
    ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0", "libxkbcommon-x11"),
    ("libxcb-cursor.so.0", "libxcb-cursor0", "xcb-util-cursor"),
    ("libxcb-icccm.so.4", "libxcb-icccm4", "xcb-util-wm"),
    ("libxcb-keysyms.so.1", "libxcb-keysyms1", "xcb-util-keysyms"),
    ("libxcb-randr.so.0", "libxcb-randr0", "libxcb"),
    ("libxcb-shape.so.0", "libxcb-shape0", "libxcb"),
    ("libxcb-sync.so.1", "libxcb-sync1", "libxcb"),
    ("libxcb-xfixes.so.0", "libxcb-xfixes0", "libxcb"),
)


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def run(*command: object, failure: str) -> None:
    if subprocess.run(
        [str(part) for part in command], stdout=sys.stderr, stdin=subprocess.DEVNULL, cwd=ROOT
    ).returncode:
        sys.exit(failure)


def requirements(extras: list[str]) -> list[str]:
    import tomllib

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    optional = project["optional-dependencies"]
    if not set(extras) <= set(optional):
        sys.exit(f"The extras are: {', '.join(optional)}.")
    return [*project["dependencies"], *(each for extra in extras for each in optional[extra])]


def make_environment() -> None:
    if not PYTHON.exists() or not (PYTHON.parent / ("pip.exe" if os.name == "nt" else "pip")).exists():
        say("Making Penumbra's own environment in .venv …")
        failure = (
            "Python could not make the environment. On Debian or Ubuntu: sudo apt-get install python3-venv"
        )
        run(sys.executable, "-m", "venv", "--clear", VENV, failure=failure)


def install(extras: list[str]) -> None:
    make_environment()
    record, needed = VENV / "installed.txt", requirements(extras)
    wanted = {*needed, *PINS.read_text(encoding="utf-8").splitlines()}
    present = set(record.read_text(encoding="utf-8").splitlines()) if record.exists() else set()
    if wanted <= present:
        return
    offline = ["--no-index", "--find-links", WHEELS] if any(WHEELS.glob("*.whl")) else []
    say(f"Installing the pinned packages{' from wheels/' if offline else ''}. This happens once …")
    failure = "The packages could not be installed. Without a network, see docs/install.md."
    run(
        PYTHON,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--disable-pip-version-check",
        *offline,
        "-c",
        PINS,
        *needed,
        failure=failure,
    )
    run(PYTHON, "-m", "compileall", "-q", "engine", "gui", failure="The source could not be compiled.")
    run(PYTHON, "-c", "import engine.solvers.smo", failure="The kernel solver could not be compiled.")
    # An older pin of a package is no longer installed, so it leaves the record.
    names = {line.partition("==")[0] for line in wanted}
    kept = {line for line in present if line.partition("==")[0] not in names}
    record.write_text("\n".join(sorted(wanted | kept)), encoding="utf-8")


def gather(extras: list[str]) -> None:
    make_environment()
    run(
        PYTHON,
        "-m",
        "pip",
        "download",
        "--quiet",
        "--dest",
        WHEELS,
        "-c",
        PINS,
        *requirements(extras),
        failure="The download failed.",
    )
    say(
        "wheels/ is ready. Copy the project, without .venv, to a computer with the same system and Python version."
    )


def is_loadable(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_qt_libraries() -> None:
    missing = (
        [entry for entry in QT_LIBRARIES if not is_loadable(entry[0])] if sys.platform == "linux" else []
    )
    if not missing:
        return
    tool = next((tool for tool in ("apt-get", "dnf") if shutil.which(tool)), None)
    if tool is None:
        sys.exit(f"The window needs these system libraries: {' '.join(entry[0] for entry in missing)}")
    packages = sorted({name for entry in missing for name in entry[1 if tool == "apt-get" else 2].split()})
    advice = f"The window needs some system libraries. Install them with:\n  sudo {tool} install -y {' '.join(packages)}"
    if os.geteuid() != 0:
        sys.exit(advice)
    say("Installing the system libraries that the window needs …")
    os.environ["DEBIAN_FRONTEND"] = "noninteractive"
    if tool == "apt-get":
        subprocess.run([tool, "update", "-qq"], stdout=sys.stderr)
    run(tool, "install", "-y", "-q", *packages, failure=advice)


def hand_over(*arguments: object) -> int:
    command = [str(part) for part in (PYTHON, *arguments)]
    if os.name != "nt":
        os.execv(PYTHON, command)
    return subprocess.call(command)


def main(argv: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036  (this script is how an older Python finds out)
        sys.exit("Penumbra needs Python 3.11 or newer.")
    first, rest = argv[0] if argv else "", argv[1:]
    if first == "--gather":
        gather(rest)
        return 0
    install(rest if first == "--setup" else ["test"] if first == "--test" else [])
    if first not in WITHOUT_WINDOW:
        install_qt_libraries()
    if first == "--setup":
        return 0
    if first == "--test":
        os.chdir(ROOT)
        return hand_over("-m", "pytest", "-q", "-n", "auto", "--maxprocesses", 4, *rest)
    return hand_over(ROOT / "main.py", *argv)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
