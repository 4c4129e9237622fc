"""The recipe in the calculator: a page for each step, from the raw values to the planes' terms."""

from collections import Counter

from engine.analysis.calculator.draft import Draft, span
from engine.analysis.calculator.samples import Inputs
from engine.core.errors import InputError
from engine.core.recipe import Recipe, Step, Terms
from engine.preparation.categories import Categories
from engine.preparation.compositions import LogRatios
from engine.preparation.correlations import Decorrelation
from engine.preparation.spectra import Spectrum
from engine.preparation.spread import Spread


def add_steps(draft: Draft, recipe: Recipe, inputs: Inputs) -> list[str]:
    """Returns the addresses of the terms, which lie side by side."""
    cells, given = inputs.values, Terms.of(recipe.features)
    for place, step in enumerate(recipe.steps):
        match step:
            case Categories():
                formulas = _categories(step, cells, inputs)
            case Spread():
                formulas = [*cells, *_spreads(step, recipe.steps[:place], inputs)]
            case LogRatios():
                formulas = _log_ratios(draft, step, cells, given)
            case Spectrum():
                formulas = _spectrum(draft, step, cells, given)
            case Decorrelation():
                formulas = _mixed(draft, step, cells, given)
            case _:
                formulas = _own_formulas(step, cells)
        terms = step.terms(given)
        cells, given = draft.add_stage(step.describe(given), terms.names, formulas), terms
    return cells


def _own_formulas(step: Step, cells: list[str]) -> list[str]:
    formulas = step.formulas(cells)
    if formulas is None:
        raise InputError(f"A spreadsheet cannot do this model's step “{step.stored().kind}”.")
    return formulas


def _categories(step: Categories, cells: list[str], inputs: Inputs) -> list[str]:
    formulas, places = [], Counter[int]()
    for column in step.columns.tolist():
        if column in inputs.categories:
            places[column] += 1
            formulas.append(f"IF({inputs.categories[column]}={places[column]},1,0)")
        else:
            formulas.append(cells[column])
    return formulas


def _spreads(step: Spread, earlier: tuple[Step, ...], inputs: Inputs) -> list[str]:
    """The width is that of the error bar after the `earlier` steps."""
    lows, highs = inputs.lows, inputs.highs
    for each in earlier:
        lows, highs = _own_formulas(each, lows), _own_formulas(each, highs)
    return [
        f"LN(1+({highs[column]}-{lows[column]})/{2 * size!r})"
        for column, size in zip(step.columns.tolist(), step.sizes.tolist(), strict=True)
    ]


def _log_ratios(draft: Draft, step: LogRatios, cells: list[str], given: Terms) -> list[str]:
    """The logs get a page of their own, so that their mean is worked out once."""
    columns = step.columns.tolist()
    logs = [
        f"LN(MAX({cells[at]},{floor!r}))" for at, floor in zip(columns, step.floors.tolist(), strict=True)
    ]
    *parts, mean = draft.add_stage(
        "The logs of the parts, and their mean.",
        [*(f"ln({given.names[column]})" for column in columns), "mean"],
        [*logs, f"AVERAGE({span(draft.next_stage(len(columns)))})"],
    )
    formulas = list(cells)
    for column, part in zip(columns, parts, strict=True):
        formulas[column] = f"{part}-{mean}"
    return formulas


def _spectrum(draft: Draft, step: Spectrum, cells: list[str], given: Terms) -> list[str]:
    """The points are first put in order on a page of their own, so that each window is one range."""
    formulas = [cells[column] for column in step.kept.tolist()]
    if not step.normalised and step.order < 0:
        return formulas
    columns = step.columns.tolist()
    names = [given.names[term] for term in step.kept[step.columns].tolist()]
    whole = span(draft.next_stage(len(columns)))
    *points, mean, deviation = draft.add_stage(
        "The spectrum up its axis, with its mean and its standard deviation.",
        [*names, "mean", "standard deviation (1 if flat)"],
        [*(formulas[at] for at in columns), f"AVERAGE({whole})", f"IF(STDEV({whole})>0,STDEV({whole}),1)"],
    )

    def normalised(values: str) -> str:
        return f"({values}-{mean})/{deviation}" if step.normalised else values

    if step.order < 0:
        treated = [normalised(point) for point in points]
    else:
        neighbours, weights = step.filter
        page = draft.add_constants(
            "Filter",
            ["point", *(f"weight {place + 1}" for place in range(step.window))],
            [[name, *own] for name, own in zip(names, weights.tolist(), strict=True)],
        )
        windows = [span(points[first : first + step.window]) for first in neighbours[:, 0].tolist()]
        treated = [
            f"SUMPRODUCT({normalised(window)},{page.across(line, 1, step.window)})"
            for line, window in enumerate(windows)
        ]
    for column, formula in zip(columns, treated, strict=True):
        formulas[column] = formula
    return formulas


def _mixed(draft: Draft, step: Decorrelation, cells: list[str], given: Terms) -> list[str]:
    lines = [[name, *own] for name, own in zip(step.terms(given).names, step.mixture.T.tolist(), strict=True)]
    page = draft.add_constants("Mixture", ["term", *given.names], lines)
    return [f"SUMPRODUCT({span(cells)},{page.across(line, 1, len(cells))})" for line in range(len(lines))]
