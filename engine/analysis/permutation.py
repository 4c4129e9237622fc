"""The permutation test: would the same procedure do as well with the classes shuffled?"""

from dataclasses import replace

import numpy as np

from engine.analysis.holdout import lean_unseen, run_each
from engine.analysis.metrics import balanced_accuracy
from engine.analysis.protocol import Material, Protocol, Splits
from engine.analysis.validation import folds_gain_from_threads, seed_of
from engine.core.arrays import Ints
from engine.core.dataset import Dataset
from engine.core.errors import InputError
from engine.core.evaluation import Permutation
from engine.core.folds import families
from engine.core.monitor import SILENT, Monitor
from engine.core.parameters import AUTO
from engine.core.results import Request
from engine.core.specimens import samples_of
from engine.models.registry import model_named, ordinary
from engine.models.training import fit, load_code

SHUFFLES = 99
MOST_SHUFFLES = 9999


def permutation_test(
    material: Material,
    request: Request,
    protocol: Protocol,
    shuffles: int = SHUFFLES,
    monitor: Monitor = SILENT,
) -> Permutation:
    """On the table's own folds or groups, with suspects in their first classes and nothing tuned."""
    if not 1 <= shuffles <= MOST_SHUFFLES:
        raise InputError(f"The classes can be shuffled from 1 to {MOST_SHUFFLES:,} times.")
    dataset, seed, requests = material.dataset, seed_of(request), _for_leans(request)
    protocol = Protocol(protocol.folds, by_group=protocol.by_group)
    shuffler = Shuffler(dataset)
    for each in requests:
        load_code(each)

    def score(shuffle: int, step: Monitor) -> float:
        labels = shuffler.labels(np.random.default_rng([seed, shuffle])) if shuffle else dataset.labels
        splits = Splits(
            Material(replace(dataset, labels=labels), labels, material.group_names), protocol, seed
        )
        return max(_score(splits, each, step) for each in requests)

    threads = folds_gain_from_threads(dataset, shuffles)
    observed, *shuffled = run_each(score, range(shuffles + 1), monitor, "", threads)
    return Permutation(observed, np.array(shuffled))


def _for_leans(request: Request) -> list[Request]:
    """The requests of which the best counts, without the cost of chances.

    What Automatic chose on the true classes would flatter them, and its search is too slow to run for each
    shuffle. It stands as the better of a straight and a curved SVM, which are chosen anew every time.
    """
    model = model_named(request.model)
    plain = Request(request.model, {**request.settings, "confidence": 0.0})
    if not model.is_automatic:
        return [plain]
    svm, kernel = ordinary(plain), model.complete(request.settings)["kernel"]
    return [
        replace(svm, settings={"class_weight": "balanced", **svm.settings, "kernel": each})
        for each in (("linear", "rbf") if kernel == AUTO else (kernel,))
    ]


def _score(splits: Splits, request: Request, monitor: Monitor) -> float:
    leans = []
    for split in splits.all:
        seen, unseen = splits.parts(split)
        leans.append(lean_unseen(fit(seen, request, monitor.quiet()), unseen, monitor))
    return balanced_accuracy(splits.samples.dataset.labels, np.concatenate(leans)[splits.line_order()])


class Shuffler:
    """Shuffles classes so that what belongs together stays together.

    Families of one class swap their classes whole. In a family of several, such as a batch, the classes
    move only within it, between its specimens, or its sets of rows that share an ID or their values.
    """

    def __init__(self, dataset: Dataset) -> None:
        samples = samples_of(dataset)
        labels, first, count = samples.dataset.labels, samples.first_rows, len(dataset)
        family, inner = families(dataset, 0)[first], families(replace(dataset, groups=None), 0)[first]
        whole = _of_one_class(family, labels)
        units = np.where(_of_one_class(inner, labels), count + inner, 2 * count + first)
        units[whole] = family[whole]
        _, leaders, unit_of = np.unique(units, return_index=True, return_inverse=True)
        self._labels, self._blocks = labels[leaders], np.where(whole, -1, family)[leaders]
        self._unit_of_row = unit_of if samples.of_row is None else unit_of[samples.of_row]

    def labels(self, random: np.random.Generator) -> Ints:
        """A class for each row."""
        shuffled = np.empty_like(self._labels)
        drawn = np.lexsort((random.random(len(shuffled)), self._blocks))
        shuffled[np.argsort(self._blocks, kind="stable")] = self._labels[drawn]
        return shuffled[self._unit_of_row]


def _of_one_class(codes: Ints, labels: Ints) -> np.ndarray:
    """For each sample, whether all that share its code share its class."""
    some = np.zeros(codes.max() + 1, dtype=np.int64)
    some[codes] = labels
    return ~np.isin(codes, codes[labels != some[codes]])
