"""Examples, icons and templates that ship with the app."""

from pathlib import Path

FOLDER = Path(__file__).parent
# An installed copy has the manual inside this package. A checkout has it beside.
MANUAL = FOLDER / "manual" if (FOLDER / "manual").is_dir() else FOLDER.parent / "docs"
