"""What the tab's pages share."""

from collections.abc import Sequence

from PySide6.QtWidgets import QLayout

from engine.analysis.validation import evaluation_rule
from engine.core.decision import DecisionRule
from engine.core.evaluation import Evaluation
from gui.widgets.panel import Panel


class Page(Panel):
    """Shows the project's evaluations, under the confidence and the screening as they are set now."""

    WATCHES = frozenset({"evaluations", "settings"})

    def fill(self, layout: QLayout) -> None:
        layout.setContentsMargins(0, 6, 0, 0)
        self.setLayout(layout)

    def refresh(self, _changed: set[str]) -> None:
        project = self.document.project
        if project.evaluations:
            self.show_evaluations(project.evaluations, evaluation_rule(project))

    def show_evaluations(self, evaluations: Sequence[Evaluation], rule: DecisionRule) -> None:
        raise NotImplementedError
