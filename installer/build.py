"""Build the self-contained bundle for this system, check it, and pack it into dist/."""

import os
import platform
import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[0] = str(ROOT)

from engine import VERSION  # noqa: E402
from installer import start  # noqa: E402

BUILD, DIST = ROOT / "build", ROOT / "dist"
FOLDER, IMAGE = DIST / "penumbra", BUILD / "image"


def write_icons() -> None:
    from PIL import Image
    from PySide6.QtGui import QImageReader

    reader = QImageReader(str(ROOT / "resources" / "icon.svg"))
    reader.setScaledSize(reader.size() * 8)
    reader.read().save(str(BUILD / "icon.png"))
    for name in ("icon.ico", "icon.icns"):
        Image.open(BUILD / "icon.png").save(BUILD / name)


def pack_for_linux(name: Path) -> Path:
    archive = Path(f"{name}.tar.xz")
    options = ("--owner=0", "--group=0", "-I", "xz -T0")
    start.run("tar", *options, "-cf", archive, "-C", DIST, FOLDER.name, failure="tar failed.")
    return archive


def stage_for_macos() -> None:
    shutil.rmtree(IMAGE, ignore_errors=True)
    shutil.copytree(DIST / "Penumbra.app", IMAGE / "Penumbra.app", symlinks=True)
    shutil.copytree(FOLDER / "licences", IMAGE / "licences")


def pack_for_macos(name: Path) -> Path:
    image = Path(f"{name}.dmg")
    options = ("-ov", "-format", "ULMO", "-volname", "Penumbra")
    start.run("hdiutil", "create", *options, "-srcfolder", IMAGE, image, failure="hdiutil failed.")
    return image


def pack_for_windows(name: Path) -> Path:
    compiler = shutil.which("iscc", path=os.environ["PATH"] + r";C:\Program Files (x86)\Inno Setup 6")
    if compiler is None:
        start.say("Inno Setup 6 is not installed, so the result is a zip file and no installer.")
        return Path(shutil.make_archive(str(name), "zip", DIST, FOLDER.name))
    script = ROOT / "installer" / "penumbra.iss"
    start.run(compiler, "/Q", f"/DVersion={VERSION}", f"/F{name.name}", script, failure="Inno Setup failed.")
    return Path(f"{name}.exe")


def shipped_programs() -> list[Path]:
    """The very files that users will start."""
    if sys.platform == "darwin":
        return [IMAGE / "Penumbra.app" / "Contents" / "MacOS" / "penumbra-window"]
    if sys.platform == "win32":
        return [FOLDER / "penumbra.exe", FOLDER / "penumbra-window.exe"]
    return [FOLDER / "penumbra"]


def build() -> None:
    from installer import libraries, licences

    BUILD.mkdir(exist_ok=True)
    write_icons()
    recipe = ROOT / "installer" / "penumbra.spec"
    start.run(
        sys.executable,
        "-m",
        "PyInstaller",
        "--noconfirm",
        "--log-level",
        "WARN",
        recipe,
        failure="PyInstaller failed.",
    )
    if sys.platform == "linux":
        libraries.prune(FOLDER)
        libraries.require_resolved(FOLDER)
        shutil.copytree(ROOT / "installer" / "linux", FOLDER, dirs_exist_ok=True)
        shutil.copy(ROOT / "resources" / "icon.svg", FOLDER / "penumbra.svg")
    licences.gather(FOLDER, BUILD / "penumbra")
    shutil.copytree(ROOT / "docs", FOLDER / "manual")
    if sys.platform == "linux" and "DISPLAY" not in os.environ:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if sys.platform == "darwin":
        stage_for_macos()
    for program in shipped_programs():
        start.run(program, "--self-test", failure=f"{program.name} failed its self-test.")
    pack = {"darwin": pack_for_macos, "win32": pack_for_windows}.get(sys.platform, pack_for_linux)
    packed = pack(DIST / f"penumbra-{VERSION}-{platform.system().lower()}-{platform.machine().lower()}")
    print(f"{packed} ({packed.stat().st_size / 1e6:.0f} MB)")


if __name__ == "__main__":
    if Path(sys.prefix).resolve() == start.VENV.resolve():
        build()
    else:
        start.main(["--setup", "bundle"])
        sys.exit(start.hand_over(__file__))
