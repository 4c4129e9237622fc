"""The parts of a report, before they are a page. All their text is plain."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from engine.core.columns import Sheet, cell_text


class Tone(StrEnum):
    PLAIN = "plain"
    ANSWER = "answer"
    WARNING = "warning"
    QUIET = "quiet"
    CODE = "code"


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: Tone = Tone.PLAIN


@dataclass(frozen=True)
class Picture:
    """`drawing` is an SVG file."""

    caption: str
    drawing: bytes


@dataclass(frozen=True)
class Listing:
    """A table of texts. `numeric` says which columns are set to the right.

    Without `headings` it is a list of facts, each with its label. `note` stands under it.
    """

    title: str
    headings: Sequence[str]
    lines: Sequence[Sequence[str]]
    numeric: Sequence[bool]
    note: str = ""


Block = Paragraph | Picture | Listing


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    title: str
    byline: str
    sections: Sequence[Section]


MOST_COLUMNS = 9


def paragraphs(*texts: str, tone: Tone = Tone.PLAIN) -> list[Block]:
    """Of those texts that are not empty."""
    return [Paragraph(text, tone) for text in texts if text]


def facts(lines: Sequence[tuple[str, str]], title: str = "") -> Listing:
    return Listing(title, (), lines, (False, False))


def listings(sheet: Sheet, most: int = 100, whole: str = "", columns: int = MOST_COLUMNS) -> list[Block]:
    """A sheet's first `most` lines, with a note of how many it has and where the `whole` is.

    A sheet of more than so many `columns` is set in parts, which all have its first. An empty one gives nothing.
    """
    if not len(sheet):
        return []
    note = f"The first {most:,} of {len(sheet):,} lines. {whole}".strip() if len(sheet) > most else ""
    first, *others = sheet.columns
    parts: list[Block] = []
    for start in range(0, max(len(others), 1), columns - 1):
        shown = [first, *others[start : start + columns - 1]]
        parts.append(
            Listing(
                f"{sheet.title}, continued" if start else sheet.title,
                [column.name for column in shown],
                list(zip(*(map(cell_text, column.values[:most]) for column in shown), strict=True)),
                [column.values.dtype.kind in "if" for column in shown],
                note,
            )
        )
    return parts
