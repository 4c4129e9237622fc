"""Plots of held-out performance."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, Signal

from engine.core.arrays import Floats
from engine.core.curves import Reliability, decided_curve, roc_curve
from engine.core.decision import DecisionRule
from engine.core.evaluation import Evaluation, Permutation
from gui import theme
from gui.plots.figure import DASH_DOT, DASHED, DOTTED, SOLID, DragBox, Figure, pen
from gui.plots.legend import PATCH, RING, Entry

_CLICK_PIXELS = 30
_STEPS_TO_DRAW = 1000


class _Percentages(Figure):
    """Its view never leaves 0 to 100%, but for the room that a marker on the edge needs."""

    def frame_up_to_all(self, left: float = 0.0, bottom: float = 0.0) -> None:
        """From these percentages, rounded down to a 5, up to 100."""
        left, bottom = (5 * np.floor(np.clip(each, 0, 95) / 5) for each in (left, bottom))
        across, up = 0.03 * (100 - left), 0.03 * (100 - bottom)
        self.box.setLimits(xMin=-across, xMax=100 + across, yMin=-up, yMax=100 + up)
        self.frame((left, 100), (bottom, 100))


class _Comparison(_Percentages):
    evaluations: Sequence[Evaluation] = ()
    rule = DecisionRule()

    def show_evaluations(self, evaluations: Sequence[Evaluation], rule: DecisionRule) -> None:
        self.evaluations, self.rule = evaluations, rule
        self.redraw()

    def curve(self, place: int, x: Floats, y: Floats) -> Entry:
        """From shares. The ordinary SVM comes last, in grey."""
        colour, style = self.colours.of_class(place), (SOLID, DASH_DOT, DOTTED)[place % 3]
        if place == len(self.evaluations) - 1:
            colour, style = self.colours.muted, DASHED
        self.line(100 * x, 100 * y, pen(colour, 2, style))
        return Entry(self.evaluations[place].title, colour, line=style)


class RocPlot(_Comparison):
    """`point_clicked` gives the sensitivity and the specificity, as shares, of a click near the first curve."""

    point_clicked = Signal(float, float)

    def __init__(self) -> None:
        box = DragBox()
        super().__init__("ROC curve", box)
        self.label_axes("100 − specificity (%)", "Sensitivity (%)")
        box.clicked.connect(self._click)

    def draw(self) -> None:
        self.plot.clear()
        self.line([0, 100], [0, 100], pen(self.colours.line))
        entries = [
            self.curve(place, *_corners(*roc_curve(each))) for place, each in enumerate(self.evaluations)
        ]
        if self.evaluations and len(self.evaluations[0].classes) == 2:
            entries += self._mark_boundary(self.evaluations[0])
        elif self.evaluations:
            entries.append(Entry("Mean of each class against the rest", caption=True))
        self.describe(entries)
        self.frame_up_to_all()

    def _mark_boundary(self, evaluation: Evaluation) -> list[Entry]:
        called, members = (
            evaluation.prediction.lean == evaluation.positive,
            evaluation.labels == evaluation.positive,
        )
        if members.all() or not members.any():
            return []
        self.dots(
            [100 * called[~members].mean()],
            [100 * called[members].mean()],
            self.colours.text,
            12,
            hollow=True,
        )
        return [Entry("Operating point", self.colours.text, RING)]

    def _click(self, position: QPointF, _double: bool) -> None:
        x, y = roc_curve(self.evaluations[0]) if self.evaluations else ((), ())
        if not len(x):
            return
        # Steps are long on a small table, so the curve is filled in before the distance to it is taken.
        along = np.linspace(0, 2, 2000)
        x, y = (100 * np.interp(along, np.add(x, y), each) for each in (x, y))
        distances = self.pixel_distances(x, y, position)
        if distances.min() <= _CLICK_PIXELS**2:
            self.point_clicked.emit(y[distances.argmin()] / 100, 1 - x[distances.argmin()] / 100)


def _corners(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Without points that are too close to tell apart, or inside level or upright stretches, where they
    would only break up the dashes."""
    apart = np.unique(np.round((x + y) * _STEPS_TO_DRAW), return_index=True)[1]
    x, y = x[apart], y[apart]
    kept = np.ones(len(x), dtype=bool)
    kept[1:-1] = (x[2:] != x[:-2]) & (y[2:] != y[:-2])
    return x[kept], y[kept]


