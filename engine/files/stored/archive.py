"""The arrays of a project, as members of its zip archive."""

import json
import zipfile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.monitor import Monitor
from engine.files.stored.arrays import Array

_MOST_IN_LINE = 64  # a member of its own costs more than that many numbers do in the JSON


class ArrayWriter:
    """An array that several records share is written once. `written` holds each by its member's name."""

    def __init__(self, archive: zipfile.ZipFile, monitor: Monitor) -> None:
        self._archive, self._monitor = archive, monitor
        self._names: dict[int, str] = {}
        self.written: dict[str, NDArray[Any]] = {}

    def put(self, array: Array) -> Any:
        """What stands for the array in the JSON."""
        self._monitor.check()
        values = array.values
        if 0 < values.size <= _MOST_IN_LINE:
            return array.as_list()
        if id(values) not in self._names:
            self._names[id(values)] = self._write(values)
        return self._names[id(values)]

    def _write(self, values: NDArray[Any]) -> str:
        is_text = values.dtype == object
        name = f"arrays/{len(self.written)}.{'json' if is_text else 'npy'}"
        with self._archive.open(name, "w", force_zip64=is_text or values.nbytes > 2**28) as member:
            if is_text:
                member.write(json.dumps(values.tolist()).encode())
            else:
                np.lib.format.write_array(member, values, allow_pickle=False)
        self.written[name] = values
        return name


class ArrayReader:
    def __init__(self, archive: zipfile.ZipFile, monitor: Monitor) -> None:
        self._archive, self._monitor = archive, monitor
        self._read: dict[str, NDArray[Any]] = {}

    def get(self, name: str) -> NDArray[Any]:
        if name not in self._read:
            self._monitor.report(len(self._read) / len(self._archive.filelist))
            with self._archive.open(name) as member:
                if name.endswith(".json"):
                    values = np.array(json.load(member), dtype=object)
                else:
                    values = np.lib.format.read_array(member, allow_pickle=False)
                if member.read(1):  # reading to the end also checks the member's checksum
                    raise ValueError(f"{name} is too long")
            values.flags.writeable = False
            self._read[name] = values
        return self._read[name]
