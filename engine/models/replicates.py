"""What is odd among the readings of specimens."""

import numpy as np

from engine.core.arrays import Ints
from engine.core.dataset import Dataset, counted
from engine.core.findings import Finding
from engine.core.specimens import Readings
from engine.core.table import NO_CLASS

# How far from its fellows a reading must be, in robust deviations: in one feature, or over all of them
# and beside the usual reading.
_IN_ONE, _IN_ALL = 12.0, 4.0
_LISTED = 5


def replicate_findings(dataset: Dataset) -> tuple[Finding, ...]:
    if dataset.specimens is None:
        return ()
    readings, findings = Readings(dataset), []
    if len(rows := _with_two_labels(dataset, readings)):
        specimens = np.unique(readings.of_row[rows])
        text = (
            f"Readings disagree on the class for {counted(len(specimens), 'specimen')}: "
            f"{_names(dataset, readings.first[specimens])}. Each is tested as its commonest class."
        )
        findings.append(Finding("two_labels", text, rows=tuple(rows.tolist()), warning=True))
    if len(rows := _strays(dataset, readings)):
        text = f"Far from the other readings of its specimen: {counted(len(rows), 'reading')}, of {_names(dataset, rows)}."
        findings.append(Finding("stray_reading", text, rows=tuple(rows.tolist()), warning=True))
    return tuple(findings)


def _with_two_labels(dataset: Dataset, readings: Readings) -> Ints:
    known = np.flatnonzero(dataset.labels != NO_CLASS)
    width = len(dataset.classes)
    kinds = np.bincount(np.unique(readings.of_row[known] * width + dataset.labels[known]) // width)
    return known[kinds[readings.of_row[known]] > 1]


def _strays(dataset: Dataset, readings: Readings) -> Ints:
    """The furthest reading of each specimen, if it is far. Of two readings either may be wrong, so both."""
    counts = readings.counts[readings.of_row]
    numbers = np.array([not source.categories for source in dataset.sources])
    usable = (counts > 1) & ~np.isnan(readings.residuals) & numbers
    sizes = np.where(usable, np.abs(readings.residuals) * np.sqrt(counts / np.maximum(counts - 1, 1)), np.nan)
    # The upper quartile, where the median would be 0 for coarsely rounded readings.
    rising, known = np.sort(sizes, axis=0), usable.sum(axis=0)
    deviations = rising[np.maximum(3 * (known - 1) // 4, 0), np.arange(len(known))] / 1.15
    scaled = np.nan_to_num(np.divide(sizes, deviations, out=np.zeros(sizes.shape), where=deviations > 0))
    worst, overall = scaled.max(axis=1), np.sqrt((scaled**2).sum(axis=1) / np.maximum(usable.sum(axis=1), 1))
    compared = usable.any(axis=1)
    if not compared.any():
        return np.arange(0)
    far = (worst > max(_IN_ONE, 4 * np.median(worst[compared]))) | (
        overall > _IN_ALL * max(np.median(overall[compared]), 1)
    )
    furthest = np.zeros(len(readings.first))
    np.maximum.at(furthest, readings.of_row, overall)
    return np.flatnonzero(far & (overall >= furthest[readings.of_row] * (1 - 1e-9)))


def _names(dataset: Dataset, rows: Ints) -> str:
    shown = rows[:_LISTED]
    names = (
        [f"row {number}" for number in dataset.numbers[shown]] if dataset.ids is None else dataset.ids[shown]
    )
    return ", ".join(dict.fromkeys(names)) + (" and more" if len(rows) > _LISTED else "")
