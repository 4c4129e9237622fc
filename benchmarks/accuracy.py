"""How well the models classify, and how closely the solvers agree with libsvm."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.svm import SVC

from benchmarks.common import TWO_CLASS, Data, heading, line, public
from benchmarks.kernels import dual
from benchmarks.linear import objective
from engine.analysis.holdout import results_along
from engine.analysis.metrics import balanced_accuracy
from engine.core.arrays import Bools
from engine.core.dataset import Dataset
from engine.core.monitor import SILENT
from engine.core.results import Request
from engine.models.pairwise import Training
from engine.models.training import train

_MEMBERSHIPS: dict[str, dict[str, object]] = {
    "Ordinary SVM": {"membership": "none"},
    "Floor δ": {"distance_floor": 0.001},
    "Default (floor 0.5)": {},
    "Cross-fitted": {"membership": "crossfit"},
    "Gently cross-fitted": {"membership": "gentle"},
}
_COSTS = [{"C": cost} for cost in (1.0, 10.0, 100.0)]


def agreement(seed: int) -> None:
    heading(
        "Relative objective by which we are worse than libsvm at tol = 1e-8",
        ["Data", "Linear, three models", "RBF, unit and random weights, C = 0.1, 1, 100"],
    )
    for data in public("spambase", "magic", "phoneme"):
        dataset, oracle = data.dataset(), SVC(kernel="linear", tol=1e-8, cache_size=4000).fit(data.x, data.y)
        requests = (
            (Request("uncertain", {"confidence": 0}), 1),
            (Request("fuzzy", {"membership": "none", "confidence": 0}), 1),
            (Request("biobjective", {"confidence": 0}), 2),
        )
        linear = max(
            (train(dataset, request).pairs[0].objective or 0) * factor for request, factor in requests
        )
        worst = -np.inf
        for weights in (np.ones(len(data.y)), np.random.default_rng(seed).uniform(0.01, 1, len(data.y))):
            for cost in (0.1, 1, 100):
                request = Request(
                    "biobjective",
                    {"kernel": "rbf", "membership": "column", "w2": cost / (1 + cost), "confidence": 0},
                )
                ours = (train(replace(dataset, degrees=weights), request).pairs[0].objective or 0) * (
                    1 + cost
                )
                fitted = SVC(C=cost, gamma="auto", tol=1e-8, cache_size=4000).fit(data.x, data.y, weights)
                worst = max(worst, 1 - ours / dual(data, fitted))
        line(
            data.name,
            f"{linear / objective(data, oracle.coef_[0], oracle.intercept_[0]) - 1:.0e}",
            f"{worst:.0e}",
        )


def _splits(data: Data, flipped: float, seed: int) -> Iterator[tuple[Dataset, Dataset, Bools]]:
    """Ten 70:30 splits of at most 700 distinct rows, with a share of the training labels flipped."""
    random = np.random.default_rng(seed)
    rows = random.permutation(np.unique(data.x, axis=0, return_index=True)[1])[:700]
    whole = data.dataset().take(rows)
    for seen, unseen in StratifiedShuffleSplit(10, test_size=0.3, random_state=seed).split(
        rows, whole.labels
    ):
        wrong = random.permutation(len(seen)) < flipped * len(seen)
        yield replace(whole.take(seen), labels=whole.labels[seen] ^ wrong), whole.take(unseen), wrong


def _imbalanced(data: Data, seed: int) -> Iterator[tuple[Dataset, Dataset, Bools]]:
    random = np.random.default_rng(seed)
    distinct = np.unique(data.x, axis=0, return_index=True)[1]
    for _ in range(10):
        common, rare = (random.permutation(distinct[data.y[distinct] == code]) for code in (0, 1))
        seen, unseen = np.r_[common[:700], rare[:70]], np.r_[common[700:1000], rare[70:100]]
        yield data.dataset().take(seen), data.dataset().take(unseen), np.zeros(770, dtype=bool)


def memberships(seed: int) -> None:
    heading("Held-out accuracy with RBF at C = 1 / 10 / 100", ["Labels", *_MEMBERSHIPS])
    sets = public(*TWO_CLASS)
    cases = {
        "Clean": [split for data in sets for split in _splits(data, 0, seed)],
        "20% flipped": [split for data in sets for split in _splits(data, 0.2, seed)],
        "Clean, 10:1 (balanced accuracy)": [
            split for data in public("spambase") for split in _imbalanced(data, seed)
        ],
    }
    for name, splits in cases.items():
        cells = []
        for settings in _MEMBERSHIPS.values():
            scores = []
            for seen, unseen, _ in splits:
                for result in results_along(
                    Training(seen, Request("fuzzy", {"kernel": "rbf", **settings})), _COSTS, SILENT
                ):
                    lean = result.fitted.lean(unseen.cells)
                    scores.append(
                        balanced_accuracy(unseen.labels, lean)
                        if "10:1" in name
                        else np.mean(lean == unseen.labels)
                    )
            cells.append(" / ".join(f"{mean:.3f}"[1:] for mean in np.reshape(scores, (-1, 3)).mean(axis=0)))
        line(name, *cells)
