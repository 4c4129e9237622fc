"""Principal components, with each sample's error bars carried along."""

from dataclasses import dataclass

import numpy as np

from engine.analysis.explore.axes import principal_axes
from engine.core.arrays import Floats, Frozen
from engine.core.monitor import SILENT, Monitor
from engine.core.triangles import Triangles

_MOST = 4


@dataclass(frozen=True, eq=False)
class Components(Frozen):
    """The first k components: `scores` (n, k), `loadings` (p, k), and their `shares` of the variance."""

    scores: Triangles
    loadings: Floats
    shares: Floats


def principal_components(cells: Triangles, monitor: Monitor = SILENT) -> Components:
    """Of centred cells (n, p) without blanks. Errors are taken as independent, so they add in quadrature."""
    loadings = principal_axes(cells.mode, monitor).directions[:, :_MOST]
    centres = cells.mode @ loadings
    shares = (centres**2).sum(axis=0) / np.einsum("ij,ij->", cells.mode, cells.mode)
    if cells.shared:
        return Components(Triangles.crisp(centres), loadings, shares)
    monitor.check()
    below, above = (cells.mode - cells.low) ** 2, (cells.high - cells.mode) ** 2
    rising, falling = np.maximum(loadings, 0) ** 2, np.minimum(loadings, 0) ** 2
    low = centres - np.sqrt(below @ rising + above @ falling)
    high = centres + np.sqrt(above @ rising + below @ falling)
    return Components(Triangles(low, centres, high), loadings, shares)
