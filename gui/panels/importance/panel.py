"""The Importance tab: which measurements matter to the current model."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget

from gui.panels.importance.pages import Page, RankingPage, SamplePage, SelectionPage
from gui.state import fitting
from gui.state.document import EVERYTHING, Document
from gui.state.messages import Message
from gui.widgets import saving
from gui.widgets.controls import button, column, row, segments
from gui.widgets.panel import ResultPanel

_VIEWS = {
    "Ranking": (RankingPage, "Which measurements the model goes by."),
    "Keep the best": (SelectionPage, "How few features would do, tested on samples that had no say in them."),
    "One sample": (SamplePage, "What pushed the selected sample which way."),
}


class ImportancePanel(ResultPanel):
    WATCHES = frozenset({"result"})

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._views: dict[str, Page] = {title: kind(document) for title, (kind, _) in _VIEWS.items()}
        self._buttons = segments({title: tip for title, (_, tip) in _VIEWS.items()}, self._choose)
        self._shown = self._views["Ranking"]
        self._stack = QStackedWidget()
        for page in self._views.values():
            self._stack.addWidget(page)
        export = button("Export…", "Save the numbers behind this chart.", partial(self._save, figure=False))
        save = button("Save figure…", "Save this chart as PNG, SVG or PDF.", partial(self._save, figure=True))
        controls = row(*self._buttons.values(), None, export, save)
        self.set_content(column(controls, self._stack, grow=self._stack))

    def refresh(self, changed: set[str]) -> None:
        result = self.document.project.result
        if EVERYTHING in changed:
            self._buttons["Ranking"].click()
        if result is None or result.classifier is None:
            why = "Run a model to see which measurements matter."
            self.show_empty(why, "Run the model", partial(fitting.run, self.document))
        else:
            self.show_content()

    def _choose(self, title: str) -> None:
        self._shown = self._views[title]
        self._stack.setCurrentWidget(self._shown)

    def _save(self, figure: bool) -> None:
        page = self._shown
        if page.sheet is None:
            self.document.say(Message("nothing_to_save", "There is no chart to save yet."))
        elif figure:
            page.plot.save_requested.emit()
        else:
            saving.save_shown(self, self.document, page.sheet)
