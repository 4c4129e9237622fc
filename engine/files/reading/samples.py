"""Reading new samples for a trained model: by name, in any order, as its training file was read."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa

from engine.core.categories import category_column, category_texts
from engine.core.censoring import is_under_limit, place_censored
from engine.core.classifier import Classifier
from engine.core.dataset import Dataset, counted
from engine.core.edits import new_table, with_cells, with_tolerance
from engine.core.monitor import SILENT, Monitor
from engine.core.sources import FeatureSource, Part, Tolerance
from engine.core.table import NumberColumn, Problem, Role, Table
from engine.core.triangles import Triangles, side_by_side
from engine.files.reading import account
from engine.files.reading.building import build_table
from engine.files.reading.cells import text_array
from engine.files.reading.containers import Source
from engine.files.reading.decimals import decide_decimal
from engine.files.reading.draft import Draft, Expected
from engine.files.reading.evidence import Profile
from engine.files.reading.features import join_feature
from engine.files.reading.grid import Grid
from engine.files.reading.matching import FeatureMatcher
from engine.files.reading.names import is_unnamed
from engine.files.reading.options import Meaning, ReadOptions
from engine.files.reading.outcomes import Note, Question, QuestionError, quoted
from engine.files.reading.stacking import stack_readings
from engine.files.reading.tables import Reading, load_grid, understand

_WORTH_SAYING = {
    "written once",
    "samples in columns",
    "long table",
    "totals",
    "columns of readings",
    "specimen",
    "wild value",
}


def read_samples(
    source: Source,
    classifier: Classifier | Dataset,
    options: ReadOptions | None = None,
    monitor: Monitor = SILENT,
) -> Reading:
    """Its table has exactly the model's features, in the model's order. An open point raises `QuestionError`."""
    expected = _expected(classifier)
    options = _as_in_training(expected).updated(options or ReadOptions())
    grid = _with_expected_names(load_grid(source, options, monitor.part(0, 0.6)), expected)
    draft = understand(grid, monitor.part(0.6, 1), expected)
    if questions := [each for each in draft.questions if _matters(each, expected)]:
        raise QuestionError(questions)
    stacked = stack_readings(draft)
    built = build_table(stacked)
    matcher = FeatureMatcher(expected, stacked, built)
    features = [matcher.feature(name) for name in expected.sources]
    remarks = [note for note in draft.notes if note.rule in _WORTH_SAYING]
    remarks += account.censoring_notes(replace(built.table, numbers=tuple(features)), placed_above=True)
    numbers = tuple(_as_trained(column, expected.sources[column.name]) for column in features)
    if stacked.wild and not stacked.holder(Role.SPECIMEN) and isinstance(classifier, Classifier):
        numbers = _with_gross_values(numbers, classifier, replace(stacked, wild={}))
        if not any((column.problems == Problem.WILD).any() for column in numbers):
            remarks = [_as_left_to_model(note) if note.rule == "wild value" else note for note in remarks]
    texts = tuple(column for column in built.table.texts if column.name not in expected.sources)
    table = replace(built.table, numbers=numbers, texts=texts)
    return Reading(table, draft.grid, draft.uses, (*remarks, *_unseen_notes(numbers)))


def _with_gross_values(
    numbers: tuple[NumberColumn, ...], classifier: Classifier, unmarked: Draft
) -> tuple[NumberColumn, ...]:
    """A code stays a number where the model will call its sample unlike any class. Estimating it would hide that."""
    if classifier.novelty is None or classifier.decision.confidence <= 0:
        return numbers
    expected = _expected(classifier)
    matcher = FeatureMatcher(expected, unmarked, build_table(unmarked))
    written = side_by_side(
        [_as_trained(matcher.feature(name), origin).cells for name, origin in expected.sources.items()]
    )
    gross = classifier.novelty.gross(written)
    kept = []
    for place, column in enumerate(numbers):
        rows = np.flatnonzero(gross[:, place] & (column.problems == Problem.WILD))
        kept.append(with_cells(column, rows, written[rows, place]) if len(rows) else column)
    return tuple(kept)


def _as_left_to_model(note: Note) -> Note:
    return Note(note.rule, f"{note.text} Their samples are unlike any class.")


def typed_sample(texts: Mapping[str, str], classifier: Classifier) -> Table:
    """One sample, from what was typed for each feature."""
    expected = _expected(classifier)
    written = {name: texts.get(name, "").strip() for name in expected.sources}
    measured = [text for name, text in written.items() if not expected.sources[name].categories]
    options = replace(_as_in_training(expected), decimal=decide_decimal([text_array(measured)]))
    numbers = []
    for name, origin in expected.sources.items():
        if origin.categories:
            numbers.append(category_column(name, [written[name]], origin.categories))
        else:
            profile = Profile(name, text_array([written[name]]), replace(options, k=origin.k))
            numbers.append(_as_trained(join_feature(name, {Part.VALUE: profile}, 1)[0], origin))
    return replace(new_table(rows=1), numbers=tuple(numbers))


def for_model(samples: Table, classifier: Classifier) -> Table | None:
    """Samples that were read for an earlier model, as this one takes them. None if they lack a feature."""
    columns = {column.name: column for column in samples.numbers}
    sources = _expected(classifier).sources
    for name, origin in sources.items():
        if name not in columns or bool(origin.categories) != bool(columns[name].source.categories):
            return None
    return replace(
        samples, numbers=tuple(_as_trained(columns[name], origin) for name, origin in sources.items())
    )


def _expected(classifier: Classifier | Dataset) -> Expected:
    """A model that does not say what it detected has its training range stand in."""
    sources = dict(zip(classifier.features, classifier.sources, strict=True))
    if isinstance(classifier, Classifier):
        ranges = zip(classifier.ranges.low.tolist(), classifier.ranges.high.tolist(), strict=True)
        for (name, source), ends in zip(list(sources.items()), ranges, strict=True):
            sources[name] = source if source.detected else replace(source, detected=ends)
    return Expected(sources, classifier.class_column)


def _as_in_training(expected: Expected) -> ReadOptions:
    k = max((source.k for source in expected.sources.values() if source.columns), default=1)
    return ReadOptions(k=k, words={word: Meaning(meaning) for word, meaning in expected.file.words.items()})


def _with_expected_names(grid: Grid, expected: Expected) -> Grid:
    """A sparse file omits columns of zeros. A file with no names may hold the features and nothing else."""
    columns, claimed = grid.columns, expected.columns
    if grid.sparse:
        absent = {name: pa.repeat("0", len(grid)) for name in expected.sources if name not in columns}
        return replace(grid, columns=columns | absent)
    if all(map(is_unnamed, (*claimed, *columns))):
        filled = [texts for name, texts in columns.items() if Profile(name, texts, grid.options).filled]
        if len(filled) == len(claimed):
            return replace(grid, columns=dict(zip(claimed, filled, strict=True)))
    return grid


def _matters(question: Question, expected: Expected) -> bool:
    """Training has settled what its own columns are, and other columns are not read."""
    about, claimed = set(question.columns), set(expected.columns)
    if question.rule == "unknown word":
        return bool(about & claimed)
    if question.rule == "numbered columns":
        return any(use.feature in expected.sources for use in question.choices[0].options.uses.values())
    return not about or (bool(about & claimed) and not about <= claimed)


def _as_trained(column: NumberColumn, origin: FeatureSource) -> NumberColumn:
    """With the training column's categories, multiple of σ and tolerance, and censored cells outside its range."""
    if origin.categories:
        return category_column(column.name, category_texts(column), origin.categories)
    source = column.source
    if source.has_error_columns and origin.has_error_columns and source.sigmas != origin.sigmas:
        column = replace(column, cells=_rescaled(column.cells, origin.sigmas / source.sigmas))
        source = replace(source, sigmas=origin.sigmas)
    column = place_censored(replace(column, source=replace(source, detected=origin.detected)))
    if origin.tolerance is not None:
        return with_tolerance(column, origin.tolerance)
    return with_tolerance(column, Tolerance(0, False)) if source.tolerance else column


def _rescaled(cells: Triangles, factor: float) -> Triangles:
    """A detection limit is no error, and stays as it is."""
    factors = np.where(is_under_limit(cells), 1, factor)
    return Triangles(
        cells.mode - factors * (cells.mode - cells.low),
        cells.mode,
        cells.mode + factors * (cells.high - cells.mode),
    )


def _unseen_notes(numbers: tuple[NumberColumn, ...]) -> list[Note]:
    unseen = {each.name: int(np.count_nonzero(each.problems == Problem.UNSEEN)) for each in numbers}
    if not any(unseen.values()):
        return []
    where = quoted(name for name, count in unseen.items() if count)
    return [
        Note(
            "unseen",
            f"Categories that the model has not seen count as blanks: {counted(sum(unseen.values()), 'cell')} in {where}.",
        )
    ]
