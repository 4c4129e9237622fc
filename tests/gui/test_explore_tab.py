"""The Explore tab, and saving a figure at a chosen size."""

import re

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from engine.core.project import Project
from gui import theme
from gui.plots.figure import Figure
from gui.plots.saving import Layout, figure_bytes, figure_image
from gui.widgets.figure_dialog import FigureDialog
from tests.engine.test_explore import correlated, table_of


def explore(user, values, **options):
    user.document.open(Project(table_of(values, **options)))
    user.tab("Explore")
    return user.document.table


def test_explore_works_untrained_with_blanks_and_shares_its_selection(user):
    values = correlated(60, 14)
    values[3, 2], values[17, 5] = np.nan, 80
    table = explore(user, values, names=tuple(str(900 + 2 * j) for j in range(14)))
    points = user.find("Principal components").cloud.points
    edge = int(points.x.mode.argmax())
    user.click_plot("Principal components", points.x.mode[edge], points.y.mode[edge])
    assert user.find("Data table").rows.marked.nonzero()[0].tolist() == [edge]
    user.click("Spectra")
    user.click_plot("Spectra", 910, 80)
    assert user.document.selection.tolist() == [17]
    user.click("Outliers")
    assert user.find("Outliers").sheet["row"].tolist() == [18]
    assert user.find("Distance from the class").cloud.selected.tolist() == [17]
    assert (user.document.table, user.result, user.document.modified) == (table, None, False)


def test_each_class_is_drawn_beside_its_own_name(user):
    explore(user, correlated(40, 3))
    user.click("Features")
    user.click_cell("Features", 2, 0)
    plot = user.find("Feature by class")
    points, image = plot.cloud.points, plot.viewport().grab().toImage()
    assert plot.plot.getAxis("bottom").labelText == user.find("Features").sheet["feature"][2]
    for code in (0, 1):
        row = np.flatnonzero(points.classes == code)[points.x.mode[points.classes == code].argmax()]
        assert round(points.y.mode[row]) == code
        at = user.pixel(plot, points.x.mode[row], points.y.mode[row])
        assert image.pixelColor(at).name() == plot.colours.of_class(code)


def test_a_drag_with_shift_selects_a_box(user):
    explore(user, correlated(50, 3))
    plot = user.find("Principal components")
    (left, right), (bottom, top) = plot.box.viewRange()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gui.plots.samples._held", lambda key: key == Qt.KeyboardModifier.ShiftModifier)
        user.drag("Principal components", (0, 0.99 * top), (0.99 * right, 0.99 * bottom))
    assert user.document.selection.tolist() == np.flatnonzero(plot.cloud.points.x.mode > 0).tolist()
    assert plot.box.viewRange()[0] == [left, right]


def test_run_leads_on_from_explore(user):
    explore(user, correlated(30, 2))
    user.click("Run")
    assert user.all("Decision plot")


def test_a_figure_is_saved_at_the_size_asked_for_on_white_and_without_hints(paper):
    paper.menu("View > Colours > Dark")
    paper.tab("Plot")
    figure, saved = paper.find("Samples", Figure), []
    before = figure.viewport().grab().toImage()
    FigureDialog(paper.window, figure, saved.append).open()
    for name, text in (("Width", "127"), ("Height", "76"), ("Resolution", "200")):
        paper.find(name).selectAll()
        QTest.keyClicks(paper.find(name), text)
    paper.click("Save…")
    image = QImage.fromData(figure_bytes(figure, ".png", saved[0]))
    assert (image.width(), image.height(), round(image.dotsPerMeterX() * 0.0254)) == (1000, 598, 200)
    assert image.pixelColor(1, 1).name() == theme.LIGHT.base
    drawing = figure_bytes(figure, ".svg", saved[0]).decode()
    assert "sepal width" in drawing
    assert "Drag" not in drawing
    paper.window.activateWindow()
    paper.pump()
    assert figure.colours is theme.DARK
    assert figure.viewport().grab().toImage() == before
    paper.menu("View > Colours > Light")


def test_text_size_is_in_points_and_many_samples_stay_shapes(user):
    explore(user, correlated(3000, 3))
    figure = user.find("Principal components")
    assert b"/Subtype /Image" not in figure_bytes(figure, ".pdf", Layout())
    for points in (7, 14):
        drawing = figure_bytes(figure, ".svg", Layout(font_points=points)).decode()
        group = drawing[: drawing.index("Component 1")].rpartition("<g ")[2]
        zoom, size = (float(re.search(f"{key}([\\d.]+)", group)[1]) for key in (r"matrix\(", 'font-size="'))
        assert zoom * size * 72 / figure.logicalDpiX() == pytest.approx(points, rel=0.01)
    assert figure_image(figure).size() == 2 * figure.ci.size().toSize()
