"""The text of cells as triangles, a column at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from engine.core.arrays import Bools, Floats
from engine.core.censoring import CENSORED
from engine.core.errors import InputError
from engine.core.sources import Tolerance
from engine.core.table import Problem
from engine.core.triangles import Triangles

BLANKS = " \t\r\n\u00a0\u2009\u202f\u200b\ufeff"
MISSING_WORDS = (
    *(
        "",
        "?",
        "-",
        "--",
        "---",
        "—",
        ".",
        "na",
        "n/a",
        "n.a.",
        "nan",
        "null",
        "none",
        "missing",
        "#n/a",
        "<na>",
    ),
    *("#nv", "n.m.", "nm", "not measured", "not determined", "not analysed", "not analyzed", "no data"),
)
LETTERS = r"\^?[a-hA-HJ]{1,4}|[w-z]{1,3}|\^?[a-h](?:[,-][a-h])+|[ᵃᵇᶜᵈᵉᶠᵍʰ]+|[*†‡]+|ns"
"""A pattern for what papers put after a number to mark significance or a footnote."""

_LIMIT = r"l\.?o\.?[dqr]\.?|lloq|[mi]?d\.?l\.?|l\.?[dq]\.?|lld|[rq]l|pql|bg|n[wa]?g|mdc|mda|(?:detection |reporting )?limit"
_NOT_DETECTED = (
    r"b\.?d\.?(?:l\.?)?|bl[dq]|blo[dq]|bql|brl|n\.?[dnq]\.?|n/d|not? detect(?:ed|able)?|non[- ]?detect(?:ed|s)?"
    r"|undetect(?:ed|able)|traces?|tr\.?|neg(?:ative|\.)?|lo[dq]|u\.? ?n[w]?g\.?"
)
_BELOW = rf"(?:<+=? ?(?:{_LIMIT}|[a-z]+\.?(?: [a-z]+)?)?|[a-z]+ ?<|{_NOT_DETECTED}|(?:below|under|less than) ?(?:the )?(?:{_LIMIT}|range|det\w*\.?(?: lim\w*\.?)?|quant.*))"
_ABOVE = (
    r"(?:>+=? ?(?:[a-z.]+(?: [a-z]+)?)?|[a-z]+ ?>|undet(?:ermined|\.)?|no ?(?:ct|cq|amp\w*\.?)|ov(?:e?r)?[ -]?(?:fl(?:o?w)?|range|load)?"
    r"|sat(?:urated|\.)?|tntc|too numerous.*|off[ -]?scale|above .*|a[ld][ql]|aloq|uloq|o\.?l\.?)"
)
_SPELLINGS = (
    ("[−–]", "-"),
    (r"\+ ?/? ?-", "±"),
    (f"[{BLANKS}]+", " "),
    ("[≤＜]|^(?:lt|less than) ", "<"),
    ("[≥＞]|^(?:gt|(?:more|greater) than) ", ">"),
    ("∞", "inf"),
    ("^'|^ | $", ""),
)


@dataclass(frozen=True, eq=False)
class Cells:
    """`triangles` are NaN where there is a problem. `percent` cells were written like `4%`.

    Cells that are `below_limit` stated their limit.
    """

    triangles: Triangles
    problems: NDArray[np.uint8]
    below_limit: Bools
    percent: Bools

    @property
    def is_number(self) -> Bools:
        """Written as a number, even if as a wrong one."""
        return (self.problems != Problem.MISSING) & (self.problems != Problem.NOT_A_NUMBER)


def text_array(texts: Sequence[str]) -> pa.Array:
    return pa.array(texts, pa.string())


def _bytes(texts: pa.Array) -> NDArray[np.int8]:
    return np.frombuffer(texts.buffers()[2] or b"", dtype=np.int8)


def byte_range(texts: pa.Array) -> tuple[int, int]:
    """A quick way to tell that no cell has a space, or a letter. Bytes past ASCII count as negative."""
    data = _bytes(texts)
    return int(data.min(initial=127)), int(data.max(initial=0))


def may_have_words(texts: pa.Array) -> bool:
    """False if there is no letter but the e of an exponent. Far quicker than a search."""
    data = _bytes(texts)
    letters = data[data >= ord("A")]
    return bool(((letters != ord("e")) & (letters != ord("E"))).any())


def may_have_marks(texts: pa.Array) -> bool:
    """False if there is no point or comma. Far quicker than a search."""
    data = _bytes(texts)
    return bool((data == ord(".")).any() or (data == ord(",")).any())


def parse_cells(texts: pa.Array, decimal: str = ".", k: float = 1.0) -> Cells:
    """Every text gives a triangle or a named problem."""
    plain = _plain_numbers(texts, decimal)
    if plain is not None:
        no = np.zeros(len(plain), dtype=bool)
        return Cells(*checked(Triangles.crisp(plain), np.isnan(plain).astype(np.uint8)), no, no)
    coded = texts.dictionary_encode()
    distinct, places = _notations(coded.dictionary, decimal, k), coded.indices.to_numpy()
    return Cells(
        distinct.triangles[places],
        distinct.problems[places],
        distinct.below_limit[places],
        distinct.percent[places],
    )


def kinds_of(texts: pa.Array) -> tuple[Bools, Bools]:
    """Which cells are numbers under either decimal mark, and which hold no value."""
    number = np.array(pc.match_substring_regex(texts, r"^-?\d+([.,]\d+)?$|^\d+[.,]\d+ ?[-–] ?\d+[.,]\d+$"))
    missing, rest = np.zeros_like(number), np.flatnonzero(~number)
    others = pc.replace_substring_regex(texts.take(rest), rf"([.,±] ?\d+) ?(?:{LETTERS})$", r"\1")
    point = parse_cells(others, ".")
    comma = parse_cells(others, ",") if may_have_marks(others) else point
    # A word such as “Nd”, “LOD” or “Sat” may be a censored cell or a name, and so counts for neither side.
    worded = np.isin(point.problems, CENSORED)
    number[rest] = (point.is_number | comma.is_number) & ~worded
    missing[rest] = worded | (point.problems == Problem.MISSING)
    return number, missing


def checked(triangles: Triangles, problems: NDArray[np.uint8]) -> tuple[Triangles, NDArray[np.uint8]]:
    """Mark infinite and disordered cells too, and blank every bad cell."""
    low, mode, high = triangles.low, triangles.mode, triangles.high
    finite = np.isfinite(low) & np.isfinite(mode) & np.isfinite(high)
    ordered = (low <= mode) & (mode <= high)
    if not (finite & ordered).all() or problems.any():
        found = np.select(
            [problems > 0, ~finite, ~ordered], [problems, Problem.INFINITE, Problem.OUT_OF_ORDER]
        )
        problems = found.astype(np.uint8)
        triangles = triangles.map(lambda part: np.where(problems > 0, np.nan, part))
    return Triangles.crisp(triangles.mode) if triangles.is_crisp else triangles, problems


def _plain_numbers(texts: pa.Array, decimal: str) -> Floats | None:
    if decimal == ",":
        if pc.any(pc.match_substring(texts, ".")).as_py():
            return None
        texts = pc.replace_substring(texts, ",", ".")
    try:
        texts[:20].cast(pa.float64())  # failing on a whole column of words takes much longer
        return np.asarray(texts.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


class _Match:
    """The named groups of one notation, for the cells that are written in it."""

    def __init__(self, groups: pa.StructArray, decimal: str, k: float) -> None:
        self._groups, self._decimal, self.k = groups, decimal, k

    def __getitem__(self, name: str) -> Floats:
        digits = pc.replace_substring_regex(self._groups.field(name), rf"[^0-9einfty{self._decimal}-]", "")
        digits = pc.replace_substring(digits, self._decimal, ".")
        return np.asarray(pc.if_else(pc.equal(digits, ""), "0", digits).cast(pa.float64()))

    def length(self, name: str) -> Floats:
        return np.asarray(pc.utf8_length(self._groups.field(name)), dtype=float)


_Parts = tuple[Floats, Floats, Floats]


def _around(value: Floats, error: Floats) -> _Parts:
    return value - error, value, value + error


def _plain(match: _Match) -> _Parts:
    value = match["x"] / np.where(match.length("percent"), 100, 1)
    return value, value, value


def _with_error(match: _Match) -> _Parts:
    value = match["x"]
    return _around(
        value, match.k * match["error"] * np.where(match.length("relative"), np.abs(value) / 100, 1)
    )


def _concise(match: _Match) -> _Parts:
    power = 10.0 ** match["power"]
    return _around(match["x"] * power, match.k * match["error"] * power / 10.0 ** match.length("places"))


def _interval(match: _Match) -> _Parts:
    return match["low"], match["low"] / 2 + match["high"] / 2, match["high"]


def _under(match: _Match) -> _Parts:
    limit = match["limit"]
    return 0 * limit, limit / 2, limit


def _patterns(decimal: str) -> list[tuple[str, Callable[[_Match], _Parts]]]:
    mark, other = (r"\.", ",") if decimal == "." else (",", r"\.")
    bare = rf"[+-]?(?:(?:\d+{mark}?\d*|{mark}\d+)(?:e[+-]?\d+)?|inf(?:inity)?)"
    number = rf"(?:[+-]?[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+(?:{mark}\d*)?|{bare})"
    inside = " ?[;,|] ?| " if decimal == "." else " ?[;|] ?|,? "

    def triple(between: str) -> str:
        return rf"(?P<low>{bare})(?:{between})(?P<x>{bare})(?:{between})(?P<high>{bare})"

    def as_given(match: _Match) -> _Parts:
        return match["low"], match["x"], match["high"]

    return [
        (rf"(?:± ?)?(?P<x>{number}) ?(?P<percent>%?)", _plain),
        (rf"\(?(?P<x>{number}) ?\(?± ?(?P<error>{number}) ?(?P<relative>%?)\)?", _with_error),
        (rf"[(\[] ?{triple(inside)} ?[)\]]", as_given),
        (triple(" ?[;|] ?|, "), as_given),
        (rf"[(\[] ?(?P<low>{bare})(?:{inside})(?P<high>{bare}) ?[)\]]", _interval),
        (rf"(?P<low>{bare})(?: to | ?\.\. ?)(?P<high>{bare})", _interval),
        (rf"(?P<x>[+-]?\d+(?:{mark}(?P<places>\d+))?)\((?P<error>\d+)\)(?:e(?P<power>[+-]?\d+))?", _concise),
        (rf"(?P<x>{number}) ?\((?P<error>\d*{mark}\d+)(?P<relative>%?)\)", _with_error),
        (r"(?P<x>[+-]?\d+) \((?P<error>\d+)(?P<relative>%?)\)", _with_error),
        (
            rf"(?P<x>{number}) ?(?P<percent>%) ?± ?(?P<error>{number}) ?%?",
            lambda match: _around(match["x"] / 100, match.k * match["error"] / 100),
        ),
        (
            rf"(?:(?:{_BELOW}) ?[(\[:=]? ?)?<=? ?(?P<limit>{number})[)\]]?(?: ?\(?(?:uj?|{_LIMIT}|nd)\)?)?",
            _under,
        ),
        (rf"(?:{_BELOW}) ?[(\[:=] ?(?P<limit>{number})[)\]]?", _under),
        (rf"(?:< ?(?:{_LIMIT})|nd|bdl) (?P<limit>{number})", _under),
        (rf"(?P<limit>{number}) ?(?:uj?|<|\((?:u|nd)\)|nd)", _under),
    ]


def _notations(texts: pa.Array, decimal: str, k: float) -> Cells:
    if byte_range(texts)[0] < 0:
        # Only full-width digits are narrowed. The same step would turn 10² into 102.
        texts = pc.if_else(
            pc.match_substring_regex(texts, "[０-９]"), pc.utf8_normalize(texts, "NFKC"), texts
        )
    texts = pc.utf8_lower(texts)
    for written, meant in _SPELLINGS:
        texts = pc.replace_substring_regex(texts, written, meant)
    parts = np.full((3, len(texts)), np.nan)
    problems = np.full(len(texts), Problem.NOT_A_NUMBER, dtype=np.uint8)
    for pattern, problem in (
        (_BELOW, Problem.NO_LIMIT),
        (rf"{_ABOVE}|>=? ?-?\d[\d.,]*(?:e[+-]?\d+)?", Problem.ABOVE_RANGE),
        ("=.+", Problem.NOT_CALCULATED),
    ):
        problems[np.asarray(pc.match_substring_regex(texts, f"^(?:{pattern})$"))] = problem
    problems[np.asarray(pc.is_in(texts, text_array(MISSING_WORDS)))] = Problem.MISSING
    below_limit, percent = np.zeros((2, len(texts)), dtype=bool)
    # Each pattern is compiled anew, which is slow, so names such as S12 are not tried.
    waiting = np.flatnonzero(
        pc.match_substring_regex(texts, r"^([^a-z].*)?(\d|inf)|([<(\[:=]|^nd|^bdl) ?[-+.,]?\d")
    )
    for pattern, build in _patterns(decimal):
        if not len(waiting):
            break
        groups = pc.extract_regex(texts.take(waiting), f"^(?:{pattern})$")
        hit = np.asarray(groups.is_valid())
        rows, waiting = waiting[hit], waiting[~hit]
        match = _Match(groups.drop_null(), decimal, k)
        with np.errstate(all="ignore"):
            parts[:, rows] = build(match)
        problems[rows] = (
            np.where(match["error"] < 0, Problem.NEGATIVE_ERROR, 0) if "<error>" in pattern else 0
        )
        below_limit[rows] = "<limit>" in pattern
        percent[rows] = match.length("percent") > 0 if "<percent>" in pattern else False
    return Cells(*checked(Triangles(*parts), problems), below_limit, percent)


def parse_tolerance(text: str) -> Tolerance:
    """From `0.1`, `± 0,1` or `2%`."""
    cells = parse_cells(text_array([text.replace(",", ".").replace("%", "")]))
    size = float(cells.triangles.mode[0])
    if not (0 <= size < 1e100 and cells.triangles.is_crisp):
        raise InputError(f"A tolerance is a number from 0 up, such as 0.1 or 2%, not “{text}”.")
    return Tolerance(size, "%" in text)


def write_cell(low: float, mode: float, high: float, digits: int | None = None) -> str:
    """Text that parses back to exactly this triangle, unless it is rounded to `digits`."""
    parts = [
        f"{part:.{digits}g}" if digits else repr(float(part)).removesuffix(".0") for part in (low, mode, high)
    ]
    return parts[1] if low == high else f"({', '.join(parts)})"
