"""Linear fits beside the fastest peer and Clarabel, and how they grow with the rows."""

import tracemalloc
from unittest.mock import patch

import clarabel
import numpy as np
from scipy import sparse

from benchmarks.common import (
    Data,
    Ratios,
    clustered,
    generated,
    heading,
    line,
    ms,
    plain_fit,
    public,
    timed,
    times,
)
from benchmarks.peers import fastest_fit
from engine.core.arrays import Floats
from engine.core.dataset import Dataset
from engine.core.kernels import Kernel
from engine.core.monitor import SILENT
from engine.core.results import Request
from engine.core.threads import single_blas
from engine.core.triangles import Triangles
from engine.models.training import fit
from engine.solvers import neighbours as search


def objective(data: Data, w: Floats, b: float) -> float:
    return float(w @ w / 2 + np.maximum(0, 1 - data.signs * (data.x @ w + b)).sum())


def linear(seed: int) -> None:
    columns = ["Data", "Ours, ms", "Fastest peer", "Ratio", "Its objective above ours"]
    heading("Bare linear fit, C = 1", columns)
    shapes = ((10_000, 4), (20_000, 20), (6_000, 200), (200_000, 10), (4_000, 2_000))
    sets = public("magic", "kepler_koi", "UniversalBank") + [clustered(*shape, seed) for shape in shapes]
    ratios = Ratios()
    for data in sets:
        ours, result = timed(plain_fit, data.dataset())
        seconds, name, peer = fastest_fit("linear", data)
        excess = objective(data, peer.coef_[0], peer.intercept_[0]) / (result.pairs[0].objective or 1) - 1
        line(data.title, ms(ours), name, ratios.add(data, seconds / ours), f"{excess:.0e}")
    line("Geometric mean", "", "", ratios, "")


def _clarabel(dataset: Dataset, alpha: float) -> tuple[float, float]:
    low, high = dataset.cells.cut(alpha)
    y = 2.0 * dataset.labels[:, None] - 1
    rows, (n, p) = np.hstack([np.where(y > 0, low, -high), np.where(y > 0, -high, low), y]), low.shape
    signs = sparse.eye(2 * p + 1 + n).tocsr()[np.r_[: 2 * p, 2 * p + 1 : 2 * p + 1 + n]]
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    solved = clarabel.DefaultSolver(
        sparse.diags(np.r_[np.ones(2 * p), np.zeros(n + 1)]).tocsc(),
        np.r_[np.zeros(2 * p + 1), np.ones(n)],
        -sparse.vstack([sparse.hstack([rows, sparse.eye(n)]), signs]).tocsc(),
        np.r_[-np.ones(n), np.zeros(2 * p + n)],
        [clarabel.NonnegativeConeT(2 * n + 2 * p)],
        settings,
    ).solve()
    return solved.solve_time, solved.obj_val


def robust(seed: int) -> None:
    heading(
        "Robust fit at α = 0.5", ["Data", "Ours, ms", "Clarabel's own solve time", "Its objective above ours"]
    )
    ratios = Ratios()
    for data in public("kepler_koi", "UniversalBank") + [
        clustered(*shape, seed) for shape in ((4_000, 4), (20_000, 20))
    ]:
        dataset = data.dataset(0.2)
        ours, result = timed(
            fit, dataset, Request("uncertain", {"alpha": 0.5, "scale": "none", "confidence": 0})
        )
        peer, value = min(_clarabel(dataset, 0.5) for _ in range(2))
        excess = value / (result.pairs[0].objective or 1) - 1
        line(data.title, ms(ours), ratios.add(data, peer / ours), f"{excess:.0e}")
    line("Geometric mean", "", ratios, "")


def swarm(seed: int) -> None:
    heading(
        "Swarm iteration, 5,000 × 10 triangles, 40 particles",
        ["Iteration, ms", "Its bare matrix products, ms", "Ratio"],
    )
    dataset = generated(5_000, 10, seed).dataset(0.3)
    settings = {"objective": "soft", "fitness": "published", "confidence": 0}
    long, short = (
        timed(fit, dataset, Request("uncertain", {**settings, "iterations": count}))[0] for count in (201, 1)
    )
    cells, w = dataset.cells, np.random.default_rng(0).normal(size=(10, 40))
    up, down = w.clip(0), w.clip(None, 0)
    with single_blas():
        # A takes two products, B one and C two.
        pairs = ((cells.low, up), (cells.high, down), (cells.mode, w), (cells.high, up), (cells.low, down))
        bare = timed(lambda: sum(len(part @ weights) for _ in range(100) for part, weights in pairs))[0] / 100
    line(f"{1000 * (long - short) / 200:.2f}", f"{1000 * bare:.2f}", times((long - short) / 200 / bare))


def scaling(seed: int) -> None:
    heading(
        "Ten times the rows: 20,000 to 200,000", ["Model", "Features", "Time, ms", "Growth", "Of peak memory"]
    )
    for name, request, width, features in (
        ("Uncertain, α = 0.5", Request("uncertain", {"alpha": 0.5}), 0.2, 10),
        ("Bi-objective", Request("biobjective"), 0.0, 10),
        ("Fuzzy default", Request("fuzzy"), 0.0, 10),
        ("Fuzzy default", Request("fuzzy"), 0.0, 25),
    ):
        seconds, peaks = [], []
        whole = clustered(200_000, features, seed).dataset(width)
        for dataset in (whole.take(np.arange(20_000)), whole):
            seconds.append(timed(fit, dataset, request)[0])
            tracemalloc.start()
            fit(dataset, request)
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
        growth = times(seconds[1] / seconds[0]), times(peaks[1] / peaks[0])
        line(name, features, f"{ms(seconds[0])} to {ms(seconds[1])}", *growth)


def neighbours(seed: int) -> None:
    columns = ["Features", "Nearest nine found", "Distance over the exact", "Errors", "With the exact search"]
    heading("The fuzzy default's approximate neighbours, on 60,000 rows", columns)
    for features in (10, 25):
        data = clustered(100_000, features, seed)
        seen, rows = data.dataset().take(np.arange(60_000)), np.arange(60_000)
        distances, errors = [], []
        for most in (search._MOST_EXACT_PAIRS, np.inf):
            with patch.object(search, "_MOST_EXACT_PAIRS", most):
                distances.append(search.nearest(seen.cells.mode, rows, rows, 9, Kernel(), SILENT)[1])
                classifier = fit(seen, Request("fuzzy", {"confidence": 0})).fitted
            errors.append(np.mean(classifier.lean(Triangles.crisp(data.x[60_000:])) != data.y[60_000:]))
        rough, exact = distances
        found = np.mean(rough <= exact[:, -1:] * (1 + 1e-9))
        line(
            features,
            f"{found:.0%}",
            f"{rough.sum() / exact.sum() - 1:+.1%}",
            *(f"{each:.2%}" for each in errors),
        )
