"""From a dataset and a request to a result: the path that every model and interface shares."""

import copy
import time
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.boundaries import Expansion
from engine.core.classifier import PairRule
from engine.core.columns import padded
from engine.core.dataset import Dataset
from engine.core.errors import InputError
from engine.core.findings import Finding, Status
from engine.core.limits import MAX_KERNEL_ROWS, require_within
from engine.core.monitor import SILENT, Monitor
from engine.core.parameters import AUTO, Settings
from engine.core.results import PairFit, Request, Result, RowDetails
from engine.core.scaling import Scaling, column_ranges, widen_missing
from engine.core.table import NO_CLASS
from engine.core.threads import single_blas
from engine.core.triangles import Triangles
from engine.models.pairs import class_pairs, with_present_classes
from engine.models.registry import model_named
from engine.models.settings import kernel_of
from engine.models.spec import Model, Outcome, PairProblem
from engine.solvers.svm import load_solver


def train(dataset: Dataset, request: Request, monitor: Monitor = SILENT) -> Result:
    load_code(request)
    return Training(dataset, request).run(monitor)


def load_code(request: Request) -> None:
    model = model_named(request.model)
    settings = model.complete(request.settings)
    model.load(settings)
    load_solver(settings.get("kernel", "linear"))


def restate(result: Result, given: Settings) -> Result:
    """The result under those of the `given` settings that need no new training."""
    model = model_named(result.request.model)
    live = [parameter.name for parameter in model.parameters if not parameter.retrain]
    kept = {name: value for name, value in result.request.settings.items() if name not in live}
    request = replace(result.request, settings=kept | {name: given[name] for name in live if name in given})
    now = _with_verdict_alpha(model, request.settings)
    settings = {**result.settings, **{name: now[name] for name in live}}
    restated = copy.copy(result)  # unlike `replace`, this keeps the cached prediction
    vars(restated).update(request=request, settings=settings)
    return restated


def verdict_alpha(request: Request) -> float:
    return float(_with_verdict_alpha(model_named(request.model), request.settings)["verdict_alpha"])


def _with_verdict_alpha(model: Model, given: Settings) -> dict[str, Any]:
    settings = model.complete(given)
    if settings["verdict_alpha"] == AUTO:
        settings["verdict_alpha"] = model.verdict_alpha(settings)
    return settings


