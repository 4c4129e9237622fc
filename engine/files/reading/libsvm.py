"""LIBSVM's sparse text: a label, then pairs such as `3:0.5`."""

import io
import re
from dataclasses import replace

import pyarrow as pa

from engine.core.errors import InputError
from engine.core.limits import require_table_size
from engine.core.monitor import Monitor
from engine.files.reading.cells import text_array
from engine.files.reading.grid import Grid, make_grid
from engine.files.reading.header import Header
from engine.files.reading.options import ReadOptions

_NUMBER = r"[+-]?(?:[\d.]+(?:e[+-]?\d+)?|nan|inf)"
_ROW = re.compile(rf"(?i)\s*{_NUMBER}(?:,\d+)*\s+(?:qid:\d+\s+)?\d+:{_NUMBER}(?:\s+\d+:|\s*$)")


def is_libsvm(text: str) -> bool:
    """Only a row's first pair is looked at, as the text may stop in the middle of a row."""
    lines = [line.partition("#")[0] for line in text.splitlines()[:200]]
    rows = [line for line in lines if len(line.split()) > 1][:10]
    return bool(rows) and all(map(_ROW.match, rows))


def read_libsvm(text: str, options: ReadOptions, monitor: Monitor) -> Grid:
    lines = [row for line in text.splitlines() if (row := line.partition("#")[0].strip())]
    # Indices rise along a row, so the last ones give the width.
    lasts = {line.rsplit(None, 1)[-1].rpartition(":")[0][:18] for line in lines}
    require_table_size(len(lines), max((int(last) for last in lasts if last.isdecimal()), default=0))
    labels = [line.split(None, 1)[0] for line in lines]
    if any("," in label for label in labels):
        raise InputError("This LIBSVM file gives a row several labels. Each row can have only one class.")

    from sklearn.datasets import load_svmlight_file  # slow to load

    try:
        matrix, _ = load_svmlight_file(io.BytesIO("\n".join(lines).encode()), zero_based=True)
    except (ValueError, OverflowError) as error:
        raise InputError(f"This LIBSVM file cannot be read: {error}.") from error
    places = range(0 if 0 in matrix.indices else 1, matrix.shape[1])
    by_column, body = matrix.tocsc(), []
    for place in places:
        monitor.report(place / matrix.shape[1], "Reading")
        body.append(pa.array(by_column[:, place].toarray()[:, 0]).cast(pa.string()))
    body.append(text_array([f"{float(label):.15g}" if "e" in label.lower() else label for label in labels]))
    header = Header([*(f"x{place}" for place in places), "class"], 0, 0)
    grid = make_grid(header, body, replace(options, decimal="."), monitor)
    return replace(grid, declared="class", sparse=True)
