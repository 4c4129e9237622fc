"""`penumbra --self-test`: the installed app, checked from the window to the files that it writes."""

import os
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from engine.analysis.sheets.rows import membership_sheet
from engine.analysis.validation import Protocol, compare
from engine.cli import terminal
from engine.core.results import Result
from engine.core.table import clean_table
from engine.core.triangles import Triangles
from engine.examples import EXAMPLES, Example
from engine.files.export import write_sheet
from engine.files.model_file import load_model, save_model
from engine.files.reading.tables import read_table
from engine.models.automatic import AUTOMATIC
from gui.manual import Manual
from gui.plots.decision import DecisionPlot
from gui.plots.saving import figure_bytes
from gui.report import write_report
from gui.state import fitting
from gui.window import Window

Check = tuple[str, bool]
_PAPER_VALUES = (("soft", 0.8, -1.193809), ("hard", 0.3, 0.407883), ("robust", 0.3, 5.552784))


def self_test(prepare: Callable[[], None]) -> int:
    """Everything, the preferences too, goes into a temporary folder."""
    errors: list[BaseException] = []
    sys.excepthook = lambda _kind, error, _trace: errors.append(error)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PENUMBRA_HOME"] = folder
        prepare()
        window = Window()
        window.document.runner.failed.connect(errors.append)
        window.show()
        try:
            for name, passed in _checks(window, Path(folder)):
                terminal.show([f"{'ok    ' if passed else 'FAILED'} {name}"])
                if not passed:
                    errors.append(AssertionError(name))
        except Exception as error:
            errors.append(error)
        window.document.modified = False
        window.close()
    for each in errors:
        traceback.print_exception(each)
    terminal.show(["The self-test failed." if errors else "The self-test passed."])
    return int(bool(errors))


def _settled(window: Window) -> Result:
    document, deadline = window.document, time.monotonic() + 300
    QApplication.processEvents()
    while not document.runner.idle:
        QApplication.processEvents()
        if time.monotonic() > deadline:
            raise TimeoutError("a job did not finish")
        time.sleep(0.005)
    if document.project.result is None or (document.message and document.message.kind == "failure"):
        raise RuntimeError(document.message.text if document.message else "there is no result")
    return document.project.result


def _checks(window: Window, folder: Path) -> Iterator[Check]:
    yield from _examples(window)
    yield from _automatic(window, folder)
    yield from _paper_values(window)
    yield from _exports(window, folder)
    result = _settled(window)
    window.opener.storage.save(folder / "test.penumbra")
    _settled(window)
    window.opener.open(folder / "test.penumbra")
    opened = _settled(window)
    is_same = opened is not result and opened.pairs[0].objective == result.pairs[0].objective
    yield "the project is saved and opened", is_same
    evaluation = compare(result.dataset, [result.request], Protocol(tuned=True))[0]
    yield "tuning and cross-validation run", evaluation.right.mean() > 0.9
    yield "the manual opens", "Tutorial" in Manual(window).pages.toPlainText()


def _open_example(window: Window, example: Example) -> Result:
    window.document.modified = False  # or the window would ask about unsaved work
    window.opener.example(example)
    return _settled(window)


def _examples(window: Window) -> Iterator[Check]:
    document = window.document
    for example in EXAMPLES:
        result = _open_example(window, example)
        yield f"{example.title}: {document.model.title} trains", result.classifier is not None
        if document.model.has_front:
            front = document.project.front
            yield "the Pareto front is within 0.1%", front is not None and front.gap < 0.0011


def _automatic(window: Window, folder: Path) -> Iterator[Check]:
    """On two rings, which no plane can separate."""
    angles, radii = np.arange(120.0), np.resize([1.0, 3.0], 120)
    points = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    table = clean_table(Triangles.crisp(points), ("x", "y"), np.arange(120) % 2, ("inner", "outer"))
    result = _open_example(window, Example("Rings", "", lambda: table, AUTOMATIC.name, {}))
    yield "Automatic finds a curve for two rings", result.choice is not None and not result.fitted.is_linear
    save_model(folder / "model.json", result.fitted)
    outward = Triangles.crisp(np.linspace([1, 0], [3, 0], 101))
    prediction = load_model(folder / "model.json").predict(outward)
    ends, chance = [0, -1], prediction.chance
    is_right = prediction.lean[ends].tolist() == [0, 1] and chance[ends].min() > 0.9 and chance.min() < 0.7
    yield "its saved model gives a high chance on each ring, and less between them", is_right


def _paper_values(window: Window) -> Iterator[Check]:
    _open_example(window, EXAMPLES[0])
    for objective, alpha, value in _PAPER_VALUES:
        window.document.set_settings({"objective": objective, "alpha": alpha})
        fitting.run(window.document)
        found = _settled(window).pairs[0].objective
        yield f"{objective} at alpha {alpha} gives {value}", found is not None and abs(found - value) < 1e-5


def _exports(window: Window, folder: Path) -> Iterator[Check]:
    window.document.tab_wanted.emit("Decision")
    result = _settled(window)
    for name in ("memberships.csv", "memberships.xlsx"):
        write_sheet(folder / name, membership_sheet(result, 0))
        yield f"{name} is written and read back", len(read_table(folder / name).table) == len(result.dataset)
    plot = next(each for each in window.findChildren(DecisionPlot) if each.isVisible())
    image = QImage.fromData(figure_bytes(plot, ".png"))
    inks = {image.pixel(x, y) for x in range(0, image.width(), 7) for y in range(0, image.height(), 7)}
    yield "a figure is exported", len(inks) > 20 and b"<path" in figure_bytes(plot, ".svg")
    write_report(window.document, folder / "report.pdf")
    _settled(window)
    yield "the report is written", (folder / "report.pdf").stat().st_size > 10_000
