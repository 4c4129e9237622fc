"""Screening: the thresholds over a plot of the degrees, and the samples that they flag."""

from engine.analysis.operating import screening_rates
from engine.analysis.sheets.rows import flagged_sheet
from engine.analysis.sheets.verdicts import DEGREE_CAVEAT
from engine.core.dataset import counted
from engine.models.registry import FRONT_MODEL
from gui.plots.front import DegreePlot
from gui.state.document import Document
from gui.state.exploring import has_front
from gui.widgets import saving
from gui.widgets.controls import boxed, button, column, label, row, split
from gui.widgets.panel import Panel
from gui.widgets.setting_field import SettingField
from gui.widgets.sheet_view import SheetView


class ScreeningPage(Panel):
    WATCHES = frozenset({"result", "preview", "pair"})

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        names = ("screening", "lambda_plus", "lambda_minus")
        self._fields = [
            SettingField(document, FRONT_MODEL.name, FRONT_MODEL.parameter(name)) for name in names
        ]
        self._fields[0].setMinimumWidth(self.fontMetrics().horizontalAdvance("Clear positives") + 36)
        self._plot = self.figure(DegreePlot())
        self._table, self._count = SheetView("Flagged samples", document), label()
        self._rates = label(wrap=True)
        export = button(
            "Export flagged…",
            "Save the flagged samples.",
            lambda: saving.save_shown(self, document, self._table.sheet),
        )
        mode, plus, minus = self._fields
        body = split({self._plot: 1, boxed(column(row(self._count, None, export), self._table)): 1})
        layout = column(
            row(mode, label(plus.parameter.label), plus, label(minus.parameter.label), minus),
            body,
            self._rates,
            label(DEGREE_CAVEAT, "quiet", wrap=True),
            grow=body,
        )
        layout.setContentsMargins(0, 4, 0, 0)
        self.setLayout(layout)

    def refresh(self, _changed: set[str]) -> None:
        shown = self.document.shown
        if shown is None or not has_front(shown[0]):
            return
        result, pair = shown
        fit, settings = result.pairs[pair], result.settings
        for field in self._fields:
            field.show_value(settings[field.parameter.name])
            field.setEnabled(field.parameter.applies(settings))
        sheet = flagged_sheet(result, pair)
        self._table.show_sheet(sheet)
        self._count.setText(f"{len(sheet):,} of {counted(len(fit.rows), 'sample')} flagged")
        rates = screening_rates(result)
        self._rates.setText(f"{rates.text}, when held out." if rates else "")
        self._plot.setVisible(fit.rule is not None)
        screening = result.decision.screening
        if fit.rule and fit.scores is not None and screening:
            flagged = fit.rule.flagged(fit.scores.mode, screening)
            self._plot.show_degrees(result, pair, flagged, fit.rule.threshold(screening))
