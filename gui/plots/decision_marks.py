"""What a decision plot is of, and where each sample goes in it. Replicates make one mark."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.boundaries import Plane
from engine.core.prediction import Reason
from engine.core.results import PairFit, Result
from engine.core.triangles import Triangles
from gui.plots.cloud import Points, Readings
from gui.plots.legend import CROSS, FRAME, RING, WHISKERS
from gui.plots.samples import bands_of, scattered

_LEAST_CHANCE = 1e-3


class Look(Enum):
    CLASSES = auto()  # a band for each class, along the chance of that class
    SCORE = auto()  # one pair, along its score
    FEATURES = auto()  # two features


@dataclass(frozen=True, eq=False)
class Trial:
    """A moment of a search, drawn in place of the result's boundary. Planes are in the model's coordinates."""

    best: Plane
    particles: tuple[Plane, ...] = ()


@dataclass(frozen=True, eq=False)
class View:
    """`pair` is None for all classes at once, which `Look.SCORE` cannot show. `axes` are for `Look.FEATURES`.

    `threshold` is screening's score, and `suspects` are the keys of doubtful labels. `details` adds margins,
    support vectors and what else the model has. A `brief` view is one of several, and has a short legend.
    """

    result: Result
    pair: int | None
    look: Look
    threshold: float | None = None
    axes: tuple[int, int] = (0, 1)
    suspects: Ints | None = None
    trial: Trial | None = None
    details: bool = False
    brief: bool = False

    @property
    def fit(self) -> PairFit | None:
        return None if self.pair is None else self.result.pairs[self.pair]


def usual_view(result: Result, pair: int | None = None) -> View:
    """The view that shows a result best: of one pair, or else of all its classes."""
    if len(result.pairs) == 1:
        pair = 0
    features = len(result.dataset.features)
    axes = (0, min(1, features - 1))
    scored = result.sample_prediction if pair is None else result.pairs[pair].scores
    if features == len(result.fitted.recipe.terms) == 2 or scored is None:
        return View(result, pair, Look.FEATURES, axes=axes)
    return View(result, pair, Look.CLASSES if pair is None else Look.SCORE, axes=axes)


@dataclass(frozen=True, eq=False)
class Marks:
    """`samples` gives each mark's place in `result.samples`. `reasons` say why marks have no verdict."""

    points: Points
    samples: Ints
    reasons: Ints | None = None


def log_odds(chances: Floats) -> Floats:
    return np.log(chances / (1 - chances))


def has_chances(result: Result) -> bool:
    return result.sample_prediction is not None and result.sample_prediction.chances is not None


def marks_of(view: View) -> Marks:
    result, fit, of_row = view.result, view.fit, view.result.samples.of_row
    rows = np.arange(len(result.dataset)) if fit is None else fit.rows
    samples, mark_of_row = rows, np.arange(len(rows))
    if of_row is not None:
        samples, mark_of_row = np.unique(of_row[rows], return_inverse=True)
    points = _placed(view, samples)
    if of_row is not None:
        points = replace(points, readings=Readings(result.dataset.keys[rows], mark_of_row))
    if view.trial is not None or result.sample_prediction is None:
        return Marks(points, samples)
    reasons = result.sample_prediction.reasons(result.decision)[samples]
    badges = {WHISKERS: reasons == Reason.TOO_UNCERTAIN, FRAME: reasons == Reason.UNLIKE}
    if view.suspects is not None:
        badges[CROSS] = np.isin(points.keys, view.suspects)
    if fit is not None and view.details:
        if fit.details.support is not None:
            badges[RING] = np.bincount(mark_of_row, fit.details.support) > 0
        memberships = fit.details.memberships
        if memberships is not None and np.nanmin(memberships) < np.nanmax(memberships):
            points = replace(points, sizes=np.bincount(mark_of_row, memberships) / np.bincount(mark_of_row))
    return Marks(replace(points, hollow=reasons != Reason.NONE, badges=badges), samples, reasons)


def _placed(view: View, samples: Ints) -> Points:
    result, dataset = view.result, view.result.samples.dataset
    labels, keys = dataset.labels[samples], dataset.keys[samples]
    if view.look is Look.FEATURES:
        x, y = _drawn_cells(result, samples, view.axes)
        cut = result.decision.verdict_alpha
        return Points(x, y, labels, keys, cut=cut or None, bars=cut == 0)
    if view.look is Look.SCORE:
        x, colouring = _scores(view, samples), labels
    else:
        assert result.sample_prediction is not None
        x, colouring = Triangles.crisp(_own_class_places(result)), result.sample_prediction.lean
    bands = bands_of(labels)[1]
    heights = Triangles.crisp(bands + 0.8 * scattered(x.mode, bands))
    return Points(x, heights, colouring, keys, triangles=True)


def _drawn_cells(result: Result, samples: Ints, axes: tuple[int, int]) -> tuple[Triangles, Triangles]:
    """A sample is drawn where the model took it to be: at its best estimate, if it has one."""
    cells, estimates = result.samples.dataset.cells, result.estimates
    if result.samples.of_row is not None:
        estimates = result.fitted.recipe.estimates(cells)

    def column(axis: int) -> Triangles:
        own, whole = cells[samples, axis], result.ranges[axis : axis + 1]
        blank = np.isnan(own.mode)
        if estimates is None and not blank.any():
            return own
        mode = np.where(blank, whole.mode, own.mode)
        if estimates is not None:
            mode = np.where(np.isnan(estimates[samples, axis]), mode, estimates[samples, axis])
        low, high = np.where(blank, whole.low, own.low), np.where(blank, whole.high, own.high)
        return Triangles(np.minimum(low, mode), mode, np.maximum(high, mode))

    return column(axes[0]), column(axes[1])


def _scores(view: View, samples: Ints) -> Triangles:
    result, fit = view.result, view.fit
    assert fit is not None
    if view.trial is None and fit.scores is not None and result.samples.of_row is None:
        return fit.scores
    prediction = result.sample_prediction
    if view.trial is None and prediction is not None and prediction.scores is not None:
        return prediction.scores[samples]
    boundary = result.fitted.rules[view.pair or 0].boundary if view.trial is None else view.trial.best
    cells = result.fitted.recipe.apply(result.samples.dataset.cells[samples])
    if isinstance(boundary, Plane):
        return cells.scores(boundary.w, boundary.b)
    return Triangles.crisp(boundary.values(cells.mode))


def _own_class_places(result: Result) -> Floats:
    """The log odds of each sample's own class, or of its lean if it has none, with the costs in them.

    Without chances it is the score against the nearest rival, which is positive if it beats them all.
    """
    prediction, labels, fitted = result.sample_prediction, result.samples.dataset.labels, result.fitted
    assert prediction is not None
    own = np.where(labels < 0, prediction.lean, labels)
    if prediction.chances is not None:
        least = min(_LEAST_CHANCE, (1 - result.decision.confidence) / 2)
        return log_odds(fitted.sureness(prediction.chances, own).clip(least, 1 - least))
    worst = np.full(len(own), np.inf)
    for pair, fit in enumerate(result.pairs):
        of_row = result.samples.of_row
        samples = fit.rows if of_row is None else np.unique(of_row[fit.rows])
        sides = np.where(own[samples] == fit.positive, 1, -1)
        scores = _scores(View(result, pair, Look.SCORE), samples).mode
        worst[samples] = np.minimum(worst[samples], sides * scores)
    return worst
