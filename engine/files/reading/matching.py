"""Finding a model's features among the columns of new samples."""

from collections import defaultdict
from dataclasses import replace

from engine.core.categories import category_column, category_texts
from engine.core.errors import InputError
from engine.core.sources import CENSORING_PARTS
from engine.core.table import NumberColumn, Role
from engine.files.reading.building import Built
from engine.files.reading.draft import Draft, Expected
from engine.files.reading.features import join_feature
from engine.files.reading.names import folded, is_unnamed
from engine.files.reading.parts import is_bare_error


class FeatureMatcher:
    """Letter case is ignored, except between names such as Co and CO that the model tells apart."""

    def __init__(self, expected: Expected, draft: Draft, built: Built) -> None:
        self._expected, self._draft, self._built = expected, draft, built
        claimed = set(expected.columns)
        loose = {folded(name): profile for name, profile in built.profiles.items() if name not in claimed}
        matches = {name: built.profiles.get(name) or loose.get(folded(name)) for name in claimed}
        self._found = {name: profile for name, profile in matches.items() if profile is not None}
        self._taken = {profile.name for profile in self._found.values()}
        self._guessed: dict[str, list[NumberColumn]] = defaultdict(list)
        for column in built.table.numbers:
            self._guessed[folded(column.name)].append(column)

    def feature(self, name: str) -> NumberColumn:
        """From the columns that training used, or in another notation that has not lost its uncertainty."""
        columns = self._expected.columns_of(name)
        needed = [column for part, column in columns.items() if part not in CENSORING_PARTS]
        categories = self._expected.sources[name].categories
        if categories and (texts := self._category_cells(name, needed[0])) is not None:
            return category_column(name, texts, categories)
        parts = {part: self._found[column] for part, column in columns.items() if column in self._found}
        # A column called only SD is known by its place, which may have changed.
        absent = [
            each for each in needed if each not in self._found or (len(needed) > 1 and is_bare_error(each))
        ]
        for other in self._other_notations(name, needed, {profile.name for profile in parts.values()}):
            is_richer = len(other.source.columns) > max(len(parts), len(needed))
            if is_richer or (absent and (len(needed) == 1 or other.is_uncertain)):
                return replace(other, name=name, role=Role.FEATURE, reason="")
        if absent:
            raise InputError(self._lack(name, absent))
        return join_feature(name, parts, self._draft.options.k or 1, self._draft.wild)[0]

    def _other_notations(self, name: str, needed: list[str], own: set[str]) -> list[NumberColumn]:
        """What the rules made of columns of that name, unless they took one of another feature's."""
        usable = []
        for key in dict.fromkeys(map(folded, (name, *needed))):
            for other in self._guessed.get(key, ()):
                of_others = (set(other.source.columns.values()) & self._taken) - own
                only_moved = len(needed) > 1 and all(map(is_bare_error, of_others))
                if not other.source.categories and (not of_others or only_moved):
                    usable.append(other)
        return usable

    def _category_cells(self, name: str, column: str) -> list[str] | None:
        """A saved table has the feature under another heading than the training file had, and the reverse."""
        table = self._built.table
        if profile := self._found.get(column) or self._built.profiles.get(name):
            return list(profile.texts.to_pylist())
        saved = [
            category_texts(each) for each in self._guessed.get(folded(name), ()) if each.source.categories
        ]
        notes = [each.values for each in table.texts if each.name == name]
        return next((list(texts) for texts in (*saved, *notes)), None)

    def _lack(self, name: str, absent: list[str]) -> str:
        listed = " or ".join(f"“{column}”" for column in absent)
        text = f"The samples have no column {listed}, which the model needs for “{name}”."
        if any(map(is_unnamed, self._built.profiles)):
            text += " Columns are matched by name, so include the header row."
        return text
