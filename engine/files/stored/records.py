"""What all records share, and the way between records and plain JSON values."""

import math
from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from engine.core.triangles import Triangles
from engine.files.stored.arrays import Array, Numbers

R = TypeVar("R", bound="Record")

Count = Annotated[int, msgspec.Meta(ge=0, le=2**53)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Positive = Annotated[float, msgspec.Meta(gt=0)]
Setting = int | float | str
Figure = float | None
"""A number that is only shown, and may not be finite. Null stands for that."""


class Record(msgspec.Struct, kw_only=True, omit_defaults=True):
    """A key with a default may be left out. So one can be added without a new version of the format."""


class TrianglesRecord(Record, kw_only=True):
    """Exact values have no `low` and `high`."""

    value: Numbers
    low: Numbers | None = None
    high: Numbers | None = None

    @classmethod
    def of(cls, cells: Triangles) -> "TrianglesRecord":
        if cells.shared:
            return cls(value=Numbers(cells.mode))
        return cls(value=Numbers(cells.mode), low=Numbers(cells.low), high=Numbers(cells.high))

    def shaped(self, *shape: int) -> Triangles:
        mode = self.value.shaped(*shape)
        if self.low is None or self.high is None:
            require(self.low is self.high, "a triangle has one end only")
            return Triangles.crisp(mode)
        return Triangles(self.low.shaped(*mode.shape), mode, self.high.shaped(*mode.shape))

    def finite(self, *shape: int) -> Triangles:
        for part in (self.low, self.value, self.high):
            if part is not None:
                part.finite(*shape)
        return self.shaped(*shape)


def require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def figure(number: float | None) -> Figure:
    return float(number) if number is not None and math.isfinite(number) else None


def number(stored: Figure, otherwise: float = math.nan) -> float:
    return otherwise if stored is None else stored


def to_json(record: Record, put: Callable[[Array], Any] = Array.as_list) -> dict[str, Any]:
    """`put` gives what stands for an array."""

    def plain(value: Any) -> Any:
        if isinstance(value, Array):
            return put(value)
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, Mapping):
            return dict(value)
        raise TypeError(f"{type(value).__name__} cannot be stored")

    return msgspec.to_builtins(record, enc_hook=plain, str_keys=True)


def from_json(content: Any, kind: type[R], member: Callable[[str], NDArray[Any]] | None = None) -> R:
    """Checks every type. `member` reads the array that a name stands for."""

    def array(wanted: type[Array], found: Any) -> Array:
        if isinstance(found, str) and member is not None:
            found = member(found)
        if not isinstance(found, list | np.ndarray):
            raise ValueError("Expected an array")
        return wanted.checked(found)

    return msgspec.convert(content, kind, dec_hook=array, str_keys=True)
