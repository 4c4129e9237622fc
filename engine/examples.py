"""The examples on the start page."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from engine.core.project import Project
from engine.core.table import Role, Table, TextColumn, clean_table
from engine.core.triangles import Triangles
from resources import FOLDER


@dataclass(frozen=True)
class Example:
    """`tab` is the result tab that shows it best."""

    title: str
    summary: str
    make: Callable[[], Table]
    model: str
    settings: dict[str, object]
    tab: str = "Decision"
    notes: tuple[str, ...] = ()

    def project(self) -> Project:
        return Project(self.make(), self.title, self.notes, self.model, {self.model: self.settings})


def _paper_table() -> Table:
    numbers = np.loadtxt(FOLDER / "iris24.csv", delimiter=",", skiprows=1)
    cells = Triangles(*(numbers[:, part:6:3] for part in range(3)))
    return clean_table(cells, ("sepal length", "sepal width"), (numbers[:, 6] < 0).astype(int), ("1", "-1"))


def _tumours() -> Table:
    from sklearn.datasets import load_breast_cancer  # slow to load

    data = load_breast_cancer()
    means, errors = data.data[:, :10], data.data[:, 10:20]
    names = tuple(str(name).removeprefix("mean ") for name in data.feature_names[:10])
    return clean_table(
        Triangles(means - errors, means, means + errors), names, 1 - data.target, ("benign", "malignant")
    )


def _with_ids(table: Table, prefix: str) -> Table:
    ids = np.array([f"{prefix}{number:03}" for number in range(1, len(table) + 1)], dtype=object)
    return replace(table, texts=(TextColumn("ID", ids, Role.ID),))


def _flipped_labels() -> Table:
    random = np.random.default_rng(3)
    labels = np.arange(240) % 2
    angle, side = random.uniform(0, np.pi, 240), 1 - 2 * labels
    moons = np.column_stack([side * np.cos(angle) + labels, side * np.sin(angle) + 0.4 * labels])
    points = (2 * (moons + random.normal(0, 0.13, moons.shape)) + (8, 5)).round(2)
    labels[random.choice(240, 18, replace=False)] ^= 1
    return _with_ids(clean_table(Triangles.crisp(points), ("signal 1", "signal 2"), labels, ("A", "B")), "S")


def _screening() -> Table:
    random = np.random.default_rng(11)
    labels = (random.random(120) < 0.38).astype(int)
    points = (
        random.normal(size=(120, 2)) @ [[0.9, -1.5], [0, 7]] + (5, 40) + np.outer(labels, (2.0, 17))
    ).round(1)
    return _with_ids(
        clean_table(Triangles.crisp(points), ("marker A", "marker B"), labels, ("negative", "positive")), "P"
    )


def _triplicates() -> Table:
    """Five skewed levels of 120 patients, each read three times. One reading has slipped a decimal place."""
    random = np.random.default_rng(5)
    labels = (random.random(120) < 0.45).astype(int)
    logs = random.normal(0, 0.2, (120, 5)) + np.outer(labels, (0.75, 0.5, -0.45, 0.3, 0))
    readings = np.repeat(logs, 3, axis=0) + random.normal(0, 0.35, (360, 5))
    levels = (np.exp(readings) * (3, 80, 42, 25, 140)).round(1)
    levels[40, 4] *= 10
    names = ("CRP", "ferritin", "albumin", "ALT", "creatinine")
    table = clean_table(Triangles.crisp(levels), names, np.repeat(labels, 3), ("healthy", "ill"))
    patients = np.array([f"P{row // 3 + 1:03}" for row in range(360)], dtype=object)
    return replace(table, texts=(TextColumn("patient", patients, Role.SPECIMEN),))


def _spectra() -> Table:
    """Three oils that differ in two small bands, under a baseline and a path length that vary far more."""
    random = np.random.default_rng(7)
    labels, wavelengths = np.arange(120) % 3, np.arange(1100, 1900, 5)
    centres, widths = np.array([(1210, 1410, 1720, 1765, 1330, 1620), (28, 40, 22, 18, 16, 20)])
    bands = np.exp(-0.5 * ((wavelengths - centres[:, None]) / widths[:, None]) ** 2)
    main = random.normal((0.45, 0.3, 0.9, 0.65), 0.012, (120, 4))
    telling = np.array([(0.03, 0.06), (0.065, 0.06), (0.045, 0.095)])[labels] + random.normal(
        0, 0.008, (120, 2)
    )
    baseline = random.normal(0.2, 0.05, (120, 1)) + random.normal(0, 0.04, (120, 1)) * np.linspace(-1, 1, 160)
    values = random.normal(1, 0.15, (120, 1)) * (np.hstack([main, telling]) @ bands) + baseline
    cells = Triangles.crisp((values + random.normal(0, 0.003, values.shape)).round(4))
    return _with_ids(
        clean_table(cells, tuple(map(str, wavelengths)), labels, ("olive", "hazelnut", "sunflower")), "O"
    )


EXAMPLES = (
    Example(
        "The paper's 24 flowers",
        "Two triangular features. Watch a particle swarm find the plane.",
        _paper_table,
        "uncertain",
        {
            "objective": "soft",
            "alpha": 0.8,
            "scale": "none",
            "confidence": 0.0,
            "particles": 12,
            "max_speed": 0.08,
            "iterations": 150,
        },
        tab="Swarm",
    ),
    Example(
        "Tumours with standard errors",
        "569 biopsies, each feature ± its standard error. See which are too close to call.",
        _tumours,
        "auto",
        {},
        notes=("Wisconsin diagnostic breast cancer data, by Wolberg, Street and Mangasarian.",),
    ),
    Example(
        "A blood panel in triplicate",
        "Generated levels, read three times. One verdict for each patient, and whom to measure again.",
        _triplicates,
        "auto",
        {},
        tab="Memberships",
    ),
    Example(
        "Oils by their spectra",
        "Generated near-infrared spectra of three oils, raw. Automatic finds how to prepare them.",
        _spectra,
        "auto",
        {},
    ),
    Example(
        "Find the wrong labels",
        "Generated data in which 18 of 240 labels were flipped. The fuzzy SVM points them out.",
        _flipped_labels,
        "fuzzy",
        {"kernel": "rbf", "C": 10.0},
    ),
    Example(
        "Screening trade-off",
        "Generated marker levels. Choose between margin and errors, then set a threshold.",
        _screening,
        "biobjective",
        {},
        tab="Pareto",
    ),
)
