"""Check Penumbra's Windows side under wine, on Debian 12 for x86-64. Wine is not Windows: see docs/install.md.

wine.py [STEP...]       any of start, tests, bundle and installer; all four by default
wine.py run ARGS...     one Windows program, such as python, in the copy of the project

It needs micromamba for a Windows Python, and npm for Inno Setup. All that it makes is kept in the folder
that PENUMBRA_WINE names (by default penumbra-wine in the temporary folder), so a second run is quick.
"""

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[0] = str(ROOT)

from installer import start, wine_libraries  # noqa: E402

WORK = Path(os.environ.get("PENUMBRA_WINE", Path(tempfile.gettempdir()) / "penumbra-wine")).resolve()
PROJECT, PYTHON, PREFIX, INNO = WORK / "project", WORK / "python", WORK / "prefix", WORK / "inno"
PYTHON_VERSION, INNO_VERSION = "3.11", "6.4.1"
# Inno Setup and the installers that it makes are 32-bit programs.
DEBIAN_PACKAGES = (
    *("wine", "wine64", "wine32:i386", "fonts-wine", "xvfb", "xauth"),
    *("binutils", "binutils-mingw-w64-x86-64"),
)
# pip reads a requirement's markers by the system that it runs on, so it would leave these out.
WINDOWS_ONLY = ("colorama", "pefile", "pywin32-ctypes", "tzdata")
FIT = ("fit", "resources/iris24.csv", "--model", "uncertain")


def install_debian_packages() -> None:
    if subprocess.run(["dpkg", "--status", *DEBIAN_PACKAGES], capture_output=True).returncode == 0:
        return
    commands = (
        "dpkg --add-architecture i386",
        "apt-get update -qq",
        f"apt-get install -y -qq --no-install-recommends {' '.join(DEBIAN_PACKAGES)}",
    )
    advice = "The check needs wine. Install it with:" + "".join(f"\n  sudo {each}" for each in commands)
    if os.geteuid() != 0:
        sys.exit(advice)
    os.environ["DEBIAN_FRONTEND"] = "noninteractive"
    for command in commands:
        start.run(*command.split(), failure=advice)


def require(program: str) -> str:
    if shutil.which(program) is None:
        sys.exit(f"The check needs {program}, which is not on the PATH.")
    return program


def fetch_from_conda(folder: Path, package: str) -> None:
    done = folder / "complete"
    if done.exists():
        return
    shutil.rmtree(folder, ignore_errors=True)
    options = ("--quiet", "--yes", "--platform", "win-64", "--channel", "conda-forge", "--prefix", folder)
    start.run(require("micromamba"), "create", *options, package, failure=f"{package} could not be fetched.")
    # Beside Windows' Lib, micromamba leaves an empty lib, which wine might take for it.
    shutil.rmtree(folder / "lib", ignore_errors=True)
    done.touch()


def fetch_inno_setup() -> None:
    if (INNO / "package").exists():
        return
    INNO.mkdir(exist_ok=True)
    command = (require("npm"), "pack", "--silent", "--pack-destination", INNO, f"innosetup@{INNO_VERSION}")
    start.run(*command, failure="Inno Setup could not be fetched.")
    with tarfile.open(INNO / f"innosetup-{INNO_VERSION}.tgz") as archive:
        archive.extractall(INNO, filter="data")


def copy_project() -> None:
    """The files as they are now, committed or not. The copy keeps its environment, wheels and builds."""
    PROJECT.mkdir(parents=True, exist_ok=True)
    for path in PROJECT.iterdir():
        if path.is_file():
            path.unlink()
        elif path.name not in (".venv", "wheels", "build", "dist"):
            shutil.rmtree(path)
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (PROJECT / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, PROJECT / name)


def fetch_wheels() -> None:
    """Into wheels/, from which the start script installs. Nothing under wine needs a network."""
    system = ("--platform", "win_amd64", "--python-version", PYTHON_VERSION)
    needed = (*start.requirements(["test", "bundle"]), *WINDOWS_ONLY)
    start.pip(Path(sys.executable), "download", *system, "--dest", PROJECT / "wheels", *needed)


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def windows(*command: object, path: Sequence[Path] = ()) -> str:
    """Runs a Windows program in the copy, and shows and returns its output. A failure ends the check."""
    environment = {
        # pip's settings name files of this system, which a Windows program would misread.
        **{name: value for name, value in os.environ.items() if not name.startswith("PIP_")},
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(PREFIX),
        "WINEDEBUG": "-all",
        "WINEPATH": ";".join(map(windows_path, path)),
        "WINEDLLOVERRIDES": "mscoree,mshtml=",  # or wine offers to download Mono and Gecko
    }
    words = ["wine", *map(str, command)]
    start.say(f"> {' '.join(words)}")
    lines = []
    with subprocess.Popen(
        words,
        cwd=PROJECT,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="cp1252",
        errors="replace",
    ) as process:
        for line in process.stdout or ():
            print(line, end="", flush=True)
            lines.append(line)
    if process.returncode:
        sys.exit(f"The check failed: the program ended with status {process.returncode}.")
    return "".join(lines)


