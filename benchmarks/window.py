"""How the window responds while it works on 100,000 rows."""

import gc
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QWidget

from benchmarks.common import heading, line, ms
from benchmarks.interfaces import write_table
from gui.app import prepare
from gui.report import write_report
from gui.state import fitting
from gui.state.exploring import PREVIEW
from gui.widgets import dialogs
from gui.window import Window

_TICK = 0.002


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder, self.window = folder, Window()
        self.document = self.window.document
        self.window.show()
        self.spin(self.window.preload, least=0.8)

    def named(self, name: str) -> Any:
        return [
            each
            for each in self.window.findChildren(QWidget)
            if each.accessibleName() == name and each.isVisible()
        ][-1]

    def spin(self, act: Callable[[], object], least: float = 0.05, most: float = 600) -> np.ndarray:
        """Run the event loop until the jobs that `act` starts are done. How late was each tick of a timer?"""
        loop, timer, ticks = QEventLoop(), QTimer(timerType=Qt.TimerType.PreciseTimer), [time.perf_counter()]
        busy = ticks[0]

        def tick() -> None:
            nonlocal busy
            ticks.append(now := time.perf_counter())
            busy = busy if self.document.runner.idle else now
            if (now - busy > least and len(ticks) > 5) or now - ticks[0] > most:
                loop.quit()

        timer.timeout.connect(tick)
        timer.start(int(1000 * _TICK))
        QTimer.singleShot(0, act)
        loop.exec()
        timer.stop()
        message = self.document.message
        assert message is None or message.kind != "failure", message
        return np.diff(ticks) - _TICK

    def delay(self, name: str, act: Callable[[], object], most: float = 8) -> None:
        """Work that lasts longer than `most` seconds is stopped there, and the stop is timed."""
        late, stop = self.spin(act, most=most), np.nan
        if not self.document.runner.idle:
            start, runner = time.perf_counter(), self.document.runner
            runner.stop()
            while not runner.idle:
                QApplication.processEvents()
                time.sleep(0.001)
            stop = time.perf_counter() - start
        line(
            name,
            f"{late.sum() + _TICK * len(late):.1f}",
            ms(np.quantile(late, 0.99)),
            ms(late.max()),
            ms(stop),
        )

    def run(self, model: str, **settings: object) -> None:
        self.document.change(model=model, settings={model: settings})
        fitting.run(self.document)

    def tab(self, title: str) -> None:
        self.document.tab_wanted.emit(title)

    def export(self, button: str, name: str) -> None:
        setattr(dialogs, "ask_save", lambda *_: self.folder / name)  # noqa: B010
        self.named(button).click()

    def frames(self, name: str) -> None:
        plot, start = self.named("Decision plot"), time.perf_counter()
        for step in range(120):
            plot.box.scaleBy((0.93 if step < 60 else 1 / 0.93,) * 2)
            plot.box.translateBy(x=plot.box.viewRect().width() / 100 * (-1) ** step)
            QApplication.processEvents()
            plot.viewport().repaint()
        line(name, f"{120 / (time.perf_counter() - start):.0f}")


def window(seed: int) -> None:
    app = QApplication([])
    prepare(app)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        path = write_table(folder / "large.csv", 100_000, 20, seed, triangles=True)
        bench = Bench(folder)
        _delays(bench, path)
        heading("Pan and zoom over 100,000 uncertain rows", ["View", "Frames a second"])
        bench.spin(partial(bench.run, "uncertain", alpha=0.2))
        bench.spin(partial(bench.tab, "Decision"))
        bench.frames("Along the normal")
        across = bench.named("Across")
        across.setCurrentIndex(1)
        across.activated.emit(1)
        bench.frames("Two features")
        _dragging(bench, write_table(folder / "front.csv", 5_000, 2, seed, triangles=False))
        bench.document.modified = False
        bench.window.close()
    gc.enable()


def _delays(bench: Bench, path: Path) -> None:
    document, delay = bench.document, bench.delay
    heading(
        "Event-loop delay at 100,000 rows × 20 triangular features",
        ["Work", "Seconds", "99th percentile, ms", "Worst, ms", "Stop, ms"],
    )
    delay("Import preview", partial(bench.window.opener.open, path))
    delay("Open", bench.named("Open").click)
    editor = bench.named("Data table")
    bar, scrolling = editor.verticalScrollBar(), QTimer()
    scrolling.timeout.connect(lambda: bar.setValue(bar.value() + 997))
    scrolling.start(16)
    late = bench.spin(lambda: None, least=1)
    scrolling.stop()
    line("Scroll", "1.0", ms(np.quantile(late, 0.99)), ms(late.max()), "")
    delay("Sort", partial(editor.sort_by, 3))
    delay("Select all", editor.selectAll)
    editor.go_to(int(editor.rows.order[0]), 1)
    QGuiApplication.clipboard().setText(
        "".join(
            "\t".join(f"({i}.5, {i + j}.75, {i + 2 * j + 1})" for j in range(20)) + "\n"
            for i in range(10_000)
        )
    )
    delay("Paste 10,000 rows", editor.paste)
    delay("Undo", document.undo)
    delay("Show Explore", partial(bench.tab, "Explore"), 3)
    bench.spin(partial(bench.tab, "Decision"))
    delay("Fit, Automatic", partial(bench.run, "auto"), 3)
    delay("Fit, uncertain", partial(bench.run, "uncertain"), 120)
    delay("Show importance", partial(bench.tab, "Importance"), 3)
    delay("Show Classify", partial(bench.tab, "Classify"), 3)
    delay("Show memberships", partial(bench.tab, "Memberships"))
    delay("Export CSV", partial(bench.export, "Export…", "m.csv"))
    delay("Export xlsx", partial(bench.export, "Export…", "m.xlsx"))
    delay("Export report as PDF", partial(write_report, document, bench.folder / "r.pdf"))
    delay("Save project", partial(bench.window.opener.storage.save, bench.folder / "p.penumbra"))
    bench.spin(partial(bench.tab, "Swarm"))
    delay("Fit, swarm, watched live", partial(bench.run, "uncertain", objective="soft"), 3)
    delay("Fit, fuzzy", partial(bench.run, "fuzzy"), 3)
    delay("Fit, RBF", partial(bench.run, "biobjective", kernel="rbf"), 3)
    bench.spin(partial(bench.run, "biobjective"))
    delay("Front", partial(bench.tab, "Pareto"))
    bench.spin(partial(bench.tab, "Evaluate"))
    delay("Tuning", bench.named("Tune").click, 5)


def _dragging(bench: Bench, path: Path) -> None:
    heading("Dragging along the front of 5,000 rows", ["Kernel", "Median redraw, ms", "Worst, ms"])
    bench.document.modified = False
    bench.spin(partial(bench.window.opener.open, path, preview=False))
    for kernel in ("linear", "rbf"):
        bench.spin(partial(bench.tab, "Pareto"))
        bench.spin(partial(bench.run, "biobjective", kernel=kernel))
        plot, seconds = bench.named("Pareto front"), []
        for place in range(len(plot.front.points)):
            start = time.perf_counter()
            plot.chose.emit(place)
            while bench.document.runner.running(PREVIEW):  # the chances follow when the drag ends
                QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
            QApplication.processEvents()
            seconds.append(time.perf_counter() - start)
        line(kernel, ms(float(np.median(seconds))), ms(max(seconds)))
