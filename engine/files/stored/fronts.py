"""The Pareto front, and the solutions that the user pinned."""

import math

import numpy as np

from engine.core.front import Front, FrontPoint, Pin
from engine.core.results import Result
from engine.files.stored.arrays import ANY, Array, Integers, Numbers, shaped
from engine.files.stored.classifiers import BoundaryRecord
from engine.files.stored.records import Count, Figure, Positive, Record, Share, figure, number, require
from engine.files.stored.requests import RequestRecord
from engine.files.stored.results import DetailsRecord


class PointRecord(Record, kw_only=True):
    """`support` has a bit for each of the front's rows, first row highest, in bytes. A support vector's
    multiplier is at its bound unless its row is `on_margin`."""

    cost: Positive
    norm_squared: float
    error: float
    support_counts: tuple[Count, Count]
    boundary: BoundaryRecord
    support: Array
    on_margin: Integers
    multipliers: Numbers

    @classmethod
    def of(cls, point: FrontPoint) -> "PointRecord":
        return cls(
            cost=point.cost,
            norm_squared=point.norm_squared,
            error=point.error,
            support_counts=point.support_counts,
            boundary=BoundaryRecord.of_boundary(point.boundary),
            support=Array(point.support_bits),
            on_margin=Integers(point.free_rows),
            multipliers=Numbers(point.free_multipliers),
        )

    def value(self, rows: int, terms: int) -> FrontPoint:
        on_margin, support = self.on_margin.within(0, rows, ANY), self.support.shaped(math.ceil(rows / 8))
        require(support.dtype.kind in "iu" and self.norm_squared >= 0, "a point of the front is unsound")
        return FrontPoint(
            cost=self.cost,
            norm_squared=self.norm_squared,
            error=self.error,
            support_counts=self.support_counts,
            boundary=self.boundary.boundary(terms),
            support_bits=support.astype(np.uint8, copy=False),
            free_rows=on_margin,
            free_multipliers=self.multipliers.finite(len(on_margin)),
            margins=None,  # they follow from the boundary
        )


class FrontRecord(Record, kw_only=True):
    request: RequestRecord
    pair: Count
    span: tuple[Positive, Positive]
    keys: Integers
    weights: Numbers
    details: DetailsRecord
    points: tuple[PointRecord, ...]
    gap: Figure
    seconds: float
    validated: Numbers | None = None

    @classmethod
    def of(cls, front: Front) -> "FrontRecord":
        return cls(
            request=RequestRecord.of(front.request),
            pair=front.pair,
            span=front.span,
            keys=Integers(front.keys),
            weights=Numbers(front.weights),
            details=DetailsRecord.of(front.details),
            points=tuple(map(PointRecord.of, front.points)),
            gap=figure(front.gap),
            seconds=front.seconds,
            validated=Numbers.optional(front.validated),
        )

    def value(self, result: Result) -> Front:
        require(self.points and self.pair < len(result.pairs), "the front is of no pair")
        rows = int(np.count_nonzero(result.pairs[self.pair].signs))
        return Front(
            request=self.request.value(),
            pair=self.pair,
            span=self.span,
            keys=self.keys.shaped(rows),
            weights=self.weights.finite(rows),
            details=self.details.value(rows),
            points=tuple(point.value(rows, len(result.fitted.recipe.terms)) for point in self.points),
            gap=number(self.gap, math.inf),
            seconds=self.seconds,
            validated=shaped(self.validated, len(self.points)),
        )


class PinRecord(Record, kw_only=True):
    pair: Count
    alpha: Share
    w2: Share
    support_counts: tuple[Count, Count]
    norm_squared: float
    error: float
    slack: float
    wrong: Count

    @classmethod
    def of(cls, pin: Pin) -> "PinRecord":
        return cls(
            pair=pin.pair,
            alpha=pin.alpha,
            w2=pin.w2,
            support_counts=pin.support_counts,
            norm_squared=pin.norm_squared,
            error=pin.error,
            slack=pin.slack,
            wrong=pin.wrong,
        )

    def value(self) -> Pin:
        require(self.norm_squared >= 0, "a pinned solution is unsound")
        return Pin(
            alpha=self.alpha,
            w2=self.w2,
            support_counts=self.support_counts,
            norm_squared=self.norm_squared,
            error=self.error,
            slack=self.slack,
            wrong=self.wrong,
            pair=self.pair,
        )
