"""Weka's ARFF, and KEEL, which adds inputs, outputs and ranges to it.

The libraries for ARFF miss parts of its specification (tabs, weights, comments after a row) and all of KEEL.
"""

import re
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.errors import InputError
from engine.core.limits import MAX_CELLS, MAX_FEATURES
from engine.core.monitor import Monitor
from engine.core.threads import blocks
from engine.files.reading.cells import text_array
from engine.files.reading.grid import Grid, batch_of, columns_of, make_grid
from engine.files.reading.header import Header
from engine.files.reading.options import ReadOptions
from engine.files.reading.sizes import require_grid_size, require_size_by_head

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_FIELD = re.compile(rf"(?:^|,)\s*({_QUOTED}(?=\s*(?:,|$))|[^,]*)")
_COMMENT = re.compile(rf"(?<![^\s,{{])(?:{_QUOTED})|(%.*)")
_ATTRIBUTE = re.compile(rf"({_QUOTED}|[^\s{{]+)\s*(?:\{{(.*)\}}|([a-zA-Z]*))")
_WEIGHT = re.compile(r"[\s,]\{\s*([\d.eE+-]+)\s*\}$")
_SPARSE_ENTRY = re.compile(rf"(\d+)\s+({_QUOTED}|[^,]*[^,\s])|[^,\s][^,]*")
_NOT_PLAIN = re.compile(r"""['"%{]""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_MISSING = ("?", "<null>")
_WEIGHTS = "instance weight"


@dataclass(frozen=True)
class _Attribute:
    """A nominal attribute has `values`, and any other has a `kind`, such as numeric or date."""

    name: str
    kind: str
    values: tuple[str, ...]


@dataclass
class _Declarations:
    attributes: list[_Attribute] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)


def is_arff(text: str) -> bool:
    return bool(re.search(r"(?im)^[ \t]*@relation\b", text))


def read_arff(text: str, options: ReadOptions, monitor: Monitor) -> Grid:
    parts = re.split(r"(?im)^[ \t]*@data\b.*$", text.replace("\r", "\n"), maxsplit=1)
    declared = _declarations(parts[0])
    if len(parts) < 2 or not declared.attributes:
        raise InputError("This ARFF or KEEL file lacks its @attribute or @data lines.")
    attributes, options = declared.attributes, replace(options, decimal=".")
    lines = [line for line in map(str.strip, parts[1].split("\n")) if line and line[0] != "%"]
    require_grid_size(len(lines), len(attributes))
    if len(attributes) > MAX_FEATURES or len(lines) * len(attributes) > MAX_CELLS:
        require_size_by_head(_grid_of(lines[:1], attributes, options, monitor), len(lines))
    return _with_declarations(_grid_of(lines, attributes, options, monitor), declared)


def _declarations(text: str) -> _Declarations:
    declared = _Declarations()
    # A list of values may run over several lines.
    plain = "\n".join(_without_comment(line) for line in text.split("\n"))
    for keyword, written in re.findall(r"(?ms)^[ \t]*@(\w+)(.*?)(?=^[ \t]*@|\Z)", plain):
        keyword, rest = keyword.lower(), written.replace("\n", " ").strip()
        if keyword == "attribute":
            declared.attributes.append(_attribute(rest))
        elif keyword in ("input", "inputs"):
            declared.inputs += _values(rest)
        elif keyword in ("output", "outputs"):
            declared.outputs += _values(rest)
    return declared


def _attribute(text: str) -> _Attribute:
    found = _ATTRIBUTE.match(text)
    if found is None:
        raise InputError("An @attribute line has no name.")
    name, kind = _unquoted(found[1]), (found[3] or "").lower()
    if kind == "relational":
        raise InputError(f"The attribute “{name}” is relational. Only a flat table can be read.")
    return _Attribute(name, kind, tuple(_values(found[2] or "")))


def _without_comment(line: str) -> str:
    if "%" not in line:
        return line
    return _COMMENT.sub(lambda found: "" if found[1] else found[0], line).strip()


def _unquoted(word: str) -> str:
    if len(word) < 2 or word[0] not in "'\"" or word[-1] != word[0]:
        return word
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), word[1:-1])


def _values(text: str, count: int | None = None) -> list[str]:
    """Commas or white space part the values. KEEL leaves spaces unquoted, so commas alone are tried first."""
    words = [word.strip() for word in _FIELD.findall(text)]
    if len(words) == 1 or count not in (None, len(words)):
        words = _WORD.findall(text)
    return [_unquoted(word) for word in words]


def _grid_of(lines: list[str], attributes: list[_Attribute], options: ReadOptions, monitor: Monitor) -> Grid:
    names = [attribute.name for attribute in attributes]
    weights: dict[int, str] = {}
    for row, line in enumerate(lines):
        if "%" in line or line[-1] == "}":
            line = _without_comment(line)
            if weight := _WEIGHT.search(line):
                weights[row], line = weight[1], line[: weight.start()].rstrip(", \t")
            lines[row] = line
    if any(line.startswith("{") for line in lines):
        body = _sparse_body(lines, attributes, monitor)
    else:
        body = _dense_body(lines, len(attributes), monitor)
    body = [pc.if_else(pc.is_in(column, text_array(_MISSING)), "", column) for column in body]
    if weights:
        names.append(_WEIGHTS)
        body.append(text_array([weights.get(row, "1") for row in range(len(lines))]))
    return make_grid(Header(names, 0, 0), body, options, monitor)


def _dense_row(line: str, row: int, count: int) -> list[str]:
    cells = line.split(",")
    if len(cells) != count or _NOT_PLAIN.search(line):
        cells = _values(line, count)
    if len(cells) != count:
        raise InputError(
            f"Data row {row + 1} has {len(cells)} cells, but the file declares {count} attributes."
        )
    return cells


def _dense_body(lines: list[str], count: int, monitor: Monitor) -> list[pa.Array]:
    batches = []
    for part in blocks(len(lines), max(50, 30_000 // count)):
        monitor.report(part.start / len(lines), "Reading")
        batches.append(batch_of([_dense_row(lines[row], row, count) for row in range(part.start, part.stop)]))
    return [pc.utf8_trim_whitespace(column) for column in columns_of(batches)]


def _sparse_body(lines: list[str], attributes: list[_Attribute], monitor: Monitor) -> list[pa.Array]:
    """A value that is absent is 0, or a nominal attribute's first."""
    given: list[dict[int, str]] = [{} for _ in attributes]
    for row, line in enumerate(lines):
        monitor.check()
        for place, value in _entries(line, row, len(attributes)):
            given[place][row] = value
    body = []
    for attribute, cells in zip(attributes, given, strict=True):
        monitor.check()
        sources = np.zeros(len(lines), dtype=np.int32)
        sources[list(cells)] = np.arange(1, len(cells) + 1)
        absent = attribute.values[0] if attribute.values else "0"
        body.append(text_array([absent, *cells.values()]).take(sources))
    return body


def _entries(line: str, row: int, count: int) -> list[tuple[int, str]]:
    if not line.startswith("{"):
        return list(enumerate(cell.strip() for cell in _dense_row(line, row, count)))
    if not line.endswith("}"):
        raise InputError(f"Data row {row + 1} lacks its closing brace.")
    entries = []
    for entry in _SPARSE_ENTRY.finditer(line[1:-1]):
        if entry[1] is None or int(entry[1][:20]) >= count:
            raise InputError(f"“{entry[0]}” in a sparse row names no attribute.")
        entries.append((int(entry[1]), _unquoted(entry[2])))
    return entries


def _with_declarations(grid: Grid, declared: _Declarations) -> Grid:
    # The grid may have tidied a name, or numbered one that came twice.
    attributes = dict(zip(grid.columns, declared.attributes, strict=False))
    nominal = {name: attribute.values for name, attribute in attributes.items() if attribute.values}
    unlisted = [name for name, attribute in attributes.items() if attribute.name not in declared.inputs]
    outputs = [name for name, attribute in attributes.items() if attribute.name in declared.outputs]
    if not outputs:
        candidates = [name for name in nominal if name in unlisted] or unlisted or list(attributes)
        outputs = [name for name in candidates if name.lower() == "class"] or candidates[-1:]
    left_out = {name: "it holds dates" for name, attribute in attributes.items() if attribute.kind == "date"}
    left_out |= dict.fromkeys(outputs, "the file lists it as another output")
    if declared.inputs:
        left_out |= dict.fromkeys(unlisted, "the file does not list it among its inputs")
    left_out |= dict.fromkeys(list(grid.columns)[len(attributes) :], "it holds the rows' weights")
    left_out.pop(outputs[0])
    notes = [
        note for name, values in nominal.items() for note in _undeclared(name, grid.columns[name], values)
    ]
    return replace(
        grid, declared=outputs[0], left_out=left_out, categories=nominal, notes=(*grid.notes, *notes)
    )


def _undeclared(name: str, column: pa.Array, values: tuple[str, ...]) -> list[str]:
    others = [value for value in pc.unique(column).to_pylist() if value and value not in values]
    if not others:
        return []
    return [f"“{name}” has values that the file does not declare, such as “{others[0]}”."]
