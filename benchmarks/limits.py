"""Stop and memory on the largest tables."""

import re
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.common import heading, line, ms
from engine.core.dataset import Dataset
from engine.core.errors import CancelledError, InputError
from engine.core.monitor import Monitor
from engine.core.results import Request
from engine.core.table import NO_CLASS
from engine.core.triangles import Triangles
from engine.models.training import load_code, train


def _table(rows: int, features: int, classes: int, seed: int, unlabelled: int = 0) -> Dataset:
    random, labels = np.random.default_rng(seed), np.arange(rows) % classes
    points = random.standard_normal((rows, features))
    points[:, :5] += random.normal(0, min(classes, 8) / 2, (classes, 5))[labels]
    labels[rows - unlabelled :] = NO_CLASS
    return Dataset.of(Triangles.crisp(points), labels, tuple(map(str, range(classes))))


def _stopped(dataset: Dataset, request: Request, after: float) -> tuple[float, float]:
    """The seconds from Stop until the caller is free, and until the last step has ended behind it."""
    pressed = time.perf_counter() + after
    with suppress(CancelledError):
        train(dataset, request, Monitor(lambda: time.perf_counter() > pressed))
    free = time.perf_counter() - pressed
    while any(thread.name.startswith("penumbra") for thread in threading.enumerate()):
        time.sleep(0.005)
    return free, time.perf_counter() - pressed


def stop(seed: int) -> None:
    heading("Stop, at the worst of three moments", ["Table", "Model", "Stop, ms", "Cores idle after, ms"])
    for rows, features, model in ((10_000, 5_000, "biobjective"), (2_000_000, 25, "fuzzy")):
        dataset, request = _table(rows, features, 2, seed), Request(model)
        load_code(request)
        worst = np.max([_stopped(dataset, request, after) for after in (0.3, 1.5, 3.5)], axis=0)
        line(f"{rows:,} × {features:,}", model, *map(ms, worst))


def _peak(rows: int, features: int, classes: int, unlabelled: int, seed: int) -> tuple[str, str]:
    dataset, start = _table(rows, features, classes, seed, unlabelled), time.perf_counter()
    try:
        train(dataset, Request("uncertain"))
    except InputError as error:
        return f"{time.perf_counter() - start:.2f}", "Refused: " + re.findall(r"about \S+ GB", str(error))[0]
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return f"{time.perf_counter() - start:.1f}", f"{int(peak) / 1e6:.1f} GB"


def memory(seed: int) -> None:
    """Reads the peak from Linux's /proc."""
    heading(
        "Memory of a fit with chances",
        ["Table", "Classes", "Without a class", "Seconds", "Peak of the process"],
    )
    cases = ((2_000_000, 25, 2, 0), (12_000, 5, 200, 10_000), (53_000, 5, 30, 50_000), (400_000, 5, 200, 0))
    for rows, features, classes, unlabelled in cases:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            found = process.submit(_peak, rows, features, classes, unlabelled, seed).result()
        line(f"{rows:,} × {features}", classes, f"{unlabelled:,}", *found)
