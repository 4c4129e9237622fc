"""Files that a process holds while it lives, and the drafts that a write goes to first.

The operating system lets go of a hold when its process dies, however it dies. So a hold needs no
process number or host name, and cannot go stale.
"""

import os
import secrets
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

if sys.platform != "win32":
    import fcntl

_ENDING = f".{'[0-9a-f]' * 16}.saving"
_SECONDS_TO_TAKE_HOLD = 60
_SECONDS_OF_LONGEST_WRITE = 3600


def hold(file: BinaryIO) -> None:
    """Mark an open file as in use until it is closed. On Windows, being open is that mark."""
    if sys.platform != "win32":
        with suppress(OSError):  # some network drives have no locks
            fcntl.flock(file, fcntl.LOCK_EX)


def is_held(path: Path) -> bool:
    """Whether a living process holds the file. `OSError` where the drive cannot tell."""
    try:
        if sys.platform == "win32":
            os.rename(path, path)
        else:
            with path.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except (BlockingIOError, PermissionError):
        return True
    return False


def new_draft(target: Path) -> Path:
    """A hidden name beside the target, which no other writer has."""
    return target.with_name(f"{_prefix(target)}.{secrets.token_hex(8)}.saving")


def _prefix(target: Path) -> str:
    return f".{target.name[:50]}"  # in any script, this keeps the draft's name within 255 bytes


def has_rival(target: Path, own: Path) -> bool:
    """Whether someone else has begun to write this target, and is still at it."""
    for draft in target.parent.glob(f".*{_ENDING}"):
        if draft != own and draft.name.rsplit(".", 2)[0] == _prefix(target):
            with suppress(OSError):
                if is_held(draft):
                    return True
    return False


def remove_dead_drafts(folder: Path) -> None:
    """Those that were left by a crash."""
    with suppress(OSError):
        for draft in folder.glob(f".*{_ENDING}"):
            with suppress(OSError):
                if _is_dead(draft):
                    draft.unlink()


def _is_dead(draft: Path) -> bool:
    status = draft.stat()
    age = time.time() - status.st_mtime
    if status.st_size == 0 and age < _SECONDS_TO_TAKE_HOLD:
        return False  # its writer may be between making it and holding it
    try:
        return not is_held(draft)
    except OSError:
        return age > _SECONDS_OF_LONGEST_WRITE
