"""xlsx workbooks. calamine reads the values, once a survey has shown that it safely can."""

import io
import posixpath
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray
from python_calamine import CalamineSheet, CalamineWorkbook

from engine.core.arrays import Ints
from engine.core.limits import MAX_FEATURES
from engine.core.monitor import Monitor
from engine.files.reading.books import xlsx_survey
from engine.files.reading.books.page import (
    Merge,
    Page,
    is_sparse,
    percent_factor,
    percent_text,
    require_sheet_size,
    require_unpacked_size,
    row_blocks,
    rows_to_keep,
    text_columns,
)

WORKBOOK = "xl/workbook.xml"
_STYLES = "xl/styles.xml"
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}


@dataclass
class _Survey:
    """`rows` and `columns` are those that hold something. Each of `percents` is (3, m): rows, columns, factors."""

    cells: int = 0
    rows: set[int] = field(default_factory=set)
    columns: set[int] = field(default_factory=set)
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[int] = field(default_factory=list)
    percents: list[Ints] = field(default_factory=lambda: [np.zeros((3, 0), dtype=np.int64)])
    formulas: xlsx_survey.Formulas = field(default_factory=xlsx_survey.Formulas)


class XlsxBook:
    """`judge_head` is given the first rows of a very wide sheet, so that it can refuse the rest."""

    def __init__(self, data: bytes, archive: zipfile.ZipFile, judge_head: Callable[[Page], None]) -> None:
        self._data, self._archive, self._judge_head = data, archive, judge_head
        self._opened: CalamineWorkbook | None = None
        parts = {
            link.attrib["Id"]: posixpath.normpath(posixpath.join("/xl", link.attrib["Target"])).lstrip("/")
            for link in self._xml("xl/_rels/workbook.xml.rels")
            if link.attrib["Type"].endswith("/worksheet")
        }
        self.sheets: dict[str, bool] = {}
        self._parts: dict[str, str] = {}
        workbook = self._xml(WORKBOOK)
        for sheet in workbook.iterfind("{*}sheets/{*}sheet"):
            link = next((value for key, value in sheet.items() if key.endswith("}id")), "")
            if link in parts:
                self.sheets[sheet.attrib["name"]] = sheet.get("state", "visible") == "visible"
                self._parts[sheet.attrib["name"]] = parts[link]
        self._awaits_calculation = any(
            each.get("fullCalcOnLoad") in ("1", "true") for each in workbook.iterfind("{*}calcPr")
        )
        self._factors = self._percent_factors()

    def page(self, name: str, monitor: Monitor) -> Page:
        head = self._survey(self._parts[name], monitor.quiet(), head_only=True)
        if len(head.columns) > MAX_FEATURES:
            self._judge_head(self._page(name, head, monitor.quiet(), head_only=True))
        return self._page(name, self._survey(self._parts[name], monitor.part(0, 0.3)), monitor)

    def _page(self, name: str, survey: _Survey, monitor: Monitor, head_only: bool = False) -> Page:
        rows = rows_to_keep(np.array(sorted(survey.rows), dtype=np.int64))
        columns = np.array(sorted(survey.columns), dtype=np.int64)
        hidden = np.array(survey.hidden_rows, dtype=np.int64), np.array(survey.hidden_columns, dtype=np.int64)
        if not survey.cells:
            return Page(name, [], rows, columns, *hidden, ())
        if head_only or is_sparse(int(rows[-1] + 1) * int(columns[-1] + 1), survey.cells):
            book = CalamineWorkbook.from_filelike(
                self._squeezed(self._parts[name], rows, columns, monitor, head_only)
            )
            places = np.arange(len(rows)), np.arange(len(columns))
        else:
            book = self._opened = self._opened or CalamineWorkbook.from_filelike(io.BytesIO(self._data))
            places = rows, columns
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        values = _values(sheet, *places, monitor.part(0.5, 1))
        texts = text_columns(self._as_shown(values, survey, rows, columns))
        merges = [Merge(left, top, bottom) for (top, left), (bottom, _) in sheet.merged_cell_ranges]
        return Page(name, texts, rows, columns, *hidden, merges)

    def _xml(self, part: str) -> ElementTree.Element:
        self._require_small(part)
        return ElementTree.fromstring(self._archive.read(part))

    def _require_small(self, *parts: str) -> None:
        require_unpacked_size(sum(self._archive.getinfo(part).file_size for part in parts))

    def _shared_parts(self) -> list[str]:
        """The parts that every sheet needs, such as the styles and the shared texts."""
        return [
            part
            for part in self._archive.namelist()
            if posixpath.dirname(part) in ("", "_rels", "xl", "xl/_rels") and part.endswith((".xml", ".rels"))
        ]

    def _percent_factors(self) -> Ints:
        """For each cell style, and then a 0 for any style that is not defined."""
        if _STYLES not in self._archive.namelist():
            return np.zeros(1, dtype=np.int64)
        styles = self._xml(_STYLES)
        formats = _BUILT_IN_FORMATS | {
            each.get("numFmtId", ""): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")
        }
        used = (formats.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/*"))
        return np.array([*map(percent_factor, used), 0])

    def _survey(self, part: str, monitor: Monitor, head_only: bool = False) -> _Survey:
        self._require_small(*{part, *self._shared_parts()})
        survey, size = _Survey(), self._archive.getinfo(part).file_size
        with self._archive.open(part) as member:
            for piece in xlsx_survey.pieces(member, head_only):
                monitor.report(member.tell() / size, "Reading")
                survey.cells += len(piece.cells)
                survey.rows.update(piece.rows[np.diff(piece.rows, prepend=-1) != 0].tolist())
                survey.columns.update(np.flatnonzero(np.bincount(piece.columns)).tolist())
                require_sheet_size(len(survey.rows), len(survey.columns), survey.cells)
                survey.hidden_rows += piece.hidden_rows.tolist()
                survey.hidden_columns += xlsx_survey.hidden_columns(piece.tags)
                survey.formulas.add(piece)
                if self._factors.any():
                    factors = self._factors.take(piece.tags.attribute(piece.cells, "s")[1], mode="clip")
                    survey.percents.append(np.array([piece.rows, piece.columns, factors])[:, factors > 0])
        return survey

    def _squeezed(
        self, part: str, rows: Ints, columns: Ints, monitor: Monitor, head_only: bool
    ) -> io.BytesIO:
        """A copy of the workbook in which that sheet has only those rows and columns, side by side."""
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as archive:
            for shared in set(self._shared_parts()) - {part}:
                archive.writestr(shared, self._archive.read(shared))
            with self._archive.open(part) as old, archive.open(part, "w") as new:
                for piece in xlsx_survey.pieces(old, head_only):
                    monitor.check()
                    places = np.searchsorted(rows, piece.rows), np.searchsorted(columns, piece.columns)
                    new.write(xlsx_survey.moved(piece, *places))
        copy.seek(0)
        return copy

    def _as_shown(
        self, values: Iterator[NDArray[Any]], survey: _Survey, rows: Ints, columns: Ints
    ) -> Iterator[NDArray[Any]]:
        """Percent cells get their sign, and a formula without a result stands for itself."""
        formulas = survey.formulas.absent
        if self._awaits_calculation and not survey.formulas.any_calculated:
            formulas = formulas | survey.formulas.zero
        cells = np.array(list(formulas), dtype=np.int64).reshape(-1, 2)
        formula_lines, formula_places = (
            np.searchsorted(rows, cells[:, 0]),
            np.searchsorted(columns, cells[:, 1]),
        )
        written = np.array(list(formulas.values()), dtype=object)
        percent_rows, percent_columns, factors = np.concatenate(survey.percents, axis=1)
        lines, places = np.searchsorted(rows, percent_rows), np.searchsorted(columns, percent_columns)
        top = 0
        for block in values:
            here = (top <= lines) & (lines < top + len(block))
            at = lines[here] - top, places[here]
            block[at] = [
                percent_text(value * factor) if type(value) is float else value
                for value, factor in zip(block[at].tolist(), factors[here].tolist(), strict=True)
            ]
            here = (top <= formula_lines) & (formula_lines < top + len(block))
            block[formula_lines[here] - top, formula_places[here]] = written[here]
            top += len(block)
            yield block


def _values(sheet: CalamineSheet, rows: Ints, columns: Ints, monitor: Monitor) -> Iterator[NDArray[Any]]:
    """The cells in those rising rows and columns, in blocks."""
    # calamine gives the rows from the sheet's first, but the columns from the first that has a value.
    lines: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True) if sheet.start else iter(())
    left, read = (sheet.start or (0, 0))[1], 0
    inside = (left <= columns) & (columns < left + sheet.width)
    for part in row_blocks(len(rows), len(columns)):
        monitor.report(part.start / len(rows), "Reading")
        wanted = rows[part] - read
        given = list(islice(lines, wanted[-1] + 1))
        read += wanted[-1] + 1
        block = np.fromiter(chain.from_iterable(given), dtype=np.object_).reshape(len(given), sheet.width)
        if block.shape != (len(wanted), len(columns)) or len(given) <= wanted[-1] or not inside.all():
            present, whole = wanted[wanted < len(given)], block
            block = np.full((len(wanted), len(columns)), "", dtype=object)
            block[: len(present), inside] = whole[np.ix_(present, columns[inside] - left)]
        yield block
