"""How the engine uses the cores: BLAS on one thread, and whole blocks of work side by side.

numpy, scipy and cvxopt each bring a BLAS pool, and the pools slow each other down.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_lock = threading.Lock()
_limits = ExitStack()
_limited: set[ThreadpoolController] = set()
_users = 0
_local = threading.local()


@cache
def _pools(*_loaded: bool) -> ThreadpoolController:
    """Finding the pools takes milliseconds, so it is done again only when one has been loaded."""
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def single_blas() -> Iterator[None]:
    """The limit is process-wide, so the last of several threads to leave is the one to lift it."""
    global _users
    with _lock:
        _users += 1
        pools = _pools("scipy.linalg" in sys.modules, "cvxopt" in sys.modules)
        if pools not in _limited:
            _limited.add(pools)
            _limits.enter_context(pools.limit(limits=1))
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if _users == 0:
                _limits.close()
                _limited.clear()


@contextmanager
def one_of_many() -> Iterator[None]:
    """Marks work that already runs beside other work, so that it does not spread further."""
    before, _local.busy = getattr(_local, "busy", False), True
    try:
        yield
    finally:
        _local.busy = before


def spread(work: Callable[[T], R], items: Sequence[T], worthwhile: bool = True) -> list[R]:
    """`work` on each item, on all cores, with results in order. No thread outlives the call.

    Starting a thread is not `worthwhile` for work that is short, or that is mostly Python.
    """
    if len(items) < 2 or not worthwhile or getattr(_local, "busy", False):
        return [work(item) for item in items]
    results: list[Any] = [None] * len(items)
    errors: list[BaseException] = []
    queue = iter(range(len(items)))

    def drain() -> None:
        try:
            with one_of_many():
                while not errors and (index := next(queue, None)) is not None:
                    results[index] = work(items[index])
        except BaseException as error:  # raised again below, on the caller's thread
            errors.append(error)

    helpers = [
        threading.Thread(target=drain, name="penumbra-block") for _ in range(min(CORES, len(items)) - 1)
    ]
    with single_blas():
        for helper in helpers:
            helper.start()
        drain()
        for helper in helpers:
            helper.join()
    if errors:
        raise errors[0]
    return results


def blocks(count: int, size: int) -> list[slice]:
    size = max(size, 1)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
