"""Everything that is fitted between the user's features and the model's.

    features → cell steps → best estimates → row steps → scaling → the model's coordinates

What the steps make of the features are called terms, such as “log(Fe)” or “rock = granite”.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.core.arrays import Bools, Floats, Frozen, Ints
from engine.core.boundaries import Boundary
from engine.core.boxes import Mixing, Placement, place_boxes
from engine.core.estimates import Estimator
from engine.core.monitor import SILENT, Monitor
from engine.core.pieces import by_row_blocks, row_blocks
from engine.core.scaling import Scaling
from engine.core.triangles import Triangles


@dataclass(frozen=True, eq=False)
class Terms(Frozen):
    """For each term: its name, the index of the user's feature that it stands for, whether it is that
    feature's `measured` value (not a category or a spread), and its `emphasis` after scaling."""

    names: tuple[str, ...]
    features: Ints
    measured: Bools
    emphasis: Floats

    @classmethod
    def of(cls, features: Sequence[str]) -> "Terms":
        count = len(features)
        return cls(tuple(features), np.arange(count), np.ones(count, dtype=bool), np.ones(count))

    def __len__(self) -> int:
        return len(self.names)

    def take(self, places: Ints) -> "Terms":
        names = tuple(self.names[place] for place in places)
        return Terms(names, self.features[places], self.measured[places], self.emphasis[places])

    def renamed(self, names: Mapping[int, str]) -> "Terms":
        return replace(self, names=tuple(names.get(place, name) for place, name in enumerate(self.names)))


@dataclass(frozen=True, eq=False)
class StoredStep:
    """A fitted step as files hold it. Its keys are part of the file format."""

    kind: str
    arrays: Mapping[str, Floats] = field(default_factory=dict)
    options: Mapping[str, str | float | tuple[str, ...]] = field(default_factory=dict)


class Step(ABC):
    """A fitted row step. It runs after blanks are estimated, so it may mix a row's cells."""

    @abstractmethod
    def apply(self, cells: Triangles) -> Triangles:
        """Terms (n, p) in and (n, q) out, with their uncertainty carried through."""

    @abstractmethod
    def terms(self, given: Terms) -> Terms:
        """The terms that come out, for those that go in."""

    @abstractmethod
    def describe(self, given: Terms) -> str:
        """What the step computes, exactly enough to do it by hand."""

    @abstractmethod
    def stored(self) -> StoredStep: ...

    @property
    def matrix(self) -> Floats | None:
        """For a step that is x·matrix. If it comes last, belief is then found in the box before it."""
        return None

    def formulas(self, cells: Sequence[str]) -> list[str] | None:
        """A spreadsheet expression for each term that comes out, given the address of each that goes in,
        side by side in one row. None if a spreadsheet cannot do the step."""
        return None


class CellStep(Step):
    """A step that makes each term from one cell. It runs before the estimates, and keeps blanks as NaN."""

    @abstractmethod
    def undo(self, values: Floats) -> Floats:
        """The values (n, p) that would come out as these (n, q)."""


@dataclass(frozen=True, eq=False)
class Prepared:
    """Rows on their way through a recipe: the cell terms as `measured` (NaN where blank), the `cells` in the
    model's coordinates, and the `boxes` that `Recipe.place` takes."""

    measured: Triangles
    cells: Triangles
    boxes: Triangles


@dataclass(frozen=True, eq=False)
class Recipe:
    """Fitted once on the training rows, kept on the classifier, and applied here alone."""

    features: tuple[str, ...]
    cell_steps: tuple[CellStep, ...]
    estimator: Estimator
    row_steps: tuple[Step, ...]
    scaling: Scaling

    @property
    def steps(self) -> tuple[Step, ...]:
        return (*self.cell_steps, *self.row_steps)

    @cached_property
    def _stages(self) -> list[Terms]:
        """The terms before each step, and after the last."""
        stages = [Terms.of(self.features)]
        for step in self.steps:
            stages.append(step.terms(stages[-1]))
        return stages

    @property
    def cell_terms(self) -> Terms:
        """The terms that are estimated."""
        return self._stages[len(self.cell_steps)]

    @property
    def terms(self) -> Terms:
        """The model's own features, before scaling. Without steps they are the user's."""
        return self._stages[-1]

    def descriptions(self) -> list[str]:
        return [step.describe(terms) for step, terms in zip(self.steps, self._stages, strict=False)]

    def prepare(self, cells: Triangles, monitor: Monitor = SILENT) -> Prepared:
        """From cells (n, features) in the user's units, in which NaN is a blank."""
        measured = self.measure(cells)
        boxes = self.estimator.fill(measured, monitor)
        if self._mixing is None:
            finished = self.finish(boxes)
            return Prepared(measured, finished, finished)
        for step in self.row_steps[:-1]:
            boxes = step.apply(boxes)
        return Prepared(measured, self.row_steps[-1].apply(boxes).map(self.scaling.apply), boxes)

    def boxes(self, cells: Triangles, monitor: Monitor = SILENT) -> Triangles:
        return by_row_blocks(lambda part: self.prepare(part, monitor).boxes, cells, monitor)

    def place(
        self, boundary: Boundary, boxes: Triangles, values: Floats | None = None, monitor: Monitor = SILENT
    ) -> Placement:
        """The score triangles and the belief of prepared `boxes`. `values` are their modes' scores, if known."""
        return place_boxes(boundary, boxes, values, monitor, self._mixing)

    @cached_property
    def _mixing(self) -> Mixing | None:
        """The last step and the scaling together, where that step is a matrix."""
        matrix = self.row_steps[-1].matrix if self.row_steps else None
        if matrix is None:
            return None
        return Mixing(matrix * self.scaling.factor, -self.scaling.centre * self.scaling.factor)

    def apply(self, cells: Triangles, monitor: Monitor = SILENT) -> Triangles:
        """The cells (n, terms) in the model's coordinates."""
        return by_row_blocks(lambda part: self.prepare(part, monitor).cells, cells, monitor)

    def measure(self, cells: Triangles) -> Triangles:
        """The part of the recipe that comes before the estimates."""
        for step in self.cell_steps:
            cells = step.apply(cells)
        return cells

    def finish(self, estimated: Triangles) -> Triangles:
        """The part of the recipe that comes after the estimates."""
        for step in self.row_steps:
            estimated = step.apply(estimated)
        return estimated.map(self.scaling.apply)

    def estimates(self, cells: Triangles, monitor: Monitor = SILENT) -> Floats:
        """The best estimate (n, features) in the user's units, or NaN where a cell is used as it is."""
        estimates = np.empty(cells.shape)
        for rows in row_blocks(cells.shape):
            monitor.check()
            estimates[rows] = self._estimates(cells[rows], monitor)
        return estimates

    def _estimates(self, cells: Triangles, monitor: Monitor) -> Floats:
        measured = self.measure(cells)
        values = self.estimator.fill(measured, monitor).mode
        rows, terms = np.nonzero(values != measured.mode)
        changed = np.isnan(cells.mode)
        own = self.cell_terms.measured[terms]
        changed[rows[own], self.cell_terms.features[terms[own]]] = True
        for step in reversed(self.cell_steps):
            values = step.undo(values)
        return np.where(changed, values, np.nan)
