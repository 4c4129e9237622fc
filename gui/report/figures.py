"""The report's figures, as vector drawings."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from engine.analysis.compromise import best_compromise, pin_of
from engine.core.monitor import Monitor
from engine.core.report import Picture
from engine.core.results import Result
from engine.core.spectra import spectral_positions
from engine.report.subject import Subject, Topic
from gui import theme
from gui.plots.decision import Background, DecisionPlot
from gui.plots.decision_marks import View, usual_view
from gui.plots.evaluation import DecidedPlot, RocPlot
from gui.plots.figure import Figure
from gui.plots.front import FrontPlot
from gui.plots.importance import ImportancePlot
from gui.plots.saving import Layout, figure_bytes
from gui.plots.swarm import FitnessPlot
from gui.plots.tuning import TuningPlot
from gui.state.runner import Runner

_LAYOUT = Layout(width_mm=178, height_mm=82, font_points=8)
_MM_FOR_A_CLASS, _TALLEST_MM = 6, 230
F = TypeVar("F", bound=Figure)
_NOT_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")  # a name may hold one, and Qt writes it as it is


class _Planned(NamedTuple):
    """Without a `caption`, the figure's title is its caption."""

    topic: Topic
    figure: Figure
    caption: str = ""
    layout: Layout = _LAYOUT


class Drawing:
    """Each step has a turn of the event loop to itself, and a curve's grid is worked out on a worker.

    `done` gets the subject with its pictures.
    """

    def __init__(self, runner: Runner, job: str, subject: Subject, done: Callable[[Subject], object]) -> None:
        self._runner, self._job, self._subject, self._done = runner, job, subject, done
        self._pictures: dict[Topic, list[Picture]] = {}
        self._grid: tuple[Callable[[Monitor], Any], Callable[[Any], None]] | None = None
        self._planned = _figures(subject, self._defer)

    def next(self) -> None:
        self._grid = None
        planned = next(self._planned, None)
        if planned is None:
            self._done(replace(self._subject, pictures=self._pictures))
            return
        work, take = self._grid or (lambda _: None, lambda _: None)

        def save(grid: object) -> None:
            take(grid)
            caption = planned.caption or planned.figure.title
            drawing = _NOT_XML.sub(b" ", figure_bytes(planned.figure, ".svg", planned.layout))
            planned.figure.close()
            planned.figure.deleteLater()
            self._pictures.setdefault(planned.topic, []).append(Picture(caption, drawing))
            self._later(lambda _: None, lambda _: self.next())

        self._later(work, save)

    def _defer(self, work: Callable[[Monitor], Any], take: Callable[[Any], None]) -> None:
        self._grid = work, take

    def _later(self, work: Callable[[Monitor], object], then: Callable[[object], None]) -> None:
        self._runner.start(self._job, work, then, label="Exporting", lasting=True)


def _figures(subject: Subject, background: Background) -> Iterator[_Planned]:
    """Each is made only when it is asked for."""
    result, project = subject.result, subject.project
    decision = _light(DecisionPlot(background=background))
    decision.show_view(_samples_view(result))
    height = float(np.clip(_MM_FOR_A_CLASS * len(result.dataset.classes), _LAYOUT.height_mm, _TALLEST_MM))
    yield _Planned(Topic.SAMPLES, decision, "The training samples", replace(_LAYOUT, height_mm=height))

    ranking, features = _light(ImportancePlot()), result.dataset.features
    positions = spectral_positions(features)
    ranking.show_importance(
        features, subject.importance, None, positions if np.isfinite(positions).all() else None
    )
    yield _Planned(Topic.IMPORTANCE, ranking)

    for kind in (RocPlot, DecidedPlot) if project.evaluations else ():
        plot = _light(kind())
        plot.show_evaluations(project.evaluations, subject.evaluation_rule)
        yield _Planned(Topic.EVALUATION, plot)
    if project.tuning:
        heat = _light(TuningPlot())
        heat.show_tuning(project.tuning)
        yield _Planned(Topic.EVALUATION, heat)
    if search := result.pairs[0].search:
        fitness = _light(FitnessPlot())
        fitness.show_runs([search], len(search.best) - 1)
        yield _Planned(Topic.METHOD, fitness, f"The swarm's search: {result.pair_name(0)}")
    if project.front:
        front = _light(FrontPlot())
        front.current = pin_of(result, project.front.pair, project.front)
        best, _ = best_compromise(project.shortlist, project.reversed_rule)
        front.show_front(project.front, project.shortlist, best)
        yield _Planned(Topic.FRONT, front)


def _light(figure: F) -> F:
    figure.fixed_colours = theme.LIGHT
    return figure


def _samples_view(result: Result) -> View:
    view, screening = usual_view(result), result.decision.screening
    if screening and view.fit and view.fit.rule:
        return replace(view, threshold=view.fit.rule.threshold(screening))
    return view
