"""What is drawn: exported figures, names, themes and sizes."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QComboBox,
    QGraphicsTextItem,
    QLabel,
    QLineEdit,
    QScrollBar,
    QTabBar,
    QTableView,
    QToolButton,
)
from scipy.ndimage import gaussian_filter

from gui import theme
from gui.manual import Manual
from gui.plots.figure import Figure
from gui.plots.saving import figure_bytes
from gui.workspace import TABS
from resources import MANUAL


def blurred(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)
    return gaussian_filter(pixels[..., :3].astype(float), (2, 2, 0))


def rendered(path, size):
    if path.suffix == ".pdf":
        scale = ["-scale-to-x", str(size.width()), "-scale-to-y", str(size.height())]
        return QImage.fromData(
            subprocess.run(["pdftoppm", "-png", *scale, path], capture_output=True, check=True).stdout
        )
    if path.suffix == ".png":
        return QImage(str(path)).scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
    image = QImage(size, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        QSvgRenderer(str(path)).render(painter)
    return image


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf"])
@pytest.mark.parametrize(
    ("example", "title"),
    [
        ("The paper's 24 flowers", "Decision plot"),
        ("Find the wrong labels", "Decision plot"),
        ("Screening trade-off", "Pareto front"),
    ],
)
def test_an_exported_figure_matches_the_screen(user, tmp_path, example, title, suffix):
    if suffix == ".pdf" and not shutil.which("pdftoppm"):
        pytest.skip("pdftoppm is not installed")
    user.click(example)
    user.tab("Pareto" if title == "Pareto front" else "Decision")
    figure = user.find(title, Figure)
    figure.legend.show_hints(False)
    for _ in range(3):  # an axis finds its width by being painted
        user.pump()
        figure.viewport().grab()
    screen = blurred(figure.viewport().grab().toImage())
    path = tmp_path / f"figure{suffix}"
    path.write_bytes(figure_bytes(figure, suffix))
    exported = blurred(rendered(path, figure.ci.size().toSize()).copy(figure.viewport().rect()))
    error, shifted = (np.abs(screen - each).mean() for each in (exported, np.roll(screen, 4, axis=(0, 1))))
    assert error < 0.4 * shifted


def is_exclusive(control):
    return isinstance(control, QAbstractButton) and control.autoExclusive()


def test_users_text_is_never_markup(user, tmp_path):
    rows = "".join(
        f"=1+{number},{number % 7}.5,{number % 3}.5,{'<b>' if number % 7 > 3 else '<img src=x>&a'}\n"
        for number in range(30)
    )
    (tmp_path / "lab.csv").write_text("ID,<h1>x,<u>y,class\n" + rows)
    user.open(tmp_path / "lab.csv")
    user.click("Run")
    user.tab("Evaluate")
    user.click("Evaluate")
    for tab in TABS:
        user.tab(tab)
    marked = [label for label in user.window.findChildren(QLabel) if "<" in label.text()]
    assert marked
    assert {label.textFormat() for label in marked} == {Qt.TextFormat.PlainText}
    user.tab("Decision")
    axes = {
        item.toPlainText().strip()
        for item in user.find("Decision plot").scene().items()
        if isinstance(item, QGraphicsTextItem)
    }
    assert {"<h1>x", "<u>y"} <= axes
    assert "&lt;h1&gt;x" in user.find("Data table").model().headerData(
        2, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole
    )


@pytest.mark.parametrize("example", ["The paper's 24 flowers", "Screening trade-off"])
def test_every_tab_fits_a_small_screen_and_every_control_is_named_and_reachable(user, example):
    user.click(example)
    for tab in TABS:
        user.tab(tab)
        assert user.window.minimumSizeHint().width() <= 1366
        assert user.window.minimumSizeHint().height() <= 680
        for kind in (QAbstractButton, QComboBox, QLineEdit, QAbstractSlider, QTableView, QTabBar, Figure):
            for control in user.window.findChildren(kind):
                inner = isinstance(control, QScrollBar | QToolButton) or isinstance(
                    control.parent(), QTableView
                )
                if control.isVisible() and not inner:
                    assert control.accessibleName(), control
                    assert control.focusPolicy() & Qt.FocusPolicy.TabFocus or is_exclusive(control), (
                        control.accessibleName()
                    )
                    assert control.toolTip() or kind in (QTableView, QTabBar, Figure), (
                        control.accessibleName()
                    )


def test_the_plots_follow_the_scheme(paper):
    paper.tab("Decision")
    for name, colours in (("Dark", theme.DARK), ("Light", theme.LIGHT)):
        paper.menu(f"View > Colours > {name}")
        assert paper.find("Decision plot").viewport().grab().toImage().pixelColor(1, 1).name() == colours.base


def test_an_axis_of_small_numbers_keeps_them_through_a_change_of_scheme(paper):
    paper.tab("Swarm")
    axis = paper.find("Particles", Figure).plot.getAxis("left")
    for name in ("Dark", "Light"):
        paper.menu(f"View > Colours > {name}")
        assert (axis.autoSIPrefixScale, axis.range[1] < 1) == (1, True)


def test_the_manual_opens_and_its_links_lead_somewhere(user):
    user.menu("Help > Manual")
    manual = user.window.findChild(Manual)
    QTest.keyClick(manual.pages, Qt.Key.Key_Tab)
    QTest.keyClick(manual.pages, Qt.Key.Key_Return)
    assert manual.pages.toPlainText().startswith("Tutorial")
    for page in MANUAL.glob("*.md"):
        manual.open_page(page.name)
        text = page.read_text("utf-8")
        assert manual.pages.toPlainText().startswith(text.splitlines()[0].removeprefix("# "))
        assert all((MANUAL / target).exists() for target in re.findall(r"\]\(([^)#]+)", text)), page
