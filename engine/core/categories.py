"""Text as a feature. Each cell holds an index into `source.categories`, and a blank holds NaN."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.core.arrays import Ints, Texts
from engine.core.limits import MAX_CLASSES, require_within
from engine.core.sources import FeatureSource, Part
from engine.core.table import NumberColumn, Problem
from engine.core.triangles import Triangles

_BLANKS = {"", "?", "-", "n/a", "#n/a", "nan", "null"}
# Spreadsheets and people write one answer in several ways.
_SAME_ANSWER = {"true": "yes", "y": "yes", "false": "no", "n": "no"}


def _key(text: str) -> str:
    plain = " ".join(text.casefold().split())
    return _SAME_ANSWER.get(plain, plain)


def category_column(
    name: str, texts: Sequence[str] | Texts, categories: Sequence[str] | None = None
) -> NumberColumn:
    """A feature from texts (n,). Given a model's `categories`, any other text is a blank marked `UNSEEN`."""
    spellings = dict.fromkeys(texts)
    if categories is None:
        categories = sorted(_new_categories(name, list(spellings), ()), key=_key)
    indices = {_key(category): index for index, category in enumerate(categories)}
    by_spelling = {text: indices.get(_key(text), np.nan) for text in spellings}
    codes = np.array([by_spelling[text] for text in texts], dtype=float)
    problems = np.where(np.isnan(codes), Problem.MISSING, Problem.NONE).astype(np.uint8)
    unseen = [row for row in np.flatnonzero(problems).tolist() if _key(texts[row]) not in _BLANKS]
    written = None
    if unseen:
        problems[unseen] = Problem.UNSEEN
        written = np.where(problems == Problem.UNSEEN, np.asarray(texts, dtype=object), "")
    source = FeatureSource({Part.VALUE: name}, categories=tuple(categories))
    return NumberColumn(name, Triangles.crisp(codes), problems, written, source=source)


def category_texts(column: NumberColumn) -> Texts:
    """Each cell's category (n,), or what was written in a cell that has none."""
    names = np.array([*column.source.categories, ""], dtype=object)
    texts = names[np.nan_to_num(column.cells.mode, nan=-1).astype(np.int64)]
    return texts if column.texts is None else np.where(column.problems > 0, column.texts, texts)


def with_categories(column: NumberColumn, rows: Ints, texts: Sequence[str]) -> NumberColumn:
    """Put texts into those rows. One text fills them all, and a new one becomes a category."""
    values = category_texts(column).copy()
    values[rows] = np.array([text.strip() for text in texts], dtype=object)
    known = column.source.categories
    categories = (*known, *_new_categories(column.name, list(dict.fromkeys(values)), known))
    typed = category_column(column.name, values, categories)
    source = replace(column.source, categories=categories)
    return replace(column, cells=typed.cells, problems=typed.problems, texts=typed.texts, source=source)


def _new_categories(name: str, spellings: Sequence[str], known: Sequence[str]) -> list[str]:
    """The first spelling of each text that is neither blank nor known."""
    taken = _BLANKS | {_key(category) for category in known}
    found: dict[str, str] = {}
    for text in spellings:
        if _key(text) not in taken:
            found.setdefault(_key(text), text)
    require_within(len(known) + len(found), MAX_CLASSES, f"categories in the column “{name}”")
    return list(found.values())
