"""Reading and writing whole files, with errors that the user can act on."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from engine.core.errors import InputError
from engine.core.limits import MAX_BYTES, require_within


def read_bytes(path: Path) -> bytes:
    try:
        require_within(path.stat().st_size, MAX_BYTES, f"bytes in “{path.name}”")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"“{path}” cannot be opened: {error.strerror}.") from error


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete and on the disk, or not at all."""
    target = path.resolve()
    draft = target.with_name(f".{target.name[:100]}.saving")
    try:
        if target.exists() and not target.is_file():
            with path.open("wb") as device:  # a folder fails here, and a device must not be replaced
                yield device
            return
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(0, "the file is read-only")
        draft.unlink(missing_ok=True)
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(
            f"“{path}” cannot be written: {error.strerror or error}. Nothing was changed."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink(missing_ok=True)


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)
