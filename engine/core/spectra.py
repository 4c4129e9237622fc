"""Features that are the points of one spectrum."""

import re
from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Floats

_FEWEST_POINTS = 12
_POSITION = re.compile(r"(-?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?)\s*(?:nm|µm|um|cm-1|cm⁻¹|ppm|k?eV)?")


def spectral_positions(features: Sequence[str]) -> Floats:
    """(p,): the number that heads each point of a spectrum, and NaN for any other feature.

    A spectrum is a dozen or more headings that are numbers, and that only rise or only fall.
    """
    matches = [_POSITION.fullmatch(name.strip()) for name in features]
    positions = np.array([float(match[1].replace(",", ".")) if match else np.nan for match in matches])
    steps = np.diff(positions[np.isfinite(positions)])
    if len(steps) + 1 >= _FEWEST_POINTS and ((steps > 0).all() or (steps < 0).all()):
        return positions
    return np.full(len(features), np.nan)
