"""Recording which file a table came from and how it was read, and knowing that file again."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

from engine.core.audit import Origin
from engine.core.errors import InputError
from engine.core.monitor import SILENT, Monitor
from engine.core.sources import Part
from engine.core.table import Role
from engine.files.disk import cannot_open
from engine.files.reading.options import Use
from engine.files.reading.tables import Reading


def origin_of(source: Path | str, reading: Reading, monitor: Monitor = SILENT) -> Origin:
    """`source` is the file, or the pasted text, that gave this reading."""
    settled = {each.name: getattr(reading.grid.options, each.name) for each in fields(reading.grid.options)}
    options = {name: str(value) for name, value in settled.items() if isinstance(value, str | int | float)}
    roles = {column: _role_text(column, use) for column, use in reading.uses.items()}
    if isinstance(source, str):
        data = source.encode(errors="replace")
        return Origin("", hashlib.sha256(data).hexdigest(), len(data), options, roles)
    try:
        return Origin(source.name, _checksum(source, monitor), source.stat().st_size, options, roles)
    except OSError as error:
        raise cannot_open(source, error) from error


def _role_text(column: str, use: Use) -> str:
    is_whole = use.part in (None, Part.VALUE) and use.feature in ("", column)
    if use.role is Role.FEATURE and use.part is not None and not is_whole:
        return f"{use.part}:{use.feature}"
    return use.role.value


def _checksum(path: Path, monitor: Monitor) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(2**22):
            monitor.check()
            digest.update(block)
    return digest.hexdigest()


def require_not_a_source(
    target: Path, opened: Iterable[Path], origin: Origin | None, monitor: Monitor = SILENT
) -> None:
    """Refuse to write over one of the `opened` files, or over the table's source wherever it now is."""
    if not target.is_file():
        return
    if any(_is_same(target, path) for path in opened) or (origin and _is_origin(target, origin, monitor)):
        raise InputError(
            f"“{target.name}” is a file that this work was read from, and an export never replaces one. "
            "Choose another name. Nothing was changed."
        )


def _is_same(target: Path, other: Path) -> bool:
    with suppress(OSError):
        return target.samefile(other)
    return False


def _is_origin(target: Path, origin: Origin, monitor: Monitor) -> bool:
    """A project keeps no folder, since it is passed around. So the name counts, and so do the contents."""
    if not origin.name:
        return False
    if target.name.casefold() == origin.name.casefold():
        return True
    with suppress(OSError):
        return target.stat().st_size == origin.size and _checksum(target, monitor) == origin.sha256
    return False
