"""What the training rows say about a row that is blank or badly measured in some cells."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from engine.core.arrays import Floats, Frozen, Ints
from engine.core.gaussian import Gaussian, shrinkage
from engine.core.monitor import Monitor
from engine.core.scaling import Scaling

_EM_STEPS = 4
_FURTHEST = 1e6  # in standard deviations: keeps the squares of absurd values finite
_MOST_CLUSTERS, _ROWS_A_CLUSTER, _CLUSTERS_TIMES_TERMS = 12, 30, 240
_SLIGHT = 0.1  # an error variance under which the clusters add nothing to the one Gaussian


@dataclass(frozen=True, eq=False)
class Population(Frozen):
    """The training rows after the `standard` scaling: as one `gaussian`, and as a mixture of `clusters`
    with their `shares`, which follows curved and clumped data. A small table has no clusters."""

    standard: Scaling
    gaussian: Gaussian
    clusters: tuple[Gaussian, ...] = ()
    shares: Floats = field(default_factory=lambda: np.zeros(0))

    def estimates(self, points: Floats, errors: Floats, monitor: Monitor) -> Floats:
        """The expected true values (n, p), for standardised points and error variances."""
        found = np.empty(points.shape)
        for block in self.gaussian.row_blocks(len(points)):
            monitor.check()
            rows = np.arange(block.start, block.stop)
            slight = (errors[rows].max(axis=1) < _SLIGHT) | (not self.clusters)
            for some, estimate in ((rows[slight], self._by_gaussian), (rows[~slight], self._by_clusters)):
                if len(some):
                    found[some] = estimate(points[some], errors[some], monitor)
        return found

    def _by_gaussian(self, points: Floats, errors: Floats, _monitor: Monitor) -> Floats:
        return self.gaussian.estimate(points, errors)[0]

    def _by_clusters(self, points: Floats, errors: Floats, monitor: Monitor) -> Floats:
        means, likelihoods = [], []
        for cluster in self.clusters:
            monitor.check()
            mean, likelihood = cluster.estimate(points, errors)
            means.append(mean)
            likelihoods.append(likelihood)
        return np.einsum("ik,kij->ij", _memberships(np.array(likelihoods).T, self.shares), np.array(means))


def standardised(standard: Scaling, values: Floats) -> Floats:
    return standard.apply(values).clip(-_FURTHEST, _FURTHEST)


def standardised_variances(standard: Scaling, errors: Floats) -> Floats:
    """Standard errors (n, p) in the terms' units, as variances after scaling. Infinite ones stay so."""
    blank = np.isinf(errors)
    scaled = np.minimum(np.where(blank, 0, errors) * standard.factor, _FURTHEST)
    return np.where(blank, np.inf, scaled**2)


