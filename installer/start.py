"""Set Penumbra up in .venv if needed, and start it. Needs only Python 3.11 to 3.14.

start.py [ARGS...]           the same as `penumbra ARGS...`
start.py --test [ARGS...]    run the tests; ARGS go to pytest
start.py --setup [EXTRA...]  only set up, with any of: test, lint, benchmark, bundle
start.py --gather [EXTRA...] download the packages into wheels/, from which later set-ups install offline
"""

import ctypes
import os
import platform
import re
import shutil
import signal
import struct
import subprocess
import sys
import sysconfig
import zlib
from pathlib import Path

# Before any definition, because an older Python cannot evaluate their annotations.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(f"Penumbra needs Python 3.11 to 3.14, and this is Python {platform.python_version()}.")

ROOT = Path(__file__).resolve().parents[1]
VENV, WHEELS, PINS = ROOT / ".venv", ROOT / "wheels", ROOT / "installer" / "constraints.txt"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
WITHOUT_WINDOW = ("inspect", "fit", "front", "evaluate", "predict", "-h", "--help", "--version", "--compile")
OLDEST_GLIBC = {"linux-x86_64": (2, 28), "linux-aarch64": (2, 39)}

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


def unsupported(python: tuple[int, int], system: str, release: str) -> str | None:
    """Why the pinned packages have no wheels for a system, if they have none.

    `system` is such as linux-x86_64, win-amd64 or macosx-arm64. `release` is the version of glibc or macOS.
    """
    version = tuple(int(part) for part in re.findall(r"\d+", release)[:2])
    if python > (3, 14):
        return "cvxopt has none for Python 3.15 or newer. Run this with Python 3.11 to 3.14."
    if system == "win-arm64":
        return (
            "cvxopt and pyarrow have none for Windows on ARM. Use the x64 Python, which Windows 11 emulates."
        )
    if system in OLDEST_GLIBC:
        oldest = OLDEST_GLIBC[system]
        if python == (3, 14) and oldest <= version < (2, 34):
            return f"with Python 3.14, Qt needs glibc 2.34, and this is {release}. Use Python 3.11 to 3.13."
        if version < oldest:
            return f"Qt needs glibc {oldest[0]}.{oldest[1]} or newer, and this system has {release or 'no glibc'}."
    elif system in ("macosx-arm64", "macosx-x86_64"):
        if version < (12,):
            return f"Qt and pyarrow need macOS 12 or newer, and this is {release}."
        if python > (3, 12) and version < (15,):
            return (
                "before macOS 15, cvxopt has them only for Python 3.11 and 3.12. Run this with one of those."
            )
        if python > (3, 13) and system == "macosx-x86_64":
            return "on an Intel Mac, numba has them only for Python 3.11 to 3.13. Run this with one of those."
    elif system != "win-amd64":
        return f"they need a 64-bit Python for x86-64 or ARM, on Linux, Windows or macOS. This is {system}."
    return None


def this_system() -> tuple[str, str]:
    """The `system` and `release` of `unsupported`, for the Python that is running."""
    if sys.platform == "darwin":
        return f"macosx-{platform.machine()}", platform.mac_ver()[0]
    if struct.calcsize("P") < 8:
        return "a 32-bit Python", ""
    library, release = platform.libc_ver()
    return sysconfig.get_platform(), release if library == "glibc" else ""


def pip_failure(output: str, offline: bool) -> str:
    """The cause, from what pip printed. It says "no matching distribution" of a dead network too."""
    if re.search(r"No space left|not enough space", output):
        return "The disk is full. Penumbra's environment needs about 1.2 GB."
    if "Long Path" in output:
        return "A path is too long for Windows. Move the project to a short one, such as C:\\penumbra."
    if "CERTIFICATE_VERIFY_FAILED" in output:
        return "pip does not trust the package index's certificate. Set PIP_CERT to your network's own."
    if re.search(r"connection broken|ConnectionError|ProxyError|timed out", output):
        return "The package index cannot be reached. docs/install.md says how to install with no network."
    missing = re.search(
        r"(?:No matching distribution found for|The user requested \(constraint\)) ([\w.-]+)", output
    )
    if missing is None:
        return "The packages could not be installed. pip gives the cause above."
    wheel = f"wheel of {missing[1]} for Python {platform.python_version()} on {this_system()[0]}"
    if offline:
        return f"wheels/ has no pinned {wheel}. Gather again on such a system, or remove the folder."
    return f"The package index has no pinned {wheel}."


