"""The decision plot: the samples of one pair of classes and the boundary between them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QTimer

from engine.core.boundaries import Boundary, Expansion, Plane
from engine.core.monitor import SILENT, Monitor
from engine.core.results import Result
from engine.core.triangles import Triangles
from gui.plots.cloud import MOST_MARKERS, Points
from gui.plots.contours import Contours, Field, Sides, Slice, Stroke, field_of
from gui.plots.figure import DASH_DOT, DASHED, DOTTED, SOLID, extent
from gui.plots.legend import CROSS, RING, Entry
from gui.plots.samples import SamplePlot

Fields = dict[Boundary, Field]
Background = Callable[[Callable[[Monitor], Fields], Callable[[Fields], None]], None]
_SCORE = Plane(np.array([1.0, 0.0]), 0.0)


@dataclass(frozen=True, eq=False)
class View:
    """`axes` are two features, or None for the view along the normal. `threshold` is screening's
    score. A `trial` plane is drawn in place of the result's, with nothing that depends on that."""

    result: Result
    pair: int
    axes: tuple[int, int] | None
    threshold: float | None = None
    trial: Plane | None = None
    brief: bool = False


def usual_axes(result: Result, pair: int) -> tuple[int, int] | None:
    features = len(result.dataset.features)
    return (0, min(1, features - 1)) if features == 2 or result.pairs[pair].scores is None else None


