"""Samples that are unlike any class that the model has seen."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Bools, Floats, Frozen, Ints
from engine.core.gaussian import Gaussian
from engine.core.population import standardised, standardised_variances
from engine.core.recipe import Recipe
from engine.core.triangles import Triangles

_ERROR_BARS = 3.0


@dataclass(frozen=True, eq=False)
class Novelty(Frozen):
    """A sample is unlike any class if one feature lies outside `lowest` to `highest` (in the user's units),
    or if its squared Mahalanobis distance from the class that it leans to is above that class's `limits`.

    `classes` holds a Gaussian for each class, of the recipe's `squashed` cell terms. It is empty where
    there were too few samples to set the limits.
    """

    lowest: Floats
    highest: Floats
    classes: tuple[Gaussian, ...]
    limits: Floats

    def gross(self, cells: Triangles) -> Bools:
        """The cells (n, features) that are far outside the training range, even for their error bars."""
        high = cells.mode + _ERROR_BARS * (cells.high - cells.mode)
        low = cells.mode - _ERROR_BARS * (cells.mode - cells.low)
        return (high < self.lowest) | (low > self.highest)

    def unlike(self, recipe: Recipe, cells: Triangles, measured: Triangles, lean: Ints) -> Bools:
        """For the user's `cells`, which the recipe has `measured`."""
        unlike: Bools = np.any(self.gross(cells), axis=1)
        if self.classes:
            points, errors = squashed(recipe, measured)
            unlike |= distances(self.classes, points, errors, lean, self.limits) > self.limits[lean]
        return unlike

    def culprits(self, recipe: Recipe, cells: Triangles, lean: Ints) -> Floats:
        """How strange each cell (n, features) is, in standard deviations. A gross one is infinitely so."""
        strange = np.zeros(cells.shape)
        if self.classes:
            points, errors = squashed(recipe, recipe.measure(cells))
            terms = recipe.cell_terms
            for code in np.unique(lean):
                gaussian, own = self.classes[code], np.flatnonzero(lean == code)
                for block in gaussian.row_blocks(len(own)):
                    rows = own[block]
                    sizes = np.abs(gaussian.surprises(gaussian.estimate(points[rows], errors[rows])[0]))
                    strange[np.ix_(rows, terms.features[terms.measured])] = sizes[:, terms.measured]
        return np.where(self.gross(cells), np.inf, strange)


def squashed(recipe: Recipe, measured: Triangles) -> tuple[Floats, Floats]:
    """The terms (n, p) as the class Gaussians take them, and their excess error variances.

    They are standardised and put through asinh, so that a few long tails do not set the limits.
    Categories and spreads are set to 0: a sample's own error bars must not make it strange.
    """
    estimator, own = recipe.estimator, recipe.cell_terms.measured
    assert estimator.source is not None
    standard = estimator.source.standard
    points = (
        standardised(standard, np.where(np.isnan(measured.mode), estimator.ranges.mode, measured.mode)) * own
    )
    if measured.shared:
        return np.arcsinh(points), np.where(np.isnan(measured.mode) & own, np.inf, 0)
    errors = np.sqrt(standardised_variances(standard, estimator.excess(measured, estimator.draw_above)))
    # An error counts as what two of it would do on the way back toward the centre.
    inward = (np.arcsinh(np.abs(points)) - np.arcsinh(np.abs(points) - 2 * errors)) / 2
    return np.arcsinh(points), np.where(own, inward**2, 0)


def distances(
    classes: tuple[Gaussian, ...], points: Floats, errors: Floats, codes: Ints, enough: Floats
) -> Floats:
    """(m − μ)ᵀ(Σ + V)⁻¹(m − μ) for each point, from the class in `codes`.

    Errors can only shorten a distance, so they are worked in only above that class's `enough`.
    """
    found = np.empty(len(points))
    for code in np.flatnonzero(np.bincount(codes)):
        gaussian, own = classes[code], np.flatnonzero(codes == code)
        found[own] = gaussian.distances(points[own])
        doubtful = own[(found[own] > enough[code]) & errors[own].any(axis=1)]
        for block in gaussian.row_blocks(len(doubtful)):
            rows = doubtful[block]
            estimates = gaussian.estimate(points[rows], errors[rows])[0]
            moved = (points[rows] - estimates) ** 2 / np.maximum(errors[rows], 1e-12)
            found[rows] = gaussian.distances(estimates) + moved.sum(axis=1)
    return found
