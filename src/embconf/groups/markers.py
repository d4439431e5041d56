"""The genes that most set an island apart. They describe it, and are no test."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from embconf.arrays.matrix import Block

N_GENES = 5
#: Means from this many cells of an island are steady enough.
N_SAMPLED = 100


def markers(
    genes: Block, rows: dict[int, np.ndarray], nearest: dict[int, int]
) -> dict[int, list[int]]:
    """Return the columns that are highest in each island against its nearest, in deviations."""

    @lru_cache(maxsize=256)
    def moments(island: int) -> tuple[np.ndarray, np.ndarray]:
        cells = genes[rows[island]]
        mean = cells.mean(axis=0)
        return mean, ((cells * cells).mean(axis=0) - mean**2).clip(min=0)

    found = {}
    for island, other in nearest.items():
        (mean, variance), (other_mean, other_variance) = moments(island), moments(other)
        spread = np.sqrt((variance + other_variance) / 2)
        # A gene in one or two cells has next to no spread, and would win without this.
        lead = np.nan_to_num((mean - other_mean) / (spread + (np.nanmean(spread) or 1)))
        found[island] = [c for c in np.argsort(-lead, kind="stable")[:N_GENES] if lead[c] > 0]
    return found
