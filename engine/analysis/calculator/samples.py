"""The calculator's first page: what the user types, the checks on it, and the answers."""

from itertools import zip_longest

from engine.analysis.calculator.draft import (
    COMPLETE,
    HEADING_ROW,
    ROW,
    SAMPLES,
    WORKING,
    Draft,
    for_sample,
    headings,
    if_complete,
    span,
)
from engine.analysis.calculator.vote import Outcome
from engine.analysis.sheets.verdicts import LEAN, OUTSIDE
from engine.core.classifier import Classifier
from engine.core.workbook import Cell, Look, Page, Styled, letters
from engine.preparation.categories import Categories

_ANSWERS = ("ID", LEAN, "chance", "score", OUTSIDE, "note")
_WIDTHS = (12, 14, 8, 10, 21, 34)
_LOWEST_ROW, _HIGHEST_ROW = 2, 3
_PAST_THE_LAST_COLUMN = 20_000


def _input(place: int, row: int | str = ROW) -> str:
    return f"{SAMPLES}!{letters(len(_ANSWERS) + place)}{row}"


class Inputs:
    """The addresses of a sample's inputs, by feature: its `values`, and the `lows` and `highs` of its error
    bars. Only a feature whose spread is evidence has ends of its own. `categories` holds, for a text
    feature, the cell with its place in the list at `lists`, from 1. The `checks` open the working, and 0 fails.
    """

    def __init__(self, classifier: Classifier, draft: Draft) -> None:
        self.classifier = classifier
        self.names = list(classifier.features)
        self.values = [_input(place) for place in range(len(self.names))]
        self.lows, self.highs = list(self.values), list(self.values)
        self.lists: dict[int, str] = {}
        seen, with_ends = self._seen_categories(), self._features_with_spread()
        _, *checks = draft.next_working(2 + len(seen) + len(with_ends))
        draft.add_check("The sample is complete", f"IF(COUNTIF({span(checks)},0)=0,1,0)")
        self.checks = checks
        draft.add_check("Each measurement is a number", f"IF(SUMPRODUCT({self.lacking})=0,1,0)")
        self.categories = self._check_categories(draft, seen)
        for feature in with_ends:
            self._add_ends(draft, feature)

    def across(self, row: int | str) -> str:
        """The features' cells in a row."""
        return span([_input(0, row), _input(len(self.values) - 1, row)])

    @property
    def lacking(self) -> str:
        """1 for each feature that needs a number and has none. A text feature has no training range."""
        return f"ISNUMBER({self.across(_LOWEST_ROW)})*(1-ISNUMBER({self.across(ROW)}))"

    def _seen_categories(self) -> dict[int, list[str]]:
        """By text feature, the categories of its terms."""
        classifier, seen = self.classifier, dict[int, list[str]]()
        for step in classifier.recipe.cell_steps:
            if isinstance(step, Categories):
                for feature, code, text in zip(step.columns.tolist(), step.codes, step.texts, strict=True):
                    if code >= 0:
                        seen.setdefault(feature, []).append(text)
        return seen

    def _features_with_spread(self) -> list[int]:
        terms, sources = self.classifier.recipe.cell_terms, self.classifier.sources
        return [each for each in terms.features[~terms.measured].tolist() if not sources[each].categories]

    def _check_categories(self, draft: Draft, seen: dict[int, list[str]]) -> dict[int, str]:
        if not seen:
            return {}
        names = [self.names[feature] for feature in seen]
        page, places = draft.add_constants("Categories", names, list(zip_longest(*seen.values()))), {}
        for column, (feature, texts) in enumerate(seen.items()):
            listed = self.lists[feature] = page.down(column, len(texts))
            # MATCH would take * and ? in a category for wildcards.
            same = f"EXACT(LOWER(TRIM({self.values[feature]})),LOWER(TRIM({listed})))"
            places[feature] = draft.add_check(
                f"“{self.names[feature]}” needs a category from its list",
                f"SUMPRODUCT(MAX({same}*(ROW({listed})-1)))",
            )
        return places

    def _add_ends(self, draft: Draft, feature: int) -> None:
        name, value = self.names[feature], self.values[feature]
        low, high = _input(len(self.names)), _input(len(self.names) + 1)
        self.lows[feature], self.highs[feature] = low, high
        self.names += [f"{name} low", f"{name} high"]
        draft.add_check(
            f"“{name}” needs a low and a high end around it",
            f"IF(AND(COUNT({low},{high})=2,{low}<={value},{value}<={high}),1,0)",
        )


