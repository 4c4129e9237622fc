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
        state = self.__dict__
        for name, value in state.items():
            if type(value) is np.ndarray and value.flags.writeable:
                state[name] = view = value.view()
                view.setflags(write=False)  # as `read_only` does: a small fit makes hundreds of these


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A view that refuses writes. The caller's own array stays writable."""
    if not array.flags.writeable:
        return array
    view = array.view()
    view.setflags(write=False)
    return view
