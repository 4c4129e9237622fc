"""Training again on folds: how steady the importance is, and how few features would do."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.analysis.importance.ranking import sensitivity
from engine.core.arrays import Floats, Frozen, Ints
from engine.core.classifier import Classifier
from engine.core.dataset import Dataset
from engine.core.errors import InputError
from engine.core.folds import deal_folds, families, family_counts
from engine.core.monitor import SILENT, Monitor
from engine.core.parameters import AUTO, Settings
from engine.core.results import Request, Result
from engine.core.specimens import samples_of
from engine.core.threads import single_blas
from engine.models.pairwise import Training
from engine.models.registry import model_named
from engine.models.settings import kernel_of

MOST_ROWS = 2000
_SIZES = (1, 2, 3, 4, 6, 8, 12, 20, 30, 50, 100)
_CLEAR_DEVIATIONS = 3
_MOST_RAISED_COST = 10.0


@dataclass(frozen=True, eq=False)
class Selection(Frozen):
    """The held-out `errors`, and their standard errors, when only so many features (`sizes`) are kept.

    An error is the mean over classes of the share that is wrong, and `guessing` is that of a guess.
    `order` lists every feature, best first, as chosen on all rows. `samples` is how many were tested.
    """

    sizes: Ints
    errors: Floats
    standard_errors: Floats
    guessing: float
    beats_guessing: bool
    order: Ints
    samples: int

    @property
    def suggested(self) -> int:
        """The place of the fewest features whose error is within a standard error of the least."""
        best = self.errors.argmin()
        return int(np.argmax(self.errors <= self.errors[best] + self.standard_errors[best]))


@single_blas()
def importance_by_fold(result: Result, monitor: Monitor = SILENT) -> Floats:
    """(folds, features): the importance in models that were each trained without one fold."""
    folds, found = list(_folds(result)), []
    for place, (training, _) in enumerate(folds):
        monitor.report(place / len(folds))
        classifier = _trained(result, training, result.settings, monitor)
        found.append(sensitivity(classifier, training, monitor).importance())
    return np.array(found)


@single_blas()
def keep_the_best(result: Result, monitor: Monitor = SILENT) -> Selection:
    """Each fold ranks the features on its own training rows, so no tested sample has a say in them."""
    count, folds = len(result.dataset.features), list(_folds(result))
    sizes = np.array([size for size in _SIZES if 1.2 * size < count or size < min(count, 7)] + [count])
    labels, leans = [], []
    for place, (training, tested) in enumerate(folds):
        part = monitor.share(place, len(folds) + 1)
        classifier = _trained(result, training, _settings_for(result, count), monitor)
        order, own = sensitivity(classifier, training, monitor).best_first(monitor), []
        for step, size in enumerate(sizes):
            part.report(step / len(sizes))
            kept = np.sort(order[:size])
            if size < count:
                model = _trained(result, _with_features(training, kept), _settings_for(result, size), monitor)
            elif result.fitted.recipe.row_steps:
                model = _trained(result, training, result.settings, monitor)
            else:
                model = classifier
            own.append(_lean(model, _with_features(tested, kept), monitor))
        labels.append(samples_of(tested).dataset.labels)
        leans.append(own)
    final = result.fitted
    if final.recipe.row_steps:
        final = _trained(result, _sampled(result)[0], _settings_for(result, count), monitor)
    order = sensitivity(final, result.dataset, monitor).best_first(monitor)
    return _scored(sizes, np.concatenate(labels), np.hstack(leans), order)


def changes_for_fewer(result: Result, size: int) -> Settings:
    """Those of the user's own settings that must change when only `size` features are kept."""
    given, needed = result.request.settings, _settings_for(result, size)
    return {
        name: needed[name]
        for name in given.keys() & needed.keys()
        if given[name] != AUTO and needed[name] != result.settings[name]
    }


