"""Where the calculator's cells lie.

A formula is written once for all samples, with `ROW` and `COLUMN` in its addresses. A sample has a row on
the first page and on each step's, and a column on the working page, because there can be more pairs of
classes than a sheet has columns. No formula holds any of the user's text.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import shorten

from engine.core.monitor import Monitor
from engine.core.workbook import Cell, Formula, Look, Page, Styled, letters

ROW, COLUMN = "{row}", "{column}"
SAMPLES, WORKING = "Samples", "Working"
HEADING_ROW = 4
"""As a spreadsheet counts. The samples follow it."""
COMPLETE = f"{WORKING}!{COLUMN}2"
"""1 where all of a sample's inputs can be used."""
_MOST_FORMULAS = 15_000
_MOST_SAMPLES = 50
_LONGEST_TITLE = 1000


def span(cells: Sequence[str]) -> str:
    """The range from the first address to the last."""
    return f"{cells[0]}:{cells[-1].rpartition('!')[2]}"


def if_complete(formula: str) -> str:
    """A spreadsheet would take a blank for 0."""
    return f'IF({COMPLETE}=1,{formula},"")'


def for_sample(formula: str, sample: int, page: str) -> Formula:
    text = formula.replace(ROW, str(HEADING_ROW + 1 + sample)).replace(COLUMN, letters(1 + sample))
    return Formula(text.replace(f"{page}!", ""))


def headings(names: Sequence[str]) -> list[Cell]:
    return [Styled(name, Look.HEADING) for name in names]


@dataclass(frozen=True)
class Constants:
    """A page of numbers under one row of headings. Its lines and columns count from 0."""

    name: str
    length: int

    def cell(self, line: int, column: int) -> str:
        return f"{self.name}!${letters(column)}${line + 2}"

    def across(self, line: int, first: int, count: int) -> str:
        return span([self.cell(line, first), self.cell(line, first + count - 1)])

    def down(self, column: int, count: int | None = None) -> str:
        return span([self.cell(0, column), self.cell((count or self.length) - 1, column)])


@dataclass(frozen=True)
class _Stage:
    name: str
    description: str
    terms: Sequence[str]
    formulas: Sequence[str]


class Draft:
    """Collects the pages that follow the first. Each method returns the addresses of what it added."""

    def __init__(self) -> None:
        self._constants: list[Page] = []
        self._stages: list[_Stage] = []
        self._working: list[tuple[str, str]] = []

    @property
    def sample_count(self) -> int:
        """A large model gets fewer lines, so that its workbook is quick to write and to open."""
        each = len(self._working) + sum(len(stage.formulas) for stage in self._stages)
        return max(1, min(_MOST_SAMPLES, _MOST_FORMULAS // each))

    def add_constants(self, name: str, names: Sequence[str], lines: Sequence[Sequence[Cell]]) -> Constants:
        self._constants.append(Page(name, [headings(names), *lines], frozen=(1, 0)))
        return Constants(name, len(lines))

    def next_stage(self, count: int) -> list[str]:
        """The addresses that the next stage's first terms will have."""
        return [f"Step{len(self._stages) + 1}!{letters(place)}{ROW}" for place in range(count)]

    def add_stage(self, description: str, terms: Sequence[str], formulas: Sequence[str]) -> list[str]:
        cells = self.next_stage(len(terms))
        guarded = [if_complete(formula) for formula in formulas]
        self._stages.append(_Stage(f"Step{len(self._stages) + 1}", description, terms, guarded))
        return cells

    def next_working(self, count: int) -> list[str]:
        """The addresses that the next lines of working will have."""
        return [f"{WORKING}!{COLUMN}{len(self._working) + 2 + line}" for line in range(count)]

    def add_check(self, label: str, formula: str) -> str:
        """A line of working that is done even for an incomplete sample."""
        [cell] = self.next_working(1)
        self._working.append((label, formula))
        return cell

    def add_working(self, label: str, formula: str) -> str:
        return self.add_check(label, if_complete(formula))

    def pages(self, monitor: Monitor) -> list[Page]:
        samples = range(self.sample_count)
        working = [headings(["", *(f"row {HEADING_ROW + 1 + sample}" for sample in samples)])]
        for label, formula in self._working:
            monitor.check()
            working.append([label, *(for_sample(formula, sample, WORKING) for sample in samples)])
        pages = [Page(WORKING, working, widths=(56,), frozen=(1, 1))]
        for stage in self._stages:
            lines: list[Sequence[Cell]] = [
                [shorten(stage.description, _LONGEST_TITLE)],
                [],
                [],
                headings(stage.terms),
            ]
            for sample in samples:
                monitor.check()
                lines.append([for_sample(formula, sample, stage.name) for formula in stage.formulas])
            pages.append(Page(stage.name, lines, frozen=(HEADING_ROW, 0)))
        return pages + self._constants
