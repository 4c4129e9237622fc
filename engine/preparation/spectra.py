"""Spectra: a range, the standard normal variate (SNV), and Savitzky–Golay smoothing and derivatives."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.errors import InputError
from engine.core.parameters import AUTO, Parameter, Settings
from engine.core.recipe import Step, StoredStep, Terms
from engine.core.spectra import spectral_positions
from engine.core.triangles import Triangles
from engine.preparation.columns import listed, stored_columns, stored_numbers, with_columns
from engine.preparation.settings import TRANSFORM
from engine.preparation.spec import Preparation, Rows

_ORDERS = {"smooth": 0, "derivative1": 1, "derivative2": 2}
_NO_FILTER = -1
_DEGREE = 2
_LEAST_POINTS = 5


@dataclass(frozen=True, eq=False)
class Spectrum(Step):
    """The `kept` terms go on. Of those, `columns` are the spectrum, at the rising `positions`.

    It gets SNV if `normalised`. Then each point becomes the derivative of that `order` (0 smooths, and
    −1 leaves it), per median step, of a parabola fitted to the `window` points around it.
    """

    kept: Ints
    columns: Ints
    positions: Floats
    normalised: bool
    order: int
    window: int

    @cached_property
    def filter(self) -> tuple[Ints, Floats]:
        """Each point's neighbours and their weights, (points, window). The ends use the nearest full window."""
        count = len(self.positions)
        starts = (np.arange(count) - self.window // 2).clip(0, count - self.window)
        neighbours = starts[:, None] + np.arange(self.window)
        steps = (self.positions[neighbours] - self.positions[:, None]) / np.median(np.diff(self.positions))
        powers = steps[:, None, :] ** np.arange(_DEGREE + 1)[:, None]
        fits = np.linalg.solve(powers @ powers.transpose(0, 2, 1), powers)
        return neighbours, fits[:, self.order] * math.factorial(self.order)

    def _filtered(self, values: Floats, weights: Floats) -> Floats:
        neighbours, by_point = self.filter[0], np.ascontiguousarray(values.T)
        return sum(by_point[neighbours[:, place]] * weights[:, place, None] for place in range(self.window)).T  # type: ignore[union-attr]

    def apply(self, cells: Triangles) -> Triangles:
        cells = cells[:, self.kept]
        spectra = cells[:, self.columns]
        if self.normalised:
            # So many points share the mean and the deviation that one point's error hardly moves them.
            mean, deviation = spectra.mode.mean(axis=1, keepdims=True), spectra.mode.std(axis=1, ddof=1)
            spectra = spectra.map(lambda part: (part - mean) / np.where(deviation > 0, deviation, 1)[:, None])
        if self.order != _NO_FILTER:
            spectra = self._through_filter(spectra)
        return with_columns(cells, self.columns, spectra)

    def _through_filter(self, spectra: Triangles) -> Triangles:
        weights = self.filter[1]
        mode = self._filtered(spectra.mode, weights)
        if spectra.shared:
            return Triangles.crisp(mode)
        below, above = spectra.mode - spectra.low, spectra.high - spectra.mode
        plus, minus = weights.clip(0), (-weights).clip(0)
        down = self._filtered(below, plus) + self._filtered(above, minus)
        up = self._filtered(above, plus) + self._filtered(below, minus)
        return Triangles(mode - down, mode, mode + up)

    def terms(self, given: Terms) -> Terms:
        terms, form = given.take(self.kept), "snv({})" if self.normalised else "{}"
        if self.order != _NO_FILTER:
            form = f"{('smooth', 'd1', 'd2')[self.order]}({form})"
        return terms.renamed({column: form.format(terms.names[column]) for column in self.columns.tolist()})

    def describe(self, given: Terms) -> str:
        sentences = [f"The spectrum is {listed(given.take(self.kept), self.columns)}."]
        if self.normalised:
            sentences.append(
                "snv(x) is x less the spectrum's mean, over its standard deviation (with n − 1)."
            )
        if self.order != _NO_FILTER:
            name = ("smooth(x) is the value", "d1(x) is the slope", "d2(x) is the second derivative")[
                self.order
            ]
            sentences.append(
                f"{name}, per step up the axis, of a parabola fitted to the {self.window} points around x "
                "(Savitzky–Golay; the ends use the nearest full window)."
            )
        return " ".join(sentences)

    def stored(self) -> StoredStep:
        arrays = {"kept": self.kept, "columns": self.columns, "positions": self.positions}
        options = {"normalised": int(self.normalised), "order": self.order, "window": self.window}
        return StoredStep("spectrum", arrays, options)


def _treatment(settings: Settings) -> tuple[bool, int]:
    """Whether the transform asks for SNV, and for which order of filter."""
    transform = settings["transform"]
    return transform.startswith("snv"), _ORDERS.get(transform.removeprefix("snv_"), _NO_FILTER)


def _fit(rows: Rows, settings: Settings) -> Spectrum | None:
    normalised, order = _treatment(settings)
    ends = [settings[name] for name in ("spectrum_from", "spectrum_to")]
    if not normalised and order == _NO_FILTER and ends == [AUTO, AUTO]:
        return None
    positions = spectral_positions(rows.features)
    features = np.argsort(positions)[: np.count_nonzero(np.isfinite(positions))]
    positions = positions[features]
    if not len(features):
        raise InputError("There is no spectrum to treat: that needs features whose headings are numbers.")
    low, high = sorted(end if end != AUTO else far for end, far in zip(ends, (-np.inf, np.inf), strict=True))
    inside = (positions >= low) & (positions <= high)
    if inside.sum() < _LEAST_POINTS:
        raise InputError(
            f"The range holds {inside.sum()} points of the spectrum, and needs {_LEAST_POINTS}. "
            f"The spectrum runs from {positions[0]:g} to {positions[-1]:g}."
        )
    kept = np.flatnonzero(~np.isin(rows.terms.features, features[~inside]))
    terms = rows.terms.take(kept)
    places = {feature: term for term, feature in enumerate(terms.features.tolist()) if terms.measured[term]}
    columns = np.array([places[feature] for feature in features[inside].tolist()])
    window = min(settings["window"], len(columns) - 1 + len(columns) % 2)
    return Spectrum(kept, columns, positions[inside], normalised, order, window)


def _restore(stored: StoredStep) -> Spectrum:
    columns = stored_columns(stored)
    positions = stored_numbers(stored, "positions", len(columns))
    normalised, order, window = (stored.options[key] for key in ("normalised", "order", "window"))
    if order not in (_NO_FILTER, *_ORDERS.values()) or window not in range(3, len(columns) + 1):
        raise ValueError("the spectrum's filter is unknown")
    if (np.diff(positions) <= 0).any():
        raise ValueError("the spectrum's axis is out of order")
    kept = stored_columns(stored, "kept")
    return Spectrum(kept, columns, positions, bool(normalised), int(order), int(window))  # type: ignore[arg-type]


_PARAMETERS = (
    TRANSFORM,
    *(
        Parameter(
            f"spectrum_{word}",
            f"Spectrum {word}",
            "One end of the part of the spectrum to use, in the unit of its headings. Auto is its own end.",
            AUTO,
            low=-1e12,
            high=1e12,
            advanced=True,
            for_spectra=True,
        )
        for word in ("from", "to")
    ),
    Parameter(
        "window",
        "Filter window",
        "How many neighbouring points of the spectrum a smoothed point or a derivative is fitted to.",
        11,
        low=3,
        high=201,
        whole=True,
        odd=True,
        advanced=True,
        for_spectra=True,
    ),
)

SPECTRUM = Preparation("spectrum", _fit, _restore, _PARAMETERS)
