"""Data that the tests make, and a reader of the public files that does not use Penumbra's."""

import csv

import numpy as np
import pandas as pd

from engine.core.dataset import Dataset
from engine.core.results import Request
from engine.core.triangles import Triangles
from engine.models.training import train
from resources import FOLDER

TWO_CLASS = ["banana", "banknote", "haberman", "heart", "ionosphere", "phoneme", "pima"]


def blobs(rows=60, features=3, classes=2, apart=2.0, width=0.0, seed=0):
    random = np.random.default_rng(seed)
    labels = random.permutation(np.arange(rows) % classes)
    centres = random.normal(size=(classes, features))
    centres *= apart / np.linalg.norm(centres[0] - centres[1])
    mode = random.normal(size=(rows, features)) + centres[labels]
    below, above = width * random.random((2, rows, features))
    cells = Triangles(mode - below, mode, mode + above) if width else Triangles.crisp(mode)
    return Dataset.of(cells, labels, tuple("abcdefghij"[:classes]))


def crisp(points, labels):
    names, codes = np.unique(labels, return_inverse=True)
    return Dataset.of(Triangles.crisp(np.asarray(points, dtype=float)), codes, tuple(map(str, names)))


def iris24():
    table = np.loadtxt(FOLDER / "iris24.csv", delimiter=",", skiprows=1)
    return Dataset.of(
        Triangles(table[:, [0, 3]], table[:, [1, 4]], table[:, [2, 5]]),
        (table[:, 6] > 0).astype(int),
        ("-1", "1"),
    )


def public(shared, name):
    frame = pd.read_csv(next(shared.glob(f"*/{name}.csv")))
    return frame.iloc[:, :-1].to_numpy(float), frame.iloc[:, -1].astype(str).to_numpy(str)


def standardised(points):
    deviation = points.std(axis=0)
    return (points - points.mean(axis=0)) / np.where(deviation > 0, deviation, 1)


def fit(dataset, model="uncertain", positive=None, **settings):
    return train(dataset, Request(model, settings, positive))


def write_csv(path, dataset, order=None, label=True):
    """Low, mode and high columns, the features in the given order."""
    order = range(len(dataset.features)) if order is None else order
    cells = dataset.cells
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(
            [f"{dataset.features[j]}_{part}" for j in order for part in ("low", "mode", "high")]
            + ["class"] * label
        )
        for i, code in enumerate(dataset.labels):
            writer.writerow(
                [part[i, j] for j in order for part in (cells.low, cells.mode, cells.high)]
                + [dataset.classes[code]] * label
            )
    return path
