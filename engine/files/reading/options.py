"""What the user can say about how a file is read. Whatever is None is worked out from the file."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from engine.core.errors import InputError
from engine.core.sources import Part
from engine.core.table import Role

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
DECIMALS = {"point": ".", "comma": ","}
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030")


@dataclass(frozen=True)
class Use:
    """A column's role. A column of numbers is also one `part` of the `feature` so named."""

    role: Role
    part: Part | None = None
    feature: str = ""
    reason: str = ""

    @classmethod
    def parse(cls, column: str, text: str) -> "Use":
        """From `id`, `feature` or `error:Length`."""
        word, _, feature = (piece.strip() for piece in text.partition(":"))
        if word in list(Part) and feature:
            return cls(Role.FEATURE, Part(word), feature)
        if word not in list(Role):
            raise InputError(
                f"“{text}” is not a role. Use one of {', '.join(Role)}, "
                f"or PART:FEATURE with one of {', '.join(Part)}."
            )
        return cls.whole(column, Role(word))

    @classmethod
    def whole(cls, column: str, role: Role, reason: str = "") -> "Use":
        numeric = role in (Role.FEATURE, Role.DEGREE)
        return cls(role, Part.VALUE if numeric else None, column if numeric else "", reason)


@dataclass(frozen=True)
class ReadOptions:
    """`header_row` counts from 1, and 0 means that there is none. An error e becomes ± `k`·e, with k = 1 by default."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    class_column: str | None = None
    uses: Mapping[str, Use] = field(default_factory=dict)
    k: float | None = None


class AmbiguousDecimalError(InputError):
    """The numbers can be read two ways, and the user must say which."""
