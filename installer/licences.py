"""The licences of everything in a bundle."""

import ast
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
_QT = (
    "Qt and PySide6 are used under the GNU General Public License, version 3, whose text is in ../penumbra.txt.\n"
    "Their source is at https://download.qt.io/official_releases/\n"
)


def gather(folder: Path, work: Path) -> None:
    """`work` is PyInstaller's own folder, whose tables of contents say where each file came from."""
    target = folder / "licences"
    target.mkdir()
    shutil.copy(ROOT / "LICENSE", target / "penumbra.txt")
    entries = [
        entry
        for name in ("PYZ-00.toc", "COLLECT-00.toc")
        for entry in ast.literal_eval((work / name).read_text("utf-8"))[-1]
    ]
    sources = {
        Path(source)
        for name, source, kind in entries
        if kind == "PYMODULE" or (folder / "_internal" / name).exists()
    }
    listed = []
    for package in metadata.distributions():
        files = [Path(str(file.locate())) for file in package.files or ()]
        if sources.intersection(files):
            terms = (
                package.metadata["License-Expression"]
                or (package.metadata["License"] or "see its folder").splitlines()[0]
            )
            listed.append(f"{package.name} {package.version}: {terms[:100]}")
            texts = [
                file
                for file in files
                if re.match(r"(?i)(licen[cs]e|copying|notice)", file.name)
                and file.suffix not in (".py", ".pyc")
            ]
            _keep(target / package.name, texts)
            if package.name.lower().startswith(("pyside", "shiboken")):
                (target / package.name / "notice.txt").write_text(_QT, encoding="utf-8")
    python = [Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), Path(sys.base_prefix, "LICENSE.txt")]
    _keep(target / "Python", [path for path in python if path.exists()])
    for package_name in _system_packages(sources):
        _keep(target / "system" / package_name, [Path("/usr/share/doc", package_name, "copyright")])
    (target / "index.txt").write_text("\n".join(sorted(listed, key=str.lower)) + "\n", encoding="utf-8")


def _keep(folder: Path, texts: list[Path]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(text for text in texts if text.is_file()):
        shutil.copyfile(
            text, folder / (f"{number}-{text.name}" if (folder / text.name).exists() else text.name)
        )


def _system_packages(sources: set[Path]) -> set[str]:
    """On Debian and its relatives: the packages whose libraries were copied in."""
    names = [f"*/{path.name}" for path in sources if str(path).startswith(("/lib", "/usr/lib"))]
    if not names or not shutil.which("dpkg"):
        return set()
    listing = subprocess.run(["dpkg", "-S", *names], capture_output=True, text=True).stdout
    return {line.partition(":")[0] for line in listing.splitlines()}
