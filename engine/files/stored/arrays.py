"""Arrays inside records. In a file each is a JSON list, or the name of a member of the archive."""

import math
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import read_only

ANY = -1
"""In a shape: whatever length."""


class Array:
    """Numbers, flags or texts. The subclasses each take one of those."""

    kinds: ClassVar[str] = "fiubO"
    dtype: ClassVar[Any] = None

    def __init__(self, values: Any) -> None:
        self.values: NDArray[Any] = np.asarray(values)

    @classmethod
    def optional(cls, values: NDArray[Any] | None) -> Self | None:
        return None if values is None else cls(values)

    @classmethod
    def checked(cls, found: list[Any] | NDArray[Any]) -> Self:
        """From what a file holds."""
        values = _from_list(found) if isinstance(found, list) else found
        if values.size and values.dtype.kind not in cls.kinds:
            raise ValueError(f"Expected an array of {cls.__name__.lower()}")
        if values.dtype.kind == "O" and not all(isinstance(each, str) for each in set(values.ravel())):
            raise ValueError("Expected text alone")
        return cls(read_only(values.astype(cls.dtype or values.dtype, copy=False)))

    def shaped(self, *shape: int) -> NDArray[Any]:
        values = self.values
        if values.size == 0 and values.ndim < len(shape):  # an empty list has lost its other lengths
            values = values.reshape([max(length, 0) for length in shape])
        if values.ndim != len(shape) or any(
            wanted not in (ANY, found) for wanted, found in zip(shape, values.shape, strict=True)
        ):
            raise ValueError(f"an array has the shape {values.shape} in place of {shape}")
        return values

    def as_list(self) -> Any:
        """JSON has no NaN or infinity. They are written as null, "inf" and "-inf"."""
        values = self.values
        if values.dtype.kind != "f" or np.isfinite(values).all():
            return values.tolist()
        written = values.astype(object)
        written[np.isnan(values)] = None
        written[values == math.inf] = "inf"
        written[values == -math.inf] = "-inf"
        return written.tolist()


class Numbers(Array):
    kinds, dtype = "fiu", np.float64

    @classmethod
    def checked(cls, found: list[Any] | NDArray[Any]) -> Self:
        return super().checked(np.array(found, dtype=float) if isinstance(found, list) else found)

    def finite(self, *shape: int) -> NDArray[Any]:
        if not np.isfinite(self.values).all():
            raise ValueError("some numbers are missing")
        return self.shaped(*shape)


class Integers(Array):
    kinds, dtype = "iu", np.int64

    def within(self, least: int, end: int, *shape: int) -> NDArray[Any]:
        """Values from `least` up to, but without, `end`."""
        if self.values.size and not least <= self.values.min() <= self.values.max() < end:
            raise ValueError("an index is out of range")
        return self.shaped(*shape)


class Flags(Array):
    kinds, dtype = "b", np.bool_


class Texts(Array):
    kinds, dtype = "O", np.object_


def shaped(array: Array | None, *shape: int) -> NDArray[Any] | None:
    return None if array is None else array.shaped(*shape)


def _from_list(found: list[Any]) -> NDArray[Any]:
    is_text = any(isinstance(each, str) for each in found)
    return np.array(found, dtype=object if is_text else None)
