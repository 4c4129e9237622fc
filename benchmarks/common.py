"""Data, clocks and tables for the benchmarks."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.dataset import Dataset, Missing, freeze
from engine.core.results import Request, Result
from engine.core.scaling import Scaling
from engine.core.triangles import Triangles
from engine.files.reading.tables import read_table
from engine.models.training import fit

T = TypeVar("T")
ROOT = Path(__file__).resolve().parents[1]
PUBLIC = ROOT.parent / "shared" / "data"
SMALL = ("haberman", "heart", "ionosphere", "pima")
LARGE = ("banana", "phoneme", "spambase", "magic")
PLAIN: dict[str, Any] = {"membership": "none", "scale": "none", "confidence": 0}
TWO_CLASS = (*SMALL, "banknote", *LARGE)


@dataclass(frozen=True)
class Data:
    """Standardised points, so that every solver gets the same numbers.

    Data that the solvers were `tuned_on` is shown with a dagger, and left out of every mean.
    """

    name: str
    x: Floats
    y: Ints
    tuned_on: bool = True

    @property
    def title(self) -> str:
        return self.name + (" †" if self.tuned_on else "")

    def head(self, rows: int, seed: int) -> "Data":
        """So many rows, at random."""
        kept = np.random.default_rng(seed).permutation(len(self.y))[:rows]
        return replace(self, name=f"{self.name}, {len(kept):,} rows", x=self.x[kept], y=self.y[kept])

    @property
    def signs(self) -> Floats:
        return 2.0 * self.y - 1

    def dataset(self, width: float = 0.0) -> Dataset:
        below, above = width * np.random.default_rng(0).random((2, *self.x.shape)) if width else (0, 0)
        cells = Triangles(self.x - below, self.x, self.x + above) if width else Triangles.crisp(self.x)
        return Dataset.of(cells, self.y, tuple(map(str, range(self.y.max() + 1))))


def public(*names: str) -> list[Data]:
    """The public sets' most likely values, or none where their folder is absent."""
    found = []
    for name in names if PUBLIC.is_dir() else ():
        path = next(PUBLIC.glob(f"*/{name}.*"))
        dataset = freeze(read_table(path).table, Missing.DROP)
        points = Scaling.standard(dataset.cells.mode).apply(dataset.cells.mode)
        found.append(Data(name, points, dataset.labels, tuned_on=path.parent.name == "benchmark"))
    return found


def clustered(rows: int, features: int, seed: int, classes: int = 2) -> Data:
    """scikit-learn's own test problem: two clusters for each class, redundant features, and 1% wrong labels."""
    from sklearn.datasets import make_classification

    informative = min(features, max(4, min(features // 2, 30)))
    x, y = make_classification(
        rows,
        features,
        n_informative=informative,
        n_redundant=(features - informative) // 4,
        n_classes=classes,
        random_state=seed,
    )
    name = f"{rows:,} × {features:,}" + (f", {classes} classes" if classes > 2 else "")
    return Data(name, np.ascontiguousarray(Scaling.standard(x).apply(x)), y, tuned_on=False)


def generated(rows: int, features: int, seed: int, curved: bool = False) -> Data:
    """Correlated features, unequal classes, and labels that are noisy near the true boundary."""
    random = np.random.default_rng([seed, rows, features])
    x = (
        random.normal(size=(rows, features))
        + random.normal(size=(rows, 3)) @ random.normal(size=(3, features)) / 2
    )
    x = Scaling.standard(x).apply(x)
    along = x @ random.normal(size=(features, 2))
    along /= along.std(axis=0)
    score = along[:, 0] + curved * np.sin(2 * along[:, 1]) + random.normal(0, 0.4, rows)
    return Data(f"{rows:,} × {features:,}", x, (score > 0.25).astype(int))


def plain_fit(dataset: Dataset, **settings: Any) -> Result:
    """The ordinary SVM with no chances, by the path that the window, the command line and the estimators take."""
    return fit(dataset, Request("fuzzy", {**PLAIN, **settings}, "1"))


def timed(work: Callable[..., T], *arguments: Any, **options: Any) -> tuple[float, T]:
    """The best of up to 25 runs, stopping once 0.4 s have gone. The first run may load code, so it is
    the only one just if it takes over 2 s."""
    times: list[float] = []
    while len(times) < 25 and sum(times) < (0.4 if len(times) > 1 else 2):
        start = time.perf_counter()
        value = work(*arguments, **options)
        times.append(time.perf_counter() - start)
    return min(times), value


def fastest(works: Iterable[Callable[[], object]]) -> float:
    """The time of the quickest of several ways to do the same work."""
    return min(timed(work)[0] for work in works)


class Ratios:
    """A table's ratios, for the summary in its last line."""

    def __init__(self) -> None:
        self._untuned: list[float] = []

    def add(self, data: Data, ratio: float) -> str:
        if not data.tuned_on:
            self._untuned.append(ratio)
        return times(ratio)

    def __str__(self) -> str:
        return f"{times(mean_ratio(self._untuned))}, least {times(np.nanmin(self._untuned))}"


def mean_ratio(ratios: Iterable[float]) -> float:
    return float(np.exp(np.nanmean(np.log(list(ratios)))))


def ms(seconds: float) -> str:
    return (
        ""
        if np.isnan(seconds)
        else f"{1000 * seconds:,.{2 if seconds < 0.01 else 1 if seconds < 0.1 else 0}f}"
    )


def times(ratio: float) -> str:
    return "" if np.isnan(ratio) else f"{ratio:,.{2 if ratio < 2 else 1 if ratio < 20 else 0}f}×"


def heading(title: str, columns: Sequence[str]) -> None:
    print(f"\n### {title}\n")
    line(*columns)
    line(*["---"] * len(columns))


def line(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
