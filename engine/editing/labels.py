"""Words for what an edit touched. An edit's label is its undo step's name, and its line in the log."""

from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Ints

_MOST_NAMED = 3
_LONGEST_TEXT = 60


def quoted(text: str) -> str:
    text = " ".join(text.split())
    return f"“{text}”" if len(text) <= _LONGEST_TEXT else f"“{text[:_LONGEST_TEXT]}…”"


def name_rows(rows: Ints) -> str:
    """As `row 3`, `rows 3 to 9` or `rows 3, 5 and 8`, counted from 1."""
    numbers = np.sort(rows) + 1
    first, last = numbers[0], numbers[-1]
    if len(numbers) == 1:
        return f"row {first}"
    if len(numbers) > 2 and last - first == len(numbers) - 1:
        return f"rows {first} to {last}"
    if len(numbers) <= 2 * _MOST_NAMED:
        return f"rows {_listed([str(number) for number in numbers])}"
    return f"{len(numbers):,} rows between {first} and {last}"


def name_columns(names: Sequence[str]) -> str:
    if len(names) <= _MOST_NAMED:
        return _listed([quoted(name) for name in names])
    return f"{len(names):,} columns from {quoted(names[0])} to {quoted(names[-1])}"


def name_block(rows: Ints, names: Sequence[str]) -> str:
    return f"{name_columns(names)} in {name_rows(rows)}"


def _listed(words: Sequence[str]) -> str:
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} and {words[-1]}"
