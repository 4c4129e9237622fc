"""The boundary, the classes' sides and the undecided band of a decision plot, as outlines."""

from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np
from contourpy import contour_generator

from engine.core.arrays import Floats
from engine.core.boundaries import Boundary, Expansion
from engine.core.classifier import Classifier
from engine.core.monitor import SILENT, Monitor
from engine.core.triangles import Triangles
from gui.plots.decision_marks import Look, Marks, View, has_chances, log_odds

Window = tuple[tuple[float, float], tuple[float, float]]
Outlines = list[Floats]
"""Each is (points, 2). Where they enclose an area, one inside another is a hole."""

_FAR = 1e12
_CHECKED_CELLS = 50_000
_GRID_WORK = 1.5e8


class Stroke(Enum):
    PARTICLE = auto()
    MARGIN = auto()
    GUIDE = auto()
    THRESHOLD = auto()
    BOUNDARY = auto()


@dataclass(frozen=True, eq=False)
class Shapes:
    """`sides` are by class. No sample in the `band` can be decided, however exactly it is measured."""

    sides: dict[int, Outlines] = field(default_factory=dict)
    band: Outlines = field(default_factory=list)
    strokes: dict[Stroke, Outlines] = field(default_factory=dict)


def has_boundary(view: View) -> bool:
    if view.trial is not None:
        return True
    return view.result.classifier is not None if view.fit is None else view.fit.rule is not None


def has_band(view: View) -> bool:
    result = view.result
    return view.trial is None and result.fitted.calibration is not None and result.decision.confidence > 0


