"""Verdicts for the project's new samples, kept in step with the model whether or not their tab is open."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from engine.analysis.sheets.verdicts import prediction_sheet
from engine.core.columns import Sheet
from engine.core.dataset import BadCellsError
from engine.core.monitor import Monitor
from engine.core.table import Table
from engine.files.reading.containers import Source
from engine.files.reading.options import ReadOptions
from engine.files.reading.samples import for_model, read_samples
from gui.state.document import EVERYTHING, Document
from gui.state.fitting import bad_cells_message
from gui.state.messages import Message, message_of, reading_message

CLASSIFY = "classify"
_CAUSES = {EVERYTHING, "samples", "samples_missing", "result", "opened_model", "pair"}


class Classification(QObject):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        document.changed.connect(self._follow)

    def _follow(self, changed: frozenset[str]) -> None:
        document = self._document
        samples, classifier = document.project.samples, document.classifier
        if not changed & _CAUSES or samples is None:
            return
        if classifier is None:
            document.runner.cancel(CLASSIFY)
            document.change(predictions=None)
            return
        missing, pair = document.project.samples_missing, 0 if document.opened_model else document.pair

        def work(monitor: Monitor) -> Sheet | None:
            table = for_model(samples, classifier)
            return None if table is None else prediction_sheet(classifier, table, missing, pair, monitor)

        def done(sheet: Sheet | None) -> None:
            document.change(predictions=sheet)

        document.runner.start(CLASSIFY, work, done, failed=self._failed, label="Classifying")
        document.change(predictions=None)

    def _failed(self, error: Exception) -> None:
        message = message_of(error)
        if isinstance(error, BadCellsError):
            message = bad_cells_message(
                error, lambda rule: self._document.change(samples_missing=rule, message=None)
            )
            message = replace(message, text=f"In the new samples: {message.text}")
        self._document.say(message)


def take_samples(document: Document, table: Table, notes: Sequence[str] = ()) -> None:
    message = Message("samples_read", " ".join(notes)) if notes else None
    document.change(samples=table, samples_missing=None, message=message)


def open_samples(document: Document, source: Source, options: ReadOptions | None = None) -> None:
    """A question about how to read them is asked in the message bar, and its answer reads them again."""
    classifier, given = document.classifier, options or ReadOptions()
    if classifier is None:
        return
    if isinstance(source, Path):
        document.protect(source)

    def failed(error: Exception) -> None:
        document.say(reading_message(error, lambda more: open_samples(document, source, given.updated(more))))

    document.runner.start(
        "samples",
        partial(read_samples, source, classifier, given),
        lambda reading: take_samples(document, reading.table, reading.notes),
        failed=failed,
        label="Reading",
    )
