"""Compiling loops with numba, and keeping their machine code between runs.

numba is slow to import, so whatever loads before the window shows imports compiled modules late.
Compiled code is written as plain loops, which numba compiles many times faster than array expressions.
"""

import hashlib
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching, runtime, serialize
from numba.extending import overload, register_jitable

from engine.core.monitor import Monitor

F = TypeVar("F", bound=Callable[..., Any])

NO_MONITOR: Any = None
ZERO: Any = np.intp(0)  # for an argument: numba compiles a function anew for a literal 0
_OPTIONS: Any = {"error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(function: F) -> F:
    """Compiled at its first call, and run without the interpreter's lock."""
    return _compile(function, fastmath={"contract"})


def in_place(function: F) -> F:
    """Like `compiled`, for code that makes no array, and calls none that does.

    It is spared numba's reference counts, which can cost more than a short loop itself.
    """
    return _compile(function, fastmath={"contract"}, _nrt=False)


def reducing(function: F) -> F:
    """Like `in_place`, for sums that may be taken in any order, which lets them be vectorised."""
    return _compile(function, fastmath={"contract", "reassoc", "nsz"}, _nrt=False)


def either_way(function: F) -> F:
    """One source that is compiled into its compiled callers, and interpreted for the others.

    Small problems run it compiled, with `NO_MONITOR`. Large ones run it interpreted, where it
    can be stopped and its long steps use every core.
    """
    return register_jitable(**_OPTIONS)(function)


def when_compiled(interpreted: Callable[..., Any]) -> Callable[[F], F]:
    """Marks what compiled code runs in place of `interpreted`. The two have the same signature."""

    def register(function: F) -> F:
        overload(interpreted, jit_options=_OPTIONS, strict=False)(lambda *_: function)
        return function

    return register


def check(monitor: Monitor) -> None:
    monitor.check()


def report(monitor: Monitor, fraction: float) -> None:
    monitor.report(fraction, "Solving")


@when_compiled(check)
def _skip_check(monitor: Monitor) -> None:
    return None


@when_compiled(report)
def _skip_report(monitor: Monitor, fraction: float) -> None:
    return None


def _compile(function: F, **options: Any) -> F:
    dispatcher: Any = numba.njit(nogil=True, **options, **_OPTIONS)(function)
    with suppress(RuntimeError, OSError):  # there may be no folder in which to keep the machine code
        dispatcher._cache = _Cache(function)
    return cast(F, dispatcher)


@cache
def _sources_digest() -> str:
    """numba notices a change to a function's own file, but not to the files of those that it calls."""
    engine = Path(__file__).parents[1]
    files = sorted(path for room in ("core", "solvers") for path in (engine / room).glob("*.py"))
    sources = [path.read_bytes() for path in files]
    return hashlib.sha256(b"".join(text for text in sources if b"core.compiled import" in text)).hexdigest()


class _CheckedFiles(caching.IndexDataCacheFile):
    """Damaged machine code would end the process, so it is stored with a checksum."""

    def _save_data(self, name: str, data: Any) -> None:
        super()._save_data(name, zlib.compress(serialize.dumps(data), 1))

    def _load_data(self, name: str) -> Any:
        return serialize.loads(zlib.decompress(super()._load_data(name)))

    def _load_index(self) -> Any:
        try:
            return super()._load_index()
        except Exception:  # a damaged index can raise anything, and the next save replaces it
            return {}


class _Cache(caching.FunctionCache):
    """A cache whose faults cost a compilation and nothing more."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _CheckedFiles(self._cache_path, self._impl.filename_base, _sources_digest())

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first load its whole compiler, of which stored code needs only the allocator.
        runtime.rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except Exception:  # a damaged file can raise anything
            return None

    def save_overload(self, signature: Any, code: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, code)
