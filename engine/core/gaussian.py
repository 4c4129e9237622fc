"""A normal distribution of rows, and what it says about a row that is measured with error."""

from dataclasses import dataclass
from functools import cache, cached_property
from statistics import NormalDist

import numpy as np

from engine.core.arrays import Floats, Frozen, read_only
from engine.core.threads import blocks

DRAWS = 32
_MOST_FACTORS = 40
_LEAST_VARIANCE = 1e-4
_BLOCK_CELLS = 500_000


@dataclass(frozen=True, eq=False)
class Posterior:
    """What the rows could truly be: their `mean` (n, p), and the covariance G·U·A⁻¹·Uᵀ·G + diag(`own`),
    with U the loadings, G = diag(`pull`) and A⁻¹ = R·Rᵀ for the lower triangular `roots` R (r, r, n)."""

    mean: Floats
    pull: Floats
    own: Floats
    loadings: Floats
    roots: Floats

    def variances(self) -> Floats:
        """Of each cell, (n, p)."""
        mixed = np.tensordot(self.loadings, self.roots, 1)
        shared = np.einsum("jki,jki->ij", mixed, mixed)
        return self.pull**2 * shared + self.own

    def offsets(self) -> Floats:
        """Fixed draws (n, DRAWS, p) around the mean, in opposite pairs."""
        return self.draws(np.zeros(self.mean.shape), np.ones(self.mean.shape))

    def draws(self, centres: Floats, units: Floats) -> Floats:
        """The `offsets` times `units` (n, p), around `centres` (n, p)."""
        features, factors = self.loadings.shape
        normal = standard_draws(factors + features)[: DRAWS // 2]
        # With the rows last, every step runs along long vectors however few the features are.
        half = self.loadings @ (normal[:, :factors] @ self.roots).transpose(1, 0, 2)
        half *= np.ascontiguousarray((self.pull * units).T)
        half += normal[:, factors:, None] * np.ascontiguousarray((np.sqrt(self.own) * units).T)
        drawn, middle = np.empty((DRAWS, features, len(centres))), np.ascontiguousarray(centres.T)
        np.add(middle, half, out=drawn[: DRAWS // 2])
        np.subtract(middle, half, out=drawn[DRAWS // 2 :])
        return drawn.transpose(2, 0, 1)


@dataclass(frozen=True, eq=False)
class Gaussian(Frozen):
    """N(mean, Σ) with Σ = loadings·loadingsᵀ + diag(noise), for features of about unit variance.

    `loadings` is (p, r). Up to 40 features that form holds any Σ, and beyond them it keeps wide tables
    cheap. Everywhere, `errors` (n, p) are the cells' error variances, infinite for a blank.
    """

    mean: Floats
    loadings: Floats
    noise: Floats

    @classmethod
    def of(cls, mean: Floats, root: Floats, diagonal: Floats) -> "Gaussian":
        """With Σ = rootᵀ·root + diag(diagonal), for `root` (m, p)."""
        rows, features = root.shape
        if features <= rows:
            return cls.of_covariance(mean, root.T @ root, diagonal)
        loadings = root.T @ np.linalg.eigh(root @ root.T)[1][:, -_MOST_FACTORS:]
        return cls._with_rest(mean, loadings, np.einsum("ij,ij->j", root, root), diagonal)

    @classmethod
    def of_covariance(cls, mean: Floats, covariance: Floats, diagonal: Floats) -> "Gaussian":
        """With Σ = covariance + diag(diagonal)."""
        values, vectors = np.linalg.eigh(covariance)
        loadings = vectors[:, -_MOST_FACTORS:] * np.sqrt(values[-_MOST_FACTORS:].clip(0))
        return cls._with_rest(mean, loadings, np.diag(covariance), diagonal)

    @classmethod
    def _with_rest(cls, mean: Floats, loadings: Floats, variances: Floats, diagonal: Floats) -> "Gaussian":
        """What the loadings leave of the variances becomes noise."""
        rest = variances - np.einsum("ij,ij->i", loadings, loadings)
        return cls(mean, loadings, np.maximum(diagonal, _LEAST_VARIANCE) + rest.clip(0))

    @cached_property
    def _inner_root(self) -> Floats:
        weighted = self.loadings / self.noise[:, None]
        return np.linalg.cholesky(np.eye(self.loadings.shape[1]) + self.loadings.T @ weighted)

    @property
    def log_determinant(self) -> float:
        return float(np.log(self.noise).sum() + 2 * np.log(np.diag(self._inner_root)).sum())

    @cached_property
    def _whitening(self) -> Floats:
        """W (p, r), such that Σ⁻¹ = diag(1 / noise) − W·Wᵀ."""
        return np.linalg.solve(self._inner_root, self.loadings.T / self.noise).T

    @cached_property
    def outer_products(self) -> Floats:
        """Of each feature's loadings with themselves, (p, r²)."""
        return (self.loadings[:, :, None] * self.loadings[:, None, :]).reshape(len(self.loadings), -1)

    def row_blocks(self, count: int) -> list[slice]:
        """Slices of rows whose posteriors and draws take little memory and time."""
        features, factors = self.loadings.shape
        return blocks(count, _BLOCK_CELLS // (max(factors, DRAWS) * features))

    def distances(self, points: Floats) -> Floats:
        """Squared Mahalanobis distances (n,) of exact points."""
        offsets = points - self.mean
        shared = offsets @ self._whitening
        return offsets**2 @ (1 / self.noise) - np.einsum("ij,ij->i", shared, shared)

    def surprises(self, points: Floats) -> Floats:
        """How far each cell (n, p) is from what the row's other cells predict, in standard deviations."""
        offsets = points - self.mean
        pulled = offsets / self.noise - offsets @ self._whitening @ self._whitening.T
        precision = 1 / self.noise - np.einsum("ij,ij->i", self._whitening, self._whitening)
        return pulled / np.sqrt(precision)

    def posterior(self, points: Floats, errors: Floats) -> Posterior:
        """x̂ = μ + Σ(Σ + V)⁻¹(m − μ) and P = Σ − Σ(Σ + V)⁻¹Σ, with V = diag(errors)."""
        seen = _Seen(self, points, errors)
        roots = _inverse_roots(seen.inner)
        latent = np.einsum("jki,ki->ij", roots, np.einsum("jki,ji->ki", roots, seen.evidence.T.copy()))
        return Posterior(seen.estimate(latent), seen.pull, self.noise * seen.pull, self.loadings, roots)

    def estimate(self, points: Floats, errors: Floats) -> tuple[Floats, Floats]:
        """x̂ alone (n, p), and the log likelihood (n,) of what was measured, less a constant."""
        seen = _Seen(self, points, errors)
        latent = np.linalg.solve(seen.inner, seen.evidence[:, :, None])[:, :, 0]
        distances = (seen.precision * seen.offsets**2).sum(axis=1) - (seen.evidence * latent).sum(axis=1)
        own = np.log(np.where(seen.precision > 0, seen.precision, 1)).sum(axis=1)
        shared = 2 * np.log(np.einsum("ijj->ij", np.linalg.cholesky(seen.inner))).sum(axis=1)
        return seen.estimate(latent), (own - shared - distances) / 2


class _Seen:
    """Measured rows, as evidence about a Gaussian's factors. `inner` is their precision given each row."""

    def __init__(self, gaussian: Gaussian, points: Floats, errors: Floats) -> None:
        self._gaussian, factors = gaussian, gaussian.loadings.shape[1]
        self.offsets = np.where(np.isinf(errors), 0, points - gaussian.mean)
        self.precision = 1 / (gaussian.noise + errors)
        self.inner = (self.precision @ gaussian.outer_products).reshape(-1, factors, factors) + np.eye(
            factors
        )
        self.evidence = (self.precision * self.offsets) @ gaussian.loadings
        self.pull = np.where(errors > 0, 1 - gaussian.noise * self.precision, 0).clip(0)

    def estimate(self, latent: Floats) -> Floats:
        gaussian = self._gaussian
        return gaussian.mean + self.offsets - self.pull * (self.offsets - latent @ gaussian.loadings.T)


def _inverse_roots(matrices: Floats) -> Floats:
    """The Cholesky factors (r, r, n) of the inverses of matrices (n, r, r), in a third of the time of inverting.

    Factorising a matrix from its far corner gives A = Lᵀ·L with L lower triangular, so the factor is L⁻¹.
    """
    lower = np.ascontiguousarray(
        np.linalg.cholesky(matrices[:, ::-1, ::-1])[:, ::-1, ::-1].transpose(2, 1, 0)
    )
    roots = np.zeros(lower.shape)
    for row in range(len(lower)):
        roots[row, row] = 1 / lower[row, row]
        roots[row, :row] = np.einsum("ki,kji->ji", lower[row, :row], roots[:row, :row]) * -roots[row, row]
    return roots


def shrinkage(offsets: Floats) -> float:
    """Ledoit and Wolf's share of a sphere to mix into the covariance of centred rows (n, p)."""
    offsets = offsets[:, offsets.any(axis=0)]
    rows, features = offsets.shape
    if not features:
        return 1.0
    products = (offsets.T @ offsets if features <= rows else offsets @ offsets.T) / rows
    size = float((products**2).sum())
    unevenness = size - np.trace(products) ** 2 / features
    scatter = (np.mean(np.einsum("ij,ij->i", offsets, offsets) ** 2) - size) / rows
    return float(np.clip(scatter / unevenness, 0, 1)) if unevenness > 1e-12 else 1.0


@cache
def standard_draws(columns: int) -> Floats:
    """Fixed values (DRAWS, columns) of independent standard normals. The second half mirrors the first.

    Each column starts from the same evenly spread quantiles, so that few draws cover the distribution.
    """
    sizes = np.array([NormalDist().inv_cdf(0.5 + (step + 0.5) / DRAWS) for step in range(DRAWS // 2)])
    sizes /= np.sqrt(np.mean(sizes**2))
    random = np.random.RandomState(0)  # unlike a Generator, its stream is the same in every numpy
    half = sizes[random.rand(columns, DRAWS // 2).T.argsort(axis=0)]
    half *= np.where(random.rand(columns, DRAWS // 2).T < 0.5, -1, 1)
    # Within each run of columns the draws are made uncorrelated, so that every mixture has its true variance.
    for run in blocks(columns, DRAWS // 2):
        left, _, right = np.linalg.svd(half[:, run], full_matrices=False)
        half[:, run] = left @ right * np.sqrt(DRAWS // 2)
    return read_only(np.vstack([half, -half]))
