"""A boundary written out, so that its scores can be computed without Penumbra."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from engine.core.boundaries import Expansion, Plane
from engine.core.classifier import Classifier
from engine.core.columns import Column, Sheet, sheet_of

_HEADINGS = ("positive class", "negative class", "term", "coefficient", "equation")
# A name such as 1002.5 or Na-K would read as arithmetic.
_AMBIGUOUS = re.compile(r"^[\d.]|[-+*/=·−]")


class _Line(NamedTuple):
    positive: str
    negative: str
    term: str
    coefficient: float = np.nan
    equation: str = ""


def written_sum(plane: Plane, terms: Sequence[str], number: Callable[[float], str], minus: str = "-") -> str:
    """`terms` each begin with their own multiplication sign, and `number` writes a weight's size."""
    parts = [(w, term) for w, term in zip(plane.w.tolist(), terms, strict=True) if w != 0]
    (first, first_term), *others = [*parts, (float(plane.b), "")]
    start = f"{minus if first < 0 else ''}{number(abs(first))}{first_term}"
    return " ".join([start, *(f"{minus if w < 0 else '+'} {number(abs(w))}{term}" for w, term in others)])


def term_names(classifier: Classifier) -> list[str]:
    """The recipe's terms as an equation needs them: in brackets, where they could be misread."""
    terms, names = classifier.recipe.terms, []
    for name, feature in zip(terms.names, terms.features.tolist(), strict=True):
        is_function = name != classifier.features[feature] and not classifier.sources[feature].categories
        names.append(f"[{name}]" if not is_function and _AMBIGUOUS.search(name) else name)
    return names


def equation(classifier: Classifier, pair: int, typeset: bool = False) -> str:
    """In full precision and plain ASCII, or rounded and `typeset` for reading. It has the costs in it."""
    number, times, minus = ("{:.6g}".format, "·", "−") if typeset else ("{!r}".format, "*", "-")
    rule, plane = classifier.rules[pair], classifier.plane(pair)
    if not rule.has_plane:
        return "no plane"
    if plane is not None:
        return (
            f"score = {written_sum(plane, [times + name for name in term_names(classifier)], number, minus)}"
        )
    assert isinstance(rule.boundary, Expansion)
    kernel = rule.boundary.kernel
    if kernel.name == "rbf":
        inner = f"exp(-{number(float(kernel.gamma))}*|z - v|^2)"
    else:
        inner = f"({number(float(kernel.gamma))}*dot(z, v) + 1)^{kernel.degree}"
    text = f"score = intercept + the sum of coefficient*{inner} over the support vectors v, where z = (x - centre)*factor"
    return text.replace("*", times).replace(" - ", f" {minus} ")


def costs_text(classifier: Classifier) -> str:
    """Empty unless costs move the boundaries."""
    if classifier.costs is None:
        return ""
    costs = zip(classifier.classes, classifier.costs.tolist(), strict=True)
    listed = ", ".join(f"“{name}” {cost:g}" for name, cost in costs if cost != 1)
    rest = ", and 1 for any other class" if (classifier.costs == 1).any() else ""
    return f"The scores have the costs of a miss in them: {listed}{rest}."


def estimates_wide_cells(classifier: Classifier) -> bool:
    return bool(np.isfinite(classifier.recipe.estimator.estimate_above).any())


def estimated_cells(classifier: Classifier) -> str:
    if not estimates_wide_cells(classifier):
        return "a blank"
    usual = "the training median" if classifier.settings.get("estimate") == "all" else "any in training"
    return f"a blank, or a value whose error bar is wider than {usual}"


def estimates_text(classifier: Classifier) -> str:
    """When the app's score is not that of the values as they were measured."""
    cells = estimated_cells(classifier)
    return f"Penumbra scores a best estimate in place of {cells}. Its score for such a sample differs."


def conditions(classifier: Classifier) -> list[tuple[str, str]]:
    """What an equation needs beside it, each sentence with its kind: `preparation` or `costs`."""
    said = [("preparation", text) for text in classifier.recipe.descriptions()]
    if estimates_wide_cells(classifier):
        said.append(("preparation", estimates_text(classifier)))
    if classifier.costs is not None:
        said.append(("costs", costs_text(classifier)))
    return said


def hyperplane_sheet(classifier: Classifier) -> Sheet:
    """Every pair's boundary: weights in the user's units, or for a kernel its support vectors."""
    if not classifier.is_linear:
        return _expansion_sheet(classifier)
    lines = []
    for place, rule in enumerate(classifier.rules):
        plane = classifier.plane(place)
        assert plane is not None
        pair = classifier.classes[rule.positive], classifier.classes[rule.negative]
        weights = zip(classifier.recipe.terms.names, plane.w.tolist(), strict=True)
        lines += [_Line(*pair, name, w) for name, w in weights]
        lines.append(_Line(*pair, "(intercept)", plane.b, equation(classifier, place)))
    return sheet_of("Hyperplane", _HEADINGS, [*lines, *_condition_lines(classifier)])


def _condition_lines(classifier: Classifier) -> list[_Line]:
    return [_Line("", "", f"({kind})", equation=text) for kind, text in conditions(classifier)]


def _expansion_sheet(classifier: Classifier) -> Sheet:
    lines, blocks, scaling = [], [], classifier.recipe.scaling
    blank = np.full((1, len(classifier.recipe.terms)), np.nan)
    for place, rule in enumerate(classifier.rules):
        pair, boundary = (classifier.classes[rule.positive], classifier.classes[rule.negative]), rule.boundary
        lines.append(_Line(*pair, "(intercept)", boundary.b, equation(classifier, place)))
        blocks.append(blank)
        if isinstance(boundary, Expansion):
            lines += [_Line(*pair, "centre"), _Line(*pair, "factor")]
            lines += [_Line(*pair, "support vector", value) for value in boundary.coefficients.tolist()]
            blocks += [scaling.centre, scaling.factor, boundary.vectors]
    closing = _condition_lines(classifier)
    head = sheet_of("Support vectors and coefficients", _HEADINGS, [*lines, *closing])
    by_term = zip(classifier.recipe.terms.names, np.vstack([*blocks, *[blank] * len(closing)]).T, strict=True)
    return Sheet(head.title, (*head.columns, *(Column(name, values) for name, values in by_term)))
