"""The head of every stored file, and bringing an older file up to today's version."""

import json
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from engine import VERSION
from engine.core.errors import InputError
from engine.files.disk import cannot_open

_WRONG_SHAPE = (msgspec.ValidationError, ValueError, LookupError, TypeError, AttributeError, ArithmeticError)
_BROKEN_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)


@dataclass(frozen=True)
class Format:
    """The first of the `migrations` takes the JSON of version 1 to that of version 2, and so on."""

    noun: str
    migrations: Sequence[Callable[..., dict[str, Any]]]

    @property
    def name(self) -> str:
        return f"penumbra-{self.noun}"

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    def head(self) -> dict[str, Any]:
        return {"format": self.name, "version": self.version, "written_by": f"Penumbra {VERSION}"}

    def current(self, data: bytes, path: Path, *context: Any) -> dict[str, Any]:
        """A file's JSON in today's version. Each migration also gets the `context`."""
        content = json.loads(data, parse_constant=_refuse)
        version = content["version"]
        if content["format"] != self.name:
            raise ValueError(f"its format is “{content['format']}”")
        if type(version) is not int or version < 1:
            raise ValueError("it has no version")
        if version > self.version:
            raise InputError(
                f"“{path.name}” was saved by a newer Penumbra (format {version}; this one reads up to {self.version}). "
                "Update Penumbra to open it. The file was not changed."
            )
        for migrate in self.migrations[version - 1 :]:
            content = migrate(content, *context)
        return content

    @contextmanager
    def refusing_damage(self, path: Path) -> Iterator[None]:
        """Whatever reading a damaged file raises becomes one plain refusal."""
        try:
            yield
        except InputError:
            raise
        except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
            raise cannot_open(path, error) from error
        except _WRONG_SHAPE + _BROKEN_ARCHIVE as error:
            raise InputError(
                f"“{path.name}” is not a Penumbra {self.noun}, or is damaged ({error}). It was not changed."
            ) from error


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not a JSON number")