class DecisionPlot(SamplePlot):
    """`background` runs the work of a curved boundary's grid, and later hands over what it made."""

    def __init__(
        self, title: str = "Decision plot", background: Background = lambda work, done: done(work(SILENT))
    ) -> None:
        super().__init__(title)
        self._offload = background
        self.view: View | None = None
        self._wanted: list[Stroke] = []
        self.contours = Contours()
        self.contours.setZValue(2)
        self._sides = Sides(self.contours)
        self.plot.addItem(self._sides)
        self.plot.addItem(self.contours)
        self._regrid = QTimer(self, singleShot=True, interval=120)
        self._regrid.timeout.connect(self.fetch_fields)
        self.box.sigRangeChanged.connect(lambda: self._regrid.start())

    def show_view(self, view: View) -> None:
        self.view = view
        self.redraw()

    def draw(self) -> None:
        view = self.view
        if view is None:
            return
        result, fit = view.result, view.result.pairs[view.pair]
        points, names = self._points(view), result.dataset.features
        self.show_points(points, reframe=view.axes is not None)
        if view.axes is None:
            self.label_axes(
                f"Score (positive means {result.dataset.classes[fit.positive]})",
                "Samples, by class",
            )
            self.frame(extent(points.x.low, points.x.high, np.zeros(1)), extent(points.y.mode))
        else:
            self.label_axes(names[view.axes[0]], names[view.axes[1]])
        self.plot.getAxis("left").setStyle(showValues=view.axes is not None)
        self._sides.inks = (self.colours.of_class(fit.positive), self.colours.of_class(fit.negative))
        strokes, entries = self._strokes(view)
        self.describe(self._entries(view, points, entries))
        self._show_strokes(view, strokes)

    def _points(self, view: View) -> Points:
        result, fit = view.result, view.result.pairs[view.pair]
        labels, keys = result.dataset.labels[fit.rows], result.dataset.keys[fit.rows]
        if view.axes is None and fit.scores is not None:
            # Steps of the golden ratio, in order of score, keep neighbours apart within their class's band.
            ranks = np.empty(len(labels))
            ranks[np.lexsort((fit.scores.mode, fit.signs))] = np.arange(len(labels)) * 0.618034 % 1
            ranks += fit.signs * (1.1 if (fit.signs == 0).any() else 0.55)
            points = Points(fit.scores, Triangles.crisp(ranks), labels, keys, triangles=True)
        else:
            x, y = (result.cells[fit.rows, axis] for axis in view.axes or (0, 0))
            points = Points(x, y, labels, keys, cut=result.decision.verdict_alpha)
        if view.trial is not None or result.prediction is None:
            return points
        details = fit.details
        uneven = details.memberships is not None and np.nanmin(details.memberships) < np.nanmax(
            details.memberships
        )
        return replace(
            points,
            hollow=~result.prediction.decided(result.decision)[fit.rows],
            ringed=details.support,
            crossed=None if details.suspects is None else details.suspects != "",
            sizes=details.memberships if uneven else None,
        )

    def _strokes(self, view: View) -> tuple[list[Stroke], list[Entry]]:
        fit, colours = view.result.pairs[view.pair], self.colours
        if view.trial is not None:
            recipe = view.result.fitted.recipe
            trial = Plane(view.trial.w * recipe.scaling.unit, float(view.trial.values(recipe.scaling.centre)))
            return [Stroke(trial, 0, colours.text, 2, SOLID)], [
                Entry("Best plane so far", colours.text, line=SOLID)
            ]
        if fit.rule is None:
            return [], []
        boundary = _SCORE if view.axes is None else fit.rule.boundary
        strokes = [Stroke(boundary, 0, colours.text, 2, SOLID)]
        strokes += [Stroke(boundary, side * fit.margin_level, colours.muted, 1, DASHED) for side in (1, -1)]
        entries = [Entry("Boundary", colours.text, line=SOLID), Entry("Margin", colours.muted, line=DASHED)]
        if view.threshold is not None:
            strokes.append(Stroke(boundary, view.threshold, colours.warning, 1.5, DASH_DOT))
            entries.append(Entry("Threshold", colours.warning, line=DASH_DOT))
        if fit.guides and view.axes is not None and not view.brief:
            inks = self._sides.inks
            strokes += [
                Stroke(guide, 0, ink, 1.5, DOTTED) for (_, guide), ink in zip(fit.guides, inks, strict=False)
            ]
            entries.append(Entry("Class hyperplanes", colours.muted, line=DOTTED))
        return strokes, entries

    def _entries(self, view: View, points: Points, lines: list[Entry]) -> list[Entry]:
        result, fit, colours = view.result, view.result.pairs[view.pair], self.colours
        entries = [
            Entry(result.dataset.classes[code], colours.of_class(code), code)
            for code in (fit.positive, fit.negative)
        ]
        many = len(points.keys) > MOST_MARKERS
        for marked, entry in (
            (points.classes < 0, Entry("No class", colours.muted, -1)),
            (points.hollow, Entry("Undecided", colours.muted, 0, hollow=not many)),
            (points.ringed, Entry("Support vector", colours.text, RING)),
            (points.crossed, Entry("Suspect label", colours.text, CROSS)),
        ):
            if marked is not None and marked.any():
                entries.append(entry)
        remarks = []
        if view.axes is not None and len(result.dataset.features) > 2:
            remarks.append("A slice: other features are at their medians.")
        if not view.brief and not many and not points.x.is_crisp:
            remarks.append(
                "Triangles span each score's uncertainty."
                if points.triangles
                else f"Inner boxes are α-cuts at {points.cut:g}."
            )
        if not view.brief and not many and points.sizes is not None:
            remarks.append("Size shows membership.")
        if many:
            remarks.append("Zoom in for detail.")
        return (
            entries
            + lines * (not view.brief or view.threshold is not None)
            + [Entry(text) for text in remarks]
        )

    def _show_strokes(self, view: View, strokes: list[Stroke]) -> None:
        contours = self.contours
        where = (
            Slice(np.zeros(2), (0, 1))
            if view.axes is None
            else Slice(view.result.ranges.mode, view.axes, view.result.fitted.recipe)
        )
        curves = {stroke.boundary for stroke in strokes if isinstance(stroke.boundary, Expansion)}
        moved = contours.where is None or contours.where.axes != where.axes
        self._wanted, contours.where = strokes, where
        if curves and (moved or not curves <= set(contours.fields)):
            # While the front is dragged, the last curve stays until the next is ready.
            if moved or not view.brief:
                contours.strokes, contours.fields = [], {}
            self.fetch_fields()
        else:
            contours.strokes = strokes
        self.scene().update()

    def fetch_fields(self) -> None:
        self._regrid.stop()
        where, strokes, window = self.contours.where, self._wanted, self.box.viewRange()
        curves = {stroke.boundary for stroke in strokes if isinstance(stroke.boundary, Expansion)}
        if not curves or where is None:
            return

        def done(fields: Fields) -> None:
            if self._wanted is strokes:
                self.contours.fields, self.contours.strokes = fields, strokes
                self.scene().update()

        self._offload(
            lambda monitor: {curve: field_of(curve, where, window, monitor) for curve in curves}, done
        )
