"""Kernel fits and predictions beside libsvm and oneDAL."""

from functools import partial
from typing import Any

import numpy as np

from benchmarks.common import Data, Ratios, clustered, heading, line, ms, plain_fit, public, timed, times
from benchmarks.peers import fastest_fit, peers
from engine.core.arrays import Floats
from engine.core.boundaries import Expansion
from engine.core.classifier import Classifier
from engine.core.kernels import Kernel
from engine.core.results import Request
from engine.core.threads import spread
from engine.core.triangles import Triangles
from engine.models.training import fit

_NEW_ROWS = 100_000


def dual(data: Data, fitted: Any) -> float:
    vectors, beta = data.x[fitted.support_], fitted.dual_coef_[0]
    return float(
        np.abs(beta).sum()
        - beta @ Kernel("rbf", 1 / data.x.shape[1]).weighted_sum(vectors, vectors, beta) / 2
    )


def rbf(seed: int) -> None:
    shapes = ((8_000, 4), (12_000, 20), (4_000, 500))
    sets = public("phoneme", "kepler_koi", "UniversalBank") + [clustered(*shape, seed) for shape in shapes]
    for cost in (1, 100):
        columns = ["Data", "Ours, ms", "Fastest peer", "Ratio", "Our dual objective above its"]
        heading(f"Bare RBF fit, C = {cost}", columns)
        ratios = Ratios()
        for data in sets:
            ours, result = timed(plain_fit, data.dataset(), kernel="rbf", C=cost)
            seconds, name, peer = fastest_fit("rbf", data, cost)
            excess = (result.pairs[0].objective or 0) / dual(data, peer) - 1
            line(data.title, ms(ours), name, ratios.add(data, seconds / ours), f"{excess:.0e}")
        line("Geometric mean", "", "", ratios, "")


def _new_rows(data: Data, seed: int) -> Floats:
    random = np.random.default_rng(seed)
    near = data.x[random.integers(len(data.x), size=_NEW_ROWS)]
    return near + random.normal(0, 0.1, near.shape)


def _bare_products(new: Floats, classifier: Classifier) -> float:
    """The seconds that BLAS and numpy's `exp` take over these kernel values, in cache-sized blocks on all cores."""
    curves = [rule.boundary for rule in classifier.rules if isinstance(rule.boundary, Expansion)]
    vectors = np.unique(np.vstack([curve.vectors for curve in curves]), axis=0).T / 100

    def evaluate(rows: Floats) -> None:
        block = rows @ vectors
        np.exp(block, out=block)

    return timed(spread, evaluate, np.array_split(new, len(new) * vectors.shape[1] // 100_000))[0]


def prediction(seed: int) -> None:
    columns = ["Trained on", "Ours, ms", "Fastest peer", "Ratio", "Ours over the bare products and `exp`"]
    heading("RBF prediction of the lean, 100,000 rows", columns)
    sets = public("phoneme", "kepler_koi", "japanese_vowels", "UniversalBank")
    ratios = Ratios()
    for data in [*sets, clustered(5_000, 20, seed), clustered(2_000, 100, seed)]:
        new, classifier = _new_rows(data, seed), plain_fit(data.dataset(), kernel="rbf").fitted
        ours = timed(classifier.lean, Triangles.crisp(new))[0]
        # libsvm is many times slower here, so it runs only where there is no oneDAL.
        name, peer = list(peers("rbf", data).items())[-1]
        seconds = timed(peer.fit(data.x, data.y).predict, new)[0]
        line(
            data.title,
            ms(ours),
            name,
            ratios.add(data, seconds / ours),
            times(ours / _bare_products(new, classifier)),
        )
    line("Geometric mean", "", "", ratios, "")


def _verdicts(classifier: Classifier, cells: Triangles) -> None:
    classifier.predict(cells).reasons(classifier.decision)


def full(seed: int) -> None:
    columns = ["Trained on", "Kernel", "Lean, ms", "Full, ms", "Over the lean"]
    heading("Full predictions of 100,000 uncertain rows, with chances and reasons", columns)
    for data in [*public("wdbc_se", "fermi_3fgl", "japanese_vowels"), clustered(2_000, 20, seed)]:
        cells = Data("", _new_rows(data, seed), data.y).dataset(0.3).cells
        for kernel in ("linear", "rbf"):
            request = Request("uncertain", {"kernel": kernel, "alpha": 0, "estimate": "blanks"})
            classifier = fit(data.dataset(0.3), request).fitted
            lean, whole = timed(classifier.lean, cells)[0], timed(partial(_verdicts, classifier, cells))[0]
            line(data.title, kernel, ms(lean), ms(whole), times(whole / lean))
