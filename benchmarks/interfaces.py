"""Reading, the command line, the estimators and the start of the window."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.common import ROOT, generated, heading, line, ms, timed, times
from engine.core.errors import InputError
from engine.estimators import BiObjectiveSVC
from engine.files.reading.tables import read_table

_SCRIPT = """
import sys, pandas, sklearn.pipeline as p, sklearn.preprocessing as s, sklearn.svm as v
table = pandas.read_csv(sys.argv[1])
p.make_pipeline(s.StandardScaler(), v.SVC(kernel=sys.argv[2], gamma="auto")).fit(table.iloc[:, :-1], table.iloc[:, -1])
"""
_EMPTY_WINDOW = """
import os, pyqtgraph
app = pyqtgraph.mkQApp(); plot = pyqtgraph.PlotWidget(); plot.show(); app.processEvents(); plot.repaint(); os._exit(0)
"""
_OUR_WINDOW = """
import os, sys, main
from PySide6.QtWidgets import QApplication
def until_usable(app):
    window = next(each for each in app.topLevelWidgets() if hasattr(each, "opener"))
    while app.processEvents() or not window.document.runner.idle: pass
    window.repaint(); os._exit(0)
QApplication.exec = until_usable
main.main()
"""


def write_table(path: Path, rows: int, features: int, seed: int, triangles: bool) -> Path:
    data = generated(rows, features, seed, curved=True)
    cells = data.dataset(0.2).cells
    parts = {"_low": cells.low, "_mode": cells.mode, "_high": cells.high} if triangles else {"": cells.mode}
    columns = {
        f"f{j}{suffix}": part[:, j].round(4) for j in range(features) for suffix, part in parts.items()
    }
    pd.DataFrame({**columns, "class": np.array(["a", "b"])[data.y]}).to_csv(path, index=False)
    return path


def _refuse(path: Path) -> None:
    try:
        read_table(path)
    except InputError:
        return
    raise AssertionError(f"{path.name} was not refused")


def reading(seed: int) -> None:
    heading("Reading", ["File", "Ours, ms", "Over `pandas.read_csv`"])
    with tempfile.TemporaryDirectory() as folder:
        path = write_table(Path(folder, "table.csv"), 100_000, 20, seed, triangles=True)
        ours = timed(read_table, path)[0]
        line("100,000 rows × 20 triangular features", ms(ours), times(ours / timed(pd.read_csv, path)[0]))
        for name, rows, columns in (
            ("2,100,000 rows", 2_100_000, 5),
            ("6,000 features", 2_000, 6_000),
            ("60 million cells", 600_000, 100),
        ):
            path.write_bytes((b"1.25," * columns + b"a\n") * rows)
            line(f"Refusal of {name}", ms(timed(_refuse, path)[0]), "")


def _process(*arguments: object) -> float:
    command = [sys.executable, *map(str, arguments)]
    return timed(subprocess.run, command, cwd=ROOT, check=True, capture_output=True)[0]


def commands(seed: int) -> None:
    columns = [
        "Data",
        "Kernel",
        "`penumbra fit`, ms",
        "A pandas and libsvm script",
        "Estimator, ms",
        "A scaler and SVC pipeline",
    ]
    heading("Whole command, and estimator", columns)
    with tempfile.TemporaryDirectory() as folder:
        for rows in (200, 20_000):
            path, data = (
                write_table(Path(folder, "table.csv"), rows, 10, seed, triangles=False),
                generated(rows, 10, seed, True),
            )
            for kernel in ("linear", "rbf"):
                command = _process(
                    "main.py", "fit", path, "--model", "biobjective", "--set", f"kernel={kernel}", "--json"
                )
                estimator = timed(BiObjectiveSVC(kernel=kernel).fit, data.x, data.y)[0]
                pipeline = timed(
                    make_pipeline(StandardScaler(), SVC(kernel=kernel, gamma="auto")).fit, data.x, data.y
                )[0]
                line(
                    data.name,
                    kernel,
                    ms(command),
                    times(_process("-c", _SCRIPT, path, kernel) / command),
                    ms(estimator),
                    times(pipeline / estimator),
                )


def start(_seed: int) -> None:
    heading("Start to a usable window", ["Opened on", "ms", "Over an empty window with one plot"])
    empty = min(_process("-c", _EMPTY_WINDOW) for _ in range(2))
    for name, arguments in (("The start page", []), ("A table", [ROOT / "resources" / "iris24.csv"])):
        ours = min(_process("-c", _OUR_WINDOW, *arguments) for _ in range(2))
        line(name, ms(ours), times(ours / empty))
