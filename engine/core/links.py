"""Joining rows that share something, directly or through other rows."""

import numpy as np

from engine.core.arrays import Ints


def linked(codes: Ints, links: list[Ints]) -> Ints:
    """Gives rows that share a value in any link, directly or through others, their least code.

    `codes` (n,) are under n, and each link (n,) holds whole numbers from 0.
    """
    while links:
        before = codes
        for link in links:
            least = np.full(link.max() + 1, len(codes))
            np.minimum.at(least, link, codes)
            codes = least[link]
        if len(links) == 1 or np.array_equal(codes, before):
            break
    return codes
