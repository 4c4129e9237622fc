"""Where the app keeps its own files."""

import os
from pathlib import Path

from platformdirs import user_data_path
from PySide6.QtCore import QSettings


def data_folder() -> Path:
    return Path(os.environ.get("PENUMBRA_HOME") or user_data_path("Penumbra", appauthor=False))


def log_file() -> Path:
    return data_folder() / "penumbra.log"


def preferences() -> QSettings:
    return QSettings(str(data_folder() / "preferences.ini"), QSettings.Format.IniFormat)


def recent_files() -> list[Path]:
    stored = str(preferences().value("recent", ""))
    return [Path(line) for line in stored.splitlines()]


def remember(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_files()])
    preferences().setValue("recent", "\n".join(map(str, list(paths)[:8])))
