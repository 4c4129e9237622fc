"""Reading new samples for a trained model: by name, in any order, as its training file was read."""

import re
from collections.abc import Mapping
from dataclasses import replace

import pyarrow as pa

from engine.core.classifier import Classifier
from engine.core.dataset import Dataset
from engine.core.edits import column_names, new_table, with_tolerance
from engine.core.errors import InputError
from engine.core.monitor import SILENT, Monitor
from engine.core.sources import FeatureSource, Part, Tolerance
from engine.core.table import NumberColumn, Role, Table
from engine.files.reading.cells import text_array
from engine.files.reading.containers import Source
from engine.files.reading.decimals import decide_decimal
from engine.files.reading.features import join_feature
from engine.files.reading.names import bare_part, folded
from engine.files.reading.options import ReadOptions, Use
from engine.files.reading.roles import Profile, assign_uses
from engine.files.reading.tables import Reading, build_table, survey

_UNNAMED = re.compile(r"column \d+")


def read_samples(
    source: Source,
    classifier: Classifier | Dataset,
    options: ReadOptions | None = None,
    monitor: Monitor = SILENT,
) -> Reading:
    """Its table has exactly the model's features, in the model's order."""
    options = options or ReadOptions()
    origins = classifier.sources
    k = options.k or max((origin.k for origin in origins if origin.columns), default=1)
    grid, profiles = survey(source, replace(options, k=k), monitor)
    wanted = [
        origin.columns or {Part.VALUE: name}
        for name, origin in zip(classifier.features, origins, strict=True)
    ]
    claimed = [column for columns in wanted for column in columns.values()]
    if grid.sparse:
        profiles |= {
            name: Profile(name, pa.repeat("0", len(grid)), options)
            for name in classifier.features
            if name not in profiles
        }
    # Letter case is ignored, except between names such as Co and CO that the model tells apart.
    loose = {folded(name): profile for name, profile in profiles.items() if name not in claimed}
    found = {
        name: profiles.get(name) or loose.get(folded(name)) for name in (*claimed, classifier.class_column)
    }
    by_key, label = {name: each for name, each in found.items() if each}, found[classifier.class_column]
    filled = [profile for profile in profiles.values() if profile.filled]
    if all(_UNNAMED.fullmatch(name) for name in (*claimed, *profiles)) and len(filled) == len(claimed):
        by_key, label = (
            dict(zip(claimed, filled, strict=True)),
            None,
        )  # no names, and nothing but the features
    uses = assign_uses(grid, profiles, with_class=False)
    if label and not any(use.role is Role.CLASS for use in uses.values()):
        uses[label.name] = Use(Role.CLASS)
    guessed = build_table(grid, profiles, uses, monitor)
    numbers = tuple(
        _as_trained(
            _feature(name, columns, by_key, guessed.table, {each.name for each in by_key.values()}, k), origin
        )
        for name, columns, origin in zip(classifier.features, wanted, origins, strict=True)
    )
    return replace(guessed, table=replace(guessed.table, numbers=numbers), notes=grid.notes)


def typed_sample(texts: Mapping[str, str], classifier: Classifier) -> Table:
    """One sample, from what was typed for each feature."""
    origins = classifier.sources
    written = [texts.get(name, "") for name in classifier.features]
    decimal = decide_decimal([text_array(written)])
    numbers = []
    for name, text, origin in zip(classifier.features, written, origins, strict=True):
        profile = Profile(name, text_array([text]), ReadOptions(decimal=decimal, k=origin.k))
        numbers.append(_as_trained(join_feature(name, Role.FEATURE, {Part.VALUE: profile}, 1)[0], origin))
    return replace(new_table(rows=1), numbers=tuple(numbers))


def for_model(samples: Table, classifier: Classifier) -> Table | None:
    """Samples that were read for an earlier model, as this one takes them. None if they lack a feature."""
    columns = {column.name: column for column in samples.numbers}
    if not set(classifier.features) <= set(columns):
        return None
    origins = zip(classifier.features, classifier.sources, strict=True)
    return replace(samples, numbers=tuple(_as_trained(columns[name], origin) for name, origin in origins))


def _as_trained(column: NumberColumn, origin: FeatureSource) -> NumberColumn:
    """Plain numbers get the tolerance that the training column was given, and no other."""
    if origin.tolerance is not None:
        return with_tolerance(column, origin.tolerance)
    return with_tolerance(column, Tolerance(0, False)) if column.source.tolerance else column


def _feature(
    name: str,
    wanted: Mapping[Part, str],
    by_key: dict[str, Profile],
    guessed: Table,
    claimed: set[str],
    k: float,
) -> NumberColumn:
    """From the columns that training used, or in another notation that has not lost its uncertainty."""
    # A column called only SD is known by its place, which may have changed.
    absent = [
        column
        for column in wanted.values()
        if column not in by_key or (len(wanted) > 1 and bare_part(column))
    ]
    own = {by_key[column].name for column in wanted.values() if column in by_key}
    for other in (
        column
        for column in guessed.numbers
        if folded(column.name) in (folded(name), *map(folded, wanted.values()))
    ):
        columns = set(other.source.columns.values())
        if columns & (claimed - own) and not any(map(bare_part, columns)):
            continue
        richer = len(columns) > len(wanted)
        if richer or (absent and (len(wanted) == 1 or other.is_uncertain)):
            return replace(other, name=name, role=Role.FEATURE)
    if absent:
        listed = " or ".join(f"“{column}”" for column in absent)
        hint = " Columns are matched by name, so include the header row." * any(
            map(_UNNAMED.fullmatch, column_names(guessed))
        )
        raise InputError(f"The samples have no column {listed}, which the model needs for “{name}”.{hint}")
    return join_feature(name, Role.FEATURE, {part: by_key[column] for part, column in wanted.items()}, k)[0]
