"""`penumbra --self-test`: the installed app, checked from the window to the files that it writes."""

import os
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from engine.analysis.sheets.rows import membership_sheet
from engine.analysis.validation import Protocol, compare
from engine.cli import terminal
from engine.core.results import Result
from engine.examples import EXAMPLES
from engine.files.export import write_sheet
from engine.files.reading.tables import read_table
from gui.manual import Manual
from gui.plots.decision import DecisionPlot
from gui.plots.saving import figure_bytes
from gui.report import write_report
from gui.state import fitting
from gui.window import Window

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
    document, deadline = window.document, time.monotonic() + 120
    QApplication.processEvents()
    while not document.runner.idle:
        QApplication.processEvents()
        if time.monotonic() > deadline:
            raise TimeoutError("a job did not finish")
        time.sleep(0.005)
    if document.project.result is None or (document.message and document.message.kind == "failure"):
        raise RuntimeError(document.message.text if document.message else "there is no result")
    return document.project.result


def _checks(window: Window, folder: Path) -> Iterator[tuple[str, bool]]:
    document = window.document
    for example in EXAMPLES[::-1]:
        window.opener.example(example)
        result = _settled(window)
        yield f"{example.title}: {document.model.title} trains", result.classifier is not None
        if example.tab == "Pareto":
            yield (
                "the Pareto front is within 0.1%",
                document.project.front is not None and document.project.front.gap < 0.0011,
            )
    for objective, alpha, value in _PAPER_VALUES:
        document.set_settings({"objective": objective, "alpha": alpha})
        fitting.run(document)
        result = _settled(window)
        yield (
            f"{objective} at alpha {alpha} gives {value}",
            abs((result.pairs[0].objective or 0) - value) < 1e-5,
        )
    for name in ("memberships.csv", "memberships.xlsx"):
        write_sheet(folder / name, membership_sheet(result, 0))
        yield f"{name} is written and read back", len(read_table(folder / name).table) == 24
    plot = next(each for each in window.findChildren(DecisionPlot) if each.isVisible())
    image = QImage.fromData(figure_bytes(plot, ".png"))
    inks = {image.pixel(x, y) for x in range(0, image.width(), 7) for y in range(0, image.height(), 7)}
    yield "a figure is exported", len(inks) > 20 and b"<path" in figure_bytes(plot, ".svg")
    write_report(document, folder / "report.pdf")
    window.opener.storage.save(folder / "test.penumbra")
    _settled(window)
    yield "the report is written", (folder / "report.pdf").stat().st_size > 10_000
    window.opener.open(folder / "test.penumbra")
    yield "the project is saved and opened", _settled(window).pairs[0].objective == result.pairs[0].objective
    evaluation = compare(result.dataset, [result.request], Protocol(tuned=True))[0]
    yield "tuning and cross-validation run", evaluation.metrics["accuracy"][0] > 0.9
    yield "the manual opens", "Tutorial" in Manual(window).pages.toPlainText()