def keeps_scores(view: View, marks: Marks) -> bool:
    """Whether the two features on the axes are all that the model sees of the samples.

    If not, a boundary drawn at typical values of the rest would put samples on the wrong side of it.
    """
    result, points, dataset = view.result, marks.points, view.result.samples.dataset
    if any(dataset.sources[axis].categories for axis in view.axes):
        return False
    some = slice(None, None, 1 + len(marks.samples) * len(dataset.features) // _CHECKED_CELLS)
    true = result.fitted.recipe.apply(dataset.cells[marks.samples[some]]).mode
    drawn = _coordinates(view, points.x.mode[some], points.y.mode[some])
    return bool((np.abs(drawn - true) <= 1e-6 * np.abs(true).max(axis=0)).all())


def level_lines(view: View) -> dict[Stroke, list[float]]:
    """The scores of the view's pair at which lines are drawn, beside the boundary."""
    fit, levels = view.fit, {}
    if view.pair is None or fit is None or view.trial is not None:
        return {}
    if view.details:
        shift = float(view.result.fitted.shifts[view.pair])
        levels[Stroke.MARGIN] = [shift - fit.margin_level, shift + fit.margin_level]
    if view.threshold is not None:
        levels[Stroke.THRESHOLD] = [view.threshold]
    return levels


def along_one_axis(view: View, marks: Marks) -> Shapes:
    """For the looks in which only the place across means anything."""
    result, fit = view.result, view.fit
    if view.look is Look.CLASSES and has_chances(result):
        if result.decision.confidence <= 0.5:
            return Shapes()
        edge = float(log_odds(np.array(result.decision.confidence)))
        return Shapes(band=[_strip(-edge, edge)])
    strokes = {Stroke.BOUNDARY: [_upright(0)]}
    if view.look is Look.CLASSES or fit is None or view.pair is None:
        return Shapes(strokes=strokes)
    strokes |= {stroke: [*map(_upright, levels)] for stroke, levels in level_lines(view).items()}
    sides = {fit.positive: [_strip(0, _FAR)], fit.negative: [_strip(-_FAR, 0)]}
    band = []
    if has_band(view):
        # Denser near the boundary, where the band's edges are.
        scores = np.sinh(np.linspace(-8, 8, 4001)) * np.abs(marks.points.x.mode).max() / 100
        unsure = scores[_pair_sureness(result.fitted, view.pair, scores) < result.decision.confidence]
        band = [_strip(unsure[0], unsure[-1])] if len(unsure) else []
    return Shapes(sides, band, strokes)


def _upright(x: float) -> Floats:
    return np.array([(x, -_FAR), (x, _FAR)])


def _strip(left: float, right: float) -> Floats:
    return np.vstack([_upright(left), _upright(right)[::-1]])


def _sureness(classifier: Classifier, worst_scores: Floats) -> Floats:
    calibration = classifier.calibration
    if calibration is None or not calibration.is_informative:
        return np.zeros(len(worst_scores))
    return classifier.sureness(calibration.chances(worst_scores))


def _pair_sureness(classifier: Classifier, pair: int, scores: Floats) -> Floats:
    """At these scores of a pair, if no third class were near."""
    rule, fitted = classifier.rules[pair], scores - classifier.shifts[pair]
    worst = np.full((len(scores), len(classifier.classes)), -_FAR)
    worst[:, rule.positive], worst[:, rule.negative] = fitted, -fitted
    return _sureness(classifier, worst)


def is_quick(view: View) -> bool:
    """Whether `over_two_features` takes only a few milliseconds."""
    fitted = view.result.fitted
    return view.trial is not None or (fitted.is_linear and len(fitted.rules) == 1)


class _Grid:
    """Points over a window and a little beyond, so that a small pan shows no edge."""

    def __init__(self, view: View, window: Window) -> None:
        boundaries = [rule.boundary for rule in view.result.fitted.rules]
        work = sum(
            each.vectors.size + 12 * len(each.vectors) for each in boundaries if isinstance(each, Expansion)
        )
        work += 40 * (len(boundaries) + len(view.result.dataset.features))
        most = 60 if is_quick(view) else 160
        side = int(np.clip(np.sqrt(_GRID_WORK / work), 48, most))
        self._x, self._y = (
            np.linspace(1.1 * low - 0.1 * high, 1.1 * high - 0.1 * low, side) for low, high in window
        )
        with np.errstate(all="ignore"):
            self.points = _coordinates(view, *(each.ravel() for each in np.meshgrid(self._x, self._y)))

    def lines(self, values: Floats, level: float = 0.0) -> Outlines:
        field = values.reshape(len(self._y), -1)
        return list(contour_generator(self._x, self._y, field, line_type="Separate").lines(level))  # type: ignore[arg-type]

    def area(self, values: Floats) -> Outlines:
        """Where the values are above 0."""
        tracer = contour_generator(
            self._x, self._y, values.reshape(len(self._y), -1), fill_type="ChunkCombinedOffset"
        )
        (points,), (starts,) = tracer.filled(0, np.inf)  # type: ignore[misc]
        return [] if points is None or starts is None else np.split(points, starts[1:-1])


def _coordinates(view: View, x: Floats, y: Floats) -> Floats:
    """In the model's coordinates, for exact samples that have the training median in every other feature."""
    values = np.tile(view.result.ranges.mode, (len(x), 1))
    values[:, view.axes[1]], values[:, view.axes[0]] = y, x
    return view.result.fitted.recipe.apply(Triangles.crisp(values)).mode


def over_two_features(view: View, window: Window, monitor: Monitor = SILENT) -> Shapes:
    grid, fit, fitted = _Grid(view, window), view.fit, view.result.fitted
    if fit is None or view.pair is None:
        return _of_all_classes(view, grid, monitor)
    boundary = fitted.rules[view.pair].boundary if view.trial is None else view.trial.best
    scores = boundary.values(grid.points, monitor)
    strokes = {Stroke.BOUNDARY: grid.lines(scores)}
    for stroke, levels in level_lines(view).items():
        strokes[stroke] = [line for level in levels for line in grid.lines(scores, level)]
    others: dict[Stroke, list[Boundary]]
    if view.trial is not None:
        others = {Stroke.PARTICLE: list(view.trial.particles)}
    else:
        others = {Stroke.GUIDE: [guide for _, guide in fit.guides]} if view.details and not view.brief else {}
    for stroke, boundaries in others.items():
        strokes[stroke] = [
            line for each in boundaries for line in grid.lines(each.values(grid.points, monitor))
        ]
    band = []
    if has_band(view):
        band = grid.area(fitted.decision.confidence - _pair_sureness(fitted, view.pair, scores))
    return Shapes({fit.positive: grid.area(scores), fit.negative: grid.area(-scores)}, band, strokes)


def _of_all_classes(view: View, grid: _Grid, monitor: Monitor) -> Shapes:
    fitted = view.result.fitted
    values = fitted.boundaries.values(grid.points, monitor)
    worst = fitted.ballot.worst_scores(values)
    if fitted.costs is None or fitted.calibration is None:
        merits, lean = worst, fitted.ballot.ranks(values).argmax(axis=1)
    else:
        merits, lean = fitted.calibration.logits(worst) + np.log(fitted.costs), fitted.costed_lean(worst)
    second, first = np.partition(merits, -2, axis=1)[:, -2:].T
    sides, lines = {}, []
    for code in np.unique(lean).tolist():
        monitor.check()
        # The vote says which side a point is on. Its lead places the edge between two points of the grid.
        lead = np.abs(merits[:, code] - np.where(merits[:, code] == first, second, first)) + 1e-12
        lead[lean != code] *= -1
        sides[code] = grid.area(lead)
        lines += grid.lines(lead)
    band = grid.area(fitted.decision.confidence - _sureness(fitted, worst)) if has_band(view) else []
    return Shapes(sides, band, {Stroke.BOUNDARY: lines})
