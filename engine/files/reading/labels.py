"""The class column as codes and names."""

import re
import unicodedata

import numpy as np
import pyarrow as pa

from engine.core.arrays import Ints
from engine.core.limits import MAX_CLASSES, require_within
from engine.core.table import NO_CLASS
from engine.files.reading.names import folded

# `NA` and `None` are left to be classes: North America, and no finding.
_NO_CLASS = re.compile(
    r"\?+|-+|[—–.]|n/a|n\.a\.?|nan|null|<na>|<null>|\(blank\)|missing|#[a-zä/0_ ]+[!?]|#n/a|#nv|#n/d|#na|=[a-z]+\(.*"
)


def read_labels(texts: pa.Array, column: str, exact: bool = False) -> tuple[Ints, tuple[str, ...], list[str]]:
    """Codes, class names, and notes on spellings that were joined. `exact` text is taken as it is."""
    coded = texts.dictionary_encode()
    things = f"classes in the column “{column}”"
    if len(coded.dictionary) > 50 * MAX_CLASSES:
        require_within(len(coded.dictionary), MAX_CLASSES, things)
    spellings, places = coded.dictionary.to_pylist(), coded.indices.to_numpy()
    counts = np.bincount(places, minlength=len(spellings))
    no_class = {""} if exact else _no_class_keys(spellings)
    families: dict[str, list[int]] = {}
    for index in sorted(range(len(spellings)), key=lambda index: (-counts[index], spellings[index])):
        key = spellings[index] if exact else label_key(spellings[index])
        if key not in no_class:
            families.setdefault(key, []).append(index)
    require_within(len(families), MAX_CLASSES, things)
    ordered = sorted(families.values(), key=lambda family: _natural(spellings[family[0]]))
    codes = np.full(len(spellings), NO_CLASS)
    for code, family in enumerate(ordered):
        codes[family] = code
    notes = [
        f"These are one class: {', '.join(f'“{spellings[index]}”' for index in family)}."
        for family in ordered
        if len(family) > 1
    ]
    names = [spellings[family[0]] for family in ordered]
    lone = [f"“{name}”" for name, family in zip(names, ordered, strict=True) if counts[family].sum() == 1]
    if 0 < len(lone) <= len(names) - 2:
        notes.append(f"A class of one row may be a typing slip: {', '.join(lone[:5])}.")
    return (
        codes[places],
        tuple(names if exact else [unicodedata.normalize("NFC", name) for name in names]),
        notes,
    )


def _no_class_keys(spellings: list[str]) -> set[str]:
    """Beside `+`, a dash is a class."""
    keys = set(map(label_key, spellings))
    blanks = {key for key in keys if not key or _NO_CLASS.fullmatch(key)}
    return blanks - {"-"} if "+" in keys else blanks


def label_key(label: str) -> str:
    """Equal for spellings of one label."""
    return re.sub(
        r"^\+?(-?\d+)(?:[.,]0+)?$|(?<=[^\W\d])\.$",
        r"\1",
        " ".join(folded(unicodedata.normalize("NFKC", label)).replace("−", "-").split()),
    )


def _natural(label: str) -> tuple[list[object], str]:
    pieces = re.split(r"([0-9]{1,18})", folded(label))
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], label