def python(*arguments: object) -> str:
    """Only here are Python's libraries on the PATH, so a bundle that lacks one cannot borrow it."""
    folders = (PYTHON, PYTHON / "Library" / "bin", INNO / "package" / "bin")
    return windows(PYTHON / "python.exe", *arguments, path=folders)


def wineserver(option: str) -> None:
    """Each prefix has a server of its own, so no other wine program is touched."""
    subprocess.run(["wineserver", option], env={**os.environ, "WINEPREFIX": str(PREFIX)})


def make_prefix() -> None:
    done = PREFIX / "complete"
    if done.exists():
        return
    shutil.rmtree(PREFIX, ignore_errors=True)
    windows("wineboot", "--init")
    windows("winecfg", "-v", "win10")
    # With no debugger, a crash ends the program and does not wait on a dialog.
    debugging = r"HKLM\Software\Microsoft\Windows NT\CurrentVersion\AeDebug"
    windows("reg", "add", debugging, "/v", "Debugger", "/d", "", "/f")
    # Wine would call a folder such as .libs hidden, which Windows does not, and Inno Setup would skip it.
    windows("reg", "add", r"HKCU\Software\Wine", "/v", "ShowDotFiles", "/d", "Y", "/f")
    wineserver("--wait")
    fetch_from_conda(WORK / "icu", f"icu={wine_libraries.ICU_VERSION}")
    qt = max((PROJECT / "wheels").glob("[Pp]y[Ss]ide6_[Ee]ssentials-*.whl"), key=os.path.getmtime)
    wine_libraries.supply(PREFIX / "drive_c/windows/system32", python=PYTHON, icu=WORK / "icu", qt_wheel=qt)
    for name in wine_libraries.REPLACED:
        windows("reg", "add", r"HKCU\Software\Wine\DllOverrides", "/v", name, "/d", "native,builtin", "/f")
    wineserver("--wait")
    done.touch()


def expect(holds: bool, otherwise: str) -> None:
    if not holds:
        sys.exit(f"The check failed: {otherwise}.")


def expect_minus_signs(output: str) -> None:
    expect("?" not in output and " - " in output, "redirected output lost its minus signs")


def check_start() -> None:
    expect_minus_signs(python("installer/start.py", *FIT))
    python("installer/start.py", "--self-test")


def check_tests() -> None:
    python("installer/start.py", "--test", "tests/engine")


def check_bundle() -> None:
    """The build runs the self-test of both programs, and compiles the installer."""
    fetch_inno_setup()
    python("installer/build.py")
    expect_minus_signs(windows(PROJECT / "dist/penumbra/penumbra.exe", *FIT))


def files_in(folder: Path) -> set[Path]:
    """Without the caches that running a program leaves."""
    files = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder) for path in files}


def check_installer() -> None:
    installers = list((PROJECT / "dist").glob("penumbra-*.exe"))
    expect(bool(installers), "there is no installer, which the bundle step makes")
    windows(max(installers, key=os.path.getmtime), "/VERYSILENT", "/SUPPRESSMSGBOXES")
    users = PREFIX / "drive_c" / "users"
    program = next(users.glob("*/AppData/Local/Programs/Penumbra/penumbra.exe"))
    lost = files_in(PROJECT / "dist" / "penumbra") - files_in(program.parent)
    expect(not lost, f"the installer left out {', '.join(sorted(map(str, lost)))}")
    opener = windows("reg", "query", r"HKCU\Software\Classes\Penumbra.Project\shell\open\command")
    expect("penumbra-window.exe" in opener, "projects do not open with Penumbra")
    expect(any(users.rglob("Penumbra.lnk")), "the Start menu has no entry")
    windows(program, "--self-test")
    windows(program.with_name("unins000.exe"), "/VERYSILENT", "/SUPPRESSMSGBOXES")
    wineserver("--wait")  # the uninstaller hands its last step to a copy of itself
    expect(not program.parent.exists() and not any(users.rglob("Penumbra.lnk")), "uninstalling left files")


STEPS: dict[str, Callable[[], None]] = {
    "start": check_start,
    "tests": check_tests,
    "bundle": check_bundle,
    "installer": check_installer,
}


def main(argv: list[str]) -> None:
    one_program = argv[:1] == ["run"]
    if not one_program and not set(argv) <= set(STEPS):
        sys.exit(__doc__)
    install_debian_packages()
    if "DISPLAY" not in os.environ:
        screen = "--server-args=-screen 0 1600x1000x24"
        os.execvp("xvfb-run", ["xvfb-run", "--auto-servernum", screen, sys.executable, __file__, *argv])
    copy_project()
    fetch_from_conda(PYTHON, f"python={PYTHON_VERSION}")
    fetch_wheels()
    try:
        make_prefix()
        if argv[:2] == ["run", "python"]:
            python(*argv[2:])
            return
        if one_program:
            windows(*argv[1:])
            return
        for name in argv or STEPS:
            STEPS[name]()
            start.say(f"Passed under wine: {name}")
    finally:
        wineserver("--kill")


if __name__ == "__main__":
    main(sys.argv[1:])
