"""A decision plot tied to the document, with the choice of what it shows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from engine.core.arrays import Ints
from engine.core.prediction import Reason
from engine.core.results import Result
from engine.files.reading.cells import write_cell
from gui.plots.decision import DecisionPlot
from gui.plots.decision_marks import Look, Trial, View, has_chances, usual_view
from gui.widgets.controls import choice, label, offer, row, tick_box
from gui.widgets.panel import Panel

_LOOKS = {-1: Look.CLASSES, -2: Look.SCORE}
"""Keys in the first list that are not features."""


class DecisionView:
    """`plot`, `picker` and the tick box `details` are for the panel to lay out.

    A `brief` view is small, shows one pair only, and has its details on. `drawn` is told of each new view.
    """

    def __init__(self, panel: Panel, title: str, brief: bool = False) -> None:
        runner = panel.document.runner
        self.plot = panel.figure(DecisionPlot(title, partial(runner.start, f"grid {title}")))
        self.plot.details = self._describe
        self.drawn: Callable[[], object] = lambda: None
        self._brief = brief
        self._x = choice("Across", "What the samples are laid out by.", {}, self._picked, 12)
        self._y = choice("Up", "The feature on the upright axis.", {}, self._picked, 10)
        self._against = label("against", "quiet")
        self.picker = row(self._x, self._against, self._y)
        tip = "Show the margin, the support vectors, and what else the model has."
        self.details = tick_box("Details", tip, self._draw)
        self.details.setParent(panel)
        self.details.hide()
        self._chosen_for: tuple[str, ...] | None = None
        self._asked: View | None = None

    def show(
        self,
        result: Result,
        pair: int,
        screening: bool = False,
        trial: Trial | None = None,
        suspects: Ints | None = None,
    ) -> None:
        """With `screening`, the model's threshold is drawn if it has one."""
        rule, level = result.pairs[pair].rule, result.decision.screening
        threshold = rule.threshold(level) if screening and rule and level else None
        self._asked = View(
            result, pair, Look.SCORE, threshold, suspects=suspects, trial=trial, brief=self._brief
        )
        self._draw()

    def _draw(self) -> None:
        view = self._asked
        if view is None:
            return
        result = view.result
        self._fill_lists(view)
        across, up = self._x.currentData(), self._y.currentData()
        look = _LOOKS.get(across, Look.FEATURES)
        whole = look is not Look.SCORE and len(result.pairs) > 1 and not self._brief
        for each in (self._against, self._y):
            each.setVisible(look is Look.FEATURES)
        self.details.setVisible(not (self._brief or whole or look is Look.CLASSES))
        details = self._brief or (self.details.isChecked() and not self.details.isHidden())
        pair = None if whole else view.pair
        self.plot.show_view(replace(view, pair=pair, look=look, axes=(max(across, 0), up), details=details))
        self.drawn()

    def _fill_lists(self, view: View) -> None:
        result, names, looks = view.result, dict(enumerate(view.result.dataset.features)), {}
        several = len(result.pairs) > 1
        if not self._brief and result.sample_prediction is not None and (several or has_chances(result)):
            looks[Look.CLASSES] = "All classes" if several else "Chance"
        if view.trial is not None or (view.fit is not None and view.fit.scores is not None):
            looks[Look.SCORE] = "Score of a pair" if several and not self._brief else "Score"
        keys = {look: key for key, look in _LOOKS.items()}
        options = {keys[look]: title for look, title in looks.items()} | names
        across, up = self._x.currentData(), self._y.currentData()
        if self._chosen_for != result.dataset.features or across not in options:
            usual = usual_view(result, view.pair if self._brief else None)
            look = Look.SCORE if view.trial is not None and len(names) != 2 else usual.look
            across, up = keys.get(look, usual.axes[0]), usual.axes[1]
        offer(self._x, options, across)
        offer(self._y, names, up)

    def _picked(self, _key: int) -> None:
        if self._asked is None:
            return
        self._chosen_for = self._asked.result.dataset.features
        if self._x.currentData() == self._y.currentData():
            self._y.setCurrentIndex((self._y.currentIndex() + 1) % self._y.count())
        self._draw()

    def _describe(self, mark: int) -> str:
        view, marks = self.plot.view, self.plot.marks
        if view is None or marks is None:
            return ""
        result, sample = view.result, view.result.samples.dataset.take(marks.samples[[mark]])
        lines = {"row": str(sample.numbers[0]), "ID": "" if sample.ids is None else sample.ids[0]}
        if sample.labels[0] >= 0:
            lines["class"] = sample.classes[sample.labels[0]]
        if marks.reasons is not None and result.sample_prediction is not None:
            prediction, reason = (
                result.sample_prediction.take(marks.samples[[mark]]),
                Reason(marks.reasons[mark]),
            )
            lines["verdict" if reason is Reason.NONE else "leans to"] = sample.classes[prediction.lean[0]]
            lines["undecided"] = reason.text
            lines["chance"] = f"{prediction.chance[0]:.1%}" if has_chances(result) else ""
            lines["belief"] = "" if sample.cells.is_crisp else f"{prediction.belief[0]:.3g}"
        x, y = marks.points.x[[mark]], marks.points.y[[mark]]
        places = [("score", x)] if view.look is Look.SCORE else []
        if view.look is Look.FEATURES:
            places = [(sample.features[axis], cell) for axis, cell in zip(view.axes, (x, y), strict=True)]
        written = [(name, write_cell(cell.low[0], cell.mode[0], cell.high[0], 5)) for name, cell in places]
        return "\n".join(f"{name}: {text}" for name, text in [*lines.items(), *written] if text)