class Training(Sequence[PairProblem]):
    """A dataset made ready for one model. As a sequence it gives the problem of each pair."""

    def __init__(self, dataset: Dataset, request: Request) -> None:
        self._started = time.perf_counter()
        self.request, self.model = request, model_named(request.model)
        self.dataset = dataset = with_present_classes(dataset)
        self.settings: Settings = _with_verdict_alpha(self.model, request.settings)
        if self.settings.get("gamma") == AUTO:
            self.settings = {**self.settings, "gamma": 1 / len(dataset.features)}
        counts = dataset.counts
        if not kernel_of(self.settings).is_linear:
            require_within(int(counts.sum()), MAX_KERNEL_ROWS, "rows for a curved boundary")
        self.pairs = class_pairs(dataset.classes, counts, request.positive)
        labelled = slice(None) if counts.sum() == len(dataset) else dataset.labels != NO_CLASS
        self.ranges = column_ranges(dataset.cells[labelled])
        if max(-self.ranges.low.min(), self.ranges.high.max()) > 1e300:
            raise InputError("The table has numbers beyond ±1e300, which are too large to compute with.")
        self._cells = widen_missing(dataset.cells, self.ranges)
        seen = self._cells if self.model.sees_triangles else Triangles.crisp(self._cells.expected())
        standard = self.settings["scale"] == "standard"
        self.scaling = Scaling.standard(seen.mode[labelled]) if standard else Scaling.identity(seen.shape[1])
        self._scaled = seen.map(self.scaling.apply) if standard else seen
        self._members = [np.flatnonzero(dataset.labels == code) for code in range(len(counts))]
        self._unlabelled = np.flatnonzero(dataset.labels == NO_CLASS)
        balanced = self.settings["class_weight"] == "balanced"
        self._weights = counts.sum() / (len(counts) * counts) if balanced else np.ones(len(counts))

    @property
    def is_crisp(self) -> bool:
        return self._cells.is_crisp

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, pair: Any) -> Any:
        positive, _ = self.pairs[pair]
        dataset, rows = self.dataset, self._rows(pair)
        index = slice(None) if len(rows) == len(dataset) else rows
        labels = dataset.labels[index]
        degrees = None if dataset.degrees is None else dataset.degrees[index]
        signs = np.where(labels == positive, 1.0, -1.0)
        return PairProblem(
            self._scaled[index],
            signs,
            self._weights[labels],
            degrees,
            self.scaling,
            self.pairs[pair],
            dataset.numbers[index],
        )

    def _rows(self, pair: int) -> Ints:
        """With many classes, merging two short lists is far less work than a pass over all labels."""
        if len(self) == 1:
            return np.flatnonzero(self.dataset.labels != NO_CLASS)
        return np.sort(np.concatenate([self._members[code] for code in self.pairs[pair]]), kind="stable")

    def under(self, changes: Settings) -> "Training":
        """The same preparation under changed settings, which must not touch scaling or weights."""
        other = copy.copy(self)
        other._started = time.perf_counter()
        other.request = replace(self.request, settings={**self.request.settings, **changes})
        other.settings = {**self.settings, **changes}
        return other

    def narrowed(self, pair: int) -> "Training":
        """Only this pair's rows and those without a class, with the classes, scaling and weights of the whole."""
        if len(self) == 1:
            return self
        other, (positive, negative) = copy.copy(self), self.pairs[pair]
        rows = np.isin(self.dataset.labels, (positive, negative, NO_CLASS))
        other.dataset, other.pairs = self.dataset.take(rows), [self.pairs[pair]]
        other._cells, other._scaled = self._cells[rows], self._scaled[rows]
        other._unlabelled = np.flatnonzero(other.dataset.labels == NO_CLASS)
        return other

    def unfitted(self) -> Result:
        """The rows of each pair with no boundary yet, to draw a running search over."""
        return self.result([Outcome(Status.NOT_CONVERGED)] * len(self))

    @single_blas()
    def run(self, monitor: Monitor = SILENT) -> Result:
        share = 0.6 if AUTO in self.settings.values() else 0.0
        self.settings, findings = self.model.settle(self, self.settings, monitor.part(0, share))
        edges = np.linspace(share, 1, len(self) + 1)
        outcomes = [
            self.model.fit(self[pair], self.settings, monitor.part(edges[pair], edges[pair + 1]))
            for pair in range(len(self))
        ]
        return self.result(outcomes, findings, monitor)

    def result(
        self, outcomes: Sequence[Outcome], findings: tuple[Finding, ...] = (), monitor: Monitor = SILENT
    ) -> Result:
        dataset = self.dataset
        fits = tuple(self._describe(pair, outcome, monitor) for pair, outcome in enumerate(outcomes))
        for fit, outcome in zip(fits, outcomes, strict=True):
            findings += tuple(self._placed(finding, fit) for finding in outcome.findings)
        seconds = time.perf_counter() - self._started
        return Result(self.request, self.settings, dataset, self.ranges, fits, findings, seconds)

    def _placed(self, finding: Finding, fit: PairFit) -> Finding:
        names = self.dataset.classes
        prefix = f"{names[fit.positive]} vs {names[fit.negative]}: " if len(self) > 1 else ""
        return replace(finding, text=prefix + finding.text, rows=tuple(fit.rows[list(finding.rows)].tolist()))

    def _describe(self, pair: int, outcome: Outcome, monitor: Monitor) -> PairFit:
        (positive, negative), labels = self.pairs[pair], self.dataset.labels
        trained = self._rows(pair)
        rows = np.concatenate([trained, self._unlabelled])
        signs = (labels[rows] == positive).astype(float) - (labels[rows] == negative)
        fit = PairFit(
            positive,
            negative,
            rows,
            signs,
            outcome.status,
            objective=outcome.objective,
            norm_squared=outcome.norm_squared,
            margin_level=outcome.margin_level,
            details=_padded(outcome.details, len(rows)),
            guides=tuple((name, guide.unscaled(self.scaling)) for name, guide in outcome.guides),
            search=outcome.search,
            max_alpha=outcome.max_alpha,
        )
        if outcome.boundary is None:
            return fit
        boundary, margins = outcome.boundary.unscaled(self.scaling), outcome.details.margins
        if isinstance(boundary, Expansion) and margins is not None and self._cells.is_crisp:
            unseen: Floats = (
                boundary.values(self._cells.mode[rows[len(trained) :]], monitor)
                if len(rows) > len(trained)
                else margins[:0]
            )
            scores = Triangles.crisp(np.append(margins * signs[: len(trained)], unseen))
        else:
            scores = boundary.scores(
                self._cells if len(trained) == len(labels) else self._cells[rows], monitor
            )
        return replace(
            fit,
            rule=PairRule(positive, negative, boundary, _reach(scores.mode[: len(trained)])),
            scores=scores,
        )


def _reach(scores: Floats) -> tuple[float, float]:
    return max(-float(scores.min()), 0.0), max(float(scores.max()), 0.0)


def _padded(details: RowDetails, length: int) -> RowDetails:
    """The details with blanks for the rows that have no class."""

    def pad(values: Any) -> Any:
        return values if values is None or len(values) == length else padded(values, length)

    arrays = {
        part.name: pad(getattr(details, part.name)) for part in fields(details) if part.name != "columns"
    }
    return RowDetails(
        **arrays, columns=tuple(replace(column, values=pad(column.values)) for column in details.columns)
    )