class DecidedPlot(_Comparison):
    def __init__(self) -> None:
        super().__init__("Share decided against accuracy")
        self.label_axes("Samples decided (%)", "Right among those (%)")

    def draw(self) -> None:
        self.plot.clear()
        entries, lowest = [], 1.0
        for place, evaluation in enumerate(self.evaluations):
            shares, right = decided_curve(evaluation, self.rule)
            entries.append(self.curve(place, shares, right))
            # One early mistake among the first few samples must not squash the rest of the curve.
            lowest = min(lowest, right[shares >= 0.05].min(initial=1))
            decided = evaluation.prediction.decided(self.rule)
            if decided.any():
                x, y = decided.mean(), evaluation.right[decided].mean()
                self.dots([100 * x], [100 * y], entries[-1].colour, 10, hollow=True)
                lowest = min(lowest, y)
        level = f"At confidence {100 * self.rule.confidence:g}%"
        if self.rule.confidence == 0:
            level = f"At belief {self.rule.verdict_alpha:g}"
        self.describe([*entries, Entry(level, self.colours.text, RING)])
        self.frame_up_to_all(bottom=100 * lowest)


class ReliabilityPlot(_Percentages):
    def __init__(self) -> None:
        super().__init__("Reliability plot")
        self._shown: tuple[Evaluation, Reliability] | None = None
        self.label_axes("Chance that was given (%)", "Right (%)")

    def show_reliability(self, evaluation: Evaluation, bands: Reliability | None) -> None:
        self._shown = None if bands is None else (evaluation, bands)
        self.redraw()

    def draw(self) -> None:
        self.plot.clear()
        if self._shown is None:
            return
        (evaluation, bands), colour = self._shown, self.colours.of_class(0)
        self.line([0, 100], [0, 100], pen(self.colours.muted, 1, DASHED))
        ends = 100 * np.column_stack([bands.low, bands.high]).ravel()
        self.line(100 * np.repeat(bands.chance, 2), ends, pen(colour, 1.5), connect="pairs")
        self.dots(100 * bands.chance, 100 * bands.right, colour, 9)
        caption = "Bars are 95% intervals" + (
            ", with the classes weighted equally" if evaluation.balanced else ""
        )
        self.describe(
            [
                Entry(evaluation.title, colour, 0),
                Entry("As promised", self.colours.muted, line=DASHED),
                Entry(caption, caption=True),
            ]
        )
        left = min(100 * bands.chance.min(), 50)
        self.frame_up_to_all(left, min(left, ends.min()))


class ShuffledPlot(Figure):
    def __init__(self) -> None:
        super().__init__("Permutation test")
        self._test: Permutation | None = None
        self.label_axes("Balanced accuracy (%)", "Shuffles")
        self.box.setLimits(xMin=-2, xMax=102, yMin=0)

    def show_test(self, test: Permutation) -> None:
        self._test = test
        self.redraw()

    def draw(self) -> None:
        self.plot.clear()
        if self._test is None:
            return
        muted, colour = self.colours.muted, self.colours.of_class(0)
        counts, edges = np.histogram(100 * self._test.shuffled, bins=50, range=(0, 100))
        steps = np.repeat(counts, 2).astype(float)
        self.band(np.repeat(edges, 2)[1:-1], np.zeros(len(steps)), steps, theme.faded(muted, 0.35))
        self.line([100 * self._test.observed] * 2, [0, counts.max()], pen(colour, 2))
        self.describe([Entry("Shuffled classes", muted, PATCH), Entry("True classes", colour, line=SOLID)])
        self.frame((0, 100), (0, counts.max()))
