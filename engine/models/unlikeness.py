"""Learning what is unlike any class."""

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.folds import deal_folds
from engine.core.gaussian import Gaussian, shrinkage
from engine.core.monitor import Monitor
from engine.core.novelty import Novelty, distances, squashed
from engine.core.pieces import row_blocks
from engine.core.scaling import Scaling
from engine.core.triangles import Triangles
from engine.models.pairwise import Training

_FALSE_ALARMS = 0.013
_FOLDS = 4
_OWN_SCALE = 0.4
_CELLS, _LEAST_ROWS = 100_000, 600
_POOLED_WORTH = 4  # rows: a tiny class borrows the covariance of all
# A value is gross beyond this many training ranges outside the range: more where tails are long.
_GROSS, _GROSS_IN_TAILS = 1.5, 20.0
_GROSS_CELLS, _LEAST_TO_TRIM = 500_000, 10


def fit_novelty(training: Training, lean: Ints | None, monitor: Monitor) -> Novelty:
    """`lean` is each sample's held-out class. Without it only gross values are unlike any class."""
    samples = training.samples.dataset
    lowest, highest = _gross_limits(training, monitor)
    if lean is None:
        return Novelty(lowest, highest, (), np.zeros(0))
    family, classes = training.families[training.samples.first_rows], len(samples.classes)
    rows = _spread_over_classes(samples.labels, family, max(_CELLS // samples.cells.shape[1], _LEAST_ROWS))
    labels, lean = samples.labels[rows], lean[rows]
    recipe, measured = training.recipe, training.recipe.measure(samples.cells[rows])
    points, errors = squashed(recipe, measured)
    filled = points
    if np.isinf(errors).any():
        filled = squashed(recipe, Triangles.crisp(recipe.estimator.fill(measured, monitor).mode))[0]
    folds = deal_folds(labels, family[rows], _FOLDS)
    held = np.zeros(len(rows))
    for fold in range(folds.max() + 1):
        monitor.check()
        out = folds == fold
        gaussians = _class_gaussians(filled[~out], labels[~out], classes, monitor)
        held[out] = distances(gaussians, points[out], errors[out], lean[out], np.zeros(classes))
    medians = _medians(held, lean, classes)
    limits = _threshold(held / medians[lean]) * medians
    return Novelty(lowest, highest, _class_gaussians(filled, labels, classes, monitor), limits)


def _spread_over_classes(labels: Ints, family: Ints, most: int) -> Ints:
    """About `most` rows at random, with small classes kept whole."""
    if len(labels) <= most:
        return np.arange(len(labels))
    order, counts = np.lexsort((family, labels)), np.bincount(labels)
    places = np.arange(len(labels)) - np.repeat(np.cumsum(counts) - counts, counts)
    return order[places < np.repeat(np.maximum(counts * most // len(labels), 50), counts)]


def _class_gaussians(points: Floats, labels: Ints, classes: int, monitor: Monitor) -> tuple[Gaussian, ...]:
    members = [points[labels == code] for code in range(classes)]
    means = np.array([own.mean(axis=0) if len(own) else points.mean(axis=0) for own in members])
    offsets = points - means[labels]
    pooled = Gaussian.of(means[0], offsets / np.sqrt(len(points)), np.zeros(points.shape[1]))
    variances = np.einsum("ij,ij->j", offsets, offsets) / len(points)
    gaussians = []
    for mean, own in zip(means, members, strict=True):
        monitor.check()
        total = len(own) + _POOLED_WORTH
        sphere = _sphere(own - mean)
        root = np.vstack([own - mean, np.sqrt(_POOLED_WORTH) * pooled.loadings.T]) / np.sqrt(total)
        level = (np.sum((own - mean) ** 2) + _POOLED_WORTH * variances.sum()) / total / points.shape[1]
        diagonal = sphere * level + (1 - sphere) * _POOLED_WORTH / total * pooled.noise
        gaussians.append(Gaussian.of(mean, np.sqrt(1 - sphere) * root, diagonal))
    return tuple(gaussians)


def _sphere(offsets: Floats) -> float:
    """Less than Ledoit and Wolf's share where rows are plenty: thin directions are where strangers show."""
    rows, features = offsets.shape
    if rows < 3:
        return 0.5
    return max(shrinkage(offsets), 1 / rows) * min(1.0, max(0.3, features / rows))


def _medians(held: Floats, lean: Ints, classes: int) -> Floats:
    """Each class's median distance, drawn toward that of all: the more so, the fewer its samples."""
    overall = max(float(np.median(held)), 1e-3)
    medians = np.full(classes, overall)
    for code in np.flatnonzero(np.bincount(lean)):
        own = held[lean == code]
        share = _OWN_SCALE * len(own) / (len(own) + _POOLED_WORTH)
        medians[code] = max(float(np.median(own)), overall / 100) ** share * overall ** (1 - share)
    return medians


def _threshold(ratios: Floats) -> float:
    """What a new sample of the same kind passes with chance `_FALSE_ALARMS`, by its rank among these."""
    place = int(np.ceil((len(ratios) + 1) * (1 - _FALSE_ALARMS)))
    if place > len(ratios):
        return max(1.5 * float(ratios.max()), 2.0)
    return max(float(np.partition(ratios, place - 1)[place - 1]), 1.2)


def _gross_limits(training: Training, monitor: Monitor) -> tuple[Floats, Floats]:
    """For each feature, the values below and above which a sample is unlike any class."""
    mode, ranges = training.seen.cells.mode, training.ranges
    values = mode[:: 1 + mode.size // _GROSS_CELLS]
    values = np.sort(np.where(np.isnan(values), ranges.mode, values), axis=0)
    lowest, highest = _limits_around(values, ranges.low, ranges.high, ranges.mode)
    if len(values) >= _LEAST_TO_TRIM:
        # One wild training value must neither pass itself nor widen the limits for every new sample.
        least, inner_low, inner_high, most = _two_at_each_end(mode, ranges.mode, monitor)
        below, above = _limits_around(values[1:-1], inner_low, inner_high, ranges.mode)
        varies = inner_low < inner_high
        lowest = np.where(varies & (least < below), below, lowest)
        highest = np.where(varies & (most > above), above, highest)
    is_category = [bool(source.categories) for source in training.seen.sources]
    return np.where(is_category, -1e300, lowest), np.where(is_category, 1e300, highest)


def _two_at_each_end(values: Floats, medians: Floats, monitor: Monitor) -> Floats:
    """Each column's two lowest and two highest values (4, p), rising."""
    ends = values[:0]
    for rows in row_blocks(values.shape):
        monitor.check()
        ends = np.sort(np.vstack([ends, np.where(np.isnan(values[rows]), medians, values[rows])]), axis=0)
        ends = ends[[0, 1, -2, -1]]
    return ends


def _limits_around(values: Floats, low: Floats, high: Floats, median: Floats) -> tuple[Floats, Floats]:
    span, standard = high - low, Scaling.standard(values)
    # The furthest value lies 3 standard deviations out in an ordinary column, and many in a long tail.
    furthest = np.maximum(high - standard.centre, standard.centre - low) * standard.factor
    room = span * np.clip(furthest**2 / 6, _GROSS, _GROSS_IN_TAILS)
    if not standard.factor.all():
        # A column that never varied has no range to go by: its own size, or the others' ranges.
        usual = np.median(span[span > 0]) if (span > 0).any() else 1.0
        size = np.where(median == 0, usual, np.abs(median))
        room = np.where(standard.factor > 0, room, _GROSS * np.maximum(span, size))
    return low - room, high + room
