"""Recording which file a table came from and how it was read, and knowing that file again."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path

from engine.core.audit import Origin
from engine.core.errors import InputError
from engine.core.monitor import SILENT, Monitor
from engine.files.disk import cannot_open
from engine.files.reading.tables import Reading


def origin_of(source: Path | str, reading: Reading, monitor: Monitor = SILENT) -> Origin:
    """`source` is the file, or the pasted text, that gave this reading."""
    given = reading.grid.options
    settled = {each.name: getattr(given, each.name) for each in fields(given)}
    if not reading.grid.header_is_given:
        del settled["header_row"]
    how = Origin(
        "",
        options={name: str(value) for name, value in settled.items() if isinstance(value, str | int | float)},
        roles={column: use.written(column) for column, use in reading.uses.items()},
        chosen_roles={column: use.written(column) for column, use in given.uses.items()},
        words={word: meaning.value for word, meaning in given.words.items()},
    )
    if isinstance(source, str):
        data = source.encode(errors="replace")
        return replace(how, sha256=hashlib.sha256(data).hexdigest(), size=len(data))
    try:
        return replace(how, name=source.name, sha256=checksum(source, monitor), size=source.stat().st_size)
    except OSError as error:
        raise cannot_open(source, error) from error


def checksum(path: Path, monitor: Monitor = SILENT) -> str:
    """The file's SHA-256, in hexadecimal."""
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
        return target.stat().st_size == origin.size and checksum(target, monitor) == origin.sha256
    return False
