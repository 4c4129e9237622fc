"""Data, clocks and tables for the benchmarks."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.dataset import Dataset, freeze
from engine.core.results import Request, Result
from engine.core.scaling import Scaling
from engine.core.triangles import Triangles
from engine.files.reading.tables import read_table
from engine.models.training import train

T = TypeVar("T")
ROOT = Path(__file__).resolve().parents[1]
PUBLIC = ROOT.parent / "shared" / "data"
SMALL = ("haberman", "heart", "ionosphere", "pima")
LARGE = ("banana", "phoneme", "spambase", "magic")
TWO_CLASS = (*SMALL, "banknote", *LARGE)


@dataclass(frozen=True)
class Data:
    """Standardised points, so that every solver gets the same numbers."""

    name: str
    x: Floats
    y: Ints

    @property
    def signs(self) -> Floats:
        return 2.0 * self.y - 1

    def dataset(self, width: float = 0.0) -> Dataset:
        below, above = width * np.random.default_rng(0).random((2, *self.x.shape)) if width else (0, 0)
        cells = Triangles(self.x - below, self.x, self.x + above) if width else Triangles.crisp(self.x)
        return Dataset.of(cells, self.y, tuple(map(str, range(self.y.max() + 1))))


def public(*names: str) -> list[Data]:
    """The public sets, or none where their folder is absent."""
    found = []
    for name in names if PUBLIC.is_dir() else ():
        dataset = freeze(read_table(PUBLIC / "benchmark" / f"{name}.csv").table)
        found.append(
            Data(name, Scaling.standard(dataset.cells.mode).apply(dataset.cells.mode), dataset.labels)
        )
    return found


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
    """The ordinary SVM, by the path that the window, the command line and the estimators take."""
    return train(dataset, Request("fuzzy", {"membership": "none", "scale": "none", **settings}, "1"))


def timed(work: Callable[..., T], *arguments: Any, **options: Any) -> tuple[float, T]:
    """The best of up to seven runs, stopping once a second has gone."""
    times: list[float] = []
    while len(times) < 7 and sum(times) < 1:
        start = time.perf_counter()
        value = work(*arguments, **options)
        times.append(time.perf_counter() - start)
    return min(times), value


def mean_ratio(ratios: Iterable[float]) -> float:
    return float(np.exp(np.nanmean(np.log(list(ratios)))))


def ms(seconds: float) -> str:
    return "" if np.isnan(seconds) else f"{1000 * seconds:,.{1 if seconds < 0.1 else 0}f}"


def times(ratio: float) -> str:
    return "" if np.isnan(ratio) else f"{ratio:,.{2 if ratio < 2 else 1 if ratio < 20 else 0}f}×"


def heading(title: str, columns: Sequence[str]) -> None:
    print(f"\n### {title}\n")
    line(*columns)
    line(*["---"] * len(columns))


def line(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
