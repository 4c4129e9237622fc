"""A decision plot tied to the document, with the choice of what it shows."""

from functools import partial

from engine.analysis.sheets.rows import membership_sheet
from engine.core.boundaries import Plane
from engine.core.columns import cell_text
from engine.core.results import Result
from engine.files.reading.cells import write_cell
from gui.plots.decision import DecisionPlot, View, usual_axes
from gui.widgets.controls import choice, label, offer, row
from gui.widgets.panel import Panel

_NORMAL = -1


class DecisionView:
    """`plot` and `picker` are for the panel to lay out. The picker is hidden when it has no choice."""

    def __init__(self, panel: Panel, title: str, brief: bool = False) -> None:
        runner = panel.document.runner
        self.plot = panel.figure(DecisionPlot(title, partial(runner.start, f"grid {title}")))
        self.plot.details = self._details
        self._brief = brief
        self._features: tuple[str, ...] = ()
        self._x = choice(
            "Across", "A feature, or the score: the view along the boundary's normal.", {}, self._picked, 12
        )
        self._y = choice("Up", "The feature on the upright axis.", {}, self._picked, 12)
        self._against = label("against", "quiet")
        self.picker = row(self._x, self._against, self._y)
        self._chosen = False
        self._last: tuple[Result, int, bool, Plane | None] | None = None

    def show(self, result: Result, pair: int, screening: bool = False, trial: Plane | None = None) -> None:
        self._last = (result, pair, screening, trial)
        features, fit = result.dataset.features, result.pairs[pair]
        self._chosen &= features == self._features
        self._features = features
        x, y = (
            (self._x.currentData(), self._y.currentData())
            if self._chosen
            else usual_axes(result, pair) or (_NORMAL, 1)
        )
        names = dict(enumerate(features))
        offer(
            self._x, names if trial or fit.scores is None else {_NORMAL: "Score (all features)", **names}, x
        )
        offer(self._y, names, y)
        axes = None if self._x.currentData() == _NORMAL else (self._x.currentData(), self._y.currentData())
        self._y.setVisible(axes is not None)
        self._against.setVisible(axes is not None)
        rule = result.decision.screening
        threshold = fit.rule.threshold(rule) if screening and rule and fit.rule else None
        self.plot.show_view(View(result, pair, axes, threshold, trial, self._brief))

    def _picked(self, _feature: int) -> None:
        self._chosen = True
        if self._x.currentData() == self._y.currentData() and len(self._features) > 1:
            self._y.setCurrentIndex((self._y.currentIndex() + 1) % len(self._features))
        if self._last:
            self.show(*self._last)

    def _details(self, place: int) -> str:
        view = self.plot.view
        if view is None:
            return ""
        result = view.result
        sheet, cells = membership_sheet(result, view.pair), result.cells[result.pairs[view.pair].rows[place]]
        lines = [(column.name, cell_text(column.values[place])) for column in sheet.columns]
        lines += [
            (self._features[axis], write_cell(cells.low[axis], cells.mode[axis], cells.high[axis], 6))
            for axis in view.axes or ()
        ]
        return "\n".join(f"{name}: {text}" for name, text in lines if text)
