"""The decision plot: the samples, the boundary where it can be drawn truly, and why some have no verdict."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QTimer

from engine.core.monitor import SILENT, Monitor
from engine.core.prediction import Reason
from gui.plots.cloud import MOST_MARKERS
from gui.plots.contours import Areas, Lines, stroke_entry
from gui.plots.decision_marks import Look, Marks, View, has_chances, log_odds, marks_of
from gui.plots.decision_shapes import (
    Shapes,
    Stroke,
    along_one_axis,
    has_boundary,
    is_quick,
    keeps_scores,
    over_two_features,
)
from gui.plots.figure import extent
from gui.plots.legend import CROSS, FRAME, PATCH, RING, WHISKERS, Entry, class_entries
from gui.plots.samples import SamplePlot, range_to_show

Background = Callable[[Callable[[Monitor], Shapes], Callable[[Shapes], None]], None]
_CHANCE_TICKS = (0.001, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 0.999)
_REASON_SHAPES = {Reason.TOO_CLOSE: 0, Reason.TOO_UNCERTAIN: WHISKERS, Reason.UNLIKE: FRAME}


class DecisionPlot(SamplePlot):
    """`background` runs the work of a curved boundary's grid, and later hands over what it made."""

    def __init__(
        self, title: str = "Decision plot", background: Background = lambda work, done: done(work(SILENT))
    ) -> None:
        super().__init__(title)
        self._offload = background
        self.view: View | None = None
        self.marks: Marks | None = None
        self.shapes = Shapes()
        self._mapped = False
        self._areas, self._lines = Areas(), Lines()
        self._lines.setZValue(2)
        self.plot.addItem(self._areas)
        self.plot.addItem(self._lines)
        self._regrid = QTimer(self, singleShot=True, interval=120)
        self._regrid.timeout.connect(self._trace)
        self.box.sigRangeChanged.connect(lambda: self._regrid.start())

    def show_view(self, view: View) -> None:
        before, self.view = self.view, view
        self.marks = marks = marks_of(view)
        self._mapped = view.look is Look.FEATURES and has_boundary(view) and keeps_scores(view, marks)
        self._set_axes(view, marks)
        # While the front or the confidence is dragged, the last curve stays until the next is ready.
        stays = before is not None and (before.look, before.axes, before.pair) == (
            view.look,
            view.axes,
            view.pair,
        )
        stays = stays and before is not None and (view.brief or before.result.dataset is view.result.dataset)
        if view.look is not Look.FEATURES:
            self.shapes = along_one_axis(view, marks)
        elif not (self._mapped and stays):
            self.shapes = Shapes()
        self.redraw()
        self._trace()

    def _set_axes(self, view: View, marks: Marks) -> None:
        result, points, dataset = view.result, marks.points, view.result.samples.dataset
        across = range_to_show(points.x)
        self.box.invertY(view.look is not Look.FEATURES)
        self.box.setMouseEnabled(y=view.look is Look.FEATURES)
        if view.look is Look.FEATURES:
            self.drop_bands()
            self.label_axes(*(dataset.features[axis] for axis in view.axes))
            for side, axis in zip(("bottom", "left"), view.axes, strict=True):
                self.name_ticks(side, dataset.sources[axis].categories or None)
            self.frame(across, range_to_show(points.y))
            return
        bands = self.name_bands(dataset.classes, dataset.labels[marks.samples])
        self.name_ticks("bottom", None)
        if view.look is Look.SCORE and view.fit is not None:
            self.label_axes(f"Score (positive means {dataset.classes[view.fit.positive]})", "")
        elif has_chances(result):
            kind = "Chance" if result.fitted.costs is None else "Share of cost × chance"
            self.label_axes(f"{kind} of its own class, when held out (%)", "")
            ticks = [(log_odds(np.array(chance)), f"{100 * chance:g}") for chance in _CHANCE_TICKS]
            self.plot.getAxis("bottom").setTicks([ticks])
            across = extent(
                np.array(across), log_odds(np.array([0.05, max(0.95, result.decision.confidence)]))
            )
        else:
            self.label_axes("Score of its own class against the nearest other", "")
        self.frame(extent(np.array([*across, 0])), (-0.4, bands - 0.6))

    def draw(self) -> None:
        view, marks = self.view, self.marks
        if view is None or marks is None:
            return
        self.show_points(marks.points, reframe=False)
        for item in (self._areas, self._lines):
            item.shapes, item.colours = self.shapes, self.colours
        classes = class_entries(view.result.dataset.classes, marks.points.classes, self.colours)
        if view.look is Look.CLASSES:
            classes.insert(0, Entry("Leans to", caption=True))
        hints = [] if view.brief else [Entry(text) for text in self._hints(view, marks)]
        if view.look is Look.FEATURES and has_boundary(view) and not self._mapped:
            hints.insert(0, Entry("No boundary here: the model sees more than these two values."))
        self.describe([*classes, *self._mark_entries(view, marks), *self._shape_entries(view), *hints])
        self.scene().update()

    def _mark_entries(self, view: View, marks: Marks) -> list[Entry]:
        colours, entries = self.colours, []
        if marks.reasons is None:
            return []
        counts = np.bincount(marks.reasons, minlength=len(Reason))
        if len(marks.samples) > MOST_MARKERS:
            return [Entry(f"Undecided ({counts[1:].sum():,})", colours.muted, 0)] if counts[1:].any() else []
        for reason, shape in _REASON_SHAPES.items():
            if counts[reason]:
                text = reason.text.capitalize() + ("" if view.brief else f" ({counts[reason]})")
                entries.append(Entry(text, colours.muted, shape, hollow=True))
        for shape, text in ((RING, "Support vector"), (CROSS, "Suspect label")):
            if shape in marks.points.badges and marks.points.badges[shape].any():
                entries.append(Entry(text, colours.text, shape))
        return entries

    def _shape_entries(self, view: View) -> list[Entry]:
        drawn = [stroke for stroke in reversed(Stroke) if self.shapes.strokes.get(stroke)]
        if view.brief and view.trial is None:
            return [stroke_entry(stroke, self.colours) for stroke in drawn if stroke is Stroke.THRESHOLD]
        entries = [stroke_entry(stroke, self.colours) for stroke in drawn]
        if view.trial is not None and entries:
            entries[0] = replace(entries[0], text="Best so far")
        if self.shapes.band:
            entries.append(
                Entry(f"Under {100 * view.result.decision.confidence:g}% sure", self.colours.muted, PATCH)
            )
        return entries

    def _hints(self, view: View, marks: Marks) -> list[str]:
        points, hints = marks.points, []
        if points.readings is not None:
            hints.append("One mark for each specimen.")
        if len(marks.samples) > MOST_MARKERS:
            return [*hints, "Zoom in for detail."]
        if points.triangles and not points.x.is_crisp:
            hints.append("Triangles span each score's uncertainty.")
        if points.cut is not None and not points.x.is_crisp:
            hints.append("A shaded box must keep to one side.")
        if points.sizes is not None:
            hints.append("Size shows membership.")
        if view.look is Look.SCORE and marks.reasons is not None and self.shapes.band:
            edges, scores = self.shapes.band[0][:, 0], points.x.mode
            if (
                (marks.reasons == Reason.TOO_CLOSE) & ((scores < edges.min()) | (scores > edges.max()))
            ).any():
                third = ", or near a third class" if len(view.result.pairs) > 1 else ""
                hints.append(f"Hollow outside the band: unsure in cross-validation{third}.")
        return hints

    def _trace(self) -> None:
        self._regrid.stop()
        view, window = self.view, self.box.viewRange()
        if view is None or not self._mapped:
            return

        def done(shapes: Shapes) -> None:
            if self.view is view:
                self.shapes = shapes
                self.redraw()

        if is_quick(view):
            done(over_two_features(view, window))
        else:
            self._offload(lambda monitor: over_two_features(view, window, monitor), done)
