"""Approximate search, for data too large to compare every pair."""

from __future__ import annotations

import numpy as np

from embconf.neighbors.exact import nearest_to
from embconf.runtime import n_threads, numba_threads

#: Recall falls off with fewer.
_MIN_NEIGHBORS = 30


def approximate_nearest(data: np.ndarray, k: int, seed: int) -> np.ndarray:
    """Return at least `k` near rows for each row, itself included."""
    from pynndescent import NNDescent  # Slow to import, and most calls never need it.

    k = max(k, _MIN_NEIGHBORS)
    with numba_threads(n_threads()) as threads:
        index = NNDescent(data, n_neighbors=k, random_state=seed, n_jobs=threads)
    indices = index.neighbor_graph[0].astype(np.int32, copy=False)
    unfilled = np.flatnonzero((indices < 0).any(axis=1))
    if len(unfilled):
        indices[unfilled] = nearest_to(data[unfilled], data, k)
    return indices
