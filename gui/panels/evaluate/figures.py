"""The pages that are plots, with the operating point under the ROC curve."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QLineEdit

from engine.analysis import operating
from engine.analysis.metrics import reliability
from engine.analysis.operating import OperatingPoint
from engine.analysis.permutation import SHUFFLES
from engine.analysis.sheets.evaluations import permutation_text
from engine.core.decision import DecisionRule
from engine.core.errors import InputError
from engine.core.evaluation import Evaluation
from engine.core.results import Result
from gui.panels.evaluate.page import Page
from gui.plots.evaluation import DecidedPlot, ReliabilityPlot, RocPlot, ShuffledPlot
from gui.state import evaluating
from gui.state.document import Document
from gui.widgets.controls import boxed, button, choice, column, described, label, row

_FINDERS = {"Sensitivity": operating.point_for_sensitivity, "Specificity": operating.point_for_specificity}
_HOW = "Click the curve, or ask for a figure, to move the boundary. That sets what a missed class costs."


class RocPage(Page):
    WATCHES = frozenset({"evaluations", "costs"})

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._point: OperatingPoint | None = None
        self._plot = self.figure(RocPlot())
        self._plot.point_clicked.connect(self._click)
        tip = (
            "Sensitivity is the share of the positive class that is found, and specificity that of the other."
        )
        self._kind = choice("Figure to reach", tip, {name: name for name in _FINDERS}, lambda _: None, 10)
        self._least = described(QLineEdit("95"), "At least", "The percentage to reach in cross-validation.")
        self._least.setFixedWidth(56)
        self._least.returnPressed.connect(self._ask)
        self._equal = button(
            "Equal costs", "Put the boundary back where it was trained.", lambda: document.change(costs={})
        )
        self._said = label(kind="quiet", wrap=True)
        find = button("Set the cost", "Move the boundary just far enough to reach this.", self._ask)
        controls = row(self._kind, label("at least"), self._least, label("%"), find, None, self._equal)
        self._operating = boxed(column(controls, self._said))
        self.fill(column(self._plot, self._operating, grow=self._plot))

    def show_evaluations(self, evaluations: Sequence[Evaluation], rule: DecisionRule) -> None:
        self._plot.show_evaluations(evaluations, rule)
        self._operating.setVisible(len(evaluations[0].classes) == 2)
        self._equal.setEnabled(bool(self.document.project.costs))
        self._say(self._point)

    def _say(self, point: OperatingPoint | None) -> None:
        self._point = point if point and point.costs == self.document.project.costs else None
        self._said.setText(self._point.text if self._point else _HOW)

    def _choose(self, find: Callable[[Result], OperatingPoint]) -> None:
        evaluating.choose_point(self.document, find, self._say)

    def _click(self, sensitivity: float, specificity: float) -> None:
        if self._operating.isVisible():
            self._choose(partial(operating.point_nearest, sensitivity=sensitivity, specificity=specificity))

    def _ask(self) -> None:
        typed = self._least.text()
        try:
            percent = float(typed.replace("%", "").replace(",", "."))
        except ValueError:
            percent = 0
        if 1 < percent <= 100:  # 0.95 is far likelier to mean 95% than what it says
            self._choose(partial(_FINDERS[self._kind.currentData()], least=percent / 100))
        else:
            self.document.report(InputError(f"Give a percentage up to 100, such as 95, not “{typed}”."))


class DecidedPage(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._plot = self.figure(DecidedPlot())
        note = label("Asking for less decides more samples, and gets more of them wrong.", "quiet", True)
        self.fill(column(self._plot, note, grow=self._plot))

    def show_evaluations(self, evaluations: Sequence[Evaluation], rule: DecisionRule) -> None:
        self._plot.show_evaluations(evaluations, rule)


class ReliabilityPage(Page):
    WATCHES = frozenset({"evaluations"})

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._plot = self.figure(ReliabilityPlot())
        text = "The chances can be trusted where the bars reach the diagonal. Above it, they are too modest."
        self.fill(column(self._plot, label(text, "quiet", wrap=True), grow=self._plot))

    def show_evaluations(self, evaluations: Sequence[Evaluation], _rule: DecisionRule) -> None:
        self._plot.show_reliability(evaluations[0], reliability(evaluations[0]))


class ShuffledPage(Page):
    WATCHES = frozenset({"evaluations"})

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._plot, self._said = self.figure(ShuffledPlot()), label(wrap=True)
        tip = f"Cross-validate again with the classes shuffled, {SHUFFLES} times (a permutation test)."
        self._run = button("Shuffle the classes", tip, partial(evaluating.shuffle, document))
        layout = column(self._said, row(self._run, None), self._plot, None)
        layout.setStretchFactor(self._plot, 100)
        self.fill(layout)

    def show_evaluations(self, evaluations: Sequence[Evaluation], _rule: DecisionRule) -> None:
        test = evaluations[0].permutation
        why = "Could the result be luck? With few samples and many features, shuffled classes can score well too."
        self._said.setText(permutation_text(evaluations[0]) or why)
        self._run.setVisible(test is None)
        self._plot.setVisible(test is not None)
        if test is not None:
            self._plot.show_test(test)
