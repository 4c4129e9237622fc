"""Turning a long table into one with a row for each sample and a column for each analyte."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.arrays import Bools, Ints
from engine.core.errors import InputError
from engine.core.limits import require_table_size
from engine.core.sources import Part
from engine.files.reading import vocabulary
from engine.files.reading.draft import Draft
from engine.files.reading.evidence import Profile
from engine.files.reading.labels import label_key
from engine.files.reading.names import folded, unique_names
from engine.files.reading.options import Layout
from engine.files.reading.outcomes import quoted
from engine.files.reading.parts import senses

_MOST_DISAGREEING = 0.2
"""A column still describes the samples if at most this share of them have two values in it."""


@dataclass(frozen=True)
class _Lines:
    """The file's lines that are kept, and for each its sample, analyte and row, as codes from 0."""

    kept: Ints
    samples: Ints
    analytes: Ints
    rows: Ints

    def by_analyte(self) -> Ints:
        """(analytes, rows): the file's line for each cell, or −1."""
        lines = np.full((self.analytes.max() + 1, self.rows.max() + 1), -1)
        lines[self.analytes, self.rows] = self.kept
        return lines


def qualifies(column: Profile) -> bool:
    """Whether it is an error, a bound or a limit of the value."""
    is_bound = any(sense.part is not Part.VALUE and not sense.letter for sense in senses(column.name))
    return is_bound or bool(column.said & (vocabulary.LIMIT | {"limit"}))


def widen(draft: Draft, sample: str, analyte: str, value: str) -> None:
    """Columns that describe a sample are kept once. Every other one comes again for each analyte."""
    grid, lines = draft.grid, _lines(draft, sample, analyte)
    columns: list[tuple[str, pa.Array]] = []
    varying = [draft.profiles[value]]
    for column in (each for name, each in draft.profiles.items() if name not in (analyte, value)):
        texts = _of_sample(draft, column, lines, sample)
        if texts is None:
            varying.append(column)
        else:
            columns.append((column.name, texts))
    require_table_size(lines.rows.max() + 1, lines.analytes.max() + 1)
    unused = []
    for own in lines.by_analyte():
        draft.monitor.check()
        name = " ".join(grid.columns[analyte][int(own[own >= 0].min())].as_py().split())
        for column in varying:
            if column.name != value and len(column.values) and not qualifies(column):
                unused.append(len(columns))
            heading = name if column.name == value else f"{name} {_suffix(column, varying[0])}"
            columns.append(
                (heading, grid.columns[column.name].take(pa.array(own, mask=own < 0)).fill_null(""))
            )
    names = unique_names([name for name, _ in columns])
    wide = replace(
        grid,
        columns={name: texts for name, (_, texts) in zip(names, columns, strict=True)},
        options=replace(grid.options, layout=Layout.LONG, value_column=value),
        hidden=None,
        places=(),
        left_out={names[place]: f"“{value}” holds the measurements" for place in unused},
    )
    draft.units.clear()
    draft.reshape(wide)


def _lines(draft: Draft, sample: str, analyte: str) -> _Lines:
    """A pair of sample and analyte that comes again starts another row of that sample, as a replicate."""
    columns = draft.grid.columns
    kept = np.flatnonzero(draft.used & _filled(columns[analyte]) & _filled(columns[sample]))
    if not len(kept):
        raise InputError(f"No line of this long table has both a “{sample}” and a “{analyte}”.")
    if skipped := len(draft.grid) - len(kept):
        draft.say(
            f"Lines that are hidden, or name no sample or no analyte, are not in the table: {skipped:,}."
        )
    samples = _codes(columns[sample].take(kept), folded)
    analytes = _codes(columns[analyte].take(kept), _analyte_key)
    repeats = _occurrences(samples * len(kept) + analytes)
    return _Lines(kept, samples, analytes, np.unique(samples * len(kept) + repeats, return_inverse=True)[1])


def _filled(texts: pa.Array) -> Bools:
    return np.asarray(pc.not_equal(texts, ""))


def _analyte_key(name: str) -> str:
    """Letter case is ignored, except in symbols such as Co and CO."""
    return name if len(name) <= 2 else folded(name)


def _codes(texts: pa.Array, key: Callable[[str], str]) -> Ints:
    """Equal for texts with one key, in the order in which they first come."""
    coded = texts.dictionary_encode()
    by_key: dict[str, int] = {}
    codes = [by_key.setdefault(key(text), len(by_key)) for text in coded.dictionary.to_pylist()]
    return np.array(codes)[coded.indices.to_numpy()]


def _occurrences(keys: Ints) -> Ints:
    """For each key, how many equal ones came before it."""
    order = np.argsort(keys, kind="stable")
    counts = np.empty_like(order)
    counts[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return counts


def _of_sample(draft: Draft, column: Profile, lines: _Lines, sample: str) -> pa.Array | None:
    """Its text for each row, if it describes the samples. A class may be on a sample's first line only."""
    texts = draft.grid.columns[column.name].take(lines.kept)
    filled = _filled(texts)
    is_flag = column.said & vocabulary.FLAG - vocabulary.LIKELY_CLASS and not filled.all()
    if column.name != sample and (qualifies(column) or is_flag or column.is_units):
        return None
    codes = _codes(texts, label_key if column.could_be_class else folded)
    count = lines.samples.max() + 1
    pairs = np.unique(lines.samples[filled] * len(texts) + codes[filled])
    kinds = np.bincount(pairs // len(texts), minlength=count)
    most_disagreeing = _MOST_DISAGREEING * count if column.could_be_class else 0
    if np.count_nonzero(kinds > 1) > most_disagreeing or 0 < np.count_nonzero(kinds) <= count / 2:
        return None
    line_of_sample = np.full(count, -1)
    line_of_sample[lines.samples[filled][::-1]] = np.flatnonzero(filled)[::-1]
    if (kinds > 1).any():
        names = draft.grid.columns[sample].take(lines.kept[line_of_sample[kinds > 1]]).to_pylist()
        draft.say(f"The lines of {quoted(names)} disagree about “{column.name}”, so it is left blank there.")
        line_of_sample[kinds > 1] = -1
    line_of_row = np.empty(lines.rows.max() + 1, dtype=np.int64)
    line_of_row[lines.rows] = line_of_sample[lines.samples]
    return texts.take(pa.array(line_of_row, mask=line_of_row < 0)).fill_null("")


def _suffix(column: Profile, value: Profile) -> str:
    """`Ct SD` beside `Ct` becomes `IL6 SD`."""
    own = [word for word in re.split(r"[\s_]+", column.name) if folded(word) not in value.said]
    return " ".join(own).replace(value.name, "").strip(" _.-") or column.name
