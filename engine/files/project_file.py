"""The .penumbra file: a zip archive of one JSON document and its arrays."""

import hashlib
import json
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

from engine.core.monitor import SILENT, Monitor
from engine.core.project import Project
from engine.files.disk import replacing
from engine.files.model_file import try_out
from engine.files.stored.archive import ArrayReader, ArrayWriter
from engine.files.stored.projects import HomeRecord, ProjectRecord
from engine.files.stored.records import from_json, require, to_json
from engine.files.stored.results import completed
from engine.files.stored.version_1 import projects as version_1
from engine.files.versions import Format

SUFFIX = ".penumbra"
PROJECT = Format("project", [version_1.migrate_project])
_DOCUMENT = "project.json"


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
    record = ProjectRecord.of(project, HomeRecord(path=str(home.path), stamp=home.stamp) if home else None)
    is_unchanged = None if expected is None else lambda: _stamp_at(path) in (expected, None)
    with replacing(path, is_unchanged) as file, zipfile.ZipFile(file, "w") as archive:
        arrays = ArrayWriter(archive, monitor)
        content = PROJECT.head() | to_json(record, arrays.put)
        # A file that would be refused when it is opened must never take the place of a good one.
        from_json(content, ProjectRecord, arrays.written.__getitem__).value()
        archive.writestr(_DOCUMENT, json.dumps(content, allow_nan=False))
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
    with PROJECT.refusing_damage(path), zipfile.ZipFile(path) as archive:
        # Arrays are stored as they are, so an honest archive never unpacks to much more than itself.
        unpacked = sum(member.file_size for member in archive.infolist())
        require(unpacked <= 10**9 + path.stat().st_size, "it unpacks to more than 1 GB")
        member = ArrayReader(archive, monitor).get
        record = from_json(PROJECT.current(archive.read(_DOCUMENT), path, member), ProjectRecord, member)
        project = record.value()
        if project.result:
            try_out(project.result.fitted)
            project = replace(project, result=completed(project.result, monitor.quiet()))
        home = Home(Path(record.home.path), record.home.stamp) if record.home else None
        return Opened(project, _stamp(archive), home)
