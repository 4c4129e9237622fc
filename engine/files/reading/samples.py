"""Reading new samples for a trained model: by name, in any order, as its training file was read."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pyarrow as pa

from engine.core.classifier import Classifier
from engine.core.dataset import Dataset
from engine.core.edits import Tolerance, new_table, with_tolerance
from engine.core.errors import InputError
from engine.core.monitor import SILENT, Monitor
from engine.core.table import NumberColumn, Role, Table
from engine.files.reading.cells import text_array
from engine.files.reading.containers import Source
from engine.files.reading.decimals import decide_decimal
from engine.files.reading.features import join_feature
from engine.files.reading.names import folded
from engine.files.reading.options import Part, ReadOptions, Use
from engine.files.reading.roles import Profile, assign_uses
from engine.files.reading.tables import build_table, survey


def read_samples(
    source: Source,
    classifier: Classifier | Dataset,
    options: ReadOptions | None = None,
    monitor: Monitor = SILENT,
) -> Table:
    """A table with exactly the model's features, in the model's order."""
    options = options or ReadOptions()
    recipes = classifier.sources or ({},) * len(classifier.features)
    if options.k == 1:
        options = replace(options, k=max(recipe.get("k", 0) for recipe in recipes) or 1)
    grid, profiles = survey(source, options, monitor)
    if grid.sparse:
        absent = [name for name in classifier.features if name not in profiles]
        profiles |= {name: Profile(name, pa.repeat("0", len(grid)), options) for name in absent}
    by_key = {folded(name): profile for name, profile in profiles.items()}
    uses = assign_uses(grid, profiles, with_class=False)
    label = by_key.get(folded(classifier.class_column))
    if (
        label
        and not any(use.role is Role.CLASS for use in uses.values())
        and not label.name.startswith("column ")
    ):
        uses[label.name] = Use(Role.CLASS)
    guessed = build_table(grid, profiles, uses, monitor).table
    numbers = tuple(
        _as_trained(_feature(name, recipe, by_key, guessed, options.k), recipe)
        for name, recipe in zip(classifier.features, recipes, strict=True)
    )
    return replace(guessed, numbers=numbers)


def typed_sample(texts: Mapping[str, str], classifier: Classifier) -> Table:
    """One sample, from what was typed for each feature."""
    recipes = classifier.sources or ({},) * len(classifier.features)
    written = [texts.get(name, "") for name in classifier.features]
    decimal = decide_decimal([text_array(written)])
    numbers = []
    for name, text, recipe in zip(classifier.features, written, recipes, strict=True):
        profile = Profile(name, text_array([text]), ReadOptions(decimal=decimal, k=recipe.get("k", 1)))
        numbers.append(_as_trained(join_feature(name, Role.FEATURE, {Part.VALUE: profile}, 1)[0], recipe))
    return replace(new_table(rows=1), numbers=tuple(numbers))


def _as_trained(column: NumberColumn, recipe: Mapping[str, Any]) -> NumberColumn:
    """Plain numbers get the tolerance that the training column was given."""
    return with_tolerance(column, Tolerance(**recipe["tolerance"])) if "tolerance" in recipe else column


def _feature(
    name: str, recipe: Mapping[str, Any], by_key: dict[str, Profile], guessed: Table, k: float
) -> NumberColumn:
    wanted = recipe.get("columns") or {"value": name}
    absent = [column for column in wanted.values() if folded(column) not in by_key]
    spellings = {folded(name), *map(folded, wanted.values())}
    other = next((column for column in guessed.numbers if folded(column.name) in spellings), None)
    # The same feature in another notation will do, as long as it has not lost its uncertainty.
    richer = other is not None and len(other.source["columns"]) > len(wanted)
    if other is not None and (
        richer
        or (absent and (len(wanted) == 1 or len(other.source["columns"]) > 1 or not other.cells.is_crisp))
    ):
        return replace(other, name=name, role=Role.FEATURE)
    if not absent:
        return join_feature(
            name, Role.FEATURE, {Part(part): by_key[folded(column)] for part, column in wanted.items()}, k
        )[0]
    if folded(name) in by_key and len(wanted) == 1:
        return join_feature(name, Role.FEATURE, {Part.VALUE: by_key[folded(name)]}, k)[0]
    raise InputError(
        f"The samples have no column {' or '.join(f'“{column}”' for column in absent)}, which the model needs."
    )
