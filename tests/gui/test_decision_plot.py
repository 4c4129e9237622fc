"""What the decision plot draws is true of the samples in it."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainterPath, QPolygonF
from PySide6.QtTest import QTest

from engine.core.dataset import Dataset
from engine.core.prediction import Reason
from engine.core.project import Project
from engine.core.results import Request
from engine.core.table import Role, TextColumn, clean_table
from engine.core.triangles import Triangles
from engine.models.training import train
from gui.plots.decision import DecisionPlot
from gui.plots.decision_marks import Look, usual_view
from gui.plots.decision_shapes import Stroke
from gui.plots.legend import FRAME, WHISKERS
from gui.plots.swarm import trial_at


def blobs(classes=2, features=2, rows=150, apart=2.5):
    labels = np.arange(rows) % classes
    values = np.random.default_rng(0).normal(size=(rows, features))
    values[:, 0] += apart * (labels % 2)
    values[:, -1] += apart * (labels // 2)
    return values, labels


def fitted(values, labels, costs=None, errors=0, **settings):
    cells = Triangles(values - errors, values, values + errors) if np.any(errors) else Triangles.crisp(values)
    dataset = Dataset.of(cells, labels, tuple("abcd"[: labels.max() + 1]))
    return train(dataset, Request("uncertain", {"alpha": 0, **settings}, costs=costs or {}))


@pytest.fixture
def draw(app):
    plot = DecisionPlot()
    plot.resize(600, 400)

    def shown(view):
        plot.show_view(view)
        return plot

    yield shown
    plot.close()
    plot.deleteLater()


def inside(outlines, x, y):
    path = QPainterPath()
    for outline in outlines:
        path.addPolygon(QPolygonF([QPointF(*point) for point in outline.clip(-1e4, 1e4)]))
        path.closeSubpath()
    return np.array([path.contains(QPointF(*point)) for point in zip(x, y, strict=True)])


@pytest.mark.parametrize(
    ("classes", "costs", "settings"),
    [
        (2, None, {}),
        (2, {"b": 30}, {}),
        (2, None, {"kernel": "rbf"}),
        (2, None, {"transform": "log"}),
        (3, None, {}),
        (4, {"c": 30}, {"kernel": "rbf"}),
    ],
)
def test_each_sample_lies_on_its_leans_side_and_the_band_is_where_nothing_is_decided(
    draw, classes, costs, settings
):
    values, labels = blobs(classes)
    values = np.exp(values / 2)
    values[:6, 0] = np.nan
    result = fitted(values, labels, costs, **settings)
    plot = draw(usual_view(result))
    x, y = plot.cloud.points.x.mode, plot.cloud.points.y.mode
    for code, outlines in plot.shapes.sides.items():
        assert np.count_nonzero(inside(outlines, x, y) != (result.prediction.lean == code)) <= 1
    exact = result.fitted.predict(Triangles.crisp(np.column_stack([x, y])))
    unsure = exact.sureness < 0.9
    assert 0 < unsure.sum() < len(x)
    assert np.count_nonzero(inside(plot.shapes.band, x, y) != unsure) <= 2
    assert set(plot.shapes.strokes) == {Stroke.BOUNDARY}


def test_two_features_of_many_get_no_boundary_and_the_score_keeps_every_side(draw):
    result = fitted(*blobs(features=5), {"b": 10})
    view = usual_view(result)
    assert not draw(replace(view, look=Look.FEATURES)).shapes.strokes
    plot = draw(replace(view, details=True))
    x, y = plot.cloud.points.x.mode, plot.cloud.points.y.mode
    assert (inside(plot.shapes.sides[1], x, y) == (result.prediction.lean == 1)).all()
    assert (
        inside(plot.shapes.band, x, y) == (result.fitted.predict(result.dataset.cells).sureness < 0.9)
    ).all()
    margins = [line[0, 0] for line in plot.shapes.strokes[Stroke.MARGIN]]
    assert all(np.isclose(x, margin, atol=1e-3).any() for margin in margins)


def test_a_model_that_reads_the_error_bars_gets_no_boundary_in_two_features(draw):
    values, labels = blobs()
    errors = np.random.default_rng(1).uniform(0.1, 0.3, values.shape) * (1 + labels[:, None])
    assert draw(usual_view(fitted(values, labels, errors=errors))).shapes.strokes
    view = usual_view(fitted(values, labels, errors=errors, spread="on"))
    assert view.look is Look.SCORE
    assert not draw(replace(view, look=Look.FEATURES)).shapes.strokes


@pytest.mark.parametrize("confidence", [0.9, 0])
def test_all_classes_at_once_and_why_some_are_undecided(draw, confidence):
    values, labels = blobs(4, 5, apart=4)
    errors = np.full(values.shape, 0.1)
    errors[1], values[2, 2], labels[2] = 9, 30, -1
    result = fitted(values, labels, errors=errors, confidence=confidence)
    plot = draw(usual_view(result))
    points, reasons = plot.cloud.points, result.prediction.reasons(result.decision)
    assert (points.y.mode.round() == np.where(labels < 0, 4, labels)).all()
    assert (points.hollow == (reasons != Reason.NONE)).all()
    if confidence:
        assert points.badges[WHISKERS][1]
        assert points.badges[FRAME][2]
        assert points.hollow[inside(plot.shapes.band, points.x.mode, points.y.mode)].all()
    else:
        assert (result.prediction.lean == labels)[(points.x.mode > 0) & (labels >= 0)].all()


def test_a_specimen_is_one_mark_that_selects_and_relabels_all_its_readings(user):
    values, labels = blobs(rows=60, apart=8)
    labels[0] = 1
    specimens = np.repeat(np.arange(60), 3)
    readings = values[specimens] + np.random.default_rng(1).normal(0, 0.05, (180, 2))
    table = clean_table(Triangles.crisp(readings), ("x", "y"), labels[specimens], ("a", "b"))
    names = TextColumn("pot", specimens.astype(str).astype(object), Role.SPECIMEN)
    user.document.open(Project(replace(table, texts=(names,)), model="uncertain"))
    user.click("Run")
    points = user.find("Decision plot").cloud.points
    assert len(points.keys) == 60
    user.click_plot("Decision plot", points.x.mode[0], points.y.mode[0])
    assert user.document.selection.tolist() == [0, 1, 2]
    user.click("Relabel")
    assert user.document.table.labels[:3].tolist() == [0, 0, 0]
    assert user.document.table.suspects == dict.fromkeys(range(3), "b")


def test_the_list_of_pairs_is_whole_and_only_where_a_pair_is_shown(user):
    values, labels = blobs(3, 3)
    classes = ("Bodmerton, dried", "Soil from the trench", "Flint")
    table = clean_table(Triangles.crisp(values), ("x", "y", "z"), labels, classes)
    user.document.open(Project(table, model="uncertain"))
    user.click("Run")
    assert not user.all("Pair of classes")
    user.choose("Across", "Score of a pair")
    pairs = user.find("Pair of classes")
    assert (
        pairs.width()
        > max(pairs.fontMetrics().horizontalAdvance(pairs.itemText(each)) for each in range(3)) + 18
    )
    for tab in ("Explore", "Importance", "Classify", "Pareto", "Swarm"):
        user.tab(tab)
        assert not user.all("Pair of classes")


def test_a_click_on_the_knee_previews_it_and_its_chances_wait_for_the_release(user):
    user.click("Screening trade-off")
    plot, front = user.find("Pareto front"), user.document.project.front
    knee = (plot.widths[front.knee], front.errors[front.knee])
    user.click_plot("Pareto front", *knee)
    assert user.document.preview.settings["w2"] == pytest.approx(front.points[front.knee].w2)
    assert user.document.preview.prediction.chances is not None
    slider = user.find("Margin or errors")
    QTest.mousePress(slider, Qt.MouseButton.LeftButton, pos=slider.rect().center())
    slider.setValue(20)
    user.settle()
    assert user.document.preview.prediction.chances is None
    QTest.mouseRelease(slider, Qt.MouseButton.LeftButton, pos=slider.rect().center())
    user.wait(lambda: user.document.preview.prediction.chances is not None)
    assert user.document.preview.decision.confidence == 0.9


def test_the_swarm_example_has_far_to_go_and_its_best_plane_is_a_particles(user):
    user.click("The paper's 24 flowers")
    assert user.all("Best plane so far")
    search = user.result.pairs[0].search
    assert search.best[5] > 2 * search.best[-1]
    user.document.set_settings({"scale": "standard"})
    user.click("Run")
    trial = trial_at(user.result.pairs[0].search, 0, user.result, 0)
    assert any(np.allclose([*each.w, each.b], [*trial.best.w, trial.best.b]) for each in trial.particles)