def samples_page(draft: Draft, inputs: Inputs, outcome: Outcome) -> Page:
    answers = (
        (if_complete(outcome.lean), Look.PLAIN),
        (if_complete(outcome.chance or '""'), Look.PERCENT),
        (if_complete(outcome.score), Look.DECIMAL),
        (if_complete(_outside(inputs)), Look.WARNING),
        (_note(inputs), Look.WARNING),
    )
    blanks = [
        Styled(None, Look.TEXT_INPUT if place in inputs.lists else Look.NUMBER_INPUT)
        for place in range(len(inputs.names))
    ]
    lines = _head(inputs)
    for sample in range(draft.sample_count):
        worked_out = [Styled(for_sample(formula, sample, SAMPLES), look) for formula, look in answers]
        lines.append([Styled(None, Look.TEXT_INPUT), *worked_out, *blanks])
    lines.append([Styled("Nothing is worked out below this line.", Look.QUIET)])

    def local(place: int, row: int | str) -> str:
        return _input(place, row).removeprefix(f"{SAMPLES}!")

    first, last = HEADING_ROW + 1, HEADING_ROW + draft.sample_count
    lists = {f"{local(place, first)}:{local(place, last)}": listed for place, listed in inputs.lists.items()}
    cell, low, high = local(0, first), local(0, f"${_LOWEST_ROW}"), local(0, f"${_HIGHEST_ROW}")
    outside = f"AND(COUNT({cell},{low})=2,OR({cell}<{low},{cell}>{high}))"
    marks = {f"{cell}:{local(len(inputs.values) - 1, last)}": outside}
    return Page(SAMPLES, lines, _WIDTHS, (HEADING_ROW, len(_ANSWERS)), lists, marks)


def _head(inputs: Inputs) -> list[list[Cell]]:
    ranges = inputs.classifier.ranges
    lines: list[list[Cell]] = [[Styled("Type each sample's raw values into the yellow cells.", Look.TITLE)]]
    remarks = "A lean is not a verdict: see the sheet About.", None
    for remark, end, values in zip(remarks, ("lowest", "highest"), (ranges.low, ranges.high), strict=True):
        numbers = [None if place in inputs.lists else value for place, value in enumerate(values.tolist())]
        cells = [remark, *[None] * (len(_ANSWERS) - 2), f"{end} in training", *numbers]
        lines.append([None if cell is None else Styled(cell, Look.QUIET) for cell in cells])
    return [*lines, headings([*_ANSWERS, *inputs.names])]


def _first_name(inputs: Inputs, marked: str) -> str:
    """The heading of the first feature for which `marked` is 1. MATCH would need an array formula."""
    names = inputs.across(HEADING_ROW)
    from_the_end = f"SUMPRODUCT(MAX({marked}*({_PAST_THE_LAST_COLUMN}-COLUMN({names}))))"
    return f"INDEX({names},1,{_PAST_THE_LAST_COLUMN - len(_ANSWERS)}-{from_the_end})"


def _outside(inputs: Inputs) -> str:
    values, lowest, highest = inputs.across(ROW), inputs.across(_LOWEST_ROW), inputs.across(_HIGHEST_ROW)
    marked = f"ISNUMBER({lowest})*(({values}<{lowest})+({values}>{highest}))"
    count = f"SUMPRODUCT({marked})"
    return f'IF({count}=0,"",{_first_name(inputs, marked)}&IF({count}>1," and "&({count}-1)&" more",""))'


def _note(inputs: Inputs) -> str:
    """Why a line that has been started has no result."""
    typed = span([_input(0), _input(len(inputs.names) - 1)])
    labels = f"{WORKING}!$A$3:$A${2 + len(inputs.checks)}"
    failed = f"INDEX({labels},MATCH(0,{span(inputs.checks)},0))"
    no_number = f'"“"&{_first_name(inputs, inputs.lacking)}&"” needs a number"'
    return f'IF(OR({COMPLETE}=1,COUNTA({typed})=0),"",IF({inputs.checks[0]}=0,{no_number},{failed}))'
