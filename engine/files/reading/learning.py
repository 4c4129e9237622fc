"""The text formats of machine-learning tools: ARFF, KEEL and LIBSVM."""

import io
import re
from dataclasses import replace

import pyarrow as pa

from engine.core.errors import InputError
from engine.core.limits import require_table_size
from engine.core.monitor import Monitor
from engine.files.reading.cells import text_array
from engine.files.reading.delimited import ragged_body
from engine.files.reading.grid import Grid, make_grid
from engine.files.reading.header import Header
from engine.files.reading.options import ReadOptions

_ATTRIBUTE = re.compile(r"""(?im)^\s*@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))\s*(?:\{\s*([^,}]*))?""")


def is_arff(text: str) -> bool:
    return bool(re.search(r"(?im)^[ \t]*@relation\b", text))


def is_libsvm(text: str) -> bool:
    lines = [line.partition("#")[0] for line in text[:20_000].splitlines()[:10]]
    rows = [line for line in lines if len(line.split()) > 1]
    return bool(rows) and all(
        re.match(r"\s*[+-]?[\d.]+\s+(qid:\d+\s+)?\d+:[+-]?[\d.]+(e\S+)?(\s+\d+:|\s*$)", row) for row in rows
    )


def read_arff(text: str, options: ReadOptions, monitor: Monitor) -> Grid:
    parts = re.split(r"(?im)^[ \t]*@data[ \t]*$", text.replace("\r", "\n"), maxsplit=1)
    attributes = _ATTRIBUTE.findall(parts[0])
    if len(parts) < 2 or not attributes:
        raise InputError("This ARFF or KEEL file lacks its @attribute or @data lines.")
    names = ["".join(attribute[:3]) for attribute in attributes]
    zeros = [attribute[3].strip("'\" ") or "0" for attribute in attributes]
    data = re.sub(r"(?m)^[ \t]*%.*$", "", parts[1])
    data = re.sub(r"(?m)^[ \t]*\{(.*)\}[ \t]*$", lambda row: _dense_row(row[1], zeros), data)
    body = ragged_body(data.encode(), 0, ",", monitor, "'" if data.count("'") > data.count('"') else '"')
    if len(body) > len(names):
        raise InputError(f"A data row has {len(body)} cells, but the file declares {len(names)} attributes.")
    grid = make_grid(Header(names, 0, 0), body, replace(options, decimal="."), monitor)
    output = re.search(r"(?im)^\s*@outputs?\s+([^\s,]+)", parts[0])
    nominal = [name for name, attribute in zip(names, attributes, strict=True) if attribute[3]]
    declared = (
        output[1]
        if output
        else next((name for name in nominal if name.lower() == "class"), (nominal or names)[-1])
    )
    return replace(grid, declared=declared if declared in grid.columns else None)


def _dense_row(entries: str, zeros: list[str]) -> str:
    cells = list(zeros)
    for entry in re.findall(r"""(?:'[^']*'|"[^"]*"|[^,])+""", entries):
        place, _, value = entry.strip().partition(" ")
        if not place.isdecimal() or int(place) >= len(cells):
            raise InputError(f"“{entry.strip()}” in a sparse row names no attribute.")
        cells[int(place)] = value
    return ",".join(cells)


def read_libsvm(text: str, options: ReadOptions, monitor: Monitor) -> Grid:
    from sklearn.datasets import load_svmlight_file  # slow to load

    lines = [line for line in text.splitlines() if line.partition("#")[0].strip()]
    try:
        matrix, _ = load_svmlight_file(io.BytesIO("\n".join(lines).encode()), zero_based=True)
    except (ValueError, OverflowError) as error:
        raise InputError(f"This LIBSVM file cannot be read: {error}.") from error
    first = 0 if 0 in matrix.indices else 1
    require_table_size(matrix.shape[0], matrix.shape[1] - first)
    by_column = matrix.tocsc()
    body = [
        pa.array(by_column[:, j].toarray()[:, 0]).cast(pa.string()) for j in range(first, matrix.shape[1])
    ]
    names = [f"x{j}" for j in range(first, matrix.shape[1])]
    labels = text_array([line.split(None, 1)[0] for line in lines])
    grid = make_grid(Header([*names, "class"], 0, 0), [*body, labels], replace(options, decimal="."), monitor)
    return replace(grid, declared="class", sparse=True)
