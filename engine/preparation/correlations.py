"""Partly undoing the correlations between terms, so that a curved boundary sees their differences too.

Where many terms rise and fall together, distances measure little but that one common size.
"""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats
from engine.core.errors import InputError
from engine.core.parameters import Parameter, Settings
from engine.core.recipe import Step, StoredStep, Terms
from engine.core.scaling import Scaling
from engine.core.triangles import Triangles
from engine.preparation.columns import stored_numbers
from engine.preparation.spec import Preparation, Rows

MOST_TERMS = 100
# The correlation matrix to the power −½ would remove them wholly, and make as much of noise as of signal.
_POWER, _RIDGE = -0.25, 0.01


@dataclass(frozen=True, eq=False)
class Decorrelation(Step):
    """x becomes x·`mixture` (p, p). Each new term is mostly the old one of its place."""

    mixture: Floats

    @property
    def matrix(self) -> Floats:
        return self.mixture

    def apply(self, cells: Triangles) -> Triangles:
        return cells.scores(self.mixture, 0.0)

    def terms(self, given: Terms) -> Terms:
        return given.renamed({place: f"apart({name})" for place, name in enumerate(given.names)})

    def describe(self, given: Terms) -> str:
        sums = (
            f"apart({name}) = "
            + " ".join(
                f"{weight:+}*{other}" for weight, other in zip(weights, given.names, strict=True) if weight
            )
            for name, weights in zip(given.names, self.mixture.T.tolist(), strict=True)
            if any(weights)
        )
        return f"apart(x) is x with part of what it shares with the other terms taken out: {'; '.join(sums)}."

    def stored(self) -> StoredStep:
        return StoredStep("decorrelation", {"mixture": self.mixture.ravel()})


def _fit(rows: Rows, settings: Settings) -> Decorrelation | None:
    if settings["decorrelate"] == "off":
        return None
    if len(rows.terms) > MOST_TERMS:
        raise InputError(
            f"Up to {MOST_TERMS} terms can be decorrelated, and this model has {len(rows.terms):,}."
        )
    standard = Scaling.standard(rows.cells.mode)
    points = standard.apply(rows.cells.mode)
    values, vectors = np.linalg.eigh(points.T @ points / len(points))
    # To a few digits, so that the description states the mixture briefly and exactly.
    mixture = ((vectors * (values.clip(0) + _RIDGE) ** _POWER) @ vectors.T).round(3)
    mixture = standard.factor[:, None] * mixture * (standard.factor > 0)
    return Decorrelation(
        np.array([float(f"{weight:.4g}") for weight in mixture.ravel()]).reshape(mixture.shape)
    )


def _restore(stored: StoredStep) -> Decorrelation:
    terms = round(np.size(stored.arrays["mixture"]) ** 0.5)
    return Decorrelation(stored_numbers(stored, "mixture", terms**2).reshape(terms, terms))


_PARAMETER = Parameter(
    "decorrelate",
    "Decorrelate",
    "Takes out part of what the features have in common. It can help a curved boundary where they move together.",
    "off",
    {"off": "Off", "on": "On"},
    advanced=True,
)

DECORRELATION = Preparation("decorrelation", _fit, _restore, (_PARAMETER,))
