"""Long tables, which have a line for each sample and analyte."""

from dataclasses import dataclass

import numpy as np

from engine.core.errors import InputError
from engine.core.limits import MAX_FEATURES
from engine.files.reading import vocabulary
from engine.files.reading.draft import Draft
from engine.files.reading.evidence import Profile, agreement
from engine.files.reading.names import find_column, folded
from engine.files.reading.options import Layout, ReadOptions
from engine.files.reading.outcomes import Choice
from engine.files.reading.widening import qualifies, widen

_AS_IT_IS = Choice("Each line is a sample", ReadOptions(layout=Layout.ROWS))
_AS_LONG = Choice("Each line is one measurement", ReadOptions(layout=Layout.LONG))
_MOST_COLUMNS = 60
_SAMPLE_WORDS = vocabulary.NAMING - {"n", "0", "°"}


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
        if each.is_numeric and not qualifies(each) and not each.said & vocabulary.NAMING
    ]
    named = any(each.said & vocabulary.VALUE for each in measured)
    return any(each.is_text for each in columns) and len(measured) <= (12 if named else 4)


def _could_be_key(column: Profile, is_likely: bool) -> bool:
    """Analytes may be wavelengths or masses."""
    if column.said & vocabulary.ANALYTE:
        return column.filled > 0
    is_likely = is_likely or column.is_text or bool(column.said & _SAMPLE_WORDS)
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
            form.sample.said & _SAMPLE_WORDS or form.analyte.said & vocabulary.ANALYTE - vocabulary.CLASS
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
        and not qualifies(each)
        and not (each.is_whole and (each.is_date or each.said <= vocabulary.NAMING | vocabulary.COUNTER))
        and agreement(sample, each) < 1
        and (agreement(analyte, each) < 1 or len(sample.sizes) == 1)
    ]
    named = [each for each in values if each.said & vocabulary.VALUE]
    named = [each for each in named if not each.said & {"mean", "average"}] or named
    values = named if len(named) == 1 else sorted(values, key=lambda each: each not in named)
    return _Form(sample, analyte, values) if values else None


def _spread(draft: Draft, form: _Form) -> None:
    if len(form.values) > 1:
        choices = [
            Choice(each.name, ReadOptions(layout=Layout.LONG, value_column=each.name))
            for each in form.values[:6]
        ]
        draft.ask("Which column of this long table holds the measurements?", (*choices, _AS_IT_IS))
    widen(draft, form.sample.name, form.analyte.name, form.values[0].name)
