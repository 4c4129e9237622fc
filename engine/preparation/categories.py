"""A text feature becomes a 0 or 1 for each category that training saw. Any other category is a blank."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.limits import require_table_size
from engine.core.parameters import Settings
from engine.core.recipe import CellStep, StoredStep, Terms
from engine.core.triangles import Triangles
from engine.preparation.columns import stored_columns, stored_numbers
from engine.preparation.spec import Preparation, Rows


@dataclass(frozen=True, eq=False)
class Categories(CellStep):
    """Term k comes from column `columns[k]`. It is that column as it is if `codes[k]` is −1, and otherwise
    1 where the column holds that code, whose text is `texts[k]`."""

    columns: Ints
    codes: Ints
    texts: tuple[str, ...]

    def _indicators(self) -> list[tuple[int, Ints]]:
        """Each text column with its terms."""
        return [
            (column, np.flatnonzero(self.columns == column))
            for column in np.unique(self.columns[self.codes >= 0]).tolist()
        ]

    def apply(self, cells: Triangles) -> Triangles:
        def expanded(values: Floats) -> Floats:
            result = values[:, self.columns]
            for _, terms in self._indicators():
                marks = result[:, terms] == self.codes[terms]
                result[:, terms] = np.where(marks.any(axis=1, keepdims=True), marks, np.nan)
            return result

        return cells.map(expanded)

    def undo(self, values: Floats) -> Floats:
        result = np.empty((len(values), self.columns.max() + 1))
        result[:, self.columns] = values
        for column, terms in self._indicators():
            result[:, column] = self.codes[terms][values[:, terms].argmax(axis=1)]
        return result

    def terms(self, given: Terms) -> Terms:
        terms, marks = given.take(self.columns), self.codes >= 0
        names = {term: f"{terms.names[term]} = {self.texts[term]}" for term in np.flatnonzero(marks).tolist()}
        # Together, a feature's terms weigh as much as one number does.
        emphasis = terms.emphasis / np.sqrt(np.bincount(self.columns)[self.columns])
        return replace(terms.renamed(names), measured=terms.measured & ~marks, emphasis=emphasis)

    def describe(self, given: Terms) -> str:
        return "A term “feature = category” is 1 for that category and 0 for the others."

    def formulas(self, cells: Sequence[str]) -> list[str]:
        """A text feature's cell holds the category's text."""
        quoted = (text.replace('"', '""') for text in self.texts)
        return [
            cells[column] if code < 0 else f'IF(EXACT({cells[column]},"{text}"),1,0)'
            for column, code, text in zip(self.columns, self.codes, quoted, strict=True)
        ]

    def stored(self) -> StoredStep:
        return StoredStep("categories", {"columns": self.columns, "codes": self.codes}, {"texts": self.texts})


def _fit(rows: Rows, _settings: Settings) -> Categories | None:
    if not any(source.categories for source in rows.sources):
        return None
    columns, codes, texts = [], [], []
    for column, feature in enumerate(rows.terms.features):
        categories, values = rows.sources[feature].categories, rows.cells.mode[:, column]
        seen = [-1]
        if categories:
            seen = np.unique(values[~np.isnan(values)]).astype(int).tolist() or [0]
        columns += [column] * len(seen)
        codes += seen
        texts += [categories[code] if categories else "" for code in seen]
    require_table_size(len(rows.cells), len(columns))
    return Categories(np.array(columns), np.array(codes), tuple(texts))


def _restore(stored: StoredStep) -> Categories:
    columns, texts = stored_columns(stored), stored.options["texts"]
    if not isinstance(texts, tuple | list) or len(texts) != len(columns):
        raise ValueError("some categories have no text")
    return Categories(columns, stored_numbers(stored, "codes", len(columns)).astype(np.int64), tuple(texts))


CATEGORIES = Preparation("categories", _fit, _restore)
