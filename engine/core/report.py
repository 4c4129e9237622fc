"""The parts of a report, before they are a page."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.core.columns import Sheet


@dataclass(frozen=True)
class Section:
    """`figures` are captions with PNG images."""

    title: str
    paragraphs: Sequence[str] = ()
    figures: Sequence[tuple[str, bytes]] = ()
    sheets: Sequence[Sheet] = ()
