"""The support vectors of the point that is shown, and their number along the front."""

from engine.analysis.sheets.rows import support_sheet
from gui.plots.front import SupportCountPlot
from gui.state.document import Document
from gui.state.exploring import Exploration
from gui.widgets.controls import column, split
from gui.widgets.panel import Panel
from gui.widgets.sheet_view import SheetView


class SupportPage(Panel):
    WATCHES = frozenset({"result", "preview", "pair", "front", "live_front"})

    def __init__(self, document: Document, exploration: Exploration) -> None:
        super().__init__(document)
        self._exploration = exploration
        self._plot = self.figure(SupportCountPlot())
        self._plot.chose.connect(exploration.show_point)
        self._table = SheetView("Support vectors", document)
        self.setLayout(column(split({self._plot: 1, self._table: 2})))

    def refresh(self, changed: set[str]) -> None:
        document = self.document
        result, shown = document.project.result, document.shown
        if result is None or shown is None:
            return
        if changed != {"preview"}:
            classes = {code: result.dataset.classes[code] for code in result.pairs[document.pair].classes}
            self._plot.show_front(document.live_front or self._exploration.front, classes)
        if changed != {"live_front"}:
            self._plot.show_current(self._exploration.current)
            self._table.show_sheet(support_sheet(*shown))
