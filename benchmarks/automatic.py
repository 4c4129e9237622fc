"""Automatic beside a tuned SVM, both choosing inside each of the same outer folds."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from cleanlab.filter import find_label_issues
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cross_decomposition import PLSRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks import samples
from benchmarks.common import heading, line, mean_ratio
from benchmarks.samples import (
    BENCHMARK,
    REPLICATES,
    SPECTRA,
    TIDIED,
    at_most,
    load,
    splits,
    tuned_svm,
    values,
)
from engine.core.arrays import Floats, Ints
from engine.core.dataset import Dataset
from engine.core.results import Request
from engine.core.specimens import samples_of
from engine.core.triangles import Triangles
from engine.models.automatic.preparations import is_unequal
from engine.models.suspects import suspects as listed
from engine.models.training import fit, train

Method = Callable[[Dataset, Dataset], Ints]
_ROWS, _FOLDS = 900, 4


def automatic(**settings: object) -> Method:
    def lean(seen: Dataset, unseen: Dataset) -> Ints:
        classifier = fit(seen, Request("auto", {"confidence": 0, **settings})).fitted
        return classifier.lean(samples_of(unseen, classifier.scatter).dataset.cells)

    return lean


def tuned(seen: Dataset, unseen: Dataset) -> Ints:
    """On the specimens' means where there are replicates, and balanced where Automatic balances."""
    seen, unseen = samples_of(seen).dataset, samples_of(unseen).dataset
    return tuned_svm(values(seen, seen), seen.labels, is_unequal(seen.counts)).predict(values(unseen, seen))


def errors(dataset: Dataset, method: Method, seed: int) -> float:
    """The share of held-out samples that are wrong: with equal classes, where Automatic balances them."""
    labels, leans = [], []
    for seen, unseen in splits(dataset, _FOLDS, seed):
        labels.append(samples_of(unseen).dataset.labels)
        leans.append(method(seen, unseen))
    truth = np.concatenate(labels)
    counts = np.bincount(truth)
    return float(
        np.average(np.concatenate(leans) != truth, weights=1 / counts[truth] if is_unequal(counts) else None)
    )


def _compare(title: str, sets: dict[str, Dataset], methods: dict[str, Method], seed: int) -> None:
    """The last method is the peer. One error is added to both sides, so that a ratio of zeros is 1."""
    heading(title, ["Set", *methods])
    ratios = []
    for name, dataset in sets.items():
        found = np.array([errors(dataset, method, seed) for method in methods.values()])
        ratios.append((found + 1 / len(dataset)) / (found[-1] + 1 / len(dataset)))
        line(name, *(f"{each:.1%}" for each in found))
    line("Ratio to the peer", *(f"{mean_ratio(each):.2f}" for each in np.transpose(ratios)))


def _cut(names: tuple[str, ...], seed: int) -> dict[str, Dataset]:
    return {name: at_most(load(name), _ROWS, seed) for name in names}


def benchmark_sets(seed: int) -> None:
    sets, methods = _cut(BENCHMARK, seed), {"Automatic": automatic(), "Tuned SVM": tuned}
    _compare("Errors on the benchmark sets", sets, methods, seed)
    noisy = {
        name: samples.with_cell_noise(each, each.cells.mode.std(axis=0), seed) for name, each in sets.items()
    }
    _compare("The same, with cell noise on all rows", noisy, methods, seed)


def uncertain_sets(seed: int) -> None:
    methods = {"Automatic": automatic(), "With spread": automatic(spread="on"), "Tuned SVM": tuned}
    _compare("Errors on real sets with error bars", _cut(TIDIED, seed), methods, seed)


def _pls_da(seen: Dataset, unseen: Dataset) -> Ints:
    """With the number of components, up to 20, chosen by 5 folds."""
    points, targets = seen.cells.mode, np.eye(len(seen.classes))[seen.labels]
    folds = list(StratifiedKFold(5).split(points, seen.labels))

    def right(components: int) -> float:
        guesses = cross_val_predict(PLSRegression(components), points, targets, cv=folds)
        return float(np.mean(guesses.argmax(axis=1) == seen.labels))

    best = max((2, 3, 4, 6, 8, 10, 13, 16, 20), key=right)
    return PLSRegression(best).fit(points, targets).predict(unseen.cells.mode).argmax(axis=1)