def _settings_for(result: Result, size: int) -> Settings:
    """The result's settings, for a model of `size` of its features."""
    model, settings = model_named(result.fitted.model), dict(result.settings)
    if result.fitted.recipe.row_steps:
        # A step that mixes a row's cells, such as SNV, needs the cells that are gone.
        settings |= {each.name: each.default for each in model.parameters if each.for_spectra}
        settings["transform"] = "none"
    # Squared distances shrink with the number of features. γ makes up for it, or else a cost that was tuned.
    shrinkage = len(result.dataset.features) / size
    if not kernel_of(settings).is_linear:
        settings["gamma"] = min(settings["gamma"] * shrinkage, model.parameter("gamma").high)
    elif result.choice is not None and "C" in settings and "C" not in result.request.settings:
        settings["C"] = max(settings["C"], min(settings["C"] * shrinkage, _MOST_RAISED_COST))
    return settings


def _sampled(result: Result) -> tuple[Dataset, Ints]:
    """The labelled rows and their families. A long table gives about `MOST_ROWS`, and keeps its small classes."""
    dataset = result.dataset.take(result.dataset.labels >= 0)
    family = families(dataset, result.settings["seed"])
    if len(dataset) <= MOST_ROWS:
        return dataset, family
    # Specimens are drawn whole. A family may be far too large for that, and is only kept within one fold.
    units = np.arange(len(dataset)) if dataset.specimens is None else dataset.specimens
    draws = np.random.default_rng(result.settings["seed"]).random(units.max() + 1)[units]
    least = max(MOST_ROWS // (4 * len(dataset.classes)), 10)
    shares = np.maximum(MOST_ROWS / len(dataset), least / dataset.counts)
    kept = draws < shares[dataset.labels]
    return dataset.take(kept), family[kept]


def _folds(result: Result) -> Iterator[tuple[Dataset, Dataset]]:
    """The training rows and the tested rows of each fold."""
    dataset, family = _sampled(result)
    sizes = family_counts(dataset.labels, family, len(dataset.classes))
    if sizes.min() < 2:
        name = dataset.classes[sizes.argmin()]
        raise InputError(f"The class “{name}” has too few independent samples to hold some out.")
    folds = deal_folds(dataset.labels, family)
    for fold in np.unique(folds):
        training = dataset.take(folds != fold)
        if np.count_nonzero(training.counts) > 1:
            yield training, dataset.take(folds == fold)


def _with_features(dataset: Dataset, kept: Ints) -> Dataset:
    return replace(
        dataset,
        cells=dataset.cells[:, kept],
        features=tuple(dataset.features[place] for place in kept),
        sources=tuple(dataset.sources[place] for place in kept),
    )


def _trained(result: Result, dataset: Dataset, settings: Settings, monitor: Monitor) -> Classifier:
    """The result's own model. It has no chances, so class weights alone decide how a small class fares."""
    request = Request(result.fitted.model, settings)
    return Training(dataset, request, monitor.quiet()).run(monitor.quiet()).fitted


def _lean(classifier: Classifier, tested: Dataset, monitor: Monitor) -> Ints:
    """For each specimen, in the tested rows' own class codes: a fold's model may lack a class."""
    codes = np.array([tested.classes.index(name) for name in classifier.classes])
    return codes[classifier.lean(samples_of(tested, classifier.scatter).dataset.cells, monitor)]


def _scored(sizes: Ints, labels: Ints, leans: Ints, order: Ints) -> Selection:
    """From `leans` (sizes, samples)."""
    codes, counts = np.unique(labels, return_counts=True)
    wrong = np.array([(leans[:, labels == code] != code).sum(axis=1) for code in codes]).T
    errors, guessing = (wrong / counts).mean(axis=1), 1 - 1 / len(codes)
    shrunk = (wrong + 0.5) / (counts + 1)  # a clean record on few samples is no certainty
    standard_errors = np.sqrt((shrunk * (1 - shrunk) / counts).sum(axis=1)) / len(codes)
    # The best of several tries at guessing looks better than guessing is, hence the wide allowance.
    luck = np.sqrt((guessing * (1 - guessing) / counts).sum()) / len(codes)
    beats = bool(errors.min() < guessing - min(_CLEAR_DEVIATIONS * luck, 0.95 * guessing))
    return Selection(sizes, errors, standard_errors, guessing, beats, order, len(labels))
