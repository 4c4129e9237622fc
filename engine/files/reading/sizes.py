"""Refusing a file that is past the limits before it is read."""

from engine.core.errors import InputError
from engine.core.limits import MAX_CELLS, MAX_FEATURES, MAX_ROWS, require_table_size, require_within
from engine.files.reading.grid import Grid
from engine.files.reading.pairing import count_features

# A feature takes at most three columns, and a few more may hold classes, IDs and notes.
_SPARE_COLUMNS = 100


def require_grid_size(rows: int, columns: int) -> None:
    """Refuse a grid that is past the limits however its columns are paired."""
    require_within(rows, MAX_ROWS, "rows")
    features = (columns - _SPARE_COLUMNS) // 3
    if features > MAX_FEATURES or rows * features > MAX_CELLS:
        raise InputError(
            f"A table of {rows:,} rows and {columns:,} columns is past the limits "
            f"of {MAX_FEATURES:,} features and {MAX_CELLS:,} cells."
        )


def require_size_by_head(head: Grid, rows: int) -> None:
    """Refuse a table of so many `rows`, if its first ones show that it is past the limits."""
    require_grid_size(rows, len(head.columns))
    if len(head.columns) > MAX_FEATURES or rows * len(head.columns) > MAX_CELLS:
        require_table_size(rows, count_features(head.columns))
