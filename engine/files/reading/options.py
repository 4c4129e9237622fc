"""What the user can say about how a file is read. Whatever is None is worked out from the file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum

from engine.core.errors import InputError
from engine.core.sources import Part
from engine.core.table import Role

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
DECIMALS = {"point": ".", "comma": ","}
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030")
CATEGORY = "category"
SINGLE_ROLES = (Role.CLASS, Role.ID, Role.SPECIMEN, Role.DEGREE)
"""The roles that only one column can have."""


class Layout(StrEnum):
    """Where the samples are. A `LONG` table has a line for each sample and analyte."""

    ROWS = "rows"
    COLUMNS = "columns"
    LONG = "long"


class Meaning(StrEnum):
    """What a word or a code among numbers stands for."""

    BELOW = "below"
    ABOVE = "above"
    MISSING = "missing"


@dataclass(frozen=True)
class Use:
    """A column's role. A column of numbers is also one `part` of the `feature` so named.

    A `category` feature takes its cells as names, even if they are numbers.
    """

    role: Role
    part: Part | None = None
    feature: str = ""
    reason: str = ""
    category: bool = False

    @classmethod
    def parse(cls, column: str, text: str) -> "Use":
        """From `id`, `feature` or `error:Length`."""
        word, _, feature = (piece.strip() for piece in text.partition(":"))
        if word in list(Part) and feature:
            return cls(Role.FEATURE, Part(word), feature)
        if word == CATEGORY:
            return cls(Role.FEATURE, Part.VALUE, column, category=True)
        if word not in list(Role):
            raise InputError(
                f"“{text}” is not a role. Use one of {', '.join(Role)}, {CATEGORY}, "
                f"or PART:FEATURE with one of {', '.join(Part)}."
            )
        return cls.whole(column, Role(word))

    @classmethod
    def whole(cls, column: str, role: Role, reason: str = "") -> "Use":
        if role in (Role.FEATURE, Role.DEGREE):
            return cls(role, Part.VALUE, column, reason)
        return cls(role, reason=reason)

    def written(self, column: str) -> str:
        """The text that `parse` takes."""
        if self.category:
            return CATEGORY
        if self.role is Role.FEATURE and (self.part, self.feature) != (Part.VALUE, column):
            return f"{self.part}:{self.feature}"
        return self.role


@dataclass(frozen=True)
class ReadOptions:
    """`header_row` counts from 1, and 0 means that there is none. An error e becomes ± `k`·e, with k = 1 by default.

    `value_column` holds the measurements of a long table. With `keep_wild`, no number is marked for its size.
    With `keep_rows`, no row is taken for totals or limits.
    `fill_down` says whether names that head blocks of rows go for the blank cells under them.
    With `accept_guesses`, every question gets its likeliest answer.
    """

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    class_column: str | None = None
    uses: Mapping[str, Use] = field(default_factory=dict)
    k: float | None = None
    layout: Layout | None = None
    value_column: str | None = None
    words: Mapping[str, Meaning] = field(default_factory=dict)
    keep_wild: bool | None = None
    keep_rows: bool | None = None
    fill_down: bool | None = None
    accept_guesses: bool | None = None

    def updated(self, changes: "ReadOptions") -> "ReadOptions":
        """These options, with whatever `changes` says in place of what they said."""
        said = {each.name: getattr(changes, each.name) for each in fields(changes)}
        said = {name: value for name, value in said.items() if value is not None}
        uses = dict(self.uses)
        taken = {use.role for use in changes.uses.values()} & set(SINGLE_ROLES)
        if changes.class_column is not None:
            taken.add(Role.CLASS)
            uses.pop(changes.class_column, None)
        elif Role.CLASS in taken or self.class_column in changes.uses:
            said["class_column"] = None
        said["uses"] = {name: use for name, use in uses.items() if use.role not in taken} | dict(changes.uses)
        said["words"] = {**self.words, **changes.words}
        return replace(self, **said)


class AmbiguousDecimalError(InputError):
    """The numbers can be read two ways, and the user must say which."""
