"""Linear fits beside libsvm, liblinear and Clarabel."""

import tracemalloc

import clarabel
import numpy as np
from scipy import sparse
from sklearn.svm import SVC, LinearSVC

from benchmarks.common import (
    LARGE,
    SMALL,
    Data,
    generated,
    heading,
    line,
    mean_ratio,
    ms,
    plain_fit,
    public,
    timed,
    times,
)
from engine.core.arrays import Floats
from engine.core.dataset import Dataset
from engine.core.results import Request
from engine.core.threads import single_blas
from engine.models.training import train

_LIBSVM_CELLS = 1_300_000  # past this it takes many minutes


def objective(data: Data, w: Floats, b: float) -> float:
    return float(w @ w / 2 + np.maximum(0, 1 - data.signs * (data.x @ w + b)).sum())


def linear(seed: int) -> None:
    heading(
        "Linear fit, C = 1",
        ["Data", "Ours, ms", "libsvm", "liblinear", "Objective above ours: libsvm", "liblinear"],
    )
    shapes = ((10_000, 2), (20_000, 20), (6_000, 200), (200_000, 10), (4_000, 2_000))
    ratios = []
    for data in public(*LARGE) + [generated(*shape, seed) for shape in shapes]:
        ours, result = timed(plain_fit, data.dataset())
        peers = [
            SVC(kernel="linear", cache_size=4000),
            LinearSVC(loss="hinge", max_iter=10_000_000, random_state=0),
        ]
        ratio, excess = [np.nan] * 2, [""] * 2
        for place, peer in list(enumerate(peers))[data.x.size > _LIBSVM_CELLS and len(data.x) > 5000 :]:
            ratio[place] = timed(peer.fit, data.x, data.y)[0] / ours
            excess[place] = (
                f"{objective(data, peer.coef_[0], peer.intercept_[0]) / (result.pairs[0].objective or 1) - 1:.0e}"
            )
        ratios.append(ratio)
        line(data.name, ms(ours), *map(times, ratio), *excess)
    line("Geometric mean", "", *(times(mean_ratio(each)) for each in zip(*ratios, strict=True)), "", "")


def small(seed: int) -> None:
    heading(
        "Fits under 1,000 rows, at default settings otherwise",
        ["Data", "Our worst case on crisp data", "ms", "libsvm on the same, ms", "Robust on triangles, ms"],
    )
    for data in public(*SMALL, "vehicle") + [
        generated(*shape, seed) for shape in ((50, 2), (50, 2_000), (999, 20), (999, 300))
    ]:
        cases = []
        for kernel in ("linear", "rbf", "poly"):
            peer = timed(SVC(kernel=kernel, gamma="auto", coef0=1).fit, data.x, data.y)[0]
            requests = [Request(model, {"kernel": kernel}) for model in ("fuzzy", "biobjective")]
            for request in requests + [Request("uncertain")] * (kernel == "linear"):
                ours = timed(train, data.dataset(), request)[0]
                cases.append((ours / max(peer, 0.02), f"{request.model}, {kernel}", ours, peer))
        _, name, ours, peer = max(cases)
        robust = timed(train, data.dataset(0.2), Request("uncertain", {"alpha": 0.5}))[0]
        line(data.name, name, ms(ours), ms(peer), ms(robust))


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
    ratios = []
    for data in public("phoneme", "spambase", "magic") + [
        generated(*shape, seed) for shape in ((4_000, 3), (50_000, 20))
    ]:
        dataset = data.dataset(0.2)
        ours, result = timed(train, dataset, Request("uncertain", {"alpha": 0.5, "scale": "none"}))
        peer, value = min(_clarabel(dataset, 0.5) for _ in range(2))
        ratios.append(peer / ours)
        line(data.name, ms(ours), times(ratios[-1]), f"{value / (result.pairs[0].objective or 1) - 1:.0e}")
    line("Geometric mean", "", times(mean_ratio(ratios)), "")


def swarm(seed: int) -> None:
    heading(
        "Swarm iteration, 5,000 × 10 triangles, 40 particles",
        ["Iteration, ms", "Its bare matrix products, ms", "Ratio"],
    )
    dataset = generated(5_000, 10, seed).dataset(0.3)
    settings = {"objective": "soft", "fitness": "published"}
    long, short = (
        timed(train, dataset, Request("uncertain", {**settings, "iterations": count}))[0]
        for count in (201, 1)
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
        "Ten times the rows: 20,000 to 200,000, with 10 features",
        ["Model", "Time, ms", "Growth", "Growth of peak memory"],
    )
    for name, request, width in (
        ("Uncertain, α = 0.5", Request("uncertain", {"alpha": 0.5}), 0.2),
        ("Uncertain, automatic α", Request("uncertain"), 0.2),
        ("Bi-objective", Request("biobjective"), 0.0),
        ("Fuzzy, cross-fitted", Request("fuzzy", {"membership": "crossfit"}), 0.0),
        ("Fuzzy, neighbours and planes", Request("fuzzy"), 0.0),
    ):
        seconds, peaks = [], []
        whole = generated(200_000, 10, seed).dataset(width)
        for dataset in (whole.take(np.arange(20_000)), whole):
            seconds.append(timed(train, dataset, request)[0])
            tracemalloc.start()
            train(dataset, request)
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
        line(
            name,
            f"{ms(seconds[0])} to {ms(seconds[1])}",
            times(seconds[1] / seconds[0]),
            times(peaks[1] / peaks[0]),
        )
