"""The views of the Importance tab. Each works on a worker, and only once it is looked at."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from engine.analysis.importance.pushes import Pushes, pushes_of
from engine.analysis.importance.ranking import feature_importance, ranked_sheet
from engine.analysis.importance.selection import (
    Selection,
    changes_for_fewer,
    importance_by_fold,
    keep_the_best,
)
from engine.core.arrays import Floats
from engine.core.columns import Column, Sheet
from engine.core.dataset import counted
from engine.core.errors import InputError
from engine.core.monitor import Monitor
from engine.core.results import Result
from engine.core.spectra import spectral_positions
from engine.core.table import Role, Table
from gui.plots.figure import Figure
from gui.plots.importance import ImportancePlot, PushPlot, SelectionPlot
from gui.state import fitting
from gui.state.document import Document
from gui.widgets.controls import button, column, label, retitle, row, tooltip
from gui.widgets.panel import ResultPanel

_NAMED_FEATURES = 12


class Page(ResultPanel):
    """`sheet` has the numbers behind `plot`, once they are there."""

    WATCHES = frozenset({"result"})
    plot: Figure
    sheet: Sheet | None = None
    _result: Result | None = None

    def refresh(self, _changed: set[str]) -> None:
        before, result = self._result, self.document.project.result
        self._result = result if result and result.classifier else None
        if self._result is None:
            self.stop()
        # A new confidence or cost makes a new result of the same boundaries.
        elif before is None or before.fitted.fitted_rules is not self._result.fitted.fitted_rules:
            self.sheet = None
            self.begin(self._result)

    def begin(self, result: Result) -> None:
        raise NotImplementedError

    def start(self, work: Callable[[Monitor], Any], done: Callable[[Any], None], **options: Any) -> None:
        self.document.runner.start(f"importance {self.plot.title}", work, done, **options)

    def stop(self) -> None:
        self.document.runner.cancel(f"importance {self.plot.title}")

    def finish(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.show_content()


def _positions(result: Result) -> Floats | None:
    """Where the features lie along a spectrum, if that is all that they are."""
    positions = spectral_positions(result.dataset.features)
    return positions if np.isfinite(positions).all() else None


class RankingPage(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.plot = self._plot = self.figure(ImportancePlot())
        self._note = label(kind="quiet", wrap=True)
        self.set_content(column(self.plot, self._note, grow=self.plot), margin=0)

    def begin(self, result: Result) -> None:
        def show(importance: Floats, by_fold: Floats | None = None) -> None:
            self._plot.show_importance(result.dataset.features, importance, by_fold, _positions(result))
            self.finish(ranked_sheet(result.dataset.features, importance, by_fold))

        def add_folds(importance: Floats) -> None:
            show(importance)
            self.start(
                lambda monitor: importance_by_fold(result, monitor),
                lambda by_fold: show(importance, by_fold),
                label="Checking the ranking",
                failed=self._explain,
            )

        calibration = result.fitted.calibration
        if calibration is not None and not calibration.is_informative:
            self._note.setText("This model does no better than guessing, so its ranking means nothing.")
        else:
            self._note.setText(
                "How far each feature moves the score. Features that go together all get credit."
            )
        self.show_waiting("Ranking the features…")
        self.start(lambda monitor: feature_importance(result, monitor), add_folds)

    def _explain(self, error: Exception) -> None:
        if isinstance(error, InputError):
            self._note.setText(f"There is no range over folds. {error}")
        else:
            self.document.report(error)


class SelectionPage(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._selection: Selection | None = None
        self._place = 0
        self.plot = self._plot = self.figure(SelectionPlot())
        self._plot.chose.connect(self._choose)
        self._verdict, self._names = label(wrap=True), label(kind="quiet", wrap=True)
        tip = "Leave the other features out, and run again. Quote the error shown here: a later evaluation on the same rows flatters them."
        self._keep = button("Keep these", tip, self._keep_chosen, "primary")
        words = column(self._verdict, self._names)
        self.set_content(column(self.plot, row(words, self._keep, grow=words), grow=self.plot), margin=0)

    def begin(self, result: Result) -> None:
        why = "See how few features would do, so that you can measure less."

        def offer_again(frame: object) -> None:
            if frame is None and self.sheet is None:
                self.show_empty(why, "Work it out", lambda: self.begin(result))

        def failed(error: Exception) -> None:
            nonlocal why
            why = str(error)
            if not isinstance(error, InputError):
                self.document.report(error)

        self.start(
            lambda monitor: keep_the_best(result, monitor),
            self._show,
            label="Trying fewer features",
            frame=offer_again,
            failed=failed,
        )
        self.show_waiting("Trying fewer features…")

    def _show(self, selection: Selection) -> None:
        self._selection = selection
        self._choose(selection.suggested if selection.beats_guessing else len(selection.sizes) - 1)

    @property
    def _chosen(self) -> list[str]:
        assert self._selection is not None
        assert self._result is not None
        features, size = self._result.dataset.features, self._selection.sizes[self._place]
        return [features[place] for place in self._selection.order[:size]]

    def _choose(self, place: int) -> None:
        selection, self._place = self._selection, place
        assert selection is not None
        assert self._result is not None
        sizes, errors, chosen = selection.sizes, selection.errors, self._chosen
        self._plot.show_curve(sizes, errors, selection.standard_errors, selection.guessing, place)
        fewer = place < len(sizes) - 1
        if not selection.beats_guessing:
            self._verdict.setText(
                f"No choice of features does better than guessing ({selection.guessing:.0%} wrong)."
            )
        elif fewer:
            self._verdict.setText(
                f"The best {counted(len(chosen), 'feature')}: {errors[place]:.1%} wrong. "
                f"All {sizes[-1]:,}: {errors[-1]:.1%}."
            )
        else:
            self._verdict.setText(f"With every feature: {errors[-1]:.1%} wrong.")
        more = ", …" if len(chosen) > _NAMED_FEATURES else ""
        self._names.setText(
            ", ".join(chosen[:_NAMED_FEATURES]) + more if fewer else "Click a point to choose."
        )
        self._names.setToolTip(tooltip(", ".join(chosen) if fewer else ""))
        retitle(self._keep, f"Keep these {len(chosen)}" if fewer and len(chosen) > 1 else "Keep only this")
        self._keep.setVisible(fewer and selection.beats_guessing)
        added = np.split(np.array(self._result.dataset.features, dtype=object)[selection.order], sizes[:-1])
        columns = (
            Column("features kept", sizes),
            Column("held-out error", errors),
            Column("standard error", selection.standard_errors),
            Column("adds", np.array([*map(", ".join, added[:-1]), "the rest"], dtype=object)),
        )
        self.finish(Sheet("Keep the best", columns))

    def _keep_chosen(self) -> None:
        document, result, chosen = self.document, self._result, set(self._chosen)
        assert result is not None
        assert self._selection is not None

        def keep(table: Table) -> Table:
            if not chosen <= {each.name for each in table.features}:
                raise InputError("The features have changed since this was worked out. Run again first.")
            numbers = (
                replace(each, role=Role.IGNORED)
                if each.role is Role.FEATURE and each.name not in chosen
                else each
                for each in table.numbers
            )
            return replace(table, numbers=tuple(numbers))

        # The log of edits, and so the report, keeps the one error that the choice has not flattered.
        error = self._selection.errors[self._place]
        if document.edit(
            f"Keep the best {counted(len(chosen), 'feature')} ({error:.1%} wrong held out)", keep
        ):
            if changes := changes_for_fewer(result, len(chosen)):
                document.set_settings(changes, result.request.model)
            fitting.run(document)


class SamplePage(Page):
    WATCHES = frozenset({"result", "selection"})

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.plot = self._plot = self.figure(PushPlot())
        self._note = label(wrap=True)
        self.set_content(column(self.plot, self._note, grow=self.plot), margin=0)

    def refresh(self, _changed: set[str]) -> None:
        result, self.sheet = self.document.project.result, None
        rows = np.flatnonzero(np.isin(result.dataset.keys if result else [], self.document.selection))
        if result is None or result.classifier is None or not len(rows):
            self.stop()
            self.show_waiting("Select a sample in the table, to see what pushed it which way.")
            return
        samples = result.samples
        sample = samples.dataset.take(rows[:1] if samples.of_row is None else samples.of_row[rows[:1]])
        name = f"Row {sample.numbers[0]}" + (f" ({sample.ids[0]})" if sample.ids is not None else "")
        self.start(
            lambda monitor: pushes_of(result, sample.cells, monitor),
            lambda pushes: self._show(result, name, pushes),
        )

    def _show(self, result: Result, name: str, pushes: Pushes) -> None:
        features, classes = result.dataset.features, result.dataset.classes
        pair = {code: classes[code] for code in (pushes.lean, pushes.rival)}
        self._plot.show_pushes(features, pushes.amounts, pair, _positions(result))
        self._note.setText(f"{name} leans to “{classes[pushes.lean]}” rather than “{classes[pushes.rival]}”.")
        columns = (
            Column("feature", np.array(features, dtype=object)),
            Column(f"push toward {classes[pushes.lean]}", pushes.amounts),
        )
        self.finish(Sheet("Pushes", columns).take(np.argsort(-np.abs(pushes.amounts), kind="stable")))
