"""What an evaluation trains on and what it tests: folds, groups or a test file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.analysis.folds import group_folds, make_folds
from engine.analysis.holdout import labelled
from engine.core.arrays import Bools, Ints, Texts
from engine.core.dataset import Dataset, Missing, counted, freeze
from engine.core.errors import InputError
from engine.core.evaluation import Method
from engine.core.findings import Finding
from engine.core.folds import FOLDS, families
from engine.core.specimens import Samples, samples_of
from engine.core.suspects import is_marked, undoubted_labels
from engine.core.table import NO_CLASS, Role, Table
from engine.models.pairs import class_index

MOST_REPEATS = 100


@dataclass(frozen=True)
class Protocol:
    """`folds`, dealt anew `repeats` times; or one fold `by_group`; or a `test` set, and no folds.

    With `tuned`, each training set is tuned on its own.
    """

    folds: int = FOLDS
    tuned: bool = False
    test: Dataset | None = None
    repeats: int = 1
    by_group: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.repeats <= MOST_REPEATS:
            raise InputError(f"The folds can be repeated from 1 to {MOST_REPEATS} times.")
        if sum([self.test is not None, self.by_group, self.repeats > 1]) > 1:
            raise InputError("Choose one of repeated folds, leaving out a group at a time, and a test file.")

    def deal(self, dataset: Dataset, seed: int) -> tuple[Ints, tuple[Finding, ...]]:
        """One fold for each row of a fully labelled dataset."""
        return group_folds(dataset) if self.by_group else make_folds(dataset, self.folds, seed)


@dataclass(frozen=True, eq=False)
class Material:
    """The labelled rows of a table, as an evaluation needs them.

    `dataset` has the classes to test against. `taught` has those to train on, and `NO_CLASS` for a row that
    is only tested. They differ for suspects. `group_names` has a name for each row.
    """

    dataset: Dataset
    taught: Ints
    group_names: Texts | None = None

    @classmethod
    def of(cls, dataset: Dataset) -> "Material":
        dataset = labelled(dataset)
        return cls(dataset, dataset.labels)

    @classmethod
    def of_table(cls, table: Table, missing: Missing | None) -> "Material":
        """With the rows that were left out as suspects."""
        whole = freeze(table, missing, table.active | is_marked(table))
        dataset = labelled(replace(whole, labels=undoubted_labels(table)[whole.numbers - 1]))
        rows, groups = dataset.numbers - 1, table.text_column(Role.GROUP)
        codes = {name: code for code, name in enumerate(dataset.classes)}
        recoded = np.array([*(codes.get(name, NO_CLASS) for name in table.classes), NO_CLASS])
        taught = np.where(table.used[rows], recoded[table.labels[rows]], NO_CLASS)
        return cls(dataset, taught, groups.values[rows] if groups else None)

    def training(self, wanted: Bools | bool = True) -> Dataset:
        return replace(self.dataset, labels=self.taught).take((self.taught != NO_CLASS) & wanted)


class Splits:
    """Each split is (repeat, fold). `folds` (repeats, rows) line up with the `tested` rows."""

    def __init__(self, material: Material, protocol: Protocol, seed: int) -> None:
        self._material = material
        if protocol.test is not None:
            self.method, self.tested = Method.TEST_FILE, _as_trained(protocol.test, material.dataset)
            self.folds = np.zeros((1, len(self.tested)), dtype=np.int64)
            self.findings = _test_findings(self.tested, material.training())
        else:
            self.method, self.tested = Method.GROUPS if protocol.by_group else Method.FOLDS, material.dataset
            dealt = [protocol.deal(self.tested, seed + repeat) for repeat in range(protocol.repeats)]
            self.folds, self.findings = np.array([folds for folds, _ in dealt]), dealt[0][1]
        self.all = [
            (repeat, int(fold)) for repeat, folds in enumerate(self.folds) for fold in np.unique(folds)
        ]

    @cached_property
    def samples(self) -> Samples:
        return samples_of(self.tested)

    def parts(self, split: tuple[int, int]) -> tuple[Dataset, Dataset]:
        """The rows to train on, and the rows to test."""
        if self.method is Method.TEST_FILE:
            return self._material.training(), self.tested
        repeat, fold = split
        held = self.folds[repeat] == fold
        seen = self._material.training(~held)
        if np.count_nonzero(seen.counts) < 2:
            names = self.group_names()
            part = f"the group “{names[fold]}”" if names else "one of the folds"
            raise InputError(f"Without {part}, only one class is left to learn from, so it cannot be tested.")
        return seen, self.tested.take(held)

    def per_line(self, values: np.ndarray) -> np.ndarray:
        """From a value for each tested row to one for each line of an evaluation."""
        return np.tile(values[self.samples.first_rows], len(self.folds))

    def line_folds(self) -> Ints:
        return self.folds[:, self.samples.first_rows].ravel()

    def line_order(self) -> Ints:
        """Puts what the splits predicted, one after another, in the order of the lines."""
        repeat = np.repeat(np.arange(len(self.folds)), len(self.samples.dataset))
        return np.argsort(np.lexsort((self.line_folds(), repeat)))

    @cached_property
    def families(self) -> Ints:
        """For each line."""
        return self.per_line(families(self.tested, seed=0))

    def suspects(self) -> Bools | None:
        """For each line. A specimen is one if any of its readings is."""
        doubted = self._material.taught != self._material.dataset.labels
        if self.method is Method.TEST_FILE or not doubted.any():
            return None
        of_row = self.samples.of_row
        return self.per_line(doubted if of_row is None else np.isin(of_row, of_row[doubted]))

    def group_names(self) -> tuple[str, ...]:
        names, folds = self._material.group_names, self.folds[0]
        if self.method is not Method.GROUPS or names is None:
            return ()
        return tuple(_joined_names(names[folds == fold].tolist()) for fold in range(folds.max() + 1))


def _joined_names(names: Sequence[str]) -> str:
    return " + ".join(name or "no group" for name in dict.fromkeys(names))


def _as_trained(test: Dataset, trained: Dataset) -> Dataset:
    """The test rows that have a class, in the training's class codes."""
    test = test.take(test.labels != NO_CLASS)
    if not len(test):
        raise InputError(
            f"The test file has no classes to check against. It needs the column “{trained.class_column}”."
        )
    codes = np.zeros(len(test.classes), dtype=np.int64)
    for code in np.flatnonzero(test.counts):
        codes[code] = class_index(trained.classes, test.classes[code])
    return replace(test, classes=trained.classes, labels=codes[test.labels], sources=trained.sources)


def _test_findings(test: Dataset, trained: Dataset) -> tuple[Finding, ...]:
    findings = [Finding("test_cells", f"In the test file: {text}", warning=True) for text in test.choices]
    known = Counter(row.tobytes() for row in trained.cells.mode)
    copies = sum(row.tobytes() in known for row in test.cells.mode)
    # On a few coarse levels, rows are alike by chance. The training rows then repeat each other as often.
    by_chance = sum(count for count in known.values() if count > 1) / len(trained)
    if copies / len(test) > 2 * by_chance:
        text = f"The training table has the same values as {counted(copies, 'row')} of the test file, which flatters the figures."
        findings.append(Finding("test_overlaps", text, warning=True))
    return tuple(findings)
