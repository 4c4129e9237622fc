"""The kernel matrix of the block that is being solved. Most of its rows stay on for the next block."""

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.compiled import compiled
from engine.core.monitor import Monitor
from engine.core.threads import blocks, spread
from engine.solvers.kernel_values import KernelValues, Source, fill
from engine.solvers.smo import LARGEST_BLOCK

_STRIP = 64


class HeldBlock:
    """The block is the top left corner of `matrix`. It holds rows below `points`, and `most` at a time."""

    def __init__(self, points: int, most: int) -> None:
        self.matrix = np.empty((0, 0))
        self._most = min(most, LARGEST_BLOCK)
        self._held = np.arange(0)
        self._seats = np.zeros(points, dtype=np.int64)  # where each point was last held

    def hold(self, rows: Ints, values: KernelValues, monitor: Monitor) -> Ints:
        """Make the block K[rows[order], rows[order]], and return that order."""
        held, self._held = self._held, rows[:0]  # in case it is stopped half-way
        if len(rows) > len(self.matrix):
            # An odd number of cache lines in a row keeps a column's cells from evicting each other.
            side = min(max(2 * len(rows), 700), max(self._most, len(rows))) // 16 * 16 + 24
            self.matrix, held = np.empty((side, side)), rows[:0]
        order, new = _seat(rows, held, self._seats)
        rows = rows[order]
        values.prepare(rows[new], monitor)

        def work(seats: Ints) -> None:
            monitor.check()
            _fill_rows(values.source, rows, seats, self.matrix)

        pieces = [new[part] for part in blocks(len(new), _STRIP * values.strips_in_piece(_STRIP * len(rows)))]
        spread(work, pieces, len(pieces) > 2)
        if 0 < len(new) < len(rows):
            _mirror(new, len(rows), self.matrix)
        self._held = rows
        return order


@compiled
def _seat(rows: Ints, held: Ints, seats: Ints) -> tuple[Ints, Ints]:
    """An order of `rows` in which those that are held keep their seats, and the seats that change hands."""
    order, waiting, new = np.empty_like(rows), np.empty_like(rows), np.empty_like(rows)
    for seat in range(len(rows)):
        order[seat] = -1
    count = 0
    for place, row in enumerate(rows):
        seat = seats[row]
        if seat < min(len(rows), len(held)) and held[seat] == row and order[seat] < 0:
            order[seat] = place
        else:
            waiting[count] = place
            count += 1
    count = 0
    for seat in range(len(rows)):
        if order[seat] < 0:
            order[seat], new[count], seats[rows[waiting[count]]] = waiting[count], seat, seat
            count += 1
    return order, new[:count]


@compiled
def _fill_rows(source: Source, rows: Ints, seats: Ints, matrix: Floats) -> None:
    down = np.empty_like(seats)
    for i in range(len(seats)):
        down[i] = rows[seats[i]]
    fill(source, down, rows, matrix, seats)


@compiled
def _mirror(new: Ints, size: int, matrix: Floats) -> None:
    """Copy the new rows into the columns of the rows that stayed."""
    stayed = np.ones(size, np.bool_)
    for seat in new:
        stayed[seat] = False
    for start in range(0, len(new), _STRIP):
        seats = new[start : start + _STRIP]
        for i in range(size):
            if stayed[i]:
                for seat in seats:
                    matrix[i, np.uint64(seat)] = matrix[np.uint64(seat), i]
