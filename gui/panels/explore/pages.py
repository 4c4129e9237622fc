"""The views of the Explore tab."""

import numpy as np
from PySide6.QtWidgets import QWidget

from engine.analysis.explore.features import below_limit
from engine.analysis.explore.survey import Grouping, Survey, feature_sheet, outlier_sheet
from engine.core.dataset import counted
from engine.core.triangles import Triangles
from gui.plots.explore import ComponentPlot, FeaturePlot, OutlierPlot, Samples
from gui.plots.samples import PickingPlot, scattered
from gui.plots.spectra import Spectra, SpectraPlot
from gui.widgets.controls import boxed, choice, column, label, offer, row, split, tick_box
from gui.widgets.panel import Panel
from gui.widgets.sheet_view import SheetView

_NAMED_LOADINGS = 2


class Page(QWidget):
    """One view of a survey. `draw` runs when the survey, the colouring or the page's own controls change."""

    plot: PickingPlot
    survey: Survey
    grouping: Grouping

    @staticmethod
    def applies(_survey: Survey) -> bool:
        return True

    def show_survey(self, survey: Survey, grouping: Grouping) -> None:
        if (vars(self).get("survey"), vars(self).get("grouping")) != (survey, grouping):
            self.survey, self.grouping = survey, grouping
            self.plot.details = survey.describe
            self.draw()

    @property
    def samples(self) -> Samples:
        return Samples(self.survey.keys, self.grouping.codes, self.grouping.names)

    def draw(self) -> None:
        raise NotImplementedError


class OverviewPage(Page):
    def __init__(self, panel: Panel) -> None:
        super().__init__()
        self.plot = self._plot = panel.figure(ComponentPlot())
        tip = "The first principal components show the most of how the samples differ."
        self._pair = choice("Components", tip, {}, lambda _: self.draw(), 17)
        self._note = label(kind="quiet", wrap=True)
        self.setLayout(column(self.plot, row(self._note, self._pair, grow=self._note), grow=self.plot))

    @staticmethod
    def applies(survey: Survey) -> bool:
        return survey.components is not None

    def draw(self) -> None:
        components = self.survey.components
        assert components is not None
        count, scores = len(components.shares), components.scores
        pairs = [(x, y) for y in range(count) for x in range(y)]
        titles = {place: f"Components {x + 1} and {y + 1}" for place, (x, y) in enumerate(pairs)}
        offer(self._pair, titles, self._pair.currentData())
        self._pair.setVisible(len(pairs) > 1)
        names = [f"Component {place + 1} ({share:.0%})" for place, share in enumerate(components.shares)]
        if pairs:
            x, y = pairs[self._pair.currentData()]
            self._plot.show_scores(self.samples, scores[:, x], scores[:, y], (names[x], names[y]))
            self._note.setText(f"Across is led by {self._leaders(x)}; up by {self._leaders(y)}.")
        else:
            heights = Triangles.crisp(scattered(scores.mode[:, 0], self.grouping.codes))
            self._plot.show_scores(self.samples, scores[:, 0], heights, (names[0], ""))
            self._note.setText("The samples differ in one direction only.")
        self._plot.plot.getAxis("left").setStyle(showValues=bool(pairs))

    def _leaders(self, component: int) -> str:
        """The features that weigh most. Neighbours in a spectrum weigh alike, so it names only its peak."""
        survey = self.survey
        assert survey.components is not None
        weights = np.abs(survey.components.loadings[:, component])
        order = np.argsort(-weights)[: 1 if len(survey.spectrum) else _NAMED_LOADINGS]
        order = order[weights[order] > weights.max() / 2]
        return " and ".join(survey.table.features[feature].name for feature in survey.varying[order])


class FeaturesPage(Page):
    def __init__(self, panel: Panel) -> None:
        super().__init__()
        self.plot = self._plot = panel.figure(FeaturePlot())
        self._table = SheetView("Features", panel.document)
        self._table.selectionModel().selectionChanged.connect(self._pick)
        self._chosen = ""
        self.setLayout(column(split({self.plot: 3, self._table: 2}, across=False)))

    def draw(self) -> None:
        order = np.argsort(-np.nan_to_num(self.grouping.explained, nan=-1), kind="stable")
        self._features = [self.survey.table.features[place] for place in order]
        self._table.show_sheet(feature_sheet(self.survey, self.grouping).take(order))
        self._draw_feature()

    def _pick(self) -> None:
        line = self._table.current_line()
        if line is not None:
            self._chosen = self._features[line].name
            self._draw_feature()

    def _draw_feature(self) -> None:
        feature = next((each for each in self._features if each.name == self._chosen), self._features[0])
        rows = self.survey.rows
        self._plot.show_feature(
            self.samples,
            feature.name,
            feature.cells[rows],
            below_limit(feature)[rows],
            feature.source.categories,
        )


class SpectraPage(Page):
    def __init__(self, panel: Panel) -> None:
        super().__init__()
        self.plot = self._plot = panel.figure(SpectraPlot())
        tip = "Take the mean spectrum off each one, so that small differences show."
        self._differences = tick_box("Differences from the mean", tip, self.draw)
        note = label("Thick lines are means.", "quiet")
        self.setLayout(column(self.plot, row(note, None, self._differences), grow=self.plot))

    @staticmethod
    def applies(survey: Survey) -> bool:
        return len(survey.spectrum) > 0

    def draw(self) -> None:
        survey, points = self.survey, self.survey.spectrum
        features, relative = survey.table.features, self._differences.isChecked()
        spectra = Spectra(
            self.samples,
            survey.rows,
            survey.positions[points],
            tuple(features[point].cells.mode for point in points),
            self.grouping.means[:, points],
            survey.means[points] if relative else np.zeros(len(points)),
        )
        self._plot.show_spectra(spectra, "Difference from the mean" if relative else "Signal")


class OutliersPage(Page):
    def __init__(self, panel: Panel) -> None:
        super().__init__()
        self.plot = self._plot = panel.figure(OutlierPlot())
        self._table, self._count = SheetView("Outliers", panel.document), label(wrap=True)
        self._list = boxed(column(self._table))
        body = split({self.plot: 3, self._list: 2}, across=False)
        self.setLayout(column(body, self._count, grow=body))

    @staticmethod
    def applies(survey: Survey) -> bool:
        return survey.outliers is not None

    def draw(self) -> None:
        survey, outliers = self.survey, self.survey.outliers
        assert outliers is not None
        self._plot.show_distances(self.samples, survey.rows + 1, outliers.distances, outliers.limit)
        sheet = outlier_sheet(survey, outliers)
        self._table.show_sheet(sheet)
        self._list.setVisible(len(sheet) > 0)
        if len(sheet):
            self._count.setText(f"{counted(len(sheet), 'sample')} to check. Unusual does not mean wrong.")
        else:
            self._count.setText("No sample is far from its class.")