@dataclass(frozen=True, eq=False)
class Sample(Frozen):
    """Training rows (n, p), NaN where blank, with their excess standard errors.

    They stand in for their population until it is needed: many fits never meet a cell to estimate.
    """

    values: Floats
    errors: Floats

    @cached_property
    def _filled(self) -> Floats:
        blank = np.isnan(self.values)
        if not blank.any():
            return self.values
        known = np.where(blank, 0, self.values)
        return np.where(blank, (known / np.maximum((~blank).sum(axis=0), 1)).sum(axis=0), known)

    @cached_property
    def standard(self) -> Scaling:
        return Scaling.standard(self._filled)

    @cached_property
    def _deblurred(self) -> tuple[Gaussian, Floats, Floats]:
        """By a few steps of expectation and maximisation, which take the errors out of the covariance:
        the Gaussian, the rows' estimates, and the variance that those lack in each column."""
        points, errors = self.standard.apply(self._filled), standardised_variances(self.standard, self.errors)
        estimated, doubt = points, np.zeros(points.shape[1])
        gaussian, doubtful = _gaussian(points, doubt), np.flatnonzero(errors.any(axis=1))
        for _ in range(_EM_STEPS if len(doubtful) else 0):
            estimated, doubt = points.copy(), np.zeros(points.shape[1])
            for block in gaussian.row_blocks(len(doubtful)):
                rows = doubtful[block]
                posterior = gaussian.posterior(points[rows], errors[rows])
                estimated[rows] = posterior.mean
                doubt += posterior.variances().sum(axis=0) / len(points)
            gaussian = _gaussian(estimated, doubt)
        return gaussian, estimated, doubt

    @property
    def gaussian(self) -> Gaussian:
        return self._deblurred[0]

    @cached_property
    def population(self) -> Population:
        gaussian, points, doubt = self._deblurred
        terms = max(int(np.count_nonzero(self.standard.factor)), 1)
        count = min(_MOST_CLUSTERS, len(points) // _ROWS_A_CLUSTER, _CLUSTERS_TIMES_TERMS // terms)
        memberships = _split(points, count)
        if memberships.shape[1] < 2:
            return Population(self.standard, gaussian)
        for _ in range(_EM_STEPS):
            clusters, shares = _clusters(points, memberships, doubt, terms)
            likelihoods = [-(each.distances(points) + each.log_determinant) / 2 for each in clusters]
            memberships = _memberships(np.array(likelihoods).T, shares)
        return Population(self.standard, gaussian, *_clusters(points, memberships, doubt, terms))


def _gaussian(points: Floats, doubt: Floats) -> Gaussian:
    mean = points.mean(axis=0)
    offsets = points - mean
    share = max(shrinkage(offsets) / 2, 0.002)
    own = np.einsum("ij,ij->j", offsets, offsets) / len(points)
    return Gaussian.of(mean, offsets * np.sqrt((1 - share) / len(points)), share * own + doubt)


def _memberships(likelihoods: Floats, shares: Floats) -> Floats:
    """From log likelihoods (n, clusters)."""
    powers = shares * np.exp(np.maximum(likelihoods - likelihoods.max(axis=1, keepdims=True), -50))
    return powers / powers.sum(axis=1, keepdims=True)


def _split(points: Floats, count: int) -> Floats:
    """Memberships (n, up to count) to start from: the most scattered part is cut across its length, again and
    again. Unlike k-means, that needs no random start."""
    parts: list[Ints] = [np.arange(len(points))]
    sizes: list[float] = [1.0]
    while len(parts) < count and max(sizes) > 0:
        place = int(np.argmax(sizes))
        rows = parts[place]
        offsets = points[rows] - points[rows].mean(axis=0)
        side = offsets @ np.linalg.eigh(offsets.T @ offsets)[1][:, -1] > 1e-9
        if side.all() or not side.any():
            sizes[place] = 0
            continue
        parts[place : place + 1] = halves = [rows[side], rows[~side]]
        sizes[place : place + 1] = [
            len(half) * points[half].var(axis=0).sum() if len(half) >= _ROWS_A_CLUSTER else 0
            for half in halves
        ]
    memberships = np.zeros((len(points), len(parts)))
    for place, rows in enumerate(parts):
        memberships[rows, place] = 1
    return memberships


def _clusters(
    points: Floats, memberships: Floats, doubt: Floats, terms: int
) -> tuple[tuple[Gaussian, ...], Floats]:
    """Each borrows a few rows' worth of the covariance within all of them."""
    sizes = memberships.sum(axis=0) + 1e-9
    means = memberships.T @ points / sizes[:, None]
    scatters = [
        (own * (points - mean).T) @ (points - mean) for own, mean in zip(memberships.T, means, strict=True)
    ]
    within, borrowed = sum(scatters) / len(points), (terms + 2) / 3
    clusters = tuple(
        Gaussian.of_covariance(
            mean, (scatter + borrowed * within) / (size + borrowed), 0.02 * np.diag(within) + doubt
        )
        for mean, scatter, size in zip(means, scatters, sizes, strict=True)
    )
    return clusters, sizes / sizes.sum()
