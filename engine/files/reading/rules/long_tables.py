"""Long tables, which have a line for each sample and analyte."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.arrays import Ints
from engine.core.errors import InputError
from engine.core.limits import MAX_FEATURES, require_table_size
from engine.core.sources import Part
from engine.files.reading import vocabulary
from engine.files.reading.draft import Draft
from engine.files.reading.evidence import Profile, agreement
from engine.files.reading.names import find_column, folded, unique_names
from engine.files.reading.options import Layout, ReadOptions
from engine.files.reading.outcomes import Choice
from engine.files.reading.parts import senses

_AS_IT_IS = Choice("Each line is a sample", ReadOptions(layout=Layout.ROWS))
_AS_LONG = Choice("Each line is one measurement", ReadOptions(layout=Layout.LONG))
_MOST_COLUMNS = 60


@dataclass(frozen=True)
class _Form:
    """`values` are the columns that may hold the measurements, likeliest first."""

    sample: Profile
    analyte: Profile
    values: list[Profile]


def long_table(draft: Draft) -> None:
    options, grid = draft.options, draft.grid
    if options.layout is Layout.LONG or (options.layout is None and options.value_column):
        form = _find_form(draft, insist=True)
        if form is None:
            raise InputError("A long table needs a column of samples, one of analytes and one of values.")
        _spread(draft, form)
    elif options.layout is None and not grid.declared and 3 <= len(grid.columns) <= _MOST_COLUMNS:
        form = _find_form(draft, insist=False)
        if form is not None:
            _judge(draft, form)


def _judge(draft: Draft, form: _Form) -> None:
    """Subjects measured before and after are crossed in the same way, so the names must agree too."""
    names_analytes = bool(form.analyte.said & vocabulary.ANALYTE)
    names_values = bool(form.values[0].said) and form.values[0].words[0] in vocabulary.VALUE
    only_value = len(form.values) == 1
    sample, analyte = form.sample.name, form.analyte.name
    if draft.expected or (names_analytes and (names_values or only_value)) or (names_values and only_value):
        _spread(draft, form)
        draft.say(
            f"The table is long, so each “{sample}” became a row and each “{analyte}” a feature.", _AS_IT_IS
        )
    elif only_value or (names_analytes and not form.analyte.said & vocabulary.CLASS):
        text = f"Each “{sample}” has a line for each “{analyte}”. Are those its features?"
        others = [each for each in draft.profiles.values() if each.name not in (sample, analyte)]
        if names_analytes or any(each.could_be_class for each in others):
            draft.ask(text, (_AS_LONG, _AS_IT_IS))
            _spread(draft, form)
        else:  # turning the table would leave it without a class
            draft.ask(text, (_AS_IT_IS, _AS_LONG))


def _find_form(draft: Draft, insist: bool) -> _Form | None:
    columns = list(draft.profiles.values())
    if not (insist or draft.expected or _could_be_long(columns)):
        return None
    # Sorted by analyte, a sample's lines lie far apart.
    columns = [each.of_all_rows() for each in columns]
    keys = [each for each in columns if _could_be_key(each, insist or each is columns[0])]
    if draft.expected:
        return _expected_form(draft, keys, columns)
    analytes = [
        each
        for each in keys
        if insist or each.said & vocabulary.ANALYTE or (each.is_text and not each.is_date)
    ]
    analytes = [
        each
        for each in analytes
        if 2 <= len(each.sizes) <= MAX_FEATURES and each.mostly_repeats and not _is_the_class(draft, each)
    ]
    analytes.sort(key=lambda each: (not each.said & vocabulary.ANALYTE, not each.is_text))
    for analyte in analytes[:6]:
        samples = [each for each in keys if each is not analyte and _crosses(each, analyte, insist)]
        if samples:
            form = _with_values(draft, columns, _best_sample(samples), analyte)
            if form and (insist or _is_fine_enough(form)):
                return form
    return None


def _could_be_long(columns: list[Profile]) -> bool:
    """A quick test, which spares a wide table the slow ones."""
    if any(each.said & (vocabulary.ANALYTE - vocabulary.CLASS) for each in columns):
        return True
    measured = [
        each
        for each in columns
        if each.is_numeric and not _qualifies(each) and not each.said & vocabulary.NAMING
    ]
    named = any(each.said & vocabulary.VALUE for each in measured)
    return any(each.is_text for each in columns) and len(measured) <= (12 if named else 4)


def _could_be_key(column: Profile, is_likely: bool) -> bool:
    """Analytes may be wavelengths or masses."""
    if column.said & vocabulary.ANALYTE:
        return column.filled > 0
    is_likely = is_likely or column.is_text or bool(column.said & vocabulary.NAMING)
    return is_likely and column.could_name and not column.is_units


def _is_the_class(draft: Draft, column: Profile) -> bool:
    is_called_so = column.said and column.said <= vocabulary.CLASS - vocabulary.ANALYTE
    return bool(is_called_so) or folded(column.name) == folded(draft.options.class_column or "")


def _expected_form(draft: Draft, keys: list[Profile], columns: list[Profile]) -> _Form | None:
    """In new samples, the analytes are wherever the model's features are listed."""
    assert draft.expected
    wanted = set(map(folded, draft.expected.sources))
    if wanted.intersection(map(folded, draft.profiles)):
        return None
    analyte = next(
        (each for each in keys if wanted & set(map(folded, each.texts[:5000].unique().to_pylist()))), None
    )
    if analyte is None:
        return None
    samples = [each for each in keys if each is not analyte and _crosses(each, analyte, insist=True)]
    return _with_values(draft, columns, _best_sample(samples), analyte) if samples else None


