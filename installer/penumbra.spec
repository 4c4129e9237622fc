# PyInstaller's recipe for the one-folder bundle. Run installer/build.py, not this.
import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules

root = Path(SPECPATH).parent
sys.path.insert(0, str(root))

from engine import VERSION

icon = {"win32": root / "build" / "icon.ico", "darwin": root / "build" / "icon.icns"}.get(sys.platform)

UNUSED_MODULES = [
    *("matplotlib", "PIL", "pandas", "polars", "tkinter", "IPython", "pytest", "hypothesis", "mypy", "setuptools"),
    *("rich", "pygments", "openpyxl", "clarabel", "OpenGL", "cffi", "pyswarms.utils.plotters", "pyqtgraph.opengl"),
    *("pyqtgraph.examples", "numba.np.ufunc.tbbpool", "numba.np.ufunc.omppool"),
    *(f"pyarrow.{name}" for name in ("flight", "_flight", "dataset", "_dataset", "parquet", "_parquet", "substrait")),
    *(f"pyarrow.{name}" for name in ("_substrait", "acero", "_acero", "fs", "_fs", "orc", "_orc", "cuda", "tests")),
    *(f"PySide6.Qt{name}" for name in ("Network", "Qml", "Quick", "Sql", "DBus", "UiTools", "Designer")),
    *(f"cvxopt.{name}" for name in ("glpk", "gsl", "dsdp", "fftw")),
]
# Qt's plug-ins for networks, other desktops and other image formats, and what only they need.
UNUSED_FILES = re.compile(
    r"Qt/translations|PySide6/translations|/plugins/(tls|networkinformation|egldeviceintegrations|generic|wayland|xcbgl)"
    r"|/plugins/platforms/libq(eglfs|linuxfb|minimal|vkkhr|vnc|wayland)|/plugins/platformthemes/libqgtk|virtualkeyboard"
    r"|/plugins/imageformats/(lib)?q(?!svg)|Qt6(Network|Wayland|Wl|EglFS|EglFs|Qml|Quick|Pdf|VirtualKeyboard)"
    r"|pyarrow/(include|includes|src|tests)/|pyarrow/.*\.(pxd|pyx|pxi)$|arrow(_python)?_(flight|parquet_encryption)"
    r"|pyarrow/_(azurefs|gcsfs|hdfs|s3fs|dataset|parquet|pyarrow_cpp_tests)|sklearn/.*/tests/|datasets/images/.*jpg"
)

analysis = Analysis(
    [str(root / "main.py")],
    pathex=[str(root)],
    datas=[
        *((str(path), "resources") for path in (root / "resources").iterdir() if path.suffix not in ("", ".py")),
        (str(root / "docs"), "resources/manual"),
        (str(root / "engine" / "solvers" / "pyswarms_logging.yaml"), "engine/solvers"),
    ],
    hiddenimports=[*collect_submodules("engine"), *collect_submodules("gui"), *collect_submodules("chardet")],
    excludes=UNUSED_MODULES,
    # numba keeps its machine code only for a function whose source file it can find.
    module_collection_mode={"engine.core": "py", "engine.solvers": "py"},
)
used = lambda entries: [entry for entry in entries if not UNUSED_FILES.search(entry[0].replace("\\", "/"))]
archive = PYZ(analysis.pure)
programs = [EXE(archive, analysis.scripts, exclude_binaries=True, name="penumbra", icon=icon)]
if sys.platform != "linux":  # a second program, which opens no console
    programs.append(EXE(archive, analysis.scripts, exclude_binaries=True, name="penumbra-window", icon=icon, console=False))
folder = COLLECT(*programs, used(analysis.binaries), used(analysis.datas), name="penumbra")
if sys.platform == "darwin":
    kinds = [{"CFBundleTypeName": "Penumbra project", "CFBundleTypeExtensions": ["penumbra"], "CFBundleTypeRole": "Editor"}]
    plist = {
        "CFBundleExecutable": "penumbra-window",
        "CFBundleVersion": VERSION,
        "CFBundleDocumentTypes": kinds,
        "NSHighResolutionCapable": True,
        "LSBackgroundOnly": False,  # PyInstaller would set it for the sake of the console program
    }
    BUNDLE(folder, name="Penumbra.app", icon=str(icon), version=VERSION, bundle_identifier="penumbra-svm", info_plist=plist)