def pip(python: Path, *arguments: object) -> None:
    """Wheels only: a build from source would need compilers, and would fail with a message about those."""
    options = ("--disable-pip-version-check", "--only-binary", ":all:", "--constraint", PINS)
    command = [str(part) for part in (python, "-m", "pip", *arguments, *options)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if done.returncode:
        cause = pip_failure(done.stdout + done.stderr, offline="--no-index" in arguments)
        sys.exit(f"{done.stderr}\n{cause}")


def make_environment() -> None:
    if PYTHON.exists() and (PYTHON.parent / ("pip.exe" if os.name == "nt" else "pip")).exists():
        return
    cause = unsupported(sys.version_info[:2], *this_system())
    if cause:
        sys.exit(f"Penumbra's packages have no wheels for this system: {cause}")
    say("Making Penumbra's own environment in .venv ...")
    failure = "Python could not make the environment. On Debian or Ubuntu: sudo apt-get install python3-venv"
    if not os.access(ROOT, os.W_OK):
        failure = f"You may not write in {ROOT}. Copy the project to a folder of your own."
    run(sys.executable, "-m", "venv", "--clear", VENV, failure=failure)


def install(extras: list[str]) -> None:
    make_environment()
    record, needed = VENV / "installed.txt", requirements(extras)
    pins = set(PINS.read_text(encoding="utf-8").splitlines())
    present = set(record.read_text(encoding="utf-8").splitlines()) if record.exists() else set()
    if {*needed, *pins} <= present:
        return
    offline = ["--no-index", "--find-links", WHEELS] if any(WHEELS.glob("*.whl")) else []
    say(f"Installing the pinned packages{' from wheels/' if offline else ''}. This happens once ...")
    pip(PYTHON, "install", *offline, *needed)
    # Extras that were installed under other pins have to be installed again.
    kept = present if pins <= present else set()
    record.write_text("\n".join(sorted({*needed, *pins, *kept})), encoding="utf-8")


def compile_source() -> None:
    """At set-up and after an upgrade, so that no fit has to wait for the compiler."""
    sources = sorted(path for room in ("core", "solvers") for path in (ROOT / "engine" / room).glob("*.py"))
    digest = str(zlib.crc32(b"".join(path.read_bytes() for path in (PINS, *sources))))
    record = VENV / "compiled.txt"
    if record.exists() and record.read_text(encoding="utf-8") == digest:
        return
    run(PYTHON, "-m", "compileall", "-q", "engine", "gui", failure="The source could not be compiled.")
    run(PYTHON, "main.py", "--compile", failure="The solvers could not be compiled.")
    record.write_text(digest, encoding="utf-8")


def gather(extras: list[str]) -> None:
    make_environment()
    pip(PYTHON, "download", "--dest", WHEELS, *requirements(extras))
    say("wheels/ is ready. Copy the project, without .venv, to a computer with the same system and Python.")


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
    say("Installing the system libraries that the window needs ...")
    os.environ["DEBIAN_FRONTEND"] = "noninteractive"
    if tool == "apt-get":
        subprocess.run([tool, "update", "-qq"], stdout=sys.stderr)
    run(tool, "install", "-y", "-q", *packages, failure=advice)


def hand_over(*arguments: object) -> int:
    command = [str(part) for part in (PYTHON, *arguments)]
    if os.name != "nt":
        os.execv(PYTHON, command)
    # Ctrl+C reaches both processes, and it is the child's to answer.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command)


def main(argv: list[str]) -> int:
    first, rest = argv[0] if argv else "", argv[1:]
    if first == "--gather":
        gather(rest)
        return 0
    install({"--setup": rest, "--test": ["test"]}.get(first, []))
    compile_source()
    if first not in WITHOUT_WINDOW:
        install_qt_libraries()
    if first == "--setup":
        return 0
    if first == "--test":
        os.chdir(ROOT)
        return hand_over("-m", "pytest", "-q", "-n", "auto", "--maxprocesses", 4, *rest)
    return hand_over(ROOT / "main.py", *argv)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
