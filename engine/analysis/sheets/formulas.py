"""One plane as text to paste elsewhere: a spreadsheet formula, or LaTeX."""

import re
from typing import NamedTuple

from engine.analysis.sheets.boundary import conditions, costs_text, estimates_text, term_names, written_sum
from engine.core.boundaries import Plane
from engine.core.classifier import Classifier
from engine.core.errors import InputError
from engine.core.workbook import LONGEST_FORMULA, letters
from engine.preparation.categories import Categories

_LATEX = {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "<": r"\textless{}", ">": r"\textgreater{}"}
_LONGEST_QUOTATION = 255  # Excel's limit on text inside a formula
_QUOTATION = re.compile(r'("(?:[^"]|"")*")')
_NAMED = 12


class Pasted(NamedTuple):
    """The `text` for the clipboard, and a `note` on how to read it."""

    text: str
    note: str


def spreadsheet_formula(classifier: Classifier, pair: int, decimal: str = ".") -> Pasted:
    """For a sheet whose row 2 holds the raw features, in the model's order, from column A on.

    `decimal` is the user's mark. Raises `InputError` where one cell cannot do the work.
    """
    raw = [f"{letters(place)}2" for place in range(len(classifier.features))]
    terms = raw
    for step in classifier.recipe.steps:
        formulas = step.formulas(terms)
        if formulas is None:
            raise _too_much("cannot do this model's preparation")
        unchanged = set(terms)
        terms = [formula if formula in unchanged else f"({formula})" for formula in formulas]
    total = written_sum(_plane(classifier, pair), [f"*{term}" for term in terms], lambda w: repr(w).upper())
    if classifier.recipe.steps:
        # A log's floor, or a category's 0, would otherwise hide a blank or a misspelling.
        total = f"IF({_is_complete(classifier, raw)},{total},NA())"
    formula = _localised(f"={total}", decimal)
    longest_quotation = max(map(len, _QUOTATION.findall(formula)), default=0)
    if len(formula) > LONGEST_FORMULA or longest_quotation > _LONGEST_QUOTATION:
        raise _too_much("cannot be as long as this model needs")
    names = classifier.features
    listed = ", ".join(names if len(names) <= _NAMED else (*names[:3], "…", names[-1]))
    note = f"{_meaning(classifier, pair)} Row 2 must hold, from column A on: {listed}. {estimates_text(classifier)}"
    return Pasted(formula, note)


def latex_equation(classifier: Classifier, pair: int) -> Pasted:
    """What its terms mean comes first, as comments."""
    terms = [rf"\,\text{{{_escaped(name)}}}" for name in term_names(classifier)]
    comments = [f"% {' '.join(text.split())}\n" for _, text in conditions(classifier)]
    total = written_sum(_plane(classifier, pair), terms, _latex_number)
    return Pasted(f"{''.join(comments)}f(x) = {total}", _meaning(classifier, pair))


def _plane(classifier: Classifier, pair: int) -> Plane:
    plane = classifier.plane(pair)
    if plane is None:
        raise InputError("A curved boundary has no short equation. Export the hyperplane instead.")
    return plane


def _meaning(classifier: Classifier, pair: int) -> str:
    positive = classifier.classes[classifier.rules[pair].positive]
    return f"A positive value means “{positive}”. {costs_text(classifier)}".strip()


def _too_much(why: str) -> InputError:
    return InputError(f"A formula in one cell {why}. Export the calculator instead.")


def _is_complete(classifier: Classifier, raw: list[str]) -> str:
    cells = [cell for cell, source in zip(raw, classifier.sources, strict=True) if not source.categories]
    if cells == raw:
        return f"COUNT({raw[0]}:{raw[-1]})={len(raw)}"
    known = [f"ISNUMBER({cell})" for cell in cells]
    for step in classifier.recipe.cell_steps:
        if isinstance(step, Categories):
            known += [mark for mark, code in zip(step.formulas(raw), step.codes, strict=True) if code >= 0]
    return f"{'+'.join(known)}={len(raw)}"


def _localised(formula: str, decimal: str) -> str:
    """Where the comma is the decimal mark, a semicolon parts the arguments. Quotations stay as they are."""
    marks = str.maketrans({" ": "", ".": decimal, ",": ";" if decimal == "," else ","})
    pieces = _QUOTATION.split(formula)
    pieces[::2] = [piece.translate(marks) for piece in pieces[::2]]
    return "".join(pieces)


def _escaped(name: str) -> str:
    return re.sub(
        r"[\\^~<>&%$#_{}]", lambda found: _LATEX.get(found[0], "\\" + found[0]), " ".join(name.split())
    )


def _latex_number(size: float) -> str:
    digits, _, exponent = f"{size:.6g}".partition("e")
    return rf"{digits} \times 10^{{{int(exponent)}}}" if exponent else digits
