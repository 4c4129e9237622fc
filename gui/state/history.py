"""Undo and redo. Tables never change, so a step is only the table that it led to."""

from dataclasses import dataclass

from engine.core.table import Table
from engine.editing.arranging import Arrangement

_MOST_BYTES = 2_000_000_000


@dataclass(frozen=True)
class Step:
    """`logged` is the step's place in the project's log. One that only sorts or filters the view has none."""

    label: str
    table: Table
    arrangement: Arrangement
    size: int = 0
    logged: int | None = None


class History:
    """The oldest steps are forgotten once the columns that only they hold pass 2 GB."""

    def __init__(self, table: Table) -> None:
        self._steps, self._place = [Step("", table, Arrangement())], 0

    @property
    def now(self) -> Step:
        return self._steps[self._place]

    @property
    def undo_label(self) -> str | None:
        return self.now.label if self._place else None

    @property
    def redo_label(self) -> str | None:
        return self._steps[self._place + 1].label if self._place + 1 < len(self._steps) else None

    def push(
        self,
        label: str,
        table: Table,
        arrangement: Arrangement,
        merge: bool = False,
        logged: int | None = None,
    ) -> None:
        """With `merge`, a run of steps with one label is a single step."""
        kept = {id(column) for column in self.now.table.numbers}
        size = len(table) * (16 + 25 * sum(id(column) not in kept for column in table.numbers))
        if merge and self.undo_label == label and self.now.logged is None:
            self._place -= 1
        del self._steps[self._place + 1 :]
        self._steps.append(Step(label, table, arrangement, size, logged))
        while len(self._steps) > 2 and sum(step.size for step in self._steps) > _MOST_BYTES:
            del self._steps[0]
        self._place = len(self._steps) - 1

    def move(self, steps: int) -> None:
        self._place = min(max(self._place + steps, 0), len(self._steps) - 1)
