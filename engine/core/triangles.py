"""Triangular uncertain numbers (low, mode, high) and their arithmetic."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine.core.arrays import Floats, read_only


@dataclass(frozen=True, eq=False)
class Triangles:
    """Three arrays of one shape. Crisp values share one array, and cost a third as much."""

    low: Floats
    mode: Floats
    high: Floats

    def __post_init__(self) -> None:
        mode, state = read_only(self.mode), self.__dict__
        state["low"] = mode if self.low is self.mode else read_only(self.low)
        state["high"] = mode if self.high is self.mode else read_only(self.high)
        state["mode"] = mode

    @classmethod
    def crisp(cls, values: Floats) -> "Triangles":
        return cls(values, values, values)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.mode.shape

    @property
    def shared(self) -> bool:
        """Whether the three parts are one array: the free test for crisp values."""
        return self.low is self.high

    @cached_property
    def is_crisp(self) -> bool:
        return self.shared or not (self.low < self.high).any()

    def __len__(self) -> int:
        return len(self.mode)

    def __getitem__(self, index: Any) -> "Triangles":
        return self.map(lambda part: part[index])

    def map(self, change: Callable[[Floats], Floats]) -> "Triangles":
        """Apply an order-keeping change to each part."""
        if self.shared:
            return Triangles.crisp(change(self.mode))
        return Triangles(change(self.low), change(self.mode), change(self.high))

    def expected(self) -> Floats:
        """(low + 2·mode + high) / 4, in a form that is exact for crisp cells."""
        if self.shared:
            return self.mode
        return self.mode + ((self.low - self.mode) + (self.high - self.mode)) / 4

    def cut(self, alpha: float) -> tuple[Floats, Floats]:
        """The box that must lie on one side of a plane for belief `alpha`: 1 is the whole box."""
        return self.mode - alpha * (self.mode - self.low), self.mode + alpha * (self.high - self.mode)

    def scores(self, w: Floats, b: float | Floats) -> "Triangles":
        """w·x + b for cells (n, p): shape (n,) for one plane w (p,), (n, k) for planes (p, k)."""
        centre = self.mode @ w + b
        if self.shared:
            return Triangles.crisp(centre)
        # Sums of non-negative terms keep low ≤ mode ≤ high through rounding.
        below, above = self.mode - self.low, self.high - self.mode
        up, down = np.maximum(w, 0), np.maximum(-w, 0)
        return Triangles(centre - (below @ up + above @ down), centre, centre + (above @ up + below @ down))

    def oriented(self, signs: Floats) -> "Triangles":
        """Mirror the triangles whose sign is negative: (A, B, C) becomes (−C, −B, −A)."""
        keep = signs >= 0
        mode = np.where(keep, self.mode, -self.mode)
        if self.shared:
            return Triangles.crisp(mode)
        return Triangles(np.where(keep, self.low, -self.high), mode, np.where(keep, self.high, -self.low))


def side_by_side(columns: list[Triangles]) -> Triangles:
    """Join columns (n,) into one table (n, p)."""
    mode = np.stack([column.mode for column in columns], axis=1)
    if all(column.is_crisp for column in columns):
        return Triangles.crisp(mode)
    low = np.stack([column.low for column in columns], axis=1)
    return Triangles(low, mode, np.stack([column.high for column in columns], axis=1))


def one_under_another(parts: list[Triangles]) -> Triangles:
    mode = np.concatenate([part.mode for part in parts])
    if all(part.shared for part in parts):
        return Triangles.crisp(mode)
    low = np.concatenate([part.low for part in parts])
    return Triangles(low, mode, np.concatenate([part.high for part in parts]))


def belief(scores: Triangles) -> Floats:
    """Belief that a score (A, B, C) is positive: 1 if A ≥ 0, B / (B − A) if A < 0 ≤ B, else 0."""
    a, b = scores.low, scores.mode
    return np.divide(b, b - a, out=(a >= 0).astype(float), where=(a < 0) & (b >= 0))


def belief_in_lean(scores: Triangles) -> Floats:
    """Belief in the side that the mode is on. A score of exactly zero leans nowhere: belief 0."""
    return np.where(scores.mode == 0, 0.0, belief(scores.oriented(scores.mode)))


def expected_distance(scores: Triangles) -> Floats:
    """E|s| = (A + 2B + C)/4 + [A < 0]·A²/(4(B − A)) + [d > 0]·d²/(4(d + 2B)), with d = −A − C.

    The formula holds for B ≥ 0, so other triangles are mirrored first.
    """
    upright = scores.oriented(scores.mode)
    a, b, c = upright.low, upright.mode, upright.high
    tiny = np.finfo(float).tiny
    under, d = np.maximum(-a, 0), np.maximum(-a - c, 0)
    return (a + 2 * b + c + under * (under / (b + under + tiny)) + d * (d / (d + 2 * b + tiny))) / 4
