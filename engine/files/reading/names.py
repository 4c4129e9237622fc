"""The words of a column's name, and finding a column by what the user calls it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence

from engine.core.errors import InputError
from engine.files.reading import vocabulary
from engine.files.reading.tagged import read_heading

_WORD_BREAK = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?i:(?<=sample)|(?<=patient)|(?<=subject)|(?<=case))(?=(?i:id|no)\b)|(?<=\b(?i:id))(?=\d)"
)
_UNIT = re.compile(rf"[(\[].*[)\]]|{vocabulary.UNIT}")


def folded(text: str) -> str:
    """Text as it is compared: without surrounding space, letter case or ways of composing accents."""
    return unicodedata.normalize("NFC", text).strip().casefold()


def words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+|[#%°]", folded(_WORD_BREAK.sub(" ", name)))


def is_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(text.lower()))


def is_unnamed(name: str) -> bool:
    """Whether the name was made up for a column that had none."""
    return bool(re.fullmatch(r"column \d+", name))


def unique_names(names: Sequence[str]) -> list[str]:
    """A repeated name gets a number."""
    taken, seen, unique = set(names), Counter[str](), []
    for name in names:
        new = name
        while seen[name] and new in taken:
            seen[name] += 1
            new = f"{name} #{seen[name]}"
        seen[name] = seen[name] or 1
        taken.add(new)
        unique.append(new)
    return unique


def as_written(name: str) -> str:
    """Without the number that `unique_names` gave it."""
    return re.sub(r" #\d+$", "", name)


def find_column(names: Collection[str], wanted: str) -> str:
    """A column by its name in any letter case, or by its number from 1, or from the end with −1."""
    if wanted in names:
        return wanted
    by_key = {folded(read_heading(name).feature): name for name in names}
    by_key |= {folded(name): name for name in names}
    if folded(wanted) in by_key:
        return by_key[folded(wanted)]
    if re.fullmatch(r"-?[1-9]\d*", wanted) and abs(int(wanted)) <= len(names):
        number = int(wanted)
        return list(names)[number - 1 if number > 0 else number]
    shown = ", ".join(list(names)[:30]) + (", …" if len(names) > 30 else "")
    raise InputError(f"There is no column “{wanted}”. The columns are: {shown}.")