def _crosses(sample: Profile, analyte: Profile, insist: bool) -> bool:
    """Whether most samples have most of the analytes."""
    if not sample.mostly_repeats or (len(sample.sizes) < 3 and not insist) or (sample.codes < 0).mean() > 0.1:
        return False
    pairs = len(np.unique(sample.codes * (len(analyte.sizes) + 1) + analyte.codes))
    filled = pairs / (len(sample.sizes) * len(analyte.sizes))
    is_named = analyte.said & vocabulary.ANALYTE and sample.said & vocabulary.NAMING
    return pairs > 1.3 * len(sample.sizes) and filled >= (0.3 if insist or is_named else 0.7)


def _best_sample(samples: list[Profile]) -> Profile:
    """One that is named so, and else the finest. A well or a date may cross the analytes too."""
    naming = vocabulary.SUBJECT | vocabulary.ID
    return max(
        samples,
        key=lambda each: (
            bool(each.said & naming) and not each.said & vocabulary.LIKELY_CLASS,
            not each.is_date,
            len(each.sizes),
        ),
    )


def _is_fine_enough(form: _Form) -> bool:
    """Sites crossed with classes have many lines in each cell. Samples have one, or a few replicates."""
    pairs = len(np.unique(form.sample.codes * (len(form.analyte.sizes) + 1) + form.analyte.codes))
    lines = len(form.sample.codes) / pairs
    return lines <= 1.2 or (
        lines <= 6
        and bool(
            form.sample.said & vocabulary.NAMING or form.analyte.said & vocabulary.ANALYTE - vocabulary.CLASS
        )
    )


def _with_values(draft: Draft, columns: list[Profile], sample: Profile, analyte: Profile) -> _Form | None:
    wanted = draft.options.value_column
    if wanted is None and draft.expected and draft.expected.file.value_column in draft.profiles:
        wanted = draft.expected.file.value_column
    if wanted is not None:
        return _Form(sample, analyte, [draft.profiles[find_column(draft.profiles, wanted)]])
    values = [
        each
        for each in columns
        if each.is_numeric
        and len(each.values)
        and each not in (sample, analyte)
        and not _qualifies(each)
        and not (each.is_whole and (each.is_date or each.said <= vocabulary.NAMING | vocabulary.COUNTER))
        and agreement(sample, each) < 1
        and (agreement(analyte, each) < 1 or len(sample.sizes) == 1)
    ]
    named = [each for each in values if each.said & vocabulary.VALUE]
    named = [each for each in named if not each.said & {"mean", "average"}] or named
    values = named if len(named) == 1 else sorted(values, key=lambda each: each not in named)
    return _Form(sample, analyte, values) if values else None