def _repeated(title: str, sets: dict[str, Dataset], methods: dict[str, Method], seed: int) -> None:
    """For tables so small that one sample is a point or two."""
    heading(f"{title}, over five sets of folds", ["Set", *methods])
    for name, dataset in sets.items():
        found = [
            [errors(dataset, method, 5 * seed + repeat) for repeat in range(5)] for method in methods.values()
        ]
        line(name, *(f"{np.mean(each):.1%}" for each in found))


def spectra(seed: int) -> None:
    # Both classify single spectra, with an oil's two in one fold.
    sets = {name: replace(load(name), specimens=None) for name in SPECTRA}
    _repeated("Errors on spectra", sets, {"Automatic": automatic(), "Tuned PLS-DA": _pls_da}, seed)


def replicates(seed: int) -> None:
    def on_means(seen: Dataset, unseen: Dataset) -> Ints:
        means = (samples_of(each).dataset for each in (seen, unseen))
        return automatic()(
            *(replace(each, cells=Triangles.crisp(each.cells.mode), specimens=None) for each in means)
        )

    methods = {"Automatic": automatic(), "Automatic on the means": on_means, "Tuned SVM on the means": tuned}
    _repeated("Errors on specimens", {name: load(name) for name in REPLICATES}, methods, seed)


def rare(seed: int) -> None:
    heading(
        "Balanced accuracy with a rare class, over three draws",
        ["Set", "Ratio", "Automatic", "Tuned, balanced SVM"],
    )
    for name in ("banana", "banknote", "magic", "phoneme", "spambase"):
        for ratio in (10, 30):
            draws = [samples.unequal(load(name), ratio, _ROWS, 3 * seed + repeat) for repeat in range(3)]
            found = [
                [np.mean(method(*draw) == draw[1].labels) for draw in draws]
                for method in (automatic(), tuned)
            ]
            line(name, f"{ratio}:1", *(f"{np.mean(each):.1%}" for each in found))


def noise(seed: int) -> None:
    heading(
        "Pure noise: how often the reported interval holds 50%, in 30 runs",
        ["Rows", "Holds", "Mean reported"],
    )
    random = np.random.default_rng(seed)
    for rows in (30, 100, 300):
        reported = []
        for features in (5, 20, 100) * 10:
            cells = Triangles.crisp(random.normal(size=(rows, features)))
            choice = fit(
                Dataset.of(cells, np.arange(rows) % 2, ("a", "b")), Request("auto", {"confidence": 0})
            ).choice
            assert choice is not None
            assert choice.accuracy is not None
            reported.append(choice.accuracy)
        accuracy, low, high = np.transpose(reported)
        line(rows, f"{np.mean((low <= 0.5) & (high >= 0.5)):.0%}", f"{accuracy.mean():.1%}")


def _cleanlab(points: Floats, labels: Ints) -> np.ndarray:
    svm = CalibratedClassifierCV(make_pipeline(StandardScaler(), SVC()), cv=3)
    chances = cross_val_predict(
        svm, points, labels, cv=StratifiedKFold(5, shuffle=True, random_state=0), method="predict_proba"
    )
    return find_label_issues(labels, chances, n_jobs=1)


def suspects(seed: int) -> None:
    heading(
        "F1 of the suspect list, with 10% of labels flipped",
        ["Set", "Automatic", "cleanlab on a calibrated RBF SVM"],
    )
    scores = []
    for name, clean in _cut(BENCHMARK, seed).items():
        dataset = samples.with_flipped(clean, 0.1, seed)
        flipped, strength = dataset.labels != clean.labels, train(dataset, Request("auto")).suspicion
        assert strength is not None
        scores.append(
            [
                f1_score(flipped, each)
                for each in (
                    np.isin(np.arange(len(dataset)), listed(strength)),
                    _cleanlab(dataset.cells.mode, dataset.labels),
                )
            ]
        )
        line(name, *(f"{each:.2f}" for each in scores[-1]))
    line("Mean", *(f"{each:.2f}" for each in np.mean(scores, axis=0)))
