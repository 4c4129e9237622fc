"""The .penumbra file: a zip archive of one JSON document and its arrays.

`project.json` lists `objects`, and the last is the project. Each has a `type` from `_TYPES` and its
fields by name, and refers to earlier objects and to arrays by number. Renaming or removing a field
of one of these types changes the format.
"""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from enum import Enum
from pathlib import Path
from typing import Any

import numpy as np

from engine import VERSION
from engine.core.audit import Action, Change, ChangeKind, LogEntry, Origin, SignOff
from engine.core.boundaries import Expansion, Plane
from engine.core.classifier import PairRule, Prediction
from engine.core.columns import Column
from engine.core.dataset import Dataset, Missing
from engine.core.errors import InputError
from engine.core.evaluation import Evaluation, Tuning
from engine.core.findings import Finding, Remedy, Status
from engine.core.front import Front, FrontPoint, Pin
from engine.core.kernels import Kernel
from engine.core.monitor import SILENT, Monitor
from engine.core.project import Basis, Project
from engine.core.results import PairFit, Request, Result, RowDetails
from engine.core.scaling import Scaling
from engine.core.search import Search
from engine.core.sources import FeatureSource, Tolerance
from engine.core.table import NumberColumn, Role, Table, TextColumn
from engine.core.triangles import Triangles
from engine.files.disk import replacing
from engine.files.versions import DAMAGE, require_readable

SUFFIX = ".penumbra"
FORMAT, FORMAT_VERSION = "penumbra-project", 1

_TYPES: dict[str, Any] = {
    each.__name__: each
    for each in (
        *(Basis, Column, Dataset, Evaluation, Expansion, Finding, Front, FrontPoint, Kernel),
        *(NumberColumn, PairFit, PairRule, Pin, Plane, Prediction, Project, Remedy, Request, Result),
        *(RowDetails, Scaling, Search, Table, TextColumn, Triangles, Tuning, FeatureSource, Tolerance),
        *(Change, LogEntry, Origin, SignOff),
    )
}
_CHOICES = {each.__name__: each for each in (Action, ChangeKind, Missing, Role, Status)}


@dataclass(frozen=True)
class Home:
    """The file that an autosave belongs to, and that file's stamp when its window last read or wrote it."""

    path: Path
    stamp: str


@dataclass(frozen=True)
class Opened:
    """`stamp` stands for the file's contents. Only an autosave has a `home`."""

    project: Project
    stamp: str
    home: Home | None


def save_project(
    path: Path,
    project: Project,
    monitor: Monitor = SILENT,
    *,
    expected: str | None = None,
    home: Home | None = None,
) -> str:
    """Gives the new file's stamp. If the old file's is not the `expected` one, raises `ChangedError`."""
    is_unchanged = None if expected is None else lambda: _stamp_at(path) in (expected, None)
    with replacing(path, is_unchanged) as file, zipfile.ZipFile(file, "w") as archive:
        writer = _Writer(archive, monitor)
        writer.encode(project)
        head = {"format": FORMAT, "version": FORMAT_VERSION, "written_by": f"Penumbra {VERSION}"}
        head["home"] = home and {"path": str(home.path), "stamp": home.stamp}
        archive.writestr("project.json", json.dumps({**head, "objects": writer.objects}, allow_nan=False))
        return _stamp(archive)


def _stamp(archive: zipfile.ZipFile) -> str:
    """From the members' own checksums. So it costs no reading, and a file that is only touched keeps it."""
    members = [(member.filename, member.file_size, member.CRC) for member in archive.infolist()]
    return hashlib.sha256(json.dumps(members).encode()).hexdigest()


def _stamp_at(path: Path) -> str | None:
    try:
        with zipfile.ZipFile(path) as archive:
            return _stamp(archive)
    except FileNotFoundError:
        return None
    except zipfile.BadZipFile:
        return "not an archive"


def load_project(path: Path, monitor: Monitor = SILENT) -> Project:
    return open_project(path, monitor).project


