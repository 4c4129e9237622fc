"""Build the self-contained bundle for this system, check it, and pack it into dist/."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[0] = str(ROOT)

from engine import VERSION  # noqa: E402
from installer import start  # noqa: E402

BUILD, DIST = ROOT / "build", ROOT / "dist"
FOLDER = DIST / "penumbra"


def write_icons() -> None:
    from PIL import Image
    from PySide6.QtGui import QImageReader

    reader = QImageReader(str(ROOT / "resources" / "icon.svg"))
    reader.setScaledSize(reader.size() * 8)
    reader.read().save(str(BUILD / "icon.png"))
    for name in ("icon.ico", "icon.icns"):
        Image.open(BUILD / "icon.png").save(BUILD / name)


def pack() -> Path:
    name = DIST / f"penumbra-{VERSION}-{platform.system().lower()}-{platform.machine().lower()}"
    if sys.platform == "linux":
        archive = Path(f"{name}.tar.xz")
        subprocess.run(
            ["tar", "--owner=0", "--group=0", "-I", "xz -T0", "-cf", archive, "-C", DIST, FOLDER.name],
            check=True,
        )
        return archive
    if sys.platform == "darwin":
        image, staged = Path(f"{name}.dmg"), BUILD / "image"
        shutil.rmtree(staged, ignore_errors=True)
        shutil.copytree(DIST / "Penumbra.app", staged / "Penumbra.app", symlinks=True)
        shutil.copytree(FOLDER / "licences", staged / "licences")
        subprocess.run(
            [
                "hdiutil",
                "create",
                "-ov",
                "-format",
                "ULMO",
                "-volname",
                "Penumbra",
                "-srcfolder",
                staged,
                image,
            ],
            check=True,
        )
        return image
    compiler = shutil.which("iscc", path=os.environ["PATH"] + r";C:\Program Files (x86)\Inno Setup 6")
    if compiler is None:
        return Path(shutil.make_archive(str(name), "zip", DIST, FOLDER.name))
    subprocess.run(
        [compiler, f"/DVersion={VERSION}", f"/F{name.name}", ROOT / "installer" / "penumbra.iss"], check=True
    )
    return Path(f"{name}.exe")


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
    start.run(FOLDER / "penumbra", "--self-test", failure="The bundle failed its self-test.")
    packed = pack()
    print(f"{packed} ({packed.stat().st_size / 1e6:.0f} MB)")


if __name__ == "__main__":
    if Path(sys.prefix).resolve() == start.VENV.resolve():
        build()
    else:
        start.main(["--setup", "bundle"])
        sys.exit(start.hand_over(__file__))