def _qualifies(column: Profile) -> bool:
    """Whether it is an error, a bound or a limit of the value."""
    is_bound = any(sense.part is not Part.VALUE and not sense.letter for sense in senses(column.name))
    return is_bound or bool(column.said & (vocabulary.LIMIT | {"limit"}))


def _spread(draft: Draft, form: _Form) -> None:
    """A repeated pair of sample and analyte starts another row of that sample, as a replicate."""
    grid, value = draft.grid, form.values[0]
    if len(form.values) > 1:
        choices = [
            Choice(each.name, ReadOptions(layout=Layout.LONG, value_column=each.name))
            for each in form.values[:6]
        ]
        draft.ask("Which column of this long table holds the measurements?", (*choices, _AS_IT_IS))
    lines = np.flatnonzero(draft.used & np.asarray(pc.not_equal(grid.columns[form.analyte.name], "")))
    source = {name: texts.take(lines) for name, texts in grid.columns.items()}
    if len(lines) < len(grid):
        draft.say(
            f"Lines that are hidden or name no analyte are not in the table: {len(grid) - len(lines):,}."
        )
    samples, analytes = (_codes(source[each.name]) for each in (form.sample, form.analyte))
    rows = np.unique(
        samples * len(lines) + _occurrences(samples * len(lines) + analytes), return_inverse=True
    )[1]
    require_table_size(rows.max() + 1, analytes.max() + 1)
    line_at = np.full((analytes.max() + 1, rows.max() + 1), -1)
    line_at[analytes, rows] = np.arange(len(lines))

    first_lines = np.unique(rows, return_index=True)[1]
    others = [each for each in draft.profiles.values() if each.name not in (form.analyte.name, value.name)]
    of_sample = [
        each for each in others if not _qualifies(each) and _is_of_sample(source[each.name], samples, each)
    ]
    columns = [(each.name, _per_row(source[each.name], rows, first_lines)) for each in of_sample]
    aside = []
    for own in line_at:
        analyte = source[form.analyte.name][int(own.max())].as_py()
        for each in (value, *(each for each in others if each not in of_sample)):
            name = analyte if each is value else f"{analyte} {_suffix(each, value)}"
            columns.append((name, source[each.name].take(pa.array(own, mask=own < 0)).fill_null("")))
            if each is not value and len(each.values) and not _qualifies(each):
                aside.append(len(columns) - 1)
    names = unique_names([name for name, _ in columns])
    options = replace(grid.options, layout=Layout.LONG, value_column=value.name)
    left_out = {names[place]: f"“{value.name}” holds the measurements" for place in aside}
    by_name = {name: texts for name, (_, texts) in zip(names, columns, strict=True)}
    draft.units.clear()
    draft.reshape(replace(grid, columns=by_name, options=options, hidden=None, places=(), left_out=left_out))


def _suffix(column: Profile, value: Profile) -> str:
    """`Ct SD` beside `Ct` becomes `IL6 SD`."""
    own = [word for word in re.split(r"[\s_]+", column.name) if folded(word) not in value.said]
    return " ".join(own).replace(value.name, "").strip(" _.-") or column.name


def _codes(texts: pa.Array) -> Ints:
    return pc.utf8_lower(texts).dictionary_encode().indices.to_numpy().astype(np.int64)


def _occurrences(keys: Ints) -> Ints:
    """For each key, how many equal ones came before it."""
    order = np.argsort(keys, kind="stable")
    counts = np.empty_like(order)
    counts[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return counts


def _is_of_sample(texts: pa.Array, samples: Ints, column: Profile) -> bool:
    """Whether each sample has one value in it. A class may be written on a sample's first line only."""
    filled = np.asarray(pc.not_equal(texts, ""))
    if column.said & vocabulary.FLAG and not column.said & vocabulary.LIKELY_CLASS and not filled.all():
        return False
    pairs = np.unique(samples[filled] * len(texts) + _codes(texts)[filled])
    present = len(np.unique(samples[filled]))
    return len(pairs) == present and (present == 0 or 2 * present > samples.max())


def _per_row(texts: pa.Array, rows: Ints, first_lines: Ints) -> pa.Array:
    lines, filled = first_lines.copy(), np.flatnonzero(pc.not_equal(texts, ""))
    lines[rows[filled]] = filled
    return texts.take(lines)
