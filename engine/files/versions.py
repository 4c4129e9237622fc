"""The check that every stored file gets before it is read."""

from pathlib import Path
from typing import Any

from engine.core.errors import InputError

DAMAGE = (ValueError, KeyError, TypeError, IndexError, AttributeError, RecursionError, OverflowError)
"""What reading JSON of the wrong shape raises."""


def require_readable(content: dict[str, Any], kind: str, newest: int, path: Path) -> None:
    if content["format"] != kind:
        raise ValueError(f"its format is “{content['format']}”")
    if content["version"] > newest:
        raise InputError(
            f"“{path.name}” was saved by a newer Penumbra (format {content['version']}; this one reads up to {newest}). "
            "Update Penumbra to open it. The file was not changed."
        )