def open_project(path: Path, monitor: Monitor = SILENT) -> Opened:
    try:
        with zipfile.ZipFile(path) as archive:
            # Arrays are stored as they are, so an honest archive never unpacks to much more than itself.
            if sum(member.file_size for member in archive.infolist()) > 10**9 + path.stat().st_size:
                raise ValueError("it unpacks to more than 1 GB")
            content = json.loads(archive.read("project.json"))
            require_readable(content, FORMAT, FORMAT_VERSION, path)
            project = _checked(_Reader(archive, monitor).read(content["objects"]))
            home = content.get("home")
            return Opened(project, _stamp(archive), home and Home(Path(home["path"]), home["stamp"]))
    except InputError:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"“{path}” cannot be opened: {error.strerror}.") from error
    except (*DAMAGE, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError) as error:
        raise InputError(
            f"“{path.name}” is not a Penumbra project, or is damaged ({error}). It was not changed."
        ) from error


class _Writer:
    def __init__(self, archive: zipfile.ZipFile, monitor: Monitor) -> None:
        self._archive, self._monitor = archive, monitor
        self._seen: dict[int, Any] = {}
        self.objects: list[dict[str, Any]] = []

    def encode(self, value: Any) -> Any:
        if isinstance(value, Enum):
            return {type(value).__name__: value.value}
        if isinstance(value, np.ndarray) or is_dataclass(value):
            if id(value) not in self._seen:
                self._seen[id(value)] = (
                    self._array(value) if isinstance(value, np.ndarray) else self._object(value)
                )
            return self._seen[id(value)]
        if isinstance(value, Mapping):
            return {"map": {key: self.encode(each) for key, each in value.items()}}
        if isinstance(value, tuple | list):
            return [self.encode(each) for each in value]
        if isinstance(value, float) and not np.isfinite(value):
            return {"float": str(value)}
        return value.item() if isinstance(value, np.generic) else value

    def _object(self, value: Any) -> dict[str, int]:
        content = {each.name: self.encode(getattr(value, each.name)) for each in fields(value)}
        self.objects.append({"type": _TYPES[type(value).__name__].__name__, **content})
        return {"object": len(self.objects) - 1}

    def _array(self, array: np.ndarray) -> dict[str, str]:
        self._monitor.check()
        name = f"arrays/{len(self._archive.filelist)}.{'json' if array.dtype == object else 'npy'}"
        with self._archive.open(name, "w", force_zip64=array.nbytes > 2**28) as member:
            if array.dtype == object:
                member.write(json.dumps(array.tolist()).encode())
            else:
                np.lib.format.write_array(member, array, allow_pickle=False)
        return {"array": name}


class _Reader:
    def __init__(self, archive: zipfile.ZipFile, monitor: Monitor) -> None:
        self._archive, self._monitor = archive, monitor
        self._arrays: dict[str, np.ndarray] = {}
        self._objects: list[Any] = []

    def read(self, objects: list[dict[str, Any]]) -> Any:
        for content in objects:
            kind = _TYPES[content.pop("type")]
            self._objects.append(kind(**{name: self._decode(value) for name, value in content.items()}))
        return self._objects[-1]

    def _decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(self._decode, value))
        if not isinstance(value, dict):
            return value
        ((tag, inner),) = value.items()
        if tag == "map":
            return {key: self._decode(each) for key, each in inner.items()}
        return {"object": self._objects.__getitem__, "array": self._array, "float": float, **_CHOICES}[tag](
            inner
        )

    def _array(self, name: str) -> np.ndarray:
        if name not in self._arrays:
            self._monitor.report(len(self._arrays) / len(self._archive.filelist), "Opening")
            with self._archive.open(name) as member:
                texts = name.endswith(".json")
                self._arrays[name] = (
                    np.array(json.load(member), dtype=object)
                    if texts
                    else np.lib.format.read_array(member, allow_pickle=False)
                )
                if member.read(1):  # reading to the end also checks the member's checksum
                    raise ValueError(f"{name} is too long")
        return self._arrays[name]


def _checked(project: Project) -> Project:
    table = project.table
    arrays = [table.labels, table.used, *(column.values for column in table.texts)]
    arrays += [
        part
        for each in table.numbers
        for part in (each.cells.low, each.cells.mode, each.cells.high, each.problems)
    ]
    if not isinstance(project, Project) or any(array.shape != table.keys.shape for array in arrays):
        raise ValueError("its columns differ in length")
    if not ((table.labels >= -1) & (table.labels < len(table.classes))).all():
        raise ValueError("a row has an unknown class")
    return project
