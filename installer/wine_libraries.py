"""The system libraries that Windows 10 has and wine 8 lacks. They go into wine's prefix, never into a bundle."""

import re
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

ICU_VERSION = 78
# Wine has these too, and has to be told to prefer ours.
REPLACED = ("ucrtbase", "mscms")

_RETURN_ZERO = ".globl return_zero\nreturn_zero:\n  xor %eax, %eax\n  ret\n"
_COLOUR_PROFILES = (
    "OpenColorProfileW",
    "CloseColorProfile",
    "GetColorProfileFromHandle",
    "WcsCreateIccProfile",
)


def supply(system: Path, *, python: Path, icu: Path, qt_wheel: Path) -> None:
    """`system` is the prefix's system32. `python` and `icu` are conda environments for Windows."""
    # numpy needs complex functions that wine's C runtime leaves out.
    _replace(system, python / "ucrtbase.dll")
    # Rust, in which calamine is written, takes its random bytes from here.
    _link(system / "bcryptprimitives.dll", {"ProcessPrng": "advapi32.SystemFunction036"})
    # Qt asks for the screen's colour profile, and does without one.
    _link(system / "mscms.dll", dict.fromkeys(_COLOUR_PROFILES, "return_zero"))
    # Qt converts text with Windows' ICU, whose names carry no version, as those of every other build do.
    for part in ("uc", "dt"):
        _replace(system, icu / "Library" / "bin" / f"icu{part}{ICU_VERSION}.dll")
    forwarded = {name: f"icuuc{ICU_VERSION}.{name}_{ICU_VERSION}" for name in _icu_imports(qt_wheel)}
    _link(system / "icuuc.dll", forwarded)


def _replace(system: Path, library: Path) -> None:
    # What is there may be a link to wine's own file, which must not be written through.
    (system / library.name).unlink(missing_ok=True)
    shutil.copy(library, system)


def _link(library: Path, exports: dict[str, str]) -> None:
    """Makes a DLL in which each name leads to `return_zero` or to another DLL's function."""
    with tempfile.TemporaryDirectory() as folder:
        code, names, made = (Path(folder) / name for name in ("code.o", "names.def", library.name))
        subprocess.run(["x86_64-w64-mingw32-as", "-o", code], input=_RETURN_ZERO, text=True, check=True)
        names.write_text("EXPORTS\n" + "".join(f"{name}={target}\n" for name, target in exports.items()))
        subprocess.run(
            ["x86_64-w64-mingw32-ld", "--shared", "--entry=0", "-o", made, code, names], check=True
        )
        _replace(library.parent, made)


def _icu_imports(qt_wheel: Path) -> set[str]:
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(qt_wheel) as wheel:
        core = wheel.extract("PySide6/Qt6Core.dll", folder)
        listing = subprocess.check_output(["objdump", "--private-headers", core], text=True)
    return set(re.findall(r"\bucnv_\w+", listing, re.IGNORECASE))
