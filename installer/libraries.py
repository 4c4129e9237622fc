"""The shared libraries of a Linux bundle. PyInstaller silently omits any that the build machine lacks."""

import os
import re
import subprocess
import sys
from pathlib import Path

# These belong to the system: its C library, its graphics driver and its X connection.
_FROM_SYSTEM = re.compile(
    r"(ld-linux.*|lib(c|m|dl|rt|pthread|util|resolv|mvec|GL|EGL|GLX|GLdispatch|OpenGL|xcb|drm))\.so(\.\d+)*"
)


def _programs(folder: Path) -> dict[Path, list[str]]:
    """Each ELF file, with the names of the libraries that it needs."""
    found = {}
    for path in folder.rglob("*"):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                if file.read(4) == b"\x7fELF":
                    listing = subprocess.run(
                        ["objdump", "-p", path], capture_output=True, text=True, check=True
                    ).stdout
                    found[path] = [os.path.basename(name) for name in re.findall(r"NEEDED\s+(\S+)", listing)]
    return found


def prune(folder: Path) -> None:
    """Remove the libraries that were collected only for plug-ins and modules that the recipe leaves out."""
    needs = _programs(folder)
    links = [path for path in folder.rglob("*") if path.is_symlink()]
    by_name = {path.name: path.resolve() for path in (*links, *needs)}
    optional = {
        path
        for path in needs
        if path.name.startswith("lib")
        and not re.search(r"/plugins/|libpython|llvmlite|\.cpython-", str(path))
    }
    kept, waiting = set[Path](), [path for path in needs if path not in optional]
    while waiting:
        path = waiting.pop()
        if path not in kept:
            kept.add(path)
            waiting += [by_name[name] for name in needs.get(path, ()) if name in by_name]
    kept_names = {path.name for path in kept}
    for path in (path for path in optional if path.name not in kept_names):
        path.unlink()
    for link in (link for link in links if not link.exists()):
        link.unlink()


def require_resolved(folder: Path) -> None:
    present = {path.name for path in folder.rglob("*") if path.exists()}
    missing = [
        f"{path.relative_to(folder)} needs {name}"
        for path, names in _programs(folder).items()
        for name in names
        if name not in present and not _FROM_SYSTEM.fullmatch(name)
    ]
    if missing:
        sys.exit(
            "The bundle lacks shared libraries. Install them here and build again:\n  " + "\n  ".join(missing)
        )
