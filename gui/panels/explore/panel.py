"""The Explore tab: the table as it is, before any training. It never edits."""

from PySide6.QtWidgets import QStackedWidget

from engine.analysis.explore.survey import Survey, survey_table
from gui.panels.explore.pages import FeaturesPage, OutliersPage, OverviewPage, Page, SpectraPage
from gui.state.document import EVERYTHING, Document
from gui.widgets.controls import button, choice, column, offer, row, segments
from gui.widgets.panel import ResultPanel

_VIEWS = {
    "Overview": (OverviewPage, "All features at once: the principal components, with error bars."),
    "Features": (FeaturesPage, "One feature at a time, with its share blank or below the limit."),
    "Spectra": (SpectraPage, "The spectra laid over each other."),
    "Outliers": (OutliersPage, "Samples that lie far from the rest of their class."),
}


class ExplorePanel(ResultPanel):
    WATCHES = frozenset({"table"})

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._survey: Survey | None = None
        self._wanted = "Overview"
        self._views: dict[str, Page] = {title: kind(self) for title, (kind, _) in _VIEWS.items()}
        self._buttons = segments({title: tip for title, (_, tip) in _VIEWS.items()}, self._choose)
        self._stack = QStackedWidget()
        for page in self._views.values():
            self._stack.addWidget(page)
        tip = "Colour the samples by their class, or by a batch or another label."
        self._colouring = choice("Colour by", tip, {}, lambda _: self._draw(), 12)
        save = button("Save figure…", "Save this plot as PNG, SVG or PDF.", self._save)
        controls = row(*self._buttons.values(), None, self._colouring, save)
        self.set_content(column(controls, self._stack, grow=self._stack))

    def refresh(self, changed: set[str]) -> None:
        table = self.document.table
        if EVERYTHING in changed:
            self._survey, self._wanted = None, "Overview"
            self._colouring.clear()
        if self._survey is None:
            self.show_waiting("Looking at the data…")
        self.document.runner.start("explore", lambda monitor: survey_table(table, monitor), self._show)

    def _show(self, survey: Survey | None) -> None:
        self._survey = survey
        if survey is None:
            self.show_waiting("Add samples to the table, and they are drawn here.")
            return
        titles = {each.title: f"Colour: {each.title}" for each in survey.groupings}
        offer(self._colouring, titles, self._colouring.currentData())
        self._colouring.setVisible(len(titles) > 1)
        self.show_content()
        self._draw()

    def _choose(self, title: str) -> None:
        self._wanted = title
        self._draw()

    def _draw(self) -> None:
        survey = self._survey
        if survey is None:
            return
        usable = [title for title, page in self._views.items() if page.applies(survey)]
        for title, each in self._buttons.items():
            each.setVisible(title in usable)
        shown = self._wanted if self._wanted in usable else usable[0]
        self._buttons[shown].setChecked(True)
        self._stack.setCurrentWidget(self._views[shown])
        grouping = next(each for each in survey.groupings if each.title == self._colouring.currentData())
        self._views[shown].show_survey(survey, grouping)

    def _save(self) -> None:
        page = self._stack.currentWidget()
        assert isinstance(page, Page)
        page.plot.save_requested.emit()
