"""Verdicts for the project's new samples, kept in step with the model whether or not their tab is open."""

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
from engine.files.reading.options import AmbiguousDecimalError, ReadOptions
from engine.files.reading.samples import for_model, read_samples
from gui.state.document import EVERYTHING, Document
from gui.state.fitting import bad_cells_message
from gui.state.messages import decimal_message, message_of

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
        document.runner.cancel("classify")
        document.change(predictions=None)
        if classifier is None:
            return
        missing, pair = document.project.samples_missing, 0 if document.opened_model else document.pair

        def work(monitor: Monitor) -> Sheet | None:
            table = for_model(samples, classifier)
            return None if table is None else prediction_sheet(classifier, table, missing, pair, monitor)

        document.runner.start(
            "classify",
            work,
            lambda sheet: document.change(predictions=sheet),
            failed=self._failed,
            label="Classifying",
        )

    def _failed(self, error: Exception) -> None:
        message = message_of(error)
        if isinstance(error, BadCellsError):
            message = bad_cells_message(
                error, lambda rule: self._document.change(samples_missing=rule, message=None)
            )
            message = replace(message, text=f"In the new samples: {message.text}")
        self._document.say(message)


def take_samples(document: Document, table: Table) -> None:
    document.change(samples=table, samples_missing=None, message=None)


def open_samples(document: Document, source: Source, decimal: str | None = None) -> None:
    classifier = document.classifier
    if isinstance(source, Path):
        document.protect(source)

    def failed(error: Exception) -> None:
        ambiguous = isinstance(error, AmbiguousDecimalError)
        document.say(
            decimal_message(error, partial(open_samples, document, source))
            if ambiguous
            else message_of(error)
        )

    if classifier is not None:
        work = partial(read_samples, source, classifier, ReadOptions(decimal=decimal))
        document.runner.start(
            "samples",
            work,
            lambda reading: take_samples(document, reading.table),
            failed=failed,
            label="Reading",
        )
