"""A boundary written out, so that its scores can be computed without Penumbra."""

import re
from collections.abc import Sequence

import numpy as np

from engine.core.boundaries import Expansion, Plane
from engine.core.classifier import Classifier
from engine.core.columns import Column, Sheet, sheet_of

_LATEX = {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "<": r"\textless{}", ">": r"\textgreater{}"}


def _sum(plane: Plane, terms: Sequence[str], number: str, minus: str) -> str:
    """`terms` each begin with their own multiplication sign."""
    parts = [(w, term) for w, term in zip(plane.w.tolist(), terms, strict=True) if w != 0] + [(plane.b, "")]
    text = " ".join(f"{minus if w < 0 else '+'} {number.format(abs(w))}{term}" for w, term in parts)
    return text.removeprefix("+ ").replace(f"{minus} ", minus, text.startswith(minus))


def equation(classifier: Classifier, pair: int, typeset: bool = False) -> str:
    """In full precision and plain ASCII, or rounded and `typeset` for reading. Its terms are the recipe's."""
    number, times, minus = ("{:.6g}", "·", "−") if typeset else ("{!r}", "*", "-")
    rule, plane = classifier.rules[pair], classifier.plane(pair)
    if not rule.has_plane:
        return "no plane"
    if plane is not None:
        return (
            f"score = {_sum(plane, [times + name for name in classifier.recipe.terms.names], number, minus)}"
        )
    boundary = rule.boundary
    assert isinstance(boundary, Expansion)
    gamma = number.format(boundary.kernel.gamma)
    inner = (
        f"exp(-{gamma}*|z - v|^2)"
        if boundary.kernel.name == "rbf"
        else f"({gamma}*dot(z, v) + 1)^{boundary.kernel.degree}"
    )
    text = f"score = intercept + the sum of coefficient*{inner} over the support vectors v, where z = (x - centre)*factor"
    return text.replace("*", times).replace(" - ", f" {minus} ")


def spreadsheet_formula(plane: Plane) -> str:
    """For a sheet whose row 2 holds the features, in the model's order, from column A on."""

    def letters(place: int) -> str:
        return (letters(place // 26 - 1) if place >= 26 else "") + chr(65 + place % 26)

    return (
        "="
        + _sum(plane, [f"*{letters(j)}2" for j in range(len(plane.w))], "{!r}", "-").replace(" ", "").upper()
    )


def latex_equation(plane: Plane, features: Sequence[str]) -> str:
    names = [
        re.sub(r"[\\^~<>&%$#_{}]", lambda found: _LATEX.get(found[0], "\\" + found[0]), name)
        for name in features
    ]
    marked = _sum(plane, [rf"\,\text{{{name}}}" for name in names], "\0{:.6g}\0", "-")
    return "f(x) = " + re.sub(r"\x00([\d.]+)e\+?(-?)0*(\d+)\x00", r"\1 \\times 10^{\2\3}", marked).replace(
        "\0", ""
    )


def hyperplane_sheet(classifier: Classifier) -> Sheet:
    """Every pair's boundary: weights in the user's units, or for a kernel its support vectors."""
    if not classifier.is_linear:
        return _expansion_sheet(classifier)
    lines = []
    for place, rule in enumerate(classifier.rules):
        plane = classifier.plane(place)
        assert plane is not None
        pair = classifier.classes[rule.positive], classifier.classes[rule.negative]
        lines += [
            (*pair, name, w, "")
            for name, w in zip(classifier.recipe.terms.names, plane.w.tolist(), strict=True)
        ]
        lines.append((*pair, "(intercept)", plane.b, equation(classifier, place)))
    lines += _preparation_lines(classifier)
    return sheet_of(
        "Hyperplane", ("positive class", "negative class", "term", "coefficient", "equation"), lines
    )


def _preparation_lines(classifier: Classifier) -> list[tuple[str, str, str, float, str]]:
    return [("", "", "(preparation)", np.nan, text) for text in classifier.recipe.descriptions()]


def _expansion_sheet(classifier: Classifier) -> Sheet:
    lines, blocks = [], []
    blank = np.full((1, len(classifier.recipe.terms)), np.nan)
    for place, rule in enumerate(classifier.rules):
        pair, boundary = (classifier.classes[rule.positive], classifier.classes[rule.negative]), rule.boundary
        lines.append((*pair, "(intercept)", boundary.b, equation(classifier, place)))
        blocks.append(blank)
        if isinstance(boundary, Expansion):
            lines += [(*pair, "centre", np.nan, ""), (*pair, "factor", np.nan, "")]
            lines += [(*pair, "support vector", value, "") for value in boundary.coefficients.tolist()]
            blocks += [classifier.recipe.scaling.centre, classifier.recipe.scaling.factor, boundary.vectors]
    lines += _preparation_lines(classifier)
    blocks += [blank] * len(classifier.recipe.steps)
    head = sheet_of(
        "Support vectors and coefficients",
        ("positive class", "negative class", "term", "coefficient", "equation"),
        lines,
    )
    features = (
        Column(name, values)
        for name, values in zip(classifier.recipe.terms.names, np.vstack(blocks).T, strict=True)
    )
    return Sheet(head.title, (*head.columns, *features))
