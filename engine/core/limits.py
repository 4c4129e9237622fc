"""The sizes past which input is refused."""

from engine.core.errors import InputError

MAX_ROWS = 2_000_000
MAX_FEATURES = 5_000
MAX_CELLS = 50_000_000
MAX_CLASSES = 200
MAX_BYTES = 1_000_000_000
MAX_KERNEL_ROWS = 200_000
MAX_MEMORY = 6_000_000_000


def require_within(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise InputError(f"Too many {things}: {count:,}, and the limit is {limit:,}.")


def require_table_size(rows: int, features: int) -> None:
    require_within(rows, MAX_ROWS, "rows")
    require_within(features, MAX_FEATURES, "features")
    require_within(rows * features, MAX_CELLS, "cells")


def require_memory(estimate: float, work: str) -> None:
    """`estimate` is in bytes, and `work` starts the message."""
    if estimate > MAX_MEMORY:
        raise InputError(
            f"{work} would need about {estimate / 1e9:.1f} GB of memory, and the limit is {MAX_MEMORY / 1e9:g} GB. "
            "Use fewer rows at a time, or fewer classes."
        )
