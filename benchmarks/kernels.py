"""Kernel fits and predictions beside libsvm and oneDAL."""

import subprocess
import sys
from typing import Any

import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import SVC

from benchmarks.common import (
    LARGE,
    ROOT,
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
from engine.core.kernels import Kernel
from engine.core.triangles import Triangles

try:
    from sklearnex.svm import SVC as OneDal
except ImportError:  # it exists for x86-64 only
    OneDal = None


def dual(data: Data, fitted: Any) -> float:
    vectors, beta = data.x[fitted.support_], fitted.dual_coef_[0]
    return float(
        np.abs(beta).sum()
        - beta @ Kernel("rbf", 1 / data.x.shape[1]).weighted_sum(vectors, vectors, beta) / 2
    )


def rbf(seed: int) -> None:
    shapes = ((8_000, 2), (12_000, 20), (4_000, 500))
    sets = public(*LARGE) + [generated(*shape, seed, curved=True) for shape in shapes]
    for cost in (1, 100):
        heading(
            f"RBF fit, C = {cost}",
            ["Data", "Ours, ms", "libsvm", "oneDAL", "The faster", "Our dual objective above libsvm's"],
        )
        ratios = []
        for data in sets:
            ours, result = timed(plain_fit, data.dataset(), kernel="rbf", C=cost)
            options = {"C": cost, "gamma": "auto", "cache_size": 4000}
            libsvm, fitted = timed(SVC(**options).fit, data.x, data.y)
            onedal = (
                min(timed(OneDal(**options, n_jobs=jobs).fit, data.x, data.y)[0] for jobs in (1, -1))
                if OneDal
                else np.nan
            )
            ratios.append(np.nanmin([libsvm, onedal]) / ours)
            excess = (result.pairs[0].objective or 0) / dual(data, fitted) - 1
            line(
                data.name,
                ms(ours),
                times(libsvm / ours),
                times(onedal / ours),
                times(ratios[-1]),
                f"{excess:.0e}",
            )
        line("Geometric mean", "", "", "", times(mean_ratio(ratios)), "")


def classes(_seed: int) -> None:
    heading("Many classes", ["Data", "Kernel", "Ours, ms", "libsvm"])
    for data in public("pendigits", "segment"):
        for kernel in ("linear", "rbf"):
            ours = timed(plain_fit, data.dataset(), kernel=kernel)[0]
            line(
                data.name,
                kernel,
                ms(ours),
                times(timed(SVC(kernel=kernel, gamma="auto", cache_size=4000).fit, data.x, data.y)[0] / ours),
            )


def fuzzy(seed: int) -> None:
    heading(
        "Fuzzy fit with its default memberships",
        ["Data", "Neighbour search, ms", "Over plain fit plus search: linear", "RBF"],
    )
    for data in [*public(*LARGE), generated(10_000, 30, seed, curved=True)]:
        search = min(
            timed(
                lambda jobs=jobs, x=data.x: NearestNeighbors(n_neighbors=9, n_jobs=jobs).fit(x).kneighbors()
            )[0]
            for jobs in (1, -1)
        )
        ratios = [
            timed(plain_fit, data.dataset(), kernel=kernel, membership="hyperplane")[0]
            / (timed(plain_fit, data.dataset(), kernel=kernel)[0] + search)
            for kernel in ("linear", "rbf")
        ]
        line(data.name, ms(search), *map(times, ratios))


def prediction(seed: int) -> None:
    heading("RBF prediction of 100,000 rows", ["Trained on", "Ours, ms", "libsvm"])
    for data in [*public("phoneme", "spambase", "pendigits"), generated(5_000, 20, seed, curved=True)]:
        random = np.random.default_rng(seed)
        new = data.x[random.integers(len(data.x), size=100_000)] + random.normal(
            0, 0.1, (100_000, data.x.shape[1])
        )
        ours = timed(plain_fit(data.dataset(), kernel="rbf").voter.predict, Triangles.crisp(new))[0]
        line(data.name, ms(ours), times(timed(SVC(gamma="auto").fit(data.x, data.y).predict, new)[0] / ours))


def memory(seed: int) -> None:
    heading(
        "RBF fit of 50,000 × 20, with the default memberships",
        ["Seconds", "Peak memory of the whole process, MB"],
    )
    script = (
        "import re; from benchmarks.common import *\n"
        f"result = plain_fit(generated(50_000, 20, {seed}, True).dataset(), kernel='rbf', membership='hyperplane')\n"
        "print(f'{result.seconds:.1f}', int(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1]) // 1000)"
    )
    line(
        *subprocess.run(
            [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True
        ).stdout.split()
    )
