"""How the engine uses the cores: BLAS on one thread, and whole blocks of work side by side.

numpy, scipy and cvxopt each bring a BLAS pool, and the pools slow each other down. This module has
the engine's one pool. Its threads live only while some caller is inside `single_blas`.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from queue import SimpleQueue
from typing import Any, TypeVar

from threadpoolctl import LibController, ThreadpoolController

from engine.core.monitor import Monitor

T = TypeVar("T")
R = TypeVar("R")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Pool:
    """What the callers inside `single_blas` share. `lock` guards all of it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.users = 0
        self.limited: dict[str, tuple[LibController, int]] = {}  # by file, with the threads that each had
        self.helpers: list[threading.Thread] = []
        self.offers: SimpleQueue[Callable[[], None] | None] = SimpleQueue()

    def enter(self) -> None:
        libraries = _blas_libraries("scipy.linalg" in sys.modules, "cvxopt" in sys.modules)
        with self.lock:
            self.users += 1
            for library in libraries:
                if library.filepath not in self.limited:
                    self.limited[library.filepath] = library, library.get_num_threads()
                    library.set_num_threads(1)

    def leave(self) -> None:
        with self.lock:
            self.users -= 1
            if self.users:
                return
            for library, threads in self.limited.values():
                library.set_num_threads(threads)
            self.limited.clear()
            helpers, offers = self.helpers, self.offers
            self.helpers, self.offers = [], SimpleQueue()
        for _ in helpers:
            offers.put(None)
        for helper in helpers:
            helper.join()

    def offer(self, jobs: Sequence[Callable[[], None]]) -> None:
        with self.lock:
            for job in jobs:
                self.offers.put(job)
            while len(self.helpers) < len(jobs):
                helper = threading.Thread(
                    target=_help, args=(self.offers,), name="penumbra-block", daemon=True
                )
                helper.start()
                self.helpers.append(helper)


_pool = _Pool()
_local = threading.local()


def _help(offers: SimpleQueue[Callable[[], None] | None]) -> None:
    while (job := offers.get()) is not None:
        job()
        del job  # or it would keep the finished work's arrays alive


@cache
def _blas_libraries(*_loaded: bool) -> list[LibController]:
    """Finding them takes milliseconds, so it is done again only when one has been loaded."""
    return ThreadpoolController().select(user_api="blas").lib_controllers


@contextmanager
def single_blas() -> Iterator[None]:
    """The limit is process-wide, so the last of several threads to leave is the one to lift it."""
    _pool.enter()
    try:
        yield
    finally:
        _pool.leave()


@contextmanager
def one_of_many() -> Iterator[None]:
    """Marks work that already runs beside other work, so that it does not spread further."""
    before, _local.busy = getattr(_local, "busy", False), True
    try:
        yield
    finally:
        _local.busy = before


def spread(work: Callable[[T], R], items: Sequence[T], worthwhile: bool = True) -> list[R]:
    """`work` on each item, on all cores, with results in order. None of it outlives the call.

    Waking a thread is not `worthwhile` for work that is short, or that is mostly Python.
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

    def join_in(ticket: "threading.Lock") -> None:
        if ticket.acquire(blocking=False):
            drain()
            ticket.release()

    # The caller takes each ticket back, so it waits for helpers at work and not for those that are yet to come.
    tickets = [threading.Lock() for _ in range(min(CORES, len(items)) - 1)]
    with single_blas():
        _pool.offer([partial(join_in, ticket) for ticket in tickets])
        drain()
        for ticket in tickets:
            ticket.acquire()
    if errors:
        raise errors[0]
    return results


def promptly(work: Callable[[Monitor], R], monitor: Monitor) -> R:
    """`work(monitor)`, for work that checks the monitor but has steps that are too long, such as a sort of millions.

    It runs on a thread of its own. Stop frees the caller at once, and the work ends at its next check.
    """
    if getattr(_local, "busy", False) or getattr(_local, "watched", False):
        return work(monitor)
    outcome: Future[R] = Future()
    left = threading.Event()  # Ctrl+C reaches only the caller

    def run() -> None:
        _local.watched = True
        try:
            outcome.set_result(work(replace(monitor, cancelled=lambda: left.is_set() or monitor.cancelled())))
        except BaseException as error:  # raised again below, on the caller's thread
            outcome.set_exception(error)

    thread = threading.Thread(target=run, name="penumbra-long", daemon=True)
    thread.start()
    try:
        while thread.is_alive():
            thread.join(0.02)
            monitor.check()
    finally:
        left.set()
    return outcome.result()


def blocks(count: int, size: int) -> list[slice]:
    """Slices of at most `size` that cover range(count)."""
    size = max(size, 1)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
