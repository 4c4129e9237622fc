"""Reading and writing whole files, with errors that the user can act on."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from engine.core.errors import InputError
from engine.core.limits import MAX_BYTES, require_within
from engine.files import drafts


class ChangedError(InputError):
    """Writing would erase what someone else has saved since the file was read."""


def read_bytes(path: Path) -> bytes:
    try:
        require_within(path.stat().st_size, MAX_BYTES, f"bytes in “{path.name}”")
        return path.read_bytes()
    except OSError as error:
        raise cannot_open(path, error) from error


def cannot_open(path: Path, error: OSError) -> InputError:
    return InputError(f"“{path}” cannot be opened: {error.strerror}.")


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


@dataclass(frozen=True)
class _Draft:
    """`asked` is the path as the user gave it, and `target` is where its links lead."""

    asked: Path
    target: Path
    path: Path
    file: BinaryIO

    def put_in_place(self) -> None:
        if sys.platform == "win32":
            self.file.close()  # an open file cannot be renamed there
        _rename(self.path, self.target, self.asked)

    def discard(self) -> None:
        with suppress(OSError):
            self.file.close()
        with suppress(OSError):
            self.path.unlink(missing_ok=True)


_waiting: ContextVar[list[_Draft] | None] = ContextVar("drafts that wait for each other", default=None)


@contextmanager
def replacing(path: Path, is_unchanged: Callable[[], bool] | None = None) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete and on the disk, or not at all.

    `is_unchanged` is asked at the last moment. If it says no, or another process is writing the same
    file, the error is a `ChangedError`.
    """
    target, waiting = path.resolve(), _waiting.get()
    with _explained(path):
        if path.exists() and not path.is_file():
            with path.open("wb") as device:  # a folder fails here, and a device must not be replaced
                yield device
            return
        draft = _begin(path, target)
        try:
            if target.exists():
                with suppress(PermissionError):  # some drives have no modes
                    shutil.copymode(target, draft.path)
            yield draft.file
            draft.file.flush()
            os.fsync(draft.file.fileno())
            # In this order: a rival that is no longer seen has already changed the file.
            if is_unchanged and (drafts.has_rival(target, draft.path) or not is_unchanged()):
                raise ChangedError(f"“{path.name}” was changed by another window or program.")
            if waiting is None:
                draft.put_in_place()
            else:
                waiting.append(draft)
        finally:
            if draft not in (waiting or ()):
                draft.discard()


@contextmanager
def all_or_none() -> Iterator[None]:
    """The files that this thread writes inside the block appear at its end, or none of them does."""
    waiting: list[_Draft] = []
    outside = _waiting.set(waiting)
    try:
        yield
        _put_all_in_place(waiting)
    finally:
        _waiting.reset(outside)
        for draft in waiting:
            draft.discard()


def _begin(path: Path, target: Path) -> _Draft:
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(0, "the file is read-only")
    drafts.remove_dead_drafts(target.parent)
    name = drafts.new_draft(target)
    file = name.open("xb")
    drafts.hold(file)
    return _Draft(path, target, name, file)


def _put_all_in_place(waiting: list[_Draft]) -> None:
    """The old files are set aside first, so that they can come back if a later one cannot be replaced."""
    set_aside: list[tuple[Path, Path]] = []
    placed: list[Path] = []
    try:
        for draft in waiting:
            with _explained(draft.asked):
                if draft.target.exists():
                    old = draft.path.with_suffix(".old")
                    _rename(draft.target, old, draft.asked)
                    set_aside.append((old, draft.target))
                draft.put_in_place()
                placed.append(draft.target)
    except BaseException:
        for target in placed:
            target.unlink(missing_ok=True)
        for old, target in reversed(set_aside):
            old.replace(target)
        raise
    for old, _ in set_aside:
        with suppress(OSError):
            old.unlink()


def _rename(source: Path, destination: Path, asked: Path) -> None:
    try:
        os.replace(source, destination)
    except PermissionError as error:
        # The folder took a draft and the file is not read-only. What is left is Windows' refusal
        # to move a file that is open.
        raise InputError(
            f"“{asked.name}” cannot be replaced while another program, such as Excel, has it open. "
            "Close it there and try again, or choose another name. Nothing was changed."
        ) from error


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"“{path}” cannot be written: {error.strerror or error}. Nothing was changed."
        ) from error
