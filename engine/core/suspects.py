"""Acting on labels that a model doubts, in a way that cannot flatter its evaluation.

Such rows are the ones that the model gets wrong. The table remembers the class that each had, and
evaluations go on testing them against it.
"""

from dataclasses import replace

import numpy as np

from engine.core.arrays import Bools, Ints
from engine.core.edits import set_labels, set_used
from engine.core.table import NO_CLASS, Table


def leave_out_suspects(table: Table, rows: Ints) -> Table:
    return replace(set_used(table, rows, False), suspects=_with_marks(table, rows))


def relabel_suspects(table: Table, rows: Ints, name: str) -> Table:
    return replace(set_labels(table, rows, [name]), suspects=_with_marks(table, rows))


def undoubted_labels(table: Table) -> Ints:
    """Each row's class (n,) as it was before any model doubted it."""
    labels, codes = table.labels.copy(), {name: code for code, name in enumerate(table.classes)}
    for row in np.flatnonzero(is_marked(table)):
        labels[row] = codes.get(table.suspects[int(table.keys[row])], labels[row])
    return labels


def is_marked(table: Table) -> Bools:
    return np.isin(table.keys, list(table.suspects))


def _with_marks(table: Table, rows: Ints) -> dict[int, str]:
    """A row that is doubted twice keeps the class that it had first."""
    labelled = rows[table.labels[rows] != NO_CLASS]
    return {int(table.keys[row]): table.classes[table.labels[row]] for row in labelled} | dict(table.suspects)
