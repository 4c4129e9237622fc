"""Whether one way of fitting is better than another by more than luck."""

import numpy as np

from engine.core.arrays import Floats


def gain_in_errors(gains: Floats, weights: Floats) -> float:
    """The weighted mean of each held-out sample's gain, in its own standard errors."""
    shares = weights / weights.sum()
    mean = shares @ gains
    error = np.sqrt(shares**2 @ (gains - mean) ** 2)
    return float(mean / max(error, 1e-12))


def is_clear_gain(gains: Floats, weights: Floats, errors: float = 1.0) -> bool:
    return gain_in_errors(gains, weights) > errors
