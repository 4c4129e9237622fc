"""Array types, and the read-only marking that lets arrays cross threads."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[Any]  # of float64, which numpy's own annotations lose track of in arithmetic
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Texts = NDArray[np.object_]


class Frozen:
    """Base of frozen dataclasses: their array fields become read-only views."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray) and value.flags.writeable:
                object.__setattr__(self, name, read_only(value))


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A view that refuses writes. The caller's own array stays writable."""
    if not array.flags.writeable:
        return array
    view = array.view()
    view.flags.writeable = False
    return view
