"""The public sets as datasets, and the ways in which the accuracy benchmarks split and spoil them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.common import PUBLIC
from engine.core.arrays import Floats, Ints
from engine.core.dataset import Dataset, Missing, freeze
from engine.core.folds import families
from engine.core.triangles import Triangles
from engine.files.reading.tables import read_table

BENCHMARK = (
    *("banana", "banknote", "haberman", "heart", "ionosphere", "magic"),
    *("pendigits", "phoneme", "pima", "segment", "spambase", "vehicle"),
)
TIDIED = (
    *("kepler_koi", "fermi_3fgl", "fermi_gp_paper", "chandra_multiwave", "presolar_graphite"),
    *("wdbc_se", "japanese_vowels", "mice_protein", "parkinson_replicates"),
)
SPECTRA = ("coffee_ftir", "olive_oil_ftir", "strawberry_ftir")
REPLICATES = ("mice_protein_long", "parkinson_acoustic_long")


@cache
def load(name: str) -> Dataset:
    """As a user's file is read by default, with bad cells estimated."""
    return freeze(read_table(next(PUBLIC.glob(f"*/{name}.*"))).table, Missing.WIDEN)


def at_most(dataset: Dataset, rows: int, seed: int) -> Dataset:
    """Whole families, at random."""
    return dataset.take(np.sort(np.argsort(families(dataset, seed + 1000), kind="stable")[:rows]))


def splits(dataset: Dataset, folds: int, seed: int) -> Iterator[tuple[Dataset, Dataset]]:
    """By scikit-learn's splitter, so that the outer folds are not the ones that Penumbra makes inside."""
    splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=seed)
    for seen, unseen in splitter.split(dataset.labels, dataset.labels, families(dataset, seed)):
        yield dataset.take(seen), dataset.take(unseen)


def train_and_rest(dataset: Dataset, rows: int, seed: int, most: int = 1500) -> tuple[Dataset, Dataset]:
    """About `rows` to train on, with at least two of each class, and up to `most` of other families."""
    family = families(dataset, seed + 2000)
    order = np.argsort(family, kind="stable")
    shares = np.maximum(np.round(dataset.counts * rows / len(dataset)), 2).astype(int)
    seen = np.concatenate([order[dataset.labels[order] == code][:count] for code, count in enumerate(shares)])
    return dataset.take(seen), dataset.take(order[~np.isin(family[order], family[seen])][:most])


def unequal(dataset: Dataset, ratio: int, rows: int, seed: int) -> tuple[Dataset, Dataset]:
    """Of two classes: training rows at `ratio` to 1, and the rest with equal classes."""
    order = np.argsort(families(dataset, seed + 3000), kind="stable")
    common, rare = (order[dataset.labels[order] == code] for code in np.argsort(-dataset.counts)[:2])
    many = min(rows, 2 * len(common) // 3)
    few = max(many // ratio, 3)
    each = min(len(common) - many, len(rare) - few, 750)
    return dataset.take(np.r_[common[:many], rare[:few]]), dataset.take(np.r_[common[-each:], rare[-each:]])


def with_cell_noise(dataset: Dataset, deviations: Floats, seed: int) -> Dataset:
    """Each cell gets a stated error of 0.3·exp(1.1·N(0, 1)) standard deviations, and is moved by it."""
    random, shape = np.random.default_rng([seed, 1]), dataset.cells.shape
    errors = 0.3 * np.exp(1.1 * random.normal(size=shape)) * deviations
    mode = dataset.cells.mode + errors * random.normal(size=shape)
    return replace(dataset, cells=Triangles(mode - errors, mode, mode + errors))


def with_blanks(dataset: Dataset, share: float, seed: int) -> Dataset:
    blank = np.random.default_rng([seed, 2]).random(dataset.cells.shape) < share
    return replace(dataset, cells=dataset.cells.map(lambda part: np.where(blank, np.nan, part)))


def with_flipped(dataset: Dataset, share: float, seed: int) -> Dataset:
    random, classes = np.random.default_rng([seed, 3]), len(dataset.classes)
    moves = (random.permutation(len(dataset)) < share * len(dataset)) * random.integers(
        1, classes, len(dataset)
    )
    return replace(dataset, labels=(dataset.labels + moves) % classes)


def values(dataset: Dataset, seen: Dataset) -> Floats:
    """The most likely values, with blanks at the medians of the rows that were seen."""
    mode = dataset.cells.mode
    return np.where(np.isnan(mode), np.nan_to_num(np.nanmedian(seen.cells.mode, axis=0)), mode)


def tuned_svm(points: Floats, labels: Ints, balanced: bool = False) -> GridSearchCV:
    """The best of twelve by 5 folds: linear at three costs, and RBF at three costs and three γ."""
    gammas = [factor / points.shape[1] for factor in (0.25, 1, 3)]
    grid = [
        {"svc__kernel": ["linear"], "svc__C": [0.03, 0.3, 3]},
        {"svc__kernel": ["rbf"], "svc__C": [1, 8, 60], "svc__gamma": gammas},
    ]
    pipeline = make_pipeline(StandardScaler(), SVC(class_weight="balanced" if balanced else None))
    return GridSearchCV(pipeline, grid, scoring="balanced_accuracy" if balanced else "accuracy").fit(
        points, labels
    )
